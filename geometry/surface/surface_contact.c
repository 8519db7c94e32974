/* Contacts of a convex shape with a mesh or a height field, free of ghosts on inner edges.
 *
 * The shortest way out of one triangle may be a ghost: a normal that the surface does not have
 * there, because a neighbour rises above it. So triangles are taken in two rounds.
 *  1. One that has a ridge gets the exact test, and gives its contact if the normal is real.
 *  2. The others can only push along their face, and give the points of the body that are over it.
 *     Those are left out if a real contact frees the body from the triangle by a shorter way: the
 *     top of a step does not lift a box that leans on its side.
 * Last, no triangle may be deeper than every point, which can happen where its neighbours face
 * away. Flat ground has no ridges, and needs no exact test at all. */
#include "geometry/surface/facet_clip.h"
#include "geometry/surface/manifold_set.h"

#define WAITING_CAPACITY 24u
#define SUPPORT_CAPACITY 16u

/* A neighbour may rise above a real normal's plane by this slope, for the error of the normal. */
#define RISE_SLOPE 1e-3f

/* A real contact: the surface reaches up to `height` along `normal` there. */
typedef struct support_plane {
    slc_vec3 normal;
    float height, distance;
} support_plane;

typedef struct contact_search {
    surface_pair pair;
    float max_distance;
    bool first_only;
    probe search;
    manifold_set manifolds;
    uint32_t support_count;
    support_plane supports[SUPPORT_CAPACITY];
    uint32_t waiting_count; /* may pass the capacity; the walk is then made again */
    facet waiting[WAITING_CAPACITY];
    float lowest_waiting; /* the least gap among them */
    float deepest;        /* of all the points */
    facet fallback;       /* the deepest triangle, if it is deeper still */
    convex_separation fallback_separation;
} contact_search;

typedef void facet_fn(contact_search *search, const facet *face);

static bool is_done(const contact_search *search) {
    return search->first_only && search->manifolds.opened > 0;
}

static bool separate(const contact_search *search, const facet *face, convex_separation *found) {
    convex target = facet_convex(face);
    return slc_convex_separation(&search->pair.body, &target, search->max_distance, found);
}

static float height_of(const facet *face, slc_vec3 direction) {
    return max_f(max_f(v3_dot(face->corners[0], direction), v3_dot(face->corners[1], direction)),
                 v3_dot(face->corners[2], direction));
}

/* ---- Points ---- */

static void add_footprint(contact_search *search, const facet *face, const footprint *print) {
    open_manifold *manifold = slc_manifold_for(&search->manifolds, face->normal, face->index);
    for (uint32_t i = 0; i < (search->first_only ? 1 : print->count); i++) {
        const footprint_point *from = &print->points[i];
        slc_raw_point point = {from->position,
                               v3_add_scaled(from->position, face->normal, -from->distance),
                               from->distance, from->feature, face->index};
        search->deepest = min_f(search->deepest, point.distance);
        /* Over smooth edges alone the contact goes on, so this is not one of its corners. */
        if (from->edges && !(from->edges & ~face->smooth)) {
            manifold_add_spare(manifold, &point);
        } else {
            slc_manifold_add(manifold, &point, 8 * face->rounding);
        }
    }
}

static void add_patch(contact_search *search, const facet *face, const convex_separation *found) {
    convex target = facet_convex(face);
    contact_patch patch;
    slc_convex_patch(&search->pair.body, &target, found, search->max_distance, &patch);
    open_manifold *manifold =
        slc_manifold_for(&search->manifolds, v3_negate(found->normal), face->index);
    for (uint32_t i = 0; i < (search->first_only ? 1 : patch.count); i++) {
        search->deepest = min_f(search->deepest, patch.points[i].distance);
        patch.points[i].triangle = face->index;
        patch.points[i].feature ^= (face->index + 1) * 0x9E3779B1u;
        slc_manifold_add(manifold, &patch.points[i], 8 * face->rounding);
    }
}

/* ---- The first round ---- */

typedef struct fan_search {
    slc_vec3 corner, normal; /* in the surface's frame */
    bool rises;
} fan_search;

static bool rises_from(slc_vec3 corner, slc_vec3 tip, slc_vec3 normal) {
    slc_vec3 offset = v3_sub(tip, corner);
    return v3_dot(offset, normal) > RISE_SLOPE * v3_length(offset);
}

static bool visit_fan(const surface_triangle *triangle, void *context) {
    fan_search *fan = context;
    const slc_vec3 *corners = triangle->corners;
    for (uint32_t i = 0; i < 3; i++) {
        if (v3_is_zero(v3_sub(corners[i], fan->corner))) {
            fan->rises = rises_from(fan->corner, corners[next_corner(i)], fan->normal) ||
                         rises_from(fan->corner, corners[next_corner(next_corner(i))], fan->normal);
        }
    }
    return !fan->rises;
}

/* Whether no triangle around a corner rises above it. */
static bool is_peak(const contact_search *search, slc_vec3 corner, slc_vec3 normal) {
    fan_search fan = {corner, normal, false};
    probe around = probe_region(bounds_pad_for_rounding((slc_bounds){corner, corner}));
    surface_walk(search->pair.surface, &around, visit_fan, &fan);
    return !fan.rises;
}

static bool is_crest(const contact_search *search, const facet *face, uint32_t edge,
                     slc_vec3 normal) {
    const surface_shape *surface = search->pair.surface;
    slc_vec3 tip;
    return face->ridges >> edge & 1 &&
           !(surface->operations->wing(&surface->base, face->index, edge, &tip) &&
             rises_from(face->unplaced[edge], tip, normal) &&
             rises_from(face->unplaced[next_corner(edge)], tip, normal));
}

static bool is_real_normal(const contact_search *search, const facet *face, slc_vec3 normal) {
    if (v3_dot(normal, face->normal) < RISE_SLOPE - 1) {
        return false;
    }
    uint32_t top = 0;
    for (uint32_t i = 1; i < 3; i++) {
        top = v3_dot(v3_sub(face->corners[i], face->corners[top]), normal) > 0 ? i : top;
    }
    const uint32_t after = next_corner(top), before = next_corner(after);
    return (!rises_from(face->corners[after], face->corners[top], normal) &&
            is_crest(search, face, top, normal)) ||
           (!rises_from(face->corners[before], face->corners[top], normal) &&
            is_crest(search, face, before, normal)) ||
           is_peak(search, face->unplaced[top], normal);
}

typedef enum verdict {
    VERDICT_APART,
    VERDICT_FACE,
    VERDICT_RIDGE,
    VERDICT_WAIT
} verdict;

/* Sets `found` for a ridge, and `walls` for a face. */
static verdict judge(const contact_search *search, const facet *face, prism *walls,
                     convex_separation *found) {
    if (!face->ridges) {
        return VERDICT_WAIT;
    }
    /* A point that is farther from the edges than it is deep has no shorter way out than up. */
    slc_prism_init(walls, face);
    if (prism_inset(walls, face->lowest) >= max_f(-face->gap, 0) &&
        prism_is_pierced(&search->pair, face, walls, face->lowest, face->gap)) {
        return VERDICT_FACE;
    }
    if (!separate(search, face, found)) {
        return VERDICT_APART;
    }
    if (found->distance <= face->gap + face->rounding &&
        normals_agree(v3_negate(found->normal), face->normal)) {
        return VERDICT_FACE;
    }
    return is_real_normal(search, face, v3_negate(found->normal)) ? VERDICT_RIDGE : VERDICT_WAIT;
}

static void add_support(contact_search *search, const facet *face, slc_vec3 normal,
                        float distance) {
    support_plane plane = {normal, height_of(face, normal), distance};
    for (uint32_t i = 0; i < search->support_count; i++) {
        support_plane *known = &search->supports[i];
        if (normals_agree(known->normal, normal)) {
            *known = distance < known->distance ? plane : *known;
            return;
        }
    }
    if (search->support_count < SUPPORT_CAPACITY) {
        search->supports[search->support_count++] = plane;
    }
}

static footprint_point lowest_point(const facet *face) {
    return (footprint_point){face->lowest, face->gap, ~face->index, 0};
}

/* The face that lies flattest need not hold the lowest point. Returns the least distance. */
static float include_lowest(const facet *face, const prism *walls, footprint *print) {
    float deepest = INFINITY;
    for (uint32_t i = 0; i < print->count; i++) {
        deepest = min_f(deepest, print->points[i].distance);
    }
    if (deepest > face->gap + 4 * face->rounding && print->count < FOOTPRINT_CAPACITY &&
        prism_inset(walls, face->lowest) >= 0) {
        print->points[print->count++] = lowest_point(face);
        return face->gap;
    }
    return deepest;
}

static void add_face(contact_search *search, const facet *face, const prism *walls) {
    footprint print;
    slc_facet_clip(&search->pair, face, walls, search->max_distance, &print);
    (void)include_lowest(face, walls, &print);
    if (print.count == 0) {
        print.points[print.count++] = lowest_point(face);
    }
    add_footprint(search, face, &print);
    add_support(search, face, face->normal, face->gap);
}

static void first_round(contact_search *search, const facet *face) {
    prism walls;
    convex_separation found;
    switch (judge(search, face, &walls, &found)) {
    case VERDICT_APART:
        break;
    case VERDICT_FACE:
        add_face(search, face, &walls);
        break;
    case VERDICT_RIDGE:
        add_patch(search, face, &found);
        add_support(search, face, v3_negate(found.normal), found.distance);
        break;
    case VERDICT_WAIT:
        if (search->waiting_count < WAITING_CAPACITY) {
            search->waiting[search->waiting_count] = *face;
        }
        search->waiting_count++;
        search->lowest_waiting = min_f(search->lowest_waiting, face->gap);
        break;
    }
}

/* ---- The second round ---- */

static bool is_freed_sooner(const contact_search *search, const facet *face, float distance) {
    float size = v3_largest(bounds_size(triangle_bounds(face->corners)));
    for (uint32_t i = 0; i < search->support_count; i++) {
        const support_plane *plane = &search->supports[i];
        if (distance < plane->distance - face->rounding &&
            !normals_agree(plane->normal, face->normal) &&
            height_of(face, plane->normal) <= plane->height + RISE_SLOPE * size) {
            return true;
        }
    }
    return false;
}

/* Points that are under a triangle do not prove a contact: the body may reach there around it. */
static bool is_in_contact(const contact_search *search, const facet *face, const prism *walls,
                          const footprint *print) {
    slc_vec3 sum = {0};
    float distance = 0, share = 1 / (float)print->count;
    for (uint32_t i = 0; i < print->count; i++) {
        sum = v3_add(sum, print->points[i].position);
        distance += print->points[i].distance;
    }
    if (prism_is_pierced(&search->pair, face, walls, v3_scale(sum, share), distance * share)) {
        return true;
    }
    convex target = facet_convex(face);
    return slc_convex_overlap(&search->pair.body, &target);
}

static void second_round(contact_search *search, const facet *face) {
    prism walls;
    footprint print;
    slc_prism_init(&walls, face);
    slc_facet_clip(&search->pair, face, &walls, search->max_distance, &print);
    const float deepest = include_lowest(face, &walls, &print);
    if (print.count > 0 && !is_freed_sooner(search, face, deepest) &&
        is_in_contact(search, face, &walls, &print)) {
        add_footprint(search, face, &print);
    }
}

/* ---- The last resort ---- */

/* No way out of a triangle is longer than the way along its normal. */
static void keep_deepest(contact_search *search, const facet *face) {
    convex_separation found;
    const float limit = search->deepest - 4 * face->rounding - convex_slack(&search->pair.body);
    if (face->gap < limit && separate(search, face, &found) && found.distance < limit) {
        search->deepest = found.distance;
        search->fallback = *face;
        search->fallback_separation = found;
    }
}

static void add_fallback(contact_search *search) {
    const facet *face = &search->fallback;
    const convex_separation *found = &search->fallback_separation;
    slc_vec3 on_body = v3_add_scaled(found->on_b, face->normal, found->distance);
    slc_manifold_add(
        slc_manifold_for(&search->manifolds, face->normal, face->index),
        &(slc_raw_point){on_body, found->on_b, found->distance, ~face->index, face->index}, 0);
}

/* ---- Walks ---- */

typedef struct facet_walk {
    contact_search *search;
    facet_fn *visit;
    bool waiting_only;
} facet_walk;

static bool visit_triangle(const surface_triangle *triangle, void *context) {
    const facet_walk *walk = context;
    contact_search *search = walk->search;
    facet face;
    facet_place(&face, &search->pair, triangle);
    if (face.is_back && !search->pair.surface->two_sided) {
        return true;
    }
    facet_measure(&face, &search->pair);
    prism walls;
    convex_separation found;
    if (face.gap <= search->max_distance &&
        (!walk->waiting_only || judge(search, &face, &walls, &found) == VERDICT_WAIT)) {
        walk->visit(search, &face);
    }
    return !is_done(search);
}

static void visit_waiting(contact_search *search, facet_fn *visit) {
    if (search->waiting_count <= WAITING_CAPACITY) {
        for (uint32_t i = 0; i < search->waiting_count && !is_done(search); i++) {
            visit(search, &search->waiting[i]);
        }
    } else if (!is_done(search)) {
        surface_walk(search->pair.surface, &search->search, visit_triangle,
                     &(facet_walk){search, visit, true});
    }
}

void slc_surface_collide(const slc_shape_pair *pair, slc_manifold_fn *emit, void *context) {
    /* Set field by field: clearing its arrays would cost as much as a simple contact. */
    contact_search search;
    slc_surface_pair_init(&search.pair, pair->shape_a, &pair->pose_a, pair->shape_b, &pair->pose_b);
    search.max_distance = pair->max_distance;
    search.first_only = pair->first_only;
    search.search = probe_region(
        bounds_inflate(search.pair.region, clamp_f(pair->max_distance, 0, 4 * SLC_MAX_COORDINATE)));
    search.deepest = search.lowest_waiting = INFINITY;
    search.manifolds.pair = &search.pair;
    search.manifolds.emit = emit;
    search.manifolds.context = context;
    search.manifolds.opened = search.support_count = search.waiting_count = 0;

    surface_walk(search.pair.surface, &search.search, visit_triangle,
                 &(facet_walk){&search, first_round, false});
    visit_waiting(&search, second_round);
    search.fallback_separation.distance = INFINITY;
    if (search.lowest_waiting < search.deepest - convex_slack(&search.pair.body)) {
        visit_waiting(&search, keep_deepest);
    }
    if (search.fallback_separation.distance < INFINITY) {
        add_fallback(&search);
    }
    slc_manifold_set_emit(&search.manifolds);
}
