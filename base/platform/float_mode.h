/* Sets and restores the floating-point mode. Hosts often flush to zero or unmask exceptions, and
 * results must depend on neither. */
#ifndef SLUICE_BASE_PLATFORM_FLOAT_MODE_H
#define SLUICE_BASE_PLATFORM_FLOAT_MODE_H

#include <stdint.h>

typedef uint64_t float_mode;

#if defined(__x86_64__)
#define FLOAT_MODE_STANDARD 0x1F80u
#define FLOAT_MODE_STATUS_BITS 0x3Fu

static inline float_mode float_mode_get(void) {
    uint32_t control;
    __asm__ volatile("stmxcsr %0" : "=m"(control));
    return control & ~FLOAT_MODE_STATUS_BITS;
}

static inline void float_mode_set(float_mode mode) {
    uint32_t control = (uint32_t)mode;
    __asm__ volatile("ldmxcsr %0" : : "m"(control) : "memory");
}
#elif defined(__aarch64__)
#define FLOAT_MODE_STANDARD 0u

static inline float_mode float_mode_get(void) {
    float_mode control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}

static inline void float_mode_set(float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#else
#error "Sluice supports x86-64 and AArch64"
#endif

/* Returns the host's mode. The write is slow, so it is skipped when nothing would change. */
static inline float_mode float_mode_enter(void) {
    float_mode host = float_mode_get();
    if (host != FLOAT_MODE_STANDARD) {
        float_mode_set(FLOAT_MODE_STANDARD);
    }
    return host;
}

static inline void float_mode_leave(float_mode host) {
    if (host != FLOAT_MODE_STANDARD) {
        float_mode_set(host);
    }
}

#endif
