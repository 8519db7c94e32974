/* Staging: a branch-free pass that checks a whole batch, then plain stores into the registry's
 * pages. Only a batch that fails the first pass is read again, to name what is wrong with it. */
#include "base/simd.h"
#include "base/validate.h"
#include "engine/engine.h"

typedef struct column {
    const char *first;
    size_t stride;
} column;

static column column_of(const void *first, size_t stride, size_t size) {
    return (column){first, stride ? stride : size};
}

SLC_INLINE const char *element(column from, uint32_t index) {
    return from.first + index * from.stride;
}

/* A pose batch has positions and perhaps rotations, and a bounds batch has bounds. */
typedef struct staging {
    const slc_registry *registry;
    uint32_t count;
    bool shaped;
    column bodies, places, rotations, displacements;
} staging;

SLC_INLINE slc_body body_at(column bodies, uint32_t index) {
    slc_body body;
    memcpy(&body, element(bodies, index), sizeof body);
    return body;
}

SLC_INLINE slc_vec3 vector_at(column vectors, uint32_t index) {
    slc_vec3 vector;
    memcpy(&vector, element(vectors, index), sizeof vector);
    return vector;
}

SLC_INLINE slc_quat rotation_at(column rotations, uint32_t index) {
    slc_quat rotation;
    memcpy(&rotation, element(rotations, index), sizeof rotation);
    return rotation;
}

/* ---- Checking ---- */

static bool bodies_are_valid(const staging *batch) {
    const uint32_t slot_count = registry_slot_count(batch->registry);
    const uint64_t status = STATE_RESERVED | (batch->shaped ? STATE_SHAPED : 0) | SLOT_LIVE;
    uint64_t wrong = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        const slc_body body = body_at(batch->bodies, i);
        /* Slot 0 is always vacant. */
        const uint32_t slot = (uint32_t)body.id < slot_count ? (uint32_t)body.id : 0;
        wrong |= (registry_state(batch->registry, slot) | STATE_RESERVED) ^
                 ((uint64_t)handle_generation(body) << STATE_GENERATION_SHIFT | status);
    }
    return wrong == 0;
}

/* -limit <= min <= max <= limit, which a NaN fails. The two loads overlap: the first starts with
 * the min and the second ends with the max. */
static bool bounds_are_valid(column bounds, uint32_t count) {
    const f4 limit = f4_splat(SLC_MAX_COORDINATE), minus_limit = f4_splat(-SLC_MAX_COORDINATE);
    u4 valid = u4_splat(UINT32_MAX);
    for (uint32_t i = 0; i < count; i++) {
        const f4 low = f4_load(element(bounds, i));
        const f4 high =
            f4_from_bits(u4_last_three(u4_load(element(bounds, i) + 2 * sizeof(float))));
        valid = u4_and(u4_and(valid, f4_less_equal(low, high)),
                       u4_and(f4_less_equal(minus_limit, low), f4_less_equal(high, limit)));
    }
    return (u4_mask(valid) & 7) == 7;
}

static bool vectors_are_valid(column vectors, uint32_t count) {
    bool valid = true;
    for (uint32_t i = 0; vectors.first && i < count; i++) {
        valid &= vector_is_valid(vector_at(vectors, i));
    }
    return valid;
}

static bool rotations_are_valid(column rotations, uint32_t count) {
    bool valid = true;
    for (uint32_t i = 0; rotations.first && i < count; i++) {
        valid &= rotation_is_valid(rotation_at(rotations, i));
    }
    return valid;
}

static bool is_valid(const staging *batch) {
    return bodies_are_valid(batch) &&
           (batch->shaped ? vectors_are_valid : bounds_are_valid)(batch->places, batch->count) &&
           rotations_are_valid(batch->rotations, batch->count) &&
           vectors_are_valid(batch->displacements, batch->count);
}

static slc_result check_element(const staging *batch, uint32_t i) {
    SLC_TRY(slc_registry_find_placed(batch->registry, body_at(batch->bodies, i), "bodies",
                                     batch->shaped));
    if (batch->shaped) {
        SLC_TRY(slc_validate_vector(vector_at(batch->places, i), "positions"));
    } else {
        slc_bounds bounds;
        memcpy(&bounds, element(batch->places, i), sizeof bounds);
        SLC_TRY(slc_validate_bounds(&bounds, "bounds"));
    }
    if (batch->rotations.first) {
        SLC_TRY(slc_validate_rotation(rotation_at(batch->rotations, i), "rotations"));
    }
    if (batch->displacements.first) {
        SLC_TRY(slc_validate_vector(vector_at(batch->displacements, i), "displacements"));
    }
    return result_ok();
}

/* With no element at fault, a body was only promised: a step has begun. */
static slc_result name_fault(const staging *batch) {
    for (uint32_t i = 0; i < batch->count; i++) {
        SLC_TRY(result_at(check_element(batch, i), i));
    }
    return result_during_step();
}

/* ---- Storing ---- */

/* A body that had a displacement changes even if it stays where it is. */
SLC_INLINE void note_moved(slc_page *page, uint32_t index, bool differs) {
    uint8_t staged = (uint8_t)differs | (uint8_t)(page->staged[index] != 0);
    page->staged[index] = staged;
    page_note_staged(page, staged);
}

static void store_bounds(const staging *batch) {
    const slc_registry *registry = batch->registry;
    const column bodies = batch->bodies, places = batch->places;
    for (uint32_t i = 0, count = batch->count; i < count; i++) {
        const uint32_t slot = (uint32_t)body_at(bodies, i).id;
        slc_page *page = registry_page(registry, slot);
        char *box = (char *)&page->boxes[page_index(slot)];
        const u4 low = u4_load(element(places, i));
        const u4 high = u4_load(element(places, i) + 2 * sizeof(float));
        const u4 same =
            u4_and(u4_equal(low, u4_load(box)), u4_equal(high, u4_load(box + 2 * sizeof(float))));
        u4_store(box, low);
        u4_store(box + 2 * sizeof(float), high);
        note_moved(page, page_index(slot), u4_mask(same) != 0xF);
    }
}

static void store_poses(const staging *batch) {
    const slc_registry *registry = batch->registry;
    const column bodies = batch->bodies, places = batch->places, rotations = batch->rotations;
    for (uint32_t i = 0, count = batch->count; i < count; i++) {
        const uint32_t slot = (uint32_t)body_at(bodies, i).id;
        slc_page *page = registry_page(registry, slot);
        slc_pose *pose = &page_extras(page)->placements[page_index(slot)].pose;
        bool same = same_bits(&pose->position, element(places, i), sizeof pose->position);
        memcpy(&pose->position, element(places, i), sizeof pose->position);
        if (rotations.first) {
            const slc_quat rotation = quat_or_identity(rotation_at(rotations, i));
            same &= same_bits(&pose->rotation, &rotation, sizeof rotation);
            pose->rotation = rotation;
        }
        note_moved(page, page_index(slot), !same);
    }
}

static bool make_room_for_displacements(const staging *batch) {
    for (uint32_t i = 0; batch->displacements.first && i < batch->count; i++) {
        if (!slc_registry_need_extras(batch->registry, (uint32_t)body_at(batch->bodies, i).id)) {
            return false;
        }
    }
    return true;
}

/* Follows the store of the places. A body named twice takes its later displacement too. */
static void store_displacements(const staging *batch) {
    for (uint32_t i = 0; batch->displacements.first && i < batch->count; i++) {
        const uint32_t slot = (uint32_t)body_at(batch->bodies, i).id, index = page_index(slot);
        const slc_vec3 displacement = vector_at(batch->displacements, i);
        slc_page *page = registry_page(batch->registry, slot);
        if (v3_is_zero(displacement)) {
            page->staged[index] &= STAGED_MOVED;
            continue;
        }
        page_extras(page)->displacements[index] = displacement;
        if (!batch->shaped) {
            page_extras(page)->placements[index].bounds = page->boxes[index];
        }
        page->staged[index] = STAGED_MOVED | STAGED_STRETCHED;
        page_note_staged(page, STAGED_MOVED | STAGED_STRETCHED);
    }
}

static slc_result check_and_store(const staging *batch) {
    if (!is_valid(batch)) {
        return name_fault(batch);
    }
    if (!make_room_for_displacements(batch)) {
        return result_out_of_memory();
    }
    (batch->shaped ? store_poses : store_bounds)(batch);
    store_displacements(batch);
    return result_ok();
}

static slc_result stage(slc_engine *engine, staging batch, const char *places_name) {
    if (gate_is_stepping(&engine->gate)) {
        return result_during_step();
    }
    if (batch.count > 0 && (!batch.bodies.first || !batch.places.first)) {
        return result_null(batch.bodies.first ? places_name : "bodies");
    }
    batch.registry = &engine->registry;
    float_mode host = float_mode_enter();
    slc_result result = check_and_store(&batch);
    float_mode_leave(host);
    return result;
}

slc_result slc_bodies_stage_poses(slc_world *world, const slc_pose_batch *batch) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(batch);
    const staging poses = {
        .count = batch->count,
        .shaped = true,
        .bodies = column_of(batch->bodies, batch->body_stride, sizeof(slc_body)),
        .places = column_of(batch->positions, batch->position_stride, sizeof(slc_position)),
        .rotations = column_of(batch->rotations, batch->rotation_stride, sizeof(slc_quat)),
        .displacements =
            column_of(batch->displacements, batch->displacement_stride, sizeof(slc_vec3))};
    return stage(world->engine, poses, "positions");
}

slc_result slc_bodies_stage_bounds(slc_world *world, const slc_bounds_batch *batch) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(batch);
    const staging bounds = {
        .count = batch->count,
        .bodies = column_of(batch->bodies, batch->body_stride, sizeof(slc_body)),
        .places = column_of(batch->bounds, batch->bounds_stride, sizeof(slc_bounds)),
        .displacements =
            column_of(batch->displacements, batch->displacement_stride, sizeof(slc_vec3))};
    return stage(world->engine, bounds, "bounds");
}

slc_vec3 slc_engine_get_displacement(const slc_engine *engine, uint32_t slot) {
    return page_extras(registry_page(&engine->registry, slot))->displacements[page_index(slot)];
}
