/* Buffers the bytes of a trace or a capture on their way to the host. */
#include "base/outlet.h"

#include "base/result.h"

#include <string.h>

slc_result slc_writer_validate(const slc_writer *writer) {
    SLC_REQUIRE(writer);
    return writer->write ? result_ok() : result_null("write");
}

void slc_outlet_open(slc_outlet *outlet, const slc_writer *writer) {
    outlet->writer = *writer;
    outlet->status = result_ok();
    outlet->used = 0;
}

static void hand_over(slc_outlet *outlet, const void *data, size_t size) {
    if (size > 0 && !slc_failed(outlet->status) &&
        !outlet->writer.write(&(slc_bytes){data, size}, outlet->writer.context)) {
        outlet->status = result_error(SLC_ERROR_SYSTEM, "write", "did not take the bytes");
    }
}

slc_result slc_outlet_flush(slc_outlet *outlet) {
    hand_over(outlet, outlet->buffer, outlet->used);
    outlet->used = 0;
    return outlet->status;
}

void slc_outlet_put(slc_outlet *outlet, const void *data, size_t size) {
    if (size > sizeof outlet->buffer - outlet->used) {
        slc_outlet_flush(outlet);
    }
    if (size > sizeof outlet->buffer) {
        hand_over(outlet, data, size);
    } else if (size > 0) {
        memcpy(outlet->buffer + outlet->used, data, size);
        outlet->used += size;
    }
}
