/* What the library knows of each kind of shape without looking at one. */
#ifndef SLUICE_GEOMETRY_CORE_KINDS_H
#define SLUICE_GEOMETRY_CORE_KINDS_H

#include <sluice/shape.h>

#define SHAPE_KIND_COUNT (SLC_SHAPE_SCALED + 1u)

/* Which algorithms apply. Zero is none, so a kind that the table lacks is refused. */
typedef enum shape_family {
    FAMILY_NONE,
    FAMILY_CONVEX, /* has a support function */
    FAMILY_PLANE,
    FAMILY_SURFACE, /* made of triangles */
    FAMILY_COMPOUND
} shape_family;

/* What is left of a convex shape without its radius, simplest first. */
typedef enum convex_kind {
    CONVEX_POINT,   /* the core of a sphere */
    CONVEX_SEGMENT, /* the core of a capsule */
    CONVEX_BOX,
    CONVEX_HULL,
    CONVEX_TRIANGLE,
    CONVEX_CUSTOM,
    CONVEX_DISCS,  /* the hull of two discs on one axis: a cylinder, a cone or between */
    CONVEX_BALLS,  /* the same of two balls */
    CONVEX_SCALED, /* another convex shape under a linear map */
    CONVEX_POINTS, /* the hull of a few points, which like a triangle is no shape */
    CONVEX_KIND_COUNT
} convex_kind;

typedef struct shape_traits {
    shape_family family;
    convex_kind core; /* of a convex kind */
} shape_traits;

/* SLC_SHAPE_SCALED has none: each scaled shape gets its own from its source and its scale. */
extern const shape_traits slc_shape_traits[SHAPE_KIND_COUNT];

#endif
