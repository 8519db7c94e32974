/* The table of traits: one row for each kind of shape. */
#include "geometry/core/kinds.h"

const shape_traits slc_shape_traits[SHAPE_KIND_COUNT] = {
    [SLC_SHAPE_SPHERE] = {FAMILY_CONVEX, CONVEX_POINT, .is_rounded_box = true},
    [SLC_SHAPE_CAPSULE] = {FAMILY_CONVEX, CONVEX_SEGMENT, .is_rounded_box = true},
    [SLC_SHAPE_BOX] = {FAMILY_CONVEX, CONVEX_BOX, .is_rounded_box = true},
    [SLC_SHAPE_HULL] = {.family = FAMILY_CONVEX, .core = CONVEX_HULL},
    [SLC_SHAPE_PLANE] = {.family = FAMILY_PLANE},
    [SLC_SHAPE_MESH] = {.family = FAMILY_SURFACE},
    [SLC_SHAPE_HEIGHT_FIELD] = {.family = FAMILY_SURFACE},
    [SLC_SHAPE_COMPOUND] = {.family = FAMILY_COMPOUND},
    [SLC_SHAPE_CUSTOM] = {.family = FAMILY_CONVEX, .core = CONVEX_CUSTOM},
};
