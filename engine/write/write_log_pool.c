/* Sizes, installs and recycles write logs. */
#include "engine/write/write_log_pool.h"

#include "engine/write/write_state.h"

/* A query scans every record's lane, and a new version costs more the more bodies there are. */
#define BODIES_PER_RECORD 32u
#define LEAST_RECORD_LIMIT 32u
#define MOST_RECORD_LIMIT 2048u
/* Moves cost queries less, since they only widen the trees. */
#define BODIES_PER_MOVE 8u

uint32_t slc_log_pool_record_limit(const world_version *version) {
    return min_u32(max_u32(version->body_count / BODIES_PER_RECORD, LEAST_RECORD_LIMIT),
                   MOST_RECORD_LIMIT);
}

static uint32_t entry_limit(const world_version *version) {
    return version->body_count / BODIES_PER_MOVE + 2 * slc_log_pool_record_limit(version);
}

static write_log_size size_with(const write_state *writes, write_log_size more) {
    const write_log *log = store_log(writes->store);
    return (write_log_size){.slots = max_u32(more.slots, log ? log->slot_capacity : 0),
                            .entries = log_entry_count(log) + more.entries,
                            .records = (log ? log->record_count : 0) + more.records};
}

static bool holds(const write_log *log, write_log_size size) {
    return log && log->slot_capacity >= size.slots && log->entry_capacity >= size.entries &&
           log->record_capacity >= size.records;
}

bool slc_log_pool_is_over_limit(const write_state *writes, write_log_size more) {
    const world_version *version = store_version(writes->store);
    const write_log_size size = size_with(writes, more);
    return store_log(writes->store) &&
           (size.records > slc_log_pool_record_limit(version) ||
            size.entries > entry_limit(version) || log_has_spoilt_trees(store_log(writes->store)));
}

static void free_spares(write_state *writes) {
    while (writes->log_pool.spares) {
        write_log *spare = writes->log_pool.spares;
        writes->log_pool.spares = spare->outgrown;
        spare->outgrown = NULL;
        slc_write_log_destroy(spare, writes->store->heap);
    }
}

static uint32_t grown(uint32_t capacity, uint32_t needed, uint32_t headroom) {
    return needed <= capacity ? capacity : needed + headroom + 8;
}

/* Returns the link to a spare of that size, which it makes if there is none; or null. */
static write_log **find_spare(write_state *writes, write_log_size size) {
    write_log_pool *log_pool = &writes->log_pool;
    for (write_log **link = &log_pool->spares; *link; link = &(*link)->outgrown) {
        if (holds(*link, size)) {
            return link;
        }
    }
    write_log_size capacity = {grown(log_pool->largest.slots, size.slots, size.slots / 4),
                               grown(log_pool->largest.entries, size.entries, size.entries),
                               grown(log_pool->largest.records, size.records, size.records / 2)};
    write_log *made = slc_write_log_create(writes->store->heap, capacity);
    if (!made) {
        return NULL;
    }
    free_spares(writes);
    log_pool->largest = capacity;
    log_pool->spares = made;
    return &log_pool->spares;
}

bool slc_log_pool_reserve(write_state *writes, write_log_size more) {
    return find_spare(writes, size_with(writes, more)) != NULL;
}

bool slc_log_pool_open(write_state *writes, write_log_size more) {
    write_log *current = store_log(writes->store);
    write_log_size size = size_with(writes, more);
    if (holds(current, size)) {
        return true;
    }
    write_log **link = find_spare(writes, size);
    if (!link) {
        return false;
    }
    write_log *log = *link;
    *link = log->outgrown;
    log->outgrown = NULL;
    if (current) {
        slc_write_log_take_over(log, current);
    }
    /* Release pairs with the acquire in slc_view_open. */
    atomic_store_explicit(&store_version(writes->store)->log, log, memory_order_release);
    return true;
}

/* Relaxed: no reader can see the version. */
void slc_log_pool_recycle(write_state *writes, world_version *version) {
    write_log *log = atomic_load_explicit(&version->log, memory_order_relaxed);
    if (log) {
        atomic_store_explicit(&version->log, NULL, memory_order_relaxed);
        slc_write_log_reset(log, writes->store->heap);
        log->outgrown = writes->log_pool.spares;
        writes->log_pool.spares = log;
    }
}

void slc_log_pool_free(write_state *writes) {
    free_spares(writes);
    writes->log_pool.largest = (write_log_size){0};
}
