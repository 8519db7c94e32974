/* Clips a convex shape's face to a triangle's prism, after Sutherland and Hodgman. */
#include "geometry/surface/facet_clip.h"

void slc_prism_init(prism *walls, const facet *face) {
    slc_vec3 front = face->is_back ? v3_negate(face->normal) : face->normal;
    for (uint32_t edge = 0; edge < 3; edge++) {
        slc_vec3 start = face->corners[edge];
        slc_vec3 inward = v3_cross(front, v3_sub(face->corners[next_corner(edge)], start));
        walls->inward[edge] = v3_scale(inward, 1 / (v3_length(inward) + FLT_MIN));
        /* Neighbours overlap a little, so that no point falls between them. */
        walls->offset[edge] = v3_dot(walls->inward[edge], start) - face->rounding;
    }
}

static uint32_t mix_feature(uint32_t feature, uint32_t with) {
    feature = (feature ^ with) * 0x9E3779B1u;
    return feature ^ feature >> 15;
}

static void lowest_face(const surface_pair *pair, const facet *face, footprint *print) {
    const convex *body = &pair->body;
    convex_face lowest;
    if (body->kind == CONVEX_SEGMENT) {
        /* Both ends at any tilt: the higher may be the only one over this triangle. */
        lowest.count = 2;
        lowest.id = 0;
        lowest.vertices[0] = slc_convex_support(body, body->frame.rotation.y);
        lowest.vertices[1] = v3_negate(lowest.vertices[0]);
    } else {
        slc_convex_face(body, v3_negate(face->normal), &lowest);
    }
    print->count = lowest.count;
    for (uint32_t i = 0; i < lowest.count; i++) {
        print->points[i] = (footprint_point){
            .position = v3_add_scaled(lowest.vertices[i], face->normal, -body->radius),
            .feature = lowest.id * CONVEX_FACE_CAPACITY + i};
    }
}

static void clip_to_wall(const footprint *from, const facet *face, const prism *walls,
                         uint32_t edge, footprint *to) {
    to->count = 0;
    /* A segment has one side, not two. */
    uint32_t sides = from->count == 2 ? 1 : from->count;
    for (uint32_t i = 0; i < from->count && to->count < FOOTPRINT_CAPACITY; i++) {
        const footprint_point *a = &from->points[i];
        const footprint_point *b = &from->points[i + 1 < from->count ? i + 1 : 0];
        float inset_a = prism_wall_distance(walls, edge, a->position);
        float inset_b = prism_wall_distance(walls, edge, b->position);
        if (inset_a >= 0) {
            to->points[to->count++] = *a;
        }
        if (i < sides && (inset_a >= 0) != (inset_b >= 0) && to->count < FOOTPRINT_CAPACITY) {
            uint32_t edges = (a->edges & b->edges) | 1u << edge;
            uint32_t source =
                a->edges & b->edges ? 0 : mix_feature(2 * a->feature + 1, inset_a >= 0);
            to->points[to->count++] = (footprint_point){
                .position = v3_add_scaled(a->position, v3_sub(b->position, a->position),
                                          inset_a / (inset_a - inset_b)),
                .feature = mix_feature(mix_feature(source, edges << 1), face->index),
                .edges = edges};
        }
    }
}

void slc_facet_clip(const surface_pair *pair, const facet *face, const prism *walls,
                    float max_distance, footprint *print) {
    footprint spare;
    lowest_face(pair, face, &spare);
    clip_to_wall(&spare, face, walls, 0, print);
    clip_to_wall(print, face, walls, 1, &spare);
    clip_to_wall(&spare, face, walls, 2, print);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < print->count; i++) {
        footprint_point point = print->points[i];
        point.distance = v3_dot(face->normal, v3_sub(point.position, face->corners[0]));
        print->points[kept] = point;
        kept += point.distance <= max_distance;
    }
    print->count = kept;
}
