/* Formats a result as a sentence. */
#include "base/result.h"

#include <stdio.h>

static const char *code_name(slc_code code) {
    switch (code) {
    case SLC_OK:
        return "success";
    case SLC_DEFERRED:
        return "deferred until the step ends";
    case SLC_ERROR_INVALID_ARGUMENT:
        return "invalid argument";
    case SLC_ERROR_NOT_FINITE:
        return "not finite";
    case SLC_ERROR_OUT_OF_RANGE:
        return "out of range";
    case SLC_ERROR_BAD_HANDLE:
        return "bad handle";
    case SLC_ERROR_OUT_OF_MEMORY:
        return "out of memory";
    case SLC_ERROR_LIMIT:
        return "limit reached";
    case SLC_ERROR_WRONG_STATE:
        return "not allowed now";
    case SLC_ERROR_UNSUPPORTED:
        return "unsupported";
    case SLC_ERROR_SYSTEM:
        return "system error";
    case SLC_ERROR_BAD_FORMAT:
        return "bad format";
    case SLC_ERROR_NEWER_FORMAT:
        return "newer format";
    }
    return "unknown result";
}

const char *slc_result_format(slc_result result, char *buffer, size_t size) {
    if (!buffer || size == 0) {
        return "";
    }
    const char *name = code_name(result.code);
    const char *reason = result.reason ? result.reason : "";
    char element[32] = "";
    if (slc_failed(result) && result.index != SLC_NO_INDEX) {
        (void)snprintf(element, sizeof element, " (element %u)", (unsigned)result.index);
    }
    if (result.argument) {
        (void)snprintf(buffer, size, "%s: `%s`%s %s", name, result.argument, element, reason);
    } else {
        (void)snprintf(buffer, size, "%s%s%s%s", name, result.reason ? ": " : "", reason, element);
    }
    return buffer;
}
