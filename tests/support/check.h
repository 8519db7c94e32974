/* Criterion, with assertions on results. */
#ifndef SLUICE_TESTS_SUPPORT_CHECK_H
#define SLUICE_TESTS_SUPPORT_CHECK_H

#include "tests/support/positions.h"

#include <criterion/criterion.h>

#define assert_code(call, wanted)                                                                  \
    do {                                                                                           \
        slc_result result_ = (call);                                                               \
        char text_[256];                                                                           \
        cr_assert(result_.code == (wanted), "%s gave: %s", #call,                                  \
                  slc_result_format(result_, text_, sizeof text_));                                \
    } while (0)

#define assert_ok(call) assert_code(call, SLC_OK)

#endif
