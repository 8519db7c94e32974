/* A sort for keys that are spread about evenly, and quicker for those than a radix sort. */
#ifndef SLUICE_BASE_BUCKET_SORT_H
#define SLUICE_BASE_BUCKET_SORT_H

#include <stdint.h>

/* The keys differ only in their lowest `bit_count` bits, which is at least 1. `spare` has room for
 * `count` keys too. Returns whichever of the two holds the result. */
uint64_t *slc_bucket_sort(uint64_t *keys, uint64_t *spare, uint32_t count, uint32_t bit_count);

#endif
