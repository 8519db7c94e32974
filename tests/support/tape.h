/* Bytes in memory, for a capture or a trace to be written to and replayed from. */
#ifndef SLUICE_TESTS_SUPPORT_TAPE_H
#define SLUICE_TESTS_SUPPORT_TAPE_H

#include <sluice/capture.h>

#include <stdlib.h>
#include <string.h>

/* Zeroed, it is empty. The bytes are followed by a zero. */
typedef struct tape {
    unsigned char *bytes;
    size_t size, at;
    size_t limit; /* writes beyond it are refused; zero is none */
} tape;

static inline bool tape_write(const slc_bytes *bytes, void *context) {
    tape *to = context;
    const size_t size = to->size + bytes->size;
    unsigned char *grown = to->limit && size > to->limit ? NULL : realloc(to->bytes, size + 1);
    if (grown) {
        memcpy(grown + to->size, bytes->data, bytes->size);
        grown[size] = 0;
        to->bytes = grown;
        to->size = size;
    }
    return grown != NULL;
}

static inline size_t tape_read(const slc_buffer *buffer, void *context) {
    tape *from = context;
    const size_t size = buffer->size < from->size - from->at ? buffer->size : from->size - from->at;
    if (size) {
        memcpy(buffer->data, from->bytes + from->at, size);
    }
    from->at += size;
    return size;
}

#endif
