/* Sort keys for a build: Morton codes of the centres, under three bits that set bodies apart.
 *
 * The top bit parts bodies that can meet their own kind from those that cannot, whose subtree then
 * needs no search against itself. The next two part bodies by size, so that a very large one does
 * not inflate a leaf of small ones. */
#ifndef SLUICE_BROADPHASE_KEYS_H
#define SLUICE_BROADPHASE_KEYS_H

#include "broadphase/box_table.h"
#include "filters/filter_keys.h"

#define KEY_SHIFT 32u /* an item is its key above its id */
#define KEY_GROUP_BITS 3u
#define KEY_AXIS_BITS 10u
#define KEY_SIZE_STEPS 16u

/* What a tree is built from. `ids` index `boxes` and `classes`, and none is zero. */
typedef struct slc_build_input {
    const uint32_t *ids;
    uint32_t count;
    slc_box_table boxes;
    const uint8_t *classes;
    const uint32_t *words; /* by class */
} slc_build_input;

typedef struct slc_key_coder {
    slc_box_table boxes;
    const uint8_t *classes;
    uint32_t morton_bits;
    /* A body's cell on an axis is (min + max - origin) * scale, from 0 to last_cell. */
    float origin[4], scale[4], last_cell[4];
    uint32_t usual_size; /* the bits of a float; each doubling above it is a size step */
    uint32_t class_bits[CLASS_COUNT];
    uint32_t size_bits[KEY_SIZE_STEPS];
    uint32_t *cell_bits[3]; /* by axis, then by cell; they point into the next */
    uint32_t tables[3u << KEY_AXIS_BITS];
} slc_key_coder;

/* How much of a coder is used for this many bodies. Few need only the start of its tables. */
size_t slc_key_coder_size(uint32_t count);

/* The golden ratio's multiples do not fall in step with bodies that were added row by row. */
static inline uint32_t sample_index(uint32_t sample, uint32_t count) {
    return (uint32_t)((uint64_t)(uint32_t)(sample * 0x9E3779B9u) * count >> 32);
}

/* Fits the grid to the bulk of a sample, so that a few far bodies do not make it coarse. */
void slc_key_coder_fit(slc_key_coder *coder, const slc_build_input *input);

/* Fits it exactly to bodies that got equal keys, with no bits above the Morton code. False if their
 * centres coincide. */
bool slc_key_coder_zoom(slc_key_coder *coder, const slc_build_input *input);

#endif
