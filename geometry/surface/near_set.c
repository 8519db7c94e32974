/* Gathers the triangles near a body, and searches them on behalf of one contact. */
#include "geometry/surface/near_set.h"

#include "geometry/surface/edge_search.h"
#include "geometry/surface/neighbours.h"
#include "geometry/surface/pair_kernels.h"

#define MOST_PART_CORNERS 24u
/* Of 25 degrees, so no two normals of gentle ground are 60 apart, and nothing there is buried. */
#define GENTLE_COSINE 0.906f

void slc_near_set_init(near_set *set, const surface_pair *pair, float max_distance,
                       surface_cache *cache) {
    const float reach =
        clamp_f(max_distance, 0, 4 * SLC_MAX_COORDINATE) + pair->surface->weld_distance;
    set->pair = pair;
    set->search = probe_region(slc_surface_pair_region(pair, reach, &set->box));
    slc_surface_pair_tighten(pair, reach, &set->box, &set->round, &set->search);
    set->max_distance = max_distance;
    set->cache = cache;
    set->is_whole = set->is_gentle = true;
    set->has_any = set->has_ridges = false;
    set->last_plane = (contact_plane){0};
}

void slc_near_set_init_empty(near_set *set, const surface_pair *pair) {
    set->pair = pair;
    set->is_whole = false;
    set->last_plane = (contact_plane){0};
}

/* ---- Gathering ---- */

typedef struct gathering {
    near_set *set;
    bool is_eager;
    near_fn *visit;
    void *context;
    /* Of the triangles that only have ghosts, the deepest stands for all. */
    near_facet ghostly;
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

/* Whether one of some edges comes within the distance of the body's bounding sphere. The corners
 * are `offset` from the pair's frame. */
static bool may_reach_edge(const near_set *set, const slc_vec3 corners[3], slc_vec3 offset,
                           uint32_t edges) {
    const convex *body = &set->pair->body;
    const slc_vec3 centre = transform_to_outer(&body->frame, body->shape->centre);
    const float reach =
        body->shape->reach + max_f(set->max_distance, 0) + set->pair->surface->weld_distance;
    for (; edges; edges &= edges - 1) {
        const slc_vec3 start = corners[lowest_bit(edges)],
                       to_centre = v3_sub(centre, v3_sub(start, offset));
        const slc_vec3 along = v3_sub(corners[next_corner(lowest_bit(edges))], start);
        const float share = clamp_f(v3_dot(to_centre, along) / v3_length_squared(along), 0, 1);
        if (v3_length(v3_add_scaled(to_centre, along, -share)) <=
            reach + 4 * PROBE_ROUNDING * v3_largest(v3_abs(to_centre))) {
            return true;
        }
    }
    return false;
}

static void keep_packet(near_set *set, const triangle_packet *packet,
                        const packet_measures *measures, uint32_t lanes) {
    if (!set->has_any) {
        set->first_normal = group_get(&measures->face_normals, lowest_bit(lanes));
        set->has_any = true;
    }
    set->is_whole &= set->packet_count < NEAR_PACKETS;
    if (!set->is_whole) {
        set->has_ridges = true;
        return;
    }
    near_packet *kept = &set->packets[set->packet_count++];
    kept->triangles = *packet;
    kept->triangles.lanes = lanes;
    kept->normals = measures->face_normals;
    kept->thin = measures->thin;
    set->has_ridges |= (measures->thin & lanes) != 0;
    set->is_gentle &= !((measures->thin | measures->behind) & lanes);
    for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes), edges = packet->edges[lane];
        const uint32_t front = edges & ALL_EDGES, back = edges / EDGE_BACK_RIDGE;
        set->has_ridges |= (measures->behind >> lane & 1 ? back : front) != 0;
        set->is_gentle &=
            v3_dot(group_get(&measures->face_normals, lane), set->first_normal) >= GENTLE_COSINE;
        if (front & back && set->is_gentle) {
            const surface_triangle triangle = packet_triangle(packet, lane);
            set->is_gentle =
                !may_reach_edge(set, triangle.corners, set->pair->offset, front & back);
        }
    }
}

static void start_facet(const near_set *set, const triangle_packet *packet,
                        const packet_measures *measures, uint32_t lane, near_facet *near) {
    facet_from_lane(&near->face, set->pair, packet, measures, lane);
    near->has_walls = false;
    if (measures->exact >> lane & 1) {
        take_measures(set, measures, lane, near);
        return;
    }
    facet_measure(&near->face, set->pair);
    near->nearest = near->face.gap > set->max_distance ? NEAREST_NONE : NEAREST_UNKNOWN;
    near->may_be_under = true;
}

static void keep_deepest_ghost(gathering *gather, const triangle_packet *packet,
                               const packet_measures *measures, uint32_t lanes) {
    uint32_t deepest = PACKET_SIZE;
    for (float least = gather->ghostly.separation.distance; lanes; lanes &= lanes - 1) {
        const float distance = measures->distances[lowest_bit(lanes)];
        deepest = distance < least ? lowest_bit(lanes) : deepest;
        least = min_f(least, distance);
    }
    if (deepest < PACKET_SIZE) {
        start_facet(gather->set, packet, measures, deepest, &gather->ghostly);
    }
}

static bool gather_packet(const triangle_packet *packet, void *context) {
    gathering *gather = context;
    near_set *set = gather->set;
    const surface_pair *pair = set->pair;
    packet_measures measures;
    uint32_t lanes = pair->kernels->measure(
        pair, packet, set->max_distance + pair->surface->weld_distance, &measures);
    if (!lanes) {
        return true;
    }
    keep_packet(set, packet, &measures, lanes);
    lanes &= pair->two_sided ? lanes : ~measures.behind;
    if (!gather->is_eager) {
        const uint32_t ghosts =
            lanes & measures.exact & measures.leaning & ~(measures.on_face | measures.over);
        keep_deepest_ghost(gather, packet, &measures, ghosts);
        lanes ^= ghosts;
    }
    if (set->count + count_bits(lanes) >= NEAR_CAPACITY) {
        set->is_whole = false;
        if (!visit_batch(gather)) {
            return false;
        }
        set->count = 0;
    }
    for (; lanes; lanes &= lanes - 1) {
        near_facet *near = &set->facets[set->count];
        start_facet(set, packet, &measures, lowest_bit(lanes), near);
        set->count += near->nearest != NEAREST_NONE;
    }
    if (!gather->is_eager) {
        return true;
    }
    const bool goes_on = visit_batch(gather);
    set->count = 0;
    return goes_on;
}

void slc_near_set_visit(near_set *set, bool is_eager, near_fn *visit, void *context) {
    gathering gather;
    gather.set = set;
    gather.is_eager = is_eager;
    gather.visit = visit;
    gather.context = context;
    gather.ghostly.separation.distance = INFINITY;
    set->count = set->packet_count = 0;
    set->is_whole &= !is_eager;
    if (!slc_surface_walk_packets(set->pair->surface, &set->search, set->cache, gather_packet,
                                  &gather)) {
        return;
    }
    if (gather.ghostly.separation.distance <= set->max_distance) {
        gather.ghostly.nearest = NEAREST_INNER_EDGE;
        set->facets[set->count++] = gather.ghostly;
    }
    (void)visit_batch(&gather);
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

bool slc_near_seek_ridge(const near_set *set, near_facet *near) {
    const convex_kind kind = set->pair->body.kind;
    const bool is_gentle = near_is_gentle(set);
    if (is_gentle && !may_reach_edge(set, near->face.corners, v3_splat(0), near->face.ridges)) {
        return true;
    }
    if (kind == CONVEX_BOX || kind == CONVEX_HULL) {
        const edge_search search = {set->pair, &near->face, near_walls(near), set->max_distance,
                                    is_gentle};
        const uint32_t edge = slc_search_edge(&search, &near->separation);
        if (edge == EDGE_NOT_REAL) {
            return true;
        }
        if (edge != EDGE_UNDECIDED) {
            near->nearest = edge == EDGE_APART              ? NEAREST_NONE
                            : near->face.ridges >> edge & 1 ? NEAREST_RIDGE
                                                            : NEAREST_INNER_EDGE;
        }
    }
    return slc_near_separate(set, near);
}

/* ---- Searching ---- */

typedef bool facet_test_fn(const facet *face, void *context);

/* The test may raise the sieve's height. */
typedef struct facet_search {
    const surface_pair *pair;
    triangle_sieve sieve;
    facet_test_fn *test;
    void *context;
} facet_search;

/* `kept` is null for a packet from the tree. */
static bool any_in_packet(const facet_search *search, const triangle_packet *packet,
                          const near_packet *kept) {
    const surface_pair *pair = search->pair;
    for (uint32_t lanes = pair->kernels->sift(pair, packet, &search->sieve); lanes;
         lanes &= lanes - 1) {
        const uint32_t lane = lowest_bit(lanes);
        const surface_triangle triangle = packet_triangle(packet, lane);
        facet face;
        facet_place(&face, pair, &triangle,
                    kept && !(kept->thin >> lane & 1) ? group_get(&kept->normals, lane)
                                                      : triangle_normal(triangle.corners));
        if (search->test(&face, search->context)) {
            return true;
        }
    }
    return false;
}

static bool none_in_packet(const triangle_packet *packet, void *context) {
    return !any_in_packet(context, packet, NULL);
}

static bool any_in_tree(const facet_search *search) {
    const probe around = probe_region(
        bounds_pad_for_rounding(bounds_translate(search->sieve.region, search->pair->offset)));
    return !slc_surface_walk_packets(search->pair->surface, &around, NULL, none_in_packet,
                                     (void *)search);
}

/* Whether a near triangle that the sieve keeps passes the test. */
static bool any_facet(const near_set *set, const facet_search *search) {
    if (!set->is_whole) {
        return any_in_tree(search);
    }
    for (const near_packet *kept = set->packets; kept < set->packets + set->packet_count; kept++) {
        if (any_in_packet(search, &kept->triangles, kept)) {
            return true;
        }
    }
    return false;
}

static triangle_sieve sieve_of(aabb region) {
    return (triangle_sieve){region, .height = -1};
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
        const triangle_sieve above = {around_point(plane), plane->normal,
                                      v3_dot(plane->point, plane->normal) +
                                          PROBE_ROUNDING * set->pair->body.shape->reach};
        set->last_was_crest =
            !any_facet(set, &(facet_search){set->pair, above, rises_above, &set->last_plane}) &&
            !any_neighbour(set->pair, above.region, neighbour_rises_above, &set->last_plane);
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
    return (!near_is_gentle(set) &&
            any_facet(set, &(facet_search){set->pair, sieve_of(line), buries, &search})) ||
           any_neighbour(set->pair, line, neighbour_buries, &search);
}

/* ---- Ways out that are far shorter than a face's ---- */

typedef struct shortcut {
    const near_set *set;
    const facet *face;
    contact_plane plane;
    float depth;
} shortcut;

static bool is_shallow(const shortcut *search, const facet *other) {
    facet measured = *other;
    facet_measure(&measured, search->set->pair);
    return measured.gap > -search->depth;
}

static bool shields(const facet *other, void *context) {
    const shortcut *search = context;
    const float tolerance =
        near_tolerance(search->set, other) + 4 * search->face->rounding +
        RISE_SLOPE * v3_largest(bounds_size(triangle_bounds(search->face->corners)));
    return (!other->is_back || search->set->pair->two_sided) &&
           facet_is_under(search->face, other, tolerance) && is_shallow(search, other);
}

bool slc_near_is_shielded(const near_set *set, const facet *face, float depth) {
    const aabb region = bounds_inflate(triangle_bounds(face->corners), near_tolerance(set, face));
    const aabb near = bounds_translate(set->search.region, v3_negate(set->pair->offset));
    const aabb both = {v3_max(region.min, near.min), v3_min(region.max, near.max)};
    return any_facet(set, &(facet_search){set->pair, sieve_of(both), shields,
                                          &(shortcut){set, face, .depth = depth}});
}

static bool rises_and_is_deep(const facet *other, void *context) {
    shortcut *search = context;
    return rises_above(other, &search->plane) && !is_shallow(search, other);
}

bool slc_near_is_way_open(const near_set *set, const contact_plane *plane, float depth) {
    shortcut search = {set, .plane = *plane, .depth = depth};
    return !any_facet(set, &(facet_search){set->pair, sieve_of(around_point(plane)),
                                           rises_and_is_deep, &search}) &&
           !any_neighbour(set->pair, around_point(plane), neighbour_rises_above, &search.plane);
}

/* ---- The convex part around a triangle ---- */

typedef struct part_search {
    const near_set *set;
    const facet *face;
    triangle_sieve *sieve; /* its height is that of `top` */
    slc_vec3 top;
} part_search;

static bool note_top(const facet *other, void *context) {
    part_search *search = context;
    triangle_sieve *sieve = search->sieve;
    /* What faces away from the body belongs to the part too, so fronts are compared. */
    facet front = *other;
    front.normal =
        other->is_back == search->face->is_back ? other->normal : v3_negate(other->normal);
    const float tolerance = near_tolerance(search->set, other) + 4 * search->face->rounding;
    if (facet_is_under(other, search->face, tolerance) &&
        facet_is_under(search->face, &front, tolerance)) {
        for (uint32_t i = 0; i < 3; i++) {
            const float height = v3_dot(other->corners[i], sieve->direction);
            search->top = height > sieve->height ? other->corners[i] : search->top;
            sieve->height = max_f(height, sieve->height);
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
    return any_in_tree(&(facet_search){set->pair, sieve_of(around_point(plane)), note_face,
                                       &(touch_search){*plane, found}});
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
        part_search search = {set, .face = face};
        facet_search tops = {set->pair, {region, normal, height}, note_top, &search};
        search.sieve = &tops.sieve;
        (void)any_facet(set, &tops);
        if (tops.sieve.height == height) {
            touch_search touch = {{way_out->on_b, normal, near_tolerance(set, face)}, touched};
            return v3_dot(normal, face->normal) > RISE_SLOPE - 1 &&
                   any_facet(set, &(facet_search){set->pair, sieve_of(around_point(&touch.plane)),
                                                  note_touch, &touch}) &&
                   slc_near_is_crest(set, &touch.plane);
        }
        corners[count] = search.top;
    }
    return false;
}
