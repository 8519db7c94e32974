/* Counts and hashes what each step delivers. */
#ifndef BENCH_HARNESS_TALLY_H
#define BENCH_HARNESS_TALLY_H

#include "harness/hash.h"

#include <sluice/world.h>

/* Starts zeroed, and must see every step. A body's scene index is its user data. */
typedef struct tally {
    pair_digest pairs;
    uint64_t began, ended, contacts, order_hash;

    uint32_t *index_of_slot; /* learnt from the events, since pairs carry no user data */
} tally;

/* Adds the last step's results, and returns the digest of its pairs alone. */
pair_digest tally_step(tally *t, const slc_world *world);
void tally_free(tally *t);

#endif
