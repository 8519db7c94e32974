/* sluice-bench experiments: five questions about layers and trees, answered by measurement. */
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/tally.h"
#include "peers/rival.h"

#include <sluice/diagnose.h>
#include <sluice/profile.h>
#include <sluice/query.h>

enum {
    GRID_LAYERS = 3,
    SMALL_GRID = 100,
    MAX_FINDINGS = 16
};

static const char *const response_names[] = {"default", "ignore", "touch", "block"};

static const char *response_of(const slc_rules *rules, slc_layer a, slc_layer b) {
    slc_response response;
    require(slc_rules_get_response(rules, a, b, &response));
    return response_names[response];
}

static scene_desc grid_of(uint32_t bodies) {
    return (scene_desc){.kind = scene_find("grid"), .bodies = bodies};
}

static play start_grid(const options *o, uint32_t bodies, route by, bool shared_trees) {
    scene_desc what = grid_of(bodies);
    driver_desc how = {.threads = o->driver.threads,
                       .simd = o->driver.simd,
                       .route = by,
                       .shared_trees = shared_trees};
    return play_start(&what, &how, (slc_allocator){0});
}

static bool one_sided_cell(const options *o, cJSON *out) {
    (void)o;
    slc_table_rules_desc desc = {.layers = (slc_table_layer[2]){{"A", 0}, {"B", 0}},
                                 .layer_count = 2,
                                 .cells = &(slc_table_cell){.a = 1, .b = 0},
                                 .cell_count = 1};
    slc_rules *rules;
    require(slc_rules_create_table(&desc, &rules));
    const char *as_set = response_of(rules, 1, 0), *reversed = response_of(rules, 0, 1);
    cJSON_AddStringToObject(out, "as_set", as_set);
    cJSON_AddStringToObject(out, "reversed", reversed);
    slc_rules_release(rules);
    return as_set == reversed;
}

static uint32_t count_visits(slc_world *world, const slc_query_filter *filter, cJSON *out) {
    slc_query box = {.kind = SLC_QUERY_BOUNDS_BOX,
                     .filter = filter,
                     .bounds = bounds_around((slc_position){100, 9, 60}, (slc_vec3){20, 20, 20})};
    slc_body bodies[8192];
    slc_query_result found = {.bodies = bodies, .capacity = sizeof bodies / sizeof *bodies};
    slc_statistics statistics;
    require(slc_world_set_statistics(world, true));
    require(slc_world_query(world, &box, &found));
    require(slc_world_get_statistics(world, &statistics));
    const slc_query_statistics *counted = &statistics.queries[SLC_COUNTED_BOUNDS_OVERLAP];
    output_count(out, "hits", found.count);
    output_count(out, "bodies_visited", counted->bodies_visited);
    output_count(out, "nodes_visited", counted->nodes_visited);
    return found.count;
}

static uint32_t query_debris(const options *o, bool shared_trees, cJSON *out) {
    play p = start_grid(o, o->scene.bodies, ROUTE_TABLE, shared_trees);
    play_step(&p);
    slc_query_filter debris = {.layers = &(slc_layer){LAYER_DEBRIS}, .layer_count = 1};
    uint32_t hits = count_visits(p.driver->world, &debris, out);
    count_visits(p.driver->world, NULL, cJSON_AddObjectToObject(out, "without_filter"));
    play_end(&p);
    return hits;
}

static bool filtered_query(const options *o, cJSON *out) {
    uint32_t shared = query_debris(o, true, cJSON_AddObjectToObject(out, "shared"));
    return shared == query_debris(o, false, cJSON_AddObjectToObject(out, "split"));
}

typedef struct layout {
    bool shared_trees;
    play sluice;
    tally tally;
    timing times;
    rival *jolt;
} layout;

static void take_turn(const options *o, layout *l) {
    pair_digest digests[STEPS_A_TURN];
    uint32_t steps = 0;
    while (steps < STEPS_A_TURN && l->sluice.steps < o->steps) {
        timing_add(&l->times, play_step(&l->sluice));
        digests[steps++] = tally_step(&l->tally, l->sluice.driver->world);
    }
    if (!l->jolt && rival_jolt()) {
        scene_desc what = grid_of(o->scene.bodies);
        l->jolt = rival_create(rival_jolt(), &what, l->shared_trees, &l->sluice);
    }
    for (uint32_t k = 0; l->jolt && k < steps; k++) {
        rival_step(l->jolt, digests[k]);
    }
}

static void add_sharing_cost(cJSON *rows, const char *name, const timing *shared,
                             const timing *split) {
    double shared_ms = timing_summarise(shared, shared->count).mean;
    double split_ms = timing_summarise(split, split->count).mean;
    cJSON *row = output_row(rows);
    cJSON_AddStringToObject(row, "name", name);
    output_measure(row, "shared_ms", shared_ms);
    output_measure(row, "split_ms", split_ms);
    output_measure(row, "ratio", shared_ms / split_ms);
}

static bool cost_of_sharing(const options *o, cJSON *out) {
    layout both[2], *split = &both[0], *shared = &both[1];
    for (uint32_t k = 0; k < 2; k++) {
        both[k] =
            (layout){.shared_trees = k, .sluice = start_grid(o, o->scene.bodies, ROUTE_TABLE, k)};
    }
    while (split->sluice.steps < o->steps) {
        take_turn(o, split);
        take_turn(o, shared);
        output_progress(o, "e2", split->sluice.steps, o->steps);
    }
    cJSON *rows = cJSON_AddArrayToObject(out, "mean_step");
    add_sharing_cost(rows, "sluice", &shared->times, &split->times);
    bool same = shared->tally.order_hash == split->tally.order_hash;
    if (split->jolt && shared->jolt) {
        add_sharing_cost(rows, "jolt", &shared->jolt->times, &split->jolt->times);
        same &= shared->jolt->disagreements + split->jolt->disagreements == 0;
        rival_destroy(shared->jolt);
        rival_destroy(split->jolt);
    }
    for (uint32_t k = 0; k < 2; k++) {
        timing_free(&both[k].times);
        tally_free(&both[k].tally);
        play_end(&both[k].sluice);
    }
    return same;
}

static const char *layer_cell(const driver *d, uint32_t a, uint32_t b) {
    return response_of(d->rules, driver_layer(d->route, a), driver_layer(d->route, b));
}

static bool tree_cell(const driver *d, uint32_t layer, uint32_t tree) {
    bool meets;
    require(slc_world_layer_meets_tree(d->world, driver_layer(d->route, layer), tree, &meets));
    return meets;
}

static bool two_routes(const options *o, cJSON *out) {
    play table = start_grid(o, SMALL_GRID, ROUTE_TABLE, false);
    play mask = start_grid(o, SMALL_GRID, ROUTE_MASK, false);
    play_step(&table);
    play_step(&mask);
    cJSON *rows = cJSON_AddArrayToObject(out, "cells");
    uint32_t equal_layers = 0, equal_trees = 0;
    for (uint32_t k = 0; k < GRID_LAYERS * GRID_LAYERS; k++) {
        uint32_t a = k / GRID_LAYERS, b = k % GRID_LAYERS;
        const char *responses[] = {layer_cell(table.driver, a, b), layer_cell(mask.driver, a, b)};
        bool searches[] = {tree_cell(table.driver, a, b), tree_cell(mask.driver, a, b)};
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "layer", layer_names[a]);
        cJSON_AddStringToObject(row, "other", layer_names[b]);
        cJSON_AddStringToObject(row, "table_response", responses[0]);
        cJSON_AddStringToObject(row, "mask_response", responses[1]);
        cJSON_AddBoolToObject(row, "table_searches_tree", searches[0]);
        cJSON_AddBoolToObject(row, "mask_searches_tree", searches[1]);
        equal_layers += responses[0] == responses[1];
        equal_trees += searches[0] == searches[1];
    }
    output_count(out, "equal_layer_pairs", equal_layers);
    output_count(out, "equal_tree_cells", equal_trees);
    play_end(&mask);
    play_end(&table);
    return equal_layers + equal_trees == 2 * GRID_LAYERS * GRID_LAYERS;
}

/* Layer 0 wants to meet layer 1, which only wants its own kind. */
static slc_response one_way_rule(const slc_rule_question *question, void *context) {
    (void)context;
    return question->layer <= question->other_layer ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_IGNORE;
}

/* Two bodies of each layer, all overlapping. Returns whether the rule was reported. */
static bool meet_one_way(bool reversed, pair_digest *pairs, cJSON *out) {
    slc_rules *rules;
    slc_world *world;
    require(slc_rules_create_custom(&(slc_custom_rules_desc){.response = one_way_rule}, &rules));
    require(slc_world_create(&(slc_world_desc){.rules = rules}, &world));
    for (uint32_t k = 0; k < 4; k++) {
        uint32_t i = reversed ? 3 - k : k;
        slc_body_desc body = {.bounds.max = {1, 1, 1}, .layer = i / 2, .user_data = i};
        require(slc_body_add(world, &body, NULL));
    }
    require(slc_world_step(world));
    tally t = {0};
    *pairs = tally_step(&t, world);
    output_count(out, "pairs", pairs->count);
    output_hash(out, "hash", pairs->hash);

    slc_finding findings[MAX_FINDINGS];
    uint32_t count;
    require(slc_world_check(world, findings, MAX_FINDINGS, &count));
    bool reported = false;
    for (uint32_t k = 0; k < count && k < MAX_FINDINGS && !reported; k++) {
        reported = findings[k].code == SLC_FINDING_ASYMMETRIC_RULE;
        if (reported) {
            cJSON_AddStringToObject(out, "finding", findings[k].text);
        }
    }
    tally_free(&t);
    slc_world_destroy(world);
    slc_rules_release(rules);
    return reported;
}

static bool asymmetric_rule(const options *o, cJSON *out) {
    (void)o;
    pair_digest forward, backward;
    bool reported = meet_one_way(false, &forward, cJSON_AddObjectToObject(out, "in_order"));
    reported &= meet_one_way(true, &backward, cJSON_AddObjectToObject(out, "reversed"));
    cJSON_AddBoolToObject(out, "reported", reported);
    return reported && digests_equal(forward, backward);
}

static const struct {
    const char *key, *claim;
    bool (*holds)(const options *o, cJSON *out);
} experiments[] = {
    {"e0", "a table cell set from one side reads the same from the other", one_sided_cell},
    {"e1", "a box query for DEBRIS has the same hits in a shared tree as in its own",
     filtered_query},
    {"e2", "grid gives the same results with shared and with split trees", cost_of_sharing},
    {"e3", "the table and mask routes agree on every layer pair and layer-tree cell", two_routes},
    {"e4", "a one-way rule does not depend on creation order, and is reported", asymmetric_rule}};

void command_experiments(const options *o) {
    cJSON *results = output_create();
    const char *failed = NULL;
    for (size_t k = 0; k < sizeof experiments / sizeof *experiments; k++) {
        cJSON *out = cJSON_AddObjectToObject(results, experiments[k].key);
        cJSON_AddStringToObject(out, "claim", experiments[k].claim);
        bool holds = experiments[k].holds(o, out);
        cJSON_AddBoolToObject(out, "holds", holds);
        failed = holds ? failed : experiments[k].key;
    }
    output_finish(results, o);
    if (failed) {
        fail(EXIT_RUN_FAILED, "the claim of %s does not hold", failed);
    }
}
