/* One step's input, as a scene or a recording hands it to Sluice or to a peer. */
#ifndef BENCH_HARNESS_FRAME_H
#define BENCH_HARNESS_FRAME_H

#include <sluice/body.h>

/* Only the rubble scene has sensors. */
enum {
    LAYER_STATIC,
    LAYER_MOVING,
    LAYER_DEBRIS,
    LAYER_SENSOR,
    LAYER_COUNT
};

static inline bool layers_meet(uint32_t a, uint32_t b) {
    uint32_t both = 1u << a | 1u << b;
    return both == 1u << LAYER_MOVING || both == (1u << LAYER_MOVING | 1u << LAYER_STATIC) ||
           both == (1u << LAYER_DEBRIS | 1u << LAYER_STATIC) ||
           both == (1u << LAYER_MOVING | 1u << LAYER_SENSOR);
}

/* A bit for each layer that it meets. */
static inline uint32_t layer_mask(uint32_t layer) {
    uint32_t mask = 0;
    for (uint32_t other = 0; other < LAYER_COUNT; other++) {
        mask |= (uint32_t)layers_meet(layer, other) << other;
    }
    return mask;
}

static inline bool layer_is_static(uint32_t layer) {
    return layer == LAYER_STATIC || layer == LAYER_SENSOR;
}

/* With `shared`, DEBRIS is in MOVING's tree. */
static inline uint32_t layer_tree(uint32_t layer, bool shared) {
    if (layer_is_static(layer)) {
        return LAYER_STATIC;
    }
    return shared ? (uint32_t)LAYER_MOVING : layer;
}

static inline uint32_t tree_count(bool shared) {
    return layer_tree(LAYER_DEBRIS, shared) + 1;
}

/* What never changes about a body. */
typedef struct frame_body {
    slc_shape *shape; /* null for a bounds-only body */
    slc_vec3 half_size;
    uint32_t layer;
    uint32_t flags; /* SLC_BODY_* */
    slc_group group;
} frame_body;

/* The arrays of bodies, poses and bounds are by scene index. Step 0 adds every body. */
typedef struct frame {
    uint32_t step;
    uint32_t body_count;
    frame_body *bodies;
    slc_pose *poses;    /* null in a recording */
    slc_bounds *bounds; /* of a body with a shape, only after scene_bound_shapes */
    bool has_shapes, spins;

    uint32_t *moved;
    uint32_t moved_count;
    bool teleports; /* where a body was says nothing of where it is */

    /* Bodies to remove and add again at their new place. None of them is in `moved`. */
    uint32_t *renewed;
    uint32_t renewed_count;
    bool renews_in_bulk;
} frame;

static inline slc_coordinate component(slc_position v, uint32_t axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline bool bounds_overlap(const slc_bounds *a, const slc_bounds *b) {
    return a->min.x <= b->max.x && b->min.x <= a->max.x && a->min.y <= b->max.y &&
           b->min.y <= a->max.y && a->min.z <= b->max.z && b->min.z <= a->max.z;
}

static inline slc_bounds bounds_around(slc_position centre, slc_vec3 half) {
    slc_bounds bounds = {{centre.x - half.x, centre.y - half.y, centre.z - half.z},
                         {centre.x + half.x, centre.y + half.y, centre.z + half.z}};
    return bounds;
}

#endif
