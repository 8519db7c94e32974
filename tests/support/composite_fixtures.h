/* Shapes to test with, and their triangles as plain lists for brute force. */
#ifndef SLUICE_TESTS_SUPPORT_COMPOSITE_FIXTURES_H
#define SLUICE_TESTS_SUPPORT_COMPOSITE_FIXTURES_H

#include "base/platform/compiler.h"
#include "geometry/convex/convex.h"
#include "tests/support/check.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

/* The sine of 0.1 degrees. */
#define TENTH_DEGREE 1.745e-3f

slc_shape *sphere_of(float radius);
slc_shape *capsule_of(float radius, float half_height);
slc_shape *box_of(float x, float y, float z);
slc_shape *compound_of(const slc_compound_child *children, uint32_t count);

/* A sphere, a capsule, a box and a hull, each about `size` in radius. */
#define CONVEX_KINDS 4u
slc_shape *convex_of(uint32_t kind, float size, rng *random);

typedef struct triangle_list {
    slc_vec3 *corners; /* three for each triangle; a hole's are all zero */
    uint32_t count;
} triangle_list;

/* The triangles that the public header promises for a height field. Free `corners`. */
triangle_list triangles_of(const slc_height_field_desc *desc);

/* No vertex is shared, so the mesh has to weld them. */
slc_shape *mesh_of(triangle_list list, const uint32_t *materials, bool two_sided);

/* The faces of a hull, moved by `offset`. Free `corners`. */
triangle_list triangles_of_hull(const slc_shape *hull, slc_vec3 offset);
slc_shape *hull_of_box(slc_vec3 half_size);
slc_shape *mesh_of_hull(const slc_shape *hull);

/* One terrain in three forms. */
typedef struct terrain {
    triangle_list list;
    slc_shape *forms[2]; /* a height field and a mesh */
} terrain;

terrain terrain_of(const slc_height_field_desc *desc);
terrain flat_terrain(uint32_t samples, float spacing);
terrain rough_terrain(rng *random); /* 12 by 9 metres, with holes and materials */
void terrain_free(terrain *ground);

typedef struct manifold_list {
    slc_raw_manifold items[256];
    uint32_t count;
} manifold_list;

/* Through the public seam. */
void collide(const slc_shape_pair *pair, manifold_list *found);
float deepest_of(const manifold_list *found);

/* The pose at which a point of the shape's own frame and a rotation in it are in the world. */
slc_pose pose_within(const slc_pose *outer, slc_vec3 position, slc_quat rotation);
slc_vec3 rotated(slc_quat rotation, slc_vec3 v);
slc_vec3 unit(slc_vec3 v);
slc_quat turn_about(slc_vec3 axis, float radians);
float distance_between(slc_vec3 a, slc_vec3 b);

/* The body raised or lowered until its lowest point is at `height`. */
slc_pose resting_at(const slc_shape *body, slc_pose pose, float height);

#endif
