/* Loads any bytes as a cooked shape, and then uses what loaded. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/use_shape.h"

/* More would be slow under a sanitizer, but not wrong. */
#define MOST_PARTS 200u

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slc_heap heap;
    (void)slc_heap_init(&heap, &(slc_allocator){0});
    uint8_t *bytes = size ? slc_heap_allocate(&heap, size) : NULL;
    if (!bytes) {
        return 0;
    }
    memcpy(bytes, data, size);
    /* One size in eight is left as it is, for the framing's own checks. */
    if (size >= 32 && size % 8 != 1) {
        seal_cooked_file(bytes, size);
    }
    slc_shape *shape = NULL;
    const slc_load_desc desc = {bytes, size, .in_place = bytes[size - 1] & 1,
                                .max_parts = MOST_PARTS};
    if (!slc_failed(slc_shape_load(&desc, &shape))) {
        use_shape(shape);
        /* Queries of the whole would reach few of the triangles. */
        for (uint32_t i = 0; slc_shape_held(shape, i); i++) {
            if (shape_is_surface(slc_shape_held(shape, i))) {
                use_shape(slc_shape_held(shape, i));
            }
        }
    }
    slc_shape_release(shape);
    slc_heap_release(&heap, bytes, size);
    return 0;
}
