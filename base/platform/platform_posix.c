/* The platform layer on POSIX systems. */
#ifndef _WIN32
#define _GNU_SOURCE
#endif

#include "base/platform/platform.h"

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/futex.h>
#include <sys/syscall.h>
#endif

_Static_assert(sizeof(pthread_t) == sizeof(uint64_t), "a thread's handle holds a pthread_t");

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

#ifdef __linux__
void slc_word_sleep(_Atomic uint32_t *word, uint32_t expected) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

void slc_word_wake(_Atomic uint32_t *word, uint32_t count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}
#else
/* POSIX has no futex. A sleep may end for no reason, so a short nap keeps the contract. */
void slc_word_sleep(_Atomic uint32_t *word, uint32_t expected) {
    if (atomic_load(word) == expected) {
        nanosleep(&(struct timespec){.tv_nsec = 250000}, NULL);
    }
}

void slc_word_wake(_Atomic uint32_t *word, uint32_t count) {
    (void)word;
    (void)count;
}
#endif

void slc_sleep_ms(uint32_t milliseconds) {
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    nanosleep(&span, NULL);
}

uint32_t slc_core_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

uint64_t slc_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}
#endif
