#define _GNU_SOURCE
#include "tests/support/host.h"

#include "base/platform/float_mode.h"

#if defined(__linux__)
#include <sched.h>
#endif

void keep_to_one_core(void) {
#if defined(__linux__)
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET((size_t)sched_getcpu(), &one_core);
    sched_setaffinity(0, sizeof one_core, &one_core);
#endif
}

#if defined(SLC_CPU_X64) || defined(SLC_CPU_ARM64)
#if defined(SLC_CPU_X64)
#define UNUSUAL_MODE 0xFD48u
#else
#define UNUSUAL_MODE 0x01C00000u /* few of these CPUs can trap, and the flags lie elsewhere */
#endif

bool set_unusual_float_mode(void) {
    float_mode_set(UNUSUAL_MODE);
    return true;
}

bool reset_float_mode(void) {
    const bool kept = float_mode_get() == UNUSUAL_MODE;
    float_mode_set(FLOAT_MODE_STANDARD);
    return kept;
}
#elif defined(SLC_CPU_WASM)
bool set_unusual_float_mode(void) {
    return false;
}

bool reset_float_mode(void) {
    return true;
}
#else
/* Standard C can neither flush nor trap. */
bool set_unusual_float_mode(void) {
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_OVERFLOW);
    return fesetround(FE_TOWARDZERO) == 0;
}

bool reset_float_mode(void) {
    const bool kept = fegetround() == FE_TOWARDZERO && fetestexcept(FE_OVERFLOW) != 0;
    fesetenv(FE_DFL_ENV);
    return kept;
}
#endif
