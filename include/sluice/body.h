/* Bodies: adding, changing, moving, staging and reading them.
 *
 * A *write* is any call here that changes a world, except staging. Writes may come from any thread,
 * and every query that starts after one returns sees it. During a step, or from its callbacks, a
 * write returns SLC_DEFERRED instead: it has been checked, cannot fail any more, and applies when
 * that step ends. Pairs and contacts follow at the next step.
 *
 * Every call that takes a body gives SLC_ERROR_BAD_HANDLE if it is null or stale. */
#ifndef SLUICE_BODY_H
#define SLUICE_BODY_H

#include "filter.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SLC_MAX_BODIES 16777215u

/* A true zero for a field such as friction or margin, where 0 means the default. */
#define SLC_EXACTLY_ZERO (-1.0f)

typedef enum slc_motion {
    SLC_MOTION_DYNAMIC = 0,
    SLC_MOTION_KINEMATIC = 1,
    SLC_MOTION_STATIC = 2
} slc_motion;

enum {
    SLC_BODY_SENSOR = 1 << 0,          /* its response is at most touch, and it has no margin */
    SLC_BODY_MEETS_KINEMATIC = 1 << 1, /* opts in to kinematic bodies, though not dynamic itself */
    SLC_BODY_MEETS_STATIC = 1 << 2,    /* likewise to static ones */
    SLC_BODY_QUERY_ONLY = 1 << 3,      /* queries see it, the step does not */
    SLC_BODY_DISABLED = 1 << 4,        /* nothing sees it; it keeps its handle and can be moved */
    SLC_BODY_NO_EVENTS = 1 << 5,       /* its contacts raise no begin or end events */
    SLC_BODY_CALLBACKS_EVERY_STEP = 1 << 6, /* even for pairs that did not change */
    /* These three ask for a callback that is registered for flagged bodies only. */
    SLC_BODY_WANTS_PAIR_HOOK = 1 << 7,
    SLC_BODY_WANTS_SHAPE_FILTER = 1 << 8,
    SLC_BODY_WANTS_LISTENER = 1 << 9,
    /* Static bodies that have it and lie flush are one surface: nothing catches on their seams. */
    SLC_BODY_SEAMLESS = 1 << 10,
    /* A staged displacement also gives it speculative contacts with what it would hit on the way.
     */
    SLC_BODY_CONTINUOUS = 1 << 11,
    /* It stands for a character that may be moving too, so others take only half the room. */
    SLC_BODY_CHARACTER = 1 << 12
};

/* Of two bodies' rules, the later in this list wins. */
typedef enum slc_combine {
    SLC_COMBINE_AVERAGE = 0,
    SLC_COMBINE_MIN = 1,
    SLC_COMBINE_PRODUCT = 2,
    SLC_COMBINE_MAX = 3,
    SLC_COMBINE_GEOMETRIC_MEAN = 4
} slc_combine;

typedef struct slc_surface {
    float friction; /* zero is 0.5; see SLC_EXACTLY_ZERO */
    float restitution;
    slc_combine friction_combine, restitution_combine;
} slc_surface;

typedef struct slc_body_desc {
    /* Null makes a bounds-only body, which has `bounds` in place of a position and a rotation. */
    slc_shape *shape;
    slc_position position;
    slc_quat rotation;
    slc_bounds bounds;

    slc_layer layer;
    slc_motion motion;
    uint32_t flags; /* SLC_BODY_* */
    uint64_t user_data;

    slc_group group;
    slc_group_mask solver_bits; /* failing their two-way test lowers block to touch */
    slc_filter_words words;
    slc_surface surface;
    float margin;      /* zero is half the world's; see SLC_EXACTLY_ZERO */
    int32_t dominance; /* -128 to 127 */

    uint32_t slot; /* zero takes any; otherwise a vacant one from slc_world_reserve_slots */
} slc_body_desc;

/* The body's index for the host's parallel arrays, from 1; the null handle has 0. A removed body's
 * slot is reused. Slots depend only on the order of calls. */
SLC_INLINE_API uint32_t slc_body_get_slot(slc_body body) {
    return (uint32_t)body.id & SLC_MAX_BODIES;
}

/* ---- Adding and removing ---- */

/* A write. `body` may be null. Errors: NOT_FINITE, OUT_OF_RANGE or INVALID_ARGUMENT with the field
 * at fault, and LIMIT beyond SLC_MAX_BODIES. */
SLC_API slc_result slc_body_add(slc_world *world, const slc_body_desc *desc, slc_body *body);

/* A write. The body's pairs end at the next step, and its exclusions are dropped. When it is
 * deferred, its handle works and its slot stays taken until the step ends. */
SLC_API slc_result slc_body_remove(slc_world *world, slc_body body);

/* The bulk forms: all or nothing, and seen by queries all at once. `bodies` of an add has room for
 * `count` handles, or is null. A body named twice in a removal is an error. */
SLC_API slc_result slc_bodies_add(slc_world *world, const slc_body_desc *descs, uint32_t count,
                                  size_t stride, slc_body *bodies);
SLC_API slc_result slc_bodies_remove(slc_world *world, const slc_body *bodies, uint32_t count,
                                     size_t stride);

/* Sets aside `count` consecutive slots, from `*first`, that only adds that name them can take, and
 * that stay reserved when their bodies go. A host that adds from racing threads or from callbacks
 * stays deterministic with them. Errors: LIMIT. Any thread. */
SLC_API slc_result slc_world_reserve_slots(slc_world *world, uint32_t count, uint32_t *first);

/* Bodies whose subtree is already built, for streaming. It is *open* until it is committed or
 * aborted. */
typedef struct slc_chunk slc_chunk;

/* Does the slow part of slc_bodies_add without holding up steps or other writers. The handles are
 * issued now, and work once the chunk is committed. Any thread. */
SLC_API slc_result slc_chunk_prepare(slc_world *world, const slc_body_desc *descs, uint32_t count,
                                     size_t stride, slc_body *bodies, slc_chunk **chunk);

/* A write. It ends the chunk, unless it fails. */
SLC_API slc_result slc_chunk_commit(slc_chunk *chunk);

/* Ends the chunk and makes its handles stale. Null is ignored. Any thread. */
SLC_API void slc_chunk_abort(slc_chunk *chunk);

/* ---- Changing ---- */

/* They share no bit with the flags, so one given for the other is refused. */
enum {
    /* Keeps the pose. A body that gains or loses its shape also takes the desc's position and
     * rotation, or its bounds. */
    SLC_FIELD_SHAPE = 1 << 16,
    SLC_FIELD_LAYER = 1 << 17,
    SLC_FIELD_MOTION = 1 << 18,
    SLC_FIELD_USER_DATA = 1 << 19,
    SLC_FIELD_GROUP = 1 << 20,
    SLC_FIELD_SOLVER_BITS = 1 << 21,
    SLC_FIELD_WORDS = 1 << 22,
    SLC_FIELD_SURFACE = 1 << 23,
    SLC_FIELD_MARGIN = 1 << 24,
    SLC_FIELD_DOMINANCE = 1 << 25
};

/* A write. Takes the named fields (SLC_FIELD_*) from `desc`, with the errors of an add.
 * For the flags, see slc_body_set_flags. */
SLC_API slc_result slc_body_change(slc_world *world, slc_body body, uint32_t fields,
                                   const slc_body_desc *desc);

/* A write. Turns the named flags (SLC_BODY_*) on or off, and leaves the others. */
SLC_API slc_result slc_body_set_flags(slc_world *world, slc_body body, uint32_t flags, bool on);

/* A write. The next step runs the body's pairs through the filters and callbacks again, though
 * nothing moved. Call it when a callback's answer has changed. */
SLC_API slc_result slc_body_refilter(slc_world *world, slc_body body);

/* Writes. Exclusions are counted, and a pair is suppressed while its count is above zero.
 * Errors: INVALID_ARGUMENT for a body with itself, or for lifting an exclusion that is not there.
 */
SLC_API slc_result slc_exclusion_add(slc_world *world, slc_body a, slc_body b);
SLC_API slc_result slc_exclusion_remove(slc_world *world, slc_body a, slc_body b);

/* ---- Moving ---- */

/* Writes, for a body with a shape and for a bounds-only one. Different bodies move concurrently,
 * and take the writers' lock only beside a step or another write, or to make room. To move many,
 * stage them: that is many times faster. Of a move and a stage, the later wins. Errors: a bad pose
 * or bad bounds, or the wrong call for the body. */
SLC_API slc_result slc_body_set_pose(slc_world *world, slc_body body, const slc_pose *pose);
SLC_API slc_result slc_body_set_bounds(slc_world *world, slc_body body, const slc_bounds *bounds);

/* A stride left at zero means a tightly packed array, so set each that points into a struct. */
typedef struct slc_pose_batch {
    const slc_body *bodies;
    uint32_t count;
    const void *positions; /* slc_position each */
    const void *rotations; /* slc_quat each; null leaves the rotations as they are */
    /* slc_vec3 each, or null. Stretches a body's bounds along it for the next step only, so that a
     * fast mover gets the pairs on its way, and with SLC_BODY_CONTINUOUS the contacts. */
    const void *displacements;
    size_t body_stride, position_stride, rotation_stride, displacement_stride;
} slc_pose_batch;

typedef struct slc_bounds_batch {
    const slc_body *bodies;
    uint32_t count;
    const void *bounds;        /* slc_bounds each */
    const void *displacements; /* as in slc_pose_batch */
    size_t body_stride, bounds_stride, displacement_stride;
} slc_bounds_batch;

/* Staging: the fast way to move many bodies. They are seen after the next step or commit, and
 * identical bits are no change. One bad element refuses the batch, with its index.
 * Threads: many at once on different bodies, and beside writes to other bodies; never beside a
 * step, a commit, an origin shift, a save or a restore (WRONG_STATE, where that can be seen). */
SLC_API slc_result slc_bodies_stage_poses(slc_world *world, const slc_pose_batch *batch);
SLC_API slc_result slc_bodies_stage_bounds(slc_world *world, const slc_bounds_batch *batch);

/* ---- Reading: lock-free, from any thread at any time, as queries are ---- */

SLC_API bool slc_body_is_valid(const slc_world *world, slc_body body);

/* The body as queries see it, with `bounds` and `slot` filled for every body. The shape and the
 * group table are borrowed, and live while the body has them. To add a copy, zero its `slot`. */
SLC_API slc_result slc_body_get(const slc_world *world, slc_body body, slc_body_desc *desc);

/* Writes up to `capacity` handles in slot order, and returns how many bodies there are. */
SLC_API uint32_t slc_world_get_bodies(const slc_world *world, slc_body *bodies, uint32_t capacity);

#ifdef __cplusplus
}
#endif

#endif
