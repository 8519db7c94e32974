/* The writers' lock: a short spin, then a sleep on its word. */
#include "engine/bodies/writer_lock.h"

#include "base/platform/platform.h"

#define SPINS 200u

/* A mover never blocks, so this ends as soon as those inside are given a core. */
static void wait_for_movers(const writer_lock *lock) {
    /* Acquire pairs with the release in writer_lock_unshare. */
    for (uint32_t spins = 0; atomic_load_explicit(&lock->word, memory_order_acquire) & LOCK_MOVERS;
         spins++) {
        if (spins < SPINS) {
            cpu_relax();
        } else {
            slc_thread_yield();
        }
    }
}

void slc_writer_lock_acquire(writer_lock *lock) {
    for (uint32_t spins = 0;; spins++) {
        /* Relaxed: only the exchange that takes the lock orders anything. It pairs with the release
         * in slc_writer_lock_release. */
        uint32_t word = atomic_load_explicit(&lock->word, memory_order_relaxed);
        if (!(word & LOCK_LOCKED)) {
            if (atomic_compare_exchange_weak_explicit(&lock->word, &word, word | LOCK_LOCKED,
                                                      memory_order_acquire, memory_order_relaxed)) {
                wait_for_movers(lock);
                return;
            }
        } else if (spins < SPINS) {
            cpu_relax();
        } else if (atomic_compare_exchange_weak_explicit(&lock->word, &word, word | LOCK_SLEEPERS,
                                                         memory_order_relaxed,
                                                         memory_order_relaxed)) {
            slc_word_sleep(&lock->word, word | LOCK_SLEEPERS);
        }
    }
}

void slc_writer_lock_release(writer_lock *lock) {
    uint32_t word = atomic_fetch_and_explicit(&lock->word, ~(LOCK_LOCKED | LOCK_SLEEPERS),
                                              memory_order_release);
    SLC_ASSERT(word & LOCK_LOCKED);
    SLC_ASSERT(!(word & LOCK_MOVERS));
    if (word & LOCK_SLEEPERS) {
        slc_word_wake(&lock->word, INT32_MAX);
    }
}
