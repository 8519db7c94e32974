/* Any convex shape, or a lone triangle, placed in some frame; and the tests between two of them.
 * Both must be placed in one frame, which the results are in too. Its origin should be near the
 * shapes, since rounding errors grow with the coordinates. */
#ifndef SLUICE_GEOMETRY_CONVEX_CONVEX_H
#define SLUICE_GEOMETRY_CONVEX_CONVEX_H

#include "geometry/core/face.h"
#include "geometry/core/shape.h"

/* All points within `radius` of a core. */
typedef struct convex {
    convex_kind kind;
    float radius;
    const slc_shape *shape; /* null for a triangle or points */
    union {
        transform frame;
        struct {
            slc_vec3 corners[3]; /* of a triangle, or the first three points */
            uint32_t point_count;
            const slc_vec3 *points;
        };
    };
} convex;

static inline convex convex_from_shape(const slc_shape *shape, const transform *frame) {
    return (convex){
        .kind = (convex_kind)shape->core, .radius = shape->radius, .shape = shape, .frame = *frame};
}

static inline convex convex_unmoved(const slc_shape *shape) {
    const transform frame = transform_identity();
    return convex_from_shape(shape, &frame);
}

/* It has two sides, and must not be degenerate. */
static inline convex convex_from_triangle(slc_vec3 a, slc_vec3 b, slc_vec3 c) {
    return (convex){.kind = CONVEX_TRIANGLE, .corners = {a, b, c}};
}

/* Three or more, which must outlive it. It serves only slc_convex_separation. */
static inline convex convex_from_points(const slc_vec3 *points, uint32_t count) {
    return (convex){.kind = CONVEX_POINTS,
                    .corners = {points[0], points[1], points[2]},
                    .point_count = count,
                    .points = points};
}

/* About half its width. */
static inline float convex_size(const convex *body) {
    if (body->shape) {
        return body->shape->reach;
    }
    return 0.5f * v3_largest(v3_max(v3_abs(v3_sub(body->corners[1], body->corners[0])),
                                    v3_abs(v3_sub(body->corners[2], body->corners[0]))));
}

/* Depths that differ by less than this share of the smaller shape's size count as equal, so that
 * rounding does not change a manifold's features from one step to the next. */
#define CONTACT_SLACK 5e-5f
/* However large the shapes, so that it stays well within what a manifold may miss. */
#define MOST_SLACK 1e-4f

static inline float convex_slack(const convex *body) {
    return min_f(CONTACT_SLACK * convex_size(body), MOST_SLACK);
}

/* The point of the core that is farthest along `direction`, which need not be unit. */
slc_vec3 slc_convex_support(const convex *body, slc_vec3 direction);

/* The centre that tells which side of a triangle a shape is on, in its own frame. */
slc_vec3 slc_shape_inner_point(const slc_shape *shape);

static inline slc_vec3 convex_inner_point(const convex *body) {
    return body->kind <= CONVEX_BOX
               ? body->frame.origin
               : transform_to_outer(&body->frame, slc_shape_inner_point(body->shape));
}

/* Radius included. */
aabb slc_convex_bounds(const convex *body);

/* The exact bounds of a turned shape's core, from six support points. */
aabb slc_convex_core_bounds(const slc_shape *shape, const basis *rotation);

/* The same with its radius, as a shape's `bounds` operation. */
slc_bounds slc_convex_world_bounds(const slc_shape *shape, const slc_pose *pose);

/* ---- Distance ---- */

typedef struct convex_separation {
    float distance;      /* negative: the least translation that parts them */
    slc_vec3 normal;     /* unit, from a to b */
    slc_vec3 on_a, on_b; /* on the surfaces: on_b = on_a + normal * distance */
} convex_separation;

/* False if the signed distance is above `max_distance`, which may be infinite. */
bool slc_convex_separation(const convex *a, const convex *b, float max_distance,
                           convex_separation *separation);

/* Whether the signed distance is at most zero. Cheaper, since it never finds a depth. */
bool slc_convex_overlap(const convex *a, const convex *b);

/* Moves `mover` along the path, with the skin, tolerance and starting overlap as geometry.h has
 * them. Sets the hit's distance, depth, position, normal and started_inside, and nothing else. */
bool slc_convex_sweep(const convex *target, const convex *mover, const slc_cast_path *path,
                      slc_cast_hit *hit);

/* ---- Contact points ---- */

/* A face that is steeper to the direction than this cosine supports with an edge or an end. */
#define LEAST_FACING 0.1f
/* Edges within this sine of each other, seen along the normal, lie side by side. */
#define PARALLEL_SINE 0.05f

/* What features are sums of. `side` tells the two shapes of a pair apart. */
static inline uint32_t corner_tag(uint32_t corner, uint32_t side) {
    const uint32_t tag = (2 * corner + side + 1) * 0x9E3779B1u;
    return (tag ^ tag >> 15) * 0x85EBCA6Bu;
}

#define PATCH_CAPACITY (2 * CONVEX_FACE_CAPACITY)

/* The face of the core that best supports it along the unit `direction`. */
void slc_convex_face(const convex *body, slc_vec3 direction, convex_face *face);

/* An slc_raw_point in the frame of the test. */
#if defined(SLUICE_DOUBLE_POSITIONS)
typedef struct patch_point {
    slc_vec3 on_a, on_b;
    float distance;
    uint32_t feature, triangle;
} patch_point;
#else
typedef slc_raw_point patch_point;
#endif

typedef struct contact_patch {
    uint32_t count;
    patch_point points[PATCH_CAPACITY];
} contact_patch;

static inline patch_point separation_point(const convex_separation *separation, uint32_t feature) {
    return (patch_point){separation->on_a, separation->on_b, separation->distance, feature,
                         SLC_NO_INDEX};
}

/* Adds the separation's own points, unless the patch has some that are within `slack` as deep. */
void slc_patch_include(contact_patch *patch, const convex_separation *separation, float slack);

/* Clips the faces that meet along `separation->normal` against each other, and keeps the points
 * whose distance along it is at most `max_distance`. If none is as deep as the separation's own,
 * adds that. So there is always at least one. The points' triangle is SLC_NO_INDEX. */
void slc_convex_patch(const convex *a, const convex *b, const convex_separation *separation,
                      float max_distance, contact_patch *patch);

/* Keeps, at the front, points that span the most area and hold the depth to within 0.8 mm. Returns
 * how many: at most SLC_MAX_MANIFOLD_POINTS. `count` may be any number. */
uint32_t slc_reduce_points(patch_point *points, uint32_t count, slc_vec3 normal);

#endif
