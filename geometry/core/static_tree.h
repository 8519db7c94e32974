/* An eight-wide bounding-volume tree that is built once and never changes, over a mesh's triangles
 * or a compound's children; and the one walk of such nodes, which height fields use too.
 *
 * A node keeps its children's boxes as bytes on a grid of its own, after Ylitie, Karras and Laine,
 * "Efficient incoherent ray traversal on GPUs through compressed wide BVHs", 2017. */
#ifndef SLUICE_GEOMETRY_CORE_STATIC_TREE_H
#define SLUICE_GEOMETRY_CORE_STATIC_TREE_H

#include "base/heap.h"
#include "base/platform/lane_tables.h"
#include "geometry/core/probe.h"

#include <sluice/jobs.h>

#define NODE_WIDTH 8u
#define STATIC_TREE_MAX_DEPTH 64u

/* Set in a child that is a leaf. The other bits are then the owner's, and otherwise a node's index.
 */
#define STATIC_LEAF 0x80000000u

/* A face is at origin + byte * step. That value, as floats round it, encloses the child. */
typedef struct static_node {
    float origin[3];
    uint8_t step_exponents[3];       /* biased, as a float holds them */
    uint8_t used;                    /* a bit for each child */
    uint8_t faces[2][3][NODE_WIDTH]; /* the low ones, then the high, by axis */
    uint32_t children[NODE_WIDTH];
} static_node;

_Static_assert(sizeof(static_node) == 96, "cooked meshes hold nodes as they are");

static inline float step_from_exponent(uint8_t exponent) {
    return float_from_bits((uint32_t)exponent << 23);
}

/* The finest grid from `low` whose 255 steps reach `high`. */
uint8_t slc_grid_exponent(float low, float high);

/* The last line of a grid that is not above `value`, and the first that is not below it. */
uint8_t slc_grid_floor(float origin, uint8_t exponent, float value);
uint8_t slc_grid_ceiling(float origin, uint8_t exponent, float value);

/* ---- Building ---- */

typedef struct static_tree {
    static_node *nodes; /* depth first, so the root is first */
    uint32_t node_count;
} static_tree;

typedef struct static_item {
    aabb bounds;
    uint32_t id;
} static_item;

typedef struct static_tree_plan {
    static_item *items; /* reordered, so that each leaf is a run of them */
    uint32_t count;     /* not zero */
    /* A leaf costs the same with any number of items up to this, a power of two. */
    uint32_t leaf_size;
    /* Null, or whether two or more items may share a leaf. It runs on the jobs. */
    bool (*may_share)(const static_item *items, uint32_t count, const void *context);
    /* Names each leaf in the items' order, below STATIC_LEAF. Null names it by its first item. */
    uint32_t (*name_leaf)(uint32_t first, uint32_t count, void *context);
    void *context;
    slc_jobs *jobs; /* may be null; the tree does not depend on it */
} static_tree_plan;

/* False if memory ran out. */
bool slc_static_tree_build_from(static_tree *tree, slc_heap *heap, const static_tree_plan *plan);
void slc_static_tree_destroy(static_tree *tree, slc_heap *heap);

/* A tree of one item to a leaf, which is named by the item's new place. */
static inline bool static_tree_build(static_tree *tree, slc_heap *heap, static_item *items,
                                     uint32_t count) {
    return slc_static_tree_build_from(
        tree, heap, &(static_tree_plan){.items = items, .count = count, .leaf_size = 1});
}

/* ---- Walking ---- */

/* One axis of LANES children's boxes, from child `first`. */
SLC_INLINE void node_interval(const static_node *node, uint32_t axis, uint32_t first, float scale,
                              fw *min, fw *max) {
    const fw origin = fw_splat(node->origin[axis]);
    const fw step = fw_splat(step_from_exponent(node->step_exponents[axis]));
    const uint32_t low = float_bits(scale) >> 31;
    *min = fw_scale(fw_add_product(origin, fw_from_bytes(node->faces[low][axis] + first), step),
                    scale);
    *max = fw_scale(fw_add_product(origin, fw_from_bytes(node->faces[!low][axis] + first), step),
                    scale);
}

#define FEWEST_HITS_FOR_ROUND 3u

/* As probe_test, for a node of a tree that is seen at a scale. */
SLC_INLINE uint32_t node_test(const static_node *node, slc_vec3 scale, const probe *search,
                              float keys[NODE_WIDTH]) {
    uint32_t hits = 0;
    box_lanes boxes[NODE_WIDTH / LANES];
    SLC_UNROLL
    for (uint32_t first = 0; first < NODE_WIDTH; first += LANES) {
        box_lanes *some = &boxes[first / LANES];
        node_interval(node, 0, first, scale.x, &some->min.x, &some->max.x);
        node_interval(node, 1, first, scale.y, &some->min.y, &some->max.y);
        node_interval(node, 2, first, scale.z, &some->min.z, &some->max.z);
        hits |= probe_test(search, some, keys + first) << first;
    }
    hits &= node->used;
    /* Where few children are met they are larger than the body, and its roundness spares none. */
    if (search->round && count_bits(hits) >= FEWEST_HITS_FOR_ROUND) {
        uint32_t reached = 0;
        SLC_UNROLL
        for (uint32_t first = 0; first < NODE_WIDTH; first += LANES) {
            reached |= probe_test_round(search, &boxes[first / LANES], keys + first) << first;
        }
        hits &= reached;
    }
    return hits;
}

/* Tests the node at `place`: returns a bit for each child to visit, and sets their keys. */
typedef uint32_t open_node_fn(uint32_t place, const uint32_t **children, float keys[NODE_WIDTH],
                              void *context);

/* Returns false to stop the walk. */
typedef bool static_leaf_fn(uint32_t leaf, void *context);

typedef struct pending_subtree {
    uint32_t place;
    float key;
} pending_subtree;

/* Pushes all the children that were hit but the one with the least key, and returns that one. */
SLC_INLINE uint32_t push_all_but_nearest(pending_subtree **top, uint32_t hits,
                                         const uint32_t *children, const float *keys) {
    pending_subtree *const first = *top;
    pending_subtree nearest = {children[lowest_bit(hits)], keys[lowest_bit(hits)]};
    for (hits &= hits - 1; hits; hits &= hits - 1) {
        const pending_subtree next = {children[lowest_bit(hits)], keys[lowest_bit(hits)]};
        pending_subtree *at = (*top)++;
        if (next.key <= nearest.key) {
            *at = nearest;
            nearest = next;
            continue;
        }
        for (; at > first && at[-1].key < next.key; at--) {
            at[0] = at[-1];
        }
        *at = next;
    }
    return nearest.place;
}

/* Visits leaves depth first, least key first, and none whose key is above `*limit` by then. Returns
 * false if stopped. It is always inlined, so its two functions cost no calls. */
SLC_INLINE bool walk_nodes(uint32_t root, const float *limit, open_node_fn *open,
                           static_leaf_fn *visit, void *context) {
    pending_subtree stack[(NODE_WIDTH - 1) * STATIC_TREE_MAX_DEPTH], *top = stack;
    for (uint32_t place = root;; place = top->place) {
        while (!(place & STATIC_LEAF)) {
            const uint32_t *children;
            float keys[NODE_WIDTH];
            const uint32_t hits = open(place, &children, keys, context);
            if (!hits) {
                break;
            }
            place = push_all_but_nearest(&top, hits, children, keys);
        }
        if (place & STATIC_LEAF && !visit(place & ~STATIC_LEAF, context)) {
            return false;
        }
        do {
            if (top == stack) {
                return true;
            }
        } while ((--top)->key > *limit);
    }
}

/* Visits the leaves that the probe reaches. Returns false if stopped. */
bool slc_static_tree_walk(const static_tree *tree, const probe *search, static_leaf_fn *visit,
                          void *context);

#endif
