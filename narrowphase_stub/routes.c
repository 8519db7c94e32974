/* The kind-by-kind table: which kernel tests two shapes, and which way round. */
#include "geometry/primitives/hull.h"
#include "narrowphase_stub/solids.h"

/* Outside these sizes, products of four lengths leave the range of a float. */
#define SMALLEST_REACH 1e-5f
#define LARGEST_REACH 1e7f
/* A hint holds 16 bits, and the search for a depth scans every plane. */
#define MOST_FACES 8192u

/* What a kernel must know of a shape. Of two, the later is the kernel's a. */
typedef enum shape_class {
    CLASS_POINT,
    CLASS_SEGMENT,
    CLASS_BOX,
    CLASS_HULL,
    CLASS_CONVEX, /* any other that has a support function */
    CLASS_PLANE,
    CLASS_SURFACE,
    CLASS_NONE,
    CLASS_COUNT
} shape_class;

/* Row a, and column b up to it. */
static const uint8_t kernels[CLASS_COUNT][CLASS_COUNT] = {
    [CLASS_POINT] = {KERNEL_POINTS},
    [CLASS_SEGMENT] = {KERNEL_SEGMENT_POINT, KERNEL_SEGMENTS},
    [CLASS_BOX] = {KERNEL_BOX_POINT, KERNEL_BOX_SEGMENT, KERNEL_BOXES},
    [CLASS_HULL] = {KERNEL_HULL_POINT, KERNEL_HULL_SEGMENT, KERNEL_HULL_BOX, KERNEL_HULLS},
    [CLASS_CONVEX] = {KERNEL_GENERAL, KERNEL_GENERAL, KERNEL_GENERAL, KERNEL_GENERAL,
                      KERNEL_GENERAL},
    [CLASS_PLANE] = {KERNEL_GENERAL, KERNEL_GENERAL, KERNEL_GENERAL, KERNEL_GENERAL, KERNEL_GENERAL,
                     KERNEL_NONE},
    [CLASS_SURFACE] = {KERNEL_SURFACE, KERNEL_SURFACE, KERNEL_SURFACE, KERNEL_SURFACE,
                       KERNEL_SURFACE, KERNEL_NONE, KERNEL_NONE},
    [CLASS_NONE] = {KERNEL_NONE, KERNEL_NONE, KERNEL_NONE, KERNEL_NONE, KERNEL_NONE, KERNEL_NONE,
                    KERNEL_NONE, KERNEL_NONE},
};

_Static_assert((int)CLASS_POINT == (int)CONVEX_POINT && (int)CLASS_HULL == (int)CONVEX_HULL,
               "the cores that have kernels are their own classes");

SLC_INLINE shape_class class_of(const slc_shape *shape) {
    if (shape->family != FAMILY_CONVEX) {
        return shape->family == FAMILY_PLANE     ? CLASS_PLANE
               : shape->family == FAMILY_SURFACE ? CLASS_SURFACE
                                                 : CLASS_NONE;
    }
    if (shape->core > CONVEX_HULL || shape->reach < SMALLEST_REACH ||
        shape->reach > LARGEST_REACH) {
        return CLASS_CONVEX;
    }
    if (shape->core == CONVEX_HULL &&
        (!as_hull(shape)->is_linked || as_hull(shape)->face_count > MOST_FACES)) {
        return CLASS_CONVEX;
    }
    return (shape_class)shape->core;
}

/* Where the kernel allows it, a is the larger shape. Rounding then grows with the smaller, and only
 * the smaller's turning uses up the tolerance. */
pair_route slc_pair_route(const slc_shape *first, const slc_shape *second) {
    const uint32_t of_first = class_of(first), of_second = class_of(second);
    const uint32_t high = max_u32(of_first, of_second), low = min_u32(of_first, of_second);
    const bool second_is_larger = second->reach > first->reach;
    pair_route route = {kernels[high][low], of_second > of_first};
    if (high == low || high == CLASS_CONVEX) {
        route.swapped = second_is_larger;
    } else if (route.kernel == KERNEL_HULL_BOX && route.swapped != second_is_larger) {
        route = (pair_route){KERNEL_BOX_HULL, second_is_larger};
    }
    return route;
}
