/* Narrows a ray to the part that lies behind each of a polyhedron's planes. */
#ifndef SLUICE_GEOMETRY_PRIMITIVES_SLABS_H
#define SLUICE_GEOMETRY_PRIMITIVES_SLABS_H

#include "geometry/core/geometry.h"

#include "base/maths.h"

typedef struct ray_span {
    float enter, leave;
    uint32_t entry_plane;
} ray_span;

static inline ray_span span_whole(void) {
    return (ray_span){-INFINITY, INFINITY, 0};
}

/* The ray starts `height` above the plane, and climbs by `rate`. One that lies in it stays. */
static inline void span_clip(ray_span *span, float height, float rate, uint32_t plane) {
    if (rate == 0) {
        span->leave = height > 0 ? -INFINITY : span->leave;
        return;
    }
    float crossing = -height / rate;
    bool enters_later = (int)(rate < 0) & (int)(crossing > span->enter);
    span->entry_plane = enters_later ? plane : span->entry_plane;
    span->enter = enters_later ? crossing : span->enter;
    span->leave = min_f(span->leave, rate > 0 ? crossing : INFINITY);
}

/* Sets the hit's distance and position. */
static inline bool span_hit(const ray_span *span, slc_vec3 origin, const slc_cast_path *path,
                            slc_cast_hit *hit) {
    float enter = max_f(span->enter, 0);
    if (enter > min_f(span->leave, path->length) || enter == INFINITY) {
        return false;
    }
    hit->distance = enter;
    hit->point = v3_add_scaled(origin, path->direction, enter);
    return true;
}

#endif
