/* Turns the costs that the survey shows into changes that a host, or a replay, can apply. */
#include "base/platform/float_mode.h"
#include "base/result.h"
#include "engine/diagnose/check.h"

#include <inttypes.h>

typedef struct advisor {
    const layer_survey *survey;
    slc_advice *advice; /* the host's */
    uint32_t capacity, count;

    /* The mapping so far. */
    uint8_t trees[EXAMINED_LAYERS]; /* by layer of the survey */
    uint32_t taken_trees;           /* a bit for each that a layer has, with bodies or without */
} advisor;

static void propose(advisor *plan, const slc_advice *advice) {
    if (plan->count < plan->capacity) {
        plan->advice[plan->count] = *advice;
    }
    plan->count++;
}

/* ---- An earlier stage ---- */

/* Only where the callbacks let nothing through, so that the last step's contacts would stand. */
static void advise_earlier_filter(advisor *plan, const surveyed_traffic *traffic) {
    const layer_survey *survey = plan->survey;
    slc_rejection late;
    if (!slc_traffic_is_rejected_late(traffic, &late) || late.rejected < late.seen) {
        return;
    }
    slc_advice advice = {.code = SLC_ADVICE_FILTER_EARLIER,
                         .layer = survey->layers[traffic->layer_a].layer,
                         .other_layer = survey->layers[traffic->layer_b].layer,
                         .tree = SLC_NO_INDEX,
                         .stage = late.stage};
    slc_text_append(advice.text,
                    "Let the layer rules ignore %s against %s: the %s rejected all %" PRIu32
                    " of their pairs that it saw, and they make %" PRIu32 " of the step's %" PRIu32
                    " bounds pairs.",
                    survey_layer_name(survey, traffic->layer_a).text,
                    survey_layer_name(survey, traffic->layer_b).text, late.callback, late.rejected,
                    traffic->pairs, slc_pairs_get(&survey->engine->step).count);
    propose(plan, &advice);
}

/* ---- A better mapping ---- */

static bool is_static(const surveyed_layer *layer) {
    return layer->static_count == layer->bodies.count;
}

/* SLC_NO_INDEX when all are taken. */
static uint32_t take_tree(advisor *plan) {
    if (plan->taken_trees == UINT32_MAX) {
        return SLC_NO_INDEX;
    }
    uint32_t tree = lowest_bit(~plan->taken_trees);
    plan->taken_trees |= 1u << tree;
    return tree;
}

/* The caller adds the reason. */
static slc_advice move_layer(advisor *plan, uint32_t index, uint32_t tree) {
    const layer_survey *survey = plan->survey;
    const surveyed_layer *layer = &survey->layers[index];
    slc_advice advice = {.code = SLC_ADVICE_MOVE_LAYER, .layer = layer->layer, .tree = tree};
    plan->trees[index] = (uint8_t)tree;
    slc_text_append(advice.text,
                    "Move %s from %s, which took %" PRIu64 " node tests in the last step, to tree "
                    "%" PRIu32 ": ",
                    survey_layer_name(survey, index).text,
                    slc_rules_tree_name(survey->rules, layer->tree).text,
                    survey->engine->step.counters.tree_node_tests[layer->tree], tree);
    return advice;
}

/* A layer with bodies of both sorts stays: no mapping can part those. */
static void separate_static_layers(advisor *plan, uint32_t tree) {
    const layer_survey *survey = plan->survey;
    surveyed_tree separable = {.movers = survey->trees[tree].movers};
    for (uint32_t i = 0; i < survey_examined_count(survey); i++) {
        const surveyed_layer *layer = &survey->layers[i];
        separable.statics.count +=
            layer->tree == tree && is_static(layer) ? layer->static_count : 0;
    }
    uint32_t home = slc_tree_mixes_motions(&separable) ? take_tree(plan) : SLC_NO_INDEX;
    for (uint32_t i = 0; home != SLC_NO_INDEX && i < survey_examined_count(survey); i++) {
        const surveyed_layer *layer = &survey->layers[i];
        if (layer->tree == tree && is_static(layer)) {
            slc_advice advice = move_layer(plan, i, home);
            slc_text_append(advice.text,
                            "it is all static (%" PRIu32 " %s), yet is refitted and rebuilt with "
                            "%" PRIu32 " bodies that move.",
                            layer->static_count, bodies_noun(layer->static_count),
                            separable.movers.count);
            propose(plan, &advice);
        }
    }
}

/* Layers are taken from the most populous down, so the larger of two stays. */
static void separate_stranger(advisor *plan, uint32_t index) {
    const layer_survey *survey = plan->survey;
    for (uint32_t larger = 0; larger < index; larger++) {
        if (plan->trees[larger] != plan->trees[index] ||
            !slc_layers_intermingle(survey, larger, index)) {
            continue;
        }
        uint32_t home = take_tree(plan);
        if (home != SLC_NO_INDEX) {
            slc_advice advice = move_layer(plan, index, home);
            slc_text_append(advice.text,
                            "it never meets %s, yet %" PRIu32 " of its %" PRIu32
                            " bodies share a node with that layer.",
                            survey_layer_name(survey, larger).text, survey->mingled[index][larger],
                            survey->layers[index].bodies.count);
            propose(plan, &advice);
        }
        return;
    }
}

/* A tree that the last step did not search is left alone: there is nothing measured to save. */
static void advise_mapping(advisor *plan) {
    const layer_survey *survey = plan->survey;
    const uint64_t *node_tests = survey->engine->step.counters.tree_node_tests;
    plan->taken_trees = UINT32_MAX >> (SLC_MAX_TREES - survey->rules->tree_count);
    for (uint32_t i = 0; i < survey_examined_count(survey); i++) {
        plan->trees[i] = (uint8_t)survey->layers[i].tree;
    }
    for (uint32_t tree = 0; tree < survey->rules->tree_count; tree++) {
        if (node_tests[tree]) {
            separate_static_layers(plan, tree);
        }
    }
    for (uint32_t i = 0; i < min_u32(array_length(survey->layers), MINGLING_LAYERS); i++) {
        if (node_tests[survey->layers[i].tree]) {
            separate_stranger(plan, i);
        }
    }
}

static slc_result advise(slc_world *world, slc_advice *advice, uint32_t capacity, uint32_t *count) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(count);
    if (capacity && !advice) {
        return result_null("advice");
    }
    layer_survey survey;
    SLC_TRY(slc_survey_open(world->engine, &survey));
    advisor plan = {.survey = &survey, .advice = advice, .capacity = capacity};
    for (uint32_t i = 0; i < array_length(survey.traffic); i++) {
        advise_earlier_filter(&plan, &survey.traffic[i]);
    }
    advise_mapping(&plan);
    slc_survey_close(&survey);
    *count = plan.count;
    return result_ok();
}

slc_result slc_world_advise(slc_world *world, slc_advice *advice, uint32_t capacity,
                            uint32_t *count) {
    RETURN_IN_STANDARD_MODE(advise(world, advice, capacity, count));
}
