/* For builds with assertions. */
#ifndef SLUICE_ENGINE_BODIES_VERSION_CHECK_H
#define SLUICE_ENGINE_BODIES_VERSION_CHECK_H

#include "engine/bodies/world_version.h"

/* Asserts that the columns, the counts and the trees of a version agree. No reader may see it yet.
 */
void slc_version_check(const world_version *version);

#endif
