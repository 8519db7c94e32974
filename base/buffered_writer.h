/* A host's writer behind a buffer. The first failure sticks, and nothing is written after it. */
#ifndef SLUICE_BASE_BUFFERED_WRITER_H
#define SLUICE_BASE_BUFFERED_WRITER_H

#include <sluice/profile.h>

typedef struct buffered_writer {
    slc_writer writer;
    slc_result status;
    size_t used;
    unsigned char buffer[16384];
} buffered_writer;

/* Refuses a writer that is null or has no callback. */
slc_result slc_writer_validate(const slc_writer *writer);

void slc_buffered_writer_open(buffered_writer *output, const slc_writer *writer);
void slc_buffered_writer_put(buffered_writer *output, const void *data, size_t size);

/* Hands over what is buffered, and returns the status. */
slc_result slc_buffered_writer_flush(buffered_writer *output);

#endif
