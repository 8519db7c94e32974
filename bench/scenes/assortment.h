/* One of every built-in kind of shape, for the hash that must be the same on every platform. */
#ifndef BENCH_SCENES_ASSORTMENT_H
#define BENCH_SCENES_ASSORTMENT_H

#include "scenes/palette.h"

/* The movers are about a metre wide. The grounds follow them, and each lies near y = 0 over x and z
 * from 0 to GROUND_SIZE. The last is an edited height field. */
enum {
    ASSORTED_MOVERS = 17,
    ASSORTED_SHAPES = ASSORTED_MOVERS + 6,
    GROUND_SIZE = 20
};

/* The palette keeps the references. */
void assortment_create(palette *p, slc_shape *shapes[ASSORTED_SHAPES]);

#endif
