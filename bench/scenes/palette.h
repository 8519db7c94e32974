/* A scene's shapes. Bodies of one form and size share one, as they would in a game. */
#ifndef BENCH_SCENES_PALETTE_H
#define BENCH_SCENES_PALETTE_H

#include "scenes/track.h"

/* All but the exact box are a little smaller than the size asked for, since they spin. */
typedef enum shape_form {
    FORM_EXACT_BOX,
    FORM_SPHERE,
    FORM_CAPSULE,
    FORM_BOX,
    FORM_HULL,
    FORM_COMPOUND
} shape_form;

/* A compound is a bar with a ball at each end. This is the second ball's sub-shape id. */
#define PALETTE_LAST_CHILD 3u

palette *palette_create(slc_allocator allocator);
void palette_destroy(palette *p);

/* The palette keeps the reference. */
slc_shape *palette_shape(palette *p, shape_form form, const int32_t half[3]);

/* A mixed shape of about the track's size, by `roll` from 0 to 99. Long and flat bodies are made
 * upright, for spinning would change their size beyond recognition. */
slc_shape *palette_pick(palette *p, int32_t roll, track *t);

/* Takes over the reference to a shape made elsewhere, and returns it. */
slc_shape *palette_adopt(palette *p, slc_shape *shape);

#endif
