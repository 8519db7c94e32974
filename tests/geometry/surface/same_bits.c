/* Neither the threads that build a mesh nor the SIMD path that reads it change a bit. */
#include "base/platform/paths.h"
#include "geometry/triangles/triangles.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/tape.h"

#include <sluice/cooked.h>

TestSuite(surface_bits, .timeout = 120);

enum {
    SIDE = 81
};

static terrain fine_hills(void) {
    static float heights[SIDE * SIDE];
    rng random = {15};
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        heights[i] = 0.5f * sinf(0.1f * (float)(i % SIDE)) + rng_float(&random, 0, 0.02f);
    }
    return terrain_of(&(slc_height_field_desc){heights, SIDE, SIDE, 0.15f, .spacing_z = 0.15f});
}

Test(surface_bits, threads_build_the_same_mesh) {
    terrain ground = fine_hills();
    slc_shape_info info;
    assert_ok(slc_shape_get_info(ground.forms[1], &info));
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &info.mesh.jobs));
    slc_shape *shared;
    assert_ok(slc_shape_create_mesh(&info.mesh, &shared));
    tape files[2] = {0};
    assert_ok(slc_shape_save(ground.forms[1], &(slc_writer){tape_write, &files[0]}));
    assert_ok(slc_shape_save(shared, &(slc_writer){tape_write, &files[1]}));
    cr_assert_eq(files[0].size, files[1].size);
    cr_assert(same_bits(files[0].bytes, files[1].bytes, files[0].size));
    free(files[0].bytes);
    free(files[1].bytes);
    slc_shape_release(shared);
    slc_jobs_release(info.mesh.jobs);
    terrain_free(&ground);
}

Test(surface_bits, every_path_gives_the_same_contacts_and_hits) {
    static manifold_list found[2];
    terrain ground = fine_hills();
    rng random = {16};
    for (uint32_t round = 0; round < effort(1000); round++) {
        slc_shape *body = convex_of(round % 4, 0.3f, &random),
                  *surface = ground.forms[round / 4 % 2];
        const slc_posed_shape mover = {
            body, {v3_mul(rng_vector(&random, 0, 1), v3(12, 0.8f, 12)), rng_rotation(&random)}};
        const slc_cast_path path = {unit(rng_vector(&random, -1, 1)), .length = 3};
        slc_cast_hit hits[2] = {0};
        for (uint32_t is_scalar = 0; is_scalar < 2; is_scalar++) {
            ((surface_shape *)surface)->simd = is_scalar ? SLC_SIMD_SCALAR : slc_simd_best();
            collide(&(slc_shape_pair){body, surface, mover.pose, .max_distance = 0.02f},
                    &found[is_scalar]);
            (void)slc_geometry_sweep(&(slc_posed_shape){.shape = surface}, &mover, &path,
                                     &hits[is_scalar]);
        }
        cr_assert_eq(found[0].count, found[1].count, "round %u", round);
        cr_assert(same_bits(found[0].items, found[1].items, found[0].count * sizeof *found->items),
                  "round %u", round);
        cr_assert(same_bits(hits, hits + 1, offsetof(slc_cast_hit, started_inside)), "round %u",
                  round);
        slc_shape_release(body);
    }
    terrain_free(&ground);
}
