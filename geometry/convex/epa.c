/* The depth of an overlap: van den Bergen's expanding polytope algorithm. A polytope inside the
 * difference grows at its face nearest to the origin, until that face is on the surface.
 *
 * Aligned shapes give many vertices that are coplanar or collinear but for rounding, and any
 * tolerance in deciding which faces see a vertex sooner or later turns a sliver inside out. So the
 * vertices are snapped to a grid far finer than floats, on which that decision is exact. The
 * polytope is then always convex, and its nearest face is always a lower bound of the depth. */
#include "geometry/convex/minkowski.h"

#include "base/assert.h"

#define MAX_VERTICES 128u
#define MAX_FACES (2 * MAX_VERTICES)
/* The search ends when the depth is known to this share of itself. */
#define CONVERGED 1e-6

/* Cells from the origin to the grid's edge. A cross product of differences then fits 62 bits. */
#define GRID_REACH 0x1p29
/* A volume on the grid has up to 93 bits, so in doubles it is off by far less than this. */
#define CERTAIN_VOLUME 0x1p50

typedef struct polytope_face {
    d3 area;       /* on the grid: outward, and twice as long as the face is large */
    double level;  /* area . corner */
    double offset; /* of its plane from the origin, in metres */
    uint8_t corners[3];
} polytope_face;

typedef struct polytope {
    uint32_t vertex_count, face_count;
    d3 cell_size, cells_per_metre;
    minkowski_vertex vertices[MAX_VERTICES];
    d3 cells[MAX_VERTICES]; /* the vertices on the grid: whole numbers */
    polytope_face faces[MAX_FACES];
    /* Bit j of row i: a face that is being removed has the edge from i to j. Otherwise clear. */
    uint64_t edges[MAX_VERTICES][MAX_VERTICES / 64];
} polytope;

/* ---- The grid ---- */

SLC_INLINE d3 d3_times(d3 a, d3 b) {
    return (d3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* On each axis, no point of the body is farther than this from `from`. */
static slc_vec3 extent_from(const convex *body, slc_vec3 from) {
    if (!body->shape) {
        aabb box = slc_convex_bounds(body);
        return v3_max(v3_sub(box.max, from), v3_sub(from, box.min));
    }
    const basis *axes = &body->frame.rotation;
    basis spread = {v3_abs(axes->x), v3_abs(axes->y), v3_abs(axes->z)};
    slc_vec3 half = v3_max(body->shape->local_bounds.max, v3_negate(body->shape->local_bounds.min));
    return v3_add(basis_rotate(&spread, half), v3_abs(v3_sub(body->frame.origin, from)));
}

/* Each axis has its own scale, so that a vast floor keeps its thickness. */
static void fit_grid(polytope *hull, const convex *a, const convex *b, slc_vec3 common_point) {
    d3 extent = d3_from(v3_add(extent_from(a, common_point), extent_from(b, common_point)));
    /* Support points are rounded to floats where they are, which may be far from the origin. */
    extent = d3_add_scaled(extent, d3_from(v3_abs(common_point)), 0x1p-20);
    extent = d3_add(extent, (d3){1e-30, 1e-30, 1e-30});
    hull->cell_size = d3_scale(extent, 1.01 / GRID_REACH);
    hull->cells_per_metre =
        (d3){1 / hull->cell_size.x, 1 / hull->cell_size.y, 1 / hull->cell_size.z};
}

/* The clamp is for a custom shape that answers outside its own bounds. */
SLC_INLINE double whole_cells(double cells) {
    return (double)(int32_t)clamp_d(cells, -GRID_REACH, GRID_REACH);
}

SLC_INLINE d3 snap(const polytope *hull, d3 point) {
    d3 cells = d3_times(point, hull->cells_per_metre);
    return (d3){whole_cells(cells.x), whole_cells(cells.y), whole_cells(cells.z)};
}

/* The most that snapping two points changes their distance along a unit direction. */
SLC_INLINE double snapping_error(const polytope *hull, d3 direction) {
    return 2 *
           d3_dot(hull->cell_size, (d3){fabs(direction.x), fabs(direction.y), fabs(direction.z)});
}

typedef struct exact_vector {
    int64_t x, y, z;
} exact_vector;

SLC_INLINE exact_vector exact_between(d3 from, d3 to) {
    return (exact_vector){(int32_t)(to.x - from.x), (int32_t)(to.y - from.y),
                          (int32_t)(to.z - from.z)};
}

SLC_INLINE exact_vector exact_area(d3 first, d3 second, d3 third) {
    exact_vector u = exact_between(first, second), v = exact_between(first, third);
    return (exact_vector){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

/* ---- The polytope ---- */

SLC_INLINE polytope_face make_face(const polytope *hull, uint32_t i, uint32_t j, uint32_t k) {
    exact_vector exact = exact_area(hull->cells[i], hull->cells[j], hull->cells[k]);
    d3 area = {(double)exact.x, (double)exact.y, (double)exact.z};
    double level = d3_dot(area, hull->cells[i]);
    double squared = d3_length_squared(d3_times(area, hull->cells_per_metre));
    return (polytope_face){
        area, level, squared > 0 ? level / sqrt(squared) : 0, {(uint8_t)i, (uint8_t)j, (uint8_t)k}};
}

SLC_INLINE d3 face_normal(const polytope *hull, const polytope_face *face) {
    return d3_unit(d3_times(face->area, hull->cells_per_metre));
}

/* Is the cell strictly outside the face's plane? A volume too small for doubles to be sure of fits
 * 64 bits, so arithmetic that wraps gives it exactly. */
SLC_INLINE bool sees(const polytope *hull, const polytope_face *face, d3 cell) {
    double volume = d3_dot(face->area, cell) - face->level;
    if (fabs(volume) > CERTAIN_VOLUME) {
        return volume > 0;
    }
    d3 first = hull->cells[face->corners[0]];
    exact_vector area =
        exact_area(first, hull->cells[face->corners[1]], hull->cells[face->corners[2]]);
    exact_vector up = exact_between(first, cell);
    uint64_t wrapped = (uint64_t)area.x * (uint64_t)up.x + (uint64_t)area.y * (uint64_t)up.y +
                       (uint64_t)area.z * (uint64_t)up.z;
    return wrapped != 0 && wrapped >> 63 == 0;
}

static uint32_t add_vertex(polytope *hull, const minkowski_vertex *vertex, d3 cell) {
    hull->vertices[hull->vertex_count] = *vertex;
    hull->cells[hull->vertex_count] = cell;
    memset(hull->edges[hull->vertex_count], 0, sizeof hull->edges[0]);
    return hull->vertex_count++;
}

/* Adds one of the first four vertices, unless it lies in the span of the others. */
static bool widen_span(polytope *hull, const minkowski_vertex *vertex) {
    uint32_t newest = add_vertex(hull, vertex, snap(hull, vertex->point));
    bool widens = true;
    if (newest == 1) {
        widens = d3_length_squared(d3_sub(hull->cells[1], hull->cells[0])) > 0;
    } else if (newest == 2) {
        hull->faces[0] = make_face(hull, 0, 1, 2);
        widens = d3_length_squared(hull->faces[0].area) > 0;
    } else if (newest == 3 && sees(hull, &hull->faces[0], hull->cells[3])) {
        hull->faces[0] = make_face(hull, 0, 2, 1);
    } else if (newest == 3) {
        polytope_face back = {
            d3_scale(hull->faces[0].area, -1), -hull->faces[0].level, 0, {0, 2, 1}};
        widens = sees(hull, &back, hull->cells[3]);
    }
    hull->vertex_count -= !widens;
    return widens;
}

static d3 direction_out_of_span(const polytope *hull) {
    d3 direction = {0, 1, 0};
    if (hull->vertex_count == 2) {
        direction =
            d3_perpendicular(d3_times(d3_sub(hull->cells[1], hull->cells[0]), hull->cell_size));
    } else if (hull->vertex_count == 3) {
        direction = face_normal(hull, &hull->faces[0]);
    }
    /* The span may have been snapped past the origin. */
    bool is_past = d3_dot(direction, hull->vertices[0].point) > snapping_error(hull, direction);
    return d3_scale(direction, is_past ? -1 : 1);
}

/* False if the difference ends at the origin in some direction: the cores only touch. */
static bool build_tetrahedron(const convex *a, const convex *b, polytope *hull, d3 *direction) {
    while (hull->vertex_count < 4) {
        *direction = direction_out_of_span(hull);
        minkowski_vertex next = minkowski_support(a, b, *direction);
        if (d3_dot(next.point, *direction) <= 2 * snapping_error(hull, *direction) ||
            !widen_span(hull, &next)) {
            return false;
        }
    }
    uint32_t second = hull->faces[0].corners[1], third = hull->faces[0].corners[2];
    hull->faces[1] = make_face(hull, second, 0, 3);
    hull->faces[2] = make_face(hull, third, second, 3);
    hull->faces[3] = make_face(hull, 0, third, 3);
    hull->face_count = 4;
    return true;
}

static const polytope_face *nearest_face(const polytope *hull) {
    uint32_t nearest = 0;
    double least = hull->faces[0].offset;
    for (uint32_t face = 1; face < hull->face_count; face++) {
        nearest = hull->faces[face].offset < least ? face : nearest;
        least = min_d(hull->faces[face].offset, least);
    }
    return &hull->faces[nearest];
}

/* Lists the edges of the `seen` faces that only one of them has. */
static uint32_t find_horizon(polytope *hull, const uint8_t *seen, uint32_t seen_count,
                             uint8_t (*horizon)[2]) {
    for (uint32_t i = 0; i < seen_count; i++) {
        const uint8_t *corners = hull->faces[seen[i]].corners;
        for (uint32_t from = 2, to = 0; to < 3; from = to++) {
            hull->edges[corners[from]][corners[to] / 64] |= (uint64_t)1 << corners[to] % 64;
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < seen_count; i++) {
        const uint8_t *corners = hull->faces[seen[i]].corners;
        for (uint32_t from = 2, to = 0; to < 3; from = to++) {
            horizon[count][0] = corners[from];
            horizon[count][1] = corners[to];
            count += ~hull->edges[corners[to]][corners[from] / 64] >> corners[from] % 64 & 1;
        }
    }
    memset(hull->edges, 0, hull->vertex_count * sizeof hull->edges[0]);
    return count;
}

/* Replaces the faces that see the vertex, of which there must be one, with a fan to it. */
static void expand(polytope *hull, const minkowski_vertex *vertex, d3 cell) {
    uint8_t seen[MAX_FACES], horizon[MAX_VERTICES + 1][2];
    uint32_t seen_count = 0;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        seen[seen_count] = (uint8_t)face;
        seen_count += sees(hull, &hull->faces[face], cell);
    }
    uint32_t edge_count = find_horizon(hull, seen, seen_count, horizon);
    /* On a convex polytope the horizon is one loop, so by Euler's formula the faces fit. */
    SLC_ASSERT(edge_count >= 3 && edge_count <= seen_count + 2);
    uint32_t apex = add_vertex(hull, vertex, cell);
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        uint32_t slot = edge < seen_count ? seen[edge] : hull->face_count++;
        hull->faces[slot] = make_face(hull, horizon[edge][0], horizon[edge][1], apex);
    }
    for (; seen_count > edge_count; seen_count--) {
        hull->faces[seen[seen_count - 1]] = hull->faces[--hull->face_count];
    }
}

/* ---- The deepest points ---- */

/* A point of the difference that is near the tip of the translation, and its part on a. */
typedef struct witness {
    slc_vec3 on_a;
    double miss;
} witness;

static witness witness_on_face(const polytope *hull, const polytope_face *face, d3 tip) {
    simplex triangle = {.count = 3};
    for (uint32_t i = 0; i < 3; i++) {
        triangle.vertices[i] = hull->vertices[face->corners[i]];
        triangle.vertices[i].point = d3_sub(triangle.vertices[i].point, tip);
    }
    minkowski_vertex blend = slc_simplex_blend(&triangle);
    return (witness){blend.on_a, sqrt(d3_length_squared(blend.point))};
}

/* A flat side of the difference is several faces, and the tip may be on any of them. */
static witness find_witness(const polytope *hull, d3 tip, double near_enough, witness best) {
    const polytope_face *nearest = nearest_face(hull);
    d3 tip_cell = d3_times(tip, hull->cells_per_metre);
    witness found = witness_on_face(hull, nearest, tip);
    best = found.miss < best.miss ? found : best;
    for (uint32_t i = 0; best.miss > near_enough && i < hull->face_count; i++) {
        const polytope_face *face = &hull->faces[i];
        double height = d3_dot(face->area, tip_cell) - face->level;
        double scale = d3_length_squared(d3_times(face->area, hull->cells_per_metre));
        if (face != nearest && height * height < best.miss * best.miss * scale) {
            found = witness_on_face(hull, face, tip);
            best = found.miss < best.miss ? found : best;
        }
    }
    return best;
}

void slc_epa(const convex *a, const convex *b, const simplex *start, convex_separation *cores) {
    slc_vec3 common_point = slc_simplex_blend(start).on_a;
    polytope hull;
    hull.vertex_count = 0;
    fit_grid(&hull, a, b, common_point);
    for (uint32_t i = 0; i < start->count; i++) {
        widen_span(&hull, &start->vertices[i]);
    }
    d3 best = {0, 1, 0};
    if (!build_tetrahedron(a, b, &hull, &best)) {
        *cores = (convex_separation){.normal = d3_round(best), .on_a = common_point};
        return;
    }
    /* Every direction tried gives a translation that parts the cores. The least is the answer,
     * also when a curved shape uses up the polytope first. */
    double depth = INFINITY, slack;
    for (;;) {
        const polytope_face *nearest = nearest_face(&hull);
        d3 normal = face_normal(&hull, nearest);
        minkowski_vertex next = minkowski_support(a, b, normal);
        d3 cell = snap(&hull, next.point);
        double reach = d3_dot(next.point, normal);
        slack = CONVERGED * reach + snapping_error(&hull, normal);
        bool has_arrived = reach - nearest->offset <= slack || !sees(&hull, nearest, cell);
        if (reach < depth || has_arrived) {
            depth = reach;
            best = normal;
        }
        if (has_arrived || hull.vertex_count == MAX_VERTICES) {
            break;
        }
        expand(&hull, &next, cell);
    }
    depth = depth > snapping_error(&hull, best) ? depth : 0;
    witness deepest =
        find_witness(&hull, d3_scale(best, depth), slack, (witness){common_point, depth});
    *cores = (convex_separation){
        .distance = (float)(0 - depth), .normal = d3_round(best), .on_a = deepest.on_a};
}
