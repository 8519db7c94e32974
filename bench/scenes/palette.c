/* Builds the scenes' shapes, and finds again those that were built before. */
#include "scenes/palette.h"

#include "harness/containers.h"

#include <sluice/shape.h>
#include <stdlib.h>
#include <string.h>

enum {
    REMEMBERED = 1 << 14,
    PROBES = 8
};

typedef struct palette_entry {
    int32_t key[4];
    slc_shape *shape;
} palette_entry;

struct palette {
    slc_allocator allocator;
    slc_shape **owned;
    /* It fills up only when nearly every size differs, and then sharing would gain nothing. */
    palette_entry remembered[REMEMBERED];
};

palette *palette_create(slc_allocator allocator) {
    palette *p = allocate(1, sizeof *p);
    p->allocator = allocator;
    return p;
}

void palette_destroy(palette *p) {
    if (!p) {
        return;
    }
    for (size_t i = 0; i < arrlenu(p->owned); i++) {
        slc_shape_release(p->owned[i]);
    }
    arrfree(p->owned);
    free(p);
}

slc_shape *palette_adopt(palette *p, slc_shape *shape) {
    arrput(p->owned, shape);
    return shape;
}

static slc_vec3 scaled(slc_vec3 v, float x, float y, float z) {
    return (slc_vec3){v.x * x, v.y * y, v.z * z};
}

static float mean_of(slc_vec3 v) {
    return (v.x + v.y + v.z) / 3;
}

static slc_shape *make_box(palette *p, slc_vec3 half) {
    slc_shape *shape;
    require(slc_shape_create_box(&(slc_box_desc){.half_size = half, .allocator = p->allocator},
                                 &shape));
    return palette_adopt(p, shape);
}

static slc_shape *make_sphere(palette *p, float radius) {
    slc_shape *shape;
    slc_sphere_desc desc = {.radius = radius, .allocator = p->allocator};
    require(slc_shape_create_sphere(&desc, &shape));
    return palette_adopt(p, shape);
}

static slc_shape *make_capsule(palette *p, slc_vec3 half) {
    slc_shape *shape;
    slc_capsule_desc desc = {.radius = (half.x + half.z) * 0.3125f,
                             .half_height = half.y * 0.5f,
                             .allocator = p->allocator};
    require(slc_shape_create_capsule(&desc, &shape));
    return palette_adopt(p, shape);
}

/* A rock: twelve points near the corners of an icosahedron. */
static slc_shape *make_hull(palette *p, slc_vec3 half) {
    slc_vec3 points[12];
    for (uint32_t k = 0; k < 12; k++) {
        float wide = (k & 1 ? -1.0f : 1.0f) * (0.8f + (float)(mix(k) % 16) / 80);
        float narrow = (k & 2 ? -1.0f : 1.0f) * (0.45f + (float)(mix(k + 12) % 16) / 80);
        float unit[3] = {0};
        unit[k / 4] = wide;
        unit[(k / 4 + 1) % 3] = narrow;
        points[k] = scaled(half, unit[0], unit[1], unit[2]);
    }
    slc_shape *shape;
    slc_hull_desc desc = {.points = points, .point_count = 12, .allocator = p->allocator};
    require(slc_shape_create_hull(&desc, &shape));
    return palette_adopt(p, shape);
}

static slc_shape *make_compound(palette *p, slc_vec3 half) {
    slc_shape *bar = make_box(p, scaled(half, 0.625f, 0.25f, 0.25f));
    slc_shape *ball = make_sphere(p, mean_of(half) * 0.4375f);
    slc_compound_child children[] = {{.shape = bar},
                                     {.shape = ball, .position = {half.x * -0.625f, 0, 0}},
                                     {.shape = ball, .position = {half.x * 0.625f, 0, 0}}};
    slc_shape *shape;
    slc_compound_desc desc = {.children = children, .child_count = 3, .allocator = p->allocator};
    require(slc_shape_create_compound(&desc, &shape));
    return palette_adopt(p, shape);
}

static slc_shape *make_shape(palette *p, shape_form form, slc_vec3 half) {
    switch (form) {
    case FORM_SPHERE:
        return make_sphere(p, mean_of(half));
    case FORM_CAPSULE:
        return make_capsule(p, half);
    case FORM_BOX:
        return make_box(p, scaled(half, 0.75f, 0.75f, 0.75f));
    case FORM_HULL:
        return make_hull(p, half);
    case FORM_COMPOUND:
        return make_compound(p, half);
    default:
        return make_box(p, half);
    }
}

slc_shape *palette_shape(palette *p, shape_form form, const int32_t half[3]) {
    int32_t key[4] = {(int32_t)form, half[0], half[1], half[2]};
    uint64_t hash = 0;
    for (int k = 0; k < 4; k++) {
        hash = mix(hash + (uint32_t)key[k]);
    }
    palette_entry *entry = NULL;
    for (uint64_t probe = 0; probe < PROBES && (!entry || entry->shape); probe++) {
        entry = &p->remembered[(hash + probe) % REMEMBERED];
        if (entry->shape && memcmp(entry->key, key, sizeof key) == 0) {
            return entry->shape;
        }
    }
    memcpy(entry->key, key, sizeof key);
    entry->shape =
        make_shape(p, form, (slc_vec3){to_metres(half[0]), to_metres(half[1]), to_metres(half[2])});
    return entry->shape;
}

/* The nearest of 2, 3, 4, 6, 8, 12, 16 and so on. */
static int32_t stock_size(int32_t size) {
    int32_t unit = 1;
    while (size / unit >= 4) {
        unit *= 2;
    }
    return (size + unit / 2) / unit * unit;
}

slc_shape *palette_pick(palette *p, int32_t roll, track *t) {
    int32_t half[3], least = INT32_MAX, most = 0;
    for (int a = 0; a < 3; a++) {
        half[a] = stock_size(t->half[a]);
        least = t->half[a] < least ? t->half[a] : least;
        most = t->half[a] > most ? t->half[a] : most;
    }
    if (most / 4 > least) {
        t->upright = true;
        if (t->layer == LAYER_STATIC || most > 1000 * METRE) {
            return palette_shape(p, FORM_EXACT_BOX, t->half);
        }
        return palette_shape(p, roll < 50 ? FORM_EXACT_BOX : FORM_HULL, half);
    }
    shape_form form = roll < 25   ? FORM_SPHERE
                      : roll < 50 ? FORM_CAPSULE
                      : roll < 75 ? FORM_BOX
                      : roll < 95 ? FORM_HULL
                                  : FORM_COMPOUND;
    return palette_shape(p, form, half);
}
