/* Sorting, zooming into crowded cells, and cutting. */
#include "broadphase/grouping.h"

#include "base/radix_sort.h"

/* Each zoom has this range of gaps to itself, below its parent's. */
#define GAPS_PER_ZOOM 32u
#define FIRST_GAP_BASE 192u
#define CROWD 6u

typedef struct ordering {
    const slc_kernels *kernels;
    slc_key_coder zoomed; /* each zoom is done with it before the next begins */
} ordering;

static uint32_t key_of(uint64_t item) {
    return (uint32_t)(item >> KEY_SHIFT);
}

/* `width` is the position of the highest bit in which two keys differ. */
static uint8_t gap_for(uint32_t width, uint32_t morton_bits, uint32_t gap_base) {
    return (uint8_t)(width > morton_bits
                         ? GAP_BETWEEN_GROUPS + min_u32(width - morton_bits, KEY_GROUP_BITS)
                         : gap_base + width);
}

uint8_t slc_gap_between(const slc_key_coder *coder, uint64_t item, uint64_t next) {
    return gap_for(bit_width(key_of(item ^ next)), coder->morton_bits, FIRST_GAP_BASE);
}

static void sort_by_key(uint64_t *items, uint64_t *spare, uint32_t count) {
    uint64_t varying = 0;
    for (uint32_t i = 1; i < count; i++) {
        varying |= items[i] ^ items[0];
    }
    const uint64_t *sorted =
        slc_radix_sort(items, spare, count, KEY_SHIFT, bit_width(key_of(varying)));
    if (sorted != items) {
        memcpy(items, sorted, count * sizeof *items);
    }
}

/* Gives a crowd new keys. False if it cannot be told apart. */
static bool zoom_in(ordering *order, uint64_t *items, uint64_t *spare, uint32_t count) {
    uint32_t *ids = (uint32_t *)(void *)spare;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = (uint32_t)items[i];
        memcpy(&ids[i], &id, sizeof id);
    }
    slc_build_input crowd = {
        .ids = ids, .count = count, .boxes = order->zoomed.boxes, .classes = order->zoomed.classes};
    if (!slc_key_coder_zoom(&order->zoomed, &crowd)) {
        return false;
    }
    order->kernels->encode(&order->zoomed, ids, count, items);
    return true;
}

/* Writes every gap but the last, which is the caller's. */
static void order_run(ordering *order, uint64_t *items, uint64_t *spare, uint32_t count,
                      uint8_t *gaps, uint32_t morton_bits, uint32_t gap_base) {
    sort_by_key(items, spare, count);
    uint8_t gap_of_width[33];
    for (uint32_t width = 0; width <= 32; width++) {
        gap_of_width[width] = gap_for(width, morton_bits, gap_base);
    }
    for (uint32_t i = 0; i + 1 < count; i++) {
        gaps[i] = gap_of_width[bit_width(key_of(items[i] ^ items[i + 1]))];
    }
    for (uint32_t first = 0; gap_base > 0 && first + CROWD <= count; first++) {
        uint32_t key = key_of(items[first]);
        if (SLC_LIKELY(key_of(items[first + CROWD - 1]) != key)) {
            continue;
        }
        uint32_t end = first + CROWD;
        while (end < count && key_of(items[end]) == key) {
            end++;
        }
        if (zoom_in(order, items + first, spare, end - first)) {
            order_run(order, items + first, spare, end - first, gaps + first,
                      order->zoomed.morton_bits, gap_base - GAPS_PER_ZOOM);
        }
        first = end - 1;
    }
}

void slc_order_items(const slc_kernels *kernels, const slc_key_coder *coder, uint64_t *items,
                     uint64_t *spare, uint32_t count, uint8_t *gaps) {
    ordering order;
    order.kernels = kernels;
    order.zoomed.boxes = coder->boxes;
    order.zoomed.classes = coder->classes;
    order_run(&order, items, spare, count, gaps, coder->morton_bits, FIRST_GAP_BASE);
    gaps[count - 1] = GAP_AT_END;
}

uint32_t slc_cut_nodes(uint8_t *gaps, uint32_t count, bool keep_groups, uint8_t *sizes) {
    memset(gaps + count, 0, GAP_PADDING);
    const uint32_t alone_from = keep_groups ? GAP_BETWEEN_GROUPS : GAP_AT_END;
    uint32_t node_count = 0;
    for (uint32_t first = 0; first < count; node_count++) {
        const uint8_t *next = gaps + first;
        /* The widest gap wins, and of equal ones the fuller node. Four is ruled out if it would
         * leave one item before a wider gap, since that item would have to cross it. */
        uint32_t two = next[1] * 8u + 2, three = next[2] * 8u + 3;
        uint32_t four = next[4] > next[3] ? 0 : next[3] * 8u + 4;
        uint32_t size = next[0] >= alone_from ? 1 : max_u32(max_u32(two, three), four) & 7;
        sizes[node_count] = (uint8_t)size;
        gaps[node_count] = next[size - 1];
        first += size;
    }
    return node_count;
}
