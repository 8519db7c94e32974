/* Contacts of a convex shape with a mesh or a height field, free of ghosts on inner edges.
 *
 * The shortest way out of one triangle may be a ghost: a normal that the surface does not have
 * there, because a neighbour rises above it. So triangles are taken in two rounds.
 *  1. One that has a ridge gets the exact test, and gives its contact if the normal is real.
 *  2. The others can only push along their face, and give the points of the body that are over it.
 *     Those are left out if a real contact frees the body from the triangle by a shorter way: the
 *     top of a step does not lift a box that leans on its side. Points that are deeper than any so
 *     far are first held against the way out of the convex part that the triangle belongs to.
 * Last, no triangle may be deeper than every point, which can happen where its neighbours face
 * away. Flat ground has no ridges, and needs no exact test at all. */
#include "geometry/surface/facet_clip.h"
#include "geometry/surface/manifold_set.h"
#include "geometry/surface/near_set.h"

#define WAITING_CAPACITY 24u
#define SUPPORT_CAPACITY 16u
/* Each search of a convex part reads all the near triangles, so a pair gets only so many. */
#define MOST_PART_SEARCHES 8u
/* A face that is buried has its points no farther from its edges than this share of the body. */
#define BURIED_SHARE 0.25f
/* A contact is deep at this share of the body's reach, and another is shallow at this share of it.
 */
#define DEEP_SHARE 0.05f
#define SHALLOW_SHARE 0.25f

/* A real contact: the surface reaches up to `height` along `normal` there. */
typedef struct support_plane {
    slc_vec3 normal;
    float height, distance;
} support_plane;

typedef struct contact_search {
    const surface_pair *pair;
    float max_distance, slack;
    float deepest;        /* of all the points */
    float lowest_waiting; /* the least gap of the triangles that wait and have no separation */
    uint32_t part_searches, support_count;
    uint32_t waiting_count; /* may pass the capacity; the walk is then made again */
    support_plane supports[SUPPORT_CAPACITY];
    near_facet fallback; /* the deepest triangle that has given no contact of its own */
    facet pierced; /* the one with the least gap that the body's lowest point has gone through */
    near_facet waiting[WAITING_CAPACITY];
    near_set near;
    manifold_set manifolds;
} contact_search;

/* ---- Points ---- */

static void add_footprint(contact_search *search, const facet *face, const footprint *print) {
    open_manifold *manifold = slc_manifold_for(&search->manifolds, face->normal, face->material);
    for (const footprint_point *from = print->points; from < print->points + print->count; from++) {
        const patch_point point = {from->position,
                                   v3_add_scaled(from->position, face->normal, -from->distance),
                                   from->distance, from->feature, face->index};
        search->deepest = min_f(search->deepest, point.distance);
        /* Over smooth edges alone the contact goes on, so this is not one of its corners. */
        if (from->edges && !(from->edges & ~face->smooth)) {
            manifold_note_depth(manifold, &point);
        } else {
            slc_manifold_add(&search->manifolds, manifold, &point, 8 * face->rounding);
        }
    }
}

static void add_support(contact_search *search, const facet *face, slc_vec3 normal,
                        float distance) {
    const support_plane plane = {normal, facet_height(face, normal), distance};
    support_plane *shallowest = search->supports;
    for (support_plane *known = search->supports; known < search->supports + search->support_count;
         known++) {
        if (normals_agree(known->normal, normal)) {
            *known = distance < known->distance ? plane : *known;
            return;
        }
        shallowest = known->distance > shallowest->distance ? known : shallowest;
    }
    if (search->support_count < SUPPORT_CAPACITY) {
        search->supports[search->support_count++] = plane;
    } else if (distance < shallowest->distance) {
        *shallowest = plane;
    }
}

static void add_ridge(contact_search *search, const facet *face, const convex_separation *found) {
    const convex target = facet_convex(face);
    const slc_vec3 normal = v3_negate(found->normal);
    contact_patch patch;
    slc_convex_patch(&search->pair->body, &target, found, search->max_distance, &patch);
    open_manifold *manifold = slc_manifold_for(&search->manifolds, normal, face->material);
    for (patch_point *point = patch.points; point < patch.points + patch.count; point++) {
        search->deepest = min_f(search->deepest, point->distance);
        point->triangle = face->index;
        point->feature ^= (face->index + 1) * 0x9E3779B1u;
        slc_manifold_add(&search->manifolds, manifold, point, 8 * face->rounding);
    }
    add_support(search, face, normal, found->distance);
}

static footprint_point lowest_point(const facet *face) {
    return (footprint_point){face->lowest, face->gap, ~face->index, 0};
}

/* The face that lies flattest need not hold the lowest point. Returns the least distance. */
static float find_footprint(const contact_search *search, const facet *face, const prism *walls,
                            footprint *print) {
    slc_facet_clip(search->pair, face, walls, search->max_distance, print);
    float deepest = INFINITY;
    for (uint32_t i = 0; i < print->count; i++) {
        deepest = min_f(deepest, print->points[i].distance);
    }
    if (deepest > face->gap + 4 * face->rounding && face->gap <= search->max_distance &&
        print->count < FOOTPRINT_CAPACITY && prism_inset(walls, face->lowest) >= 0) {
        print->points[print->count++] = lowest_point(face);
        return face->gap;
    }
    return deepest;
}

static footprint_point middle_of(const footprint *print) {
    footprint_point sum = {0};
    for (uint32_t i = 0; i < print->count; i++) {
        sum.position = v3_add(sum.position, print->points[i].position);
        sum.distance += print->points[i].distance;
    }
    const float share = 1 / (float)print->count;
    return (footprint_point){.position = v3_scale(sum.position, share), sum.distance * share};
}

/* A round body is nearest to a buried face only once its core is under the surface. */
static bool is_buried(const contact_search *search, const facet *face, const prism *walls,
                      const footprint *print) {
    if (!face->ridges || search->pair->body.kind == CONVEX_POINT ||
        search->pair->surface->is_field ||
        (near_is_gentle(&search->near) && !search->pair->around)) {
        return false;
    }
    const footprint_point found = middle_of(print);
    const slc_vec3 middle = v3_add_scaled(found.position, face->normal, -min_f(found.distance, 0));
    return prism_inset(walls, middle) <= BURIED_SHARE * search->pair->body.shape->reach &&
           slc_near_is_buried(&search->near, face, middle, &(slc_vec3){0});
}

/* ---- The first round ---- */

typedef enum verdict {
    VERDICT_APART,
    VERDICT_FACE,
    VERDICT_RIDGE,
    VERDICT_WAIT
} verdict;

static bool is_real(contact_search *search, const near_facet *near) {
    const contact_plane plane = {near->separation.on_b, v3_negate(near->separation.normal),
                                 near_tolerance(&search->near, &near->face)};
    return v3_dot(plane.normal, near->face.normal) >= RISE_SLOPE - 1 &&
           slc_near_is_crest(&search->near, &plane);
}

static verdict judge(contact_search *search, near_facet *near) {
    const facet *face = &near->face;
    if (near->nearest == NEAREST_FACE) {
        return VERDICT_FACE;
    }
    if (!face->ridges || near->nearest == NEAREST_INNER_EDGE) {
        return VERDICT_WAIT;
    }
    if (near->nearest == NEAREST_UNKNOWN) {
        /* A point that is farther from the edges than it is deep has no shorter way out than up,
         * and gentle ground has none at all. */
        const prism *walls = near_walls(near);
        if (prism_inset(walls, face->lowest) >=
                (near_is_gentle(&search->near) ? 0 : max_f(-face->gap, 0)) &&
            prism_is_pierced(search->pair, face, walls, face->lowest, face->gap)) {
            return VERDICT_FACE;
        }
        if (!slc_near_seek_ridge(&search->near, near)) {
            return VERDICT_APART;
        }
        if (near->nearest == NEAREST_UNKNOWN) {
            return VERDICT_WAIT;
        }
        if (near->separation.distance <= face->gap + face->rounding &&
            normals_agree(v3_negate(near->separation.normal), face->normal)) {
            return VERDICT_FACE;
        }
    }
    return near->nearest == NEAREST_RIDGE && is_real(search, near) ? VERDICT_RIDGE : VERDICT_WAIT;
}

static void add_face(contact_search *search, near_facet *near) {
    facet *face = &near->face;
    footprint print;
    if (near->nearest == NEAREST_FACE) {
        face->lowest = near->separation.on_a;
        face->gap = near->separation.distance;
    }
    print.count = 0;
    if (search->pair->body.kind != CONVEX_POINT) {
        (void)find_footprint(search, face, near_walls(near), &print);
        if (print.count > 0 && is_buried(search, face, &near->walls, &print)) {
            return;
        }
    }
    if (print.count == 0) {
        print.points[print.count++] = lowest_point(face);
        print.points[0].feature = search->pair->body.kind == CONVEX_POINT ? 0 : ~face->index;
    }
    add_footprint(search, face, &print);
    add_support(search, face, face->normal, face->gap);
}

/* Within one surface the triangle that buries another is the deeper, but a neighbour's is not here.
 */
static void keep_if_deepest(contact_search *search, const near_facet *near) {
    if (near->separation.distance < search->fallback.separation.distance &&
        !(search->pair->around &&
          slc_near_is_buried(&search->near, &near->face, near->separation.on_b, &(slc_vec3){0}))) {
        search->fallback = *near;
    }
}

static bool first_round(near_facet *near, void *context) {
    contact_search *search = context;
    const verdict found = judge(search, near);
    if (found == VERDICT_FACE) {
        add_face(search, near);
    } else if (found == VERDICT_RIDGE) {
        add_ridge(search, &near->face, &near->separation);
    } else if (found == VERDICT_WAIT) {
        if (near->nearest == NEAREST_UNKNOWN) {
            search->lowest_waiting = min_f(search->lowest_waiting, near->face.gap);
        } else {
            keep_if_deepest(search, near);
        }
        if (near->may_be_under && search->waiting_count++ < WAITING_CAPACITY) {
            search->waiting[search->waiting_count - 1] = *near;
        }
    }
    return true;
}

/* ---- The second round ---- */

static bool is_freed_sooner(const contact_search *search, const near_facet *near, float distance) {
    const facet *face = &near->face;
    const float size = v3_largest(bounds_size(triangle_bounds(face->corners)));
    for (uint32_t i = 0; i < search->support_count; i++) {
        const support_plane *plane = &search->supports[i];
        if (distance < plane->distance - face->rounding &&
            !normals_agree(plane->normal, face->normal) &&
            facet_height(face, plane->normal) <= plane->height + RISE_SLOPE * size) {
            return true;
        }
    }
    return false;
}

/* Points that are under a triangle do not prove a contact: the body may reach there around it. */
static bool is_in_contact(const contact_search *search, const near_facet *near,
                          const footprint *print) {
    const facet *face = &near->face;
    const prism *walls = &near->walls;
    const footprint_point middle = middle_of(print);
    if (prism_is_pierced(search->pair, face, walls, middle.position, middle.distance)) {
        return true;
    }
    if (near->nearest != NEAREST_UNKNOWN) {
        return near->separation.distance <= 0;
    }
    const convex target = facet_convex(face);
    return slc_convex_overlap(&search->pair->body, &target);
}

/* Adds the contact of the convex part around the triangle, unless that is the triangle's own face.
 * Returns its distance, or minus infinity. */
static float add_convex_part(contact_search *search, const facet *face) {
    convex_separation way_out;
    facet touched;
    const near_set *near = &search->near;
    /* The rounds of a sphere or a capsule on a fine mesh have seen every way out that is near. */
    const bool is_needless = !near->has_ridges || near_is_gentle(near) ||
                             (pair_is_round(search->pair) && !near->is_whole && !face->is_sharp);
    if (is_needless || search->part_searches++ >= MOST_PART_SEARCHES ||
        !slc_near_leave_convex_part(&search->near, face, &way_out, &touched) ||
        way_out.distance > 0 || normals_agree(v3_negate(way_out.normal), face->normal)) {
        return -INFINITY;
    }
    add_ridge(search, &touched, &way_out);
    return way_out.distance;
}

/* A box that is pushed into a step meets the riser at its foot, where the floor rises above every
 * way out, so none is real. But it is hardly in those two, and the tread must not lift it. */
static bool takes_shortcut(contact_search *search, near_facet *near, float distance) {
    const facet *face = &near->face;
    const float shallow = -SHALLOW_SHARE * distance;
    if (distance > -DEEP_SHARE * search->pair->body.shape->reach || !search->near.has_ridges ||
        near_is_gentle(&search->near) ||
        (near->nearest != NEAREST_UNKNOWN && near->separation.distance < -shallow)) {
        return false;
    }
    if (slc_near_is_shielded(&search->near, face, shallow)) {
        return true;
    }
    const convex_separation *own = &near->separation;
    if (near->nearest != NEAREST_RIDGE ||
        !slc_near_is_way_open(&search->near,
                              &(contact_plane){own->on_b, v3_negate(own->normal),
                                               near_tolerance(&search->near, face)},
                              shallow)) {
        return false;
    }
    add_ridge(search, face, own);
    return true;
}

static void second_round(contact_search *search, near_facet *near) {
    facet *face = &near->face;
    footprint print;
    if (pair_is_round(search->pair)) {
        facet_measure(face, search->pair);
    }
    const prism *walls = near_walls(near);
    const float deepest = find_footprint(search, face, walls, &print);
    if (print.count == 0 || is_freed_sooner(search, near, deepest) ||
        !is_in_contact(search, near, &print) || is_buried(search, face, walls, &print) ||
        takes_shortcut(search, near, deepest)) {
        return;
    }
    /* Points that are no deeper than the triangle itself need no other proof. */
    const float proven = near->nearest == NEAREST_UNKNOWN ? 0 : min_f(near->separation.distance, 0);
    if (deepest >= min_f(search->deepest, proven) - search->slack - 4 * face->rounding ||
        deepest >= add_convex_part(search, face) - face->rounding) {
        add_footprint(search, face, &print);
        if (face->gap < min_f(deepest, search->pierced.gap) &&
            prism_is_pierced(search->pair, face, walls, face->lowest, face->gap)) {
            search->pierced = *face;
        }
    }
}

/* A tip that goes into a floor at a slant may end under a triangle that the body does not touch. */
static void add_slanting_tip(contact_search *search) {
    const facet *entry = &search->pierced;
    const contact_plane above = {v3_add_scaled(entry->lowest, entry->normal, -entry->gap),
                                 entry->normal, near_tolerance(&search->near, entry)};
    facet face;
    if (slc_near_find_face(&search->near, &above, &face)) {
        footprint print;
        print.count = 1;
        print.points[0] = lowest_point(entry);
        add_footprint(search, &face, &print);
    }
}

/* ---- The last resort ---- */

/* No way out of a triangle is longer than the way along its normal. */
static void measure_if_deep(contact_search *search, near_facet *near) {
    if (near->nearest == NEAREST_UNKNOWN &&
        near->face.gap < min_f(search->deepest - search->slack - 4 * near->face.rounding,
                               search->fallback.separation.distance) &&
        slc_near_separate(&search->near, near)) {
        keep_if_deepest(search, near);
    }
}

static void add_fallback(contact_search *search) {
    const facet *face = &search->fallback.face;
    const convex_separation *found = &search->fallback.separation;
    const float enough = found->distance + search->slack + 4 * face->rounding;
    if (found->distance < 0 && enough < search->deepest) {
        (void)add_convex_part(search, face);
    }
    if (enough < search->deepest) {
        const slc_vec3 on_body = v3_add_scaled(found->on_b, face->normal, found->distance);
        slc_manifold_add(
            &search->manifolds, slc_manifold_for(&search->manifolds, face->normal, face->material),
            &(patch_point){on_body, found->on_b, found->distance, ~face->index, face->index}, 0);
    }
}

/* ---- The rounds in order ---- */

typedef struct waiting_visit {
    contact_search *search;
    void (*visit)(contact_search *search, near_facet *near);
} waiting_visit;

static bool visit_if_waiting(near_facet *near, void *context) {
    const waiting_visit *waiting = context;
    if (near->may_be_under && judge(waiting->search, near) == VERDICT_WAIT) {
        waiting->visit(waiting->search, near);
    }
    return true;
}

static void visit_waiting(waiting_visit waiting) {
    contact_search *search = waiting.search;
    if (search->waiting_count > WAITING_CAPACITY) {
        slc_near_set_visit(&search->near, false, visit_if_waiting, &waiting);
        return;
    }
    for (uint32_t i = 0; i < search->waiting_count; i++) {
        waiting.visit(search, &search->waiting[i]);
    }
}

/* A sensor needs one point, so the first triangle that it touches will do. */
static bool stop_at_touch(near_facet *near, void *context) {
    contact_search *search = context;
    if (!slc_near_separate(&search->near, near)) {
        return true;
    }
    const convex_separation *found = &near->separation;
    const slc_vec3 normal =
        near->face.ridges && is_real(search, near) ? v3_negate(found->normal) : near->face.normal;
    const patch_point point = {v3_add_scaled(found->on_b, normal, found->distance), found->on_b,
                               found->distance, 0, near->face.index};
    const contact_request *request = search->manifolds.request;
    request->emit(&(surface_manifold){normal, near->face.material, 1, &point, &point},
                  request->context);
    return false;
}

bool slc_surface_find_contacts(const surface_pair *pair, const contact_request *request) {
    /* Set field by field: clearing its arrays would cost more than a simple contact. */
    contact_search search;
    search.pair = search.manifolds.pair = pair;
    search.manifolds.request = request;
    search.max_distance = request->max_distance;
    search.slack = convex_slack(&pair->body);
    search.deepest = search.lowest_waiting = search.fallback.separation.distance = INFINITY;
    search.pierced.gap = 0;
    search.part_searches = search.support_count = search.waiting_count = 0;
    search.manifolds.count = search.manifolds.next_to_close = 0;
    slc_near_set_init(&search.near, pair, request->max_distance, request->cache);
    if (request->first_only) {
        slc_near_set_visit(&search.near, true, stop_at_touch, &search);
        return search.near.has_any;
    }
    slc_near_set_visit(&search.near, false, first_round, &search);
    visit_waiting((waiting_visit){&search, second_round});
    if (search.pierced.gap < min_f(search.deepest, 0) - search.slack) {
        add_slanting_tip(&search);
    }
    /* On gentle ground no neighbour faces away, so the deepest triangle has given its points. */
    if (search.lowest_waiting < search.deepest - search.slack &&
        !(near_is_gentle(&search.near) && search.deepest < INFINITY)) {
        visit_waiting((waiting_visit){&search, measure_if_deep});
    }
    if (search.fallback.separation.distance < search.deepest) {
        add_fallback(&search);
    }
    slc_manifold_set_emit(&search.manifolds);
    return search.near.has_any;
}
