/* A renderer made of ray casts: one for each pixel, and one towards the sun for its shadow. */
#include "game.h"

#include <stdio.h>

enum {
    WIDTH = 960,
    HEIGHT = 540
};

static slc_query_result cast(const slc_world *world, slc_position from, vec direction) {
    slc_query ray = {.position = from, .direction = direction, .length = 500};
    slc_query_result result = {0};
    check(slc_world_query(world, &ray, &result));
    return result;
}

static vec colour_along(const slc_world *world, slc_position eye, vec direction) {
    static const vec ground = {170, 175, 150}, sky = {205, 225, 245};
    static const vec paints[] = {
        {230, 110, 80}, {240, 190, 80}, {90, 160, 220}, {110, 190, 140}, {180, 130, 210}};
    slc_query_result seen = cast(world, eye, direction);
    if (!seen.blocked) {
        return sky;
    }
    const slc_hit *hit = &seen.block;
    vec sun = unit((vec){-0.5f, 0.8f, 0.35f});
    bool shaded = cast(world, moved_by(hit->position, scale(hit->normal, 0.01f)), sun).blocked;
    float light =
        0.4f + 0.1f * hit->normal.y + (shaded ? 0 : 0.5f * fmaxf(dot(hit->normal, sun), 0));
    return scale(hit->user_data == 0 ? ground : paints[hit->user_data % 5], light);
}

void write_picture(const slc_world *world, slc_position eye, slc_position target,
                   const char *path) {
    vec forward = unit(between(eye, target));
    vec right = unit(cross(forward, (vec){0, 1, 0})), down = cross(forward, right);
    FILE *file = fopen(path, "wb");
    expect(file && fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT) > 0,
           "the picture can be created");
    for (int y = 0; y < HEIGHT; y++) {
        unsigned char pixels[WIDTH][3];
        for (int x = 0; x < WIDTH; x++) {
            vec aside =
                add(scale(right, (float)(2 * x - WIDTH)), scale(down, (float)(2 * y - HEIGHT)));
            vec colour = colour_along(world, eye, add(forward, scale(aside, 0.5f / WIDTH)));
            pixels[x][0] = (unsigned char)colour.x;
            pixels[x][1] = (unsigned char)colour.y;
            pixels[x][2] = (unsigned char)colour.z;
        }
        expect(fwrite(pixels, sizeof pixels, 1, file) == 1, "the picture can be written");
    }
    expect(fclose(file) == 0, "the picture can be written");
}
