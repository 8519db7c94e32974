/* Makes the test shapes, and answers for them by brute force. */
#include "tests/geometry/convex/fixtures.h"

#include <string.h>

solid make_sphere(float radius) {
    solid made = {.radius = radius, .corner_count = 1};
    assert_ok(
        slc_shape_create_sphere(&(slc_sphere_desc){.radius = radius, .material = 1}, &made.shape));
    return made;
}

solid make_capsule(float radius, float half_height) {
    solid made = {.radius = radius,
                  .corner_count = 2,
                  .corners = {{0, half_height, 0}, {0, -half_height, 0}}};
    slc_capsule_desc desc = {.radius = radius, .half_height = half_height, .material = 2};
    assert_ok(slc_shape_create_capsule(&desc, &made.shape));
    return made;
}

static solid box_corners(slc_vec3 half_size) {
    solid made = {.corner_count = 8};
    for (uint32_t i = 0; i < 8; i++) {
        made.corners[i] = box_corner(half_size, i);
    }
    return made;
}

solid make_box(slc_vec3 half_size) {
    solid made = box_corners(half_size);
    assert_ok(
        slc_shape_create_box(&(slc_box_desc){.half_size = half_size, .material = 3}, &made.shape));
    return made;
}

solid make_hull(const slc_vec3 *points, uint32_t count) {
    solid made = {.corner_count = count};
    memcpy(made.corners, points, count * sizeof *points);
    slc_hull_desc desc = {.points = points, .point_count = count, .material = 4};
    assert_ok(slc_shape_create_hull(&desc, &made.shape));
    return made;
}

solid make_hull_box(slc_vec3 half_size) {
    solid corners = box_corners(half_size);
    return make_hull(corners.corners, 8);
}

/* Where corners tie it gives the middle of their edge or face, as a host's may. */
static slc_vec3 farthest_of_box(const slc_shape_question *question, const void *data) {
    const slc_vec3 *half = data, d = question->direction;
    return v3(half->x * (float)((d.x > 0) - (d.x < 0)), half->y * (float)((d.y > 0) - (d.y < 0)),
              half->z * (float)((d.z > 0) - (d.z < 0)));
}

solid make_custom_box(slc_vec3 half_size) {
    solid made = box_corners(half_size);
    slc_custom_shape_desc desc = {
        .support = farthest_of_box, .data = &half_size, .data_size = sizeof half_size};
    assert_ok(slc_shape_create_custom(&desc, &made.shape));
    return made;
}

static slc_vec3 farthest_of_four(const slc_shape_question *question, const void *data) {
    const slc_vec3 direction = question->direction;
    const slc_vec3 *corners = data;
    uint32_t best = 0;
    for (uint32_t i = 1; i < 4; i++) {
        best = v3_dot(corners[i], direction) > v3_dot(corners[best], direction) ? i : best;
    }
    return corners[best];
}

static solid make_custom(slc_vec3 size, float radius) {
    solid made = {.radius = radius,
                  .corner_count = 4,
                  .corners = {{0, 0, 0}, {size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}}};
    slc_custom_shape_desc desc = {.support = farthest_of_four,
                                  .data = made.corners,
                                  .data_size = 4 * sizeof(slc_vec3),
                                  .radius = radius,
                                  .material = 5};
    assert_ok(slc_shape_create_custom(&desc, &made.shape));
    return made;
}

static solid make_sized(solid_kind kind, slc_vec3 size) {
    switch (kind) {
    case SOLID_SPHERE:
        return make_sphere(size.x);
    case SOLID_CAPSULE:
        return make_capsule(size.x, size.y);
    case SOLID_BOX:
        return make_box(size);
    case SOLID_HULL:
        return make_hull_box(size);
    default:
        return make_custom(size, size.x > 0.5f ? 0.25f : 0);
    }
}

solid random_solid(rng *random, solid_kind kind, float reach) {
    slc_vec3 cloud[MAX_CORNERS];
    for (uint32_t i = 0; i < MAX_CORNERS; i++) {
        cloud[i] = rng_vector(random, -0.7f, 0.9f);
    }
    solid made = kind == SOLID_HULL ? make_hull(cloud, 4 + rng_below(random, MAX_CORNERS - 3))
                                    : make_sized(kind, rng_vector(random, 0.1f, 0.8f));
    made.pose.position = rng_vector(random, -reach, reach);
    made.pose.rotation = rng_rotation(random);
    return made;
}

static slc_vec3 random_quarters(rng *random, int low, uint32_t choices) {
    float xyz[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        xyz[axis] = 0.25f * (float)(low + (int)rng_below(random, choices));
    }
    return v3_from_array(xyz);
}

solid gridded_solid(rng *random, solid_kind kind) {
    static const slc_quat turns[6] = {{0, 0, 0, 0},
                                      {0, 0, 0, 1},
                                      {1, 0, 0, 0},
                                      {0.5f, 0.5f, 0.5f, 0.5f},
                                      {0, 0, 0.70710678f, 0.70710678f},
                                      {0, 0.70710678f, 0, 0.70710678f}};
    solid made = make_sized(kind, random_quarters(random, 1, 3));
    made.pose.position = random_quarters(random, -2, 5);
    made.pose.rotation = turns[rng_below(random, 6)];
    return made;
}

/* ---- Brute force ---- */

typedef struct cloud {
    uint32_t count;
    d3 points[MAX_CORNERS];
} cloud;

static cloud world_corners(const solid *body) {
    slc_quat q = quat_or_identity(body->pose.rotation);
    d3 axis = {q.x, q.y, q.z};
    double scale = 2 / (d3_length_squared(axis) + (double)q.w * q.w);
    cloud world = {.count = body->corner_count};
    for (uint32_t i = 0; i < world.count; i++) {
        d3 local = d3_from(body->corners[i]);
        d3 swing = d3_cross(axis, d3_add_scaled(d3_cross(axis, local), local, q.w));
        world.points[i] = d3_add(d3_from(body->pose.position), d3_add_scaled(local, swing, scale));
    }
    return world;
}

static double cloud_reach(const cloud *corners, d3 direction) {
    double reach = -INFINITY;
    for (uint32_t i = 0; i < corners->count; i++) {
        reach = max_d(reach, d3_dot(corners->points[i], direction));
    }
    return reach;
}

double solid_reach(const solid *body, d3 direction) {
    cloud corners = world_corners(body);
    return cloud_reach(&corners, direction) + body->radius;
}

double gap_along_normal(const solid *a, const solid *b, slc_vec3 normal) {
    return -(solid_reach(a, d3_from(normal)) + solid_reach(b, d3_from(v3_negate(normal))));
}

static double gap_along(const cloud *a, const cloud *b, d3 direction) {
    d3 unit = d3_unit(direction), back = d3_scale(unit, -1);
    return -min_d(cloud_reach(a, unit) + cloud_reach(b, back),
                  cloud_reach(a, back) + cloud_reach(b, unit));
}

/* Every direction in which an edge or a face of a could be nearest to b. */
static double widest_gap(const cloud *a, const cloud *b) {
    double gap = -INFINITY;
    for (uint32_t i = 0; i < a->count; i++) {
        for (uint32_t k = 0; k < b->count; k++) {
            gap = max_d(gap, gap_along(a, b, d3_sub(b->points[k], a->points[i])));
        }
        for (uint32_t j = 0; j < i; j++) {
            d3 edge = d3_sub(a->points[j], a->points[i]);
            gap = max_d(gap, gap_along(a, b, d3_perpendicular(edge)));
            for (uint32_t k = 0; k < j; k++) {
                gap =
                    max_d(gap, gap_along(a, b, d3_cross(edge, d3_sub(a->points[k], a->points[i]))));
            }
            for (uint32_t k = 0; k < b->count; k++) {
                d3 offset = d3_sub(b->points[k], a->points[i]);
                gap = max_d(gap, gap_along(a, b, d3_cross(edge, d3_cross(edge, offset))));
                for (uint32_t m = 0; m < k; m++) {
                    gap = max_d(
                        gap, gap_along(a, b, d3_cross(edge, d3_sub(b->points[m], b->points[k]))));
                }
            }
        }
    }
    return gap;
}

double true_distance(const solid *a, const solid *b) {
    cloud first = world_corners(a), second = world_corners(b);
    return max_d(widest_gap(&first, &second), widest_gap(&second, &first)) - a->radius - b->radius;
}

double true_distance_to_point(const solid *body, slc_vec3 point) {
    return true_distance(body, &(solid){.pose.position = point, .corner_count = 1});
}

/* ---- The seam ---- */

static void keep_manifold(const slc_narrowphase_batch *batch, uint32_t pair,
                          const slc_raw_manifold *manifold) {
    outcome *found = (outcome *)batch->sink + pair;
    found->manifold_count++;
    found->manifold = *manifold;
}

static void count_refusal(const slc_narrowphase_batch *batch, uint32_t pair) {
    ((outcome *)batch->sink)[pair].refusals++;
}

outcome collide_pair(slc_shape_pair pair) {
    outcome found = {0};
    slc_narrowphase_batch batch = {.type_a = pair.shape_a->type,
                                   .type_b = pair.shape_b->type,
                                   .pairs = &pair,
                                   .pair_count = 1,
                                   .emit = keep_manifold,
                                   .refuse = count_refusal,
                                   .sink = &found};
    slc_narrowphase_collide(&batch, NULL);
    return found;
}

outcome collide(const solid *a, const solid *b, float max_distance) {
    return collide_pair(
        (slc_shape_pair){a->shape, b->shape, a->pose, b->pose, max_distance, false});
}
