/* Marks the paths to changed bodies. */
#include "broadphase/search/activity.h"

#include "base/array.h"

/* Clearing one node by its number costs as much as clearing this many in a row. */
#define NODES_PER_LISTED 64u

static void clear_marks(slc_activity *activity) {
    for (uint32_t i = 0; i < array_length(activity->marked); i++) {
        activity->lanes[activity->marked[i]] = 0;
    }
    array_clear(activity->marked);
    if (!activity->lists_marked && activity->lanes) {
        memset(activity->lanes, 0, array_length(activity->lanes));
    }
}

bool slc_activity_begin(slc_activity *activity, slc_heap *heap, const slc_tree *tree,
                        uint32_t most_marks) {
    uint32_t total = 0;
    for (uint32_t level = 0; level < tree->height; level++) {
        activity->level_starts[level] = total;
        total += tree->levels[level].nodes.count;
    }
    clear_marks(activity);
    const uint32_t clear = min_u32(array_length(activity->lanes), total);
    activity->lists_marked = (uint64_t)most_marks * tree->height <= total / NODES_PER_LISTED;
    if (!array_reserve(heap, activity->marked, total / NODES_PER_LISTED) ||
        !array_resize(heap, activity->lanes, total)) {
        return false;
    }
    memset(activity->lanes + clear, 0, total - clear);
    activity->most_marks = most_marks;
    activity->kind = ACTIVITY_SOME;
    return true;
}

void slc_activity_mark(slc_activity *activity, const slc_tree *tree, uint32_t place) {
    SLC_ASSERT(activity->kind == ACTIVITY_SOME);
    for (uint32_t level = 0; level < tree->height; level++) {
        const uint32_t node = activity->level_starts[level] + (place >> 2);
        SLC_ASSERT(node < array_length(activity->lanes));
        uint8_t *lanes = &activity->lanes[node];
        bool marked_above = *lanes != 0;
        *lanes |= (uint8_t)(1u << (place & 3));
        if (marked_above) {
            return;
        }
        if (activity->lists_marked) {
            array_put(activity->marked, node);
        }
        place = tree_parents(tree, level)[place >> 2];
    }
}
