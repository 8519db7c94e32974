/* Tests a query against one body: its box, or the parts of its shape. */
#include "engine/query/query_meeting.h"
#include "engine/query/query_seams.h"
#include "geometry/hit_details.h"

/* ---- Nearest ---- */

static bool is_nearest(const slc_query_run *run) {
    return run->query->kind == SLC_QUERY_NEAREST;
}

/* How far the geometry must look, since an overlap may be deeper than the block's. */
static float nearest_reach(const slc_query_run *run) {
    return max_f(run->walk.length, 0) * (1 + 0x1p-12f) + SLC_DEFAULT_TOLERANCE;
}

static void measure_to_part(shape_meeting *meeting, const slc_posed_shape *own) {
    slc_query_run *run = meeting->run;
    const slc_posed_shape target = part_posed(meeting->part);
    slc_closest_points closest;
    if (!slc_geometry_closest(&target, own, meeting->limit, &closest) ||
        closest.distance > run->walk.length) {
        return;
    }
    slc_hit hit = part_hit(meeting->part, closest.triangle, closest.material_a);
    hit.distance = closest.distance;
    hit.position = closest.on_a;
    hit.normal = closest.normal;
    hit.face_normal =
        slc_geometry_face_normal(&target, hit.position, hit.normal, hit.normal, hit.triangle);
    slc_query_offer(run, meeting->body, meeting->named, &hit, NULL);
    meeting->limit = nearest_reach(run);
}

/* ---- Collide ---- */

static void offer_manifold(const slc_raw_manifold *given, void *context) {
    shape_meeting *meeting = context;
    const slc_raw_point *deepest = raw_deepest_point(given);
    slc_hit hit = part_hit(meeting->part, deepest->triangle, given->material_a);
    hit.distance = deepest->distance;
    hit.position = deepest->on_a;
    hit.normal = given->normal;
    const slc_posed_shape target = part_posed(meeting->part);
    hit.face_normal =
        slc_geometry_face_normal(&target, hit.position, hit.normal, hit.normal, hit.triangle);
    /* Unused points are zeroed, so that equal results have equal bytes. */
    slc_raw_manifold manifold = {.normal = given->normal,
                                 .material_a = hit.material,
                                 .material_b = given->material_b,
                                 .point_count = given->point_count};
    memcpy(manifold.points, given->points, given->point_count * sizeof *given->points);
    if (!meeting->run->ended) {
        slc_query_offer(meeting->run, meeting->body, meeting->named, &hit, &manifold);
    }
}

static void count_unsupported(slc_query_run *run) {
    run->result->unsupported_count++;
    run_note(run, SLC_CAUSE_QUERY_UNSUPPORTED);
}

typedef struct collide_sink {
    shape_meeting *meeting;
    slc_seam seam;
} collide_sink;

static void mend_and_offer(const slc_narrowphase_batch *batch, uint32_t pair,
                           const slc_raw_manifold *given) {
    (void)pair;
    const collide_sink *sink = batch->sink;
    slc_raw_manifold mended;
    if (sink->seam.around) {
        mended = *given;
        given = slc_seam_mend(&sink->seam, &mended) ? &mended : given;
    }
    offer_manifold(given, sink->meeting);
}

static void refuse_pair(const slc_narrowphase_batch *batch, uint32_t pair) {
    (void)pair;
    count_unsupported(((const collide_sink *)batch->sink)->meeting->run);
}

static void collide_with_part(shape_meeting *meeting, const slc_posed_shape *own) {
    const slc_shape_part *part = meeting->part;
    query_seams seams;
    collide_sink sink = {meeting,
                         {part_posed(part), *own, true, meeting->run->query->max_distance,
                          slc_query_neighbours(meeting->run, meeting->body, part, &seams)}};
    if (seam_is_of_surface(&sink.seam)) {
        slc_seam_collide(&sink.seam, offer_manifold, meeting);
        return;
    }
    const slc_shape_pair pair = {.shape_a = part->shape,
                                 .shape_b = own->shape,
                                 .pose_a = part->pose,
                                 .pose_b = own->pose,
                                 .max_distance = meeting->run->query->max_distance};
    const slc_narrowphase_batch batch = {.type_a = part->shape->type,
                                         .type_b = own->shape->type,
                                         .pairs = &pair,
                                         .pair_count = 1,
                                         .emit = mend_and_offer,
                                         .refuse = refuse_pair,
                                         .sink = &sink};
    slc_narrowphase_collide(&batch, NULL);
}

/* ---- The query's own shape, which may be a compound too ---- */

static bool test_own_leaf(const slc_shape_part *leaf, void *context) {
    shape_meeting *meeting = context;
    slc_query_run *run = meeting->run;
    const slc_posed_shape own = part_posed(leaf), target = part_posed(meeting->part);
    slc_closest_points witness;
    if (!slc_shapes_supported(target.shape, own.shape)) {
        count_unsupported(run);
    } else if (run->query->kind == SLC_QUERY_SWEEP) {
        slc_query_cast_at_part(meeting, &own);
    } else if (run->query->kind == SLC_QUERY_COLLIDE) {
        collide_with_part(meeting, &own);
    } else if (is_nearest(run)) {
        measure_to_part(meeting, &own);
    } else if (slc_geometry_overlap(&target, &own, &witness)) {
        slc_hit hit = part_hit(meeting->part, witness.triangle, witness.material_a);
        slc_query_offer(run, meeting->body, meeting->named, &hit, NULL);
        return false;
    }
    return !run->ended;
}

static void test_own_shape(shape_meeting *meeting) {
    const slc_query_run *run = meeting->run;
    const slc_query *query = run->query;
    slc_shape_storage point;
    const slc_shape_part own = {.shape = query->shape ? query->shape
                                                      : slc_shape_borrow_box(&point, v3_splat(0)),
                                .pose = {query->position, query->rotation}};
    if (!shape_is_compound(own.shape)) {
        test_own_leaf(&own, meeting);
        return;
    }
    if (is_nearest(run)) {
        const slc_part_search search =
            slc_part_search_near(slc_part_get_bounds(meeting->part, 0), &meeting->limit);
        slc_parts_visit_leaves(&own, &search, test_own_leaf, meeting);
        return;
    }
    /* Seen from the query's shape, the body's part comes the other way. */
    float margin = query->kind == SLC_QUERY_COLLIDE ? query->max_distance : 0;
    margin = (run->is_cast ? query->skin : margin) + SLC_DEFAULT_TOLERANCE;
    slc_bounds near = slc_part_get_bounds(meeting->part, margin);
    slc_part_search search =
        run->is_cast
            ? slc_part_search_along(near, v3_negate(run->walk.probe.direction), search_length(run))
            : slc_part_search_in(near);
    slc_parts_visit_leaves(&own, &search, test_own_leaf, meeting);
}

/* ---- The body's shape ---- */

static bool contains_point(const slc_shape_part *part, const slc_query *query) {
    const slc_posed_shape target = part_posed(part);
    return slc_geometry_contains(&target, query->position) ||
           (query->flags & SLC_QUERY_INSIDE_MESHES &&
            slc_geometry_encloses(&target, query->position));
}

static void test_leaf(shape_meeting *meeting, const slc_shape_part *part) {
    slc_query_run *run = meeting->run;
    const slc_query *query = run->query;
    meeting->part = part;
    if (run->take_leaf) {
        run->take_leaf(run, meeting->body, part,
                       lesser_named(meeting->named, meeting->body->ceiling));
    } else if (query->kind == SLC_QUERY_RAY) {
        slc_query_cast_at_part(meeting, NULL);
    } else if (query->kind != SLC_QUERY_POINT) {
        test_own_shape(meeting);
    } else if (contains_point(part, query)) {
        slc_hit hit = part_hit(part, SLC_NO_INDEX, slc_shape_material(part->shape));
        slc_query_offer(meeting->run, meeting->body, meeting->named, &hit, NULL);
    }
}

/* The shape filter, and what the body's filters leave to the children. */
static slc_cause screen_part(const slc_query_filter *filter, const slc_shape_part *part,
                             slc_query_candidate *candidate, slc_response *named) {
    candidate->shape = part->shape;
    candidate->sub_shape = part->sub_shape;
    candidate->words = part->words;
    if (part->flags & SLC_CHILD_SENSOR && filter->skip & SLC_SKIP_SENSORS) {
        return SLC_CAUSE_QUERY_SKIP;
    }
    if (part->flags & SLC_CHILD_SENSOR && filter->as_layer) {
        *named = lesser_named(*named, SLC_RESPONSE_TOUCH);
    }
    if (part->sub_shape && !shape_is_compound(part->shape)) {
        slc_cause cause = slc_query_test_words(filter, part->words, named);
        if (cause) {
            return cause;
        }
    }
    if (filter->shape_filter) {
        *named = lesser_named(*named, filter->shape_filter(candidate, filter->context));
    }
    return *named == SLC_RESPONSE_IGNORE ? SLC_CAUSE_QUERY_SHAPE_FILTER : SLC_CAUSE_NONE;
}

static bool test_part(const slc_shape_part *part, void *context) {
    shape_meeting *meeting = context;
    slc_query_run *run = meeting->run;
    const slc_response outer = meeting->named;
    slc_cause cause = SLC_CAUSE_NONE;
    if (part->flags & SLC_CHILD_SIMULATION_ONLY) {
        cause = SLC_CAUSE_QUERY_SIMULATION_ONLY;
    } else if (run->filter) {
        cause = screen_part(run->filter, part, &meeting->body->candidate, &meeting->named);
    }
    if (cause) {
        run_note(run, cause);
    } else if (shape_is_compound(part->shape)) {
        slc_parts_visit_children(part, &meeting->search, test_part, meeting);
    } else {
        test_leaf(meeting, part);
    }
    meeting->named = outer;
    return !run->ended;
}

static void test_shape(slc_query_run *run, slc_query_body *body) {
    const slc_probe *probe = &run->walk.probe;
    slc_query_candidate *candidate = &body->candidate;
    const slc_shape_part root = {.shape = candidate->shape,
                                 .pose = *ref_pose(run->view, body->ref),
                                 .words = candidate->words};
    /* Field by field, since only a compound needs the search. */
    shape_meeting meeting;
    meeting.run = run;
    meeting.body = body;
    meeting.named = body->named;
    meeting.limit = is_nearest(run) ? nearest_reach(run) : INFINITY;
    if (shape_is_compound(root.shape) && is_nearest(run)) {
        meeting.search = slc_part_search_near(run->start, &meeting.limit);
    } else if (shape_is_compound(root.shape)) {
        meeting.search = run->is_cast ? slc_part_search_along(probe->bounds, probe->direction,
                                                              search_length(run))
                                      : slc_part_search_in(probe->bounds);
    }
    test_part(&root, &meeting);
    candidate->shape = root.shape;
    candidate->sub_shape = 0;
    candidate->words = root.words;
}

/* ---- A bounds-only body as a shape ---- */

/* A centre and a half size would blur the faces of a huge box, so what is too far from `path` to
 * matter is cut off. A face that is made by the cut is never the nearest way out. Returns whether
 * nothing was cut. */
static bool test_box_near(shape_meeting *meeting, slc_bounds whole, slc_bounds start,
                          slc_bounds path) {
    const slc_vec3 gaps = world_bounds_gaps(whole, start);
    const float apart =
        meeting->run->is_cast ? max_f(-v3_largest(gaps), 0) : fabsf(v3_largest(gaps));
    const slc_bounds near = world_bounds_inflate(
        path, 2 * (apart + v3_largest(world_bounds_size(start))) + SLC_DEFAULT_TOLERANCE);
    const slc_bounds cut = {position_max(whole.min, near.min), position_min(whole.max, near.max)};
    if (world_bounds_overlap(whole, near)) {
        slc_shape_storage storage;
        const slc_shape_part box = {
            .shape = slc_shape_borrow_box(&storage, v3_scale(world_bounds_size(cut), 0.5f)),
            .pose = {.position = world_bounds_centre(cut)}};
        test_leaf(meeting, &box);
    }
    return memcmp(&cut, &whole, sizeof cut) == 0;
}

/* A sweep looks only as far as it has to, so that a long one is as exact as a short one. */
static void sweep_at_box(shape_meeting *meeting, slc_bounds whole) {
    const slc_query_run *run = meeting->run;
    const slc_probe *probe = &run->walk.probe;
    slc_box_entry entry = {0};
    (void)slc_box_cast(&probe->bounds, probe->direction, &whole, &entry);
    const float longest = min_f(search_length(run), LONGEST_CAST);
    meeting->limit =
        min_f(2 * entry.distance + v3_largest(world_bounds_size(probe->bounds)), longest);
    for (;;) {
        const slc_bounds path =
            slc_box_stretch(probe->bounds, v3_scale(probe->direction, meeting->limit));
        const bool was_whole = test_box_near(meeting, whole, probe->bounds, path);
        if (meeting->was_hit || meeting->limit >= longest) {
            return;
        }
        meeting->limit = was_whole ? longest : min_f(8 * meeting->limit, longest);
    }
}

static void test_box_as_shape(slc_query_run *run, slc_query_body *body, const slc_bounds *whole) {
    shape_meeting meeting = {.run = run, .body = body, .named = body->named};
    if (run->is_cast) {
        sweep_at_box(&meeting, *whole);
        return;
    }
    const slc_bounds start = is_nearest(run) ? run->start : run->walk.probe.bounds;
    meeting.limit = nearest_reach(run);
    (void)test_box_near(&meeting, *whole, start, start);
}

void slc_query_test_body(slc_query_run *run, slc_body_ref ref, const slc_bounds *bounds) {
    slc_query_body body;
    body.ref = ref;
    body.candidate.body = ref_handle(run->view, ref);
    body.candidate.user_data = ref_user_data(run->view, ref);
    body.candidate.words = (slc_filter_words){{0}};
    body.named = SLC_RESPONSE_DEFAULT;
    body.ceiling = SLC_RESPONSE_BLOCK;
    body.has_listed = false;
    if (run->filter || (run->result && run->result->visit)) {
        slc_query_describe(run->scope, run->query, run->index, ref, &body.candidate);
    } else {
        body.candidate.shape = run->is_exact ? ref_shape(run->view, ref) : NULL;
    }
    if (run->filter) {
        slc_cause cause = slc_query_screen(run, &body);
        cause = cause ? cause : slc_query_pre_filter(run, &body);
        if (cause) {
            run_note(run, cause);
            return;
        }
    }
    /* Its walks go by a sphere, which lags behind the block. */
    if (is_nearest(run) && v3_length(v3_max(world_bounds_gaps(*bounds, run->start), v3_splat(0))) >
                               nearest_reach(run) + position_rounding(run->start.min)) {
        return;
    }
    if (run->is_exact && body.candidate.shape) {
        test_shape(run, &body);
    } else if (kind_has_shape(run->query->kind) || is_nearest(run)) {
        test_box_as_shape(run, &body, bounds);
    } else if (run->is_cast) {
        slc_query_cast_at_box(run, &body, bounds);
    } else {
        slc_hit hit = overlap_hit(0, SLC_NO_INDEX, 0);
        slc_query_offer(run, &body, body.named, &hit, NULL);
    }
    slc_query_end_body(run, &body);
}
