/* Opens views, and reads whole bodies through them. */
#include "engine/bodies/view.h"

#include "base/result.h"
#include "engine/engine.h"

slc_view slc_view_open(slc_engine *engine) {
    slc_view view = {0};
    view.frame = ring_pin(&engine->ring, &view.pin);
    /* Each acquire pairs with the release that followed the writes which it makes visible. */
    view.overlay = atomic_load_explicit(&view.frame->overlay, memory_order_acquire);
    if (view.overlay) {
        view.edition = atomic_load_explicit(&view.overlay->edition, memory_order_acquire);
    }
    return view;
}

void slc_view_close(const slc_view *view) {
    ring_unpin(view->pin);
}

slc_placement slc_view_get_placement(const slc_view *view, slc_body_ref ref) {
    return ref.patch ? ref.patch->placement : slc_frame_get_placement(view->frame, ref.slot);
}

slc_bounds slc_view_get_bounds(const slc_view *view, slc_body_ref ref) {
    if (!(ref_flags(view, ref) & (BODY_PADDED | BODY_STRETCHED | SLC_BODY_DISABLED))) {
        return ref.patch ? ref.patch->box : frame_leaf_box(view->frame, ref.slot);
    }
    slc_placement placement = slc_view_get_placement(view, ref);
    return slc_placement_box(&placement, ref_shape(view, ref), 0);
}

slc_bounds slc_view_get_box(const slc_view *view, slc_body_ref ref) {
    if (ref.patch) {
        return ref.patch->box;
    }
    return frame_tree_tags(view->frame)[ref.slot] ? frame_leaf_box(view->frame, ref.slot)
                                                  : slc_view_get_bounds(view, ref);
}

slc_body_record slc_view_get_record(const slc_view *view, slc_body_ref ref) {
    return ref.record ? *ref.record : slc_frame_get_record(view->frame, ref.slot);
}

slc_result slc_view_find(const slc_view *view, slc_body body, const char *argument,
                         slc_body_ref *ref) {
    *ref = view_ref(view, (uint32_t)body.id);
    uint32_t generation = ref_generation(view, *ref);
    return generation && generation == handle_generation(body) ? result_ok()
                                                               : slc_bad_handle(body, argument);
}
