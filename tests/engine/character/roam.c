/* The random walk, and what must hold in each frame of it. */
#include "tests/engine/character/levels.h"

typedef struct roamer {
    const level *place;
    walker hero;
    figure_kind figure;
    slc_vec3 up;
    uint32_t seed;
    uint32_t frame, frames_aloft, frames_idle;

    /* Of this frame. */
    slc_character_desc before;
    slc_vec3 wanted, moved; /* in the level's frame */
    bool near_platform, in_the_open;
} roamer;

#define REQUIRE(it, condition, what)                                                               \
    cr_assert(condition, "%s: seed %u, frame %u, figure %u", what, (it)->seed, (it)->frame,        \
              (it)->figure)

static slc_vec3 in_level(const level *place, slc_vec3 vector) {
    const basis axes = basis_from_quat(place->frame.rotation);
    return basis_unrotate(&axes, vector);
}

static slc_vec3 spot_of(const roamer *it) {
    return in_level(it->place, position_offset(it->place->frame.position, it->hero.desc.position));
}

static bool overlaps(const roamer *it, const slc_query_filter *filter) {
    const slc_character_desc *desc = &it->hero.desc;
    const slc_query query = {
        SLC_QUERY_OVERLAP,          SLC_QUERY_MODE_ANY,   filter,
        .position = desc->position, .shape = desc->shape, .rotation = desc->rotation};
    slc_query_result found = {0};
    assert_ok(slc_world_query(it->hero.world, &query, &found));
    return found.blocked;
}

/* High up and clear of everything, so outside any closed mesh too. */
static void spawn(roamer *it, rng *random) {
    const aabb yard = it->place->yard;
    do {
        const slc_vec3 share = rng_vector(random, 0.1f, 0.9f);
        slc_vec3 spot = v3_add(yard.min, v3_mul(bounds_size(yard), share));
        spot.y = yard.max.y - 1;
        it->hero.desc.position = pose_within(&it->place->frame, spot, (slc_quat){0}).position;
    } while (overlaps(it, NULL));
    it->hero.desc.was_grounded = it->hero.last.crushed = false;
    it->hero.rise = 0;
    it->frames_aloft = it->frames_idle = 0;
}

static bool note_nearby(const slc_query_candidate *candidate, void *context) {
    roamer *it = context;
    it->near_platform |= candidate->motion != SLC_MOTION_STATIC;
    it->in_the_open &= v3_dot(candidate->hit->normal, it->up) > 0.999f;
    return true;
}

/* Whether a platform could reach it this frame, and whether all else that it could is level. */
static void look_around(roamer *it) {
    const slc_character_desc *desc = &it->hero.desc;
    const slc_query query = {SLC_QUERY_COLLIDE, .position = desc->position, .shape = desc->shape,
                             .rotation = desc->rotation,
                             .max_distance = 0.05f + 1.5f * v3_length(it->wanted)};
    it->near_platform = desc->was_grounded && !v3_is_zero(it->hero.last.carried);
    it->in_the_open = desc->was_grounded;
    for (uint32_t i = 0; i < it->place->platform_count; i++) {
        it->near_platform |= it->place->platforms[i].body.id == desc->ground.id;
    }
    assert_ok(slc_world_query(it->hero.world, &query,
                              &(slc_query_result){.visit = note_nearby, .context = it}));
}

static void check_never_through(const roamer *it) {
    const slc_vec3 spot = spot_of(it);
    REQUIRE(it, !it->place->is_sealed || bounds_overlap(it->place->yard, (aabb){spot, spot}),
            "it left the yard");
    /* A longer way may have gone round a corner. */
    const slc_vec3 way = position_offset(it->before.position, it->hero.desc.position);
    if (v3_length(way) > 0 && v3_length(way) < 0.7f) {
        const slc_query ray = {.filter = &(slc_query_filter){.skip = SLC_SKIP_MOVING},
                               .position = it->before.position,
                               .direction = way,
                               .length = v3_length(way)};
        slc_query_result found = {0};
        assert_ok(slc_world_query(it->hero.world, &ray, &found));
        REQUIRE(it, !found.blocked, "it went through something");
    }
}

static void check_never_sunk(const roamer *it) {
    REQUIRE(it, !it->hero.last.crushed || it->near_platform, "it was crushed by nothing");
    const slc_query_filter only_static = {.skip = SLC_SKIP_MOVING};
    if (it->place->is_sealed) {
        REQUIRE(it, !overlaps(it, it->hero.last.crushed ? &only_static : NULL), "it is sunk");
        return;
    }
    /* A level with open meshes can be entered from behind, where only the front counts. */
    const slc_character_desc *desc = &it->hero.desc;
    const slc_query query = {SLC_QUERY_COLLIDE, SLC_QUERY_MODE_CLOSEST, .position = desc->position,
                             .shape = desc->shape, .rotation = desc->rotation};
    slc_query_result found = {0};
    assert_ok(slc_world_query(it->hero.world, &query, &found));
    REQUIRE(it, !found.blocked, "it is sunk");
}

static void check_on_the_ground(roamer *it, roam_counts *counts) {
    const slc_vec3 level_way = v3(it->moved.x, 0, it->moved.z);
    const float asked = v3_length(it->wanted);
    if (asked == 0 && it->frames_idle++ > 0) {
        counts->idle++;
        REQUIRE(it, v3_is_zero(it->moved), "it moved with no input");
        REQUIRE(it, it->hero.last.grounded, "it lost its footing with no input");
    }
    if (asked > 0 && it->in_the_open) {
        counts->free++;
        REQUIRE(it, !it->hero.last.hit_wall || asked > 0.2f, "it met a wall in the open");
        REQUIRE(it,
                asked > 0.2f || !it->hero.last.grounded ||
                    v3_dot(level_way, it->wanted) > asked * (asked - 1e-3f),
                "it was slowed in the open");
    }
}

/* It is stuck if it has nothing to stand on and cannot fall either. */
static void check_never_stuck(roamer *it) {
    const bool hangs = !it->hero.last.grounded && !it->near_platform && it->hero.rise < -1 &&
                       v3_is_zero(it->wanted) && it->moved.y > -1e-4f;
    it->frames_aloft = hangs ? it->frames_aloft + 1 : 0;
    REQUIRE(it, it->frames_aloft < 3, "it hangs in the air");
}

/* Wherever it has come to stand, some way is open: by foot, or out of a pit by jumping. */
static void check_can_leave(const roamer *it) {
    float farthest = 0;
    for (uint32_t attempt = 0; attempt < 33 && farthest < 0.02f; attempt++) {
        walker trial = it->hero;
        const float angle = (float)attempt * 11.25f * DEGREES, speed = attempt < 32 ? 3 : 0;
        trial.rise = attempt < 32 ? 0 : 5;
        const slc_vec3 velocity = v3(speed * cosf(angle), 0, speed * sinf(angle));
        farthest = v3_length(walker_step(&trial, rotated(it->place->frame.rotation, velocity)));
    }
    REQUIRE(it, farthest >= 0.02f, "it is stuck");
}

static slc_vec3 random_velocity(rng *random) {
    static const float speeds[] = {0, 0, 0.02f, 1, 3, 3, 6, 6, 12, 70};
    const float speed = speeds[rng_below(random, SLC_COUNT_OF(speeds))];
    const float degrees =
        rng_below(random, 4) ? rng_float(random, 0, 360) : 45 * (float)rng_below(random, 8);
    return v3(speed * cosf(degrees * DEGREES), 0, speed * sinf(degrees * DEGREES));
}

static void take_frame(roamer *it, slc_vec3 velocity, roam_counts *counts) {
    walker *hero = &it->hero;
    level_animate(it->place, it->frame);
    it->wanted = v3_scale(velocity, FRAME_SECONDS);
    it->before = hero->desc;
    look_around(it);
    const bool walks = hero->desc.was_grounded && hero->rise <= 0 && !it->near_platform;
    it->moved =
        in_level(it->place, walker_step(hero, rotated(it->place->frame.rotation, velocity)));

    check_never_through(it);
    check_never_sunk(it);
    check_never_stuck(it);
    if (!walks || !v3_is_zero(velocity)) {
        it->frames_idle = 0;
    }
    if (walks) {
        check_on_the_ground(it, counts);
    }
    if (walks && hero->last.hit_wall && v3_length(it->moved) < 1e-4f &&
        counts->blocked++ % 8 == 0) {
        check_can_leave(it);
    }
    counts->grounded += hero->last.grounded;
    counts->carried += !v3_is_zero(hero->last.carried);
    counts->sliding += hero->last.sliding;
    counts->crushed += hero->last.crushed;
}

/* No host's usual figure: it leans or lies, and may be pointed or lopsided. */
static void make_odd(walker *hero, rng *random) {
    slc_shape *shape = NULL, *ball = sphere_of(0.4f);
    const uint32_t kind = rng_below(random, 6);
    if (kind == 0) {
        assert_ok(slc_shape_create_cone(&(slc_cone_desc){0.5f, .half_height = 0.8f}, &shape));
    } else if (kind == 1) {
        assert_ok(slc_shape_create_tapered_capsule(
            &(slc_tapered_capsule_desc){0.45f, 0.35f, .half_height = 0.5f}, &shape));
    } else if (kind == 2) {
        assert_ok(slc_shape_create_scaled(&(slc_scaled_desc){ball, .scale = {1, 2, 1.3f}}, &shape));
    } else {
        shape = kind == 3 ? box_of(0.4f, 0.6f, 0.5f) : capsule_of(0.4f, 0.5f);
    }
    if (kind > 2 || rng_below(random, 2)) {
        const slc_quat lean =
            kind == 4 ? turn_about(v3(1, 0, 0), 90 * DEGREES) : rng_rotation(random);
        hero->desc.rotation = quat_multiply(hero->desc.rotation, lean);
    }
    slc_shape_release(ball);
    slc_shape_release(hero->shape);
    hero->desc.shape = hero->shape = shape;
}

void roam(const level *place, uint32_t seed, uint32_t frames, roam_counts *counts) {
    roamer it = {.place = place, .up = rotated(place->frame.rotation, v3(0, 1, 0))};
    it.seed = seed;
    rng *random = &(rng){~(uint64_t)seed};
    it.figure =
        rng_below(random, 2) ? FIGURE_CAPSULE : (figure_kind)rng_below(random, FIGURE_COUNT);
    it.hero = walker_create(place->world, it.figure, v3_splat(0));
    it.hero.desc.up = it.up;
    it.hero.desc.rotation = place->frame.rotation;
    it.hero.desc.step_height =
        rng_below(random, 8) ? rng_float(random, 0.1f, 0.5f) : SLC_EXACTLY_ZERO;
    it.hero.desc.max_slope = rng_float(random, 25, 65) * DEGREES;
    if (seed % 6 == 5) {
        it.figure = FIGURE_COUNT;
        make_odd(&it.hero, random);
    }
    spawn(&it, random);
    slc_vec3 velocity = {0};
    for (it.frame = 0; it.frame < frames; it.frame++) {
        if (rng_below(random, 25) == 0) {
            velocity = random_velocity(random);
        }
        if (it.hero.last.grounded && rng_below(random, 90) == 0) {
            it.hero.rise = rng_float(random, 1, 9);
        }
        take_frame(&it, velocity, counts);
        /* A game would end a life that is crushed, or that falls off the level. */
        if (it.hero.last.crushed || spot_of(&it).y < place->yard.min.y) {
            spawn(&it, random);
        }
    }
    walker_destroy(&it.hero);
}
