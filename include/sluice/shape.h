/* Shapes: immutable, reference-counted, and shared freely between bodies, worlds and threads.
 *
 * Every slc_shape_create_* may be called from any thread, copies what it is given, and hands the
 * caller one reference. Errors: NOT_FINITE, OUT_OF_RANGE, or INVALID_ARGUMENT for degenerate data,
 * each with the field and element at fault. */
#ifndef SLUICE_SHAPE_H
#define SLUICE_SHAPE_H

#include "jobs.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SLC_MAX_COMPOUND_DEPTH 8u
#define SLC_MAX_FACE_VERTICES 32u
#define SLC_DEFAULT_WELD_DISTANCE 0.0001f

typedef enum slc_shape_type {
    SLC_SHAPE_SPHERE = 0,
    SLC_SHAPE_CAPSULE = 1,
    SLC_SHAPE_BOX = 2,
    SLC_SHAPE_HULL = 3,
    SLC_SHAPE_PLANE = 4,
    SLC_SHAPE_MESH = 5,
    SLC_SHAPE_HEIGHT_FIELD = 6,
    SLC_SHAPE_COMPOUND = 7,
    SLC_SHAPE_CUSTOM = 8,
    SLC_SHAPE_CYLINDER = 9,
    SLC_SHAPE_CONE = 10,
    SLC_SHAPE_TAPERED_CYLINDER = 11,
    SLC_SHAPE_TAPERED_CAPSULE = 12,
    SLC_SHAPE_SCALED = 13
} slc_shape_type;

typedef struct slc_sphere_desc {
    float radius;
    uint32_t material;
    slc_allocator allocator;
} slc_sphere_desc;

/* Lies along y. The caps' centres are at -half_height and +half_height. */
typedef struct slc_capsule_desc {
    float radius;
    float half_height;
    uint32_t material;
    slc_allocator allocator;
} slc_capsule_desc;

/* Wherever a desc has `rounding`, the shape is all the points within that distance of the sharp
 * one. So it grows by that much on every side. */
typedef struct slc_box_desc {
    slc_vec3 half_size;
    uint32_t material;
    slc_allocator allocator;
    float rounding;
} slc_box_desc;

/* Lies along y, with its ends at -half_height and +half_height. */
typedef struct slc_cylinder_desc {
    float radius, half_height;
    slc_allocator allocator;
    uint32_t material;
    float rounding;
} slc_cylinder_desc;

/* Lies along y, with its base at -half_height and its tip at +half_height. */
typedef struct slc_cone_desc {
    float radius, half_height;
    slc_allocator allocator;
    uint32_t material;
    float rounding;
} slc_cone_desc;

/* The hull of two discs, at y = -half_height and +half_height. One radius may be zero. */
typedef struct slc_tapered_cylinder_desc {
    float bottom_radius, top_radius, half_height;
    slc_allocator allocator;
    uint32_t material;
    float rounding;
} slc_tapered_cylinder_desc;

/* The hull of two balls, centred at y = -half_height and +half_height. One radius may be zero. */
typedef struct slc_tapered_capsule_desc {
    float bottom_radius, top_radius, half_height;
    slc_allocator allocator;
    uint32_t material;
} slc_tapered_capsule_desc;

/* The convex hull of a point cloud. Corners that stand out, or lie apart, by less than about 1e-5
 * of its size are dropped. */
typedef struct slc_hull_desc {
    const void *points; /* slc_vec3 each */
    uint32_t point_count;
    size_t point_stride;
    uint32_t material;
    slc_allocator allocator;
    float rounding;
    /* Zero, or at least 4. The points that stand out most are kept, so the hull shrinks, by the
     * `hull_error` of its info. */
    uint32_t max_corners;
    /* Points that lie in one plane are refused unless this is set. They then give a slab this
     * thick, half on each side; but never thinner than about 3e-5 of its size. */
    float flat_thickness;
} slc_hull_desc;

/* The solid half-space dot(normal, p) <= offset. Its bounds stop at SLC_MAX_COORDINATE. */
typedef struct slc_plane_desc {
    slc_vec3 normal; /* zero is +y */
    float offset;
    uint32_t material;
    slc_allocator allocator;
} slc_plane_desc;

/* Triangles face the side from which they wind counter-clockwise. Degenerate ones never collide,
 * and every other keeps the index that it has here. */
typedef struct slc_mesh_desc {
    const void *vertices; /* slc_vec3 each */
    uint32_t vertex_count;
    size_t vertex_stride;
    const void *triangles; /* three vertex indices each: uint32_t, unless `short_indices` */
    uint32_t triangle_count;
    size_t triangle_stride;
    const uint32_t *materials; /* one for each triangle, or null to use `material` */
    uint32_t material;
    bool two_sided;
    slc_allocator allocator;
    bool short_indices; /* they are uint16_t */
    /* Cracks and T-junctions up to this wide are closed. Only vertices on an open edge move, and by
     * no more than a quarter of it. Zero is SLC_DEFAULT_WELD_DISTANCE; see SLC_EXACTLY_ZERO. */
    float weld_distance;
    slc_jobs *jobs; /* shares the build among threads, with the same result; may be null */
} slc_mesh_desc;

/* Sample (x, z) is at (x * spacing_x, heights[z * count_x + x], z * spacing_z), and the surface
 * faces +y. Cell c = z * (count_x - 1) + x holds triangles 2c and 2c + 1, which meet on the
 * diagonal from (x, z) to (x + 1, z + 1). */
typedef struct slc_height_field_desc {
    const float *heights;
    uint32_t count_x, count_z;
    float spacing_x, spacing_z; /* zero is 1 */
    const uint8_t *holes;       /* one for each cell, non-zero for a hole; may be null */
    const uint32_t *materials;  /* one for each cell, or null to use `material` */
    uint32_t material;
    slc_allocator allocator;
} slc_height_field_desc;

/* A rectangle of a height field's samples, from (x, z), and of the cells between them. Its arrays
 * are laid out as for a field of that size, and one that is null leaves things as they are. */
typedef struct slc_height_edit_desc {
    slc_shape *shape;
    uint32_t x, z, count_x, count_z;
    const float *heights;      /* count_x * count_z */
    const uint8_t *holes;      /* (count_x - 1) * (count_z - 1) */
    const uint32_t *materials; /* likewise */
} slc_height_edit_desc;

enum {
    SLC_CHILD_SENSOR = 1 << 0, /* its response is at most touch, and it has no margin */
    SLC_CHILD_SIMULATION_ONLY = 1 << 1,
    SLC_CHILD_QUERY_ONLY = 1 << 2,
    SLC_CHILD_DISABLED = 1 << 3 /* it keeps its id, and takes part in nothing */
};

/* A child's flags hold for its whole subtree. Its bits, words and material, where they are not
 * zero, replace those of its parent or body, and its material that of its shape. */
typedef struct slc_compound_child {
    slc_shape *shape;
    slc_vec3 position;
    slc_quat rotation;
    uint32_t flags;         /* SLC_CHILD_* */
    slc_group_mask bits;    /* tested against the other shape's in the simulation */
    slc_filter_words words; /* for queries and the shape filters */
    uint32_t material;
    uint64_t user_data;   /* see slc_shape_get_child */
    uint32_t skipped_ids; /* sub-shape ids that are left unused before this child's */
} slc_compound_child;

/* A sub-shape id is a shape's depth-first ordinal: the root is 0, its first child 1. Edits leave
 * gaps where children were removed, and `skipped_ids` describes those. */
typedef struct slc_compound_desc {
    const slc_compound_child *children;
    uint32_t child_count;
    slc_allocator allocator;
    uint32_t skipped_ids; /* after the last child; if there are any, there may be no children */
} slc_compound_desc;

/* `shape`, stretched along its own axes. It shares the shape, and takes at most 512 bytes. A
 * negative factor mirrors it, and triangles still face outward. Sub-shape ids, triangle indices
 * and materials are those of `shape`. */
typedef struct slc_scaled_desc {
    slc_shape *shape;
    slc_vec3 scale; /* each of a size from 1e-12 to 1e12 */
    slc_allocator allocator;
} slc_scaled_desc;

/* What a custom shape is asked, in its own frame. It lives for one call. */
typedef struct slc_shape_question {
    slc_vec3 direction; /* unit */
    slc_vec3 *vertices; /* room for SLC_MAX_FACE_VERTICES, for `face` to fill; otherwise null */
} slc_shape_question;

/* A convex shape of the host's own: all the points within `radius` of a core that `support`
 * describes. It takes part in every contact and query. The callbacks must be pure, and may be
 * called from any thread at any time. */
typedef struct slc_custom_shape_desc {
    /* The point of the core that is farthest along `direction`. */
    slc_vec3 (*support)(const slc_shape_question *question, const void *data);
    /* Writes the edge or convex polygon of the core that best faces `direction`, in order around
     * it, and returns how many vertices that is: at most SLC_MAX_FACE_VERTICES, or zero where the
     * core is curved. May be null; a manifold then has one point, on which nothing rests stably. */
    uint32_t (*face)(const slc_shape_question *question, const void *data);
    /* The callbacks get a copy of these bytes, aligned as by malloc. With a size of zero they get
     * the pointer itself, which must then outlive the shape. */
    const void *data;
    size_t data_size;
    float radius;
    uint32_t kind; /* for the host, to tell its types apart in a narrow phase of its own */
    uint32_t material;
    slc_allocator allocator;
} slc_custom_shape_desc;

SLC_API slc_result slc_shape_create_sphere(const slc_sphere_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_capsule(const slc_capsule_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_box(const slc_box_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_cylinder(const slc_cylinder_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_cone(const slc_cone_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_tapered_cylinder(const slc_tapered_cylinder_desc *desc,
                                                     slc_shape **shape);
SLC_API slc_result slc_shape_create_tapered_capsule(const slc_tapered_capsule_desc *desc,
                                                    slc_shape **shape);
SLC_API slc_result slc_shape_create_hull(const slc_hull_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_plane(const slc_plane_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_mesh(const slc_mesh_desc *desc, slc_shape **shape);
SLC_API slc_result slc_shape_create_height_field(const slc_height_field_desc *desc,
                                                 slc_shape **shape);
/* A new height field, which shares all that the edit leaves alone and costs time and memory only
 * for the rectangle. The old one does not change. Also OUT_OF_RANGE for a rectangle outside it. */
SLC_API slc_result slc_shape_edit_height_field(const slc_height_edit_desc *desc,
                                               slc_shape **edited);
/* Also LIMIT for nesting deeper than SLC_MAX_COMPOUND_DEPTH. */
SLC_API slc_result slc_shape_create_compound(const slc_compound_desc *desc, slc_shape **shape);
/* Also INVALID_ARGUMENT for a support function whose answers contradict each other. */
SLC_API slc_result slc_shape_create_custom(const slc_custom_shape_desc *desc, slc_shape **shape);
/* Also UNSUPPORTED if it would shear a mesh or a height field: one that is a compound's child,
 * and is turned so that an axis of its own lies between two that are scaled unequally. */
SLC_API slc_result slc_shape_create_scaled(const slc_scaled_desc *desc, slc_shape **shape);

typedef enum slc_child_action {
    SLC_EDIT_ADD = 0, /* `child`, whose id is the compound's sub_shape_count at that moment */
    SLC_EDIT_REMOVE = 1,
    SLC_EDIT_MOVE = 2, /* to the position and rotation of `child`, in its parent's frame */
    SLC_EDIT_DISABLE = 3,
    SLC_EDIT_ENABLE = 4,
    /* Takes every field of `child` but `skipped_ids`. Its shape must be the one that is there, or
     * an edit of it, such as a height field that was dug. */
    SLC_EDIT_UPDATE = 5
} slc_child_action;

typedef struct slc_child_edit {
    slc_child_action action;
    uint32_t sub_shape; /* the child, at any depth, as hits and manifolds name it; not for ADD */
    slc_compound_child child;
} slc_child_edit;

typedef struct slc_compound_edit_desc {
    slc_shape *shape; /* a compound, which may be scaled; positions are then the unscaled ones */
    const slc_child_edit *edits; /* applied in order */
    uint32_t edit_count;
} slc_compound_edit_desc;

/* Makes a new compound that shares the children's shapes, with the old one's allocator. Every child
 * that is left keeps its id, and no id is used twice. A body whose shape is changed to an edit of
 * it keeps its contacts and warm starts. Any thread. */
SLC_API slc_result slc_shape_edit_compound(const slc_compound_edit_desc *desc, slc_shape **edited);

/* The child, at any depth, that has a sub-shape id, as it was given to its compound.
 * Errors: OUT_OF_RANGE if no child has it. Any thread. */
SLC_API slc_result slc_shape_get_child(const slc_shape *shape, uint32_t sub_shape,
                                       slc_compound_child *child);

/* Bodies and compounds hold references of their own. Null is ignored. Any thread. */
SLC_API void slc_shape_retain(slc_shape *shape);
SLC_API void slc_shape_release(slc_shape *shape);

/* A shape as a desc that would create it again. Only the member that `type` names is filled. */
typedef struct slc_shape_info {
    slc_shape_type type;
    slc_bounds local_bounds;
    uint32_t sub_shape_count; /* one more than its highest sub-shape id, used or skipped */
    slc_sphere_desc sphere;
    slc_capsule_desc capsule;
    slc_box_desc box;
    slc_hull_desc hull;
    slc_plane_desc plane;
    slc_mesh_desc mesh;
    slc_height_field_desc height_field;
    slc_compound_desc compound;
    slc_custom_shape_desc custom;
    slc_cylinder_desc cylinder;
    slc_cone_desc cone;
    slc_tapered_cylinder_desc tapered_cylinder;
    slc_tapered_capsule_desc tapered_capsule;
    slc_scaled_desc scaled; /* its shape is never itself scaled: nested scales are multiplied */
    uint32_t hull_face_count;
    float hull_error; /* the farthest that `max_corners` left a point outside the hull */
} slc_shape_info;

/* The pointers in `info` live as long as the shape. The first call for a mesh or a height field
 * unpacks its arrays, which takes memory and so may fail. Any thread. */
SLC_API slc_result slc_shape_get_info(const slc_shape *shape, slc_shape_info *info);

/* A flat side of a hull, before any rounding: where dot(normal, p) == offset. */
typedef struct slc_hull_face {
    slc_vec3 normal; /* unit and outward */
    float offset;
    const uint32_t *corners; /* among the points of the hull's info; counter-clockwise */
    uint32_t corner_count;
} slc_hull_face;

/* `corners` lives as long as the shape. Errors: INVALID_ARGUMENT if it is no hull, OUT_OF_RANGE
 * unless `index` is below its `hull_face_count`. Any thread. */
SLC_API slc_result slc_shape_get_hull_face(const slc_shape *shape, uint32_t index,
                                           slc_hull_face *face);

/* At density 1. The inertia tensor is about the centre, in the shape's axes, row by row. */
typedef struct slc_mass {
    float volume;
    slc_vec3 centre;
    float inertia[9];
} slc_mass;

/* Works it out at each call. A compound is the sum of its children, so their overlaps count twice;
 * sensors, query-only and disabled ones count for nothing. A mesh must be closed. The curves of a
 * custom shape are sampled, to about 0.3%. Errors: UNSUPPORTED if the shape, or the child at the
 * result's index, has no finite volume; OUT_OF_RANGE if floats cannot hold the answer. Any thread.
 */
SLC_API slc_result slc_shape_get_mass(const slc_shape *shape, slc_mass *mass);

/* The world bounds of the shape at a pose. Errors: a bad pose. Any thread. */
SLC_API slc_result slc_shape_get_bounds(const slc_shape *shape, const slc_pose *pose,
                                        slc_bounds *bounds);

#ifdef __cplusplus
}
#endif

#endif
