/* What a world keeps for its snapshots. */
#ifndef SLUICE_ENGINE_SNAPSHOT_H
#define SLUICE_ENGINE_SNAPSHOT_H

/* Counted by a world and its snapshots, so that a later world at the same address is not taken for
 * theirs. */
typedef struct slc_lineage slc_lineage;

/* Null is ignored. */
void slc_lineage_release(slc_lineage *lineage);

#endif
