/* Vectors of doubles, for the few places where differences of nearly equal products decide the
 * answer. Products of up to four coordinates cannot overflow here. */
#ifndef SLUICE_GEOMETRY_CORE_PRECISE_H
#define SLUICE_GEOMETRY_CORE_PRECISE_H

#include "base/maths.h"

typedef struct d3 {
    double x, y, z;
} d3;

static inline double max_d(double a, double b) {
    return a > b ? a : b;
}

static inline double min_d(double a, double b) {
    return a < b ? a : b;
}

static inline double clamp_d(double value, double low, double high) {
    return min_d(max_d(value, low), high);
}

static inline d3 d3_from(slc_vec3 v) {
    return (d3){v.x, v.y, v.z};
}

static inline slc_vec3 d3_round(d3 v) {
    return v3((float)v.x, (float)v.y, (float)v.z);
}

static inline d3 d3_add(d3 a, d3 b) {
    return (d3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline d3 d3_sub(d3 a, d3 b) {
    return (d3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline d3 d3_between(slc_vec3 from, slc_vec3 to) {
    return d3_sub(d3_from(to), d3_from(from));
}

/* The same for two places in the world. */
static inline d3 d3_between_positions(slc_position from, slc_position to) {
    return d3_sub((d3){to.x, to.y, to.z}, (d3){from.x, from.y, from.z});
}

static inline d3 d3_scale(d3 v, double scale) {
    return (d3){v.x * scale, v.y * scale, v.z * scale};
}

static inline d3 d3_add_scaled(d3 base, d3 direction, double scale) {
    return d3_add(base, d3_scale(direction, scale));
}

static inline double d3_dot(d3 a, d3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline d3 d3_cross(d3 a, d3 b) {
    return (d3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double d3_length_squared(d3 v) {
    return d3_dot(v, v);
}

/* Zero gives +y. */
static inline d3 d3_unit(d3 v) {
    double squared = d3_length_squared(v);
    return squared > 0 ? d3_scale(v, 1 / sqrt(squared)) : (d3){0, 1, 0};
}

/* Some unit vector at right angles to `v`. */
static inline d3 d3_perpendicular(d3 v) {
    return d3_unit(fabs(v.x) > fabs(v.z) ? (d3){-v.y, v.x, 0} : (d3){0, v.z, -v.y});
}

/* Works for any length. Zero gives +y. */
static inline slc_vec3 unit_vector(slc_vec3 v) {
    return d3_round(d3_unit(d3_from(v)));
}

#endif
