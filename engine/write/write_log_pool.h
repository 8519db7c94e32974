/* Finds room for writes in the published version's write log, by installing one or by replacing it
 * with a larger one. All of it is under the writers' lock. */
#ifndef SLUICE_ENGINE_WRITE_WRITE_LOG_POOL_H
#define SLUICE_ENGINE_WRITE_WRITE_LOG_POOL_H

#include "engine/bodies/view.h"

typedef struct write_state write_state;

/* Zeroed, it is empty. */
typedef struct write_log_pool {
    write_log *spares;      /* a list of empty ones */
    write_log_size largest; /* every new one is at least this, so that sizes settle */
} write_log_pool;

/* The most records that a log should hold. A bulk write of more goes straight to a new version. */
uint32_t slc_log_pool_record_limit(const world_version *version);

/* Whether the log, with `more` in it, would slow queries down enough to call for a new version. */
bool slc_log_pool_is_over_limit(const write_state *writes, write_log_size more);

/* Opening makes room for `more` entries and records, in the first `more.slots` slots. After a
 * reserve, an open of no more cannot fail, whatever versions have been published between. */
bool slc_log_pool_reserve(write_state *writes, write_log_size more);
bool slc_log_pool_open(write_state *writes, write_log_size more);

/* Takes back the log of a version that no reader can see. */
void slc_log_pool_recycle(write_state *writes, world_version *version);

void slc_log_pool_free(write_state *writes);

#endif
