/* Marks the paths to changed bodies. */
#include "broadphase/search/activity.h"

#include "base/array.h"

bool slc_activity_begin(slc_activity *activity, slc_heap *heap, const slc_tree *tree) {
    uint32_t total = 0;
    for (uint32_t level = 0; level < tree->height; level++) {
        activity->level_starts[level] = total;
        total += tree->levels[level].nodes.count;
    }
    if (!array_reserve(heap, activity->lanes, total)) {
        return false;
    }
    memset(activity->lanes, 0, total);
    activity->kind = ACTIVITY_SOME;
    return true;
}

void slc_activity_mark(const slc_activity *activity, const slc_tree *tree, uint32_t place) {
    for (uint32_t level = 0; level < tree->height; level++) {
        uint8_t *lanes = &activity->lanes[activity->level_starts[level] + (place >> 2)];
        bool marked_above = *lanes != 0;
        *lanes |= (uint8_t)(1u << (place & 3));
        if (marked_above) {
            return;
        }
        place = tree_parents(tree, level)[place >> 2];
    }
}
