// A client of release 1.0. It is never edited: every later release must compile and run it.
#include <sluice/sluice.h>

static slc_response pass_glass(const slc_query_candidate *candidate, void *) {
    return candidate->user_data == 0 ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK;
}

int main() {
    slc_mask_rules_desc masks = {};
    slc_world_desc desc = {};
    slc_world *world = nullptr;
    bool good = !slc_failed(slc_rules_create_mask(&masks, &desc.rules)) &&
                !slc_failed(slc_world_create(&desc, &world));

    slc_body bodies[3] = {};
    for (uint32_t i = 0; i < 3; i++) {
        slc_body_desc body = {};
        body.bounds.min = slc_position{float(2 * i + 1), -1, -1};
        body.bounds.max = slc_position{float(2 * i + 2), 1, 1};
        body.layer = slc_layer_pack(1u << i, 0xFFFFFFFFu);
        body.user_data = i;
        good = good && !slc_failed(slc_body_add(world, &body, &bodies[i]));
    }

    slc_task_set tasks = {};
    slc_result result = slc_world_begin_step(world, &tasks);
    while (tasks.count > 0) {
        for (uint32_t task = 0; task < tasks.count; task++) {
            tasks.run(task, 0, tasks.context);
        }
        result = slc_world_advance_step(world, &tasks);
    }

    const uint32_t groups = 5;
    slc_query_filter filter = {};
    filter.group_bits = &groups;
    filter.pre_filter = pass_glass;
    slc_query ray = {};
    ray.kind = SLC_QUERY_RAY;
    ray.filter = &filter;
    ray.direction.x = 1;
    ray.length = 20;
    slc_hit hits[2];
    slc_query_result found = {};
    found.hits = hits;
    found.capacity = 2;
    slc_explanation why = {};
    good = good && !slc_failed(result) &&
           !slc_failed(slc_world_query_batch(world, &ray, 1, 0, &found)) && found.count == 1 &&
           hits[0].distance == 1 && found.blocked && found.block.body.id == bodies[2].id &&
           !slc_failed(slc_world_explain_query(world, &ray, bodies[1], &why)) &&
           why.cause == SLC_CAUSE_QUERY_GROUP_BITS;

    slc_world_destroy(world);
    slc_rules_release(desc.rules);
    return good ? 0 : 1;
}
