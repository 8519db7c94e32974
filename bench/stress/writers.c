/* The stress run's movers and streamers. */
#include "cli/fail.h"
#include "stress/model.h"

#include <sluice/shape.h>

/* A deferred write has applied once the next step to return has done so. */
void note_write(actor *a, slc_result result, operation what, uint32_t bodies, uint32_t *wait_for) {
    require(result);
    a->done[what] += bodies;
    if (result.code == SLC_DEFERRED) {
        a->done[DID_DEFER] += bodies;
        *wait_for = peek(&a->model->steps) + 1;
    }
}

bool act_as_mover(actor *a) {
    model *m = a->model;
    uint32_t k = a->number * WALKERS_A_THREAD + roll(a, WALKERS_A_THREAD);
    walker *w = &m->walkers[k];
    if (!has_applied(m, w->wait_for)) {
        return false;
    }
    uint32_t move = peek(&w->issued) + 1;
    post(&w->applied, move - 1);
    if (roll(a, 64) == 0) {
        slc_body_desc desc = {.layer = roll(a, 2) ? LAYER_MOVING : LAYER_DEBRIS};
        note_write(a, slc_body_change(m->world, w->body, SLC_FIELD_LAYER, &desc), DID_CHANGE, 1,
                   &w->wait_for);
    }
    slc_bounds bounds = walker_bounds(m, k, move);
    post(&w->issued, move);
    note_write(a, slc_body_set_bounds(m->world, w->body, &bounds), DID_MOVE, 1, &w->wait_for);
    if (has_applied(m, w->wait_for)) {
        post(&w->applied, move);
    }
    return true;
}

static void prepare_and_commit(actor *a, chunk *c, const slc_body_desc *descs) {
    slc_world *world = a->model->world;
    slc_chunk *prepared;
    if (roll(a, 4) == 0) {
        require(slc_chunk_prepare(world, descs, CHUNK_SIZE, 0, c->bodies, &prepared));
        slc_chunk_abort(prepared);
        a->done[DID_ABORT]++;
        if (slc_body_is_valid(world, c->bodies[0])) {
            fail(EXIT_RUN_FAILED, "wrong answer: a handle of an aborted chunk is valid");
        }
    }
    require(slc_chunk_prepare(world, descs, CHUNK_SIZE, 0, c->bodies, &prepared));
    note_write(a, slc_chunk_commit(prepared), DID_ADD, CHUNK_SIZE, &c->wait_for);
    a->done[DID_COMMIT]++;
}

/* The bodies hold the only references to their shape, so removing them frees it under queries. */
static void add_chunk(actor *a, uint32_t k, uint32_t generation) {
    model *m = a->model;
    chunk *c = &m->chunks[k];
    slc_shape *shape = member_shape_create((uint32_t)mix(chunk_tag(k, generation)));
    slc_body_desc descs[CHUNK_SIZE];
    for (uint32_t member = 0; member < CHUNK_SIZE; member++) {
        descs[member] = (slc_body_desc){.shape = shape,
                                        .position = chunk_centre(m, k, generation, member),
                                        .layer = k % 2 ? LAYER_MOVING : LAYER_STATIC,
                                        .motion = k % 2 ? SLC_MOTION_DYNAMIC : SLC_MOTION_STATIC,
                                        .user_data = chunk_tag(k, generation)};
    }
    if (method_of(generation) == CHUNK_PREPARED) {
        prepare_and_commit(a, c, descs);
    } else if (method_of(generation) == CHUNK_IN_BULK) {
        note_write(a, slc_bodies_add(m->world, descs, CHUNK_SIZE, 0, c->bodies), DID_ADD,
                   CHUNK_SIZE, &c->wait_for);
    } else {
        for (uint32_t member = 0; member < CHUNK_SIZE; member++) {
            note_write(a, slc_body_add(m->world, &descs[member], &c->bodies[member]), DID_ADD, 1,
                       &c->wait_for);
        }
    }
    slc_shape_release(shape);
}

static void remove_chunk(actor *a, chunk *c, uint32_t generation) {
    slc_world *world = a->model->world;
    if (method_of(generation) != CHUNK_SINGLY) {
        note_write(a, slc_bodies_remove(world, c->bodies, CHUNK_SIZE, 0), DID_REMOVE, CHUNK_SIZE,
                   &c->wait_for);
        return;
    }
    for (uint32_t member = 0; member < CHUNK_SIZE; member++) {
        note_write(a, slc_body_remove(world, c->bodies[member]), DID_REMOVE, 1, &c->wait_for);
    }
}

static void check_handles(const model *m, const chunk *c, bool valid) {
    for (uint32_t member = 0; member < CHUNK_SIZE; member++) {
        if (slc_body_is_valid(m->world, c->bodies[member]) != valid) {
            fail(EXIT_RUN_FAILED, "wrong answer: %s has applied, and is not seen",
                 valid ? "an add" : "a removal");
        }
    }
}

bool act_as_streamer(actor *a) {
    model *m = a->model;
    uint32_t k = a->number * CHUNKS_A_THREAD + roll(a, CHUNKS_A_THREAD);
    chunk *c = &m->chunks[k];
    if (!has_applied(m, c->wait_for)) {
        return false;
    }
    uint32_t phase = peek(&c->phase) + 1, generation = phase / CHUNK_STATES;
    post(&c->phase, phase);
    chunk_state state = (chunk_state)(phase % CHUNK_STATES);
    if (state == CHUNK_ARRIVING) {
        add_chunk(a, k, generation);
    } else if (state == CHUNK_LEAVING) {
        remove_chunk(a, c, generation);
    } else {
        check_handles(m, c, state == CHUNK_PRESENT);
    }
    return true;
}
