/* Shares a loop of a shape's build among the jobs. */
#ifndef SLUICE_GEOMETRY_CORE_SHARES_H
#define SLUICE_GEOMETRY_CORE_SHARES_H

#include "base/share.h"

typedef void share_fn(index_range share, void *context);

/* Runs `work` on parts of 0 to `count`, each of at least `grain`, in the standard floating-point
 * mode. `jobs` may be null. */
void slc_run_shares(slc_jobs *jobs, uint32_t count, uint32_t grain, share_fn *work, void *context);

#endif
