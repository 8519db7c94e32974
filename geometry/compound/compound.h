/* How a compound is stored, and how its children are placed when it is scaled. */
#ifndef SLUICE_GEOMETRY_COMPOUND_COMPOUND_H
#define SLUICE_GEOMETRY_COMPOUND_COMPOUND_H

#include "geometry/core/linear_map.h"
#include "geometry/core/position_grid.h"
#include "geometry/core/shape.h"
#include "geometry/core/static_tree.h"

/* What is derived from a child's desc. */
typedef struct child_placement {
    slc_quat rotation;  /* unit, so that lengths do not drift down the levels */
    uint32_t sub_shape; /* relative to the compound's own */
} child_placement;

/* What a scale must respect in a shape, kept so that checking one never walks the children. */
typedef struct scale_limits {
    /* Bit i: the two axes other than i must be scaled equally, or a surface would be sheared. */
    uint32_t tied_axes;
    bool has_surface;
    float least, most; /* the sizes of the factors that already apply to any part */
} scale_limits;

typedef struct compound_shape {
    slc_shape base;
    uint32_t child_count, enabled_count;
    uint32_t skipped_ids; /* after the last child */
    uint32_t part_count;  /* its children at every depth, each use counted */
    scale_limits limits;
    child_placement *placements;   /* in this block, like the next */
    uint32_t *tree_order;          /* the child in each of the tree's leaves */
    static_tree tree;              /* over the enabled children, if there are any */
    slc_compound_child children[]; /* as given; each holds a reference to its shape */
} compound_shape;

typedef struct scaled_compound {
    slc_shape base;
    linear_map map;
} scaled_compound;

/* These serve scaled compounds too. */
extern const shape_operations slc_compound_operations;

/* The compound itself, or the one that it scales. */
static inline const compound_shape *as_compound(const slc_shape *shape) {
    return (const compound_shape *)shape_unscaled(shape);
}

static inline uint32_t shape_part_count(const slc_shape *shape) {
    return shape->family == FAMILY_COMPOUND ? as_compound(shape)->part_count : 0;
}

/* Null unless the compound is scaled. */
static inline const linear_map *compound_map(const slc_shape *shape) {
    return shape->source ? &((const scaled_compound *)shape)->map : NULL;
}

static inline bool child_is_enabled(const slc_compound_child *child) {
    return !(child->flags & SLC_CHILD_DISABLED);
}

/* A child in its compound's frame, with any scale of the compound handed down to it. */
typedef struct placed_child {
    const slc_shape *shape;
    slc_vec3 position;
    slc_quat rotation;
} placed_child;

placed_child slc_scaled_child(const slc_shape *compound, uint32_t index,
                              slc_shape_storage *storage);

/* The child's shape may be made in `storage`. */
static inline placed_child compound_child(const slc_shape *shape, uint32_t index,
                                          slc_shape_storage *storage) {
    if (shape->source) {
        return slc_scaled_child(shape, index, storage);
    }
    const compound_shape *compound = as_compound(shape);
    return (placed_child){compound->children[index].shape, compound->children[index].position,
                          compound->placements[index].rotation};
}

/* `rotation` is that of `pose`, the compound's own. */
static inline slc_pose child_world_pose(const placed_child *child, const slc_pose *pose,
                                        const basis *rotation) {
    return (slc_pose){position_add_on_grid(pose->position, basis_rotate(rotation, child->position),
                                           child->shape->reach),
                      quat_multiply(pose->rotation, child->rotation)};
}

slc_result slc_compound_validate_child(const slc_compound_child *child);

/* Gives `made` the scale that `model` has, if any. It takes over the reference to `made`. */
slc_result slc_shape_scale_like(const slc_shape *model, slc_shape *made, slc_shape **shape);

/* The limits of a compound whose children are in place. */
scale_limits slc_compound_scale_limits(const compound_shape *compound);

#endif
