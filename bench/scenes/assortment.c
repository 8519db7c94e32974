/* Its numbers come from integers, since libm's sines differ between platforms. */
#include "scenes/assortment.h"

#include "cli/fail.h"
#include "harness/hash.h"

#include <sluice/shape.h>
#include <string.h>

enum {
    SAMPLES = GROUND_SIZE + 1,
    ROCK_POINTS = 40
};

/* From -0.5 to 0.5. */
static float jitter(uint64_t key) {
    return (float)(mix(key) % 1024) / 1024 - 0.5f;
}

static slc_shape *scaled(slc_shape *shape, slc_vec3 scale) {
    require(slc_shape_create_scaled(&(slc_scaled_desc){shape, .scale = scale}, &shape));
    return shape;
}

static slc_shape *rock(slc_hull_desc desc, float height) {
    slc_vec3 points[ROCK_POINTS];
    for (uint64_t i = 0; i < ROCK_POINTS; i++) {
        points[i] = (slc_vec3){jitter(3 * i), jitter(3 * i + 1) * height, jitter(3 * i + 2)};
    }
    desc.points = points;
    desc.point_count = ROCK_POINTS;
    slc_shape *shape;
    require(slc_shape_create_hull(&desc, &shape));
    return shape;
}

static slc_shape *broken_compound(slc_shape *const parts[3]) {
    const slc_quat tilt = {0.2f, 0.4f, 0.4f, 0.8f};
    const slc_compound_child children[] = {{parts[0], {0, 0.3f, 0}, .rotation = tilt},
                                           {parts[1], .position = {0.3f, 0, 0}},
                                           {parts[2], {-0.3f, 0, 0}, .rotation = tilt}};
    slc_shape *whole, *broken;
    require(slc_shape_create_compound(&(slc_compound_desc){children, .child_count = 3}, &whole));
    const slc_child_edit removal = {SLC_EDIT_REMOVE, .sub_shape = 2};
    require(slc_shape_edit_compound(&(slc_compound_edit_desc){whole, &removal, 1}, &broken));
    slc_shape_release(whole);
    return broken;
}

static void create_movers(slc_shape **shapes) {
    require(slc_shape_create_sphere(&(slc_sphere_desc){.radius = 0.5f}, &shapes[0]));
    require(slc_shape_create_capsule(&(slc_capsule_desc){0.3f, .half_height = 0.4f}, &shapes[1]));
    require(
        slc_shape_create_box(&(slc_box_desc){{0.4f, 0.3f, 0.5f}, .rounding = 0.1f}, &shapes[2]));
    require(slc_shape_create_cylinder(&(slc_cylinder_desc){0.4f, .half_height = 0.5f}, &shapes[3]));
    require(slc_shape_create_cone(&(slc_cone_desc){0.5f, .half_height = 0.6f}, &shapes[4]));
    require(
        slc_shape_create_cylinder(&(slc_cylinder_desc){0.5f, 0.2f, .rounding = 0.05f}, &shapes[5]));
    require(slc_shape_create_tapered_cylinder(
        &(slc_tapered_cylinder_desc){0.2f, 0.5f, .half_height = 0.4f}, &shapes[6]));
    require(slc_shape_create_tapered_capsule(
        &(slc_tapered_capsule_desc){0.4f, 0.2f, .half_height = 0.3f}, &shapes[7]));
    shapes[8] = rock((slc_hull_desc){.max_corners = 12}, 1);
    shapes[9] = rock((slc_hull_desc){.rounding = 0.08f}, 1);
    shapes[10] = rock((slc_hull_desc){.flat_thickness = 0.01f}, 0);
    shapes[11] = broken_compound(&shapes[2]);
    shapes[12] = scaled(shapes[0], (slc_vec3){1.4f, 0.6f, 1});
    shapes[13] = scaled(shapes[2], (slc_vec3){0.7f, 1.3f, 1});
    shapes[14] = scaled(shapes[4], (slc_vec3){1.5f, -0.8f, 0.7f});
    shapes[15] = scaled(shapes[8], (slc_vec3){-1.2f, 0.7f, 1});
    shapes[16] = scaled(shapes[11], (slc_vec3){1, -1.5f, 0.8f});
}

static void create_grounds(slc_shape **shapes) {
    float heights[SAMPLES * SAMPLES];
    slc_vec3 vertices[SAMPLES * SAMPLES];
    uint32_t quads[GROUND_SIZE * GROUND_SIZE][6];
    for (uint32_t i = 0; i < SAMPLES * SAMPLES; i++) {
        const uint32_t x = i % SAMPLES, z = i / SAMPLES, up = i + SAMPLES;
        heights[i] = jitter(i) / 2;
        vertices[i] = (slc_vec3){(float)x, heights[i], (float)z};
        if (x < GROUND_SIZE && z < GROUND_SIZE) {
            memcpy(quads[z * GROUND_SIZE + x], (uint32_t[]){i, up, up + 1, i, up + 1, i + 1},
                   sizeof *quads);
        }
    }
    const slc_mesh_desc mesh = {vertices, SAMPLES * SAMPLES, .triangles = quads,
                                .triangle_count = 2 * GROUND_SIZE * GROUND_SIZE, .two_sided = true};
    require(slc_shape_create_plane(&(slc_plane_desc){.normal = {0.01f, 1, 0}}, &shapes[0]));
    require(slc_shape_create_mesh(&mesh, &shapes[1]));
    require(slc_shape_create_height_field(
        &(slc_height_field_desc){heights, SAMPLES, .count_z = SAMPLES}, &shapes[2]));
    shapes[3] = scaled(shapes[1], (slc_vec3){1.3f, -0.7f, 1.1f});
    shapes[4] = scaled(shapes[2], (slc_vec3){1.1f, 1.7f, 1.3f});
    require(slc_shape_edit_height_field(
        &(slc_height_edit_desc){shapes[2], 5, 5, 12, 12, .heights = heights}, &shapes[5]));
}

void assortment_create(palette *p, slc_shape *shapes[ASSORTED_SHAPES]) {
    create_movers(shapes);
    create_grounds(shapes + ASSORTED_MOVERS);
    for (uint32_t i = 0; i < ASSORTED_SHAPES; i++) {
        palette_adopt(p, shapes[i]);
    }
}
