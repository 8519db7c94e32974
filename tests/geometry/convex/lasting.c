/* A pair that lives long in one world, held against what is true of its poses at every step. */
#include "geometry/primitives/hull.h"
#include "tests/geometry/convex/aligned.h"

#include <sluice/sluice.h>

#define STEPS 24u

TestSuite(lasting, .timeout = 240);

typedef enum motion_kind {
    DRIFT,
    TURN,
    JITTER,
    MOTION_KINDS
} motion_kind;

typedef struct lasting_pair {
    solid bodies[2];
    slc_body handles[2];
    slc_world *world;
    float margin;
    double tolerance, rounding;
    uint64_t rungs[SLC_RUNG_COUNT];
} lasting_pair;

static slc_world *world_of(const lasting_pair *pair, float tolerance, slc_body handles[2]) {
    slc_world *world;
    assert_ok(slc_world_create(
        &(slc_world_desc){.margin = pair->margin, .contact_tolerance = tolerance}, &world));
    for (uint32_t i = 0; i < 2; i++) {
        const slc_pose *pose = &pair->bodies[i].pose;
        const slc_body_desc desc = {pair->bodies[i].shape, pose->position, pose->rotation,
                                    .layer = 0};
        assert_ok(slc_body_add(world, &desc, &handles[i]));
    }
    assert_ok(slc_world_step(world));
    return world;
}

static double distance_now(const lasting_pair *pair) {
    const slc_posed_shape a = posed(&pair->bodies[0]), b = posed(&pair->bodies[1]);
    slc_closest_points found;
    cr_assert(slc_geometry_closest(&a, &b, INFINITY, &found));
    return found.distance;
}

/* The far end of a tilted capsule is measured along the normal, a little inside it. */
static void check_on_surface(const lasting_pair *pair, const solid *body, slc_position point) {
    assert_near(true_distance_to_point(body, as_vector(point)), -body->radius / 2,
                body->radius / 2 + pair->tolerance);
}

static void check_step(lasting_pair *pair, bool checks_points) {
    const double distance = distance_now(pair);
    const slc_contact_list contacts = slc_world_get_contacts(pair->world);
    slc_statistics statistics;
    assert_ok(slc_world_get_statistics(pair->world, &statistics));
    for (uint32_t rung = 0; rung < SLC_RUNG_COUNT; rung++) {
        pair->rungs[rung] += statistics.rungs[rung];
    }
    if (fabs(distance - pair->margin) > pair->rounding) {
        slc_body handles[2];
        slc_world *fresh = world_of(pair, 0, handles);
        assert_near(contacts.count, slc_world_get_contacts(fresh).count, 0);
        assert_near(contacts.count, distance < pair->margin, 0);
        slc_world_destroy(fresh);
    }
    if (contacts.count == 0) {
        return;
    }
    const slc_manifold *manifold = contacts.items->manifolds;
    double least = INFINITY;
    assert_near(v3_length(manifold->normal), 1, 1e-5);
    for (const slc_contact_point *p = manifold->points;
         p < manifold->points + manifold->point_count; p++) {
        least = min_d(least, p->distance);
        cr_assert(p->distance <= pair->margin + pair->rounding);
        assert_same_place(v3_scale(manifold->normal, p->distance),
                          position_offset(p->on_a, p->on_b), pair->rounding);
        if (checks_points) {
            check_on_surface(pair, &pair->bodies[0], p->on_a);
            check_on_surface(pair, &pair->bodies[1], p->on_b);
        }
    }
    assert_near(least, distance, pair->tolerance);
}

/* Each step moves a point of one body by up to `stride`. */
static void live(lasting_pair *pair, motion_kind motion, float stride, rng *random) {
    pair->world = world_of(pair, 0, pair->handles);
    const uint32_t mover = rng_below(random, 2);
    solid *body = &pair->bodies[mover];
    const slc_pose start = body->pose;
    const float angle = stride / (body->shape->reach + v3_length(body->shape->centre));
    slc_vec3 way = random_direction(random);
    for (uint32_t step = 1; step <= STEPS; step++) {
        const float count = motion == JITTER ? 1 : (float)step;
        way = motion == JITTER ? random_direction(random) : way;
        if (motion != TURN) {
            body->pose.position = position_add(start.position, v3_scale(way, stride * count));
        }
        if (motion != DRIFT) {
            body->pose.rotation = quat_multiply(turn_about(way, angle * count), start.rotation);
        }
        assert_ok(slc_bodies_stage_poses(
            pair->world, &(slc_pose_batch){&pair->handles[mover], 1, &body->pose.position,
                                           .rotations = &body->pose.rotation}));
        assert_ok(slc_world_step(pair->world));
        check_step(pair, step % 8 == 0 && body->corner_count > 0);
    }
    slc_world_destroy(pair->world);
}

Test(lasting, aligned_pairs_of_every_size_under_drift_turning_and_jitter) {
    rng random = {1};
    for (proportions sizes = ORDINARY; sizes < PROPORTION_COUNT; sizes++) {
        lasting_pair pair = {0};
        for (uint32_t round = 0; round < 60 + effort(500); round++) {
            const aligned_pair made = make_aligned_pair(round, sizes);
            const float allowed = min_f(8e-4f, 0.02f * made.thickness);
            pair.bodies[0] = made.a;
            pair.bodies[1] = made.b;
            pair.margin = rng_below(&random, 3) ? 0.08f * made.thickness : 0;
            pair.rounding = made.rounding;
            pair.tolerance = allowed + made.rounding;
            live(&pair, (motion_kind)rng_below(&random, MOTION_KINDS),
                 allowed * powf(10, rng_float(&random, -1.5f, 1)), &random);
            release_aligned_pair(&made);
        }
        cr_assert(pair.rungs[SLC_RUNG_REUSED] > 0);
        cr_assert(pair.rungs[SLC_RUNG_RESUMED] > 0);
    }
}

/* A capsule lies across the tip of a needle 200 m long, whose edges are seen end on. */
Test(lasting, the_tip_of_a_needle) {
    rng random = {5};
    const aligned_pair made = make_aligned_pair(3589, LONG);
    for (uint32_t round = 0; round < 30; round++) {
        lasting_pair pair = {{made.a, made.b}, .margin = 0.02f, .rounding = made.rounding};
        pair.tolerance = 8e-4 + made.rounding;
        live(&pair, TURN, 1e-4f, &random);
    }
    release_aligned_pair(&made);
}

/* Sets b this far from a, wherever it was. */
static void bring_to(lasting_pair *pair, float distance) {
    const slc_posed_shape a = posed(&pair->bodies[0]), b = posed(&pair->bodies[1]);
    slc_closest_points found;
    cr_assert(slc_geometry_closest(&a, &b, INFINITY, &found));
    slc_position *place = &pair->bodies[1].pose.position;
    *place = position_add(*place, v3_scale(found.normal, distance - found.distance));
}

Test(lasting, random_pairs_that_touch_part_and_sink) {
    rng random = {2};
    lasting_pair pair = {.margin = 0.02f, .rounding = 2e-5, .tolerance = 8e-4};
    for (uint32_t round = 0; round < 80 + effort(800); round++) {
        pair.bodies[0] = random_solid(&random, (solid_kind)(round % 4), 1);
        pair.bodies[1] = random_solid(&random, (solid_kind)(round / 4 % 4), 1);
        bring_to(&pair, rng_float(&random, -0.05f, 0.05f));
        live(&pair, (motion_kind)rng_below(&random, MOTION_KINDS),
             powf(10, rng_float(&random, -4.5f, -1.5f)), &random);
        slc_shape_release(pair.bodies[0].shape);
        slc_shape_release(pair.bodies[1].shape);
    }
    cr_assert(pair.rungs[SLC_RUNG_STILL_APART] > 0);
    cr_assert(pair.rungs[SLC_RUNG_REUSED] > 0);
    /* The search in doubles would hide any fault of the wide ones, at many times their cost. */
    cr_assert(100 * pair.rungs[SLC_RUNG_GENERAL] < pair.rungs[SLC_RUNG_RESUMED], "%u of %u",
              (uint32_t)pair.rungs[SLC_RUNG_GENERAL], (uint32_t)pair.rungs[SLC_RUNG_RESUMED]);
}

/* ---- Hulls of many corners ---- */

static solid round_hull(rng *random, uint32_t count, slc_vec3 *points) {
    for (uint32_t i = 0; i < count; i++) {
        points[i] = v3_mul(random_direction(random), v3(0.6f, 0.3f, 0.5f));
    }
    solid hull = {.pose.rotation = rng_rotation(random)};
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = count}, &hull.shape));
    return hull;
}

Test(lasting, climbing_finds_what_a_scan_of_every_corner_finds) {
    static slc_vec3 points[1500];
    rng random = {3};
    for (uint32_t count = 200; count <= 1500; count += 650) {
        const solid made = round_hull(&random, count, points);
        const hull_shape *hull = as_hull(made.shape);
        cr_assert(hull->climb_cells > 0);
        for (uint32_t round = 0; round < effort(2000); round++) {
            const slc_vec3 direction =
                round < 6 ? box_face_normal(round) : random_direction(&random);
            float farthest = -INFINITY;
            for (uint32_t i = 0; i < count; i++) {
                farthest = max_f(farthest, v3_dot(points[i], direction));
            }
            assert_near(v3_dot(hull_support(hull, direction), direction), farthest, 1e-5);
        }
        slc_shape_release(made.shape);
    }
}

Test(lasting, hulls_of_any_size_keep_their_true_distance) {
    static const uint32_t counts[] = {16, 64, 256, 1500};
    static slc_vec3 points[1500];
    rng random = {4};
    solid hulls[4];
    for (uint32_t i = 0; i < 4; i++) {
        hulls[i] = round_hull(&random, counts[i], points);
    }
    lasting_pair pair = {.margin = 0.02f, .rounding = 2e-5, .tolerance = 8e-4};
    for (uint32_t round = 0; round < 176; round++) {
        for (uint32_t side = 0; side < 2; side++) {
            pair.bodies[side] = hulls[(side ? round / 4 : round) % 4];
            pair.bodies[side].pose =
                (slc_pose){as_position(rng_vector(&random, -1, 1)), rng_rotation(&random)};
        }
        bring_to(&pair, rng_float(&random, -0.05f, 0.03f));
        live(&pair, (motion_kind)rng_below(&random, MOTION_KINDS), 0.002f, &random);
    }
    cr_assert(20 * pair.rungs[SLC_RUNG_GENERAL] < pair.rungs[SLC_RUNG_RESUMED], "%u of %u",
              (uint32_t)pair.rungs[SLC_RUNG_GENERAL], (uint32_t)pair.rungs[SLC_RUNG_RESUMED]);
    for (uint32_t i = 0; i < 4; i++) {
        slc_shape_release(hulls[i].shape);
    }
}
