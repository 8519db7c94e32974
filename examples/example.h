/* What the examples share: giving up on an error or a wrong outcome, and two plain shapes. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <sluice/sluice.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(slc_result result) {
    if (slc_failed(result)) {
        char text[256];
        (void)fprintf(stderr, "%s\n", slc_result_format(result, text, sizeof text));
        exit(1);
    }
}

static inline void expect(bool condition, const char *claim) {
    (void)fprintf(condition ? stdout : stderr, "%s%s\n", condition ? "" : "untrue: ", claim);
    if (!condition) {
        exit(1);
    }
}

/* These add a body with a shape of its own, which the world keeps alive. */
static inline slc_body add_box(slc_world *world, slc_vec3 half_size, slc_body_desc desc) {
    slc_body body;
    check(slc_shape_create_box(&(slc_box_desc){.half_size = half_size}, &desc.shape));
    check(slc_body_add(world, &desc, &body));
    slc_shape_release(desc.shape);
    return body;
}

static inline slc_body add_ball(slc_world *world, float radius, slc_body_desc desc) {
    slc_body body;
    check(slc_shape_create_sphere(&(slc_sphere_desc){.radius = radius}, &desc.shape));
    check(slc_body_add(world, &desc, &body));
    slc_shape_release(desc.shape);
    return body;
}

static inline bool touching(const slc_world *world, slc_body a, slc_body b) {
    const slc_contact *contact;
    check(slc_world_find_contact(world, a, b, &contact));
    return contact != NULL;
}

#endif
