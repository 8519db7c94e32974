/* The open file, and what the bridge's files share. */
#ifndef INSPECTOR_SESSION_H
#define INSPECTOR_SESSION_H

#include "bridge.h"
#include "reply.h"

#include <stdlib.h>

/* The worker supplies these. The first answers as slc_replay_desc's `read` does. The second ends
 * the call that is running, and the session with it. */
size_t file_read(double offset, void *buffer, size_t size);
_Noreturn void out_of_memory(void);

/* stb_ds cannot report a failure. */
void *checked_realloc(void *block, size_t size);
#define STBDS_REALLOC(context, block, size) checked_realloc(block, size)
#define STBDS_FREE(context, block) free(block)
#define typeof __typeof__
#include <stb_ds.h>

#define array_count(array) ((uint32_t)arrlenu(array))
#define array_empty(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)
#define reply_array(key, array) reply_bytes(key, array, arrlenu(array) * sizeof *(array))

/* For calls that can fail only for want of memory. */
static inline void must(slc_result result) {
    if (result.code == SLC_ERROR_OUT_OF_MEMORY) {
        out_of_memory();
    }
    if (slc_failed(result)) {
        abort();
    }
}

/* ---- session.c ---- */

slc_world *session_world(void);

/* Of the step that the world is at. They live until it moves. */
slc_captured_queries session_queries(void);
const slc_body *session_bodies(void);             /* array */
const slc_layer_statistics *session_layers(void); /* array, rising */

/* ---- bodies.c ---- */

/* An index into the page's palette that depends on the layer alone. */
uint32_t layer_colour(slc_layer layer);

/* What names a body in a list. It need not be in the world. */
void reply_body_label(const char *key, slc_body body);

void reply_shape(const char *key, const slc_shape *shape);

/* ---- history.c ---- */

/* Keeps the events of the step that has just run, and replies how many began and ended. */
void history_add_step(uint32_t step);

/* ---- queries.c ---- */

bool query_is_cast(const slc_query *query);
bool query_missed(const slc_captured_query *captured);

/* The same geometry with no filter, listing all that it meets. */
slc_query query_unfiltered(const slc_query *query);

/* Where a cast starts or an overlap lies, and the place `distance` along a cast. */
slc_position query_start(const slc_query *query);
slc_position query_advance(const slc_query *query, float distance);

/* How many of the step's queries hit and missed, by tag. */
void reply_query_tally(void);
void reply_captured_query(const char *key, uint32_t index);

/* ---- probe.c ---- */

/* Null if there is none, or it is not valid. Sets how far it got. */
const slc_query *probe_query(float *distance);

#endif
