/* Statistics, zones, traces and debug drawing, on a scene small enough to count by hand. */
#include "tests/support/scenes.h"
#include "tests/support/tape.h"

TestSuite(profile, .timeout = 60);

/* Three spheres in a row. The first two touch, and the last two only overlap in their bounds. */
static slc_world *three_spheres(void) {
    slc_world *world = new_world((slc_world_desc){0});
    add_shaped(world, (slc_body_desc){.shape = new_sphere(1)});
    add_shaped(world, (slc_body_desc){new_sphere(1), .position = {1.5f, 0, 0}});
    add_shaped(world, (slc_body_desc){new_sphere(1), .position = {3.4f, 1.9f, 0}});
    return world;
}

Test(profile, counts_are_always_kept_and_times_only_when_asked_for) {
    slc_world *world = three_spheres();
    assert_ok(slc_world_step(world));
    slc_statistics now = statistics_of(world);
    cr_assert(now.bodies == 3);
    cr_assert(now.pairs == 2);
    cr_assert(now.contacts == 1);
    cr_assert(now.changed_bodies == 3);
    cr_assert(now.stages[SLC_STAGE_GEOMETRY].in == 2);
    cr_assert(now.stages[SLC_STAGE_GEOMETRY].rejected == 1);
    cr_assert(now.step_ns == 0);
    cr_assert(now.span_count == 0);
    cr_assert(now.trees[0].bodies == 3);

    assert_ok(slc_world_set_statistics(world, true));
    assert_ok(slc_world_step(world));
    cr_assert(hit_from_above(world, 0, 0));
    now = statistics_of(world);
    cr_assert(now.steps == 2);
    cr_assert(now.cached_pairs == 2);
    cr_assert(now.node_tests == 0);
    cr_assert(now.span_count > 0);
    cr_assert(now.queries[SLC_COUNTED_RAY].queries == 1);
    cr_assert(now.trees[0].queries.hits == 1);
    for (uint32_t i = 0; i < now.span_count; i++) {
        cr_assert(now.spans[i].begin_ns <= now.spans[i].end_ns);
        cr_assert(now.spans[i].end_ns <= now.step_ns);
    }
    slc_world_destroy(world);
}

typedef struct zone_log {
    uint64_t begun, ended, searches;
} zone_log;

static uint64_t begin_zone(const slc_zone *zone, void *context) {
    zone_log *log = context;
    log->searches += strcmp(zone->name, "search") == 0 && zone->task != SLC_NO_INDEX;
    return ++log->begun;
}

static void end_zone(const slc_zone *zone, void *context) {
    zone_log *log = context;
    log->ended += zone->token == log->begun;
}

Test(profile, every_span_has_a_zone_and_an_event_in_the_trace) {
    slc_world *world = three_spheres();
    zone_log log = {0};
    tape trace = {0};
    assert_ok(slc_world_set_zones(world, &(slc_zone_desc){begin_zone, end_zone, &log}));
    assert_ok(slc_world_set_statistics(world, true));
    assert_ok(slc_world_start_trace(world, &(slc_writer){tape_write, &trace}));
    assert_ok(slc_world_step(world));
    assert_ok(slc_world_stop_trace(world));
    cr_assert(log.searches == 1);
    cr_assert(log.begun == log.ended);
    cr_assert(log.begun == statistics_of(world).span_count);
    cr_assert(strstr((const char *)trace.bytes, "\"search\""));
    assert_code(slc_world_stop_trace(world), SLC_ERROR_WRONG_STATE);
    free(trace.bytes);
    slc_world_destroy(world);
}

typedef struct drawing {
    uint32_t lines;
    slc_bounds extent;
} drawing;

static void take_line(const slc_line *line, void *context) {
    drawing *sheet = context;
    sheet->lines++;
    sheet->extent =
        world_bounds_union(sheet->extent, (slc_bounds){position_min(line->from, line->to),
                                                       position_max(line->from, line->to)});
}

static drawing draw(const slc_world *world, uint32_t parts, const slc_bounds *region) {
    drawing sheet = {0, world_bounds_empty()};
    assert_ok(slc_world_draw(world, &(slc_draw_desc){take_line, &sheet, parts, .region = region}));
    return sheet;
}

Test(profile, drawing_gives_bounds_shapes_nodes_and_contacts) {
    slc_world *world = three_spheres();
    assert_ok(slc_world_step(world));
    const slc_bounds corner = cube_at(-1, 0, 0);
    cr_assert(draw(world, SLC_DRAW_BOUNDS, NULL).lines == 36);
    cr_assert(draw(world, SLC_DRAW_BOUNDS, &corner).lines == 12);
    cr_assert_eq(draw(world, SLC_DRAW_NODES, NULL).extent.max.x, 3.4f + 1);
    cr_assert_float_eq(draw(world, SLC_DRAW_SHAPES, &corner).extent.max.y, 1, 0.01f);
    const drawing contacts = draw(world, SLC_DRAW_CONTACTS, NULL);
    cr_assert(contacts.lines == 1);
    cr_assert(contacts.extent.min.x == 1);
    cr_assert(contacts.extent.max.x == 1.25f);
    slc_world_destroy(world);
}
