/* Clips a convex shape's face to a triangle's prism. */
#include "geometry/surface/facet_clip.h"

#include "geometry/manifold/clip.h"

void slc_prism_init(prism *walls, const facet *face) {
    const slc_vec3 front = facet_front(face);
    for (uint32_t edge = 0; edge < 3; edge++) {
        slc_vec3 start = face->corners[edge];
        slc_vec3 inward = v3_cross(front, v3_sub(face->corners[next_corner(edge)], start));
        walls->inward[edge] = v3_scale(inward, 1 / (v3_length(inward) + FLT_MIN));
        /* Neighbours overlap a little, so that no point falls between them. */
        walls->offset[edge] = v3_dot(walls->inward[edge], start) - face->rounding;
    }
}

/* A feature's low bits are left to the walls, one each, so the sum that names a crossing also tells
 * which walls it is on. */
static uint32_t tag_of(uint32_t number, uint32_t side) {
    return corner_tag(number, side) & ~(uint32_t)ALL_EDGES;
}

static uint32_t lowest_face(const surface_pair *pair, const facet *face, clip_vertex *polygon) {
    const convex *body = &pair->body;
    convex_face lowest;
    if (body->kind == CONVEX_SEGMENT) {
        /* Both ends at any tilt: the higher may be the only one over this triangle. */
        lowest.count = 0;
        face_append(&lowest, v3_scale(body->frame.rotation.y, body->shape->half_size.y), 0);
        face_append(&lowest, v3_negate(lowest.vertices[0]), 1);
    } else {
        slc_convex_face(body, v3_negate(face->normal), &lowest);
    }
    for (uint32_t from = lowest.count - 1, to = 0; to < lowest.count; from = to++) {
        const uint32_t tag = tag_of(lowest.vertex_ids[from], 0);
        polygon[from] =
            (clip_vertex){v3_add_scaled(lowest.vertices[from], face->normal, -body->radius), tag,
                          tag + tag_of(lowest.vertex_ids[to], 0)};
    }
    return lowest.count;
}

void slc_facet_clip(const surface_pair *pair, const facet *face, const prism *walls,
                    float max_distance, footprint *print) {
    clip_vertex buffers[2][FOOTPRINT_CAPACITY];
    uint32_t current = 0, count = lowest_face(pair, face, buffers[0]);
    for (uint32_t edge = 0; edge < 3; edge++) {
        float outside[FOOTPRINT_CAPACITY], farthest = 0;
        for (uint32_t i = 0; i < count; i++) {
            outside[i] = -prism_wall_distance(walls, edge, buffers[current][i].point);
            farthest = max_f(farthest, outside[i]);
        }
        if (farthest > 0) {
            const uint32_t wall = tag_of(3 * face->index + edge, 1) | 1u << edge;
            count = clip_polygon(buffers[current], outside, count, wall, buffers[!current]);
            current = !current;
        }
    }
    print->count = 0;
    for (const clip_vertex *at = buffers[current]; at < buffers[current] + count; at++) {
        const float distance = v3_dot(face->normal, v3_sub(at->point, face->corners[0]));
        print->points[print->count] =
            (footprint_point){at->point, distance, at->feature, at->feature & ALL_EDGES};
        print->count += distance <= max_distance;
    }
}
