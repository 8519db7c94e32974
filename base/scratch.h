/* One block of working memory that phases take turns with. */
#ifndef SLUICE_BASE_SCRATCH_H
#define SLUICE_BASE_SCRATCH_H

#include "base/array.h"
#include "base/platform/compiler.h"

typedef struct scratch_line {
    unsigned char bytes[SLC_CACHE_LINE];
} scratch_line;

typedef struct slc_scratch {
    slc_heap *heap;
    scratch_line *lines; /* array */
} slc_scratch;

/* One array to cut from the block: the address of its pointer, and its size. */
typedef struct slc_scratch_part {
    void *pointer_address;
    uint64_t bytes;
} slc_scratch_part;

#define SCRATCH_PART(pointer, count)                                                               \
    { &(pointer), sizeof(*(pointer)) * (uint64_t)(count) }

/* Sets each part's pointer. Whatever was cut from the block before is gone. */
bool slc_scratch_cut(slc_scratch *scratch, const slc_scratch_part *parts, size_t part_count);

#endif
