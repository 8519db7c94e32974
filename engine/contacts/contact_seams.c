/* Gives the shapes of a contact their neighbours, so that no seam between them makes a ghost.
 *
 * A compound's child has the siblings that passed the filters. A *tile*, which is a seamless static
 * body, also has the other tiles that block the same body. So when a tile changes, the bodies on it
 * count as moved, and all their pairs are worked out again. */
#include "base/search.h"
#include "engine/contacts/contact_worker.h"
#include "geometry/surface/seam.h"

/* ---- Before the screen: each body's tiles ---- */

static bool is_tile(const world_version *version, uint32_t slot) {
    return flags_are_seamless(version_flags(version)[slot]);
}

/* The changes that the pair phases read stay as they were. */
static bool count_as_moved(slc_contact_stage *stage, uint32_t slot) {
    slc_step_results *results = &stage->inputs.step->results;
    seam_state *seams = &stage->seams;
    if (results->changes[slot]) {
        return true;
    }
    if (!seams->true_changes) {
        if (!array_resize(stage->inputs.heap, seams->changes, results->version->slot_count)) {
            return false;
        }
        memcpy(seams->changes, results->changes, results->version->slot_count);
        seams->true_changes = results->changes;
        results->changes = seams->changes;
    }
    seams->changes[slot] = CHANGE_MOVED;
    return true;
}

/* Heads are never cleared: one is valid only if the link that it names is of its body. */
static uint32_t first_link(const seam_state *seams, uint32_t body) {
    const uint32_t head = seams->heads[body];
    return head < array_length(seams->links) && seams->links[head].body == body ? head
                                                                                : SLC_NO_INDEX;
}

static bool link_pair(slc_contact_stage *stage, uint32_t index) {
    const slc_step_results *results = stage_results(stage);
    const uint32_t a = slc_body_get_slot(results->pairs[index].a),
                   b = slc_body_get_slot(results->pairs[index].b);
    const bool a_is_tile = is_tile(results->version, a);
    if (a_is_tile == is_tile(results->version, b)) {
        return true;
    }
    seam_state *seams = &stage->seams;
    const seam_link link = {a_is_tile ? b : a, a_is_tile ? a : b,
                            first_link(seams, a_is_tile ? b : a)};
    seams->heads[link.body] = array_length(seams->links);
    return array_push(stage->inputs.heap, seams->links, link);
}

/* A body that changed by more than a move may have been a tile until then. */
static bool follow_change(slc_contact_stage *stage, uint32_t changed, uint32_t body) {
    const slc_step_results *results = stage_results(stage);
    const uint32_t change = results->changes[changed];
    const bool matters = change > CHANGE_MOVED || (change && is_tile(results->version, changed));
    return !matters || first_link(&stage->seams, body) == SLC_NO_INDEX ||
           count_as_moved(stage, body);
}

static bool follow_changes(slc_contact_stage *stage, slc_pair pair) {
    const uint32_t a = slc_body_get_slot(pair.a), b = slc_body_get_slot(pair.b);
    return follow_change(stage, a, b) && follow_change(stage, b, a);
}

bool slc_seams_plan(slc_contact_stage *stage) {
    const slc_step_results *results = stage_results(stage);
    seam_state *seams = &stage->seams;
    array_clear(seams->links);
    if (results->version->seamless_count == 0) {
        return true;
    }
    const uint32_t known = array_length(seams->heads), slots = results->version->slot_count;
    if (!array_resize(stage->inputs.heap, seams->heads, max_u32(known, slots))) {
        return false;
    }
    memset(seams->heads + known, 0, (array_length(seams->heads) - known) * sizeof *seams->heads);
    bool is_done = true;
    for (uint32_t i = 0; is_done && i < results->pair_count; i++) {
        is_done = link_pair(stage, i);
    }
    /* A step in which a tile may have changed is never sparse. */
    for (uint32_t i = 0; is_done && !results->is_sparse && i < results->pair_count; i++) {
        is_done = follow_changes(stage, results->pairs[i]);
    }
    for (uint32_t i = 0; is_done && !results->is_sparse && i < results->ended_count; i++) {
        is_done = follow_changes(stage, results->last_pairs[results->ended_indices[i]]);
    }
    return is_done;
}

void slc_seams_end_step(slc_contact_stage *stage) {
    if (stage->seams.true_changes) {
        stage->inputs.step->results.changes = stage->seams.true_changes;
        stage->seams.true_changes = NULL;
    }
}

/* ---- The neighbours of one side of a test ---- */

typedef struct seam_side {
    const contact_worker *worker;
    const open_pair *pair;
    const part_pair *parts;
    bool is_a;
    uint32_t first_link; /* of the other body's tiles, if this side is one of several */
} seam_side;

typedef struct leaf_visit {
    const seam_side *side;
    slc_body body;
    const slc_bounds *region;
    slc_part_fn *visit;
    void *context;
} leaf_visit;

static slc_body own_body(const seam_side *side) {
    return side->is_a ? side->pair->bodies.a : side->pair->bodies.b;
}

static const slc_shape_part *own_part(const seam_side *side) {
    return side->is_a ? &side->parts->a : &side->parts->b;
}

static uint64_t part_key_at(const void *pairs, uint32_t index) {
    return key_of_parts((const part_pair *)pairs + index);
}

/* A sibling that the filters refuse is not there, and buries nothing. */
static bool sibling_takes_part(const seam_side *side, uint32_t sub_shape) {
    const window_scratch *window = side->worker->window;
    const index_range tests = side->pair->tests;
    const part_pair *passed = &window->parts[window->tests[tests.first].parts];
    const uint64_t key = side->is_a ? sub_shape_key(sub_shape, side->parts->b.sub_shape)
                                    : sub_shape_key(side->parts->a.sub_shape, sub_shape);
    const uint32_t count = tests.end - tests.first;
    const uint32_t at = lower_bound(passed, (index_range){0, count}, part_key_at, key);
    return sub_shape != own_part(side)->sub_shape && at < count && part_key_at(passed, at) == key;
}

static bool takes_part(const leaf_visit *leaves, const slc_shape_part *leaf) {
    const seam_side *side = leaves->side;
    if (leaves->body.id == own_body(side).id) {
        return sibling_takes_part(side, leaf->sub_shape);
    }
    const slc_pair bodies = {leaves->body,
                             side->is_a ? side->pair->bodies.b : side->pair->bodies.a};
    return slc_part_bits_pass(side->worker->version, bodies, leaf->bits,
                              (side->is_a ? side->parts->b : side->parts->a).bits);
}

static bool visit_leaves(const slc_shape_part *part, void *context) {
    const leaf_visit *leaves = context;
    if (part->flags & (SLC_CHILD_SENSOR | SLC_CHILD_QUERY_ONLY)) {
        return true;
    }
    if (part->shape->family == FAMILY_COMPOUND) {
        return slc_compound_visit_overlapping(part, leaves->region, visit_leaves, context);
    }
    return !takes_part(leaves, part) || leaves->visit(part, leaves->context);
}

static bool visit_body(leaf_visit *leaves, uint32_t slot) {
    const world_version *version = leaves->side->worker->version;
    if (!(version_flags(version)[slot] & BODY_SHAPED)) {
        return true;
    }
    const slc_shape_part root = {.shape = version_shapes(version)[slot],
                                 .pose = version_placements(version)[slot].pose};
    leaves->body = handle_of(slot, version_generations(version)[slot]);
    return visit_leaves(&root, leaves);
}

static bool visit_other_tiles(leaf_visit *leaves) {
    const seam_side *side = leaves->side;
    const world_version *version = side->worker->version;
    const seam_link *links = side->worker->stage->seams.links;
    const uint32_t own = slc_body_get_slot(own_body(side));
    bool goes_on = true;
    for (uint32_t i = side->first_link; goes_on && i != SLC_NO_INDEX; i = links[i].next) {
        const uint32_t tile = links[i].tile;
        if (tile != own && !slc_causes_of_bodies(version, tile, links[i].body)) {
            goes_on = visit_body(leaves, tile);
        }
    }
    return goes_on;
}

static bool visit_neighbours(const slc_bounds *region, slc_part_fn *visit, void *context,
                             const void *source) {
    const seam_side *side = source;
    leaf_visit leaves = {side, .region = region, .visit = visit, .context = context};
    return (own_part(side)->sub_shape == 0 ||
            visit_body(&leaves, slc_body_get_slot(own_body(side)))) &&
           visit_other_tiles(&leaves);
}

static seam_side side_of(const contact_worker *worker, const open_pair *pair, bool is_a) {
    const seam_state *seams = &worker->stage->seams;
    seam_side side = {worker, pair, .is_a = is_a, .first_link = SLC_NO_INDEX};
    if (array_length(seams->links) > 0 &&
        is_tile(worker->version, slc_body_get_slot(own_body(&side)))) {
        const uint32_t head =
            first_link(seams, slc_body_get_slot(is_a ? pair->bodies.b : pair->bodies.a));
        side.first_link =
            head != SLC_NO_INDEX && seams->links[head].next != SLC_NO_INDEX ? head : SLC_NO_INDEX;
    }
    return side;
}

bool slc_pair_has_tiles(const contact_worker *worker, const open_pair *pair, bool *is_a) {
    *is_a = side_of(worker, pair, true).first_link != SLC_NO_INDEX;
    return *is_a || side_of(worker, pair, false).first_link != SLC_NO_INDEX;
}

void slc_pair_visit_tiles(const contact_worker *worker, const open_pair *pair, uint32_t test,
                          const slc_bounds *region, slc_part_fn *visit, void *context) {
    seam_side side =
        side_of(worker, pair, is_tile(worker->version, slc_body_get_slot(pair->bodies.a)));
    part_pair roots;
    slc_pair_roots(worker, pair, &roots);
    const uint32_t parts = worker->window->tests[test].parts;
    side.parts = parts == SLC_NO_INDEX ? &roots : &worker->window->parts[parts];
    (void)visit_other_tiles(
        &(leaf_visit){&side, .region = region, .visit = visit, .context = context});
}

/* ---- Mending ---- */

typedef struct hit_sink {
    contact_worker *worker;
    shape_test *test;
} hit_sink;

static void add_hit(const slc_raw_manifold *manifold, void *context) {
    const hit_sink *sink = context;
    (void)slc_window_add_hit(sink->worker, sink->test, manifold);
}

/* A host's own narrow phase has the last word, unless it only said what the built-in one says. */
static void mend_test(contact_worker *worker, shape_test *test, const slc_seam *seam) {
    shape_hit *hits = worker->window->hits;
    if (seam_is_of_surface(seam)) {
        for (uint32_t hit = test->first_hit; hit != SLC_NO_INDEX; hit = hits[hit].next) {
            if (!slc_window_is_built_in(worker, test, &hits[hit].raw)) {
                return;
            }
        }
        test->first_hit = SLC_NO_INDEX;
        slc_seam_collide(seam, add_hit, &(hit_sink){worker, test});
        return;
    }
    for (uint32_t hit = test->first_hit; hit != SLC_NO_INDEX; hit = hits[hit].next) {
        slc_raw_manifold mended = hits[hit].raw;
        if (slc_seam_mend(seam, &mended) &&
            (test->is_mended || slc_window_is_built_in(worker, test, &hits[hit].raw))) {
            hits[hit].raw = mended;
            test->is_mended = true;
        }
    }
}

static bool has_neighbours(const seam_side *side) {
    const uint32_t own = slc_body_get_slot(own_body(side));
    return side->first_link != SLC_NO_INDEX ||
           (side->pair->tests.end - side->pair->tests.first > 1 &&
            version_shapes(side->worker->version)[own]->family == FAMILY_COMPOUND);
}

static void mend_side(contact_worker *worker, const open_pair *pair, bool is_a) {
    seam_side side = side_of(worker, pair, is_a);
    if (!has_neighbours(&side)) {
        return;
    }
    part_pair roots;
    slc_pair_roots(worker, pair, &roots);
    const neighbourhood around = {visit_neighbours, &side};
    for (uint32_t i = pair->tests.first; i < pair->tests.end; i++) {
        shape_test *test = &worker->window->tests[i];
        side.parts = test->parts == SLC_NO_INDEX ? &roots : &worker->window->parts[test->parts];
        if (test->first_hit != SLC_NO_INDEX && !has_sensor_child(side.parts)) {
            const slc_posed_shape a = {side.parts->a.shape, side.parts->a.pose},
                                  b = {side.parts->b.shape, side.parts->b.pose};
            mend_test(worker, test,
                      &(slc_seam){is_a ? a : b, is_a ? b : a, is_a, pair->margin, &around});
        }
    }
}

void slc_pair_mend_seams(contact_worker *worker, const open_pair *pair) {
    if (!(pair->causes & CAUSE_TOUCH_SENSOR)) {
        mend_side(worker, pair, true);
        mend_side(worker, pair, false);
    }
}

void slc_pair_mend_ahead(const contact_worker *worker, const open_pair *pair,
                         const shape_test *test, bool is_a, const slc_shape_pair *shapes,
                         slc_raw_manifold *manifold) {
    seam_side side = side_of(worker, pair, is_a);
    if (!has_neighbours(&side) || !stage_is_built_in(worker->stage)) {
        return;
    }
    part_pair roots;
    slc_pair_roots(worker, pair, &roots);
    side.parts = test->parts == SLC_NO_INDEX ? &roots : &worker->window->parts[test->parts];
    const slc_posed_shape a = {shapes->shape_a, shapes->pose_a},
                          b = {shapes->shape_b, shapes->pose_b};
    const neighbourhood around = {visit_neighbours, &side};
    if (!has_sensor_child(side.parts) && !(pair->causes & CAUSE_TOUCH_SENSOR)) {
        (void)slc_seam_mend(
            &(slc_seam){is_a ? a : b, is_a ? b : a, is_a, shapes->max_distance, &around}, manifold);
    }
}
