/* Merges, reduces and emits the manifolds of a convex shape against a surface. */
#include "geometry/surface/manifold_set.h"

/* The spare point is used if it is deeper than all others by this share of the body's reach. */
#define SPARE_SHARE 2e-4f

static void emit_manifold(const manifold_set *set, open_manifold *open) {
    const surface_pair *pair = set->pair;
    float deepest = INFINITY;
    for (uint32_t i = 0; i < open->count; i++) {
        deepest = min_f(deepest, open->points[i].distance);
    }
    if (open->spare.distance < deepest - SPARE_SHARE * pair->body.shape->reach) {
        slc_manifold_add(open, &open->spare, 0);
    }
    if (open->count > SLC_MAX_MANIFOLD_POINTS) {
        open->count = slc_reduce_points(open->points, open->count, open->normal);
    }
    slc_raw_manifold manifold = {
        .normal = basis_rotate(&pair->to_world.rotation, v3_negate(open->normal)),
        .material_a = pair->body.shape->material,
        .material_b = open->material,
        .point_count = open->count};
    for (uint32_t i = 0; i < open->count; i++) {
        manifold.points[i] = open->points[i];
        manifold.points[i].on_a = transform_to_outer(&pair->to_world, open->points[i].on_a);
        manifold.points[i].on_b = transform_to_outer(&pair->to_world, open->points[i].on_b);
    }
    set->emit(&manifold, set->context);
}

open_manifold *slc_manifold_for(manifold_set *set, slc_vec3 normal, uint32_t triangle) {
    uint32_t material = surface_material(set->pair->surface, triangle);
    for (uint32_t i = 0; i < min_u32(set->opened, OPEN_MANIFOLDS); i++) {
        if (set->open[i].material == material && normals_agree(set->open[i].normal, normal)) {
            return &set->open[i];
        }
    }
    open_manifold *manifold = &set->open[set->opened % OPEN_MANIFOLDS];
    if (set->opened++ >= OPEN_MANIFOLDS) {
        emit_manifold(set, manifold);
    }
    manifold->normal = normal;
    manifold->material = material;
    manifold->count = 0;
    manifold->spare.distance = INFINITY;
    return manifold;
}

void slc_manifold_add(open_manifold *manifold, const slc_raw_point *point, float same_place) {
    for (uint32_t i = 0; i < manifold->count; i++) {
        slc_raw_point *known = &manifold->points[i];
        if (v3_length_squared(v3_sub(known->on_a, point->on_a)) <= same_place * same_place) {
            if (point->distance < known->distance - same_place) {
                *known = *point;
            }
            return;
        }
    }
    if (manifold->count == OPEN_POINTS) {
        manifold->count = slc_reduce_points(manifold->points, OPEN_POINTS, manifold->normal);
    }
    manifold->points[manifold->count++] = *point;
}

void slc_manifold_set_emit(manifold_set *set) {
    for (uint32_t i = 0; i < min_u32(set->opened, OPEN_MANIFOLDS); i++) {
        emit_manifold(set, &set->open[i]);
    }
}
