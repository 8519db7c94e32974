/* Sequential impulses, in substeps that share one set of contacts. Each point starts from the
 * impulses that it ended the last step with, which is what lets a tall stack stand. */
#include "game.h"

#include <stdlib.h>

#define SUBSTEPS 4
#define SUBSTEP_SECONDS (STEP_SECONDS / SUBSTEPS)

/* Overlap is pushed out by a damped spring, no faster than this. */
#define SPRING_HERTZ 60.0f
#define SPRING_DAMPING 8.0f
#define MAX_PUSH_SPEED 2.0f

/* The lever, in metres, with which the load on a point resists rolling. */
#define ROLLING_RESISTANCE 0.06f

/* One contact point, ready to be solved. The impulses act on b, and their opposites on a. */
typedef struct row {
    entity *a, *b;
    slc_contact_point *point;
    vec normal, arm_a, arm_b, surface_velocity;
    float distance, friction;
    float normal_mass, friction_mass;
    bool can_roll;
    float push;
    vec grip;
} row;

struct solver {
    row *rows;
    size_t count, capacity;
};

/* How one pass treats overlap. A rigid one has no rate and no give. */
typedef struct spring {
    float rate, give;
} spring;

solver *solver_create(void) {
    return calloc(1, sizeof(solver));
}

void solver_destroy(solver *s) {
    free(s->rows);
    free(s);
}

/* How much a unit impulse along `way` speeds up the point at the end of `arm`. */
static float give_at(entity *e, vec arm, vec way) {
    const vec lever = cross(arm, way);
    return e->inverse_mass + dot(lever, times(&e->inverse_inertia, lever));
}

static float mass_along(const row *r, vec way) {
    return 1 / (give_at(r->a, r->arm_a, way) + give_at(r->b, r->arm_b, way));
}

/* One mass serves for every way across the normal, so it is no more than the least of them. */
static float mass_across(const row *r) {
    const vec side =
        unit(across(fabsf(r->normal.x) < 0.5f ? (vec){1, 0, 0} : (vec){0, 1, 0}, r->normal));
    return 1 / (1 / mass_along(r, side) + 1 / mass_along(r, cross(r->normal, side)) -
                r->a->inverse_mass - r->b->inverse_mass);
}

static void add_row(solver *s, entity *a, entity *b, const slc_manifold *manifold,
                    slc_contact_point *point) {
    if (s->count == s->capacity) {
        s->capacity = 2 * s->capacity + 64;
        row *rows = realloc(s->rows, s->capacity * sizeof *rows);
        expect(rows, "there is memory for the solver");
        s->rows = rows;
    }
    vec normal = manifold->normal;
    /* A continuous body's point may be far from the other's, so each then has its own lever. */
    slc_position on_a = point->on_a, on_b = point->on_b;
    if (!a->is_continuous && !b->is_continuous) {
        on_a = on_b = moved_by(on_a, scale(between(on_a, on_b), 0.5f));
    }
    const float *last = point->warm_start; /* zero in a new point */
    row *r = &s->rows[s->count++];
    *r = (row){.a = a,
               .b = b,
               .point = point,
               .normal = normal,
               .arm_a = sub(between(a->position, on_a), a->centre),
               .arm_b = sub(between(b->position, on_b), b->centre),
               .surface_velocity = manifold->surface_velocity,
               .distance = point->distance,
               .friction = manifold->friction,
               .can_roll = manifold->point_count < 3,
               .push = last[0],
               .grip = across((vec){last[1], last[2], last[3]}, normal)};
    r->normal_mass = mass_along(r, normal);
    r->friction_mass = mass_across(r);
}

static void gather_rows(solver *s, entity *entities, slc_contact_list contacts) {
    s->count = 0;
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        entity *a = &entities[contact->user_data_a], *b = &entities[contact->user_data_b];
        for (uint32_t m = 0; m < contact->manifold_count; m++) {
            const slc_manifold *manifold = &contact->manifolds[m];
            if (manifold->response != SLC_RESPONSE_BLOCK) {
                continue;
            }
            for (uint32_t p = 0; p < manifold->point_count; p++) {
                add_row(s, a, b, manifold, &manifold->points[p]);
            }
        }
    }
}

static void keep_impulses(const row *r) {
    float *next = r->point->warm_start;
    next[0] = r->push;
    next[1] = r->grip.x;
    next[2] = r->grip.y;
    next[3] = r->grip.z;
}

static inline void apply(const row *r, vec impulse) {
    entity *a = r->a, *b = r->b;
    a->velocity = sub(a->velocity, scale(impulse, a->inverse_mass));
    a->spin = sub(a->spin, times(&a->inverse_inertia, cross(r->arm_a, impulse)));
    b->velocity = add(b->velocity, scale(impulse, b->inverse_mass));
    b->spin = add(b->spin, times(&b->inverse_inertia, cross(r->arm_b, impulse)));
}

/* Of b's side of the point against a's. */
static inline vec relative(const row *r, vec linear_a, vec angular_a, vec linear_b, vec angular_b) {
    return sub(add(linear_b, cross(angular_b, r->arm_b)),
               add(linear_a, cross(angular_a, r->arm_a)));
}

static inline vec relative_velocity(const row *r) {
    return relative(r, r->a->velocity, r->a->spin, r->b->velocity, r->b->spin);
}

static void solve_push(row *r, spring soft) {
    vec moved = relative(r, r->a->moved, r->a->turned, r->b->moved, r->b->turned);
    float distance = r->distance + dot(moved, r->normal);
    float speed = dot(relative_velocity(r), r->normal);
    float change;
    if (distance > 0) { /* they may close the gap, and no more */
        change = -r->normal_mass * (speed + distance / SUBSTEP_SECONDS);
    } else {
        float wanted = -distance * soft.rate;
        wanted = wanted < MAX_PUSH_SPEED ? wanted : MAX_PUSH_SPEED;
        change = (1 - soft.give) * r->normal_mass * (wanted - speed) - soft.give * r->push;
    }
    change = change > -r->push ? change : -r->push;
    r->push += change;
    apply(r, scale(r->normal, change));
}

static void solve_grip(row *r) {
    vec slip = across(add(relative_velocity(r), r->surface_velocity), r->normal);
    vec grip = shorten(sub(r->grip, scale(slip, r->friction_mass)), r->friction * r->push);
    apply(r, sub(grip, r->grip));
    r->grip = grip;
}

static void resist_rolling(const row *r) {
    tensor *of_a = &r->a->inverse_inertia, *of_b = &r->b->inverse_inertia;
    const vec spin = sub(r->a->spin, r->b->spin);
    const float give = dot(spin, add(times(of_a, spin), times(of_b, spin)));
    if (r->can_roll && give > 0) {
        const vec torque =
            shorten(scale(spin, dot(spin, spin) / give), ROLLING_RESISTANCE * r->push);
        r->a->spin = sub(r->a->spin, times(of_a, torque));
        r->b->spin = add(r->b->spin, times(of_b, torque));
    }
}

static spring contact_spring(void) {
    float omega = 6.2831853f * SPRING_HERTZ;
    float drag = 2 * SPRING_DAMPING + SUBSTEP_SECONDS * omega;
    return (spring){omega / drag, 1 / (1 + SUBSTEP_SECONDS * omega * drag)};
}

static void substep(solver *s, entity *entities, uint32_t count) {
    for (entity *e = entities; e < entities + count; e++) {
        e->velocity.y -= e->inverse_mass > 0 ? GRAVITY * SUBSTEP_SECONDS : 0;
    }
    for (size_t i = 0; i < s->count; i++) {
        const row *r = &s->rows[i];
        apply(r, add(scale(r->normal, r->push), r->grip));
    }
    for (size_t i = 0; i < s->count; i++) {
        resist_rolling(&s->rows[i]);
        solve_push(&s->rows[i], contact_spring());
    }
    for (entity *e = entities; e < entities + count; e++) {
        e->moved = add(e->moved, scale(e->velocity, SUBSTEP_SECONDS));
        e->turned = add(e->turned, scale(e->spin, SUBSTEP_SECONDS));
    }
    /* A rigid pass takes back the speed that the springs gave, so nothing pops out of an overlap.
     */
    for (size_t i = 0; i < s->count; i++) {
        solve_push(&s->rows[i], (spring){0});
        solve_grip(&s->rows[i]);
    }
}

void solver_step(solver *s, entity *entities, uint32_t count, slc_contact_list contacts) {
    for (entity *e = entities; e < entities + count; e++) {
        e->centre = rotated(e->rotation, e->own_centre);
        e->inverse_inertia = turned_tensor(e->own_inverse_inertia, e->rotation);
    }
    gather_rows(s, entities, contacts);
    for (int i = 0; i < SUBSTEPS; i++) {
        substep(s, entities, count);
    }
    for (size_t i = 0; i < s->count; i++) {
        keep_impulses(&s->rows[i]);
    }
    for (entity *e = entities; e < entities + count; e++) {
        e->rotation = turn(e->rotation, e->turned);
        const vec swing = sub(e->centre, rotated(e->rotation, e->own_centre));
        e->position = moved_by(e->position, add(e->moved, swing));
        e->moved = e->turned = (vec){0};
    }
}
