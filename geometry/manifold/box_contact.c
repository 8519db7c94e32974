/* Two boxes: the separating axis test (Gottschalk, Lin and Manocha, 1996), then the overlap of the
 * two faces that meet. All work is in a's frame.
 *
 * A point's feature has a bit for each face that it lies on: bit 2 * axis for a's positive face,
 * the next for its negative one, and b's six bits above those. */
#include "geometry/manifold/box_contact.h"

#include "base/platform/simd.h"
#include "geometry/convex/convex.h"
#include "geometry/manifold/clip.h"

#define FEATURES_OF_B 6u

static const uint8_t next_axis[4] = {1, 2, 0, 1};

static uint32_t face_bit(uint32_t axis, bool negative) {
    return 1u << (2 * axis + negative);
}

/* ---- Unrotated boxes, which touch in a rectangle ---- */

/* The fourth lane is whatever follows the vector. */
SLC_INLINE f4 load_xyz(const slc_vec3 *v) {
    static const uint32_t xyz[4] = {~0u, ~0u, ~0u, 0};
    return f4_from_bits(u4_and(u4_load(v), u4_load(xyz)));
}

/* Takes the lanes whose bits are set from `chosen`. */
SLC_INLINE f4 select_lanes(uint32_t lanes, f4 chosen, f4 other) {
#define LANE_MASK(n)                                                                               \
    { -((n)&1), -((n) >> 1 & 1), -((n) >> 2 & 1), 0 }
    static const _Alignas(16)
        int32_t masks[8][4] = {LANE_MASK(0), LANE_MASK(1), LANE_MASK(2), LANE_MASK(3),
                               LANE_MASK(4), LANE_MASK(5), LANE_MASK(6), LANE_MASK(7)};
#undef LANE_MASK
    return f4_from_bits(u4_or(u4_and(u4_load(masks[lanes]), f4_bits(chosen)),
                              u4_and(u4_load(masks[7 - lanes]), f4_bits(other))));
}

SLC_INLINE uint32_t lanes_at_most(f4 a, f4 b) {
    return u4_mask(f4_less_equal(a, b)) & 7;
}

/* The feature bits of a's positive faces on these axes. */
SLC_INLINE uint32_t positive_faces(uint32_t lanes) {
    static const uint8_t spread[8] = {0, 1, 4, 5, 16, 17, 20, 21};
    return spread[lanes];
}

/* The faces of a on the axes in `of_a`, and of b on the others. */
SLC_INLINE uint32_t owned_faces(uint32_t of_a) {
    return positive_faces(of_a) | positive_faces(7 - of_a) << FEATURES_OF_B;
}

static box_outcome unrotated_contact(const slc_shape_pair *pair, slc_raw_manifold *manifold) {
    f4 zero = f4_splat(0), origin = load_xyz(&pair->pose_a.position);
    f4 half_a = load_xyz(&pair->shape_a->half_size), half_b = load_xyz(&pair->shape_b->half_size);
    f4 offset = f4_sub(load_xyz(&pair->pose_b.position), origin);
    f4 low_a = f4_sub(zero, half_a), low_b = f4_sub(offset, half_b),
       high_b = f4_add(offset, half_b);
    float gaps[4];
    f4_store(gaps, f4_max(f4_sub(low_b, half_a), f4_sub(low_a, high_b)));
    float distance = max_f(max_f(gaps[0], gaps[1]), gaps[2]);
    if (distance > pair->max_distance) {
        return BOXES_APART;
    }
    uint32_t axis = lowest_bit(lanes_at_most(f4_splat(distance), f4_load(gaps)));
    uint32_t facing = 1u << axis, u = 1u << next_axis[axis], v = 7 - facing - u;
    f4 low = f4_max(low_a, low_b), high = f4_min(half_a, high_b);
    if (~lanes_at_most(low, high) & (u | v)) {
        return BOXES_UNDECIDED;
    }
    uint32_t forward = lanes_at_most(zero, offset) & facing, backward = facing - forward;
    f4 face_a = f4_add(origin, select_lanes(forward, half_a, low_a));
    f4 face_b = f4_add(origin, select_lanes(forward, low_b, high_b));
    f4_store(&manifold->normal,
             select_lanes(facing, select_lanes(forward, f4_splat(1), f4_splat(-1)), zero));

    uint32_t faces = positive_faces(forward) * (1 | 2 << FEATURES_OF_B) |
                     positive_faces(backward) * (2 | 1 << FEATURES_OF_B);
    uint32_t high_faces = owned_faces(7 - lanes_at_most(high_b, half_a));
    uint32_t low_faces = owned_faces(7 - lanes_at_most(low_a, low_b)) << 1;
    uint32_t flat = lanes_at_most(high, low), count = 0;
    low = f4_add(origin, low);
    high = f4_add(origin, high);
    const uint32_t corners[4] = {0, u, u | v, v};
    SLC_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        f4 corner = select_lanes(corners[i], high, low);
        slc_raw_point *point = &manifold->points[count];
        /* Each store's fourth lane lands on the next member, which is written after it. */
        f4_store(&point->on_a, select_lanes(facing, face_a, corner));
        f4_store(&point->on_b, select_lanes(facing, face_b, corner));
        point->distance = distance;
        uint32_t both = 1 | 1 << FEATURES_OF_B;
        point->feature = faces | (high_faces & positive_faces(corners[i]) * both) |
                         (low_faces & positive_faces((u | v) - corners[i]) * 2 * both);
        point->triangle = SLC_NO_INDEX;
        count += !(corners[i] & flat);
    }
    manifold->point_count = count;
    return BOXES_TOUCH;
}

/* ---- Any two boxes ---- */

typedef struct box_pair {
    float half_a[3], half_b[3];
    float axes[3][3]; /* b's, in a's frame */
    float offset[3];  /* of b's centre */
    float slack;
} box_pair;

typedef struct separating_axis {
    float gap;
    slc_vec3 direction; /* unit, either way */
} separating_axis;

static void store_vector(float *to, slc_vec3 v) {
    memcpy(to, &v, sizeof v);
}

static separating_axis best_face_axis(const box_pair *boxes, const transform *b, float *widest) {
    slc_vec3 half_a = v3_from_array(boxes->half_a), half_b = v3_from_array(boxes->half_b);
    basis sizes = {v3_abs(b->rotation.x), v3_abs(b->rotation.y), v3_abs(b->rotation.z)};
    slc_vec3 gaps_a = v3_sub(v3_abs(b->origin), v3_add(half_a, basis_rotate(&sizes, half_b)));
    slc_vec3 gaps_b = v3_sub(v3_abs(basis_unrotate(&b->rotation, b->origin)),
                             v3_add(half_b, basis_unrotate(&sizes, half_a)));
    float gap_a = v3_largest(gaps_a), gap_b = v3_largest(gaps_b);
    *widest = max_f(gap_a, gap_b);
    if (gap_b > gap_a + boxes->slack) {
        return (separating_axis){gap_b, v3_from_array(boxes->axes[v3_largest_axis(gaps_b)])};
    }
    return (separating_axis){gap_a, along_axis(v3_largest_axis(gaps_a), 1)};
}

/* Both boxes are projected onto each cross product as it was rounded. Any direction is a fair
 * test, so edges that are nearly parallel need no special care. */
static separating_axis best_edge_axis(const box_pair *boxes) {
    float best = -INFINITY;
    uint32_t chosen = 0;
    SLC_UNROLL
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t u = (i + 1) % 3, v = (i + 2) % 3;
        SLC_UNROLL
        for (uint32_t j = 0; j < 3; j++) {
            const float *second = boxes->axes[(j + 1) % 3], *third = boxes->axes[(j + 2) % 3];
            float along_u = -boxes->axes[j][v], along_v = boxes->axes[j][u];
            float reach =
                boxes->half_a[u] * fabsf(along_u) + boxes->half_a[v] * fabsf(along_v) +
                boxes->half_b[(j + 1) % 3] * fabsf(second[u] * along_u + second[v] * along_v) +
                boxes->half_b[(j + 2) % 3] * fabsf(third[u] * along_u + third[v] * along_v);
            float gap = fabsf(boxes->offset[u] * along_u + boxes->offset[v] * along_v) - reach;
            float squared = along_u * along_u + along_v * along_v;
            /* Signed squares order as the gaps do, and need no root. */
            float score = squared > 1e-14f ? gap * fabsf(gap) / squared : -INFINITY;
            chosen = score > best ? 4 * i + j : chosen;
            best = max_f(score, best);
        }
    }
    slc_vec3 across = v3_cross(along_axis(chosen / 4, 1), v3_from_array(boxes->axes[chosen % 4]));
    return (separating_axis){copysignf(sqrtf(fabsf(best)), best), across};
}

/* a's face that meets b, and coordinates on it: x and y along the face, and z along the normal. */
typedef struct face_view {
    uint32_t axis, u, v;
    float level; /* of the face on its axis */
    float normal[3];
} face_view;

static slc_vec3 view_vector(const face_view *view, const float *vector, float level) {
    float distance = (vector[view->axis] - level) / view->normal[view->axis];
    return v3(vector[view->u] - view->normal[view->u] * distance,
              vector[view->v] - view->normal[view->v] * distance, distance);
}

/* Returns the face's feature bit. */
static uint32_t view_face_of_b(const box_pair *boxes, const face_view *view, clip_vertex *quad) {
    slc_vec3 normal = v3_from_array(view->normal);
    slc_vec3 facing = v3(v3_dot(normal, v3_from_array(boxes->axes[0])),
                         v3_dot(normal, v3_from_array(boxes->axes[1])),
                         v3_dot(normal, v3_from_array(boxes->axes[2])));
    uint32_t axis = v3_largest_axis(v3_abs(facing)), u = next_axis[axis], v = next_axis[axis + 1];
    float level = -copysignf(boxes->half_b[axis], v3_axis(facing, axis)), middle[3];
    store_vector(middle, v3_add_scaled(v3_from_array(boxes->offset),
                                       v3_from_array(boxes->axes[axis]), level));
    slc_vec3 centre = view_vector(view, middle, view->level);
    slc_vec3 along_u = v3_scale(view_vector(view, boxes->axes[u], 0), boxes->half_b[u]);
    slc_vec3 along_v = v3_scale(view_vector(view, boxes->axes[v], 0), boxes->half_b[v]);
    uint32_t high_u = face_bit(u, false) << FEATURES_OF_B, low_u = high_u << 1;
    uint32_t high_v = face_bit(v, false) << FEATURES_OF_B, low_v = high_v << 1;
    quad[0] = (clip_vertex){v3_add(v3_add(centre, along_u), along_v), high_u | high_v, high_v};
    quad[1] = (clip_vertex){v3_add(v3_sub(centre, along_u), along_v), low_u | high_v, low_u};
    quad[2] = (clip_vertex){v3_sub(v3_sub(centre, along_u), along_v), low_u | low_v, low_v};
    quad[3] = (clip_vertex){v3_sub(v3_add(centre, along_u), along_v), high_u | low_v, high_u};
    return face_bit(axis, v3_axis(facing, axis) > 0) << FEATURES_OF_B;
}

/* Fills `points` in the world, and returns how many are within reach. */
static uint32_t overlap_faces(const box_pair *boxes, const transform *frame, slc_vec3 normal,
                              float max_distance, slc_raw_point points[8]) {
    face_view view = {.axis = v3_largest_axis(v3_abs(normal))};
    view.u = next_axis[view.axis];
    view.v = next_axis[view.axis + 1];
    store_vector(view.normal, normal);
    view.level = copysignf(boxes->half_a[view.axis], view.normal[view.axis]);
    clip_vertex buffers[2][8], *polygon = buffers[0], *spare = buffers[1];
    uint32_t faces = view_face_of_b(boxes, &view, polygon), count = 4;
    faces |= face_bit(view.axis, view.normal[view.axis] < 0);
    SLC_UNROLL
    for (uint32_t side = 0; side < 4; side++) {
        uint32_t axis = side < 2 ? view.u : view.v;
        float heights[8], highest = 0;
        for (uint32_t i = 0; i < count; i++) {
            float along = side < 2 ? polygon[i].point.x : polygon[i].point.y;
            heights[i] = (side & 1 ? -along : along) - boxes->half_a[axis];
            highest = max_f(highest, heights[i]);
        }
        if (highest > 0) {
            count = clip_polygon(polygon, heights, count, face_bit(axis, side & 1), spare);
            clip_vertex *used = polygon;
            polygon = spare;
            spare = used;
        }
    }
    const slc_vec3 axes[3] = {frame->rotation.x, frame->rotation.y, frame->rotation.z};
    slc_vec3 centre = v3_scale(axes[view.axis], view.level);
    slc_vec3 world_normal = basis_rotate(&frame->rotation, normal);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        slc_vec3 p = polygon[i].point;
        slc_vec3 on_a =
            v3_add(frame->origin,
                   v3_add_scaled(v3_add_scaled(centre, axes[view.u], p.x), axes[view.v], p.y));
        points[kept] = (slc_raw_point){on_a, v3_add_scaled(on_a, world_normal, p.z), p.z,
                                       polygon[i].feature | faces, SLC_NO_INDEX};
        kept += p.z <= max_distance;
    }
    return kept;
}

static box_outcome rotated_contact(const slc_shape_pair *pair, slc_raw_manifold *manifold) {
    transform frame = transform_from_pose(&pair->pose_a),
              world_b = transform_from_pose(&pair->pose_b);
    transform b = transform_relative(&frame, &world_b);
    box_pair boxes = {.slack = CONTACT_SLACK * min_f(pair->shape_a->reach, pair->shape_b->reach)};
    store_vector(boxes.half_a, pair->shape_a->half_size);
    store_vector(boxes.half_b, pair->shape_b->half_size);
    store_vector(boxes.axes[0], b.rotation.x);
    store_vector(boxes.axes[1], b.rotation.y);
    store_vector(boxes.axes[2], b.rotation.z);
    store_vector(boxes.offset, b.origin);

    float widest;
    separating_axis best = best_face_axis(&boxes, &b, &widest);
    if (widest > pair->max_distance) {
        return BOXES_APART;
    }
    separating_axis edge = best_edge_axis(&boxes);
    if (edge.gap > pair->max_distance) {
        return BOXES_APART;
    }
    if (edge.gap > best.gap + boxes.slack) {
        best = (separating_axis){edge.gap, v3_scale(edge.direction, 1 / v3_length(edge.direction))};
    }
    slc_vec3 normal = v3_scale(best.direction, copysignf(1, v3_dot(best.direction, b.origin)));

    slc_raw_point points[8];
    uint32_t count = overlap_faces(&boxes, &frame, normal, pair->max_distance, points);
    float deepest = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        deepest = min_f(deepest, points[i].distance);
    }
    if (deepest > best.gap + 4 * boxes.slack) {
        return BOXES_UNDECIDED;
    }
    manifold->normal = basis_rotate(&frame.rotation, normal);
    manifold->point_count = slc_reduce_points(points, count, manifold->normal);
    memcpy(manifold->points, points, sizeof manifold->points);
    return BOXES_TOUCH;
}

box_outcome slc_box_contact(const slc_shape_pair *pair, slc_raw_manifold *manifold) {
    return pose_is_unrotated(&pair->pose_a) && pose_is_unrotated(&pair->pose_b)
               ? unrotated_contact(pair, manifold)
               : rotated_contact(pair, manifold);
}
