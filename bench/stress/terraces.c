/* Level ground that one thread keeps editing, under a body, rays and characters. It lies below the
 * swarm. Each edit gives it another height, from which a reader can tell which edit it saw. */
#include "cli/fail.h"
#include "stress/model.h"

#include <math.h>
#include <sluice/character.h>
#include <sluice/shape.h>
#include <stdlib.h>

enum {
    SAMPLES_A_SIDE = 9,
    SAMPLE_COUNT = SAMPLES_A_SIDE * SAMPLES_A_SIDE,
    HEIGHT_COUNT = 64
};

#define HEIGHT_STEP (1.0f / 256)
#define FLOOR_Y (-64.0f)
#define LOAD_DEPTH 0.05f /* at height zero */

typedef enum terrace_kind {
    DUG_FIELD,
    MOVED_CHILD,
    SCALED_MESH,
    TERRACE_KINDS
} terrace_kind;

static float height_at(uint32_t edit) {
    return (float)(edit % HEIGHT_COUNT) * HEIGHT_STEP;
}

/* A terrace spans 0 to 8 in x and z. */
static slc_position place_on(uint32_t k, float x, float y, float z) {
    return (slc_position){(float)k * 16 + x, FLOOR_Y + y, z};
}

/* ---- Shapes ---- */

static slc_compound_child slab_at(slc_shape *slab, float height) {
    return (slc_compound_child){.shape = slab, .position = {4, height - 1, 4}};
}

/* The mesh lies at y = 1 in its own frame, so that a scale lifts it. */
static slc_shape *first_shape(terrace_kind kind) {
    static const float heights[SAMPLE_COUNT];
    static const slc_vec3 corners[4] = {{0, 1, 0}, {0, 1, 8}, {8, 1, 8}, {8, 1, 0}};
    static const uint32_t triangles[6] = {0, 1, 2, 0, 2, 3};
    slc_shape *shape, *slab;
    if (kind == DUG_FIELD) {
        const slc_height_field_desc field = {
            .heights = heights, .count_x = SAMPLES_A_SIDE, .count_z = SAMPLES_A_SIDE};
        require(slc_shape_create_height_field(&field, &shape));
    } else if (kind == SCALED_MESH) {
        const slc_mesh_desc mesh = {
            .vertices = corners, .vertex_count = 4, .triangles = triangles, .triangle_count = 2};
        require(slc_shape_create_mesh(&mesh, &shape));
    } else {
        require(slc_shape_create_box(&(slc_box_desc){.half_size = {4, 1, 4}}, &slab));
        const slc_compound_child child = slab_at(slab, 0);
        require(slc_shape_create_compound(
            &(slc_compound_desc){.children = &child, .child_count = 1}, &shape));
        slc_shape_release(slab);
    }
    return shape;
}

static slc_shape *edited_shape(terrace_kind kind, slc_shape *last, uint32_t edit) {
    const float height = height_at(edit);
    slc_shape *shape;
    if (kind == DUG_FIELD) {
        float heights[SAMPLE_COUNT];
        for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
            heights[i] = height;
        }
        const slc_height_edit_desc dig = {.shape = last,
                                          .count_x = SAMPLES_A_SIDE,
                                          .count_z = SAMPLES_A_SIDE,
                                          .heights = heights};
        require(slc_shape_edit_height_field(&dig, &shape));
    } else if (kind == SCALED_MESH) {
        slc_shape_info info;
        require(slc_shape_get_info(last, &info));
        const slc_scaled_desc scaled = {.shape = info.scaled.shape ? info.scaled.shape : last,
                                        .scale = {1, 1 + height, 1}};
        require(slc_shape_create_scaled(&scaled, &shape));
    } else {
        const slc_child_edit move = {
            .action = SLC_EDIT_MOVE, .sub_shape = 1, .child = slab_at(NULL, height)};
        require(slc_shape_edit_compound(
            &(slc_compound_edit_desc){.shape = last, .edits = &move, .edit_count = 1}, &shape));
    }
    return shape;
}

void terraces_create(model *m) {
    slc_shape *load;
    require(slc_shape_create_cylinder(&(slc_cylinder_desc){.radius = 1, .half_height = 1}, &load));
    require(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.3f, .half_height = 0.5f},
                                     &m->character_shape));
    m->terraces = allocate(m->terrace_count, sizeof *m->terraces);
    for (uint32_t k = 0; k < m->terrace_count; k++) {
        terrace *t = &m->terraces[k];
        const terrace_kind kind = (terrace_kind)(k % TERRACE_KINDS);
        t->shape = first_shape(kind);
        const slc_body_desc ground = {.shape = t->shape,
                                      .position = place_on(k, 0, kind == SCALED_MESH ? -1 : 0, 0),
                                      .layer = LAYER_STATIC,
                                      .motion = SLC_MOTION_STATIC,
                                      .user_data = terrace_tag(k)};
        const slc_body_desc resting = {.shape = load,
                                       .position = place_on(k, 2, 1 - LOAD_DEPTH, 2),
                                       .layer = LAYER_MOVING,
                                       .user_data = terrace_tag(k)};
        require(slc_body_add(m->world, &ground, &t->ground));
        require(slc_body_add(m->world, &resting, &t->load));
    }
    slc_shape_release(load);
}

void terraces_destroy(model *m) {
    for (uint32_t k = 0; k < m->terrace_count; k++) {
        slc_shape_release(m->terraces[k].shape);
    }
    slc_shape_release(m->character_shape);
    free(m->terraces);
}

/* ---- Editing ---- */

bool act_as_editor(actor *a) {
    model *m = a->model;
    const uint32_t k = a->number * TERRACES_A_THREAD + roll(a, TERRACES_A_THREAD);
    terrace *t = &m->terraces[k];
    if (!has_applied(m, t->wait_for)) {
        return false;
    }
    const uint32_t edit = peek(&t->issued) + 1;
    post(&t->applied, edit - 1);
    const slc_body_desc desc = {
        .shape = edited_shape((terrace_kind)(k % TERRACE_KINDS), t->shape, edit)};
    /* The world now holds the only references to the last shape, and frees it under queries. */
    slc_shape_release(t->shape);
    t->shape = desc.shape;
    post(&t->issued, edit);
    note_write(a, slc_body_change(m->world, t->ground, SLC_FIELD_SHAPE, &desc), DID_EDIT, 1,
               &t->wait_for);
    if (has_applied(m, t->wait_for)) {
        post(&t->applied, edit);
    }
    return true;
}

/* ---- Checking ---- */

/* `first` had applied before `height` was measured. */
static void expect_height(const model *m, uint32_t k, uint32_t first, double height,
                          const char *what) {
    const uint32_t last = peek(&m->terraces[k].issued);
    for (uint32_t edit = first; edit <= last && edit - first < HEIGHT_COUNT; edit++) {
        if (fabs(height - height_at(edit)) < HEIGHT_STEP / 3) {
            return;
        }
    }
    fail(EXIT_RUN_FAILED,
         "wrong answer: %s found terrace %u at %g, which fits none of edits %u to %u", what, k,
         height, first, last);
}

void check_terrace(actor *a) {
    const model *m = a->model;
    const uint32_t k = roll(a, m->terrace_count), first = peek(&m->terraces[k].applied);
    const slc_position above =
        place_on(k, 5 + (float)roll(a, 16) / 8, 2, 1 + (float)roll(a, 48) / 8);
    if (roll(a, 2)) {
        const slc_query ray = {.position = above, .direction = {0, -1, 0}, .length = 4};
        slc_query_result found = {0};
        require(slc_world_query(m->world, &ray, &found));
        a->done[DID_QUERY]++;
        expect_height(m, k, first, found.blocked ? 2 - found.block.distance : NAN, "a ray");
        return;
    }
    const slc_character_desc falling = {
        .shape = m->character_shape, .position = above, .displacement = {0.25f, -3, 0}};
    slc_character_result moved;
    require(slc_character_move(m->world, &falling, &moved));
    a->done[DID_WALK]++;
    const bool landed = moved.grounded && moved.ground.id == m->terraces[k].ground.id;
    expect_height(m, k, first, landed ? moved.ground_position.y - FLOOR_Y : NAN, "a character");
}

void terraces_before_step(model *m) {
    for (uint32_t k = 0; k < m->terrace_count; k++) {
        m->terraces[k].applied_before_step = peek(&m->terraces[k].applied);
    }
}

void check_terrace_contacts(const model *m) {
    for (uint32_t k = 0; k < m->terrace_count; k++) {
        const terrace *t = &m->terraces[k];
        const slc_contact *contact;
        require(slc_world_find_contact(m->world, t->ground, t->load, &contact));
        const float distance = contact ? contact->manifolds[0].points[0].distance : NAN;
        expect_height(m, k, t->applied_before_step, -distance - LOAD_DEPTH, "a contact");
    }
}
