/* How the tool gives up: one line on stderr, and an exit status that says whose fault it was. */
#ifndef BENCH_CLI_FAIL_H
#define BENCH_CLI_FAIL_H

#include <sluice/types.h>

enum {
    EXIT_RUN_FAILED = 1, /* a limit, no memory, or a wrong answer */
    EXIT_BAD_INPUT = 2
};

/* Replaces control characters: a file's or a layer's name may hold anything. Returns `text`. */
char *printable(char *text);

/* Any thread. */
#if defined(__GNUC__)
#define FAILS __attribute__((noreturn, format(printf, 2, 3)))
#else
#define FAILS __declspec(noreturn)
#endif
FAILS void fail(int status, const char *format, ...);

/* Fails with the library's own sentence, unless `result` is a success. */
void require(slc_result result);

/* These never return null. `allocate` gives zeros. */
void *allocate(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);

#endif
