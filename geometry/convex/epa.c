/* The depth of an overlap: van den Bergen's expanding polytope algorithm. A polytope inside the
 * difference grows at its face nearest to the origin, until that face is on the surface. */
#include "geometry/convex/minkowski.h"

#define MAX_VERTICES 128u
#define MAX_FACES (2 * MAX_VERTICES)
/* The search ends when the depth is known to this share of itself. */
#define CONVERGED 1e-6

typedef struct polytope_face {
    d3 normal; /* unit and outward */
    double offset;
    uint8_t corners[3];
} polytope_face;

typedef struct polytope {
    uint32_t vertex_count, face_count;
    double zero;
    minkowski_vertex vertices[MAX_VERTICES];
    polytope_face faces[MAX_FACES];
    /* Bit j of row i: a face that is being removed has the edge from i to j. Otherwise clear. */
    uint64_t edges[MAX_VERTICES][MAX_VERTICES / 64];
} polytope;

/* False if the face has no area. */
SLC_INLINE bool make_face(const polytope *hull, uint32_t i, uint32_t j, uint32_t k,
                          polytope_face *face) {
    d3 first = hull->vertices[i].point;
    d3 normal =
        d3_cross(d3_sub(hull->vertices[j].point, first), d3_sub(hull->vertices[k].point, first));
    double squared = d3_length_squared(normal);
    normal = d3_scale(normal, 1 / sqrt(squared));
    *face = (polytope_face){normal, d3_dot(normal, first), {(uint8_t)i, (uint8_t)j, (uint8_t)k}};
    return squared > 0;
}

static uint32_t add_vertex(polytope *hull, const minkowski_vertex *vertex) {
    hull->vertices[hull->vertex_count] = *vertex;
    memset(hull->edges[hull->vertex_count], 0, sizeof hull->edges[0]);
    return hull->vertex_count++;
}

static d3 direction_out_of_span(const polytope *hull) {
    if (hull->vertex_count == 1) {
        return (d3){0, 1, 0};
    }
    d3 edge = d3_sub(hull->vertices[1].point, hull->vertices[0].point);
    if (hull->vertex_count == 2) {
        return d3_perpendicular(edge);
    }
    return d3_unit(d3_cross(edge, d3_sub(hull->vertices[2].point, hull->vertices[0].point)));
}

/* False if the difference ends at the origin in some direction: the cores only touch. */
static bool build_tetrahedron(const convex *a, const convex *b, polytope *hull, d3 *direction) {
    while (hull->vertex_count < 4) {
        *direction = direction_out_of_span(hull);
        minkowski_vertex next = minkowski_support(a, b, *direction);
        if (d3_dot(next.point, *direction) <= 4 * hull->zero) {
            return false;
        }
        add_vertex(hull, &next);
    }
    const minkowski_vertex *v = hull->vertices;
    d3 base = d3_cross(d3_sub(v[1].point, v[0].point), d3_sub(v[2].point, v[0].point));
    uint32_t second = d3_dot(base, d3_sub(v[3].point, v[0].point)) > 0 ? 2 : 1, third = 3 - second;
    hull->face_count = 4;
    return make_face(hull, 0, second, third, &hull->faces[0]) &&
           make_face(hull, second, 0, 3, &hull->faces[1]) &&
           make_face(hull, third, second, 3, &hull->faces[2]) &&
           make_face(hull, 0, third, 3, &hull->faces[3]);
}

static uint32_t nearest_face(const polytope *hull) {
    uint32_t nearest = 0;
    double least = hull->faces[0].offset;
    for (uint32_t face = 1; face < hull->face_count; face++) {
        nearest = hull->faces[face].offset < least ? face : nearest;
        least = min_d(hull->faces[face].offset, least);
    }
    return nearest;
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

/* Replaces the faces that see the vertex with a fan to it. False if there is no room, or rounding
 * has spoilt the polytope. */
static bool expand(polytope *hull, const minkowski_vertex *vertex) {
    uint8_t seen[MAX_FACES], horizon[3 * MAX_FACES][2];
    uint32_t seen_count = 0;
    for (uint32_t face = 0; face < hull->face_count; face++) {
        seen[seen_count] = (uint8_t)face;
        seen_count +=
            d3_dot(hull->faces[face].normal, vertex->point) - hull->faces[face].offset > hull->zero;
    }
    uint32_t edge_count = find_horizon(hull, seen, seen_count, horizon);
    if (edge_count < 3 || hull->vertex_count == MAX_VERTICES ||
        hull->face_count + edge_count - seen_count > MAX_FACES) {
        return false;
    }
    uint32_t apex = add_vertex(hull, vertex);
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        uint32_t slot = edge < seen_count ? seen[edge] : hull->face_count++;
        if (!make_face(hull, horizon[edge][0], horizon[edge][1], apex, &hull->faces[slot])) {
            return false;
        }
    }
    for (; seen_count > edge_count; seen_count--) {
        hull->faces[seen[seen_count - 1]] = hull->faces[--hull->face_count];
    }
    return true;
}

/* Fills `triangle`, and returns how far inside it the origin's projection falls. */
static double face_simplex(const polytope *hull, const polytope_face *face, simplex *triangle) {
    triangle->count = 3;
    for (uint32_t i = 0; i < 3; i++) {
        triangle->vertices[i] = hull->vertices[face->corners[i]];
    }
    double weights[4];
    slc_simplex_weights(triangle, weights);
    return min_d(min_d(weights[0], weights[1]), weights[2]);
}

/* A flat side of the difference is several faces, and only one has the origin's projection. */
static slc_vec3 point_on_a(const polytope *hull, const polytope_face *nearest) {
    simplex best, other;
    double inside = face_simplex(hull, nearest, &best);
    for (uint32_t face = 0; inside < 0 && face < hull->face_count; face++) {
        if (d3_dot(hull->faces[face].normal, nearest->normal) > 0.999) {
            double other_inside = face_simplex(hull, &hull->faces[face], &other);
            if (other_inside > inside) {
                inside = other_inside;
                best = other;
            }
        }
    }
    return slc_simplex_point_on_a(&best);
}

void slc_epa(const convex *a, const convex *b, const simplex *start, convex_separation *cores) {
    polytope hull;
    hull.vertex_count = 0;
    hull.zero = MINKOWSKI_ZERO * sqrt(start->size_squared);
    for (uint32_t i = 0; i < start->count; i++) {
        add_vertex(&hull, &start->vertices[i]);
    }
    d3 direction = {0, 1, 0};
    if (!build_tetrahedron(a, b, &hull, &direction)) {
        *cores = (convex_separation){.normal = d3_round(direction),
                                     .on_a = slc_simplex_point_on_a(start)};
        return;
    }
    /* Every direction tried gives a translation that parts the cores. The least is the answer,
     * also when a curved shape uses up the polytope first. */
    polytope_face best = hull.faces[0];
    double depth = INFINITY;
    for (bool growing = true; growing;) {
        polytope_face nearest = hull.faces[nearest_face(&hull)];
        minkowski_vertex next = minkowski_support(a, b, nearest.normal);
        double reach = max_d(d3_dot(next.point, nearest.normal), nearest.offset);
        growing = reach - nearest.offset > CONVERGED * reach + 2 * hull.zero;
        if (reach < depth || !growing) {
            depth = reach;
            best = nearest;
        }
        growing = growing && expand(&hull, &next);
    }
    /* Cores that barely overlap have a common point in the starting simplex, which is exact where
     * the polytope's last faces are slivers. */
    const bool barely = depth <= CONVERGED * sqrt(start->size_squared);
    *cores = (convex_separation){.distance = depth > hull.zero ? (float)-depth : 0,
                                 .normal = d3_round(best.normal),
                                 .on_a = barely ? slc_simplex_point_on_a(start)
                                                : point_on_a(&hull, &best)};
}
