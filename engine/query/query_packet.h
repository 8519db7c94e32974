/* Runs the queries of a batch several at a time, with the results that each would have alone. */
#ifndef SLUICE_ENGINE_QUERY_QUERY_PACKET_H
#define SLUICE_ENGINE_QUERY_QUERY_PACKET_H

#include "engine/query/query.h"

typedef struct slc_query_packet {
    slc_packet walks; /* first, so that its callback can find the rest */
    slc_query_scope scope;
    uint32_t count;
    uint32_t casts; /* a bit for each seat */
    bool any_exact;
    uint32_t casts_to_rest; /* so many more go alone */
    slc_query_run runs[PACKET_SEATS];
} slc_query_packet;

void slc_query_packet_begin(slc_query_packet *packet, slc_query_scope scope);

/* Takes a valid query, and runs it now or by the next flush. */
void slc_query_packet_add(slc_query_packet *packet, const slc_query *query, uint32_t index,
                          slc_query_result *result);
void slc_query_packet_flush(slc_query_packet *packet);

#endif
