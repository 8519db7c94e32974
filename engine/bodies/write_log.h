/* The writes made since a version was published: an append-only log that queries read as it grows.
 *
 * An entry is immutable once linked. Each structural write raises the visible count, and a query
 * ignores entries newer than the visible count that it began with, so it sees each body whole and
 * in one place. A body that was added, or whose tree or box was changed, gets a lane in `recent`: a
 * short flat list of leaves that queries scan beside the trees. */
#ifndef SLUICE_ENGINE_BODIES_WRITE_LOG_H
#define SLUICE_ENGINE_BODIES_WRITE_LOG_H

#include "broadphase/tree.h"
#include "engine/bodies/body_record.h"

/* Values of an entry's lane, besides an index into `recent`. */
#define LANE_IN_TREE 0xFFFFFFFFu /* the version's leaf still stands for the body */
#define LANE_NOWHERE 0xFFFFFFFEu /* removed or disabled */

typedef struct write_entry {
    uint32_t slot;
    uint32_t previous; /* the slot's entry before this one, or 0 */
    uint32_t visible_count;
    uint32_t record; /* index into `records`, or 0 if the version's columns still hold */
    uint32_t lane;
    uint16_t tree;
    uint16_t changes; /* CHANGE_*, of this entry and all the slot's earlier ones */
    slc_bounds box;   /* as a leaf holds it, with any margin */
    slc_placement placement;
} write_entry;

typedef struct write_log {
    /* The visible count is the number of records that are visible. Record e has lane e of `recent`
     * to itself; record 0 and entry 0 are unused. */
    _Atomic uint32_t visible_count;
    _Atomic uint32_t entry_count;
    _Atomic uint32_t far_moves; /* relaxed: it only says when a new version is due */
    uint32_t record_count;
    uint32_t slot_capacity, entry_capacity, record_capacity;
    _Atomic uint32_t *heads; /* by slot: its newest entry, or 0 */
    write_entry *entries;
    slc_body_record *records;
    /* Lanes above a reader's visible count are being written, so read these nodes with shared loads
     * and mask those lanes off. Lanes may be empty or marked CHILD_MOVED; their words mean nothing.
     */
    slc_node *recent;
    /* An earlier, smaller one that readers may still hold; in a spare, the next spare. */
    struct write_log *outgrown;
    size_t bytes;
} write_log;

/* A size that a write log has, or needs. */
typedef struct write_log_size {
    uint32_t slots, entries, records;
} write_log_size;

/* Null if memory runs out. */
write_log *slc_write_log_create(slc_heap *heap, write_log_size capacity);

/* Also frees those that it outgrew. Null is ignored. */
void slc_write_log_destroy(write_log *log, slc_heap *heap);

/* Empties a write log that no reader holds, and frees those that it outgrew. */
void slc_write_log_reset(write_log *log, slc_heap *heap);

/* Fills an empty write log from a smaller one, which it then keeps alive for its readers. */
void slc_write_log_take_over(write_log *log, write_log *outgrown);

/* Relaxed: for writers, whom the writers' lock orders. */
static inline uint32_t log_entry_count(const write_log *log) {
    return log ? atomic_load_explicit(&log->entry_count, memory_order_relaxed) : 0;
}

/* Each far move adds about one node to every level that a ray walks. */
#define MOST_FAR_MOVES 32u

static inline bool log_has_spoilt_trees(const write_log *log) {
    return log && atomic_load_explicit(&log->far_moves, memory_order_relaxed) >= MOST_FAR_MOVES;
}

/* The slot's newest entry, or null. Relaxed, likewise. */
static inline const write_entry *log_head(const write_log *log, uint32_t slot) {
    if (!log || slot >= log->slot_capacity) {
        return NULL;
    }
    uint32_t index = atomic_load_explicit(&log->heads[slot], memory_order_relaxed);
    return index ? &log->entries[index] : NULL;
}

/* Adds a record with its lane, and an entry that points at them. There must be room, and no other
 * writer. Readers see it after slc_write_log_publish. */
void slc_write_log_append(write_log *log, const slc_body_entry *entry, uint32_t changes);
void slc_write_log_publish(write_log *log);

/* Returns an entry for a move to fill, or null if all are taken. Movers may race here. */
write_entry *slc_write_log_take_entry(write_log *log);

/* Makes a filled entry its slot's newest. */
void slc_write_log_link(write_log *log, write_entry *logged);

#endif
