/* Collects boxes from the world's debug drawing, thins them out, and packs them as base 64. */
#include "report/picture.h"

#include "cli/output.h"
#include "harness/containers.h"
#include "harness/hash.h"

#include <math.h>
#include <sluice/body.h>
#include <sluice/draw.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BODIES = 10000,
    MOST_HUGE_BODIES = 200,
    MOST_NODES_AT_A_DEPTH = 1000,
    MOST_DEPTHS = 32,
    LINES_OF_A_BOX = 12,
    BOX_BYTES = 14
};

typedef struct box {
    float min[3], max[3];
    uint32_t key; /* it is sampled by this: a body's slot, or a node's place in the drawing */
    uint8_t tree, label; /* the label is a body's layer, or a node's depth */
} box;

typedef struct box_list {
    box *items;
    uint32_t count;
    uint32_t lines;
    layer_labels *labels;
} box_list;

uint8_t layer_label(layer_labels *labels, slc_layer layer) {
    uint8_t label = 0;
    while (label < labels->count && labels->layers[label] != layer) {
        label++;
    }
    if (label == labels->count && label < OTHER_LAYERS) {
        labels->layers[labels->count++] = layer;
    }
    return label;
}

static void take_line(const slc_line *line, void *context) {
    box_list *list = context;
    if (list->lines++ % LINES_OF_A_BOX == 0) {
        bool node = line->part == SLC_DRAW_NODES;
        const box empty = {.min = {INFINITY, INFINITY, INFINITY},
                           .max = {-INFINITY, -INFINITY, -INFINITY},
                           .key = node ? list->lines : slc_body_get_slot(line->body),
                           .tree = (uint8_t)line->tree,
                           .label = node ? (uint8_t)line->depth
                                         : layer_label(list->labels, line->layer)};
        arrput(list->items, empty);
        list->count++;
    }
    box *last = &list->items[list->count - 1];
    const float ends[6] = {(float)line->from.x, (float)line->from.y, (float)line->from.z,
                           (float)line->to.x,   (float)line->to.y,   (float)line->to.z};
    for (int k = 0; k < 6; k++) {
        last->min[k % 3] = ends[k] < last->min[k % 3] ? ends[k] : last->min[k % 3];
        last->max[k % 3] = ends[k] > last->max[k % 3] ? ends[k] : last->max[k % 3];
    }
}

static box_list collect(const slc_world *world, uint32_t part, layer_labels *labels) {
    box_list list = {.labels = labels};
    require(slc_world_draw(world,
                           &(slc_draw_desc){.line = take_line, .context = &list, .parts = part}));
    return list;
}

/* The same bodies are chosen from step to step. */
static bool is_sampled(const box *b, uint32_t wanted, uint32_t total) {
    return (mix(b->key) >> 32) * total >> 32 < wanted;
}

static int ascending(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* Where nearly all the bodies are, with a border. Outliers and planes are cut off at it. */
static void find_extent(const box_list *bodies, double extent[6]) {
    uint32_t stride = bodies->count / 2000 + 1, count = bodies->count / stride;
    float *sides = allocate(count + 1, sizeof *sides);
    for (int side = 0; side < 6; side++) {
        for (uint32_t i = 0; i < count; i++) {
            const box *b = &bodies->items[i * stride + mix(i) % stride];
            sides[i] = side < 3 ? b->min[side] : b->max[side - 3];
        }
        qsort(sides, count, sizeof *sides, ascending);
        uint32_t outliers = count > 8 ? count / 200 + 1 : 0;
        extent[side] = sides[side < 3 || count == 0 ? outliers : count - 1 - outliers];
    }
    free(sides);
    double longest =
        fmax(fmax(extent[3] - extent[0], extent[4] - extent[1]), extent[5] - extent[2]);
    for (int side = 0; side < 6; side++) {
        extent[side] += (side < 3 ? -0.04 : 0.04) * fmax(longest, 1);
    }
}

static bool is_huge(const box *b, const double extent[6]) {
    return b->max[0] - b->min[0] > (extent[3] - extent[0]) / 4 &&
           b->max[2] - b->min[2] > (extent[5] - extent[2]) / 4;
}

static void thin_bodies(box_list *list, const double extent[6]) {
    uint32_t kept = 0, huge = 0;
    for (const box *b = list->items; b && b < list->items + list->count; b++) {
        if (is_sampled(b, MOST_BODIES, list->count) ||
            (is_huge(b, extent) && huge++ < MOST_HUGE_BODIES)) {
            list->items[kept++] = *b;
        }
    }
    list->count = kept;
}

/* Returns how many nodes there were at each depth. */
static cJSON *thin_nodes(box_list *list) {
    int counts[MOST_DEPTHS] = {0}, depths = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        depths += counts[list->items[i].label]++ == 0;
    }
    uint32_t kept = 0;
    for (const box *b = list->items; b && b < list->items + list->count; b++) {
        if (is_sampled(b, MOST_NODES_AT_A_DEPTH, (uint32_t)counts[b->label])) {
            list->items[kept++] = *b;
        }
    }
    list->count = kept;
    return cJSON_CreateIntArray(counts, depths);
}

static void pack_box(const box *b, const double extent[6], uint8_t *bytes) {
    for (int side = 0; side < 6; side++) {
        int axis = side % 3;
        double value = side < 3 ? b->min[axis] : b->max[axis];
        double share = (value - extent[axis]) / (extent[axis + 3] - extent[axis]);
        long place = lround(65535 * fmin(fmax(share, 0), 1));
        bytes[2 * side] = (uint8_t)place;
        bytes[2 * side + 1] = (uint8_t)(place >> 8);
    }
    bytes[12] = b->tree;
    bytes[13] = b->label;
}

/* Padded with zeros to a multiple of three bytes. It frees the list. */
static void add_packed(cJSON *picture, const char *key, box_list *list, const double extent[6]) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t groups = ((size_t)list->count * BOX_BYTES + 2) / 3;
    uint8_t *bytes = allocate(groups, 3);
    char *text = allocate(groups + 1, 4);
    for (size_t i = 0; i < list->count; i++) {
        pack_box(&list->items[i], extent, bytes + i * BOX_BYTES);
    }
    for (size_t i = 0; i < groups; i++) {
        int bits = bytes[3 * i] << 16 | bytes[3 * i + 1] << 8 | bytes[3 * i + 2];
        for (size_t k = 0; k < 4; k++) {
            text[4 * i + k] = digits[bits >> (18 - 6 * k) & 63];
        }
    }
    cJSON_AddStringToObject(picture, key, text);
    free(text);
    free(bytes);
    arrfree(list->items);
}

cJSON *picture_take(const slc_world *world, layer_labels *labels) {
    cJSON *picture = cJSON_CreateObject();
    box_list bodies = collect(world, SLC_DRAW_BOUNDS, labels);
    double extent[6];
    find_extent(&bodies, extent);
    cJSON_AddItemToObject(picture, "bounds", cJSON_CreateDoubleArray(extent, 6));
    output_count(picture, "body_count", bodies.count);
    thin_bodies(&bodies, extent);
    add_packed(picture, "bodies", &bodies, extent);

    box_list nodes = collect(world, SLC_DRAW_NODES, labels);
    cJSON_AddItemToObject(picture, "node_counts", thin_nodes(&nodes));
    add_packed(picture, "nodes", &nodes, extent);
    return picture;
}
