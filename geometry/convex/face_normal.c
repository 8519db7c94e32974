/* Finds the face under a point of contact among those that support the shape. */
#include "geometry/convex/face_normal.h"

/* How far from its plane a point of a face may be, as a share of the coordinates. */
#define FACE_ROUNDING 2e-5f

slc_vec3 slc_convex_face_normal(const convex *body, slc_vec3 point, slc_vec3 normal,
                                slc_vec3 toward) {
    const float rounding = FACE_ROUNDING * (convex_size(body) + v3_largest(v3_abs(point)));
    const slc_vec3 directions[2] = {toward, normal};
    for (uint32_t i = 0; i < 2; i++) {
        convex_face face;
        slc_convex_face(body, directions[i], &face);
        if (face.count > 2 && v3_dot(face.normal, normal) > -FACE_ROUNDING &&
            v3_dot(face.normal, v3_sub(point, face.vertices[0])) >= body->radius - rounding) {
            return face.normal;
        }
    }
    return normal;
}
