/* The operating system: threads, sleeping on a word, and the clock. POSIX and Win32. */
#ifndef SLUICE_BASE_PLATFORM_H
#define SLUICE_BASE_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>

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

/* The cores that this process may run on. */
uint32_t slc_core_count(void);

/* Monotonic. */
uint64_t slc_clock_ns(void);

#endif
