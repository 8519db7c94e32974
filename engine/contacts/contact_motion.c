/* Bounds how far any point of each changed body has moved since the last good step. Two solids that
 * were apart need no test until their bodies' motions add up to their clearance. */
#include "base/result.h"
#include "engine/contacts/contact_state.h"

#define BODIES_PER_TASK 2048u
/* What rounding can take from a motion: a share of it, and of the shape's reach when it turns. */
#define MOTION_PADDING 1.00001f
#define TURN_ROUNDING 1e-6f

/* Two unit quaternions that are d apart turn a point of the unit ball by at most 2d. That holds for
 * any lengths with d the distance between them over the shorter length, which is at least 0.99. */
SLC_INLINE float chord_between(slc_quat from, slc_quat to) {
    const slc_quat a = quat_or_identity(from), b = quat_or_identity(to);
    const float sign = copysignf(1, (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w));
    const slc_quat change = {b.x - sign * a.x, b.y - sign * a.y, b.z - sign * a.z,
                             b.w - sign * a.w};
    return 2.03f * sqrtf(quat_length_squared(change)) + TURN_ROUNDING;
}

SLC_INLINE float motion_of(const slc_shape *shape, const slc_pose *from, const slc_pose *to) {
    const float way = v3_length(position_offset(from->position, to->position));
    /* A sphere's or a capsule's radius is the same whichever way it is turned. */
    const slc_vec3 centre = v3_abs(shape->centre);
    const float reach = shape->reach - (shape->core <= CONVEX_HULL ? shape->radius : 0) +
                        (centre.x + centre.y + centre.z);
    const bool turned = !same_bits(&from->rotation, &to->rotation, sizeof to->rotation);
    return (way + (turned ? chord_between(from->rotation, to->rotation) * reach : 0)) *
           MOTION_PADDING;
}

typedef void changed_body_fn(slc_contact_stage *stage, const world_version *version, uint32_t slot);

SLC_INLINE void visit_changed_shapes(slc_contact_stage *stage, uint32_t share, uint32_t share_count,
                                     changed_body_fn *visit) {
    const slc_step_results *results = stage_results(stage);
    const slc_bounds_state *bounds = &stage->inputs.step->bounds;
    const index_range blocks =
        share_of(results->idle ? 0 : changed_block_count(bounds), share, share_count);
    for (uint32_t i = blocks.first; i < blocks.end; i++) {
        const uint32_t block = changed_block(bounds, i);
        for (uint64_t changed = bounds->marks[block].changed; changed; changed &= changed - 1) {
            const uint32_t slot = block * SLOT_BLOCK + lowest_bit(changed);
            if (version_flags(results->version)[slot] & BODY_SHAPED) {
                visit(stage, results->version, slot);
            }
        }
    }
}

/* After any other change its pairs start again, and its last pose may be another body's. */
SLC_INLINE void measure_body(slc_contact_stage *stage, const world_version *version,
                             uint32_t slot) {
    if (stage_results(stage)->changes[slot] == CHANGE_MOVED) {
        stage->motion[slot] =
            motion_of(version_shapes(version)[slot], &stage->last.last_poses[slot],
                      &version_placements(version)[slot].pose);
    }
}

SLC_INLINE void settle_body(slc_contact_stage *stage, const world_version *version, uint32_t slot) {
    stage->last.last_poses[slot] = version_placements(version)[slot].pose;
    stage->motion[slot] = 0;
}

void slc_motion_run(slc_contact_stage *stage, uint32_t task, uint32_t task_count) {
    visit_changed_shapes(stage, task, task_count, measure_body);
}

void slc_motion_settle(slc_contact_stage *stage, uint32_t share, uint32_t share_count) {
    visit_changed_shapes(stage, share, share_count, settle_body);
}

/* New items are zero. */
static bool extend(slc_heap *heap, void *array_address, size_t item_size, uint32_t count) {
    char *items;
    memcpy(&items, array_address, sizeof items);
    const uint32_t known = array_length(items);
    if (count <= known) {
        return true;
    }
    if (count > array_capacity(items) && !slc_array_grow(heap, array_address, item_size, count)) {
        return false;
    }
    memcpy(&items, array_address, sizeof items);
    memset(items + known * item_size, 0, (count - known) * item_size);
    array_set_length(items, count);
    return true;
}

slc_result slc_motion_plan(slc_contact_stage *stage, slc_phase_plan *plan) {
    const slc_step_state *step = stage->inputs.step;
    const world_version *version = step->results.version;
    stage->task_count = 0;
    stage->is_running = version->shaped_count > 0 || array_length(stage->last.states) > 0;
    if (!stage->is_running) {
        return result_ok();
    }
    slc_heap *heap = stage->inputs.heap;
    if (!extend(heap, &stage->motion, sizeof *stage->motion, version->slot_count) ||
        !extend(heap, &stage->last.last_poses, sizeof(slc_pose), version->slot_count)) {
        return result_out_of_memory();
    }
    const uint32_t tasks =
        tasks_for(step->counters.changed_bodies, BODIES_PER_TASK, stage->inputs.thread_count);
    if (step->counters.changed_bodies < BODIES_PER_TASK) {
        slc_motion_run(stage, 0, 1);
    } else {
        plan->task_count = tasks;
    }
    return result_ok();
}
