/* Blocks of pairs, sorted by range as they are written. */
#include "broadphase/search/pair_buffer.h"

#include "base/array.h"
#include "base/bucket_sort.h"

#define PAIRS_PER_RANGE 2048u
#define CURSOR_SETS 4u

bool slc_pair_buffer_begin(slc_pair_buffer *buffer, slc_heap *heap, uint32_t slot_count,
                           uint32_t expected, uint32_t task_count, uint64_t limit) {
    /* Ranges of twice the size are a little quicker, so long as they keep every task busy. */
    const uint32_t small_ranges = expected / PAIRS_PER_RANGE;
    const uint32_t wanted_ranges = min_u32(
        max_u32(small_ranges / 2, min_u32(small_ranges, 2 * task_count)) + 1, PAIR_MOST_RANGES);
    buffer->slot_bits = bit_width(slot_count);
    buffer->range_shift = bit_width(slot_count / wanted_ranges);
    buffer->range_count = (slot_count >> buffer->range_shift) + 1;
    SLC_ASSERT(buffer->range_count <= PAIR_MOST_RANGES);
    buffer->limit = limit;
    pair_buffer_clear(buffer);
    if (!array_reserve(heap, buffer->keys, max_u32(expected, 1))) {
        return false;
    }
    /* Sized for the most ranges that these keys could call for, so that it grows only with them. */
    size_t room = array_capacity(buffer->keys);
    buffer->most_ranges = min_u32((uint32_t)(room / PAIRS_PER_RANGE) + 1, PAIR_MOST_RANGES);
    return array_reserve(heap, buffer->block_starts,
                         (room / PAIR_BLOCK_SIZE + task_count) * (buffer->most_ranges + 1));
}

void slc_pair_buffer_free(slc_pair_buffer *buffer, slc_heap *heap) {
    array_free(heap, buffer->keys);
    array_free(heap, buffer->block_starts);
}

bool slc_pair_buffer_overflowed(const slc_pair_buffer *buffer) {
    return pair_buffer_count(buffer) > array_capacity(buffer->keys);
}

static uint32_t *starts_of(const slc_pair_buffer *buffer, uint32_t block) {
    return buffer->block_starts + (size_t)block * (buffer->range_count + 1);
}

static void write_block(const slc_pair_writer *writer, uint32_t first) {
    slc_pair_buffer *buffer = writer->buffer;
    const uint32_t shift = buffer->slot_bits + buffer->range_shift, count = writer->count;
    uint32_t *starts =
        starts_of(buffer, atomic_fetch_add_explicit(&buffer->block_count, 1, memory_order_relaxed));
    uint64_t *keys = buffer->keys;
    /* The scattered stores would miss the cache one by one. */
    for (uint32_t i = 0; i < count; i += SLC_CACHE_LINE / sizeof *keys) {
        SLC_PREFETCH(&keys[first + i]);
    }
    SLC_ASSERT(starts + buffer->range_count <
               buffer->block_starts + array_capacity(buffer->block_starts));
    starts[0] = first;
    starts[buffer->range_count] = first + count;
    if (buffer->range_count == 1) {
        memcpy(keys + first, writer->keys, count * sizeof *keys);
        return;
    }
    /* Keys take turns with several sets of cursors, or each would wait for the one before. */
    uint32_t cursors[PAIR_MOST_RANGES][CURSOR_SETS];
    const size_t whole = count - count % CURSOR_SETS;
    memset(cursors, 0, buffer->range_count * sizeof *cursors);
    for (size_t i = 0; i < whole; i += CURSOR_SETS) {
        SLC_UNROLL
        for (size_t set = 0; set < CURSOR_SETS; set++) {
            cursors[writer->keys[i + set] >> shift][set]++;
        }
    }
    for (size_t i = whole; i < count; i++) {
        cursors[writer->keys[i] >> shift][0]++;
    }
    for (uint32_t range = 0; range < buffer->range_count; range++) {
        starts[range] = first;
        SLC_UNROLL
        for (size_t set = 0; set < CURSOR_SETS; set++) {
            const uint32_t size = cursors[range][set];
            cursors[range][set] = first;
            first += size;
        }
    }
    for (size_t i = 0; i < whole; i += CURSOR_SETS) {
        SLC_UNROLL
        for (size_t set = 0; set < CURSOR_SETS; set++) {
            const uint64_t key = writer->keys[i + set];
            keys[cursors[key >> shift][set]++] = key;
        }
    }
    for (size_t i = whole; i < count; i++) {
        keys[cursors[writer->keys[i] >> shift][0]++] = writer->keys[i];
    }
}

bool slc_pair_writer_flush(slc_pair_writer *writer) {
    slc_pair_buffer *buffer = writer->buffer;
    uint64_t first =
        atomic_fetch_add_explicit(&buffer->key_count, writer->count, memory_order_relaxed);
    uint64_t end = first + writer->count;
    if (writer->count && end <= array_capacity(buffer->keys)) {
        write_block(writer, (uint32_t)first);
    }
    writer->count = 0;
    return end <= buffer->limit;
}

bool slc_pair_writer_add(slc_pair_writer *writer, const uint32_t *a, const uint32_t *b,
                         uint32_t count) {
    const uint32_t slot_bits = writer->buffer->slot_bits;
    while (count > 0) {
        uint32_t taken = min_u32(count, PAIR_BLOCK_SIZE - writer->count);
        uint64_t *keys = writer->keys + writer->count;
        SLC_UNROLL
        for (size_t i = 0; i < taken; i++) {
            SLC_ASSERT(a[i] != b[i]);
            SLC_ASSERT(max_u32(a[i], b[i]) >> slot_bits == 0);
            keys[i] = (uint64_t)min_u32(a[i], b[i]) << slot_bits | max_u32(a[i], b[i]);
        }
        writer->count += taken;
        a += taken;
        b += taken;
        count -= taken;
        if (writer->count == PAIR_BLOCK_SIZE && !slc_pair_writer_flush(writer)) {
            return false;
        }
    }
    return true;
}

static uint32_t block_count_of(const slc_pair_buffer *buffer) {
    return atomic_load_explicit(&buffer->block_count, memory_order_relaxed);
}

void slc_pair_buffer_count_ranges(const slc_pair_buffer *buffer, uint32_t *counts) {
    memset(counts, 0, buffer->range_count * sizeof *counts);
    for (uint32_t block = 0; block < block_count_of(buffer); block++) {
        const uint32_t *starts = starts_of(buffer, block);
        for (uint32_t range = 0; range < buffer->range_count; range++) {
            counts[range] += starts[range + 1] - starts[range];
        }
    }
}

uint64_t *slc_pair_buffer_sort_range(const slc_pair_buffer *buffer, uint32_t range, uint64_t *area,
                                     uint64_t *spare) {
    SLC_ASSERT(range < buffer->range_count);
    SLC_ASSERT(!slc_pair_buffer_overflowed(buffer));
    uint32_t count = 0;
    for (uint32_t block = 0; block < block_count_of(buffer); block++) {
        const uint32_t *starts = starts_of(buffer, block) + range;
        memcpy(area + count, buffer->keys + starts[0], (starts[1] - starts[0]) * sizeof *area);
        count += starts[1] - starts[0];
    }
    return slc_bucket_sort(area, spare, count, buffer->slot_bits + buffer->range_shift);
}
