/* An edited height field is the one that its samples would make, and costs only the rectangle. */
#include "geometry/triangles/triangles.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/counting_allocator.h"

#include <sluice/body.h>
#include <sluice/contact.h>
#include <stdlib.h>

TestSuite(field_edits, .timeout = 120);

enum {
    SIDE_X = 140,
    SIDE_Z = 35,
    CELLS = (SIDE_X - 1) * (SIDE_Z - 1)
};

typedef struct samples {
    float heights[SIDE_X * SIDE_Z];
    uint8_t holes[CELLS];
    uint32_t materials[CELLS];
} samples;

static slc_shape *field_of(const samples *from) {
    slc_shape *field;
    assert_ok(slc_shape_create_height_field(&(slc_height_field_desc){from->heights, SIDE_X, SIDE_Z,
                                                                     0.5f, 2, from->holes,
                                                                     .materials = from->materials},
                                            &field));
    return field;
}

static bool list_triangle(const surface_triangle *triangle, void *context) {
    ((surface_triangle *)context)[triangle->index] = *triangle;
    return true;
}

/* Corners, materials and edges alike. */
static void assert_same_triangles(const slc_shape *a, const slc_shape *b) {
    static surface_triangle lists[2][2 * CELLS];
    memset(lists, 0, sizeof lists);
    const probe all = probe_region(bounds_around(v3_splat(0), v3_splat(1000)));
    cr_assert(slc_surface_walk(as_surface(a), &all, list_triangle, lists[0]));
    cr_assert(slc_surface_walk(as_surface(b), &all, list_triangle, lists[1]));
    cr_assert(same_bits(lists[0], lists[1], sizeof lists[0]));
    cr_assert(same_bits(&a->local_bounds, &b->local_bounds, sizeof a->local_bounds));
}

/* Changes `model` in a random rectangle, which it also writes to `patch`. */
static slc_height_edit_desc draw_edit(rng *random, samples *model, samples *patch) {
    slc_height_edit_desc edit = {.x = rng_below(random, SIDE_X - 1),
                                 .z = rng_below(random, SIDE_Z - 1)};
    edit.count_x = 2 + rng_below(random, min_u32(SIDE_X - 1 - edit.x, 20));
    edit.count_z = 2 + rng_below(random, min_u32(SIDE_Z - 1 - edit.z, 20));
    const uint32_t parts = 1 + rng_below(random, 7);
    edit.heights = parts & 1 ? patch->heights : NULL;
    edit.holes = parts & 2 ? patch->holes : NULL;
    edit.materials = parts & 4 ? patch->materials : NULL;
    for (uint32_t i = 0; edit.heights && i < edit.count_x * edit.count_z; i++) {
        patch->heights[i] = rng_float(random, -3, 3);
        model->heights[(edit.z + i / edit.count_x) * SIDE_X + edit.x + i % edit.count_x] =
            patch->heights[i];
    }
    const uint32_t row = edit.count_x - 1;
    for (uint32_t i = 0; i < row * (edit.count_z - 1); i++) {
        const uint32_t cell = (edit.z + i / row) * (SIDE_X - 1) + edit.x + i % row;
        model->holes[cell] = patch->holes[i] =
            edit.holes ? !rng_below(random, 4) : model->holes[cell];
        model->materials[cell] = patch->materials[i] =
            edit.materials ? rng_below(random, 400) : model->materials[cell];
    }
    return edit;
}

Test(field_edits, edits_give_what_creation_gives_and_leave_the_old_field_alone) {
    static samples model, before, patch;
    rng random = {10};
    slc_shape *field = field_of(&model);
    for (uint32_t round = 0; round < effort(100); round++) {
        before = model;
        slc_height_edit_desc edit = draw_edit(&random, &model, &patch);
        edit.shape = field;
        assert_ok(slc_shape_edit_height_field(&edit, &field));
        slc_shape *fresh = field_of(&model), *old = field_of(&before);
        assert_same_triangles(edit.shape, old);
        slc_shape_release(edit.shape);
        assert_same_triangles(field, fresh);
        slc_shape_release(fresh);
        slc_shape_release(old);
    }
    slc_shape_info info;
    assert_ok(slc_shape_get_info(field, &info));
    cr_assert(same_bits(info.height_field.heights, model.heights, sizeof model.heights));
    cr_assert(same_bits(info.height_field.holes, model.holes, sizeof model.holes));
    cr_assert(same_bits(info.height_field.materials, model.materials, sizeof model.materials));
    slc_shape_release(field);
}

Test(field_edits, an_edit_takes_little_memory_and_may_fail_anywhere) {
    counting_allocator counter;
    float *heights = calloc(513 * 513, sizeof *heights);
    slc_shape *field, *edited;
    assert_ok(slc_shape_create_height_field(
        &(slc_height_field_desc){heights, 513, 513, .allocator = counting_allocator_init(&counter)},
        &field));
    const size_t whole = counting_bytes(&counter);
    const slc_height_edit_desc dig = {field, 254, 126, 4, 4, .heights = (float[16]){-1, -2}};
    for (uint32_t failing = 1;; failing++) {
        counter.fail_at = counter.calls + failing;
        const slc_result result = slc_shape_edit_height_field(&dig, &edited);
        if (result.code == SLC_OK) {
            break;
        }
        assert_code(result, SLC_ERROR_OUT_OF_MEMORY);
        cr_assert_eq(counting_bytes(&counter), whole);
    }
    cr_assert_lt(counting_bytes(&counter) - whole, whole / 100);
    slc_shape_release(field);
    slc_shape_release(edited);
    cr_assert_eq(counting_bytes(&counter), 0);
    free(heights);
}

Test(field_edits, a_bad_edit_is_refused) {
    static samples model;
    slc_shape *field = field_of(&model), *ball = sphere_of(1), *edited;
    const float heights[4] = {0, 0, NAN, 0};
    assert_code(slc_shape_edit_height_field(
                    &(slc_height_edit_desc){field, 0, 0, 2, 2, .heights = heights}, &edited),
                SLC_ERROR_NOT_FINITE);
    assert_code(
        slc_shape_edit_height_field(
            &(slc_height_edit_desc){field, SIDE_X - 1, 0, 2, 1, .heights = heights}, &edited),
        SLC_ERROR_OUT_OF_RANGE);
    assert_code(
        slc_shape_edit_height_field(
            &(slc_height_edit_desc){field, 0, UINT32_MAX, 1, 2, .heights = heights}, &edited),
        SLC_ERROR_OUT_OF_RANGE);
    assert_code(slc_shape_edit_height_field(
                    &(slc_height_edit_desc){ball, 0, 0, 1, 1, .heights = heights}, &edited),
                SLC_ERROR_INVALID_ARGUMENT);
    slc_shape_release(ball);
    slc_shape_release(field);
}

Test(field_edits, a_field_of_holes_is_empty_until_one_is_filled) {
    static samples model;
    static manifold_list found;
    memset(model.holes, 1, sizeof model.holes);
    slc_shape *fields[2] = {field_of(&model)}, *ball = sphere_of(0.2f);
    assert_ok(slc_shape_edit_height_field(
        &(slc_height_edit_desc){fields[0], 2, 2, 2, 2, .holes = (uint8_t[]){0}}, &fields[1]));
    for (uint32_t is_filled = 0; is_filled < 2; is_filled++) {
        const slc_pose pose = {.position = {1.2f, 0.1f, 5}};
        collide(&(slc_shape_pair){ball, fields[is_filled], .pose_a = pose}, &found);
        cr_assert_eq(found.count, is_filled);
        cr_assert_eq(slc_geometry_cast_ray(&(slc_posed_shape){.shape = fields[is_filled]},
                                           pose.position, &(slc_cast_path){{0, -1, 0}, .length = 1},
                                           &(slc_cast_hit){0}),
                     is_filled);
        slc_shape_release(fields[is_filled]);
    }
    slc_shape_release(ball);
}

Test(field_edits, a_dig_elsewhere_keeps_a_contact_and_its_warm_start) {
    static samples model;
    slc_shape *field = field_of(&model), *box = box_of(0.5f, 0.5f, 0.5f), *dug;
    slc_world *world;
    slc_body ground;
    assert_ok(slc_world_create(NULL, &world));
    assert_ok(slc_body_add(world, &(slc_body_desc){field, .motion = SLC_MOTION_STATIC}, &ground));
    assert_ok(slc_body_add(world, &(slc_body_desc){box, .position = {5.1f, 0.49f, 5}}, NULL));
    assert_ok(slc_world_step(world));
    slc_world_get_contacts(world).items->manifolds->points->warm_start[0] = 7;
    assert_ok(slc_shape_edit_height_field(
        &(slc_height_edit_desc){field, 3, 3, 1, 1, .heights = (float[]){-1}}, &dug));
    assert_ok(slc_body_change(world, ground, SLC_FIELD_SHAPE, &(slc_body_desc){.shape = dug}));
    assert_ok(slc_world_step(world));
    cr_assert_eq(slc_world_get_contact_events(world).began_count, 0);
    cr_assert_eq(slc_world_get_contact_events(world).ended_count, 0);
    cr_assert_eq(slc_world_get_contacts(world).items->manifolds->points->warm_start[0], 7);
    slc_world_destroy(world);
    slc_shape_release(dug);
    slc_shape_release(box);
    slc_shape_release(field);
}
