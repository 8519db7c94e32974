/* The pool runs every task once, whoever submits and whatever the workers are doing. */
#include "jobs/pool.h"
#include "base/platform/compiler.h"
#include "base/platform/platform.h"
#include "tests/support/check.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/host.h"
#include "tests/support/random.h"

TestSuite(pool, .timeout = 120);

enum {
    MOST_TASKS = 600
};

static slc_jobs *pool_of(uint32_t thread_count) {
    slc_jobs *jobs = NULL;
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = thread_count}, &jobs));
    return jobs;
}

static void wait_until(_Atomic uint32_t *counter, uint32_t wanted) {
    while (*counter < wanted) {
        slc_sleep_ms(1);
    }
}

/* Plain memory, so that ThreadSanitizer checks the pool's ordering in both directions. */
static void mark(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    ((uint8_t *)context)[task]++;
}

static bool runs_each_task_once(slc_jobs *jobs, uint32_t count) {
    uint8_t marks[MOST_TASKS] = {0};
    bool right = !slc_failed(slc_jobs_run(jobs, &(slc_task_set){mark, marks, count, NULL}));
    for (uint32_t task = 0; task < MOST_TASKS; task++) {
        right &= marks[task] == (task < count);
    }
    return right;
}

Test(pool, runs_each_task_once_for_any_counts) {
    const uint32_t thread_counts[] = {0, 1, 2, 3, 8, 40};
    for (size_t i = 0; i < SLC_COUNT_OF(thread_counts); i++) {
        slc_jobs *jobs = pool_of(thread_counts[i]);
        for (uint32_t count = 0; count < MOST_TASKS; count += 1 + count / 16) {
            cr_assert(runs_each_task_once(jobs, count), "%u tasks, %u threads", count,
                      thread_counts[i]);
        }
        slc_jobs_release(jobs);
    }
    cr_assert(runs_each_task_once(NULL, 7));
}

typedef struct submitter {
    slc_thread thread;
    slc_jobs *jobs;
    rng random;
    uint32_t wrong;
} submitter;

static void submit_many(void *context) {
    submitter *self = context;
    for (uint32_t round = 0; round < effort(500); round++) {
        self->wrong += !runs_each_task_once(self->jobs, rng_below(&self->random, 40));
    }
}

Test(pool, serves_64_submitters_at_once) {
    slc_jobs *jobs = pool_of(4);
    submitter all[64];
    for (uint32_t i = 0; i < SLC_COUNT_OF(all); i++) {
        all[i] = (submitter){{.run = submit_many, .context = &all[i]}, jobs, {i}, 0};
        cr_assert(slc_thread_start(&all[i].thread, 0));
    }
    for (uint32_t i = 0; i < SLC_COUNT_OF(all); i++) {
        slc_thread_join(&all[i].thread);
        cr_expect_eq(all[i].wrong, 0);
    }
    slc_jobs_release(jobs);
}

typedef struct nest {
    slc_jobs *jobs;
    uint32_t depth;
    _Atomic uint32_t *leaves;
} nest;

/* Task 0 goes deeper, and the other two are leaves. */
static void descend(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    nest below = *(const nest *)context;
    if (task == 0 && below.depth-- > 0) {
        slc_jobs_run(below.jobs, &(slc_task_set){descend, &below, 3, NULL});
    } else {
        ++*below.leaves;
    }
}

Test(pool, nests_deeper_than_it_has_room_for_runs) {
    _Atomic uint32_t leaves = 0;
    nest top = {pool_of(3), 2 * POOL_MAX_RUNS, &leaves};
    assert_ok(slc_jobs_run(top.jobs, &(slc_task_set){descend, &top, 3, NULL}));
    cr_assert_eq(leaves, 2 * top.depth + 3);
    slc_jobs_release(top.jobs);
}

/* Tasks that each hold their thread until `arrived` reaches `needed`. */
typedef struct meeting {
    slc_jobs *jobs;
    uint32_t task_count, needed;
    _Atomic uint32_t arrived;
    uint32_t worker_of[16];
} meeting;

static void meet(uint32_t task, uint32_t worker, void *context) {
    meeting *place = context;
    place->worker_of[task] = worker;
    place->arrived++;
    wait_until(&place->arrived, place->needed);
}

static void hold_meeting(void *context) {
    meeting *place = context;
    slc_jobs_run(place->jobs, &(slc_task_set){meet, place, place->task_count, NULL});
}

Test(pool, wakes_every_sleeper) {
    slc_jobs *jobs = pool_of(4);
    for (uint32_t round = 0; round < 20; round++) {
        slc_sleep_ms(round % 2 * 5);
        meeting place = {.jobs = jobs, .task_count = 4, .needed = 4};
        hold_meeting(&place);
        uint32_t workers = 0;
        for (uint32_t task = 0; task < 4; task++) {
            workers |= 1u << place.worker_of[task];
        }
        cr_assert_eq(workers, 0xF);
    }
    slc_jobs_release(jobs);
}

/* Task 0 waits for the other seven, three of which lie behind it in the caller's share. */
static void wait_for_the_rest(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    _Atomic uint32_t *done = context;
    if (task == 0) {
        wait_until(done, 7);
    }
    ++*done;
}

Test(pool, steals_the_share_of_a_thread_that_is_stuck) {
    slc_jobs *jobs = pool_of(2);
    _Atomic uint32_t done = 0;
    assert_ok(slc_jobs_run(jobs, &(slc_task_set){wait_for_the_rest, (void *)&done, 8, NULL}));
    cr_assert_eq(done, 8);
    slc_jobs_release(jobs);
}

Test(pool, the_caller_finishes_alone_while_every_worker_is_blocked) {
    meeting place = {.jobs = pool_of(4), .task_count = 4, .needed = 5};
    slc_thread blocker = {.run = hold_meeting, .context = &place};
    cr_assert(slc_thread_start(&blocker, 0));
    wait_until(&place.arrived, 4);
    cr_expect(runs_each_task_once(place.jobs, 100));
    place.arrived++;
    slc_thread_join(&blocker);
    slc_jobs_release(place.jobs);
}

static void start_and_stop_pools(void *context) {
    keep_to_one_core();
    for (uint32_t round = 0; round < effort(2000); round++) {
        slc_jobs *jobs = NULL;
        slc_jobs_create(&(slc_jobs_desc){.thread_count = 17}, &jobs);
        *(uint32_t *)context += jobs && runs_each_task_once(jobs, round % 40);
        slc_jobs_release(jobs);
    }
}

Test(pool, starts_and_stops_16_workers_again_and_again_on_one_core) {
    uint32_t right = 0;
    slc_thread thread = {.run = start_and_stop_pools, .context = &right};
    cr_assert(slc_thread_start(&thread, 0));
    slc_thread_join(&thread);
    cr_assert_eq(right, effort(2000));
}

static void run_backwards(const slc_task_set *tasks, void *context) {
    ++*(uint32_t *)context;
    for (uint32_t task = tasks->count; task-- > 0;) {
        tasks->run(task, 0, tasks->context);
    }
}

Test(pool, a_scheduler_gets_every_set_of_two_or_more_tasks) {
    uint32_t calls = 0;
    slc_jobs *jobs = NULL;
    slc_jobs_desc desc = {
        .thread_count = 5, .scheduler = run_backwards, .scheduler_context = &calls};
    assert_ok(slc_jobs_create(&desc, &jobs));
    for (uint32_t count = 0; count < 5; count++) {
        cr_assert(runs_each_task_once(jobs, count));
    }
    cr_assert_eq(calls, 3);
    cr_assert_eq(slc_jobs_get_thread_count(jobs), 5);
    slc_jobs_release(jobs);
}

Test(pool, allocates_only_when_created_and_frees_with_the_last_reference) {
    counting_allocator counter;
    slc_jobs_desc desc = {.thread_count = 3, .allocator = counting_allocator_init(&counter)};
    slc_jobs *jobs = NULL;
    for (uint64_t failing = 1; failing <= 2; failing++) {
        counter.fail_at = counter.calls + failing;
        assert_code(slc_jobs_create(&desc, &jobs), SLC_ERROR_OUT_OF_MEMORY);
        cr_assert_null(jobs);
        cr_assert_eq(counting_bytes(&counter), 0);
    }
    assert_ok(slc_jobs_create(&desc, &jobs));
    uint64_t calls = counter.calls;
    slc_jobs_retain(jobs);
    slc_jobs_release(jobs);
    cr_assert(runs_each_task_once(jobs, 500));
    cr_assert_eq(counter.calls, calls);
    slc_jobs_release(jobs);
    cr_assert_eq(counting_bytes(&counter), 0);
}

Test(pool, refuses_bad_arguments) {
    slc_jobs *jobs = NULL;
    assert_code(slc_jobs_create(NULL, NULL), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_jobs_create(&(slc_jobs_desc){.thread_count = 257}, &jobs),
                SLC_ERROR_OUT_OF_RANGE);
    assert_code(slc_jobs_create(&(slc_jobs_desc){.allocator.release = counting_release}, &jobs),
                SLC_ERROR_INVALID_ARGUMENT);
    assert_ok(slc_jobs_create(NULL, &jobs));
    cr_assert_eq(slc_jobs_get_thread_count(jobs), min_u32(slc_core_count(), 256));
    assert_code(slc_jobs_run(jobs, NULL), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_jobs_run(jobs, &(slc_task_set){.count = 1}), SLC_ERROR_INVALID_ARGUMENT);
    slc_jobs_release(jobs);
    slc_jobs_release(NULL);
}
