/* Files of each format open in every later release, and on every platform. They were written on
 * x86-64 and are never made again.
 *
 * All hold one scene: a mesh and a height field in slots 1 and 2, a row of six touching shapes on
 * them in 3 to 8, four coincident boxes with no shape in 9 to 12, and a ball in 13. A body's user
 * data is its slot plus 99. Slots 9 and 10 share a group, and 9 and 11 are excluded. */
#include "base/position.h"
#include "tests/support/scenes.h"
#include "tests/support/tape.h"

TestSuite(samples, .timeout = 60);

static const uint8_t world_of_floats[] = {
#include "version-1.world.inc"
};

static const uint8_t world_of_doubles[] = {
#include "version-1-doubles.world.inc"
};

static const uint8_t capture[] = {
#include "version-2.capture.inc"
};

enum {
    PAIRS = 18,
    PAIRS_OF_SLOT_12 = 3,
    CONTACTS = 12
};

static slc_body in_slot(uint32_t slot) {
    return (slc_body){(uint64_t)1 << 32 | slot};
}

static void check_bodies(const slc_world *world) {
    static const slc_shape_type types[] = {
        SLC_SHAPE_MESH, SLC_SHAPE_HEIGHT_FIELD, SLC_SHAPE_SPHERE,   SLC_SHAPE_BOX,
        SLC_SHAPE_HULL, SLC_SHAPE_CAPSULE,      SLC_SHAPE_COMPOUND, SLC_SHAPE_CYLINDER};
    for (uint32_t slot = 1; slot <= SLC_COUNT_OF(types); slot++) {
        slc_body_desc desc;
        slc_shape_info info;
        assert_ok(slc_body_get(world, in_slot(slot), &desc));
        assert_ok(slc_shape_get_info(desc.shape, &info));
        cr_assert_eq(info.type, types[slot - 1], "slot %u", slot);
        cr_assert_eq(desc.layer, slot > 2, "slot %u", slot);
        cr_assert_eq(desc.user_data, slot > 2 ? slot + 99 : 0, "slot %u", slot);
        cr_assert_eq(desc.surface.friction, slot == 4 ? 0.25f : 0, "slot %u", slot);
    }
    double origin[3];
    assert_ok(slc_world_get_origin(world, origin));
    cr_assert_eq(origin[2], 8);
    cr_assert_eq(slc_world_get_bodies(world, NULL, 0), 12);
}

/* One point of contact n has n + 1 in its warm start. A step may reorder the points. */
static void check_warm_starts(const slc_world *world) {
    const slc_contact_list contacts = slc_world_get_contacts(world);
    cr_assert_eq(contacts.count, CONTACTS);
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_manifold *manifold = contacts.items[i].manifolds;
        float sum = 0;
        for (uint32_t p = 0; p < manifold->point_count; p++) {
            sum += manifold->points[p].warm_start[1];
        }
        cr_assert_eq(sum, (float)i + 1, "%u", i);
    }
}

static void hear_nothing(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
}

/* When it was written, slot 12 had just been vacated, and slot 4 staged with a displacement. */
Test(samples, a_world_of_version_1_goes_on_from_where_it_was) {
    const slc_load_desc files[] = {{world_of_floats, .size = sizeof world_of_floats},
                                   {world_of_doubles, .size = sizeof world_of_doubles}};
    const slc_callbacks_desc listener = {.added = hear_nothing,
                                         .flagged_only = SLC_BODY_WANTS_LISTENER};
    slc_world *world = new_world((slc_world_desc){0});
    assert_ok(slc_world_set_callbacks(world, &listener));
    assert_code(slc_world_read(world, &files[!POSITIONS_ARE_DOUBLES]), SLC_ERROR_UNSUPPORTED);
    assert_ok(slc_world_read(world, &files[POSITIONS_ARE_DOUBLES]));
    check_bodies(world);
    check_warm_starts(world);
    cr_assert_eq(slc_world_get_pairs(world).count, PAIRS);

    assert_step(world, PAIRS - PAIRS_OF_SLOT_12, 0, PAIRS_OF_SLOT_12);
    const slc_end_event *end = slc_world_get_pair_events(world).ended;
    cr_assert_eq(end->reason, SLC_END_REMOVED);
    cr_assert_eq(end->user_data_b, 111);
    check_warm_starts(world);
    const slc_contact *heard;
    assert_ok(slc_world_find_contact(world, in_slot(1), in_slot(6), &heard));
    cr_assert_eq(heard->manifolds->value, 7);
    assert_ok(slc_exclusion_remove(world, in_slot(9), in_slot(11)));
    cr_assert_eq(add_body(world, (slc_body_desc){0}).id, (uint64_t)2 << 32 | 12);
    cr_assert_eq(add_body(world, (slc_body_desc){.slot = 15}).id, in_slot(15).id);
    slc_world_destroy(world);
}

static void check_queries(const slc_replay *replay) {
    const slc_captured_queries queries = slc_replay_get_queries(replay);
    cr_assert_eq(queries.count, 2);
    for (uint32_t i = 0; i < 2; i++) {
        const slc_captured_query *asked = &queries.items[i];
        slc_query_result found = {0};
        assert_ok(slc_world_query(slc_replay_get_world(replay), &asked->query, &found));
        cr_assert_eq(asked->query.tag, i + 1);
        cr_assert_eq(asked->body.id, in_slot(i ? 1 : 3).id);
        cr_assert_eq(found.block.body.id, asked->body.id);
        cr_assert_lt(fabsf(found.block.distance - asked->distance), 1e-3f);
    }
}

/* Its steps are: the whole world, and two queries; a removal; a dig in the height field; a shift;
 * the whole world after a restore; a move. A later release may give contacts other last bits, so
 * only the whole steps' must match. */
Test(samples, a_capture_of_version_2_replays_to_its_end) {
    tape file = {(unsigned char *)capture, .size = sizeof capture};
    slc_replay *replay;
    slc_replayed_step step;
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &file}, &replay));
    const slc_world *world = slc_replay_get_world(replay);
    for (uint32_t i = 0; i < 6; i++) {
        assert_ok(slc_replay_step(replay, &step));
        cr_assert_eq(step.state, SLC_REPLAY_STEPPED, "step %u", i);
        cr_assert_eq(step.number, i + 1);
        cr_assert_eq(step.whole, i == 0 || i == 4, "step %u", i);
        cr_assert(step.pairs_match, "step %u", i);
        cr_assert(step.contacts_match || !step.whole, "step %u", i);
        cr_assert_eq(step.lacks, POSITIONS_ARE_DOUBLES ? SLC_LACKS_SAME_PRECISION : 0);
        cr_assert_gt(step.captured_ns, 0);
        cr_assert_eq(slc_world_get_pairs(world).count, i ? PAIRS - PAIRS_OF_SLOT_12 : PAIRS);
        cr_assert_eq(slc_world_get_contacts(world).count, CONTACTS, "step %u", i);
        if (i == 0) {
            check_queries(replay);
        }
    }
    check_bodies(world);
    assert_ok(slc_replay_step(replay, &step));
    cr_assert_eq(step.state, SLC_REPLAY_ENDED);
    slc_replay_close(replay);
}
