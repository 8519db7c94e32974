/* Characters: moves a convex shape through a world as a player expects to walk.
 *
 *     slc_character_desc hero = {.shape = capsule, .position = start};
 *     ... and each frame ...
 *     hero.displacement = (slc_vec3){walk.x * dt, rise * dt, walk.z * dt};
 *     slc_character_result moved;
 *     slc_character_move(world, &hero, &moved);
 *     slc_character_continue(&hero, &moved);
 *
 * The host owns velocity and gravity, and the desc is all the state that a character has. A move is
 * a query: any thread may make one at any time, it takes no lock, allocates nothing and changes
 * nothing, and the same desc in the same world gives the same bits. */
#ifndef SLUICE_CHARACTER_H
#define SLUICE_CHARACTER_H

#include "contact.h"
#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SLC_DEFAULT_CHARACTER_SKIN 0.01f

typedef struct slc_character_desc {
    const slc_shape *shape; /* any convex one */
    slc_position position;
    /* All that the host wants this frame, gravity included. The part across `up` is walked, and any
     * part along it leaves the ground. At most 4,096 times half the diagonal of the shape's bounds.
     */
    slc_vec3 displacement;

    /* The highest ledge that it steps on to, and down from without leaving the ground. Zero is a
     * sixth of its height; see SLC_EXACTLY_ZERO. */
    float step_height;
    /* The steepest ground that it stands on, in radians up to a right angle. Zero is 45 degrees;
     * see SLC_EXACTLY_ZERO. */
    float max_slope;

    /* From the last result; slc_character_continue copies them. It rides `ground` from
     * `ground_pose` to where that body is now, unless the body is static, null or stale. */
    bool was_grounded;
    slc_body ground;
    slc_pose ground_pose;

    slc_vec3 up;       /* zero is +y. It does not turn the shape. */
    slc_quat rotation; /* of the shape */
    float skin;        /* the gap that it keeps; zero is SLC_DEFAULT_CHARACTER_SKIN */

    slc_body body; /* its own, if it has one, which is never in its way; see SLC_BODY_CHARACTER */
    /* As for a sweep; may be null. Only what blocks is in the way, and a sensor never is. */
    const slc_query_filter *filter;
    /* These bodies stop it only from their solid sides. */
    const slc_one_way_desc *one_ways;
    uint32_t one_way_count;

    /* Room for what it runs into, or null. Walking on the ground and up steps lists nothing. In
     * each hit, `distance` is zero and `depth` is how much farther it would have gone against
     * `normal`. */
    slc_hit *hits;
    uint32_t hit_capacity;
} slc_character_desc;

typedef struct slc_character_result {
    slc_position position;

    /* The ground's fields are zero unless it is `grounded`. */
    bool grounded;
    slc_body ground;
    uint64_t ground_user_data;
    slc_pose ground_pose; /* for a bounds-only body, the centre of its box */
    slc_position ground_position;
    slc_vec3 ground_normal; /* on the rim of a step, its tread's */
    uint32_t ground_sub_shape, ground_triangle, ground_material;

    /* How far the last ground carried it, and how that turned, for the host to turn it too. */
    slc_vec3 carried;
    slc_quat turned;

    bool hit_wall;    /* something shortened or bent its way across `up` */
    bool hit_ceiling; /* something stopped its rise */
    bool sliding;     /* it fell along something too steep to stand on */
    bool crushed;     /* it overlaps something, and has no way out */

    uint32_t hit_count; /* in the desc's `hits`, in the order that it met them */
    bool overflow;      /* there were more */
} slc_character_result;

/* Rides the last ground, leaves any overlap, and then makes the displacement as far as it can.
 * Errors: NOT_FINITE, OUT_OF_RANGE or INVALID_ARGUMENT with the field at fault, and UNSUPPORTED for
 * a shape that is not convex. */
SLC_API slc_result slc_character_move(const slc_world *world, const slc_character_desc *desc,
                                      slc_character_result *result);

/* Gives results[i] what slc_character_move would for descs[i], on the world's jobs. All see one
 * version of the world. One bad element refuses the batch, with its index. */
SLC_API slc_result slc_character_move_batch(const slc_world *world, const slc_character_desc *descs,
                                            uint32_t count, size_t stride,
                                            slc_character_result *results);

/* Whether the desc's shape, where the desc puts it, overlaps nothing that would block it: ask with
 * a taller shape before standing up. Both sides of a triangle count, and one-way bodies do not.
 * Errors: as for a move. */
SLC_API slc_result slc_character_fits(const slc_world *world, const slc_character_desc *desc,
                                      bool *fits);

/* Readies a desc for the next frame, with the result's position and ground. Null is ignored. */
SLC_API void slc_character_continue(slc_character_desc *desc, const slc_character_result *result);

#ifdef __cplusplus
}
#endif

#endif
