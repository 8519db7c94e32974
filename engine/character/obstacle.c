/* Measures a character against one obstacle. Faces, and a round character's gap to a box or a
 * triangle, have closed forms. All else takes the general way. */
#include "engine/character/obstacle.h"

#include "engine/character/segment.h"
#include "geometry/convex/face_normal.h"
#include "geometry/convex/solid.h"

/* Two normals with this cosine are one, but for rounding. */
#define SAME_NORMAL 0.999999f
/* In radii of a round character. Nearer to its core, or on a triangle whose corners are farther
 * away, floats would blur the normal. */
#define NEAREST_CLOSED_FORM 0.25f
#define FARTHEST_CLOSED_FORM 128.0f

SLC_INLINE void keep_face(obstacle *thing, const figure_shape *figure, distance_bound bound,
                          slc_vec3 at) {
    const slc_vec3 lowest = v3_add(lowest_point(figure, bound.normal), at);
    thing->bound = bound;
    thing->point = v3_add_scaled(lowest, bound.normal, -bound_at(&bound, at));
    thing->is_on_face = true;
}

/* The general way. */
static void keep_separation(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    convex moved = figure->body;
    moved.frame.origin = at;
    convex_separation apart;
    if (thing->source->is_measured_second) {
        (void)slc_convex_separation(&moved, &thing->piece, INFINITY, &apart);
        apart.normal = v3_negate(apart.normal);
        apart.on_a = apart.on_b;
    } else {
        (void)slc_convex_separation(&thing->piece, &moved, INFINITY, &apart);
    }
    thing->bound = (distance_bound){apart.normal, apart.distance - v3_dot(apart.normal, at)};
    thing->point = apart.on_a;
    thing->is_on_face = false;
}

/* By division, so that a vector along an axis gives exactly that axis. */
SLC_INLINE slc_vec3 direction_of(slc_vec3 vector, float length) {
    return v3(vector.x / length, vector.y / length, vector.z / length);
}

/* ---- Boxes ---- */

/* The face that the character is farthest in front of. */
static distance_bound best_box_face(const convex *box, const figure_shape *figure, slc_vec3 at,
                                    uint32_t *best_axis) {
    const basis *rotation = &box->frame.rotation;
    const slc_vec3 axes[3] = {rotation->x, rotation->y, rotation->z};
    const slc_vec3 outward = v3_sub(at, box->frame.origin);
    distance_bound best = {.offset = -INFINITY};
    for (uint32_t axis = 0; axis < 3; axis++) {
        const slc_vec3 normal = v3_scale(axes[axis], copysignf(1, v3_dot(axes[axis], outward)));
        const float offset =
            v3_dot(normal, box->frame.origin) + v3_axis(box->shape->half_size, axis) + box->radius;
        const distance_bound face = bound_from_plane(figure, (half_space){normal, offset});
        if (bound_at(&face, at) > bound_at(&best, at)) {
            best = face;
            *best_axis = axis;
        }
    }
    return best;
}

/* The usual case, as on a floor: the end of the core that is nearest to a face is over it. */
SLC_INLINE bool measure_round_to_face(obstacle *thing, const figure_shape *figure, slc_vec3 at,
                                      slc_vec3 centre, slc_vec3 half_axis) {
    const convex *box = &thing->piece;
    const slc_vec3 half_size = box->shape->half_size;
    const slc_vec3 gaps = v3_sub(v3_sub(v3_abs(centre), half_size), v3_abs(half_axis));
    const uint32_t axis = v3_largest_axis(gaps);
    const float side = copysignf(1, v3_axis(centre, axis));
    const slc_vec3 end =
        v3_add_scaled(centre, half_axis, copysignf(1, 0 - side * v3_axis(half_axis, axis)));
    const slc_vec3 beyond = v3_sub(v3_abs(end), half_size);
    if (v3_largest(gaps) <= 0 || (beyond.x > 0) + (beyond.y > 0) + (beyond.z > 0) != 1) {
        return false;
    }
    const basis *axes = &box->frame.rotation;
    const slc_vec3 normal = v3_scale(axis == 0 ? axes->x : axis == 1 ? axes->y : axes->z, side);
    const float offset = v3_dot(normal, box->frame.origin) + v3_axis(half_size, axis) + box->radius;
    keep_face(thing, figure, bound_from_plane(figure, (half_space){normal, offset}), at);
    return true;
}

static bool measure_round_to_box(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    const convex *box = &thing->piece;
    const slc_vec3 half_size = box->shape->half_size, centre = transform_to_local(&box->frame, at);
    const slc_vec3 half_axis = basis_unrotate(&box->frame.rotation, figure->half_axis);
    if (measure_round_to_face(thing, figure, at, centre, half_axis)) {
        return true;
    }
    const segment_gap gap = segment_near_box(centre, half_axis, half_size);
    const float distance = v3_length(gap.to_segment);
    if (distance <= NEAREST_CLOSED_FORM * figure->body.radius) {
        return false;
    }
    /* From the plane that supports the box, so that a face has one bound wherever it is met. */
    const slc_vec3 local = direction_of(gap.to_segment, distance);
    const slc_vec3 normal = basis_rotate(&box->frame.rotation, local);
    const float offset =
        v3_dot(normal, box->frame.origin) + v3_dot(v3_abs(local), half_size) + box->radius;
    thing->bound = bound_from_plane(figure, (half_space){normal, offset});
    thing->point = transform_to_outer(&box->frame, v3_add_scaled(gap.point, local, box->radius));
    thing->is_on_face = v3_largest(v3_abs(local)) >= SAME_NORMAL;
    return true;
}

static void measure_box(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    if (figure->is_round && measure_round_to_box(thing, figure, at)) {
        return;
    }
    uint32_t axis = 0;
    const distance_bound face = best_box_face(&thing->piece, figure, at, &axis);
    keep_face(thing, figure, face, at);
    const slc_vec3 beyond = v3_sub(v3_abs(transform_to_local(&thing->piece.frame, thing->point)),
                                   thing->piece.shape->half_size);
    if (v3_axis(beyond, (axis + 1) % 3) > 0 || v3_axis(beyond, (axis + 2) % 3) > 0) {
        keep_separation(thing, figure, at);
        thing->is_on_face = v3_dot(thing->bound.normal, face.normal) >= SAME_NORMAL;
    }
}

/* ---- Hulls ---- */

/* Whether a scan of its planes is quick, and they are true enough to stand for its corners. */
static bool has_plain_faces(const convex *piece, const figure_shape *figure) {
    const hull_shape *hull = as_hull(piece->shape);
    return piece->kind == CONVEX_HULL && hull->face_count <= 4 * HULL_SCAN_BLOCK &&
           !hull->has_slivers &&
           hull->flatness <= 1e-4f * min_f(hull->thickness, convex_size(&figure->body));
}

/* The face that a round character is farthest in front of, and for any other its centre. */
static distance_bound best_hull_face(const convex *piece, const figure_shape *figure, slc_vec3 at) {
    const hull_shape *hull = as_hull(piece->shape);
    const v3w centre = v3w_splat(transform_to_local(&piece->frame, v3_add(at, figure->centre)));
    const v3w axis = v3w_splat(basis_unrotate(&piece->frame.rotation, figure->half_axis));
    hull_scan scan = {-INFINITY, 0};
    for (uint32_t first = 0; first < hull->face_count; first += 4 * LANES) {
        fw gaps[4];
        SLC_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            const v3w normals = groups_load(hull->normal_groups, first + i * LANES);
            gaps[i] = fw_sub(hull_heights(hull, first + i * LANES, centre),
                             fw_abs(v3w_dot(normals, axis)));
        }
        hull_scan_offer(&scan, gaps, first);
    }
    const uint32_t face = min_u32(scan.index, hull->face_count - 1);
    const slc_vec3 normal = basis_rotate(&piece->frame.rotation, hull_normal(hull, face));
    return bound_from_plane(figure, (half_space){normal, v3_dot(normal, piece->frame.origin) +
                                                             hull->offsets[face] + piece->radius});
}

/* Whether the character is over the face of its `face_bound`, which then gives the measure. */
static bool measure_hull_face(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    const convex *piece = &thing->piece;
    const hull_shape *hull = as_hull(piece->shape);
    keep_face(thing, figure, thing->face_bound, at);
    const slc_vec3 core = transform_to_local(
        &piece->frame, v3_add_scaled(thing->point, thing->bound.normal, -piece->radius));
    const uint32_t face = hull_nearest_plane(hull, core);
    return bound_at(&thing->bound, at) > -figure->body.radius &&
           v3_dot(hull_normal(hull, face), core) - hull->offsets[face] <= hull->flatness;
}

static void measure_hull(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    if (!measure_hull_face(thing, figure, at)) {
        keep_separation(thing, figure, at);
        thing->is_on_face = v3_dot(thing->bound.normal, thing->face_bound.normal) >= SAME_NORMAL;
    }
}

/* ---- Triangles ---- */

/* For a character that is not over the front of the face. False if its core may be nearest to the
 * back of the face, or go through it. */
SLC_INLINE bool measure_round_to_edges(obstacle *thing, const figure_shape *figure,
                                       const edge_lanes *edges, bool is_in_front, slc_vec3 at) {
    const float radius = figure->body.radius;
    if (mask_bits(
            fw_less(fw_splat(FARTHEST_CLOSED_FORM * radius), v3w_largest(v3w_abs(edges->start))))) {
        return false;
    }
    if (!is_in_front) {
        const float rise = v3_dot(thing->face.normal, figure->half_axis);
        const float share = rise == 0 ? 0 : clamp_f(-height_over(thing->face, at) / rise, -1, 1);
        if (edges_surround(edges, thing->face.normal, v3_add_scaled(at, figure->half_axis, share),
                           0)) {
            return false;
        }
    }
    const segment_gap gap = segment_near_edges(at, figure->half_axis, edges);
    const float distance = v3_length(gap.to_segment);
    if (distance <= NEAREST_CLOSED_FORM * radius) {
        return false;
    }
    const slc_vec3 normal = direction_of(gap.to_segment, distance);
    thing->bound = (distance_bound){normal, distance - radius - v3_dot(normal, at)};
    thing->point = gap.point;
    return true;
}

static void measure_triangle(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    distance_bound face = thing->face_bound;
    const slc_vec3 centre = v3_add(at, figure->centre), front = thing->face.normal;
    const bool is_behind = height_over(thing->face, centre) < 0;
    if (is_behind && thing->source->is_two_sided) {
        face = bound_from_plane(figure, (half_space){v3_negate(front), -thing->face.offset});
    }
    keep_face(thing, figure, face, at);
    const edge_lanes edges = edges_of(thing->piece.corners);
    const bool is_in_front = bound_at(&face, at) > -figure->body.radius;
    if (is_in_front && edges_surround(&edges, front, thing->point, 0)) {
        return;
    }
    if (!figure->is_round || !measure_round_to_edges(thing, figure, &edges, is_in_front, at)) {
        keep_separation(thing, figure, at);
    }
    thing->is_on_face = v3_dot(thing->bound.normal, face.normal) >= SAME_NORMAL;
    /* A triangle under the centre is left along its normal, though a side may be nearer. So it is
     * the deepest of a floor that the character has sunk into, whose inner edges go unheeded. */
    if (bound_at(&thing->bound, at) < -figure->body.radius &&
        (!is_behind || thing->source->is_two_sided) &&
        edges_surround(&edges, front, centre, convex_slack(&figure->body))) {
        keep_face(thing, figure, face, at);
    }
}

static bool cast_at_triangle(const obstacle *thing, const probe_ray *ray, float *distance,
                             slc_vec3 *normal) {
    const float height = height_over(thing->face, ray->origin);
    const float descent = -v3_dot(thing->face.normal, ray->direction);
    if (descent == 0 || (descent < 0 && !thing->source->is_two_sided)) {
        return false;
    }
    *distance = height / descent;
    *normal = descent > 0 ? thing->face.normal : v3_negate(thing->face.normal);
    if (*distance < 0 || *distance > ray->length) {
        return false;
    }
    if (thing->kind == OBSTACLE_HALF_SPACE) {
        return true;
    }
    const edge_lanes edges = edges_of(thing->piece.corners);
    return edges_surround(&edges, thing->face.normal,
                          v3_add_scaled(ray->origin, ray->direction, *distance), ray->slack);
}

/* ---- Any kind ---- */

void slc_obstacle_begin_solid(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    uint32_t axis;
    thing->is_measured = false;
    thing->centre_offset = INFINITY;
    thing->bound = thing->face_bound = (distance_bound){.offset = -INFINITY};
    if (has_plain_faces(&thing->piece, figure)) {
        thing->kind = OBSTACLE_HULL;
        thing->bound = thing->face_bound = best_hull_face(&thing->piece, figure, at);
    } else if (thing->piece.kind != CONVEX_BOX) {
        thing->kind = OBSTACLE_SOLID;
    } else if (figure->is_round) {
        thing->kind = OBSTACLE_BOX;
        slc_obstacle_measure_anew(thing, figure, at);
    } else {
        thing->kind = OBSTACLE_BOX;
        thing->bound = best_box_face(&thing->piece, figure, at, &axis);
    }
}

void slc_obstacle_measure_anew(obstacle *thing, const figure_shape *figure, slc_vec3 at) {
    if (thing->kind == OBSTACLE_TRIANGLE) {
        measure_triangle(thing, figure, at);
    } else if (thing->kind == OBSTACLE_BOX) {
        measure_box(thing, figure, at);
    } else if (thing->kind == OBSTACLE_HULL) {
        measure_hull(thing, figure, at);
    } else if (thing->kind == OBSTACLE_HALF_SPACE) {
        keep_face(thing, figure, thing->face_bound, at);
    } else {
        keep_separation(thing, figure, at);
    }
    thing->is_measured = true;
    thing->measured_at = at;
}

slc_vec3 slc_obstacle_edge_face(const obstacle *thing, slc_vec3 toward) {
    const slc_vec3 normal = thing->bound.normal;
    if (thing->kind != OBSTACLE_TRIANGLE) {
        return slc_convex_face_normal(&thing->piece, thing->point, normal, toward);
    }
    const bool is_back = thing->source->is_two_sided && v3_dot(normal, thing->face.normal) < 0;
    return is_back ? v3_negate(thing->face.normal) : thing->face.normal;
}

bool slc_obstacle_cast_ray(const obstacle *thing, const probe_ray *ray, float *distance,
                           slc_vec3 *normal) {
    if (thing->kind == OBSTACLE_TRIANGLE ||
        (thing->kind == OBSTACLE_HALF_SPACE && height_over(thing->face, ray->origin) > 0)) {
        return cast_at_triangle(thing, ray, distance, normal);
    }
    *distance = 0;
    *normal = v3_negate(ray->direction);
    if (thing->kind == OBSTACLE_HALF_SPACE) {
        return true;
    }
    const slc_shape *shape = thing->piece.shape;
    const transform *frame = &thing->piece.frame;
    const slc_vec3 origin = transform_to_local(frame, ray->origin);
    if (shape_contains(shape, origin)) {
        return true;
    }
    const slc_cast_path path = {.direction = basis_unrotate(&frame->rotation, ray->direction),
                                .length = ray->length};
    slc_cast_hit hit = {.triangle = SLC_NO_INDEX};
    if (!shape_cast_ray(shape, origin, &path, &hit)) {
        return false;
    }
    *distance = hit.distance;
    *normal = basis_rotate(&frame->rotation, hit.normal);
    return hit.distance <= ray->length;
}
