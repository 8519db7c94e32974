/* Shows every task of the step as a zone in the Tracy profiler. */
#include "../crowd.h"

#include <tracy/TracyC.h>

static uint64_t begin_zone(const slc_zone *zone, void *context) {
    (void)context;
    uint64_t place =
        ___tracy_alloc_srcloc_name(0, "sluice", 6, "step", 4, zone->name, strlen(zone->name), 0);
    TracyCZoneCtx opened = ___tracy_emit_zone_begin_alloc(place, 1);
    return (uint64_t)opened.id << 1 | (opened.active != 0);
}

static void end_zone(const slc_zone *zone, void *context) {
    (void)context;
    ___tracy_emit_zone_end((TracyCZoneCtx){(uint32_t)(zone->token >> 1), (int)(zone->token & 1)});
}

int main(void) {
    slc_world *world = crowd_create(NULL);
    slc_result result =
        slc_world_set_zones(world, &(slc_zone_desc){.begin = begin_zone, .end = end_zone});
    result = slc_failed(result) ? result : slc_world_step(world);
    TracyCFrameMark;
    return crowd_finish(world, result);
}
