/* Opens views, and reads whole bodies through them. */
#include "engine/bodies/view.h"

#include "base/result.h"
#include "engine/bodies/body_store.h"

slc_view slc_view_open(body_store *store) {
    slc_view view = {0};
    view.version = pool_pin(&store->pool, &view.pin);
    /* Each acquire pairs with the release that followed the writes which it makes visible. */
    view.log = atomic_load_explicit(&view.version->log, memory_order_acquire);
    if (view.log) {
        view.visible_count = atomic_load_explicit(&view.log->visible_count, memory_order_acquire);
    }
    return view;
}

void slc_view_close(const slc_view *view) {
    pool_unpin(view->pin);
}

slc_placement slc_view_get_placement(const slc_view *view, slc_body_ref ref) {
    return ref.logged ? ref.logged->placement : slc_version_get_placement(view->version, ref.slot);
}

slc_bounds slc_view_get_bounds(const slc_view *view, slc_body_ref ref) {
    if (!(ref_flags(view, ref) & (BODY_PADDED | BODY_STRETCHED | SLC_BODY_DISABLED))) {
        return ref.logged ? ref.logged->box : version_leaf_box(view->version, ref.slot);
    }
    slc_placement placement = slc_view_get_placement(view, ref);
    return slc_placement_box(&placement, ref_shape(view, ref), 0);
}

slc_bounds slc_view_get_box(const slc_view *view, slc_body_ref ref) {
    if (ref.logged) {
        return ref.logged->box;
    }
    return version_tree_tags(view->version)[ref.slot] ? version_leaf_box(view->version, ref.slot)
                                                      : slc_view_get_bounds(view, ref);
}

slc_body_record slc_view_get_record(const slc_view *view, slc_body_ref ref) {
    return ref.record ? *ref.record : slc_version_get_record(view->version, ref.slot);
}

slc_result slc_view_find(const slc_view *view, slc_body body, const char *argument,
                         slc_body_ref *ref) {
    *ref = view_ref(view, (uint32_t)body.id);
    uint32_t generation = ref_generation(view, *ref);
    return generation && generation == handle_generation(body) ? result_ok()
                                                               : slc_bad_handle(body, argument);
}
