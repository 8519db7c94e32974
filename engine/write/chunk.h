/* What the rest of the writes needs of chunks. */
#ifndef SLUICE_ENGINE_WRITE_CHUNK_H
#define SLUICE_ENGINE_WRITE_CHUNK_H

#include "engine/write/turn.h"

/* A bulk add that is too large for the write log: prepares a chunk and commits it. */
slc_result slc_chunk_add_now(write_caller caller, const slc_body_desc *descs, uint32_t count,
                             size_t stride, slc_body *bodies);

/* These apply and end the chunks of a deferred list. The first takes those that it finds the
 * memory to graft, and the second puts the others into the write log, which has the room. */
void slc_chunks_graft(slc_chunk **list);
void slc_chunks_append(slc_chunk **list);

/* Whether the host has a chunk open, whose rules, origin and slots must then stay as they are. */
bool slc_chunks_any_held(const write_state *writes);

/* Puts the open chunks' moving bodies on a roster that has just been opened. */
bool slc_chunks_join_roster(write_state *writes);

/* Frees the open chunks of a world that is being destroyed. */
void slc_chunks_free(write_state *writes);

static inline void report_handles(const slc_body_entry *entries, uint32_t count, slc_body *bodies) {
    for (uint32_t i = 0; bodies && i < count; i++) {
        bodies[i] = handle_of(entries[i].slot, entries[i].record.generation);
    }
}

#endif
