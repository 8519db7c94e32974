/* A capsule character that slides along walls, stops in a corner and walks out of it again. */
#include "example.h"

#define SKIN 0.01f

typedef struct character {
    const slc_world *world;
    slc_shape *capsule;
    slc_position at;
} character;

static float dot(slc_vec3 a, slc_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static slc_vec3 plus(slc_vec3 a, slc_vec3 b, float times) {
    return (slc_vec3){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

/* Leaves whatever it overlaps, deepest first. */
static void push_out(character *hero) {
    for (int round = 0; round < 8; round++) {
        slc_query around = {SLC_QUERY_COLLIDE, SLC_QUERY_MODE_CLOSEST, .position = hero->at,
                            .shape = hero->capsule};
        slc_query_result found = {0};
        check(slc_world_query(hero->world, &around, &found));
        if (!found.blocked) {
            return;
        }
        hero->at = plus(hero->at, found.block.normal, SKIN - found.block.distance);
    }
}

/* Goes until it is blocked, then goes on with the part of the way that lies along the surface. */
static void walk(character *hero, slc_vec3 way) {
    push_out(hero);
    for (int round = 0; round < 4 && dot(way, way) > 1e-10f; round++) {
        float length = sqrtf(dot(way, way));
        slc_query sweep = {SLC_QUERY_SWEEP,  .position = hero->at,   .direction = way,
                           .length = length, .shape = hero->capsule, .skin = SKIN};
        slc_query_result found = {0};
        check(slc_world_query(hero->world, &sweep, &found));
        float share = found.blocked ? found.block.distance / length : 1;
        hero->at = plus(hero->at, way, share);
        way = plus(way, way, -share);
        way = plus(way, found.block.normal, -dot(way, found.block.normal));
    }
}

static bool is_at(const character *hero, float x, float z) {
    slc_vec3 off = plus(hero->at, (slc_vec3){x, 0.9f + SKIN, z}, -1);
    return dot(off, off) < 0.005f * 0.005f;
}

static void walk_for(character *hero, int frames, float x, float z) {
    for (int frame = 0; frame < frames; frame++) {
        walk(hero, (slc_vec3){x, -0.05f, z});
    }
}

int main(void) {
    slc_world *world;
    check(slc_world_create(NULL, &world));
    add_box(world, (slc_vec3){20, 1, 20},
            (slc_body_desc){.position.y = -1, .motion = SLC_MOTION_STATIC});
    add_box(world, (slc_vec3){1, 5, 20},
            (slc_body_desc){.position.x = 3, .motion = SLC_MOTION_STATIC});
    add_box(world, (slc_vec3){20, 5, 1},
            (slc_body_desc){.position.z = 7, .motion = SLC_MOTION_STATIC});
    character hero = {.world = world, .at.y = 0.7f};
    check(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.4f, .half_height = 0.5f},
                                   &hero.capsule));

    const float clearance = 0.4f + SKIN;
    walk_for(&hero, 40, 0.1f, 0.1f);
    expect(is_at(&hero, 2 - clearance, 4), "it rises out of the floor and slides along the wall");
    walk_for(&hero, 40, 0.1f, 0.1f);
    expect(is_at(&hero, 2 - clearance, 6 - clearance), "it stops in the corner");
    walk_for(&hero, 10, -0.1f, 0.1f);
    expect(is_at(&hero, 1 - clearance, 6 - clearance), "it slides out along the other wall");
    slc_shape_release(hero.capsule);
    slc_world_destroy(world);
    return 0;
}
