/* Chooses the four points of a patch that a solver needs. */
#include "geometry/convex/convex.h"

/* A later point must win by this share, so that rounding does not break a tie differently at each
 * step. */
#define CLEAR_WIN 1.001f
/* The same for depth, as a share of the distance between the two points. */
#define CLEAR_DEPTH 1e-5f
/* A patch that is tilted less than this may be at rest. Its four points may then miss this much of
 * its depth: a share of its radius, and never more than a length. */
#define RESTING_SLOPE 0.04f
#define MISSED_SHARE 2e-3f
#define MOST_MISSED 5e-4f

static void move_to(patch_point *points, uint32_t place, uint32_t chosen) {
    patch_point displaced = points[place];
    points[place] = points[chosen];
    points[chosen] = displaced;
}

static uint32_t deepest(const patch_point *points, uint32_t count) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++) {
        float apart = v3_largest(v3_abs(v3_sub(points[i].on_a, points[best].on_a)));
        best = points[i].distance < points[best].distance - CLEAR_DEPTH * apart ? i : best;
    }
    return best;
}

typedef struct contest {
    uint32_t winner; /* zero while nothing has scored */
    float score;
} contest;

static void compete(contest *state, uint32_t index, float score) {
    bool wins = score > state->score * CLEAR_WIN;
    state->winner = wins ? index : state->winner;
    state->score = wins ? score : state->score;
}

/* Twice the area that `point` adds beyond an edge is its offset along this. */
static slc_vec3 edge_outward(const patch_point *from, const patch_point *to, slc_vec3 normal) {
    return v3_cross(v3_sub(to->on_a, from->on_a), normal);
}

/* Moves to the front the points that span the most area with the first. */
static uint32_t span_from_first(patch_point *points, uint32_t count, slc_vec3 normal) {
    contest farthest = {0};
    for (uint32_t i = 1; i < count; i++) {
        compete(&farthest, i,
                v3_length_squared(v3_cross(v3_sub(points[i].on_a, points[0].on_a), normal)));
    }
    if (!farthest.winner) {
        return 1;
    }
    move_to(points, 1, farthest.winner);

    /* A point that adds next to no area is in line with the others, and adds no support. */
    float least_area = 1e-5f * farthest.score;
    contest widest = {0, least_area};
    slc_vec3 side = edge_outward(&points[0], &points[1], normal);
    for (uint32_t i = 2; i < count; i++) {
        compete(&widest, i, fabsf(v3_dot(v3_sub(points[i].on_a, points[0].on_a), side)));
    }
    if (!widest.winner) {
        return 2;
    }
    move_to(points, 2, widest.winner);

    bool clockwise = v3_dot(v3_sub(points[2].on_a, points[0].on_a), side) > 0;
    slc_vec3 up = clockwise ? v3_negate(normal) : normal;
    contest outermost = {0, least_area};
    for (uint32_t from = 2, to = 0; to < 3; from = to++) {
        slc_vec3 outward = edge_outward(&points[from], &points[to], up);
        for (uint32_t i = 3; i < count; i++) {
            compete(&outermost, i, v3_dot(v3_sub(points[i].on_a, points[from].on_a), outward));
        }
    }
    if (!outermost.winner) {
        return 3;
    }
    move_to(points, 3, outermost.winner);
    return 4;
}

/* The point that is farthest from the middle, and how far that is. */
static contest outermost_point(const patch_point *points, uint32_t count) {
    slc_vec3 sum = {0};
    for (uint32_t i = 1; i < count; i++) {
        sum = v3_add(sum, v3_sub(points[i].on_a, points[0].on_a));
    }
    const slc_vec3 middle = v3_scale(sum, 1 / (float)count);
    contest outermost = {0};
    for (uint32_t i = 0; i < count; i++) {
        compete(&outermost, i,
                v3_length_squared(v3_sub(v3_sub(points[i].on_a, points[0].on_a), middle)));
    }
    outermost.score = sqrtf(outermost.score);
    return outermost;
}

/* Where two faces rest on each other, the deepest point wanders with every tremor. Starting from it
 * would change the four at each step and lose their warm starts, so the outline decides there. */
uint32_t slc_reduce_points(patch_point *points, uint32_t count, slc_vec3 normal) {
    if (count <= SLC_MAX_MANIFOLD_POINTS) {
        return count;
    }
    const contest outermost = outermost_point(points, count);
    const float depth = points[deepest(points, count)].distance;
    if (points[outermost.winner].distance - depth <= RESTING_SLOPE * outermost.score) {
        move_to(points, 0, outermost.winner);
        const uint32_t kept = span_from_first(points, count, normal);
        const float missed = points[deepest(points, kept)].distance - depth;
        if (missed <= min_f(MISSED_SHARE * outermost.score, MOST_MISSED)) {
            return kept;
        }
    }
    move_to(points, 0, deepest(points, count));
    return span_from_first(points, count, normal);
}
