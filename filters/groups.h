/* The group rule. */
#ifndef SLUICE_FILTERS_GROUPS_H
#define SLUICE_FILTERS_GROUPS_H

#include "base/heap.h"
#include "base/refcount.h"

#include <sluice/filter.h>

/* One block, immutable but for its count. */
struct slc_group_table {
    uint32_t subgroup_count;
    bool (*collide)(const slc_group_question *question, void *context); /* or null */
    void *context;
    refcount references;
    slc_heap heap;
    uint64_t disabled[]; /* a triangle of bits; empty if there is a callback */
};

/* For a table with no callback, and two different subgroups that it has. */
bool slc_group_table_disables(const slc_group_table *table, uint32_t a, uint32_t b);

/* Refuses a subgroup that the table does not have. */
slc_result slc_group_validate(const slc_group *group);

typedef enum slc_group_verdict {
    GROUPS_MEET,
    GROUPS_TABLES_DIFFER,
    GROUPS_NO_TABLE,
    GROUPS_SAME_SUBGROUP,
    GROUPS_TABLE_REFUSES
} slc_group_verdict;

slc_group_verdict slc_groups_judge(const slc_group *a, const slc_group *b);

static inline bool slc_groups_allow(const slc_group *a, const slc_group *b) {
    return a->id != b->id || slc_groups_judge(a, b) == GROUPS_MEET;
}

#endif
