/* The first and last passes of a window: takes a pair through the pair hook to its tests, and
 * settles it once they are done. */
#include "engine/contacts/contact_worker.h"

/* ---- What the bodies decide ---- */

uint32_t slc_causes_of_bodies(const world_version *version, uint32_t a, uint32_t b) {
    const slc_layer *layers = version_layers(version);
    const uint32_t either = version_flags(version)[a] | version_flags(version)[b];
    const bool blocks =
        slc_rules_response(version->rules, layers[a], layers[b]) == SLC_RESPONSE_BLOCK;
    const bool solved =
        !(either & BODY_HAS_TRAITS) || group_masks_pass(version_traits(version, a)->solver_bits,
                                                        version_traits(version, b)->solver_bits);
    return (blocks ? 0u : CAUSE_TOUCH_LAYER) |
           (either & SLC_BODY_SENSOR ? CAUSE_TOUCH_SENSOR : 0u) |
           (solved ? 0u : CAUSE_TOUCH_SOLVER_BITS);
}

pair_state slc_classify_pair(const contact_worker *worker, slc_pair bodies) {
    const world_version *version = worker->version;
    const slc_contact_stage *stage = worker->stage;
    const uint32_t a = slc_body_get_slot(bodies.a), b = slc_body_get_slot(bodies.b);
    const uint32_t flags_a = version_flags(version)[a], flags_b = version_flags(version)[b];
    if (!(flags_a & flags_b & BODY_SHAPED)) {
        return (pair_state){.causes = CAUSE_BOUNDS_ONLY, .flags = PAIR_FILTERED};
    }
    const uint32_t either = flags_a | flags_b;
    const pair_route route = slc_pair_route(version_shapes(version)[a], version_shapes(version)[b]);
    uint32_t flags = either & SLC_BODY_NO_EVENTS ? PAIR_SILENT : 0u;
    flags |= margin_between(stage, a, b) == stage->inputs.margin ? PAIR_WORLD_MARGIN : 0u;
    const bool has_tile = flags_are_seamless(flags_a) || flags_are_seamless(flags_b);
    if (route.kernel < SOLID_KERNEL_COUNT && stage_is_built_in(stage) &&
        !(either & SLC_BODY_CONTINUOUS)) {
        flags |= flags_of_route(route);
        flags |= either & SLC_BODY_SENSOR || has_tile || callbacks_between(worker, bodies)
                     ? 0u
                     : PAIR_PLAIN;
    }
    return (pair_state){.causes = (uint16_t)slc_causes_of_bodies(version, a, b),
                        .flags = (uint16_t)flags};
}

/* ---- Opening ---- */

static bool passes_hook(contact_worker *worker, open_pair *pair) {
    const slc_callbacks_desc *callbacks = &worker->stage->callbacks;
    part_pair roots;
    slc_pair_roots(worker, pair, &roots);
    callback_args args;
    slc_callback_prepare(&args, worker, pair, &roots);
    slc_response answer =
        lower_response(pair->response, callbacks->pair_hook(&args.call, callbacks->context));
    if (answer == SLC_RESPONSE_IGNORE) {
        worker->tally.hook.rejected++;
        pair->causes |= CAUSE_HOOK;
        pair->flags |= PAIR_FILTERED;
        return false;
    }
    pair->causes |= answer < pair->response ? CAUSE_TOUCH_HOOK : 0u;
    pair->response = answer;
    return true;
}

static void add_tests(contact_worker *worker, open_pair *pair) {
    const world_version *version = worker->version;
    const uint32_t a = slc_body_get_slot(pair->bodies.a), b = slc_body_get_slot(pair->bodies.b);
    const slc_shape *shape_a = version_shapes(version)[a], *shape_b = version_shapes(version)[b];
    if (pair->callbacks & SLC_BODY_WANTS_SHAPE_FILTER || shape_a->family == FAMILY_COMPOUND ||
        shape_b->family == FAMILY_COMPOUND) {
        slc_pair_add_parts(worker, pair);
        return;
    }
    worker->tally.shape.in++;
    slc_shape_pair *test = slc_window_add_test(worker, pair, shape_a, shape_b, SLC_NO_INDEX);
    if (test) {
        test->pose_a = version_placements(version)[a].pose;
        test->pose_b = version_placements(version)[b].pose;
        test->max_distance = pair->margin;
        test->first_only = one_point_will_do(worker, pair, pair->causes & CAUSE_TOUCH_SENSOR);
    }
}

/* Only one test of two roots has a clearance, and that says nothing of a continuous body's way. */
static bool keeps_clearance(const contact_worker *worker, const open_pair *pair, uint32_t end) {
    return end == pair->tests.first + 1 && !pair->is_continuous &&
           stage_is_built_in(worker->stage) &&
           key_of_test(worker, &worker->window->tests[pair->tests.first]) == 0;
}

/* A pair that is apart keeps its axis and uses up its clearance as plain pairs do, so that a
 * callback which changes nothing leaves every bit as it was. */
static void follow_apart(contact_worker *worker, open_pair *pair, const pair_state *last) {
    const float *motion = worker->stage->motion;
    if (last->flags & PAIR_HAS_RECORD || !keeps_clearance(worker, pair, worker->test_count)) {
        return;
    }
    const float clearance =
        clearance_after(last->clearance, motion[slc_body_get_slot(pair->bodies.a)] +
                                             motion[slc_body_get_slot(pair->bodies.b)]);
    if (clearance > 0) {
        pair->clearance = clearance;
        pair->causes |= CAUSE_APART;
        worker->test_count--;
        worker->tally.geometry.in++;
        worker->tally.geometry.rejected++;
        worker->tally.rungs[SLC_RUNG_STILL_APART]++;
    } else if (last->flags & PAIR_SOLIDS) {
        worker->window->caches[pair->tests.first].solid.normal = state_axis(last);
    } else if (last->clearance > 0) {
        worker->window->outcomes[pair->tests.first].plan = CLEARANCE_FIRST;
    }
}

void slc_pair_open(contact_worker *worker, uint32_t index, pair_state of_bodies) {
    const slc_contact_stage *stage = worker->stage;
    const slc_step_results *results = stage_results(stage);
    if (!worker->window) {
        worker->window = worker->task->window = slc_window_create(stage->inputs.heap);
    }
    if (!worker->window) {
        worker->result = result_out_of_memory();
        return;
    }
    const slc_pair bodies = results->pairs[index];
    const uint32_t a = slc_body_get_slot(bodies.a), b = slc_body_get_slot(bodies.b);
    const uint32_t changes = results->changes[a] | results->changes[b];
    const uint32_t *flags = version_flags(worker->version);
    const pair_state *last = last_state(stage, previous_of(results, index));
    open_pair *pair = &worker->window->pairs[worker->pair_count++];
    *pair =
        (open_pair){.bodies = bodies,
                    .index = index,
                    .last = state_record(last),
                    .causes = of_bodies.causes,
                    .flags = of_bodies.flags,
                    .tests.first = worker->test_count,
                    .callbacks = callbacks_between(worker, bodies),
                    .response = of_bodies.causes ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK,
                    .margin = margin_between(stage, a, b),
                    .is_continuous = (flags[a] | flags[b]) & SLC_BODY_CONTINUOUS,
                    .needs_fresh_points = changes > CHANGE_MOVED || flags_are_seamless(flags[a]) ||
                                          flags_are_seamless(flags[b]),
                    .reshaped = changes & CHANGE_SHAPE,
                    .edited = changes & CHANGE_EDITED};
    if (pair->is_continuous) {
        pair->way = slc_pair_way_ahead(worker, bodies);
    }
    worker->tally.computed++;
    worker->tally.hook.in++;
    if (!(pair->callbacks & SLC_BODY_WANTS_PAIR_HOOK) || passes_hook(worker, pair)) {
        add_tests(worker, pair);
    }
    if (changes <= CHANGE_MOVED) {
        follow_apart(worker, pair, last);
    }
    pair->tests.end = worker->test_count;
    if (worker->pair_count == WINDOW_SIZE || worker->test_count >= WINDOW_SIZE) {
        slc_window_close(worker);
    }
}

/* ---- Closing ---- */

void slc_pair_remove_listeners(const contact_worker *worker, slc_pair bodies,
                               const pair_record *last) {
    for (uint32_t i = 0; i < last->listener_count; i++) {
        slc_callback_removed(worker, bodies, &record_listeners(last)[i]);
    }
}

static void close_pair(contact_worker *worker, open_pair *pair) {
    const slc_contact_stage *stage = worker->stage;
    /* No listener will see this pair's shapes again. */
    if (pair->reshaped || !(pair->callbacks & SLC_BODY_WANTS_LISTENER)) {
        slc_pair_remove_listeners(worker, pair->bodies, pair->last);
    }
    if (pair->reshaped) {
        pair->last = state_record(last_state(stage, SLC_NO_INDEX));
    }
    if (array_length(stage->seams.links) > 0 || pair->tests.end - pair->tests.first > 1) {
        slc_pair_mend_seams(worker, pair);
    }
    if (pair->is_continuous && !v3_is_zero(pair->way)) {
        slc_pair_look_ahead(worker, pair);
    }
    if (stage->inputs.manifold_limit) {
        slc_pair_limit_manifolds(worker, pair);
    }
    slc_pair_record_hits(worker, pair);
    pair_state state = {.causes = (uint16_t)pair->causes, .flags = (uint16_t)pair->flags};
    if (pair->clearance > 0) {
        const pair_state *last = last_state(stage, previous_of(stage_results(stage), pair->index));
        memcpy(state.axis, last->axis, sizeof state.axis);
        state.clearance = pair->clearance;
    } else if (!pair->record && keeps_clearance(worker, pair, pair->tests.end)) {
        const slc_vec3 axis = pair->flags & PAIR_SOLIDS
                                  ? worker->window->caches[pair->tests.first].solid.normal
                                  : v3_splat(0);
        state_set_apart(&state, axis, worker->window->outcomes[pair->tests.first].clearance);
    }
    if (!pair->record && state.clearance > 0 && !(pair->flags & PAIR_PLAIN) &&
        !(pair->callbacks & (SLC_BODY_WANTS_PAIR_HOOK | SLC_BODY_WANTS_SHAPE_FILTER))) {
        state.flags |= PAIR_UNWATCHED;
    }
    slc_settle_pair(worker, pair->index, state, pair->record);
}

void slc_window_close(contact_worker *worker) {
    if (worker->test_count > 0 && !slc_failed(worker->result)) {
        slc_window_collide(worker);
    }
    for (uint32_t i = 0; i < worker->pair_count && !slc_failed(worker->result); i++) {
        close_pair(worker, &worker->window->pairs[i]);
    }
    worker->pair_count = worker->test_count = worker->part_count = worker->hit_count = 0;
    worker->temporary_count = 0;
}
