#include "tests/differential/trials.h"

#include "base/maths.h"
#include "base/platform/compiler.h"
#include "base/result.h"
#include "geometry/core/shape.h"
#include "tests/differential/ours.h"
#include "tests/differential/peer.h"
#include "tests/differential/referee.h"
#include "tests/support/positions.h"
#include "tests/support/random.h"

static slc_vec3 random_direction(rng *random) {
    return basis_from_quat(rng_rotation(random)).x;
}

static void draw_hull(specimen *shape, rng *random) {
    slc_vec3 stretch = rng_vector(random, 0.3f, 1.2f), shift = rng_vector(random, -0.2f, 0.2f);
    shape->point_count = 4 + rng_below(random, 20);
    for (uint32_t i = 0; i < shape->point_count; i++) {
        shape->points[i] = v3_add(shift, v3_mul(random_direction(random), stretch));
    }
}

/* Flat, rolling or jagged. A mesh also has its points off the grid, and some triangles missing. */
static void draw_terrain(specimen *shape, uint32_t variant, rng *random) {
    bool is_mesh = shape->type == SLC_SHAPE_MESH;
    float spacing = shape->half_size.x = rng_float(random, 0.4f, 1.5f);
    float roughness = spacing * (float[]){0, 0.05f, 0.2f, 0.5f}[variant % 4];
    shape->point_count = FIELD_SAMPLES * FIELD_SAMPLES;
    for (uint32_t i = 0; i < shape->point_count; i++) {
        uint32_t x = i % FIELD_SAMPLES, z = i / FIELD_SAMPLES, next = i + FIELD_SAMPLES;
        float jitter = is_mesh ? 0.2f * spacing : 0;
        shape->points[i] = v3_add(v3((float)x * spacing, 0, (float)z * spacing),
                                  v3_mul(rng_vector(random, -1, 1), v3(jitter, roughness, jitter)));
        const uint32_t halves[2][3] = {{i, next, next + 1}, {i, next + 1, i + 1}};
        for (uint32_t k = 0; k < 2 && x + 1 < FIELD_SAMPLES && z + 1 < FIELD_SAMPLES; k++) {
            if (!is_mesh || rng_below(random, 16)) {
                memcpy(shape->triangles[shape->triangle_count++], halves[k], sizeof halves[k]);
            }
        }
    }
}

/* The later variants hold an earlier one. */
static void draw_compound(specimen *shape, const catalogue *all, uint32_t variant, rng *random) {
    shape->child_count = 2 + rng_below(random, MOST_CHILDREN - 1);
    for (uint32_t i = 0; i < shape->child_count; i++) {
        uint32_t type = rng_below(random, SLC_SHAPE_PLANE);
        shape->children[i] = &all->shapes[type][rng_below(random, VARIANTS)];
        shape->child_poses[i].position = as_position(rng_vector(random, -1, 1));
        shape->child_poses[i].rotation = rng_rotation(random);
    }
    if (variant >= VARIANTS / 2) {
        shape->children[0] = &all->shapes[SLC_SHAPE_COMPOUND][variant - VARIANTS / 2];
    }
}

static void draw_ends(specimen *shape, rng *random) {
    const float bottom = rng_float(random, 0.1f, 0.8f), top = rng_float(random, 0.1f, 0.8f);
    shape->end_radii[0] = bottom;
    shape->end_radii[1] = shape->type == SLC_SHAPE_CYLINDER ? bottom
                          : shape->type == SLC_SHAPE_CONE   ? 0
                                                            : top;
    shape->half_size.y = rng_float(random, 0.4f, 1);
}

/* Mirrored at random, and as uneven as Jolt allows for the source. */
static void draw_scaled(specimen *shape, const catalogue *all, uint32_t variant, rng *random) {
    static const slc_shape_type sources[VARIANTS] = {SLC_SHAPE_SPHERE,
                                                     SLC_SHAPE_CAPSULE,
                                                     SLC_SHAPE_COMPOUND,
                                                     SLC_SHAPE_COMPOUND,
                                                     SLC_SHAPE_TAPERED_CAPSULE,
                                                     SLC_SHAPE_CYLINDER,
                                                     SLC_SHAPE_CONE,
                                                     SLC_SHAPE_TAPERED_CYLINDER,
                                                     SLC_SHAPE_BOX,
                                                     SLC_SHAPE_HULL,
                                                     SLC_SHAPE_HULL,
                                                     SLC_SHAPE_PLANE,
                                                     SLC_SHAPE_MESH,
                                                     SLC_SHAPE_MESH,
                                                     SLC_SHAPE_HEIGHT_FIELD,
                                                     SLC_SHAPE_HEIGHT_FIELD};
    slc_vec3 sizes = rng_vector(random, 0.6f, 1.6f);
    sizes = v3(sizes.x, variant < 5 ? sizes.x : sizes.y, variant < 8 ? sizes.x : sizes.z);
    shape->source = &all->shapes[sources[variant]][variant];
    shape->scale = box_corner(sizes, rng_below(random, 8));
}

slc_result catalogue_create(catalogue *all) {
    rng random = {0};
    for (uint32_t i = 0; i < SHAPE_TYPES * VARIANTS; i++) {
        specimen *shape = &all->shapes[i / VARIANTS][i % VARIANTS];
        *shape = (specimen){.type = (slc_shape_type)(i / VARIANTS)};
        if (shape->type == SLC_SHAPE_CUSTOM) {
            continue;
        }
        if (has_ends(shape)) {
            draw_ends(shape, &random);
        } else if (shape->type == SLC_SHAPE_SCALED) {
            draw_scaled(shape, all, i % VARIANTS, &random);
        } else if (shape->type <= SLC_SHAPE_CAPSULE) {
            shape->radius = rng_float(&random, 0.1f, 0.8f);
            shape->half_size.y = shape->type == SLC_SHAPE_CAPSULE ? rng_float(&random, 0.1f, 1) : 0;
        } else if (shape->type == SLC_SHAPE_BOX) {
            shape->half_size = rng_vector(&random, 0.05f, 1);
        } else if (shape->type == SLC_SHAPE_HULL) {
            draw_hull(shape, &random);
        } else if (shape->type == SLC_SHAPE_COMPOUND) {
            draw_compound(shape, all, i % VARIANTS, &random);
        } else if (shape->type != SLC_SHAPE_PLANE) {
            draw_terrain(shape, i % VARIANTS, &random);
        }
        peer_create(shape);
        referee_create(shape);
        SLC_TRY(our_create(shape));
    }
    return result_ok();
}

void catalogue_destroy(catalogue *all) {
    for (uint32_t i = 0; i < SHAPE_TYPES * VARIANTS; i++) {
        specimen *shape = &all->shapes[i / VARIANTS][i % VARIANTS];
        peer_destroy(shape);
        referee_destroy(shape);
        slc_shape_release(shape->ours);
    }
}

static bool is_ground(const specimen *shape) {
    return unscaled(shape)->type == SLC_SHAPE_PLANE || has_triangles(shape);
}

/* Somewhere near the shape, in the world. */
static slc_vec3 point_near(const specimen *shape, const slc_pose *pose, rng *random) {
    slc_vec3 point = rng_vector(random, -1.2f, 1.2f);
    if (has_triangles(shape)) {
        const slc_vec3 corner =
            unscaled(shape)->points[rng_below(random, unscaled(shape)->point_count)];
        point = v3_add(point, shape->source ? v3_mul(corner, shape->scale) : corner);
    }
    basis axes = basis_from_quat(pose->rotation);
    return v3_add(as_vector(pose->position), basis_rotate(&axes, point));
}

/* Random poses rarely just touch, as those in a simulation do. */
static void bring_to_touch(trial *question, rng *random) {
    trial probe = *question;
    probe.kind = TRIAL_DISTANCE;
    probe.limit = 10;
    float wanted = rng_float(random, -0.03f, 0.01f) + question->limit;
    for (uint32_t round = 0; round < 3; round++) {
        our_answer now = our_answer_to(&probe);
        probe.pose_a.position = as_position(
            v3_add_scaled(as_vector(probe.pose_a.position), now.normal, now.distance - wanted));
    }
    question->pose_a = probe.pose_a;
}

trial draw_trial(const catalogue *all, uint64_t number) {
    rng random = {number};
    random.state = rng_next(&random);
    trial question = {.kind = (trial_kind)(number % TRIAL_KINDS)};
    bool is_cast = question.kind == TRIAL_RAY || question.kind == TRIAL_SWEEP;
    do {
        uint32_t a = rng_below(&random, SHAPE_TYPES), b = rng_below(&random, SHAPE_TYPES);
        question.a = &all->shapes[a][rng_below(&random, VARIANTS)];
        question.b = &all->shapes[b][rng_below(&random, VARIANTS)];
    } while (!question.a->ours || !question.b->ours || is_ground(question.a));
    question.pose_b.position = as_position(rng_vector(&random, -10, 10));
    question.pose_b.rotation = rng_rotation(&random);
    question.pose_a.position = as_position(point_near(question.b, &question.pose_b, &random));
    /* Parallel faces and edges are the hard cases, and chance would never give them. */
    question.pose_a.rotation =
        rng_below(&random, 4) ? rng_rotation(&random) : question.pose_b.rotation;
    if (is_cast) {
        question.direction = random_direction(&random);
        question.pose_a.position =
            as_position(v3_add_scaled(as_vector(question.pose_a.position), question.direction, -4));
        question.limit = rng_float(&random, 3, 8);
        question.a = question.kind == TRIAL_RAY ? NULL : question.a;
        return question;
    }
    question.limit = rng_below(&random, 2) ? 0 : 0.05f;
    if (rng_below(&random, 2)) {
        bring_to_touch(&question, &random);
    }
    if (rng_below(&random, 2)) {
        question = (trial){question.kind,   question.b,         question.a,    question.pose_b,
                           question.pose_a, question.direction, question.limit};
    }
    return question;
}
