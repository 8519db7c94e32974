/* One convex thing near a character: a solid shape, a half-space or a triangle.
 *
 * The distance between two convex things is a convex function of where one of them is, so each
 * measurement gives a plane that bounds it from below everywhere. An obstacle keeps its last one,
 * and is measured again only when that plane no longer shows that it is out of the way. */
#ifndef SLUICE_ENGINE_CHARACTER_OBSTACLE_H
#define SLUICE_ENGINE_CHARACTER_OBSTACLE_H

#include "engine/bodies/view.h"
#include "geometry/convex/support.h"
#include "geometry/surface/plane.h"

/* A leaf shape of a body, which gives one obstacle or, if it is a surface, many. */
typedef struct obstacle_source {
    slc_body_ref ref;
    const slc_shape *shape;
    slc_filter_words words;
    uint32_t sub_shape;
    uint32_t material; /* zero leaves the shape's own */
    bool is_one_way, is_two_sided;
    /* Two characters measure themselves in one order, so even if they coincide they part. */
    bool is_measured_second;
    slc_vec3 solid_side; /* of a one-way body: unit */
    float min_cosine;
} obstacle_source;

typedef enum obstacle_kind {
    OBSTACLE_SOLID,
    OBSTACLE_HALF_SPACE,
    OBSTACLE_TRIANGLE
} obstacle_kind;

/* With the character at `at`, its distance is at least dot(normal, at) + offset. */
typedef struct distance_bound {
    slc_vec3 normal; /* out of the obstacle */
    float offset;
} distance_bound;

typedef struct obstacle {
    distance_bound bound;
    /* If `is_measured`, the bound is exact for a character at `measured_at`. */
    slc_vec3 measured_at;
    slc_vec3 point; /* the obstacle's nearest */
    bool is_measured;
    bool is_on_face; /* the point is within a flat face, whose normal the bound has */

    uint8_t kind; /* an obstacle_kind */
    uint32_t triangle, material;
    const obstacle_source *source;
    half_space face;           /* of a half-space, or a triangle's front */
    distance_bound face_bound; /* what that plane gives */
    convex piece;              /* of a solid or a triangle */
} obstacle;

static inline float bound_at(const distance_bound *bound, slc_vec3 at) {
    return v3_dot(bound->normal, at) + bound->offset;
}

static inline float height_over(half_space plane, slc_vec3 point) {
    return v3_dot(plane.normal, point) - plane.offset;
}

/* The point of a shape that is farthest against a unit normal. */
SLC_INLINE slc_vec3 lowest_point(const convex *body, slc_vec3 normal) {
    const slc_vec3 down = v3_negate(normal);
    const slc_vec3 core =
        body->kind == CONVEX_SEGMENT ? convex_support(body, down) : slc_convex_support(body, down);
    return v3_add_scaled(core, down, body->radius);
}

/* ---- surfaces.c ---- */

/* Gets an obstacle that has its geometry, but no source or bound. Returns false to stop. */
typedef bool obstacle_fn(obstacle *thing, void *context);

/* `frame` places the surface, and `region` is in the same frame as the obstacles. */
void slc_obstacles_of_surface(const slc_shape *surface, const transform *frame, aabb region,
                              obstacle_fn *take, void *context);
bool slc_obstacles_have_two_sides(const slc_shape *surface);

/* ---- obstacle.c ----
 * In all of these, `figure` is the character's shape as it stands at the origin. */

/* Gives a new obstacle its first bound, which suits a character near `at`. */
void slc_obstacle_begin(obstacle *thing, const convex *figure, slc_vec3 at);

/* Makes the bound exact at `at`, and returns the signed distance there. `centre` is a point inside
 * the figure. */
float slc_obstacle_measure(obstacle *thing, const convex *figure, slc_vec3 centre, slc_vec3 at);

/* Of the faces at the measured point, the normal of the one that best looks along `toward`. */
slc_vec3 slc_obstacle_face_normal(const obstacle *thing, slc_vec3 toward);

typedef struct probe_ray {
    slc_vec3 origin, direction;
    float length;
    float slack; /* how far outside a triangle still counts, so that no seam lets it through */
} probe_ray;

/* A ray that starts inside a solid hits at zero, against its direction. */
bool slc_obstacle_cast_ray(const obstacle *thing, const probe_ray *ray, float *distance,
                           slc_vec3 *normal);

#endif
