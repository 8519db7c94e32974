/* Sums the funnel's counts and the phases' times over the steps. */
#include "harness/statistics.h"

#include "cli/output.h"
#include "harness/containers.h"

#include <sluice/profile.h>
#include <stdlib.h>
#include <string.h>

typedef struct phase_sum {
    char *key; /* its name */
    uint64_t wall_ns, work_ns, serial_ns, tasks;
} phase_sum;

struct statistics {
    slc_world *world;
    bool in_full;
    uint32_t steps;
    slc_stage_statistics stages[SLC_STAGE_COUNT];
    uint64_t node_tests;
    phase_sum *phases; /* a map, in the order in which they first ran */
};

static const struct {
    slc_stage stage;
    const char *name, *counts;
} funnel[] = {{SLC_STAGE_TREE, "tree filter", "pairs of trees"},
              {SLC_STAGE_LAYER, "layer filter", "overlapping boxes"},
              {SLC_STAGE_INSTANCE, "motion, group, exclusion", "pairs of bodies"},
              {SLC_STAGE_HOOK, "pair hook", "pairs of bodies"},
              {SLC_STAGE_SHAPE, "shape filter", "pairs of shapes"},
              {SLC_STAGE_GEOMETRY, "narrow phase", "pairs of shapes"},
              {SLC_STAGE_RESULT, "listener", "manifolds"}};

statistics *statistics_create(slc_world *world, bool in_full) {
    statistics *s = allocate(1, sizeof *s);
    *s = (statistics){.world = world, .in_full = in_full};
    if (in_full) {
        require(slc_world_set_statistics(world, true));
    }
    return s;
}

void statistics_add_step(statistics *s) {
    /* The first step builds everything, so it counts only if it is the only one. */
    if (++s->steps == 2) {
        memset(s->stages, 0, sizeof s->stages);
        s->node_tests = 0;
        shfree(s->phases);
    }
    slc_statistics last;
    require(slc_world_get_statistics(s->world, &last));
    for (uint32_t stage = 0; stage < SLC_STAGE_COUNT; stage++) {
        s->stages[stage].in += last.stages[stage].in;
        s->stages[stage].rejected += last.stages[stage].rejected;
    }
    s->node_tests += last.node_tests;
    for (uint32_t k = 0; k < last.phase_count; k++) {
        char *name = (char *)last.phases[k].name;
        if (shgeti(s->phases, name) < 0) {
            const phase_sum first = {.key = name};
            shputs(s->phases, first);
        }
        phase_sum *sum = shgetp(s->phases, name);
        sum->wall_ns += last.phases[k].wall_ns;
        sum->work_ns += last.phases[k].work_ns;
        sum->tasks += last.phases[k].tasks;
        sum->serial_ns += last.phases[k].serial_ns;
    }
}

static uint32_t counted_steps(const statistics *s) {
    return s->steps > 1 ? s->steps - 1 : 1;
}

static uint64_t a_step(const statistics *s, uint64_t sum) {
    return (sum + counted_steps(s) / 2) / counted_steps(s);
}

static void add_funnel(const statistics *s, cJSON *rows) {
    for (size_t k = 0; k < sizeof funnel / sizeof *funnel; k++) {
        slc_stage_statistics sum = s->stages[funnel[k].stage];
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "stage", funnel[k].name);
        output_count(row, "in_per_step", a_step(s, sum.in));
        output_count(row, "rejected", a_step(s, sum.rejected));
        cJSON_AddStringToObject(row, "counts", funnel[k].counts);
    }
}

static void add_phases(const statistics *s, cJSON *results) {
    cJSON *rows = cJSON_AddArrayToObject(results, "phases");
    double to_ms = 1e-6 / counted_steps(s), work = 0, serial = 0;
    for (const phase_sum *sum = s->phases; sum && sum < s->phases + shlen(s->phases); sum++) {
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "phase", sum->key);
        output_measure(row, "wall_ms", (double)sum->wall_ns * to_ms);
        output_measure(row, "work_ms", (double)sum->work_ns * to_ms);
        output_measure(row, "serial_ms", (double)sum->serial_ns * to_ms);
        output_count(row, "tasks", a_step(s, sum->tasks));
        work += (double)sum->work_ns;
        serial += (double)sum->serial_ns;
    }
    output_measure(results, "serial_share", serial / work);
    output_count(results, "node_tests_per_step", a_step(s, s->node_tests));
}

static void add_last_state(const statistics *s, cJSON *results) {
    slc_statistics last;
    require(slc_world_get_statistics(s->world, &last));
    cJSON *rows = cJSON_AddArrayToObject(results, "trees");
    for (uint32_t k = 0; k < last.tree_count; k++) {
        const slc_tree_statistics *tree = &last.trees[k];
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "tree", tree->name);
        output_count(row, "bodies", tree->bodies);
        output_count(row, "height", tree->height);
        output_measure(row, "quality", tree->quality);
        output_count(row, "node_tests", tree->node_tests);
        output_count(row, "rebuilds", tree->rebuilds);
        output_count(row, "partial_rebuilds", tree->partial_rebuilds);
        output_count(row, "refits", tree->refits);
    }
    rows = cJSON_AddArrayToObject(results, "memory");
    for (uint32_t k = 0; k < last.memory_count; k++) {
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "owner", last.memory[k].owner);
        output_count(row, "bytes", last.memory[k].bytes);
    }
}

void statistics_finish(statistics *s, cJSON *results) {
    add_funnel(s, cJSON_AddArrayToObject(results, "funnel"));
    if (s->in_full) {
        add_phases(s, results);
        add_last_state(s, results);
    }
    shfree(s->phases);
    free(s);
}

const char *const rung_names[SLC_RUNG_COUNT] = {"still_apart", "reused",  "closed_form", "resumed",
                                                "searched",    "general", "surface",     "host"};

void statistics_add_rungs(slc_world *world, uint64_t sums[SLC_RUNG_COUNT]) {
    slc_statistics last;
    require(slc_world_get_statistics(world, &last));
    for (uint32_t rung = 0; rung < SLC_RUNG_COUNT; rung++) {
        sums[rung] += last.rungs[rung];
    }
}
