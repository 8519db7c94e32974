/* A world beside a plain model of it. Random calls go to both, and brute force on the model judges
 * every query, pair and event. All coordinates are multiples of an eighth, so floats are exact. */
#ifndef SLUICE_TESTS_SUPPORT_WORLD_MODEL_H
#define SLUICE_TESTS_SUPPORT_WORLD_MODEL_H

#include "tests/support/check.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/random.h"

#include <sluice/sluice.h>

enum {
    MODEL_SLOTS = 700,
    MODEL_LAYERS = 24,
    MODEL_SHAPES = 3,
    MODEL_SUBGROUPS = 4
};

/* The model's coordinates are relative to this. With doubles it is where floats are 1, 2 and 64
 * apart, so that the trees' rounded boxes often touch where the true ones do not. */
#if defined(SLUICE_DOUBLE_POSITIONS)
#define MODEL_ORIGIN ((slc_position){1e7, 2e7, -1e9})
#else
#define MODEL_ORIGIN ((slc_position){0})
#endif

typedef enum model_route {
    BY_TABLE,
    BY_MASK,
    BY_EITHER_MASK,
    BY_CALLBACK,
    MODEL_ROUTES
} model_route;

typedef struct model_body {
    slc_body handle; /* null in a vacant slot */
    slc_body_desc desc;
    aabb seen, staged; /* its own bounds: for queries now, and after the next publication */
    slc_vec3 displacement;
} model_body;

/* All that a snapshot should bring back. */
typedef struct model_state {
    model_body bodies[MODEL_SLOTS];
    uint8_t exclusions[MODEL_SLOTS][MODEL_SLOTS];
    bool paired[MODEL_SLOTS][MODEL_SLOTS]; /* in the last good step */
    slc_body stepped[MODEL_SLOTS];         /* the handles in that step */
    uint64_t last_user_data[MODEL_SLOTS];  /* of those bodies, until they were removed */
    uint32_t body_count;
    uint64_t rule_seed;
} model_state;

typedef struct model_desc {
    uint64_t seed;
    model_route route;
    uint32_t layer_count, most_bodies, threads;
    slc_simd simd;
    uint64_t fail_at; /* the allocation to fail; zero is none */
} model_desc;

typedef struct model {
    model_desc desc;
    rng random;
    counting_allocator counter;
    slc_allocator allocator;
    slc_world *world;
    slc_shape *shapes[MODEL_SHAPES];
    slc_group_table *tables[2];
    slc_snapshot *snapshot;
    model_state now, saved;
    uint32_t restores;
    uint32_t refusals; /* for want of memory */
    uint64_t pair_total, ended_total;
} model;

/* Retries whatever fails for want of memory. */
model *model_create(model_desc desc);

/* Asserts that nothing is left allocated. */
void model_destroy(model *m);

/* False if the call ran out of memory. Any other failure fails the test. */
bool model_accepts(model *m, slc_result result);

/* One random call, or a few. */
void model_act(model *m);

/* ---- The reference: world_model_checks.c ---- */

slc_layer model_layer(const model *m, uint32_t index);
slc_result model_make_rules(model *m, uint64_t seed, slc_rules **rules);
void model_check_queries(model *m);

/* After a good step. */
void model_check_step(model *m);

#endif
