/* The public calls that read a step's pairs and contacts, and that set its callbacks. */
#include "engine/engine.h"

#define CALLBACK_FLAGS                                                                             \
    (SLC_BODY_WANTS_PAIR_HOOK | SLC_BODY_WANTS_SHAPE_FILTER | SLC_BODY_WANTS_LISTENER)

slc_result slc_world_set_callbacks(slc_world *world, const slc_callbacks_desc *desc) {
    SLC_REQUIRE(world);
    slc_callbacks_desc callbacks = desc ? *desc : (slc_callbacks_desc){0};
    if (callbacks.flagged_only & ~(uint32_t)CALLBACK_FLAGS) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "flagged_only",
                            "has a flag that is not a callback's");
    }
    slc_engine *engine = world->engine;
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    slc_contacts_set_callbacks(engine->contacts, &callbacks);
    engine->callback_changes++;
    slc_store_refilter_all(&engine->store);
    slc_store_unlock(&engine->store);
    return result_ok();
}

slc_pair_list slc_world_get_pairs(const slc_world *world) {
    return world ? slc_pairs_get(&world->engine->step) : (slc_pair_list){0};
}

slc_events slc_world_get_pair_events(const slc_world *world) {
    return world ? slc_pairs_get_events(&world->engine->step) : (slc_events){0};
}

slc_contact_list slc_world_get_contacts(const slc_world *world) {
    return world ? slc_contacts_get(world->engine->contacts) : (slc_contact_list){0};
}

slc_index_list slc_world_get_changed_contacts(const slc_world *world) {
    return world ? slc_contacts_get_changed(world->engine->contacts) : (slc_index_list){0};
}

slc_events slc_world_get_contact_events(const slc_world *world) {
    return world ? slc_contacts_get_events(world->engine->contacts) : (slc_events){0};
}

static slc_result check_handle(slc_engine *engine, slc_body body, const char *argument) {
    slc_view view = slc_view_open(&engine->store);
    slc_body_ref ref;
    slc_result result = slc_view_find(&view, body, argument, &ref);
    slc_view_close(&view);
    return result;
}

slc_result slc_world_find_contact(const slc_world *world, slc_body a, slc_body b,
                                  const slc_contact **contact) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(contact);
    SLC_TRY(check_handle(world->engine, a, "a"));
    SLC_TRY(check_handle(world->engine, b, "b"));
    *contact = slc_contacts_find(world->engine->contacts, a, b);
    return result_ok();
}

slc_result slc_body_get_contacts(const slc_world *world, slc_body body,
                                 const slc_contact **contacts, uint32_t capacity, uint32_t *count) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(count);
    if (capacity > 0) {
        SLC_REQUIRE(contacts);
    }
    slc_engine *engine = world->engine;
    SLC_TRY(check_handle(engine, body, "body"));
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    const slc_result result =
        slc_contacts_list_of_body(engine->contacts, body, contacts, capacity, count);
    slc_store_unlock(&engine->store);
    return result;
}
