/* Convex shapes, each with a description of its own from which its extent in any direction follows
 * in closed form. That is enough to prove an answer right. */
#ifndef SLUICE_TESTS_GEOMETRY_SOLIDS_FORMS_H
#define SLUICE_TESTS_GEOMETRY_SOLIDS_FORMS_H

#include "geometry/core/precise.h"
#include "tests/support/composite_fixtures.h"
#include "tests/support/shape_zoo.h"

typedef enum form_kind {
    FORM_CYLINDER,
    FORM_CONE,
    FORM_TAPERED_CYLINDER,
    FORM_TAPERED_CAPSULE,
    FORM_SPHERE,
    FORM_CAPSULE,
    FORM_BOX,
    FORM_HULL,
    FORM_KINDS
} form_kind;

/* The hull of up to eight beads, each a disc swollen by a ball; then scaled, then posed. */
typedef struct form {
    slc_shape *shape;
    slc_pose pose;
    slc_vec3 scale;
    uint32_t count;
    slc_vec3 centres[8];
    float discs[8], balls[8];
} form;

/* Some are rounded and some scaled. An aligned one has round sizes, on a grid, at right angles. */
form random_form(rng *random, form_kind kind, bool aligned);

/* How far it reaches along a unit direction. */
double form_reach(const form *body, d3 direction);

/* The widest gap from a to b along any direction that a search from `hint` finds. */
double widest_gap(const form *a, const form *b, d3 hint, rng *random);

static inline form point_form(slc_vec3 point) {
    return (form){.scale = {1, 1, 1}, .count = 1, .centres = {point}};
}

#define assert_close(value, wanted, tolerance)                                                     \
    do {                                                                                           \
        const double value_ = (value), wanted_ = (wanted);                                         \
        if (!(fabs(value_ - wanted_) <= (tolerance))) {                                            \
            cr_assert(false, "%s is %.9g, not %.9g", #value, value_, wanted_);                     \
        }                                                                                          \
    } while (0)

#endif
