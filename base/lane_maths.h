/* Vectors and rotations, one to a lane. Each rounds as its namesake in base/maths.h does. */
#ifndef SLUICE_BASE_LANE_MATHS_H
#define SLUICE_BASE_LANE_MATHS_H

#include "base/maths.h"
#include "base/platform/lanes.h"

SLC_INLINE fw fw_zero(void) {
    return fw_splat(0);
}

SLC_INLINE fw fw_negate(fw v) {
    return fw_times_sign(v, fw_splat(-1));
}

SLC_INLINE fw fw_scale(fw v, float scale) {
    return fw_mul(v, fw_splat(scale));
}

/* base + a * b, rounded twice. */
SLC_INLINE fw fw_add_product(fw base, fw a, fw b) {
    return fw_add(base, fw_mul(a, b));
}

/* a * b - c * d */
SLC_INLINE fw fw_determinant(fw a, fw b, fw c, fw d) {
    return fw_sub(fw_mul(a, b), fw_mul(c, d));
}

/* NaN gives `low`. */
SLC_INLINE fw fw_clamp(fw v, fw low, fw high) {
    return fw_min(fw_max(v, low), high);
}

/* To within `limit` of zero. */
SLC_INLINE fw fw_limit(fw v, fw limit) {
    return fw_clamp(v, fw_negate(limit), limit);
}

/* ---- Vectors ---- */

typedef struct v3w {
    fw x, y, z;
} v3w;

SLC_INLINE v3w v3w_splat(slc_vec3 v) {
    return (v3w){fw_splat(v.x), fw_splat(v.y), fw_splat(v.z)};
}

SLC_INLINE v3w v3w_add(v3w a, v3w b) {
    return (v3w){fw_add(a.x, b.x), fw_add(a.y, b.y), fw_add(a.z, b.z)};
}

SLC_INLINE v3w v3w_sub(v3w a, v3w b) {
    return (v3w){fw_sub(a.x, b.x), fw_sub(a.y, b.y), fw_sub(a.z, b.z)};
}

SLC_INLINE v3w v3w_scale(v3w v, fw scale) {
    return (v3w){fw_mul(v.x, scale), fw_mul(v.y, scale), fw_mul(v.z, scale)};
}

SLC_INLINE v3w v3w_add_scaled(v3w base, v3w direction, fw scale) {
    return v3w_add(base, v3w_scale(direction, scale));
}

SLC_INLINE v3w v3w_times_sign(v3w v, fw of) {
    return (v3w){fw_times_sign(v.x, of), fw_times_sign(v.y, of), fw_times_sign(v.z, of)};
}

SLC_INLINE v3w v3w_negate(v3w v) {
    return v3w_times_sign(v, fw_splat(-1));
}

SLC_INLINE v3w v3w_abs(v3w v) {
    return (v3w){fw_abs(v.x), fw_abs(v.y), fw_abs(v.z)};
}

SLC_INLINE v3w v3w_limit(v3w v, v3w limit) {
    return (v3w){fw_limit(v.x, limit.x), fw_limit(v.y, limit.y), fw_limit(v.z, limit.z)};
}

SLC_INLINE v3w v3w_select(lane_mask mask, v3w chosen, v3w other) {
    return (v3w){fw_select(mask, chosen.x, other.x), fw_select(mask, chosen.y, other.y),
                 fw_select(mask, chosen.z, other.z)};
}

SLC_INLINE fw v3w_largest(v3w v) {
    return fw_max(fw_max(v.x, v.y), v.z);
}

SLC_INLINE fw v3w_smallest(v3w v) {
    return fw_min(fw_min(v.x, v.y), v.z);
}

SLC_INLINE fw v3w_dot(v3w a, v3w b) {
    return fw_add_product(fw_add_product(fw_mul(a.x, b.x), a.y, b.y), a.z, b.z);
}

SLC_INLINE v3w v3w_cross(v3w a, v3w b) {
    return (v3w){fw_determinant(a.y, b.z, a.z, b.y), fw_determinant(a.z, b.x, a.x, b.z),
                 fw_determinant(a.x, b.y, a.y, b.x)};
}

SLC_INLINE fw v3w_length_squared(v3w v) {
    return v3w_dot(v, v);
}

SLC_INLINE fw v3w_length(v3w v) {
    return fw_sqrt(v3w_dot(v, v));
}

/* A vector and a fourth number, as they lie in memory. */
typedef struct v4w {
    v3w v;
    fw w;
} v4w;

SLC_INLINE v4w v4w_gather(const void *const items[LANES], size_t offset) {
    fw columns[4];
    fw_gather(columns, items, offset);
    return (v4w){{columns[0], columns[1], columns[2]}, columns[3]};
}

SLC_INLINE void v4w_scatter(v4w value, void *const items[LANES], size_t offset) {
    fw columns[4] = {value.v.x, value.v.y, value.v.z, value.w};
    fw_scatter(columns, items, offset);
}

/* Vectors that are written or read one at a time, and used as lanes. */
typedef struct vector_group {
    float x[MOST_LANES], y[MOST_LANES], z[MOST_LANES];
} vector_group;

SLC_INLINE slc_vec3 group_get(const vector_group *group, uint32_t lane) {
    return v3(group->x[lane], group->y[lane], group->z[lane]);
}

SLC_INLINE void group_set(vector_group *group, uint32_t lane, slc_vec3 v) {
    group->x[lane] = v.x;
    group->y[lane] = v.y;
    group->z[lane] = v.z;
}

/* Vector `first` of an array of groups, which is a multiple of LANES, and those after it. */
SLC_INLINE v3w groups_load(const vector_group *groups, uint32_t first) {
    const vector_group *group = &groups[first / MOST_LANES];
    const uint32_t lane = first % MOST_LANES;
    return (v3w){fw_load(group->x + lane), fw_load(group->y + lane), fw_load(group->z + lane)};
}

SLC_INLINE void group_store(vector_group *group, v3w v) {
    fw_store(group->x, v.x);
    fw_store(group->y, v.y);
    fw_store(group->z, v.z);
}

/* ---- Rotations: quaternions of any length but zero ---- */

typedef struct basis_lanes {
    v3w x, y, z;
} basis_lanes;

SLC_INLINE fw quatw_length_squared(v4w q) {
    return fw_add(fw_add_product(fw_mul(q.v.x, q.v.x), q.v.y, q.v.y),
                  fw_add_product(fw_mul(q.v.z, q.v.z), q.w, q.w));
}

SLC_INLINE v4w quatw_or_identity(v4w q) {
    return (v4w){q.v, fw_select(fw_less(fw_zero(), quatw_length_squared(q)), q.w, fw_splat(1))};
}

SLC_INLINE v4w quatw_conjugate(v4w q) {
    return (v4w){v3w_negate(q.v), q.w};
}

/* A rotation times its conjugate has a vector part of exactly zero. */
SLC_INLINE v4w quatw_multiply(v4w outer, v4w inner) {
    const v3w along = v3w_add_scaled(v3w_scale(inner.v, outer.w), outer.v, inner.w);
    return (v4w){v3w_add(along, v3w_cross(outer.v, inner.v)),
                 fw_sub(fw_mul(outer.w, inner.w), v3w_dot(outer.v, inner.v))};
}

/* The rotation's matrix less the identity: what it adds to a vector. */
SLC_INLINE basis_lanes basisw_change_from_quat(v4w q) {
    const v3w s = v3w_scale(q.v, fw_div(fw_splat(2), quatw_length_squared(q)));
    const fw xx = fw_mul(q.v.x, s.x), yy = fw_mul(q.v.y, s.y), zz = fw_mul(q.v.z, s.z);
    const fw xy = fw_mul(q.v.x, s.y), xz = fw_mul(q.v.x, s.z), yz = fw_mul(q.v.y, s.z);
    const v3w w = v3w_scale(s, q.w);
    return (basis_lanes){{fw_negate(fw_add(yy, zz)), fw_add(xy, w.z), fw_sub(xz, w.y)},
                         {fw_sub(xy, w.z), fw_negate(fw_add(xx, zz)), fw_add(yz, w.x)},
                         {fw_add(xz, w.y), fw_sub(yz, w.x), fw_negate(fw_add(xx, yy))}};
}

SLC_INLINE basis_lanes basisw_from_quat(v4w q) {
    basis_lanes b = basisw_change_from_quat(q);
    b.x.x = fw_add(b.x.x, fw_splat(1));
    b.y.y = fw_add(b.y.y, fw_splat(1));
    b.z.z = fw_add(b.z.z, fw_splat(1));
    return b;
}

SLC_INLINE v3w basisw_rotate(const basis_lanes *b, v3w v) {
    return v3w_add_scaled(v3w_add_scaled(v3w_scale(b->x, v.x), b->y, v.y), b->z, v.z);
}

SLC_INLINE v3w basisw_unrotate(const basis_lanes *b, v3w v) {
    return (v3w){v3w_dot(b->x, v), v3w_dot(b->y, v), v3w_dot(b->z, v)};
}

#endif
