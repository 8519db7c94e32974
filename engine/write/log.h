/* Finds room for writes in the published frame's overlay: it installs one, replaces it with a
 * larger one, or folds it into a new frame once it is long enough to slow queries down. All of it
 * is under the writers' lock. */
#ifndef SLUICE_ENGINE_WRITE_LOG_H
#define SLUICE_ENGINE_WRITE_LOG_H

#include "engine/bodies/view.h"

/* Zeroed, it is empty. */
typedef struct slc_log {
    slc_overlay *spares;      /* a list of empty ones */
    slc_overlay_size largest; /* every new one is at least this, so that sizes settle */
} slc_log;

/* The most records that an overlay should hold. A bulk write of more goes straight to a draft. */
uint32_t slc_log_record_limit(const slc_frame *frame);

/* Makes room at rest for `more` patches and records, in its first `more.slots` slots. It may
 * publish a new frame. */
bool slc_log_make_room(slc_engine *engine, slc_overlay_size more);

/* The same in two halves, for deferred writes. After a reserve, an open of no more cannot fail,
 * whatever frames have been published between. Neither of these folds. */
bool slc_log_reserve(slc_engine *engine, slc_overlay_size more);
bool slc_log_open(slc_engine *engine, slc_overlay_size more);

/* Folds an overlay that deferred writes left over the limit, if there is the memory. */
void slc_log_tidy(slc_engine *engine);

/* Takes back the overlay of a frame that no reader can see. */
void slc_log_recycle(slc_engine *engine, slc_frame *frame);

void slc_log_free(slc_engine *engine);

#endif
