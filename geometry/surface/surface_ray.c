/* Rays against meshes and height fields, after Woop, Benthin and Wald, "Watertight ray/triangle
 * intersection", 2013.
 *
 * Each corner is projected along the ray to a point that depends on that corner alone, and the side
 * of each projected edge is then found exactly. So no ray slips between triangles that share
 * corners. */
#include "geometry/surface/triangles.h"

typedef struct ray_search {
    const slc_cast_path *path;
    bool back_faces;
    uint32_t axes[3];    /* the last is the one that the ray runs most along */
    double origin[3];    /* by the shape's axes */
    double shear[2];     /* along the first two of `axes`, for each unit of the last */
    double inverse_lead; /* of the direction's part on the last */
    probe search;
    slc_cast_hit *best;
    slc_vec3 best_corners[3];
} ray_search;

typedef struct projected_corner {
    double x, y;  /* rounded to floats, so that their products are exact */
    double ahead; /* along the ray */
} projected_corner;

static inline projected_corner project(const ray_search *ray, const slc_vec3 *corner) {
    float parts[3];
    memcpy(parts, corner, sizeof parts);
    double x = (double)parts[ray->axes[0]] - ray->origin[ray->axes[0]];
    double y = (double)parts[ray->axes[1]] - ray->origin[ray->axes[1]];
    double z = (double)parts[ray->axes[2]] - ray->origin[ray->axes[2]];
    return (projected_corner){(double)(float)(x - ray->shear[0] * z),
                              (double)(float)(y - ray->shear[1] * z), z * ray->inverse_lead};
}

/* From the plane's equation, so that a ray that starts on the plane gets exactly zero. */
static double distance_to_plane(const ray_search *ray, const slc_vec3 corners[3]) {
    double area[3], height = 0, rate = 0;
    triangle_area_vector(corners, area);
    for (uint32_t axis = 0; axis < 3; axis++) {
        height += area[axis] * ((double)v3_axis(corners[0], axis) - ray->origin[axis]);
        rate += area[axis] * (double)v3_axis(ray->path->direction, axis);
    }
    return rate == 0 || height == 0 ? 0 : height / rate;
}

static bool test_triangle(const surface_triangle *triangle, void *context) {
    ray_search *ray = context;
    projected_corner a = project(ray, &triangle->corners[0]);
    projected_corner b = project(ray, &triangle->corners[1]);
    projected_corner c = project(ray, &triangle->corners[2]);
    double u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    bool front = (int)(u <= 0) & (int)(v <= 0) & (int)(w <= 0);
    bool back = (int)(u >= 0) & (int)(v >= 0) & (int)(w >= 0);
    if (front == back || (back && !ray->back_faces)) {
        return true;
    }
    /* A grazing ray may meet the plane anywhere, but the hit is on the triangle. */
    float nearest = min_f(min_f((float)a.ahead, (float)b.ahead), (float)c.ahead);
    float farthest = max_f(max_f((float)a.ahead, (float)b.ahead), (float)c.ahead);
    float distance = clamp_f((float)distance_to_plane(ray, triangle->corners), nearest, farthest);
    if (distance >= 0 && cast_prefers(ray->path, ray->best, distance, triangle->index)) {
        ray->best->distance = fabsf(distance);
        ray->best->triangle = triangle->index;
        ray->best->back_face = back;
        memcpy(ray->best_corners, triangle->corners, sizeof ray->best_corners);
        probe_shorten(&ray->search, distance);
    }
    return true;
}

static void aim(ray_search *ray, slc_vec3 direction) {
    uint32_t lead = v3_largest_axis(v3_abs(direction));
    uint32_t second = next_corner(lead), third = next_corner(second);
    /* Swapping the other two keeps the winding when the ray runs down its axis. */
    bool reversed = v3_axis(direction, lead) < 0;
    ray->axes[0] = reversed ? third : second;
    ray->axes[1] = reversed ? second : third;
    ray->axes[2] = lead;
    ray->inverse_lead = 1 / (double)v3_axis(direction, lead);
    for (uint32_t i = 0; i < 2; i++) {
        ray->shear[i] = (double)v3_axis(direction, ray->axes[i]) * ray->inverse_lead;
    }
}

bool slc_surface_cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                          slc_cast_hit *hit) {
    const surface_shape *surface = as_surface(shape);
    slc_cast_hit best = {.distance = path->length, .triangle = SLC_NO_INDEX};
    ray_search ray = {.path = path,
                      .back_faces = path->back_faces || surface->two_sided,
                      .origin = {(double)origin.x, (double)origin.y, (double)origin.z},
                      .search = probe_cast((slc_bounds){origin, origin}, path->direction,
                                           path->length, shape->local_bounds),
                      .best = &best};
    aim(&ray, path->direction);
    surface_walk(surface, &ray.search, test_triangle, &ray);
    if (best.triangle == SLC_NO_INDEX) {
        return false;
    }
    slc_vec3 normal = triangle_normal(ray.best_corners);
    slc_bounds bounds = triangle_bounds(ray.best_corners);
    slc_vec3 position = v3_add_scaled(origin, path->direction, best.distance);
    best.position = v3_min(v3_max(position, bounds.min), bounds.max);
    best.normal = best.back_face ? v3_negate(normal) : normal;
    best.material = surface_material(surface, best.triangle);
    *hit = best;
    return true;
}
