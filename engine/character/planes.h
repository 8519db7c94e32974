/* The few planes that hem a character in, and the nearest vector that they all allow. */
#ifndef SLUICE_ENGINE_CHARACTER_PLANES_H
#define SLUICE_ENGINE_CHARACTER_PLANES_H

#include "base/maths.h"

#define PLANE_CAPACITY 16u

/* Plane i allows the vectors with dot(normals[i], v) >= least[i]. The normals are unit. */
typedef struct plane_set {
    uint32_t count;
    slc_vec3 normals[PLANE_CAPACITY];
    float least[PLANE_CAPACITY];
} plane_set;

/* False if the set is full. */
static inline bool planes_add(plane_set *planes, slc_vec3 normal, float least) {
    if (planes->count == PLANE_CAPACITY) {
        return false;
    }
    planes->normals[planes->count] = normal;
    planes->least[planes->count++] = least;
    return true;
}

/* False if they allow nothing. A vector may be outside a plane by `tolerance`. */
bool slc_planes_project(const plane_set *planes, slc_vec3 wanted, float tolerance,
                        slc_vec3 *nearest);

/* The same for a motion, with planes through the origin. It is zero if next to nothing is left,
 * which is what keeps a character still in a corner. */
slc_vec3 slc_planes_clip(const plane_set *planes, slc_vec3 motion);

#endif
