/* A stable radix sort of 64-bit items by a run of their bits. */
#ifndef SLUICE_BASE_RADIX_SORT_H
#define SLUICE_BASE_RADIX_SORT_H

#include <stdint.h>

/* Sorts by bits `low_bit` to `low_bit + bit_count - 1`. `spare` has room for `count` items too.
 * Returns whichever of the two holds the result. */
uint64_t *slc_radix_sort(uint64_t *items, uint64_t *spare, uint32_t count, uint32_t low_bit,
                         uint32_t bit_count);

#endif
