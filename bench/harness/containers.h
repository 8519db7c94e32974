/* stb_ds's arrays and maps. Running out of memory ends the tool, as it does everywhere else. */
#ifndef BENCH_HARNESS_CONTAINERS_H
#define BENCH_HARNESS_CONTAINERS_H

#include "cli/fail.h"

#include <stdlib.h>

#define STBDS_REALLOC(context, block, size) reallocate(block, size, 1)
#define STBDS_FREE(context, block) free(block)
#undef STBDS_NO_SHORT_NAMES /* which a host's flags may define */
#include <stb_ds.h>

#endif
