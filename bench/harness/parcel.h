/* Bytes in memory, for a world to be written to. */
#ifndef BENCH_HARNESS_PARCEL_H
#define BENCH_HARNESS_PARCEL_H

#include "cli/fail.h"

#include <sluice/profile.h>
#include <string.h>

/* Starts zeroed. The owner frees `bytes`. */
typedef struct parcel {
    char *bytes;
    size_t size, capacity;
} parcel;

/* For an slc_writer whose context is a parcel. */
static inline bool parcel_append(const slc_bytes *bytes, void *context) {
    parcel *to = context;
    if (to->size + bytes->size > to->capacity) {
        to->capacity = 2 * (to->size + bytes->size);
        to->bytes = reallocate(to->bytes, to->capacity, 1);
    }
    memcpy(to->bytes + to->size, bytes->data, bytes->size);
    to->size += bytes->size;
    return true;
}

#endif
