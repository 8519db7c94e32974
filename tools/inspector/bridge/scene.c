/* All that is drawn of a step besides the solids, which layers are left out, and picking. */
#include "scene.h"

#include <math.h>

#define MOST_PICKED 16u
#define LINES_OF_A_BOX 12u

/* src/view/marks.ts has the same layouts. */
typedef struct box_mark {
    float min[3], max[3];
    uint32_t colour; /* the layer's, or the number of the tree */
} box_mark;

typedef struct contact_mark {
    float position[3];
    slc_vec3 normal;
    uint32_t kind; /* CONTACT_* */
    uint32_t slots[2];
} contact_mark;

enum {
    CONTACT_BLOCKS,
    CONTACT_TOUCHES,
    CONTACT_SPECULATIVE
};

typedef struct query_mark {
    float from[3], to[3];
    uint32_t missed;
} query_mark;

#define FLOATS_OF(place)                                                                           \
    { (float)(place).x, (float)(place).y, (float)(place).z }

/* ---- Layers ---- */

static slc_layer *hidden_layers; /* array */

void inspect_show_all_layers(void) {
    array_empty(hidden_layers);
}

void inspect_hide_layer(uint64_t layer) {
    arrput(hidden_layers, layer);
}

bool is_layer_shown(slc_layer layer) {
    for (uint32_t i = 0; i < array_count(hidden_layers); i++) {
        if (hidden_layers[i] == layer) {
            return false;
        }
    }
    return true;
}

static bool is_body_shown(slc_body body) {
    slc_body_desc desc;
    if (!arrlen(hidden_layers)) {
        return true;
    }
    must(slc_body_get(session_world(), body, &desc));
    return is_layer_shown(desc.layer);
}

static void reply_layers(void) {
    const slc_layer_statistics *layers = session_layers();
    reply_open_list("layers");
    for (uint32_t i = 0; i < array_count(layers); i++) {
        reply_open_record(NULL);
        reply_bigint("layer", layers[i].layer);
        reply_text("name", layers[i].name);
        reply_number("colour", layer_colour(layers[i].layer));
        reply_number("tree", layers[i].tree);
        reply_number("bodies", layers[i].bodies);
        reply_close();
    }
    reply_close();
}

/* ---- Marks ---- */

typedef struct box_collector {
    box_mark *boxes; /* array */
    uint32_t lines;
} box_collector;

static void collect_box(const slc_line *line, void *context) {
    box_collector *into = context;
    const bool is_node = line->part == SLC_DRAW_NODES;
    if (!is_node && !is_layer_shown(line->layer)) {
        return;
    }
    if (into->lines++ % LINES_OF_A_BOX == 0) {
        arrput(into->boxes, ((box_mark){FLOATS_OF(line->from), FLOATS_OF(line->from),
                                        is_node ? line->tree : layer_colour(line->layer)}));
    }
    box_mark *box = &arrlast(into->boxes);
    const float from[3] = FLOATS_OF(line->from), to[3] = FLOATS_OF(line->to);
    for (uint32_t axis = 0; axis < 3; axis++) {
        box->min[axis] = fminf(box->min[axis], fminf(from[axis], to[axis]));
        box->max[axis] = fmaxf(box->max[axis], fmaxf(from[axis], to[axis]));
    }
}

static void reply_boxes(const char *key, bool are_wanted, uint32_t part, uint32_t depths) {
    box_collector collector = {0};
    const slc_draw_desc desc = {collect_box, &collector, .parts = part, .depths = depths};
    if (are_wanted) {
        must(slc_world_draw(session_world(), &desc));
    }
    reply_array(key, collector.boxes);
    arrfree(collector.boxes);
}

static void mark_manifold(contact_mark **marks, const slc_contact *contact,
                          const slc_manifold *manifold) {
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_contact_point *point = &manifold->points[i];
        const uint32_t solid = point->distance > 0 ? CONTACT_SPECULATIVE : CONTACT_BLOCKS;
        const contact_mark mark = {FLOATS_OF(point->on_a),
                                   manifold->normal,
                                   manifold->response == SLC_RESPONSE_BLOCK ? solid
                                                                            : CONTACT_TOUCHES,
                                   {slc_body_get_slot(contact->a), slc_body_get_slot(contact->b)}};
        arrput(*marks, mark);
    }
}

/* Hiding the floor should lay bare what rests on it, so one shown body is enough. */
static void reply_contacts(bool are_wanted) {
    const slc_contact_list contacts = slc_world_get_contacts(session_world());
    contact_mark *marks = NULL;
    for (uint32_t i = 0; are_wanted && i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        const bool is_shown = is_body_shown(contact->a) || is_body_shown(contact->b);
        for (uint32_t m = 0; is_shown && m < contact->manifold_count; m++) {
            mark_manifold(&marks, contact, &contact->manifolds[m]);
        }
    }
    reply_array("contacts", marks);
    arrfree(marks);
}

static void reply_casts(bool are_wanted) {
    const slc_captured_queries queries = session_queries();
    query_mark *marks = NULL;
    for (uint32_t i = 0; are_wanted && i < queries.count; i++) {
        const slc_captured_query *captured = &queries.items[i];
        const slc_query *query = &captured->query;
        const slc_position from = query_start(query);
        const slc_position to =
            query_advance(query, captured->blocked ? captured->distance : query->length);
        arrput(marks, ((query_mark){FLOATS_OF(from), FLOATS_OF(to), query_missed(captured)}));
    }
    reply_array("queries", marks);
    arrfree(marks);
}

void inspect_scene(bool contacts, bool bounds, int32_t tree_depth, bool queries) {
    double origin[3];
    must(slc_world_get_origin(session_world(), origin));
    reply_xyz("origin", origin[0], origin[1], origin[2]);
    reply_layers();
    reply_solids();
    reply_contacts(contacts);
    reply_boxes("bounds", bounds, SLC_DRAW_BOUNDS, 0);
    reply_boxes("nodes", tree_depth >= 0, SLC_DRAW_NODES, 1u << (tree_depth & 31));
    reply_casts(queries);
}

/* ---- Picking ---- */

static bool is_candidate_shown(const slc_query_candidate *candidate, void *context) {
    (void)context;
    return is_layer_shown(candidate->layer);
}

void inspect_pick(float x, float y, float z, float dx, float dy, float dz) {
    const slc_query ray = {.mode = SLC_QUERY_MODE_ALL,
                           .filter = &(slc_query_filter){.body_filter = is_candidate_shown},
                           .flags = SLC_QUERY_BACK_FACES | SLC_QUERY_SKIP_INSIDE,
                           .position = {x, y, z},
                           .direction = {dx, dy, dz},
                           .length = INFINITY};
    slc_hit hits[MOST_PICKED];
    slc_query_result result = {.hits = hits, .capacity = MOST_PICKED};
    const bool is_valid = !slc_failed(slc_world_query(session_world(), &ray, &result));
    reply_open_list("hits");
    for (uint32_t i = 0; is_valid && i < result.count; i++) {
        reply_open_record(NULL);
        reply_bigint("body", hits[i].body.id);
        reply_vector("position", hits[i].position);
        reply_vector("normal", hits[i].normal);
        reply_close();
    }
    reply_close();
}
