/* Seen along the edge, the triangle is a ray from the origin, and the body a polygon. The search
 * turns a direction from the triangle's normal out over the edge, and keeps a corner of the polygon
 * on each side of the best one, until no other lies beyond the line between the two. */
#include "geometry/surface/edge_search.h"

#include "geometry/convex/support.h"

#define MOST_ROUNDS 6u
/* A line between two corners has a direction if it is this share of the body's reach long. */
#define SHORTEST_SIDE 0.01f
/* The cosine and sine of 55 degrees. No two normals of gentle ground are that far apart. */
#define STEEP_UP 0.5736f
#define STEEP_OUT 0.8192f

/* A corner of the body's core: how far above the triangle's plane, and how far out from the edge.
 */
typedef struct seen_corner {
    slc_vec3 point;
    float up, out;
} seen_corner;

typedef struct edge_view {
    const edge_search *search;
    slc_vec3 start, along, up, out;
} edge_view;

SLC_INLINE seen_corner see(const edge_view *view, slc_vec3 point) {
    const slc_vec3 offset = v3_sub(point, view->start);
    return (seen_corner){point, v3_dot(offset, view->up), v3_dot(offset, view->out)};
}

SLC_INLINE slc_vec3 direction_of(const edge_view *view, float up, float out) {
    return v3_add_scaled(v3_scale(view->up, up), view->out, out);
}

static seen_corner lowest_along(const edge_view *view, float up, float out) {
    return see(view, convex_support(&view->search->pair->body, direction_of(view, -up, -out)));
}

/* `outer` and `inner` span the side of the polygon that faces the origin. */
static uint32_t conclude(const edge_view *view, uint32_t edge, seen_corner outer, seen_corner inner,
                         float up, float out, convex_separation *found) {
    const edge_search *search = view->search;
    const float radius = search->pair->body.radius;
    float before = outer.out * up - outer.up * out, after = inner.up * out - inner.out * up;
    float distance = outer.up * up + outer.out * out;
    slc_vec3 point;
    if (before > 0 && after > 0) {
        point =
            v3_add_scaled(outer.point, v3_sub(inner.point, outer.point), before / (before + after));
    } else {
        const seen_corner *corner = before > 0 ? &inner : &outer;
        if (!(min_f(corner->up, corner->out) > 100 * search->face->rounding)) {
            return EDGE_UNDECIDED;
        }
        point = corner->point;
        distance = sqrtf(corner->up * corner->up + corner->out * corner->out);
        up = corner->up / distance;
        out = corner->out / distance;
    }
    if (distance - radius > search->max_distance) {
        return EDGE_APART;
    }
    const float length = v3_length(view->along);
    const float way = v3_dot(v3_sub(point, view->start), view->along) / length;
    const slc_vec3 normal = direction_of(view, up, out),
                   on_edge = v3_add_scaled(view->start, view->along, way / length);
    /* An overlap that is shallow beside the two edges that cross has no shorter way out. */
    const float room = min_f(min_f(min_f(before, after), min_f(way, length - way)),
                             v3_dot(v3_sub(search->pair->centre, on_edge), normal));
    if (!(way > 0 && way < length) ||
        (distance < 0 && room < (search->is_gentle ? 0 : -2 * distance))) {
        return EDGE_UNDECIDED;
    }
    *found = (convex_separation){distance - radius, v3_negate(normal),
                                 v3_add_scaled(on_edge, normal, distance - radius), on_edge};
    return edge;
}

uint32_t slc_search_edge(const edge_search *search, convex_separation *found) {
    const facet *face = search->face;
    const convex *body = &search->pair->body;
    const slc_vec3 lowest = v3_add_scaled(face->lowest, face->normal, body->radius);
    const uint32_t edge = v3_largest_axis(v3(-prism_wall_distance(search->walls, 0, lowest),
                                             -prism_wall_distance(search->walls, 1, lowest),
                                             -prism_wall_distance(search->walls, 2, lowest)));
    const edge_view view = {search, face->corners[edge],
                            v3_sub(face->corners[next_corner(edge)], face->corners[edge]),
                            face->normal, v3_negate(search->walls->inward[edge])};
    const float beyond = search->max_distance + body->radius + face->rounding;
    seen_corner outer = see(&view, lowest);
    if (outer.out <= 0) {
        return search->is_gentle ? EDGE_NOT_REAL : EDGE_UNDECIDED;
    }
    const float last_up = search->is_gentle ? STEEP_UP : 0,
                last_out = search->is_gentle ? STEEP_OUT : 1;
    seen_corner inner = lowest_along(&view, last_up, last_out);
    if (inner.up * last_up + inner.out * last_out > beyond) {
        return EDGE_APART;
    }
    if (inner.out * last_up >= inner.up * last_out) {
        return search->is_gentle ? EDGE_NOT_REAL : EDGE_UNDECIDED;
    }
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        float up = outer.out - inner.out, out = inner.up - outer.up;
        const float length = sqrtf(up * up + out * out);
        if (length <= SHORTEST_SIDE * body->shape->reach) {
            return length == 0 ? conclude(&view, edge, outer, inner, 0, 0, found) : EDGE_UNDECIDED;
        }
        up /= length;
        out /= length;
        const seen_corner next = lowest_along(&view, up, out);
        const float reached = next.up * up + next.out * out;
        if (reached > beyond && min_f(up, out) >= 0) {
            return EDGE_APART;
        }
        if (reached >= outer.up * up + outer.out * out - face->rounding) {
            return min_f(up, out) >= 0 ? conclude(&view, edge, outer, inner, up, out, found)
                                       : EDGE_UNDECIDED;
        }
        *(next.out * up > next.up * out ? &outer : &inner) = next;
    }
    return EDGE_UNDECIDED;
}
