#include "engine/housekeeping.h"

#include "engine/engine.h"
#include "engine/write/rebuild_all.h"

/* A load that comes back within a round is no spike, and keeps its memory. */
#define STEPS_PER_ROUND 256u
/* The peak must be this many times the present need, and this much more, to be worth the work. */
#define PEAK_PER_NEED 3u
#define LEAST_EXCESS 1024u

static bool is_excessive(uint64_t held, uint64_t needed) {
    return held > PEAK_PER_NEED * needed + LEAST_EXCESS;
}

/* A step that failed on the pair limit has made room for that many. */
static uint64_t load_of_last_step(const slc_engine *engine) {
    const body_store *store = &engine->store;
    const uint64_t found = pair_buffer_count(&engine->step.search.buffer);
    const uint64_t pairs = slc_pairs_get(&engine->step).count;
    return store->slots.taken_count + store->exclusions.pairs.count +
           (found > pairs && !engine->step.results.idle ? found : pairs) +
           slc_contacts_count_manifolds(engine->contacts);
}

/* The last step's pairs may still name a body that was removed since. */
static uint32_t count_slots_needed(const body_store *store) {
    const uint32_t needed = slc_slots_count_needed(&store->slots);
    uint32_t changed = array_length(store->changes);
    while (changed > needed && !store->changes[changed - 1]) {
        changed--;
    }
    return max_u32(needed, changed);
}

/* Each part is left as it was if its smaller copy cannot be had. */
static void give_back(slc_engine *engine) {
    body_store *store = &engine->store;
    if (!slc_apply_write_log(&engine->writes)) {
        return;
    }
    const uint32_t needed = count_slots_needed(store);
    slc_writes_free_scratch(&engine->writes);
    if (!slc_rebuild_smaller(&engine->writes, min_u32(needed, store_version(store)->slot_count))) {
        return;
    }
    slc_writes_free_scratch(&engine->writes);
    slc_slots_shrink(&store->slots, max_u32(needed, store_version(store)->slot_count));
    array_shrink(store->heap, store->changes, 0);
    slc_exclusions_shrink(&store->exclusions, store->heap);
    slc_step_state_shrink(&engine->step);
    slc_contacts_shrink(engine->contacts, store_version(store)->slot_count);
    array_free(&engine->heaps[HEAP_PROFILING], engine->observers->timeline.spans);
}

/* A host that has stopped saving has no more use for the roster. */
static void end_unused_roster(slc_engine *engine) {
    slot_table *slots = &engine->store.slots;
    if (slots->roster.is_active && slots->roster.epoch == engine->housekeeping.round_epoch &&
        slc_world_identity_oldest_epoch(engine->identity, &slots->roster) == UINT64_MAX) {
        slc_slots_dissolve_roster(slots);
    }
    engine->housekeeping.round_epoch = slots->roster.epoch;
}

static void end_round(slc_engine *engine) {
    housekeeping *house = &engine->housekeeping;
    const slot_table *slots = &engine->store.slots;
    end_unused_roster(engine);
    /* Slots can be left over from bodies that no step saw, or be held by the last of a spike's. */
    const bool has_spare_slots = is_excessive(slots_count(slots), slots->taken_count) &&
                                 is_excessive(slots_count(slots), slc_slots_count_needed(slots));
    if (is_excessive(house->peak_load, house->round_load) || has_spare_slots) {
        const float_mode host = float_mode_enter();
        give_back(engine);
        float_mode_leave(host);
        house->peak_load = house->round_load;
    }
    house->steps = 0;
    house->round_load = 0;
}

bool slc_keep_house(slc_engine *engine) {
    housekeeping *house = &engine->housekeeping;
    if (!slc_slots_loosen_if_sparse(&engine->store.slots)) {
        return false;
    }
    const uint64_t load = load_of_last_step(engine);
    house->round_load = load > house->round_load ? load : house->round_load;
    house->peak_load = load > house->peak_load ? load : house->peak_load;
    if (++house->steps == STEPS_PER_ROUND) {
        end_round(engine);
    }
    return true;
}
