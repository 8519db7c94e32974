/* Lays out the five simulations. */
#include "scenes/simulation.h"

#include "cli/fail.h"
#include "harness/hash.h"
#include "scenes/palette.h"

#include <math.h>
#include <sluice/shape.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIX_SIZE = 40,
    MOST_CORNERS = 32,
    PYRAMID_BASE = 10,
    PYRAMID_CUBES = PYRAMID_BASE * (PYRAMID_BASE + 1) / 2,
    HEAP_DEPTH = 16,
    SMALL_HEAP_SIDE = 5,
    SMALL_HEAP_BODIES = 200,
    WALLS = 4
};

#define PI 3.14159265f
#define GRAVITY 9.81f

/* Between the centres of the mix as it is dropped. */
#define SPACING 1.2f

/* The independent streams of random numbers. Some take several in a row. */
enum {
    DRAW_SIZE = 0,
    DRAW_CORNER = 3,
    DRAW_SHAPE = 4,
    DRAW_JITTER = 5,
    DRAW_TURN = 7,
    DRAW_BUMP = 10,
    DRAW_KICK = 11
};

static uint64_t roll(const simulation *s, uint32_t stream, uint32_t i) {
    return mix((s->seed << 56) + ((uint64_t)stream << 32) + i);
}

static float between(const simulation *s, uint32_t stream, uint32_t i, float low, float high) {
    return low + (high - low) * (float)(roll(s, stream, i) >> 40) / (1 << 24);
}

/* Uniform over all rotations, by Shoemake's method. */
static slc_quat random_rotation(const simulation *s, uint32_t i) {
    float share = between(s, DRAW_TURN, i, 0, 1), p = sqrtf(1 - share), q = sqrtf(share);
    float a = between(s, DRAW_TURN + 1, i, 0, 2 * PI), b = between(s, DRAW_TURN + 2, i, 0, 2 * PI);
    return (slc_quat){p * sinf(a), p * cosf(a), q * sinf(b), q * cosf(b)};
}

static uint32_t side_of_square(uint32_t count) {
    return (uint32_t)ceil(sqrt(count));
}

static uint32_t groups_of(uint32_t count, uint32_t size) {
    return (count + size - 1) / size;
}

/* ---- Shapes ---- */

static slc_shape *make_box(simulation *s, slc_vec3 half) {
    slc_shape *shape;
    slc_box_desc desc = {.half_size = half, .allocator = s->allocator};
    require(slc_shape_create_box(&desc, &shape));
    return palette_adopt(s->palette, shape);
}

/* Points on an ellipsoid, so that each is a corner, along a jittered golden spiral. */
static slc_shape *make_rock(simulation *s, uint32_t k, slc_vec3 half) {
    slc_vec3 points[MOST_CORNERS];
    uint32_t count = 12 + (MOST_CORNERS - 12) * (k / 4) / (MIX_SIZE / 4 - 1);
    for (uint32_t p = 0; p < count; p++) {
        float y = 1 - (float)(2 * p + 1) / (float)count, ring = sqrtf(1 - y * y);
        float angle = 2.4f * (float)p + between(s, DRAW_CORNER, k * MOST_CORNERS + p, -0.3f, 0.3f);
        points[p] =
            (slc_vec3){half.x * ring * cosf(angle), half.y * y, half.z * ring * sinf(angle)};
    }
    slc_shape *shape;
    slc_hull_desc desc = {.points = points, .point_count = count, .allocator = s->allocator};
    require(slc_shape_create_hull(&desc, &shape));
    return palette_adopt(s->palette, shape);
}

static slc_shape *make_mixed(simulation *s, uint32_t k) {
    float x = between(s, DRAW_SIZE, k, 0.4f, 0.6f), y = between(s, DRAW_SIZE + 1, k, 0.4f, 0.6f);
    float z = between(s, DRAW_SIZE + 2, k, 0.4f, 0.6f);
    slc_shape *shape;
    switch (k % 4) {
    case 0:
        require(slc_shape_create_sphere(&(slc_sphere_desc){.radius = x, .allocator = s->allocator},
                                        &shape));
        return palette_adopt(s->palette, shape);
    case 1:
        require(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.6f * x,
                                                             .half_height = 0.6f * y,
                                                             .allocator = s->allocator},
                                         &shape));
        return palette_adopt(s->palette, shape);
    case 2:
        return make_box(s, (slc_vec3){0.8f * x, 0.8f * y, 0.8f * z});
    default:
        return make_rock(s, k, (slc_vec3){1.15f * x, 1.15f * y, 1.15f * z});
    }
}

static float terrain_height(const simulation *s, uint32_t x, uint32_t z) {
    return 0.4f * sinf(0.4f * (float)x) * cosf(0.3f * (float)z) +
           between(s, DRAW_BUMP, z << 16 | x, -0.1f, 0.1f);
}

static slc_shape *make_terrain(simulation *s, uint32_t cells) {
    uint32_t side = cells + 1;
    slc_vec3 *vertices = allocate((size_t)side * side, sizeof *vertices);
    uint32_t(*quads)[6] = allocate((size_t)cells * cells, sizeof *quads);
    for (uint32_t v = 0; v < side * side; v++) {
        uint32_t x = v % side, z = v / side;
        vertices[v] = (slc_vec3){(float)x, terrain_height(s, x, z), (float)z};
        if (x < cells && z < cells) {
            const uint32_t corners[] = {v, v + side, v + side + 1, v, v + side + 1, v + 1};
            memcpy(quads[z * cells + x], corners, sizeof corners);
        }
    }
    slc_mesh_desc desc = {.vertices = vertices,
                          .vertex_count = side * side,
                          .triangles = quads,
                          .triangle_count = 2 * cells * cells,
                          .allocator = s->allocator};
    slc_shape *shape;
    require(slc_shape_create_mesh(&desc, &shape));
    free(quads);
    free(vertices);
    return palette_adopt(s->palette, shape);
}

/* ---- Bodies ---- */

static void add_body(simulation *s, slc_shape *shape, slc_vec3 at, slc_quat rotation) {
    uint32_t i = s->frame.body_count++;
    s->frame.bodies[i] =
        (frame_body){.shape = shape, .layer = i < s->dynamic_count ? LAYER_MOVING : LAYER_STATIC};
    s->frame.poses[i] = (slc_pose){{at.x, at.y, at.z}, rotation};
}

static void add_fixture(simulation *s, slc_shape *shape, slc_vec3 at) {
    add_body(s, shape, at, (slc_quat){0, 0, 0, 1});
}

/* Its top is y = 0, and it covers a square from the origin with room to spare. */
static void add_floor(simulation *s, float width) {
    float half = width / 2;
    add_fixture(s, make_box(s, (slc_vec3){half + 10, 1, half + 10}), (slc_vec3){half, -1, half});
}

/* Squares in rows, `pitch` apart. */
typedef struct plots {
    uint32_t count, per_row;
    float pitch;
} plots;

static plots make_plots(uint32_t count, float pitch) {
    return (plots){count, side_of_square(count), pitch};
}

static slc_vec3 plot_corner(plots p, uint32_t k) {
    uint32_t row = k / p.per_row;
    return (slc_vec3){(float)(k % p.per_row) * p.pitch, 0, (float)row * p.pitch};
}

static float plots_width(plots p) {
    return (float)p.per_row * p.pitch;
}

/* Fills each site in turn with `per_site` bodies of the mix: layers of `columns`, from `start`. */
static void drop_mix(simulation *s, plots sites, uint32_t per_site, plots columns, slc_vec3 start) {
    slc_shape *shapes[MIX_SIZE];
    for (uint32_t k = 0; k < MIX_SIZE; k++) {
        shapes[k] = make_mixed(s, k);
    }
    for (uint32_t i = 0; i < s->dynamic_count; i++) {
        uint32_t k = i % per_site, layer = k / columns.count;
        slc_vec3 site = plot_corner(sites, i / per_site);
        slc_vec3 column = plot_corner(columns, k % columns.count);
        slc_vec3 at = {start.x + site.x + column.x + between(s, DRAW_JITTER, i, -0.1f, 0.1f),
                       start.y + (float)layer * SPACING,
                       start.z + site.z + column.z + between(s, DRAW_JITTER + 1, i, -0.1f, 0.1f)};
        add_body(s, shapes[roll(s, DRAW_SHAPE, i) % MIX_SIZE], at, random_rotation(s, i));
    }
}

/* Heaps of `per_heap` bodies, `side` by `side` to a layer, each between four walls. */
static void arrange_bins(simulation *s, uint32_t per_heap, uint32_t side) {
    plots columns = make_plots(side * side, SPACING);
    float width = plots_width(columns), middle = width / 2;
    float half_height = (float)groups_of(per_heap, columns.count) * SPACING;
    plots bins = make_plots(groups_of(s->dynamic_count, per_heap), width + 4);
    drop_mix(s, bins, per_heap, columns, (slc_vec3){SPACING / 2, 0.8f, SPACING / 2});
    add_floor(s, plots_width(bins));
    slc_shape *along_x = make_box(s, (slc_vec3){middle + 1, half_height, 0.5f});
    slc_shape *along_z = make_box(s, (slc_vec3){0.5f, half_height, middle + 1});
    for (uint32_t k = 0; k < bins.count; k++) {
        slc_vec3 at = plot_corner(bins, k);
        add_fixture(s, along_x, (slc_vec3){at.x + middle, half_height, at.z - 0.5f});
        add_fixture(s, along_x, (slc_vec3){at.x + middle, half_height, at.z + width + 0.5f});
        add_fixture(s, along_z, (slc_vec3){at.x - 0.5f, half_height, at.z + middle});
        add_fixture(s, along_z, (slc_vec3){at.x + width + 0.5f, half_height, at.z + middle});
    }
}

static void arrange_heap(simulation *s) {
    arrange_bins(s, s->dynamic_count, side_of_square(groups_of(s->dynamic_count, HEAP_DEPTH)));
}

static void arrange_small_heaps(simulation *s) {
    arrange_bins(s, SMALL_HEAP_BODIES, SMALL_HEAP_SIDE);
}

static void arrange_stacks(simulation *s) {
    slc_shape *cube = make_box(s, (slc_vec3){0.5f, 0.5f, 0.5f});
    plots sites = make_plots(groups_of(s->dynamic_count, PYRAMID_CUBES), PYRAMID_BASE + 3);
    for (uint32_t i = 0; i < s->dynamic_count; i++) {
        uint32_t pyramid = i / PYRAMID_CUBES, place = i % PYRAMID_CUBES, row = 0;
        while (place >= PYRAMID_BASE - row) {
            place -= PYRAMID_BASE - row++;
        }
        float yaw = between(s, DRAW_TURN, pyramid, 0, 2 * PI);
        float along = (float)place - (float)(PYRAMID_BASE - row - 1) / 2;
        slc_vec3 site = plot_corner(sites, pyramid);
        slc_vec3 at = {site.x + along * cosf(yaw), (float)row + 0.5f, site.z - along * sinf(yaw)};
        add_body(s, cube, at, (slc_quat){0, sinf(yaw / 2), 0, cosf(yaw / 2)});
    }
    add_floor(s, plots_width(sites));
}

static void arrange_terrain(simulation *s) {
    const float border = 12;
    plots columns = make_plots(s->dynamic_count, 1.6f);
    drop_mix(s, make_plots(1, 0), s->dynamic_count, columns, (slc_vec3){border, 1.3f, border});
    add_fixture(s, make_terrain(s, (uint32_t)(plots_width(columns) + 2 * border)), (slc_vec3){0});
}

const simulation_kind simulation_kinds[] = {
    {"stacks", "pyramids of 55 cubes at rest, each at its own yaw", 60, .arrange = arrange_stacks},
    {"heap", "mixed shapes, settling 16 deep between four walls", 100, .arrange = arrange_heap},
    {"tumble", "the heap, with a twentieth of it kicked at each step", 100, arrange_heap,
     .kicks = true},
    {"terrain", "mixed shapes on a bumpy mesh, under a circling gravity", 60, arrange_terrain,
     .tilts = true},
    {"asleep", "heaps of 200, of which one in 25 is kept awake", 180, arrange_small_heaps,
     .sleep_period = 25},
    {0}};

const simulation_kind *simulation_find(const char *name) {
    for (const simulation_kind *kind = simulation_kinds; kind->name; kind++) {
        if (strcmp(kind->name, name) == 0) {
            return kind;
        }
    }
    return NULL;
}

simulation *simulation_create(const simulation_kind *kind, uint32_t bodies, uint64_t seed,
                              slc_allocator allocator) {
    uint32_t room = bodies + WALLS * groups_of(bodies, SMALL_HEAP_BODIES) + 1;
    simulation *s = allocate(1, sizeof *s);
    *s = (simulation){.kind = kind,
                      .seed = seed,
                      .dynamic_count = bodies,
                      .frame = {.bodies = allocate(room, sizeof(frame_body)),
                                .poses = allocate(room, sizeof(slc_pose)),
                                .moved = allocate(bodies, sizeof(uint32_t)),
                                .has_shapes = true,
                                .spins = true},
                      .allocator = allocator,
                      .palette = palette_create(allocator)};
    kind->arrange(s);
    return s;
}

void simulation_destroy(simulation *s) {
    palette_destroy(s->palette);
    free(s->frame.moved);
    free(s->frame.poses);
    free(s->frame.bodies);
    free(s);
}

slc_vec3 simulation_gravity(const simulation *s) {
    float tilt = s->kind->tilts ? 0.3f : 0;
    float heading = 2 * (float)s->frame.step * SIMULATION_STEP_SECONDS;
    float sideways = GRAVITY * sinf(tilt);
    return (slc_vec3){sideways * cosf(heading), -GRAVITY * cosf(tilt), sideways * sinf(heading)};
}

bool simulation_kicks(const simulation *s, uint32_t i, slc_vec3 *kick) {
    uint32_t stream = DRAW_KICK + 4 * s->frame.step;
    if (!s->kind->kicks || roll(s, stream, i) % 20 != 0) {
        return false;
    }
    *kick = (slc_vec3){between(s, stream + 1, i, -3, 3), between(s, stream + 2, i, 0, 4),
                       between(s, stream + 3, i, -3, 3)};
    return true;
}

bool simulation_lets_sleep(const simulation *s, uint32_t i) {
    return s->kind->sleep_period && i / SMALL_HEAP_BODIES % s->kind->sleep_period != 0;
}
