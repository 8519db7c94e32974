/* The reader of Broadmark recordings. */
#include "recordings/broadmark.h"

#include <math.h>
#include <sluice/body.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BODY_COUNT_OFFSET = 256, /* after the names of the scene and of its kind of object */
    FRAME_COUNT_OFFSET = 260,
    HEADER_SIZE = 304,
    BOX_SIZE = 32, /* two corners, each padded to four floats */
    BOXES_PER_READ = 256
};

static broadmark_status refuse(broadmark *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->error, sizeof reader->error, format, arguments);
    va_end(arguments);
    return BROADMARK_BAD_FILE;
}

static uint32_t word_at(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static float float_at(const uint8_t *bytes) {
    uint32_t word = word_at(bytes);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

broadmark_status broadmark_open(broadmark *reader, broadmark_read_fn *read, void *context) {
    *reader = (broadmark){.read = read, .context = context};
    uint8_t header[HEADER_SIZE];
    size_t size = read(header, sizeof header, context);
    if (size < sizeof header) {
        return refuse(reader, "truncated: the header has %zu of its %d bytes", size, HEADER_SIZE);
    }
    int32_t bodies = (int32_t)word_at(header + BODY_COUNT_OFFSET);
    int32_t later_frames = (int32_t)word_at(header + FRAME_COUNT_OFFSET);
    if (bodies < 1) {
        return refuse(reader, "the header's body count is %d, and must be positive", bodies);
    }
    if ((uint32_t)bodies > SLC_MAX_BODIES) {
        return refuse(reader, "oversized: the header claims %d bodies, and the limit is %u", bodies,
                      SLC_MAX_BODIES);
    }
    if (later_frames < 0) {
        return refuse(reader, "the header's frame count is negative: %d", later_frames);
    }
    reader->body_count = (uint32_t)bodies;
    reader->frame_count = (uint32_t)later_frames + 1;
    return BROADMARK_OK;
}

static const char *fault_of(float min, float max) {
    if (!isfinite(min) || !isfinite(max)) {
        return "non-finite bounds";
    }
    if (min > max) {
        return "inverted bounds, min above max";
    }
    if (min < -SLC_MAX_COORDINATE || max > SLC_MAX_COORDINATE) {
        return "bounds out of range, beyond 1e12";
    }
    return NULL;
}

static broadmark_status decode_box(broadmark *reader, uint32_t body, const uint8_t *bytes) {
    float min[3], max[3];
    for (size_t a = 0; a < 3; a++) {
        min[a] = float_at(bytes + 4 * a);
        max[a] = float_at(bytes + 16 + 4 * a);
        const char *fault = fault_of(min[a], max[a]);
        if (fault) {
            return refuse(reader, "frame %u, body %u: %s (%c from %g to %g)", reader->frames_read,
                          body, fault, "xyz"[a], (double)min[a], (double)max[a]);
        }
    }
    reader->bounds[body] = (slc_bounds){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
    return BROADMARK_OK;
}

/* The header's count is only a claim, so the room follows the boxes that have really arrived. */
static broadmark_status make_room(broadmark *reader, uint32_t count) {
    if (count <= reader->capacity) {
        return BROADMARK_OK;
    }
    uint32_t capacity = count * 2 < reader->body_count ? count * 2 : reader->body_count;
    slc_bounds *bounds = realloc(reader->bounds, capacity * sizeof *bounds);
    if (!bounds) {
        refuse(reader, "out of memory for %u bodies", capacity);
        return BROADMARK_NO_MEMORY;
    }
    reader->bounds = bounds;
    reader->capacity = capacity;
    return BROADMARK_OK;
}

static broadmark_status read_boxes(broadmark *reader, uint32_t first, uint32_t count) {
    uint8_t bytes[BOXES_PER_READ * BOX_SIZE];
    uint32_t whole = (uint32_t)(reader->read(bytes, count * BOX_SIZE, reader->context) / BOX_SIZE);
    broadmark_status status = make_room(reader, first + whole);
    for (uint32_t k = 0; k < whole && status == BROADMARK_OK; k++) {
        status = decode_box(reader, first + k, bytes + k * BOX_SIZE);
    }
    if (status == BROADMARK_OK && whole < count) {
        return refuse(reader,
                      "frame %u, body %u: truncated; the header claims %u frames of %u bodies",
                      reader->frames_read, first + whole, reader->frame_count, reader->body_count);
    }
    return status;
}

broadmark_status broadmark_next(broadmark *reader) {
    if (reader->frames_read == reader->frame_count) {
        uint8_t extra;
        if (reader->read(&extra, 1, reader->context) > 0) {
            return refuse(reader,
                          "oversized: data follows frame %u, the last that the header claims",
                          reader->frame_count - 1);
        }
        return BROADMARK_END;
    }
    for (uint32_t first = 0; first < reader->body_count; first += BOXES_PER_READ) {
        uint32_t left = reader->body_count - first;
        broadmark_status status =
            read_boxes(reader, first, left < BOXES_PER_READ ? left : BOXES_PER_READ);
        if (status != BROADMARK_OK) {
            return status;
        }
    }
    reader->frames_read++;
    return BROADMARK_OK;
}

void broadmark_close(broadmark *reader) {
    free(reader->bounds);
    reader->bounds = NULL;
    reader->capacity = 0;
}
