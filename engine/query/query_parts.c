/* Steps through compounds. */
#include "engine/query/query_parts.h"

#include "base/position.h"

slc_part_search slc_part_search_in(slc_bounds region) {
    return (slc_part_search){.region = region};
}

slc_part_search slc_part_search_near(slc_bounds region, const float *within) {
    return (slc_part_search){.region = region, .within = within};
}

slc_part_search slc_part_search_along(slc_bounds start, slc_vec3 direction, float length) {
    slc_part_cast cast = {world_bounds_centre(start), direction,
                          v3_scale(world_bounds_size(start), 0.5f), length};
    /* The centre of a plane's bounds is rounded by kilometres. */
    cast.half_size = v3_scale(cast.half_size, 1 + 0x1p-20f);
    return (slc_part_search){.is_cast = true, .cast = cast};
}

bool slc_parts_visit_children(const slc_shape_part *compound, const slc_part_search *search,
                              slc_part_fn *visit, void *context) {
    if (search->within) {
        return slc_compound_visit_nearest(compound, &search->region, search->within, visit,
                                          context);
    }
    return search->is_cast
               ? slc_compound_visit_along(compound, &search->cast, visit, context)
               : slc_compound_visit_overlapping(compound, &search->region, visit, context);
}

typedef struct leaf_visit {
    const slc_part_search *search;
    slc_part_fn *visit;
    void *context;
} leaf_visit;

static bool enter_part(const slc_shape_part *part, void *context) {
    const leaf_visit *leaves = context;
    if (part->flags & SLC_CHILD_SIMULATION_ONLY) {
        return true;
    }
    return shape_is_compound(part->shape)
               ? slc_parts_visit_children(part, leaves->search, enter_part, context)
               : leaves->visit(part, leaves->context);
}

bool slc_parts_visit_leaves(const slc_shape_part *root, const slc_part_search *search,
                            slc_part_fn *visit, void *context) {
    return enter_part(root, &(leaf_visit){search, visit, context});
}

slc_bounds slc_part_get_bounds(const slc_shape_part *part, float margin) {
    return world_bounds_inflate(slc_shape_bounds_at(part->shape, &part->pose), margin);
}
