/* One character as it moves. A move is made in strides of up to half its reach. Each has a frame of
 * its own, with the world's axes and its origin where the stride starts, and gathers the obstacles
 * around it once.
 *
 *     move.c     the order of things: riding, recovery, then each stride's rise, walk and fall
 *     walk.c     motion across `up`, along walls and up steps
 *     ground.c   motion along `up`, and what counts as ground
 *     recover.c  leaving overlaps
 *     casts.c    sweeps and rays among the obstacles
 *     gather.c   from the world to obstacles
 *     obstacle.c the distance to one of them */
#ifndef SLUICE_ENGINE_CHARACTER_MOVER_H
#define SLUICE_ENGINE_CHARACTER_MOVER_H

#include "engine/character/obstacle.h"
#include "engine/query/query.h"

#include <sluice/character.h>

#define OBSTACLE_CAPACITY 192u
#define SOURCE_CAPACITY 48u
#define COPY_CAPACITY 32u

/* The obstacles in a region. If they do not all fit, each cast goes back to the world instead. */
typedef struct surroundings {
    aabb region;
    bool is_complete;
    aabb range; /* where the character can be, and touch nothing outside the region */
    uint32_t source_count, copy_count;
    uint32_t count;
    /* Each is made in place, so these two have room for the one that is too many. */
    obstacle obstacles[OBSTACLE_CAPACITY + 1];
    obstacle_source sources[SOURCE_CAPACITY + 1];
    slc_shape copies[COPY_CAPACITY]; /* of bounds-only boxes, and scaled compounds' children */
} surroundings;

/* Where the character or a ray met an obstacle. It outlives the surroundings. */
typedef struct contact {
    float way; /* how far the cast went */
    float gap; /* beyond the skin */
    slc_vec3 point, normal;
    slc_vec3 face; /* the normal of the most upward face at the point */
    bool is_on_face;
    slc_body_ref ref;
    uint32_t sub_shape, triangle, material;
} contact;

typedef enum footing_kind {
    FOOTING_NONE,
    FOOTING_GROUND, /* touched along a normal that is not too steep */
    FOOTING_RIM,    /* of a step, which a round foot touches more steeply */
    FOOTING_WEDGE   /* between things that are each too steep */
} footing_kind;

/* What holds the character up. Its contact's `face` is never too steep. */
typedef struct footing {
    footing_kind kind;
    contact on;
} footing;

typedef struct mover {
    const slc_query_scope *scope;
    const slc_character_desc *desc;
    slc_character_result *result;
    uint32_t index;  /* in its batch */
    slc_query query; /* what the filter's callbacks are shown */

    figure_shape figure;
    aabb extent; /* of the figure */
    slc_vec3 up;
    float sole;  /* the height of the figure's lowest point */
    float reach; /* half the diagonal of its shape's bounds */
    float step_height;
    float min_cosine; /* of the slope of ground */
    float steepest;   /* that slope's rise over its run, kept within useful limits */
    float skin;
    /* Gaps within this of the skin count as touching, so rounding moves nothing. */
    float slop;
    /* How deep it may be in a one-way body, and still be on it. */
    float one_way_depth;
    float courtesy; /* the most room that it leaves for another character to move into */

    bool is_fitting;      /* both sides of a triangle count */
    uint32_t ridden_slot; /* while it is carried; otherwise zero */
    slc_position start;   /* of the move, once it has been carried */
    slc_position origin;  /* of the stride */
    slc_vec3 at;
    footing stand;
    surroundings near;
} mover;

static inline float mover_height_of(const mover *m, slc_vec3 point) {
    return v3_dot(m->up, point);
}

/* The height of ground that it would rest flat on. */
static inline float mover_foot_height(const mover *m) {
    return mover_height_of(m, m->at) + m->sole - m->skin;
}

static inline bool mover_can_stand_on(const mover *m, slc_vec3 normal) {
    return v3_dot(normal, m->up) >= m->min_cosine;
}

static inline bool box_holds(const aabb *box, slc_vec3 point) {
    return v3_largest(v3_max(v3_sub(box->min, point), v3_sub(point, box->max))) <= 0;
}

/* The part of a vector that is across `up`. */
static inline slc_vec3 mover_level(const mover *m, slc_vec3 vector) {
    return v3_add_scaled(vector, m->up, -v3_dot(vector, m->up));
}

/* ---- gather.c ---- */

/* Replaces the surroundings with those of a range of places. */
void slc_mover_gather(mover *m, aabb range);

typedef void obstacles_fn(mover *m, obstacle *things, uint32_t count, void *context);

/* Whether the surroundings hold all that the character could touch on its way to a place. */
static inline bool mover_has_gathered(const mover *m, slc_vec3 place) {
    return m->near.is_complete && box_holds(&m->near.range, place);
}

/* Visits at least the obstacles that the character could touch between two places: all at once from
 * the surroundings, or else one by one, each made anew. Their order depends on the trees' history,
 * so a visitor's result must not. */
void slc_mover_visit_touchable(mover *m, const slc_vec3 *from, const slc_vec3 *to,
                               obstacles_fn *visit, void *context);

/* The same for all that are in a box. */
void slc_mover_visit_in(mover *m, aabb box, obstacles_fn *visit, void *context);

/* A contact as the host sees it. */
slc_hit slc_mover_describe(const mover *m, const contact *met);

/* Whether the post-filter, which there must be, lets a contact block. */
bool slc_mover_post_filter(const mover *m, const obstacle_source *source, const contact *met);

/* ---- casts.c ---- */

/* Moves along a unit direction, until that is `length` or something is in the way. It passes what
 * it only grazes, and leaves what it overlaps. `hit` may be written to even if there is none. */
bool slc_mover_sweep(mover *m, slc_vec3 direction, float length, contact *hit);

/* The obstacle with the least gap, if that is below `limit`. */
bool slc_mover_find_deepest(mover *m, float limit, contact *deepest);

bool slc_mover_cast_ray(mover *m, slc_vec3 origin, slc_vec3 direction, float length, contact *hit);

/* Lists a hit for the host. `rest` is the motion that the character had still to make. */
void slc_mover_report(mover *m, const contact *hit, slc_vec3 rest);

/* ---- ground.c ---- */

/* Goes down by up to `drop`, sliding where that is too steep, and sets the footing. `heading` is
 * the way that it is walking on the ground, or zero. Only a fall is reported. */
void slc_mover_settle(mover *m, float drop, slc_vec3 heading, bool is_fall);

/* Goes up, sliding along whatever leans too far to be a ceiling. */
void slc_mover_rise(mover *m, float height);

/* ---- walk.c ---- */

/* Makes a motion across `up`, and keeps to the ground if it has a footing. */
void slc_mover_walk(mover *m, slc_vec3 way);

/* Makes any motion, sliding along all that it meets alike. */
void slc_mover_slide(mover *m, slc_vec3 way);

/* ---- recover.c ---- */

/* Moves the least way that restores the skin, without passing through anything. */
void slc_mover_recover(mover *m);

/* The same for no more than a sweep lets it sink, and with nothing to tell the host. */
void slc_mover_restore_skin(mover *m);

/* ---- move.c: these two take a valid desc, in the standard float mode ---- */

void slc_character_run(const slc_query_scope *scope, const slc_character_desc *desc, uint32_t index,
                       slc_character_result *result);
bool slc_character_test_fit(const slc_query_scope *scope, const slc_character_desc *desc);

slc_result slc_character_validate(const slc_rules *rules, const slc_character_desc *desc);

#endif
