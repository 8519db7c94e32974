/* Walks both shapes down to their leaves, as the engine does, and keeps the least answer. */
#include "tests/differential/ours.h"

#include "base/maths.h"
#include "geometry/core/shape.h"
#include "tests/support/positions.h"

#include <stdlib.h>

static slc_result create_height_field(specimen *shape) {
    float heights[MOST_POINTS];
    for (uint32_t i = 0; i < shape->point_count; i++) {
        heights[i] = shape->points[i].y;
    }
    slc_height_field_desc desc = {heights, FIELD_SAMPLES, FIELD_SAMPLES,
                                  .spacing_x = shape->half_size.x, .spacing_z = shape->half_size.x};
    return slc_shape_create_height_field(&desc, &shape->ours);
}

static slc_result create_compound(specimen *shape) {
    slc_compound_child children[MOST_CHILDREN];
    for (uint32_t i = 0; i < shape->child_count; i++) {
        children[i] = (slc_compound_child){shape->children[i]->ours,
                                           as_vector(shape->child_poses[i].position),
                                           .rotation = shape->child_poses[i].rotation};
    }
    slc_compound_desc desc = {children, .child_count = shape->child_count};
    return slc_shape_create_compound(&desc, &shape->ours);
}

slc_result our_create(specimen *shape) {
    slc_shape **made = &shape->ours;
    const float bottom = shape->end_radii[0], top = shape->end_radii[1], half = shape->half_size.y;
    switch (shape->type) {
    case SLC_SHAPE_SPHERE:
        return slc_shape_create_sphere(&(slc_sphere_desc){.radius = shape->radius}, made);
    case SLC_SHAPE_CAPSULE:
        return slc_shape_create_capsule(
            &(slc_capsule_desc){.radius = shape->radius, .half_height = shape->half_size.y}, made);
    case SLC_SHAPE_BOX:
        return slc_shape_create_box(&(slc_box_desc){.half_size = shape->half_size}, made);
    case SLC_SHAPE_HULL:
        return slc_shape_create_hull(
            &(slc_hull_desc){.points = shape->points, .point_count = shape->point_count}, made);
    case SLC_SHAPE_PLANE:
        return slc_shape_create_plane(&(slc_plane_desc){0}, made);
    case SLC_SHAPE_MESH:
        return slc_shape_create_mesh(&(slc_mesh_desc){.vertices = shape->points,
                                                      .vertex_count = shape->point_count,
                                                      .triangles = shape->triangles,
                                                      .triangle_count = shape->triangle_count,
                                                      .two_sided = true},
                                     made);
    case SLC_SHAPE_HEIGHT_FIELD:
        return create_height_field(shape);
    case SLC_SHAPE_CYLINDER:
        return slc_shape_create_cylinder(&(slc_cylinder_desc){bottom, .half_height = half}, made);
    case SLC_SHAPE_CONE:
        return slc_shape_create_cone(&(slc_cone_desc){bottom, .half_height = half}, made);
    case SLC_SHAPE_TAPERED_CYLINDER:
        return slc_shape_create_tapered_cylinder(
            &(slc_tapered_cylinder_desc){bottom, top, .half_height = half}, made);
    case SLC_SHAPE_TAPERED_CAPSULE:
        return slc_shape_create_tapered_capsule(
            &(slc_tapered_capsule_desc){bottom, top, .half_height = half}, made);
    case SLC_SHAPE_SCALED:
        return slc_shape_create_scaled(
            &(slc_scaled_desc){shape->source->ours, .scale = shape->scale}, made);
    default:
        return create_compound(shape);
    }
}

typedef struct leaf_walk {
    const trial *question;
    slc_posed_shape a;
    our_answer best;
} leaf_walk;

static void keep(leaf_walk *walk, our_answer answer) {
    if (answer.distance < walk->best.distance) {
        walk->best = answer;
    }
}

static void keep_manifold(const slc_narrowphase_batch *batch, uint32_t pair,
                          const slc_raw_manifold *manifold) {
    (void)pair;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_raw_point *point = &manifold->points[i];
        keep(batch->sink, (our_answer){point->distance, as_vector(point->on_a),
                                       as_vector(point->on_b), manifold->normal});
    }
}

static void abort_on_refusal(const slc_narrowphase_batch *batch, uint32_t pair) {
    (void)batch;
    (void)pair;
    abort();
}

static void test_leaves(leaf_walk *walk, const slc_posed_shape *b) {
    const trial *question = walk->question;
    const slc_posed_shape *a = &walk->a;
    slc_cast_path path = {question->direction, question->limit, .back_faces = true};
    slc_closest_points closest;
    slc_cast_hit hit;
    if (question->kind == TRIAL_CONTACT) {
        slc_shape_pair pair = {a->shape, b->shape, a->pose, b->pose, question->limit, false};
        slc_narrowphase_collide(&(slc_narrowphase_batch){slc_shape_type_of(a->shape),
                                                         slc_shape_type_of(b->shape), &pair, 1, 0,
                                                         keep_manifold, abort_on_refusal, walk},
                                NULL);
    } else if (question->kind == TRIAL_DISTANCE) {
        if (slc_geometry_closest(a, b, question->limit, &closest)) {
            keep(walk, (our_answer){closest.distance, as_vector(closest.on_a),
                                    as_vector(closest.on_b), closest.normal});
        }
    } else if (a->shape ? slc_geometry_sweep(b, a, &path, &hit)
                        : slc_geometry_cast_ray(b, a->pose.position, &path, &hit)) {
        keep(walk, (our_answer){.distance = hit.distance});
    }
}

static bool visit_b(const slc_shape_part *part, void *context) {
    leaf_walk *walk = context;
    const trial *question = walk->question;
    if (part->shape->family != FAMILY_COMPOUND) {
        test_leaves(walk, &(slc_posed_shape){part->shape, part->pose});
        return true;
    }
    slc_bounds bounds = walk->a.shape ? slc_shape_bounds_at(walk->a.shape, &walk->a.pose)
                                      : (slc_bounds){walk->a.pose.position, walk->a.pose.position};
    if (question->kind == TRIAL_RAY || question->kind == TRIAL_SWEEP) {
        slc_part_cast cast = {world_bounds_centre(bounds), question->direction,
                              v3_scale(world_bounds_size(bounds), 0.5f), question->limit};
        return slc_compound_visit_along(part, &cast, visit_b, walk);
    }
    bounds = world_bounds_inflate(bounds, question->limit);
    return slc_compound_visit_overlapping(part, &bounds, visit_b, walk);
}

static bool visit_a(const slc_shape_part *part, void *context) {
    leaf_walk *walk = context;
    if (part->shape && part->shape->family == FAMILY_COMPOUND) {
        slc_bounds everywhere = world_bounds_inflate((slc_bounds){0}, INFINITY);
        return slc_compound_visit_overlapping(part, &everywhere, visit_a, walk);
    }
    walk->a = (slc_posed_shape){part->shape, part->pose};
    return visit_b(&(slc_shape_part){walk->question->b->ours, .pose = walk->question->pose_b},
                   walk);
}

our_answer our_answer_to(const trial *question) {
    leaf_walk walk = {.question = question, .best.distance = INFINITY};
    visit_a(&(slc_shape_part){question->a ? question->a->ours : NULL, .pose = question->pose_a},
            &walk);
    return walk.best;
}
