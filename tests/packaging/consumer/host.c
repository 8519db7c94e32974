/* The least that a host does, in the common part of C and C++. */
#include <sluice/jobs.h>

#include <string.h>

int main(void) {
    slc_jobs *jobs = NULL;
    if (slc_failed(slc_jobs_create(NULL, &jobs))) {
        return 1;
    }
    slc_jobs_release(jobs);
    return 0;
}
