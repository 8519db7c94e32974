/* Queries through as many trees as a world can have, against brute force. One walk takes them all,
 * and each joins it at the level of its root. */
#include "tests/support/random.h"
#include "tests/support/scenes.h"

TestSuite(many_trees, .timeout = 120);

enum {
    MOST_BODIES = 4096,
    QUERY_COUNT = 200
};

typedef struct forest {
    slc_world *world;
    slc_bounds boxes[MOST_BODIES]; /* by user data */
    uint32_t count;
} forest;

/* Sizes repeat, so that more roots share a level than one batch of nodes has room for. The small
 * trees reach farther, to where the walk of the tall ones ends before they have joined it. */
static void plant(forest *f, rng *random, const uint32_t sizes[4]) {
    slc_table_layer layers[SLC_MAX_TREES];
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        layers[tree] = (slc_table_layer){.tree = tree};
    }
    slc_rules *rules;
    assert_ok(slc_rules_create_table(&(slc_table_rules_desc){layers, .layer_count = SLC_MAX_TREES},
                                     &rules));
    f->world = new_world((slc_world_desc){.rules = rules});
    f->count = 0;
    for (uint32_t tree = 0; tree < SLC_MAX_TREES; tree++) {
        const uint32_t size = sizes[tree == 9 ? 0 : tree % 8 == 3 ? 1 : tree % 8 == 5 ? 2 : 3];
        for (uint32_t i = 0; i < size; i++, f->count++) {
            f->boxes[f->count] = rng_bounds(random, size > 100 ? 10 : 20, 1.5f);
            add_body(f->world, (slc_body_desc){.bounds = f->boxes[f->count],
                                               .layer = tree,
                                               .user_data = f->count});
        }
    }
    assert_ok(slc_world_commit(f->world));
}

static bool overlap(slc_bounds a, slc_bounds b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

/* The bodies were added in order, so slot order is that of their user data. */
static void check_box(const forest *f, slc_bounds box) {
    static slc_hit hits[MOST_BODIES];
    slc_query_result found = {.hits = hits, .capacity = MOST_BODIES};
    assert_ok(slc_world_query(f->world, &(slc_query){.kind = SLC_QUERY_BOUNDS_BOX, .bounds = box},
                              &found));
    uint32_t right = 0, agreeing = 0;
    for (uint32_t i = 0; i < f->count; i++) {
        if (overlap(box, f->boxes[i])) {
            agreeing += right < found.count && hits[right].user_data == i;
            right++;
        }
    }
    cr_assert(found.count == right);
    cr_assert(agreeing == right);
}

/* A ray along x first meets the box on its line that begins soonest. */
static void check_ray(const forest *f, rng *random) {
    const slc_position from = {-30, rng_float(random, -20, 20), rng_float(random, -20, 20)};
    const slc_bounds line = {from, {30, from.y, from.z}};
    slc_query_result found = {0};
    assert_ok(slc_world_query(
        f->world, &(slc_query){.position = from, .direction = {1, 0, 0}, .length = 60}, &found));
    slc_coordinate nearest = INFINITY;
    for (uint32_t i = 0; i < f->count; i++) {
        if (overlap(line, f->boxes[i]) && f->boxes[i].min.x < nearest) {
            nearest = f->boxes[i].min.x;
        }
    }
    cr_assert(found.blocked == (nearest < 30));
    cr_assert(!found.blocked ||
              fabsf((float)(f->boxes[found.block.user_data].min.x - nearest)) < 1e-5f);
}

Test(many_trees, every_tree_is_walked_once) {
    static const uint32_t sizes[][4] = {
        {1500, 200, 1, 12}, {1500, 60, 12, 3}, {40, 40, 40, 40}, {1, 0, 2, 1}};
    static forest f;
    rng random = {21};
    for (uint32_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        plant(&f, &random, sizes[k]);
        check_box(&f, (slc_bounds){{-30, -30, -30}, {30, 30, 30}});
        for (uint32_t i = 0; i < QUERY_COUNT; i++) {
            check_box(&f, rng_bounds(&random, 20, 8));
            check_ray(&f, &random);
        }
        slc_world_destroy(f.world);
    }
}
