/* Measures how far a tree has decayed, and says when a rebuild has become worth its cost.
 *
 * Decay is the growth in the mean log2 length of a fixed sample of boxes: leaves, which show drift,
 * and nodes two levels up, which show a few bodies that have flown far. Logarithms keep one huge
 * box from hiding the rest. */
#ifndef SLUICE_BROADPHASE_WEAR_H
#define SLUICE_BROADPHASE_WEAR_H

#include "broadphase/box_table.h"
#include "broadphase/tree.h"

/* Takes the tree as it is now for new. */
void slc_wear_reset(slc_tree *tree, bool by_medians);

/* After a step's refit. */
void slc_wear_measure(slc_tree *tree);

/* Searching the decayed tree has cost about as much extra as a rebuild would: the point at which
 * renting skis should give way to buying them. */
bool slc_wear_has_paid_for_rebuild(const slc_tree *tree);

/* Searching the tree even once would cost more than a rebuild. */
bool slc_wear_is_ruinous(const slc_tree *tree);

/* Whether refitting to `boxes` would clearly be ruinous, from a few leaves and without doing it. */
bool slc_wear_foresees_ruin(const slc_tree *tree, slc_box_table boxes);

#endif
