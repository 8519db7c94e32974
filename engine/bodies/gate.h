/* Orders writers among themselves. Queries never come here.
 *
 * Movers enter together, without a lock. Any other writer takes the lock, which keeps new movers
 * out and waits for those inside. A step holds no lock while it runs: it only leaves a mark, which
 * sends every writer to the lock and from there to the deferred list. So a callback can write, and
 * a step can end on another thread than the one that began it. */
#ifndef SLUICE_ENGINE_BODIES_GATE_H
#define SLUICE_ENGINE_BODIES_GATE_H

#include "base/platform/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

#define GATE_LOCKED (1u << 31)
#define GATE_SLEEPERS (1u << 30)
#define GATE_STEPPING (1u << 29)
#define GATE_MOVERS (GATE_STEPPING - 1)

/* Zeroed, it is open. */
typedef struct slc_gate {
    _Alignas(SLC_CACHE_LINE) _Atomic uint32_t word;
} slc_gate;

void slc_gate_lock(slc_gate *gate);
void slc_gate_unlock(slc_gate *gate);

/* Under the lock. Relaxed: the unlock that follows publishes it. */
static inline void gate_set_stepping(slc_gate *gate, bool stepping) {
    if (stepping) {
        atomic_fetch_or_explicit(&gate->word, GATE_STEPPING, memory_order_relaxed);
    } else {
        atomic_fetch_and_explicit(&gate->word, ~GATE_STEPPING, memory_order_relaxed);
    }
}

/* Exact under the lock, and a hint elsewhere. Relaxed: it guards no data. */
static inline bool gate_is_stepping(const slc_gate *gate) {
    return atomic_load_explicit(&gate->word, memory_order_relaxed) & GATE_STEPPING;
}

/* False if the lock is held or a step runs. Acquire pairs with the last unlock. */
static inline bool gate_try_enter(slc_gate *gate) {
    uint32_t word = atomic_load_explicit(&gate->word, memory_order_relaxed);
    while (!(word & (GATE_LOCKED | GATE_STEPPING))) {
        if (atomic_compare_exchange_weak_explicit(&gate->word, &word, word + 1,
                                                  memory_order_acquire, memory_order_relaxed)) {
            return true;
        }
    }
    return false;
}

/* Release pairs with the acquire of the locker that waits for the movers to leave. */
static inline void gate_leave(slc_gate *gate) {
    atomic_fetch_sub_explicit(&gate->word, 1, memory_order_release);
}

#endif
