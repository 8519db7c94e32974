/* Turns the bodies in a region into obstacles, through the query funnel. */
#include "engine/character/mover.h"
#include "geometry/core/precise.h"

#define COSINE_OF_45_DEGREES 0.70710678f

typedef struct gathering {
    slc_query_run run; /* first, so that the funnel's callback can find the rest */
    mover *m;
    aabb region;
    obstacles_fn *visit; /* null fills the surroundings */
    void *context;

    /* Of the leaf in hand. */
    obstacle_source *source;
    bool is_source_kept; /* in the surroundings, once it has an obstacle there */
    obstacle_source lone_source;
    obstacle lone_obstacle;
} gathering;

static void give_up(gathering *work) {
    work->m->near.is_complete = false;
    work->run.ended = true;
}

static obstacle *room_for_obstacle(gathering *work) {
    return work->visit ? &work->lone_obstacle : &work->m->near.obstacles[work->m->near.count];
}

/* Returns room for the next, or null if the surroundings have overflowed. */
static obstacle *add_obstacle(gathering *work, obstacle *thing) {
    surroundings *near = &work->m->near;
    if (work->source->material) {
        thing->material = work->source->material;
    }
    if (work->visit) {
        work->visit(work->m, thing, 1, work->context);
        return thing;
    }
    near->source_count += !work->is_source_kept;
    work->is_source_kept = true;
    if (++near->count > OBSTACLE_CAPACITY || near->source_count > SOURCE_CAPACITY) {
        give_up(work);
        return NULL;
    }
    return thing + 1;
}

static obstacle *add_flat(obstacle *thing, void *context) {
    gathering *work = context;
    thing->source = work->source;
    obstacle_begin_flat(thing, &work->m->figure);
    return add_obstacle(work, thing);
}

/* ---- Solids ---- */

/* Two characters may move at once, each seeing the other where it was. So each takes only half of
 * the room between them, or gives up half of their overlap, and they never cross. */
static void meet_halfway(const mover *m, obstacle *other) {
    const slc_vec3 start = position_offset(m->origin, m->start);
    slc_obstacle_begin_solid(other, &m->figure, start);
    const float gap = obstacle_measure(other, &m->figure, start) - m->skin;
    other->piece.frame.origin =
        v3_add_scaled(other->piece.frame.origin, other->bound.normal, min_f(gap / 2, m->courtesy));
}

static void add_solid(gathering *work, const slc_shape *shape, const slc_pose *pose,
                      bool is_character) {
    const mover *m = work->m;
    const transform frame = transform_seen_from(pose, m->origin);
    obstacle *thing = room_for_obstacle(work);
    thing->source = work->source;
    thing->triangle = SLC_NO_INDEX;
    thing->material = shape->material;
    thing->piece = convex_from_shape(shape, &frame);
    if (is_character) {
        meet_halfway(m, thing);
    }
    slc_obstacle_begin_solid(thing, &m->figure, m->at);
    (void)add_obstacle(work, thing);
}

/* ---- Leaves ---- */

static void find_one_way(const mover *m, slc_body body, obstacle_source *source) {
    const slc_view *view = m->scope->view;
    for (uint32_t i = 0; i < m->desc->one_way_count && !source->is_one_way; i++) {
        const slc_one_way_desc *one_way = &m->desc->one_ways[i];
        if (one_way->platform.id == body.id) {
            const basis rotation =
                basis_from_quat(ref_shape(view, source->ref) ? ref_pose(view, source->ref)->rotation
                                                             : (slc_quat){0});
            source->is_one_way = true;
            source->solid_side = basis_rotate(&rotation, unit_vector(one_way->direction));
            source->min_cosine = value_or_default(one_way->min_cosine, COSINE_OF_45_DEGREES);
        }
    }
}

static bool is_in_the_way(const mover *m, const slc_query_body *body, const slc_shape_part *leaf,
                          uint32_t flags) {
    const bool rides_along =
        m->ridden_slot && (body->ref.slot == m->ridden_slot || flags & SLC_BODY_CHARACTER);
    return !rides_along && !(flags & SLC_BODY_SENSOR) && !(leaf->flags & SLC_CHILD_SENSOR) &&
           body->candidate.body.id != m->desc->body.id;
}

/* Copies a shape that lives only for the funnel's call. Null if there is no room. */
static const slc_shape *keep_shape(surroundings *near, const slc_shape *shape, uint32_t flags) {
    if (flags & BODY_SHAPED && !shape->is_temporary) {
        return shape;
    }
    const size_t size = shape->is_temporary ? shape->block_size : sizeof *shape;
    const uint32_t units = (uint32_t)((size + sizeof *shape - 1) / sizeof *shape);
    if (near->copy_count + units > COPY_CAPACITY) {
        return NULL;
    }
    near->copy_count += units;
    return memcpy(&near->copies[near->copy_count - units], shape, size);
}

static void take_leaf(slc_query_run *run, const slc_query_body *body, const slc_shape_part *leaf,
                      slc_response response) {
    gathering *work = (gathering *)run;
    mover *m = work->m;
    const uint32_t flags = ref_flags(run->view, body->ref);
    if (response != SLC_RESPONSE_BLOCK || !is_in_the_way(m, body, leaf, flags)) {
        return;
    }
    const bool is_character = flags & SLC_BODY_CHARACTER && !m->is_fitting;
    const slc_shape *shape = work->visit ? leaf->shape : keep_shape(&m->near, leaf->shape, flags);
    if (!shape) {
        give_up(work);
        return;
    }
    work->is_source_kept = false;
    work->source = work->visit ? &work->lone_source : &m->near.sources[m->near.source_count];
    *work->source = (obstacle_source){
        .ref = body->ref,
        .shape = flags & BODY_SHAPED ? shape : NULL,
        .words = leaf->words,
        .sub_shape = leaf->sub_shape,
        .material = leaf->material,
        .is_measured_second = is_character && body->ref.slot > slc_body_get_slot(m->desc->body)};
    find_one_way(m, body->candidate.body, work->source);
    if (work->source->is_one_way && m->is_fitting) {
        return;
    }
    if (shape_is_surface(shape)) {
        work->source->is_two_sided = m->is_fitting || slc_obstacles_have_two_sides(shape);
        slc_obstacles_of_surface(shape, &leaf->pose, m->origin, &work->region,
                                 &(obstacle_sink){room_for_obstacle(work), add_flat, work});
    } else if (shape_is_convex(shape)) {
        add_solid(work, shape, &leaf->pose, is_character);
    } else {
        obstacle *thing = room_for_obstacle(work);
        *thing = (obstacle){.kind = OBSTACLE_HALF_SPACE,
                            .triangle = SLC_NO_INDEX,
                            .material = shape->material,
                            .face = slc_plane_place(shape, &leaf->pose, m->origin)};
        (void)add_flat(thing, work);
    }
}

static void search(mover *m, aabb region, obstacles_fn *visit, void *context) {
    gathering work;
    work.m = m;
    work.region = region;
    work.visit = visit;
    work.context = context;
    const float margin = m->courtesy + position_rounding(m->origin);
    slc_query_visit_leaves(&work.run, m->scope, &m->query, m->index,
                           bounds_in_world(bounds_inflate(region, margin), m->origin), take_leaf);
}

/* The character's box at the origin, with room for all that it could be said to touch. */
static aabb touching_extent(const mover *m) {
    return bounds_inflate(m->extent, m->skin + 2 * m->slop);
}

static aabb region_of(const mover *m, aabb range) {
    const aabb extent = touching_extent(m);
    return (aabb){v3_add(range.min, extent.min), v3_add(range.max, extent.max)};
}

static void gather_in(mover *m, aabb range, aabb region) {
    surroundings *near = &m->near;
    near->range = range;
    near->region = region;
    near->is_complete = true;
    near->count = near->source_count = near->copy_count = 0;
    search(m, region, NULL, NULL);
}

void slc_mover_gather(mover *m, aabb range) {
    gather_in(m, range, region_of(m, range));
}

/* Casts that stray from the surroundings come several at a time, so these grow with room to spare.
 */

void slc_mover_visit_touchable(mover *m, const slc_vec3 *from, const slc_vec3 *to,
                               obstacles_fn *visit, void *context) {
    surroundings *near = &m->near;
    if (near->is_complete && !(box_holds(&near->range, *from) && box_holds(&near->range, *to))) {
        const aabb way = {v3_min(*from, *to), v3_max(*from, *to)};
        const aabb range = bounds_union(near->range, bounds_inflate(way, m->reach / 16));
        gather_in(m, range, bounds_union(near->region, region_of(m, range)));
    }
    if (near->is_complete) {
        visit(m, near->obstacles, near->count, context);
    } else {
        search(m, region_of(m, (aabb){v3_min(*from, *to), v3_max(*from, *to)}), visit, context);
    }
}

void slc_mover_visit_in(mover *m, aabb box, obstacles_fn *visit, void *context) {
    surroundings *near = &m->near;
    if (near->is_complete &&
        !(box_holds(&near->region, box.min) && box_holds(&near->region, box.max))) {
        gather_in(m, near->range, bounds_union(near->region, bounds_inflate(box, m->step_height)));
    }
    if (near->is_complete) {
        visit(m, near->obstacles, near->count, context);
    } else {
        search(m, box, visit, context);
    }
}

/* ---- Back to the host ---- */

slc_hit slc_mover_describe(const mover *m, const contact *met) {
    const slc_view *view = m->scope->view;
    return (slc_hit){.body = ref_handle(view, met->ref),
                     .user_data = ref_user_data(view, met->ref),
                     .response = SLC_RESPONSE_BLOCK,
                     .sub_shape = met->sub_shape,
                     .triangle = met->triangle,
                     .material = met->material,
                     .position = position_add(m->origin, met->point),
                     .normal = met->normal,
                     .face_normal = met->face,
                     .started_inside = met->gap + m->skin < 0};
}

bool slc_mover_post_filter(const mover *m, const obstacle_source *source, const contact *met) {
    const slc_hit hit = slc_mover_describe(m, met);
    slc_query_candidate candidate = {.body = hit.body, .user_data = hit.user_data};
    slc_query_describe(m->scope, &m->query, m->index, source->ref, &candidate);
    candidate.shape = source->shape;
    candidate.sub_shape = source->sub_shape;
    candidate.words = source->words;
    candidate.hit = &hit;
    const slc_query_filter *filter = m->desc->filter;
    const slc_response answer = filter->post_filter(&candidate, filter->context);
    return answer == SLC_RESPONSE_DEFAULT || answer >= SLC_RESPONSE_BLOCK;
}
