/* The time of impact of two shapes that turn as they move, by conservative advancement: they cannot
 * meet before their distance has been used up at the greatest speed that could close it.
 *
 * Their distance may fall and rise many times, so unlike a sweep this does not aim at the skin. It
 * aims a tolerance deeper, which passes all that only touches and keeps every step a finite size.
 * Once that depth is reached, bisection finds the moment at which the skin was crossed. */
#include "base/trigonometry.h"
#include "engine/query/query.h"
#include "geometry/core/shape.h"

/* The tolerance is raised to this share of the longest way, which bounds the number of steps. */
#define LEAST_TOLERANCE_SHARE 0x1p-14f
#define BISECTIONS 24u

static slc_pose pose_at(slc_pose start, slc_vec3 displacement, slc_vec3 turn, float time) {
    const float angle = v3_length(turn);
    if (angle > 0) {
        const sine_cosine half = sine_cosine_of((double)angle * time / 2);
        const slc_vec3 axis = v3_scale(turn, half.sine / angle);
        start.rotation =
            quat_multiply((slc_quat){axis.x, axis.y, axis.z, half.cosine}, start.rotation);
    }
    start.position = position_along(start.position, displacement, time);
    return start;
}

static slc_shape_test_result measure_at(const slc_shape_test *test, float time) {
    const slc_shape_test still = {
        SLC_TEST_DISTANCE, test->shape_a, test->shape_b,
        pose_at(test->pose_a, test->displacement_a, test->turn_a, time),
        .pose_b = pose_at(test->pose_b, test->displacement_b, test->turn_b, time)};
    slc_shape_test_result apart;
    slc_shape_test_run(&still, &apart);
    apart.time = time;
    return apart;
}

/* How far from its origin a shape has a point that turning moves. A radius moves none. */
static float arm_of(const slc_shape *shape) {
    return v3_length(shape->centre) + shape->reach - (shape_is_convex(shape) ? shape->radius : 0);
}

/* A plane has no end, but only its points near the other shape matter. */
static float arm_near(const slc_shape *shape, const slc_shape *other, float farthest) {
    return min_f(arm_of(shape), farthest + v3_length(other->centre) + other->reach);
}

/* The most that their distance can shrink in unit time. Two convex shapes cannot meet until a plane
 * between them is reached, so with its `normal` only the motion along that counts. */
static float closing_speed(const slc_shape_test *test, const slc_vec3 *normal) {
    const slc_vec3 relative = v3_sub(test->displacement_a, test->displacement_b);
    const float farthest =
        v3_length(position_offset(test->pose_a.position, test->pose_b.position)) +
        v3_length(relative) + test->skin;
    const float turn_a = v3_length(normal ? v3_cross(test->turn_a, *normal) : test->turn_a);
    const float turn_b = v3_length(normal ? v3_cross(test->turn_b, *normal) : test->turn_b);
    return (normal ? v3_dot(relative, *normal) : v3_length(relative)) +
           turn_a * arm_near(test->shape_a, test->shape_b, farthest) +
           turn_b * arm_near(test->shape_b, test->shape_a, farthest);
}

static bool has_plane_between(const slc_shape *shape, slc_vec3 turn) {
    return shape_is_convex(shape) || (shape->family == FAMILY_PLANE && v3_is_zero(turn));
}

/* A tolerance as large as a shape would let it pass through a triangle. */
static float depth_allowed(const slc_shape *shape) {
    const float thickness = -v3_largest(v3_negate(bounds_size(shape->local_bounds)));
    return shape_is_surface(shape) ? INFINITY : thickness / 20;
}

/* `clear` is at least `level` apart, and at time `crossed` they are nearer. */
static slc_shape_test_result find_crossing(const slc_shape_test *test, slc_shape_test_result clear,
                                           float crossed, float level) {
    for (uint32_t round = 0; round < BISECTIONS; round++) {
        const slc_shape_test_result middle = measure_at(test, (clear.time + crossed) / 2);
        if (middle.distance >= level) {
            clear = middle;
        } else {
            crossed = middle.time;
        }
    }
    return clear;
}

void slc_shape_test_turning(const slc_shape_test *test, slc_shape_test_result *result) {
    slc_shape_test_result now = measure_at(test, 0), clear = now;
    float tolerance = value_or_default(test->tolerance, SLC_DEFAULT_TOLERANCE);
    if (!now.found || now.distance < -tolerance) {
        *result = now;
        return;
    }
    tolerance = min_f(tolerance, min_f(depth_allowed(test->shape_a), depth_allowed(test->shape_b)));
    tolerance = max_f(tolerance, LEAST_TOLERANCE_SHARE * closing_speed(test, NULL));
    const float level = min_f(now.distance, test->skin), floor = level - tolerance;
    const bool has_plane = has_plane_between(test->shape_a, test->turn_a) &&
                           has_plane_between(test->shape_b, test->turn_b);
    float crossed = 0;
    while (now.distance > floor + tolerance / 2) {
        const float speed = closing_speed(test, has_plane ? &now.normal : NULL);
        if (now.distance - floor >= speed * (1 - now.time)) {
            *result = (slc_shape_test_result){0};
            return;
        }
        const bool was_clear = now.distance >= level;
        now = measure_at(test, now.time + (now.distance - floor) / speed);
        clear = now.distance >= level ? now : clear;
        crossed = was_clear ? now.time : crossed;
    }
    *result = find_crossing(test, clear, crossed, level);
}
