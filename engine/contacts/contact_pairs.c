/* The contact phase's task: merges its pairs with the last step's, carries over those that did not
 * change, and takes the others through the pair hook and into a window. */
#include "engine/contacts/contact_worker.h"

#define MANIFOLD_LOOKAHEAD 4u

static const pair_cache no_record;

/* ---- Pairs that ended ---- */

static void remove_links(const contact_worker *worker, slc_pair bodies, const pair_cache *last) {
    for (uint32_t i = 0; i < last->link_count; i++) {
        slc_callback_removed(worker, bodies, &record_links(last)[i]);
    }
}

/* Before any other callback, so that a slot's old body is removed before its new one is added. */
static void drop_lost_pairs(contact_worker *worker, const contact_task *task) {
    for (uint32_t i = task->ended_indices.first; i < task->ended_indices.end; i++) {
        const uint32_t index = worker->stage->inputs.step->results.ended_indices[i];
        const pair_cache *last = &worker->stage->current->records[index];
        worker->tally.ended += (last->flags & RECORD_REPORTED) != 0;
        remove_links(worker, worker->stage->inputs.step->results.last_pairs[index], last);
    }
}

/* ---- Pairs that did not change ---- */

static void count_record(contact_tally *tally, const pair_cache *record) {
    tally->contacts += record->manifold_count > 0;
    tally->manifolds += record->manifold_count;
}

static void move_to_long_lived(contact_worker *worker, pair_cache *record) {
    size_t bytes = slc_record_size(record);
    worker->tally.copied_bytes += bytes;
    void *block = NULL;
    if (!worker->stage->evicting && !worker->tally.long_lived_full) {
        block = slc_arena_claim(&worker->stage->long_lived, bytes);
        worker->tally.long_lived_full = !block;
    }
    record->flags =
        (record->flags & ~(uint32_t)RECORD_LONG_LIVED) | (block ? RECORD_LONG_LIVED : 0);
    block = block ? block : worker_take(worker, bytes);
    if (!block) {
        return;
    }
    slc_record_move(record, block);
    for (uint32_t m = 0; m < record->manifold_count; m++) {
        for (uint32_t p = 0; p < record->manifolds[m].point_count; p++) {
            record->manifolds[m].points[p].flags &= ~(uint32_t)SLC_POINT_NEW;
        }
    }
}

static void carry_over(contact_worker *worker, pair_cache *record, const pair_cache *last) {
    *record = *last;
    record->flags |= RECORD_UNCHANGED;
    if (last->manifolds && (!(last->flags & RECORD_LONG_LIVED) || worker->stage->evicting)) {
        move_to_long_lived(worker, record);
    }
    worker->tally.cached += !(record->causes & CAUSE_BOUNDS_ONLY);
    worker->tally.long_lived += (record->flags & RECORD_LONG_LIVED) != 0;
    worker->tally.unsupported += (record->causes & CAUSE_UNSUPPORTED) != 0;
    count_record(&worker->tally, record);
}

/* ---- Pairs that changed ---- */

#define CAUSES_OF_BODIES (CAUSE_TOUCH_LAYER | CAUSE_TOUCH_SENSOR | CAUSE_TOUCH_SOLVER_BITS)

/* What lowers the pair to touch before the hook. Moving changes none of it. */
static uint32_t causes_of_bodies(const world_version *version, uint32_t a, uint32_t b) {
    const slc_layer *layers = version_layers(version);
    bool blocks = slc_rules_response(version->rules, layers[a], layers[b]) == SLC_RESPONSE_BLOCK;
    bool sensor = (version_flags(version)[a] | version_flags(version)[b]) & SLC_BODY_SENSOR;
    bool solved = group_masks_pass(version_traits(version, a)->solver_bits,
                                   version_traits(version, b)->solver_bits);
    return (blocks ? 0u : CAUSE_TOUCH_LAYER) | (sensor ? CAUSE_TOUCH_SENSOR : 0u) |
           (solved ? 0u : CAUSE_TOUCH_SOLVER_BITS);
}

static float margin_of(const contact_worker *worker, uint32_t slot, uint32_t flags) {
    return body_margin(flags, version_traits(worker->version, slot), worker->stage->inputs.margin);
}

static bool passes_hook(contact_worker *worker, open_pair *pair) {
    const slc_callbacks_desc *callbacks = &worker->stage->callbacks;
    part_pair roots = slc_pair_roots(worker, pair);
    callback_args args;
    slc_callback_prepare(&args, worker, pair, &roots);
    slc_response answer =
        lower_response(pair->response, callbacks->pair_hook(&args.call, callbacks->context));
    if (answer == SLC_RESPONSE_IGNORE) {
        worker->tally.hook.rejected++;
        pair->record->causes |= CAUSE_HOOK;
        pair->record->flags |= RECORD_FILTERED;
        return false;
    }
    pair->record->causes |= answer < pair->response ? CAUSE_TOUCH_HOOK : 0u;
    pair->response = answer;
    return true;
}

static void add_tests(contact_worker *worker, open_pair *pair, uint32_t a, uint32_t b) {
    const world_version *version = worker->version;
    const slc_shape *shape_a = version_shapes(version)[a], *shape_b = version_shapes(version)[b];
    if (pair->callbacks & SLC_BODY_WANTS_SHAPE_FILTER || shape_a->type == SLC_SHAPE_COMPOUND ||
        shape_b->type == SLC_SHAPE_COMPOUND) {
        slc_pair_add_parts(worker, pair);
        return;
    }
    worker->tally.shape.in++;
    slc_shape_pair *test = window_add_test(worker, shape_a, shape_b, SLC_NO_INDEX);
    if (test) {
        test->pose_a = version_placements(version)[a].pose;
        test->pose_b = version_placements(version)[b].pose;
        test->max_distance = pair->margin;
        test->first_only =
            one_point_will_do(worker, pair, pair->record->causes & CAUSE_TOUCH_SENSOR);
    }
}

static void open_changed_pair(contact_worker *worker, open_pair *pair, uint32_t changes) {
    const world_version *version = worker->version;
    const slc_contact_stage *stage = worker->stage;
    uint32_t a = slc_body_get_slot(pair->bodies.a), b = slc_body_get_slot(pair->bodies.b);
    uint32_t flags_a = version_flags(version)[a], flags_b = version_flags(version)[b];
    uint32_t either = flags_a | flags_b;
    pair->flags_a = flags_a;
    pair->flags_b = flags_b;
    pair->tests.first = worker->test_count;
    pair->callbacks = stage->registered & (either | ~stage->callbacks.flagged_only);
    pair->reshaped = changes & CHANGE_SHAPE;
    if (!(flags_a & flags_b & BODY_SHAPED)) {
        *pair->record = (pair_cache){.causes = CAUSE_BOUNDS_ONLY, .flags = RECORD_FILTERED};
        return;
    }
    uint32_t causes = changes == CHANGE_MOVED && pair->last != &no_record
                          ? pair->last->causes & CAUSES_OF_BODIES
                          : causes_of_bodies(version, a, b);
    *pair->record = (pair_cache){.causes = causes};
    pair->response = causes ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK;
    pair->margin = (either & (BODY_PADDED | SLC_BODY_SENSOR)) == BODY_PADDED
                       ? margin_of(worker, a, flags_a) + margin_of(worker, b, flags_b)
                       : 0;
    worker->tally.computed++;
    worker->tally.hook.in++;
    if (!(pair->callbacks & SLC_BODY_WANTS_PAIR_HOOK) || passes_hook(worker, pair)) {
        add_tests(worker, pair, a, b);
    }
}

static void close_pair(contact_worker *worker, open_pair *pair) {
    pair_cache *record = pair->record;
    bool was_reported = pair->last->flags & RECORD_REPORTED;
    /* No listener will see this pair's shapes again. */
    if (pair->reshaped || !(pair->callbacks & SLC_BODY_WANTS_LISTENER)) {
        remove_links(worker, pair->bodies, pair->last);
    }
    if (pair->reshaped) {
        pair->last = &no_record;
    }
    slc_pair_record_hits(worker, pair);
    if (record->manifold_count > 0) {
        bool silent = (pair->flags_a | pair->flags_b) & SLC_BODY_NO_EVENTS;
        record->flags |= silent ? RECORD_FILTERED : RECORD_REPORTED;
    }
    bool reported = record->flags & RECORD_REPORTED;
    worker->tally.began += reported && !was_reported;
    worker->tally.ended += was_reported && !reported;
    worker->tally.unsupported += (record->causes & CAUSE_UNSUPPORTED) != 0;
    count_record(&worker->tally, record);
}

/* ---- The task ---- */

/* A pair's bodies are two cache misses deep. So their columns are fetched two windows ahead, and
 * their shapes one, a pair at a time between other work. */
static void prefetch_bodies(const contact_worker *worker, const slc_pair *near) {
    const world_version *version = worker->version;
    const uint32_t slot = slc_body_get_slot(near[WINDOW_SIZE].b);
    SLC_PREFETCH(&version_flags(version)[slot]);
    SLC_PREFETCH(&version_shapes(version)[slot]);
    SLC_PREFETCH(&version_placements(version)[slot].pose.position);
    SLC_PREFETCH(&version_placements(version)[slot].pose.rotation.w);
    SLC_PREFETCH(version_shapes(version)[slc_body_get_slot(near->a)]);
    SLC_PREFETCH(version_shapes(version)[slc_body_get_slot(near->b)]);
}

static void prefetch_manifold(const pair_cache *last) {
    for (size_t at = 0; at < block_size(0, 1, SLC_MAX_MANIFOLD_POINTS); at += SLC_CACHE_LINE) {
        SLC_PREFETCH((const void *)((uintptr_t)last->manifolds + at));
    }
}

/* `next` is the first pair after the window. */
static void close_window(contact_worker *worker, const contact_task *task, uint32_t next) {
    open_pair *pairs = worker->scratch->pairs;
    for (uint32_t i = 0; i < worker->pair_count && !slc_failed(worker->result); i++) {
        if (next + i + WINDOW_SIZE < task->pairs.end) {
            prefetch_bodies(worker, &worker->stage->inputs.step->results.pairs[next + i]);
        }
        if (i + MANIFOLD_LOOKAHEAD < worker->pair_count &&
            pairs[i + MANIFOLD_LOOKAHEAD].last->manifolds) {
            prefetch_manifold(pairs[i + MANIFOLD_LOOKAHEAD].last);
        }
        close_pair(worker, &pairs[i]);
    }
}

/* Returns the first pair that did not fit. */
static uint32_t fill_window(contact_worker *worker, const contact_task *task, uint32_t index) {
    const slc_step_results *results = &worker->stage->inputs.step->results;
    const uint32_t *flags = version_flags(worker->version);
    const pair_cache *last_records = worker->stage->current->records;
    pair_cache *records = worker->stage->next->records;
    bool some_every_step = worker->version->every_step_count > 0;
    worker->pair_count = worker->test_count = worker->part_count = worker->hit_count = 0;

    for (; index < task->pairs.end && worker->pair_count < WINDOW_SIZE &&
           worker->test_count < WINDOW_SIZE;
         index++) {
        const slc_pair *bodies = &results->pairs[index];
        uint32_t a = slc_body_get_slot(bodies->a), b = slc_body_get_slot(bodies->b);
        uint32_t origin = origin_of(task, index);
        uint32_t changes = results->idle ? 0 : results->changes[a] | results->changes[b];
        if (changes == 0 && origin != SLC_NO_INDEX &&
            !(some_every_step && (flags[a] | flags[b]) & SLC_BODY_CALLBACKS_EVERY_STEP)) {
            carry_over(worker, &records[index], &last_records[origin]);
            continue;
        }
        open_pair *pair = &worker->scratch->pairs[worker->pair_count++];
        pair->bodies = *bodies;
        pair->record = &records[index];
        pair->last = origin == SLC_NO_INDEX ? &no_record : &last_records[origin];
        open_changed_pair(worker, pair, changes);
        pair->tests.end = worker->test_count;
    }
    return index;
}

void slc_contacts_run(slc_contact_stage *stage, uint32_t task_index) {
    contact_task *task = &stage->tasks[task_index];
    contact_worker worker = {.stage = stage,
                             .version = stage->inputs.step->results.version,
                             .scratch = task->scratch,
                             .task = task_index,
                             .test_capacity = array_length(task->scratch->tests),
                             .hit_capacity = array_length(task->scratch->hits),
                             .result = result_ok()};
    drop_lost_pairs(&worker, task);
    for (uint32_t index = task->pairs.first;
         index < task->pairs.end && !slc_failed(worker.result);) {
        index = fill_window(&worker, task, index);
        slc_window_collide(&worker);
        close_window(&worker, task, index);
    }
    task->tally = worker.tally;
    task->result = worker.result;
}
