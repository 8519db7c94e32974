/* Motion across `up`: over the ground, along walls and up steps. Slopes and steps change only the
 * character's height, so it keeps its speed and its heading on them. */
#include "engine/character/mover.h"
#include "engine/character/planes.h"
#include "geometry/core/precise.h"

#define MAX_ROUNDS 48u

/* A walk in progress. */
typedef struct course {
    slc_vec3 wanted; /* level */
    float left;      /* the share of it that is still to go */
    slc_vec3 motion; /* what the walls leave of `wanted` */
    slc_vec3 slope;  /* the normal of the plane that it follows */
    /* How far it may follow that. The tangent of an edge is soon left behind. */
    float slope_run;
    bool has_levelled; /* under something low, since it last got anywhere */
    plane_set walls;   /* with their true normals */
} course;

static void follow(const mover *m, course *way, slc_vec3 slope, bool is_face) {
    way->slope = slope;
    way->slope_run = is_face ? INFINITY : m->reach / 8;
}

static void follow_footing(const mover *m, course *way) {
    const bool is_face = m->stand.kind == FOOTING_GROUND && m->stand.on.is_on_face;
    follow(m, way, is_face ? m->stand.on.normal : m->up, true);
}

/* How much a plane rises along a vector. */
static float rise_along(const mover *m, slc_vec3 normal, slc_vec3 vector) {
    return -v3_dot(normal, mover_level(m, vector)) / v3_dot(normal, m->up);
}

/* Each wall stands along its crease with the slope, so that none is ever climbed. */
static void steer(const mover *m, course *way) {
    way->motion = way->wanted;
    if (way->walls.count == 0) {
        return;
    }
    plane_set upright;
    upright.count = 0;
    for (uint32_t i = 0; i < way->walls.count; i++) {
        const slc_vec3 wall = way->walls.normals[i];
        const slc_vec3 level =
            v3_add_scaled(wall, way->slope, -v3_dot(wall, m->up) / v3_dot(way->slope, m->up));
        if (v3_length_squared(level) > 1e-10f) {
            planes_add(&upright, unit_vector(level), 0);
        }
    }
    way->motion = slc_planes_clip(&upright, way->wanted);
}

/* Goes on until it meets something that it cannot walk on to. False if it has ended instead. */
static bool go_to_wall(mover *m, course *way, uint32_t *rounds, contact *hit) {
    while (way->left > 0 && (*rounds)++ < MAX_ROUNDS) {
        steer(m, way);
        const float rise = rise_along(m, way->slope, way->motion);
        const slc_vec3 motion = v3_add_scaled(way->motion, m->up, rise);
        const float speed = v3_length(motion);
        if (speed == 0) {
            return false;
        }
        const float share = min_f(way->left, way->slope_run / speed);
        if (!slc_mover_sweep(m, v3_scale(motion, 1 / speed), share * speed, hit)) {
            way->left -= share;
            follow(m, way, m->up, true);
            continue;
        }
        way->left -= hit->way / speed;
        way->has_levelled &= hit->way == 0;
        if (mover_can_stand_on(m, hit->normal)) {
            follow(m, way, hit->normal, hit->is_on_face);
            if (m->stand.kind && mover_can_stand_on(m, hit->face)) {
                m->stand = (footing){FOOTING_GROUND, *hit};
            }
        } else if (rise * v3_dot(hit->normal, m->up) < -1e-3f * speed && !way->has_levelled) {
            /* It may have left the slope behind, and be able to pass on the level. */
            way->has_levelled = true;
            follow(m, way, m->up, true);
        } else {
            return true;
        }
    }
    return false;
}

/* ---- Steps ---- */

/* The highest that a step may be at some point. It rises with the ground that leads there. */
static float step_limit(const mover *m, const contact *ground, slc_vec3 point) {
    const float rise = rise_along(m, ground->face, v3_sub(point, ground->point));
    return mover_height_of(m, ground->point) + max_f(rise, 0) + m->step_height + 2 * m->slop;
}

typedef enum step_outcome {
    STEP_TAKEN,
    STEP_REFUSED,
    STEP_TOO_HIGH
} step_outcome;

/* Goes up, forward by `share` of the walk, and down. It leaves the mover wherever that ends. */
static step_outcome try_step(mover *m, const course *way, const contact *riser, float *share) {
    const slc_vec3 start = m->at;
    const contact ground = m->stand.on;
    const slc_vec3 inward = unit_vector(mover_level(m, v3_negate(riser->normal)));
    contact hit;
    slc_mover_sweep(m, m->up, max_f(step_limit(m, &ground, riser->point) - mover_foot_height(m), 0),
                    &hit);

    course over = *way;
    over.left = *share;
    follow(m, &over, m->up, true);
    /* A rim that is only grazed would not hold it, so the slowest walk must get this far over. */
    const float lack = 4 * m->slop - v3_dot(way->motion, inward) * *share;
    if (lack > 0 && v3_dot(riser->normal, m->up) < 0.2f) {
        slc_mover_sweep(m, inward, lack, &hit);
    }
    m->stand.kind = FOOTING_NONE;
    for (uint32_t rounds = 0; go_to_wall(m, &over, &rounds, &hit);) {
        if (!planes_add(&over.walls, hit.normal, 0)) {
            break;
        }
    }
    const float advance = v3_dot(v3_sub(m->at, start), inward);
    if (advance <= 0.01f * min_f(m->slop, v3_length(way->wanted) * *share)) {
        return STEP_REFUSED;
    }

    const float lifted = mover_height_of(m, v3_sub(m->at, start));
    slc_mover_settle(m, 2 * lifted + m->skin, way->motion, false);
    const float kept = v3_dot(v3_sub(m->at, start), inward);
    /* Within the slop it can creep into a steep slope and still be on the floor, which is no step.
     */
    const bool is_on_riser =
        m->stand.kind == FOOTING_RIM || v3_dot(m->stand.on.normal, riser->normal) > 0.99f;
    const bool got_somewhere =
        is_on_riser || kept > 2 * m->slop ||
        mover_height_of(m, v3_sub(m->stand.on.point, ground.point)) > m->skin;
    if (!m->stand.kind || kept < advance / 2 || !got_somewhere) {
        return STEP_REFUSED;
    }
    const slc_vec3 landing = m->stand.on.point;
    return mover_height_of(m, landing) <= step_limit(m, &ground, landing) ? STEP_TAKEN
                                                                          : STEP_TOO_HIGH;
}

/* Whether a capsule would still have the riser's point against its side at the top of a step. That
 * spares a character who leans on a wall from trying one in each frame. */
static bool is_too_tall(const mover *m, const contact *riser) {
    const figure_shape *figure = &m->figure;
    const float axis_squared = v3_length_squared(figure->half_axis);
    if (axis_squared == 0) {
        return false;
    }
    const float lift = step_limit(m, &m->stand.on, riser->point) - mover_foot_height(m);
    const slc_vec3 offset = v3_sub(riser->point, v3_add_scaled(m->at, m->up, max_f(lift, 0)));
    const float share = clamp_f(v3_dot(offset, figure->half_axis) / axis_squared, -1, 1);
    const float distance = v3_length(v3_add_scaled(offset, figure->half_axis, -share));
    return v3_dot(riser->normal, m->up) <= 0.01f &&
           distance - figure->body.radius - m->skin <= riser->gap + m->slop / 16;
}

/* A long step can land on the next rim but one, so that is tried again in a shorter one. */
static bool step_up(mover *m, course *way, const contact *riser) {
    const slc_vec3 start = m->at;
    const footing stand = m->stand;
    const float speed = v3_length(way->wanted);
    float share = min_f(way->left, m->reach / 8 / speed);
    for (;;) {
        const step_outcome outcome = try_step(m, way, riser, &share);
        if (outcome == STEP_TAKEN) {
            way->left -= share;
            follow_footing(m, way);
            return true;
        }
        m->at = start;
        m->stand = stand;
        share /= 3;
        if (outcome == STEP_REFUSED || share * speed < m->skin / 2) {
            return false;
        }
    }
}

/* ---- Walking ---- */

static void walk_along_walls(mover *m, slc_vec3 wanted) {
    course way;
    way.wanted = wanted;
    way.left = 1;
    way.has_levelled = false;
    way.walls.count = 0;
    follow_footing(m, &way);
    contact hit;
    for (uint32_t rounds = 0; go_to_wall(m, &way, &rounds, &hit);) {
        const bool may_step =
            m->stand.kind && m->step_height > 0 && v3_dot(hit.normal, m->up) > -m->min_cosine / 2;
        if (may_step && !is_too_tall(m, &hit) && step_up(m, &way, &hit)) {
            continue;
        }
        m->result->hit_wall = true;
        slc_mover_report(m, &hit, v3_scale(wanted, way.left));
        if (!planes_add(&way.walls, hit.normal, 0)) {
            return;
        }
    }
}

/* Follows the ground down, by a step and what a slope could fall over the way that it came. */
static void keep_to_ground(mover *m, slc_vec3 heading, float extra_drop) {
    const slc_vec3 start = m->at;
    const float ground_height = mover_height_of(m, m->stand.on.point);
    const float slope_drop = v3_length(heading) * m->steepest + m->skin;
    slc_mover_settle(m, m->step_height + slope_drop + extra_drop, heading, false);
    if (!m->stand.kind ||
        (ground_height - mover_height_of(m, m->stand.on.point) > m->step_height + slope_drop &&
         mover_height_of(m, v3_sub(start, m->at)) > slope_drop + extra_drop)) {
        m->at = start;
        m->stand.kind = FOOTING_NONE;
    }
}

void slc_mover_walk(mover *m, slc_vec3 way) {
    const float start_height = mover_height_of(m, m->at);
    float extra_drop = 0;
    if (m->stand.kind == FOOTING_WEDGE) {
        /* Upright walls would close a crease that rises. It goes up a side and slides back. */
        const slc_vec3 start = m->at;
        const footing stand = m->stand;
        slc_mover_slide(m, way);
        keep_to_ground(m, way, 2 * v3_length(way) / m->steepest);
        const slc_vec3 made = mover_level(m, v3_sub(m->at, start));
        if (v3_dot(made, way) > 0.5f * v3_dot(way, way)) {
            return;
        }
        const slc_vec3 slid = m->at;
        const footing slid_stand = m->stand;
        m->at = start;
        m->stand = stand;
        walk_along_walls(m, way);
        if (v3_dot(v3_sub(m->at, slid), way) <= 0) {
            m->at = slid;
            m->stand = slid_stand;
            return;
        }
    } else {
        walk_along_walls(m, way);
    }
    if (m->stand.kind) {
        extra_drop = max_f(mover_height_of(m, m->at) - start_height, 0);
        keep_to_ground(m, way, extra_drop);
    }
}

void slc_mover_slide(mover *m, slc_vec3 way) {
    plane_set touched;
    touched.count = 0;
    slc_vec3 motion = way;
    contact hit;
    for (float left = 1; left > 0;) {
        const float speed = v3_length(motion);
        if (speed == 0 || !slc_mover_sweep(m, v3_scale(motion, 1 / speed), left * speed, &hit) ||
            !planes_add(&touched, hit.normal, 0)) {
            return;
        }
        left -= hit.way / speed;
        motion = slc_planes_clip(&touched, way);
    }
}
