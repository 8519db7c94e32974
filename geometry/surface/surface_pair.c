/* Places a convex shape beside a surface, and takes their contacts back to the world. */
#include "geometry/surface/pair_kernels.h"
#include "geometry/surface/surface.h"

/* A body that meets nothing looks this share of its reach farther, and then a quarter as far. */
#define LOOK_SHARE 0.4f

void slc_surface_pair_init(surface_pair *pair, const slc_posed_shape *body,
                           const slc_posed_shape *surface) {
    transform placed = transform_seen_from(&body->pose, surface->pose.position);
    pair->rotation = transform_identity().rotation;
    if (!pose_is_unrotated(&surface->pose)) {
        const transform turned = transform_of_rotation(surface->pose.rotation);
        pair->rotation = turned.rotation;
        placed = transform_relative(&turned, &placed);
    }
    pair->surface = as_surface(surface->shape);
    pair->kernels = SLC_KERNELS_FOR(slc_pair_kernels, pair->surface->simd);
    pair->two_sided = pair->surface->two_sided;
    pair->origin = body->pose.position;
    pair->offset = placed.origin;
    pair->around = NULL;
    placed.origin = v3_splat(0);
    pair->body = convex_from_shape(body->shape, &placed);
    pair->centre = convex_inner_point(&pair->body);
}

aabb slc_surface_pair_region(const surface_pair *pair, float margin, oriented_box *box) {
    const slc_shape *shape = pair->body.shape;
    const basis *axes = &pair->body.frame.rotation;
    const slc_vec3 centre = v3_add(pair->offset, basis_rotate(axes, shape->centre));
    const slc_vec3 skin = v3_splat(shape->radius + margin);
    *box = (oriented_box){{*axes, centre}, v3_add(shape->half_size, skin)};
    const slc_vec3 half_size =
        v3_min(v3_add(basis_reach(axes, shape->half_size), skin), v3_splat(shape->reach + margin));
    return bounds_pad_for_rounding(bounds_around(centre, half_size));
}

void slc_surface_pair_tighten(const surface_pair *pair, float margin, const oriented_box *box,
                              round_body *round, probe *search) {
    probe_orient(search, box);
    if (pair_is_round(pair)) {
        const slc_shape *shape = pair->body.shape;
        *round = (round_body){pair->offset, pair->body.frame.rotation.y, shape->half_size.y,
                              shape->radius + margin +
                                  4 * PROBE_ROUNDING * bounds_magnitude(search->region)};
        search->round = round;
    }
}

/* ---- Contacts ---- */

typedef struct world_sink {
    surface_pair pair;
    bool surface_is_a, has_emitted;
    slc_manifold_fn *emit;
    void *context;
} world_sink;

static void emit_in_world(const surface_manifold *found, void *context) {
    world_sink *sink = context;
    const surface_pair *pair = &sink->pair;
    const bool swaps = sink->surface_is_a;
    const uint32_t materials[2] = {pair->body.shape->material, found->material};
    slc_raw_manifold manifold = {
        .normal = basis_rotate(&pair->rotation, swaps ? found->normal : v3_negate(found->normal)),
        .material_a = materials[swaps],
        .material_b = materials[!swaps],
        .point_count = found->count};
    for (uint32_t i = 0; i < found->count; i++) {
        const patch_point *point = &found->points[i];
        manifold.points[i] = (slc_raw_point){pair_to_world(pair, swaps ? point->on_b : point->on_a),
                                             pair_to_world(pair, swaps ? point->on_a : point->on_b),
                                             point->distance, point->feature, point->triangle};
    }
    sink->has_emitted = true;
    sink->emit(&manifold, sink->context);
}

typedef struct clearance_search {
    const surface_pair *pair;
    float max_distance, clearance, least;
} clearance_search;

static bool lower_clearance(const triangle_packet *packet, void *context) {
    clearance_search *search = context;
    packet_measures measures;
    while (search->clearance >= search->least &&
           search->pair->kernels->measure(search->pair, packet,
                                          search->max_distance + search->clearance, &measures)) {
        search->clearance *= 0.25f;
    }
    return search->clearance >= search->least;
}

static float find_clearance(const surface_pair *pair, float max_distance) {
    const float look = LOOK_SHARE * pair->body.shape->reach;
    clearance_search search = {pair, max_distance, look, 0.2f * look};
    oriented_box box;
    probe around = probe_region(slc_surface_pair_region(pair, max_distance + look, &box));
    probe_orient(&around, &box);
    if (!slc_surface_walk_packets(pair->surface, &around, NULL, lower_clearance, &search)) {
        return 0;
    }
    return max_f(search.clearance - 4 * PROBE_ROUNDING * bounds_magnitude(around.region), 0);
}

float slc_surface_collide(const slc_shape_pair *pair, surface_cache *cache, clearance_plan plan,
                          slc_manifold_fn *emit, void *context) {
    const slc_posed_shape a = {pair->shape_a, pair->pose_a}, b = {pair->shape_b, pair->pose_b};
    world_sink sink;
    sink.surface_is_a = shape_is_surface(a.shape);
    sink.has_emitted = false;
    sink.emit = emit;
    sink.context = context;
    slc_surface_pair_init(&sink.pair, sink.surface_is_a ? &b : &a, sink.surface_is_a ? &a : &b);
    const float clearance =
        plan == CLEARANCE_FIRST ? find_clearance(&sink.pair, pair->max_distance) : 0;
    if (clearance > 0) {
        return clearance;
    }
    const bool is_near = slc_surface_find_contacts(
        &sink.pair,
        &(contact_request){pair->max_distance, pair->first_only, cache, emit_in_world, &sink});
    return plan == CLEARANCE_IF_FAR && !is_near && !sink.has_emitted
               ? find_clearance(&sink.pair, pair->max_distance)
               : 0;
}

void slc_seam_collide(const slc_seam *seam, slc_manifold_fn *emit, void *context) {
    world_sink sink = {.surface_is_a = seam->own_is_a, .emit = emit, .context = context};
    slc_surface_pair_init(&sink.pair, &seam->other, &seam->own);
    sink.pair.around = seam->around;
    (void)slc_surface_find_contacts(
        &sink.pair,
        &(contact_request){seam->max_distance, .emit = emit_in_world, .context = &sink});
}

/* ---- Depth ---- */

static void keep_deepest_point(const surface_manifold *found, void *context) {
    surface_depth *depth = context;
    if (found->deepest->distance < depth->point.distance) {
        *depth = (surface_depth){*found->deepest, found->normal, found->material};
    }
}

bool slc_surface_find_depth(const surface_pair *pair, surface_depth *depth) {
    depth->point.distance = INFINITY;
    (void)slc_surface_find_contacts(
        pair, &(contact_request){.emit = keep_deepest_point, .context = depth});
    return depth->point.distance < INFINITY;
}
