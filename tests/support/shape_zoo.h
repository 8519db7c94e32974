/* One of every kind of shape, made through the public API, and short ways to question any shape. */
#ifndef SLUICE_TESTS_SUPPORT_SHAPE_ZOO_H
#define SLUICE_TESTS_SUPPORT_SHAPE_ZOO_H

#include "tests/support/random.h"
#include "tests/support/shapes.h"

#include <sluice/sluice.h>

typedef enum zoo_kind {
    ZOO_SPHERE,
    ZOO_CAPSULE,
    ZOO_BOX,
    ZOO_ROUNDED_BOX,
    ZOO_HULL,
    ZOO_ROUNDED_HULL,
    ZOO_FLAT_HULL,
    ZOO_CYLINDER,
    ZOO_ROUNDED_CYLINDER,
    ZOO_CONE,
    ZOO_TAPERED_CYLINDER,
    ZOO_TAPERED_CAPSULE,
    ZOO_ELLIPSOID,
    ZOO_SCALED_HULL,
    ZOO_COMPOUND, /* with a removed and a disabled child */
    ZOO_SCALED_COMPOUND,
    ZOO_MOVERS, /* those before it can meet those after */
    ZOO_PLANE = ZOO_MOVERS,
    ZOO_MESH,
    ZOO_HEIGHT_FIELD,
    ZOO_SCALED_PLANE,
    ZOO_SCALED_MESH,
    ZOO_SCALED_HEIGHT_FIELD,
    ZOO_KINDS
} zoo_kind;

/* A mover is about a metre wide, around its origin. A ground is bumpy within 0.2 of y = 0, and
 * covers x and z from 0 to 8. The caller releases it. */
slc_shape *zoo_shape(zoo_kind kind);

/* It takes over the reference to `shape`. */
slc_shape *new_scaled(slc_shape *shape, slc_vec3 scale);

/* A closed mesh of the box from `low` to `high`; or the first `triangle_count` of its 12. */
slc_shape *new_box_mesh(slc_vec3 low, slc_vec3 high, uint32_t triangle_count);

/* Folds in the bits of a shape's bounds, outline, and distances to a ball in several places. */
uint64_t shape_fingerprint(const slc_shape *shape);

/* Fails unless the result has this code and names this argument. */
#define assert_refused(call, wanted, field)                                                        \
    do {                                                                                           \
        const slc_result refusal_ = (call);                                                        \
        assert_code(refusal_, wanted);                                                             \
        cr_assert_str_eq(refusal_.argument, field, "it named %s", refusal_.argument);              \
    } while (0)

#endif
