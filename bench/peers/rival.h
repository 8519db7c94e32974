/* A competitor at work on its own copy of a scene. */
#ifndef BENCH_PEERS_RIVAL_H
#define BENCH_PEERS_RIVAL_H

#include "harness/play.h"
#include "harness/timing.h"
#include "peers/peer.h"

#define MAX_RIVALS 6

/* Sides alternate this often: enough that the first step's cold caches hardly count. */
#define STEPS_A_TURN 20u

typedef struct rival {
    const peer_kind *kind;
    void *peer;
    scene *scene;
    const frame *frame;
    slc_jobs *jobs;
    key_list found[PEER_TASKS];
    timing times;
    double total_ms;
    uint64_t total_found;
    uint64_t disagreements; /* steps for a peer that finds pairs; contacts for the others */
} rival;

/* Lists the peers built in that suit the frame and are among `names`, which has commas between, or
 * is null for all. Exits for a name that is not built in. */
uint32_t rival_choose(const char *names, const frame *first, const peer_kind *chosen[MAX_RIVALS]);

/* Jolt's broad phase, or null if it is not built in. */
const peer_kind *rival_jolt(void);

/* `sluice` has made its first step. */
rival *rival_create(const peer_kind *kind, const scene_desc *what, bool shared_trees,
                    const play *sluice);
void rival_destroy(rival *r);

/* `expected` is Sluice's digest of the same step. */
void rival_step(rival *r, pair_digest expected);

/* Both must be at the same step. They may differ only about shapes that barely touch. */
void rival_check_contacts(rival *r, const play *sluice);

/* As for Sluice in query_set.h. A peer has no batches, so its calls are spread over the jobs. */
void rival_ask_singly(const rival *r, const query_set *set, uint32_t first, uint32_t end,
                      query_answers *answers);
void rival_ask_in_parallel(const rival *r, const query_set *set, query_answers *answers);

#endif
