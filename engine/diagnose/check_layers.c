/* The findings about layer rules: collisions that were probably meant, and cannot happen. */
#include "engine/diagnose/check.h"

#include <inttypes.h>

/* By the motion rule alone. A lone body does not meet itself. */
static bool key_meets_layer(const layer_survey *survey, const surveyed_key *key,
                            const surveyed_layer *layer) {
    for (uint32_t at = layer->first_key; at != SLC_NO_INDEX; at = survey->keys[at].next) {
        const surveyed_key *other = &survey->keys[at];
        if ((other != key || key->bodies.count > 1) &&
            motion_rule_allows(key->flags, other->flags)) {
            return true;
        }
    }
    return false;
}

static bool motions_meet(const layer_survey *survey, const surveyed_layer *a,
                         const surveyed_layer *b) {
    for (uint32_t at = a->first_key; at != SLC_NO_INDEX; at = survey->keys[at].next) {
        if (key_meets_layer(survey, &survey->keys[at], b)) {
            return true;
        }
    }
    return false;
}

/* ---- One layer against another. Each is asked both ways round. ---- */

static slc_finding pair_finding(slc_finding_code code, const surveyed_layer *a,
                                const surveyed_layer *b) {
    return (slc_finding){.code = code,
                         .severity = SLC_SEVERITY_MISSING,
                         .body = a->simulated.example,
                         .other_body = a == b ? (slc_body){0} : b->simulated.example,
                         .body_count = a->simulated.count + (a == b ? 0 : b->simulated.count)};
}

static const char *response_name(slc_response response) {
    if (response == SLC_RESPONSE_IGNORE) {
        return "ignore";
    }
    return response == SLC_RESPONSE_TOUCH ? "touch" : "block";
}

static void check_symmetry(slc_checker *checker, const surveyed_layer *a, const surveyed_layer *b) {
    const slc_rules *rules = checker->survey->rules;
    slc_response ab = slc_rules_stance(rules, a->layer, b->layer);
    slc_response ba = slc_rules_stance(rules, b->layer, a->layer);
    if (ab <= ba || !checker_wants(checker, SLC_FINDING_ASYMMETRIC_RULE)) {
        return;
    }
    slc_finding finding = pair_finding(SLC_FINDING_ASYMMETRIC_RULE, a, b);
    slc_text_append(finding.text,
                    "The rules' callback answers %s for %s against %s, but %s the other way round.",
                    response_name(ab), slc_rules_layer_name(rules, a->layer).text,
                    slc_rules_layer_name(rules, b->layer).text, response_name(ba));
    slc_text_append(finding.cost, "The lesser answer holds, so their response is %s.",
                    response_name(ba));
    slc_text_append(finding.remedy, "Make the callback give one answer for both orders.");
    slc_checker_report(checker, &finding);
}

static void check_tree_filter(slc_checker *checker, const surveyed_layer *a,
                              const surveyed_layer *b) {
    const slc_rules *rules = checker->survey->rules;
    if (!checker_wants(checker, SLC_FINDING_TREE_FILTER_HIDES_PAIR) ||
        !slc_rules_tree_filter_hides(rules, a->layer, b->layer) ||
        slc_rules_response(rules, a->layer, b->layer) == SLC_RESPONSE_IGNORE ||
        !motions_meet(checker->survey, a, b)) {
        return;
    }
    slc_finding finding = pair_finding(SLC_FINDING_TREE_FILTER_HIDES_PAIR, a, b);
    slc_text_append(
        finding.text,
        "The custom tree filter keeps %s from %s, where %s belongs, though the response "
        "callback lets them meet.",
        slc_rules_layer_name(rules, a->layer).text,
        slc_rules_tree_name(rules, slc_rules_home_tree(rules, b->layer)).text,
        slc_rules_layer_name(rules, b->layer).text);
    slc_text_append(finding.cost, "Their bodies pass through each other.");
    slc_text_append(finding.remedy,
                    "Leave `tree_filter` null: the derived one cannot hide a pair.");
    slc_checker_report(checker, &finding);
}

/* A zero mask has a finding of its own. */
static void check_one_sided(slc_checker *checker, const surveyed_layer *a,
                            const surveyed_layer *b) {
    const slc_rules *rules = checker->survey->rules;
    slc_group_mask open = slc_layer_unpack(a->layer), shut = slc_layer_unpack(b->layer);
    if (slc_rules_stance(rules, a->layer, b->layer) <=
            slc_rules_stance(rules, b->layer, a->layer) ||
        shut.mask == 0 || !checker_wants(checker, SLC_FINDING_ONE_SIDED_MASK) ||
        !motions_meet(checker->survey, a, b)) {
        return;
    }
    slc_finding finding = pair_finding(SLC_FINDING_ONE_SIDED_MASK, a, b);
    if (open.mask == UINT32_MAX) { /* that names nobody, so the other's refusal may be the design */
        finding.severity = SLC_SEVERITY_NOTE;
    }
    slc_name name_a = slc_rules_layer_name(rules, a->layer);
    slc_name name_b = slc_rules_layer_name(rules, b->layer);
    slc_text_append(finding.text, "%s accepts %s, which does not accept it in return.", name_a.text,
                    name_b.text);
    slc_text_append(finding.cost,
                    "Both masks must agree, so their bodies pass through each other.");
    slc_text_append(finding.remedy,
                    "If they should meet, add %s to the mask of %s. If not, take %s out of the "
                    "other mask.",
                    slc_rules_bits_name(rules, open.group).text, name_b.text,
                    slc_rules_bits_name(rules, shut.group).text);
    slc_checker_report(checker, &finding);
}

static void check_against_others(slc_checker *checker, const surveyed_layer *layer) {
    const layer_survey *survey = checker->survey;
    for (uint32_t i = 0; i < survey_examined_count(survey); i++) {
        const surveyed_layer *other = &survey->layers[i];
        if (other->simulated.count == 0) {
            continue;
        }
        if (survey->rules->route == ROUTE_CUSTOM) {
            check_symmetry(checker, layer, other);
            check_tree_filter(checker, layer, other);
        } else if (survey->rules->route == ROUTE_MASK && !survey->rules->mask.either_way) {
            check_one_sided(checker, layer, other);
        }
    }
}

/* ---- One layer ---- */

static const char lonely_remedy[] =
    "If they are only for queries, set SLC_BODY_QUERY_ONLY on them.";

static bool check_zero_mask(slc_checker *checker, const surveyed_layer *layer) {
    const slc_rules *rules = checker->survey->rules;
    if (rules->route != ROUTE_MASK || rules->mask.either_way ||
        slc_layer_unpack(layer->layer).mask) {
        return false;
    }
    slc_finding finding = pair_finding(SLC_FINDING_ZERO_MASK, layer, layer);
    slc_text_append(finding.text, "%s accepts no group.",
                    slc_rules_layer_name(rules, layer->layer).text);
    slc_text_append(finding.cost, "Its %" PRIu32 " %s can meet nothing.", finding.body_count,
                    bodies_noun(finding.body_count));
    slc_text_append(finding.remedy, "Pass slc_layer_pack the groups to meet as the mask. %s",
                    lonely_remedy);
    slc_checker_report(checker, &finding);
    return true;
}

/* A table lists its layers. The other routes' are known only from the bodies, so a layer that is
 * alone in the world cannot be judged. */
static bool meets_nothing(const layer_survey *survey, slc_layer layer) {
    bool table = survey->rules->route == ROUTE_TABLE;
    uint32_t count = table ? survey->rules->table.layer_count : array_length(survey->layers);
    for (uint32_t i = 0; i < count; i++) {
        slc_layer other = table ? i : survey->layers[i].layer;
        if (slc_rules_response(survey->rules, layer, other) != SLC_RESPONSE_IGNORE) {
            return false;
        }
    }
    return table || count > 1;
}

static void check_meets_something(slc_checker *checker, const surveyed_layer *layer) {
    const slc_rules *rules = checker->survey->rules;
    if (!checker_wants(checker, SLC_FINDING_LAYER_MEETS_NOTHING) ||
        !meets_nothing(checker->survey, layer->layer)) {
        return;
    }
    bool table = rules->route == ROUTE_TABLE;
    slc_finding finding = pair_finding(SLC_FINDING_LAYER_MEETS_NOTHING, layer, layer);
    slc_text_append(finding.text, "%s meets no layer %s, not even itself.",
                    slc_rules_layer_name(rules, layer->layer).text,
                    table ? "of the table" : "that holds a body");
    slc_text_append(finding.cost, "Its %" PRIu32 " %s can meet nothing.", finding.body_count,
                    bodies_noun(finding.body_count));
    slc_text_append(finding.remedy, "%s %s",
                    table ? "Set a cell for each layer that it should meet: cells start as ignore."
                          : "Let both sides accept each layer that it should meet.",
                    lonely_remedy);
    slc_checker_report(checker, &finding);
}

static void check_included(slc_checker *checker, const surveyed_layer *layer) {
    const slc_rules *rules = checker->survey->rules;
    if (rules->route != ROUTE_MASK || layer->tree != slc_rules_home_tree(rules, layer->layer) ||
        slc_rules_including_tree(rules, layer->layer) != SLC_NO_INDEX) {
        return;
    }
    slc_finding finding = {.code = SLC_FINDING_NO_TREE_INCLUDES,
                           .severity = SLC_SEVERITY_NOTE,
                           .body = layer->bodies.example,
                           .body_count = layer->bodies.count,
                           .cost = "No pair is lost. That tree may be searched more than it needs, "
                                   "and a query that names other trees misses these bodies."};
    slc_text_append(finding.text, "No tree includes %s, so %" PRIu32 " %s fell into the last, %s.",
                    slc_rules_layer_name(rules, layer->layer).text, finding.body_count,
                    bodies_noun(finding.body_count), slc_rules_tree_name(rules, layer->tree).text);
    slc_text_append(finding.remedy,
                    "Add %s to the `include` bits of the tree where it belongs, and keep it out of "
                    "that tree's `exclude`.",
                    slc_rules_bits_name(rules, slc_layer_unpack(layer->layer).group).text);
    slc_checker_report(checker, &finding);
}

/* ---- Sensors ---- */

static void check_sensors(slc_checker *checker, const surveyed_layer *layer,
                          const surveyed_key *sensors) {
    const layer_survey *survey = checker->survey;
    const surveyed_layer *suspect = NULL; /* the largest layer that only the rules keep away */
    for (uint32_t i = 0; i < array_length(survey->layers); i++) {
        const surveyed_layer *other = &survey->layers[i];
        if (!key_meets_layer(survey, sensors, other)) {
            continue;
        }
        if (slc_rules_allow(survey->rules, layer->layer, other->layer)) {
            return;
        }
        suspect = suspect || other == layer ? suspect : other;
    }
    if (!suspect) {
        return; /* no layer rule is to blame: what they wait for has not been added yet */
    }
    slc_finding finding = {.code = SLC_FINDING_SENSOR_NEVER_FIRES,
                           .severity = SLC_SEVERITY_MISSING,
                           .body = sensors->bodies.example,
                           .other_body = suspect->simulated.example,
                           .body_count = sensors->bodies.count,
                           .cost = "They raise no event, whatever enters them."};
    bool is_static = flags_motion(sensors->flags) == SLC_MOTION_STATIC;
    slc_name name = slc_rules_layer_name(survey->rules, layer->layer);
    slc_text_append(finding.text, "The %ssensors of %s (%" PRIu32 " %s) can meet no body here%s.",
                    is_static ? "static " : "", name.text, finding.body_count,
                    bodies_noun(finding.body_count),
                    is_static ? ": the rules keep every moving layer from them" : "");
    slc_text_append(finding.remedy,
                    "Let %s meet the layers that should set them off, such as %s, or give the "
                    "sensors a layer that does.",
                    name.text, slc_rules_layer_name(survey->rules, suspect->layer).text);
    slc_checker_report(checker, &finding);
}

void slc_check_layers(slc_checker *checker) {
    const layer_survey *survey = checker->survey;
    for (uint32_t i = 0; i < survey_examined_count(survey); i++) {
        const surveyed_layer *layer = &survey->layers[i];
        check_included(checker, layer);
        if (layer->simulated.count == 0) {
            continue;
        }
        check_against_others(checker, layer);
        if (!check_zero_mask(checker, layer)) {
            check_meets_something(checker, layer);
        }
        for (uint32_t at = layer->first_key; at != SLC_NO_INDEX; at = survey->keys[at].next) {
            if (survey->keys[at].flags & SLC_BODY_SENSOR) {
                check_sensors(checker, layer, &survey->keys[at]);
            }
        }
    }
}
