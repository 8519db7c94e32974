/* Layer rules, as the engine reads them. */
#ifndef SLUICE_FILTERS_RULES_H
#define SLUICE_FILTERS_RULES_H

#include <sluice/filter.h>

void slc_rules_retain(slc_rules *rules);

/* One layer, which meets itself. */
slc_result slc_rules_create_default(const slc_allocator *allocator, slc_rules **rules);

/* The layers of all that follow have passed slc_rules_get_tree. */
slc_response slc_rules_response(const slc_rules *rules, slc_layer a, slc_layer b);

/* Stages 1 and 2: the response is not ignore, and no custom tree filter hides the pair. */
bool slc_rules_allow(const slc_rules *rules, slc_layer a, slc_layer b);

#endif
