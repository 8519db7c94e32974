/* The triangles near a body, which a contact is checked against.
 *
 * Those that may give a contact are judged a batch at a time. The packets of all are kept too.
 * Nearly always they fit, and no check needs the tree again. */
#ifndef SLUICE_GEOMETRY_SURFACE_NEAR_SET_H
#define SLUICE_GEOMETRY_SURFACE_NEAR_SET_H

#include "geometry/surface/facet_clip.h"
#include "geometry/surface/ghosts.h"

#define NEAR_CAPACITY 32u
#define NEAR_PACKETS 16u

typedef enum nearest_feature {
    NEAREST_UNKNOWN, /* it has no separation yet */
    NEAREST_FACE,
    NEAREST_RIDGE, /* or some feature that has not been told apart */
    NEAREST_INNER_EDGE,
    NEAREST_NONE /* it is too far away */
} nearest_feature;

typedef struct near_facet {
    facet face;
    prism walls; /* see near_walls */
    bool has_walls;
    nearest_feature nearest;
    bool may_be_under; /* the body: if not, it has no points over the face */
    convex_separation separation;
} near_facet;

static inline const prism *near_walls(near_facet *near) {
    if (!near->has_walls) {
        slc_prism_init(&near->walls, &near->face);
        near->has_walls = true;
    }
    return &near->walls;
}

typedef struct near_packet {
    triangle_packet triangles; /* its lanes are the near ones */
    vector_group normals;
    uint32_t thin;
} near_packet;

typedef struct near_set {
    const surface_pair *pair;
    probe search;
    oriented_box box;
    round_body round;
    float max_distance;
    surface_cache *cache;
    bool is_whole; /* `packets` has them all */
    /* These are of the triangles so far. On *gentle* ground they all face the body, about as the
     * first does, and no border is within its reach. */
    bool has_any, has_ridges, is_gentle;
    slc_vec3 first_normal;
    uint32_t count, packet_count;
    near_facet facets[NEAR_CAPACITY];
    near_packet packets[NEAR_PACKETS];
    /* The triangles around a corner all ask the same. */
    contact_plane last_plane;
    bool last_was_crest;
} near_set;

void slc_near_set_init(near_set *set, const surface_pair *pair, float max_distance,
                       surface_cache *cache);

/* Returns false to stop. */
typedef bool near_fn(near_facet *near, void *context);

/* Visits the triangles that face the body and may be within the distance. A batch is gathered whole
 * before any of it is visited, unless `is_eager`. */
void slc_near_set_visit(near_set *set, bool is_eager, near_fn *visit, void *context);

static inline bool near_is_gentle(const near_set *set) {
    return set->is_whole && set->is_gentle;
}

/* Sets its separation, if it has none. False if it is too far away. */
bool slc_near_separate(const near_set *set, near_facet *near);

/* The same for one that has none, but it may leave one unset that cannot be a real contact with a
 * ridge. */
bool slc_near_seek_ridge(const near_set *set, near_facet *near);

/* What is this near to a point of the triangle touches it. */
static inline float near_tolerance(const near_set *set, const facet *face) {
    return set->pair->surface->weld_distance + 4 * face->rounding;
}

/* An empty set, whose searches all go to the tree. */
void slc_near_set_init_empty(near_set *set, const surface_pair *pair);

/* Whether no triangle or neighbour that touches the point rises above the plane. */
bool slc_near_is_crest(near_set *set, const contact_plane *plane);

/* Whether a point of the body, and all of `face`, are under a triangle that the body passes through
 * there; or the face is against a solid neighbour. Such a face is inside the solid, like the sides
 * at which two closed boxes are joined. `way_out` then gets the normal of what covers it. */
bool slc_near_is_buried(const near_set *set, const facet *face, slc_vec3 point, slc_vec3 *way_out);

/* Whether `face` is all behind a triangle beside it, whose plane the body is less than `depth` in.
 */
bool slc_near_is_shielded(const near_set *set, const facet *face, float depth);

/* As slc_near_is_crest, but a triangle counts only if the body is `depth` in its plane. */
bool slc_near_is_way_open(const near_set *set, const contact_plane *plane, float depth);

/* The triangle, near or not, that has the point in its face and the plane's normal as its own. */
bool slc_near_find_face(const near_set *set, const contact_plane *plane, facet *found);

/* The way out of the convex part of the surface that `face` belongs to, and a triangle that it
 * touches. False if the surface has no such normal there. */
bool slc_near_leave_convex_part(near_set *set, const facet *face, convex_separation *way_out,
                                facet *touched);

#endif
