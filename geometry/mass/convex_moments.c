/* The moments of the convex shapes, their rounding included. */
#include "geometry/mass/moments.h"
#include "geometry/primitives/hull.h"
#include "geometry/primitives/revolved.h"

#define PI 3.14159265358979323846

/* ---- Spheres, capsules and boxes ---- */

/* A rounded box falls into eight sets of pieces. In each, some of the axes are beyond the box, and
 * the pieces join up into a ball of that many dimensions, times the box along the other axes. */
static moments of_rounded_box(slc_vec3 half_size, double radius) {
    /* Of the unit ball, by its dimensions: its measure, and the mean of |x| in it. */
    static const double measure[4] = {1, 2, PI, 4 * PI / 3},
                        mean[4] = {0, 0.5, 4 / (3 * PI), 0.375};
    moments solid = {0};
    for (uint32_t beyond = 0; beyond < 8; beyond++) {
        const uint32_t dimensions = (beyond & 1) + (beyond >> 1 & 1) + (beyond >> 2);
        double volume = measure[dimensions], squares[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            const double half = v3_axis(half_size, axis);
            volume *= beyond >> axis & 1 ? radius : 2 * half;
            squares[axis] = beyond >> axis & 1
                                ? half * half + 2 * half * radius * mean[dimensions] +
                                      radius * radius / (dimensions + 2)
                                : half * half / 3;
        }
        solid.volume += volume;
        moments_add_diagonal(&solid, d3_scale((d3){squares[0], squares[1], squares[2]}, volume));
    }
    return solid;
}

/* ---- Solids of revolution ---- */

/* Three-point Gauss-Legendre on [0, 1]. It is exact along the straight side, and this many pieces
 * bring an arc to within 1e-8. */
#define ARC_PIECES 16u
static const double gauss_places[3] = {0.1127016653792583, 0.5, 0.8872983346207417};
static const double gauss_weights[3] = {5.0 / 18, 8.0 / 18, 5.0 / 18};

static void add_disc(moments *solid, double radius, double y, double thickness) {
    const double volume = PI * radius * radius * thickness, across = radius * radius / 4;
    solid->volume += volume;
    solid->first.y += volume * y;
    moments_add_diagonal(solid, d3_scale((d3){across, y * y, across}, volume));
}

/* The profile is an arc at each end, and the line between them. An arc is followed by the tangent
 * of half its normal's elevation, which needs no trigonometry. */
static moments of_revolved(const revolved_shape *shape) {
    const bool has_balls = shape->base.core == CONVEX_BALLS;
    const double side = shape->side_upward / (1 + shape->side_outward);
    double side_out[2], side_up[2];
    moments solid = {0};
    for (uint32_t end = 0; end < 2; end++) {
        const double radius = (double)shape->base.radius + (has_balls ? shape->radii[end] : 0);
        const double out = has_balls ? 0 : shape->radii[end], up = revolved_end_height(shape, end);
        const double from = end ? side : -1, step = ((end ? 1 : side) - from) / ARC_PIECES;
        for (uint32_t piece = 0; piece < ARC_PIECES; piece++) {
            for (uint32_t i = 0; i < 3; i++) {
                const double t = from + step * (piece + gauss_places[i]), share = 1 / (1 + t * t);
                const double cosine = (1 - t * t) * share, sine = 2 * t * share;
                add_disc(&solid, out + radius * cosine, up + radius * sine,
                         2 * radius * cosine * share * step * gauss_weights[i]);
            }
        }
        side_out[end] = out + radius * shape->side_outward;
        side_up[end] = up + radius * shape->side_upward;
    }
    const double rise = shape->side_outward > 0 ? side_up[1] - side_up[0] : 0;
    for (uint32_t i = 0; i < 3; i++) {
        add_disc(&solid, side_out[0] + (side_out[1] - side_out[0]) * gauss_places[i],
                 side_up[0] + rise * gauss_places[i], rise * gauss_weights[i]);
    }
    return solid;
}

/* ---- Hulls ----
 *
 * Rounding adds a prism on each face, a wedge of a cylinder along each edge, and a sector of a ball
 * at each corner (Steiner). A sector's integrals are sums over the arcs around it, so each edge
 * adds its own share of them, and each face takes its angle from the 2 pi that a corner starts
 * with. */

/* The angle between unit vectors, halved until a short series serves. */
static double angle_between(d3 a, d3 b) {
    const double rise = sqrt(d3_length_squared(d3_sub(a, b)));
    double run = sqrt(d3_length_squared(d3_add(a, b)));
    for (uint32_t halving = 0; halving < 5; halving++) {
        run += sqrt(run * run + rise * rise);
    }
    const double t = rise / run, square = t * t;
    return 64 * t * (1 - square * (1.0 / 3 - square * (1.0 / 5 - square * (1.0 / 7 - square / 9))));
}

static void add_solid_angle(moments *solid, d3 corner, double radius, double angle) {
    moments sector = {.volume = angle * radius * radius * radius / 3};
    moments_add_diagonal(&sector, d3_scale((d3){1, 1, 1}, sector.volume * radius * radius / 5));
    moments_add(solid, &sector, corner);
}

/* Half of the wedge, since the face across adds the other half; and the arc of the sector at `to`.
 */
static void add_side(moments *solid, d3 from, d3 to, const d3 normals[2], double radius) {
    const d3 edge = d3_sub(to, from), along = d3_unit(edge),
             change = d3_sub(normals[1], normals[0]);
    const d3 middle = d3_unit(d3_add(normals[0], normals[1])), across = d3_unit(change);
    const double angle = angle_between(normals[0], normals[1]);
    const double sine = sqrt(d3_length_squared(d3_cross(normals[0], normals[1])));
    const double chord = sqrt(d3_length_squared(change)), square = radius * radius;
    const double weight = sqrt(d3_length_squared(edge)) / 2 * square;

    moments wedge = {.volume = weight * angle / 2,
                     .first = d3_scale(middle, weight * radius * chord / 3)};
    moments_add_product(&wedge, middle, middle, weight * square * (angle + sine) / 8);
    moments_add_product(&wedge, across, across, weight * square * (angle - sine) / 8);
    moments_add_product(&wedge, edge, edge, wedge.volume / 12);
    moments_add(solid, &wedge, d3_add_scaled(from, edge, 0.5));

    moments sector = {.first = d3_scale(along, square * square * angle / 8)};
    moments_add_product(&sector, along, middle, square * square * radius * chord / 15);
    moments_add(solid, &sector, to);
}

static void add_prism(moments *solid, d3 a, d3 b, d3 c, d3 lift) {
    const d3 top_a = d3_add(a, lift), top_b = d3_add(b, lift), top_c = d3_add(c, lift);
    moments_add_tetrahedron(solid, a, b, c, top_a);
    moments_add_tetrahedron(solid, b, c, top_a, top_b);
    moments_add_tetrahedron(solid, c, top_a, top_b, top_c);
}

static d3 corner_of(const hull_shape *hull, uint32_t side) {
    return d3_between(hull->inner_point, hull->vertices[hull->face_corners[side]]);
}

static void add_face(moments *solid, const hull_shape *hull, uint32_t face) {
    const uint32_t first = hull->face_starts[face], end = hull->face_starts[face + 1];
    const double radius = hull->base.radius;
    const d3 normal = d3_unit(d3_from(hull_normal(hull, face)));
    for (uint32_t side = first + 2; side < end; side++) {
        const d3 a = corner_of(hull, first), b = corner_of(hull, side - 1),
                 c = corner_of(hull, side);
        moments_add_tetrahedron(solid, (d3){0, 0, 0}, a, b, c);
        if (radius > 0) {
            add_prism(solid, a, b, c, d3_scale(normal, radius));
        }
    }
    for (uint32_t side = end - 1, next = first; radius > 0 && next < end; side = next++) {
        const d3 from = corner_of(hull, side), to = corner_of(hull, next);
        const d3 after = corner_of(hull, next + 1 < end ? next + 1 : first);
        const d3 normals[2] = {normal,
                               d3_unit(d3_from(hull_normal(hull, hull->neighbour_faces[side])))};
        add_side(solid, from, to, normals, radius);
        add_solid_angle(solid, to, radius,
                        -angle_between(d3_unit(d3_sub(from, to)), d3_unit(d3_sub(after, to))));
    }
}

static moments of_hull(const hull_shape *hull) {
    moments centred = {0}, solid = {0};
    for (uint32_t face = 0; face < hull->face_count; face++) {
        add_face(&centred, hull, face);
    }
    for (uint32_t corner = 0; hull->base.radius > 0 && corner < hull->vertex_count; corner++) {
        add_solid_angle(&centred, d3_between(hull->inner_point, hull->vertices[corner]),
                        hull->base.radius, 2 * PI);
    }
    moments_add(&solid, &centred, d3_from(hull->inner_point));
    return solid;
}

bool slc_convex_moments(const slc_shape *shape, moments *solid) {
    if (shape_is_rounded_box(shape)) {
        *solid = of_rounded_box(shape->half_size, shape->radius);
    } else if (shape->core == CONVEX_DISCS || shape->core == CONVEX_BALLS) {
        *solid = of_revolved(as_revolved(shape));
    } else if (shape->core == CONVEX_HULL && (shape->radius == 0 || as_hull(shape)->is_linked)) {
        *solid = of_hull(as_hull(shape));
    } else {
        return false;
    }
    return true;
}
