/* Motion along `up`, and what a character can stand on. */
#include "engine/character/mover.h"
#include "engine/character/planes.h"
#include "geometry/core/precise.h"

/* ---- Steps ----
 * A round foot touches the rim of a step as it would a steep slope. What tells them apart lies on
 * either side: a step has ground just beyond it, and ground no more than a step below that. Rays
 * look for both, first right by the rim and then as far off as a steep riser could reach. */

#define PROBE_COUNT 4u

static float probe_distance(const mover *m, uint32_t probe) {
    static const float shares[PROBE_COUNT] = {0, 0.25f, 0.5f, 1};
    return m->skin / 4 + shares[probe] * m->step_height / max_f(m->steepest, 1);
}

static bool finds_ground(mover *m, slc_vec3 origin, float depth, contact *ground) {
    return slc_mover_cast_ray(m, origin, v3_negate(m->up), depth, ground) && ground->is_on_face &&
           mover_can_stand_on(m, ground->normal);
}

static bool find_tread(mover *m, const contact *rim, slc_vec3 outward, uint32_t probes,
                       contact *tread) {
    for (uint32_t probe = 0; probe < probes; probe++) {
        const float distance = probe_distance(m, probe);
        const float rise = probe == 0 ? distance * (1 + m->steepest) : m->step_height + m->skin;
        const slc_vec3 above = v3_add_scaled(rim->point, m->up, rise);
        /* Ground that goes on under a steep mesh is no tread. */
        if (slc_mover_cast_ray(m, v3_add_scaled(above, outward, m->slop), v3_negate(outward),
                               distance + m->slop, tread)) {
            continue;
        }
        if (finds_ground(m, v3_add_scaled(above, outward, -distance), rise + m->step_height,
                         tread)) {
            return true;
        }
    }
    return false;
}

static bool has_ground_below(mover *m, const contact *rim, slc_vec3 outward, float top) {
    const float depth = m->step_height + 2 * m->slop - (top - mover_height_of(m, rim->point));
    for (uint32_t probe = 0; probe < PROBE_COUNT && depth > 0; probe++) {
        contact ground;
        if (finds_ground(m, v3_add_scaled(rim->point, outward, probe_distance(m, probe)), depth,
                         &ground)) {
            return true;
        }
    }
    return false;
}

/* If it is, the contact takes what the host should see from the tread. */
static bool is_step(mover *m, contact *rim, slc_vec3 heading) {
    const slc_vec3 outward = unit_vector(mover_level(m, rim->normal));
    contact tread = *rim;
    if (m->step_height == 0 || v3_dot(rim->normal, m->up) <= 0 ||
        (!mover_can_stand_on(m, rim->face) && !find_tread(m, rim, outward, PROBE_COUNT, &tread))) {
        return false;
    }
    const float rim_height = mover_height_of(m, rim->point);
    const float top = max_f(rim_height, mover_height_of(m, tread.point));
    const float over_foot = top - mover_foot_height(m);
    /* A flat foot is then as good as on top. Open stairs may have nothing below to find. */
    const bool is_underfoot = over_foot <= m->skin + m->slop;
    const bool is_climbing = v3_dot(heading, outward) < 0 && over_foot <= m->step_height;
    if (!is_underfoot && !is_climbing && !has_ground_below(m, rim, outward, top)) {
        return false;
    }
    tread.point = v3_add_scaled(rim->point, m->up, top - rim_height);
    tread.normal = rim->normal;
    tread.is_on_face = false;
    *rim = tread;
    return true;
}

/* On an edge, the triangle that was touched may be the riser. */
static void name_the_tread(mover *m, contact *on) {
    contact tread;
    if (find_tread(m, on, unit_vector(mover_level(m, on->normal)), 1, &tread)) {
        tread.point = on->point;
        tread.normal = on->normal;
        tread.is_on_face = false;
        *on = tread;
    } else {
        on->face = on->normal;
    }
}

/* ---- Sliding down and up ---- */

/* A motion along `up` or against it, as the things that it has met deflect it. */
typedef struct vertical_slide {
    slc_vec3 wanted; /* unit */
    slc_vec3 motion;
    float left; /* of the length that was asked for */
    plane_set touched;
} vertical_slide;

static void slide_begin(vertical_slide *slide, slc_vec3 wanted, float length) {
    slide->wanted = slide->motion = wanted;
    slide->left = length;
    slide->touched.count = 0;
}

static bool slide_to_next(mover *m, vertical_slide *slide, contact *hit) {
    const float speed = v3_length(slide->motion);
    if (!slc_mover_sweep(m, v3_scale(slide->motion, 1 / speed), slide->left * speed, hit)) {
        return false;
    }
    slide->left = max_f(slide->left - hit->way / speed, 0);
    /* What it still touches, it will meet again at once. */
    if (hit->way > 4 * m->slop) {
        slide->touched.count = 0;
    }
    return true;
}

/* False if what it touches holds it as ground would. `support` is then their push, as a normal. */
static bool slide_past(const mover *m, vertical_slide *slide, const contact *hit,
                       slc_vec3 *support) {
    slide->motion = planes_add(&slide->touched, hit->normal, 0)
                        ? slc_planes_clip(&slide->touched, slide->wanted)
                        : v3_splat(0);
    *support = v3_sub(slide->motion, slide->wanted);
    return v3_length(*support) < m->min_cosine;
}

#define MAX_SLIDES (2 * PLANE_CAPACITY)

void slc_mover_settle(mover *m, float drop, slc_vec3 heading, bool is_fall) {
    vertical_slide slide;
    slide_begin(&slide, v3_negate(m->up), drop);
    contact *hit = &m->stand.on;
    m->stand.kind = FOOTING_NONE;
    for (uint32_t round = 0; round < MAX_SLIDES && slide_to_next(m, &slide, hit); round++) {
        if (is_fall) {
            slc_mover_report(m, hit, v3_scale(slide.wanted, slide.left));
        }
        slc_vec3 support;
        if (mover_can_stand_on(m, hit->normal)) {
            m->stand.kind = FOOTING_GROUND;
            if (!mover_can_stand_on(m, hit->face)) {
                name_the_tread(m, hit);
            }
        } else if (is_step(m, hit, heading)) {
            m->stand.kind = FOOTING_RIM;
        } else if (!slide_past(m, &slide, hit, &support)) {
            m->stand.kind = FOOTING_WEDGE;
            hit->face = unit_vector(support);
            hit->is_on_face = false;
        } else {
            m->result->sliding |= is_fall;
            continue;
        }
        return;
    }
}

void slc_mover_rise(mover *m, float height) {
    vertical_slide slide;
    slide_begin(&slide, m->up, height);
    contact hit;
    for (uint32_t round = 0; round < MAX_SLIDES && slide_to_next(m, &slide, &hit); round++) {
        slc_mover_report(m, &hit, v3_scale(slide.wanted, slide.left));
        slc_vec3 support;
        if (!slide_past(m, &slide, &hit, &support)) {
            m->result->hit_ceiling = true;
            return;
        }
    }
}
