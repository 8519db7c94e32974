/* Clips ears. Assimp's own way covers ground outside a polygon that has three corners in a line, as
 * the walls and floors of buildings do. */
#include "polygon.h"

/* A corner this near a line, as a share of the polygon's size, is taken to be on it. */
#define ON_LINE_SHARE 1e-5

typedef struct ring_corner {
    double x, y;
    uint32_t before, after;
} ring_corner;

/* What an ear must satisfy. Each is tried once the last has no ear left. */
typedef enum strictness {
    CLEAR_OF_ROUNDING,
    EXACT,
    ANY_CORNER /* the polygon crosses itself, or has no area */
} strictness;

/* Seen along the axis that shows most of it, from the side on which it winds counter-clockwise.
 * Returns its size. */
static double flatten(const vec3s *vertices, const unsigned *corners, uint32_t count,
                      ring_corner *ring) {
    const float *origin = vertices[corners[0]].raw;
    double areas[3] = {0}, size = 0;
    for (uint32_t i = 1; i + 1 < count; i++) {
        const float *p = vertices[corners[i]].raw, *q = vertices[corners[i + 1]].raw;
        for (int axis = 0; axis < 3; axis++) {
            const int u = (axis + 1) % 3, v = (axis + 2) % 3;
            areas[axis] += ((double)p[u] - origin[u]) * ((double)q[v] - origin[v]) -
                           ((double)p[v] - origin[v]) * ((double)q[u] - origin[u]);
        }
    }
    int axis = fabs(areas[1]) > fabs(areas[0]);
    axis = fabs(areas[2]) > fabs(areas[axis]) ? 2 : axis;
    const int u = (axis + (areas[axis] < 0 ? 2 : 1)) % 3, v = 3 - axis - u;
    for (uint32_t i = 0; i < count; i++) {
        const float *p = vertices[corners[i]].raw;
        ring[i] = (ring_corner){(double)p[u] - origin[u], (double)p[v] - origin[v],
                                (i + count - 1) % count, (i + 1) % count};
        size = fmax(size, fabs(ring[i].x) + fabs(ring[i].y));
    }
    return size;
}

/* Whether `point` is more than `slack` to the right of the line from `a` to `b`. */
static bool is_right_of(const ring_corner *a, const ring_corner *b, const ring_corner *point,
                        double slack) {
    const double x = b->x - a->x, y = b->y - a->y;
    return y * (point->x - a->x) - x * (point->y - a->y) > slack * (fabs(x) + fabs(y));
}

static bool is_at(const ring_corner *a, const ring_corner *b) {
    return a->x == b->x && a->y == b->y;
}

static bool is_ear(const ring_corner *ring, const ring_corner *tip, double slack) {
    const ring_corner *a = &ring[tip->before], *c = &ring[tip->after];
    if (!is_right_of(a, c, tip, slack)) {
        return false;
    }
    for (const ring_corner *other = &ring[c->after]; other != a; other = &ring[other->after]) {
        /* A polygon with a hole passes the ends of its bridge twice. */
        if (!is_right_of(c, a, other, slack) && !is_right_of(a, tip, other, slack) &&
            !is_right_of(tip, c, other, slack) && !is_at(other, a) && !is_at(other, tip) &&
            !is_at(other, c)) {
            return false;
        }
    }
    return true;
}

void polygon_cut(const vec3s *vertices, const unsigned *corners, uint32_t count,
                 triangle **triangles) {
    if (count == 3) {
        arrput(*triangles, ((triangle){{corners[0], corners[1], corners[2]}}));
        return;
    }
    ring_corner *ring = NULL;
    const double slack = ON_LINE_SHARE * flatten(vertices, corners, count, arraddnptr(ring, count));
    strictness rule = CLEAR_OF_ROUNDING;
    for (uint32_t at = 1, misses = 0; count >= 3;) {
        const ring_corner *tip = &ring[at];
        if (rule == ANY_CORNER || is_ear(ring, tip, rule == EXACT ? 0 : slack)) {
            arrput(*triangles,
                   ((triangle){{corners[tip->before], corners[at], corners[tip->after]}}));
            ring[tip->before].after = tip->after;
            ring[tip->after].before = tip->before;
            at = ring[tip->after].after; /* a fan from one corner would be all slivers */
            count--;
            misses = 0;
        } else if (++misses == count) {
            rule++;
            misses = 0;
        } else {
            at = tip->after;
        }
    }
    arrfree(ring);
}
