/* Merges, reduces and emits the manifolds of a convex shape against a surface. */
#include "geometry/surface/manifold_set.h"

/* The deepest point is added if it is deeper than all the corners by this share of the body's
 * reach, or by this length. */
#define SPARE_SHARE 2e-4f
#define MOST_SPARED 2e-4f

static void emit_manifold(manifold_set *set, uint32_t index) {
    open_manifold *open = &set->open[index];
    const manifold_key *key = &set->keys[index];
    float deepest = INFINITY;
    for (uint32_t i = 0; i < open->count; i++) {
        deepest = min_f(deepest, open->points[i].distance);
    }
    if (open->deepest.distance <
        deepest - min_f(SPARE_SHARE * set->pair->body.shape->reach, MOST_SPARED)) {
        slc_manifold_add(set, open, &open->deepest, 0);
    }
    if (open->count > SLC_MAX_MANIFOLD_POINTS) {
        open->count = slc_reduce_points(open->points, open->count, key->normal);
    }
    set->request->emit(
        &(surface_manifold){key->normal, key->material, open->count, open->points, &open->deepest},
        set->request->context);
}

/* Goes round as a clock cache does, so a wide floor stays open while bumps come and go. */
static uint32_t make_room(manifold_set *set) {
    for (;;) {
        const uint32_t index = set->next_to_close++ % OPEN_MANIFOLDS;
        if (!set->open[index].may_grow) {
            emit_manifold(set, index);
            return index;
        }
        set->open[index].may_grow = false;
    }
}

open_manifold *slc_manifold_for(manifold_set *set, slc_vec3 normal, uint32_t material) {
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->keys[i].material == material && normals_agree(set->keys[i].normal, normal)) {
            set->open[i].may_grow = true;
            return &set->open[i];
        }
    }
    const uint32_t index = set->count < OPEN_MANIFOLDS ? set->count++ : make_room(set);
    open_manifold *manifold = &set->open[index];
    set->keys[index] = (manifold_key){normal, material};
    manifold->count = 0;
    manifold->may_grow = false;
    manifold->deepest.distance = INFINITY;
    return manifold;
}

void slc_manifold_add(const manifold_set *set, open_manifold *manifold, const patch_point *point,
                      float same_place) {
    manifold_note_depth(manifold, point);
    for (uint32_t i = 0; i < manifold->count; i++) {
        patch_point *known = &manifold->points[i];
        if (v3_length_squared(v3_sub(known->on_a, point->on_a)) <= same_place * same_place) {
            if (point->distance < known->distance - same_place) {
                *known = *point;
            }
            return;
        }
    }
    if (manifold->count == OPEN_POINTS) {
        manifold->count = slc_reduce_points(manifold->points, OPEN_POINTS,
                                            set->keys[manifold - set->open].normal);
    }
    manifold->points[manifold->count++] = *point;
}

void slc_manifold_set_emit(manifold_set *set) {
    for (uint32_t i = 0; i < set->count; i++) {
        emit_manifold(set, i);
    }
}
