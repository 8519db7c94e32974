/* A thread does the reporting, since neither Assimp's C interface nor a build calls back. */
#include "progress.h"

#include <stdio.h>
#include <unistd.h>

static void *report(void *context) {
    stage *work = context;
    const bool is_terminal = isatty(STDERR_FILENO);
    struct timespec next = work->began;
    pthread_mutex_lock(&work->lock);
    for (next.tv_sec++; !work->is_over;) {
        if (pthread_cond_timedwait(&work->ended, &work->lock, &next) != 0) {
            (void)fprintf(stderr, "%s: %d s%s", work->name, (int)(next.tv_sec - work->began.tv_sec),
                          is_terminal ? "\r" : "\n");
            next.tv_sec++;
        }
    }
    pthread_mutex_unlock(&work->lock);
    if (is_terminal) {
        (void)fputs("\033[K", stderr);
    }
    return NULL;
}

void stage_begin(stage *work, const char *name) {
    *work = (stage){.name = name};
    (void)timespec_get(&work->began, TIME_UTC);
    pthread_mutex_init(&work->lock, NULL);
    pthread_cond_init(&work->ended, NULL);
    work->has_reporter = pthread_create(&work->reporter, NULL, report, work) == 0;
}

double stage_end(stage *work) {
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    pthread_mutex_lock(&work->lock);
    work->is_over = true;
    pthread_cond_signal(&work->ended);
    pthread_mutex_unlock(&work->lock);
    if (work->has_reporter) {
        pthread_join(work->reporter, NULL);
    }
    pthread_cond_destroy(&work->ended);
    pthread_mutex_destroy(&work->lock);
    return 1e3 * difftime(now.tv_sec, work->began.tv_sec) +
           1e-6 * (double)(now.tv_nsec - work->began.tv_nsec);
}
