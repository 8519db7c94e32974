/* The parts of a test of two solids that are not wide. */
#include "narrowphase_stub/solid_manifold.h"

#include "base/assert.h"
#include "geometry/convex/placing.h"
#include "geometry/surface/plane.h"
#include "narrowphase_stub/polytope.h"

/* The general search looks this many of b's reaches beyond the margin, so that a pair that is apart
 * learns by how much, and can be left alone for a while. */
#define LOOK_AHEAD 0.25f

/* The patch is on the surfaces, from b's position and in a's axes. */
static void keep_patch(solid_test *test, contact_patch *patch) {
    const uint32_t count = slc_reduce_points(patch->points, patch->count, test->axis);
    const float radius = test->b->radius, radii = test->a->radius + radius;
    SLC_ASSERT(count > 0);
    for (uint32_t i = 0; i < count; i++) {
        const patch_point *point = &patch->points[i];
        test->points[i] =
            (solid_point){v3_add_scaled(point->on_b, test->axis, radius), point->distance + radii};
        test->features[i] = point->feature;
    }
    test->point_count = (uint8_t)count;
}

static patch_point on_surfaces(const solid_test *test, solid_point core, uint32_t feature) {
    const float distance = core.distance - (test->a->radius + test->b->radius);
    const slc_vec3 on_b = v3_add_scaled(core.on_b, test->axis, -test->b->radius);
    return (patch_point){v3_add_scaled(on_b, test->axis, -distance), on_b, distance, feature,
                         SLC_NO_INDEX};
}

void slc_solid_keep_best(solid_test *test, const solid_point *points, const uint32_t *features,
                         uint32_t count) {
    contact_patch patch;
    patch.count = count;
    for (uint32_t i = 0; i < count; i++) {
        patch.points[i] = on_surfaces(test, points[i], features[i]);
    }
    keep_patch(test, &patch);
}

/* Whether b has a face that looks along the axis, and a has none that does so as well. */
static bool normal_is_of_b(const convex *a, const convex *b, slc_vec3 axis) {
    convex_face of_a, of_b;
    slc_convex_face(b, v3_negate(axis), &of_b);
    if (of_b.count <= 2) {
        return false;
    }
    slc_convex_face(a, axis, &of_a);
    return of_a.count <= 2 || v3_length_squared(v3_add(of_b.normal, axis)) <
                                  v3_length_squared(v3_sub(of_a.normal, axis));
}

bool slc_solid_clip_any_faces(solid_test *test) {
    transform frame_a = transform_identity();
    frame_a.origin = v3_negate(test->place);
    const transform frame_b = transform_of_rotation(test->turn);
    const convex a = convex_from_shape(test->a, &frame_a), b = convex_from_shape(test->b, &frame_b);
    /* The patch adds the witness unless it has a point as deep. With none, that is a failure. */
    const solid_point core =
        test->has_witness
            ? (solid_point){test->witness, test->witness_distance}
            : (solid_point){.distance = test->gap + (SLACKS_TO_CONFIRM - 1) * test->slack};
    const patch_point witness = on_surfaces(test, core, 0);
    const convex_separation separation = {witness.distance, test->axis, witness.on_a, witness.on_b};
    contact_patch patch;
    slc_convex_patch(&a, &b, &separation, test->max_distance, &patch);
    if (!test->has_witness && patch.points[patch.count - 1].feature == 0) {
        return false;
    }
    test->normal_of_b = normal_is_of_b(&a, &b, test->axis);
    keep_patch(test, &patch);
    return true;
}

/* ---- Any two solids ---- */

/* These two work in the world's axes, from b's position, and set `separation` even when apart. */
static bool patch_on_plane(solid_test *test, convex_separation *separation, contact_patch *patch) {
    const slc_position origin = test->pose_b->position;
    const convex body = place_convex(test->b, test->pose_b, origin);
    const half_space plane = slc_plane_place(test->a, test->pose_a, origin);
    *separation = slc_plane_separation(&body, plane);
    const bool touch = separation->distance <= test->max_distance;
    if (touch) {
        slc_plane_patch(&body, plane, separation, test->max_distance, patch);
        for (uint32_t i = 0; i < patch->count; i++) {
            const slc_vec3 on_body = patch->points[i].on_a;
            patch->points[i].on_a = patch->points[i].on_b;
            patch->points[i].on_b = on_body;
        }
    }
    separation->normal = v3_negate(separation->normal);
    test->normal_of_b = false;
    return touch;
}

static bool patch_of_convexes(solid_test *test, float tolerance, convex_separation *separation,
                              contact_patch *patch) {
    const slc_position origin = shared_origin(test->b, test->pose_b, test->a, test->pose_a);
    const convex a = place_convex(test->a, test->pose_a, origin);
    const convex b = place_convex(test->b, test->pose_b, origin);
    const float limit = test->max_distance + LOOK_AHEAD * test->b->reach;
    if (!slc_convex_separation(&a, &b, limit, separation)) {
        *separation = (convex_separation){.distance = limit};
        return false;
    }
    if (separation->distance > test->max_distance) {
        return false;
    }
    slc_convex_patch(&a, &b, separation, test->max_distance, patch);
    for (uint32_t i = 0; i < patch->count; i++) {
        patch->points[i].on_a = v3_sub(patch->points[i].on_a, b.frame.origin);
        patch->points[i].on_b = v3_sub(patch->points[i].on_b, b.frame.origin);
    }
    test->normal_of_b = tolerance != 0 && normal_is_of_b(&a, &b, separation->normal);
    return true;
}

bool slc_solid_collide_general(solid_test *test, float tolerance) {
    convex_separation separation;
    contact_patch patch;
    const bool touch = test->a->family == FAMILY_PLANE
                           ? patch_on_plane(test, &separation, &patch)
                           : patch_of_convexes(test, tolerance, &separation, &patch);
    const basis axes = basis_from_quat(test->pose_a->rotation);
    test->rung = SLC_RUNG_GENERAL;
    test->point_count = 0;
    test->distance = separation.distance;
    test->cache->normal = test->axis = basis_unrotate(&axes, separation.normal);
    test->cache->hint = HINT_AXIS;
    if (!touch) {
        return false;
    }
    for (uint32_t i = 0; i < patch.count; i++) {
        patch.points[i].on_a = basis_unrotate(&axes, patch.points[i].on_a);
        patch.points[i].on_b = basis_unrotate(&axes, patch.points[i].on_b);
    }
    test->gap = separation.distance + (test->a->radius + test->b->radius);
    keep_patch(test, &patch);
    return true;
}

/* ---- Answers and caches ---- */

void slc_solid_test_keep_deepest(solid_test *test) {
    for (uint32_t i = 1; i < test->point_count; i++) {
        if (test->points[i].distance < test->points[0].distance) {
            test->points[0] = test->points[i];
        }
    }
    test->point_count = test->point_count > 0;
    test->features[0] = 0;
}

void slc_solid_test_manifold(const solid_test *test, bool swapped, slc_raw_manifold *manifold) {
    manifold->normal = solid_test_normal(test, swapped);
    manifold->material_a = (swapped ? test->b : test->a)->material;
    manifold->material_b = (swapped ? test->a : test->b)->material;
    manifold->point_count = test->point_count;
    for (uint32_t i = 0; i < test->point_count; i++) {
        solid_test_point(test, i, swapped, &manifold->points[i]);
    }
}

static bool hint_is_sound(const solid_cache *cache, uint32_t side, const slc_shape *shape) {
    if (cache->hint == HINT_FACE_A || cache->hint == HINT_FACE_B) {
        return cache->hint - HINT_FACE_A != (int)side ||
               cache->hinted[side][0] < polytope_face_count(shape);
    }
    const uint32_t count = cache->hint == HINT_TRIANGLE ? 3 : cache->hint == HINT_EDGES ? 2 : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (cache->hinted[side][i] >= polytope_corner_count(shape)) {
            return false;
        }
    }
    return true;
}

bool slc_solid_cache_is_sound(const solid_cache *cache, uint32_t kernel, const slc_shape *a,
                              const slc_shape *b) {
    const bool searches = kernel > KERNEL_BOXES && kernel != KERNEL_GENERAL;
    if (cache->point_count > kernel_most_points(kernel) || cache->hint >= HINT_COUNT) {
        return false;
    }
    return (cache->point_count > 0 || cache->allowance <= 0) &&
           (!searches || (hint_is_sound(cache, 0, a) && hint_is_sound(cache, 1, b)));
}
