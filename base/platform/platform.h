/* The operating system: memory, threads, sleeping on a word, and the clock. POSIX and Win32. */
#ifndef SLUICE_BASE_PLATFORM_PLATFORM_H
#define SLUICE_BASE_PLATFORM_PLATFORM_H

#include "base/platform/atomic.h"

#include <stdbool.h>
#include <stddef.h>

/* From the C library's heap, or null. `alignment` is a power of two, and at least a pointer's. */
void *slc_aligned_allocate(size_t size, size_t alignment);
void slc_aligned_release(void *block);

/* Must stay at one address from start to join. */
typedef struct slc_thread {
    void (*run)(void *context);
    void *context;
    uint64_t handle;
} slc_thread;

/* `stack_size` zero is the system's default. */
bool slc_thread_start(slc_thread *thread, uint32_t stack_size);
void slc_thread_join(slc_thread *thread);
void slc_thread_yield(void);

/* Sleeps if `*word` is `expected`. The comparison and falling asleep are one step as far as a wake
 * can tell. It may return for no reason, so call it in a loop. It orders no memory. */
void slc_word_sleep(_Atomic uint32_t *word, uint32_t expected);

/* Wakes at least `count` of the threads asleep on `word`, or all if there are fewer. */
void slc_word_wake(_Atomic uint32_t *word, uint32_t count);

void slc_sleep_ms(uint32_t milliseconds);

/* The cores that this process may run on. */
uint32_t slc_core_count(void);

/* Monotonic. */
uint64_t slc_clock_ns(void);

#endif
