/* A count of a world's bodies and of its last step's pairs, by layer, for checking and advising. */
#ifndef SLUICE_ENGINE_DIAGNOSE_LAYER_SURVEY_H
#define SLUICE_ENGINE_DIAGNOSE_LAYER_SURVEY_H

#include "engine/engine.h"

/* Fewer bodies than this cost too little for their tree to matter. */
#define CROWD 256u

/* Layers are compared in pairs, so only this many, the most populous, are examined. */
#define EXAMINED_LAYERS SLC_MAX_TABLE_LAYERS

/* How many of them are tested for sharing leaves: one bit each. */
#define MINGLING_LAYERS 32u

typedef struct slc_tally {
    uint32_t count;
    slc_body example; /* the first counted */
} slc_tally;

typedef struct surveyed_layer {
    slc_layer layer;
    uint32_t tree;
    slc_tally bodies;    /* all but the disabled */
    slc_tally simulated; /* nor the query-only */
    uint32_t static_count;
    uint32_t first_key; /* an index into `keys`, or SLC_NO_INDEX */
} surveyed_layer;

/* The simulated bodies of one layer that the motion rule cannot tell apart. */
typedef struct surveyed_key {
    uint32_t flags; /* BODY_KEY_BITS */
    uint32_t next;  /* of the same layer, or SLC_NO_INDEX */
    slc_tally bodies;
} surveyed_key;

typedef struct surveyed_tree {
    slc_tally statics, movers;
} surveyed_tree;

typedef enum surveyed_callback {
    CALLBACK_HOOK,
    CALLBACK_SHAPE_FILTER,
    CALLBACK_LISTENER,
    CALLBACK_COUNT
} surveyed_callback;

/* The last step's bounds pairs between two layers. */
typedef struct surveyed_traffic {
    uint32_t layer_a, layer_b; /* indices into `layers` */
    uint32_t pairs, apart;
    uint32_t rejected[CALLBACK_COUNT];
    slc_pair example; /* a rejected one, with `a` in `layer_a` */
} surveyed_traffic;

typedef struct layer_survey {
    slc_engine *engine;
    slc_view view;
    const slc_rules *rules;

    surveyed_layer *layers;    /* array: the most populous first */
    surveyed_key *keys;        /* array */
    surveyed_traffic *traffic; /* array: empty unless a callback is registered */
    surveyed_tree trees[SLC_MAX_TREES];
    /* [a][b]: the bodies of layers[a] whose leaf node also holds one of layers[b]. */
    uint32_t mingled[MINGLING_LAYERS][MINGLING_LAYERS];

    slc_tally flagged[CALLBACK_COUNT]; /* the bodies that ask for each */
    slc_tally unplaced;                /* left at the origin, since a position needs a shape */
    uint32_t stray_count;              /* bodies whose table is not that of their group's first */
    slc_pair stray;                    /* that first, and one of them */
    uint32_t sensor_pairs, two_sensor_pairs; /* the first includes the second */
    slc_pair two_sensors;
} layer_survey;

/* Holds the world at rest until it is closed. Nothing is held if it fails. */
slc_result slc_survey_open(slc_engine *engine, layer_survey *survey);
void slc_survey_close(layer_survey *survey);

static inline uint32_t callback_flag(surveyed_callback callback) {
    return (uint32_t)SLC_BODY_WANTS_PAIR_HOOK << callback;
}

static inline uint32_t survey_examined_count(const layer_survey *survey) {
    return min_u32(array_length(survey->layers), EXAMINED_LAYERS);
}

#endif
