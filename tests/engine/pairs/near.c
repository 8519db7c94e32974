/* Steps that use the near list, against brute force. A crowd creeps in whole units, so that faces
 * touch exactly and bodies stop exactly at their margins, while everything that can end a list or
 * let a body escape happens to it. */
#include "engine/engine.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

#include <stdlib.h>

TestSuite(near, .timeout = 300);

enum {
    SIDE = 9,
    COUNT = SIDE * SIDE * SIDE,
    UNITS = 1024, /* in a metre, which is a body's size */
    SPACING = UNITS + 16,
    LEEWAY = 24,
    LAYER_COUNT = 40 /* more kinds than there are classes, so some pairs are doubtful */
};

typedef struct member {
    slc_body body; /* null while it is removed */
    int32_t home[3], offset[3], speed[3];
    uint32_t layer;
    bool is_static, is_disabled, is_paused, shuns_next;
} member;

typedef struct crowd {
    member members[COUNT];
    int32_t origin; /* along x */
} crowd;

typedef struct trial {
    slc_world *world;
    rng random;
    uint32_t layer_count;
    uint32_t plain_steps; /* to come, with no shift or exclusion; lists then hold every pair */
    crowd now, saved;
    slc_snapshot *snapshot;
    uint32_t steps_kept, steps_with_escapes;
} trial;

static bool layers_meet(uint32_t a, uint32_t b) {
    return (a * b + a + b) % 7 != 3;
}

static int32_t place_of_member(const member *m, uint32_t axis) {
    return m->home[axis] + m->offset[axis];
}

static slc_bounds box_of(const trial *t, const member *m) {
    return cube_at((float)(place_of_member(m, 0) - t->now.origin) / UNITS,
                   (float)place_of_member(m, 1) / UNITS, (float)place_of_member(m, 2) / UNITS);
}

static void add_member(trial *t, member *m) {
    m->is_disabled = false;
    m->body = add_body(
        t->world, (slc_body_desc){.bounds = box_of(t, m),
                                  .layer = m->layer,
                                  .motion = m->is_static ? SLC_MOTION_STATIC : SLC_MOTION_DYNAMIC});
}

static void begin_trial(trial *t, slc_world_desc desc, uint32_t layer_count, uint64_t seed) {
    static slc_table_cell cells[LAYER_COUNT * LAYER_COUNT];
    slc_table_layer layers[LAYER_COUNT];
    uint32_t cell_count = 0;
    for (uint32_t a = 0; a < layer_count; a++) {
        layers[a] = (slc_table_layer){.tree = a == 0 ? 0 : a == 2 ? 2 : 1};
        for (uint32_t b = a; b < layer_count; b++) {
            cells[cell_count] = (slc_table_cell){.a = a, .b = b};
            cell_count += layers_meet(a, b);
        }
    }
    assert_ok(slc_rules_create_table(
        &(slc_table_rules_desc){layers, layer_count, .cells = cells, .cell_count = cell_count},
        &desc.rules));
    *t = (trial){.world = new_world(desc), .random = {seed}, .layer_count = layer_count};
    for (int32_t i = 0; i < COUNT; i++) {
        member *m = &t->now.members[i];
        *m = (member){
            .home = {i % SIDE * SPACING, i / SIDE % SIDE * SPACING, i / SIDE / SIDE * SPACING},
            .is_static = rng_below(&t->random, 5) == 0};
        m->layer = m->is_static ? 0 : 1 + rng_below(&t->random, layer_count - 1);
        for (uint32_t axis = 0; axis < 3; axis++) {
            m->offset[axis] = (int32_t)rng_below(&t->random, 2 * LEEWAY) - LEEWAY;
            m->speed[axis] = axis == (uint32_t)i % 3 ? 1 : (int32_t)rng_below(&t->random, 3) - 1;
        }
        add_member(t, m);
    }
}

static void stage_member(const trial *t, const member *m) {
    const slc_bounds box = box_of(t, m);
    assert_ok(slc_bodies_stage_bounds(t->world, &(slc_bounds_batch){&m->body, 1, .bounds = &box}));
}

static void creep(trial *t) {
    for (member *m = t->now.members; m < t->now.members + COUNT; m++) {
        if (!m->body.id || m->is_static || m->is_paused) {
            continue;
        }
        for (uint32_t axis = 0; axis < 3; axis++) {
            m->speed[axis] *= m->offset[axis] * m->speed[axis] >= LEEWAY ? -1 : 1;
            m->offset[axis] += m->speed[axis];
        }
        stage_member(t, m);
    }
}

static void disturb_member(trial *t) {
    const uint32_t index = 1 + rng_below(&t->random, COUNT - 2);
    member *m = &t->now.members[index];
    if (!m->body.id) {
        add_member(t, m);
        return;
    }
    switch (rng_below(&t->random, 7)) {
    case 0: /* a nudge, of a static body too */
        m->offset[rng_below(&t->random, 3)] = (int32_t)rng_below(&t->random, 2 * LEEWAY) - LEEWAY;
        stage_member(t, m);
        break;
    case 1: {
        m->home[rng_below(&t->random, 3)] = (int32_t)rng_below(&t->random, SIDE) * SPACING;
        const slc_bounds box = box_of(t, m);
        assert_ok(slc_body_set_bounds(t->world, m->body, &box));
        break;
    }
    case 2:
        assert_ok(slc_body_remove(t->world, m->body));
        m->body.id = 0;
        m->shuns_next = m[-1].shuns_next = false;
        if (rng_below(&t->random, 2)) {
            add_member(t, m);
        }
        break;
    case 3:
        m->layer = rng_below(&t->random, t->layer_count);
        assert_ok(slc_body_change(t->world, m->body, SLC_FIELD_LAYER,
                                  &(slc_body_desc){.layer = m->layer}));
        break;
    case 4:
        m->is_disabled = !m->is_disabled;
        assert_ok(slc_body_set_flags(t->world, m->body, SLC_BODY_DISABLED, m->is_disabled));
        break;
    case 5:
        if (m[1].body.id && t->plain_steps == 0) {
            m->shuns_next = !m->shuns_next;
            assert_ok((m->shuns_next ? slc_exclusion_add : slc_exclusion_remove)(t->world, m->body,
                                                                                 m[1].body));
        }
        break;
    default:
        m->is_paused = !m->is_paused;
        break;
    }
}

static void disturb_world(trial *t) {
    t->plain_steps -= t->plain_steps > 0;
    switch (rng_below(&t->random, 40)) {
    case 0: /* by less than a margin, so that it lets few escape */
        if (t->plain_steps == 0) {
            t->now.origin += 3;
            assert_ok(slc_world_shift_origin(t->world, (slc_position){3.0f / UNITS, 0, 0}));
        }
        break;
    case 1:
    case 2:
        assert_ok(slc_world_save(t->world, &t->snapshot));
        t->saved = t->now;
        break;
    case 3:
        if (t->snapshot) {
            assert_ok(slc_world_restore(t->world, t->snapshot));
            t->now = t->saved;
        }
        break;
    case 4:
        assert_ok(slc_world_set_pair_limit(t->world, 50));
        assert_code(slc_world_step(t->world), SLC_ERROR_LIMIT);
        assert_ok(slc_world_set_pair_limit(t->world, 0));
        break;
    case 5:
        assert_ok(slc_world_commit(t->world));
        break;
    default:
        break;
    }
}

static bool are_a_pair(const member *a, const member *b) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (abs(place_of_member(a, axis) - place_of_member(b, axis)) > UNITS) {
            return false;
        }
    }
    return a->body.id && b->body.id && !a->is_disabled && !b->is_disabled &&
           !(a->is_static && b->is_static) && !(a->shuns_next && b == a + 1) &&
           layers_meet(a->layer, b->layer);
}

static uint64_t hash_of_pair(slc_body a, slc_body b) {
    return rng_next(&(rng){a.id}) * rng_next(&(rng){b.id});
}

static void step_and_check(trial *t) {
    assert_ok(slc_world_step(t->world));
    const slc_step_state *step = &t->world->engine->step;
    t->steps_kept += step->search.round == SEARCH_ESCAPED;
    t->steps_with_escapes += step->search.round == SEARCH_ESCAPED && step->counters.node_tests;
    uint64_t wanted = 0, found = 0, last_key = 0;
    const member *members = t->now.members;
    for (const member *a = members; a < members + COUNT; a++) {
        for (const member *b = a + 1; b < members + COUNT; b++) {
            wanted += are_a_pair(a, b) ? hash_of_pair(a->body, b->body) : 0;
        }
    }
    const slc_pair_list pairs = slc_world_get_pairs(t->world);
    bool rises = true;
    for (const slc_pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        const uint64_t key =
            (uint64_t)slc_body_get_slot(pair->a) << 32 | slc_body_get_slot(pair->b);
        found += hash_of_pair(pair->a, pair->b);
        rises &= key > last_key;
        last_key = key;
    }
    cr_assert(found == wanted);
    cr_assert(rises);
}

static void end_trial(trial *t) {
    slc_snapshot_destroy(t->snapshot);
    slc_world_destroy(t->world);
}

Test(near, pairs_are_exact_whatever_happens) {
    static trial t;
    static const slc_simd paths[] = {SLC_SIMD_AUTO, SLC_SIMD_SCALAR, SLC_SIMD_AVX2, SLC_SIMD_SSE2};
    const uint32_t steps = 24 + effort(176);
    uint32_t kept = 0, with_escapes = 0, total = 0;
    for (uint32_t seed = 0; seed < 8; seed++) {
        slc_simd simd = paths[seed % 4];
        begin_trial(&t, (slc_world_desc){.simd = slc_simd_resolve(&simd) ? simd : SLC_SIMD_AUTO},
                    seed / 4 ? LAYER_COUNT : 3, seed);
        t.plain_steps = steps * (seed % 4) / 4;
        for (uint32_t step = 0; step < steps; step++, total++) {
            creep(&t);
            for (uint32_t k = rng_below(&t.random, 4); step % 32 >= 8 && k > 0; k--) {
                disturb_member(&t);
            }
            disturb_world(&t);
            step_and_check(&t);
        }
        kept += t.steps_kept;
        with_escapes += t.steps_with_escapes;
        end_trial(&t);
    }
    cr_assert(with_escapes > total / 8, "%u of %u", with_escapes, total);
    cr_assert(kept > with_escapes);
}

Test(near, a_pair_limit_that_only_the_near_pairs_pass_is_no_error) {
    static trial unlimited, limited;
    begin_trial(&unlimited, (slc_world_desc){0}, 2, 1);
    begin_trial(&limited, (slc_world_desc){0}, 2, 1);
    for (uint32_t step = 0; step < 24; step++) {
        creep(&unlimited);
        creep(&limited);
        step_and_check(&unlimited);
        assert_ok(
            slc_world_set_pair_limit(limited.world, slc_world_get_pairs(unlimited.world).count));
        step_and_check(&limited);
    }
    cr_assert(limited.world->engine->step.near_policy.failures > 0);
    end_trial(&limited);
    end_trial(&unlimited);
}

Test(near, a_creeping_crowd_is_seldom_searched) {
    static trial t;
    begin_trial(&t, (slc_world_desc){0}, 2, 2);
    for (uint32_t step = 0; step < 40; step++) {
        creep(&t);
        step_and_check(&t);
    }
    cr_assert(t.steps_kept >= 24, "%u", t.steps_kept);
    end_trial(&t);
}

/* The moving bodies stay by their anchors, and the static ones slide past with no change marked. */
Test(near, an_origin_that_follows_the_crowd) {
    static trial t;
    begin_trial(&t, (slc_world_desc){0}, 2, 3);
    for (uint32_t step = 1; step <= 40; step++) {
        for (member *m = t.now.members; m < t.now.members + COUNT; m++) {
            if (!m->is_static) {
                m->home[0]++;
                stage_member(&t, m);
            }
        }
        if (step % 4 == 0) {
            t.now.origin += 4;
            assert_ok(slc_world_shift_origin(t.world, (slc_position){4.0f / UNITS, 0, 0}));
        }
        step_and_check(&t);
    }
    cr_assert(t.steps_kept > 0);
    end_trial(&t);
}

/* Large enough for every round to have several tasks. A new world has no list. */
Test(near, tasks_share_a_list) {
    enum {
        ROW = 21,
        MANY = ROW * ROW * ROW
    };
    static slc_body_desc descs[MANY];
    static slc_body bodies[MANY];
    slc_jobs *jobs;
    assert_ok(slc_jobs_create(&(slc_jobs_desc){.thread_count = 3}, &jobs));
    slc_world *world = new_world((slc_world_desc){.jobs = jobs});
    uint32_t kept = 0;
    for (uint32_t step = 0; step < 10; step++) {
        rng random = {4};
        for (uint32_t i = 0; i < MANY; i++) {
            const uint32_t row = i / ROW % ROW, layer = i / ROW / ROW;
            const slc_vec3 start = rng_vector(&random, -0.03f, 0.03f);
            const float way =
                rng_float(&random, -0.001f, 0.001f) * (float)(i % 200 ? step : 9 * step);
            descs[i].bounds = cube_at((float)(i % ROW) * 1.02f + start.x + way,
                                      (float)row * 1.02f + start.y, (float)layer * 1.02f + start.z);
        }
        const slc_bounds_batch moves = {bodies, MANY, &descs[0].bounds,
                                        .bounds_stride = sizeof *descs};
        assert_ok(step ? slc_bodies_stage_bounds(world, &moves)
                       : slc_bodies_add(world, descs, MANY, 0, bodies));
        assert_ok(slc_world_step(world));
        kept += world->engine->step.search.round == SEARCH_ESCAPED;
        slc_world *fresh = new_world((slc_world_desc){0});
        assert_ok(slc_bodies_add(fresh, descs, MANY, 0, NULL));
        assert_ok(slc_world_step(fresh));
        const slc_pair_list found = slc_world_get_pairs(world), right = slc_world_get_pairs(fresh);
        cr_assert(found.count == right.count);
        cr_assert(memcmp(found.items, right.items, right.count * sizeof *right.items) == 0);
        slc_world_destroy(fresh);
    }
    cr_assert(kept >= 4, "%u", kept);
    slc_world_destroy(world);
    slc_jobs_release(jobs);
}
