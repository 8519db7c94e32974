/* The findings under way, and the judgements that checking and advising share. */
#ifndef SLUICE_ENGINE_DIAGNOSE_CHECK_H
#define SLUICE_ENGINE_DIAGNOSE_CHECK_H

#include "engine/diagnose/explain.h"
#include "engine/diagnose/layer_survey.h"

#define FINDING_CODE_LIMIT (SLC_FINDING_POSITION_WITHOUT_SHAPE + 1)

typedef struct slc_checker {
    const layer_survey *survey;
    slc_finding *findings; /* the host's */
    uint32_t capacity, count;
    uint32_t counts[FINDING_CODE_LIMIT]; /* by code */
} slc_checker;

static inline bool checker_wants(const slc_checker *checker, slc_finding_code code) {
    return checker->counts[code] < SLC_MAX_FINDINGS_PER_CODE;
}

/* Fills in the layers and the tree from the finding's bodies, and files it by its severity. */
void slc_checker_report(slc_checker *checker, slc_finding *finding);

void slc_check_layers(slc_checker *checker);
void slc_check_costs(slc_checker *checker);

/* Whether enough static bodies share the tree with moving ones to slow its upkeep. */
bool slc_tree_mixes_motions(const surveyed_tree *tree);

/* Whether two layers, by their index in the survey, are crowds that never meet but share leaves. */
bool slc_layers_intermingle(const layer_survey *survey, uint32_t a, uint32_t b);

/* What the callbacks did with the pairs of two layers. */
typedef struct slc_rejection {
    slc_stage stage; /* of the callback that rejected the most */
    const char *callback;
    uint32_t rejected, seen;
} slc_rejection;

/* Whether they rejected nearly all, and enough to matter. */
bool slc_traffic_is_rejected_late(const surveyed_traffic *traffic, slc_rejection *rejection);

const char *slc_callback_name(surveyed_callback callback);

static inline const char *bodies_noun(uint32_t count) {
    return count == 1 ? "body" : "bodies";
}

static inline slc_name survey_layer_name(const layer_survey *survey, uint32_t index) {
    return slc_rules_layer_name(survey->rules, survey->layers[index].layer);
}

#endif
