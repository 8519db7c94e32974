/* Casts a ray or a shape at one box or one leaf shape, and offers its hits. */
#include "base/position.h"
#include "engine/query/query_meeting.h"
#include "engine/query/query_seams.h"
#include "geometry/hit_details.h"

static bool skips_start(slc_query_run *run, bool started_inside) {
    bool skips = started_inside && run->query->flags & SLC_QUERY_SKIP_INSIDE;
    if (skips) {
        run_note(run, SLC_CAUSE_QUERY_STARTS_INSIDE);
    }
    return skips;
}

/* ---- Boxes ---- */

static void leave_box(const slc_probe *ray, const slc_bounds *box, slc_hit *hit) {
    const aabb seen = bounds_seen_from(*box, ray->bounds.min);
    hit->exit_distance = INFINITY;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float rate = v3_axis(ray->direction, axis);
        const float side = v3_axis(rate > 0 ? seen.max : seen.min, axis);
        if (rate != 0 && side / rate < hit->exit_distance) {
            hit->exit_distance = max_f(side / rate, hit->distance);
            hit->exit_normal = along_axis(axis, copysignf(1, rate));
        }
    }
}

void slc_query_cast_at_box(slc_query_run *run, slc_query_body *body, const slc_bounds *bounds) {
    const slc_probe *probe = &run->walk.probe;
    slc_box_entry entry;
    if (!slc_box_cast(&probe->bounds, probe->direction, bounds, &entry) ||
        entry.distance > run->walk.length || skips_start(run, entry.started_inside)) {
        return;
    }
    const slc_position centre =
        position_along(world_bounds_centre(probe->bounds), probe->direction, entry.distance);
    slc_hit hit = overlap_hit(0, SLC_NO_INDEX, 0);
    hit.distance = entry.distance;
    hit.position = position_min(position_max(centre, bounds->min), bounds->max);
    hit.normal = hit.face_normal = entry.normal;
    hit.started_inside = entry.started_inside;
    if (run->query->flags & SLC_QUERY_EXITS) {
        leave_box(probe, bounds, &hit);
    }
    slc_query_offer(run, body, body->named, &hit, NULL);
}

/* ---- Shapes ---- */

static void add_details(const shape_meeting *meeting, const slc_cast_hit *found, slc_hit *hit) {
    const slc_query *query = meeting->run->query;
    const slc_vec3 direction = meeting->run->walk.probe.direction;
    const slc_posed_shape target = part_posed(meeting->part);
    if (query->kind == SLC_QUERY_RAY) {
        hit->face_normal = found->normal;
    } else if (shape_is_surface(target.shape)) {
        hit->face_normal = found->face_normal;
    } else {
        hit->face_normal = slc_geometry_face_normal(&target, found->position, found->normal,
                                                    v3_negate(direction), SLC_NO_INDEX);
    }
    if (query->flags & SLC_QUERY_EXITS) {
        const slc_cast_hit way_out =
            slc_geometry_find_exit(&target, query->position, direction, found);
        hit->exit_distance = way_out.distance;
        hit->exit_normal = way_out.normal;
    }
}

/* Returns whether another triangle of the same part could still matter. */
static bool offer_cast_hit(shape_meeting *meeting, const slc_cast_hit *found) {
    slc_query_run *run = meeting->run;
    meeting->was_hit = true;
    if (skips_start(run, found->started_inside)) {
        return true;
    }
    slc_hit hit = part_hit(meeting->part, found->triangle, found->material);
    hit.distance = found->distance;
    hit.depth = found->depth;
    hit.position = found->position;
    hit.normal = found->normal;
    hit.started_inside = found->started_inside;
    hit.back_face = found->back_face;
    add_details(meeting, found, &hit);
    slc_query_offer(run, meeting->body, meeting->named, &hit, NULL);
    meeting->search.cast.length = search_length(run);
    const bool lists_more = run->query->flags & SLC_QUERY_SUB_SHAPES;
    const bool may_differ = run->filter && run->filter->post_filter;
    return !run->ended && (may_differ || (hit.response != SLC_RESPONSE_BLOCK && lists_more));
}

typedef struct further_hits {
    shape_meeting *meeting;
    const slc_cast_hit *first; /* which has been offered */
} further_hits;

static float offer_further_hit(const slc_cast_hit *found, void *context) {
    const further_hits *further = context;
    const slc_query_run *run = further->meeting->run;
    if (found->triangle != further->first->triangle && found->distance <= run->walk.length) {
        (void)offer_cast_hit(further->meeting, found);
    }
    return run->ended ? -1 : search_length(run);
}

SLC_INLINE bool cast_once(const shape_meeting *meeting, const slc_posed_shape *mover,
                          slc_cast_path *path, slc_cast_hit *found) {
    const slc_posed_shape target = part_posed(meeting->part);
    path->length = min_f(search_length(meeting->run), meeting->limit);
    if (!mover) {
        return slc_geometry_cast_ray(&target, meeting->run->query->position, path, found);
    }
    /* The first thing that a sweep meets from a free start is at no seam. */
    const slc_query_run *run = meeting->run;
    query_seams seams;
    slc_cast_path among = *path;
    among.around = slc_query_neighbours(run, meeting->body, meeting->part, &seams);
    if (among.around && !path->each && run->mode == SLC_QUERY_MODE_CLOSEST &&
        !(run->query->flags & SLC_QUERY_SKIP_INSIDE)) {
        const bool is_hit = slc_geometry_sweep(&target, mover, path, found);
        if (!is_hit || !found->started_inside) {
            return is_hit;
        }
    }
    return slc_geometry_sweep(&target, mover, &among, found);
}

/* If a surface's nearest hit does not settle it, one more cast offers all its other triangles. */
void slc_query_cast_at_part(shape_meeting *meeting, const slc_posed_shape *mover) {
    const slc_query_run *run = meeting->run;
    const slc_query *query = run->query;
    slc_cast_path path = {.direction = run->walk.probe.direction,
                          .back_faces = query->flags & SLC_QUERY_BACK_FACES};
    if (mover) {
        path.skin = query->skin;
        path.tolerance = value_or_default(query->tolerance, SLC_DEFAULT_TOLERANCE);
    }
    slc_cast_hit found, unused;
    if (cast_once(meeting, mover, &path, &found) && found.distance <= run->walk.length &&
        offer_cast_hit(meeting, &found) && found.triangle != SLC_NO_INDEX) {
        further_hits further = {meeting, &found};
        path.each = offer_further_hit;
        path.context = &further;
        (void)cast_once(meeting, mover, &path, &unused);
    }
}
