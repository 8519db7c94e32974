/* What a reader sees: one pinned frame, with the writes made to it before the view was opened.
 * Opening, reading and closing take no lock and never wait. */
#ifndef SLUICE_ENGINE_BODIES_VIEW_H
#define SLUICE_ENGINE_BODIES_VIEW_H

#include "engine/bodies/frame.h"

typedef struct slc_engine slc_engine;

typedef struct slc_view {
    const slc_frame *frame;
    const slc_overlay *overlay; /* null if nothing has been written */
    uint32_t edition;           /* lanes 1 to `edition` of overlay->recent are visible */
    _Atomic uint32_t *pin;
} slc_view;

/* Any thread may use or close an open view. */
slc_view slc_view_open(slc_engine *engine);
void slc_view_close(const slc_view *view);

/* No body in the view has this slot or a higher one. */
static inline uint32_t view_slot_count(const slc_view *view) {
    uint32_t patched = view->overlay ? view->overlay->slot_capacity : 0;
    return patched > view->frame->slot_count ? patched : view->frame->slot_count;
}

/* One body, fixed at the moment that it was looked up. Valid while the view is open. */
typedef struct slc_body_ref {
    uint32_t slot;
    const slc_patch *patch;        /* null: it is where the frame says */
    const slc_body_record *record; /* null: it is what the frame says */
} slc_body_ref;

static inline slc_body_ref view_ref(const slc_view *view, uint32_t slot) {
    slc_body_ref ref = {.slot = slot};
    const slc_overlay *overlay = view->overlay;
    if (overlay && slot < overlay->slot_capacity) {
        /* Acquire pairs with the release that linked the patch, after it was filled. */
        uint32_t index = atomic_load_explicit(&overlay->heads[slot], memory_order_acquire);
        while (index && overlay->patches[index].edition > view->edition) {
            index = overlay->patches[index].previous;
        }
        if (index) {
            ref.patch = &overlay->patches[index];
            ref.record = ref.patch->record ? &overlay->records[ref.patch->record] : NULL;
        }
    }
    return ref;
}

/* Whether the leaf lane that led to a body still stands for it. Exactly one does, so each body is
 * seen once. `lane` is LANE_IN_TREE for a tree's leaf, or an index into overlay->recent. */
static inline bool ref_is_at(slc_body_ref ref, uint32_t lane) {
    return (ref.patch ? ref.patch->lane : LANE_IN_TREE) == lane;
}

/* Zero if the slot has no body. */
static inline uint32_t ref_generation(const slc_view *view, slc_body_ref ref) {
    if (ref.record) {
        return ref.record->generation;
    }
    return ref.slot < view->frame->slot_count ? frame_generations(view->frame)[ref.slot] : 0;
}

/* ---- The rest need a slot that has a body. ---- */

static inline slc_body ref_handle(const slc_view *view, slc_body_ref ref) {
    return handle_of(ref.slot, ref_generation(view, ref));
}

static inline uint32_t ref_flags(const slc_view *view, slc_body_ref ref) {
    return ref.record ? ref.record->flags : frame_flags(view->frame)[ref.slot];
}

static inline uint64_t ref_user_data(const slc_view *view, slc_body_ref ref) {
    return ref.record ? ref.record->user_data : frame_user_data(view->frame)[ref.slot];
}

static inline slc_layer ref_layer(const slc_view *view, slc_body_ref ref) {
    return ref.record ? ref.record->layer : frame_layers(view->frame)[ref.slot];
}

/* For a body that is not disabled. */
static inline uint32_t ref_tree(const slc_view *view, slc_body_ref ref) {
    return ref.patch ? ref.patch->tree : frame_tree_tags(view->frame)[ref.slot] - 1u;
}

static inline const slc_body_traits *ref_traits(const slc_view *view, slc_body_ref ref) {
    return ref.record ? &ref.record->traits : frame_traits(view->frame, ref.slot);
}

/* Null for a bounds-only body. */
static inline slc_shape *ref_shape(const slc_view *view, slc_body_ref ref) {
    if (ref.record) {
        return ref.record->shape;
    }
    return ref_flags(view, ref) & BODY_SHAPED ? frame_shapes(view->frame)[ref.slot] : NULL;
}

/* For a body with a shape. */
static inline const slc_pose *ref_pose(const slc_view *view, slc_body_ref ref) {
    return ref.patch ? &ref.patch->placement.pose : &frame_placements(view->frame)[ref.slot].pose;
}

/* Whether passing the test against its leaf lane is not proof that the body's own bounds pass. A
 * lane marked CHILD_MOVED is no proof either. */
static inline bool ref_needs_confirming(const slc_view *view, slc_body_ref ref) {
    return ref.patch ||
           (view->frame->padded_count && ref_flags(view, ref) & (BODY_PADDED | BODY_STRETCHED));
}

/* The body's own bounds, without margin or displacement: what queries test. */
slc_bounds slc_view_get_bounds(const slc_view *view, slc_body_ref ref);

/* Its box in the tree, with both: what the pair search tests. */
slc_bounds slc_view_get_box(const slc_view *view, slc_body_ref ref);

slc_placement slc_view_get_placement(const slc_view *view, slc_body_ref ref);
slc_body_record slc_view_get_record(const slc_view *view, slc_body_ref ref);

/* Looks a handle up. The error names `argument`, and says whether the handle is null or stale. */
slc_result slc_view_find(const slc_view *view, slc_body body, const char *argument,
                         slc_body_ref *ref);

#endif
