/* A model file as one list of triangles. */
#ifndef SLUICE_COOK_MODEL_H
#define SLUICE_COOK_MODEL_H

#include <sluice/types.h>

#include <cglm/struct.h>
#undef STBDS_NO_SHORT_NAMES /* which a host's flags may define */
#include <stb_ds.h>

typedef struct triangle {
    uint32_t corners[3];
} triangle;

/* Each member is an stb_ds array. Corners in the very same place are one vertex. */
typedef struct model {
    vec3s *vertices;
    triangle *triangles;
    uint32_t *materials; /* by triangle */
    char **material_names;
    char **warnings; /* from Assimp, such as of faces that it dropped */
} model;

/* Every instance of every mesh, where its nodes put it, times `scale`. Returns null, or the cause
 * of a failure, which may have several lines. */
const char *model_read(model *made, const char *path, float scale);
void model_free(model *read);

#endif
