#include "tests/support/skirmish.h"

#include "base/hash.h"
#include "base/position.h"
#include "tests/support/random.h"

skirmish_shapes skirmish_shapes_create(void) {
    static const slc_vec3 ground[] = {{-9, 0, -9}, {9, 0, -9}, {9, 0, 9}, {-9, 0, 9}, {2, 0.1f, 2}};
    static const uint32_t triangles[] = {0, 4, 1, 1, 4, 2, 2, 4, 3, 3, 4, 0};
    static const slc_vec3 corners[] = {{-0.6f, -0.5f, -0.5f},
                                       {0.6f, -0.5f, -0.5f},
                                       {0, -0.5f, 0.7f},
                                       {0.1f, 0.6f, 0},
                                       {0.4f, 0.3f, 0.3f}};
    const slc_compound_child children[] = {
        {.shape = new_sphere(0.45f), .position = {-0.4f, 0, 0}},
        {.shape = new_box(0.3f, 0.5f, 0.3f), .position.x = 0.4f}};
    skirmish_shapes shapes = {{NULL, new_sphere(0.5f), new_box(0.5f, 0.5f, 0.5f)}};
    const slc_mesh_desc mesh = {
        .vertices = ground, .vertex_count = 5, .triangles = triangles, .triangle_count = 4};
    assert_ok(slc_shape_create_mesh(&mesh, &shapes.items[0]));
    assert_ok(slc_shape_create_hull(&(slc_hull_desc){.points = corners, .point_count = 5},
                                    &shapes.items[3]));
    assert_ok(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.3f, .half_height = 0.3f},
                                       &shapes.items[4]));
    shapes.items[5] = new_compound(children, 2);
    return shapes;
}

void skirmish_shapes_release(const skirmish_shapes *shapes) {
    for (uint32_t i = 0; i < SKIRMISH_SHAPES; i++) {
        slc_shape_release(shapes->items[i]);
    }
}

skirmish skirmish_begin(slc_world *world, const skirmish_shapes *shapes) {
    const slc_body_desc ground = {.shape = shapes->items[0], .motion = SLC_MOTION_STATIC};
    return (skirmish){.shapes = shapes, .ground = add_body(world, ground)};
}

static void count_step(const slc_contact_call *call, void *context) {
    (void)context;
    call->manifold->value++;
}

void skirmish_listen(slc_world *world) {
    const slc_callbacks_desc callbacks = {
        .added = count_step, .persisted = count_step, .flagged_only = SLC_BODY_WANTS_LISTENER};
    assert_ok(slc_world_set_callbacks(world, &callbacks));
}

/* ---- Writes ---- */

static slc_shape *draw_shape(const skirmish *game, rng *random) {
    return game->shapes->items[1 + rng_below(random, SKIRMISH_SHAPES - 1)];
}

static void spawn(skirmish *game, slc_world *world, uint32_t index, rng *random) {
    const slc_vec3 place = rng_vector(random, 0, 4);
    slc_pose *pose = &game->poses[index];
    *pose = (slc_pose){{place.x, 0.45f + place.y / 8, place.z}, rng_rotation(random)};
    slc_body_desc desc = {.position = pose->position, .rotation = pose->rotation};
    desc.shape = draw_shape(game, random);
    desc.user_data = rng_next(random);
    desc.flags = rng_below(random, 5) ? 0 : SLC_BODY_WANTS_LISTENER;
    desc.margin = rng_below(random, 5) ? 0 : 0.05f;
    desc.group.id = rng_below(random, 6) == 0;
    game->bodies[index] = add_body(world, desc);
}

static void move(skirmish *game, slc_world *world, uint32_t index, rng *random) {
    slc_pose *pose = &game->poses[index];
    const float reach = rng_below(random, 4) ? 0.0002f : 0.05f;
    pose->position = position_add(pose->position, rng_vector(random, -reach, reach));
    const slc_vec3 displacement = rng_vector(random, -0.3f, 0.3f);
    const slc_pose_batch batch = {&game->bodies[index], 1, &pose->position,
                                  .displacements = rng_below(random, 20) ? NULL : &displacement};
    assert_ok(rng_below(random, 4) ? slc_bodies_stage_poses(world, &batch)
                                   : slc_body_set_pose(world, game->bodies[index], pose));
}

static void disturb(skirmish *game, slc_world *world, uint32_t index, rng *random) {
    const slc_body body = game->bodies[index];
    const slc_body other = game->bodies[(index + 1) % SKIRMISH_BODIES];
    const uint32_t choice = rng_below(random, 160);
    if (choice < 3) {
        assert_ok(slc_body_remove(world, body));
        game->bodies[index].id = 0;
    } else if (choice == 3) {
        const slc_body_desc desc = {.shape = draw_shape(game, random)};
        assert_ok(slc_body_change(world, body, SLC_FIELD_SHAPE, &desc));
    } else if (choice == 4) {
        assert_ok(slc_exclusion_add(world, body, other.id ? other : game->ground));
    } else if (choice == 5) {
        const slc_body_desc desc = {.motion = (slc_motion)rng_below(random, 3)};
        assert_ok(slc_body_change(world, body, SLC_FIELD_MOTION, &desc));
    } else if (choice < 110) {
        move(game, world, index, random);
    }
}

void skirmish_write(skirmish *game, slc_world *world, uint64_t input) {
    rng random = {input << 32 | game->tick};
    for (uint32_t index = 0; index < SKIRMISH_BODIES; index++) {
        if (game->bodies[index].id) {
            disturb(game, world, index, &random);
        } else if (rng_below(&random, 4) == 0) {
            spawn(game, world, index, &random);
        }
    }
}

/* ---- The step ---- */

static uint64_t digest(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = hash_combine(hash, ((const uint8_t *)bytes)[i]);
    }
    return hash;
}

static uint64_t digest_events(uint64_t hash, slc_events events) {
    for (uint32_t i = 0; i < events.ended_count; i++) {
        hash = digest(hash, &events.ended[i], offsetof(slc_end_event, reason));
        hash = hash_combine(hash, events.ended[i].reason);
    }
    return digest(hash, events.began, events.began_count * sizeof *events.began);
}

static uint64_t solve(uint64_t hash, const slc_manifold *manifold) {
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        manifold->points[i].warm_start[0] += manifold->points[i].distance;
        manifold->points[i].warm_start[3] += 1;
    }
    hash = digest(hash, &manifold->point_count, sizeof *manifold - sizeof manifold->points);
    return digest(hash, manifold->points, manifold->point_count * sizeof *manifold->points);
}

uint64_t skirmish_step(skirmish *game, slc_world *world) {
    assert_ok(slc_world_step(world));
    game->tick++;
    const slc_pair_list pairs = slc_world_get_pairs(world);
    const slc_contact_list contacts = slc_world_get_contacts(world);
    uint64_t hash = digest(0, pairs.items, pairs.count * sizeof *pairs.items);
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        hash =
            hash_combine(digest(hash, contact, offsetof(slc_contact, manifolds)), contact->flags);
        for (uint32_t m = 0; m < contact->manifold_count; m++) {
            hash = solve(hash, &contact->manifolds[m]);
        }
    }
    hash = digest_events(hash, slc_world_get_pair_events(world));
    return digest_events(hash, slc_world_get_contact_events(world));
}
