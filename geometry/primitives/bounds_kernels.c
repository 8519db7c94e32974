/* Every shape is first taken for a rounded box, one to a lane. Small hulls are then scanned with
 * the matrices that this made, and the few other shapes are asked one by one. */
#include "geometry/primitives/bounds_kernels.h"

#include "base/position.h"
#include "geometry/core/geometry.h"
#include "geometry/primitives/hull_bounds.h"

_Static_assert(offsetof(slc_shape, radius) == sizeof(slc_vec3), "one load gives a rounded box");

/* Around a body's position, with the world's axes. The fourth floats mean nothing. */
typedef struct turned_bounds {
    float below[4], above[4]; /* how far it reaches either way */
} turned_bounds;

SLC_INLINE void bound_rounded_boxes(const bounds_job *job, uint32_t first, basis_lanes *turn,
                                    turned_bounds *turned) {
    *turn = basisw_from_quat(v4w_gather(job->poses + first, offsetof(slc_pose, rotation)));
    const v4w box = v4w_gather(job->shapes + first, offsetof(slc_shape, half_size));
    const basis_lanes spread = {v3w_abs(turn->x), v3w_abs(turn->y), v3w_abs(turn->z)};
    const v3w reach = v3w_add(basisw_rotate(&spread, box.v), (v3w){box.w, box.w, box.w});
    void *items[LANES];
    SLC_UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++) {
        items[lane] = &turned[first + lane];
    }
    v4w_scatter((v4w){reach, box.w}, items, offsetof(turned_bounds, below));
    v4w_scatter((v4w){reach, box.w}, items, offsetof(turned_bounds, above));
}

SLC_INLINE fw lane_of(const fw *lanes, uint32_t lane) {
    float value;
    memcpy(&value, (const char *)lanes + lane * sizeof value, sizeof value);
    return fw_splat(value);
}

SLC_INLINE void bound_hull(const hull_shape *hull, const basis_lanes *turns, uint32_t lane,
                           turned_bounds *turned) {
    const basis_lanes turn = {
        {lane_of(&turns->x.x, lane), lane_of(&turns->x.y, lane), lane_of(&turns->x.z, lane)},
        {lane_of(&turns->y.x, lane), lane_of(&turns->y.y, lane), lane_of(&turns->y.z, lane)},
        {lane_of(&turns->z.x, lane), lane_of(&turns->z.y, lane), lane_of(&turns->z.z, lane)}};
    hull_scan_reach(hull, &turn, turned->below, turned->above);
}

SLC_INLINE void place_in_world(const turned_bounds *turned, const slc_pose *pose, float margin,
                               slc_bounds *result) {
#if POSITIONS_ARE_DOUBLES
    const aabb box = {v3_negate(v3_from_array(turned->below)), v3_from_array(turned->above)};
    *result =
        world_bounds_inflate(bounds_within_limit(bounds_in_world(box, pose->position)), margin);
#else
    const f4 position = f4_load(&pose->position), padding = f4_splat(margin);
    const f4 lowest = f4_splat(-SLC_MAX_COORDINATE), highest = f4_splat(SLC_MAX_COORDINATE);
    const f4 min = f4_min(f4_max(f4_sub(position, f4_load(turned->below)), lowest), highest);
    const f4 max = f4_min(f4_max(f4_add(position, f4_load(turned->above)), lowest), highest);
    float faces[4];
    f4_store(faces, f4_add(max, padding));
    f4_store(result, f4_sub(min, padding));
    memcpy(&result->max, faces, sizeof result->max);
#endif
}

static void bound_shapes(bounds_job *job) {
    const uint32_t count = job->count;
    for (uint32_t i = count; i % LANES; i++) {
        job->shapes[i] = job->shapes[0];
        job->poses[i] = job->poses[0];
    }
    basis_lanes turns[BOUNDS_JOB_SIZE / LANES];
    turned_bounds turned[BOUNDS_JOB_SIZE];
    for (uint32_t first = 0; first < count; first += LANES) {
        bound_rounded_boxes(job, first, &turns[first / LANES], turned);
    }
    uint64_t unusual = 0, asked = 0;
    for (uint32_t i = 0; i < count; i++) {
        const slc_shape *shape = job->shapes[i];
        unusual |= (uint64_t)((shape->family != FAMILY_CONVEX) | (shape->core > CONVEX_BOX)) << i;
    }
    for (; unusual; unusual &= unusual - 1) {
        const uint32_t i = lowest_bit(unusual);
        const slc_shape *shape = job->shapes[i];
        if (shape->family == FAMILY_CONVEX && shape->core == CONVEX_HULL &&
            hull_has_exact_bounds(as_hull(shape))) {
            bound_hull(as_hull(shape), &turns[i / LANES], i % LANES, &turned[i]);
        } else {
            asked |= (uint64_t)1 << i;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        place_in_world(&turned[i], job->poses[i], job->margins[i], job->results[i]);
    }
    for (; asked; asked &= asked - 1) {
        const uint32_t i = lowest_bit(asked);
        *job->results[i] = world_bounds_inflate(slc_shape_bounds_at(job->shapes[i], job->poses[i]),
                                                job->margins[i]);
    }
}

SLC_DEFINE_KERNELS(slc_bounds_kernels) = {bound_shapes};
