/* Brute force in doubles, which shares no code with either side. */
#ifndef SLUICE_TESTS_DIFFERENTIAL_REFEREE_H
#define SLUICE_TESTS_DIFFERENTIAL_REFEREE_H

#include "tests/differential/specimen.h"

void referee_create(specimen *shape);
void referee_destroy(specimen *shape);

/* The answer if the shapes were thicker by `swell` between them, which may be negative. For a
 * contact or a distance that is simply less by `swell`, and `limit` is not applied. */
double referee_answer(const trial *question, double swell);

/* The signed distance from a point to a shape. */
double referee_distance_to(const specimen *shape, const slc_pose *pose, slc_vec3 point);

#endif
