/* Orders writers among themselves. Queries never come here.
 *
 * Movers enter together, without a lock. Any other writer takes the lock, which keeps new movers
 * out and waits for those inside. A step holds no lock while it runs: it only leaves a mark, which
 * sends every writer to the lock and from there to the deferred list. So a callback can write, and
 * a step can end on another thread than the one that began it. */
#ifndef SLUICE_ENGINE_BODIES_WRITER_LOCK_H
#define SLUICE_ENGINE_BODIES_WRITER_LOCK_H

#include "base/assert.h"
#include "base/platform/atomic.h"
#include "base/platform/compiler.h"

#include <stdbool.h>

#define LOCK_LOCKED (1u << 31)
#define LOCK_SLEEPERS (1u << 30)
#define LOCK_STEPPING (1u << 29)
#define LOCK_MOVERS (LOCK_STEPPING - 1)

/* Zeroed, it is open. */
typedef struct writer_lock {
    _Alignas(SLC_CACHE_LINE) _Atomic uint32_t word;
} writer_lock;

void slc_writer_lock_acquire(writer_lock *lock);
void slc_writer_lock_release(writer_lock *lock);

/* By any thread: for assertions. */
static inline bool writer_lock_is_held(const writer_lock *lock) {
    return atomic_load_explicit(&lock->word, memory_order_relaxed) & LOCK_LOCKED;
}

/* Under the lock. Relaxed: the unlock that follows publishes it. */
static inline void writer_lock_set_stepping(writer_lock *lock, bool stepping) {
    SLC_ASSERT(writer_lock_is_held(lock));
    if (stepping) {
        atomic_fetch_or_explicit(&lock->word, LOCK_STEPPING, memory_order_relaxed);
    } else {
        atomic_fetch_and_explicit(&lock->word, ~LOCK_STEPPING, memory_order_relaxed);
    }
}

/* Exact under the lock, and a hint elsewhere. Relaxed: it guards no data. */
static inline bool writer_lock_is_stepping(const writer_lock *lock) {
    return atomic_load_explicit(&lock->word, memory_order_relaxed) & LOCK_STEPPING;
}

/* False if the lock is held or a step runs. Acquire pairs with the last unlock. */
static inline bool writer_lock_try_share(writer_lock *lock) {
    uint32_t word = atomic_load_explicit(&lock->word, memory_order_relaxed);
    while (!(word & (LOCK_LOCKED | LOCK_STEPPING))) {
        if (atomic_compare_exchange_weak_explicit(&lock->word, &word, word + 1,
                                                  memory_order_acquire, memory_order_relaxed)) {
            return true;
        }
    }
    return false;
}

/* Release pairs with the acquire of the locker that waits for the movers to leave. */
static inline void writer_lock_unshare(writer_lock *lock) {
    const uint32_t word = atomic_fetch_sub_explicit(&lock->word, 1, memory_order_release);
    SLC_ASSERT(word & LOCK_MOVERS);
}

#endif
