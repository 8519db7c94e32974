/* Hands a step's unpacked writes to the world, in bulk where a host could. */
#include "engine/bodies/body_desc.h"
#include "engine/engine.h"
#include "engine/record/replay_state.h"

/* The rules with those moves of the map whose layers they have. */
static slc_result apply_map(slc_replay *replay, slc_rules **rules) {
    slc_layer_tree *moves = NULL;
    if (!array_reserve(&replay->heap, moves, array_length(replay->map))) {
        return result_out_of_memory();
    }
    for (uint32_t i = 0, tree; i < array_length(replay->map); i++) {
        if (!slc_failed(slc_rules_get_tree(*rules, replay->map[i].layer, &tree))) {
            array_put(moves, replay->map[i]);
        }
    }
    slc_rules *mapped;
    slc_result result = slc_rules_create_remapped(*rules, moves, array_length(moves), &mapped);
    array_free(&replay->heap, moves);
    SLC_TRY(result);
    slc_rules_release(*rules);
    *rules = mapped;
    return result_ok();
}

/* Mask rules take any layer. */
static slc_result set_open_rules(slc_replay *replay) {
    slc_rules *open;
    SLC_TRY(
        slc_rules_create_mask(&(slc_mask_rules_desc){.allocator = replay->heap.allocator}, &open));
    slc_result result = slc_world_set_rules(replay->world, open);
    slc_rules_release(open);
    return result;
}

/* A body's entry is followed by all the exclusions that it still has. The public calls would also
 * refilter its partners, which the captured step may have left alone. */
static slc_result exclude(const slc_replay *replay, slot_pair slots) {
    slc_engine *engine = replay->world->engine;
    if (!replay->bodies[slots.a].id || !replay->bodies[slots.b].id || slots.a == slots.b) {
        return result_bad_capture("has an exclusion that is not between two bodies");
    }
    if (!slc_exclusions_reserve(&engine->store.exclusions, &engine->heaps[HEAP_BODIES], 1,
                                max_u32(slots.a, slots.b))) {
        return result_out_of_memory();
    }
    slc_exclusions_add(&engine->store.exclusions, slots.a, slots.b);
    return result_ok();
}

static slc_result change_bodies(slc_replay *replay) {
    for (uint32_t i = 0; i < array_length(replay->writes.changes); i++) {
        const replayed_body *change = &replay->writes.changes[i];
        slc_body_desc old;
        SLC_TRY(slc_body_get(replay->world, change->body, &old));
        uint32_t fields = FIELDS_ALL & ~(old.shape == change->desc.shape ? SLC_FIELD_SHAPE : 0u);
        uint32_t on = change->desc.flags & ~old.flags, off = old.flags & ~change->desc.flags;
        SLC_TRY(slc_body_change(replay->world, change->body, fields, &change->desc));
        if (on) {
            SLC_TRY(slc_body_set_flags(replay->world, change->body, on, true));
        }
        if (off) {
            SLC_TRY(slc_body_set_flags(replay->world, change->body, off, false));
        }
        slc_exclusions_drop_slot(&replay->world->engine->store.exclusions,
                                 slc_body_get_slot(change->body));
    }
    return result_ok();
}

/* New rules refuse a body whose old layer they lack, and the old rules its new one. */
static slc_result change_rules_and_bodies(slc_replay *replay) {
    slc_rules **rules = &replay->writes.rules;
    if (!*rules) {
        return change_bodies(replay);
    }
    if (replay->map) {
        SLC_TRY(apply_map(replay, rules));
    }
    slc_result result = slc_world_set_rules(replay->world, *rules);
    if (result.code != SLC_ERROR_OUT_OF_RANGE) {
        return slc_failed(result) ? result : change_bodies(replay);
    }
    SLC_TRY(set_open_rules(replay));
    SLC_TRY(change_bodies(replay));
    return slc_world_set_rules(replay->world, *rules);
}

static slc_result add_bodies(slc_world *world, const replayed_body *adds) {
    for (uint32_t i = 0; i < array_length(adds); i++) {
        SLC_TRY(slc_slots_prepare_handle(&world->engine->store.slots, adds[i].body));
    }
    return array_length(adds)
               ? slc_bodies_add(world, &adds->desc, array_length(adds), sizeof *adds, NULL)
               : result_ok();
}

static slc_result stage(slc_world *world, const replayed_move *moves) {
    const size_t stride = sizeof *moves;
    const captured_place *place = &moves->place;
    const void *displacements = place->kind & PLACE_STRETCHED ? &place->displacement : NULL;
    if (place->kind & PLACE_POSE) {
        return slc_bodies_stage_poses(world, &(slc_pose_batch){.bodies = &moves->body,
                                                               .count = array_length(moves),
                                                               .positions = &place->pose.position,
                                                               .rotations = &place->pose.rotation,
                                                               .displacements = displacements,
                                                               .body_stride = stride,
                                                               .position_stride = stride,
                                                               .rotation_stride = stride,
                                                               .displacement_stride = stride});
    }
    return slc_bodies_stage_bounds(world, &(slc_bounds_batch){.bodies = &moves->body,
                                                              .count = array_length(moves),
                                                              .bounds = &place->bounds,
                                                              .displacements = displacements,
                                                              .body_stride = stride,
                                                              .bounds_stride = stride,
                                                              .displacement_stride = stride});
}

/* A body that moved before the shift is still at its old place here, which may be out of range
 * afterwards. Its new place is staged later, so until then it can wait at the origin. */
static slc_result shift_origin(slc_replay *replay, slc_position offset) {
    slc_world *world = replay->world;
    const slc_result result = slc_world_shift_origin(world, offset);
    if (result.code != SLC_ERROR_OUT_OF_RANGE) {
        return result;
    }
    for (uint32_t kind = 0; kind < PLACE_KINDS; kind++) {
        for (uint32_t i = 0; i < array_length(replay->writes.moves[kind]); i++) {
            const slc_body body = replay->writes.moves[kind][i].body;
            slc_body_desc now;
            if (!slc_failed(slc_body_get(world, body, &now))) {
                SLC_TRY(now.shape ? slc_body_set_pose(world, body, &(slc_pose){0})
                                  : slc_body_set_bounds(world, body, &(slc_bounds){0}));
            }
        }
    }
    return slc_world_shift_origin(world, offset);
}

/* No call of the host's can say these things, so they go straight into the engine. */
static void take_history(const slc_replay *replay, replayed_history history) {
    slc_engine *engine = replay->world->engine;
    if (replay->bodies[history.slot].id) {
        store_mark(&engine->store, history.slot,
                   (history.happened & HISTORY_MOVED ? CHANGE_MOVED : 0u) |
                       (history.happened & HISTORY_RESHAPED ? CHANGE_SHAPE | CHANGE_REFILTER : 0u) |
                       (history.happened & HISTORY_EDITED ? CHANGE_EDITED | CHANGE_REFILTER : 0u));
    }
    if (history.happened & HISTORY_DEPARTED && history.slot < slots_count(&engine->store.slots)) {
        slot_page(&engine->store.slots, history.slot)
            ->departed_user_data[page_index(history.slot)] = history.departed_user_data;
    }
}

slc_result slc_replay_apply(slc_replay *replay, const captured_step *step) {
    slc_world *world = replay->world;
    replayed_writes *writes = &replay->writes;
    /* The shift may have come before the capture began. */
    world->engine->store.was_shifted |= (step->flags & STEP_SHIFTED) != 0;
    if (array_length(writes->removals)) {
        SLC_TRY(slc_bodies_remove(world, writes->removals, array_length(writes->removals), 0));
    }
    for (uint32_t i = 0; i < array_length(writes->shifts); i++) {
        SLC_TRY(shift_origin(replay, writes->shifts[i]));
    }
    SLC_TRY(change_rules_and_bodies(replay));
    SLC_TRY(add_bodies(world, writes->adds));
    for (uint32_t i = 0; i < array_length(writes->exclusions); i++) {
        SLC_TRY(exclude(replay, writes->exclusions[i]));
    }
    for (uint32_t kind = 0; kind < PLACE_KINDS; kind++) {
        if (array_length(writes->moves[kind])) {
            SLC_TRY(stage(world, writes->moves[kind]));
        }
    }
    for (uint32_t i = 0; i < array_length(writes->histories); i++) {
        take_history(replay, writes->histories[i]);
    }
    slc_replay_clear_writes(writes);
    return result_ok();
}

void slc_replay_clear_writes(replayed_writes *writes) {
    for (uint32_t kind = 0; kind < PLACE_KINDS; kind++) {
        array_clear(writes->moves[kind]);
    }
    array_clear(writes->histories);
    array_clear(writes->removals);
    array_clear(writes->shifts);
    array_clear(writes->changes);
    array_clear(writes->adds);
    array_clear(writes->exclusions);
    slc_rules_release(writes->rules);
    writes->rules = NULL;
}
