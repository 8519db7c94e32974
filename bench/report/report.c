/* Collects what only the page shows, and writes the page around it as JSON. */
#include "report/report.h"

#include "cli/fail.h"
#include "cli/output.h"
#include "profile/diagnosis.h"
#include "report/picture.h"

#include <stdlib.h>
#include <string.h>

/* When a list is full its stride doubles, which halves it. So the run's length need not be known.
 */
#define MOST_COLUMNS 1000u
#define MOST_PICTURES 12u
#define MOST_LISTED_LAYERS 64u

/* The page before and after its data; made by embed.cmake. */
extern const unsigned char report_page_head[], report_page_tail[];

/* The slowest of `column_stride` steps. */
typedef struct column {
    double ms;
    cJSON *row;
} column;

struct report {
    slc_world *world;
    uint32_t steps;
    column columns[MOST_COLUMNS];
    uint32_t column_count, column_stride;
    cJSON *pictures[MOST_PICTURES];
    uint32_t picture_count, picture_stride;
    layer_labels labels;
    column slowest;
};

report *report_create(slc_world *world) {
    report *r = allocate(1, sizeof *r);
    r->world = world;
    r->column_stride = r->picture_stride = 1;
    return r;
}

static cJSON *milliseconds(uint64_t ns) {
    return cJSON_CreateNumber((double)ns / 1e6);
}

static column make_column(const report *r, const slc_statistics *last, double ms) {
    cJSON *row = cJSON_CreateObject();
    output_count(row, "step", r->steps);
    output_measure(row, "ms", ms);
    cJSON *phases = cJSON_AddArrayToObject(row, "phase_ms");
    for (uint32_t k = 0; k < last->phase_count; k++) {
        cJSON_AddItemToArray(phases, milliseconds(last->phases[k].wall_ns));
    }
    return (column){ms, row};
}

static column keep_slower(column a, column b) {
    cJSON_Delete(a.ms >= b.ms ? b.row : a.row);
    return a.ms >= b.ms ? a : b;
}

/* `index` counts the steps that are shown. */
static void add_column(report *r, column added, uint32_t index) {
    if (index / r->column_stride == MOST_COLUMNS) {
        r->column_count /= 2;
        r->column_stride *= 2;
        for (uint32_t k = 0; k < r->column_count; k++) {
            r->columns[k] = keep_slower(r->columns[2 * k], r->columns[2 * k + 1]);
        }
    }
    uint32_t at = index / r->column_stride;
    r->columns[at] = at < r->column_count ? keep_slower(r->columns[at], added) : added;
    r->column_count = at + 1;
}

static void note_slowest(report *r, const slc_statistics *last, double ms) {
    cJSON_Delete(r->slowest.row);
    r->slowest = make_column(r, last, ms);
    cJSON_AddItemToObject(r->slowest.row, "step_ms", milliseconds(last->step_ns));
    cJSON *spans = cJSON_AddArrayToObject(r->slowest.row, "spans");
    for (const slc_span *span = last->spans; span < last->spans + last->span_count; span++) {
        double values[] = {span->phase, span->task == SLC_NO_INDEX ? -1.0 : span->task,
                           span->worker, (double)span->begin_ns / 1e6, (double)span->end_ns / 1e6};
        cJSON_AddItemToArray(spans, cJSON_CreateDoubleArray(values, 5));
    }
}

static void add_picture(report *r) {
    if (r->picture_count == MOST_PICTURES) {
        r->picture_count /= 2;
        r->picture_stride *= 2;
        for (uint32_t k = 0; k < r->picture_count; k++) {
            cJSON_Delete(r->pictures[2 * k + 1]);
            r->pictures[k] = r->pictures[2 * k];
        }
    }
    cJSON *picture = picture_take(r->world, &r->labels);
    output_count(picture, "step", r->steps);
    r->pictures[r->picture_count++] = picture;
}

void report_add_step(report *r, const slc_statistics *last, double ms) {
    /* The first step builds everything, so it is shown only if it is the only one. */
    if (r->steps == 1) {
        cJSON_Delete(r->columns[0].row);
        r->column_count = 0;
    }
    add_column(r, make_column(r, last, ms), r->steps ? r->steps - 1 : 0);
    if (r->steps < 2 || ms > r->slowest.ms) {
        note_slowest(r, last, ms);
    }
    if (r->steps % r->picture_stride == 0) {
        add_picture(r);
    }
    r->steps++;
}

static void add_layers(report *r, cJSON *data) {
    uint32_t count;
    slc_layer_statistics *layers = diagnosis_list_layers(r->world, &count);
    output_count(data, "layer_count", count);
    cJSON *rows = cJSON_AddArrayToObject(data, "layers");
    for (uint32_t k = 0; k < count && k < MOST_LISTED_LAYERS; k++) {
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "name", layers[k].name);
        output_count(row, "label", layer_label(&r->labels, layers[k].layer));
        output_count(row, "tree", layers[k].tree);
        output_count(row, "bodies", layers[k].bodies);
        output_count(row, "static_bodies", layers[k].static_bodies);
    }
    free(layers);
}

/* In JSON a '<' can only be inside a string. Escaped, no name can end the script element. */
static void write_data(output_file *out, const char *json) {
    for (const char *next = strchr(json, '<'); next; json = next + 1, next = strchr(json, '<')) {
        output_file_write(out, json, (size_t)(next - json));
        output_file_write(out, "\\u003c", 6);
    }
    output_file_write(out, json, strlen(json));
}

void report_finish(report *r, const cJSON *results, output_file *out) {
    if (r->steps == 0) {
        fail(EXIT_BAD_INPUT, "%s: there was no whole step to report on", out->name);
    }
    cJSON *data = cJSON_Duplicate(results, true);
    cJSON_AddItemToObject(data, "slowest", r->slowest.row);
    output_count(data, "column_stride", r->column_stride);
    cJSON *columns = cJSON_AddArrayToObject(data, "columns");
    for (uint32_t k = 0; k < r->column_count; k++) {
        cJSON_AddItemToArray(columns, r->columns[k].row);
    }
    cJSON *pictures = cJSON_AddArrayToObject(data, "pictures");
    for (uint32_t k = 0; k < r->picture_count; k++) {
        cJSON_AddItemToArray(pictures, r->pictures[k]);
    }
    add_layers(r, data);

    char *json = repair_utf8(cJSON_PrintUnformatted(data));
    output_file_write(out, report_page_head, strlen((const char *)report_page_head));
    write_data(out, json);
    output_file_write(out, report_page_tail, strlen((const char *)report_page_tail));
    free(json);
    cJSON_Delete(data);
    free(r);
}
