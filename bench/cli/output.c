/* Prints results as JSON, or lays the same object out for reading. */
#include "cli/output.h"

#include "cli/fail.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CELL_SIZE = 1024,
    MAX_COLUMNS = 16
};

static void *allocate_bytes(size_t size) {
    return allocate(1, size);
}

cJSON *output_create(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_bytes, free});
    return cJSON_CreateObject();
}

cJSON *output_row(cJSON *array) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddItemToArray(array, row);
    return row;
}

void output_count(cJSON *object, const char *key, uint64_t count) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    cJSON_AddRawToObject(object, key, digits);
}

void output_measure(cJSON *object, const char *key, double value) {
    if (!isfinite(value)) {
        cJSON_AddNullToObject(object, key);
        return;
    }
    int decimals = 0;
    for (double scaled = fabs(value); scaled > 0 && scaled < 1000 && decimals < 9; decimals++) {
        scaled *= 10;
    }
    char digits[320];
    snprintf(digits, sizeof digits, "%.*f", decimals, value);
    cJSON_AddRawToObject(object, key, digits);
}

void output_hash(cJSON *object, const char *key, uint64_t hash) {
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    cJSON_AddStringToObject(object, key, digits);
}

void output_times(cJSON *object, const char *key, timing_summary times) {
    cJSON *ms = cJSON_AddObjectToObject(object, key);
    output_measure(ms, "first", times.first);
    output_measure(ms, "mean", times.mean);
    output_measure(ms, "p50", times.p50);
    output_measure(ms, "p99", times.p99);
    output_measure(ms, "max", times.max);
}

void output_answers(cJSON *object, const query_answers *answers, uint32_t count) {
    uint64_t ray_hits = 0, box_hits = 0;
    for (uint32_t i = 0; i < count; i++) {
        ray_hits += answers->distances[i] != RAY_MISSED;
        box_hits += answers->box_hits[i];
    }
    output_count(object, "ray_hits", ray_hits);
    output_count(object, "box_hits", box_hits);
    output_measure(object, "rays_per_s", 1e3 * count / answers->rays_ms);
    output_measure(object, "boxes_per_s", 1e3 * count / answers->boxes_ms);
    output_measure(object, "batch_rays_per_s", 1e3 * count / answers->batch_rays_ms);
    output_measure(object, "batch_boxes_per_s", 1e3 * count / answers->batch_boxes_ms);
}

void output_scene(cJSON *object, const scene_desc *desc) {
    cJSON_AddStringToObject(object, "scene", desc->kind->name);
    output_count(object, "bodies", desc->bodies);
    output_count(object, "seed", desc->seed);
    cJSON_AddStringToObject(object, "shapes", shape_set_names[desc->shapes]);
}

void output_machine(cJSON *object, const slc_world *world, const slc_jobs *jobs) {
    output_count(object, "threads", slc_jobs_get_thread_count(jobs));
    cJSON_AddStringToObject(object, "simd", simd_names[slc_world_get_simd(world)]);
}

static bool shows_progress(const options *o) {
    return !o->json && isatty(STDERR_FILENO);
}

void output_progress(const options *o, const char *what, uint32_t done, uint32_t total) {
    if (shows_progress(o)) {
        fprintf(stderr, total ? "%s: %u of %u" : "%s: %u", what, done, total);
        /* The cursor goes back, so that an error overwrites the line. */
        fputs("\033[K\r", stderr);
    }
}

static bool is_nested(const cJSON *item) {
    return cJSON_IsObject(item) || cJSON_IsArray(item);
}

/* Anything but an array or an object. */
static const char *value_text(const cJSON *item, char text[CELL_SIZE]) {
    if (cJSON_IsNumber(item)) {
        snprintf(text, CELL_SIZE, "%.10g", item->valuedouble);
    } else if (cJSON_IsBool(item)) {
        snprintf(text, CELL_SIZE, "%s", cJSON_IsTrue(item) ? "yes" : "no");
    } else {
        snprintf(text, CELL_SIZE, "%s", item && item->valuestring ? item->valuestring : "-");
    }
    return printable(text);
}

static const char *key_text(const char *key, char text[CELL_SIZE]) {
    snprintf(text, CELL_SIZE, "%s", key);
    for (char *c = strchr(text, '_'); c; c = strchr(c, '_')) {
        *c = ' ';
    }
    return printable(text);
}

/* An object inside a row spreads over one column for each of its members. */
typedef struct column {
    const char *parent, *key;
    int width;
    bool is_text;
} column;

typedef struct table {
    column columns[MAX_COLUMNS];
    int count;
} table;

static void fit_cell(table *t, const char *parent, const cJSON *cell) {
    column *c = t->columns;
    while (c < t->columns + t->count && strcmp(c->key, cell->string) != 0) {
        c++;
    }
    if (c == t->columns + MAX_COLUMNS) {
        return;
    }
    if (c == t->columns + t->count) {
        *c = (column){parent, cell->string, (int)strlen(cell->string), cJSON_IsString(cell)};
        t->count++;
    }
    char text[CELL_SIZE];
    int width = (int)strlen(value_text(cell, text));
    c->width = width > c->width ? width : c->width;
}

/* False if the rows are not flat and short enough for a table. */
static bool fit_table(table *t, const cJSON *rows) {
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (!cJSON_IsObject(row)) {
            return false;
        }
        for (const cJSON *cell = row->child; cell; cell = cell->next) {
            if (cJSON_IsArray(cell) || (cJSON_IsString(cell) && strlen(cell->valuestring) > 70)) {
                return false;
            }
            for (const cJSON *inner = cell->child; inner; inner = inner->next) {
                fit_cell(t, cell->string, inner);
            }
            if (!is_nested(cell)) {
                fit_cell(t, NULL, cell);
            }
        }
    }
    return true;
}

static void print_cell(const table *t, int k, const char *text) {
    const column *c = &t->columns[k];
    int padding = k + 1 < t->count ? -c->width : 0;
    printf("  %*s", c->is_text ? padding : c->width, text);
}

static void print_table(const table *t, const cJSON *rows, int indent) {
    char text[CELL_SIZE];
    int offset = indent;
    for (int k = 0; k < t->count; offset += 2 + t->columns[k++].width) {
        if (t->columns[k].parent) {
            printf("%*s  %s:\n", offset, "", key_text(t->columns[k].parent, text));
            break;
        }
    }
    printf("%*s", indent, "");
    for (int k = 0; k < t->count; k++) {
        print_cell(t, k, key_text(t->columns[k].key, text));
    }
    for (const cJSON *row = rows->child; row; row = row->next) {
        printf("\n%*s", indent, "");
        for (int k = 0; k < t->count; k++) {
            const column *c = &t->columns[k];
            const cJSON *holder = c->parent ? cJSON_GetObjectItem(row, c->parent) : row;
            print_cell(t, k, value_text(cJSON_GetObjectItem(holder, c->key), text));
        }
    }
    putchar('\n');
}

static void print_members(const cJSON *parent, int indent) {
    int width = 0;
    for (const cJSON *item = parent->child; item; item = item->next) {
        int length = item->string && !is_nested(item) ? (int)strlen(item->string) : 0;
        width = length > width ? length : width;
    }
    bool after_block = false;
    for (const cJSON *item = parent->child; item; item = item->next) {
        char key[CELL_SIZE], value[CELL_SIZE];
        key_text(item->string ? item->string : "", key);
        bool block = is_nested(item) && (indent == 0 || cJSON_IsArray(item) || !item->string);
        if (cJSON_IsArray(item) && !item->child) {
            continue;
        }
        if (item != parent->child && (block || after_block)) {
            putchar('\n');
        }
        after_block = block;
        if (!is_nested(item)) {
            printf("%*s%-*s  %s\n", indent, "", width, key, value_text(item, value));
            continue;
        }
        if (item->string) {
            printf("%*s%s\n", indent, "", key);
        }
        table t = {0};
        if (cJSON_IsArray(item) && item->child && fit_table(&t, item)) {
            print_table(&t, item, indent);
        } else {
            print_members(item, item->string ? indent + 2 : indent);
        }
    }
}

/* Zero unless the shortest form of a character that is no surrogate starts here. */
static size_t utf8_length(const unsigned char *c) {
    size_t length = *c < 0x80 ? 1 : *c < 0xC2 ? 0 : *c < 0xE0 ? 2 : *c < 0xF0 ? 3 : 4;
    for (size_t k = 1; k < length; k++) {
        if ((c[k] & 0xC0) != 0x80) {
            return 0;
        }
    }
    int lead = length > 2 ? c[0] << 8 | c[1] : 0;
    bool is_overlong = (lead >= 0xE080 && lead < 0xE0A0) || (lead >= 0xF080 && lead < 0xF090);
    return is_overlong || (lead >= 0xEDA0 && lead < 0xEE00) || lead >= 0xF490 ? 0 : length;
}

char *repair_utf8(char *text) {
    for (char *c = text; *c;) {
        size_t length = utf8_length((unsigned char *)c);
        if (length == 0) {
            *c = '?';
        }
        c += length;
    }
    return text;
}

void output_finish(cJSON *results, const options *o) {
    if (shows_progress(o)) {
        fputs("\033[K", stderr);
    }
    if (o->json) {
        char *text = repair_utf8(cJSON_Print(results));
        puts(text);
        free(text);
    } else {
        print_members(results, 0);
    }
    cJSON_Delete(results);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(EXIT_RUN_FAILED, "cannot write the results: %s", strerror(errno));
    }
}
