/* The library as a guest in a host's threads. tests/packaging/float_mode.py checks that every call
 * sets the floating-point mode; these show that doing so works. */
#include "base/platform/platform.h"
#include "tests/support/host.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"
#include "tests/support/tape.h"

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

typedef struct answers {
    slc_bounds bounds;
    slc_contact_point point;
    float ray_distance;
} answers;

/* Each thread of the pool starts in the mode of its creator, on the systems that pass it on. */
static void ask(const slc_vec3 *corners, uint32_t corner_count, answers *got) {
    static const slc_pose pose = {{0.1f, 0.2f, 0.3f}, {0.18f, 0.37f, 0.55f, 0.73f}};
    slc_shape *hull, *plane;
    slc_jobs *jobs;
    assert_ok(slc_shape_create_hull(
        &(slc_hull_desc){.points = corners, .point_count = corner_count}, &hull));
    assert_ok(slc_shape_create_plane(&(slc_plane_desc){.normal = {0.1f, 0.995f, 0.03f}}, &plane));
    assert_ok(slc_shape_get_bounds(hull, &pose, &got->bounds));
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &jobs));
    slc_world *world = new_world((slc_world_desc){.jobs = jobs});
    add_shaped(world, (slc_body_desc){hull, pose.position, .rotation = pose.rotation});
    add_shaped(world, (slc_body_desc){plane, .motion = SLC_MOTION_STATIC});
    assert_ok(slc_world_step(world));
    cr_assert_eq(slc_world_get_contacts(world).count, 1);
    got->point = slc_world_get_contacts(world).items->manifolds->points[0];

    const slc_query ray = {.position = {0.1f, 9, 0.3f}, .direction = {0, -1, 0}, .length = 20};
    slc_query_result found = {0};
    assert_ok(slc_world_query(world, &ray, &found));
    got->ray_distance = found.block.distance;
    slc_world_destroy(world);
    slc_jobs_release(jobs);
}

Test(guest, shapes_contacts_and_rays_have_the_same_bits_and_the_host_keeps_mode_and_flags) {
    rng random = {1};
    slc_vec3 corners[30];
    for (uint32_t i = 0; i < SLC_COUNT_OF(corners); i++) {
        corners[i] = rng_vector(&random, -1, 1);
    }
    static answers usual, unusual;
    ask(corners, SLC_COUNT_OF(corners), &usual);
    set_unusual_float_mode();
    ask(corners, SLC_COUNT_OF(corners), &unusual);
    cr_assert(reset_float_mode());
    cr_assert(same_bits(&usual, &unusual, sizeof usual));
}

/* ---- A scheduler that calls every thread worker 0 ---- */

typedef struct shared_tasks {
    const slc_task_set *tasks;
    _Atomic uint32_t next;
} shared_tasks;

static void run_as_worker_zero(void *context) {
    shared_tasks *shared = context;
    for (uint32_t task = shared->next++; task < shared->tasks->count; task = shared->next++) {
        shared->tasks->run(task, 0, shared->tasks->context);
    }
}

static void schedule_on_two(const slc_task_set *tasks, void *context) {
    (void)context;
    shared_tasks shared = {.tasks = tasks};
    slc_thread other = {.run = run_as_worker_zero, .context = &shared};
    const bool started = slc_thread_start(&other, 0);
    run_as_worker_zero(&shared);
    if (started) {
        slc_thread_join(&other);
    }
}

/* Holds the first task that calls it until another has, so that two certainly overlap. */
static slc_response wait_for_another_task(const slc_contact_call *call, void *context) {
    _Atomic uint32_t *tasks_seen = context;
    *tasks_seen |= 1u << call->task % 32;
    while (count_bits(*tasks_seen) < 2) {
        slc_sleep_ms(1);
    }
    return SLC_RESPONSE_BLOCK;
}

/* In nanoseconds: the trace has microseconds, to three places. */
static uint64_t time_after(const char *event, const char *key) {
    char *point;
    const uint64_t whole = strtoull(strstr(event, key) + strlen(key), &point, 10);
    return whole * 1000 + strtoull(point + 1, NULL, 10);
}

Test(guest, threads_that_share_a_worker_number_get_tracks_of_their_own) {
    slc_jobs *jobs;
    assert_ok(
        slc_jobs_create(&(slc_jobs_desc){.thread_count = 2, .scheduler = schedule_on_two}, &jobs));
    slc_world *world = new_world((slc_world_desc){.jobs = jobs});
    slc_jobs_release(jobs);
    slc_shape *ball = new_sphere(0.6f);
    for (uint32_t i = 0; i < 4000; i++) {
        add_body(world, (slc_body_desc){ball, .position = {(float)i, 0, 0}});
    }
    slc_shape_release(ball);
    _Atomic uint32_t tasks_seen = 0;
    tape trace = {0};
    assert_ok(
        slc_world_set_callbacks(world, &(slc_callbacks_desc){.pair_hook = wait_for_another_task,
                                                             .context = (void *)&tasks_seen}));
    assert_ok(slc_world_start_trace(world, &(slc_writer){tape_write, &trace}));
    assert_ok(slc_world_step(world));
    assert_ok(slc_world_stop_trace(world));

    uint64_t busy_until[2 * SLC_MAX_TASKS + 1] = {0};
    uint32_t tracks = 0;
    for (const char *at = (const char *)trace.bytes; (at = strstr(at, "\"ph\":\"X\"")); at++) {
        const uint64_t track = strtoull(strstr(at, "\"tid\":") + 6, NULL, 10);
        const uint64_t begin = time_after(at, "\"ts\":");
        cr_assert_lt(track, SLC_COUNT_OF(busy_until));
        cr_assert_geq(begin, busy_until[track]);
        tracks += busy_until[track] == 0;
        busy_until[track] = begin + time_after(at, "\"dur\":");
    }
    cr_assert_geq(tracks, 3, "the steps', and two threads'");
    free(trace.bytes);
    slc_world_destroy(world);
}
