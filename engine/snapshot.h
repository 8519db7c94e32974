/* What a world keeps for its snapshots. */
#ifndef SLUICE_ENGINE_SNAPSHOT_H
#define SLUICE_ENGINE_SNAPSHOT_H

/* Counted by a world and its snapshots, so that a later world at the same address is not taken for
 * theirs. */
typedef struct world_identity world_identity;

/* Null is ignored. */
void slc_world_identity_release(world_identity *identity);

#endif
