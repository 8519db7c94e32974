/* The shapes under test, as plain data from which Sluice, Jolt and the referee each build their
 * own. */
#ifndef SLUICE_TESTS_DIFFERENTIAL_SPECIMEN_H
#define SLUICE_TESTS_DIFFERENTIAL_SPECIMEN_H

#include <sluice/shape.h>

enum {
    MOST_POINTS = 64,
    MOST_TRIANGLES = 128,
    MOST_CHILDREN = 6,
    FIELD_SAMPLES = 8
};

typedef struct specimen {
    slc_shape_type type;
    float radius;       /* of a sphere or a capsule */
    float end_radii[2]; /* of the bottom and top of a cylinder, a cone or a tapered shape */
    slc_vec3 half_size; /* of a box; y is a half height, and x a height field's spacing */
    uint32_t point_count, triangle_count, child_count;
    slc_vec3 points[MOST_POINTS]; /* of a hull, a mesh or a height field */
    uint32_t triangles[MOST_TRIANGLES][3];
    const struct specimen *children[MOST_CHILDREN];
    slc_pose child_poses[MOST_CHILDREN];
    const struct specimen *source; /* of a scaled shape */
    slc_vec3 scale;

    slc_shape *ours;
    const struct peer_shape *peer;
    struct piece *piece; /* the referee's, of a convex shape */
} specimen;

static inline const specimen *unscaled(const specimen *shape) {
    return shape->source ? shape->source : shape;
}

static inline bool has_ends(const specimen *shape) {
    return shape->type >= SLC_SHAPE_CYLINDER && shape->type <= SLC_SHAPE_TAPERED_CAPSULE;
}

typedef enum trial_kind {
    TRIAL_CONTACT,  /* the deepest point of all manifolds */
    TRIAL_DISTANCE, /* the signed distance; triangles count from both sides */
    TRIAL_RAY,
    TRIAL_SWEEP,
    TRIAL_KINDS
} trial_kind;

/* One question. Its answer is a distance, or infinity if that is beyond `limit`. A cast moves `a`
 * against `b` and counts back faces; a ray has only a's position. */
typedef struct trial {
    trial_kind kind;
    const specimen *a, *b;
    slc_pose pose_a, pose_b;
    slc_vec3 direction;
    float limit;
} trial;

#endif
