/* Short ways to make shapes. Each is the caller's to release. */
#ifndef SLUICE_TESTS_SUPPORT_SHAPES_H
#define SLUICE_TESTS_SUPPORT_SHAPES_H

#include "tests/support/check.h"

#include <sluice/shape.h>

static inline slc_shape *new_sphere(float radius) {
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_sphere(&(slc_sphere_desc){.radius = radius}, &shape));
    return shape;
}

static inline slc_shape *new_box(float x, float y, float z) {
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_box(&(slc_box_desc){.half_size = {x, y, z}}, &shape));
    return shape;
}

/* It takes over the references to the children's shapes. */
static inline slc_shape *new_compound(const slc_compound_child *children, uint32_t count) {
    slc_shape *shape = NULL;
    assert_ok(
        slc_shape_create_compound(&(slc_compound_desc){children, .child_count = count}, &shape));
    for (uint32_t i = 0; i < count; i++) {
        slc_shape_release(children[i].shape);
    }
    return shape;
}

#endif
