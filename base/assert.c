#include "base/assert.h"

#include <stdio.h>
#include <stdlib.h>

_Noreturn void slc_assert_failed(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: Sluice has a bug: `%s` does not hold\n", file, line, condition);
    abort();
}
