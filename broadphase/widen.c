/* Widening with atomics, and undoing it.
 *
 * Relaxed order is enough throughout. A box only grows, so any mix of old and new faces still holds
 * every body that has not moved. A query that must see a move starts after the mover's call has
 * returned; that is a happens-before edge, and by coherence the query then reads each face at least
 * as wide as the mover last saw it. */
#include "broadphase/widen.h"

#include "base/platform/atomic.h"

static float read_face(const float *face) {
    return float_from_bits(
        atomic_load_explicit(as_atomic_word((float *)face), memory_order_relaxed));
}

/* `sign` is 1 for a lower face and -1 for an upper one. */
static void push_face(float *face, float limit, float sign) {
    _Atomic uint32_t *shared = as_atomic_word(face);
    uint32_t seen = atomic_load_explicit(shared, memory_order_relaxed);
    while (limit * sign < float_from_bits(seen) * sign &&
           !atomic_compare_exchange_weak_explicit(shared, &seen, float_bits(limit),
                                                  memory_order_relaxed, memory_order_relaxed)) {
    }
}

void slc_leaf_mark_moved(slc_node *leaf, uint32_t lane) {
    atomic_fetch_or_explicit(as_atomic_word(&leaf->child[lane]), CHILD_MOVED, memory_order_relaxed);
}

/* A lane of this level holds about a dozen bodies. */
#define NEIGHBOURHOOD_LEVEL 2u

static bool is_far_from(const slc_node *node, uint32_t lane, aabb box) {
    float length = 0, growth = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float min = read_face(&node->min[axis][lane]),
                    max = read_face(&node->max[axis][lane]);
        length += max - min;
        growth += max_f(min - v3_axis(box.min, axis), 0) + max_f(v3_axis(box.max, axis) - max, 0);
    }
    return growth > length / 2;
}

bool slc_tree_widen(const slc_tree *tree, uint32_t place, aabb box) {
    SLC_ASSERT(tree->height > 0);
    SLC_ASSERT(place >> 2 < tree->levels[0].nodes.count);
    bool went_far = false;
    slc_leaf_mark_moved(&tree_nodes(tree, 0)[place >> 2], place & 3);
    /* All the way up, even past a box that is wide enough: the mover that widened it may not have
     * reached the root yet. */
    for (uint32_t level = 1; level < tree->height; level++) {
        place = tree_parents(tree, level - 1)[place >> 2];
        slc_node *node = &tree_nodes(tree, level)[place >> 2];
        went_far |= level == NEIGHBOURHOOD_LEVEL && is_far_from(node, place & 3, box);
        for (uint32_t axis = 0; axis < 3; axis++) {
            push_face(&node->min[axis][place & 3], v3_axis(box.min, axis), 1);
            push_face(&node->max[axis][place & 3], v3_axis(box.max, axis), -1);
        }
    }
    return went_far;
}

void slc_tree_stamp_widened(slc_tree *tree, uint32_t place, uint64_t serial) {
    for (uint32_t level = 0; level < tree->height; level++) {
        versioned_array_touch(&tree->levels[level].nodes, place >> 2, serial);
        place = tree_parents(tree, level)[place >> 2];
    }
}

void slc_tree_narrow(slc_tree *tree, uint32_t place, uint64_t serial) {
    SLC_ASSERT(tree_nodes(tree, 0)[place >> 2].child[place & 3] != 0);
    slc_tree_stamp_widened(tree, place, serial);
    tree_nodes(tree, 0)[place >> 2].child[place & 3] &= ~CHILD_MOVED;
    for (uint32_t level = 1; level < tree->height; level++) {
        aabb box = node_bounds(&tree_nodes(tree, level - 1)[place >> 2]);
        place = tree_parents(tree, level - 1)[place >> 2];
        lane_set_bounds(&tree_nodes(tree, level)[place >> 2], place & 3, box);
    }
}
