/* The record of queries that may follow a step's. */
#ifndef SLUICE_ENGINE_RECORD_CAPTURE_QUERIES_H
#define SLUICE_ENGINE_RECORD_CAPTURE_QUERIES_H

#include "engine/query_log.h"
#include "engine/record/capture_objects.h"

/* Drains the log into a whole record. */
void slc_capture_queries(query_log *log, slc_object_writer *objects, slc_wire *wire);

/* Zeroed, it is empty. All are arrays, and the first points into the others. */
typedef struct replayed_queries {
    slc_captured_query *items;
    logged_query *logged;
    uint32_t *trees;
    slc_layer *layers;
    slc_body *ignored;
    uint32_t lost;
} replayed_queries;

/* Unpacks the record that is on the wire into empty `queries`, which borrow their shapes from
 * `objects`. A failure leaves no items. */
slc_result slc_replay_read_queries(replayed_queries *queries, captured_object **objects,
                                   slc_wire *wire);

void slc_replayed_queries_clear(replayed_queries *queries);
void slc_replayed_queries_free(replayed_queries *queries, slc_heap *heap);

#endif
