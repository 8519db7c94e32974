/* The platform layer on POSIX systems. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "base/platform/platform.h"
#include "base/platform/target.h"

#if !defined(SLC_OS_WINDOWS)
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(pthread_t) <= sizeof(uint64_t), "a thread's handle holds a pthread_t");

void *slc_aligned_allocate(size_t size, size_t alignment) {
    void *block;
    return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}

void slc_aligned_release(void *block) {
    free(block);
}

static void *thread_main(void *argument) {
    slc_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

bool slc_thread_start(slc_thread *thread, uint32_t stack_size) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_t handle;
    bool started = (stack_size == 0 || pthread_attr_setstacksize(&attributes, stack_size) == 0) &&
                   pthread_create(&handle, &attributes, thread_main, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (started) {
        memcpy(&thread->handle, &handle, sizeof handle);
    }
    return started;
}

void slc_thread_join(slc_thread *thread) {
    pthread_t handle;
    memcpy(&handle, &thread->handle, sizeof handle);
    pthread_join(handle, NULL);
}

void slc_thread_yield(void) {
    sched_yield();
}

void slc_sleep_ms(uint32_t milliseconds) {
    struct timespec span = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
    nanosleep(&span, NULL);
}

uint32_t slc_core_count(void) {
#if defined(SLC_OS_LINUX)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
#if defined(SLC_OS_EMSCRIPTEN) && !defined(__EMSCRIPTEN_PTHREADS__)
    return 1;
#else
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
#endif
}

uint64_t slc_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}
#endif
