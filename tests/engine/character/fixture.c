#include "tests/engine/character/fixture.h"

#include <stdlib.h>

static slc_shape *hull_of(const slc_vec3 *points, uint32_t count) {
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = count}, &shape));
    return shape;
}

static slc_shape *figure_of(figure_kind kind) {
    if (kind == FIGURE_PRISM) {
        slc_vec3 points[16];
        for (uint32_t i = 0; i < 16; i++) {
            const float angle = (float)(i >> 1) * 45 * DEGREES;
            points[i] = v3(0.4f * cosf(angle), i & 1 ? 0.9f : -0.9f, 0.4f * sinf(angle));
        }
        return hull_of(points, 16);
    }
    if (kind == FIGURE_CYLINDER) {
        slc_shape *shape = NULL;
        assert_ok(
            slc_shape_create_cylinder(&(slc_cylinder_desc){0.4f, .half_height = 0.9f}, &shape));
        return shape;
    }
    if (kind == FIGURE_BOX) {
        return box_of(0.4f, 0.9f, 0.4f);
    }
    return kind == FIGURE_BALL ? sphere_of(0.4f) : capsule_of(0.4f, 0.5f);
}

walker walker_create(slc_world *world, figure_kind kind, slc_vec3 feet) {
    walker hero = {world, figure_of(kind), .half_height = kind == FIGURE_BALL ? 0.4f : 0.9f};
    hero.desc = (slc_character_desc){
        .shape = hero.shape,
        .position = place_at(v3(feet.x, feet.y + hero.half_height + SKIN, feet.z)),
        .step_height = 0.3f};
    return hero;
}

void walker_destroy(walker *hero) {
    slc_shape_release(hero->shape);
    slc_world_destroy(hero->world);
}

slc_vec3 walker_step(walker *hero, slc_vec3 velocity) {
    const slc_position before = hero->desc.position;
    const slc_vec3 up = v3_is_zero(hero->desc.up) ? v3(0, 1, 0) : hero->desc.up;
    hero->rise -= GRAVITY * FRAME_SECONDS;
    hero->desc.displacement = v3_scale(v3_add_scaled(velocity, up, hero->rise), FRAME_SECONDS);
    assert_ok(slc_character_move(hero->world, &hero->desc, &hero->last));
    slc_character_continue(&hero->desc, &hero->last);
    if (hero->last.grounded || hero->last.hit_ceiling) {
        hero->rise = 0;
    }
    return position_offset(before, hero->desc.position);
}

void walker_run(walker *hero, slc_vec3 velocity, uint32_t frames) {
    for (uint32_t frame = 0; frame < frames; frame++) {
        walker_step(hero, velocity);
    }
}

slc_vec3 walker_feet(const walker *hero) {
    return position_offset(place_at(v3(0, hero->half_height + SKIN, 0)), hero->desc.position);
}

/* ---- Scenery ---- */

static slc_vec3 brick_corner(const brick *box, uint32_t corner) {
    return v3_add(box->centre, rotated(box->rotation, box_corner(box->half_size, corner)));
}

static slc_shape *mesh_of_bricks(const brick *bricks, uint32_t count) {
    static const uint8_t corners[36] = {0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3, 0, 4, 5, 0, 5, 1,
                                        2, 3, 7, 2, 7, 6, 0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5};
    triangle_list list = {malloc(36 * count * sizeof *list.corners), 12 * count};
    cr_assert_not_null(list.corners);
    for (uint32_t i = 0; i < 36 * count; i++) {
        list.corners[i] = brick_corner(&bricks[i / 36], corners[i % 36]);
    }
    slc_shape *mesh = mesh_of(list, NULL, false);
    free(list.corners);
    return mesh;
}

static slc_shape *solid_of(build_kind kind, slc_vec3 half_size) {
    slc_vec3 points[8];
    for (uint32_t i = 0; i < 8; i++) {
        points[i] = box_corner(half_size, i);
    }
    return kind == BUILD_HULLS ? hull_of(points, 8) : box_of(half_size.x, half_size.y, half_size.z);
}

static slc_shape *compound_of_bricks(const brick *bricks, uint32_t count) {
    slc_compound_child *children = calloc(count, sizeof *children);
    cr_assert_not_null(children);
    for (uint32_t i = 0; i < count; i++) {
        children[i].shape = solid_of(BUILD_BOXES, bricks[i].half_size);
        children[i].position = bricks[i].centre;
        children[i].rotation = bricks[i].rotation;
    }
    slc_shape *compound = new_compound(children, count);
    free(children);
    return compound;
}

static slc_body add_static(slc_world *world, slc_shape *shape, slc_pose pose) {
    return add_shaped(
        world, (slc_body_desc){shape, pose.position, pose.rotation, .motion = SLC_MOTION_STATIC});
}

slc_body add_bricks(slc_world *world, build_kind kind, const brick *bricks, uint32_t count,
                    slc_pose pose) {
    if (kind == BUILD_MESH) {
        return add_static(world, mesh_of_bricks(bricks, count), pose);
    }
    if (kind == BUILD_COMPOUND) {
        return add_static(world, compound_of_bricks(bricks, count), pose);
    }
    slc_body last = {0};
    for (const brick *box = bricks; box < bricks + count; box++) {
        last = add_static(world, solid_of(kind, box->half_size),
                          pose_within(&pose, box->centre, box->rotation));
    }
    return last;
}

slc_world *world_of(build_kind kind, const brick *bricks, uint32_t count) {
    slc_world *world = new_world((slc_world_desc){0});
    const brick floor = brick_between(v3(-60, -1, -60), v3(60, 0, 60));
    add_bricks(world, kind, &floor, 1, (slc_pose){0});
    if (count > 0) {
        add_bricks(world, kind, bricks, count, (slc_pose){0});
    }
    return world;
}

brick ramp_of(float radians, float length) {
    const slc_quat tilt = turn_about(v3(0, 0, 1), radians);
    return (brick){rotated(tilt, v3(length / 2, -0.5f, 0)), {length / 2, 0.5f, 50}, tilt};
}
