/* The group rule and its tables. */
#include "filters/groups.h"

#include "tests/support/check.h"
#include "tests/support/random.h"

TestSuite(groups, .timeout = 60);

Test(groups, a_table_answers_as_a_square_of_flags_does) {
    enum {
        SIZE = 37,
        DISABLED = 300
    };
    bool apart[SIZE][SIZE] = {0};
    slc_subgroup_pair disabled[DISABLED];
    rng random = {1};
    for (uint32_t i = 0; i < DISABLED; i++) {
        uint32_t a = rng_below(&random, SIZE), b = rng_below(&random, SIZE);
        disabled[i] = (slc_subgroup_pair){a, b};
        apart[a][b] = apart[b][a] = true;
    }
    slc_group_table *table;
    slc_group_table_desc desc = {
        .subgroup_count = SIZE, .disabled = disabled, .disabled_count = DISABLED};
    assert_ok(slc_group_table_create(&desc, &table));
    for (uint32_t a = 0; a < SIZE; a++) {
        for (uint32_t b = 0; b < SIZE; b++) {
            slc_group one = {7, a, table};
            cr_assert_eq(slc_groups_allow(&one, &(slc_group){7, b, table}), a != b && !apart[a][b]);
            cr_assert(slc_groups_allow(&one, &(slc_group){8, b, table}));
        }
    }
    slc_group_table_release(table);
}

Test(groups, one_id_needs_one_table) {
    slc_group_table *one, *other;
    assert_ok(slc_group_table_create(&(slc_group_table_desc){.subgroup_count = 2}, &one));
    assert_ok(slc_group_table_create(&(slc_group_table_desc){.subgroup_count = 2}, &other));
    cr_assert(slc_groups_allow(&(slc_group){1, 0, one}, &(slc_group){1, 1, one}));
    cr_assert_not(slc_groups_allow(&(slc_group){1, 0, one}, &(slc_group){1, 1, other}));
    cr_assert_not(slc_groups_allow(&(slc_group){1, 0, one}, &(slc_group){1, 1, NULL}));
    cr_assert_not(slc_groups_allow(&(slc_group){1, 0, NULL}, &(slc_group){1, 1, NULL}));
    cr_assert(slc_groups_allow(&(slc_group){0, 0, one}, &(slc_group){0, 0, other}));
    slc_group_table_release(one);
    slc_group_table_release(other);
}

static bool not_neighbours(const slc_group_question *question, void *context) {
    cr_assert_eq(question->group, *(const uint32_t *)context);
    cr_assert_lt(question->subgroups.a, question->subgroups.b);
    return question->subgroups.b - question->subgroups.a > 1;
}

Test(groups, a_callback_stands_in_for_the_bits) {
    uint32_t id = 5;
    slc_group_table *table;
    slc_group_table_desc desc = {
        .subgroup_count = UINT32_MAX, .collide = not_neighbours, .context = &id};
    assert_ok(slc_group_table_create(&desc, &table));
    slc_group link = {id, 1000000, table};
    cr_assert_not(slc_groups_allow(&link, &(slc_group){id, 999999, table}));
    cr_assert_not(slc_groups_allow(&link, &link));
    cr_assert(slc_groups_allow(&link, &(slc_group){id, 1000002, table}));
    slc_group_table_release(table);
}

Test(groups, subgroups_out_of_range_are_refused) {
    slc_group_table *table = NULL;
    slc_group_table_desc desc = {.subgroup_count = 3,
                                 .disabled = (slc_subgroup_pair[]){{0, 2}, {3, 1}},
                                 .disabled_count = 2};
    slc_result result = slc_group_table_create(&desc, &table);
    cr_assert(result.code == SLC_ERROR_OUT_OF_RANGE);
    cr_assert(result.index == 1);
    cr_assert(!table);
    assert_code(slc_group_table_create(&(slc_group_table_desc){0}, &table), SLC_ERROR_OUT_OF_RANGE);
    desc.subgroup_count = SLC_MAX_SUBGROUPS + 1;
    assert_code(slc_group_table_create(&desc, &table), SLC_ERROR_OUT_OF_RANGE);
    desc.subgroup_count = 4;
    assert_ok(slc_group_table_create(&desc, &table));
    assert_ok(slc_group_validate(&(slc_group){1, 3, table}));
    assert_code(slc_group_validate(&(slc_group){1, 4, table}), SLC_ERROR_OUT_OF_RANGE);
    slc_group_table_release(table);
    desc.collide = not_neighbours;
    assert_code(slc_group_table_create(&desc, &table), SLC_ERROR_INVALID_ARGUMENT);
}
