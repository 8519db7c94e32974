/* Reads any bytes as a Broadmark recording. Whatever the reader lets through, a world must take. */
#include "bench/recordings/broadmark.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/tape.h"

#include <sluice/body.h>

static size_t read_tape(void *buffer, size_t size, void *context) {
    return tape_read(&(slc_buffer){buffer, size}, context);
}

static void step_frame(const broadmark *reader) {
    slc_world *world = NULL;
    bool failed = slc_failed(slc_world_create(NULL, &world));
    for (uint32_t i = 0; i < reader->body_count && !failed; i++) {
        failed =
            slc_failed(slc_body_add(world, &(slc_body_desc){.bounds = reader->bounds[i]}, NULL));
    }
    if (failed || slc_failed(slc_world_step(world))) {
        abort();
    }
    slc_world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tape file = {.bytes = (unsigned char *)data, .size = size};
    broadmark reader;
    if (broadmark_open(&reader, read_tape, &file) == BROADMARK_OK) {
        while (broadmark_next(&reader) == BROADMARK_OK) {
            step_frame(&reader);
        }
    }
    broadmark_close(&reader);
    return 0;
}
