/* Saves a row of scaled ramps as a cooked shape, and loads it again without copying its mesh. */
#include "example.h"

#include <string.h>

/* Stands for a file that the host has read or mapped. */
typedef struct file {
    _Alignas(SLC_IN_PLACE_ALIGNMENT) unsigned char bytes[4096];
    size_t size;
} file;

static bool append(const slc_bytes *bytes, void *context) {
    file *to = context;
    if (bytes->size > sizeof to->bytes - to->size) {
        return false;
    }
    memcpy(to->bytes + to->size, bytes->data, bytes->size);
    to->size += bytes->size;
    return true;
}

static slc_shape *make_ramps(void) {
    const slc_vec3 corners[] = {{0, 0, 0}, {0, 0, 1}, {1, 1, 1}, {1, 1, 0}};
    const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
    slc_shape *ramp, *mirrored, *both;
    check(slc_shape_create_mesh(
        &(slc_mesh_desc){corners, 4, .triangles = triangles, .triangle_count = 2}, &ramp));
    slc_scaled_desc stretch = {.shape = ramp, .scale = {-4, 2, 1}};
    check(slc_shape_create_scaled(&stretch, &mirrored));
    const slc_compound_child children[] = {{.shape = ramp}, {.shape = mirrored}};
    check(slc_shape_create_compound(&(slc_compound_desc){children, .child_count = 2}, &both));
    slc_shape_release(ramp);
    slc_shape_release(mirrored);
    return both;
}

int main(void) {
    static file cooked;
    slc_shape *built = make_ramps(), *loaded;
    check(slc_shape_save(built, &(slc_writer){append, &cooked}));
    slc_load_desc load = {.data = cooked.bytes, .size = cooked.size, .in_place = true};
    check(slc_shape_load(&load, &loaded));

    slc_world *world;
    slc_body body;
    check(slc_world_create(NULL, &world));
    check(slc_body_add(world, &(slc_body_desc){.shape = loaded}, &body));
    const slc_query ray = {.position = {-3, 5, 0.5f}, .direction = {0, -1, 0}, .length = 10};
    slc_query_result found = {0};
    check(slc_world_query(world, &ray, &found));
    expect(found.blocked && fabsf(found.block.distance - 3.5f) < 1e-4f,
           "a ray lands on the front of the mirrored ramp");
    slc_world_destroy(world);
    slc_shape_release(loaded);
    slc_shape_release(built);

    cooked.bytes[100] ^= 1;
    expect(slc_shape_load(&load, &loaded).code == SLC_ERROR_BAD_FORMAT,
           "a damaged file is refused");
    return 0;
}
