/* Sets up a world for a scene, and hands it each frame. */
#include "harness/driver.h"

#include "cli/fail.h"
#include "harness/timing.h"

#include <stdlib.h>

/* Few enough that a batch is still in cache when the library has checked it and comes to store. */
#define BODIES_PER_BATCH 2048u

const char *const layer_names[LAYER_COUNT] = {"STATIC", "MOVING", "DEBRIS", "SENSOR"};

static slc_result make_table_rules(bool shared_trees, uint32_t layer_count, slc_allocator allocator,
                                   slc_rules **rules) {
    slc_table_layer layers[LAYER_COUNT];
    slc_table_cell cells[LAYER_COUNT * LAYER_COUNT];
    uint32_t cell_count = 0;
    for (uint32_t a = 0; a < layer_count; a++) {
        layers[a] = (slc_table_layer){layer_names[a], layer_tree(a, shared_trees)};
        for (uint32_t b = a; b < layer_count; b++) {
            if (layers_meet(a, b)) {
                cells[cell_count++] = (slc_table_cell){.a = a, .b = b};
            }
        }
    }
    slc_table_rules_desc desc = {.layers = layers,
                                 .layer_count = layer_count,
                                 .cells = cells,
                                 .cell_count = cell_count,
                                 .tree_names = layer_names,
                                 .allocator = allocator};
    return slc_rules_create_table(&desc, rules);
}

static slc_result make_mask_rules(bool shared_trees, uint32_t layer_count, slc_allocator allocator,
                                  slc_rules **rules) {
    slc_mask_tree trees[LAYER_COUNT] = {0};
    for (uint32_t layer = 0; layer < layer_count; layer++) {
        trees[layer].name = layer_names[layer];
        trees[layer_tree(layer, shared_trees)].include |= 1u << layer;
    }
    slc_mask_rules_desc desc = {.trees = trees,
                                .tree_count = tree_count(shared_trees),
                                .group_names = layer_names,
                                .group_name_count = layer_count,
                                .allocator = allocator};
    return slc_rules_create_mask(&desc, rules);
}

static slc_response answer_response(const slc_rule_question *question, void *context) {
    (void)context;
    bool meet = layers_meet((uint32_t)question->layer, (uint32_t)question->other_layer);
    return meet ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_IGNORE;
}

static uint32_t answer_split_tree(const slc_rule_question *question, void *context) {
    (void)context;
    return layer_tree((uint32_t)question->layer, false);
}

static uint32_t answer_shared_tree(const slc_rule_question *question, void *context) {
    (void)context;
    return layer_tree((uint32_t)question->layer, true);
}

static const char *answer_name(const slc_rule_question *question, void *context) {
    (void)context;
    return question->layer < LAYER_COUNT ? layer_names[question->layer] : NULL;
}

static slc_result make_custom_rules(bool shared_trees, slc_allocator allocator, slc_rules **rules) {
    slc_custom_rules_desc desc = {.response = answer_response,
                                  .tree = shared_trees ? answer_shared_tree : answer_split_tree,
                                  .layer_name = answer_name,
                                  .tree_count = tree_count(shared_trees),
                                  .tree_names = layer_names,
                                  .allocator = allocator};
    return slc_rules_create_custom(&desc, rules);
}

static slc_rules *make_rules(route by, bool shared_trees, bool sensors, slc_allocator allocator) {
    uint32_t layer_count = sensors ? LAYER_COUNT : LAYER_SENSOR;
    slc_rules *rules = NULL;
    if (by == ROUTE_TABLE) {
        require(make_table_rules(shared_trees, layer_count, allocator, &rules));
    } else if (by == ROUTE_MASK) {
        require(make_mask_rules(shared_trees, layer_count, allocator, &rules));
    } else if (by == ROUTE_CUSTOM) {
        require(make_custom_rules(shared_trees, allocator, &rules));
    }
    return rules;
}

slc_layer driver_layer(route by, uint32_t layer) {
    if (by == ROUTE_NONE) {
        return 0;
    }
    return by == ROUTE_MASK ? slc_layer_pack(1u << layer, layer_mask(layer)) : layer;
}

static slc_body_desc describe_body(const driver *d, const frame *f, uint32_t i) {
    const frame_body *body = &f->bodies[i];
    slc_body_desc desc = {.shape = body->shape,
                          .layer = driver_layer(d->route, body->layer),
                          .motion =
                              layer_is_static(body->layer) ? SLC_MOTION_STATIC : SLC_MOTION_DYNAMIC,
                          .flags = body->flags,
                          .user_data = i,
                          .group = body->group};
    if (body->shape) {
        desc.position = f->poses[i].position;
        desc.rotation = f->poses[i].rotation;
    } else {
        desc.bounds = f->bounds[i];
    }
    return desc;
}

static bool has_sensors(const frame *f) {
    for (uint32_t i = 0; i < f->body_count; i++) {
        if (f->bodies[i].layer == LAYER_SENSOR) {
            return true;
        }
    }
    return false;
}

driver *driver_create(const driver_desc *desc, const frame *first, slc_allocator allocator) {
    driver *d = allocate(1, sizeof *d);
    d->route = desc->route;
    require(slc_jobs_create(&(slc_jobs_desc){.thread_count = desc->threads, .allocator = allocator},
                            &d->jobs));
    d->rules = make_rules(desc->route, desc->shared_trees, has_sensors(first), allocator);
    slc_world_desc world = {.rules = d->rules,
                            .jobs = d->jobs,
                            .margin = desc->margin,
                            .contact_tolerance = desc->contact_tolerance,
                            .simd = desc->simd,
                            .allocator = allocator};
    require(slc_world_create(&world, &d->world));

    uint32_t count = first->body_count;
    d->handles = allocate(count, sizeof *d->handles);
    d->moved_handles = allocate(count, sizeof *d->moved_handles);
    d->renewed_handles = allocate(count, sizeof *d->renewed_handles);
    if (first->has_shapes) {
        d->moved_poses = allocate(count, sizeof *d->moved_poses);
    } else {
        d->moved_bounds = allocate(count, sizeof *d->moved_bounds);
    }
    return d;
}

void driver_destroy(driver *d) {
    slc_world_destroy(d->world);
    slc_jobs_release(d->jobs);
    slc_rules_release(d->rules);
    free(d->descs);
    free(d->moved_poses);
    free(d->moved_bounds);
    free(d->renewed_handles);
    free(d->moved_handles);
    free(d->handles);
    free(d);
}

static void pack_frame(driver *d, const frame *f) {
    d->frame = f;
    uint32_t added = f->step == 0 ? f->body_count : f->renewed_count;
    if (added > d->desc_capacity || f->step == 1) {
        d->descs = reallocate(d->descs, added, sizeof *d->descs);
        d->desc_capacity = added;
    }
    for (uint32_t k = 0; k < added; k++) {
        d->descs[k] = describe_body(d, f, f->step == 0 ? k : f->renewed[k]);
    }
    for (uint32_t k = 0; k < f->moved_count; k++) {
        uint32_t i = f->moved[k];
        d->moved_handles[k] = d->handles[i];
        if (f->has_shapes) {
            d->moved_poses[k] = f->poses[i];
        } else {
            d->moved_bounds[k] = f->bounds[i];
        }
    }
}

static void renew_singly(driver *d) {
    const frame *f = d->frame;
    for (uint32_t k = 0; k < f->renewed_count; k++) {
        slc_body *handle = &d->handles[f->renewed[k]];
        require(slc_body_remove(d->world, *handle));
        require(slc_body_add(d->world, &d->descs[k], handle));
    }
}

static void renew_in_bulk(driver *d) {
    const frame *f = d->frame;
    slc_chunk *chunk;
    require(slc_chunk_prepare(d->world, d->descs, f->renewed_count, 0, d->renewed_handles, &chunk));
    for (uint32_t k = 0; k < f->renewed_count; k++) {
        slc_body old = d->handles[f->renewed[k]];
        d->handles[f->renewed[k]] = d->renewed_handles[k];
        d->renewed_handles[k] = old;
    }
    require(slc_bodies_remove(d->world, d->renewed_handles, f->renewed_count, 0));
    require(slc_chunk_commit(chunk));
}

static slc_result stage_batch(const driver *d, uint32_t first, uint32_t count) {
    if (!d->frame->has_shapes) {
        slc_bounds_batch batch = {
            .bodies = d->moved_handles + first, .count = count, .bounds = d->moved_bounds + first};
        return slc_bodies_stage_bounds(d->world, &batch);
    }
    slc_pose_batch batch = {.bodies = d->moved_handles + first,
                            .count = count,
                            .positions = &d->moved_poses[first].position,
                            .rotations = d->frame->spins ? &d->moved_poses[first].rotation : NULL,
                            .position_stride = sizeof(slc_pose),
                            .rotation_stride = sizeof(slc_pose)};
    return slc_bodies_stage_poses(d->world, &batch);
}

static uint32_t batch_count(const driver *d) {
    return (d->frame->moved_count + BODIES_PER_BATCH - 1) / BODIES_PER_BATCH;
}

static uint32_t task_count(const driver *d) {
    return batch_count(d) < SLC_MAX_TASKS ? batch_count(d) : SLC_MAX_TASKS;
}

static void stage_task(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    driver *d = context;
    uint32_t batches = batch_count(d), tasks = task_count(d);
    slc_result result = {0};
    for (uint32_t batch = batches * task / tasks;
         batch < batches * (task + 1) / tasks && !slc_failed(result); batch++) {
        uint32_t first = batch * BODIES_PER_BATCH, left = d->frame->moved_count - first;
        result = stage_batch(d, first, left < BODIES_PER_BATCH ? left : BODIES_PER_BATCH);
    }
    d->staged[task] = result;
}

double driver_step(driver *d, const frame *f) {
    pack_frame(d, f);
    double start = clock_ms();
    if (f->step == 0) {
        require(slc_bodies_add(d->world, d->descs, f->body_count, 0, d->handles));
    } else if (f->renewed_count > 0 && f->renews_in_bulk) {
        renew_in_bulk(d);
    } else {
        renew_singly(d);
    }
    if (f->moved_count > 0) {
        slc_task_set tasks = {stage_task, d, task_count(d), "stage"};
        require(slc_jobs_run(d->jobs, &tasks));
        for (uint32_t task = 0; task < tasks.count; task++) {
            require(d->staged[task]);
        }
    }
    d->write_ms = clock_ms() - start;
    require(slc_world_step(d->world));
    return clock_ms() - start;
}
