/* Which lanes of a tree hold a body that has changed. The search skips a pair of lanes when neither
 * does, so its cost follows the bodies that move. */
#ifndef SLUICE_BROADPHASE_SEARCH_ACTIVITY_H
#define SLUICE_BROADPHASE_SEARCH_ACTIVITY_H

#include "broadphase/tree.h"

typedef enum slc_activity_kind {
    ACTIVITY_NONE,
    ACTIVITY_SOME,
    ACTIVITY_ALL
} slc_activity_kind;

/* Zeroed, nothing is active. */
typedef struct slc_activity {
    slc_activity_kind kind;
    uint8_t *lanes; /* array: for ACTIVITY_SOME, four bits for each node, level after level */
    /* Array: the nodes that have a bit, if `lists_marked`. Few are cleared quicker than all. */
    uint32_t *marked;
    bool lists_marked;
    uint32_t most_marks;
    uint32_t level_starts[TREE_MAX_LEVELS];
} slc_activity;

/* Starts ACTIVITY_SOME with no lane marked, for up to `most_marks` bodies. */
bool slc_activity_begin(slc_activity *activity, slc_heap *heap, const slc_tree *tree,
                        uint32_t most_marks);

/* Marks a leaf's lane, and the lanes above it. */
void slc_activity_mark(slc_activity *activity, const slc_tree *tree, uint32_t place);

/* One level's marks. A node's are lanes[node & index_mask], whatever the kind. */
typedef struct slc_active_lanes {
    const uint8_t *lanes;
    uint32_t index_mask;
} slc_active_lanes;

static inline slc_active_lanes activity_at(const slc_activity *activity, uint32_t level) {
    static const uint8_t none = 0, all = 0xF;
    if (activity->kind == ACTIVITY_SOME) {
        return (slc_active_lanes){activity->lanes + activity->level_starts[level], UINT32_MAX};
    }
    return (slc_active_lanes){activity->kind == ACTIVITY_ALL ? &all : &none, 0};
}

#endif
