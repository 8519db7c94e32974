/* Streams a Broadmark .aabbs recording, one frame at a time. It trusts nothing in the file, and
 * holds no more than twice the memory that the bytes read so far justify. */
#ifndef BENCH_RECORDINGS_BROADMARK_H
#define BENCH_RECORDINGS_BROADMARK_H

#include <sluice/types.h>

/* Returns how many bytes it read, which is fewer than `size` only at the end. */
typedef size_t broadmark_read_fn(void *buffer, size_t size, void *context);

typedef enum broadmark_status {
    BROADMARK_OK,
    BROADMARK_END,
    BROADMARK_BAD_FILE, /* these two leave a sentence in `error` */
    BROADMARK_NO_MEMORY
} broadmark_status;

typedef struct broadmark {
    broadmark_read_fn *read;
    void *context;
    uint32_t body_count, frame_count, frames_read;
    slc_bounds *bounds; /* of the last frame read */
    uint32_t capacity;
    char error[160];
} broadmark;

/* Reads the header. Close the reader whatever it returns. */
broadmark_status broadmark_open(broadmark *reader, broadmark_read_fn *read, void *context);
broadmark_status broadmark_next(broadmark *reader);
void broadmark_close(broadmark *reader);

#endif
