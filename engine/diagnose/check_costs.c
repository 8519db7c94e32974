/* The findings about set-ups whose results are right, but cost more than they need. */
#include "engine/diagnose/check.h"

#include <inttypes.h>

/* A tree with no more bodies than this is nearly empty. */
#define HANDFUL 8u

/* Fewer pairs than this are not worth a change of the rules. */
#define MANY_PAIRS 32u

/* ---- Trees ---- */

bool slc_tree_mixes_motions(const surveyed_tree *tree) {
    return tree->movers.count > HANDFUL && tree->statics.count >= CROWD &&
           tree->statics.count >= tree->movers.count / 2;
}

static void check_motions(slc_checker *checker, uint32_t index) {
    const surveyed_tree *tree = &checker->survey->trees[index];
    if (!slc_tree_mixes_motions(tree)) {
        return;
    }
    slc_finding finding = {
        .code = SLC_FINDING_STATIC_WITH_MOVING,
        .severity = SLC_SEVERITY_SLOW,
        .body = tree->statics.example,
        .other_body = tree->movers.example,
        .body_count = tree->statics.count + tree->movers.count,
        .remedy =
            "Give the static bodies layers of their own, and those layers a tree of their own."};
    slc_text_append(finding.text, "%" PRIu32 " static bodies share %s with %" PRIu32 " that move.",
                    tree->statics.count, slc_rules_tree_name(checker->survey->rules, index).text,
                    tree->movers.count);
    slc_text_append(
        finding.cost,
        "The moving bodies wear the tree, so %.1f times as many bodies are refitted and "
        "rebuilt as need be.",
        (double)finding.body_count / tree->movers.count);
    slc_checker_report(checker, &finding);
}

/* It could join a crowded tree whose bodies are as still, or as moving, as its own. */
static void check_nearly_empty(slc_checker *checker, uint32_t index) {
    const layer_survey *survey = checker->survey;
    const surveyed_tree *tree = &survey->trees[index];
    uint32_t count = tree->statics.count + tree->movers.count;
    if (count == 0 || count > HANDFUL) {
        return;
    }
    bool moves = tree->movers.count > 0;
    for (uint32_t other = 0; other < survey->rules->tree_count; other++) {
        const surveyed_tree *host = &survey->trees[other];
        slc_tally alike = moves ? host->movers : host->statics;
        if (alike.count < CROWD || (!moves && host->movers.count)) {
            continue;
        }
        slc_finding finding = {.code = SLC_FINDING_NEARLY_EMPTY_TREE,
                               .severity = SLC_SEVERITY_NOTE,
                               .body = (moves ? tree->movers : tree->statics).example,
                               .other_body = alike.example,
                               .body_count = count};
        slc_text_append(finding.text, "There %s only %" PRIu32 " %s in %s.",
                        count == 1 ? "is" : "are", count, bodies_noun(count),
                        slc_rules_tree_name(survey->rules, index).text);
        slc_text_append(finding.cost,
                        "Every query visits one more root, and the tree is searched against each "
                        "that it meets: %" PRIu64 " node tests in the last step.",
                        survey->engine->step.counters.tree_node_tests[index]);
        slc_text_append(finding.remedy,
                        "Map its layers to %s, unless queries ask for this tree alone.",
                        slc_rules_tree_name(survey->rules, other).text);
        slc_checker_report(checker, &finding);
        return;
    }
}

bool slc_layers_intermingle(const layer_survey *survey, uint32_t a, uint32_t b) {
    uint32_t larger = min_u32(a, b), smaller = max_u32(a, b);
    if (a == b || smaller >= MINGLING_LAYERS) {
        return false;
    }
    const surveyed_layer *one = &survey->layers[larger], *other = &survey->layers[smaller];
    bool moves = one->static_count < one->bodies.count || other->static_count < other->bodies.count;
    return moves && one->tree == other->tree && other->bodies.count >= CROWD &&
           survey->mingled[smaller][larger] >= other->bodies.count / 4 &&
           !slc_rules_allow(survey->rules, one->layer, other->layer);
}

static void check_mingling(slc_checker *checker, uint32_t larger, uint32_t smaller) {
    const layer_survey *survey = checker->survey;
    if (!slc_layers_intermingle(survey, larger, smaller)) {
        return;
    }
    const surveyed_layer *one = &survey->layers[larger], *other = &survey->layers[smaller];
    slc_finding finding = {.code = SLC_FINDING_INTERMINGLED_LAYERS,
                           .severity = SLC_SEVERITY_SLOW,
                           .body = one->bodies.example,
                           .other_body = other->bodies.example,
                           .body_count = one->bodies.count + other->bodies.count};
    slc_name name = survey_layer_name(survey, smaller);
    slc_text_append(finding.text, "%s and %s never meet, but are intermingled in %s.",
                    survey_layer_name(survey, larger).text, name.text,
                    slc_rules_tree_name(survey->rules, one->tree).text);
    slc_text_append(finding.cost,
                    "%" PRIu32 " of the %" PRIu32
                    " bodies of %s share a node with the other layer, "
                    "so neither steps nor queries can skip one layer's subtrees.",
                    survey->mingled[smaller][larger], other->bodies.count, name.text);
    slc_text_append(finding.remedy, "Give %s a tree of its own.", name.text);
    slc_checker_report(checker, &finding);
}

/* ---- Pairs ---- */

bool slc_traffic_is_rejected_late(const surveyed_traffic *traffic, slc_rejection *rejection) {
    static const slc_stage stages[CALLBACK_COUNT] = {SLC_STAGE_HOOK, SLC_STAGE_SHAPE,
                                                     SLC_STAGE_RESULT};
    surveyed_callback most = CALLBACK_HOOK;
    uint32_t rejected = 0;
    for (surveyed_callback callback = 0; callback < CALLBACK_COUNT; callback++) {
        rejected += traffic->rejected[callback];
        most = traffic->rejected[callback] > traffic->rejected[most] ? callback : most;
    }
    /* Shapes that are apart were accepted by the other two, but never reach the listener. */
    uint32_t seen = traffic->pairs - (most == CALLBACK_LISTENER ? traffic->apart : 0);
    *rejection = (slc_rejection){stages[most], slc_callback_name(most), rejected, seen};
    return rejected >= MANY_PAIRS && rejected >= seen - seen / 4;
}

static void check_traffic(slc_checker *checker, const surveyed_traffic *traffic) {
    const layer_survey *survey = checker->survey;
    slc_rejection late;
    if (!slc_traffic_is_rejected_late(traffic, &late)) {
        return;
    }
    uint32_t a = traffic->layer_a, b = traffic->layer_b;
    slc_finding finding = {.code = SLC_FINDING_LATE_REJECTION,
                           .severity = SLC_SEVERITY_SLOW,
                           .body = traffic->example.a,
                           .other_body = traffic->example.b,
                           .body_count = survey->layers[a].simulated.count +
                                         (a == b ? 0 : survey->layers[b].simulated.count)};
    slc_text_append(finding.text,
                    "The %s rejected %" PRIu32 " of %" PRIu32 " pairs between %s and %s.",
                    late.callback, late.rejected, late.seen, survey_layer_name(survey, a).text,
                    survey_layer_name(survey, b).text);
    slc_text_append(
        finding.cost,
        "Each was found, stored, sorted%s and called back, where a layer rule costs one "
        "bit test for a whole subtree.",
        late.stage == SLC_STAGE_RESULT ? ", given its contact points" : "");
    slc_text_append(finding.remedy, "%s",
                    late.rejected == late.seen
                        ? "If they never should meet, let the layer rules ignore these two layers."
                        : "Move the rejected bodies to a layer that the rules ignore, or use a "
                          "group or exclusions.");
    slc_checker_report(checker, &finding);
}

static void check_sensor_pairs(slc_checker *checker) {
    const layer_survey *survey = checker->survey;
    uint32_t mutual = survey->two_sensor_pairs;
    if (mutual < MANY_PAIRS || mutual <= survey->sensor_pairs / 2) {
        return;
    }
    slc_finding finding = {
        .code = SLC_FINDING_SENSORS_MEET_SENSORS,
        .severity = SLC_SEVERITY_SLOW,
        .body = survey->two_sensors.a,
        .other_body = survey->two_sensors.b,
        .cost = "Each such pair is found and tested, and raises events that are seldom wanted.",
        .remedy = "Put the sensors in a layer that ignores itself, or make those that never move "
                  "static."};
    for (uint32_t i = 0; i < array_length(survey->keys); i++) {
        const surveyed_key *key = &survey->keys[i];
        finding.body_count += key->flags & SLC_BODY_SENSOR ? key->bodies.count : 0;
    }
    slc_text_append(finding.text,
                    "Of the %" PRIu32 " pairs that have a sensor, %" PRIu32 " are two sensors.",
                    survey->sensor_pairs, mutual);
    slc_checker_report(checker, &finding);
}

void slc_check_costs(slc_checker *checker) {
    const layer_survey *survey = checker->survey;
    for (uint32_t i = 0; i < array_length(survey->traffic); i++) {
        check_traffic(checker, &survey->traffic[i]);
    }
    for (uint32_t tree = 0; tree < survey->rules->tree_count; tree++) {
        check_motions(checker, tree);
        check_nearly_empty(checker, tree);
    }
    for (uint32_t b = 1; b < min_u32(array_length(survey->layers), MINGLING_LAYERS); b++) {
        for (uint32_t a = 0; a < b; a++) {
            check_mingling(checker, a, b);
        }
    }
    check_sensor_pairs(checker);
}
