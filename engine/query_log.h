/* The host's queries, on their way to a capture: a ring that any thread appends to without a lock
 * or an allocation, and that one thread at a time drains. */
#ifndef SLUICE_ENGINE_QUERY_LOG_H
#define SLUICE_ENGINE_QUERY_LOG_H

#include "base/heap.h"

#include <sluice/capture.h>

/* Which of a query's pointers were not null. */
enum {
    GIVEN_FILTER = 1 << 0,
    GIVEN_TREES = 1 << 1,
    GIVEN_LAYERS = 1 << 2,
    GIVEN_AS_LAYER = 1 << 3,
    GIVEN_GROUP_BITS = 1 << 4,
    GIVEN_IGNORE = 1 << 5
};

/* A query and its answer, with no pointer but a counted one to its shape. Its *items* are kept
 * beside it: the filter's trees, then its layers, then the bodies that it ignores. */
typedef struct logged_query {
    slc_captured_query captured;
    slc_query_filter filter;
    slc_layer as_layer;
    uint32_t group_bits;
    uint32_t given; /* GIVEN_* */
} logged_query;

static inline uint64_t logged_item_count(const logged_query *logged) {
    const slc_query_filter *filter = &logged->filter;
    return (uint64_t)filter->tree_count + filter->layer_count + filter->ignore_count;
}

typedef struct query_log query_log;

/* Makes `*newest` a log with room for `limit` queries. A query never waits and is never waited for,
 * so one may still be appending to a log whose capture has closed: logs are kept, in a list, until
 * their world goes. False if memory runs out. */
bool slc_query_log_provide(query_log **newest, slc_heap *heap, uint32_t limit);
void slc_query_logs_destroy(query_log *newest, slc_heap *heap);

/* The query has been found valid. If there is no room, or its shape is temporary, it is counted as
 * lost. */
void slc_query_log_append(query_log *log, const slc_query *query, const slc_query_result *result);

/* Of the query that is being drained. */
uint64_t slc_query_log_item(const query_log *log, uint64_t index);

typedef void logged_query_fn(const query_log *log, logged_query *logged, void *context);

/* Takes the queries out, in order, up to the first that is still being written, and returns how
 * many were lost since the last drain. `visit` may be null. */
uint32_t slc_query_log_drain(query_log *log, logged_query_fn *visit, void *context);

#endif
