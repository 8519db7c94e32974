/* Finds a shape's neighbours by a second, small query. */
#include "engine/query/query_seams.h"

typedef struct neighbour_run {
    slc_query_run run; /* first, so that the callback can find the rest */
    const query_seams *seams;
    slc_part_fn *visit;
    void *context;
} neighbour_run;

static void take_leaf(slc_query_run *run, const slc_query_body *body, const slc_shape_part *leaf,
                      slc_response response) {
    (void)response;
    const neighbour_run *search = (const neighbour_run *)run;
    const query_seams *seams = search->seams;
    const bool is_neighbour =
        body->ref.slot == seams->slot
            ? leaf->sub_shape != seams->sub_shape
            : seams->is_seamless && flags_are_seamless(ref_flags(run->view, body->ref));
    if (is_neighbour && !(leaf->flags & SLC_CHILD_SENSOR)) {
        run->ended = !search->visit(leaf, search->context);
    }
}

static bool visit_neighbours(const slc_bounds *region, slc_part_fn *visit, void *context,
                             const void *source) {
    neighbour_run search;
    search.seams = source;
    search.visit = visit;
    search.context = context;
    const slc_query_run *outer = search.seams->run;
    slc_query_scope uncounted = *outer->scope;
    uncounted.counting = false;
    slc_query_visit_leaves(&search.run, &uncounted, outer->query, outer->index, *region, take_leaf);
    return !search.run.ended;
}

const neighbourhood *slc_query_neighbours(const slc_query_run *run, const slc_query_body *body,
                                          const slc_shape_part *part, query_seams *seams) {
    const bool is_seamless = flags_are_seamless(ref_flags(run->view, body->ref));
    if ((!is_seamless && part->sub_shape == 0) || part->flags & SLC_CHILD_SENSOR) {
        return NULL;
    }
    *seams =
        (query_seams){{visit_neighbours, seams}, run, body->ref.slot, part->sub_shape, is_seamless};
    return &seams->around;
}
