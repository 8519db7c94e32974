/* Every shape is a list of convex pieces. The signed distance of two pieces is the widest gap
 * between them along any direction, and the best direction is always a face's normal, or square to
 * two edges, or from a vertex to a vertex or an edge. All of those are tried. */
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
    for (uint32_t i = 0; i < shape->point_count; i++) {
        double height = dot(shape->points[i], direction);
        *low = height < *low ? height : *low;
        *high = height > *high ? height : *high;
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
    if (shape->type > SLC_SHAPE_PLANE) {
        return;
    }
    piece *made = shape->piece = calloc(1, sizeof *made);
    const uint32_t counts[] = {1, 2, 8, shape->point_count, 1};
    vector half = widen(shape->half_size);
    made->point_count = counts[shape->type];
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
    for (piece *at = &list->items[first]; at < &list->items[list->count]; at++) {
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
    return widest;
}

/* The gap is a convex function of the way gone, so Newton's steps never pass the first touch. */
static double way_to_touch(piece mover, const piece *target, vector direction, double swell,
                           double limit) {
    double way = 0;
    for (uint32_t round = 0; round < 200; round++) {
        gap now = gap_between(&mover, target);
        double closing = dot(now.direction, direction), step = (now.width - swell) / closing;
        if (now.width - swell < 1e-10) {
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
        least =
            fmin(least, answer_for(question, &a.items[i / b.count], &b.items[i % b.count], swell));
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
