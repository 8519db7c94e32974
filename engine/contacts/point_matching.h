/* Finds which point of the last step each new point continues, and hands on its warm start. */
#ifndef SLUICE_ENGINE_CONTACTS_POINT_MATCHING_H
#define SLUICE_ENGINE_CONTACTS_POINT_MATCHING_H

#include "base/array.h"

#include <sluice/contact.h>

/* The last manifolds of two sub-shapes. A point may move from one of them to another. */
typedef struct last_points {
    const slc_manifold *manifolds;
    uint32_t manifold_count;
    /* For many manifolds, the points sorted by a hash of their features and by one of their
     * places, each above its manifold and its index. Otherwise null, and all are looked at. */
    const uint64_t *by_feature, *by_place;
    uint32_t point_count;
} last_points;

/* Sorts the points if they are many. `keys` is an array to do that in. False if memory runs out. */
bool slc_last_points_index(last_points *last, slc_heap *heap, uint64_t **keys);

/* Sets the flags and warm starts of a manifold that has all else. It takes no point twice. */
void slc_match_points(slc_manifold *manifold, const last_points *last);

/* The same, but quicker if it continues the last manifold at that place. */
void slc_match_points_at(slc_manifold *manifold, const last_points *last, uint32_t place);

#endif
