#include "tests/engine/character/levels.h"

#define HALF_WIDTH 8.0f
#define ROOF 9.0f

static slc_quat random_yaw(rng *random) {
    const float degrees =
        rng_below(random, 2) ? 90 * (float)rng_below(random, 4) : rng_float(random, 0, 360);
    return turn_about(v3(0, 1, 0), degrees * DEGREES);
}

/* Half of all things are on a grid, so that their faces and edges line up. */
static slc_vec3 random_spot(rng *random, float height) {
    const slc_vec3 spot = rng_vector(random, -HALF_WIDTH, HALF_WIDTH);
    return rng_below(random, 2) ? v3(spot.x, height, spot.z)
                                : v3(floorf(spot.x), height, floorf(spot.z));
}

static void add_random_bricks(level *place, rng *random, const brick *bricks, uint32_t count) {
    const slc_vec3 spot = random_spot(random, 0);
    const slc_pose pose = pose_within(&place->frame, spot, random_yaw(random));
    add_bricks(place->world, (build_kind)rng_below(random, BUILD_COUNT), bricks, count, pose);
}

static void add_placed(level *place, slc_shape *shape, slc_vec3 at, slc_quat rotation) {
    const slc_pose pose = pose_within(&place->frame, at, rotation);
    add_shaped(place->world,
               (slc_body_desc){shape, pose.position, pose.rotation, .motion = SLC_MOTION_STATIC});
}

static void add_terrain(level *place, rng *random) {
    enum {
        MOST_SAMPLES = 101
    };
    static float heights[MOST_SAMPLES * MOST_SAMPLES];
    /* The finest has more triangles near a character than its list holds. */
    const uint32_t samples = rng_below(random, 8) ? 21 : MOST_SAMPLES;
    const float spacing = 20 / (float)(samples - 1), roughness = rng_float(random, 0, 1.2f);
    for (uint32_t i = 0; i < samples * samples; i++) {
        heights[i] = -rng_float(random, 0, roughness * spacing);
    }
    terrain ground = terrain_of(
        &(slc_height_field_desc){heights, samples, samples, spacing, .spacing_z = spacing});
    slc_shape *form = ground.forms[rng_below(random, 2)];
    slc_shape_retain(form);
    add_placed(place, form, v3(-10, 0, -10), (slc_quat){0});
    terrain_free(&ground);
}

static void add_floor(level *place, rng *random) {
    const uint32_t kind = rng_below(random, 5);
    if (kind == 0) {
        slc_shape *plane = NULL;
        assert_ok(slc_shape_create_plane(&(slc_plane_desc){0}, &plane));
        add_placed(place, plane, v3_splat(0), (slc_quat){0});
    } else if (kind <= 2) {
        add_terrain(place, random);
    } else {
        brick tiles[100];
        for (uint32_t i = 0; i < 100; i++) {
            const slc_vec3 low = v3((float)(i % 10) * 2 - 10, -1, floorf((float)i / 10) * 2 - 10);
            const float error = kind == 3 ? 0 : rng_float(random, -0.003f, 0.003f);
            tiles[i] = brick_between(low, v3_add(low, v3(2, 1 + error, 2)));
        }
        add_bricks(place->world, (build_kind)rng_below(random, BUILD_COUNT), tiles, 100,
                   place->frame);
    }
}

static void add_fence(level *place, rng *random) {
    const float w = HALF_WIDTH, out = w + 0.01f;
    const brick sides[5] = {brick_between(v3(w, -3, -out), v3(out, ROOF, out)),
                            brick_between(v3(-out, -3, -out), v3(-w, ROOF, out)),
                            brick_between(v3(-out, -3, w), v3(out, ROOF, out)),
                            brick_between(v3(-out, -3, -out), v3(out, ROOF, -w)),
                            brick_between(v3(-out, ROOF, -out), v3(out, ROOF + 0.01f, out))};
    add_bricks(place->world, (build_kind)rng_below(random, BUILD_COUNT), sides, 5, place->frame);
    place->yard = (aabb){{-w, -1.2f, -w}, {w, ROOF, w}};
    place->is_sealed = true;
}

static void add_stairs(level *place, rng *random) {
    const float rise = rng_float(random, 0.1f, 0.35f), run = rng_float(random, 0.15f, 0.6f);
    const bool is_open = rng_below(random, 3) == 0;
    brick steps[8];
    for (uint32_t i = 0; i < 8; i++) {
        const float x = (float)i * run, y = (float)(i + 1) * rise;
        steps[i] = brick_between(v3(x, is_open ? y - 0.04f : -1, -1), v3(x + run, y, 1));
    }
    add_random_bricks(place, random, steps, 8);
}

static slc_shape *random_rock(rng *random, slc_vec3 size) {
    const uint32_t kind = rng_below(random, CONVEX_KINDS + 3);
    slc_shape *rock = NULL;
    if (kind == CONVEX_KINDS) {
        assert_ok(
            slc_shape_create_cylinder(&(slc_cylinder_desc){size.x, .half_height = size.y}, &rock));
    } else if (kind == CONVEX_KINDS + 1) {
        assert_ok(slc_shape_create_cone(&(slc_cone_desc){size.x, .half_height = size.y}, &rock));
    } else if (kind == CONVEX_KINDS + 2) {
        const slc_compound_child parts[2] = {{sphere_of(1), .position.x = 0.7f},
                                             {box_of(0.5f, 1, 0.5f), .position.x = -0.5f}};
        slc_shape *pair = new_compound(parts, 2);
        assert_ok(slc_shape_create_scaled(&(slc_scaled_desc){pair, .scale = size}, &rock));
        slc_shape_release(pair);
    } else {
        rock = convex_of(kind, size.x, random);
    }
    return rock;
}

static void add_prop(level *place, rng *random) {
    brick box = {.half_size = rng_vector(random, 0.05f, 1.3f)};
    const uint32_t kind = rng_below(random, 8);
    if (kind == 0) {
        add_stairs(place, random);
    } else if (kind == 1) {
        slc_shape *rock = random_rock(random, box.half_size);
        const slc_vec3 spot = random_spot(random, box.half_size.y / 2);
        add_placed(place, rock, spot, rng_rotation(random));
    } else {
        if (kind == 2) {
            box.rotation = rng_rotation(random);
        } else if (kind == 3) {
            box = ramp_of(rng_float(random, 10, 80) * DEGREES, 3);
            box.half_size.z = 1;
        } else if (kind == 4) {
            box.half_size = v3(2, 1.5f, 0.005f);
        } else if (kind == 5) {
            box.centre.y = box.half_size.y + rng_float(random, 0.7f, 2.2f);
        } else {
            box.centre.y = rng_float(random, 0, 0.6f) - box.half_size.y;
        }
        add_random_bricks(place, random, &box, 1);
    }
}

static void add_platform(level *place, rng *random) {
    platform *added = &place->platforms[place->platform_count++];
    added->centre = random_spot(random, 0.2f);
    added->swing = rng_vector(random, -1, 1);
    added->turn_rate = rng_below(random, 2) ? rng_float(random, -0.03f, 0.03f) : 0;
    added->body = add_shaped(
        place->world, (slc_body_desc){box_of(1.5f, 0.15f, 1.2f), .motion = SLC_MOTION_KINEMATIC});
}

level level_create(rng *random) {
    level place = {.world = new_world((slc_world_desc){0})};
    if (rng_below(random, 3) == 0) {
        place.frame.rotation = rng_rotation(random);
    }
    if (rng_below(random, 4) == 0) {
        place.frame.position = place_at(rng_vector(random, -300, 300));
    }
    add_floor(&place, random);
    add_fence(&place, random);
    for (uint32_t props = 10 + rng_below(random, 40); props > 0; props--) {
        add_prop(&place, random);
    }
    for (uint32_t left = rng_below(random, LEVEL_PLATFORMS + 1); left > 0; left--) {
        add_platform(&place, random);
    }
    level_animate(&place, 0);
    assert_ok(slc_world_commit(place.world));
    return place;
}

void level_animate(const level *place, uint32_t frame) {
    for (const platform *it = place->platforms; it < place->platforms + place->platform_count;
         it++) {
        const slc_pose pose = pose_within(
            &place->frame, v3_add_scaled(it->centre, it->swing, sinf((float)frame / 40)),
            turn_about(v3(0, 1, 0), it->turn_rate * (float)frame));
        assert_ok(slc_body_set_pose(place->world, it->body, &pose));
    }
}
