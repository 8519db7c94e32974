/* Snapshots without the scenery, among the model's random calls. The model says in plain terms what
 * a restore leaves, and brute force then judges every query, pair and event. */
#include "base/position.h"
#include "tests/support/effort.h"
#include "tests/support/world_model.h"

#include <stdlib.h>

TestSuite(moving_model, .timeout = 600);

#define SNAPSHOTS 3u
#define SLOTS 600u /* more than these worlds come to use */

typedef struct past {
    slc_snapshot *snapshot;
    bool is_current; /* no whole snapshot has been restored since */
    model_state state;
    bool moving[SLOTS];
    uint64_t highest[SLOTS];
    double origin[3];
} past;

typedef struct rollback {
    model *m;
    past pasts[SNAPSHOTS];
    bool has_saved;
    bool moving[SLOTS];
    uint64_t highest[SLOTS]; /* the id of the latest moving body that each slot has had */
    /* Scenery that was set moving, as it was then. */
    model_body woken[SLOTS];
    double woken_origins[SLOTS][3];
    uint8_t woken_exclusions[SLOTS][SLOTS];
    slc_body woken_partners[SLOTS][SLOTS];
    uint32_t restores, scenery_kept, scenery_put_back;
} rollback;

static model_body as_of_now(const rollback *r, model_body body, const double then[3]) {
    double now[3];
    assert_ok(slc_world_get_origin(r->m->world, now));
    const slc_vec3 back = {(float)(then[0] - now[0]), (float)(then[1] - now[1]),
                           (float)(then[2] - now[2])};
    body.seen = bounds_translate(body.seen, back);
    body.staged = bounds_translate(body.staged, back);
    return body;
}

static void note_waking(rollback *r, uint32_t slot, const model_body *before) {
    r->woken[slot] = *before;
    assert_ok(slc_world_get_origin(r->m->world, r->woken_origins[slot]));
    for (uint32_t other = 0; other < SLOTS; other++) {
        r->woken_exclusions[slot][other] = r->moving[other] ? 0 : r->m->now.exclusions[slot][other];
        r->woken_partners[slot][other] = r->m->now.bodies[other].handle;
    }
}

/* One of the model's own acts, and what it did to the scenery. */
static void act(rollback *r) {
    model *m = r->m;
    static model_body before[SLOTS];
    memcpy(before, m->now.bodies, sizeof before);
    const uint32_t restores = m->restores;
    model_act(m);
    if (m->restores != restores) {
        r->has_saved = false;
        memset(r->woken, 0, sizeof r->woken);
        memset(r->highest, 0, sizeof r->highest);
        for (uint32_t i = 0; i < SNAPSHOTS; i++) {
            r->pasts[i].is_current = false;
        }
    }
    for (uint32_t slot = 1; slot < SLOTS; slot++) {
        const model_body *body = &m->now.bodies[slot];
        const bool is_same = body->handle.id == before[slot].handle.id;
        const bool moves = body->handle.id && body->desc.motion != SLC_MOTION_STATIC;
        if (r->has_saved && is_same && moves && !r->moving[slot]) {
            note_waking(r, slot, &before[slot]);
        }
        if (!is_same && before[slot].handle.id && !r->moving[slot]) {
            r->woken[slot].handle.id = 0;
        }
        r->moving[slot] = moves || (r->has_saved && is_same && r->moving[slot]);
        r->highest[slot] = r->has_saved && r->moving[slot] ? body->handle.id : r->highest[slot];
    }
    cr_assert_eq(m->now.bodies[SLOTS].handle.id, 0);
}

static void save(rollback *r, past *to) {
    const slc_save_desc desc = {.skip_static = true};
    while (!model_accepts(r->m, slc_world_save_with(r->m->world, &desc, &to->snapshot))) {
    }
    to->state = r->m->now;
    memcpy(to->moving, r->moving, sizeof to->moving);
    for (uint32_t slot = 1; slot < SLOTS; slot++) {
        r->highest[slot] = r->moving[slot] ? r->m->now.bodies[slot].handle.id : r->highest[slot];
    }
    memcpy(to->highest, r->highest, sizeof to->highest);
    assert_ok(slc_world_get_origin(r->m->world, to->origin));
    to->is_current = r->has_saved = true;
}

/* Whether the slot's woken body was still scenery at the save, or had not been added. */
static bool woke_since(const rollback *r, const past *from, uint32_t slot) {
    const uint64_t id = r->woken[slot].handle.id;
    return id && !from->moving[slot] && from->highest[slot] < id;
}

static void restore_exclusions(rollback *r, const past *from, const bool *put_back) {
    model_state *now = &r->m->now;
    for (uint32_t a = 1; a < SLOTS; a++) {
        for (uint32_t b = 1; b < a; b++) {
            const slc_body body_a = now->bodies[a].handle, body_b = now->bodies[b].handle;
            uint8_t count = body_a.id && body_b.id ? now->exclusions[a][b] : 0;
            if (from->moving[a] || from->moving[b]) {
                const bool are_same = body_a.id == from->state.bodies[a].handle.id &&
                                      body_b.id == from->state.bodies[b].handle.id;
                count = are_same ? from->state.exclusions[a][b] : 0;
            } else if (put_back[a] || put_back[b]) {
                const bool a_knows = put_back[a] && r->woken_partners[a][b].id == body_b.id;
                const bool b_knows = put_back[b] && r->woken_partners[b][a].id == body_a.id;
                count = (uint8_t)max_u32(a_knows ? r->woken_exclusions[a][b] : 0,
                                         b_knows ? r->woken_exclusions[b][a] : 0);
            }
            now->exclusions[a][b] = now->exclusions[b][a] = count;
        }
    }
}

static void restore(rollback *r, const past *from) {
    model *m = r->m;
    const slc_result result = slc_world_restore(m->world, from->snapshot);
    if (!from->is_current) {
        cr_assert_eq(result.code, SLC_ERROR_WRONG_STATE);
    }
    if (!from->is_current || !model_accepts(m, result)) {
        return;
    }
    for (uint32_t slot = 1; slot < SLOTS; slot++) {
        if (from->moving[slot] && m->now.bodies[slot].handle.id && !r->moving[slot]) {
            cr_assert_leq(m->now.bodies[slot].handle.id, from->state.bodies[slot].handle.id);
            note_waking(r, slot, &m->now.bodies[slot]);
        }
    }
    bool put_back[SLOTS] = {0};
    m->now.body_count = 0;
    for (uint32_t slot = 1; slot < SLOTS; slot++) {
        model_body *body = &m->now.bodies[slot];
        const model_body *saved = &from->state.bodies[slot];
        if (from->moving[slot]) {
            *body = as_of_now(r, *saved, from->origin);
        } else if (body->handle.id && !r->moving[slot]) {
            r->scenery_kept += body->handle.id != saved->handle.id;
        } else if (woke_since(r, from, slot)) {
            *body = as_of_now(r, r->woken[slot], r->woken_origins[slot]);
            put_back[slot] = true;
            r->scenery_put_back++;
        } else {
            *body = (model_body){0};
        }
        r->moving[slot] = from->moving[slot];
        r->highest[slot] = from->highest[slot];
        m->now.body_count += body->handle.id != 0;
        m->now.stepped[slot] = from->state.stepped[slot];
        m->now.last_user_data[slot] = saved->handle.id == from->state.stepped[slot].id
                                          ? saved->desc.user_data
                                          : from->state.last_user_data[slot];
    }
    restore_exclusions(r, from, put_back);
    memcpy(m->now.paired, from->state.paired, sizeof m->now.paired);
    r->restores++;
    model_check_queries(m);
}

static void check_queries_into_the_past(rollback *r, const past *from) {
    slc_body found[SLOTS];
    const aabb box = bounds_translate(bounds_rounded(rng_bounds(&r->m->random, 5, 8)), v3_splat(5));
    slc_query_result result = {.bodies = found, .capacity = SLOTS};
    const slc_query query = {SLC_QUERY_BOUNDS_BOX, .bounds = bounds_in_world(box, MODEL_ORIGIN)};
    assert_ok(slc_snapshot_query(from->snapshot, &query, &result));
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < SLOTS; slot++) {
        const model_body *body = &from->state.bodies[slot];
        if (from->moving[slot] && !(body->desc.flags & SLC_BODY_DISABLED) &&
            bounds_overlap(body->seen, box)) {
            cr_assert_lt(count, result.count);
            cr_assert_eq(found[count++].id, body->handle.id);
        }
    }
    cr_assert_eq(count, result.count);
}

typedef struct tally {
    uint64_t allocations;
    uint32_t restores, scenery_kept, scenery_put_back, refusals;
} tally;

static void play(model_desc desc, uint32_t acts, tally *total) {
    rollback *r = calloc(1, sizeof *r);
    cr_assert(r);
    model *m = r->m = model_create(desc);
    rng choices = {desc.seed};
    for (uint32_t i = 0; i < acts; i++) {
        past *chosen = &r->pasts[rng_below(&choices, SNAPSHOTS)];
        const uint32_t choice = rng_below(&choices, 24);
        if (choice == 0) {
            save(r, chosen);
        } else if (choice == 1 && chosen->snapshot) {
            restore(r, chosen);
        } else if (choice == 2 && chosen->snapshot) {
            check_queries_into_the_past(r, chosen);
        } else {
            /* Most whole restores are kept from happening, since each outdates the others. */
            if (rng_below(&choices, 8) == 0) {
                slc_snapshot_destroy(m->snapshot);
                m->snapshot = NULL;
            }
            act(r);
        }
    }
    for (uint32_t i = 0; i < SNAPSHOTS; i++) {
        slc_snapshot_destroy(r->pasts[i].snapshot);
    }
    total->allocations += m->counter.calls;
    total->refusals += m->refusals;
    total->restores += r->restores;
    total->scenery_kept += r->scenery_kept;
    total->scenery_put_back += r->scenery_put_back;
    model_destroy(m);
    free(r);
}

Test(moving_model, restores_among_random_calls_match_brute_force) {
    tally total = {0};
    for (uint32_t seed = 0; seed < effort(12); seed++) {
        play((model_desc){seed, (model_route)(seed % MODEL_ROUTES), 4, 50, .threads = 1}, 900,
             &total);
    }
    cr_assert_gt(total.restores, 30);
    cr_assert_gt(total.scenery_kept, 0);
    cr_assert_gt(total.scenery_put_back, 0);
}

Test(moving_model, each_allocation_fails_in_turn_and_the_world_carries_on) {
    model_desc desc = {3, BY_TABLE, 4, 40, .threads = 1};
    tally clean = {0}, failing = {0};
    play(desc, 300, &clean);
    cr_assert_gt(clean.restores, 0);
    for (desc.fail_at = 1; desc.fail_at <= clean.allocations; desc.fail_at += 200 / effort(10)) {
        play(desc, 300, &failing);
    }
    cr_assert_gt(failing.refusals, 1);
}
