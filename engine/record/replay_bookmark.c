/* Bookmarks: a snapshot of a replay's world, with what the reader needs to go on from there. */
#include "engine/record/replay_state.h"

struct slc_bookmark {
    slc_heap heap;
    slc_snapshot *snapshot;
    uint64_t offset;
    slc_replay_state state;
    captured_object *objects; /* array, counted */
    slc_body *bodies;         /* array */
};

static void retain_objects(const captured_object *objects) {
    for (uint32_t i = 0; i < array_length(objects); i++) {
        slc_shape_retain(objects[i].shape);
        slc_group_table_retain(objects[i].table);
    }
}

void slc_bookmark_destroy(slc_bookmark *bookmark) {
    if (!bookmark) {
        return;
    }
    slc_heap *heap = &bookmark->heap;
    slc_snapshot_destroy(bookmark->snapshot);
    replay_release_objects(bookmark->objects);
    array_free(heap, bookmark->objects);
    array_free(heap, bookmark->bodies);
    slc_heap_release(heap, bookmark, sizeof *bookmark);
}

static slc_result fill(slc_bookmark *bookmark, slc_replay *replay) {
    if (!array_copy(&bookmark->heap, bookmark->bodies, replay->bodies) ||
        !array_copy(&bookmark->heap, bookmark->objects, replay->objects)) {
        return result_out_of_memory();
    }
    retain_objects(bookmark->objects);
    bookmark->offset = replay->offset;
    bookmark->state = replay->state;
    return slc_world_save(replay->world, &bookmark->snapshot);
}

slc_result slc_replay_save(slc_replay *replay, slc_bookmark **bookmark) {
    SLC_REQUIRE(replay);
    SLC_REQUIRE(bookmark);
    SLC_TRY(replay->status);
    slc_heap heap = {.allocator = replay->heap.allocator};
    slc_bookmark *made = slc_heap_allocate_zeroed(&heap, sizeof *made);
    if (!made) {
        return result_out_of_memory();
    }
    made->heap = heap;
    const slc_result result = fill(made, replay);
    if (slc_failed(result)) {
        slc_bookmark_destroy(made);
        return result;
    }
    *bookmark = made;
    return result_ok();
}

slc_result slc_replay_restore(slc_replay *replay, const slc_bookmark *bookmark, uint64_t *offset) {
    SLC_REQUIRE(replay);
    SLC_REQUIRE(bookmark);
    SLC_REQUIRE(offset);
    slc_heap *heap = &replay->heap;
    if (!array_reserve(heap, replay->objects, array_length(bookmark->objects)) ||
        !array_reserve(heap, replay->bodies, array_length(bookmark->bodies))) {
        return result_out_of_memory();
    }
    const slc_result restored = slc_world_restore(replay->world, bookmark->snapshot);
    if (restored.code == SLC_ERROR_INVALID_ARGUMENT) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "bookmark", "is of another replay");
    }
    SLC_TRY(restored);
    /* A step that failed has left its writes behind, and they borrow from the objects. */
    slc_replay_clear_writes(&replay->writes);
    slc_replayed_queries_clear(&replay->queries);
    replay_release_objects(replay->objects);
    (void)array_copy(heap, replay->objects, bookmark->objects);
    retain_objects(replay->objects);
    (void)array_copy(heap, replay->bodies, bookmark->bodies);
    replay->wire.failed = false;
    replay->status = result_ok();
    replay->state = bookmark->state;
    *offset = replay->offset = bookmark->offset;
    return result_ok();
}
