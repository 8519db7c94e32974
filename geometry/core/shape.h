/* What every shape has. A type of shape embeds slc_shape as its first member and supplies a table
 * of operations. */
#ifndef SLUICE_GEOMETRY_CORE_SHAPE_H
#define SLUICE_GEOMETRY_CORE_SHAPE_H

#include "base/heap.h"
#include "base/platform/float_mode.h"
#include "base/refcount.h"
#include "base/result.h"
#include "geometry/core/geometry.h"
#include "geometry/core/kinds.h"
#include "geometry/core/transform.h"

#include <string.h>

/* Draws lines that are given in a shape's own frame. */
typedef struct outline_pen {
    transform frame; /* to the world's axes, around `origin` */
    slc_position origin;
    slc_outline_fn *line;
    void *context;
} outline_pen;

static inline void pen_line(const outline_pen *pen, slc_vec3 from, slc_vec3 to) {
    pen->line(position_add(pen->origin, transform_to_outer(&pen->frame, from)),
              position_add(pen->origin, transform_to_outer(&pen->frame, to)), pen->context);
}

/* Everything but `bounds` works in the shape's own frame. A scaled shape is never asked to destroy,
 * describe or outline itself. */
typedef struct shape_operations {
    /* Releases what the shape holds besides its own block. May be null. */
    void (*destroy)(slc_shape *shape);
    /* Fills the member of `info` that belongs to the type. */
    slc_result (*describe)(const slc_shape *shape, slc_shape_info *info);
    /* World bounds. Null takes those of the rotated local bounds. */
    slc_bounds (*bounds)(const slc_shape *shape, const slc_pose *pose);
    /* `hit` arrives zeroed, with no triangle and the shape's material. A ray does not
     * start inside what `contains` accepts. Null for a compound. */
    bool (*cast_ray)(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit);
    /* Null for a shape that contains no point. A convex shape may leave both null, and is then
     * searched through its support function. */
    bool (*contains)(const slc_shape *shape, slc_vec3 point);
    void (*outline)(const slc_shape *shape, const outline_pen *pen);
} shape_operations;

struct slc_shape {
    /* The first cache line is all that bounds and the simple contacts read. The shape lies within
     * `radius` of the box `centre` +- `half_size`, and a sphere, capsule or box fills that. */
    slc_vec3 half_size;
    float radius;
    slc_vec3 centre;
    float reach; /* no point is farther from `centre`; may be infinite */
    const shape_operations *operations;
    slc_shape_type type;
    uint32_t material;
    uint32_t sub_shape_count; /* 1 unless it is a compound */
    uint32_t depth;           /* levels of compounds: 0 unless it is one */
    bool has_own_bounds;      /* operations->bounds is set */
    uint8_t family, core;     /* its traits: a shape_family and a convex_kind */
    /* A child of a scaled compound, which a walk made on its stack. Its `block_size` bytes may be
     * copied, and last as long as the compound. */
    bool is_temporary;

    /* Adds and removes write here, so it is kept off the line that the workers read. */
    _Alignas(64) refcount references;
    aabb local_bounds;
    size_t block_size;
    slc_heap heap;     /* also for whatever else the shape allocates */
    slc_shape *source; /* of a scaled shape, and never itself scaled; otherwise null */
    slc_vec3 scale;
    bool is_edited;
    /* A hash of what it was first created from, which its edits inherit. Zero for a kind that
     * cannot be edited. It is no address or counter, so that it survives saving and replay. */
    uint64_t lineage;
};

static inline slc_shape *shape_in_storage(slc_shape_storage *storage) {
    return (slc_shape *)(storage->bytes + (0 - (uintptr_t)storage->bytes) % _Alignof(slc_shape));
}

/* A copy of a temporary shape that lasts as long as `storage`; any other shape itself. */
static inline const slc_shape *shape_keep(slc_shape_storage *storage, const slc_shape *shape) {
    return shape->is_temporary ? memcpy(shape_in_storage(storage), shape, shape->block_size)
                               : shape;
}

static inline const slc_shape *shape_unscaled(const slc_shape *shape) {
    return shape->source ? shape->source : shape;
}

static inline void shape_inherit(slc_shape *edited, const slc_shape *original) {
    edited->lineage = original->lineage;
    edited->is_edited = true;
}

/* Whether edits lead from one to the other, or to both from a third. Their sub-shape ids and
 * triangle indices then name the same things. Either may be null. */
static inline bool shapes_are_related(const slc_shape *a, const slc_shape *b) {
    return a && b && (a->is_edited || b->is_edited) && a->lineage == b->lineage;
}

typedef struct shape_blueprint {
    slc_shape_type type;
    const shape_operations *operations;
    size_t size; /* of the whole block, which starts with the slc_shape */
    uint32_t material;
    const slc_allocator *allocator;
} shape_blueprint;

/* A zeroed block with one reference. slc_shape_release undoes it at any later point, so `destroy`
 * must cope with a shape that is partly built. Follow it with slc_shape_set_bounds. */
slc_result slc_shape_allocate(const shape_blueprint *blueprint, slc_shape **shape);

/* The same for a shape that was made on the stack. */
slc_result slc_shape_move_to_heap(const slc_shape *made, const slc_allocator *allocator,
                                  slc_shape **shape);

void slc_shape_set_bounds(slc_shape *shape, aabb local_bounds);

/* Instead of that, for a shape that is all the points within `radius` of a centred box. */
void slc_shape_set_rounded_box(slc_shape *shape, slc_vec3 half_size, float radius);

/* After slc_shape_set_bounds has been given the bounds of a core: adds a radius around that. */
void slc_shape_add_radius(slc_shape *shape, float radius);

/* The bounds of the shape's own box and radius in an outer frame. */
aabb slc_shape_rotated_bounds(const slc_shape *shape, const transform *frame);

void slc_shape_draw(const slc_shape *shape, const outline_pen *pen);

/* A valid size that is not zero. */
slc_result slc_shape_validate_extent(float extent, const char *name);

/* Bit i of a box's corner puts it on the negative side of axis i. A ninth follows, for wide loads.
 */
static inline const slc_vec3 *box_corner_signs(void) {
    static const slc_vec3 signs[9] = {{1, 1, 1},  {-1, 1, 1},  {1, -1, 1},  {-1, -1, 1},
                                      {1, 1, -1}, {-1, 1, -1}, {1, -1, -1}, {-1, -1, -1}};
    return signs;
}

static inline slc_vec3 box_corner(slc_vec3 half_size, uint32_t corner) {
    return v3_mul(half_size, box_corner_signs()[corner]);
}

/* A box's face is twice its axis, plus one on the negative side. */
static inline uint32_t box_face_toward(slc_vec3 direction) {
    const slc_vec3 size = v3_abs(direction);
    const uint32_t along_z = size.z > max_f(size.x, size.y);
    const uint32_t axis = 2 * along_z + ((size.y > size.x) & ~along_z);
    const uint32_t signs = (uint32_t)(direction.x < 0) | (uint32_t)(direction.y < 0) << 1 |
                           (uint32_t)(direction.z < 0) << 2;
    return 2 * axis + (signs >> axis & 1);
}

static inline slc_vec3 box_face_normal(uint32_t face) {
    static const slc_vec3 normals[6] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                        {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    return normals[face];
}

/* Four, counter-clockwise. */
static inline const uint32_t *box_face_corners(uint32_t face) {
    static const uint32_t corners[6][4] = {{0, 2, 6, 4}, {1, 5, 7, 3}, {0, 4, 5, 1},
                                           {2, 3, 7, 6}, {0, 1, 3, 2}, {4, 6, 7, 5}};
    return corners[face];
}

static inline bool shape_is_convex(const slc_shape *shape) {
    return shape->family == FAMILY_CONVEX;
}

static inline bool shape_is_sphere(const slc_shape *shape) {
    return shape_is_convex(shape) && shape->core == CONVEX_POINT;
}

/* It is all the points within its radius of a centred box, which may be flat, a line or a point. */
static inline bool shape_is_rounded_box(const slc_shape *shape) {
    return shape_is_convex(shape) && shape->core <= CONVEX_BOX;
}

static inline bool shape_is_surface(const slc_shape *shape) {
    return shape->family == FAMILY_SURFACE;
}

#endif
