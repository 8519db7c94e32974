/* C11's atomics, as far as every compiler has them: integers and pointers, which never take a lock.
 * MSVC has them from Visual Studio 2022 17.5, behind /experimental:c11atomics. */
#ifndef SLUICE_BASE_PLATFORM_ATOMIC_H
#define SLUICE_BASE_PLATFORM_ATOMIC_H

#include <stdatomic.h>
#include <stdint.h>

_Static_assert(sizeof(_Atomic uint32_t) == sizeof(uint32_t), "a plain word can be used as atomic");

/* For a word that is plain memory at most times, and shared between threads in one phase. */
static inline _Atomic uint32_t *as_atomic_word(void *word) {
    return word;
}

#endif
