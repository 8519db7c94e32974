/* What the contact stage keeps for a bounds pair. Each has a small state, in the order of the
 * pairs. One that touches also has a record, which stays where it is from step to step. Its
 * manifolds are the very ones that the host reads, so warm-start values need no copying back. */
#ifndef SLUICE_ENGINE_CONTACTS_PAIR_RECORD_H
#define SLUICE_ENGINE_CONTACTS_PAIR_RECORD_H

#include "narrowphase_stub/collide.h"

#include <sluice/contact.h>

/* ---- Records ---- */

/* What the listener knows of two sub-shapes that touch, whether or not it left them a manifold. */
typedef struct listener_state {
    uint64_t sub_shapes; /* see sub_shape_key */
    uint32_t value;
    bool added; /* `removed` is owed */
} listener_state;

/* After it come the caches, their keys, the listener's states, the manifolds and the points. Each
 * list is in the order of its sub-shapes, so that two steps' are matched by a merge. */
typedef struct pair_record {
    uint32_t manifold_count, listener_count;
    uint32_t cache_count : 24;
    uint32_t has_keys : 1; /* if not, its one cache is that of the two roots */
    uint32_t manifolds_at; /* in bytes from its start */
} pair_record;

#define MOST_CACHES 0xFFFFFFu /* more would not fit the largest record */

_Static_assert(sizeof(pair_record) % 8 == 0 && sizeof(shape_pair_cache) % 8 == 0 &&
                   sizeof(listener_state) % 8 == 0 &&
                   sizeof(slc_manifold) % _Alignof(slc_contact_point) == 0,
               "every part of a record stays aligned");

_Static_assert(offsetof(slc_contact_point, triangle) == offsetof(slc_raw_point, triangle),
               "a contact point starts as a raw one");

static inline uint64_t sub_shape_key(uint32_t a, uint32_t b) {
    return (uint64_t)a << 32 | b;
}

static inline uint64_t manifold_key(const slc_manifold *manifold) {
    return sub_shape_key(manifold->sub_shape_a, manifold->sub_shape_b);
}

static inline uint32_t manifold_flags(const slc_manifold *manifold) {
    bool apart = true;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        apart &= manifold->points[i].distance > 0;
    }
    return apart ? SLC_MANIFOLD_SPECULATIVE : 0;
}

static inline shape_pair_cache *record_caches(const pair_record *record) {
    return (shape_pair_cache *)(record + 1);
}

static inline uint64_t *record_keys(const pair_record *record) {
    return (uint64_t *)(void *)(record_caches(record) + record->cache_count);
}

static inline slc_manifold *record_manifolds(const pair_record *record) {
    return (slc_manifold *)(void *)((char *)record + record->manifolds_at);
}

static inline listener_state *record_listeners(const pair_record *record) {
    return (listener_state *)(void *)record_manifolds(record) - record->listener_count;
}

static inline size_t size_before_manifolds(size_t caches, bool has_keys, size_t listeners) {
    return sizeof(pair_record) + caches * (sizeof(shape_pair_cache) + has_keys * sizeof(uint64_t)) +
           listeners * sizeof(listener_state);
}

static inline size_t size_of_manifolds(size_t manifolds, size_t points) {
    return (manifolds * sizeof(slc_manifold) + points * sizeof(slc_contact_point) + 7) / 8 * 8;
}

/* A plain pair's record has room for as many points as its kernel can give. */
static inline size_t plain_record_size(uint32_t kernel) {
    return size_before_manifolds(kernel_has_cache(kernel), false, 0) +
           size_of_manifolds(1, kernel_most_points(kernel));
}

/* Writes a test's answer to a plain pair's manifold, and leaves the points' warm starts alone. */
SLC_INLINE void write_solid_manifold(slc_manifold *manifold, const solid_test *test, bool swapped,
                                     uint32_t point_flags) {
    slc_contact_point *points = (void *)(manifold + 1);
    float least = INFINITY;
    for (uint32_t i = 0, count = test->point_count; i < count; i++) {
        least = min_f(least, test->points[i].distance);
        solid_test_point(test, i, swapped, &points[i]);
        points[i].flags = point_flags;
    }
    manifold->point_count = test->point_count;
    manifold->flags = least > 0 ? SLC_MANIFOLD_SPECULATIVE : 0;
    manifold->normal = solid_test_normal(test, swapped);
}

/* The bytes that a copy takes. */
size_t slc_record_size(const pair_record *record);

/* Leaves out any gaps, and points the copy's manifolds at its own points. */
void slc_record_copy(pair_record *to, const pair_record *from);

/* For a pair that has not changed since its points were new. */
void slc_manifolds_age(const slc_manifold *manifolds, uint32_t count);

/* ---- States ---- */

enum {
    PAIR_BLOCKS = SLC_CONTACT_BLOCKS,
    PAIR_TOUCHING = 1 << 1,   /* it has a manifold */
    PAIR_REPORTED = 1 << 2,   /* its last event was a begin */
    PAIR_FILTERED = 1 << 3,   /* if it ends in this step, that is a filter's doing */
    PAIR_HAS_RECORD = 1 << 4, /* also one that does not touch may need one */
    PAIR_COMPUTED = 1 << 5,   /* since it was last carried over, so its points may be new */
    PAIR_UNWATCHED = 1 << 6,  /* it is apart, and no callback asks about it while that lasts */
    /* The rest hold until a body changes by more than a move. */
    PAIR_SOLIDS = 1 << 7,       /* two solids and the built-in narrow phase: it has a route */
    PAIR_PLAIN = 1 << 8,        /* and no callback, sensor or seam: the kernels settle it */
    PAIR_WORLD_MARGIN = 1 << 9, /* its margin is the world's */
    PAIR_SILENT = 1 << 10,      /* it raises no events */
    PAIR_SWAPPED = 1 << 11,
    PAIR_KERNEL_SHIFT = 12,
    PAIR_OF_BODIES = 0xFFFF & -PAIR_SOLIDS
};

_Static_assert(SOLID_KERNEL_COUNT <= 16, "a kernel fits in a pair's flags");

/* Solids that are apart keep their last axis in 16-bit steps. */
#define AXIS_STEPS 32000.0f

typedef struct pair_state {
    union {
        pair_record *record; /* with PAIR_HAS_RECORD */
        int16_t axis[3];
    };
    union {
        uint32_t size_class; /* of the record */
        float clearance;     /* it stays apart until its bodies have moved this far in all */
    };
    uint16_t causes; /* CAUSE_* */
    uint16_t flags;  /* PAIR_* */
} pair_state;

static inline uint32_t state_kernel(const pair_state *state) {
    return state->flags >> PAIR_KERNEL_SHIFT;
}

static inline uint32_t flags_of_route(pair_route route) {
    return PAIR_SOLIDS | (route.swapped ? PAIR_SWAPPED : 0u) |
           (uint32_t)route.kernel << PAIR_KERNEL_SHIFT;
}

/* Never null: a pair with no record has an empty one. */
static inline const pair_record *state_record(const pair_state *state) {
    static const pair_record none = {.manifolds_at = sizeof none};
    return state->flags & PAIR_HAS_RECORD ? state->record : &none;
}

/* The bytes that a pair in this state needs for this record. */
static inline size_t state_record_size(const pair_state *state, const pair_record *record) {
    return state->flags & PAIR_PLAIN ? plain_record_size(state_kernel(state))
                                     : slc_record_size(record);
}

/* Without a visit to a plain pair's record. */
static inline uint32_t state_manifold_count(const pair_state *state) {
    if (!(state->flags & PAIR_TOUCHING) || state->flags & PAIR_PLAIN) {
        return (state->flags & PAIR_TOUCHING) != 0;
    }
    return state->record->manifold_count;
}

/* Without a visit to the record's head. */
static inline slc_manifold *plain_manifold(const pair_state *state) {
    const size_t at = size_before_manifolds(kernel_has_cache(state_kernel(state)), false, 0);
    return (slc_manifold *)(void *)((char *)state->record + at);
}

static inline slc_vec3 state_axis(const pair_state *state) {
    return v3_scale(v3(state->axis[0], state->axis[1], state->axis[2]), 1 / AXIS_STEPS);
}

static inline void state_set_apart(pair_state *state, slc_vec3 axis, float clearance) {
    const slc_vec3 steps = v3_scale(v3_min(v3_max(axis, v3_splat(-1)), v3_splat(1)), AXIS_STEPS);
    state->axis[0] = (int16_t)steps.x;
    state->axis[1] = (int16_t)steps.y;
    state->axis[2] = (int16_t)steps.z;
    state->clearance = clearance;
}

/* Shrinking it a little first keeps a motion that is below its last bit from being lost. */
static inline float clearance_after(float clearance, float motion) {
    return clearance * (1 - 0x1p-22f) - motion;
}

#endif
