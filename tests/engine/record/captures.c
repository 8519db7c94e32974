/* Captures of random worlds replay to the same results, and damaged ones are refused. */
#include "base/platform/compiler.h"
#include "engine/record/capture_format.h"
#include "tests/support/callbacks.h"
#include "tests/support/effort.h"
#include "tests/support/scenes.h"
#include "tests/support/tape.h"
#include "tests/support/world_model.h"

TestSuite(captures, .timeout = 300);

typedef struct playback {
    slc_result result;
    slc_replay_state state;
    uint32_t steps, mismatches, lacks;
    uint32_t other_histories; /* steps that differ from those that `record` last saw */
    uint64_t pairs;
} playback;

static uint64_t recorded_histories[512];

static void absorb(rng *hash, uint64_t value) {
    hash->state = rng_next(hash) + value;
}

/* All that a step delivers which depends on the way to its state, and not on that alone. */
static uint64_t hash_history(const slc_world *world) {
    rng hash = {0};
    const slc_events lists[] = {slc_world_get_pair_events(world),
                                slc_world_get_contact_events(world)};
    for (const slc_events *events = lists; events < lists + 2; events++) {
        absorb(&hash, events->began_count);
        for (const slc_end_event *end = events->ended;
             end != NULL && end < events->ended + events->ended_count; end++) {
            absorb(&hash, end->user_data_a * 5 + end->user_data_b * 3 + end->reason);
        }
    }
    const slc_contact_list contacts = slc_world_get_contacts(world);
    for (uint32_t i = 0; i < contacts.count; i++) {
        absorb(&hash, contacts.items[i].flags << 8 | contacts.items[i].manifolds->points->flags);
    }
    return hash.state;
}

static playback replay_all(tape from, slc_replay_desc desc) {
    slc_replay *replay = NULL;
    desc.read = tape_read;
    desc.context = &from;
    playback played = {.result = slc_replay_open(&desc, &replay)};
    slc_replayed_step step = {0};
    while (!slc_failed(played.result) && step.state == SLC_REPLAY_STEPPED) {
        played.result = slc_replay_step(replay, &step);
        played.state = step.state;
        if (!slc_failed(played.result) && step.state == SLC_REPLAY_STEPPED) {
            played.other_histories += !step.whole && hash_history(slc_replay_get_world(replay)) !=
                                                         recorded_histories[played.steps];
            played.steps++;
            played.lacks = step.lacks;
            played.mismatches += !step.pairs_match || !step.contacts_match;
            played.pairs += slc_world_get_pairs(slc_replay_get_world(replay)).count;
        }
    }
    slc_replay_close(replay);
    return played;
}

/* Starts in the middle of a world's life. Gives the pairs of the steps that it holds. */
static tape record(model_desc desc, uint32_t acts, uint64_t *pairs) {
    model *m = model_create(desc);
    tape recorded = {0};
    for (uint32_t i = 0, steps = 0; i < 60 + acts; i++) {
        if (i == 60) {
            assert_ok(slc_world_start_capture(m->world, &(slc_writer){tape_write, &recorded}));
            m->pair_total = 0;
        }
        const size_t size = recorded.size;
        model_act(m);
        if (recorded.size > size) {
            recorded_histories[steps++] = hash_history(m->world);
        }
    }
    assert_ok(slc_world_stop_capture(m->world));
    *pairs = m->pair_total;
    model_destroy(m);
    return recorded;
}

Test(captures, every_route_and_every_call_replays_to_the_same_hashes_in_any_trees) {
    for (uint32_t seed = 0; seed < 4 * effort(6); seed++) {
        uint64_t pairs;
        const tape recorded =
            record((model_desc){seed, (model_route)(seed % MODEL_ROUTES), 5, 200, .threads = 1},
                   400, &pairs);
        const playback played = replay_all(
            recorded, (slc_replay_desc){.map = &(slc_layer_tree){1, 7}, .map_count = seed / 4 % 2});
        assert_ok(played.result);
        cr_assert(played.state == SLC_REPLAY_ENDED, "seed %u: %u of %u steps differ", seed,
                  played.mismatches, played.steps);
        cr_assert(played.mismatches == 0, "seed %u: %u of %u steps differ", seed, played.mismatches,
                  played.steps);
        cr_assert(played.pairs == pairs, "seed %u: %u of %u steps differ", seed, played.mismatches,
                  played.steps);
        cr_assert(pairs > 0, "seed %u: %u of %u steps differ", seed, played.mismatches,
                  played.steps);
        cr_assert_eq(played.other_histories, 0, "seed %u", seed);
        free(recorded.bytes);
    }
}

Test(captures, a_capture_cut_anywhere_replays_its_whole_steps_and_damage_is_refused) {
    uint64_t pairs;
    const tape whole = record((model_desc){1, BY_TABLE, 3, 12, .threads = 1}, 40, &pairs);
    uint32_t steps = 0;
    for (size_t size = CAPTURE_HEADER_SIZE; size < whole.size; size += 1 + size % 7) {
        const playback cut = replay_all((tape){whole.bytes, .size = size}, (slc_replay_desc){0});
        assert_ok(cut.result);
        cr_assert(cut.state == SLC_REPLAY_CUT_SHORT);
        cr_assert(cut.steps >= steps);
        cr_assert(cut.mismatches == 0);
        steps = cut.steps;
        whole.bytes[size] ^= 0x10;
        cr_assert_eq(replay_all(whole, (slc_replay_desc){0}).result.code, SLC_ERROR_BAD_FORMAT);
        whole.bytes[size] ^= 0x10;
    }
    cr_assert(steps > 2);
    cr_assert(steps == replay_all(whole, (slc_replay_desc){0}).steps);

    whole.bytes[8] = SLC_CAPTURE_VERSION + 1;
    const slc_result newer = replay_all(whole, (slc_replay_desc){0}).result;
    cr_assert(newer.code == SLC_ERROR_NEWER_FORMAT);
    cr_assert(newer.index == SLC_CAPTURE_VERSION + 1);
    free(whole.bytes);
}

Test(captures, a_replay_survives_each_failing_allocation) {
    uint64_t pairs;
    const tape recorded = record((model_desc){2, BY_CALLBACK, 3, 40, .threads = 1}, 40, &pairs);
    counting_allocator counter;
    assert_ok(
        replay_all(recorded, (slc_replay_desc){.allocator = counting_allocator_init(&counter)})
            .result);
    for (uint64_t fail_at = counter.calls; fail_at > 0; fail_at--) {
        const slc_allocator allocator = counting_allocator_init(&counter);
        counter.fail_at = fail_at;
        const playback played = replay_all(recorded, (slc_replay_desc){.allocator = allocator});
        cr_assert(played.result.code == SLC_ERROR_OUT_OF_MEMORY || played.pairs == pairs);
        cr_assert(played.mismatches == 0);
        cr_assert(counting_bytes(&counter) == 0);
    }
    free(recorded.bytes);
}

Test(captures, a_full_disk_halts_the_capture_and_not_the_world) {
    model *m = model_create((model_desc){3, BY_TABLE, 3, 50, .threads = 1});
    tape recorded = {.limit = 9000};
    assert_ok(slc_world_start_capture(m->world, &(slc_writer){tape_write, &recorded}));
    for (uint32_t i = 0; i < 400; i++) {
        model_act(m);
    }
    assert_code(slc_world_get_capture_status(m->world), SLC_ERROR_SYSTEM);
    model_destroy(m);
    cr_assert_eq(replay_all(recorded, (slc_replay_desc){0}).state, SLC_REPLAY_CUT_SHORT);
    free(recorded.bytes);
}

static slc_vec3 square_support(const slc_shape_question *question, const void *data) {
    const slc_vec3 direction = question->direction;
    (void)data;
    return (slc_vec3){direction.x < 0 ? -1 : 1, 0, direction.z < 0 ? -1 : 1};
}

Test(captures, a_replay_names_a_flat_custom_shape_and_a_shift_as_what_it_lacks) {
    slc_world *world;
    slc_shape *square;
    tape recorded = {0};
    assert_ok(slc_world_create(NULL, &world));
    assert_ok(
        slc_shape_create_custom(&(slc_custom_shape_desc){.support = square_support}, &square));
    assert_ok(slc_body_add(world, &(slc_body_desc){.shape = square}, NULL));
    assert_ok(slc_world_shift_origin(world, (slc_position){0, 0.1f, 0}));
    assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
    assert_ok(slc_world_step(world));
    slc_shape_release(square);
    slc_world_destroy(world);
    const playback played = replay_all(recorded, (slc_replay_desc){0});
    assert_ok(played.result);
    cr_assert_eq(played.lacks, SLC_LACKS_CUSTOM_SHAPES | SLC_LACKS_UNSHIFTED_RESULTS);
    free(recorded.bytes);
}

Test(captures, a_body_that_came_back_from_afar_before_a_shift_replays) {
    slc_world *world;
    slc_body body;
    tape recorded = {0};
    assert_ok(slc_world_create(NULL, &world));
    assert_ok(slc_body_add(world, &(slc_body_desc){.bounds.max.x = 9e11f}, &body));
    assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
    assert_ok(slc_world_step(world));
    assert_ok(slc_body_set_bounds(world, body, &(slc_bounds){0}));
    assert_ok(slc_world_shift_origin(world, (slc_position){-2e11f, 0, 0}));
    assert_ok(slc_world_step(world));
    slc_world_destroy(world);
    const playback played = replay_all(recorded, (slc_replay_desc){0});
    assert_ok(played.result);
    cr_assert(played.steps == 2);
    cr_assert(played.mismatches == 0);
    free(recorded.bytes);
}

Test(captures, changes_that_were_undone_or_followed_by_a_removal_replay) {
    slc_shape *ball = new_sphere(1), *larger = new_sphere(2);
    slc_world *world = new_world((slc_world_desc){0});
    tape recorded = {0};
    assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
    const slc_body body = add_body(world, (slc_body_desc){.shape = ball, .user_data = 1});
    add_body(world, (slc_body_desc){.shape = ball, .position.x = 1});
    for (uint32_t step = 0; step < 4; step++) {
        if (step == 1) {
            assert_ok(slc_body_set_pose(world, body, &(slc_pose){.position.x = 5}));
            assert_ok(slc_body_set_pose(world, body, &(slc_pose){0}));
        } else if (step == 2) {
            assert_ok(
                slc_body_change(world, body, SLC_FIELD_SHAPE, &(slc_body_desc){.shape = larger}));
            assert_ok(
                slc_body_change(world, body, SLC_FIELD_SHAPE, &(slc_body_desc){.shape = ball}));
        } else if (step == 3) {
            assert_ok(slc_body_change(world, body, SLC_FIELD_USER_DATA,
                                      &(slc_body_desc){.user_data = 77}));
            assert_ok(slc_body_remove(world, body));
        }
        assert_ok(slc_world_step(world));
        recorded_histories[step] = hash_history(world);
    }
    slc_world_destroy(world);
    const playback played = replay_all(recorded, (slc_replay_desc){0});
    cr_assert(played.steps == 4);
    cr_assert(played.other_histories == 0);
    slc_shape_release(ball);
    slc_shape_release(larger);
    free(recorded.bytes);
}

static void find_nothing(const slc_narrowphase_batch *batch, void *context) {
    (void)batch;
    (void)context;
}

static bool never_collide(const slc_group_question *question, void *context) {
    (void)question;
    (void)context;
    return false;
}

Test(captures, a_replay_without_the_hosts_code_says_what_differs_and_why) {
    static const uint32_t lacks[] = {SLC_LACKS_CALLBACKS, SLC_LACKS_NARROWPHASE,
                                     SLC_LACKS_GROUP_CALLBACKS};
    slc_group_table *table;
    assert_ok(slc_group_table_create(&(slc_group_table_desc){2, .collide = never_collide}, &table));
    for (uint32_t i = 0; i < SLC_COUNT_OF(lacks); i++) {
        slc_world *world = new_world((slc_world_desc){.narrowphase = i == 1 ? find_nothing : NULL});
        tape recorded = {0};
        assert_ok(slc_world_set_callbacks(
            world, &(slc_callbacks_desc){.pair_hook = i == 0 ? hook_ignores : NULL}));
        for (uint32_t k = 0; k < 2; k++) {
            const slc_group group = {.id = 1, .subgroup = k, .table = table};
            add_shaped(world,
                       (slc_body_desc){new_sphere(1), .group = i == 2 ? group : (slc_group){0}});
        }
        assert_ok(slc_world_start_capture(world, &(slc_writer){tape_write, &recorded}));
        assert_ok(slc_world_step(world));
        slc_world_destroy(world);
        slc_replay *replay;
        slc_replayed_step step;
        assert_ok(
            slc_replay_open(&(slc_replay_desc){.read = tape_read, .context = &recorded}, &replay));
        assert_ok(slc_replay_step(replay, &step));
        cr_assert(step.lacks == lacks[i], "case %u", i);
        cr_assert(!step.contacts_match, "case %u", i);
        cr_assert(step.pairs_match == (i < 2), "case %u", i);
        slc_replay_close(replay);
        free(recorded.bytes);
    }
    slc_group_table_release(table);
}
