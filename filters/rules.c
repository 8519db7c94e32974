/* Answers questions about layers, on all three routes. */
#include "filters/rules.h"

#include "base/platform/float_mode.h"
#include "base/result.h"
#include "base/search.h"

/* ---- Trees ---- */

uint32_t slc_rules_including_tree(const slc_rules *rules, slc_layer layer) {
    uint32_t group = slc_layer_unpack(layer).group;
    for (uint32_t tree = 0; tree < rules->mask.tree_count; tree++) {
        const slc_mask_tree *bits = &rules->mask.trees[tree];
        if ((group & bits->include) && !(group & bits->exclude)) {
            return tree;
        }
    }
    return SLC_NO_INDEX;
}

uint32_t slc_rules_home_tree(const slc_rules *rules, slc_layer layer) {
    if (rules->route == ROUTE_TABLE) {
        return rules->table.layers[layer].tree;
    }
    if (rules->route == ROUTE_MASK) {
        uint32_t tree = slc_rules_including_tree(rules, layer);
        return tree == SLC_NO_INDEX ? rules->mask.tree_count - 1 : tree;
    }
    const slc_custom_rules_desc *custom = &rules->custom;
    return custom->tree ? custom->tree(&(slc_rule_question){.layer = layer}, custom->context) : 0;
}

static uint64_t moved_layer_at(const void *rules, uint32_t index) {
    return ((const slc_rules *)rules)->moved[index].layer;
}

uint32_t slc_rules_tree(const slc_rules *rules, slc_layer layer) {
    const uint32_t at =
        lower_bound(rules, (index_range){0, rules->moved_count}, moved_layer_at, layer);
    const bool moved = at < rules->moved_count && rules->moved[at].layer == layer;
    return moved ? rules->moved[at].tree : slc_rules_home_tree(rules, layer);
}

bool slc_rules_tree_filter_hides(const slc_rules *rules, slc_layer layer, slc_layer other) {
    if (rules->route != ROUTE_CUSTOM || !rules->custom.tree_filter) {
        return false;
    }
    slc_rule_question question = {.layer = layer, .tree = slc_rules_home_tree(rules, other)};
    return !rules->custom.tree_filter(&question, rules->custom.context);
}

/* ---- Responses ---- */

slc_response slc_rules_stance(const slc_rules *rules, slc_layer layer, slc_layer other) {
    if (rules->route == ROUTE_TABLE) {
        return rules->table.stances[layer * rules->table.layer_count + other];
    }
    if (rules->route == ROUTE_MASK) {
        bool accepts = slc_layer_unpack(layer).mask & slc_layer_unpack(other).group;
        return accepts ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_IGNORE;
    }
    slc_rule_question question = {.layer = layer, .other_layer = other};
    slc_response answer = rules->custom.response(&question, rules->custom.context);
    bool lowers = answer == SLC_RESPONSE_IGNORE || answer == SLC_RESPONSE_TOUCH;
    return lowers ? answer : SLC_RESPONSE_BLOCK;
}

slc_response slc_rules_response(const slc_rules *rules, slc_layer a, slc_layer b) {
    slc_response ab = slc_rules_stance(rules, a, b);
    if (rules->route == ROUTE_TABLE) {
        return ab;
    }
    slc_response ba = slc_rules_stance(rules, b, a);
    bool greater_wins = rules->route == ROUTE_MASK && rules->mask.either_way;
    return (ab < ba) != greater_wins ? ab : ba;
}

bool slc_rules_allow(const slc_rules *rules, slc_layer a, slc_layer b) {
    return slc_rules_response(rules, a, b) != SLC_RESPONSE_IGNORE &&
           !slc_rules_tree_filter_hides(rules, a, b) && !slc_rules_tree_filter_hides(rules, b, a);
}

/* ---- The checked forms ---- */

static slc_result validate_layer(const slc_rules *rules, slc_layer layer, const char *argument) {
    if (rules->route == ROUTE_TABLE && layer >= rules->table.layer_count) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, argument, "is not in the rules' layer table");
    }
    if (rules->route == ROUTE_CUSTOM &&
        slc_rules_home_tree(rules, layer) >= rules->custom.tree_count) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, argument,
                            "is given a tree beyond `tree_count` by the rules' callback");
    }
    return result_ok();
}

static slc_result get_response(const slc_rules *rules, slc_layer a, slc_layer b,
                               slc_response *response) {
    SLC_REQUIRE(rules);
    SLC_REQUIRE(response);
    SLC_TRY(validate_layer(rules, a, "a"));
    SLC_TRY(validate_layer(rules, b, "b"));
    *response = slc_rules_response(rules, a, b);
    return result_ok();
}

slc_result slc_rules_get_response(const slc_rules *rules, slc_layer a, slc_layer b,
                                  slc_response *response) {
    RETURN_IN_STANDARD_MODE(get_response(rules, a, b, response));
}

static slc_result get_tree(const slc_rules *rules, slc_layer layer, uint32_t *tree) {
    SLC_REQUIRE(rules);
    SLC_REQUIRE(tree);
    SLC_TRY(validate_layer(rules, layer, "layer"));
    *tree = slc_rules_tree(rules, layer);
    return result_ok();
}

slc_result slc_rules_get_tree(const slc_rules *rules, slc_layer layer, uint32_t *tree) {
    RETURN_IN_STANDARD_MODE(get_tree(rules, layer, tree));
}
