/* Error exits, and allocation that exits when it fails. */
#include "cli/fail.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

char *printable(char *text) {
    for (char *c = text; *c; c++) {
        *c = iscntrl((unsigned char)*c) ? '?' : *c;
    }
    return text;
}

void fail(int status, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "sluice-bench: %s\n", printable(message));
    fflush(stderr);
    /* Other threads may still be running, so no exit handler may. */
    _Exit(status);
}

void require(slc_result result) {
    if (!slc_failed(result)) {
        return;
    }
    bool exhausted = result.code == SLC_ERROR_LIMIT || result.code == SLC_ERROR_OUT_OF_MEMORY ||
                     result.code == SLC_ERROR_SYSTEM;
    char sentence[256];
    fail(exhausted ? EXIT_RUN_FAILED : EXIT_BAD_INPUT, "%s",
         slc_result_format(result, sentence, sizeof sentence));
}

static void *checked(void *block, size_t count, size_t size) {
    if (!block) {
        fail(EXIT_RUN_FAILED, "out of memory for %.0f bytes", (double)count * (double)size);
    }
    return block;
}

void *allocate(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size), count, size);
}

void *reallocate(void *block, size_t count, size_t size) {
    return checked(realloc(block, (count ? count : 1) * size), count, size);
}
