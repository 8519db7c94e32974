/* Vectors, rotations, poses and bounds, by value. Every operation gives the same bits on every CPU:
 * vectors go through the part of cglm that does, and rotations are written out. Of libm, only
 * sqrt, fabs, floor and their like are exact enough to use in the library. */
#ifndef SLUICE_BASE_MATHS_H
#define SLUICE_BASE_MATHS_H

#include "base/platform/compiler.h"

#include <sluice/types.h>

#ifndef CGLM_ALL_UNALIGNED
#define CGLM_ALL_UNALIGNED
#endif
#include <cglm/vec3.h>

#include <math.h>

static inline float min_f(float a, float b) {
    return a < b ? a : b;
}

static inline float max_f(float a, float b) {
    return a > b ? a : b;
}

static inline float clamp_f(float value, float low, float high) {
    return min_f(max_f(value, low), high);
}

/* ---- Vectors ---- */

#define AS_CGLM(v) ((vec3){(v).x, (v).y, (v).z})

static inline slc_vec3 v3(float x, float y, float z) {
    return (slc_vec3){x, y, z};
}

static inline slc_vec3 v3_splat(float value) {
    return v3(value, value, value);
}

static inline slc_vec3 v3_from_array(const float *xyz) {
    return v3(xyz[0], xyz[1], xyz[2]);
}

static inline float v3_axis(slc_vec3 v, uint32_t axis) {
    return AS_CGLM(v)[axis];
}

static inline slc_vec3 v3_add(slc_vec3 a, slc_vec3 b) {
    return v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline slc_vec3 v3_sub(slc_vec3 a, slc_vec3 b) {
    return v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline slc_vec3 v3_mul(slc_vec3 a, slc_vec3 b) {
    return v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline slc_vec3 v3_scale(slc_vec3 v, float scale) {
    return v3(v.x * scale, v.y * scale, v.z * scale);
}

static inline slc_vec3 v3_negate(slc_vec3 v) {
    return v3(-v.x, -v.y, -v.z);
}

static inline slc_vec3 v3_abs(slc_vec3 v) {
    return v3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

static inline slc_vec3 v3_min(slc_vec3 a, slc_vec3 b) {
    return v3(min_f(a.x, b.x), min_f(a.y, b.y), min_f(a.z, b.z));
}

static inline slc_vec3 v3_max(slc_vec3 a, slc_vec3 b) {
    return v3(max_f(a.x, b.x), max_f(a.y, b.y), max_f(a.z, b.z));
}

static inline float v3_largest(slc_vec3 v) {
    return max_f(max_f(v.x, v.y), v.z);
}

static inline float v3_smallest(slc_vec3 v) {
    return min_f(min_f(v.x, v.y), v.z);
}

/* Of equal parts, the first. */
static inline uint32_t v3_largest_axis(slc_vec3 v) {
    uint32_t axis = v.y > v.x;
    return v.z > v3_axis(v, axis) ? 2 : axis;
}

static inline bool v3_is_zero(slc_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* base + direction * scale */
static inline slc_vec3 v3_add_scaled(slc_vec3 base, slc_vec3 direction, float scale) {
    vec3 sum = {base.x, base.y, base.z};
    glm_vec3_muladds(AS_CGLM(direction), scale, sum);
    return v3_from_array(sum);
}

static inline float v3_dot(slc_vec3 a, slc_vec3 b) {
    return glm_vec3_dot(AS_CGLM(a), AS_CGLM(b));
}

static inline slc_vec3 v3_cross(slc_vec3 a, slc_vec3 b) {
    vec3 product;
    glm_vec3_cross(AS_CGLM(a), AS_CGLM(b), product);
    return v3_from_array(product);
}

static inline float v3_length_squared(slc_vec3 v) {
    return v3_dot(v, v);
}

static inline float v3_length(slc_vec3 v) {
    return glm_vec3_norm(AS_CGLM(v));
}

/* ---- Rotations ---- */

/* The columns: where the rotation takes each axis. */
typedef struct basis {
    slc_vec3 x, y, z;
} basis;

static inline float quat_length_squared(slc_quat q) {
    return (q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w);
}

static inline slc_quat quat_or_identity(slc_quat q) {
    return quat_length_squared(q) == 0 ? (slc_quat){0, 0, 0, 1} : q;
}

/* Divides by the length, so `q` need not be unit. Zero gives the identity. */
static inline basis basis_from_quat(slc_quat q) {
    float length_squared = quat_length_squared(q);
    float s = length_squared > 0 ? 2 / length_squared : 0;
    float xs = q.x * s, ys = q.y * s, zs = q.z * s;
    float xx = q.x * xs, yy = q.y * ys, zz = q.z * zs;
    float xy = q.x * ys, xz = q.x * zs, yz = q.y * zs;
    float wx = q.w * xs, wy = q.w * ys, wz = q.w * zs;
    return (basis){{1 - (yy + zz), xy + wz, xz - wy},
                   {xy - wz, 1 - (xx + zz), yz + wx},
                   {xz + wy, yz - wx, 1 - (xx + yy)}};
}

static inline slc_vec3 basis_rotate(const basis *b, slc_vec3 v) {
    return v3_add_scaled(v3_add_scaled(v3_scale(b->x, v.x), b->y, v.y), b->z, v.z);
}

static inline slc_vec3 basis_unrotate(const basis *b, slc_vec3 v) {
    return v3(v3_dot(b->x, v), v3_dot(b->y, v), v3_dot(b->z, v));
}

/* The half size of the axis-aligned box around a rotated one. */
static inline slc_vec3 basis_reach(const basis *b, slc_vec3 half_size) {
    basis magnitudes = {v3_abs(b->x), v3_abs(b->y), v3_abs(b->z)};
    return basis_rotate(&magnitudes, half_size);
}

/* Rotates by `inner`, then by `outer`. */
static inline slc_quat quat_multiply(slc_quat outer, slc_quat inner) {
    slc_quat a = quat_or_identity(outer), b = quat_or_identity(inner);
    return (slc_quat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                      (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                      (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                      (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

/* ---- Bounds ---- */

/* An axis-aligned box of floats, in some local frame. For the world's, see base/position.h. */
#if defined(SLUICE_DOUBLE_POSITIONS)
typedef struct aabb {
    slc_vec3 min, max;
} aabb;
#else
typedef slc_bounds aabb;
#endif

/* Overlaps nothing, and is the identity of bounds_union. */
static inline aabb bounds_empty(void) {
    return (aabb){v3_splat(INFINITY), v3_splat(-INFINITY)};
}

static inline aabb bounds_around(slc_vec3 centre, slc_vec3 half_size) {
    return (aabb){v3_sub(centre, half_size), v3_add(centre, half_size)};
}

static inline aabb bounds_union(aabb a, aabb b) {
    return (aabb){v3_min(a.min, b.min), v3_max(a.max, b.max)};
}

static inline aabb bounds_include(aabb bounds, slc_vec3 point) {
    return bounds_union(bounds, (aabb){point, point});
}

static inline aabb bounds_inflate(aabb bounds, float margin) {
    return (aabb){v3_sub(bounds.min, v3_splat(margin)), v3_add(bounds.max, v3_splat(margin))};
}

static inline aabb bounds_translate(aabb bounds, slc_vec3 offset) {
    return (aabb){v3_add(bounds.min, offset), v3_add(bounds.max, offset)};
}

static inline slc_vec3 bounds_centre(aabb bounds) {
    return v3_scale(v3_add(bounds.min, bounds.max), 0.5f);
}

static inline slc_vec3 bounds_size(aabb bounds) {
    return v3_sub(bounds.max, bounds.min);
}

static inline bool bounds_overlap(aabb a, aabb b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

#endif
