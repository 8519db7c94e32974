/* sluice-cook: turns a model into a cooked mesh or hull, and says what is wrong with it. */
#include "flaws.h"
#include "options.h"
#include "progress.h"

#include <sluice/sluice.h>

#define STB_DS_IMPLEMENTATION
#undef STBDS_NO_SHORT_NAMES /* which a host's flags may define */
#include <stb_ds.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Text from a file may hold line ends and terminal escapes. */
static void put_plain(const char *text, FILE *stream) {
    for (; *text; text++) {
        (void)fputc((unsigned char)*text < ' ' || *text == 0x7F ? ' ' : *text, stream);
    }
}

static _Noreturn void fail(const char *action, const char *path, const char *cause) {
    (void)fprintf(stderr, "sluice-cook: cannot %s ", action);
    put_plain(path, stderr);
    (void)fputs(": ", stderr);
    put_plain(cause, stderr);
    (void)fputc('\n', stderr);
    exit(1);
}

static void must(slc_result result, const options *given) {
    char text[256];
    if (slc_failed(result)) {
        fail("cook", given->input, slc_result_format(result, text, sizeof text));
    }
}

static void read_model(const options *given, model *read) {
    struct stat input, output;
    if (stat(given->input, &input) != 0) {
        fail("read", given->input, strerror(errno));
    }
    if (S_ISDIR(input.st_mode) || input.st_size == 0) {
        fail("read", given->input, S_ISDIR(input.st_mode) ? "it is a folder" : "it is empty");
    }
    if (stat(given->output, &output) == 0 && output.st_dev == input.st_dev &&
        output.st_ino == input.st_ino) {
        fail("write", given->output, "it is the model itself");
    }
    const char *cause = model_read(read, given->input, given->scale);
    if (cause) {
        fail("read", given->input, cause);
    }
    if (!read->vertices || (!read->triangles && !given->hull)) {
        fail("cook", given->input,
             read->vertices ? "it has only points and lines, which can make a --hull but no mesh"
                            : "it has no geometry");
    }
}

static slc_result build(const options *given, const model *read, slc_shape **shape) {
    if (given->hull) {
        return slc_shape_create_hull(
            &(slc_hull_desc){.points = read->vertices,
                             .point_count = (uint32_t)arrlenu(read->vertices),
                             .max_corners = given->max_corners,
                             .flat_thickness = given->flat_thickness},
            shape);
    }
    bool has_one_material = true;
    for (size_t i = 0; i < arrlenu(read->materials); i++) {
        has_one_material &= read->materials[i] == read->materials[0];
    }
    return slc_shape_create_mesh(
        &(slc_mesh_desc){.vertices = read->vertices,
                         .vertex_count = (uint32_t)arrlenu(read->vertices),
                         .triangles = read->triangles,
                         .triangle_count = (uint32_t)arrlenu(read->triangles),
                         .materials = has_one_material ? NULL : read->materials,
                         .material = read->materials[0],
                         .two_sided = given->two_sided,
                         .weld_distance = given->weld_distance},
        shape);
}

static bool append(const slc_bytes *bytes, void *context) {
    uint8_t **cooked = context;
    memcpy(arraddnptr(*cooked, bytes->size), bytes->data, bytes->size);
    return true;
}

/* Beside the file and then over it, so that a failure leaves the old one. A device or a link is
 * written to as it is. */
static void write_file(const char *path, const uint8_t *cooked) {
    struct stat old;
    const bool replaces = lstat(path, &old) != 0 || S_ISREG(old.st_mode);
    char beside[FILENAME_MAX];
    if (snprintf(beside, sizeof beside, replaces ? "%s.part" : "%s", path) >= (int)sizeof beside) {
        fail("write", path, strerror(ENAMETOOLONG));
    }
    FILE *file = fopen(beside, "wb");
    const bool written = file && fwrite(cooked, arrlenu(cooked), 1, file) == 1;
    if (!file || fclose(file) != 0 || !written || (replaces && rename(beside, path) != 0)) {
        const char *cause = strerror(errno);
        if (replaces) {
            (void)remove(beside);
        }
        fail("write", path, cause);
    }
}

static void print_shape(const options *given, const model *read, const slc_shape *shape,
                        size_t size) {
    slc_bounds box;
    must(slc_shape_get_bounds(shape, &(slc_pose){0}, &box), given);
    put_plain(given->output, stdout);
    if (given->hull) {
        slc_shape_info info;
        must(slc_shape_get_info(shape, &info), given);
        printf(": a hull of %u corners and %u faces, in %zu bytes\n", info.hull.point_count,
               info.hull_face_count, size);
        if (given->max_corners) {
            printf("  error: the model stands out of it by at most %.4g\n",
                   (double)info.hull_error);
        }
    } else {
        printf(": a mesh of %zu triangles and %zu vertices, in %zu bytes\n",
               arrlenu(read->triangles), arrlenu(read->vertices), size);
    }
    printf("  bounds: (%g, %g, %g) to (%g, %g, %g)\n", (double)box.min.x, (double)box.min.y,
           (double)box.min.z, (double)box.max.x, (double)box.max.y, (double)box.max.z);
    slc_mass mass;
    const slc_result weighed = slc_shape_get_mass(shape, &mass);
    if (slc_failed(weighed)) {
        printf("  volume: none%s\n", weighed.code == SLC_ERROR_UNSUPPORTED
                                         ? ", since it encloses nothing"
                                         : " that a float can hold");
    } else {
        printf("  volume: %g\n", (double)mass.volume);
    }
    for (size_t i = 0;
         !given->hull && arrlenu(read->material_names) > 1 && i < arrlenu(read->material_names);
         i++) {
        printf("  material %zu: ", i);
        put_plain(read->material_names[i], stdout);
        putchar('\n');
    }
}

static void print_warnings(const model *read) {
    for (size_t i = 0; i < arrlenu(read->warnings); i++) {
        (void)fputs("  the reader warned: ", stdout);
        put_plain(read->warnings[i], stdout);
        putchar('\n');
    }
}

static void print_flaws(const flaw found[FLAW_KINDS]) {
    bool is_sound = true;
    for (flaw_kind kind = 0; kind < FLAW_KINDS; kind++) {
        const flaw *one = &found[kind];
        if (one->count > 0) {
            printf("  %s: %zu, the first at triangle %u, near (%g, %g, %g)\n", flaw_name(kind),
                   one->count, one->first_triangle, (double)one->place.x, (double)one->place.y,
                   (double)one->place.z);
            is_sound = false;
        }
    }
    if (is_sound) {
        puts("  nothing wrong was found with its triangles");
    }
}

int main(int count, char **words) {
    const options given = options_parse(count, words);
    static model read; /* static, so that a failure's exit leaves it reachable */
    slc_shape *shape = NULL, *loaded = NULL;
    flaw found[FLAW_KINDS] = {0};
    uint8_t *cooked = NULL;
    stage work;

    stage_begin(&work, "1 of 4, reading the model");
    read_model(&given, &read);
    const double reading = stage_end(&work);

    stage_begin(&work, "2 of 4, building the shape");
    must(build(&given, &read, &shape), &given);
    const double building = stage_end(&work);

    stage_begin(&work, "3 of 4, looking for flaws");
    if (!given.hull) {
        must(find_flaws(&read, found), &given);
    }
    must(slc_shape_save(shape, &(slc_writer){append, &cooked}), &given);
    const double checking = stage_end(&work);

    stage_begin(&work, "4 of 4, loading it back");
    must(slc_shape_load(&(slc_load_desc){cooked, .size = arrlenu(cooked)}, &loaded), &given);
    const double loading = stage_end(&work);

    write_file(given.output, cooked);
    print_shape(&given, &read, loaded, arrlenu(cooked));
    print_warnings(&read);
    if (!given.hull) {
        print_flaws(found);
    }
    printf("  time: read in %.1f ms, built in %.1f ms, checked in %.1f ms; it loads in %.2f ms\n",
           reading, building, checking, loading);
    slc_shape_release(loaded);
    slc_shape_release(shape);
    arrfree(cooked);
    model_free(&read);
    return 0;
}
