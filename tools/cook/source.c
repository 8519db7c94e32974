/* Assimp passes over the lines of an OBJ or STL file that are indented, in capitals or after a byte
 * order mark, and says nothing. So it is given those two formats with their lines made plain. */
#include "source.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#undef STBDS_NO_SHORT_NAMES /* which a host's flags may define */
#include <stb_ds.h>

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_WARNINGS 5u
#define STL_HEADER_SIZE 84u
#define STL_FACET_SIZE 50u
#define READ_SIZE 65536u

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

static const char *read_file(const char *path, char **bytes) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return strerror(errno);
    }
    for (size_t got = READ_SIZE; got == READ_SIZE;) {
        got = fread(arraddnptr(*bytes, READ_SIZE), 1, READ_SIZE, file);
        arrsetlen(*bytes, arrlenu(*bytes) - (READ_SIZE - got));
    }
    const char *cause = ferror(file) ? strerror(errno) : NULL;
    (void)fclose(file);
    return cause;
}

/* Its title may start with "solid", so only its size tells. Some writers pad the end. */
static bool trim_binary_stl(char **bytes) {
    uint32_t count;
    if (arrlenu(*bytes) < STL_HEADER_SIZE) {
        return false;
    }
    memcpy(&count, *bytes + STL_HEADER_SIZE - sizeof count, sizeof count);
    if ((arrlenu(*bytes) - STL_HEADER_SIZE) / STL_FACET_SIZE != count) {
        return false;
    }
    arrsetlen(*bytes, STL_HEADER_SIZE + (size_t)count * STL_FACET_SIZE);
    return true;
}

/* Leaves the bytes as they are if they turn out not to be UTF-16. */
static void decode_utf16(char **bytes) {
    size_t left = arrlenu(*bytes), room = 2 * left;
    char *text = NULL, *from = *bytes, *to = arraddnptr(text, room);
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder != -1) {
        if (iconv(decoder, &from, &left, &to, &room) != (size_t)-1) {
            arrsetlen(*bytes, (size_t)(to - text));
            memcpy(*bytes, text, arrlenu(*bytes));
        }
        (void)iconv_close(decoder);
    }
    arrfree(text);
}

/* Adds one line, which is not indented, to `plain`. The names of an OBJ's materials keep their
 * case. Its library of them is left out, so that their numbers depend on this file alone. */
static void add_line(char **plain, const char *line, size_t length, bool is_stl) {
    while (length > 0 && isblank((unsigned char)line[length - 1])) {
        length--;
    }
    if (length == 0 || *line == '#' || starts_with(line, "mtllib")) {
        return;
    }
    bool is_keyword = true;
    for (size_t i = 0; i < length; i++) {
        is_keyword &= is_stl || !isblank((unsigned char)line[i]);
        arrput(*plain, is_keyword ? (char)tolower((unsigned char)line[i]) : line[i]);
    }
    if (!is_stl && arrlast(*plain) == '\\') {
        arrlast(*plain) = ' ';
    } else {
        arrput(*plain, '\n');
    }
}

static const char *make_plain(char **bytes, bool is_stl) {
    if (arrlenu(*bytes) >= 2 &&
        (memcmp(*bytes, "\xFF\xFE", 2) == 0 || memcmp(*bytes, "\xFE\xFF", 2) == 0)) {
        decode_utf16(bytes);
    }
    while (arrlenu(*bytes) > 0 && arrlast(*bytes) == 0) {
        (void)arrpop(*bytes);
    }
    const size_t size = arrlenu(*bytes);
    arrput(*bytes, 0);
    if (strlen(*bytes) < size) {
        return is_stl ? "it is cut short or damaged: its size does not fit its count of triangles"
                      : "it holds a zero byte, so it is damaged or is not text";
    }
    char *plain = NULL;
    const char *line = *bytes + (starts_with(*bytes, "\xEF\xBB\xBF") ? 3 : 0), *last = line;
    /* The last of these ends the files of DOS. */
    while (*(line += strspn(line, " \t\r\n\x1A"))) {
        const size_t length = strcspn(line, "\r\n");
        add_line(&plain, line, length, is_stl);
        last = line;
        line += length;
    }
    const bool is_cut = is_stl && !starts_with(last, "endsolid") && !starts_with(last, "end solid");
    arrfree(*bytes);
    *bytes = plain;
    return is_cut   ? "it is cut short, or is no STL file: it does not end with endsolid"
           : !plain ? "it has no geometry"
                    : NULL;
}

/* Without Assimp's validation, which refuses a cloud of points and an empty solid. */
static const char *import_plainly(const char *path, bool is_stl, const struct aiScene **scene) {
    char *bytes = NULL;
    const char *cause = read_file(path, &bytes);
    if (!cause && !(is_stl && trim_binary_stl(&bytes))) {
        cause = make_plain(&bytes, is_stl);
    }
    if (!cause && arrlenu(bytes) > UINT_MAX) {
        cause = "it is larger than the 4 GB that Assimp reads";
    }
    if (!cause) {
        *scene = aiImportFileFromMemory(bytes, (unsigned)arrlenu(bytes), 0, is_stl ? "stl" : "obj");
        cause = *scene ? NULL : aiGetErrorString();
    }
    arrfree(bytes);
    return cause;
}

static const char *import_as_it_is(const char *path, const struct aiScene **scene) {
    *scene = aiImportFile(path, aiProcess_ValidateDataStructure);
    if (*scene) {
        return NULL;
    }
    if (!starts_with(aiGetErrorString(), "No suitable reader")) {
        return aiGetErrorString();
    }
    return has_extension(path, "gltf") || has_extension(path, "glb")
               ? "it is cut short or damaged: its header or its JSON cannot be parsed"
               : "its format is not known; name it .obj, .gltf, .glb or .stl";
}

/* A message is "Warn,  T0: text\n". Those about looks do not matter here. */
static void keep_warning(const char *message, char *context) {
    char ***warnings = (char ***)(void *)context;
    const char *colon = strstr(message, ": ");
    if (!colon || (!starts_with(message, "Warn") && !starts_with(message, "Error")) ||
        strstr(message, "aterial") || strstr(message, "exture") ||
        arrlenu(*warnings) == MOST_WARNINGS) {
        return;
    }
    char *text = strndup(colon + 2, strcspn(colon + 2, "\n"));
    bool is_new = text != NULL;
    for (size_t i = 0; is_new && i < arrlenu(*warnings); i++) {
        is_new = strcmp((*warnings)[i], text) != 0;
    }
    if (is_new) {
        arrput(*warnings, text);
    } else {
        free(text);
    }
}

const char *source_import(const char *path, const struct aiScene **scene, char ***warnings) {
    aiAttachLogStream(&(struct aiLogStream){keep_warning, (char *)warnings});
    const bool is_stl = has_extension(path, "stl");
    const char *cause = is_stl || has_extension(path, "obj") ? import_plainly(path, is_stl, scene)
                                                             : import_as_it_is(path, scene);
    aiDetachAllLogStreams();
    return cause;
}
