/* Turns boxes into sort keys. */
#ifndef SLUICE_BROADPHASE_KEY_KERNEL_H
#define SLUICE_BROADPHASE_KEY_KERNEL_H

#include "base/platform/simd.h"
#include "broadphase/kernels.h"
#include "broadphase/keys.h"

/* How many bodies ahead their boxes are fetched. Most are in a row, so every other will do. */
#define KEY_LOOKAHEAD 128u

/* Four bodies at a time, one in each lane. */
SLC_INLINE void encode_four(const slc_key_coder *coder, const uint32_t ids[4], uint64_t items[4]) {
    f4 lows[4], highs[4];
    SLC_UNROLL
    for (uint32_t lane = 0; lane < 4; lane++) {
        const aabb *box = box_at(coder->boxes, ids[lane]);
        lows[lane] = f4_load(box);
        highs[lane] = f4_load((const char *)box + 2 * sizeof(float));
    }
    f4_transpose(lows);
    f4_transpose(highs);

    uint32_t cells[3][4], steps[4];
    f4 size = f4_splat(float_from_bits(coder->usual_size));
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4 offset = f4_sub(f4_add(lows[axis], highs[axis + 1]), f4_splat(coder->origin[axis]));
        f4 cell = f4_max(f4_mul(offset, f4_splat(coder->scale[axis])), f4_splat(0));
        u4_store(cells[axis], f4_truncate(f4_min(cell, f4_splat(coder->last_cell[axis]))));
        size = f4_max(f4_sub(highs[axis + 1], lows[axis]), size);
    }
    size =
        f4_min(size, f4_splat(float_from_bits(coder->usual_size + ((KEY_SIZE_STEPS - 1) << 23))));
    u4_store(steps, u4_shift_right(u4_add(f4_bits(size), u4_splat(0 - coder->usual_size)), 23));

    SLC_UNROLL
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint64_t key = coder->class_bits[coder->classes[ids[lane]]] |
                       coder->size_bits[steps[lane]] | coder->cell_bits[0][cells[0][lane]] |
                       coder->cell_bits[1][cells[1][lane]] | coder->cell_bits[2][cells[2][lane]];
        items[lane] = key << KEY_SHIFT | ids[lane];
    }
}

static void encode_keys(const slc_key_coder *coder, const uint32_t *ids, uint32_t count,
                        uint64_t *items) {
    uint32_t done = 0;
    for (; done + 4 <= count; done += 4) {
        if (done + KEY_LOOKAHEAD + 4 <= count) {
            SLC_PREFETCH(box_at(coder->boxes, ids[done + KEY_LOOKAHEAD]));
            SLC_PREFETCH(box_at(coder->boxes, ids[done + KEY_LOOKAHEAD + 2]));
        }
        encode_four(coder, ids + done, items + done);
    }
    if (done < count) {
        uint32_t last_ids[4] = {ids[done], ids[done], ids[done], ids[done]};
        uint64_t last_items[4];
        memcpy(last_ids, ids + done, (count - done) * sizeof *ids);
        encode_four(coder, last_ids, last_items);
        memcpy(items + done, last_items, (count - done) * sizeof *items);
    }
}

#endif
