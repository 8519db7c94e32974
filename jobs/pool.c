/* The work-stealing pool.
 *
 * A run cuts its task range into one contiguous share for each thread. A thread takes tasks from
 * the front of its own share, so it meets the same data phase after phase, and then steals from the
 * backs of the others. A share is one atomic word, which makes it a lock-free queue with two ends.
 *
 * Nobody waits for a worker to arrive or to leave, only for tasks that have been claimed. So the
 * caller can finish alone, and runs can nest. A late worker may find a run's storage reused by the
 * next one. That is harmless: it looks at the task set only after it has claimed a task, and a run
 * cannot end while one of its tasks is claimed. */
#include "jobs/pool.h"

#include "base/assert.h"
#include "base/result.h"
#include "jobs/watched.h"

/* Longer than the serial gaps between the phases of a step, and far shorter than a frame. */
#define SPIN_NS 200000u

/* The host's callbacks run on workers too, and some systems' default is as small as 128 KB. */
#define WORKER_STACK_SIZE (4u << 20)

/* The unclaimed tasks: the first in the low half, and one past the last in the high half. */
typedef struct share {
    _Alignas(SLC_CACHE_LINE) _Atomic uint64_t range;
} share;

typedef struct run {
    _Alignas(SLC_CACHE_LINE) slc_task_set tasks;
    watched unfinished;
    share *shares; /* one for each thread; all empty between runs */
} run;

typedef struct worker {
    slc_thread thread;
    slc_pool *pool;
    uint32_t number;
} worker;

/* One block holds the pool, then the shares, then the workers. */
struct slc_pool {
    watched news;                 /* changes after each posting, and for the stop */
    _Atomic uint32_t runs_in_use; /* a bit for each */
    _Atomic bool stopping;
    uint32_t thread_count;
    uint32_t started_count;
    uint32_t spin_ns;
    worker *workers;
    run runs[POOL_MAX_RUNS];
};

_Static_assert(POOL_MAX_RUNS == 32, "runs_in_use has a bit for each run");

/* ---- Doing tasks ---- */

static bool claim_task(share *from, bool stealing, uint32_t *task) {
    uint64_t range = atomic_load_explicit(&from->range, memory_order_relaxed);
    for (;;) {
        uint32_t first = (uint32_t)range;
        uint32_t end = (uint32_t)(range >> 32);
        SLC_ASSERT(first <= end);
        if (first == end) {
            return false;
        }
        uint64_t rest = stealing ? range - ((uint64_t)1 << 32) : range + 1;
        /* Acquire: pairs with the posting of this share, whichever run that was. */
        if (atomic_compare_exchange_weak_explicit(&from->range, &range, rest, memory_order_acquire,
                                                  memory_order_relaxed)) {
            *task = stealing ? end - 1 : first;
            return true;
        }
    }
}

/* Shares only shrink, so after one pass every task of a posted run has been claimed. */
static void help(const slc_pool *pool, run *work, uint32_t own) {
    SLC_ASSERT(own < pool->thread_count);
    uint32_t done = 0;
    uint32_t index = own;
    do {
        for (uint32_t task; claim_task(&work->shares[index], index != own, &task); done++) {
            SLC_ASSERT(task < work->tasks.count);
            work->tasks.run(task, own, work->tasks.context);
        }
        index = index + 1 == pool->thread_count ? 0 : index + 1;
    } while (index != own);
    /* Releases the tasks' writes to the caller. */
    if (done && atomic_fetch_sub(&work->unfinished.value, done) == done) {
        watched_wake(&work->unfinished, 1);
    }
}

static void worker_main(void *context) {
    const worker *self = context;
    slc_pool *pool = self->pool;
    for (;;) {
        /* Read first: whatever is posted after this cuts the wait short. It also orders the two
         * relaxed loads below after the writes that it announces. */
        uint32_t seen = watched_read(&pool->news);
        if (atomic_load_explicit(&pool->stopping, memory_order_relaxed)) {
            return;
        }
        uint32_t in_use = atomic_load_explicit(&pool->runs_in_use, memory_order_relaxed);
        for (; in_use; in_use &= in_use - 1) {
            help(pool, &pool->runs[lowest_bit(in_use)], self->number);
        }
        watched_wait(&pool->news, seen, pool->spin_ns);
    }
}

/* ---- Submitting ---- */

static void announce(slc_pool *pool, uint32_t workers_wanted) {
    atomic_fetch_add(&pool->news.value, 1);
    watched_wake(&pool->news, workers_wanted);
}

static run *take_run(slc_pool *pool) {
    uint32_t in_use = atomic_load_explicit(&pool->runs_in_use, memory_order_relaxed);
    while (in_use != UINT32_MAX) {
        uint32_t index = lowest_bit(~in_use);
        /* Acquire: pairs with give_back_run, so the last use of the storage is over. */
        if (atomic_compare_exchange_weak_explicit(&pool->runs_in_use, &in_use, in_use | 1u << index,
                                                  memory_order_acquire, memory_order_relaxed)) {
            return &pool->runs[index];
        }
    }
    return NULL;
}

static void give_back_run(slc_pool *pool, const run *work) {
    uint32_t bit = 1u << (work - pool->runs);
    atomic_fetch_and_explicit(&pool->runs_in_use, ~bit, memory_order_release);
}

static void post(slc_pool *pool, run *work, const slc_task_set *tasks) {
    SLC_ASSERT(tasks->count > 0);
    work->tasks = *tasks;
    /* Relaxed, like the plain write above: the release of each share publishes both. */
    atomic_store_explicit(&work->unfinished.value, tasks->count, memory_order_relaxed);
    uint32_t each = tasks->count / pool->thread_count;
    uint32_t spare = tasks->count % pool->thread_count;
    for (uint32_t index = 0, first = 0; first < tasks->count; index++) {
        SLC_ASSERT(index < pool->thread_count);
        uint32_t end = first + each + (index < spare);
        atomic_store_explicit(&work->shares[index].range, (uint64_t)end << 32 | first,
                              memory_order_release);
        first = end;
    }
    announce(pool, min_u32(tasks->count, pool->thread_count) - 1);
}

bool slc_pool_run(slc_pool *pool, const slc_task_set *tasks) {
    run *work = take_run(pool);
    if (!work) {
        return false;
    }
    post(pool, work, tasks);
    help(pool, work, 0);
    /* The caller takes no task of another run meanwhile: that one might block for any time. */
    for (uint32_t left; (left = watched_read(&work->unfinished)) != 0;) {
        watched_wait(&work->unfinished, left, pool->spin_ns);
    }
    give_back_run(pool, work);
    return true;
}

/* ---- Starting and stopping ---- */

static size_t block_size(uint32_t thread_count) {
    return sizeof(slc_pool) + sizeof(share) * POOL_MAX_RUNS * thread_count +
           sizeof(worker) * (thread_count - 1);
}

static bool start_workers(slc_pool *pool) {
    for (uint32_t number = 1; number < pool->thread_count; number++) {
        worker *next = &pool->workers[number - 1];
        *next = (worker){{.run = worker_main, .context = next}, pool, number};
        if (!slc_thread_start(&next->thread, WORKER_STACK_SIZE)) {
            return false;
        }
        pool->started_count++;
    }
    return true;
}

slc_result slc_pool_create(slc_heap *heap, uint32_t thread_count, slc_pool **pool) {
    SLC_ASSERT(thread_count > 0);
    slc_pool *created = slc_heap_allocate_zeroed(heap, block_size(thread_count));
    if (!created) {
        return result_out_of_memory();
    }
    created->thread_count = thread_count;
    /* With more threads than cores, a spinner only keeps a thread that has work off its core. */
    created->spin_ns = thread_count <= slc_core_count() ? SPIN_NS : 0;
    share *shares = (share *)(created + 1);
    for (uint32_t index = 0; index < POOL_MAX_RUNS; index++, shares += thread_count) {
        created->runs[index].shares = shares;
    }
    created->workers = (worker *)shares;
    if (!start_workers(created)) {
        slc_pool_destroy(heap, created);
        return result_error(SLC_ERROR_SYSTEM, "thread_count",
                            "is more threads than the system would start");
    }
    *pool = created;
    return result_ok();
}

void slc_pool_destroy(slc_heap *heap, slc_pool *pool) {
    SLC_ASSERT(atomic_load_explicit(&pool->runs_in_use, memory_order_relaxed) == 0);
    /* Relaxed: the announcement publishes it. */
    atomic_store_explicit(&pool->stopping, true, memory_order_relaxed);
    announce(pool, pool->thread_count);
    for (uint32_t index = 0; index < pool->started_count; index++) {
        slc_thread_join(&pool->workers[index].thread);
    }
    slc_heap_release(heap, pool, block_size(pool->thread_count));
}
