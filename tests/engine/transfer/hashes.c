/* The hash of a world's state tells apart the worlds that would go on differently. */
#include "tests/engine/transfer/parcels.h"

TestSuite(hashes, .timeout = 60);

/* Every way to mirror a pose, which differ only in the top bits of their numbers. */
Test(hashes, signs_do_not_cancel) {
    uint64_t hashes[128];
    slc_world *world = new_world((slc_world_desc){0});
    const slc_body body = add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
    for (uint32_t signs = 0; signs < 128; signs++) {
        float v[7];
        for (uint32_t i = 0; i < 7; i++) {
            v[i] = signs >> i & 1 ? -0.5f : 0.5f;
        }
        const slc_pose pose = {{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}};
        assert_ok(slc_body_set_pose(world, body, &pose));
        hashes[signs] = hash_of(world, false);
        for (uint32_t other = 0; other < signs; other++) {
            cr_assert_neq(hashes[other], hashes[signs], "%u and %u", other, signs);
        }
    }
    slc_world_destroy(world);
}

typedef enum difference {
    OF_NOTHING,
    OF_USER_DATA,
    OF_DISTANT_SCENERY, /* which only a hash of everything sees */
    OF_A_WARM_START,
    OF_A_STAGED_POSE,
    OF_AN_EXCLUSION,
    OF_A_FLAG,
    OF_FRICTION,
    OF_A_SHAPE,
    OF_THE_ORIGIN,
    DIFFERENCES
} difference;

static void make_differ(slc_world *world, slc_body a, slc_body b, difference how) {
    const slc_body_desc other = {new_sphere(1.5f), .user_data = 5, .surface.friction = 0.1f};
    const uint32_t fields[DIFFERENCES] = {[OF_USER_DATA] = SLC_FIELD_USER_DATA,
                                          [OF_FRICTION] = SLC_FIELD_SURFACE,
                                          [OF_A_SHAPE] = SLC_FIELD_SHAPE};
    const slc_position hair = {0, 1e-30f, 0};
    if (fields[how]) {
        assert_ok(slc_body_change(world, a, fields[how], &other));
    } else if (how == OF_DISTANT_SCENERY) {
        add_body(world, (slc_body_desc){.bounds = cube_at(9, 9, 9), .motion = SLC_MOTION_STATIC});
    } else if (how == OF_A_WARM_START) {
        slc_world_get_contacts(world).items->manifolds->points->warm_start[2] = 1e-30f;
    } else if (how == OF_A_STAGED_POSE) {
        assert_ok(slc_bodies_stage_poses(world, &(slc_pose_batch){&a, 1, .positions = &hair}));
    } else if (how == OF_AN_EXCLUSION) {
        assert_ok(slc_exclusion_add(world, b, a));
    } else if (how == OF_A_FLAG) {
        assert_ok(slc_body_set_flags(world, a, SLC_BODY_NO_EVENTS, true));
    } else if (how == OF_THE_ORIGIN) {
        assert_ok(slc_world_shift_origin(world, hair));
    }
    slc_shape_release(other.shape);
}

Test(hashes, each_part_of_the_state_counts_and_nothing_else) {
    for (difference how = 0; how < DIFFERENCES; how++) {
        slc_world *world = new_world((slc_world_desc){0});
        const slc_body a = add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
        const slc_body b = add_shaped(
            world, (slc_body_desc){new_sphere(1), .position.x = 1, .motion = SLC_MOTION_STATIC});
        assert_ok(slc_world_step(world));
        const uint64_t all = hash_of(world, false), moving = hash_of(world, true);
        make_differ(world, a, b, how);
        cr_assert_eq(hash_of(world, false) != all, how >= OF_DISTANT_SCENERY, "%u", how);
        cr_assert_eq(hash_of(world, true) != moving, how > OF_DISTANT_SCENERY, "%u", how);
        slc_world_destroy(world);
    }
}

Test(hashes, scenery_that_was_loaded_more_often_counts_only_in_a_hash_of_everything) {
    uint64_t all[2], moving[2];
    for (uint32_t reloads = 0; reloads < 2; reloads++) {
        slc_world *world = new_world((slc_world_desc){0});
        slc_body_desc tile = {new_box(1, 1, 1), .motion = SLC_MOTION_STATIC};
        assert_ok(slc_world_reserve_slots(world, 1, &tile.slot));
        if (reloads) {
            assert_ok(slc_body_remove(world, add_body(world, tile)));
        }
        add_shaped(world, tile);
        add_shaped(world, (slc_body_desc){new_sphere(1), .position.y = 1.9f});
        assert_step(world, 1, 1, 0);
        all[reloads] = hash_of(world, false);
        moving[reloads] = hash_of(world, true);
        slc_world_destroy(world);
    }
    cr_assert_neq(all[0], all[1]);
    cr_assert_eq(moving[0], moving[1]);
}
