/* Measures, copies and finds the cache's records. */
#include "engine/contacts/pair_cache.h"

#include "base/search.h"

#include <string.h>

size_t slc_record_size(const pair_cache *record) {
    size_t points = 0;
    for (uint32_t i = 0; i < record->manifold_count; i++) {
        points += record->manifolds[i].point_count;
    }
    return block_size(record->link_count, record->manifold_count, points);
}

void slc_record_move(pair_cache *record, void *block) {
    memcpy(block, record_links(record), block_size(record->link_count, record->manifold_count, 0));
    record->manifolds = (void *)((listener_state *)block + record->link_count);
    slc_contact_point *points = (void *)(record->manifolds + record->manifold_count);
    for (uint32_t i = 0; i < record->manifold_count; i++) {
        slc_manifold *manifold = &record->manifolds[i];
        memcpy(points, manifold->points, manifold->point_count * sizeof *points);
        manifold->points = points;
        points += manifold->point_count;
    }
}

typedef struct strided_pairs {
    const char *first;
    size_t stride;
} strided_pairs;

static uint64_t pair_key_at(const void *items, uint32_t index) {
    const strided_pairs *pairs = items;
    slc_pair pair;
    memcpy(&pair, pairs->first + index * pairs->stride, sizeof pair);
    return slot_key(pair.a, pair.b);
}

uint32_t slc_contacts_lower_bound(const void *pairs, size_t stride, uint32_t count, uint64_t key) {
    return lower_bound(&(strided_pairs){pairs, stride}, (index_range){0, count}, pair_key_at, key);
}
