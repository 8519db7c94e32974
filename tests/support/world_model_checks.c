/* The rules as the manual states them, and brute force on the model. */
#include "base/maths.h"
#include "base/platform/compiler.h"
#include "tests/support/world_model.h"

/* ---- Layer rules ---- */

static uint32_t hash_of(uint64_t seed, uint64_t a, uint64_t b) {
    rng random = {seed * 1000003 + a * 1009 + b};
    return (uint32_t)rng_next(&random);
}

slc_layer model_layer(const model *m, uint32_t index) {
    if (m->desc.route == BY_TABLE || m->desc.route == BY_CALLBACK) {
        return index;
    }
    return slc_layer_pack(1u << index % 6 * 6, hash_of(m->desc.seed, index, 99));
}

static slc_response stance(uint64_t seed, slc_layer a, slc_layer b) {
    static const slc_response answers[] = {SLC_RESPONSE_IGNORE, SLC_RESPONSE_TOUCH,
                                           SLC_RESPONSE_BLOCK, SLC_RESPONSE_BLOCK};
    return answers[hash_of(seed, a, b) % 4];
}

/* The seed is the context, so that a restored world's rules answer as they did. */
static slc_response answer_response(const slc_rule_question *question, void *seed) {
    return stance(*(const uint8_t *)seed, question->layer, question->other_layer);
}

static uint32_t answer_tree(const slc_rule_question *question, void *seed) {
    return hash_of(*(const uint8_t *)seed, question->layer, 77) % 3;
}

slc_result model_make_rules(model *m, uint64_t seed, slc_rules **rules) {
    static uint8_t seeds[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    seed %= sizeof seeds;
    if (m->desc.route == BY_CALLBACK) {
        slc_custom_rules_desc desc = {answer_response, answer_tree, .context = &seeds[seed],
                                      .tree_count = 3, .allocator = m->allocator};
        return slc_rules_create_custom(&desc, rules);
    }
    if (m->desc.route != BY_TABLE) {
        const slc_mask_tree trees[3] = {{.include = hash_of(seed, 0, 0)},
                                        {.include = hash_of(seed, 0, 1), .exclude = 1}};
        slc_mask_rules_desc desc = {trees, 3, m->desc.route == BY_EITHER_MASK,
                                    .allocator = m->allocator};
        return slc_rules_create_mask(&desc, rules);
    }
    const uint32_t count = m->desc.layer_count;
    slc_table_layer layers[MODEL_LAYERS];
    slc_response stances[MODEL_LAYERS * MODEL_LAYERS];
    for (uint32_t i = 0; i < count * count; i++) {
        layers[i % count] = (slc_table_layer){.tree = hash_of(seed, i % count, 77) % 3};
        stances[i] = stance(seed, i / count, i % count);
    }
    return slc_rules_create_table(
        &(slc_table_rules_desc){layers, count, stances, .allocator = m->allocator}, rules);
}

static bool layers_meet(const model *m, slc_layer a, slc_layer b) {
    const bool a_accepts = ~a >> 32 & ~b, b_accepts = ~b >> 32 & ~a;
    if (m->desc.route == BY_MASK || m->desc.route == BY_EITHER_MASK) {
        return m->desc.route == BY_MASK ? a_accepts && b_accepts : a_accepts || b_accepts;
    }
    const uint64_t seed = m->now.rule_seed % 8;
    return stance(seed, a, b) != SLC_RESPONSE_IGNORE && stance(seed, b, a) != SLC_RESPONSE_IGNORE;
}

/* ---- Instance filters ---- */

static bool wants(const slc_body_desc *own, const slc_body_desc *other) {
    const bool both_static = own->motion == SLC_MOTION_STATIC && other->motion == SLC_MOTION_STATIC;
    return own->motion == SLC_MOTION_DYNAMIC || (own->flags & SLC_BODY_SENSOR && !both_static) ||
           (own->flags & SLC_BODY_MEETS_STATIC && other->motion == SLC_MOTION_STATIC) ||
           (own->flags & SLC_BODY_MEETS_KINEMATIC && other->motion == SLC_MOTION_KINEMATIC);
}

static bool groups_meet(slc_group a, slc_group b) {
    if (a.id == 0 || a.id != b.id) {
        return true;
    }
    const uint32_t both = 1u << a.subgroup | 1u << b.subgroup;
    return a.table && a.table == b.table && a.subgroup != b.subgroup && both != 0x3 && both != 0xA;
}

static aabb pair_box(const model_body *body) {
    const bool padded = body->desc.shape && !(body->desc.flags & SLC_BODY_SENSOR);
    const aabb box = bounds_inflate(body->seen, padded ? body->desc.margin : 0);
    return bounds_union(box, bounds_translate(box, body->displacement));
}

static bool is_pair(const model *m, uint32_t slot_a, uint32_t slot_b) {
    const model_body *a = &m->now.bodies[slot_a], *b = &m->now.bodies[slot_b];
    return a->handle.id && b->handle.id && bounds_overlap(pair_box(a), pair_box(b)) &&
           !((a->desc.flags | b->desc.flags) & (SLC_BODY_DISABLED | SLC_BODY_QUERY_ONLY)) &&
           layers_meet(m, a->desc.layer, b->desc.layer) &&
           (wants(&a->desc, &b->desc) || wants(&b->desc, &a->desc)) &&
           groups_meet(a->desc.group, b->desc.group) && !m->now.exclusions[slot_a][slot_b];
}

/* ---- Queries ---- */

static void check_reading(model *m, const model_body *body) {
    slc_body_desc read;
    assert_ok(slc_body_get(m->world, body->handle, &read));
    const slc_bounds seen = bounds_in_world(body->seen, MODEL_ORIGIN);
    cr_assert(same_bits(&read.bounds, &seen, sizeof read.bounds));
    cr_assert(read.shape == body->desc.shape);
    cr_assert(read.layer == body->desc.layer);
    cr_assert(read.flags == body->desc.flags);
    cr_assert(read.user_data == body->desc.user_data);
    cr_assert(read.group.table == body->desc.group.table);
    cr_assert(read.motion == body->desc.motion);
}

void model_check_queries(model *m) {
    slc_body found[MODEL_SLOTS];
    const aabb box = bounds_translate(bounds_rounded(rng_bounds(&m->random, 5, 8)), v3_splat(5));
    slc_query_result result = {.bodies = found, .capacity = MODEL_SLOTS};
    assert_ok(slc_world_query(
        m->world, &(slc_query){SLC_QUERY_BOUNDS_BOX, .bounds = bounds_in_world(box, MODEL_ORIGIN)},
        &result));
    uint32_t count = 0;
    for (const model_body *body = m->now.bodies; body < m->now.bodies + MODEL_SLOTS; body++) {
        if (body->handle.id && !(body->desc.flags & SLC_BODY_DISABLED) &&
            bounds_overlap(body->seen, box) &&
            (count >= result.count || found[count++].id != body->handle.id)) {
            cr_assert(false, "a query misses slot %u", slc_body_get_slot(body->handle));
        }
    }
    cr_assert_eq(count, result.count);
    cr_assert_eq(slc_world_get_bodies(m->world, found, MODEL_SLOTS), m->now.body_count);
    if (m->now.body_count) {
        const slc_body body = found[rng_below(&m->random, m->now.body_count)];
        check_reading(m, &m->now.bodies[slc_body_get_slot(body)]);
    }
}

/* ---- Steps ---- */

typedef struct cursor {
    slc_pair_list pairs;
    slc_events events;
    uint32_t pair, began, ended;
} cursor;

static bool is_same_body(const model *m, uint32_t slot) {
    return m->now.stepped[slot].id == m->now.bodies[slot].handle.id;
}

static uint64_t last_user_data(const model *m, uint32_t slot) {
    return is_same_body(m, slot) ? m->now.bodies[slot].desc.user_data : m->now.last_user_data[slot];
}

static void expect_end(const model *m, cursor *at, uint32_t a, uint32_t b) {
    cr_assert_lt(at->ended, at->events.ended_count);
    const slc_end_event *event = &at->events.ended[at->ended++];
    slc_end_reason reason = SLC_END_REMOVED;
    if (is_same_body(m, a) && is_same_body(m, b)) {
        const bool near = bounds_overlap(pair_box(&m->now.bodies[a]), pair_box(&m->now.bodies[b]));
        reason = near ? SLC_END_FILTERED : SLC_END_SEPARATED;
    }
    cr_assert(event->a.id == m->now.stepped[a].id);
    cr_assert(event->b.id == m->now.stepped[b].id);
    cr_assert(event->user_data_a == last_user_data(m, a));
    cr_assert(event->user_data_b == last_user_data(m, b));
    cr_assert(event->reason == reason);
}

static void expect_pair(const model *m, cursor *at, uint32_t a, uint32_t b, bool began) {
    const model_body *body_a = &m->now.bodies[a], *body_b = &m->now.bodies[b];
    const slc_pair *pair = &at->pairs.items[at->pair];
    if (at->pair++ >= at->pairs.count || pair->a.id != body_a->handle.id ||
        pair->b.id != body_b->handle.id) {
        cr_assert(false, "the step misses the pair of slots %u and %u", a, b);
    }
    if (began) {
        const slc_begin_event wanted = {body_a->handle, body_b->handle, body_a->desc.user_data,
                                        body_b->desc.user_data};
        cr_assert(at->began < at->events.began_count);
        cr_assert(same_bits(&at->events.began[at->began++], &wanted, sizeof wanted));
    }
}

/* Explaining agrees with the step, and boxes with no margin touch exactly if they overlap. */
static void check_explanation(model *m, uint32_t a, uint32_t b, bool paired) {
    const model_body *body_a = &m->now.bodies[a], *body_b = &m->now.bodies[b];
    slc_explanation why;
    const slc_contact *contact;
    if (slc_failed(slc_world_explain_pair(m->world, body_a->handle, body_b->handle, &why)) ||
        slc_failed(slc_world_find_contact(m->world, body_a->handle, body_b->handle, &contact))) {
        cr_assert(false, "slots %u and %u cannot be explained", a, b);
        return;
    }
    const bool shaped = body_a->desc.shape && body_b->desc.shape;
    const bool plain = body_a->desc.margin == 0 && body_b->desc.margin == 0;
    if (paired != (why.stage == SLC_STAGE_NONE || why.stage > SLC_STAGE_BOUNDS) ||
        (shaped && (contact != NULL) != (why.stage == SLC_STAGE_NONE)) ||
        (shaped && plain &&
         (contact != NULL) != (paired && bounds_overlap(body_a->seen, body_b->seen)))) {
        cr_assert(false, "slots %u and %u, paired %d: %s", a, b, paired, why.text);
    }
}

void model_check_step(model *m) {
    model_state *now = &m->now;
    cursor at = {slc_world_get_pairs(m->world), slc_world_get_pair_events(m->world), 0, 0, 0};
    const bool explaining = now->body_count < 60 || rng_below(&m->random, 40) == 0;
    uint32_t end = MODEL_SLOTS;
    while (end > 1 && !now->bodies[end - 1].handle.id && !now->stepped[end - 1].id) {
        end--;
    }
    for (uint32_t a = 1; a < end; a++) {
        for (uint32_t b = a + 1; b < end; b++) {
            const bool paired = is_pair(m, a, b);
            const bool lasts =
                paired && now->paired[a][b] && is_same_body(m, a) && is_same_body(m, b);
            if (now->paired[a][b] && !lasts) {
                expect_end(m, &at, a, b);
            }
            if (paired) {
                expect_pair(m, &at, a, b, !lasts);
            }
            if (explaining && now->bodies[a].handle.id && now->bodies[b].handle.id) {
                check_explanation(m, a, b, paired);
            }
            now->paired[a][b] = paired;
        }
    }
    cr_assert(at.pair == at.pairs.count);
    cr_assert(at.began == at.events.began_count);
    cr_assert(at.ended == at.events.ended_count);
    for (uint32_t slot = 0; slot < MODEL_SLOTS; slot++) {
        now->stepped[slot] = now->bodies[slot].handle;
        now->bodies[slot].displacement = v3_splat(0);
    }
    m->pair_total += at.pair;
    m->ended_total += at.ended;
}
