/* The benchmark scenes: bodies whose place at any step is a function of the seed alone. */
#ifndef BENCH_SCENES_SCENE_H
#define BENCH_SCENES_SCENE_H

#include "harness/frame.h"

typedef enum shape_set {
    SHAPES_NONE,
    SHAPES_BOXES,
    SHAPES_MIXED
} shape_set;

/* The list ends with null. */
extern const char *const shape_set_names[];

/* So that a step times a speed fits 32 bits. */
#define SCENE_MAX_STEPS 1000000u

typedef struct scene scene;
typedef struct track track;

typedef struct scene_kind {
    const char *name, *summary;
    shape_set default_shapes;
    bool shows_funnel; /* even without --statistics */
    /* The rest is the scene's definition. Only `describe` is required. */
    void (*describe)(const scene *s, uint32_t i, uint32_t step, track *out);
    /* Bodies beyond the count asked for. */
    uint32_t (*extra_bodies)(const scene *s);
    /* Overrides the centre of a moving body, where its track cannot say it. */
    void (*place)(const scene *s, uint32_t i, uint32_t step, int64_t centre[3]);
    /* Is the body removed and described anew at this step? */
    bool (*renews)(const scene *s, uint32_t i, uint32_t step);
    bool renews_in_bulk, teleports;
    uint32_t site_count; /* body i belongs to site i % site_count; zero is one site */
    /* With mixed shapes: gives the bodies their shapes, flags and groups. */
    void (*furnish)(scene *s);
    /* With mixed shapes: registers the scene's callbacks. */
    void (*attach)(slc_world *world);
} scene_kind;

typedef struct scene_desc {
    const scene_kind *kind;
    uint32_t bodies;
    uint64_t seed;
    shape_set shapes;
    uint32_t
        distance; /* in metres, of the scene from the origin and of its sites from each other */
} scene_desc;

/* The first STANDARD_SCENE_COUNT are the standard ones. The list ends with null. */
#define STANDARD_SCENE_COUNT 5
extern const scene_kind *const scene_kinds[];

/* Null if there is none. */
const scene_kind *scene_find(const char *name);

/* Shapes come from `allocator`. */
scene *scene_create(const scene_desc *desc, slc_allocator allocator);
void scene_destroy(scene *s);

/* Steps must come in order, unless the scene renews no bodies. The frame lives with the scene. */
const frame *scene_frame(scene *s, uint32_t step);

/* Of a bounds-only body, in a scene that renews none. Any thread, beside scene_frame too. */
slc_bounds scene_bounds_at(const scene *s, uint32_t i, uint32_t step);

/* Brings the bounds of the frame's shaped bodies up to date. Call it at every step, or at none. */
void scene_bound_shapes(scene *s);

/* Are they neighbours in a ragdoll, which never meet? */
bool scene_joins(const frame *f, uint32_t a, uint32_t b);

void scene_attach(const scene *s, slc_world *world);

#endif
