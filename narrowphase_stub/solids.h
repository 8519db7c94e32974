/* The narrow phase for two solids: convex shapes, or one of them and a plane. Such a pair has one
 * manifold or none, so many are tested side by side, each on the cheapest rung that is certain. */
#ifndef SLUICE_NARROWPHASE_STUB_SOLIDS_H
#define SLUICE_NARROWPHASE_STUB_SOLIDS_H

#include "base/platform/paths.h"
#include "base/platform/simd.h"
#include "geometry/core/shape.h"

#include <sluice/contact.h>
#include <sluice/profile.h>

/* ---- The kind-by-kind table ---- */

/* The algorithm for two shapes. Its name has a's core first, and it works in a's frame. */
typedef enum pair_kernel {
    /* Closed forms, which are cheaper than any cache. */
    KERNEL_POINTS,
    KERNEL_SEGMENT_POINT,
    KERNEL_SEGMENTS,
    KERNEL_BOX_POINT,
    /* These keep their points. */
    KERNEL_BOX_SEGMENT,
    KERNEL_BOXES,
    /* These also start from their last simplex or axis. */
    KERNEL_HULL_POINT,
    KERNEL_HULL_SEGMENT,
    KERNEL_HULL_BOX,
    KERNEL_BOX_HULL,
    KERNEL_HULLS,
    KERNEL_GENERAL, /* any two solids, in doubles */
    SOLID_KERNEL_COUNT,
    /* Not solids. */
    KERNEL_SURFACE = SOLID_KERNEL_COUNT,
    KERNEL_NONE
} pair_kernel;

typedef struct pair_route {
    uint8_t kernel; /* a pair_kernel */
    bool swapped;   /* the kernel's a is the pair's second shape */
} pair_route;

/* KERNEL_NONE for a compound, or for two shapes that cannot be tested. */
pair_route slc_pair_route(const slc_shape *first, const slc_shape *second);

static inline bool kernel_has_cache(uint32_t kernel) {
    return kernel >= KERNEL_BOX_SEGMENT && kernel < SOLID_KERNEL_COUNT;
}

static inline uint32_t kernel_most_points(uint32_t kernel) {
    const bool has_sphere = kernel == KERNEL_POINTS || kernel == KERNEL_SEGMENT_POINT ||
                            kernel == KERNEL_BOX_POINT || kernel == KERNEL_HULL_POINT;
    return has_sphere ? 1 : SLC_MAX_MANIFOLD_POINTS;
}

/* ---- What a pair keeps ---- */

typedef struct solid_point {
    slc_vec3 on_b; /* from b's position */
    float distance;
} solid_point;

/* Where the last search ended, and so where the next starts. */
typedef enum search_hint {
    HINT_AXIS,     /* at `normal`, if that is not zero */
    HINT_TRIANGLE, /* the cores were apart: three corners of each */
    HINT_FACE_A,   /* they overlapped, and the way out was a face, */
    HINT_FACE_B,
    HINT_EDGES, /* or across two edges, each as two corners */
    HINT_COUNT
} search_hint;

/* As the last of the four floats that start at the normal, it is the sign bit. */
#define NORMAL_OF_B 0x8000u

/* The last full computation, in a's axes. Zeroed, it is empty. It holds no pointer or padding. */
typedef struct solid_cache {
    slc_quat turn;   /* b's rotation, */
    slc_vec3 place;  /* and its position */
    float allowance; /* the points hold until a point of b has moved this far from there */
    slc_vec3 normal;
    uint8_t point_count;
    uint8_t hint;          /* a search_hint */
    uint16_t normal_of_b;  /* NORMAL_OF_B if it turns with b, and not with a */
    uint16_t hinted[2][3]; /* corners or faces, of a and of b */
    uint32_t features[SLC_MAX_MANIFOLD_POINTS];
    solid_point points[SLC_MAX_MANIFOLD_POINTS];
} solid_cache;

/* Leaves it with nothing but an axis to start from, which may be zero. */
static inline void solid_cache_start(solid_cache *cache, slc_vec3 axis) {
    memset(cache, 0, sizeof *cache);
    cache->normal = axis;
}

/* Whether bytes from a file are safe to use as the cache of these two shapes, in a route's order.
 */
bool slc_solid_cache_is_sound(const solid_cache *cache, uint32_t kernel, const slc_shape *a,
                              const slc_shape *b);

/* ---- Tests ---- */

/* Each vector has a number after it, since lanes load and store four floats at a time. */
typedef struct solid_test {
    /* The question, in a route's order. */
    slc_vec3 offset; /* from a's position to b's */
    float max_distance;
    const slc_shape *a, *b;
    const slc_pose *pose_a, *pose_b;
    solid_cache *cache; /* a closed form leaves nothing of use in it, but may write it */
    /* In a call that has homes: the manifold that was made from the cache's points, with its own
     * points after it, and -1 if its a is the kernel's b, or else 1. A test that is reused is
     * answered there, and sets only its rung here. */
    slc_manifold *home;
    const void *next_record; /* one that the caller's next call will need */
    float home_sign;
    uint8_t kernel;

    /* The answer, in the world's axes. */
    uint8_t rung;        /* an slc_rung */
    uint8_t point_count; /* zero if they are apart; the cache's normal then parts them */
    bool has_witness;    /* see below */
    /* The cache had as many points before, with the same features in the same order. Closed forms
     * do not set it. */
    bool has_same_features;
    uint8_t last_point_count;
    bool normal_of_b;
    uint16_t corners[2];
    slc_vec3 normal;
    float distance; /* of shapes that are apart, at least this */
    uint32_t features[SLC_MAX_MANIFOLD_POINTS];
    solid_point points[SLC_MAX_MANIFOLD_POINTS];

    /* What one stage hands to the next, about the cores and in a's axes. `corners` support each
     * along the axis. Until the last stage, `points` too are on b's core and in those axes. */
    slc_quat turn;
    slc_vec3 place;
    float slack; /* distances that differ by less count as equal */
    slc_vec3 axis;
    float gap; /* along `axis` */
    slc_vec3 axis_in_b;
    float unused;
    slc_vec3 witness; /* b's nearest or deepest point, from its position, if `has_witness` */
    float witness_distance;
} solid_test;

static inline void solid_test_ask(solid_test *test, uint32_t kernel, const slc_shape *a,
                                  const slc_pose *pose_a, const slc_shape *b,
                                  const slc_pose *pose_b, float max_distance, solid_cache *cache) {
    test->offset = position_offset(pose_a->position, pose_b->position);
    test->max_distance = max_distance;
    test->a = a;
    test->b = b;
    test->pose_a = pose_a;
    test->pose_b = pose_b;
    test->cache = cache;
    test->kernel = (uint8_t)kernel;
}

/* Stages with much arithmetic do this, where the wait costs nothing. */
SLC_INLINE void solid_test_fetch_next(const solid_test *test, size_t lines) {
    SLC_UNROLL
    for (size_t line = 0; line < lines; line++) {
        prefetch_far((const char *)test->next_record + line * SLC_CACHE_LINE);
    }
}

/* The most tests in one call. */
#define MOST_SOLID_TESTS 192u

/* The tolerance of a world that has named none: it follows the shapes' thickness. */
#define TOLERANCE_BY_SHAPES (-1.0f)

typedef struct slc_solid_kernels {
    /* A `tolerance` of zero reuses no points. */
    void (*collide)(solid_test *tests, uint32_t count, float tolerance, bool has_homes);
} slc_solid_kernels;

SLC_DECLARE_KERNELS(slc_solid_kernels);

/* Of shapes that are apart: how far they must move to touch, less what rounding may have added. */
static inline float solid_test_clearance(const solid_test *test) {
    const float size = v3_largest(v3_abs(test->offset)) + test->b->reach;
    return test->distance - test->max_distance - 2e-6f * size;
}

/* And the axis for their next test to start from. */
static inline slc_vec3 solid_test_axis(const solid_test *test) {
    return kernel_has_cache(test->kernel) ? test->cache->normal : v3_splat(0);
}

/* Writes a point of the answer, for the pair in its own order, to something that starts as an
 * slc_raw_point does. */
SLC_INLINE void solid_test_point(const solid_test *test, uint32_t index, bool swapped, void *to) {
    static const float sides[3] = {-1, 0, -1};
    const solid_point *point = &test->points[index];
    const f4 on_b = f4_load(point);
    const f4 across = f4_mul(f4_load(&test->normal), f4_splat(point->distance));
    char *bytes = to;
    SLC_UNROLL
    for (uint32_t end = 0; end < 2; end++) {
        const f4 offset = f4_add(on_b, f4_mul(across, f4_splat(sides[swapped + end])));
        char *place = bytes + end * sizeof(slc_position);
        if (POSITIONS_ARE_DOUBLES) {
            float parts[4];
            f4_store(parts, offset);
            const slc_position sum = position_add(test->pose_b->position, v3_from_array(parts));
            memcpy(place, &sum, sizeof sum);
        } else {
            /* The fourth lane lands on the next member, which is written after it. */
            f4_store(place, f4_add(f4_load(&test->pose_b->position), offset));
        }
    }
    const uint32_t triangle = SLC_NO_INDEX;
    memcpy(bytes + offsetof(slc_raw_point, distance), &point->distance, sizeof point->distance);
    memcpy(bytes + offsetof(slc_raw_point, feature), &test->features[index], sizeof triangle);
    memcpy(bytes + offsetof(slc_raw_point, triangle), &triangle, sizeof triangle);
}

/* Subtracting from zero leaves no negative zero. */
SLC_INLINE slc_vec3 solid_test_normal(const solid_test *test, bool swapped) {
    return v3_add_scaled(v3_splat(0), test->normal, swapped ? -1.0f : 1.0f);
}

/* For a sensor, which needs only its deepest point. */
void slc_solid_test_keep_deepest(solid_test *test);

/* The whole answer of a test that has points. */
void slc_solid_test_manifold(const solid_test *test, bool swapped, slc_raw_manifold *manifold);

#endif
