/* The writer's side of the ring. */
#include "engine/bodies/frame_ring.h"

#define PUBLICATIONS_BEFORE_TRIM 256u

bool slc_ring_is_free(const slc_frame_ring *ring, const slc_version *version) {
    if (&version->frame == ring_current(ring)) {
        return false;
    }
    for (uint32_t stripe = 0; stripe < SLC_COUNT_OF(version->pins); stripe++) {
        if (atomic_load_explicit(&version->pins[stripe].readers, memory_order_seq_cst)) {
            return false;
        }
    }
    return true;
}

slc_frame *slc_ring_take(slc_frame_ring *ring, slc_heap *heap) {
    slc_version *best = NULL;
    for (slc_version *version = ring->versions; version; version = version->next) {
        if ((!best || version->published_at > best->published_at) &&
            slc_ring_is_free(ring, version)) {
            best = version;
        }
    }
    if (!best) {
        best = slc_heap_allocate_zeroed(heap, sizeof *best);
        if (!best) {
            return NULL;
        }
        slc_frame_init(&best->frame);
        best->next = ring->versions;
        ring->versions = best;
    }
    return &best->frame;
}

void slc_ring_publish(slc_frame_ring *ring, slc_frame *frame) {
    slc_version *version = (slc_version *)frame;
    version->published_at = ++ring->publications;
    atomic_store_explicit(&ring->current, version, memory_order_seq_cst);
}

void slc_ring_trim(const slc_frame_ring *ring, slc_version *version, slc_frame_heaps heaps) {
    if (version->published_at &&
        ring->publications - version->published_at > PUBLICATIONS_BEFORE_TRIM) {
        slc_frame_free(&version->frame, heaps);
        version->published_at = 0;
    }
}

void slc_ring_free(slc_frame_ring *ring, slc_frame_heaps heaps) {
    while (ring->versions) {
        slc_version *version = ring->versions;
        ring->versions = version->next;
        slc_overlay_destroy(atomic_load_explicit(&version->frame.overlay, memory_order_relaxed),
                            heaps.bodies);
        slc_frame_free(&version->frame, heaps);
        slc_heap_release(heaps.bodies, version, sizeof *version);
    }
}
