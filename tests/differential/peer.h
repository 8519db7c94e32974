/* Jolt's answers, with no convex radius. */
#ifndef SLUICE_TESTS_DIFFERENTIAL_PEER_H
#define SLUICE_TESTS_DIFFERENTIAL_PEER_H

#include "tests/differential/specimen.h"

#ifdef __cplusplus
extern "C" {
#endif

void peer_start(void);
void peer_stop(void);

/* Jolt rounds a height field's heights, so its points are replaced by what Jolt holds. */
void peer_create(specimen *shape);
void peer_destroy(specimen *shape);

float peer_answer(const trial *question);

#ifdef __cplusplus
}
#endif

#endif
