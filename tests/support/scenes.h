/* Short ways to build small scenes. */
#ifndef SLUICE_TESTS_SUPPORT_SCENES_H
#define SLUICE_TESTS_SUPPORT_SCENES_H

#include "base/maths.h"
#include "base/platform/compiler.h"
#include "tests/support/shapes.h"

#include <sluice/sluice.h>

static inline slc_world *new_world(slc_world_desc desc) {
    slc_world *world = NULL;
    assert_ok(slc_world_create(&desc, &world));
    slc_rules_release(desc.rules);
    return world;
}

static inline slc_bounds cube_at(float x, float y, float z) {
    return world_bounds_inflate((slc_bounds){{x, y, z}, {x, y, z}}, 0.5f);
}

static inline slc_body add_body(slc_world *world, slc_body_desc desc) {
    slc_body body = {0};
    assert_ok(slc_body_add(world, &desc, &body));
    return body;
}

static inline slc_body add_cube(slc_world *world, float x, float y, float z) {
    return add_body(world, (slc_body_desc){.bounds = cube_at(x, y, z)});
}

/* The world takes over the caller's reference to the shape. */
static inline slc_body add_shaped(slc_world *world, slc_body_desc desc) {
    slc_body body = add_body(world, desc);
    slc_shape_release(desc.shape);
    return body;
}

/* The id of the body that a ray from above hits, or zero. */
static inline uint64_t hit_from_above(const slc_world *world, float x, float z) {
    slc_query ray = {.position = {x, 10, z}, .direction = {0, -1, 0}, .length = 20};
    slc_query_result found = {0};
    return !slc_failed(slc_world_query(world, &ray, &found)) && found.blocked ? found.block.body.id
                                                                              : 0;
}

static inline uint32_t count_in(const slc_world *world, slc_bounds box, slc_body *bodies,
                                uint32_t capacity) {
    slc_query_result found = {.bodies = bodies, .capacity = capacity};
    assert_ok(slc_world_query(world, &(slc_query){SLC_QUERY_BOUNDS_BOX, .bounds = box}, &found));
    return found.count;
}

static inline slc_statistics statistics_of(slc_world *world) {
    slc_statistics statistics = {0};
    assert_ok(slc_world_get_statistics(world, &statistics));
    return statistics;
}

#define assert_step(world, pairs, began, ended)                                                    \
    do {                                                                                           \
        assert_ok(slc_world_step(world));                                                          \
        const slc_events events_ = slc_world_get_pair_events(world);                               \
        const uint32_t count_ = slc_world_get_pairs(world).count;                                  \
        cr_assert(count_ == (pairs), "%u pairs, %u began, %u ended", count_, events_.began_count,  \
                  events_.ended_count);                                                            \
        cr_assert(events_.began_count == (began), "%u pairs, %u began, %u ended", count_,          \
                  events_.began_count, events_.ended_count);                                       \
        cr_assert(events_.ended_count == (ended), "%u pairs, %u began, %u ended", count_,          \
                  events_.began_count, events_.ended_count);                                       \
    } while (0)

#endif
