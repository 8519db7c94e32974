/* Makes results. */
#ifndef SLUICE_BASE_RESULT_H
#define SLUICE_BASE_RESULT_H

#include <sluice/types.h>

static inline slc_result result_ok(void) {
    return (slc_result){.code = SLC_OK, .index = SLC_NO_INDEX};
}

static inline slc_result result_deferred(void) {
    return (slc_result){.code = SLC_DEFERRED, .index = SLC_NO_INDEX};
}

/* `reason` continues a sentence whose subject is `argument`: "radius", "is negative". */
static inline slc_result result_error(slc_code code, const char *argument, const char *reason) {
    return (slc_result){code, SLC_NO_INDEX, argument, reason};
}

static inline slc_result result_null(const char *argument) {
    return result_error(SLC_ERROR_INVALID_ARGUMENT, argument, "is null");
}

static inline slc_result result_out_of_memory(void) {
    return result_error(SLC_ERROR_OUT_OF_MEMORY, NULL, "the allocator returned null");
}

/* Names the batch element of a failure. */
static inline slc_result result_at(slc_result result, uint32_t index) {
    if (slc_failed(result)) {
        result.index = index;
    }
    return result;
}

/* Returns from the calling function if `call` fails. */
#define SLC_TRY(call)                                                                              \
    do {                                                                                           \
        slc_result tried_ = (call);                                                                \
        if (slc_failed(tried_)) {                                                                  \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* Returns from the calling function if the argument is null. */
#define SLC_REQUIRE(argument)                                                                      \
    do {                                                                                           \
        if (!(argument)) {                                                                         \
            return result_null(#argument);                                                         \
        }                                                                                          \
    } while (0)

#endif
