/* What the explanations of pairs and of queries share. */
#ifndef SLUICE_ENGINE_DIAGNOSE_EXPLAIN_H
#define SLUICE_ENGINE_DIAGNOSE_EXPLAIN_H

#include "base/platform/compiler.h"
#include "engine/bodies/body_record.h"

#include <sluice/diagnose.h>

/* Adds to a terminated text of SLC_TEXT_SIZE bytes, cutting what does not fit. */
SLC_PRINTF(2, 3) void slc_text_append(char *text, const char *format, ...);

/* Says that `stage` stops it. Always true, so that a chain of stages can return it. */
SLC_PRINTF(4, 5)
bool slc_explain_stop(slc_explanation *explanation, slc_stage stage, slc_cause cause,
                      const char *format, ...);

/* True, with the reason, if the layers' response is ignore. The names are those of the layers'
 * owners in the text, such as "A" or "the query". */
bool slc_explain_layers(const slc_rules *rules, slc_layer a, slc_layer b, const char *name_a,
                        const char *name_b, slc_explanation *explanation);

static inline slc_group record_group(const slc_body_record *record) {
    return (slc_group){record->traits.group, record->traits.subgroup, record->group_table};
}

/* Stops it for an overlap that gives no manifold, and returns true. */
bool slc_explain_back_face(slc_explanation *explanation, uint32_t triangle);

#endif
