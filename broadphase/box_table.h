/* Bodies' boxes by number, in pages that need not move when more are added. */
#ifndef SLUICE_BROADPHASE_BOX_TABLE_H
#define SLUICE_BROADPHASE_BOX_TABLE_H

#include "base/maths.h"

#define BOX_PAGE_SHIFT 8u
#define BOX_PAGE_SIZE (1u << BOX_PAGE_SHIFT)

/* Box 0 is bounds_empty(), so that an empty lane can be refitted like any other. */
typedef struct slc_box_table {
    const aabb *const *pages;
} slc_box_table;

static inline const aabb *box_at(slc_box_table table, uint32_t id) {
    return &table.pages[id >> BOX_PAGE_SHIFT][id & (BOX_PAGE_SIZE - 1)];
}

#endif
