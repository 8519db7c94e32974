/* The three routes, remapping and names, without a world. */
#include "filters/rules.h"

#include "tests/support/check.h"
#include "tests/support/counting_allocator.h"

#include <string.h>

TestSuite(rules, .timeout = 60);

enum {
    STATIC,
    MOVING,
    DEBRIS
};

#define IGNORE SLC_RESPONSE_IGNORE
#define TOUCH SLC_RESPONSE_TOUCH
#define BLOCK SLC_RESPONSE_BLOCK

static const slc_table_layer three_layers[] = {{"STATIC", 0}, {"MOVING", 1}, {"DEBRIS", 2}};
static const slc_table_cell three_cells[] = {
    {STATIC, MOVING, 0}, {MOVING, MOVING, 0}, {DEBRIS, STATIC, 0}};
static const slc_table_rules_desc classic_table = {
    .layers = three_layers, .layer_count = 3, .cells = three_cells, .cell_count = 3};
static const slc_mask_tree three_trees[] = {{"a", 1, 0}, {"b", 2, 0}, {"c", 4, 0}};

static slc_response response_of(const slc_rules *rules, slc_layer a, slc_layer b) {
    slc_response ab, ba;
    assert_ok(slc_rules_get_response(rules, a, b, &ab));
    assert_ok(slc_rules_get_response(rules, b, a, &ba));
    cr_assert_eq(ab, ba);
    return ab;
}

static uint32_t tree_of(const slc_rules *rules, slc_layer layer) {
    uint32_t tree;
    assert_ok(slc_rules_get_tree(rules, layer, &tree));
    return tree;
}

Test(rules, table_and_masks_give_the_same_nine_cells) {
    const slc_response wanted[3][3] = {
        {IGNORE, BLOCK, BLOCK}, {BLOCK, BLOCK, IGNORE}, {BLOCK, IGNORE, IGNORE}};
    const slc_layer packed[] = {slc_layer_pack(1, 6), slc_layer_pack(2, 3), slc_layer_pack(4, 1)};
    slc_rules *table, *masks;
    assert_ok(slc_rules_create_table(&classic_table, &table));
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){.trees = three_trees, .tree_count = 3},
                                    &masks));
    for (uint32_t a = 0; a < 3; a++) {
        cr_assert(tree_of(table, a) == a);
        cr_assert(tree_of(masks, packed[a]) == a);
        for (uint32_t b = 0; b < 3; b++) {
            cr_assert_eq(response_of(table, a, b), wanted[a][b]);
            cr_assert_eq(response_of(masks, packed[a], packed[b]), wanted[a][b]);
        }
    }
    slc_rules_release(table);
    slc_rules_release(masks);
}

Test(rules, the_lesser_stance_wins_and_later_cells_override) {
    const slc_response stances[] = {BLOCK, TOUCH, BLOCK, BLOCK, TOUCH, IGNORE, 0, BLOCK, BLOCK};
    const slc_table_cell cells[] = {{2, 2, IGNORE}, {2, 2, TOUCH}};
    slc_table_rules_desc desc = {.layers = three_layers,
                                 .layer_count = 3,
                                 .stances = stances,
                                 .cells = cells,
                                 .cell_count = 2};
    slc_rules *rules;
    assert_ok(slc_rules_create_table(&desc, &rules));
    const slc_response wanted[] = {BLOCK,  TOUCH,  IGNORE, TOUCH, TOUCH,
                                   IGNORE, IGNORE, IGNORE, TOUCH};
    for (uint32_t i = 0; i < 9; i++) {
        cr_assert_eq(response_of(rules, i / 3, i % 3), wanted[i], "cell %u", i);
    }
    slc_rules_release(rules);
}

Test(rules, no_mask_bit_aliases_another) {
    slc_rules *both, *either;
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){0}, &both));
    assert_ok(slc_rules_create_mask(&(slc_mask_rules_desc){.either_way = true}, &either));
    for (uint32_t i = 0; i < 32; i++) {
        for (uint32_t j = 0; j < 32; j++) {
            slc_layer a = slc_layer_pack(1u << i, 1u << j), b = slc_layer_pack(1u << j, 1u << j);
            cr_assert_eq(response_of(both, a, b), i == j ? BLOCK : IGNORE);
            cr_assert_eq(response_of(either, a, b), BLOCK);
            cr_assert_eq(response_of(either, a, a), i == j ? BLOCK : IGNORE);
            cr_assert_eq(response_of(both, a, 0), BLOCK);
        }
    }
    slc_rules_release(both);
    slc_rules_release(either);
}

Test(rules, a_mask_layer_takes_the_first_tree_that_wants_it_or_the_last) {
    const slc_mask_tree trees[] = {{NULL, 3, 4}, {NULL, 6, 0}, {NULL, 8, 0}};
    slc_rules *rules;
    assert_ok(
        slc_rules_create_mask(&(slc_mask_rules_desc){.trees = trees, .tree_count = 3}, &rules));
    const uint32_t wanted[][2] = {{1, 0}, {2, 0}, {6, 1}, {5, 1}, {8, 2}, {16, 2}, {9, 0}};
    for (uint32_t i = 0; i < 7; i++) {
        cr_assert_eq(tree_of(rules, slc_layer_pack(wanted[i][0], 1)), wanted[i][1]);
    }
    slc_rules_release(rules);
}

static slc_response answer_own_value(const slc_rule_question *question, void *context) {
    (void)context;
    return (slc_response)question->layer;
}

static uint32_t tree_is_layer(const slc_rule_question *question, void *context) {
    (void)context;
    return (uint32_t)question->layer;
}

static bool avoid_tree_zero(const slc_rule_question *question, void *context) {
    (void)context;
    return question->layer != BLOCK || question->tree != 0;
}

static const slc_custom_rules_desc custom = {.response = answer_own_value,
                                             .tree = tree_is_layer,
                                             .tree_filter = avoid_tree_zero,
                                             .tree_count = 4};

Test(rules, a_custom_rule_is_asked_both_ways) {
    slc_rules *rules;
    assert_ok(slc_rules_create_custom(&custom, &rules));
    cr_assert_eq(response_of(rules, BLOCK, TOUCH), TOUCH);
    cr_assert_eq(response_of(rules, TOUCH, IGNORE), IGNORE);
    cr_assert_eq(response_of(rules, SLC_RESPONSE_DEFAULT, BLOCK), BLOCK);
    cr_assert(!slc_rules_allow(rules, 0, BLOCK));
    cr_assert(!slc_rules_allow(rules, BLOCK, 0));
    cr_assert(slc_rules_allow(rules, TOUCH, BLOCK));
    assert_code(slc_rules_get_tree(rules, 4, &(uint32_t){0}), SLC_ERROR_OUT_OF_RANGE);
    slc_rules_release(rules);
}

Test(rules, remapping_changes_trees_and_nothing_else_and_outlives_its_source) {
    slc_rules *sources[2];
    assert_ok(slc_rules_create_table(&classic_table, &sources[0]));
    assert_ok(slc_rules_create_custom(&custom, &sources[1]));
    for (uint32_t i = 0; i < 2; i++) {
        bool allowed[9];
        for (uint32_t cell = 0; cell < 9; cell++) {
            allowed[cell] = slc_rules_allow(sources[i], cell / 3, cell % 3);
        }
        slc_rules *once, *twice;
        const slc_layer_tree moves[] = {{2, 9}, {0, 5}, {2, 31}};
        assert_ok(slc_rules_create_remapped(sources[i], moves, 3, &once));
        slc_rules_release(sources[i]);
        assert_ok(slc_rules_create_remapped(once, &(slc_layer_tree){0, 7}, 1, &twice));
        cr_assert_eq(tree_of(once, 0), 5);
        slc_rules_release(once);
        cr_assert(tree_of(twice, 0) == 7);
        cr_assert(tree_of(twice, 1) == 1);
        cr_assert(tree_of(twice, 2) == 31);
        cr_assert_eq(twice->tree_count, 32);
        for (uint32_t cell = 0; cell < 9; cell++) {
            cr_assert_eq(slc_rules_allow(twice, cell / 3, cell % 3), allowed[cell]);
        }
        cr_assert(i == 0 || !slc_rules_allow(twice, 0, BLOCK));
        slc_rules_release(twice);
    }
}

static void assert_refused(slc_result result, const char *argument, uint32_t index) {
    cr_assert_eq(result.code, SLC_ERROR_OUT_OF_RANGE, "%s", argument);
    cr_assert_str_eq(result.argument, argument);
    cr_assert_eq(result.index, index, "%s", argument);
}

Test(rules, what_is_out_of_range_is_named) {
    slc_rules *rules = NULL;
    slc_table_rules_desc desc = classic_table;
    desc.layer_count = 2;
    assert_refused(slc_rules_create_table(&desc, &rules), "cells", 2);
    desc.layer_count = 0;
    assert_refused(slc_rules_create_table(&desc, &rules), "layer_count", SLC_NO_INDEX);
    desc.layer_count = SLC_MAX_TABLE_LAYERS + 1;
    assert_refused(slc_rules_create_table(&desc, &rules), "layer_count", SLC_NO_INDEX);
    desc = classic_table;
    desc.layers = (slc_table_layer[]){{NULL, 31}, {NULL, 32}, {NULL, 0}};
    assert_refused(slc_rules_create_table(&desc, &rules), "layers", 1);
    desc = classic_table;
    desc.stances = (slc_response[9]){[7] = (slc_response)4};
    assert_refused(slc_rules_create_table(&desc, &rules), "stances", 7);
    slc_mask_rules_desc masks = {.trees = three_trees, .tree_count = 33};
    assert_refused(slc_rules_create_mask(&masks, &rules), "tree_count", SLC_NO_INDEX);
    slc_custom_rules_desc callbacks = {.response = answer_own_value, .tree_count = 33};
    assert_refused(slc_rules_create_custom(&callbacks, &rules), "tree_count", SLC_NO_INDEX);
    assert_code(slc_rules_create_custom(&(slc_custom_rules_desc){0}, &rules),
                SLC_ERROR_INVALID_ARGUMENT);
    cr_assert_null(rules);

    assert_ok(slc_rules_create_table(&classic_table, &rules));
    slc_response response;
    assert_refused(slc_rules_get_response(rules, 0, 3, &response), "b", SLC_NO_INDEX);
    assert_refused(slc_rules_get_response(rules, (slc_layer)1 << 32, 0, &response), "a",
                   SLC_NO_INDEX);
    slc_rules *moved;
    const slc_layer_tree bad[] = {{0, 0}, {3, 0}, {0, 32}};
    assert_refused(slc_rules_create_remapped(rules, bad, 2, &moved), "layer", 1);
    assert_refused(slc_rules_create_remapped(rules, bad + 2, 1, &moved), "moves", 0);
    slc_rules_release(rules);
}

Test(rules, the_largest_table_keeps_its_corners_apart) {
    static slc_table_layer layers[SLC_MAX_TABLE_LAYERS];
    slc_table_rules_desc desc = {.layers = layers,
                                 .layer_count = SLC_MAX_TABLE_LAYERS,
                                 .cells = &(slc_table_cell){1023, 0, TOUCH},
                                 .cell_count = 1};
    slc_rules *rules;
    assert_ok(slc_rules_create_table(&desc, &rules));
    for (uint32_t i = 0; i < SLC_MAX_TABLE_LAYERS; i++) {
        cr_assert_eq(response_of(rules, i, 1023), i ? IGNORE : TOUCH);
    }
    slc_rules_release(rules);
}

Test(rules, names_are_copied_and_cut_between_characters) {
    char name[64] = "x";
    for (size_t i = 0; i < 30; i++) {
        memcpy(name + 1 + 2 * i, "\xC3\xA9", 3);
    }
    slc_table_rules_desc desc = {.layers = (slc_table_layer[]){{name, 0}, {NULL, 1}},
                                 .layer_count = 2,
                                 .tree_names = (const char *[]){NULL, "level"}};
    slc_rules *rules;
    assert_ok(slc_rules_create_table(&desc, &rules));
    name[0] = '?';
    slc_name shown = slc_rules_layer_name(rules, 0);
    cr_assert(shown.text[0] == 'x');
    cr_assert(strlen(shown.text) == 39);
    shown = slc_rules_layer_name(rules, 1);
    cr_assert_str_eq(shown.text, "layer 1");
    shown = slc_rules_tree_name(rules, 1);
    cr_assert_str_eq(shown.text, "tree 1 (level)");
    slc_rules_release(rules);
}

Test(rules, memory_comes_from_the_allocator_and_may_fail) {
    counting_allocator counter;
    slc_table_rules_desc desc = classic_table;
    desc.allocator = counting_allocator_init(&counter);
    slc_rules *rules, *moved;
    counter.fail_at = 1;
    assert_code(slc_rules_create_table(&desc, &rules), SLC_ERROR_OUT_OF_MEMORY);
    assert_ok(slc_rules_create_table(&desc, &rules));
    counter.fail_at = 3;
    assert_code(slc_rules_create_remapped(rules, NULL, 0, &moved), SLC_ERROR_OUT_OF_MEMORY);
    assert_ok(slc_rules_create_remapped(rules, NULL, 0, &moved));
    slc_rules_release(rules);
    cr_assert_gt(counting_bytes(&counter), 0);
    slc_rules_release(moved);
    cr_assert_eq(counting_bytes(&counter), 0);
}
