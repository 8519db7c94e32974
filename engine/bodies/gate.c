/* The writers' lock: a short spin, then a sleep on the gate's word. */
#include "engine/bodies/gate.h"

#include "base/platform/platform.h"

#define SPINS 200u

/* A mover never blocks, so this ends as soon as those inside are given a core. */
static void wait_for_movers(const slc_gate *gate) {
    /* Acquire pairs with the release in gate_leave. */
    for (uint32_t spins = 0; atomic_load_explicit(&gate->word, memory_order_acquire) & GATE_MOVERS;
         spins++) {
        if (spins < SPINS) {
            cpu_relax();
        } else {
            slc_thread_yield();
        }
    }
}

void slc_gate_lock(slc_gate *gate) {
    for (uint32_t spins = 0;; spins++) {
        /* Relaxed: only the exchange that takes the lock orders anything. It pairs with the release
         * in slc_gate_unlock. */
        uint32_t word = atomic_load_explicit(&gate->word, memory_order_relaxed);
        if (!(word & GATE_LOCKED)) {
            if (atomic_compare_exchange_weak_explicit(&gate->word, &word, word | GATE_LOCKED,
                                                      memory_order_acquire, memory_order_relaxed)) {
                wait_for_movers(gate);
                return;
            }
        } else if (spins < SPINS) {
            cpu_relax();
        } else if (atomic_compare_exchange_weak_explicit(&gate->word, &word, word | GATE_SLEEPERS,
                                                         memory_order_relaxed,
                                                         memory_order_relaxed)) {
            slc_word_sleep(&gate->word, word | GATE_SLEEPERS);
        }
    }
}

void slc_gate_unlock(slc_gate *gate) {
    uint32_t word = atomic_fetch_and_explicit(&gate->word, ~(GATE_LOCKED | GATE_SLEEPERS),
                                              memory_order_release);
    if (word & GATE_SLEEPERS) {
        slc_word_wake(&gate->word, INT32_MAX);
    }
}
