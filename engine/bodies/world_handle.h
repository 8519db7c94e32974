/* What the host holds. Only the files above the engine's parts can look behind it. */
#ifndef SLUICE_ENGINE_BODIES_WORLD_HANDLE_H
#define SLUICE_ENGINE_BODIES_WORLD_HANDLE_H

#include <sluice/types.h>

typedef struct slc_engine slc_engine;

/* A callback gets a handle of its own, on its task's stack, so that the writes that it defers apply
 * in pair order with no thread-local state. */
struct slc_world {
    slc_engine *engine;
    uint64_t order; /* rises with the pair; ORDER_OUTSIDE_CALLBACKS in the world's own */
};

#define ORDER_OUTSIDE_CALLBACKS UINT64_MAX

#endif
