/* What is saved comes back with the same bits, sharing what it shared. */
#include "tests/geometry/cooked/files.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"

TestSuite(cooked, .timeout = 60);

static void assert_comes_back(const slc_shape *shape, uint32_t which) {
    cooked_file file = cook(shape);
    for (uint32_t in_place = 0; in_place < 2; in_place++) {
        slc_shape *loaded = load_file(&file, in_place);
        cr_assert(shape_fingerprint(loaded) == shape_fingerprint(shape), "shape %u", which);
        cooked_file again = cook(loaded);
        cr_assert(again.size == file.size, "shape %u", which);
        cr_assert(memcmp(again.bytes, file.bytes, file.size) == 0, "shape %u", which);
        cooked_file_free(&again);
        slc_shape_release(loaded);
    }
    cooked_file_free(&file);
}

Test(cooked, every_kind_comes_back_bit_for_bit) {
    for (zoo_kind kind = 0; kind < ZOO_KINDS; kind++) {
        slc_shape *shape = zoo_shape(kind);
        assert_comes_back(shape, kind);
        slc_shape_release(shape);
    }
}

static slc_result create_awkward(rng *random, uint32_t kind, slc_shape **shape) {
    const slc_vec3 n = rng_vector(random, 0.01f, 3);
    switch (kind) {
    case 0:
        return slc_shape_create_plane(&(slc_plane_desc){rng_vector(random, -3, 3), .offset = n.x},
                                      shape);
    case 1:
        return slc_shape_create_cone(&(slc_cone_desc){n.x, n.y, .rounding = n.z}, shape);
    case 2:
        return slc_shape_create_tapered_capsule(
            &(slc_tapered_capsule_desc){n.x, n.y, .half_height = n.z}, shape);
    case 3:
        return slc_shape_create_tapered_cylinder(
            &(slc_tapered_cylinder_desc){n.x, n.y, n.z, .rounding = n.x / 3}, shape);
    default:
        break;
    }
    /* Flat or nearly so, tilted, and perhaps far from the origin or limited. */
    slc_vec3 points[24];
    const basis turn = basis_from_quat(rng_rotation(random));
    const slc_vec3 squash = v3(1, kind == 4 ? 0 : n.y * n.y * n.y * 1e-3f, n.z);
    const slc_vec3 middle = v3_scale(n, (float)rng_below(random, 2) * 30);
    for (uint32_t i = 0; i < 24; i++) {
        points[i] = v3_add(basis_rotate(&turn, v3_mul(rng_vector(random, -1, 1), squash)), middle);
    }
    const uint32_t limit = rng_below(random, 2) ? 0 : 4 + rng_below(random, 8);
    return slc_shape_create_hull(
        &(slc_hull_desc){points, 24, .max_corners = limit, .flat_thickness = 1e-9f}, shape);
}

/* These are stored as descs, which their constructors must not round a second time. */
Test(cooked, awkward_numbers_come_back_bit_for_bit) {
    rng random = {16};
    for (uint32_t round = 0; round < effort(900); round++) {
        slc_shape *shape = NULL;
        assert_ok(create_awkward(&random, round % 6, &shape));
        assert_comes_back(shape, round);
        slc_shape_release(shape);
    }
}

Test(cooked, a_shared_child_is_stored_and_loaded_once) {
    slc_shape *mesh = zoo_shape(ZOO_MESH);
    slc_compound_child children[20];
    for (uint32_t i = 0; i < 20; i++) {
        slc_shape_retain(mesh);
        children[i] = (slc_compound_child){i % 2 ? new_scaled(mesh, v3(1, (float)i, 1)) : mesh,
                                           .position = {(float)i, 0, 0}, .user_data = ~(uint64_t)i};
    }
    slc_shape *street = new_compound(children, 20);
    cooked_file one = cook(mesh), all = cook(street);
    cr_assert(all.size == one.size + 28 + 20 * 76 + 10 * 36);
    slc_shape *loaded = load_file(&all, false);
    slc_shape_info info;
    assert_ok(slc_shape_get_info(loaded, &info));
    for (uint32_t i = 0; i < 20; i++) {
        const slc_compound_child *child = &info.compound.children[i];
        cr_assert(shape_unscaled(child->shape) == info.compound.children[0].shape);
        cr_assert(child->user_data == ~(uint64_t)i);
    }
    slc_shape_release(loaded);
    slc_shape_release(street);
    slc_shape_release(mesh);
    cooked_file_free(&one);
    cooked_file_free(&all);
}

Test(cooked, every_failed_allocation_is_reported_and_leaks_nothing) {
    slc_shape *whole = zoo_in_one();
    cooked_file file = cook(whole);
    counting_allocator counter;
    const slc_load_desc desc = {file.bytes, file.size,
                                .allocator = counting_allocator_init(&counter)};
    slc_shape *loaded = NULL;
    for (uint64_t call = 1; !loaded; call++) {
        counter.calls = 0;
        counter.fail_at = call;
        const slc_result result = slc_shape_load(&desc, &loaded);
        assert_code(result, counter.calls >= call ? SLC_ERROR_OUT_OF_MEMORY : SLC_OK);
        cr_assert(loaded || counting_bytes(&counter) == 0);
    }
    const size_t held = counting_bytes(&counter);
    tape written = {0};
    for (uint64_t call = 1; written.size == 0; call++) {
        counter.calls = 0;
        counter.fail_at = call;
        const slc_result result = slc_shape_save(loaded, &(slc_writer){tape_write, &written});
        assert_code(result, counter.calls >= call ? SLC_ERROR_OUT_OF_MEMORY : SLC_OK);
        cr_assert(counting_bytes(&counter) == held);
    }
    cr_assert(written.size == file.size);
    slc_shape_release(loaded);
    cr_assert(counting_bytes(&counter) == 0);
    free(written.bytes);
    slc_shape_release(whole);
    cooked_file_free(&file);
}

Test(cooked, in_place_it_copies_no_triangles_and_writes_no_bytes) {
    enum {
        SIDE = 257
    };
    static float heights[SIDE * SIDE];
    rng random = {2};
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        heights[i] = rng_float(&random, 0, 1);
    }
    slc_shape *shapes[2] = {zoo_shape(ZOO_MESH)};
    assert_ok(slc_shape_create_height_field(
        &(slc_height_field_desc){heights, SIDE, .count_z = SIDE}, &shapes[1]));
    for (uint32_t i = 0; i < 2; i++) {
        cooked_file file = cook(shapes[i]), untouched = cook(shapes[i]);
        counting_allocator counter;
        slc_shape *loaded = NULL, *dug = NULL, *wanted = NULL;
        assert_ok(
            slc_shape_load(&(slc_load_desc){file.bytes, file.size,
                                            counting_allocator_init(&counter), .in_place = true},
                           &loaded));
        cr_assert(counting_bytes(&counter) < 512 + file.size / 50);
        if (i == 1) {
            slc_height_edit_desc dig = {loaded, 1, 1, 2, 2, .heights = heights};
            assert_ok(slc_shape_edit_height_field(&dig, &dug));
            dig.shape = shapes[i];
            assert_ok(slc_shape_edit_height_field(&dig, &wanted));
        }
        slc_shape_release(loaded);
        cr_assert(!dug || shape_fingerprint(dug) == shape_fingerprint(wanted));
        slc_shape_release(dug);
        slc_shape_release(wanted);
        cr_assert(counting_bytes(&counter) == 0);
        cr_assert(memcmp(file.bytes, untouched.bytes, file.size) == 0);
        cooked_file_free(&file);
        cooked_file_free(&untouched);
        slc_shape_release(shapes[i]);
    }
}
