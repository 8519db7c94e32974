/* Sets and restores the floating-point mode. Hosts often flush to zero, round another way or unmask
 * exceptions, and results must depend on none of these. So every public call, and every task, does
 * its floating-point work, comparisons too, between float_mode_enter and float_mode_leave.
 *
 * The exception flags that the host had raised are still raised afterwards. */
#ifndef SLUICE_BASE_PLATFORM_FLOAT_MODE_H
#define SLUICE_BASE_PLATFORM_FLOAT_MODE_H

#include "base/platform/compiler.h"

#if defined(SLC_CPU_X64) || defined(SLC_CPU_ARM64)
/* MXCSR, which holds the exception flags too, or FPCR, which does not. */
typedef uint64_t float_mode;

#if defined(SLC_CPU_X64)
#define FLOAT_MODE_STANDARD 0x1F80u
#define FLOAT_MODE_FLAGS 0x3Fu
#else
#define FLOAT_MODE_STANDARD 0u
#define FLOAT_MODE_FLAGS 0u
#define FPCR_REGISTER 0x5A20 /* ARM64_SYSREG(3, 3, 4, 4, 0) */
#endif

SLC_INLINE float_mode float_mode_get(void) {
#if defined(SLC_CPU_X64) && defined(_MSC_VER)
    const uint32_t mode = _mm_getcsr();
#elif defined(SLC_CPU_X64)
    uint32_t mode;
    __asm__ volatile("stmxcsr %0" : "=m"(mode));
#elif defined(_MSC_VER)
    const float_mode mode = (float_mode)_ReadStatusReg(FPCR_REGISTER);
#else
    float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
#endif
    return mode;
}

/* The barriers keep loads and stores, and so the arithmetic between them, on their own side. */
SLC_INLINE void float_mode_set(float_mode mode) {
    compiler_barrier();
#if defined(SLC_CPU_X64) && defined(_MSC_VER)
    _mm_setcsr((uint32_t)mode);
#elif defined(SLC_CPU_X64)
    const uint32_t word = (uint32_t)mode;
    __asm__ volatile("ldmxcsr %0" : : "m"(word));
#elif defined(_MSC_VER)
    _WriteStatusReg(FPCR_REGISTER, (int64_t)mode);
#else
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#endif
    compiler_barrier();
}

SLC_INLINE bool float_mode_is_standard(float_mode mode) {
    return (mode & ~(float_mode)FLOAT_MODE_FLAGS) == FLOAT_MODE_STANDARD;
}

/* Returns the host's mode. The write is slow, so it is skipped when nothing would change. */
static inline float_mode float_mode_enter(void) {
    const float_mode host = float_mode_get();
    if (!float_mode_is_standard(host)) {
        float_mode_set(FLOAT_MODE_STANDARD | (host & FLOAT_MODE_FLAGS));
    }
    return host;
}

static inline void float_mode_leave(float_mode host) {
    if (!float_mode_is_standard(host)) {
        float_mode_set(host);
    }
}

#elif defined(SLC_CPU_WASM)
/* WebAssembly has one mode, and no flags. */
typedef uint32_t float_mode;

static inline float_mode float_mode_enter(void) {
    return 0;
}

static inline void float_mode_leave(float_mode host) {
    (void)host;
}

#else
#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode float_mode_enter(void) {
    float_mode host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}

static inline void float_mode_leave(float_mode host) {
    fesetenv(&host);
}
#endif

/* The body of a public call: returns the result of `call`, made in the standard float mode. */
#define RETURN_IN_STANDARD_MODE(call)                                                              \
    do {                                                                                           \
        const float_mode host_ = float_mode_enter();                                               \
        const slc_result result_ = (call);                                                         \
        float_mode_leave(host_);                                                                   \
        return result_;                                                                            \
    } while (0)

#endif
