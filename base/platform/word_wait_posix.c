/* Sleeping on a word, on POSIX systems. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "base/platform/compiler.h"
#include "base/platform/platform.h"

#if defined(SLC_OS_LINUX)
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void slc_word_sleep(_Atomic uint32_t *word, uint32_t expected) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

void slc_word_wake(_Atomic uint32_t *word, uint32_t count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, min_u32(count, INT32_MAX), NULL, NULL, 0);
}

#elif defined(SLC_OS_EMSCRIPTEN)
#include <emscripten/threading.h>
#include <math.h>

/* A page's main thread may not block, so there Emscripten spins. */
void slc_word_sleep(_Atomic uint32_t *word, uint32_t expected) {
    emscripten_futex_wait((void *)word, expected, (double)INFINITY);
}

void slc_word_wake(_Atomic uint32_t *word, uint32_t count) {
    emscripten_futex_wake((void *)word, (int)min_u32(count, INT32_MAX));
}

#elif !defined(SLC_OS_WINDOWS)
#include <pthread.h>

/* POSIX has no futex, and macOS has had a public one only since 14.4. So sleepers wait on a
 * condition variable, which is chosen by the word's address. */
typedef struct wait_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} wait_queue;

#define EMPTY_QUEUE                                                                                \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER }

static wait_queue *queue_of(const _Atomic uint32_t *word) {
    static wait_queue queues[] = {EMPTY_QUEUE, EMPTY_QUEUE, EMPTY_QUEUE, EMPTY_QUEUE,
                                  EMPTY_QUEUE, EMPTY_QUEUE, EMPTY_QUEUE};
    /* The count is prime, so that words with the same alignment still spread out. */
    return &queues[(uintptr_t)word % SLC_COUNT_OF(queues)];
}

void slc_word_sleep(_Atomic uint32_t *word, uint32_t expected) {
    wait_queue *queue = queue_of(word);
    pthread_mutex_lock(&queue->lock);
    /* Relaxed: a waker changes the word before it takes the lock. If it has had the lock, the
     * change is seen here; if not, it gets the lock only once this thread waits. */
    if (atomic_load_explicit(word, memory_order_relaxed) == expected) {
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
}

/* Wakes all, since a signal might go to a thread that sleeps on another word of the queue. */
void slc_word_wake(_Atomic uint32_t *word, uint32_t count) {
    (void)count;
    wait_queue *queue = queue_of(word);
    pthread_mutex_lock(&queue->lock);
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
}
#endif
