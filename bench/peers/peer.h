/* What `compare` needs of a competitor. The peers in C++ include it inside extern "C". */
#ifndef BENCH_PEERS_PEER_H
#define BENCH_PEERS_PEER_H

#include "cli/fail.h"
#include "harness/frame.h"
#include "harness/hash.h"
#include "harness/query_set.h"

#include <sluice/jobs.h>

/* A peer may cut its search into this many tasks. */
#define PEER_TASKS 64u

/* Of pair_key. It starts zeroed. */
typedef struct key_list {
    uint64_t *keys;
    size_t count, capacity;
} key_list;

static inline void key_list_add(key_list *list, uint64_t key) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 256;
        list->keys = (uint64_t *)reallocate(list->keys, list->capacity, sizeof key);
    }
    list->keys[list->count++] = key;
}

typedef struct peer_desc {
    const frame *frame;  /* always holds the step to come */
    slc_jobs *jobs;      /* the threads that Sluice has */
    key_list *found;     /* PEER_TASKS lists, emptied before each step, for what it finds */
    uint32_t pair_count; /* about how many a step has, for a peer that must be told */
    bool shared_trees;
} peer_desc;

typedef enum peer_work {
    FINDS_PAIRS,
    FINDS_FAT_PAIRS, /* every pair, and some that are only near */
    FINDS_CONTACTS
} peer_work;

typedef struct peer_kind {
    const char *name;
    peer_work work;
    bool serial;    /* it cannot use the jobs */
    float rounding; /* it may miss a contact this shallow, since it rounds edges off */

    bool (*suits)(const frame *first); /* null suits all */
    void *(*create)(const peer_desc *desc);
    void (*destroy)(void *peer);

    /* Only `step` is timed, and the other two may be null. Step 0 adds the bodies. */
    void (*before_step)(void *peer);
    void (*step)(void *peer);
    void (*after_step)(void *peer);

    /* Null if it has no queries. The last two may be called from several threads at once. */
    void (*before_queries)(void *peer);
    void (*cast_rays)(const void *peer, const probe *probes, uint32_t count, float *distances);
    void (*overlap_boxes)(const void *peer, const probe *probes, uint32_t count, uint32_t *hits);
} peer_kind;

extern const peer_kind peer_sweep_and_prune, peer_multi_box_pruning, peer_bullet;
extern const peer_kind peer_jolt_pairs, peer_jolt_contacts, peer_jolt_rounded_contacts;

#endif
