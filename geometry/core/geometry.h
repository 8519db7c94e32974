/* What the engine asks of shapes, besides the public seam. Arguments are already validated.
 * Nothing here allocates or locks, and stack use is bounded. */
#ifndef SLUICE_GEOMETRY_CORE_GEOMETRY_H
#define SLUICE_GEOMETRY_CORE_GEOMETRY_H

#include <sluice/narrowphase.h>

slc_shape_type slc_shape_type_of(const slc_shape *shape);

/* Exact for an unrotated box, and clamped to the coordinate limit. */
slc_bounds slc_shape_bounds_at(const slc_shape *shape, const slc_pose *pose);

/* Every scaled shape fits in this many bytes. */
#define SCALED_SHAPE_ROOM 512u

/* Room for a shape that lives on the stack and is never retained or released, wherever its
 * alignment puts it. */
typedef struct slc_shape_storage {
    _Alignas(16) unsigned char bytes[SCALED_SHAPE_ROOM + 64];
} slc_shape_storage;

/* A bounds-only body as a shape. Its half size may be zero on any axis. */
const slc_shape *slc_shape_borrow_box(slc_shape_storage *storage, slc_vec3 half_size);

/* ---- Walking compounds ---- */

/* A root shape, or a shape inside a compound with all that it inherits on the way down. */
typedef struct slc_shape_part {
    const slc_shape *shape; /* lives only for the visit if it `is_temporary` */
    slc_pose pose;          /* in the world */
    uint32_t sub_shape;
    uint32_t flags; /* SLC_CHILD_* */
    slc_group_mask bits;
    slc_filter_words words;
    uint32_t material; /* zero leaves the shape's own */
} slc_shape_part;

/* Returns false to stop the walk. */
typedef bool slc_part_fn(const slc_shape_part *child, void *context);

/* Visits the direct children of a compound whose world bounds overlap `region`, in an order that
 * depends only on the arguments. Returns false if stopped. */
bool slc_compound_visit_overlapping(const slc_shape_part *compound, const slc_bounds *region,
                                    slc_part_fn *visit, void *context);

/* A ray, or a box swept along one. `visit` may shorten `length`. */
typedef struct slc_part_cast {
    slc_position origin;
    slc_vec3 direction; /* unit */
    slc_vec3 half_size; /* along the world's axes; zero for a ray */
    float length;
} slc_part_cast;

/* The same for the children that the cast may meet, roughly nearest first. */
bool slc_compound_visit_along(const slc_shape_part *compound, const slc_part_cast *cast,
                              slc_part_fn *visit, void *context);

/* The same for the children whose bounds may lie within `*limit` of `region`. `visit` may lower the
 * limit. */
bool slc_compound_visit_nearest(const slc_shape_part *compound, const slc_bounds *region,
                                const float *limit, slc_part_fn *visit, void *context);

/* ---- Exact tests on shapes that are not compounds ---- */

typedef struct slc_posed_shape {
    const slc_shape *shape;
    slc_pose pose;
} slc_posed_shape;

/* Planes, meshes and height fields cannot be tested against each other. The tests of two shapes
 * below need a supported pair, in either order. */
bool slc_shapes_supported(const slc_shape *a, const slc_shape *b);

typedef struct slc_cast_hit slc_cast_hit;
typedef struct neighbourhood neighbourhood; /* see geometry/surface/neighbours.h */

typedef struct slc_cast_path {
    slc_vec3 direction; /* unit */
    float length;       /* zero and infinity work */
    float skin;         /* sweeps stop this far from the surface */
    float tolerance;    /* a sweep that starts no deeper than this only touches */
    bool back_faces;    /* one-sided triangles count from behind too */
    /* Null, or what gets the hit of each triangle in turn, in no set order; the cast itself then
     * gives none. It returns how far the cast still has to look, or a negative number to end it. */
    float (*each)(const slc_cast_hit *hit, void *context);
    void *context;
    const neighbourhood
        *around; /* null, or the target's, whose seams then turn no sweep's normal */
} slc_cast_path;

struct slc_cast_hit {
    float distance;
    float depth; /* of a sweep that starts overlapping: how far to move along `normal` */
    float gap;   /* a sweep's signed distance there: the skin, or less at its start */
    union {      /* on the target */
        slc_position position; /* in the world */
        slc_vec3 point;        /* from the tests that work in a local frame */
    };
    slc_vec3 normal;      /* unit, out of the target; against the ray if that starts inside */
    slc_vec3 face_normal; /* of a triangle, on the side that was hit; otherwise zero */
    uint32_t triangle;
    uint32_t material;
    bool started_inside;
    bool back_face;
};

/* Each gives the nearest hit; of triangles at one distance, the lowest index. */
bool slc_geometry_cast_ray(const slc_posed_shape *target, slc_position origin,
                           const slc_cast_path *path, slc_cast_hit *hit);
bool slc_geometry_sweep(const slc_posed_shape *target, const slc_posed_shape *mover,
                        const slc_cast_path *path, slc_cast_hit *hit);

/* Meshes and height fields are surfaces, and contain no point. */
bool slc_geometry_contains(const slc_posed_shape *target, slc_position point);

/* The material of a shape that has no triangles. */
uint32_t slc_shape_material(const slc_shape *shape);

typedef struct slc_closest_points {
    float distance; /* negative: the depth of the deepest overlap */
    slc_position on_a, on_b;
    slc_vec3 normal; /* unit, from a to b */
    uint32_t triangle;
    uint32_t material_a, material_b;
} slc_closest_points;

/* False if the signed distance is above `max_distance`, which may be infinite. Triangles count
 * from both sides. */
bool slc_geometry_closest(const slc_posed_shape *a, const slc_posed_shape *b, float max_distance,
                          slc_closest_points *closest);

/* Whether the signed distance is at most zero, stopping at the first overlap. It sets `triangle`
 * and the materials only. */
bool slc_geometry_overlap(const slc_posed_shape *a, const slc_posed_shape *b,
                          slc_closest_points *witness);

/* ---- Outlines, for debug drawing; compounds too ---- */

typedef void slc_outline_fn(slc_position from, slc_position to, void *context);
void slc_shape_outline(const slc_posed_shape *shape, slc_outline_fn *line, void *context);

/* Of equally deep points, the first. */
static inline const slc_raw_point *raw_deepest_point(const slc_raw_manifold *manifold) {
    const slc_raw_point *deepest = manifold->points;
    for (uint32_t i = 1; i < manifold->point_count; i++) {
        deepest = manifold->points[i].distance < deepest->distance ? &manifold->points[i] : deepest;
    }
    return deepest;
}

static inline float raw_least_distance(const slc_raw_manifold *manifold) {
    return raw_deepest_point(manifold)->distance;
}

#endif
