/* The little maths that the engine needs. */
#ifndef MINI_ENGINE_VECTOR_H
#define MINI_ENGINE_VECTOR_H

#include <sluice/types.h>

#include <math.h>

typedef slc_vec3 vec;

static inline vec add(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec sub(vec a, vec b) {
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec scale(vec v, float by) {
    return (vec){v.x * by, v.y * by, v.z * by};
}

static inline float dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec cross(vec a, vec b) {
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float length(vec v) {
    return sqrtf(dot(v, v));
}

static inline vec unit(vec v) {
    return scale(v, 1 / length(v));
}

/* No longer than `limit`. */
static inline vec shorten(vec v, float limit) {
    return dot(v, v) > limit * limit ? scale(v, limit / length(v)) : v;
}

/* The part of `v` that lies across the unit vector `normal`. */
static inline vec across(vec v, vec normal) {
    return sub(v, scale(normal, dot(v, normal)));
}

/* Turns `q` further by a small rotation vector. */
static inline slc_quat turn(slc_quat q, vec by) {
    vec axis = {q.x, q.y, q.z};
    vec v = add(axis, scale(add(scale(by, q.w), cross(by, axis)), 0.5f));
    float w = q.w - 0.5f * dot(by, axis);
    float inverse = 1 / sqrtf(dot(v, v) + w * w);
    return (slc_quat){v.x * inverse, v.y * inverse, v.z * inverse, w * inverse};
}

#endif
