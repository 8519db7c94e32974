/* Every shape is a list of convex pieces. The signed distance of two pieces is the widest gap
 * between them along any direction, and the best direction is always a face's normal, or square to
 * two edges, or from a vertex to a vertex or an edge. All of those are tried. A curved piece has
 * no such list, so there the best of many directions are refined by a search. */
#include "tests/differential/referee.h"
#include "tests/support/positions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE_POINTS = 32,
    PIECE_FACES = 64,
    PIECE_EDGES = 96
};

typedef struct vector {
    double x, y, z;
} vector;

/* All within `radius` of the hull of the points; or the half-space under points[0] and normals[0].
 */
typedef struct piece {
    bool is_plane, is_triangle, is_one_sided;
    double radius;
    bool is_curved; /* its two points are the centres of discs or balls */
    double discs[2], balls[2];
    uint32_t point_count, normal_count, edge_count;
    vector points[PIECE_POINTS], normals[PIECE_FACES];
    uint8_t edges[PIECE_EDGES][2];
} piece;

typedef struct piece_list {
    uint32_t count;
    piece items[MOST_TRIANGLES];
} piece_list;

static vector widen(slc_vec3 v) {
    return (vector){(double)v.x, (double)v.y, (double)v.z};
}

static vector along(vector from, vector direction, double scale) {
    return (vector){from.x + direction.x * scale, from.y + direction.y * scale,
                    from.z + direction.z * scale};
}

static vector minus(vector a, vector b) {
    return along(a, b, -1);
}

static double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector turned(slc_quat q, vector v) {
    vector axis = {(double)q.x, (double)q.y, (double)q.z};
    double w = (double)q.w;
    return along(v, cross(axis, along(cross(axis, v), v, w)), 2 / (dot(axis, axis) + w * w));
}

/* ---- Pieces ---- */

static void span_of(const piece *shape, vector direction, double *low, double *high) {
    *low = (double)INFINITY;
    *high = -*low;
    double length = 0, across = 0;
    if (shape->is_curved) {
        vector axis = minus(shape->points[1], shape->points[0]), side = cross(axis, direction);
        length = sqrt(dot(direction, direction));
        across = sqrt(dot(side, side) / dot(axis, axis));
    }
    for (uint32_t i = 0; i < shape->point_count; i++) {
        double height = dot(shape->points[i], direction);
        double spread = shape->is_curved ? shape->discs[i] * across + shape->balls[i] * length : 0;
        *low = height - spread < *low ? height - spread : *low;
        *high = height + spread > *high ? height + spread : *high;
    }
}

static void add_edge(piece *shape, uint32_t from, uint32_t to) {
    uint8_t edge[2] = {(uint8_t)from, (uint8_t)to};
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        if (memcmp(shape->edges[i], edge, sizeof edge) == 0) {
            return;
        }
    }
    memcpy(shape->edges[shape->edge_count++], edge, sizeof edge);
}

/* Three points make a face if all the others are on one side. */
static void try_face(piece *shape, uint32_t i, uint32_t j, uint32_t k) {
    const vector *at = shape->points;
    vector normal = cross(minus(at[j], at[i]), minus(at[k], at[i]));
    double low, high, height = dot(at[i], normal);
    span_of(shape, normal, &low, &high);
    if (fmin(high - height, height - low) < 1e-12) {
        shape->normals[shape->normal_count++] = normal;
        add_edge(shape, i, j);
        add_edge(shape, j, k);
        add_edge(shape, i, k);
    }
}

static void find_faces(piece *shape) {
    if (shape->point_count == 2) {
        add_edge(shape, 0, 1);
    }
    for (uint32_t k = 2; k < shape->point_count; k++) {
        for (uint32_t j = 1; j < k; j++) {
            for (uint32_t i = 0; i < j; i++) {
                try_face(shape, i, j, k);
            }
        }
    }
}

void referee_create(specimen *shape) {
    if (shape->type > SLC_SHAPE_PLANE && !has_ends(shape)) {
        return;
    }
    piece *made = shape->piece = calloc(1, sizeof *made);
    const uint32_t counts[] = {1, 2, 8, shape->point_count, 1};
    vector half = widen(shape->half_size);
    made->is_curved = has_ends(shape);
    made->point_count = made->is_curved ? 2 : counts[shape->type];
    for (uint32_t end = 0; end < 2; end++) {
        (shape->type == SLC_SHAPE_TAPERED_CAPSULE ? made->balls : made->discs)[end] =
            (double)shape->end_radii[end];
    }
    made->radius = (double)shape->radius;
    for (uint32_t i = 0; i < made->point_count; i++) {
        vector corner = {i & 2 ? half.x : -half.x, i & 1 ? half.y : -half.y,
                         i & 4 ? half.z : -half.z};
        made->points[i] = shape->type == SLC_SHAPE_HULL ? widen(shape->points[i]) : corner;
    }
    find_faces(made);
    if (shape->type == SLC_SHAPE_PLANE) {
        made->is_plane = true;
        made->normals[made->normal_count++] = (vector){0, 1, 0};
    }
}

void referee_destroy(specimen *shape) {
    free(shape->piece);
}

/* Only for a scale that leaves the piece's round parts round. */
static void scale_piece(piece *shape, vector by) {
    for (uint32_t i = 0; i < shape->point_count; i++) {
        const vector point = shape->points[i];
        shape->points[i] = (vector){point.x * by.x, point.y * by.y, point.z * by.z};
    }
    for (uint32_t i = 0; i < shape->normal_count; i++) {
        const vector normal = shape->normals[i];
        shape->normals[i] = (vector){normal.x / by.x, normal.y / by.y, normal.z / by.z};
    }
    shape->radius *= fabs(by.x);
    for (uint32_t end = 0; end < 2; end++) {
        shape->discs[end] *= fabs(by.x);
        shape->balls[end] *= fabs(by.x);
    }
}

static void add_pieces(piece_list *list, const specimen *shape, const slc_pose *pose) {
    uint32_t first = list->count;
    if (shape->piece) {
        list->items[list->count++] = *shape->piece;
    }
    for (uint32_t i = 0; i < shape->triangle_count; i++) {
        piece *made = &list->items[list->count++];
        *made = (piece){.is_triangle = true,
                        .is_one_sided = shape->type == SLC_SHAPE_HEIGHT_FIELD,
                        .point_count = 3};
        for (uint32_t k = 0; k < 3; k++) {
            made->points[k] = widen(shape->points[shape->triangles[i][k]]);
        }
        find_faces(made);
    }
    for (uint32_t i = 0; i < shape->child_count; i++) {
        add_pieces(list, shape->children[i], &shape->child_poses[i]);
    }
    if (shape->source) {
        add_pieces(list, shape->source, &(slc_pose){.rotation.w = 1});
    }
    for (piece *at = &list->items[first]; at < &list->items[list->count]; at++) {
        if (shape->source) {
            scale_piece(at, widen(shape->scale));
        }
        for (uint32_t i = 0; i < at->point_count; i++) {
            at->points[i] =
                along(widen(as_vector(pose->position)), turned(pose->rotation, at->points[i]), 1);
        }
        for (uint32_t i = 0; i < at->normal_count; i++) {
            at->normals[i] = turned(pose->rotation, at->normals[i]);
        }
    }
}

/* ---- Two pieces ---- */

typedef struct gap {
    double width;
    vector direction; /* unit, from a to b */
} gap;

static void try_direction(const piece *a, const piece *b, vector direction, gap *widest) {
    double length = sqrt(dot(direction, direction)), low_a, high_a, low_b, high_b;
    if (length < 1e-14) {
        return;
    }
    span_of(a, direction, &low_a, &high_a);
    span_of(b, direction, &low_b, &high_b);
    double forward = b->is_plane ? -(double)INFINITY : low_b - high_a;
    double backward = a->is_plane ? -(double)INFINITY : low_a - high_b;
    double width = fmax(forward, backward) / length - a->radius - b->radius;
    if (width > widest->width) {
        *widest =
            (gap){width, along((vector){0}, direction, (forward > backward ? 1 : -1) / length)};
    }
}

static vector edge_vector(const piece *shape, uint32_t edge) {
    return minus(shape->points[shape->edges[edge][1]], shape->points[shape->edges[edge][0]]);
}

static void try_features(const piece *a, const piece *b, const piece *own, const piece *other,
                         gap *widest) {
    for (uint32_t i = 0; i < own->normal_count; i++) {
        try_direction(a, b, own->normals[i], widest);
    }
    for (uint32_t i = 0; i < own->edge_count; i++) {
        vector edge = edge_vector(own, i);
        for (uint32_t k = 0; k < other->point_count; k++) {
            vector offset = minus(other->points[k], own->points[own->edges[i][0]]);
            try_direction(a, b, cross(edge, cross(offset, edge)), widest);
        }
    }
}

typedef struct gap_search {
    const piece *a, *b;
    vector axes[2]; /* across the direction that it started from, and as long as its window */
} gap_search;

/* Golden sections along one axis, with the same along the other inside each. Unlike a climb, that
 * does not stall on a ridge. */
static gap search_window(const gap_search *search, vector middle, uint32_t axes_left) {
    gap tried[2] = {{.width = -(double)INFINITY}};
    if (axes_left == 0) {
        try_direction(search->a, search->b, middle, &tried[0]);
        return tried[0];
    }
    const double share = 0.6180339887498949;
    const vector axis = search->axes[axes_left - 1];
    double ends[2] = {-1, 1};
    for (uint32_t round = 0, next = 0; round < 22; round++) {
        const double place = ends[1 - next] + share * (ends[next] - ends[1 - next]);
        tried[next] = search_window(search, along(middle, axis, place), axes_left - 1);
        next = round == 0 || tried[1].width > tried[0].width;
        if (round > 0) {
            ends[1 - next] = ends[next] + share * (ends[1 - next] - ends[next]);
            tried[1 - next] = tried[next];
        }
    }
    return tried[0];
}

static gap refine(const piece *a, const piece *b, gap best) {
    for (double window = 0.25; window > 1e-3;) {
        const vector from = best.direction;
        vector side = cross(from, fabs(from.x) < 0.6 ? (vector){1, 0, 0} : (vector){0, 1, 0});
        side = along((vector){0}, side, window / sqrt(dot(side, side)));
        const gap found = search_window(&(gap_search){a, b, {side, cross(from, side)}}, from, 2);
        window /= found.width > best.width + 1e-5 ? 1 : 16;
        best = found.width > best.width ? found : best;
    }
    return best;
}

/* Pieces that are apart have one peak. An overlap may have several, so each octant is tried. */
static void search_curved(const piece *a, const piece *b, gap *widest) {
    gap octants[8];
    for (uint32_t i = 0; i < 8; i++) {
        octants[i] = (gap){.width = -(double)INFINITY};
    }
    for (uint32_t i = 0; i < 200; i++) {
        const double y = (i + 0.5) / 200, ring = sqrt(1 - y * y), angle = 2.39996323 * i;
        gap one = {.width = -(double)INFINITY};
        try_direction(a, b, (vector){ring * cos(angle), y, ring * sin(angle)}, &one);
        gap *home =
            &octants[(one.direction.x < 0) + 2 * (one.direction.y < 0) + 4 * (one.direction.z < 0)];
        *home = one.width > home->width ? one : *home;
        *widest = one.width > widest->width ? one : *widest;
    }
    *widest = refine(a, b, *widest);
    for (uint32_t i = 0; i < 8 && widest->width < 0; i++) {
        const gap found =
            octants[i].width > widest->width - 0.2 ? refine(a, b, octants[i]) : *widest;
        *widest = found.width > widest->width ? found : *widest;
    }
}

static gap gap_between(const piece *a, const piece *b) {
    gap widest = {.width = -(double)INFINITY};
    if (a->is_plane || b->is_plane) {
        try_direction(a, b, (a->is_plane ? a : b)->normals[0], &widest);
        return widest;
    }
    try_features(a, b, a, b, &widest);
    try_features(a, b, b, a, &widest);
    for (uint32_t i = 0; i < a->edge_count * b->edge_count; i++) {
        vector edge = edge_vector(a, i / b->edge_count);
        try_direction(a, b, cross(edge, edge_vector(b, i % b->edge_count)), &widest);
    }
    for (uint32_t i = 0; i < a->point_count * b->point_count; i++) {
        try_direction(a, b, minus(b->points[i % b->point_count], a->points[i / b->point_count]),
                      &widest);
    }
    if (a->is_curved || b->is_curved) {
        search_curved(a, b, &widest);
    }
    return widest;
}

/* The gap is a convex function of the way gone, so Newton's steps never pass the first touch. */
static double way_to_touch(piece mover, const piece *target, vector direction, double swell,
                           double limit) {
    double way = 0;
    for (uint32_t round = 0; round < 200; round++) {
        gap now = gap_between(&mover, target);
        double closing = dot(now.direction, direction), step = (now.width - swell) / closing;
        if (now.width - swell < (mover.is_curved || target->is_curved ? 1e-6 : 1e-10)) {
            break;
        }
        if (closing <= 0 || (way += step) > limit) {
            return (double)INFINITY;
        }
        for (uint32_t i = 0; i < mover.point_count; i++) {
            mover.points[i] = along(mover.points[i], direction, step);
        }
    }
    return way;
}

static bool is_behind(const piece *triangle, const piece *body) {
    double height = 0;
    for (uint32_t i = 0; i < body->point_count; i++) {
        height += dot(triangle->normals[0], minus(body->points[i], triangle->points[0]));
    }
    return triangle->is_one_sided && height < 0;
}

static double answer_for(const trial *question, const piece *a, const piece *b, double swell) {
    if (question->kind == TRIAL_RAY || question->kind == TRIAL_SWEEP) {
        /* A triangle has no inside, so it cannot be made thinner than it is for a ray. */
        swell = question->kind == TRIAL_RAY && b->is_triangle ? fmax(swell, 0) : swell;
        return way_to_touch(*a, b, widen(question->direction), swell, (double)question->limit);
    }
    if (question->kind == TRIAL_CONTACT && (is_behind(a, b) || is_behind(b, a))) {
        return (double)INFINITY;
    }
    return gap_between(a, b).width - swell;
}

/* From the gap along one direction. For a cast that is across its way, and can only show a miss. */
static double least_possible(const trial *question, const piece *a, const piece *b) {
    gap quick = {.width = -(double)INFINITY};
    if (a->is_plane || b->is_plane) {
        return quick.width;
    }
    const vector between = minus(b->points[0], a->points[0]), way = widen(question->direction);
    try_direction(a, b, along(between, way, -dot(between, way)), &quick);
    if (dot(way, way) > 0) {
        return quick.width > 0.01 ? (double)INFINITY : -(double)INFINITY;
    }
    return quick.width;
}

double referee_answer(const trial *question, double swell) {
    static piece_list a, b;
    a.count = b.count = 0;
    if (question->a) {
        add_pieces(&a, question->a, &question->pose_a);
    } else {
        a.items[a.count++] =
            (piece){.point_count = 1, .points = {widen(as_vector(question->pose_a.position))}};
    }
    add_pieces(&b, question->b, &question->pose_b);
    double least = (double)INFINITY;
    for (uint32_t i = 0; i < a.count * b.count; i++) {
        const piece *first = &a.items[i / b.count], *second = &b.items[i % b.count];
        if (least_possible(question, first, second) - swell < least) {
            least = fmin(least, answer_for(question, first, second, swell));
        }
    }
    return least;
}

double referee_distance_to(const specimen *shape, const slc_pose *pose, slc_vec3 point) {
    return referee_answer(&(trial){.kind = TRIAL_DISTANCE,
                                   .b = shape,
                                   .pose_a.position = as_position(point),
                                   .pose_b = *pose},
                          0);
}
