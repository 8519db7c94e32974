/* A host's writer behind a buffer. The first failure sticks, and nothing is written after it. */
#ifndef SLUICE_BASE_OUTLET_H
#define SLUICE_BASE_OUTLET_H

#include <sluice/profile.h>

typedef struct slc_outlet {
    slc_writer writer;
    slc_result status;
    size_t used;
    unsigned char buffer[16384];
} slc_outlet;

/* Refuses a writer that is null or has no callback. */
slc_result slc_writer_validate(const slc_writer *writer);

void slc_outlet_open(slc_outlet *outlet, const slc_writer *writer);
void slc_outlet_put(slc_outlet *outlet, const void *data, size_t size);

/* Hands over what is buffered, and returns the status. */
slc_result slc_outlet_flush(slc_outlet *outlet);

#endif
