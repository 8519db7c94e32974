/* What is wrong with a model's triangles. */
#ifndef SLUICE_COOK_FLAWS_H
#define SLUICE_COOK_FLAWS_H

#include "model.h"

typedef enum flaw_kind {
    FLAW_NO_AREA,
    FLAW_SLIVER,
    FLAW_FLIPPED,
    FLAW_INSIDE_OUT,
    FLAW_CRACK,
    FLAW_OPEN_EDGE,
    FLAW_CROWDED_EDGE,
    FLAW_KINDS
} flaw_kind;

typedef struct flaw {
    size_t count;
    uint32_t first_triangle;
    vec3s place; /* of the first */
} flaw;

slc_result find_flaws(const model *read, flaw found[FLAW_KINDS]);

/* A plural noun, and what it means. */
const char *flaw_name(flaw_kind kind);

#endif
