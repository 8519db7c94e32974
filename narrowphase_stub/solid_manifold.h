/* The slow ways to a test's points, one test at a time, for what the wide stages cannot do. */
#ifndef SLUICE_NARROWPHASE_STUB_SOLID_MANIFOLD_H
#define SLUICE_NARROWPHASE_STUB_SOLID_MANIFOLD_H

#include "geometry/convex/convex.h"
#include "narrowphase_stub/solids.h"

/* Points that have no witness must come within this many slacks of the gap. */
#define SLACKS_TO_CONFIRM 3

/* Chooses four of more than a manifold's worth of points. */
void slc_solid_keep_best(solid_test *test, const solid_point *points, const uint32_t *features,
                         uint32_t count);

/* Clips faces of any size along the test's axis. False if the points do not confirm the gap. */
bool slc_solid_clip_any_faces(solid_test *test);

/* The whole test, for any two solids. False if they are apart. */
bool slc_solid_collide_general(solid_test *test, float tolerance);

#endif
