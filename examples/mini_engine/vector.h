/* cglm's maths on Sluice's types, which have the same layout. Positions are kept apart from
 * vectors, so the engine also builds with SLUICE_DOUBLE_POSITIONS. */
#ifndef MINI_ENGINE_VECTOR_H
#define MINI_ENGINE_VECTOR_H

#include <sluice/types.h>

#include <cglm/mat3.h>
#include <cglm/quat.h>

typedef slc_vec3 vec;

#define XYZ(v) ((vec3){(v).x, (v).y, (v).z})

static inline vec add(vec a, vec b) {
    vec3 out;
    glm_vec3_add(XYZ(a), XYZ(b), out);
    return (vec){out[0], out[1], out[2]};
}

static inline vec sub(vec a, vec b) {
    vec3 out;
    glm_vec3_sub(XYZ(a), XYZ(b), out);
    return (vec){out[0], out[1], out[2]};
}

static inline vec scale(vec v, float by) {
    vec3 out;
    glm_vec3_scale(XYZ(v), by, out);
    return (vec){out[0], out[1], out[2]};
}

static inline vec cross(vec a, vec b) {
    vec3 out;
    glm_vec3_cross(XYZ(a), XYZ(b), out);
    return (vec){out[0], out[1], out[2]};
}

static inline float dot(vec a, vec b) {
    return glm_vec3_dot(XYZ(a), XYZ(b));
}

static inline float length(vec v) {
    return glm_vec3_norm(XYZ(v));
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
    versor step = {by.x / 2, by.y / 2, by.z / 2, 1}, start = {q.x, q.y, q.z, q.w}, end;
    glm_quat_mul(step, start, end);
    glm_quat_normalize(end);
    return (slc_quat){end[0], end[1], end[2], end[3]};
}

static inline vec rotated(slc_quat q, vec v) {
    vec3 out;
    glm_quat_rotatev((versor){q.x, q.y, q.z, q.w}, XYZ(v), out);
    return (vec){out[0], out[1], out[2]};
}

/* A symmetric matrix, such as an inertia. */
typedef struct tensor {
    mat3 entries;
} tensor;

static inline vec times(tensor *t, vec v) {
    vec3 out;
    glm_mat3_mulv(t->entries, XYZ(v), out);
    return (vec){out[0], out[1], out[2]};
}

/* R t R', which is `t` of a turned body in the world's axes. */
static inline tensor turned_tensor(tensor t, slc_quat q) {
    mat3 rotation, half;
    glm_quat_mat3((versor){q.x, q.y, q.z, q.w}, rotation);
    glm_mat3_mul(rotation, t.entries, half);
    glm_mat3_transpose(rotation);
    glm_mat3_mul(half, rotation, t.entries);
    return t;
}

static inline slc_position moved_by(slc_position from, vec way) {
    return (slc_position){from.x + way.x, from.y + way.y, from.z + way.z};
}

/* Subtracting before rounding keeps it exact far from the origin. */
static inline vec between(slc_position from, slc_position to) {
    return (vec){(float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z)};
}

#endif
