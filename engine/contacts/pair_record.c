/* Measures and copies the pairs' records. */
#include "engine/contacts/pair_record.h"

size_t slc_record_size(const pair_record *record) {
    size_t points = 0;
    for (uint32_t i = 0; i < record->manifold_count; i++) {
        points += record_manifolds(record)[i].point_count;
    }
    return size_before_manifolds(record->cache_count, record->has_keys, record->listener_count) +
           size_of_manifolds(record->manifold_count, points);
}

void slc_record_copy(pair_record *to, const pair_record *from) {
    const size_t head = size_before_manifolds(from->cache_count, from->has_keys, 0);
    const size_t listeners = from->listener_count * sizeof(listener_state);
    memcpy(to, from, head);
    to->manifolds_at = (uint32_t)(head + listeners);
    memcpy(record_listeners(to), record_listeners(from),
           listeners + from->manifold_count * sizeof(slc_manifold));
    slc_manifold *manifolds = record_manifolds(to);
    slc_contact_point *points = (void *)(manifolds + to->manifold_count);
    for (uint32_t i = 0; i < to->manifold_count; i++) {
        for (uint32_t p = 0; p < manifolds[i].point_count; p++) {
            points[p] = manifolds[i].points[p];
        }
        manifolds[i].points = points;
        points += manifolds[i].point_count;
    }
}

void slc_manifolds_age(const slc_manifold *manifolds, uint32_t count) {
    for (uint32_t m = 0; m < count; m++) {
        for (uint32_t p = 0; p < manifolds[m].point_count; p++) {
            manifolds[m].points[p].flags &= ~(uint32_t)SLC_POINT_NEW;
        }
    }
}
