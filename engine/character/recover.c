/* Takes a character out of what it overlaps. Each obstacle in the way adds a plane, and the way out
 * is the shortest that they all allow. It is swept, so a push never takes it through a wall. */
#include "engine/character/mover.h"
#include "engine/character/planes.h"

/* A narrow wedge has a way out that is far longer than the overlap is deep. Beyond this many times,
 * it would be a jump. */
#define LONGEST_ESCAPE 8.0f

/* Leaves the mover where it was if there is none. */
static bool find_way_out(mover *m, contact met) {
    const slc_vec3 start = m->at;
    const float longest = LONGEST_ESCAPE * -met.gap + m->skin;
    plane_set planes;
    planes.count = 0;
    for (;;) {
        const float least = v3_dot(met.normal, v3_sub(m->at, start)) - met.gap;
        m->at = start;
        slc_vec3 way;
        if (!planes_add(&planes, met.normal, least) ||
            !slc_planes_project(&planes, v3_splat(0), 1e-6f * longest, &way)) {
            return false;
        }
        const float length = v3_length(way);
        if (length > longest || length == 0) {
            return false;
        }
        const bool blocked = slc_mover_sweep(m, v3_scale(way, 1 / length), length, &met) &&
                             -v3_dot(met.normal, v3_sub(v3_add(start, way), m->at)) > m->slop / 2;
        if (!blocked && !slc_mover_find_deepest(m, -m->slop / 2, &met)) {
            return true;
        }
    }
}

/* Sunk deep across a seam, each of two tiles pushes it into the other. Both let go of it above. */
static bool climb_out(mover *m) {
    const slc_vec3 start = m->at;
    contact met;
    for (uint32_t round = 0; round < 16; round++) {
        if (slc_mover_sweep(m, m->up, m->reach / 8, &met)) {
            break;
        }
        if (!slc_mover_find_deepest(m, -m->slop, &met) ||
            (mover_can_stand_on(m, met.normal) && find_way_out(m, met))) {
            return true;
        }
    }
    m->at = start;
    return false;
}

void slc_mover_recover(mover *m) {
    contact deepest;
    if (!slc_mover_find_deepest(m, -m->slop, &deepest)) {
        return;
    }
    slc_mover_report(m, &deepest, v3_scale(deepest.normal, deepest.gap));
    if (find_way_out(m, deepest)) {
        return;
    }
    /* There may be room for the shape, though not for its skin. */
    const float skin = m->skin;
    m->skin = 2 * m->slop;
    const bool has_room =
        !slc_mover_find_deepest(m, -m->slop, &deepest) || find_way_out(m, deepest);
    m->skin = skin;
    const bool is_buried = -deepest.gap > m->reach / 8;
    m->result->crushed = !has_room && !(is_buried && climb_out(m));
}

void slc_mover_restore_skin(mover *m) {
    contact deepest;
    if (slc_mover_find_deepest(m, -m->slop / 2, &deepest) && deepest.gap > -4 * m->slop) {
        find_way_out(m, deepest);
    }
}
