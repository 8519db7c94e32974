/* The cache is state: whatever way a world is run, saved or recorded, it gives the same bits. */
#include "engine/engine.h"
#include "tests/engine/contacts/fixture.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/tape.h"

#include <sluice/sluice.h>

#define SIDE 8u
#define COUNT (SIDE * SIDE * SIDE)

TestSuite(lasting, .timeout = 240);

/* A block of mixed solids that nearly all touch, and what has been done to it. */
typedef struct block {
    slc_world *world;
    slc_shape *shapes[4];
    slc_body bodies[COUNT];
    slc_pose poses[COUNT];
    rng random;
} block;

static void add_member(block *heap, uint32_t i) {
    const slc_body_desc desc = {heap->shapes[rng_below(&heap->random, 4)], heap->poses[i].position,
                                heap->poses[i].rotation, .user_data = i};
    assert_ok(slc_body_add(heap->world, &desc, &heap->bodies[i]));
}

static block *make_block(slc_world_desc desc) {
    block *heap = calloc(1, sizeof *heap);
    cr_assert(heap);
    desc.margin = 0.02f;
    assert_ok(slc_world_create(&desc, &heap->world));
    for (uint32_t kind = 0; kind < 4; kind++) {
        heap->shapes[kind] = make_shape((slc_shape_type)kind);
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        const uint32_t x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        heap->poses[i] = (slc_pose){as_position(v3_scale(v3((float)x, (float)y, (float)z), 1.02f)),
                                    rng_rotation(&heap->random)};
        add_member(heap, i);
    }
    return heap;
}

static void destroy_block(block *heap) {
    slc_world_destroy(heap->world);
    for (uint32_t kind = 0; kind < 4; kind++) {
        slc_shape_release(heap->shapes[kind]);
    }
    free(heap);
}

/* Most moves are within the tolerance, and a few are far enough to begin and end pairs. */
static void stir(block *heap, uint32_t moves, bool replaces) {
    for (uint32_t k = 0; k < moves; k++) {
        const uint32_t i = moves == COUNT ? k : rng_below(&heap->random, COUNT);
        const float size = rng_below(&heap->random, moves == COUNT ? 16 : 2) ? 1e-4f : 0.1f;
        slc_pose *pose = &heap->poses[i];
        const slc_vec3 turn = rng_vector(&heap->random, -size, size);
        pose->position = position_add(pose->position, rng_vector(&heap->random, -size, size));
        const slc_quat q = quat_multiply((slc_quat){turn.x, turn.y, turn.z, 1}, pose->rotation);
        const float scale = 1 / sqrtf(quat_length_squared(q));
        pose->rotation = (slc_quat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
        if (replaces && rng_below(&heap->random, 8) == 0) {
            assert_ok(slc_body_remove(heap->world, heap->bodies[i]));
            add_member(heap, i);
        } else {
            assert_ok(slc_bodies_stage_poses(heap->world,
                                             &(slc_pose_batch){&heap->bodies[i], 1, &pose->position,
                                                               .rotations = &pose->rotation}));
        }
    }
}

static void check_changed_list(const slc_world *world) {
    const slc_contact_list contacts = slc_world_get_contacts(world);
    const slc_index_list changed = slc_world_get_changed_contacts(world);
    uint32_t listed = 0;
    for (uint32_t i = 0; i < contacts.count; i++) {
        if (!(contacts.items[i].flags & SLC_CONTACT_UNCHANGED)) {
            cr_assert(listed < changed.count);
            cr_assert(changed.items[listed++] == i);
        }
    }
    cr_assert(listed == changed.count);
}

/* Steps take turns at moving everything, a few bodies and nothing. It writes warm starts too. */
static uint64_t step_block(block *heap, uint32_t step) {
    const uint32_t turn = step % 8;
    stir(heap, turn < 2 ? COUNT : turn == 5 ? 0 : 6, turn >= 2);
    assert_ok(slc_world_step(heap->world));
    check_changed_list(heap->world);
    const slc_pair_list pairs = slc_world_get_pairs(heap->world);
    uint64_t hash = hash_contacts(heap->world);
    for (uint32_t i = 0; i < pairs.count; i++) {
        hash = (hash ^ pairs.items[i].a.id) * 31 + pairs.items[i].b.id;
    }
    const slc_contact_list contacts = slc_world_get_contacts(heap->world);
    for (uint32_t i = 0; i < contacts.count; i++) {
        contacts.items[i].manifolds->points->warm_start[0] += 1;
    }
    return hash;
}

static slc_statistics statistics_of(slc_world *world) {
    slc_statistics statistics;
    assert_ok(slc_world_get_statistics(world, &statistics));
    return statistics;
}

static void assert_same_course(block *first, block *second) {
    for (uint32_t step = 0; step < 16 + effort(32); step++) {
        cr_assert(step_block(first, step) == step_block(second, step), "step %u", step);
        const slc_statistics a = statistics_of(first->world), b = statistics_of(second->world);
        cr_assert(a.contacts == slc_world_get_contacts(first->world).count);
        cr_assert(a.manifolds == a.contacts);
        cr_assert(a.pairs == slc_world_get_pairs(first->world).count);
        cr_assert(a.cached_pairs == b.cached_pairs);
    }
    destroy_block(first);
    destroy_block(second);
}

Test(lasting, every_simd_path_gives_the_same_bits) {
    for (slc_simd simd = SLC_SIMD_SSE2; simd <= SLC_SIMD_WASM; simd++) {
        slc_simd available = simd;
        if (slc_simd_resolve(&available)) {
            assert_same_course(make_block((slc_world_desc){.simd = SLC_SIMD_SCALAR}),
                               make_block((slc_world_desc){.simd = simd}));
        }
    }
}

Test(lasting, a_sparse_step_gives_what_a_whole_merge_gives) {
    slc_jobs *jobs;
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &jobs));
    block *sparse = make_block((slc_world_desc){0});
    block *whole = make_block((slc_world_desc){.jobs = jobs});
    /* Such a body, though it meets nothing, has every step go through all the pairs. */
    slc_body_desc far = {.bounds = {{90, 0, 0}, {91, 1, 1}}};
    add(sparse->world, far);
    far.flags = SLC_BODY_CALLBACKS_EVERY_STEP;
    add(whole->world, far);
    assert_same_course(sparse, whole);
    slc_jobs_release(jobs);
}

static slc_response leave_response(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
    return SLC_RESPONSE_DEFAULT;
}

static void count_call(const slc_contact_call *call, void *context) {
    (void)call;
    ++*(uint32_t *)context;
}

Test(lasting, callbacks_that_change_nothing_leave_every_bit_and_see_reused_pairs) {
    uint32_t calls = 0;
    block *heard = make_block((slc_world_desc){0});
    const slc_callbacks_desc callbacks = {.pair_hook = leave_response,
                                          .added = count_call,
                                          .persisted = count_call,
                                          .context = &calls};
    assert_ok(slc_world_set_callbacks(heard->world, &callbacks));
    block *plain = make_block((slc_world_desc){0});
    for (uint32_t step = 0; step < 2; step++) {
        calls = 0;
        cr_assert(step_block(plain, step) == step_block(heard, step));
        cr_assert(calls == slc_world_get_contacts(heard->world).count);
    }
    cr_assert(statistics_of(heard->world).rungs[SLC_RUNG_REUSED] > 0);
    assert_same_course(plain, heard);
}

Test(lasting, a_restored_world_takes_the_same_course) {
    block *heap = make_block((slc_world_desc){0});
    uint64_t hashes[16];
    for (uint32_t step = 0; step < 11; step++) {
        step_block(heap, step);
    }
    stir(heap, 4, false);
    slc_snapshot *snapshot = NULL;
    assert_ok(slc_world_save(heap->world, &snapshot));
    block *saved = malloc(sizeof *saved);
    cr_assert(saved);
    *saved = *heap;
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t step = 0; step < 16; step++) {
            const uint64_t hash = step_block(heap, step + 3);
            cr_assert(pass == 0 || hash == hashes[step], "step %u", step);
            hashes[step] = hash;
        }
        assert_ok(slc_world_restore(heap->world, snapshot));
        check_changed_list(heap->world);
        *heap = *saved;
    }
    free(saved);
    slc_snapshot_destroy(snapshot);
    destroy_block(heap);
}

static void check_late_capture(float tolerance, const slc_callbacks_desc *callbacks) {
    block *recorded = make_block((slc_world_desc){.contact_tolerance = tolerance});
    block *other = make_block((slc_world_desc){.contact_tolerance = tolerance});
    assert_ok(slc_world_set_callbacks(recorded->world, callbacks));
    tape file = {0};
    for (uint32_t step = 0; step < 24; step++) {
        if (step == 9) {
            assert_ok(slc_world_start_capture(recorded->world, &(slc_writer){tape_write, &file}));
        }
        cr_assert(step_block(recorded, step) == step_block(other, step));
    }
    destroy_block(recorded);
    destroy_block(other);
    slc_replay *replay;
    assert_ok(slc_replay_open(&(slc_replay_desc){tape_read, .context = &file}, &replay));
    for (uint32_t step = 9; step < 24; step++) {
        slc_replayed_step replayed;
        assert_ok(slc_replay_step(replay, &replayed));
        cr_assert(replayed.pairs_match);
        cr_assert(replayed.contacts_match, "step %u", step);
        cr_assert(!replayed.contacts_from_earlier_release);
    }
    slc_replay_close(replay);
    free(file.bytes);
}

Test(lasting, a_capture_that_starts_late_changes_nothing_and_replays_exactly) {
    uint32_t calls = 0;
    check_late_capture(0, NULL);
    check_late_capture(0.01f, NULL);
    check_late_capture(SLC_EXACTLY_ZERO, NULL);
    check_late_capture(0, &(slc_callbacks_desc){.persisted = count_call, .context = &calls});
}

static uint64_t hash_of_manifolds(const slc_world *world) {
    const slc_contact_list contacts = slc_world_get_contacts(world);
    uint64_t hash = contacts.count;
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_manifold *manifold = contacts.items[i].manifolds;
        for (uint32_t p = 0; p < manifold->point_count; p++) {
            hash = hash * 31 + float_bits(manifold->points[p].distance) + contacts.items[i].flags;
        }
    }
    return hash;
}

Test(lasting, a_failed_step_leaves_the_records_as_they_were) {
    counting_allocator counter;
    block *failing = make_block((slc_world_desc){.allocator = counting_allocator_init(&counter)});
    block *sound = make_block((slc_world_desc){0});
    uint32_t failures = 0;
    for (uint32_t step = 0; step < 6; step++) {
        const uint64_t before = hash_of_manifolds(failing->world);
        stir(failing, step % 2 ? 6 : COUNT, false);
        stir(sound, step % 2 ? 6 : COUNT, false);
        assert_ok(slc_world_step(sound->world));
        /* What one try has allocated is kept, so the next fails further on. */
        for (uint64_t lead = 1;; lead++, failures++) {
            counter.fail_at = counter.calls + lead;
            if (!slc_failed(slc_world_step(failing->world))) {
                break;
            }
            cr_assert(hash_of_manifolds(failing->world) == before);
        }
        counter.fail_at = 0;
        cr_assert(hash_contacts(failing->world) == hash_contacts(sound->world));
    }
    cr_assert(failures > 6);
    destroy_block(failing);
    destroy_block(sound);
    cr_assert(counting_bytes(&counter) == 0);
}

/* ---- A host's narrow phase ---- */

static void forward_cached(const slc_cached_batch *cached, void *context) {
    slc_narrowphase_collide_cached(cached, context);
}

static void count_steps_in_cache(const slc_cached_batch *cached, void *context) {
    for (uint32_t i = 0; i < cached->batch->pair_count; i++) {
        *(uint32_t *)context = ++cached->caches[i].words[35];
    }
}

Test(lasting, a_hosts_narrow_phase_has_a_cache_if_it_asks) {
    uint32_t seen = 0;
    slc_world *world;
    slc_world_desc desc = {.cached_narrowphase = count_steps_in_cache,
                           .narrowphase_context = &seen};
    assert_ok(slc_world_create(&desc, &world));
    add(world, (slc_body_desc){.shape = new_sphere(1)});
    const slc_body mover = add(world, (slc_body_desc){.shape = new_sphere(1)});
    for (uint32_t step = 1; step <= 3; step++) {
        move(world, mover, 0.1f * (float)step, 0, 0);
        assert_step(world, 0, 0);
        cr_assert(seen == step);
    }
    slc_shape *other = new_box(1, 1, 1);
    assert_ok(slc_body_change(world, mover, SLC_FIELD_SHAPE, &(slc_body_desc){.shape = other}));
    assert_step(world, 0, 0);
    cr_assert(seen == 1);
    cr_assert(statistics_of(world).rungs[SLC_RUNG_HOST] == 1);
    slc_shape_release(other);
    slc_world_destroy(world);
    desc.narrowphase = slc_narrowphase_collide;
    assert_code(slc_world_create(&desc, &world), SLC_ERROR_INVALID_ARGUMENT);
}

/* A box that has crept 0.1 mm over a larger one: how far its first point is from where it was. */
static float creep_of_a_reused_point(slc_world_desc desc, uint64_t *reused) {
    slc_world *world;
    assert_ok(slc_world_create(&desc, &world));
    add(world, (slc_body_desc){.shape = new_box(2, 0.5f, 2)});
    const slc_body box =
        add(world, (slc_body_desc){new_box(0.5f, 0.5f, 0.5f), .position.y = 0.99f});
    assert_step(world, 1, 0);
    const slc_position before = only_manifold(world)->points->on_b;
    move(world, box, 1e-4f, 0.9899f, 0);
    assert_step(world, 0, 0);
    const slc_contact_point *point = only_manifold(world)->points;
    assert_near(point->distance, -0.0101f, 2e-7f);
    cr_assert(point->flags == 0);
    const float creep = position_offset(before, point->on_b).x;
    *reused = statistics_of(world).rungs[SLC_RUNG_REUSED];
    slc_world_destroy(world);
    return creep;
}

Test(lasting, reused_points_follow_the_poses_and_the_tolerance_can_be_turned_off) {
    uint64_t reused;
    assert_near(creep_of_a_reused_point((slc_world_desc){0}, &reused), 1e-4f, 2e-7f);
    cr_assert(reused == 1);
    const slc_world_desc exact = {.contact_tolerance = SLC_EXACTLY_ZERO};
    assert_near(creep_of_a_reused_point(exact, &reused), 1e-4f, 2e-7f);
    cr_assert(reused == 0);
    const slc_world_desc forwarding = {.cached_narrowphase = forward_cached};
    assert_near(creep_of_a_reused_point(forwarding, &reused), 1e-4f, 2e-7f);
    slc_world *world;
    assert_code(slc_world_create(&(slc_world_desc){.contact_tolerance = -2}, &world),
                SLC_ERROR_OUT_OF_RANGE);
    assert_code(slc_world_create(&(slc_world_desc){.contact_tolerance = NAN}, &world),
                SLC_ERROR_NOT_FINITE);
}

/* A step that only rewrites records leaves the lists alone, which must not hide any other step. */
Test(lasting, the_lists_follow_a_pair_that_trembles_rests_and_is_renamed) {
    slc_world *world;
    slc_shape *cube;
    slc_body bodies[2];
    assert_ok(slc_world_create(NULL, &world));
    assert_ok(slc_shape_create_box(&(slc_box_desc){.half_size = {1, 1, 1}}, &cube));
    assert_ok(slc_body_add(world, &(slc_body_desc){.shape = cube}, &bodies[0]));
    assert_ok(slc_body_add(world, &(slc_body_desc){cube, .position = {0, 1.9f, 0}}, &bodies[1]));
    uint64_t name = 0;
    for (uint32_t step = 0; step < 12; step++) {
        const bool rests = step == 4;
        const slc_position places[2] = {{1e-5f * (float)step, 0, 0},
                                        {0, 1.9f, 1e-5f * (float)step}};
        assert_ok(slc_bodies_stage_poses(
            world, &(slc_pose_batch){bodies, rests ? 0 : 2, .positions = places}));
        if (step == 8) {
            assert_ok(slc_body_change(world, bodies[1], SLC_FIELD_USER_DATA,
                                      &(slc_body_desc){.user_data = name = 7}));
        }
        assert_ok(slc_world_step(world));
        const slc_contact_list contacts = slc_world_get_contacts(world);
        cr_assert_eq(contacts.count, 1);
        cr_assert_eq(contacts.items->user_data_b, name, "step %u", step);
        cr_assert_eq(!!(contacts.items->flags & SLC_CONTACT_UNCHANGED), rests, "step %u", step);
        check_changed_list(world);
    }
    slc_shape_release(cube);
    slc_world_destroy(world);
}
