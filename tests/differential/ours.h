/* Sluice's answers. */
#ifndef SLUICE_TESTS_DIFFERENTIAL_OURS_H
#define SLUICE_TESTS_DIFFERENTIAL_OURS_H

#include "tests/differential/specimen.h"

typedef struct our_answer {
    float distance;
    slc_vec3 on_a, on_b, normal; /* of a contact or a distance */
} our_answer;

slc_result our_create(specimen *shape);
our_answer our_answer_to(const trial *question);

#endif
