/* Meshes and height fields as bytes, which are the same on every platform; and at a scale. */
#ifndef SLUICE_GEOMETRY_TRIANGLES_SURFACE_BYTES_H
#define SLUICE_GEOMETRY_TRIANGLES_SURFACE_BYTES_H

#include "geometry/triangles/triangles.h"

typedef void surface_bytes_fn(const void *bytes, size_t size, void *context);

/* Of a mesh or a height field that is not scaled. */
void slc_surface_write(const slc_shape *shape, surface_bytes_fn *put, void *context);

/* Makes a shape from bytes that may be hostile: BAD_FORMAT unless every walk of them is safe. Bytes
 * that are used `in_place` are aligned to 4, and outlive the shape and all edits of it. The caller
 * has set the floating-point mode. */
slc_result slc_surface_adopt(slc_shape_type type, const void *bytes, size_t size, bool in_place,
                             const slc_allocator *allocator, slc_shape **shape);

/* Completes a scaled shape whose header is filled. It shares its source's triangles. */
void slc_surface_scale(slc_shape *scaled);

/* ---- The same for each kind ---- */

void slc_mesh_write(const surface_shape *mesh, surface_bytes_fn *put, void *context);
void slc_field_write(const surface_shape *field, surface_bytes_fn *put, void *context);
slc_result slc_mesh_adopt(const void *bytes, size_t size, bool in_place,
                          const slc_allocator *allocator, slc_shape **shape);
slc_result slc_field_adopt(const void *bytes, size_t size, bool in_place,
                           const slc_allocator *allocator, slc_shape **shape);

/* The blocks of a height field that it does not share with `older`, which has the same sizes. What
 * is made from them shares the rest with `older`, and has its allocator. */
void slc_field_write_changes(const surface_shape *field, const surface_shape *older,
                             surface_bytes_fn *put, void *context);
slc_result slc_field_adopt_changes(const surface_shape *older, const void *bytes, size_t size,
                                   bool in_place, slc_shape **shape);

static inline slc_result surface_damaged(const char *reason) {
    return result_error(SLC_ERROR_BAD_FORMAT, "data", reason);
}

#endif
