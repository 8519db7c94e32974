/* A file that is cut, damaged, newer or crafted is refused with its cause, or else is safe. */
#include "geometry/core/precise.h"
#include "tests/geometry/cooked/files.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/use_shape.h"

TestSuite(refusals, .timeout = 120);

/* Where the first record and its own fields start. */
#define RECORD 24u
#define FIELDS 44u

static cooked_file cook_kind(zoo_kind kind) {
    slc_shape *shape = zoo_shape(kind);
    const cooked_file file = cook(shape);
    slc_shape_release(shape);
    return file;
}

/* Loads a copy of exactly that size, and uses it. A refusal must leave nothing behind. */
static slc_result try_bytes(const uint8_t *bytes, size_t size, bool in_place) {
    cooked_file copy = cooked_file_of(bytes, size);
    counting_allocator counter;
    slc_shape *shape = NULL;
    const slc_result result = slc_shape_load(
        &(slc_load_desc){copy.bytes, size, counting_allocator_init(&counter), .in_place = in_place},
        &shape);
    cr_assert((shape == NULL) == slc_failed(result));
    if (shape) {
        use_shape(shape);
    }
    slc_shape_release(shape);
    cr_assert(counting_bytes(&counter) == 0);
    cooked_file_free(&copy);
    return result;
}

static void assert_cause(slc_result result, const char *cause) {
    char text[256];
    slc_result_format(result, text, sizeof text);
    cr_assert(result.code == SLC_ERROR_BAD_FORMAT, "wanted '%s': %s", cause, text);
    cr_assert(strstr(text, cause) != NULL, "wanted '%s': %s", cause, text);
}

/* With one word replaced, and the checksum mended. */
static slc_result try_word(const cooked_file *file, size_t at, uint32_t word, bool in_place) {
    const uint32_t before = load_le32(file->bytes + at);
    store_le32(file->bytes + at, word);
    seal_cooked_file(file->bytes, file->size);
    const slc_result result = try_bytes(file->bytes, file->size, in_place);
    store_le32(file->bytes + at, before);
    return result;
}

Test(refusals, any_cut_and_any_damaged_byte) {
    slc_shape *whole = zoo_in_one();
    cooked_file file = cook(whole);
    for (size_t at = 1; at < file.size; at += at < 64 ? 1 : 30 / effort(10)) {
        assert_cause(try_bytes(file.bytes, at, false), "cut short");
        file.bytes[at] ^= (uint8_t)(1u << at % 8);
        const slc_result result = try_bytes(file.bytes, file.size, false);
        file.bytes[at] ^= (uint8_t)(1u << at % 8);
        cr_assert(slc_failed(result), "byte %zu", at);
        if (at < 8 || at >= RECORD) {
            assert_cause(result, at < 8 ? "not a cooked shape" : "checksum");
        }
    }
    assert_cause(slc_shape_load(&(slc_load_desc){0}, &(slc_shape *){0}), "cut short");
    cooked_file_free(&file);
    slc_shape_release(whole);
}

/* Only the magic and the version are read, since the rest may have another layout. */
Test(refusals, a_newer_version_is_named) {
    uint8_t bytes[12] = SLC_COOKED_MAGIC;
    store_le32(bytes + 8, SLC_COOKED_VERSION + 1);
    const slc_result result = try_bytes(bytes, sizeof bytes, false);
    assert_code(result, SLC_ERROR_NEWER_FORMAT);
    cr_assert(result.index == SLC_COOKED_VERSION + 1);
}

Test(refusals, crafted_records_are_refused_by_cause) {
    static const struct {
        zoo_kind kind;
        uint32_t at, word;
        const char *cause;
    } cases[] = {{ZOO_SPHERE, 8, 0, "no version"},
                 {ZOO_SPHERE, 12, 0, "no shapes"},
                 {ZOO_SPHERE, 12, UINT32_MAX, "runs past its end"},
                 {ZOO_ELLIPSOID, 12, 1, "bytes after its last shape"},
                 {ZOO_SPHERE, RECORD, 99, "unknown type"},
                 {ZOO_SPHERE, RECORD, SLC_SHAPE_CUSTOM, "unknown type"},
                 {ZOO_SPHERE, RECORD + 8, 4, "unknown flags"},
                 {ZOO_SPHERE, FIELDS, 0x7FC00000, "radius"},
                 {ZOO_ELLIPSOID, FIELDS + 24, 0, "scale"},
                 {ZOO_ELLIPSOID, FIELDS + 36, 2, "has not come before"},  /* itself */
                 {ZOO_HULL, FIELDS + 8, 0x15555556, "runs past its end"}, /* 12 times it wraps */
                 {ZOO_MESH, FIELDS + 4, 1, "runs past its end"},
                 {ZOO_MESH, 64 + 20, 0x08000001, "do not add up"},
                 {ZOO_MESH, 64 + 12, UINT32_MAX, "impossible counts"},
                 {ZOO_MESH, 64 + 96 + 64, 0, "tree or triangles"}, /* the root is its own child */
                 {ZOO_HEIGHT_FIELD, 64 + 8, 1u << 22, "block"},
                 {ZOO_HEIGHT_FIELD, 64 + 8, 1, "impossible sizes"}};
    for (uint32_t i = 0; i < SLC_COUNT_OF(cases); i++) {
        cooked_file file = cook_kind(cases[i].kind);
        assert_cause(try_word(&file, cases[i].at, cases[i].word, i % 2), cases[i].cause);
        cooked_file_free(&file);
    }
}

/* A height field, and then the changes of an edit of it, as a capture has them. */
static cooked_file cook_changes(void) {
    slc_shape *field = zoo_shape(ZOO_HEIGHT_FIELD), *dug = NULL;
    assert_ok(slc_shape_edit_height_field(
        &(slc_height_edit_desc){field, 4, 4, 1, 1, .heights = &(float){-1}}, &dug));
    cooked_file first = cook(field);
    slc_wire wire = {.heap = &first.heap};
    cr_assert(array_resize(wire.heap, wire.data, first.size));
    memcpy(wire.data, first.bytes, first.size);
    wire.at = first.size - 8;
    slc_shape_write_changes(&wire, dug, field, 1);
    wire_u64(&wire, 0);
    store_le32(wire.data + 12, 2);
    seal_cooked_file(wire.data, wire.at);
    const cooked_file both = cooked_file_of(wire.data, wire.at);
    slc_shape *loaded = load_file(&both, true);
    cr_assert(shape_fingerprint(loaded) == shape_fingerprint(dug));
    slc_shape_release(loaded);
    array_free(wire.heap, wire.data);
    cooked_file_free(&first);
    slc_shape_release(dug);
    slc_shape_release(field);
    return both;
}

Test(refusals, no_value_of_any_word_is_unsafe) {
    static const uint32_t words[] = {0,          1,          0x7FFFFFFF, 0x80000000, 0xFFFFFFFF,
                                     0x7F800000, 0x53000000, 0xD3000000, 0x00010001, 0x20000000};
    rng random = {5};
    uint32_t loaded = 0, refused = 0;
    for (zoo_kind kind = 0; kind <= ZOO_KINDS; kind++) {
        cooked_file file = kind == ZOO_KINDS ? cook_changes() : cook_kind(kind);
        for (uint32_t round = 0; round < effort(kind < ZOO_MESH ? 100 : 500); round++) {
            const size_t at = RECORD + 4 * rng_below(&random, (uint32_t)(file.size - 32) / 4);
            const uint32_t word = round % 2 ? words[rng_below(&random, SLC_COUNT_OF(words))]
                                            : load_le32(file.bytes + at) ^ 1u << round / 2 % 32;
            const slc_result result = try_word(&file, at, word, round % 3 == 0);
            assert_code(result, slc_failed(result) ? SLC_ERROR_BAD_FORMAT : SLC_OK);
            ++*(slc_failed(result) ? &refused : &loaded);
        }
        cooked_file_free(&file);
    }
    cr_assert(loaded > refused / 4);
    cr_assert(refused > loaded / 8);
}

Test(refusals, a_small_file_cannot_describe_billions_of_parts) {
    slc_shape *shape = new_sphere(1);
    uint32_t parts = 0;
    for (uint32_t level = 0; level < SLC_MAX_COMPOUND_DEPTH; level++) {
        slc_compound_child children[15];
        for (uint32_t i = 0; i < 15; i++) {
            slc_shape_retain(shape);
            children[i] = (slc_compound_child){.shape = shape};
        }
        slc_shape_release(shape);
        shape = new_compound(children, 15);
        parts = 15 * (1 + parts);
    }
    cooked_file file = cook(shape);
    slc_shape *loaded = NULL;
    slc_load_desc desc = {file.bytes, .size = file.size};
    assert_refused(slc_shape_load(&desc, &loaded), SLC_ERROR_LIMIT, "max_parts");
    desc.max_parts = parts - 1;
    assert_refused(slc_shape_load(&desc, &loaded), SLC_ERROR_LIMIT, "max_parts");
    desc.max_parts = parts;
    assert_ok(slc_shape_load(&desc, &loaded));
    slc_shape_release(loaded);
    slc_shape_release(shape);
    cooked_file_free(&file);
}

/* A dense ball far from the origin sheds a few corners in each of many rounds. */
Test(refusals, points_that_are_slow_to_become_a_hull) {
    enum {
        COUNT = 3000,
        POINTS = FIELDS + 12
    };
    static uint8_t bytes[POINTS + 12 * COUNT + 8];
    cooked_file file = cook_kind(ZOO_HULL);
    memcpy(bytes, file.bytes, POINTS);
    store_le32(bytes + POINTS - 4, COUNT);
    rng random = {9};
    for (size_t i = 0; i < COUNT; i++) {
        const slc_vec3 point = v3_add(unit_vector(rng_vector(&random, -1, 1)), v3(20000, 0, 0));
        memcpy(bytes + POINTS + 12 * i, &point, sizeof point);
    }
    seal_cooked_file(bytes, sizeof bytes);
    assert_cause(try_bytes(bytes, sizeof bytes, false), "not a hull's corners");
    cooked_file_free(&file);
}

static slc_vec3 corner_toward(const slc_shape_question *question, const void *data) {
    (void)data;
    const slc_vec3 way = question->direction;
    return v3(copysignf(1, way.x), copysignf(1, way.y), copysignf(1, way.z));
}

Test(refusals, bad_calls_are_named) {
    slc_shape *custom = NULL, *ball = new_sphere(1), *loaded = NULL;
    assert_ok(slc_shape_create_custom(&(slc_custom_shape_desc){.support = corner_toward}, &custom));
    custom = new_compound(&(slc_compound_child){.shape = new_scaled(custom, v3(1, 2, 3))}, 1);
    tape written = {.limit = 10};
    const slc_writer writer = {tape_write, &written};
    assert_refused(slc_shape_save(custom, &writer), SLC_ERROR_UNSUPPORTED, "shape");
    assert_code(slc_shape_save(NULL, &writer), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_shape_save(ball, NULL), SLC_ERROR_INVALID_ARGUMENT);
    assert_code(slc_shape_save(ball, &writer), SLC_ERROR_SYSTEM);
    cr_assert(written.size == 0);

    cooked_file file = cook_kind(ZOO_MESH);
    _Alignas(64) static uint8_t shifted[8192];
    cr_assert(file.size + 2 <= sizeof shifted);
    memcpy(shifted + 1, file.bytes, file.size);
    assert_refused(
        slc_shape_load(&(slc_load_desc){shifted + 1, file.size, .in_place = true}, &loaded),
        SLC_ERROR_INVALID_ARGUMENT, "data");
    assert_refused(slc_shape_load(&(slc_load_desc){.size = 9}, &loaded), SLC_ERROR_INVALID_ARGUMENT,
                   "data");
    assert_cause(slc_shape_load(&(slc_load_desc){shifted + 1, .size = file.size + 1}, &loaded),
                 "longer than its header says");
    assert_ok(slc_shape_load(&(slc_load_desc){shifted + 1, .size = file.size}, &loaded));
    slc_shape_release(loaded);
    cooked_file_free(&file);
    slc_shape_release(ball);
    slc_shape_release(custom);
}
