/* Finds room for writes in the published version's write log: it installs one, replaces it with a
 * larger one, or folds it into a new version once it is long enough to slow queries down. All of it
 * is under the writers' lock. */
#ifndef SLUICE_ENGINE_WRITE_WRITE_LOG_POOL_H
#define SLUICE_ENGINE_WRITE_WRITE_LOG_POOL_H

#include "engine/bodies/view.h"

/* Zeroed, it is empty. */
typedef struct write_log_pool {
    write_log *spares;      /* a list of empty ones */
    write_log_size largest; /* every new one is at least this, so that sizes settle */
} write_log_pool;

/* The most records that a write log should hold. A bulk write of more goes straight to a builder.
 */
uint32_t slc_log_pool_record_limit(const world_version *version);

/* Makes room at rest for `more` entries and records, in its first `more.slots` slots. It may
 * publish a new version. */
bool slc_log_pool_make_room(slc_engine *engine, write_log_size more);

/* The same in two halves, for deferred writes. After a reserve, an open of no more cannot fail,
 * whatever versions have been published between. Neither of these folds. */
bool slc_log_pool_reserve(slc_engine *engine, write_log_size more);
bool slc_log_pool_open(slc_engine *engine, write_log_size more);

/* Folds a write log that deferred writes left over the limit, if there is the memory. */
void slc_log_pool_tidy(slc_engine *engine);

/* Takes back the write log of a version that no reader can see. */
void slc_log_pool_recycle(slc_engine *engine, world_version *version);

void slc_log_pool_free(slc_engine *engine);

#endif
