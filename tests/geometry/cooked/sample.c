/* A file of version 1 opens in every release. It holds one of each kind, and is never made again.
 */
#include "tests/geometry/cooked/files.h"

TestSuite(sample, .timeout = 60);

static const uint8_t version_1[] = {
#include "version-1.shape.inc"
};

static const uint8_t version_1_changes[] = {
#include "version-1-changes.shape.inc"
};

static slc_shape *open_sample(slc_shape_info *info) {
    slc_shape *shape = NULL;
    assert_ok(slc_shape_load(&(slc_load_desc){version_1, .size = sizeof version_1}, &shape));
    assert_ok(slc_shape_get_info(shape, info));
    cr_assert(info->compound.child_count == 22);
    return shape;
}

static slc_shape_info child_info(const slc_shape_info *whole, uint32_t index) {
    slc_shape_info info;
    assert_ok(slc_shape_get_info(whole->compound.children[index].shape, &info));
    return info;
}

Test(sample, its_numbers_are_where_they_were) {
    static const uint8_t types[22] = {0,  1,  2,  2, 3,  3, 3, 9, 9,  10, 11,
                                      12, 13, 13, 7, 13, 4, 5, 6, 13, 13, 13};
    slc_shape_info whole;
    slc_shape *shape = open_sample(&whole);
    for (uint32_t i = 0; i < 22; i++) {
        cr_assert(child_info(&whole, i).type == types[i], "child %u", i);
        cr_assert(whole.compound.children[i].position.x == (float)i, "child %u", i);
    }
    const float numbers[][2] = {{child_info(&whole, 0).sphere.radius, 0.5f},
                                {child_info(&whole, 1).capsule.half_height, 0.4f},
                                {child_info(&whole, 3).box.half_size.y, 0.3f},
                                {child_info(&whole, 3).box.rounding, 0.1f},
                                {(float)child_info(&whole, 4).hull.point_count, 10},
                                {(float)child_info(&whole, 4).hull.material, 9},
                                {child_info(&whole, 5).hull.rounding, 0.08f},
                                {child_info(&whole, 8).cylinder.rounding, 0.05f},
                                {child_info(&whole, 9).cone.half_height, 0.6f},
                                {child_info(&whole, 10).tapered_cylinder.top_radius, 0.5f},
                                {child_info(&whole, 11).tapered_capsule.top_radius, 0.2f},
                                {child_info(&whole, 13).scaled.scale.x, -1.2f},
                                {child_info(&whole, 16).plane.offset, 0.05f},
                                {(float)child_info(&whole, 17).mesh.triangle_count, 128},
                                {(float)child_info(&whole, 18).height_field.count_z, 9}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(numbers); i++) {
        cr_assert(numbers[i][0] == numbers[i][1], "number %u", i);
    }
    slc_compound_child child;
    assert_code(slc_shape_get_child(whole.compound.children[14].shape, 1, &child),
                SLC_ERROR_OUT_OF_RANGE);
    assert_ok(slc_shape_get_child(whole.compound.children[14].shape, 2, &child));
    cr_assert(child.user_data == 0x123456789Au);
    slc_shape_release(shape);
}

/* Its four grounds are one surface, stored in four ways. */
Test(sample, its_stored_trees_lead_to_its_triangles) {
    static const uint32_t grounds[] = {17, 18, 20, 21};
    slc_shape_info whole;
    slc_shape *shape = open_sample(&whole), *ball = new_sphere(1e-3f);
    const float *heights = child_info(&whole, 18).height_field.heights;
    for (uint32_t i = 0; i < 4 * 64; i++) {
        /* The centroid of the triangle of cell (x, z) that has the corner (x + 1, z). */
        const uint32_t x = i % 8, z = i / 8 % 8, at = 9 * z + x;
        const float height = (heights[at] + heights[at + 1] + heights[at + 10]) / 3;
        const slc_shape_test drop = {
            SLC_TEST_TIME_OF_IMPACT, whole.compound.children[grounds[i / 64]].shape, ball,
            .pose_b.position = {(float)x + 2.0f / 3, 1, (float)z + 1.0f / 3},
            .displacement_b = {0, -2, 0}};
        slc_shape_test_result found;
        assert_ok(slc_shapes_test(&drop, &found));
        cr_assert(found.found, "drop %u", i);
        cr_assert(fabsf((float)found.on_a.y - height) < 2e-3f, "drop %u", i);
        cr_assert(found.triangle / 2 == 8 * z + x, "drop %u", i);
    }
    slc_shape_release(ball);
    slc_shape_release(shape);
}

Test(sample, its_changes_dig_one_sample) {
    slc_shape_info whole, info;
    slc_shape *shape = open_sample(&whole), *dug = NULL;
    assert_ok(slc_shape_load(&(slc_load_desc){version_1_changes, .size = sizeof version_1_changes},
                             &dug));
    assert_ok(slc_shape_get_info(dug, &info));
    const float *before = child_info(&whole, 18).height_field.heights;
    for (uint32_t i = 0; i < 9 * 9; i++) {
        cr_assert(info.height_field.heights[i] == (i == 4 * 9 + 4 ? -1 : before[i]), "sample %u",
                  i);
    }
    slc_shape_release(dug);
    slc_shape_release(shape);
}
