/* A counter that threads can wait on: they spin briefly, then sleep. A change makes a system call
 * only if somebody is asleep.
 *
 * No wake is lost. A waiter counts itself as a sleeper and then reads the value; a changer writes
 * the value and then reads the sleepers. All four operations are sequentially consistent, so one
 * side at least sees the other. */
#ifndef SLUICE_JOBS_WATCHED_H
#define SLUICE_JOBS_WATCHED_H

#include "base/platform/compiler.h"
#include "base/platform/platform.h"

typedef struct watched {
    _Atomic uint32_t value;
    _Atomic uint32_t sleepers;
} watched;

/* Acquire: the reader sees what was written before each change so far. */
static inline uint32_t watched_read(watched *counter) {
    return atomic_load_explicit(&counter->value, memory_order_acquire);
}

/* Follows a sequentially consistent change of the value. */
static inline void watched_wake(watched *counter, uint32_t count) {
    if (atomic_load(&counter->sleepers) != 0) {
        slc_word_wake(&counter->value, count);
    }
}

static inline bool watched_spin(watched *counter, uint32_t seen, uint32_t spin_ns) {
    enum {
        POLLS_BETWEEN_CLOCK_READS = 64
    };
    for (uint64_t start = slc_clock_ns(); slc_clock_ns() - start < spin_ns;) {
        for (uint32_t poll = 0; poll < POLLS_BETWEEN_CLOCK_READS; poll++) {
            if (watched_read(counter) != seen) {
                return true;
            }
            cpu_relax();
        }
    }
    return false;
}

/* Returns once the value has been seen to differ from `seen`. */
static inline void watched_wait(watched *counter, uint32_t seen, uint32_t spin_ns) {
    if (watched_spin(counter, seen, spin_ns)) {
        return;
    }
    atomic_fetch_add(&counter->sleepers, 1);
    while (atomic_load(&counter->value) == seen) {
        slc_word_sleep(&counter->value, seen);
    }
    /* Relaxed: a count that is too high only costs a needless wake. */
    atomic_fetch_sub_explicit(&counter->sleepers, 1, memory_order_relaxed);
}

#endif
