/* Names the CPU and the system that the library is being built for. Only this folder may test
 * these.
 *
 * SLC_GENERIC_TARGET treats any POSIX machine as an unknown one, so that the code for those can be
 * tested. */
#ifndef SLUICE_BASE_PLATFORM_TARGET_H
#define SLUICE_BASE_PLATFORM_TARGET_H

#include <float.h>

#if defined(SLC_GENERIC_TARGET)
#elif defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define SLC_CPU_X64
#elif defined(__aarch64__) || defined(_M_ARM64)
#define SLC_CPU_ARM64
#elif defined(__wasm__)
#define SLC_CPU_WASM
#endif

#if defined(SLC_CPU_X64) || defined(SLC_CPU_ARM64) || defined(__wasm_simd128__)
#define SLC_CPU_HAS_SIMD
#endif

#if defined(_WIN32)
#define SLC_OS_WINDOWS
#elif defined(__EMSCRIPTEN__)
#define SLC_OS_EMSCRIPTEN
#elif defined(__linux__) && !defined(SLC_GENERIC_TARGET)
#define SLC_OS_LINUX
#endif

#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2)
#error "Sluice needs each operation rounded to its own type. On 32-bit x86, use -msse2 -mfpmath=sse"
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Sluice needs a little-endian CPU"
#endif

#endif
