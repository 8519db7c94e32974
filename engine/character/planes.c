/* Projects a point on to an intersection of half-spaces, one plane at a time as in Seidel's linear
 * programming: if the answer so far breaks the next plane, the new answer lies in that plane. */
#include "engine/character/planes.h"

#include "geometry/core/precise.h"

/* Planes whose normals have a smaller sine are parallel. */
#define PARALLEL 1e-5

typedef struct projection {
    const plane_set *planes;
    d3 wanted;
    double tolerance;
    d3 nearest;
} projection;

static d3 normal_of(const projection *work, uint32_t plane) {
    return d3_from(work->planes->normals[plane]);
}

static double shortfall(const projection *work, uint32_t plane, d3 point) {
    return work->planes->least[plane] - d3_dot(normal_of(work, plane), point);
}

/* On the crease of two planes, within those before `second`. `start` is the point of `first` that
 * is nearest to the wanted one. */
static bool project_on_crease(projection *work, uint32_t first, uint32_t second, d3 start) {
    const d3 crease = d3_cross(normal_of(work, first), normal_of(work, second));
    if (d3_length_squared(crease) < PARALLEL * PARALLEL) {
        return false;
    }
    const d3 across = d3_cross(crease, normal_of(work, first)), along = d3_unit(crease);
    work->nearest = d3_add_scaled(
        start, across, shortfall(work, second, start) / d3_dot(normal_of(work, second), across));
    double low = -INFINITY, high = INFINITY;
    for (uint32_t plane = 0; plane < second; plane++) {
        const double rate = d3_dot(normal_of(work, plane), along);
        const double lack = shortfall(work, plane, work->nearest) - work->tolerance;
        if (fabs(rate) < PARALLEL && lack > 0) {
            return false;
        }
        low = rate >= PARALLEL ? max_d(low, lack / rate) : low;
        high = rate <= -PARALLEL ? min_d(high, lack / rate) : high;
    }
    work->nearest = d3_add_scaled(work->nearest, along, clamp_d(0, low, high));
    return low <= high;
}

/* In one plane, within those before it. */
static bool project_on_plane(projection *work, uint32_t plane) {
    const d3 start =
        d3_add_scaled(work->wanted, normal_of(work, plane), shortfall(work, plane, work->wanted));
    work->nearest = start;
    for (uint32_t other = 0; other < plane; other++) {
        if (shortfall(work, other, work->nearest) > work->tolerance &&
            !project_on_crease(work, plane, other, start)) {
            return false;
        }
    }
    return true;
}

bool slc_planes_project(const plane_set *planes, slc_vec3 wanted, float tolerance,
                        slc_vec3 *nearest) {
    projection work = {planes, d3_from(wanted), tolerance, d3_from(wanted)};
    for (uint32_t plane = 0; plane < planes->count; plane++) {
        if (shortfall(&work, plane, work.nearest) > work.tolerance &&
            !project_on_plane(&work, plane)) {
            return false;
        }
    }
    *nearest = d3_round(work.nearest);
    return true;
}

slc_vec3 slc_planes_clip(const plane_set *planes, slc_vec3 motion) {
    const float length = v3_length(motion);
    slc_vec3 clipped;
    const bool goes_on = slc_planes_project(planes, motion, 1e-6f * length, &clipped) &&
                         v3_length(clipped) > 2e-3f * length;
    return goes_on ? clipped : v3_splat(0);
}
