/* What is done in the same way for meshes and height fields: walks, scaling and outlines. */
#include "geometry/triangles/surface_bytes.h"
#include "geometry/triangles/walk_kernels.h"

slc_result slc_surface_allocate(const shape_blueprint *blueprint, surface_shape **surface) {
    slc_shape *shape;
    SLC_TRY(slc_shape_allocate(blueprint, &shape));
    *surface = (surface_shape *)shape;
    (*surface)->simd = slc_simd_best();
    (*surface)->stretch = v3_splat(1);
    (*surface)->unevenness = 1;
    atomic_init(&(*surface)->unpacked, NULL);
    return result_ok();
}

const void *slc_surface_unpacked(const surface_shape *surface, size_t size,
                                 void (*unpack)(const surface_shape *surface, void *arrays)) {
    surface_shape *owner = (surface_shape *)surface;
    /* Acquire and release: whoever sees the pointer sees the arrays that were written before it. */
    void *known = atomic_load_explicit(&owner->unpacked, memory_order_acquire);
    void *made = known ? NULL : slc_heap_allocate_zeroed(&owner->base.heap, size);
    if (!made) {
        return known;
    }
    unpack(surface, made);
    if (atomic_compare_exchange_strong_explicit(&owner->unpacked, &known, made,
                                                memory_order_acq_rel, memory_order_acquire)) {
        return made;
    }
    slc_heap_release(&owner->base.heap, made, size);
    return known;
}

void slc_surface_scale(slc_shape *scaled) {
    _Static_assert(sizeof(surface_shape) <= SCALED_SHAPE_ROOM, "it is made in that room");
    surface_shape *surface = (surface_shape *)scaled;
    const surface_shape *source = as_surface(scaled->source);
    const slc_vec3 scale = scaled->scale;
    const size_t start = offsetof(surface_shape, simd), end = offsetof(surface_shape, unpacked);
    memcpy((char *)surface + start, (const char *)source + start, end - start);
    atomic_init(&surface->unpacked, NULL);
    scaled->operations = source->base.operations;
    scaled->block_size = sizeof *surface;
    surface->stretch = v3_mul(source->stretch, scale);
    surface->weld_distance *= v3_largest(v3_abs(scale));
    surface->unevenness = v3_largest(v3_abs(scale)) / v3_smallest(v3_abs(scale));
    surface->is_mirrored = (scale.x < 0) ^ (scale.y < 0) ^ (scale.z < 0);
}

/* ---- Walks ---- */

bool slc_surface_walk_packets(const surface_shape *surface, const probe *search,
                              surface_cache *cache, packet_fn *visit, void *context) {
    return SLC_KERNELS_FOR(slc_walk_kernels, surface->simd)
        ->walk(surface, search, cache, visit, context);
}

typedef struct triangle_walk {
    triangle_fn *visit;
    void *context;
} triangle_walk;

static bool visit_each_triangle(const triangle_packet *packet, void *context) {
    const triangle_walk *walk = context;
    for (uint32_t lanes = packet->lanes; lanes; lanes &= lanes - 1) {
        const surface_triangle triangle = packet_triangle(packet, lowest_bit(lanes));
        if (!walk->visit(&triangle, walk->context)) {
            return false;
        }
    }
    return true;
}

bool slc_surface_walk(const surface_shape *surface, const probe *search, triangle_fn *visit,
                      void *context) {
    return slc_surface_walk_packets(surface, search, NULL, visit_each_triangle,
                                    &(triangle_walk){visit, context});
}

bool slc_surface_cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                          slc_cast_hit *hit) {
    const surface_shape *surface = as_surface(shape);
    return SLC_KERNELS_FOR(slc_walk_kernels, surface->simd)->cast_ray(surface, origin, path, hit);
}

typedef struct winding {
    int32_t turns;
    bool is_on_surface;
} winding;

static float count_crossing(const slc_cast_hit *hit, void *context) {
    winding *found = context;
    found->turns += hit->back_face ? 1 : -1;
    found->is_on_surface |= hit->distance == 0;
    return INFINITY;
}

/* A ray that runs exactly through an edge counts both its triangles. Three that share no plane with
 * an axis do not all do so, and the majority decides. */
bool slc_surface_encloses(const slc_shape *shape, slc_vec3 point) {
    static const slc_vec3 directions[3] = {{0.3194383f, 0.8164966f, 0.4809288f},
                                           {-0.7337994f, 0.2390457f, -0.6359210f},
                                           {0.5570860f, -0.6963106f, -0.4525540f}};
    if (!as_surface(shape)->is_closed ||
        !bounds_overlap(shape->local_bounds, (aabb){point, point})) {
        return false;
    }
    uint32_t votes = 0;
    for (uint32_t i = 0; i < 2 || (i == 2 && votes == 1); i++) {
        winding found = {0};
        const slc_cast_path path = {directions[i], INFINITY, .back_faces = true,
                                    .each = count_crossing, .context = &found};
        (void)slc_surface_cast_ray(shape, point, &path, &(slc_cast_hit){0});
        votes += found.turns > 0 || found.is_on_surface;
    }
    return votes >= 2;
}

static bool outline_triangle(const surface_triangle *triangle, void *context) {
    for (uint32_t edge = 0; edge < 3; edge++) {
        pen_line(context, triangle->corners[edge], triangle->corners[next_corner(edge)]);
    }
    return true;
}

void slc_surface_outline(const slc_shape *shape, const outline_pen *pen) {
    outline_pen context = *pen;
    const probe everything = probe_region(bounds_pad_for_rounding(shape->local_bounds));
    (void)slc_surface_walk(as_surface(shape), &everything, outline_triangle, &context);
}

/* ---- Bytes ---- */

void slc_surface_write(const slc_shape *shape, surface_bytes_fn *put, void *context) {
    (as_surface(shape)->is_field ? slc_field_write : slc_mesh_write)(as_surface(shape), put,
                                                                     context);
}

slc_result slc_surface_adopt(slc_shape_type type, const void *bytes, size_t size, bool in_place,
                             const slc_allocator *allocator, slc_shape **shape) {
    return (type == SLC_SHAPE_MESH ? slc_mesh_adopt : slc_field_adopt)(bytes, size, in_place,
                                                                       allocator, shape);
}
