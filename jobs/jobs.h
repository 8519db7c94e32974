/* What the rest of the library needs of a jobs object beyond its public header. */
#ifndef SLUICE_JOBS_JOBS_H
#define SLUICE_JOBS_JOBS_H

#include <sluice/jobs.h>

/* Takes a reference, which slc_jobs_release drops. Null is ignored. */
void slc_jobs_retain(slc_jobs *jobs);

#endif
