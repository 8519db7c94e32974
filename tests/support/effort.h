/* Scales long loops down where everything is many times slower: under a sanitizer or an emulator.
 */
#ifndef SLUICE_TESTS_SUPPORT_EFFORT_H
#define SLUICE_TESTS_SUPPORT_EFFORT_H

#include <stdint.h>

static inline uint32_t effort(uint32_t rounds) {
#ifdef SLUICE_SLOW_BUILD
    return (rounds + 9) / 10;
#else
    return rounds;
#endif
}

#endif
