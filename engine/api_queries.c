/* The public calls that read the world through a view: queries, and reading bodies back. */
#include "base/validate.h"
#include "engine/bodies/body_desc.h"
#include "engine/engine.h"

slc_result slc_world_query(const slc_world *world, const slc_query *query,
                           slc_query_result *result) {
    SLC_REQUIRE(world);
    const slc_view view = slc_view_open(&world->engine->store);
    const slc_result outcome = slc_query_one(&world->engine->queries, &view, query, result);
    slc_view_close(&view);
    query_log *log = observers_query_log(world->engine->observers);
    if (log && !slc_failed(outcome)) {
        slc_query_log_append(log, query, result);
    }
    return outcome;
}

slc_result slc_world_query_batch(const slc_world *world, const slc_query *queries, uint32_t count,
                                 size_t stride, slc_query_result *results) {
    SLC_REQUIRE(world);
    const slc_view view = slc_view_open(&world->engine->store);
    const slc_result outcome =
        slc_query_many(&world->engine->queries, &view, queries, count, stride, results);
    slc_view_close(&view);
    query_log *log = observers_query_log(world->engine->observers);
    for (uint32_t i = 0; log && !slc_failed(outcome) && i < count; i++) {
        slc_query_log_append(log, strided_at(queries, stride, sizeof *queries, i), &results[i]);
    }
    return outcome;
}

bool slc_body_is_valid(const slc_world *world, slc_body body) {
    if (!world) {
        return false;
    }
    slc_view view = slc_view_open(&world->engine->store);
    slc_body_ref ref;
    bool valid = !slc_failed(slc_view_find(&view, body, "body", &ref));
    slc_view_close(&view);
    return valid;
}

static slc_body_desc describe(const slc_view *view, slc_body_ref ref) {
    const slc_body_record record = slc_view_get_record(view, ref);
    slc_body_desc desc = slc_record_describe(&record);
    float_mode host = float_mode_enter();
    desc.bounds = slc_view_get_bounds(view, ref);
    float_mode_leave(host);
    desc.slot = ref.slot;
    if (record.shape) {
        desc.position = ref_pose(view, ref)->position;
        desc.rotation = ref_pose(view, ref)->rotation;
    }
    return desc;
}

slc_result slc_body_get(const slc_world *world, slc_body body, slc_body_desc *desc) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(desc);
    slc_view view = slc_view_open(&world->engine->store);
    slc_body_ref ref;
    slc_result result = slc_view_find(&view, body, "body", &ref);
    if (!slc_failed(result)) {
        *desc = describe(&view, ref);
    }
    slc_view_close(&view);
    return result;
}

uint32_t slc_world_get_bodies(const slc_world *world, slc_body *bodies, uint32_t capacity) {
    if (!world) {
        return 0;
    }
    slc_view view = slc_view_open(&world->engine->store);
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < view_slot_count(&view); slot++) {
        uint32_t generation = ref_generation(&view, view_ref(&view, slot));
        if (generation && bodies && count < capacity) {
            bodies[count] = handle_of(slot, generation);
        }
        count += generation != 0;
    }
    slc_view_close(&view);
    return count;
}
