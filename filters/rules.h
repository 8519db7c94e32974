/* Layer rules, as the engine reads them. */
#ifndef SLUICE_FILTERS_RULES_H
#define SLUICE_FILTERS_RULES_H

#include "base/heap.h"
#include "base/refcount.h"

#include <sluice/filter.h>

typedef enum slc_route {
    ROUTE_TABLE,
    ROUTE_MASK,
    ROUTE_CUSTOM
} slc_route;

/* One block, immutable but for its count. */
struct slc_rules {
    slc_route route;
    /* The route's desc, pointing into the rules' own storage. Creating from it, then remapping by
     * `moved`, gives equal rules. A table's `stances` are symmetric and complete, with no `cells`;
     * a mask or custom `tree_count` is at least 1; the allocator is zeroed. */
    union {
        slc_table_rules_desc table;
        slc_mask_rules_desc mask;
        slc_custom_rules_desc custom;
    };
    /* Layers that were remapped, in rising order. A table has none: its `layers` say it all. */
    const slc_layer_tree *moved;
    uint32_t moved_count;
    uint32_t tree_count;
    const char *tree_names[SLC_MAX_TREES]; /* each may be null */

    slc_rules *original; /* counted: whose storage remapped rules point into, or null */
    refcount references;
    slc_heap heap;
};

/* One layer, which meets itself. */
slc_result slc_rules_create_default(const slc_allocator *allocator, slc_rules **rules);

/* The layers of all that follow have passed slc_rules_get_tree. */
slc_response slc_rules_response(const slc_rules *rules, slc_layer a, slc_layer b);

/* Stages 1 and 2: the response is not ignore, and no custom tree filter hides the pair. */
bool slc_rules_allow(const slc_rules *rules, slc_layer a, slc_layer b);

uint32_t slc_rules_tree(const slc_rules *rules, slc_layer layer);

/* The tree that the route itself gives, before a mask or custom layer was remapped. */
uint32_t slc_rules_home_tree(const slc_rules *rules, slc_layer layer);

/* What `layer` alone says about `other`: its mask's test, its callback's answer, or the cell. */
slc_response slc_rules_stance(const slc_rules *rules, slc_layer layer, slc_layer other);

/* Whether a custom tree filter keeps `layer` from the home tree of `other`. */
bool slc_rules_tree_filter_hides(const slc_rules *rules, slc_layer layer, slc_layer other);

/* The first tree of the mask route that takes the layer, or SLC_NO_INDEX. */
uint32_t slc_rules_including_tree(const slc_rules *rules, slc_layer layer);

/* ---- Names for messages: the host's, cut to fit, or else made from the number. ---- */

typedef struct slc_name {
    char text[64];
} slc_name;

slc_name slc_rules_layer_name(const slc_rules *rules, slc_layer layer);
slc_name slc_rules_tree_name(const slc_rules *rules, uint32_t tree);

/* Group bits of the mask route: "0x4", or "0x4 (DEBRIS)" if it is one bit with a name. */
slc_name slc_rules_bits_name(const slc_rules *rules, uint32_t bits);

#endif
