/* sluice-bench rungs: what the contact stage takes for one pair of each two kinds of shape, under
 * motions that each keep it on one rung. */
#include "cli/fail.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/hash.h"
#include "harness/statistics.h"

#include <cglm/quat.h>
#include <sluice/sluice.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAIRS 4096u
#define STEPS 12u
#define MARGIN 0.02f

typedef struct kind {
    const char *name;
    uint32_t corners; /* of a hull */
} kind;

enum {
    SPHERE,
    CAPSULE,
    BOX,
    HULL,
    CYLINDER
};

static const kind kinds[] = {{"sphere", 0},   {"capsule", 0},    {"box", 0},
                             {"hull 24", 24}, {"cylinder", 0},   {"hull 16", 16},
                             {"hull 64", 64}, {"hull 256", 256}, {"hull 1500", 1500}};

#define KIND_COUNT (sizeof kinds / sizeof *kinds)

/* b is `distance` from a, and on odd steps `stride` farther along the normal. */
typedef struct motion {
    const char *key;
    float distance, stride;
} motion;

static const motion motions[] = {{"apart_ns", 0.06f, 0.0005f},
                                 {"resting_ns", -0.005f, 0.00005f},
                                 {"near_ns", 0.005f, 0.002f},
                                 {"sunk_ns", -0.01f, 0.002f},
                                 {"begun_ns", -0.01f, 3}};

static float draw(uint64_t *seed) {
    return (float)(mix(++*seed) >> 40) / (float)(1 << 23) - 1;
}

static void draw_direction(uint64_t *seed, vec3 direction) {
    do {
        for (int axis = 0; axis < 3; axis++) {
            direction[axis] = draw(seed);
        }
    } while (glm_vec3_norm2(direction) > 1 || glm_vec3_norm2(direction) < 0.01f);
    glm_vec3_normalize(direction);
}

static slc_quat draw_rotation(uint64_t *seed) {
    vec3 axis;
    versor turn;
    draw_direction(seed, axis);
    glm_quatv(turn, GLM_PIf * draw(seed), axis);
    return (slc_quat){turn[0], turn[1], turn[2], turn[3]};
}

static slc_shape *make_shape(uint32_t index) {
    slc_shape *shape = NULL;
    if (index == SPHERE) {
        require(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.5f}, &shape));
    } else if (index == CAPSULE) {
        require(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.3f, .half_height = 0.3f},
                                         &shape));
    } else if (index == BOX) {
        require(slc_shape_create_box(&(slc_box_desc){.half_size = {0.35f, 0.4f, 0.45f}}, &shape));
    } else if (index == CYLINDER) {
        require(slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 0.4f, .half_height = 0.4f},
                                          &shape));
    } else {
        uint64_t seed = index;
        vec3 *points = allocate(kinds[index].corners, sizeof *points);
        for (uint32_t i = 0; i < kinds[index].corners; i++) {
            draw_direction(&seed, points[i]);
            glm_vec3_mul(points[i], (vec3){0.5f, 0.55f, 0.6f}, points[i]);
        }
        require(slc_shape_create_hull(&(slc_hull_desc){points, .point_count = kinds[index].corners},
                                      &shape));
        free(points);
    }
    return shape;
}

/* Pairs at random rotations, far from each other. Only their second bodies move. */
typedef struct field {
    slc_pose still[PAIRS], touching[PAIRS];
    slc_vec3 normals[PAIRS];
    slc_body movers[PAIRS];
    slc_position places[PAIRS];
} field;

static slc_position along(slc_position from, slc_vec3 direction, float distance) {
    return (slc_position){from.x + direction.x * distance, from.y + direction.y * distance,
                          from.z + direction.z * distance};
}

static void lay_out(field *pairs, slc_shape *const shapes[2]) {
    uint64_t seed = 0;
    for (uint32_t i = 0; i < PAIRS; i++) {
        vec3 way;
        draw_direction(&seed, way);
        const uint32_t x = i % 16, y = i / 16 % 16, z = i / 256;
        const slc_position place = {10 * (float)x - 75, 10 * (float)y - 75, 10 * (float)z - 75};
        slc_shape_test test = {.shape_a = shapes[0], .shape_b = shapes[1]};
        test.pose_a = (slc_pose){place, draw_rotation(&seed)};
        test.pose_b = (slc_pose){along(place, (slc_vec3){way[0], way[1], way[2]}, 1.25f),
                                 draw_rotation(&seed)};
        slc_shape_test_result found;
        require(slc_shapes_test(&test, &found));
        pairs->still[i] = test.pose_a;
        pairs->touching[i] = (slc_pose){along(test.pose_b.position, found.normal, -found.distance),
                                        test.pose_b.rotation};
        pairs->normals[i] = found.normal;
    }
}

/* Nanoseconds for each bounds pair, in the phases from the bodies' motion to the lists. */
static double time_per_pair(slc_world *world) {
    slc_statistics last;
    require(slc_world_get_statistics(world, &last));
    uint64_t ns = 0;
    for (const slc_phase_statistics *p = last.phases; p < last.phases + last.phase_count; p++) {
        ns += strcmp(p->name, "motion") == 0 || strstr(p->name, "contact") ? p->wall_ns : 0;
    }
    return (double)ns / (double)last.pairs;
}

static double measure(const options *o, field *pairs, slc_shape *const shapes[2], motion how,
                      uint64_t rungs[SLC_RUNG_COUNT]) {
    slc_world *world;
    require(slc_world_create(&(slc_world_desc){.margin = MARGIN,
                                               .simd = o->driver.simd,
                                               .contact_tolerance = o->driver.contact_tolerance},
                             &world));
    require(slc_world_set_statistics(world, true));
    for (uint32_t i = 0; i < PAIRS; i++) {
        const slc_pose a = pairs->still[i], b = pairs->touching[i];
        require(slc_body_add(world, &(slc_body_desc){shapes[0], a.position, .rotation = a.rotation},
                             NULL));
        require(slc_body_add(world, &(slc_body_desc){shapes[1], b.position, .rotation = b.rotation},
                             &pairs->movers[i]));
    }
    timing times = {0};
    for (uint32_t step = 0; step < STEPS; step++) {
        for (uint32_t i = 0; i < PAIRS; i++) {
            pairs->places[i] = along(pairs->touching[i].position, pairs->normals[i],
                                     how.distance + (step % 2 ? how.stride : 0));
        }
        require(slc_bodies_stage_poses(
            world, &(slc_pose_batch){pairs->movers, PAIRS, .positions = pairs->places}));
        require(slc_world_step(world));
        if (step % 2 == 0) {
            timing_add(&times, time_per_pair(world));
        }
    }
    statistics_add_rungs(world, rungs);
    slc_world_destroy(world);
    const double median = timing_summarise(&times, times.count).p50;
    timing_free(&times);
    return median;
}

static void add_row(const options *o, cJSON *rows, uint32_t a, uint32_t b) {
    slc_shape *shapes[2] = {make_shape(a), make_shape(b)};
    field *pairs = allocate(1, sizeof *pairs);
    lay_out(pairs, shapes);
    char name[64];
    (void)snprintf(name, sizeof name, "%s, %s", kinds[a].name, kinds[b].name);
    cJSON *row = output_row(rows);
    cJSON_AddStringToObject(row, "pair", name);
    uint64_t rungs[SLC_RUNG_COUNT] = {0}, all = 0;
    for (size_t m = 0; m < sizeof motions / sizeof *motions; m++) {
        output_count(row, motions[m].key,
                     (uint64_t)(measure(o, pairs, shapes, motions[m], rungs) + 0.5));
    }
    for (uint32_t rung = 0; rung < SLC_RUNG_COUNT; rung++) {
        all += rungs[rung];
    }
    output_measure(row, "general_share", (double)rungs[SLC_RUNG_GENERAL] / (double)all);
    free(pairs);
    slc_shape_release(shapes[0]);
    slc_shape_release(shapes[1]);
}

void command_rungs(const options *o) {
    cJSON *results = output_create();
    cJSON *rows = cJSON_AddArrayToObject(results, "pairs");
    for (uint32_t a = SPHERE; a <= HULL; a++) {
        for (uint32_t b = SPHERE; b <= a; b++) {
            add_row(o, rows, a, b);
        }
    }
    for (uint32_t a = CYLINDER; a < KIND_COUNT; a++) {
        add_row(o, rows, a, a);
    }
    output_finish(results, o);
}
