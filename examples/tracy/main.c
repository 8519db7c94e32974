/* Shows every task of the step as a zone in the Tracy profiler, version 0.11 or later. */
#include "../crowd.h"

#include <tracy/TracyC.h>

/* Tracy's context must come back whole, and in some builds it is larger than a zone's token. Tasks
 * that run at once never have the same number, so each gets a place, as does the serial part. */
typedef struct open_zones {
    TracyCZoneCtx by_task[SLC_MAX_TASKS + 1];
} open_zones;

static uint64_t begin_zone(const slc_zone *zone, void *context) {
    open_zones *open = context;
    const uint32_t place = zone->task == SLC_NO_INDEX ? SLC_MAX_TASKS : zone->task;
    const uint64_t source =
        ___tracy_alloc_srcloc_name(0, "sluice", 6, "step", 4, zone->name, strlen(zone->name), 0);
    open->by_task[place] = ___tracy_emit_zone_begin_alloc(source, 1);
    return place;
}

static void end_zone(const slc_zone *zone, void *context) {
    const open_zones *open = context;
    ___tracy_emit_zone_end(open->by_task[zone->token]);
}

int main(void) {
    static open_zones open;
    slc_world *world = crowd_create(NULL);
    slc_result result = slc_world_set_zones(
        world, &(slc_zone_desc){.begin = begin_zone, .end = end_zone, .context = &open});
    result = slc_failed(result) ? result : slc_world_step(world);
    TracyCFrameMark;
    return crowd_finish(world, result);
}
