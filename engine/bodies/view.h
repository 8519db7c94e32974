/* What a reader sees: one pinned version, with the writes made to it before the view was opened.
 * Opening, reading and closing take no lock and never wait. */
#ifndef SLUICE_ENGINE_BODIES_VIEW_H
#define SLUICE_ENGINE_BODIES_VIEW_H

#include "engine/bodies/world_version.h"

typedef struct body_store body_store;

typedef struct slc_view {
    const world_version *version;
    const write_log *log;   /* null if nothing has been written */
    uint32_t visible_count; /* lanes 1 to `visible_count` of log->recent are visible */
    _Atomic uint32_t *pin;
} slc_view;

/* Any thread may use or close an open view. */
slc_view slc_view_open(body_store *store);
void slc_view_close(const slc_view *view);

/* No body in the view has this slot or a higher one. */
static inline uint32_t view_slot_count(const slc_view *view) {
    uint32_t logged_count = view->log ? view->log->slot_capacity : 0;
    return logged_count > view->version->slot_count ? logged_count : view->version->slot_count;
}

/* One body, fixed at the moment that it was looked up. Valid while the view is open. */
typedef struct slc_body_ref {
    uint32_t slot;
    const write_entry *logged;     /* null: it is where the version says */
    const slc_body_record *record; /* null: it is what the version says */
} slc_body_ref;

static inline slc_body_ref view_ref(const slc_view *view, uint32_t slot) {
    slc_body_ref ref = {.slot = slot};
    const write_log *log = view->log;
    if (log && slot < log->slot_capacity) {
        /* Acquire pairs with the release that linked the entry, after it was filled. */
        uint32_t index = atomic_load_explicit(&log->heads[slot], memory_order_acquire);
        while (index && log->entries[index].visible_count > view->visible_count) {
            index = log->entries[index].previous;
        }
        if (index) {
            SLC_ASSERT(log->entries[index].slot == slot);
            ref.logged = &log->entries[index];
            ref.record = ref.logged->record ? &log->records[ref.logged->record] : NULL;
        }
    }
    return ref;
}

/* Whether the leaf lane that led to a body still stands for it. Exactly one does, so each body is
 * seen once. `lane` is LANE_IN_TREE for a tree's leaf, or an index into log->recent. */
static inline bool ref_is_at(slc_body_ref ref, uint32_t lane) {
    return (ref.logged ? ref.logged->lane : LANE_IN_TREE) == lane;
}

/* Zero if the slot has no body. */
static inline uint32_t ref_generation(const slc_view *view, slc_body_ref ref) {
    if (ref.record) {
        return ref.record->generation;
    }
    return ref.slot < view->version->slot_count ? version_generations(view->version)[ref.slot] : 0;
}

/* ---- The rest need a slot that has a body. ---- */

static inline slc_body ref_handle(const slc_view *view, slc_body_ref ref) {
    return handle_of(version_public_slot(view->version, ref.slot), ref_generation(view, ref));
}

static inline uint32_t ref_flags(const slc_view *view, slc_body_ref ref) {
    return ref.record ? ref.record->flags : version_flags(view->version)[ref.slot];
}

static inline uint64_t ref_user_data(const slc_view *view, slc_body_ref ref) {
    return ref.record ? ref.record->user_data : version_user_data(view->version)[ref.slot];
}

static inline slc_layer ref_layer(const slc_view *view, slc_body_ref ref) {
    return ref.record ? ref.record->layer : version_layers(view->version)[ref.slot];
}

/* For a body that is not disabled. */
static inline uint32_t ref_tree(const slc_view *view, slc_body_ref ref) {
    SLC_ASSERT(!(ref_flags(view, ref) & SLC_BODY_DISABLED));
    return ref.logged ? ref.logged->tree : version_tree_tags(view->version)[ref.slot] - 1u;
}

static inline const slc_body_traits *ref_traits(const slc_view *view, slc_body_ref ref) {
    return ref.record ? &ref.record->traits : version_traits(view->version, ref.slot);
}

/* Null for a bounds-only body. */
static inline slc_shape *ref_shape(const slc_view *view, slc_body_ref ref) {
    if (ref.record) {
        return ref.record->shape;
    }
    return ref_flags(view, ref) & BODY_SHAPED ? version_shapes(view->version)[ref.slot] : NULL;
}

/* For a body with a shape. */
static inline const slc_pose *ref_pose(const slc_view *view, slc_body_ref ref) {
    SLC_ASSERT(ref_flags(view, ref) & BODY_SHAPED);
    return ref.logged ? &ref.logged->placement.pose
                      : &version_placements(view->version)[ref.slot].pose;
}

/* Whether its leaf lane may hold something else than the body's own bounds. So may any lane that is
 * marked CHILD_MOVED. */
static inline bool ref_needs_confirming(const slc_view *view, slc_body_ref ref) {
    return ref.logged ||
           (view->version->padded_count && ref_flags(view, ref) & (BODY_PADDED | BODY_STRETCHED));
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
