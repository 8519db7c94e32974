/* Round shapes get the manifolds on which a solver can rest them. */
#include "tests/geometry/solids/forms.h"

#define SUNK 0.002f

TestSuite(resting, .timeout = 120);

typedef struct stance {
    zoo_kind kind;
    float tilt; /* about z */
    uint32_t point_count;
} stance;

/* Each has its top at y = 0 around x = z = 3. */
static slc_shape *make_floor(uint32_t kind, slc_pose *pose) {
    slc_shape *shape = NULL;
    *pose = (slc_pose){.position = {3, -1, 3}};
    if (kind == 0) {
        return box_of(3, 1, 3);
    }
    if (kind == 1) {
        assert_ok(slc_shape_create_cylinder(&(slc_cylinder_desc){3, .half_height = 1}, &shape));
    } else if (kind == 2) {
        assert_ok(slc_shape_create_plane(&(slc_plane_desc){.offset = 1}, &shape));
    } else if (kind == 3) {
        shape = new_box_mesh(v3(-3, -1, -3), v3(3, 1, 3), 12);
    } else {
        static const float heights[81] = {0};
        *pose = (slc_pose){0};
        assert_ok(slc_shape_create_height_field(&(slc_height_field_desc){heights, 9, .count_z = 9},
                                                &shape));
    }
    return shape;
}

/* How far the points reach beyond `centre`, in the level direction where that is least. */
static float least_overhang(const slc_raw_manifold *manifold, slc_vec3 centre) {
    float least = INFINITY;
    for (uint32_t step = 0; step < 64; step++) {
        const slc_vec3 way = v3(cosf(0.1f * (float)step), 0, sinf(0.1f * (float)step));
        float most = -INFINITY;
        for (uint32_t i = 0; i < manifold->point_count; i++) {
            most = max_f(most, v3_dot(v3_sub(manifold->points[i].on_a, centre), way));
        }
        least = min_f(least, most);
    }
    return least;
}

static uint32_t feature_sum(const slc_raw_manifold *manifold) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        sum += manifold->points[i].feature;
    }
    return sum;
}

static void check_stance(const stance *held, uint32_t floor_kind, rng *random) {
    static manifold_list list;
    slc_shape_pair pair = {.shape_b = zoo_shape(held->kind), .max_distance = 0.01f};
    pair.shape_a = make_floor(floor_kind, &pair.pose_a);
    const slc_quat lying = quat_multiply(turn_about(v3(0, 1, 0), rng_float(random, 0, 6)),
                                         turn_about(v3(0, 0, 1), held->tilt));
    uint32_t features = 0;
    for (uint32_t tremor = 0; tremor < 20; tremor++) {
        const slc_quat turn = quat_multiply(turn_about(rng_vector(random, -1, 1), 2e-4f), lying);
        pair.pose_b = resting_at(pair.shape_b, (slc_pose){{3.3f, 0, 3.1f}, turn}, -SUNK);
        collide(&pair, &list);
        cr_assert_eq(list.count, 1, "shape %d on floor %u", held->kind, floor_kind);
        const slc_raw_manifold *manifold = &list.items[0];
        cr_assert_geq(manifold->point_count, held->point_count, "shape %d on floor %u", held->kind,
                      floor_kind);
        assert_close(manifold->normal.y, 1, 1e-6);
        assert_close(deepest_of(&list), -SUNK, 1e-4);
        if (held->point_count == 4) {
            const float overhang = least_overhang(manifold, pair.pose_b.position);
            cr_assert_gt(overhang, 0.05f, "shape %d on floor %u: %g", held->kind, floor_kind,
                         (double)overhang);
        }
        cr_assert_eq(feature_sum(manifold),
                     tremor && floor_kind < 3 ? features : feature_sum(manifold),
                     "shape %d on floor %u", held->kind, floor_kind);
        features = feature_sum(manifold);
    }
    slc_shape_release((slc_shape *)pair.shape_a);
    slc_shape_release((slc_shape *)pair.shape_b);
}

Test(resting, ends_and_sides_keep_their_points_through_tremors) {
    const float quarter = 1.57079633f;
    const stance stances[] = {{ZOO_CYLINDER, 0, 4},
                              {ZOO_CYLINDER, 2 * quarter, 4},
                              {ZOO_CYLINDER, quarter, 2},
                              {ZOO_ROUNDED_CYLINDER, 0, 4},
                              {ZOO_ROUNDED_CYLINDER, quarter, 2},
                              {ZOO_ROUNDED_BOX, 0, 4},
                              {ZOO_CONE, 0, 4},
                              {ZOO_CONE, quarter + atanf(0.5f / 1.2f), 2},
                              {ZOO_TAPERED_CYLINDER, 0, 4},
                              {ZOO_TAPERED_CYLINDER, quarter - atanf(0.3f / 0.8f), 2},
                              {ZOO_TAPERED_CAPSULE, quarter + asinf(0.2f / 0.6f), 2}};
    rng random = {1};
    for (uint32_t i = 0; i < SLC_COUNT_OF(stances) * 5; i++) {
        check_stance(&stances[i / 5], i % 5, &random);
    }
}

Test(resting, logs_lie_along_each_other_on_two_points) {
    static manifold_list list;
    slc_shape *log = zoo_shape(ZOO_CYLINDER);
    for (uint32_t round = 0; round < effort(500); round++) {
        rng random = {round};
        const slc_pose first = {.rotation = rng_rotation(&random)};
        const float angle = rng_float(&random, 0, 6),
                    apart = 0.8f - rng_float(&random, -SUNK, 2 * SUNK);
        const slc_vec3 beside =
            v3(apart * cosf(angle), rng_float(&random, -0.4f, 0.4f), apart * sinf(angle));
        const slc_pose second =
            pose_within(&first, beside, turn_about(rng_vector(&random, -1, 1), 1e-3f));
        collide(&(slc_shape_pair){log, log, first, second, .max_distance = 0.01f}, &list);
        cr_assert_eq(list.count, 1);
        cr_assert_geq(list.items[0].point_count, 2, "round %u", round);
    }
    slc_shape_release(log);
}

Test(resting, every_mover_meets_every_shape_at_its_true_depth) {
    for (uint32_t round = 0; round < ZOO_MOVERS * ZOO_KINDS; round++) {
        rng random = {round};
        slc_shape *upper = zoo_shape(round % ZOO_MOVERS), *lower = zoo_shape(round / ZOO_MOVERS);
        const slc_position middle =
            round / ZOO_MOVERS < ZOO_MOVERS ? v3(0, 5, 0) : v3(3.3f, 5, 4.6f);
        slc_world *world = NULL;
        assert_ok(slc_world_create(&(slc_world_desc){0}, &world));
        slc_body body;
        assert_ok(slc_body_add(world, &(slc_body_desc){.shape = lower}, &body));
        slc_query query = {SLC_QUERY_SWEEP, .position = middle, .direction = {0, -1, 0},
                           .length = 10,    .shape = upper,     .rotation = rng_rotation(&random)};
        slc_query_result found = {0};
        assert_ok(slc_world_query(world, &query, &found));
        cr_assert(found.blocked, "round %u", round);
        const slc_hit hit = found.block;
        query.position =
            v3_add_scaled(v3_add_scaled(middle, query.direction, hit.distance), hit.normal, -SUNK);
        query.kind = SLC_QUERY_OVERLAP;
        query.mode = SLC_QUERY_MODE_ANY;
        assert_ok(slc_world_query(world, &query, &found));
        cr_assert(found.blocked, "round %u", round);
        assert_ok(slc_body_add(world,
                               &(slc_body_desc){.shape = upper,
                                                .position = query.position,
                                                .rotation = query.rotation},
                               &body));
        assert_ok(slc_world_step(world));
        const slc_contact_list contacts = slc_world_get_contacts(world);
        cr_assert_eq(contacts.count, 1, "round %u", round);
        float deepest = INFINITY;
        for (uint32_t i = 0; i < contacts.items[0].manifold_count; i++) {
            const slc_manifold *manifold = &contacts.items[0].manifolds[i];
            for (uint32_t j = 0; j < manifold->point_count; j++) {
                deepest = min_f(deepest, manifold->points[j].distance);
            }
        }
        cr_assert_float_eq(deepest, -SUNK, 1e-3f, "round %u: %g", round, (double)deepest);
        slc_world_destroy(world);
        slc_shape_release(upper);
        slc_shape_release(lower);
    }
}
