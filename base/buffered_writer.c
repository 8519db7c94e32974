/* Buffers the bytes of a trace or a capture on their way to the host. */
#include "base/buffered_writer.h"

#include "base/result.h"

#include <string.h>

slc_result slc_writer_validate(const slc_writer *writer) {
    SLC_REQUIRE(writer);
    return writer->write ? result_ok() : result_null("write");
}

void slc_buffered_writer_open(buffered_writer *output, const slc_writer *writer) {
    output->writer = *writer;
    output->status = result_ok();
    output->used = 0;
}

static void hand_over(buffered_writer *output, const void *data, size_t size) {
    if (size > 0 && !slc_failed(output->status) &&
        !output->writer.write(&(slc_bytes){data, size}, output->writer.context)) {
        output->status = result_error(SLC_ERROR_SYSTEM, "write", "did not take the bytes");
    }
}

slc_result slc_buffered_writer_flush(buffered_writer *output) {
    hand_over(output, output->buffer, output->used);
    output->used = 0;
    return output->status;
}

void slc_buffered_writer_put(buffered_writer *output, const void *data, size_t size) {
    if (size > sizeof output->buffer - output->used) {
        slc_buffered_writer_flush(output);
    }
    if (size > sizeof output->buffer) {
        hand_over(output, data, size);
    } else if (size > 0) {
        memcpy(output->buffer + output->used, data, size);
        output->used += size;
    }
}
