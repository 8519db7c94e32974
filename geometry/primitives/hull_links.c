/* Links a hull's corners and faces to their neighbours, and climbs along those links to a support
 * point, from a corner that a cube map of directions has put within a step or two of it. */
#include "geometry/primitives/hull.h"

#define MOST_CLIMB_CELLS 64u
#define SLIVER_TANGENT 0.05f

/* ---- Climbing ---- */

uint32_t slc_hull_climb_cells(uint32_t vertex_count) {
    if (vertex_count <= MOST_CORNERS_TO_SCAN) {
        return 0;
    }
    return min_u32((uint32_t)sqrtf((float)vertex_count), MOST_CLIMB_CELLS);
}

/* Gains are taken along the edges, where a short one keeps its sign. The count of steps is bounded,
 * since rounding could lead round a flat face for ever. */
static uint32_t climb_from(const hull_shape *hull, uint32_t corner, slc_vec3 direction) {
    for (uint32_t step = 0; step < hull->vertex_count; step++) {
        const slc_vec3 here = hull->vertices[corner];
        hull_scan best = {0, corner};
        for (uint32_t i = hull->spoke_starts[corner]; i < hull->spoke_starts[corner + 1]; i++) {
            const uint32_t to = hull->spokes[i].to;
            const float gain = v3_dot(v3_sub(hull->vertices[to], here), direction);
            best.index = gain > best.score ? to : best.index;
            best.score = max_f(gain, best.score);
        }
        if (best.index == corner) {
            break;
        }
        corner = best.index;
    }
    return corner;
}

/* `slope` is from -1 to 1, or NaN for a direction of no length. */
static uint32_t cell_of(float slope, uint32_t cells) {
    return (uint32_t)clamp_f((slope + 1) * 0.5f * (float)cells, 0, (float)(cells - 1));
}

uint32_t slc_hull_climb(const hull_shape *hull, slc_vec3 direction) {
    const float parts[5] = {direction.x, direction.y, direction.z, direction.x, direction.y};
    const uint32_t axis = v3_largest_axis(v3_abs(direction)), cells = hull->climb_cells;
    const float inverse = 1 / fabsf(parts[axis]);
    const uint32_t row =
        (2 * axis + (parts[axis] < 0)) * cells + cell_of(parts[axis + 1] * inverse, cells);
    const uint32_t cell = row * cells + cell_of(parts[axis + 2] * inverse, cells);
    return climb_from(hull, hull->climb_starts[cell], direction);
}

static void map_directions(hull_shape *hull, uint32_t cells) {
    uint32_t corner = 0;
    for (uint32_t cell = 0; cell < 6 * cells * cells; cell++) {
        const uint32_t side = cell / (cells * cells), axis = side / 2;
        float parts[3];
        parts[axis] = side % 2 ? -1.0f : 1.0f;
        parts[(axis + 1) % 3] = (float)(cell / cells % cells * 2 + 1) / (float)cells - 1;
        parts[(axis + 2) % 3] = (float)(cell % cells * 2 + 1) / (float)cells - 1;
        corner = hull->climb_starts[cell] = climb_from(hull, corner, v3_from_array(parts));
    }
    hull->climb_cells = cells;
}

/* ---- Linking ---- */

/* A counting sort of the faces' sides by the corner that they leave. */
static void gather_spokes(hull_shape *hull) {
    uint32_t *starts = hull->spoke_starts;
    for (uint32_t side = 0; side < hull->face_starts[hull->face_count]; side++) {
        starts[hull->face_corners[side]]++;
    }
    for (uint32_t corner = 1; corner <= hull->vertex_count; corner++) {
        starts[corner] += starts[corner - 1];
    }
    for (uint32_t face = 0; face < hull->face_count; face++) {
        const uint32_t end = hull->face_starts[face + 1];
        for (uint32_t from = end - 1, to = hull->face_starts[face]; to < end; from = to++) {
            hull->spokes[--starts[hull->face_corners[from]]] =
                (hull_spoke){hull->face_corners[to], face, from};
        }
    }
}

static uint32_t spoke_count(const hull_shape *hull, uint32_t corner) {
    return hull->spoke_starts[corner + 1] - hull->spoke_starts[corner];
}

/* Returns how many sides run the other way. */
static uint32_t join_side(hull_shape *hull, uint32_t from, const hull_spoke *spoke) {
    uint32_t found = 0;
    for (uint32_t i = hull->spoke_starts[spoke->to]; i < hull->spoke_starts[spoke->to + 1]; i++) {
        if (hull->spokes[i].to == from) {
            hull->neighbour_faces[spoke->side] = hull->spokes[i].face;
            hull->neighbour_faces[hull->spokes[i].side] = spoke->face;
            found++;
        }
    }
    return found;
}

/* Each edge is looked up at the end that has fewer spokes, so the tip of a cone is never searched.
 * The surface is closed if that pairs every side, and Euler's formula holds. */
static bool join_faces(hull_shape *hull) {
    uint32_t edges = 0;
    for (uint32_t from = 0; from < hull->vertex_count; from++) {
        for (uint32_t i = hull->spoke_starts[from]; i < hull->spoke_starts[from + 1]; i++) {
            const uint32_t to = hull->spokes[i].to;
            const uint32_t here = spoke_count(hull, from), there = spoke_count(hull, to);
            if (there > here || (there == here && to > from)) {
                continue;
            }
            if (join_side(hull, from, &hull->spokes[i]) != 1) {
                return false;
            }
            edges++;
        }
    }
    return 2 * edges == hull->face_starts[hull->face_count] &&
           hull->vertex_count + hull->face_count == edges + 2;
}

static bool has_slivers(const hull_shape *hull) {
    for (uint32_t face = 0; face < hull->face_count; face++) {
        const uint32_t *corners = hull->face_corners + hull->face_starts[face];
        const uint32_t count = hull->face_starts[face + 1] - hull->face_starts[face];
        for (uint32_t i = 0; i < count; i++) {
            const slc_vec3 tip = hull->vertices[corners[(i + 1) % count]];
            const slc_vec3 back = v3_sub(hull->vertices[corners[i]], tip);
            const slc_vec3 ahead = v3_sub(hull->vertices[corners[(i + 2) % count]], tip);
            if (v3_length(v3_cross(back, ahead)) < SLIVER_TANGENT * v3_dot(back, ahead)) {
                return true;
            }
        }
    }
    return false;
}

void slc_hull_link(hull_shape *hull) {
    const uint32_t nearest = hull_nearest_plane(hull, hull->inner_point);
    const float depth =
        hull->offsets[nearest] - v3_dot(hull_normal(hull, nearest), hull->inner_point);
    hull->thickness = 2 * max_f(depth, 0);
    hull->has_slivers = has_slivers(hull);
    gather_spokes(hull);
    /* The two faces of a flat hull do not say which way its edges look. */
    hull->is_linked = hull->face_count >= 4 && join_faces(hull);
    if (hull->is_linked) {
        map_directions(hull, slc_hull_climb_cells(hull->vertex_count));
    }
}
