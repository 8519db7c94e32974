/* Lays a grid over the bodies, and interleaves its axes. */
#include "broadphase/keys.h"

#include "base/maths.h"
#include "base/radix_sort.h"
#include "broadphase/tree.h"

#define SAMPLE_LIMIT 128u

/* Bits beyond those that would give each body a cell, so that few share one. */
#define SPARE_KEY_BITS 5u
#define MOST_MORTON_BITS 28u

static slc_vec3 doubled_centre(const aabb *box) {
    return v3_add(box->min, box->max);
}

static uint32_t morton_bits_for(uint32_t count) {
    return min_u32(bit_width(count) + SPARE_KEY_BITS, MOST_MORTON_BITS);
}

/* The axes have the most cells in all when one of them takes every bit. */
size_t slc_key_coder_size(uint32_t count) {
    const uint32_t cells = min_u32((1u << morton_bits_for(count)) + 2, 3u << KEY_AXIS_BITS);
    return offsetof(slc_key_coder, tables) + cells * sizeof(uint32_t);
}

/* Halves the cells again and again, always across their longest side, measured in `grain`. Returns
 * that side's length at the point where there is a cell for each body. */
static float lay_grid(slc_key_coder *coder, aabb centres, slc_vec3 grain, uint32_t count) {
    const slc_vec3 span = bounds_size(centres);
    float sides[3] = {span.x, span.y, span.z}, spacing = 0;
    uint32_t axis_bits[3] = {0}, order[MOST_MORTON_BITS];
    coder->morton_bits = morton_bits_for(count);
    for (uint32_t cut = 0; cut < coder->morton_bits; cut++) {
        uint32_t best = 0;
        float longest = -1;
        for (uint32_t axis = 0; axis < 3; axis++) {
            float length = sides[axis] / v3_axis(grain, axis);
            if (axis_bits[axis] < KEY_AXIS_BITS && length > longest) {
                best = axis;
                longest = length;
            }
        }
        spacing = cut == bit_width(count) ? sides[best] / 2 : spacing;
        order[cut] = best;
        axis_bits[best]++;
        sides[best] /= 2;
    }

    uint32_t cells[3] = {1, 1, 1};
    coder->cell_bits[0] = coder->tables;
    coder->cell_bits[1] = coder->cell_bits[0] + (1u << axis_bits[0]);
    coder->cell_bits[2] = coder->cell_bits[1] + (1u << axis_bits[1]);
    coder->cell_bits[0][0] = coder->cell_bits[1][0] = coder->cell_bits[2][0] = 0;
    for (uint32_t bit = 0; bit < coder->morton_bits; bit++) {
        uint32_t axis = order[coder->morton_bits - 1 - bit];
        uint32_t *table = coder->cell_bits[axis];
        for (uint32_t cell = 0; cell < cells[axis]; cell++) {
            table[cells[axis] + cell] = table[cell] | 1u << bit;
        }
        cells[axis] *= 2;
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        float length = v3_axis(span, axis);
        coder->origin[axis] = v3_axis(centres.min, axis);
        coder->scale[axis] = length > 1e-20f ? (float)cells[axis] / length : 0;
        coder->last_cell[axis] = (float)(cells[axis] - 1);
    }
    coder->origin[3] = coder->scale[3] = coder->last_cell[3] = 0;
    return spacing;
}

/* The lowest and the highest few of a stream of values, in order from the outside in. */
#define FRINGE 4u
typedef struct fringes {
    slc_vec3 low[FRINGE], high[FRINGE];
} fringes;

static void fringes_add(fringes *edges, slc_vec3 value) {
    slc_vec3 low = value, high = value;
    for (uint32_t i = 0; i < FRINGE; i++) {
        slc_vec3 old_low = edges->low[i], old_high = edges->high[i];
        edges->low[i] = v3_min(old_low, low);
        edges->high[i] = v3_max(old_high, high);
        low = v3_max(old_low, low);
        high = v3_min(old_high, high);
    }
}

/* The sample's bounds, but no more than half as far again beyond its core. */
static aabb bulk_of(const fringes *edges, uint32_t sample_count) {
    uint32_t trimmed = min_u32(sample_count / 8, FRINGE - 1);
    aabb core = {edges->low[trimmed], edges->high[trimmed]};
    float slack = v3_largest(bounds_size(core)) / 2;
    aabb allowed = bounds_inflate(core, slack);
    return (aabb){v3_max(edges->low[0], allowed.min), v3_min(edges->high[0], allowed.max)};
}

static void set_group_bits(slc_key_coder *coder, const uint32_t *words, float usual_size) {
    coder->usual_size = float_bits(usual_size);
    for (uint32_t step = 0; step < KEY_SIZE_STEPS; step++) {
        uint32_t size_group = (uint32_t)(step >= 1) + (step >= 4) + (step >= 6);
        coder->size_bits[step] = words ? size_group << coder->morton_bits : 0;
    }
    for (uint32_t index = 0; index < CLASS_COUNT; index++) {
        bool solitary = words && !words_meet(words[index], words[index]);
        coder->class_bits[index] = (uint32_t)solitary << (coder->morton_bits + 2);
    }
}

void slc_key_coder_fit(slc_key_coder *coder, const slc_build_input *input) {
    SLC_ASSERT(input->count > 0);
    uint32_t sample_count = min_u32(min_u32(input->count, input->count / 32 + 16), SAMPLE_LIMIT);
    uint64_t sizes[SAMPLE_LIMIT], spare[SAMPLE_LIMIT];
    fringes edges;
    for (uint32_t i = 0; i < FRINGE; i++) {
        edges.low[i] = bounds_empty().min;
        edges.high[i] = bounds_empty().max;
    }
    slc_vec3 grain = v3_splat((float)sample_count / 8);
    for (uint32_t i = 0; i < sample_count; i++) {
        uint32_t pick = sample_count == input->count ? i : sample_index(i, input->count);
        const aabb *box = box_at(input->boxes, input->ids[pick]);
        fringes_add(&edges, doubled_centre(box));
        float size = v3_largest(bounds_size(*box));
        sizes[i] = float_bits(size);
        /* Cells shaped like the bodies overlap least. */
        grain = v3_add_scaled(grain, bounds_size(*box), size > 1e-20f ? 1 / size : 0);
    }
    const uint64_t *sorted = slc_radix_sort(sizes, spare, sample_count, 20, 11);
    float median_size = float_from_bits((uint32_t)sorted[sample_count / 2]);

    coder->boxes = input->boxes;
    coder->classes = input->classes;
    float spacing = lay_grid(coder, bulk_of(&edges, sample_count), grain, input->count);
    set_group_bits(coder, input->words, max_f(median_size, spacing));
}

bool slc_key_coder_zoom(slc_key_coder *coder, const slc_build_input *input) {
    aabb centres = bounds_empty();
    for (uint32_t i = 0; i < input->count; i++) {
        centres = bounds_include(centres, doubled_centre(box_at(input->boxes, input->ids[i])));
    }
    if (v3_largest(bounds_size(centres)) <= 1e-20f) {
        return false;
    }
    coder->boxes = input->boxes;
    coder->classes = input->classes;
    lay_grid(coder, centres, v3_splat(1), input->count);
    set_group_bits(coder, NULL, 0);
    return true;
}
