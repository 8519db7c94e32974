/* Gathers the engine's counters and the last step's times into their public form. */
#include "base/array.h"
#include "base/platform/float_mode.h"
#include "base/radix_sort.h"
#include "base/result.h"
#include "engine/engine.h"

#include <stdio.h>

_Static_assert(QUERY_KIND_COUNT == SLC_COUNTED_QUERY_COUNT, "the two lists of queries agree");
_Static_assert(sizeof(slc_name) == SLC_NAME_SIZE, "a name is copied whole");

static const char *const heap_names[HEAP_COUNT] = {
    [HEAP_WORLD] = "world",        [HEAP_BODIES] = "bodies",     [HEAP_TREES] = "trees",
    [HEAP_PAIRS] = "pairs",        [HEAP_CONTACTS] = "contacts", [HEAP_SCRATCH] = "scratch",
    [HEAP_PROFILING] = "profiling"};

static void clear_queries(slc_query_counters *counters, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        atomic_store_explicit(&counters[i].queries, 0, memory_order_relaxed);
        atomic_store_explicit(&counters[i].nodes_visited, 0, memory_order_relaxed);
        atomic_store_explicit(&counters[i].bodies_visited, 0, memory_order_relaxed);
        atomic_store_explicit(&counters[i].hits, 0, memory_order_relaxed);
    }
}

static slc_query_statistics read_queries(const slc_query_counters *counters) {
    return (slc_query_statistics){
        .queries = atomic_load_explicit(&counters->queries, memory_order_relaxed),
        .nodes_visited = atomic_load_explicit(&counters->nodes_visited, memory_order_relaxed),
        .bodies_visited = atomic_load_explicit(&counters->bodies_visited, memory_order_relaxed),
        .hits = atomic_load_explicit(&counters->hits, memory_order_relaxed)};
}

slc_result slc_world_set_statistics(slc_world *world, bool on) {
    SLC_REQUIRE(world);
    slc_engine *engine = world->engine;
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    if (on) {
        clear_queries(engine->queries.by_kind, QUERY_KIND_COUNT);
        clear_queries(engine->queries.by_tree, SLC_MAX_TREES);
    }
    if (on && !engine->observers->statistics) {
        /* Forgets the times of a step from before they were switched off. */
        slc_timeline_begin(&engine->observers->timeline);
    }
    engine->observers->statistics = on;
    atomic_store_explicit(&engine->queries.counting, on, memory_order_relaxed);
    slc_store_unlock(&engine->store);
    return result_ok();
}

static void gather_funnel(const slc_step_counters *counters, slc_statistics_store *store,
                          slc_statistics *statistics) {
    const filter_count counts[SLC_STAGE_COUNT] = {
        [SLC_STAGE_TREE] = counters->tree,         [SLC_STAGE_LAYER] = counters->layer,
        [SLC_STAGE_INSTANCE] = counters->instance, [SLC_STAGE_HOOK] = counters->hook,
        [SLC_STAGE_SHAPE] = counters->shape,       [SLC_STAGE_GEOMETRY] = counters->geometry,
        [SLC_STAGE_RESULT] = counters->listener};
    for (uint32_t stage = 0; stage < SLC_STAGE_COUNT; stage++) {
        store->stages[stage] = (slc_stage_statistics){counts[stage].in, counts[stage].rejected};
    }
    statistics->stages = store->stages;
    statistics->changed_bodies = counters->changed_bodies;
    statistics->node_tests = counters->node_tests;
    statistics->pairs = counters->pairs;
    statistics->contacts = counters->contacts;
    statistics->manifolds = counters->manifolds;
    statistics->rungs = counters->rungs;
    statistics->cached_pairs = counters->cached_pairs;
    statistics->unsupported_pairs = counters->unsupported_pairs;
}

static void gather_tree(const slc_engine *engine, const world_version *version, uint32_t index,
                        slc_tree_statistics *out) {
    const slc_tree_counters *counters = &engine->writes.tree_counters[index];
    *out = (slc_tree_statistics){.quality = 1,
                                 .node_tests = engine->step.counters.tree_node_tests[index],
                                 .rebuilds = counters->rebuilds,
                                 .partial_rebuilds = counters->partial_rebuilds,
                                 .refits = counters->refits};
    const char *given = version->rules->tree_names[index];
    (void)snprintf(out->name, sizeof out->name, "%s",
                   given ? given : slc_rules_tree_name(version->rules, index).text);
    const slc_tree *tree = version->trees[index];
    if (tree) {
        out->bodies = tree->body_count;
        out->height = tree->height;
        out->quality = exp2f(-tree->wear.decay);
    }
    if (engine->observers->statistics) {
        out->queries = read_queries(&engine->queries.by_tree[index]);
    }
}

static void gather_times(slc_observers *observers, slc_statistics *statistics) {
    slc_timeline_sums *sums = &observers->store->times;
    slc_timeline_sum(&observers->timeline, sums);
    statistics->step_ns = observers->timeline.step_ns;
    statistics->phases = sums->phases;
    statistics->phase_count = PHASE_COUNT;
    statistics->workers = sums->workers;
    statistics->worker_count = sums->worker_count;
    statistics->spans = observers->timeline.spans;
    statistics->span_count = array_length(observers->timeline.spans);
    statistics->lost_spans = observers->timeline.lost;
}

static void gather(slc_engine *engine, const world_version *version, slc_statistics *statistics) {
    slc_observers *observers = engine->observers;
    slc_statistics_store *store = observers->store;
    *statistics = (slc_statistics){.steps = engine->step_count,
                                   .bodies = version->body_count,
                                   .trees = store->trees,
                                   .tree_count = version->rules->tree_count,
                                   .memory = store->memory,
                                   .memory_count = HEAP_COUNT,
                                   .queries = store->queries};
    gather_funnel(&engine->step.counters, store, statistics);
    for (uint32_t tree = 0; tree < statistics->tree_count; tree++) {
        gather_tree(engine, version, tree, &store->trees[tree]);
    }
    for (uint32_t heap = 0; heap < HEAP_COUNT; heap++) {
        store->memory[heap] =
            (slc_memory_statistics){heap_names[heap], heap_bytes(&engine->heaps[heap])};
    }
    for (uint32_t kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        store->queries[kind] = observers->statistics ? read_queries(&engine->queries.by_kind[kind])
                                                     : (slc_query_statistics){0};
    }
    if (observers->statistics) {
        gather_times(observers, statistics);
    }
}

static slc_result get_statistics(slc_world *world, slc_statistics *statistics) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(statistics);
    slc_engine *engine = world->engine;
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    slc_statistics_store **store = &engine->observers->store;
    if (!*store) {
        *store = slc_heap_allocate_zeroed(&engine->heaps[HEAP_PROFILING], sizeof **store);
    }
    const bool has_store = *store != NULL;
    if (has_store) {
        gather(engine, store_version(&engine->store), statistics);
    }
    slc_store_unlock(&engine->store);
    return has_store ? result_ok() : result_out_of_memory();
}

slc_result slc_world_get_statistics(slc_world *world, slc_statistics *statistics) {
    RETURN_IN_STANDARD_MODE(get_statistics(world, statistics));
}

/* The layer of every body, or of every static one, in rising order. `room` holds twice the view's
 * slots. */
static const slc_layer *sort_layers(const slc_view *view, bool only_static, slc_layer *room,
                                    uint32_t *count) {
    *count = 0;
    slc_layer used_bits = 0;
    for (uint32_t slot = 1; slot < view_slot_count(view); slot++) {
        slc_body_ref ref = view_ref(view, slot);
        if (ref_generation(view, ref) &&
            (!only_static || flags_motion(ref_flags(view, ref)) == SLC_MOTION_STATIC)) {
            room[*count] = ref_layer(view, ref);
            used_bits |= room[(*count)++];
        }
    }
    uint32_t bits = used_bits >> 32 ? 64 : bit_width((uint32_t)used_bits | 1);
    return slc_radix_sort(room, room + *count, *count, 0, bits);
}

/* Moves `*at` past the run of `layer` that starts there, and returns its length. */
static uint32_t take_run(const slc_layer *sorted, uint32_t count, uint32_t *at, slc_layer layer) {
    uint32_t first = *at;
    while (*at < count && sorted[*at] == layer) {
        (*at)++;
    }
    return *at - first;
}

static uint32_t list_layers(const slc_view *view, slc_layer *room, slc_layer_statistics *layers,
                            uint32_t capacity) {
    uint32_t body_count, static_count, count = 0;
    const slc_layer *all = sort_layers(view, false, room, &body_count);
    const slc_layer *statics = sort_layers(view, true, room + 2 * body_count, &static_count);
    for (uint32_t at = 0, static_at = 0; at < body_count; count++) {
        slc_layer_statistics row = {.layer = all[at]};
        row.bodies = take_run(all, body_count, &at, row.layer);
        row.static_bodies = take_run(statics, static_count, &static_at, row.layer);
        if (count < capacity) {
            slc_name name = slc_rules_layer_name(view->version->rules, row.layer);
            memcpy(row.name, name.text, sizeof row.name);
            row.tree = slc_rules_tree(view->version->rules, row.layer);
            layers[count] = row;
        }
    }
    return count;
}

static slc_result get_layer_statistics(slc_world *world, slc_layer_statistics *layers,
                                       uint32_t capacity, uint32_t *count) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(count);
    if (capacity > 0) {
        SLC_REQUIRE(layers);
    }
    slc_engine *engine = world->engine;
    slc_heap *heap = &engine->heaps[HEAP_PROFILING];
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    slc_view view = slc_view_open(&engine->store);
    size_t size = (4 * (size_t)view_slot_count(&view) + 1) * sizeof(slc_layer);
    slc_layer *room = slc_heap_allocate(heap, size);
    slc_result result = room ? result_ok() : result_out_of_memory();
    if (room) {
        *count = list_layers(&view, room, layers, capacity);
    }
    slc_heap_release(heap, room, size);
    slc_view_close(&view);
    slc_store_unlock(&engine->store);
    return result;
}

slc_result slc_world_get_layer_statistics(slc_world *world, slc_layer_statistics *layers,
                                          uint32_t capacity, uint32_t *count) {
    RETURN_IN_STANDARD_MODE(get_layer_statistics(world, layers, capacity, count));
}
