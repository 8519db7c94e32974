/* A host's floating-point mode changes no result, and the host gets it back with its flags. */
#include "tests/support/host.h"
#include "tests/support/scenes.h"

TestSuite(guest, .timeout = 60);

Test(guest, a_gap_of_one_denormal_parts_two_bodies) {
    slc_world *world = new_world((slc_world_desc){0});
    const float tiny = float_from_bits(1);
    add_body(world, (slc_body_desc){.bounds = {{-1, 0, 0}, {0, 1, 1}}});
    add_body(world, (slc_body_desc){.bounds = {{tiny, 0, 0}, {1, 1, 1}}});
    set_unusual_float_mode();
    const slc_result result = slc_world_step(world);
    cr_assert(reset_float_mode());
    assert_ok(result);
    cr_assert_eq(slc_world_get_pairs(world).count, 0);
    slc_world_destroy(world);
}
