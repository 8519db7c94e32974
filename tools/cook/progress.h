/* Times the stages of the work, and reports on one that lasts, once a second, to standard error. */
#ifndef SLUICE_COOK_PROGRESS_H
#define SLUICE_COOK_PROGRESS_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

typedef struct stage {
    const char *name;
    struct timespec began;
    pthread_t reporter;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool has_reporter, is_over;
} stage;

void stage_begin(stage *work, const char *name);

/* Returns how long it took, in milliseconds. */
double stage_end(stage *work);

#endif
