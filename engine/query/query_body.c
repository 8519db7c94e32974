/* Tests a query against one body: its box, or the parts of its shape. */
#include "engine/query/query.h"
#include "engine/query/query_parts.h"

/* A query and one body's shape. */
typedef struct shape_meeting {
    slc_query_run *run;
    slc_query_body *body;
    slc_part_search search;     /* for the body's children */
    slc_response named;         /* for the subtree that is being visited */
    const slc_shape_part *part; /* the leaf of the body that is being tested */
} shape_meeting;

static slc_hit overlap_hit(uint32_t sub_shape, uint32_t triangle, uint32_t material) {
    return (slc_hit){.sub_shape = sub_shape, .triangle = triangle, .material = material};
}

static slc_hit part_hit(const slc_shape_part *part, uint32_t triangle, uint32_t material) {
    return overlap_hit(part->sub_shape, triangle, part->material ? part->material : material);
}

static bool skips_start(slc_query_run *run, bool started_inside) {
    bool skips = started_inside && run->query->flags & SLC_QUERY_SKIP_INSIDE;
    if (skips) {
        run_note(run, SLC_CAUSE_QUERY_STARTS_INSIDE);
    }
    return skips;
}

/* ---- Boxes ---- */

static void test_box(slc_query_run *run, slc_query_body *body, const slc_bounds *bounds) {
    slc_hit hit = overlap_hit(0, SLC_NO_INDEX, 0);
    if (run->is_cast) {
        const slc_probe *probe = &run->walk.probe;
        slc_box_entry entry;
        if (!slc_box_cast(&probe->bounds, probe->direction, bounds, &entry) ||
            entry.distance > run->walk.length || skips_start(run, entry.started_inside)) {
            return;
        }
        slc_position centre =
            position_along(world_bounds_centre(probe->bounds), probe->direction, entry.distance);
        hit.distance = entry.distance;
        hit.position = position_min(position_max(centre, bounds->min), bounds->max);
        hit.normal = entry.normal;
        hit.started_inside = entry.started_inside;
    }
    slc_query_offer(run, body, body->named, &hit, NULL);
}

/* ---- Casts ---- */

/* How far the geometry must look to find every hit that ties with the block, however it rounds. */
static float search_length(const slc_query_run *run) {
    return min_f(run->walk.length * (1 + 0x1p-12f) + SLC_DEFAULT_TOLERANCE, run->query->length);
}

/* Returns whether another triangle of the same part could still matter. */
static bool offer_cast_hit(shape_meeting *meeting, const slc_cast_hit *found) {
    slc_query_run *run = meeting->run;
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
    path->length = search_length(meeting->run);
    return mover ? slc_geometry_sweep(&target, mover, path, found)
                 : slc_geometry_cast_ray(&target, meeting->run->query->position, path, found);
}

/* `mover` is null for a ray. If a surface's nearest hit does not settle it, one more cast offers
 * all its other triangles. */
static void cast_at_part(shape_meeting *meeting, const slc_posed_shape *mover) {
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

/* ---- Collide ---- */

static void offer_manifold(const slc_narrowphase_batch *batch, uint32_t pair,
                           const slc_raw_manifold *given) {
    (void)pair;
    shape_meeting *meeting = batch->sink;
    const slc_raw_point *deepest = given->points;
    for (uint32_t i = 1; i < given->point_count; i++) {
        deepest = given->points[i].distance < deepest->distance ? &given->points[i] : deepest;
    }
    slc_hit hit = part_hit(meeting->part, deepest->triangle, given->material_a);
    hit.distance = deepest->distance;
    hit.position = deepest->on_a;
    hit.normal = given->normal;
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

static void refuse_pair(const slc_narrowphase_batch *batch, uint32_t pair) {
    (void)pair;
    count_unsupported(((shape_meeting *)batch->sink)->run);
}

static void collide_with_part(shape_meeting *meeting, const slc_posed_shape *own) {
    const slc_shape_part *part = meeting->part;
    const slc_shape_pair pair = {.shape_a = part->shape,
                                 .shape_b = own->shape,
                                 .pose_a = part->pose,
                                 .pose_b = own->pose,
                                 .max_distance = meeting->run->query->max_distance};
    const slc_narrowphase_batch batch = {.type_a = part->shape->type,
                                         .type_b = own->shape->type,
                                         .pairs = &pair,
                                         .pair_count = 1,
                                         .emit = offer_manifold,
                                         .refuse = refuse_pair,
                                         .sink = meeting};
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
        cast_at_part(meeting, &own);
    } else if (run->query->kind == SLC_QUERY_COLLIDE) {
        collide_with_part(meeting, &own);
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
    const slc_shape_part own = {.shape = query->shape, .pose = {query->position, query->rotation}};
    if (!shape_is_compound(own.shape)) {
        test_own_leaf(&own, meeting);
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

static void test_leaf(shape_meeting *meeting, const slc_shape_part *part) {
    slc_query_run *run = meeting->run;
    const slc_query *query = run->query;
    meeting->part = part;
    if (run->take_leaf) {
        run->take_leaf(run, meeting->body, part,
                       lesser_named(meeting->named, meeting->body->ceiling));
    } else if (query->kind == SLC_QUERY_RAY) {
        cast_at_part(meeting, NULL);
    } else if (query->kind != SLC_QUERY_POINT) {
        test_own_shape(meeting);
    } else if (slc_geometry_contains(&(slc_posed_shape){part->shape, part->pose},
                                     query->position)) {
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
    if (shape_is_compound(root.shape)) {
        meeting.search = run->is_cast ? slc_part_search_along(probe->bounds, probe->direction,
                                                              search_length(run))
                                      : slc_part_search_in(probe->bounds);
    }
    test_part(&root, &meeting);
    candidate->shape = root.shape;
    candidate->sub_shape = 0;
    candidate->words = root.words;
}

/* A centre and a half size would blur the faces of a huge box, so what is too far away to matter
 * is cut off. A face that is made by the cut is never the nearest way out. */
static slc_bounds box_near_query(const slc_query_run *run, slc_bounds box) {
    const slc_bounds start = run->walk.probe.bounds;
    const float depth = -v3_largest(world_bounds_gaps(box, start));
    const float way = run->is_cast ? min_f(run->query->length, LONGEST_CAST) : 0;
    const slc_bounds near = world_bounds_inflate(
        start, 2 * (max_f(depth, 0) + way + v3_largest(world_bounds_size(start))));
    return (slc_bounds){position_max(box.min, near.min), position_min(box.max, near.max)};
}

static void test_box_as_shape(slc_query_run *run, slc_query_body *body, const slc_bounds *whole) {
    const slc_bounds bounds = box_near_query(run, *whole);
    slc_shape_storage storage;
    const slc_shape_part box = {
        .shape = slc_shape_borrow_box(&storage, v3_scale(world_bounds_size(bounds), 0.5f)),
        .pose = {.position = world_bounds_centre(bounds)}};
    test_leaf(&(shape_meeting){.run = run, .body = body, .named = body->named}, &box);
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
    if (run->is_exact && body.candidate.shape) {
        test_shape(run, &body);
    } else if (kind_has_shape(run->query->kind)) {
        test_box_as_shape(run, &body, bounds);
    } else {
        test_box(run, &body, bounds);
    }
    slc_query_end_body(run, &body);
}
