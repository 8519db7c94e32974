/* Shapes as triangles, kept where the page's vertex shader finds them.
 *
 * Models with about as many triangles share a *shelf*: one texture, cut into cells of one size. All
 * the instances of a shelf are one draw call, so 60,000 different shapes cost no more than one. */
#ifndef INSPECTOR_MODELS_H
#define INSPECTOR_MODELS_H

#include "session.h"

#include <cglm/mat4.h>

typedef struct model {
    uint32_t shelf; /* the triangles that each of its cells has room for */
    uint32_t cell;
} model;

/* Around the calls below. Models that are new go into the reply, as "models". */
void models_begin_frame(void);
void models_end_frame(void);

/* The model of a shape that is not a compound. Shapes that differ only in size share one, so this
 * may also scale `placement`. */
model model_of_shape(slc_shape *shape, const slc_shape_info *info, mat4 placement);

model model_of_box(slc_vec3 half_size, mat4 placement);
model model_of_sphere(float radius, mat4 placement);

#endif
