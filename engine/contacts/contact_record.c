/* Measures, copies and finds the cache's records. */
#include "engine/contacts/contact_record.h"

#include <string.h>

size_t slc_record_size(const contact_record *record) {
    size_t points = 0;
    for (uint32_t i = 0; i < record->manifold_count; i++) {
        points += record->manifolds[i].point_count;
    }
    return block_size(record->link_count, record->manifold_count, points);
}

void slc_record_move(contact_record *record, void *block) {
    memcpy(block, record_links(record), block_size(record->link_count, record->manifold_count, 0));
    record->manifolds = (void *)((contact_link *)block + record->link_count);
    slc_contact_point *points = (void *)(record->manifolds + record->manifold_count);
    for (uint32_t i = 0; i < record->manifold_count; i++) {
        slc_manifold *manifold = &record->manifolds[i];
        memcpy(points, manifold->points, manifold->point_count * sizeof *points);
        manifold->points = points;
        points += manifold->point_count;
    }
}

uint32_t slc_contacts_lower_bound(const void *pairs, size_t stride, uint32_t count, uint64_t key) {
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        slc_pair pair;
        memcpy(&pair, (const char *)pairs + middle * stride, sizeof pair);
        if (slot_key(pair.a, pair.b) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
