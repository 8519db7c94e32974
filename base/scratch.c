/* Cuts a scratch block into arrays. */
#include "base/scratch.h"

static uint64_t lines_for(uint64_t bytes) {
    return bytes / sizeof(scratch_line) + 1;
}

bool slc_scratch_cut(slc_scratch *scratch, const slc_scratch_part *parts, size_t part_count) {
    uint64_t line_count = 0;
    for (size_t i = 0; i < part_count; i++) {
        line_count += lines_for(parts[i].bytes);
    }
    if (line_count > array_capacity(scratch->lines)) {
        /* Freed first, so that the old block and the new are never held together. */
        array_free(scratch->heap, scratch->lines);
    }
    if (!array_reserve(scratch->heap, scratch->lines, line_count)) {
        return false;
    }
    void *next = scratch->lines;
    for (size_t i = 0; i < part_count; i++) {
        memcpy(parts[i].pointer_address, &next, sizeof next);
        next = (scratch_line *)next + lines_for(parts[i].bytes);
    }
    return true;
}
