/* Makes random calls on a world, and keeps the model in step with them. */
#include "tests/support/world_model.h"

#include "base/maths.h"
#include "base/platform/compiler.h"

#include <stdlib.h>

#define MOST_AT_ONCE 150u

bool model_accepts(model *m, slc_result result) {
    if (result.code == SLC_ERROR_OUT_OF_MEMORY && m->desc.fail_at) {
        m->refusals++;
        return false;
    }
    assert_ok(result);
    return true;
}

#define UNTIL_ACCEPTED(m, call)                                                                    \
    while (!model_accepts(m, call)) {                                                              \
    }

model *model_create(model_desc desc) {
    model *m = calloc(1, sizeof *m);
    cr_assert(m);
    m->desc = desc;
    m->random.state = desc.seed;
    const slc_allocator allocator = m->allocator = counting_allocator_init(&m->counter);
    m->counter.fail_at = desc.fail_at;
    for (uint32_t i = 0; i < MODEL_SHAPES; i++) {
        slc_box_desc box = {.half_size = {0.25f * (float)(i + 1), 0.5f, 0.75f},
                            .allocator = allocator};
        UNTIL_ACCEPTED(m, slc_shape_create_box(&box, &m->shapes[i]))
    }
    const slc_subgroup_pair disabled[] = {{0, 1}, {3, 1}};
    for (uint32_t i = 0; i < 2; i++) {
        slc_group_table_desc table = {MODEL_SUBGROUPS, disabled, 2, .allocator = allocator};
        UNTIL_ACCEPTED(m, slc_group_table_create(&table, &m->tables[i]))
    }
    slc_world_desc world = {.simd = desc.simd, .allocator = allocator};
    slc_jobs_desc jobs = {.thread_count = max_u32(desc.threads, 1), .allocator = allocator};
    m->now.rule_seed = desc.seed;
    UNTIL_ACCEPTED(m, slc_jobs_create(&jobs, &world.jobs))
    UNTIL_ACCEPTED(m, model_make_rules(m, desc.seed, &world.rules))
    UNTIL_ACCEPTED(m, slc_world_create(&world, &m->world))
    slc_rules_release(world.rules);
    slc_jobs_release(world.jobs);
    return m;
}

void model_destroy(model *m) {
    for (uint32_t i = 0; i < MODEL_SHAPES; i++) {
        slc_shape_release(m->shapes[i]);
    }
    slc_group_table_release(m->tables[0]);
    slc_group_table_release(m->tables[1]);
    slc_world_destroy(m->world);
    slc_snapshot_destroy(m->snapshot);
    cr_assert_eq(counting_bytes(&m->counter), 0);
    free(m);
}

/* ---- Drawing ---- */

static uint32_t below(model *m, uint32_t limit) {
    return rng_below(&m->random, limit);
}

static slc_vec3 eighths(model *m, uint32_t limit) {
    float x = (float)below(m, limit), y = (float)below(m, limit), z = (float)below(m, limit);
    return v3_scale(v3(x, y, z), 0.125f);
}

static slc_position centre_of(aabb box) {
    return position_add(MODEL_ORIGIN, bounds_centre(box));
}

static aabb bounds_of(const slc_body_desc *desc) {
    slc_bounds bounds = desc->bounds;
    if (desc->shape) {
        assert_ok(
            slc_shape_get_bounds(desc->shape, &(slc_pose){.position = desc->position}, &bounds));
    }
    return bounds_seen_from(bounds, MODEL_ORIGIN);
}

static slc_body_desc draw_desc(model *m) {
    const slc_vec3 centre = eighths(m, 80);
    slc_body_desc desc = {.position = position_add(MODEL_ORIGIN, centre),
                          .user_data = rng_next(&m->random)};
    desc.shape = below(m, 2) ? m->shapes[below(m, MODEL_SHAPES)] : NULL;
    desc.bounds =
        bounds_in_world(bounds_around(centre, eighths(m, below(m, 40) ? 8 : 60)), MODEL_ORIGIN);
    desc.layer = model_layer(m, below(m, m->desc.layer_count));
    desc.motion = (slc_motion)(below(m, 2) ? 0 : below(m, 3));
    desc.flags = below(m, 4) ? 0 : 1u << below(m, 5);
    desc.margin = below(m, 8) ? 0 : 0.25f;
    if (below(m, 4) == 0) {
        desc.group.id = 1 + below(m, 2);
        desc.group.subgroup = below(m, MODEL_SUBGROUPS);
        desc.group.table = below(m, 5) ? m->tables[below(m, 4) == 0] : NULL;
    }
    return desc;
}

/* There must be one. */
static model_body *draw_body(model *m) {
    uint32_t slot = below(m, MODEL_SLOTS);
    while (!m->now.bodies[slot].handle.id) {
        slot = (slot + 1) % MODEL_SLOTS;
    }
    return &m->now.bodies[slot];
}

static void place(model_body *body, aabb bounds) {
    body->seen = body->staged = bounds;
    body->displacement = v3_splat(0);
}

/* ---- Adding and removing ---- */

static bool add_as_chunk(model *m, const slc_body_desc *descs, uint32_t count, slc_body *handles) {
    slc_chunk *chunk;
    if (!model_accepts(m, slc_chunk_prepare(m->world, descs, count, 0, handles, &chunk))) {
        return false;
    }
    model_check_queries(m);
    if (below(m, 4) && model_accepts(m, slc_chunk_commit(chunk))) {
        return true;
    }
    slc_chunk_abort(chunk);
    cr_assert(count == 0 || !slc_body_is_valid(m->world, handles[0]));
    return false;
}

static void add_some(model *m) {
    slc_body_desc descs[MOST_AT_ONCE];
    slc_body handles[MOST_AT_ONCE];
    const uint32_t wanted = below(m, 8) ? below(m, 6) : below(m, MOST_AT_ONCE);
    const uint32_t count = min_u32(wanted, m->desc.most_bodies - m->now.body_count);
    for (uint32_t i = 0; i < count; i++) {
        descs[i] = draw_desc(m);
    }
    const bool added = below(m, 3)
                           ? model_accepts(m, slc_bodies_add(m->world, descs, count, 0, handles))
                           : add_as_chunk(m, descs, count, handles);
    for (uint32_t i = 0; added && i < count; i++) {
        cr_assert_lt(slc_body_get_slot(handles[i]), MODEL_SLOTS);
        model_body *body = &m->now.bodies[slc_body_get_slot(handles[i])];
        cr_assert_eq(body->handle.id, 0);
        *body = (model_body){.handle = handles[i], .desc = descs[i]};
        place(body, bounds_of(&descs[i]));
        m->now.body_count++;
    }
}

static void remove_some(model *m) {
    slc_body handles[MODEL_SLOTS];
    uint32_t count = 0;
    const uint32_t share = below(m, 16) ? 200 : 1 + below(m, 8);
    for (uint32_t slot = 0; slot < MODEL_SLOTS; slot++) {
        if (m->now.bodies[slot].handle.id && below(m, share) == 0) {
            handles[count++] = m->now.bodies[slot].handle;
        }
    }
    const bool removed =
        model_accepts(m, count == 1 ? slc_body_remove(m->world, handles[0])
                                    : slc_bodies_remove(m->world, handles, count, 0));
    for (uint32_t i = 0; removed && i < count; i++) {
        const uint32_t slot = slc_body_get_slot(handles[i]);
        if (m->now.stepped[slot].id == handles[i].id) {
            m->now.last_user_data[slot] = m->now.bodies[slot].desc.user_data;
        }
        m->now.bodies[slot] = (model_body){0};
        m->now.body_count--;
        for (uint32_t other = 0; other < MODEL_SLOTS; other++) {
            m->now.exclusions[slot][other] = m->now.exclusions[other][slot] = 0;
        }
    }
}

/* ---- Moving ---- */

static aabb nudged(model *m, const model_body *body, uint32_t reach) {
    const slc_vec3 forward = eighths(m, reach);
    return bounds_translate(body->staged, v3_sub(forward, eighths(m, reach)));
}

static void move_one(model *m) {
    model_body *body = draw_body(m);
    const aabb box = nudged(m, body, below(m, 4) ? 4 : 40);
    const slc_bounds bounds = bounds_in_world(box, MODEL_ORIGIN);
    const slc_pose pose = {.position = centre_of(box)};
    if (model_accepts(m, body->desc.shape ? slc_body_set_pose(m->world, body->handle, &pose)
                                          : slc_body_set_bounds(m->world, body->handle, &bounds))) {
        place(body, box);
    }
}

static void stage_one(model *m, model_body *body, uint32_t reach) {
    const aabb box = nudged(m, body, reach);
    const slc_bounds bounds = bounds_in_world(box, MODEL_ORIGIN);
    const slc_position position = centre_of(box);
    const slc_vec3 displacement = below(m, 30) ? v3_splat(0) : eighths(m, 16);
    const void *displacements = v3_is_zero(displacement) && below(m, 2) ? NULL : &displacement;
    slc_pose_batch poses = {&body->handle, 1, &position, .displacements = displacements};
    slc_bounds_batch boxes = {&body->handle, 1, &bounds, .displacements = displacements};
    if (model_accepts(m, body->desc.shape ? slc_bodies_stage_poses(m->world, &poses)
                                          : slc_bodies_stage_bounds(m->world, &boxes))) {
        body->staged = box;
        body->displacement = displacement;
    }
}

static void stage_some(model *m) {
    static const uint32_t shares[] = {1, 2, 8, 60}, reaches[] = {2, 2, 3, 30};
    const uint32_t share = shares[below(m, 4)], reach = reaches[below(m, 4)];
    for (uint32_t slot = 0; slot < MODEL_SLOTS; slot++) {
        if (m->now.bodies[slot].handle.id && below(m, share) == 0) {
            stage_one(m, &m->now.bodies[slot], reach);
        }
    }
}

/* ---- Changing ---- */

static void take_shape(model_body *body, const slc_body_desc *desc) {
    const slc_body_desc seen = {desc->shape, .position = centre_of(body->seen)};
    const slc_body_desc staged = {desc->shape, .position = centre_of(body->staged)};
    if (!desc->shape != !body->desc.shape) {
        place(body, bounds_of(desc));
    } else if (desc->shape) {
        body->seen = bounds_of(&seen);
        body->staged = bounds_of(&staged);
    }
    body->desc.shape = desc->shape;
}

static void change_one(model *m) {
    model_body *body = draw_body(m);
    const slc_body_desc desc = draw_desc(m);
    const uint32_t fields =
        SLC_FIELD_SHAPE * (below(m, 2) ? 1u << below(m, 10) : below(m, 1 << 10));
    if (!model_accepts(m, slc_body_change(m->world, body->handle, fields, &desc))) {
        return;
    }
    if (fields & SLC_FIELD_SHAPE) {
        take_shape(body, &desc);
    }
    slc_body_desc *own = &body->desc;
    own->layer = fields & SLC_FIELD_LAYER ? desc.layer : own->layer;
    own->motion = fields & SLC_FIELD_MOTION ? desc.motion : own->motion;
    own->user_data = fields & SLC_FIELD_USER_DATA ? desc.user_data : own->user_data;
    own->group = fields & SLC_FIELD_GROUP ? desc.group : own->group;
    own->margin = fields & SLC_FIELD_MARGIN ? desc.margin : own->margin;
}

static void flag_one(model *m) {
    model_body *body = draw_body(m);
    const uint32_t flag = 1u << below(m, 5);
    const bool on = below(m, 3) == 0;
    if (model_accepts(m, slc_body_set_flags(m->world, body->handle, flag, on))) {
        body->desc.flags = on ? body->desc.flags | flag : body->desc.flags & ~flag;
    }
    (void)model_accepts(m, slc_body_refilter(m->world, draw_body(m)->handle));
}

/* Of a body and its first neighbour, so that it matters. */
static void exclude_two(model *m) {
    const model_body *a = draw_body(m);
    for (const model_body *b = m->now.bodies; b < m->now.bodies + MODEL_SLOTS; b++) {
        if (b == a || !b->handle.id || !bounds_overlap(a->seen, b->seen)) {
            continue;
        }
        const uint32_t slot_a = slc_body_get_slot(a->handle), slot_b = slc_body_get_slot(b->handle);
        uint8_t *count = &m->now.exclusions[slot_a][slot_b];
        const bool adding = *count == 0 || below(m, 3) == 0;
        if (model_accepts(m, (adding ? slc_exclusion_add
                                     : slc_exclusion_remove)(m->world, a->handle, b->handle))) {
            *count = (uint8_t)(adding ? *count + 1 : *count - 1);
            m->now.exclusions[slot_b][slot_a] = *count;
        }
        return;
    }
}

/* ---- The whole world ---- */

static void publish(model *m) {
    for (model_body *body = m->now.bodies; body < m->now.bodies + MODEL_SLOTS; body++) {
        body->seen = body->staged;
    }
}

/* A failed step may or may not have published, so a commit settles that. */
static void step(model *m) {
    const slc_pair_list before = slc_world_get_pairs(m->world);
    if (model_accepts(m, slc_world_step(m->world))) {
        publish(m);
        model_check_step(m);
        return;
    }
    const slc_events events = slc_world_get_pair_events(m->world);
    cr_assert(events.began_count == 0);
    cr_assert(events.ended_count == 0);
    cr_assert(slc_world_get_pairs(m->world).count == before.count);
    assert_ok(slc_world_commit(m->world));
    publish(m);
}

static void commit(model *m) {
    if (model_accepts(m, slc_world_commit(m->world))) {
        publish(m);
    }
}

static void replace_rules(model *m) {
    const uint64_t seed = rng_next(&m->random);
    slc_rules *rules = NULL;
    if (model_accepts(m, model_make_rules(m, seed, &rules)) &&
        model_accepts(m, slc_world_set_rules(m->world, rules))) {
        m->now.rule_seed = seed;
    }
    slc_rules_release(rules);
}

static void shift_origin(model *m) {
    const slc_vec3 offset = v3_sub(eighths(m, 17), v3_splat(1));
    const bool shifted = model_accepts(m, slc_world_shift_origin(m->world, as_position(offset)));
    for (model_body *body = m->now.bodies; shifted && body < m->now.bodies + MODEL_SLOTS; body++) {
        body->seen = bounds_translate(body->seen, v3_negate(offset));
        body->staged = bounds_translate(body->staged, v3_negate(offset));
    }
}

static void save_or_restore(model *m) {
    if (m->snapshot && below(m, 2)) {
        if (model_accepts(m, slc_world_restore(m->world, m->snapshot))) {
            m->now = m->saved;
            m->restores++;
        }
    } else if (model_accepts(m, slc_world_save(m->world, &m->snapshot))) {
        m->saved = m->now;
    }
}

static void diagnose(model *m) {
    slc_finding findings[4];
    slc_advice advice[4];
    slc_layer_statistics layers[MODEL_LAYERS];
    uint32_t count;
    (void)model_accepts(m, slc_world_check(m->world, findings, 4, &count));
    (void)model_accepts(m, slc_world_advise(m->world, advice, 4, &count));
    (void)model_accepts(m, slc_world_get_layer_statistics(m->world, layers, MODEL_LAYERS, &count));
    (void)model_accepts(m, slc_body_get_contacts(m->world, draw_body(m)->handle, NULL, 0, &count));
    (void)model_accepts(m, slc_world_set_statistics(m->world, below(m, 2)));
}

void model_act(model *m) {
    static const struct {
        void (*act)(model *m);
        uint32_t weight;
    } acts[] = {{add_some, 14},   {remove_some, 10},  {move_one, 16},       {stage_some, 10},
                {change_one, 10}, {flag_one, 6},      {exclude_two, 6},     {step, 16},
                {commit, 3},      {replace_rules, 1}, {save_or_restore, 4}, {shift_origin, 2},
                {diagnose, 2}};
    uint32_t pick = m->now.body_count ? below(m, 100) : 0, chosen = 0;
    for (; pick >= acts[chosen].weight; chosen++) {
        pick -= acts[chosen].weight;
    }
    acts[chosen].act(m);
    model_check_queries(m);
}
