/* Asks the processor which SIMD paths it can run. */
#include "base/platform/paths.h"

#include "base/platform/atomic.h"

#if defined(SLC_CPU_X64)
#define BASELINE SLC_SIMD_SSE2
#elif defined(SLC_CPU_ARM64)
#define BASELINE SLC_SIMD_NEON
#elif defined(SLC_CPU_HAS_SIMD)
#define BASELINE SLC_SIMD_WASM
#else
#define BASELINE SLC_SIMD_SCALAR
#endif

#if defined(SLC_CPU_X64)
typedef struct cpu_leaf {
    uint32_t eax, ebx, ecx, edx;
} cpu_leaf;

#if defined(_MSC_VER)
#include <intrin.h>

static cpu_leaf read_leaf(uint32_t leaf) {
    int words[4];
    __cpuidex(words, (int)leaf, 0);
    return (cpu_leaf){(uint32_t)words[0], (uint32_t)words[1], (uint32_t)words[2],
                      (uint32_t)words[3]};
}

static uint32_t saved_register_sets(void) {
    return (uint32_t)_xgetbv(0);
}
#else
#include <cpuid.h>

static cpu_leaf read_leaf(uint32_t leaf) {
    cpu_leaf words;
    __cpuid_count(leaf, 0, words.eax, words.ebx, words.ecx, words.edx);
    return words;
}

static uint32_t saved_register_sets(void) {
    uint32_t sets;
    __asm__ volatile("xgetbv" : "=a"(sets) : "c"(0) : "edx");
    return sets;
}
#endif

static bool has_all(uint32_t bits, uint32_t wanted) {
    return (bits & wanted) == wanted;
}

/* Everything that a compiler may use in an AVX2 kernel. Without the check, a CPU that lacks LZCNT
 * would run it as BSR, and get a wrong answer and no fault. */
static bool has_avx2(void) {
    const uint32_t fma = 1u << 12, movbe = 1u << 22, popcnt = 1u << 23, xgetbv = 1u << 27;
    const uint32_t avx = 1u << 28, bmi1 = 1u << 3, avx2 = 1u << 5, bmi2 = 1u << 8, lzcnt = 1u << 5;
    const uint32_t xmm_and_ymm = 6, extended = 0x80000000u;
    return read_leaf(0).eax >= 7 && read_leaf(extended).eax > extended &&
           has_all(read_leaf(1).ecx, fma | movbe | popcnt | xgetbv | avx) &&
           has_all(read_leaf(7).ebx, bmi1 | avx2 | bmi2) &&
           has_all(read_leaf(extended + 1).ecx, lzcnt) &&
           has_all(saved_register_sets(), xmm_and_ymm);
}

/* VBMI2 is not used. It tells the processors that keep their clock speed from the early ones. */
static bool has_avx512(void) {
    const uint32_t f = 1u << 16, dq = 1u << 17, cd = 1u << 28, bw = 1u << 30, vl = 1u << 31;
    const uint32_t vbmi2 = 1u << 6, masks_and_zmm = 0xE0;
    return has_all(read_leaf(7).ebx, f | dq | cd | bw | vl) && has_all(read_leaf(7).ecx, vbmi2) &&
           has_all(saved_register_sets(), masks_and_zmm);
}

slc_simd slc_simd_best(void) {
    /* Kept, since CPUID takes microseconds in a virtual machine. Relaxed: threads that race here
     * all store the same answer. */
    static _Atomic uint32_t known;
    uint32_t best = atomic_load_explicit(&known, memory_order_relaxed);
    if (best == SLC_SIMD_AUTO) {
        best = !has_avx2() ? BASELINE : has_avx512() ? SLC_SIMD_AVX512 : SLC_SIMD_AVX2;
        atomic_store_explicit(&known, best, memory_order_relaxed);
    }
    return (slc_simd)best;
}
#else
slc_simd slc_simd_best(void) {
    return BASELINE;
}
#endif

bool slc_simd_resolve(slc_simd *simd) {
    const slc_simd best = slc_simd_best();
    if (*simd == SLC_SIMD_AUTO) {
        *simd = best;
    }
    return *simd == best || *simd == SLC_SIMD_SCALAR || *simd == BASELINE ||
           (*simd == SLC_SIMD_AVX2 && best == SLC_SIMD_AVX512);
}
