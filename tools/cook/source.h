/* A model file, as Assimp reads it. */
#ifndef SLUICE_COOK_SOURCE_H
#define SLUICE_COOK_SOURCE_H

#include <assimp/scene.h>

/* Returns null and sets `*scene`, or returns the cause of a failure. What Assimp warns of is added
 * to `*warnings`, an stb_ds array of strings to free. */
const char *source_import(const char *path, const struct aiScene **scene, char ***warnings);

#endif
