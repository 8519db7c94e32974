/* The built-in narrow phase: sends each batch to the algorithm for its two types. */
#include "geometry/convex/placing.h"
#include "geometry/manifold/box_contact.h"
#include "geometry/surface/plane.h"
#include "geometry/surface/surface.h"

/* Where the manifolds of one pair go. */
typedef struct manifold_sink {
    const slc_narrowphase_batch *batch;
    uint32_t index;
    bool swapped; /* the pair was tested as b against a */
} manifold_sink;

static void deliver(const slc_raw_manifold *manifold, void *context) {
    const manifold_sink *outlet = context;
    if (!outlet->swapped) {
        outlet->batch->emit(outlet->batch, outlet->index, manifold);
        return;
    }
    slc_raw_manifold turned = {.normal = v3_negate(manifold->normal),
                               .material_a = manifold->material_b,
                               .material_b = manifold->material_a,
                               .point_count = manifold->point_count};
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        turned.points[i] = manifold->points[i];
        turned.points[i].on_a = manifold->points[i].on_b;
        turned.points[i].on_b = manifold->points[i].on_a;
    }
    outlet->batch->emit(outlet->batch, outlet->index, &turned);
}

static void finish_manifold(contact_patch *patch, slc_vec3 normal, slc_position origin,
                            slc_raw_manifold *manifold) {
    manifold->normal = normal;
    manifold->point_count = slc_reduce_points(patch->points, patch->count, normal);
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        slc_raw_point point = patch->points[i];
        point.on_a = v3_add(point.on_a, origin);
        point.on_b = v3_add(point.on_b, origin);
        manifold->points[i] = point;
    }
}

static bool convex_contact(const slc_shape_pair *pair, slc_raw_manifold *manifold) {
    slc_position origin = shared_origin(pair->shape_a, &pair->pose_a, pair->shape_b, &pair->pose_b);
    convex a = place_convex(pair->shape_a, &pair->pose_a, origin);
    convex b = place_convex(pair->shape_b, &pair->pose_b, origin);
    convex_separation separation;
    if (!slc_convex_separation(&a, &b, pair->max_distance, &separation)) {
        return false;
    }
    contact_patch patch;
    if (pair->first_only) {
        patch.count = 1;
        patch.points[0] = separation_point(&separation, 0);
    } else {
        slc_convex_patch(&a, &b, &separation, pair->max_distance, &patch);
    }
    finish_manifold(&patch, separation.normal, origin, manifold);
    return true;
}

static bool box_contact(const slc_shape_pair *pair, slc_raw_manifold *manifold) {
    box_outcome outcome = slc_box_contact(pair, manifold);
    return outcome == BOXES_UNDECIDED ? convex_contact(pair, manifold) : outcome == BOXES_TOUCH;
}

static bool plane_contact(const slc_shape_pair *pair, slc_raw_manifold *manifold) {
    slc_position origin = pair->pose_a.position;
    convex body = place_convex(pair->shape_a, &pair->pose_a, origin);
    half_space plane = slc_plane_place(pair->shape_b, &pair->pose_b, origin);
    convex_separation separation = slc_plane_separation(&body, plane);
    if (separation.distance > pair->max_distance) {
        return false;
    }
    contact_patch patch;
    slc_plane_patch(&body, plane, &separation, pair->max_distance, &patch);
    finish_manifold(&patch, separation.normal, origin, manifold);
    return true;
}

typedef bool contact_fn(const slc_shape_pair *pair, slc_raw_manifold *manifold);

SLC_INLINE void collide_solids(const slc_shape_pair *pair, contact_fn *contact,
                               manifold_sink *outlet) {
    slc_raw_manifold manifold;
    if (contact(pair, &manifold)) {
        manifold.material_a = pair->shape_a->material;
        manifold.material_b = pair->shape_b->material;
        deliver(&manifold, outlet);
    }
}

/* One shape is a plane, a mesh or a height field. */
static void collide_with_ground(const slc_narrowphase_batch *batch, uint32_t index) {
    slc_shape_pair pair = batch->pairs[index];
    if (!slc_shapes_supported(pair.shape_a, pair.shape_b)) {
        batch->refuse(batch, index);
        return;
    }
    manifold_sink outlet = {batch, index, !shape_is_convex(pair.shape_a)};
    if (outlet.swapped) {
        pair = (slc_shape_pair){pair.shape_b, pair.shape_a,      pair.pose_b,
                                pair.pose_a,  pair.max_distance, pair.first_only};
    }
    if (pair.shape_b->family == FAMILY_PLANE) {
        collide_solids(&pair, plane_contact, &outlet);
    } else {
        slc_surface_collide(&pair, deliver, &outlet);
    }
}

void slc_narrowphase_collide(const slc_narrowphase_batch *batch, void *context) {
    (void)context;
    for (uint32_t i = 0; i < batch->pair_count; i++) {
        const slc_shape_pair *pair = &batch->pairs[i];
        const slc_shape *a = pair->shape_a, *b = pair->shape_b;
        if (!shape_is_convex(a) || !shape_is_convex(b)) {
            collide_with_ground(batch, i);
        } else if (a->core == CONVEX_BOX && b->core == CONVEX_BOX && a->radius + b->radius == 0) {
            collide_solids(pair, box_contact, &(manifold_sink){batch, i, false});
        } else {
            collide_solids(pair, convex_contact, &(manifold_sink){batch, i, false});
        }
    }
}
