/* Reads a world: checks the framing, unpacks a draft, builds the next version and reserves memory,
 * and only then changes anything. */
#include "engine/snapshot/whole.h"
#include "engine/transfer/world_draft.h"
#include "engine/write/rebuild_all.h"
#include "geometry/cooked/shape_record.h"

/* ---- Checks ---- */

static slc_result check_framing(const uint8_t *bytes, size_t size) {
    if (size > 0 &&
        memcmp(bytes, SLC_WORLD_MAGIC, size < WORLD_MAGIC_SIZE ? size : WORLD_MAGIC_SIZE) != 0) {
        return result_bad_world("is not a written world");
    }
    const uint32_t version = size >= WORLD_FLAGS_AT ? load_le32(bytes + WORLD_VERSION_AT) : 0;
    if (version > SLC_WORLD_VERSION) {
        const char *reason = "is in a later version of the format than this release reads";
        return result_at(result_error(SLC_ERROR_NEWER_FORMAT, "data", reason), version);
    }
    if (size < WORLD_HEADER_SIZE + WORLD_CHECKSUM_SIZE || load_le64(bytes + WORLD_SIZE_AT) > size) {
        return result_bad_world("is cut short");
    }
    if (load_le64(bytes + WORLD_SIZE_AT) < size) {
        return result_bad_world("is longer than its header says");
    }
    const size_t summed = size - WORLD_CHECKSUM_SIZE;
    if (load_le64(bytes + summed) != slc_cooked_checksum(bytes, summed)) {
        return result_bad_world("is damaged: its checksum is wrong");
    }
    const uint32_t flags = load_le32(bytes + WORLD_FLAGS_AT);
    if (version == 0 || flags >= WORLD_FLAG_KINDS) {
        return result_bad_world("has a header with no version, or with an unknown flag");
    }
    if (((flags & WORLD_HAS_DOUBLES) != 0) != POSITIONS_ARE_DOUBLES) {
        return result_error(SLC_ERROR_UNSUPPORTED, "data",
                            "comes from a build whose SLUICE_DOUBLE_POSITIONS is not this one's");
    }
    return result_ok();
}

static slc_result check_desc(const slc_load_desc *desc) {
    SLC_REQUIRE(desc);
    SLC_TRY(slc_load_desc_check_data(desc));
    return check_framing(desc->data, desc->size);
}

/* Relaxed: a snapshot that another thread is destroying may count or not. */
static bool has_snapshots(const slc_engine *engine) {
    return engine->identity &&
           atomic_load_explicit(&engine->identity->references, memory_order_relaxed) > 1;
}

static slc_result check_settings(const slc_engine *engine, const contact_settings *written) {
    const contact_settings own = slc_contacts_get_settings(engine->contacts);
    if (own.narrowphase != written->narrowphase) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "world",
                            "has another kind of narrow phase than the writer had");
    }
    if ((own.margin != written->margin || own.tolerance != written->tolerance ||
         own.manifold_limit != written->manifold_limit) &&
        (has_snapshots(engine) || observers_capture(engine->observers))) {
        return result_error(SLC_ERROR_WRONG_STATE, "world",
                            "has a capture or snapshots, so its margin, contact tolerance and "
                            "manifold limit cannot become the writer's");
    }
    return result_ok();
}

/* ---- The change ---- */

static slc_result prepare(slc_engine *engine, world_draft *draft) {
    SLC_TRY(slc_draft_unpack_bodies(draft, store_version(&engine->store)->rules));
    SLC_TRY(check_settings(engine, &draft->settings));
    if (!slc_rebuild_from(&engine->writes, draft->rules, draft->bodies, draft->used_slots,
                          draft->settings.margin)) {
        return result_out_of_memory();
    }
    SLC_TRY(slc_draft_unpack_results(draft, engine->writes.builder.version));
    const bool has_room =
        slc_slots_reserve_like(&engine->store.slots, &draft->store.slots) &&
        array_reserve(engine->step.heap, engine->step.pairs.current, array_length(draft->pairs)) &&
        slc_contacts_reserve_restore(engine->contacts, draft->contacts);
    return has_room ? result_ok() : result_out_of_memory();
}

static void take_bodies(body_store *store, body_store *drafted) {
    slc_slots_copy(&store->slots, &drafted->slots);
    uint8_t *changes = store->changes;
    const slc_exclusions exclusions = store->exclusions;
    store->changes = drafted->changes;
    store->exclusions = drafted->exclusions;
    drafted->changes = changes;
    drafted->exclusions = exclusions;
    array_set_length(store->changes, store_version(store)->slot_count);
    store->margin = drafted->margin;
    store->was_shifted |= drafted->was_shifted;
    store->pending = drafted->pending;
    memcpy(store->changed_pages, drafted->changed_pages, sizeof store->changed_pages);
}

static void adopt(slc_engine *engine, world_draft *draft) {
    const contact_settings own = slc_contacts_get_settings(engine->contacts);
    const contact_settings *written = &draft->settings;
    slc_builder_publish(&engine->writes);
    take_bodies(&engine->store, &draft->store);
    memcpy(engine->origin, draft->origin, sizeof engine->origin);
    (void)array_copy(engine->step.heap, engine->step.pairs.current, draft->pairs);
    slc_contacts_take_settings(engine->contacts, written);
    slc_contacts_restore(engine->contacts, draft->contacts);
    if (own.callbacks != written->callbacks || own.flagged_only != written->flagged_only) {
        slc_store_refilter_all(&engine->store);
    }
    slc_restore_finish(engine, engine->callback_changes);
}

static slc_result read_locked(slc_engine *engine, world_draft *draft) {
    if (!slc_apply_write_log(&engine->writes)) {
        return result_out_of_memory();
    }
    if (store_version(&engine->store)->body_count) {
        return result_error(SLC_ERROR_WRONG_STATE, "world", "has bodies, and must be empty");
    }
    const slc_result result = prepare(engine, draft);
    if (!slc_failed(result)) {
        adopt(engine, draft);
    }
    /* A version that was not published may hold shapes that lie in the host's bytes. */
    slc_writes_free_scratch(&engine->writes);
    return result;
}

/* ---- The draft's life ---- */

static slc_result read_through(slc_engine *engine, world_draft *draft,
                               const slc_transfer_desc *transfer, const slc_load_desc *desc) {
    const bool has_allocator = desc->allocator.allocate || desc->allocator.release;
    SLC_TRY(slc_heap_init(&draft->heap,
                          has_allocator ? &desc->allocator : &engine->heaps[HEAP_WORLD].allocator));
    SLC_TRY(slc_assets_open(&draft->assets, &draft->heap, transfer));
    const uint8_t *bytes = desc->data;
    draft->store.was_shifted = load_le32(bytes + WORLD_FLAGS_AT) & WORLD_WAS_SHIFTED;
    draft->desc = desc;
    draft->wire = wire_borrowing(&draft->heap, bytes, desc->size - WORLD_CHECKSUM_SIZE);
    draft->wire.doubles = POSITIONS_ARE_DOUBLES;
    draft->wire.at = WORLD_HEADER_SIZE;
    SLC_TRY(slc_engine_lock_settled(engine));
    const slc_result result = read_locked(engine, draft);
    slc_store_unlock(&engine->store);
    return result;
}

static void free_draft(world_draft *draft) {
    slc_heap *heap = &draft->heap;
    slc_saved_contacts_destroy(draft->contacts, heap);
    array_free(heap, draft->pairs);
    array_free(heap, draft->bodies);
    for (uint32_t i = 0; i < array_length(draft->objects); i++) {
        captured_object_release(&draft->objects[i]);
    }
    array_free(heap, draft->objects);
    array_free(heap, draft->unpacked_shapes);
    slc_rules_release(draft->rules);
    slc_assets_free(&draft->assets);
    slc_store_free(&draft->store);
}

static slc_result read_world(slc_world *world, const slc_transfer_desc *transfer,
                             const slc_load_desc *desc) {
    SLC_REQUIRE(world);
    SLC_TRY(check_desc(desc));
    slc_heap *heap = world->engine->store.heap;
    world_draft draft = {.store = {.heap = heap, .slots.heap = heap}};
    const slc_result result = read_through(world->engine, &draft, transfer, desc);
    free_draft(&draft);
    return result;
}

slc_result slc_world_read_with(slc_world *world, const slc_transfer_desc *transfer,
                               const slc_load_desc *desc) {
    RETURN_IN_STANDARD_MODE(read_world(world, transfer, desc));
}

slc_result slc_world_read(slc_world *world, const slc_load_desc *desc) {
    return slc_world_read_with(world, NULL, desc);
}
