/* The distance between convex cores: Gilbert, Johnson and Keerthi's algorithm, with the nearest
 * point of a simplex found from signed volumes (Montanari, Petrinic and Barbieri, 2017). */
#include "geometry/convex/minkowski.h"

/* Polytopes end long before this. Curved shapes are within rounding by then. */
#define MAX_ROUNDS 64
/* The search ends when the distance is known to this share of itself. */
#define CONVERGED 1e-9
/* Nearer than this share of the size, rounding can stop the search at a wrong direction. */
#define UNSURE 3e-8

/* The nearest point of part of a simplex, and a bit for each vertex that it needs. */
typedef struct nearest_part {
    d3 point;
    double squared;
    uint32_t vertices;
} nearest_part;

SLC_INLINE nearest_part make_part(d3 point, uint32_t vertices) {
    return (nearest_part){point, d3_length_squared(point), vertices};
}

SLC_INLINE nearest_part nearer(nearest_part a, nearest_part b) {
    return b.squared < a.squared ? b : a;
}

/* In these three, `last` is the newest vertex. It made progress, so the answer includes it. */
SLC_INLINE nearest_part nearest_on_edge(const minkowski_vertex *v, uint32_t other, uint32_t last) {
    d3 edge = d3_sub(v[other].point, v[last].point);
    double along = -d3_dot(v[last].point, edge), squared = d3_length_squared(edge);
    if (along <= 0) {
        return make_part(v[last].point, 1u << last);
    }
    return make_part(d3_add_scaled(v[last].point, edge, min_d(along / squared, 1)),
                     1u << last | 1u << other);
}

static nearest_part nearest_on_triangle(const minkowski_vertex *v, uint32_t i, uint32_t j,
                                        uint32_t last) {
    d3 corner = v[last].point;
    d3 to_i = d3_sub(v[i].point, corner), to_j = d3_sub(v[j].point, corner);
    d3 normal = d3_cross(to_i, to_j), across = d3_cross(normal, corner);
    double share_i = -d3_dot(across, to_j), share_j = d3_dot(across, to_i);
    bool needs_i = share_i > 0, needs_j = share_j > 0;
    /* Unless that progress was only rounding. */
    if (needs_i && needs_j && share_i + share_j > d3_length_squared(normal)) {
        return nearest_on_edge(v, i, j);
    }
    if (needs_i && needs_j) {
        return make_part(d3_scale(normal, d3_dot(normal, corner) / d3_length_squared(normal)),
                         1u << i | 1u << j | 1u << last);
    }
    if (needs_i || needs_j) {
        return nearest_on_edge(v, needs_i ? i : j, last);
    }
    return nearer(nearest_on_edge(v, i, last), nearest_on_edge(v, j, last));
}

/* Six times the volume of the tetrahedron, and its share that is opposite each older vertex. */
SLC_INLINE double signed_volumes(const minkowski_vertex *v, double shares[3]) {
    d3 apex = v[3].point;
    d3 e0 = d3_sub(v[0].point, apex), e1 = d3_sub(v[1].point, apex), e2 = d3_sub(v[2].point, apex);
    d3 first_normal = d3_cross(e1, e2);
    shares[0] = -d3_dot(apex, first_normal);
    shares[1] = -d3_dot(apex, d3_cross(e2, e0));
    shares[2] = -d3_dot(apex, d3_cross(e0, e1));
    return d3_dot(e0, first_normal);
}

static nearest_part nearest_on_tetrahedron(const minkowski_vertex *v) {
    double shares[3], volume = signed_volumes(v, shares);
    uint32_t outside = (uint32_t)(shares[0] * volume <= 0) |
                       (uint32_t)(shares[1] * volume <= 0) << 1 |
                       (uint32_t)(shares[2] * volume <= 0) << 2;
    nearest_part best = {.squared = outside ? INFINITY : 0, .vertices = 15};
    for (; outside; outside &= outside - 1) {
        uint32_t opposite = lowest_bit(outside);
        best = nearer(best, nearest_on_triangle(v, opposite == 0, opposite == 2 ? 1 : 2, 3));
    }
    return best;
}

SLC_INLINE nearest_part nearest_with_newest(const minkowski_vertex *v, uint32_t last) {
    switch (last) {
    case 0:
        return make_part(v[0].point, 1);
    case 1:
        return nearest_on_edge(v, 0, 1);
    case 2:
        return nearest_on_triangle(v, 0, 1, 2);
    default:
        return nearest_on_tetrahedron(v);
    }
}

SLC_INLINE void keep_part(simplex *shape, const nearest_part *part) {
    uint32_t newest = shape->count;
    shape->nearest = part->point;
    shape->count++;
    if (part->vertices + 1 == 2u << newest) {
        return;
    }
    shape->count = 0;
    for (uint32_t left = part->vertices; left; left &= left - 1) {
        shape->vertices[shape->count++] = shape->vertices[lowest_bit(left)];
    }
}

/* Near the origin, rounding can make a vertex that is already there seem to gain. */
SLC_INLINE bool repeats_a_vertex(const simplex *shape) {
    bool repeats = false;
    for (uint32_t i = 0; i < shape->count; i++) {
        d3 offset = d3_sub(shape->vertices[i].point, shape->vertices[shape->count].point);
        repeats |= d3_length_squared(offset) == 0;
    }
    return repeats;
}

static slc_vec3 inner_point(const convex *body) {
    if (!body->shape) {
        return v3_scale(v3_add(v3_add(body->corners[0], body->corners[1]), body->corners[2]),
                        1.0f / 3);
    }
    return transform_to_outer(&body->frame, body->shape->centre);
}

gjk_outcome slc_gjk(const convex *a, const convex *b, float limit, simplex *result) {
    d3 guess = d3_between(inner_point(b), inner_point(a));
    result->nearest = d3_length_squared(guess) > 0 ? guess : (d3){0, 1, 0};
    result->count = 0;
    result->size_squared = 0;
    double squared = d3_length_squared(result->nearest), gap = 0;
    /* The slack keeps a support point's rounding from parting shapes that exactly touch. */
    double limit_squared = (double)limit * limit * (1 + 1e-5);
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        minkowski_vertex *newest = &result->vertices[result->count];
        *newest = minkowski_support(a, b, d3_scale(result->nearest, -1));
        result->size_squared = max_d(result->size_squared, d3_length_squared(newest->point));
        gap = d3_dot(newest->point, result->nearest);
        if (gap * fabs(gap) > (limit_squared + 1e-12 * result->size_squared) * squared) {
            return GJK_BEYOND;
        }
        if (round > 0 && (squared - gap <= CONVERGED * squared || repeats_a_vertex(result))) {
            break;
        }
        nearest_part part = nearest_with_newest(result->vertices, result->count);
        if (round > 0 && part.squared >= squared) {
            break;
        }
        keep_part(result, &part);
        squared = part.squared;
        if (squared <= MINKOWSKI_ZERO * MINKOWSKI_ZERO * result->size_squared) {
            return GJK_OVERLAP;
        }
    }
    bool only_touch = gap <= 0 && squared <= UNSURE * UNSURE * result->size_squared;
    return only_touch ? GJK_OVERLAP : GJK_APART;
}

/* They sum to 1, and give the origin's projection onto the simplex's span. */
static void find_weights(const simplex *shape, double weights[4]) {
    const minkowski_vertex *v = shape->vertices;
    uint32_t last = shape->count - 1;
    double shares[3] = {0}, whole = 0;
    if (last == 3) {
        whole = signed_volumes(v, shares);
    } else if (last == 2) {
        d3 e0 = d3_sub(v[0].point, v[2].point), e1 = d3_sub(v[1].point, v[2].point);
        d3 normal = d3_cross(e0, e1), across = d3_cross(normal, v[2].point);
        shares[0] = -d3_dot(across, e1);
        shares[1] = d3_dot(across, e0);
        whole = d3_length_squared(normal);
    } else if (last == 1) {
        d3 edge = d3_sub(v[0].point, v[1].point);
        shares[0] = -d3_dot(v[1].point, edge);
        whole = d3_length_squared(edge);
    }
    double inverse = whole != 0 ? 1 / whole : 0;
    for (uint32_t i = 0; i < 3; i++) {
        weights[i] = shares[i] * inverse;
    }
    weights[last] = 1 - (weights[0] + weights[1] + weights[2]);
}

minkowski_vertex slc_simplex_blend(const simplex *shape) {
    double weights[4], total = 0;
    find_weights(shape, weights);
    d3 point = {0, 0, 0}, on_a = {0, 0, 0};
    for (uint32_t i = 0; i < shape->count; i++) {
        double weight = max_d(weights[i], 0);
        point = d3_add_scaled(point, shape->vertices[i].point, weight);
        on_a = d3_add_scaled(on_a, d3_from(shape->vertices[i].on_a), weight);
        total += weight;
    }
    return (minkowski_vertex){.point = d3_scale(point, 1 / total),
                              .on_a = d3_round(d3_scale(on_a, 1 / total))};
}
