/* Each node's bodies are shared equally among as few children as can hold them. The gap after a
 * body is the level of the node that ends there, so cutting at the gaps gives this very tree. */
#include "broadphase/median_split.h"

#include "base/platform/simd.h"
#include "base/radix_sort.h"
#include "broadphase/grouping.h"

#include <float.h>

#define SAMPLE_LIMIT 64u

/* So few are sorted by comparing all with all, which has no branch to miss. */
#define RANKED_LIMIT 32u
#define MOST_PIVOT_SAMPLES 15u

typedef struct splitter {
    slc_box_table boxes;
    uint64_t *items;
    uint8_t *gaps;
} splitter;

/* Doubled, in the first three lanes. */
SLC_INLINE f4 centre_of(slc_box_table boxes, uint64_t item) {
    const aabb *box = box_at(boxes, (uint32_t)item);
    const u4 high = u4_load((const char *)box + 2 * sizeof(float));
    return f4_add(f4_load(box), f4_from_bits(u4_last_three(high)));
}

static uint32_t widest_axis(slc_box_table boxes, const uint64_t *items, uint32_t count) {
    f4 low = centre_of(boxes, items[0]), high = low;
    for (uint32_t i = 1; i < min_u32(count, SAMPLE_LIMIT); i++) {
        const f4 centre =
            centre_of(boxes, items[count > SAMPLE_LIMIT ? sample_index(i, count) : i]);
        low = f4_min(low, centre);
        high = f4_max(high, centre);
    }
    float spread[4];
    f4_store(spread, f4_sub(high, low));
    return v3_largest_axis(v3_from_array(spread));
}

static void set_keys(slc_box_table boxes, uint64_t *items, uint32_t count, uint32_t axis) {
    for (uint32_t i = 0; i < count; i++) {
        const char *faces = (const char *)box_at(boxes, (uint32_t)items[i]) + axis * sizeof(float);
        float low, high;
        memcpy(&low, faces, sizeof low);
        memcpy(&high, faces + offsetof(aabb, max), sizeof high);
        const uint64_t key = float_ordered_bits(low + high);
        items[i] = key << KEY_SHIFT | (uint32_t)items[i];
    }
}

/* The place of an item that should lie just past the `wanted` lowest, seen from the nearer end. So
 * one partition leaves few. */
static uint32_t choose_pivot(const uint64_t *items, uint32_t count, uint32_t wanted) {
    const uint32_t samples = count > 256 ? MOST_PIVOT_SAMPLES : count > 16 ? 5 : 1;
    const uint32_t stride = count / samples, rank = (uint32_t)((uint64_t)wanted * samples / count);
    const uint32_t aim = rank + (rank < samples / 4) - (rank > samples - 1 - samples / 4);
    uint64_t sampled[MOST_PIVOT_SAMPLES];
    uint32_t places[MOST_PIVOT_SAMPLES], chosen = 0;
    for (uint32_t i = 0; i < samples; i++) {
        places[i] = i * stride + sample_index(count + i, stride);
        sampled[i] = items[places[i]];
    }
    for (uint32_t i = 0; i < samples; i++) {
        uint32_t below = 0;
        for (uint32_t other = 0; other < samples; other++) {
            below += sampled[other] < sampled[i];
        }
        chosen |= below == aim ? places[i] : 0;
    }
    return chosen;
}

/* Hoare's selection, with Lomuto's partition since that needs no branch. No two items are equal. */
static void select_lowest(uint64_t *items, uint32_t count, uint32_t wanted) {
    while (wanted > 0 && wanted < count) {
        const uint32_t at = choose_pivot(items, count, wanted);
        const uint64_t pivot = items[at];
        items[at] = items[count - 1];
        size_t below = 0;
        for (size_t i = 0; i + 1 < count; i++) {
            const uint64_t item = items[i];
            items[i] = items[below];
            items[below] = item;
            below += item < pivot;
        }
        items[count - 1] = items[below];
        items[below] = pivot;
        const uint32_t skipped = below < wanted ? (uint32_t)below + 1 : 0;
        count = skipped ? count - skipped : (uint32_t)below;
        items += skipped;
        wanted -= skipped;
    }
}

/* Sorts up to RANKED_LIMIT items along their widest axis. A key is the distance from the lowest
 * centre with the item's place in its last bits, so no two are equal. */
static void sort_few(slc_box_table boxes, uint64_t *items, uint32_t count) {
    float centres[RANKED_LIMIT][4], lows[4], spread[4];
    uint64_t unsorted[RANKED_LIMIT];
    f4 low = f4_splat(INFINITY), high = f4_splat(-INFINITY);
    for (uint32_t i = 0; i < count; i++) {
        const f4 centre = centre_of(boxes, unsorted[i] = items[i]);
        f4_store(centres[i], centre);
        low = f4_min(low, centre);
        high = f4_max(high, centre);
    }
    f4_store(lows, low);
    f4_store(spread, f4_sub(high, low));
    const uint32_t axis = v3_largest_axis(v3_from_array(spread));
    float keys[RANKED_LIMIT] = {0};
    for (uint32_t i = 0; i < count; i++) {
        /* Not zero, since the bits would make a denormal of that. */
        const float distance = centres[i][axis] - lows[axis] + FLT_MIN;
        keys[i] = float_from_bits((float_bits(distance) & ~(RANKED_LIMIT - 1)) | i);
    }
    uint32_t negated_ranks[RANKED_LIMIT];
    for (uint32_t first = 0; first < count; first += 8) {
        u4 below[2] = {u4_splat(0), u4_splat(0)};
        for (uint32_t other = 0; other < count; other++) {
            const f4 key = f4_splat(keys[other]);
            below[0] = u4_add(below[0], f4_less(key, f4_load(&keys[first])));
            below[1] = u4_add(below[1], f4_less(key, f4_load(&keys[first + 4])));
        }
        u4_store(&negated_ranks[first], below[0]);
        u4_store(&negated_ranks[first + 4], below[1]);
    }
    for (uint32_t i = 0; i < count; i++) {
        items[0u - negated_ranks[i]] = unsorted[i];
    }
}

/* Shares a range among `parts` nodes of `level`, where the leaves have level 0. */
static void split(const splitter *work, index_range range, uint32_t level, uint32_t parts) {
    const uint32_t count = range.end - range.first;
    if (parts == 1 && level == 0) {
        memset(work->gaps + range.first, 1, count - 1);
    } else if (parts == 1) {
        split(work, range, level - 1, divide_up(count, 1u << 2 * level));
    } else {
        uint64_t *items = work->items + range.first;
        const uint32_t lower = (uint32_t)((uint64_t)count * (parts / 2) / parts);
        if (count <= RANKED_LIMIT) {
            sort_few(work->boxes, items, count);
        } else {
            set_keys(work->boxes, items, count, widest_axis(work->boxes, items, count));
            select_lowest(items, count, lower);
        }
        work->gaps[range.first + lower - 1] = (uint8_t)(level + 2);
        split(work, (index_range){range.first, range.first + lower}, level, parts / 2);
        split(work, (index_range){range.first + lower, range.end}, level, parts - parts / 2);
    }
}

void slc_order_by_medians(const slc_key_coder *coder, uint64_t *items, uint64_t *spare,
                          uint32_t count, uint8_t *gaps) {
    const uint32_t group_shift = KEY_SHIFT + coder->morton_bits;
    if (slc_radix_sort(items, spare, count, group_shift, KEY_GROUP_BITS) == spare) {
        memcpy(items, spare, count * sizeof *items);
    }
    const splitter work = {coder->boxes, items, gaps};
    for (index_range group = {0, 0}; group.end < count; group.first = group.end) {
        while (group.end < count && (items[group.end] ^ items[group.first]) >> group_shift == 0) {
            group.end++;
        }
        gaps[group.end - 1] = group.end < count
                                  ? slc_gap_between(coder, items[group.end - 1], items[group.end])
                                  : GAP_AT_END;
        const uint32_t size_bits = bit_width(group.end - group.first - 1);
        split(&work, group, size_bits ? (size_bits - 1) / 2 : 0, 1);
    }
}
