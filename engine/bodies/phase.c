#include "engine/bodies/phase.h"

const char *slc_phase_name(slc_phase_id phase) {
    static const char *const names[PHASE_COUNT] = {
        [PHASE_BOUNDS] = "bounds",         [PHASE_REFIT] = "refit",
        [PHASE_REBUILD] = "rebuild",       [PHASE_PUBLISH] = "publish",
        [PHASE_SEARCH] = "search",         [PHASE_ORDER] = "order",
        [PHASE_PAIRS] = "pair events",     [PHASE_MOTION] = "motion",
        [PHASE_SCREEN] = "contact screen", [PHASE_CONTACTS] = "contacts",
        [PHASE_EVENTS] = "contact events", [PHASE_FINISH] = "finish",
    };
    return names[phase];
}
