/* A client of release 1.0. It is never edited: every later release must compile and run it. */
#include <sluice/sluice.h>

#include <stdio.h>
#include <stdlib.h>

#define OK(call) require(!slc_failed(call), __LINE__)
#define TRUE(condition) require(condition, __LINE__)

static void require(bool holds, int line) {
    if (!holds) {
        fprintf(stderr, "line %d\n", line);
        exit(1);
    }
}

static slc_response lower(const slc_contact_call *call, void *context) {
    ++*(int *)context;
    return call->a->user_data == 7 ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_DEFAULT;
}

static void roughen(const slc_contact_call *call, void *context) {
    (void)context;
    call->manifold->friction = 0.75f;
}

static bool count_bytes(const slc_bytes *bytes, void *context) {
    *(size_t *)context += bytes->size;
    return true;
}

int main(void) {
    slc_jobs *jobs;
    slc_rules *rules;
    slc_world *world;
    slc_shape *ball, *box;
    slc_table_layer layers[] = {{.name = "STILL", .tree = 0}, {.name = "MOVING", .tree = 1}};
    slc_table_cell cell = {.a = 0, .b = 1, .response = SLC_RESPONSE_BLOCK};
    OK(slc_jobs_create(&(slc_jobs_desc){.thread_count = 2}, &jobs));
    OK(slc_rules_create_table(
        &(slc_table_rules_desc){.layers = layers, .layer_count = 2, .cells = &cell, .cell_count = 1},
        &rules));
    OK(slc_world_create(&(slc_world_desc){.rules = rules, .jobs = jobs, .margin = 0.01f}, &world));
    OK(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 1}, &ball));
    OK(slc_shape_create_box(&(slc_box_desc){.half_size = {9, 1, 9}, .material = 4}, &box));

    slc_body_desc descs[] = {{.shape = box, .motion = SLC_MOTION_STATIC, .user_data = 7},
                             {.shape = ball, .layer = 1, .position = {0, 5, 0}}};
    slc_body bodies[2];
    slc_chunk *chunk;
    OK(slc_chunk_prepare(world, descs, 2, 0, bodies, &chunk));
    OK(slc_chunk_commit(chunk));

    int calls = 0;
    size_t captured = 0;
    slc_snapshot *snapshot = NULL;
    slc_position low = {0, 1.5f, 0};
    OK(slc_world_set_callbacks(
        world, &(slc_callbacks_desc){.pair_hook = lower, .added = roughen, .context = &calls}));
    OK(slc_world_start_capture(world, &(slc_writer){.write = count_bytes, .context = &captured}));
    OK(slc_world_save(world, &snapshot));
    OK(slc_bodies_stage_poses(world,
                              &(slc_pose_batch){.bodies = &bodies[1], .count = 1, .positions = &low}));
    OK(slc_world_step(world));

    slc_contact_list contacts = slc_world_get_contacts(world);
    TRUE(calls == 1 && contacts.count == 1 && slc_world_get_pairs(world).count == 1);
    const slc_manifold *manifold = contacts.items[0].manifolds;
    TRUE(manifold->response == SLC_RESPONSE_TOUCH && manifold->friction == 0.75f);
    TRUE(manifold->normal.y == 1 && manifold->material_a == 4);
    TRUE(manifold->points[0].distance == -0.5f && manifold->points[0].flags & SLC_POINT_NEW);
    TRUE(slc_world_get_contact_events(world).began[0].user_data_a == 7);

    slc_statistics statistics;
    OK(slc_world_get_statistics(world, &statistics));
    TRUE(statistics.stages[SLC_STAGE_HOOK].in == 1 && statistics.trees[1].bodies == 1);

    OK(slc_body_remove(world, bodies[1]));
    OK(slc_world_step(world));
    TRUE(slc_world_get_pair_events(world).ended[0].reason == SLC_END_REMOVED);
    TRUE(slc_body_refilter(world, bodies[1]).code == SLC_ERROR_BAD_HANDLE);
    OK(slc_world_stop_capture(world));
    TRUE(captured > 0);

    slc_explanation why;
    OK(slc_world_restore(world, snapshot));
    OK(slc_world_explain_pair(world, bodies[0], bodies[1], &why));
    TRUE(why.stage == SLC_STAGE_BOUNDS && why.cause == SLC_CAUSE_BOUNDS_APART);

    slc_snapshot_destroy(snapshot);
    slc_world_destroy(world);
    slc_shape_release(ball);
    slc_shape_release(box);
    slc_rules_release(rules);
    slc_jobs_release(jobs);
    return 0;
}
