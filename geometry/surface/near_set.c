/* Gathers the triangles near a body, and searches them on behalf of one contact. */
#include "geometry/surface/near_set.h"

#include "geometry/surface/facet_clip.h"
#include "geometry/surface/neighbours.h"
#include "geometry/surface/pair_kernels.h"

#define MOST_PART_CORNERS 24u

void slc_near_set_init(near_set *set, const surface_pair *pair, float max_distance,
                       surface_cache *cache) {
    const float reach =
        clamp_f(max_distance, 0, 4 * SLC_MAX_COORDINATE) + pair->surface->weld_distance;
    set->pair = pair;
    set->search = probe_region(slc_surface_pair_region(pair, reach, &set->box));
    probe_orient(&set->search, &set->box);
    set->max_distance = max_distance;
    set->cache = cache;
    set->is_whole = true;
    set->has_any = set->has_ridges = false;
    set->last_plane = (contact_plane){0};
}

void slc_near_set_init_empty(near_set *set, const surface_pair *pair) {
    set->pair = pair;
    set->count = 0;
    set->is_whole = false;
    set->last_plane = (contact_plane){0};
}

/* ---- Gathering ---- */

typedef struct gathering {
    near_set *set;
    bool is_eager;
    near_fn *visit;
    void *context;
} gathering;

static bool visit_batch(const gathering *gather) {
    near_set *set = gather->set;
    for (near_facet *near = set->facets; near < set->facets + set->count; near++) {
        if ((!near->face.is_back || set->pair->two_sided) && near->nearest != NEAREST_NONE &&
            !gather->visit(near, gather->context)) {
            return false;
        }
    }
    return true;
}

static void take_measures(const near_set *set, const packet_measures *measures, uint32_t lane,
                          near_facet *near) {
    const uint32_t edges = (measures->on_edge[0] >> lane & 1) |
                           (measures->on_edge[1] >> lane & 1) << 1 |
                           (measures->on_edge[2] >> lane & 1) << 2;
    near->separation = lane_separation(measures, lane);
    near->may_be_under = measures->over >> lane & 1;
    near->nearest = near->separation.distance > set->max_distance ? NEAREST_NONE
                    : !edges                                      ? NEAREST_FACE
                    : edges & near->face.ridges                   ? NEAREST_RIDGE
                                                                  : NEAREST_INNER_EDGE;
}

static bool gather_packet(const triangle_packet *packet, void *context) {
    const gathering *gather = context;
    near_set *set = gather->set;
    const surface_pair *pair = set->pair;
    const float reach = set->max_distance + pair->surface->weld_distance;
    packet_measures measures;
    uint32_t lanes = pair->kernels->measure(pair, packet, reach, &measures);
    set->has_any |= lanes != 0;
    if (set->count + count_bits(lanes) > NEAR_CAPACITY) {
        set->is_whole = false;
        if (!visit_batch(gather)) {
            return false;
        }
        set->count = 0;
    }
    for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        near_facet *near = &set->facets[set->count];
        facet_from_lane(&near->face, pair, packet, &measures, lane);
        if (measures.exact >> lane & 1) {
            take_measures(set, &measures, lane, near);
        } else {
            facet_measure(&near->face, pair);
            if (near->face.gap > reach + 4 * near->face.rounding) {
                continue;
            }
            near->nearest = near->face.gap > set->max_distance ? NEAREST_NONE : NEAREST_UNKNOWN;
            near->may_be_under = true;
        }
        near->bounds = triangle_bounds(near->face.corners);
        set->has_ridges |= near->face.ridges != 0;
        set->count++;
    }
    if (!gather->is_eager) {
        return true;
    }
    set->is_whole = false;
    const bool goes_on = visit_batch(gather);
    set->count = 0;
    return goes_on;
}

void slc_near_set_visit(near_set *set, bool is_eager, near_fn *visit, void *context) {
    gathering gather = {set, is_eager, visit, context};
    set->count = 0;
    if (slc_surface_walk_packets(set->pair->surface, &set->search, set->cache, gather_packet,
                                 &gather)) {
        (void)visit_batch(&gather);
    }
}

bool slc_near_separate(const near_set *set, near_facet *near) {
    if (near->nearest == NEAREST_UNKNOWN) {
        const convex target = facet_convex(&near->face);
        near->nearest =
            slc_convex_separation(&set->pair->body, &target, set->max_distance, &near->separation)
                ? NEAREST_RIDGE
                : NEAREST_NONE;
    }
    return near->nearest != NEAREST_NONE;
}

/* ---- Searching ---- */

typedef bool facet_test_fn(const facet *face, void *context);

typedef struct tree_search {
    const surface_pair *pair;
    facet_test_fn *test;
    void *context;
} tree_search;

static bool test_triangle(const surface_triangle *triangle, void *context) {
    const tree_search *search = context;
    facet face;
    facet_place(&face, search->pair, triangle, triangle_normal(triangle->corners));
    return !search->test(&face, search->context);
}

static bool any_in_tree(const surface_pair *pair, aabb region, facet_test_fn *test, void *context) {
    const probe around =
        probe_region(bounds_pad_for_rounding(bounds_translate(region, pair->offset)));
    return !slc_surface_walk(pair->surface, &around, test_triangle,
                             &(tree_search){pair, test, context});
}

/* Whether a near triangle whose box meets the region passes the test. It may be given one twice. */
SLC_INLINE bool any_facet(const near_set *set, aabb region, facet_test_fn *test, void *context) {
    for (const near_facet *near = set->facets; near < set->facets + set->count; near++) {
        if (bounds_overlap(near->bounds, region) && test(&near->face, context)) {
            return true;
        }
    }
    return !set->is_whole && any_in_tree(set->pair, region, test, context);
}

static bool any_neighbour(const surface_pair *pair, aabb region, neighbour_test_fn *test,
                          void *context) {
    return pair->around &&
           slc_neighbours_any(&(neighbour_search){pair->around, &pair->surface->base, pair->origin,
                                                  &pair->rotation, region, test, context});
}

static aabb around_point(const contact_plane *plane) {
    return bounds_around(plane->point, v3_splat(plane->tolerance));
}

static bool rises_above(const facet *face, void *context) {
    const contact_plane *plane = context;
    return facet_height(face, plane->normal) >
               v3_dot(plane->point, plane->normal) + face->rounding &&
           slc_neighbour_lie(face->corners, facet_front(face), plane) == NEIGHBOUR_RISES;
}

static bool neighbour_rises_above(const neighbour *beside, void *context) {
    const contact_plane *plane = context;
    neighbour wider = *beside;
    wider.tolerance = max_f(beside->tolerance, plane->tolerance);
    return slc_neighbour_rises(&wider, plane->point, plane->normal);
}

bool slc_near_is_crest(near_set *set, const contact_plane *plane) {
    const contact_plane *last = &set->last_plane;
    if (v3_length_squared(v3_sub(plane->normal, last->normal)) > 0.01f * RISE_SLOPE * RISE_SLOPE ||
        !bounds_overlap(around_point(last), (aabb){plane->point, plane->point})) {
        set->last_plane = *plane;
        set->last_was_crest =
            !any_facet(set, around_point(plane), rises_above, &set->last_plane) &&
            !any_neighbour(set->pair, around_point(plane), neighbour_rises_above, &set->last_plane);
    }
    return set->last_was_crest;
}

typedef struct burial {
    const near_set *set;
    const facet *face;
    slc_vec3 point, *way_out;
} burial;

static bool buries(const facet *cover, void *context) {
    const burial *search = context;
    const surface_pair *pair = search->set->pair;
    const float tolerance = near_tolerance(search->set, cover) + 4 * search->face->rounding;
    if ((cover->is_back && !pair->two_sided) || !facet_is_under(search->face, cover, tolerance) ||
        facet_is_under(cover, search->face, tolerance) ||
        v3_dot(cover->normal, search->face->normal) > 0.5f) {
        return false;
    }
    prism walls;
    slc_prism_init(&walls, cover);
    const float height = v3_dot(v3_sub(search->point, cover->corners[0]), cover->normal);
    *search->way_out = cover->normal;
    return height <= tolerance &&
           prism_inset(&walls, prism_crossing(pair, cover, search->point, height)) >= -tolerance;
}

static bool neighbour_buries(const neighbour *beside, void *context) {
    const burial *search = context;
    const surface_pair *pair = search->set->pair;
    const facet *face = search->face;
    if (!neighbour_is_solid(beside)) {
        facet cover;
        memcpy(cover.corners, beside->body.corners, sizeof cover.corners);
        facet_turn_to_body(&cover, pair, beside->front);
        cover.rounding = max_f(cover.rounding, 0.25f * beside->tolerance);
        return buries(&cover, context);
    }
    const float height = v3_dot(v3_sub(search->point, face->corners[0]), face->normal);
    if (!slc_neighbour_rises(beside, v3_add_scaled(search->point, face->normal, -height),
                             face->normal)) {
        return false;
    }
    /* A wall that goes down into the neighbour is not buried, though the body may be sunk there. */
    const slc_vec3 top = *search->way_out = slc_convex_face_toward(&beside->body, pair->centre);
    return facet_height(face, top) <= convex_height(&beside->body, top) + beside->tolerance;
}

bool slc_near_is_buried(const near_set *set, const facet *face, slc_vec3 point, slc_vec3 *way_out) {
    const aabb line = bounds_inflate(bounds_include((aabb){point, point}, set->pair->centre),
                                     near_tolerance(set, face));
    burial search = {set, face, point, way_out};
    return any_facet(set, line, buries, &search) ||
           any_neighbour(set->pair, line, neighbour_buries, &search);
}

/* ---- The convex part around a triangle ---- */

typedef struct part_search {
    const near_set *set;
    const facet *face;
    slc_vec3 direction, top;
    float height;
} part_search;

static bool note_top(const facet *other, void *context) {
    part_search *search = context;
    if (facet_height(other, search->direction) <= search->height) {
        return false;
    }
    /* What faces away from the body belongs to the part too, so fronts are compared. */
    facet front = *other;
    front.normal =
        other->is_back == search->face->is_back ? other->normal : v3_negate(other->normal);
    const float tolerance = near_tolerance(search->set, other) + 4 * search->face->rounding;
    if (facet_is_under(other, search->face, tolerance) &&
        facet_is_under(search->face, &front, tolerance)) {
        for (uint32_t i = 0; i < 3; i++) {
            const float height = v3_dot(other->corners[i], search->direction);
            search->top = height > search->height ? other->corners[i] : search->top;
            search->height = max_f(height, search->height);
        }
    }
    return false;
}

typedef struct touch_search {
    contact_plane plane;
    facet *touched;
} touch_search;

static bool note_touch(const facet *face, void *context) {
    const touch_search *search = context;
    *search->touched = *face;
    return slc_neighbour_lie(face->corners, facet_front(face), &search->plane) != NEIGHBOUR_APART;
}

static bool note_face(const facet *face, void *context) {
    const touch_search *search = context;
    return normals_agree(face->normal, search->plane.normal) && note_touch(face, context);
}

bool slc_near_find_face(const near_set *set, const contact_plane *plane, facet *found) {
    return any_in_tree(set->pair, around_point(plane), note_face, &(touch_search){*plane, found});
}

/* The hull starts as the triangle, and takes in the part's highest corner along each way out until
 * none is higher. */
bool slc_near_leave_convex_part(near_set *set, const facet *face, convex_separation *way_out,
                                facet *touched) {
    const aabb region = bounds_translate(set->search.region, v3_negate(set->pair->offset));
    slc_vec3 corners[MOST_PART_CORNERS] = {face->corners[0], face->corners[1], face->corners[2]};
    for (uint32_t count = 3; count < MOST_PART_CORNERS; count++) {
        const convex hull = convex_from_points(corners, count);
        (void)slc_convex_separation(&set->pair->body, &hull, INFINITY, way_out);
        const slc_vec3 normal = v3_negate(way_out->normal);
        const float height = v3_dot(slc_convex_support(&hull, normal), normal) + face->rounding;
        part_search search = {set, face, normal, .height = height};
        (void)any_facet(set, region, note_top, &search);
        if (search.height == height) {
            touch_search touch = {{way_out->on_b, normal, near_tolerance(set, face)}, touched};
            return v3_dot(normal, face->normal) > RISE_SLOPE - 1 &&
                   any_facet(set, around_point(&touch.plane), note_touch, &touch) &&
                   slc_near_is_crest(set, &touch.plane);
        }
        corners[count] = search.top;
    }
    return false;
}
