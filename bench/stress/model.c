/* Where the model's bodies are. They lie among the swarm, so that they share its trees. */
#include "stress/model.h"

#include "cli/fail.h"
#include "scenes/track.h"

#include <sluice/shape.h>
#include <stdlib.h>

static slc_position somewhere(const model *m, uint64_t tag) {
    uint64_t random = mix(mix(m->seed) + tag);
    uint64_t side = (uint64_t)m->scene->cube / METRE;
    return (slc_position){(float)(random % side), (float)((random >> 20) % side),
                          (float)((random >> 40) % side)};
}

slc_position fixed_centre(const model *m, uint32_t k) {
    return somewhere(m, fixed_tag(k));
}

slc_position walker_centre(const model *m, uint32_t k, uint32_t move) {
    slc_position centre = somewhere(m, walker_tag(k));
    centre.x += (float)(move % WALKER_SPOTS * 2);
    return centre;
}

/* The size changes with every move too, so that a torn read fits no move. */
slc_bounds walker_bounds(const model *m, uint32_t k, uint32_t move) {
    float half = 0.25f + (float)(move % 61) / 256;
    return bounds_around(walker_centre(m, k, move), (slc_vec3){half, half, half});
}

/* Every other generation is farther out than the last, up to 500 km. */
slc_position chunk_centre(const model *m, uint32_t k, uint32_t generation, uint32_t member) {
    slc_position centre = somewhere(m, chunk_tag(k, generation));
    uint32_t layer = member / 16, row = member / 4 % 4,
             distance = generation % 2 * (generation % 4096) * 128;
    return (slc_position){centre.x + (float)(member % 4 * 2 + distance),
                          centre.y + (float)(layer * 2), centre.z + (float)(row * 2)};
}

void model_create(model *m, const scene_desc *what, const driver_desc *how, uint32_t writers) {
    *m = (model){.swarm = play_start(what, how, (slc_allocator){0}),
                 .swarm_count = what->bodies,
                 .seed = what->seed,
                 .walker_count = writers * WALKERS_A_THREAD,
                 .chunk_count = writers * CHUNKS_A_THREAD,
                 .terrace_count = writers * TERRACES_A_THREAD};
    m->scene = m->swarm.scene;
    m->world = m->swarm.driver->world;
    m->walkers = allocate(m->walker_count, sizeof *m->walkers);
    m->chunks = allocate(m->chunk_count, sizeof *m->chunks);
    play_step(&m->swarm);
    post(&m->steps, 1);
    for (uint32_t k = 0; k < FIXED_COUNT; k++) {
        slc_body_desc desc = {.bounds =
                                  bounds_around(fixed_centre(m, k), (slc_vec3){0.5f, 0.5f, 0.5f}),
                              .layer = k % 2 ? LAYER_MOVING : LAYER_STATIC,
                              .motion = SLC_MOTION_STATIC,
                              .user_data = fixed_tag(k)};
        require(slc_body_add(m->world, &desc, NULL));
    }
    for (uint32_t k = 0; k < m->walker_count; k++) {
        slc_body_desc desc = {
            .bounds = walker_bounds(m, k, 0), .layer = LAYER_MOVING, .user_data = walker_tag(k)};
        require(slc_body_add(m->world, &desc, &m->walkers[k].body));
    }
    terraces_create(m);
    require(slc_shape_create_cone(&(slc_cone_desc){.radius = 0.2f, .half_height = 0.125f},
                                  &m->probe_shape));
    for (uint32_t k = 0; k < KEPT_SNAPSHOTS; k++) {
        pthread_rwlock_init(&m->kept[k].lock, NULL);
    }
}

void model_destroy(model *m) {
    for (uint32_t k = 0; k < KEPT_SNAPSHOTS; k++) {
        slc_snapshot_destroy(m->kept[k].snapshot);
        pthread_rwlock_destroy(&m->kept[k].lock);
    }
    slc_shape_release(m->probe_shape);
    terraces_destroy(m);
    free(m->chunks);
    free(m->walkers);
    play_end(&m->swarm);
}
