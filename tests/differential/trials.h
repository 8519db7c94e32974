/* Draws the shapes and the questions. A trial depends only on its number. */
#ifndef SLUICE_TESTS_DIFFERENTIAL_TRIALS_H
#define SLUICE_TESTS_DIFFERENTIAL_TRIALS_H

#include "tests/differential/specimen.h"

enum {
    SHAPE_TYPES = SLC_SHAPE_SCALED + 1, /* of which custom shapes are left out: Jolt has none */
    VARIANTS = 16
};

typedef struct catalogue {
    specimen shapes[SHAPE_TYPES][VARIANTS];
} catalogue;

slc_result catalogue_create(catalogue *all);
void catalogue_destroy(catalogue *all);

trial draw_trial(const catalogue *all, uint64_t number);

static inline bool has_triangles(const specimen *shape) {
    return unscaled(shape)->triangle_count > 0;
}

#endif
