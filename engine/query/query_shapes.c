/* Tests of two shapes without a world: distance, penetration and time of impact. */
#include "base/platform/float_mode.h"
#include "base/validate.h"
#include "engine/query/query.h"
#include "engine/query/query_parts.h"

typedef struct shape_trial {
    const slc_shape_test *test;
    slc_shape_part a, b;
    const slc_shape_part *leaf_a;
    /* For the time of impact, `b` stands still and `a` takes this path. */
    slc_cast_path path;
    float path_length;
    float reach; /* leaves that are farther apart than this do not matter */
    slc_shape_test_result best;
} shape_trial;

/* ---- Checking ---- */

static bool is_convex_leaf(const slc_shape_part *leaf, void *context) {
    (void)context;
    return shape_is_convex(leaf->shape);
}

static bool is_all_convex(const slc_shape *shape) {
    const slc_part_search everywhere =
        slc_part_search_in(world_bounds_inflate((slc_bounds){0}, LONGEST_CAST));
    return slc_parts_visit_leaves(&(slc_shape_part){.shape = shape}, &everywhere, is_convex_leaf,
                                  NULL);
}

static slc_result validate_side(const slc_shape *shape, const slc_pose *pose,
                                const char *shape_name, const char *pose_name) {
    if (!shape) {
        return result_null(shape_name);
    }
    SLC_TRY(slc_validate_position(pose->position, pose_name));
    return slc_validate_rotation(pose->rotation, pose_name);
}

slc_result slc_shape_test_validate(const slc_shape_test *test) {
    if ((uint32_t)test->kind > SLC_TEST_TIME_OF_IMPACT) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "kind", "is not a kind of test");
    }
    SLC_TRY(validate_side(test->shape_a, &test->pose_a, "shape_a", "pose_a"));
    SLC_TRY(validate_side(test->shape_b, &test->pose_b, "shape_b", "pose_b"));
    if (test->kind == SLC_TEST_TIME_OF_IMPACT) {
        SLC_TRY(slc_validate_vector(test->displacement_a, "displacement_a"));
        SLC_TRY(slc_validate_vector(test->displacement_b, "displacement_b"));
        SLC_TRY(slc_validate_vector(test->turn_a, "turn_a"));
        SLC_TRY(slc_validate_vector(test->turn_b, "turn_b"));
        SLC_TRY(slc_query_validate_gaps(test->skin, test->tolerance));
    }
    if (shape_is_convex(test->shape_a) || is_all_convex(test->shape_b) ||
        is_all_convex(test->shape_a)) {
        return result_ok();
    }
    return result_error(SLC_ERROR_UNSUPPORTED, "shape_b",
                        "has a plane, mesh or height field, and so has shape_a");
}

/* ---- One pair of leaves ---- */

static void keep_if_best(shape_trial *trial, const slc_shape_part *leaf_b,
                         slc_shape_test_result found) {
    const slc_shape_test_result *best = &trial->best;
    found.found = true;
    found.sub_shape_a = trial->leaf_a->sub_shape;
    found.sub_shape_b = leaf_b->sub_shape;
    if (!best->found || found.time < best->time ||
        (found.time == best->time && found.distance < best->distance)) {
        trial->best = found;
    }
}

static bool measure_leaves(const slc_shape_part *leaf_b, void *context) {
    shape_trial *trial = context;
    const slc_posed_shape a = part_posed(trial->leaf_a), b = part_posed(leaf_b);
    slc_closest_points closest;
    if (slc_geometry_closest(&a, &b, trial->reach, &closest)) {
        keep_if_best(trial, leaf_b,
                     (slc_shape_test_result){.distance = closest.distance,
                                             .on_a = closest.on_a,
                                             .on_b = closest.on_b,
                                             .normal = closest.normal,
                                             .triangle = closest.triangle});
        trial->reach = max_f(trial->best.distance, 0);
    }
    return true;
}

static bool sweep_leaves(const slc_shape_part *leaf_b, void *context) {
    shape_trial *trial = context;
    const slc_posed_shape a = part_posed(trial->leaf_a), b = part_posed(leaf_b);
    slc_cast_hit hit;
    /* With no relative motion the direction is arbitrary, and only an overlap counts. */
    if (slc_geometry_sweep(&b, &a, &trial->path, &hit) &&
        (trial->path_length > 0 || hit.started_inside)) {
        float time = hit.distance > 0 ? min_f(hit.distance / trial->path_length, 1) : 0;
        slc_position on_b = position_along(hit.position, trial->test->displacement_b, time);
        keep_if_best(trial, leaf_b,
                     (slc_shape_test_result){.time = time,
                                             .distance = hit.gap,
                                             .on_a = position_along(on_b, hit.normal, hit.gap),
                                             .on_b = on_b,
                                             .normal = v3_negate(hit.normal),
                                             .triangle = hit.triangle});
        trial->path.length = hit.distance;
    }
    return true;
}

/* ---- All pairs ---- */

/* Where the leaves that could meet `part` are, as it moves along `direction`. */
static slc_part_search search_near(const shape_trial *trial, const slc_shape_part *part,
                                   slc_vec3 direction) {
    if (trial->test->kind != SLC_TEST_TIME_OF_IMPACT) {
        return slc_part_search_near(slc_part_get_bounds(part, SLC_DEFAULT_TOLERANCE),
                                    &trial->reach);
    }
    return slc_part_search_along(slc_part_get_bounds(part, trial->reach + SLC_DEFAULT_TOLERANCE),
                                 direction, trial->path.length);
}

static bool test_leaf_of_a(const slc_shape_part *leaf_a, void *context) {
    shape_trial *trial = context;
    trial->leaf_a = leaf_a;
    const slc_part_search search = search_near(trial, leaf_a, trial->path.direction);
    bool sweeps = trial->test->kind == SLC_TEST_TIME_OF_IMPACT;
    return slc_parts_visit_leaves(&trial->b, &search, sweeps ? sweep_leaves : measure_leaves,
                                  trial);
}

void slc_shape_test_run(const slc_shape_test *test, slc_shape_test_result *result) {
    if (test->kind == SLC_TEST_TIME_OF_IMPACT &&
        !(v3_is_zero(test->turn_a) && v3_is_zero(test->turn_b))) {
        slc_shape_test_turning(test, result);
        return;
    }
    shape_trial trial = {.test = test,
                         .a = {.shape = test->shape_a, .pose = test->pose_a},
                         .b = {.shape = test->shape_b, .pose = test->pose_b},
                         .reach = test->kind == SLC_TEST_DISTANCE ? LONGEST_CAST : 0};
    if (test->kind == SLC_TEST_TIME_OF_IMPACT) {
        slc_vec3 relative = v3_sub(test->displacement_a, test->displacement_b);
        trial.path.direction =
            v3_is_zero(relative) ? v3(1, 0, 0) : cast_direction(relative, &trial.path_length);
        trial.path.length = trial.path_length;
        trial.reach = trial.path.skin = test->skin;
        trial.path.tolerance = value_or_default(test->tolerance, SLC_DEFAULT_TOLERANCE);
        trial.path.back_faces = test->back_faces;
    }
    const slc_part_search search = search_near(&trial, &trial.b, v3_negate(trial.path.direction));
    slc_parts_visit_leaves(&trial.a, &search, test_leaf_of_a, &trial);
    *result = trial.best;
}

slc_result slc_shapes_test(const slc_shape_test *test, slc_shape_test_result *result) {
    SLC_REQUIRE(test);
    SLC_REQUIRE(result);
    float_mode host = float_mode_enter();
    slc_result checked = slc_shape_test_validate(test);
    if (!slc_failed(checked)) {
        slc_shape_test_run(test, result);
    }
    float_mode_leave(host);
    return checked;
}
