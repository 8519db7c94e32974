/* Rays against meshes and height fields, after Woop, Benthin and Wald, "Watertight ray/triangle
 * intersection", 2013.
 *
 * Each corner is projected along the ray to a point that depends on that corner alone, and the side
 * of each projected edge is then found exactly. So no ray slips between triangles that share
 * corners. The lanes find those sides in floats, where rounding can make one zero but never wrong.
 */
#ifndef SLUICE_GEOMETRY_TRIANGLES_RAY_KERNEL_H
#define SLUICE_GEOMETRY_TRIANGLES_RAY_KERNEL_H

#include "geometry/triangles/cursor.h"

/* The ray on one axis of the stored coordinates, widened by its padding. */
typedef struct ray_slab {
    fw entering, leaving, inverse;
    uint32_t near_side; /* of a node's faces */
} ray_slab;

typedef struct ray_search {
    ray_slab slabs[3];
    float limit;
    /* From here on x, y and z are these axes of the shape, and z is the one that it runs most
     * along.
     */
    uint32_t axes[3];
    slc_vec3 origin, direction, stretch;
    float shear_x, shear_y;
    bool back_faces;
    const slc_cast_path *path;
    slc_cast_hit best; /* all but its point and normals */
    slc_vec3 best_corners[3];
    cursor at;
} ray_search;

SLC_INLINE slc_vec3 in_ray_axes(const ray_search *ray, slc_vec3 v) {
    return v3(v3_axis(v, ray->axes[0]), v3_axis(v, ray->axes[1]), v3_axis(v, ray->axes[2]));
}

SLC_INLINE slc_vec3 in_shape_axes(const ray_search *ray, slc_vec3 v) {
    float parts[3];
    parts[ray->axes[0]] = v.x;
    parts[ray->axes[1]] = v.y;
    parts[ray->axes[2]] = v.z;
    return v3_from_array(parts);
}

SLC_INLINE void aim(ray_search *ray, slc_vec3 origin, slc_vec3 direction) {
    const surface_shape *surface = ray->at.surface;
    const float padding = cast_padding((aabb){origin, origin}, surface->base.local_bounds);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float stretch = v3_axis(surface->stretch, axis), start = v3_axis(origin, axis);
        const float inverse = finite_inverse(v3_axis(direction, axis));
        const float lead = copysignf(padding, inverse), shrink = 1 / stretch;
        ray_slab *slab = &ray->slabs[axis];
        slab->entering = fw_splat((start + lead) * shrink);
        slab->leaving = fw_splat((start - lead) * shrink);
        slab->inverse = fw_splat(inverse * stretch);
        slab->near_side = float_bits(inverse * stretch) >> 31;
    }
    const uint32_t lead = v3_largest_axis(v3_abs(direction));
    ray->axes[0] = next_corner(lead);
    ray->axes[1] = next_corner(ray->axes[0]);
    ray->axes[2] = lead;
    ray->origin = in_ray_axes(ray, origin);
    ray->direction = in_ray_axes(ray, direction);
    ray->stretch = in_ray_axes(ray, surface->stretch);
    ray->shear_x = ray->direction.x / ray->direction.z;
    ray->shear_y = ray->direction.y / ray->direction.z;
}

SLC_INLINE uint32_t ray_test_node(const ray_search *ray, const static_node *node,
                                  float keys[NODE_WIDTH]) {
    uint32_t hits = 0;
    SLC_UNROLL
    for (uint32_t first = 0; first < NODE_WIDTH; first += LANES) {
        fw enter = fw_zero(), leave = fw_splat(ray->limit);
        SLC_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            const ray_slab *slab = &ray->slabs[axis];
            const fw inverse = slab->inverse, origin = fw_splat(node->origin[axis]);
            const fw step = fw_scale(inverse, step_from_exponent(node->step_exponents[axis]));
            const fw near = fw_from_bytes(node->faces[slab->near_side][axis] + first);
            const fw far = fw_from_bytes(node->faces[slab->near_side ^ 1][axis] + first);
            const fw to_near = fw_mul(fw_sub(origin, slab->entering), inverse);
            const fw to_far = fw_mul(fw_sub(origin, slab->leaving), inverse);
            enter = fw_max(fw_add_product(to_near, near, step), enter);
            leave = fw_min(fw_add_product(to_far, far, step), leave);
        }
        fw_store(keys + first, enter);
        hits |= mask_bits(fw_at_most(enter, leave)) << first;
    }
    return hits & node->used;
}

/* ---- One triangle, exactly ---- */

static void complete_hit(const ray_search *ray, const slc_vec3 corners[3], slc_cast_hit *hit) {
    const aabb bounds = triangle_bounds(corners);
    const slc_vec3 point = v3_add_scaled(ray->origin, ray->direction, hit->distance);
    const slc_vec3 normal = triangle_normal(corners);
    hit->point = in_shape_axes(ray, v3_min(v3_max(point, bounds.min), bounds.max));
    hit->normal = hit->face_normal =
        in_shape_axes(ray, hit->back_face ? v3_negate(normal) : normal);
}

/* False for a miss. Products of two floats are exact in doubles. */
static bool meet_triangle(const ray_search *ray, const slc_vec3 corners[3], slc_cast_hit *hit) {
    double x[3], y[3];
    float ahead[3];
    for (uint32_t i = 0; i < 3; i++) {
        const slc_vec3 offset = v3_sub(corners[i], ray->origin);
        x[i] = offset.x - offset.z * ray->shear_x;
        y[i] = offset.y - offset.z * ray->shear_y;
        ahead[i] = offset.z / ray->direction.z;
    }
    const double u = x[1] * y[2] - y[1] * x[2], v = x[2] * y[0] - y[2] * x[0];
    const double w = x[0] * y[1] - y[0] * x[1];
    const bool clockwise = max_d(max_d(u, v), w) <= 0, anticlockwise = min_d(min_d(u, v), w) >= 0;
    hit->back_face = anticlockwise == (ray->direction.z > 0);
    if (clockwise == anticlockwise || (hit->back_face && !ray->back_faces)) {
        return false;
    }
    /* From the plane's equation, so that a ray that starts on the plane gets exactly zero. A
     * grazing ray may meet the plane anywhere, but the hit is on the triangle. */
    const d3 area = triangle_area_vector(corners);
    const double height = d3_dot(area, d3_between(ray->origin, corners[0]));
    const double rate = d3_dot(area, d3_from(ray->direction));
    const float distance =
        clamp_f(rate == 0 ? 0 : (float)(height / rate), v3_smallest(v3_from_array(ahead)),
                v3_largest(v3_from_array(ahead)));
    hit->distance = fabsf(distance);
    return distance >= 0 && distance <= ray->limit;
}

/* Returns false to stop the walk. */
static bool offer_triangle(ray_search *ray, const slc_vec3 corners[3], triangle_labels labels) {
    slc_cast_hit hit = {.triangle = labels.index, .material = labels.material};
    if (!meet_triangle(ray, corners, &hit)) {
        return true;
    }
    if (ray->path->each) {
        complete_hit(ray, corners, &hit);
        ray->limit = min_f(ray->limit, ray->path->each(&hit, ray->path->context));
    } else if (cast_prefers(&ray->best, hit.distance, hit.triangle)) {
        ray->best = hit;
        ray->limit = hit.distance;
        memcpy(ray->best_corners, corners, sizeof ray->best_corners);
    }
    return ray->limit >= 0;
}

/* ---- Leaves ---- */

SLC_INLINE uint32_t lanes_around_ray(const ray_search *ray, const fw x[3], const fw y[3],
                                     const fw z[3]) {
    fw across[3], up[3];
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        const fw ahead = fw_sub(z[i], fw_splat(ray->origin.z));
        across[i] = fw_sub(fw_sub(x[i], fw_splat(ray->origin.x)), fw_scale(ahead, ray->shear_x));
        up[i] = fw_sub(fw_sub(y[i], fw_splat(ray->origin.y)), fw_scale(ahead, ray->shear_y));
    }
    const v3w sides = v3w_times_sign(
        v3w_cross((v3w){across[0], across[1], across[2]}, (v3w){up[0], up[1], up[2]}),
        fw_splat(ray->direction.z));
    const uint32_t front = mask_bits(fw_at_most(v3w_largest(sides), fw_zero()));
    return ray->back_faces ? front | mask_bits(fw_at_most(fw_zero(), v3w_smallest(sides))) : front;
}

SLC_INLINE bool ray_test_leaf(ray_search *ray, bool is_field, uint32_t place) {
    const cursor *at = &ray->at;
    const open_leaf leaf = cursor_leaf(at, is_field, place);
    const lane_table rows[3] = {leaf_row(at, is_field, &leaf, ray->axes[0]),
                                leaf_row(at, is_field, &leaf, ray->axes[1]),
                                leaf_row(at, is_field, &leaf, ray->axes[2])};
    for (uint32_t first = 0; first < PACKET_SIZE && first < leaf.count; first += LANES) {
        fw x[3], y[3], z[3];
        leaf_coordinates(at, &leaf, &rows[0], first, ray->stretch.x, x);
        leaf_coordinates(at, &leaf, &rows[1], first, ray->stretch.y, y);
        leaf_coordinates(at, &leaf, &rows[2], first, ray->stretch.z, z);
        uint32_t lanes = lanes_around_ray(ray, x, y, z) & leaf.lanes >> first;
        if (SLC_LIKELY(!lanes)) {
            continue;
        }
        vector_group groups[3];
        SLC_UNROLL
        for (uint32_t i = 0; i < 3; i++) {
            group_store(&groups[i], (v3w){x[i], y[i], z[i]});
        }
        for (; lanes; lanes &= lanes - 1) {
            const uint32_t lane = lowest_bit(lanes);
            const slc_vec3 corners[3] = {group_get(&groups[0], lane), group_get(&groups[1], lane),
                                         group_get(&groups[2], lane)};
            if (!offer_triangle(ray, corners, leaf_labels(at, is_field, &leaf, first + lane))) {
                return false;
            }
        }
    }
    return true;
}

/* ---- The walk ---- */

SLC_INLINE uint32_t ray_open_mesh_node(uint32_t place, const uint32_t **children,
                                       float keys[NODE_WIDTH], void *context) {
    ray_search *ray = context;
    const static_node *node = cursor_node(&ray->at, false, place);
    *children = node->children;
    const uint32_t hits = ray_test_node(ray, node, keys);
    prefetch_children(&ray->at.surface->mesh, node, hits);
    return hits;
}

SLC_INLINE uint32_t ray_open_field_node(uint32_t place, const uint32_t **children,
                                        float keys[NODE_WIDTH], void *context) {
    ray_search *ray = context;
    *children = ray->at.node.children;
    return ray_test_node(ray, cursor_node(&ray->at, true, place), keys);
}

SLC_INLINE bool ray_visit_mesh_leaf(uint32_t leaf, void *context) {
    return ray_test_leaf(context, false, leaf);
}

SLC_INLINE bool ray_visit_field_leaf(uint32_t leaf, void *context) {
    return ray_test_leaf(context, true, leaf);
}

static bool cast_ray(const surface_shape *surface, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    /* Field by field, since most of it needs no value. */
    ray_search ray;
    ray.at.surface = surface;
    ray.path = path;
    ray.back_faces = path->back_faces || surface->two_sided;
    ray.limit = min_f(path->length, FLT_MAX);
    ray.best.distance = INFINITY;
    ray.best.triangle = SLC_NO_INDEX;
    aim(&ray, origin, path->direction);
    if (surface->is_field) {
        (void)walk_nodes(cursor_start(&ray.at, true), &ray.limit, ray_open_field_node,
                         ray_visit_field_leaf, &ray);
    } else {
        (void)walk_nodes(0, &ray.limit, ray_open_mesh_node, ray_visit_mesh_leaf, &ray);
    }
    if (ray.best.triangle == SLC_NO_INDEX) {
        return false;
    }
    *hit = ray.best;
    complete_hit(&ray, ray.best_corners, hit);
    return true;
}

#endif
