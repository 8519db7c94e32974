/* The values that every other header uses: vectors, poses, handles, results and the allocator.
 *
 * Conventions of the whole API:
 *  - Zero is the default in every desc, so designated initialisers work and fields can be appended.
 *  - A call that fails changes nothing. Besides the errors that it lists, a call refuses a null
 *    pointer that it needs, and any call that allocates can give SLC_ERROR_OUT_OF_MEMORY.
 *  - A pointer passed in is read during the call only, unless its declaration says otherwise.
 *  - A stride is the bytes from one element to the next. Zero means tightly packed. */
#ifndef SLUICE_TYPES_H
#define SLUICE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A host of the Windows DLL defines SLC_SHARED; the CMake package and sluice.pc do that for it. */
#if defined(_WIN32) && defined(SLC_BUILDING_SHARED)
#define SLC_API __declspec(dllexport)
#elif defined(_WIN32) && defined(SLC_SHARED)
#define SLC_API __declspec(dllimport)
#elif defined(SLC_BUILDING_SHARED)
#define SLC_API __attribute__((visibility("default")))
#else
#define SLC_API
#endif

/* Inline for C and C++, and exported under the same name for other languages. */
#if defined(SLC_EXPORT_INLINE_API)
#define SLC_INLINE_API SLC_API extern inline
#else
#define SLC_INLINE_API static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define SLC_VERSION_MAJOR 2
#define SLC_VERSION_MINOR 0
#define SLC_VERSION_PATCH 0

/* This struct never grows. Others may when `major` does. */
typedef struct slc_version {
    uint32_t major, minor, patch;
    uint32_t coordinate_size; /* of slc_coordinate: 4, or 8 with SLUICE_DOUBLE_POSITIONS */
} slc_version;

/* Of the library that is running. A binding should check `major` and `coordinate_size` against
 * those that it was written for before it passes any struct. Any thread. */
SLC_API slc_version slc_get_version(void);

/* Every coordinate must be finite and no farther than this from the origin. */
#define SLC_MAX_COORDINATE 1e12f

/* Stands for "no index": no batch element, no triangle, no tree. */
#define SLC_NO_INDEX 0xFFFFFFFFu

/* A direction, an offset or a size. */
typedef struct slc_vec3 {
    float x, y, z;
} slc_vec3;

/* A place in the world. Define SLUICE_DOUBLE_POSITIONS exactly when the library was built with that
 * option; the CMake package and sluice.pc do. So that a mistake cannot link, the calls from which
 * any use of positions starts have symbols that name the choice. */
#if defined(SLUICE_DOUBLE_POSITIONS)
typedef double slc_coordinate;
typedef struct slc_position {
    double x, y, z;
} slc_position;
#define slc_world_create slc_world_create_with_double_positions
#define slc_replay_open slc_replay_open_with_double_positions
#define slc_shape_get_bounds slc_shape_get_bounds_with_double_positions
#define slc_shapes_test slc_shapes_test_with_double_positions
#define slc_shapes_test_batch slc_shapes_test_batch_with_double_positions
#define slc_narrowphase_collide slc_narrowphase_collide_with_double_positions
#else
typedef float slc_coordinate;
typedef slc_vec3 slc_position;
#define slc_world_create slc_world_create_without_double_positions
#endif

/* A rotation. All zeros mean none; otherwise the length must be within 1% of 1. */
typedef struct slc_quat {
    float x, y, z, w;
} slc_quat;

typedef struct slc_pose {
    slc_position position;
    slc_quat rotation;
} slc_pose;

/* A closed, axis-aligned box: equal faces overlap. */
typedef struct slc_bounds {
    slc_position min, max;
} slc_bounds;

/* A handle to a body. Zero is null, and a handle whose body was removed is detected as stale. */
typedef struct slc_body {
    uint64_t id;
} slc_body;

/* What two things do on meeting. Each stage of the funnel can only lower it. Where a desc holds a
 * response, SLC_RESPONSE_DEFAULT stands for the default that the field names. */
typedef enum slc_response {
    SLC_RESPONSE_DEFAULT = 0,
    SLC_RESPONSE_IGNORE = 1,
    SLC_RESPONSE_TOUCH = 2, /* reported, but not for the solver */
    SLC_RESPONSE_BLOCK = 3  /* reported, and for the solver */
} slc_response;

/* Two sets of bits. Two of these pass when each one's group shares a bit with the other's mask.
 * A body or child whose group and mask are both zero has every bit of both. */
typedef struct slc_group_mask {
    uint32_t group, mask;
} slc_group_mask;

/* Four words that bodies, compound children and queries carry for the host's own filter scheme. */
typedef struct slc_filter_words {
    uint32_t word[4];
} slc_filter_words;

typedef struct slc_world slc_world;
typedef struct slc_shape slc_shape;

/* Errors are negative. */
typedef enum slc_code {
    SLC_OK = 0,
    SLC_DEFERRED = 1, /* accepted; it applies when the running step ends */
    SLC_ERROR_INVALID_ARGUMENT = -1,
    SLC_ERROR_NOT_FINITE = -2,
    SLC_ERROR_OUT_OF_RANGE = -3,
    SLC_ERROR_BAD_HANDLE = -4, /* null, stale or never issued */
    SLC_ERROR_OUT_OF_MEMORY = -5,
    SLC_ERROR_LIMIT = -6,
    SLC_ERROR_WRONG_STATE = -7, /* not allowed at this moment, such as a step inside a step */
    SLC_ERROR_UNSUPPORTED = -8,
    SLC_ERROR_SYSTEM = -9, /* the operating system or a host's read or write callback refused */
    SLC_ERROR_BAD_FORMAT = -10,
    SLC_ERROR_NEWER_FORMAT = -11
} slc_code;

/* The strings are static, and null on success. */
typedef struct slc_result {
    slc_code code;
    uint32_t index;       /* the batch element at fault, or SLC_NO_INDEX */
    const char *argument; /* the argument or field at fault, or null */
    const char *reason;   /* what is wrong with it */
} slc_result;

SLC_INLINE_API bool slc_failed(slc_result result) {
    return result.code < SLC_OK;
}

/* Writes the result as one sentence, cut to fit and always terminated, and returns `buffer`.
 * 256 bytes hold any of them. Any thread. */
SLC_API const char *slc_result_format(slc_result result, char *buffer, size_t size);

/* Where memory comes from. Give both functions, or neither for the C library's. They may be called
 * from several threads at once, and `allocate` may return null. `context` must outlive the objects
 * that use it. */
typedef struct slc_allocator {
    void *(*allocate)(size_t size, size_t alignment, void *context);
    void (*release)(void *block, size_t size, size_t alignment, void *context);
    void *context;
} slc_allocator;

#ifdef __cplusplus
}
#endif

#endif
