/* The manifold of two boxes. */
#ifndef SLUICE_GEOMETRY_MANIFOLD_BOX_CONTACT_H
#define SLUICE_GEOMETRY_MANIFOLD_BOX_CONTACT_H

#include <sluice/narrowphase.h>

typedef enum box_outcome {
    BOXES_APART,
    BOXES_TOUCH,    /* the manifold has its normal and points */
    BOXES_UNDECIDED /* they are nearest at corners or edges that no separating axis measures */
} box_outcome;

box_outcome slc_box_contact(const slc_shape_pair *pair, slc_raw_manifold *manifold);

#endif
