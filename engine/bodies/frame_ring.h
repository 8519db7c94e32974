/* Publishes frames, and finds out when the old ones can be written again.
 *
 * A reader counts itself into the current version, then checks that it is still current. A writer
 * takes a version only if it is not current and nobody is counted in it. Each side writes one word
 * and then reads the other's, so those four operations are sequentially consistent: either the
 * writer sees the count, or the reader sees that the version has been replaced. tests/spin holds a
 * model of this. */
#ifndef SLUICE_ENGINE_BODIES_FRAME_RING_H
#define SLUICE_ENGINE_BODIES_FRAME_RING_H

#include "engine/bodies/frame.h"

/* Readers spread over several counters, so that they do not fight for one cache line. */
#define PIN_STRIPE_BITS 3u

typedef struct slc_pin_stripe {
    _Alignas(SLC_CACHE_LINE) _Atomic uint32_t readers;
} slc_pin_stripe;

/* It lives as long as the ring, since a slow reader may count itself into any that it has seen. */
typedef struct slc_version {
    slc_frame frame; /* first, so that a frame's address is its version's */
    struct slc_version *next;
    uint64_t published_at; /* zero if it holds no memory */
    slc_pin_stripe pins[1u << PIN_STRIPE_BITS];
} slc_version;

/* Zeroed, it is empty. */
typedef struct slc_frame_ring {
    _Alignas(SLC_CACHE_LINE) _Atomic(slc_version *) current;
    _Alignas(SLC_CACHE_LINE) slc_version *versions; /* a list */
    uint64_t publications;
} slc_frame_ring;

/* ---- For readers: lock-free ---- */

static inline const slc_frame *ring_pin(slc_frame_ring *ring, _Atomic uint32_t **pin) {
    /* Threads' stacks differ in their high bits, which picks a stripe with no thread-local state.
     */
    uint64_t stack = (uint64_t)(uintptr_t)pin >> 16;
    uint32_t stripe = (uint32_t)(stack * 0x9E3779B97F4A7C15u >> (64 - PIN_STRIPE_BITS));
    /* Acquire pairs with the publication, which came after the version's counters were made. */
    slc_version *version = atomic_load_explicit(&ring->current, memory_order_acquire);
    for (;;) {
        *pin = &version->pins[stripe].readers;
        atomic_fetch_add_explicit(*pin, 1, memory_order_seq_cst);
        slc_version *current = atomic_load_explicit(&ring->current, memory_order_seq_cst);
        if (current == version) {
            return &version->frame;
        }
        /* Relaxed: nothing in the version was read. */
        atomic_fetch_sub_explicit(*pin, 1, memory_order_relaxed);
        version = current;
    }
}

/* Release puts the reader's loads before the stores of the writer that sees it gone. */
static inline void ring_unpin(_Atomic uint32_t *pin) {
    atomic_fetch_sub_explicit(pin, 1, memory_order_release);
}

/* ---- For one writer at a time ---- */

/* Relaxed: whatever orders the writers orders this. */
static inline slc_frame *ring_current(const slc_frame_ring *ring) {
    return (slc_frame *)atomic_load_explicit(&ring->current, memory_order_relaxed);
}

/* Whether the version is out of every reader's sight, as it then stays until it is published. */
bool slc_ring_is_free(const slc_frame_ring *ring, const slc_version *version);

/* The most recent of the free frames, or a new one. Null if memory runs out. */
slc_frame *slc_ring_take(slc_frame_ring *ring, slc_heap *heap);

void slc_ring_publish(slc_frame_ring *ring, slc_frame *frame);

/* Frees the contents of a free version that a slow reader once made necessary, if that is long
 * past. It must have no overlay. */
void slc_ring_trim(const slc_frame_ring *ring, slc_version *version, slc_frame_heaps heaps);

/* No reader may be left. */
void slc_ring_free(slc_frame_ring *ring, slc_frame_heaps heaps);

#endif
