/* Group tables, and the rule that reads them. */
#include "filters/groups.h"

#include "base/platform/compiler.h"
#include "base/result.h"

/* Row n of the triangle holds the pairs of subgroup n with the n below it. */
static uint64_t row_start(uint64_t row) {
    return row * (row - 1) / 2;
}

static uint64_t bit_of_pair(uint32_t a, uint32_t b) {
    return row_start(max_u32(a, b)) + min_u32(a, b);
}

static slc_result validate_desc(const slc_group_table_desc *desc) {
    if (desc->subgroup_count == 0) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "subgroup_count", "is zero");
    }
    if (!desc->collide && desc->subgroup_count > SLC_MAX_SUBGROUPS) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "subgroup_count",
                            "is above SLC_MAX_SUBGROUPS, which only a callback allows");
    }
    if (desc->disabled_count && desc->collide) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "disabled",
                            "is given together with `collide`, which stands in for it");
    }
    if (desc->disabled_count && !desc->disabled) {
        return result_null("disabled");
    }
    for (uint32_t i = 0; i < desc->disabled_count; i++) {
        if (max_u32(desc->disabled[i].a, desc->disabled[i].b) >= desc->subgroup_count) {
            const char *reason = "names a subgroup beyond `subgroup_count`";
            return result_at(result_error(SLC_ERROR_OUT_OF_RANGE, "disabled", reason), i);
        }
    }
    return result_ok();
}

slc_result slc_group_table_create(const slc_group_table_desc *desc, slc_group_table **table) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(table);
    SLC_TRY(validate_desc(desc));
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, &desc->allocator));
    size_t words = desc->collide ? 0 : (size_t)(row_start(desc->subgroup_count) + 63) / 64;
    slc_group_table *made =
        slc_heap_allocate_zeroed(&heap, sizeof *made + words * sizeof(uint64_t));
    if (!made) {
        return result_out_of_memory();
    }
    made->subgroup_count = desc->subgroup_count;
    made->collide = desc->collide;
    made->context = desc->context;
    made->heap = heap;
    atomic_init(&made->references, 1);
    for (uint32_t i = 0; i < desc->disabled_count; i++) {
        slc_subgroup_pair pair = desc->disabled[i];
        if (pair.a != pair.b) { /* equal subgroups never meet, and have no bit */
            uint64_t bit = bit_of_pair(pair.a, pair.b);
            made->disabled[bit / 64] |= (uint64_t)1 << bit % 64;
        }
    }
    *table = made;
    return result_ok();
}

void slc_group_table_retain(slc_group_table *table) {
    if (table) {
        refcount_retain(&table->references);
    }
}

void slc_group_table_release(slc_group_table *table) {
    if (table && refcount_release(&table->references)) {
        slc_heap_release(&table->heap, table, heap_bytes(&table->heap));
    }
}

bool slc_group_table_disables(const slc_group_table *table, uint32_t a, uint32_t b) {
    uint64_t bit = bit_of_pair(a, b);
    return table->disabled[bit / 64] >> bit % 64 & 1;
}

slc_result slc_group_validate(const slc_group *group) {
    if (group->table && group->subgroup >= group->table->subgroup_count) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "group.subgroup", "is not in the group table");
    }
    return result_ok();
}

slc_group_verdict slc_groups_judge(const slc_group *a, const slc_group *b) {
    if (a->id == 0 || a->id != b->id) {
        return GROUPS_MEET;
    }
    const slc_group_table *table = a->table;
    if (table != b->table) {
        return GROUPS_TABLES_DIFFER;
    }
    if (!table) {
        return GROUPS_NO_TABLE;
    }
    if (a->subgroup == b->subgroup) {
        return GROUPS_SAME_SUBGROUP;
    }
    slc_subgroup_pair pair = {min_u32(a->subgroup, b->subgroup), max_u32(a->subgroup, b->subgroup)};
    bool meet = table->collide ? table->collide(&(slc_group_question){a->id, pair}, table->context)
                               : !slc_group_table_disables(table, pair.a, pair.b);
    return meet ? GROUPS_MEET : GROUPS_TABLE_REFUSES;
}
