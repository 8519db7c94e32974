/* Contacts: which shapes touch and where, what began and ended, and the callbacks that have a say.
 *
 * Two shapes touch when their signed distance is at most the sum of their bodies' margins. As in
 * every pair, `a` is the body with the lower slot. The results have no padding, so they can be
 * hashed, pointers apart. */
#ifndef SLUICE_CONTACT_H
#define SLUICE_CONTACT_H

#include "body.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ----
 * Any thread may read them between steps. They live until the next step or restore begins. */

enum {
    /* No point of the step before had its feature and triangle, or lay within 0.02 of it. */
    SLC_POINT_NEW = 1 << 0
};

typedef struct slc_contact_point {
    slc_position on_a, on_b;
    float distance;    /* along the normal; negative when the shapes overlap */
    uint32_t feature;  /* the same from step to step while the same features touch */
    uint32_t triangle; /* of the mesh or height field in the pair, or SLC_NO_INDEX */
    uint32_t flags;    /* SLC_POINT_* */
    /* The host's, and the only result that it may write. Zero in a new point, and handed back for
     * as long as the point persists. A change of either body's shape makes every point new,
     * unless it is to an edit of that shape. */
    float warm_start[4];
} slc_contact_point;

enum {
    SLC_MANIFOLD_SPECULATIVE = 1 << 0 /* every distance is positive */
};

typedef struct slc_manifold {
    slc_contact_point *points;
    uint16_t point_count;  /* 1 to SLC_MAX_MANIFOLD_POINTS */
    int16_t dominance;     /* a's minus b's, where a static body has 128 */
    uint32_t flags;        /* SLC_MANIFOLD_* */
    slc_vec3 normal;       /* unit, from a to b */
    slc_response response; /* touch or block */
    uint32_t sub_shape_a, sub_shape_b;
    uint32_t material_a, material_b;
    float friction, restitution; /* the two bodies', combined */
    slc_vec3 surface_velocity;   /* of b's surface relative to a's; zero unless a listener set it */
    uint32_t value;              /* the listener's; see slc_callbacks_desc */
} slc_manifold;

enum {
    SLC_CONTACT_BLOCKS = 1 << 0,   /* some manifold is for the solver */
    SLC_CONTACT_UNCHANGED = 1 << 1 /* neither body changed, so these are the last manifolds */
};

/* Two bodies that touch. */
typedef struct slc_contact {
    slc_body a, b;
    uint64_t user_data_a, user_data_b;
    const slc_manifold *manifolds;
    uint32_t manifold_count; /* at least 1; with a sensor body, exactly 1 */
    uint32_t flags;          /* SLC_CONTACT_* */
} slc_contact;

typedef struct slc_contact_list {
    const slc_contact *items;
    uint32_t count;
} slc_contact_list;

/* Ordered by a's slot, then b's. */
SLC_API slc_contact_list slc_world_get_contacts(const slc_world *world);

typedef struct slc_index_list {
    const uint32_t *items;
    uint32_t count;
} slc_index_list;

/* The places in that list, rising, of the contacts that lack SLC_CONTACT_UNCHANGED. */
SLC_API slc_index_list slc_world_get_changed_contacts(const slc_world *world);

/* How the list of contacts differs from the step before's, leaving out bodies with
 * SLC_BODY_NO_EVENTS. Setting that flag ends a body's contacts here, as filtered, and clearing it
 * begins them. */
SLC_API slc_events slc_world_get_contact_events(const slc_world *world);

/* Sets `*contact` to that of two bodies, named in either order, or to null if they do not touch.
 * Errors: BAD_HANDLE. */
SLC_API slc_result slc_world_find_contact(const slc_world *world, slc_body a, slc_body b,
                                          const slc_contact **contact);

/* Writes up to `capacity` of a body's contacts, in the list's order, and sets `*count` to how many
 * it has. The first call after a step builds an index. Errors: BAD_HANDLE, and WRONG_STATE during
 * a step. */
SLC_API slc_result slc_body_get_contacts(const slc_world *world, slc_body body,
                                         const slc_contact **contacts, uint32_t capacity,
                                         uint32_t *count);

/* ---- Callbacks ---- */

/* One body of a pair, and the shape of it that the callback is asked about: the root, or a shape
 * inside a compound. */
typedef struct slc_contact_side {
    slc_body body;
    uint64_t user_data;
    uint32_t sub_shape;

    /* The rest are zero in `removed`, whose bodies may be gone. */
    uint32_t flags; /* SLC_BODY_* */
    slc_layer layer;
    slc_motion motion;
    slc_pose pose; /* the body's */
    const slc_shape *shape;
    slc_pose shape_pose;    /* in the world */
    slc_filter_words words; /* the child's, or else the body's */
} slc_contact_side;

/* It and all that it points to live for one call. */
typedef struct slc_contact_call {
    /* Read, query and write through this handle. Writes are deferred, and apply in pair order
     * however many threads there are. Their checks do not see other pairs' writes. */
    slc_world *world;
    const slc_contact_side *a, *b;
    /* For `validate` to read, and for `added` and `persisted` to edit. Otherwise null. */
    slc_manifold *manifold;
    slc_response response; /* what the earlier stages have left */
    uint32_t task;         /* below SLC_MAX_TASKS, to index the host's scratch */
} slc_contact_call;

typedef enum slc_validation {
    SLC_VALIDATE_ACCEPT = 0,
    SLC_VALIDATE_ACCEPT_ALL = 1, /* and the pair's remaining manifolds, without asking */
    SLC_VALIDATE_REJECT = 2,
    SLC_VALIDATE_REJECT_ALL = 3 /* and the pair's remaining manifolds */
} slc_validation;

/* Any may be null. They run on the workers, several at once, for pairs of bodies with shapes of
 * which one has changed or has SLC_BODY_CALLBACKS_EVERY_STEP. When a step fails, the next one
 * repeats its calls. */
typedef struct slc_callbacks_desc {
    /* Before any geometry. It can only lower the response; the default leaves it. */
    slc_response (*pair_hook)(const slc_contact_call *call, void *context);

    /* Asked about the roots, then about each child of a compound whose bounds overlap the other
     * shape's. False prunes that subtree. */
    bool (*shape_filter)(const slc_contact_call *call, void *context);

    /* The other four are the listener. This one sees each manifold first. */
    slc_validation (*validate)(const slc_contact_call *call, void *context);

    /* Two sub-shapes' first accepted manifold goes to `added`, and every later one, in that step
     * too, to `persisted`. They may drop points, lower the response, and set the normal, friction,
     * restitution, surface velocity and value. The value starts at zero and lasts while the two
     * sub-shapes touch, even with every point dropped. With a sensor body, only the first two
     * sub-shapes that keep a manifold count as touching. */
    void (*added)(const slc_contact_call *call, void *context);
    void (*persisted)(const slc_contact_call *call, void *context);

    /* Once for each `added`, when those sub-shapes have no accepted manifold any more. */
    void (*removed)(const slc_contact_call *call, void *context);

    void *context; /* must live until the callbacks are replaced */

    /* Any of SLC_BODY_WANTS_PAIR_HOOK, SLC_BODY_WANTS_SHAPE_FILTER and SLC_BODY_WANTS_LISTENER. A
     * callback named here sees only the pairs in which a body has that flag. The others see every
     * pair. */
    uint32_t flagged_only;
} slc_callbacks_desc;

/* Replaces all the callbacks; null removes them. The next step puts every pair through them.
 * Errors: INVALID_ARGUMENT for any other bit in `flagged_only`, WRONG_STATE during a step or a
 * commit. Any thread. */
SLC_API slc_result slc_world_set_callbacks(slc_world *world, const slc_callbacks_desc *desc);

/* For `added` and `persisted`. The later points move down; a `point_count` of zero drops them all.
 * Errors: OUT_OF_RANGE. */
SLC_API slc_result slc_manifold_drop_point(slc_manifold *manifold, uint32_t index);

/* ---- One-way platforms ---- */

/* What slc_contact_apply_one_way keeps in a manifold's value. */
typedef enum slc_one_way_state {
    SLC_ONE_WAY_UNKNOWN = 0,
    SLC_ONE_WAY_ALLOWED = 1,
    SLC_ONE_WAY_FORBIDDEN = 2
} slc_one_way_state;

typedef struct slc_one_way_desc {
    slc_body platform;
    slc_vec3 direction; /* out of the solid side, in the platform's own frame; zero is +y */
    /* Of the widest angle from `direction` to a normal. Zero is 45 degrees, and
     * SLC_EXACTLY_ZERO 90. */
    float min_cosine;
} slc_one_way_desc;

/* Call it from both `added` and `persisted`. A body that arrives against the solid side keeps its
 * points until it leaves. Any other loses them, until it is on that side with no overlap. Each
 * child of a compound judges for itself, so make a platform of one shape. Errors: INVALID_ARGUMENT
 * if the call has no manifold or the platform is not in it, NOT_FINITE, and OUT_OF_RANGE for a
 * cosine beyond -1 to 1. */
SLC_API slc_result slc_contact_apply_one_way(const slc_contact_call *call,
                                             const slc_one_way_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
