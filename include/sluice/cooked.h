/* Cooked shapes: a shape and all that it holds, as bytes that are the same on every platform and
 * that load without building a mesh again. docs/cooked-format.md specifies them. */
#ifndef SLUICE_COOKED_H
#define SLUICE_COOKED_H

#include "profile.h"
#include "shape.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The first 8 bytes of a cooked shape, and the version that this release writes. */
#define SLC_COOKED_MAGIC "\x89SHAPES\n"
#define SLC_COOKED_VERSION 1u

#define SLC_IN_PLACE_ALIGNMENT 64u
#define SLC_DEFAULT_MAX_PARTS 1048576u

/* A shape that appears several times in it is stored once. It takes scratch memory from the shape's
 * allocator, and calls the writer only when all is ready. Errors: UNSUPPORTED if it is or holds a
 * custom shape, SYSTEM if the writer refuses. Any thread. */
SLC_API slc_result slc_shape_save(const slc_shape *shape, const slc_writer *writer);

typedef struct slc_load_desc {
    const void *data;
    size_t size;
    slc_allocator allocator;
    /* Meshes and height fields use `data` itself and copy nothing. It must then be aligned to
     * SLC_IN_PLACE_ALIGNMENT, may be read-only, and must stay unchanged until the last shape that
     * came from it, or was scaled or edited from one, is gone. */
    bool in_place;
    /* Compounds that share children let a few kilobytes describe billions of parts, which no query
     * could get through. This limits the parts of one shape, counting each use. Zero is
     * SLC_DEFAULT_MAX_PARTS, or as many as `size` bytes could list one by one if that is more. */
    uint32_t max_parts;
} slc_load_desc;

/* Hands the caller one reference. The bytes need not be trusted. Errors: BAD_FORMAT with the cause,
 * NEWER_FORMAT with the version as its index, LIMIT for `max_parts`, INVALID_ARGUMENT for
 * `in_place` data that is not aligned. Any thread. */
SLC_API slc_result slc_shape_load(const slc_load_desc *desc, slc_shape **shape);

#ifdef __cplusplus
}
#endif

#endif
