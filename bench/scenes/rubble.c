/* The scene that uses the whole pipeline: bodies of every kind, heaped on hills. With mixed shapes
 * it has ragdolls, sensors, a pair hook, a shape filter and a listener. */
#include "cli/fail.h"
#include "scenes/palette.h"

#include <sluice/contact.h>
#include <sluice/shape.h>

enum {
    TILE_CELLS = 16,
    CELL = 2 * METRE,
    TILE = TILE_CELLS * CELL,
    TILE_SAMPLES = TILE_CELLS + 1,
    HIGHEST_HILL = 8 * METRE,
    RAGDOLL_PARTS = 6,
    TEAM_COUNT = 4,
    MATERIAL_ICE = 1
};

typedef enum role {
    ROLE_RAGDOLL,
    ROLE_DEBRIS,
    ROLE_SENSOR,
    ROLE_RESTING,
    ROLE_TUMBLING
} role;

static role role_of(uint32_t i) {
    uint32_t place = i % 60;
    return place < RAGDOLL_PARTS ? ROLE_RAGDOLL
           : place < 20          ? ROLE_DEBRIS
           : place < 21          ? ROLE_SENSOR
           : place < 33          ? ROLE_RESTING
                                 : ROLE_TUMBLING;
}

/* The heap has a square metre of ground for each body. */
static int32_t heap_side(const scene *s) {
    return s->flat / 4;
}

static uint32_t tiles_a_side(const scene *s) {
    return (uint32_t)(heap_side(s) + TILE - 1) / TILE;
}

static uint32_t tile_count(const scene *s) {
    return tiles_a_side(s) * tiles_a_side(s);
}

static int32_t ground_height(int32_t x, int32_t z) {
    return bounce(x, 24 * METRE) / 6 + bounce(z, 14 * METRE) / 5 + bounce(x + z, 6 * METRE) / 8;
}

static void describe_tile(const scene *s, uint32_t tile, track *out) {
    int32_t x = (int32_t)(tile % tiles_a_side(s)), z = (int32_t)(tile / tiles_a_side(s));
    *out = (track){.axis = {{.origin = x * TILE + TILE / 2},
                            {.origin = HIGHEST_HILL / 2},
                            {.origin = z * TILE + TILE / 2}},
                   .half = {TILE / 2, HIGHEST_HILL / 2, TILE / 2},
                   .layer = LAYER_STATIC,
                   .upright = true};
}

static void describe_rubble(const scene *s, uint32_t i, uint32_t step, track *out) {
    (void)step;
    if (i >= s->desc.bodies) {
        describe_tile(s, i - s->desc.bodies, out);
        return;
    }
    role kind = role_of(i);
    uint32_t part = kind == ROLE_RAGDOLL ? i % RAGDOLL_PARTS : 0, leader = i - part;
    int32_t x = draw(s, leader, 3, 0, heap_side(s)) + (int32_t)part * 256;
    int32_t z = draw(s, leader, 5, 0, heap_side(s));
    int32_t lift = draw(s, leader, 4, 0, kind == ROLE_DEBRIS ? 256 : 3 * METRE);
    int32_t home[3] = {x, ground_height(x, z) + lift, z};
    *out = (track){.layer = kind == ROLE_DEBRIS   ? LAYER_DEBRIS
                            : kind == ROLE_SENSOR ? LAYER_SENSOR
                                                  : LAYER_MOVING,
                   .moves = kind != ROLE_SENSOR && kind != ROLE_RESTING};
    for (uint32_t a = 0; a < 3; a++) {
        int32_t half = draw(s, i, 6 + a, 256, 768);
        out->half[a] = kind == ROLE_SENSOR                           ? half * 2
                       : kind == ROLE_DEBRIS || kind == ROLE_RAGDOLL ? half / 2
                                                                     : half;
        out->axis[a] = (track_axis){home[a] - 256, 256, draw(s, leader, a, -12, 12), 512};
    }
}

static slc_shape *make_mesh(const scene *s, const float *heights, const uint32_t *cell_materials) {
    slc_vec3 vertices[TILE_SAMPLES * TILE_SAMPLES];
    for (uint32_t k = 0; k < TILE_SAMPLES * TILE_SAMPLES; k++) {
        vertices[k] = (slc_vec3){to_metres(k % TILE_SAMPLES * CELL), heights[k],
                                 to_metres(k / TILE_SAMPLES * CELL)};
    }
    uint32_t triangles[2 * TILE_CELLS * TILE_CELLS][3], materials[2 * TILE_CELLS * TILE_CELLS];
    for (uint32_t t = 0; t < 2 * TILE_CELLS * TILE_CELLS; t++) {
        uint32_t cell = t / 2, near = cell / TILE_CELLS * TILE_SAMPLES + cell % TILE_CELLS;
        uint32_t far = near + TILE_SAMPLES + 1;
        triangles[t][0] = near;
        triangles[t][1] = t % 2 ? far : far - 1;
        triangles[t][2] = t % 2 ? near + 1 : far;
        materials[t] = cell_materials[cell];
    }
    slc_mesh_desc desc = {.vertices = vertices,
                          .vertex_count = TILE_SAMPLES * TILE_SAMPLES,
                          .triangles = triangles,
                          .triangle_count = 2 * TILE_CELLS * TILE_CELLS,
                          .materials = materials,
                          .allocator = s->allocator};
    slc_shape *shape;
    require(slc_shape_create_mesh(&desc, &shape));
    return shape;
}

static slc_shape *make_height_field(const scene *s, const float *heights,
                                    const uint32_t *materials) {
    slc_height_field_desc desc = {.heights = heights,
                                  .count_x = TILE_SAMPLES,
                                  .count_z = TILE_SAMPLES,
                                  .spacing_x = to_metres(CELL),
                                  .spacing_z = to_metres(CELL),
                                  .materials = materials,
                                  .allocator = s->allocator};
    slc_shape *shape;
    require(slc_shape_create_height_field(&desc, &shape));
    return shape;
}

/* Meshes and height fields alternate. Both have their origin at a corner. */
static void furnish_tile(scene *s, uint32_t i) {
    track *t = &s->tracks[i];
    for (int a = 0; a < 3; a++) {
        t->axis[a].origin -= t->half[a];
    }
    float heights[TILE_SAMPLES * TILE_SAMPLES];
    for (int32_t k = 0; k < TILE_SAMPLES * TILE_SAMPLES; k++) {
        heights[k] = to_metres(ground_height(t->axis[0].origin + k % TILE_SAMPLES * CELL,
                                             t->axis[2].origin + k / TILE_SAMPLES * CELL));
    }
    uint32_t materials[TILE_CELLS * TILE_CELLS];
    for (uint32_t cell = 0; cell < TILE_CELLS * TILE_CELLS; cell++) {
        materials[cell] = cell < TILE_CELLS * TILE_CELLS / 4 ? MATERIAL_ICE : 0;
    }
    bool mesh = (t->axis[0].origin + t->axis[2].origin) / TILE % 2;
    s->frame.bodies[i].shape =
        palette_adopt(s->palette, mesh ? make_mesh(s, heights, materials)
                                       : make_height_field(s, heights, materials));
}

static void furnish_body(scene *s, uint32_t i) {
    frame_body *body = &s->frame.bodies[i];
    role kind = role_of(i);
    if (kind == ROLE_RAGDOLL) {
        body->shape = palette_shape(s->palette, FORM_CAPSULE, (int32_t[]){256, 384, 256});
        body->group = (slc_group){1 + i / RAGDOLL_PARTS, i % RAGDOLL_PARTS, s->group_table};
        return;
    }
    body->shape = palette_pick(s->palette, draw(s, i, 12, 0, 99), &s->tracks[i]);
    slc_shape_info info;
    require(slc_shape_get_info(body->shape, &info));
    body->flags = (kind == ROLE_SENSOR ? SLC_BODY_SENSOR : 0u) |
                  (info.type == SLC_SHAPE_COMPOUND ? SLC_BODY_WANTS_SHAPE_FILTER : 0u) |
                  (i % 7 == 0 ? SLC_BODY_WANTS_PAIR_HOOK : 0u) |
                  (i % 11 == 0 ? SLC_BODY_WANTS_LISTENER : 0u);
}

static void furnish_rubble(scene *s) {
    slc_subgroup_pair joints[RAGDOLL_PARTS - 1];
    for (uint32_t part = 0; part + 1 < RAGDOLL_PARTS; part++) {
        joints[part] = (slc_subgroup_pair){part, part + 1};
    }
    slc_group_table_desc desc = {.subgroup_count = RAGDOLL_PARTS,
                                 .disabled = joints,
                                 .disabled_count = RAGDOLL_PARTS - 1,
                                 .allocator = s->allocator};
    require(slc_group_table_create(&desc, &s->group_table));
    for (uint32_t i = 0; i < s->frame.body_count; i++) {
        (i < s->desc.bodies ? furnish_body : furnish_tile)(s, i);
    }
}

static slc_response spare_team_mates(const slc_contact_call *call, void *context) {
    (void)context;
    bool mates = call->a->user_data % TEAM_COUNT == call->b->user_data % TEAM_COUNT &&
                 call->a->motion == call->b->motion;
    return mates ? SLC_RESPONSE_IGNORE : SLC_RESPONSE_DEFAULT;
}

static bool skip_broken_ends(const slc_contact_call *call, void *context) {
    (void)context;
    return call->a->sub_shape != PALETTE_LAST_CHILD && call->b->sub_shape != PALETTE_LAST_CHILD;
}

static slc_validation reject_deep_hits(const slc_contact_call *call, void *context) {
    (void)context;
    return call->manifold->points[0].distance < -0.5f ? SLC_VALIDATE_REJECT : SLC_VALIDATE_ACCEPT;
}

static void slide_on_ice(const slc_contact_call *call, void *context) {
    (void)context;
    slc_manifold *manifold = call->manifold;
    if (manifold->material_a == MATERIAL_ICE || manifold->material_b == MATERIAL_ICE) {
        manifold->friction = 0.03125f;
    }
}

static void attach_rubble(slc_world *world) {
    slc_callbacks_desc desc = {.pair_hook = spare_team_mates,
                               .shape_filter = skip_broken_ends,
                               .validate = reject_deep_hits,
                               .added = slide_on_ice,
                               .persisted = slide_on_ice,
                               .flagged_only = SLC_BODY_WANTS_PAIR_HOOK |
                                               SLC_BODY_WANTS_SHAPE_FILTER |
                                               SLC_BODY_WANTS_LISTENER};
    require(slc_world_set_callbacks(world, &desc));
}

const scene_kind scene_rubble = {.name = "rubble",
                                 .summary = "every shape and every filter, on hilly terrain",
                                 .default_shapes = SHAPES_MIXED,
                                 .shows_funnel = true,
                                 .describe = describe_rubble,
                                 .extra_bodies = tile_count,
                                 .furnish = furnish_rubble,
                                 .attach = attach_rubble};
