/* The platform layer on Windows 8 and later. */
#if defined(_WIN32) && (!defined(_WIN32_WINNT) || _WIN32_WINNT < 0x0602)
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0602
#endif

#include "base/platform/compiler.h"
#include "base/platform/platform.h"

#if defined(SLC_OS_WINDOWS)
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <malloc.h>
#include <process.h>
#include <windows.h>

void *slc_aligned_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void slc_aligned_release(void *block) {
    _aligned_free(block);
}

static unsigned __stdcall thread_main(void *argument) {
    slc_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

bool slc_thread_start(slc_thread *thread, uint32_t stack_size) {
    thread->handle = _beginthreadex(NULL, stack_size, thread_main, thread,
                                    STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != 0;
}

void slc_thread_join(slc_thread *thread) {
    HANDLE handle = (HANDLE)thread->handle;
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
}

void slc_thread_yield(void) {
    SwitchToThread();
}

void slc_word_sleep(_Atomic uint32_t *word, uint32_t expected) {
    WaitOnAddress((void *)word, &expected, sizeof expected, INFINITE);
}

void slc_word_wake(_Atomic uint32_t *word, uint32_t count) {
    if (count == 1) {
        WakeByAddressSingle((void *)word);
    } else {
        WakeByAddressAll((void *)word);
    }
}

void slc_sleep_ms(uint32_t milliseconds) {
    Sleep(milliseconds);
}

uint32_t slc_core_count(void) {
    /* The mask covers one group of 64 processors, and is empty for a process that spans several. */
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed) {
        return count_bits_64(allowed);
    }
    return max_u32(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

uint64_t slc_clock_ns(void) {
    LARGE_INTEGER counter;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart;
    uint64_t rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * 1000000000u + ticks % rate * 1000000000u / rate;
}
#endif
