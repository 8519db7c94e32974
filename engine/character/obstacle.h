/* One convex thing near a character: a solid shape, a half-space or a triangle.
 *
 * The distance between two convex things is a convex function of where one of them is, so each
 * measurement gives a plane that bounds it from below everywhere. An obstacle keeps its last one,
 * and is measured again only when that plane no longer shows that it is out of the way. */
#ifndef SLUICE_ENGINE_CHARACTER_OBSTACLE_H
#define SLUICE_ENGINE_CHARACTER_OBSTACLE_H

#include "engine/bodies/view.h"
#include "engine/character/figure.h"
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
    OBSTACLE_BOX,
    OBSTACLE_HULL,  /* whose planes can be used */
    OBSTACLE_SOLID, /* any other */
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
    distance_bound face_bound; /* what that plane gives, or the first face of a hull; or none */
    /* The character's centre is behind a one-sided triangle where dot(face normal, at) plus this is
     * negative. Infinite for all else. */
    float centre_offset;
    convex piece; /* of a solid or a triangle */
} obstacle;

static inline float bound_at(const distance_bound *bound, slc_vec3 at) {
    return v3_dot(bound->normal, at) + bound->offset;
}

static inline float height_over(half_space plane, slc_vec3 point) {
    return v3_dot(plane.normal, point) - plane.offset;
}

SLC_INLINE distance_bound bound_from_plane(const figure_shape *figure, half_space plane) {
    return (distance_bound){plane.normal, -plane.offset - figure_depth(figure, plane.normal)};
}

static inline bool obstacle_faces_away(const obstacle *thing, slc_vec3 at) {
    return v3_dot(thing->face_bound.normal, at) + thing->centre_offset < 0;
}

/* ---- surfaces.c ---- */

/* Gets an obstacle that has its geometry, but no source or bound. Returns room for the next, or
 * null to stop. */
typedef obstacle *obstacle_fn(obstacle *thing, void *context);

typedef struct obstacle_sink {
    obstacle *first;
    obstacle_fn *take;
    void *context;
} obstacle_sink;

/* `region` and the obstacles are seen from `origin`. */
void slc_obstacles_of_surface(const slc_shape *surface, const slc_pose *pose, slc_position origin,
                              const aabb *region, const obstacle_sink *sink);
bool slc_obstacles_have_two_sides(const slc_shape *surface);

/* ---- obstacle.c ---- */

/* Gives a new triangle or half-space, which has its source, its first bound. */
SLC_INLINE void obstacle_begin_flat(obstacle *thing, const figure_shape *figure) {
    const bool has_back = thing->kind != OBSTACLE_TRIANGLE || thing->source->is_two_sided;
    thing->is_measured = false;
    thing->bound = thing->face_bound = bound_from_plane(figure, thing->face);
    thing->centre_offset = has_back ? INFINITY : height_over(thing->face, figure->centre);
}

/* The same for a solid, which also gets its kind. The bound suits a character near `at`. */
void slc_obstacle_begin_solid(obstacle *thing, const figure_shape *figure, slc_vec3 at);

void slc_obstacle_measure_anew(obstacle *thing, const figure_shape *figure, slc_vec3 at);

/* Makes the bound exact at `at`, and returns the signed distance there. */
SLC_INLINE float obstacle_measure(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    if (!thing->is_measured || v3_largest(v3_abs(v3_sub(at, thing->measured_at))) > 0) {
        slc_obstacle_measure_anew(thing, figure, at);
    }
    return bound_at(&thing->bound, at);
}

/* For a measured point that is not on a face: of the faces that meet there, the normal of the one
 * that best looks along `toward`. */
slc_vec3 slc_obstacle_edge_face(const obstacle *thing, slc_vec3 toward);

typedef struct probe_ray {
    slc_vec3 origin, direction;
    float length;
    float slack; /* how far outside a triangle still counts, so that no seam lets it through */
} probe_ray;

/* A ray that starts inside a solid hits at zero, against its direction. */
bool slc_obstacle_cast_ray(const obstacle *thing, const probe_ray *ray, float *distance,
                           slc_vec3 *normal);

#endif
