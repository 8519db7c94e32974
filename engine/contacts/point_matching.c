#include "engine/contacts/point_matching.h"

#include "base/position.h"
#include "base/radix_sort.h"
#include "base/search.h"

/* A point whose feature is new is still an old one if it is this near to it, and if the cosine
 * between their normals is at least this. */
#define SAME_POINT_DISTANCE 0.02f
#define SAME_POINT_COSINE 0.9f
/* So a point's neighbours are in the two nearest cells on each axis. */
#define CELL_SIZE (2 * SAME_POINT_DISTANCE)
#define FARTHEST_CELL 1e9f

#define MOST_MANIFOLDS_UNSORTED 8u

/* ---- Keys ---- */

static uint64_t key_of_words(uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t mixed = a * 0x9E3779B1u + b * 0x85EBCA77u + c * 0xC2B2AE3Du;
    return (uint64_t)mixed << 32;
}

static uint64_t feature_key(const slc_contact_point *point) {
    return key_of_words(point->feature, point->triangle, 0);
}

/* `nudge` is in cells. */
static uint64_t cell_key(const last_points *last, slc_position place, slc_vec3 nudge) {
    const slc_vec3 offset = position_offset(last->manifolds->points->on_a, place);
    uint32_t cell[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float cells = v3_axis(offset, axis) / CELL_SIZE + v3_axis(nudge, axis);
        cell[axis] = (uint32_t)(int32_t)floorf(clamp_f(cells, -FARTHEST_CELL, FARTHEST_CELL));
    }
    return key_of_words(cell[0], cell[1], cell[2]);
}

bool slc_last_points_index(last_points *last, slc_heap *heap, uint64_t **keys) {
    last->by_feature = last->by_place = NULL;
    if (last->manifold_count <= MOST_MANIFOLDS_UNSORTED) {
        return true;
    }
    const size_t room = (size_t)last->manifold_count * SLC_MAX_MANIFOLD_POINTS;
    if (!array_reserve(heap, *keys, 4 * room)) {
        return false;
    }
    uint64_t *features = *keys, *places = *keys + 2 * room;
    uint32_t count = 0;
    for (uint32_t m = 0; m < last->manifold_count; m++) {
        for (uint32_t p = 0; p < last->manifolds[m].point_count; p++, count++) {
            const slc_contact_point *point = &last->manifolds[m].points[p];
            const uint32_t name = m * SLC_MAX_MANIFOLD_POINTS + p;
            features[count] = feature_key(point) | name;
            places[count] = cell_key(last, point->on_a, v3_splat(0)) | name;
        }
    }
    last->by_feature = slc_radix_sort(features, features + room, count, 32, 32);
    last->by_place = slc_radix_sort(places, places + room, count, 32, 32);
    last->point_count = count;
    return true;
}

/* ---- Searching ---- */

typedef struct point_search {
    const last_points *last;
    const slc_manifold *manifold;
    const slc_contact_point *point;
    const slc_contact_point *const *taken; /* by the manifold's points; null where none is */
    bool by_place;
    const slc_contact_point *best;
    float score;
} point_search;

SLC_INLINE void consider(point_search *search, const slc_manifold *owner, uint32_t index) {
    const slc_contact_point *old = &owner->points[index], *point = search->point;
    if (!search->by_place && (old->feature != point->feature || old->triangle != point->triangle)) {
        return;
    }
    const float apart = v3_length_squared(position_offset(old->on_a, point->on_a));
    const float cosine = v3_dot(owner->normal, search->manifold->normal);
    const bool same_materials = owner->material_a == search->manifold->material_a &&
                                owner->material_b == search->manifold->material_b;
    /* Where two materials meet, each has its own points at the same places. */
    const bool is_near = apart <= SAME_POINT_DISTANCE * SAME_POINT_DISTANCE &&
                         cosine >= SAME_POINT_COSINE &&
                         (same_materials || search->last->manifold_count == 1);
    if (search->by_place && !is_near) {
        return;
    }
    for (uint32_t i = 0; i < SLC_MAX_MANIFOLD_POINTS; i++) {
        if (search->taken[i] == old) {
            return;
        }
    }
    /* Materials decide, then normals, and nearness parts those that are alike. */
    const float score = (same_materials ? 4.0f : 0.0f) + cosine - 0.01f * apart / (0.01f + apart);
    if (!search->best || score > search->score) {
        search->best = old;
        search->score = score;
    }
}

static void consider_keyed(point_search *search, const uint64_t *keys, uint64_t key) {
    const last_points *last = search->last;
    for (uint32_t i = lower_bound(keys, (index_range){0, last->point_count}, u64_at, key);
         i < last->point_count && keys[i] >> 32 == key >> 32; i++) {
        const uint32_t name = (uint32_t)keys[i];
        consider(search, &last->manifolds[name / SLC_MAX_MANIFOLD_POINTS],
                 name % SLC_MAX_MANIFOLD_POINTS);
    }
}

SLC_INLINE const slc_contact_point *find_point(point_search search) {
    const last_points *last = search.last;
    if (!last->by_feature) {
        for (uint32_t m = 0; m < last->manifold_count; m++) {
            for (uint32_t p = 0; p < last->manifolds[m].point_count; p++) {
                consider(&search, &last->manifolds[m], p);
            }
        }
    } else if (!search.by_place) {
        consider_keyed(&search, last->by_feature, feature_key(search.point));
    } else {
        for (uint32_t corner = 0; corner < 8; corner++) {
            const slc_vec3 nudge = {corner & 1 ? 0.5f : -0.5f, corner & 2 ? 0.5f : -0.5f,
                                    corner & 4 ? 0.5f : -0.5f};
            consider_keyed(&search, last->by_place, cell_key(last, search.point->on_a, nudge));
        }
    }
    return search.best;
}

void slc_match_points(slc_manifold *manifold, const last_points *last) {
    const slc_contact_point *taken[SLC_MAX_MANIFOLD_POINTS] = {0};
    slc_contact_point *points = manifold->points;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        taken[i] = find_point((point_search){last, manifold, &points[i], taken, .by_place = false});
    }
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        if (!taken[i]) {
            taken[i] =
                find_point((point_search){last, manifold, &points[i], taken, .by_place = true});
        }
        points[i].flags = taken[i] ? 0 : SLC_POINT_NEW;
        if (taken[i]) {
            memcpy(points[i].warm_start, taken[i]->warm_start, sizeof points[i].warm_start);
        } else {
            memset(points[i].warm_start, 0, sizeof points[i].warm_start);
        }
    }
}

/* As a rule a manifold has the features that the one in its place had. */
static bool continues(const slc_manifold *manifold, const slc_manifold *old) {
    bool same = (old->point_count == manifold->point_count) &
                (old->material_a == manifold->material_a) &
                (old->material_b == manifold->material_b) &
                (v3_dot(old->normal, manifold->normal) >= SAME_POINT_COSINE);
    for (uint32_t i = 0; same && i < old->point_count; i++) {
        same = (old->points[i].feature == manifold->points[i].feature) &
               (old->points[i].triangle == manifold->points[i].triangle);
    }
    return same;
}

void slc_match_points_at(slc_manifold *manifold, const last_points *last, uint32_t place) {
    if (place >= last->manifold_count || !continues(manifold, &last->manifolds[place])) {
        slc_match_points(manifold, last);
        return;
    }
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        slc_contact_point *point = &manifold->points[i];
        point->flags = 0;
        memcpy(point->warm_start, last->manifolds[place].points[i].warm_start,
               sizeof point->warm_start);
    }
}
