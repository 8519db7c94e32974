/* Turns a scene's tracks into one frame after another. */
#include "scenes/scene.h"

#include "cli/fail.h"
#include "scenes/palette.h"
#include "scenes/track.h"

#include <math.h>
#include <sluice/shape.h>
#include <stdlib.h>
#include <string.h>

const char *const shape_set_names[] = {"none", "boxes", "mixed", NULL};

const scene_kind *const scene_kinds[] = {
    &scene_grid,  &scene_swarm,   &scene_pile,   &scene_level, &scene_teleport,
    &scene_churn, &scene_stream,  &scene_rubble, &scene_idle,  &scene_outliers,
    &scene_towns, &scene_needles, &scene_scales, NULL};

const scene_kind *scene_find(const char *name) {
    const scene_kind *const *kind = scene_kinds;
    while (*kind && strcmp((*kind)->name, name) != 0) {
        kind++;
    }
    return *kind;
}

int32_t least_root(uint64_t value, uint32_t power) {
    for (uint32_t root = 1;; root++) {
        uint64_t raised = 1;
        for (uint32_t i = 0; i < power; i++) {
            raised *= root;
        }
        if (raised >= value) {
            return (int32_t)root;
        }
    }
}

/* A steady spin without trigonometry: the blend of two perpendicular quaternions, by weights that
 * walk round a diamond. Only the final scaling rounds, and IEEE 754 fixes how. */
static slc_quat spin(const scene *s, uint32_t i, uint32_t step) {
    enum {
        HALF_LAP = 2048
    };
    uint64_t random = mix(mix(s->desc.seed) + i);
    int32_t q[4];
    for (int k = 0; k < 4; k++) {
        q[k] = 2 * (int32_t)(random >> 8 * k & 255) - 255;
    }
    int32_t rate = 4 + (int32_t)(random >> 32 & 15);
    int32_t u = bounce((int32_t)step * rate, HALF_LAP) - HALF_LAP / 2;
    int32_t v = bounce((int32_t)step * rate + HALF_LAP / 2, HALF_LAP) - HALF_LAP / 2;
    double x = u * q[0] - v * q[1], y = u * q[1] + v * q[0];
    double z = u * q[2] - v * q[3], w = u * q[3] + v * q[2];
    double scale = 1 / sqrt(x * x + y * y + z * z + w * w);
    return (slc_quat){(float)(x * scale), (float)(y * scale), (float)(z * scale),
                      (float)(w * scale)};
}

static slc_vec3 half_size_of(const track *t) {
    return (slc_vec3){to_metres(t->half[0]), to_metres(t->half[1]), to_metres(t->half[2])};
}

static slc_position centre_at(const scene *s, uint32_t i, uint32_t step) {
    const track *t = &s->tracks[i];
    int32_t time = t->moves ? (int32_t)step : 0;
    int64_t centre[3];
    for (int a = 0; a < 3; a++) {
        track_axis axis = t->axis[a];
        centre[a] = (int64_t)axis.origin + bounce(axis.start + time * axis.speed, axis.span);
    }
    if (s->desc.kind->place && t->moves) {
        s->desc.kind->place(s, i, step, centre);
    }
    /* The sites lie on a grid about the origin, and none on it. */
    const uint32_t site = s->desc.kind->site_count ? i % s->desc.kind->site_count : 0;
    const int64_t spacing = (int64_t)s->desc.distance * METRE;
    centre[0] += spacing * ((int64_t)(site % 4) - 1);
    centre[2] += spacing * (site < 4 ? -1 : (int64_t)(site / 4));
    return (slc_position){(slc_coordinate)centre[0] / METRE, (slc_coordinate)centre[1] / METRE,
                          (slc_coordinate)centre[2] / METRE};
}

slc_bounds scene_bounds_at(const scene *s, uint32_t i, uint32_t step) {
    return bounds_around(centre_at(s, i, step), half_size_of(&s->tracks[i]));
}

static void place_body(scene *s, uint32_t i, uint32_t step) {
    const track *t = &s->tracks[i];
    slc_pose *pose = &s->frame.poses[i];
    pose->position = centre_at(s, i, step);
    bool spins = s->frame.spins && !t->upright;
    pose->rotation = spins ? spin(s, i, t->moves ? step : 0) : (slc_quat){0, 0, 0, 1};
    s->frame.bounds[i] = bounds_around(pose->position, half_size_of(t));
}

static void give_shapes(scene *s) {
    s->palette = palette_create(s->allocator);
    if (s->desc.shapes == SHAPES_MIXED && s->desc.kind->furnish) {
        s->desc.kind->furnish(s);
    }
    for (uint32_t i = 0; i < s->frame.body_count; i++) {
        frame_body *body = &s->frame.bodies[i];
        if (body->shape) {
            continue;
        }
        body->shape = s->desc.shapes == SHAPES_BOXES
                          ? palette_shape(s->palette, FORM_EXACT_BOX, s->tracks[i].half)
                          : palette_pick(s->palette, draw(s, i, 12, 0, 99), &s->tracks[i]);
    }
}

scene *scene_create(const scene_desc *desc, slc_allocator allocator) {
    scene *s = allocate(1, sizeof *s);
    s->desc = *desc;
    s->allocator = allocator;
    s->cube = METRE * least_root(4ull * desc->bodies, 3);
    s->flat = METRE * least_root(16ull * desc->bodies, 2);
    uint32_t count = desc->bodies + (desc->kind->extra_bodies ? desc->kind->extra_bodies(s) : 0);
    if (count > SLC_MAX_BODIES) {
        fail(EXIT_RUN_FAILED, "%s would have %u bodies, and the limit is %u", desc->kind->name,
             count, SLC_MAX_BODIES);
    }
    s->tracks = allocate(count, sizeof *s->tracks);
    s->frame = (frame){.body_count = count,
                       .bodies = allocate(count, sizeof(frame_body)),
                       .poses = allocate(count, sizeof(slc_pose)),
                       .bounds = allocate(count, sizeof(slc_bounds)),
                       .has_shapes = desc->shapes != SHAPES_NONE,
                       .spins = desc->shapes == SHAPES_MIXED,
                       .moved = allocate(count, sizeof(uint32_t)),
                       .teleports = desc->kind->teleports,
                       .renewed = allocate(count, sizeof(uint32_t)),
                       .renews_in_bulk = desc->kind->renews_in_bulk};
    for (uint32_t i = 0; i < count; i++) {
        desc->kind->describe(s, i, 0, &s->tracks[i]);
        s->frame.bodies[i].half_size = half_size_of(&s->tracks[i]);
        s->frame.bodies[i].layer = s->tracks[i].layer;
    }
    if (s->frame.has_shapes) {
        give_shapes(s);
    }
    return s;
}

void scene_destroy(scene *s) {
    palette_destroy(s->palette);
    slc_group_table_release(s->group_table);
    free(s->frame.renewed);
    free(s->frame.moved);
    free(s->frame.bounds);
    free(s->frame.poses);
    free(s->frame.bodies);
    free(s->tracks);
    free(s);
}

static void renew_body(scene *s, uint32_t i, uint32_t step) {
    track fresh = {0};
    s->desc.kind->describe(s, i, step, &fresh);
    memcpy(s->tracks[i].axis, fresh.axis, sizeof fresh.axis);
}

const frame *scene_frame(scene *s, uint32_t step) {
    frame *f = &s->frame;
    f->step = step;
    f->moved_count = f->renewed_count = 0;
    for (uint32_t i = 0; i < f->body_count; i++) {
        if (step > 0 && s->desc.kind->renews && s->desc.kind->renews(s, i, step)) {
            renew_body(s, i, step);
            f->renewed[f->renewed_count++] = i;
        } else if (step > 0 && s->tracks[i].moves) {
            f->moved[f->moved_count++] = i;
        } else if (step > 0) {
            continue;
        }
        place_body(s, i, step);
    }
    return f;
}

static void bound_shape(frame *f, uint32_t i) {
    require(slc_shape_get_bounds(f->bodies[i].shape, &f->poses[i], &f->bounds[i]));
}

void scene_bound_shapes(scene *s) {
    frame *f = &s->frame;
    if (s->desc.shapes != SHAPES_MIXED) {
        return;
    }
    for (uint32_t i = 0; f->step == 0 && i < f->body_count; i++) {
        bound_shape(f, i);
    }
    for (uint32_t k = 0; k < f->moved_count; k++) {
        bound_shape(f, f->moved[k]);
    }
    for (uint32_t k = 0; k < f->renewed_count; k++) {
        bound_shape(f, f->renewed[k]);
    }
}

bool scene_joins(const frame *f, uint32_t a, uint32_t b) {
    slc_group first = f->bodies[a].group, second = f->bodies[b].group;
    return first.id && first.id == second.id &&
           (first.subgroup + 1 == second.subgroup || second.subgroup + 1 == first.subgroup);
}

void scene_attach(const scene *s, slc_world *world) {
    if (s->desc.shapes == SHAPES_MIXED && s->desc.kind->attach) {
        s->desc.kind->attach(world);
    }
}
