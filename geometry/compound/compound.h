/* How a compound is stored. */
#ifndef SLUICE_GEOMETRY_COMPOUND_COMPOUND_H
#define SLUICE_GEOMETRY_COMPOUND_COMPOUND_H

#include "geometry/core/shape.h"
#include "geometry/core/static_tree.h"

/* What is derived from a child's desc. */
typedef struct child_placement {
    slc_quat rotation;  /* unit, so that lengths do not drift down the levels */
    uint32_t sub_shape; /* relative to the compound's own */
} child_placement;

typedef struct compound_shape {
    slc_shape base;
    uint32_t child_count;
    child_placement *placements; /* in this block, like the next */
    uint32_t *tree_order;        /* the child in each of the tree's leaves */
    static_tree tree;
    slc_compound_child children[]; /* as given; each holds a reference to its shape */
} compound_shape;

static inline const compound_shape *as_compound(const slc_shape *shape) {
    return (const compound_shape *)shape;
}

/* `rotation` is that of `pose`, the compound's own. */
static inline slc_pose compound_child_pose(const compound_shape *compound, uint32_t index,
                                           const slc_pose *pose, const basis *rotation) {
    return (slc_pose){
        position_add(pose->position, basis_rotate(rotation, compound->children[index].position)),
        quat_multiply(pose->rotation, compound->placements[index].rotation)};
}

#endif
