/* The distance and overlap of a convex shape and a mesh or a height field. Triangles count from
 * both sides. */
#include "geometry/surface/pair_kernels.h"
#include "geometry/surface/surface.h"

typedef struct nearest_search {
    surface_pair pair;
    probe search;
    oriented_box box;
    convex_separation best;
    uint32_t triangle, material;
    bool needs_points; /* or else only whether they overlap */
} nearest_search;

static bool separate_lane(const nearest_search *nearest, const triangle_packet *packet,
                          const packet_measures *measures, uint32_t lane,
                          convex_separation *found) {
    const surface_pair *pair = &nearest->pair;
    if (measures->exact >> lane & 1) {
        *found = lane_separation(measures, lane);
        return found->distance <= nearest->best.distance;
    }
    facet face;
    facet_from_lane(&face, pair, packet, measures, lane);
    facet_measure(&face, pair);
    if (face.gap > nearest->best.distance + face.rounding) {
        return false;
    }
    const convex target = facet_convex(&face);
    *found = (convex_separation){.distance = -INFINITY};
    return nearest->needs_points
               ? slc_convex_separation(&pair->body, &target, nearest->best.distance, found)
               : slc_convex_overlap(&pair->body, &target);
}

/* Stops at the first overlap, since one triangle does not tell the depth. */
static bool keep_nearest(const triangle_packet *packet, void *context) {
    nearest_search *nearest = context;
    packet_measures measures;
    for (uint32_t lanes = nearest->pair.kernels->measure(&nearest->pair, packet,
                                                         nearest->best.distance, &measures);
         lanes && nearest->best.distance >= 0; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        convex_separation found;
        if (separate_lane(nearest, packet, &measures, lane, &found) &&
            (found.distance < nearest->best.distance ||
             packet->indices[lane] < nearest->triangle)) {
            nearest->best = found;
            nearest->triangle = packet->indices[lane];
            nearest->material = packet->materials[lane];
            probe_shorten(&nearest->search, max_f(found.distance, 0));
        }
    }
    return nearest->best.distance >= 0;
}

static bool find_nearest(nearest_search *nearest, const slc_posed_shape *a,
                         const slc_posed_shape *b, float max_distance) {
    slc_surface_pair_init(&nearest->pair, a, b);
    nearest->pair.two_sided = true;
    nearest->best.distance = max_f(max_distance, 0);
    nearest->triangle = SLC_NO_INDEX;
    const aabb region = slc_surface_pair_region(&nearest->pair, 0, &nearest->box);
    nearest->search = max_distance > 0 ? probe_nearest(region, max_distance) : probe_region(region);
    probe_orient(&nearest->search, &nearest->box);
    (void)slc_surface_walk_packets(nearest->pair.surface, &nearest->search, NULL, keep_nearest,
                                   nearest);
    return nearest->triangle != SLC_NO_INDEX;
}

static void name_triangle(const nearest_search *nearest, slc_closest_points *points) {
    points->triangle = nearest->triangle;
    points->material_a = nearest->pair.body.shape->material;
    points->material_b = nearest->material;
}

bool slc_surface_closest(const slc_posed_shape *a, const slc_posed_shape *b, float max_distance,
                         slc_closest_points *closest) {
    nearest_search nearest = {.needs_points = true};
    if (!find_nearest(&nearest, a, b, max_distance)) {
        return false;
    }
    const surface_pair *pair = &nearest.pair;
    surface_depth depth;
    if (nearest.best.distance <= 0 && slc_surface_find_depth(pair, &depth)) {
        nearest.best = (convex_separation){depth.point.distance, v3_negate(depth.normal),
                                           depth.point.on_a, depth.point.on_b};
        nearest.triangle = depth.point.triangle;
        nearest.material = depth.material;
    }
    name_triangle(&nearest, closest);
    closest->distance = nearest.best.distance;
    closest->on_a = pair_to_world(pair, nearest.best.on_a);
    closest->on_b = pair_to_world(pair, nearest.best.on_b);
    closest->normal = basis_rotate(&pair->rotation, nearest.best.normal);
    return closest->distance <= max_distance;
}

bool slc_surface_overlap(const slc_posed_shape *a, const slc_posed_shape *b,
                         slc_closest_points *witness) {
    nearest_search nearest = {.needs_points = false};
    const bool overlaps = find_nearest(&nearest, a, b, 0);
    name_triangle(&nearest, witness);
    return overlaps;
}
