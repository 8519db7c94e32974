/* Sweeps a convex shape against a mesh or a height field. */
#include "geometry/surface/facet_clip.h"
#include "geometry/surface/near_set.h"
#include "geometry/surface/pair_kernels.h"
#include "geometry/surface/surface.h"

typedef struct sweep_search {
    surface_pair pair;
    packet_sweep packets; /* its path is in the pair's frame */
    probe search;
    oriented_box box;
    round_body round;
    slc_cast_hit best;
    contact_plane last_crest; /* the triangles around a corner all ask the same */
} sweep_search;

/* How far the body goes before it has left the triangle behind. */
static float way_past(const sweep_search *sweep, const facet *face) {
    const slc_cast_path *path = &sweep->packets.path;
    const float way =
        facet_height(face, path->direction) - v3_dot(sweep->pair.centre, path->direction);
    return min_f(max_f(way, 0) + 2 * sweep->pair.body.shape->reach + path->skin, path->length);
}

/* Whether the plane alone shows that there is no hit in time. It is also what lets a body that
 * rests on a floor slide over the edges of the triangles ahead. */
static bool stays_above(const sweep_search *sweep, const facet *face, float climb) {
    const slc_cast_path *path = &sweep->packets.path;
    const float slack = path->tolerance + face->rounding;
    if (face->gap < -slack) {
        return false;
    }
    if (climb >= 0) {
        return true;
    }
    const float way = way_past(sweep, face);
    if (climb >= -ALONG_SLOPE && face->gap <= path->skin + slack) {
        return face->gap + climb * way >= -slack;
    }
    return face->gap + climb * min_f(way, sweep->search.limit) > path->skin + slack;
}

/* An overlap is behind a triangle if the body's centre is. A hit on the way is if the body moves
 * with the triangle's normal, or meets it from behind where it has no rim to catch on. */
static bool is_from_behind(const facet *face, uint32_t edges, float climb,
                           const slc_cast_hit *hit) {
    if (hit->started_inside) {
        return face->is_back;
    }
    const float front_climb = face->is_back ? -climb : climb;
    const bool centre_behind = face->is_back == (face->clearance + climb * hit->distance > 0);
    const bool has_rim = edges & ALL_EDGES * EDGE_FRONT_RIDGE;
    const bool meets_back = (v3_dot(hit->normal, face->normal) > 0.99f) && face->is_back;
    return front_climb > ALONG_SLOPE || meets_back || (centre_behind && !has_rim);
}

/* As slc_convex_sweep would finish: a round body that only grazes the triangle passes it. */
static bool accept_arrival(const sweep_search *sweep, const facet *face,
                           const lane_arrival *arrival, slc_cast_hit *hit) {
    const slc_cast_path *path = &sweep->packets.path;
    hit->distance = arrival->way;
    hit->started_inside = arrival->start_distance < -path->tolerance;
    hit->depth = hit->started_inside ? -arrival->start_distance : 0;
    hit->gap = min_f(arrival->start_distance, path->skin);
    hit->point = arrival->point;
    hit->normal = arrival->normal;
    const float approach = -v3_dot(arrival->normal, path->direction);
    const slc_vec3 aside = v3_add_scaled(arrival->normal, path->direction, approach);
    if (hit->started_inside || approach <= 0 || v3_length_squared(aside) < 0.25f) {
        return hit->started_inside || approach > 0;
    }
    const convex target = facet_convex(face);
    const float size = max_f(convex_size(&target), sweep->pair.body.shape->reach);
    const slc_vec3 side = v3_scale(aside, 1 / v3_length(aside));
    const float gap =
        v3_dot(pair_lowest_point(&sweep->pair, side), side) - facet_height(face, side);
    return gap <
           clamp_f(arrival->start_distance, 0, path->skin) - min_f(path->tolerance, 0.1f * size);
}

static void take_face_normal(const facet *face, slc_cast_hit *hit) {
    hit->normal = hit->face_normal;
    if (hit->started_inside) {
        hit->depth = -face->gap;
        hit->gap = face->gap;
    }
}

/* The first thing that a body meets gives a real normal. But one that it meets while it is already
 * in the surface, or in a neighbour, may lie under that. */
static SLC_NOINLINE void remove_ghost(sweep_search *sweep, const surface_triangle *triangle,
                                      const facet *at_start, slc_cast_hit *hit) {
    const slc_vec3 way = v3_scale(sweep->packets.path.direction, hit->distance);
    surface_pair moved = sweep->pair;
    moved.offset = v3_add(moved.offset, way);
    moved.origin = pair_to_world(&sweep->pair, way);
    near_set near;
    slc_near_set_init_empty(&near, &moved);
    facet face;
    facet_place(&face, &moved, triangle, facet_front(at_start));
    face.normal = hit->face_normal;
    face.is_back = hit->back_face;
    const contact_plane plane = {v3_sub(hit->point, way), hit->normal,
                                 near_tolerance(&near, &face)};
    const contact_plane *last = &sweep->last_crest;
    if (!normals_agree(hit->normal, hit->face_normal)) {
        if ((normals_agree(hit->normal, last->normal) &&
             v3_length(v3_sub(hit->point, last->point)) <= plane.tolerance) ||
            slc_near_is_crest(&near, &plane)) {
            sweep->last_crest = (contact_plane){hit->point, hit->normal, plane.tolerance};
            return;
        }
        take_face_normal(at_start, hit);
    }
    /* What buries the face is in front of it, though the body's centre may have passed it. */
    const float behind = min_f(v3_dot(v3_sub(moved.centre, plane.point), face.normal), 0);
    moved.centre = v3_add_scaled(moved.centre, face.normal, -2 * behind);
    slc_vec3 way_out;
    if (!moved.surface->is_field && slc_near_is_buried(&near, &face, plane.point, &way_out)) {
        hit->normal = way_out;
        if (hit->started_inside) {
            const float gap =
                v3_dot(pair_lowest_point(&moved, way_out), way_out) - facet_height(&face, way_out);
            hit->gap = min_f(gap, 0);
            hit->depth = -hit->gap;
        }
    }
}

/* Where a triangle has no ridge, the surface has no normal there but its face's. */
static void mend_normal(sweep_search *sweep, const surface_triangle *triangle, const facet *face,
                        float climb, slc_cast_hit *hit) {
    const slc_cast_path *path = &sweep->packets.path;
    const float gap = face->gap + climb * hit->distance;
    const uint32_t ridge = hit->back_face ? EDGE_BACK_RIDGE : EDGE_FRONT_RIDGE;
    if (triangle->edges & ALL_EDGES * ridge) {
        if (path->each || path->around) {
            remove_ghost(sweep, triangle, face, hit);
        }
    } else if (hit->started_inside || path->each ||
               gap >= path->skin - 2 * (path->tolerance + face->rounding)) {
        take_face_normal(face, hit);
    }
}

static void hit_to_world(const surface_pair *pair, slc_cast_hit *hit) {
    hit->position = pair_to_world(pair, hit->point);
    hit->normal = basis_rotate(&pair->rotation, hit->normal);
    hit->face_normal = basis_rotate(&pair->rotation, hit->face_normal);
}

static void arrive(const triangle_packet *packet, const lane_arrival *arrival, void *context) {
    sweep_search *sweep = context;
    const slc_cast_path *path = &sweep->packets.path;
    const surface_triangle triangle = packet_triangle(packet, arrival->lane);
    facet face;
    facet_place(&face, &sweep->pair, &triangle, triangle_normal(triangle.corners));
    facet_measure(&face, &sweep->pair);
    const float climb = v3_dot(face.normal, path->direction);
    const convex target = facet_convex(&face);
    slc_cast_hit hit = {.triangle = triangle.index, .material = triangle.material};
    if (stays_above(sweep, &face, climb) ||
        !(arrival->is_exact ? accept_arrival(sweep, &face, arrival, &hit)
                            : slc_convex_sweep(&target, &sweep->pair.body, path, &hit))) {
        return;
    }
    hit.back_face = is_from_behind(&face, triangle.edges, climb, &hit);
    if ((hit.back_face && !path->back_faces) || hit.distance > sweep->search.limit) {
        return;
    }
    hit.face_normal = hit.back_face ? v3_negate(facet_front(&face)) : facet_front(&face);
    mend_normal(sweep, &triangle, &face, climb, &hit);
    if (path->each) {
        hit_to_world(&sweep->pair, &hit);
        probe_shorten(&sweep->search, path->each(&hit, path->context));
    } else if (hit.started_inside || cast_prefers(&sweep->best, hit.distance, hit.triangle)) {
        sweep->best = hit;
        /* Nothing comes before a starting overlap. */
        probe_shorten(&sweep->search, hit.started_inside ? -1 : hit.distance);
    }
}

static bool sweep_packet(const triangle_packet *packet, void *context) {
    const sweep_search *sweep = context;
    sweep->pair.kernels->sweep(&sweep->packets, packet);
    return sweep->search.limit >= 0;
}

typedef struct named_triangle {
    uint32_t index;
    slc_vec3 normal;
} named_triangle;

static bool find_normal(const surface_triangle *triangle, void *context) {
    named_triangle *wanted = context;
    if (triangle->index == wanted->index) {
        wanted->normal = triangle_normal(triangle->corners);
    }
    return triangle->index != wanted->index;
}

/* The way out of the surface is that of its deepest contact, whichever triangle was met first. */
static void find_way_out(sweep_search *sweep) {
    const surface_pair *pair = &sweep->pair;
    slc_cast_hit *hit = &sweep->best;
    surface_depth depth;
    if (!slc_surface_find_depth(pair, &depth)) {
        return;
    }
    hit->gap = depth.point.distance;
    hit->depth = -hit->gap;
    hit->point = depth.point.on_b;
    hit->normal = depth.normal;
    hit->triangle = depth.point.triangle;
    hit->material = depth.material;
    const slc_vec3 place = v3_add(hit->point, pair->offset);
    const probe there = probe_region(
        bounds_pad_for_rounding(bounds_around(place, v3_splat(0.01f * pair->body.shape->reach))));
    named_triangle touched = {hit->triangle, hit->normal};
    (void)slc_surface_walk(pair->surface, &there, find_normal, &touched);
    hit->back_face =
        pair->two_sided && v3_dot(touched.normal, v3_sub(pair->centre, hit->point)) < 0;
    hit->face_normal = hit->back_face ? v3_negate(touched.normal) : touched.normal;
}

bool slc_surface_sweep(const slc_posed_shape *target, const slc_posed_shape *mover,
                       const slc_cast_path *path, slc_cast_hit *hit) {
    /* Field by field, since most of it is set at once. */
    sweep_search sweep;
    surface_pair *pair = &sweep.pair;
    slc_surface_pair_init(pair, mover, target);
    pair->two_sided |= path->back_faces;
    pair->around = path->around;
    sweep.last_crest = (contact_plane){0};
    sweep.packets = (packet_sweep){pair, *path, &sweep.search.limit, arrive, &sweep};
    sweep.packets.path.direction = basis_unrotate(&pair->rotation, path->direction);
    sweep.packets.path.back_faces = pair->two_sided;
    sweep.best = (slc_cast_hit){.distance = INFINITY, .triangle = SLC_NO_INDEX};
    sweep.search =
        probe_cast(slc_surface_pair_region(pair, path->skin + path->tolerance, &sweep.box),
                   sweep.packets.path.direction, path->length, target->shape->local_bounds);
    slc_surface_pair_tighten(pair, path->skin + path->tolerance, &sweep.box, &sweep.round,
                             &sweep.search);
    (void)slc_surface_walk_packets(pair->surface, &sweep.search, NULL, sweep_packet, &sweep);
    if (sweep.best.triangle == SLC_NO_INDEX) {
        return false;
    }
    if (sweep.best.started_inside) {
        find_way_out(&sweep);
    }
    *hit = sweep.best;
    hit_to_world(pair, hit);
    return true;
}
