/* Writes and reads the host's queries. Their values are checked by whoever runs them again. */
#include "engine/record/capture_queries.h"

/* What an entry says, and which of its parts follow. */
enum {
    QUERY_HAD_CALLBACKS = 1 << 0,
    QUERY_BLOCKED = 1 << 1,
    QUERY_OVERFLOWED = 1 << 2,
    QUERY_HAS_VOLUME = 1 << 3
};

static bool has_volume(slc_query_kind kind) {
    return kind != SLC_QUERY_RAY && kind != SLC_QUERY_POINT && kind != SLC_QUERY_BOUNDS_RAY &&
           kind != SLC_QUERY_BOUNDS_POINT;
}

static void wire_volume(slc_wire *wire, slc_query *query, uint32_t *shape) {
    wire_field(wire, *shape);
    wire_field(wire, query->rotation);
    wire_bounds(wire, &query->bounds);
    wire_field(wire, query->half_size);
    wire_field(wire, query->radius);
    wire_field(wire, query->skin);
    wire_field(wire, query->tolerance);
    wire_field(wire, query->max_distance);
}

static void wire_filter(slc_wire *wire, logged_query *logged) {
    slc_query_filter *filter = &logged->filter;
    wire_field(wire, filter->skip);
    wire_field(wire, filter->words);
    filter->word_rule = (slc_word_rule)wire_u8(wire, filter->word_rule);
    logged->as_layer = wire_u64(wire, logged->as_layer);
    wire_field(wire, logged->group_bits);
    wire_field(wire, filter->tree_count);
    wire_field(wire, filter->layer_count);
    wire_field(wire, filter->ignore_count);
}

/* All but its items. To unpack, pass zeroed values. */
static void wire_query(slc_wire *wire, logged_query *logged, uint32_t *shape) {
    slc_captured_query *captured = &logged->captured;
    slc_query *query = &captured->query;
    const uint32_t bits = wire_u8(wire, (captured->had_callbacks ? QUERY_HAD_CALLBACKS : 0u) |
                                            (captured->blocked ? QUERY_BLOCKED : 0u) |
                                            (captured->overflow ? QUERY_OVERFLOWED : 0u) |
                                            (has_volume(query->kind) ? QUERY_HAS_VOLUME : 0u));
    captured->had_callbacks = bits & QUERY_HAD_CALLBACKS;
    captured->blocked = bits & QUERY_BLOCKED;
    captured->overflow = bits & QUERY_OVERFLOWED;
    logged->given = wire_u8(wire, logged->given);
    query->kind = (slc_query_kind)wire_u8(wire, query->kind);
    query->mode = (slc_query_mode)wire_u8(wire, query->mode);
    wire_field(wire, query->flags);
    wire_field(wire, query->tag);
    wire_position(wire, &query->position);
    wire_field(wire, query->direction);
    wire_field(wire, query->length);
    wire_field(wire, captured->count);
    if (captured->blocked) {
        captured->body.id = wire_u64(wire, captured->body.id);
        wire_field(wire, captured->distance);
    }
    if (bits & QUERY_HAS_VOLUME) {
        wire_volume(wire, query, shape);
    }
    if (logged->given & GIVEN_FILTER) {
        wire_filter(wire, logged);
    }
}

/* ---- Writing ---- */

typedef struct query_writer {
    slc_object_writer *objects;
    slc_wire *wire;
} query_writer;

static void put_query(const query_log *log, logged_query *logged, void *context) {
    const query_writer *to = context;
    uint32_t shape =
        slc_capture_shape(to->objects, to->wire, (slc_shape *)logged->captured.query.shape);
    wire_u8(to->wire, TAG_QUERY);
    wire_query(to->wire, logged, &shape);
    for (uint64_t i = 0; i < logged_item_count(logged); i++) {
        wire_u64(to->wire, slc_query_log_item(log, i));
    }
}

void slc_capture_queries(query_log *log, slc_object_writer *objects, slc_wire *wire) {
    const uint32_t lost = slc_query_log_drain(log, put_query, &(query_writer){objects, wire});
    wire_u8(wire, TAG_QUERIES_END);
    wire_u32(wire, lost);
}

/* ---- Reading ---- */

/* Each list gets room for one more, so that a set that is given but empty has an address. */
static bool read_items(replayed_queries *queries, slc_wire *wire, const slc_query_filter *filter) {
    slc_heap *heap = wire->heap;
    if (!array_reserve(heap, queries->trees,
                       array_length(queries->trees) + filter->tree_count + 1) ||
        !array_reserve(heap, queries->layers,
                       array_length(queries->layers) + filter->layer_count + 1) ||
        !array_reserve(heap, queries->ignored,
                       array_length(queries->ignored) + filter->ignore_count + 1)) {
        return false;
    }
    for (uint32_t i = 0; i < filter->tree_count; i++) {
        array_put(queries->trees, (uint32_t)wire_u64(wire, 0));
    }
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        array_put(queries->layers, wire_u64(wire, 0));
    }
    for (uint32_t i = 0; i < filter->ignore_count; i++) {
        array_put(queries->ignored, (slc_body){wire_u64(wire, 0)});
    }
    return true;
}

static slc_result read_query(replayed_queries *queries, const captured_object *objects,
                             slc_wire *wire) {
    logged_query logged = {0};
    uint32_t shape = 0;
    wire_query(wire, &logged, &shape);
    if (!wire_holds(wire, logged_item_count(&logged), sizeof(uint64_t))) {
        return wire_status(wire);
    }
    logged.captured.query.shape = replay_find_object(objects, shape).shape;
    if (shape && !logged.captured.query.shape) {
        return result_bad_capture("has a query whose shape is not in it");
    }
    return read_items(queries, wire, &logged.filter) &&
                   array_push(wire->heap, queries->logged, logged)
               ? result_ok()
               : result_out_of_memory();
}

/* The arrays have stopped growing, so now they can be pointed into. */
static slc_result link_queries(replayed_queries *queries, slc_heap *heap) {
    if (!array_resize(heap, queries->items, array_length(queries->logged))) {
        return result_out_of_memory();
    }
    uint32_t trees = 0, layers = 0, ignored = 0;
    for (uint32_t i = 0; i < array_length(queries->logged); i++) {
        logged_query *logged = &queries->logged[i];
        slc_query_filter *filter = &logged->filter;
        filter->trees = logged->given & GIVEN_TREES ? &queries->trees[trees] : NULL;
        filter->layers = logged->given & GIVEN_LAYERS ? &queries->layers[layers] : NULL;
        filter->ignore = logged->given & GIVEN_IGNORE ? &queries->ignored[ignored] : NULL;
        filter->as_layer = logged->given & GIVEN_AS_LAYER ? &logged->as_layer : NULL;
        filter->group_bits = logged->given & GIVEN_GROUP_BITS ? &logged->group_bits : NULL;
        trees += filter->tree_count;
        layers += filter->layer_count;
        ignored += filter->ignore_count;
        queries->items[i] = logged->captured;
        queries->items[i].query.filter = logged->given & GIVEN_FILTER ? filter : NULL;
    }
    return result_ok();
}

slc_result slc_replay_read_queries(replayed_queries *queries, captured_object **objects,
                                   slc_wire *wire) {
    for (uint32_t tag = wire_u8(wire, 0); tag != TAG_QUERIES_END; tag = wire_u8(wire, 0)) {
        slc_result result = result_bad_capture("has an entry of another kind among its queries");
        if (tag == TAG_QUERY) {
            result = read_query(queries, *objects, wire);
        } else if (tag == TAG_SHAPE) {
            result = slc_replay_read_shape(objects, wire, tag);
        }
        SLC_TRY(wire_status(wire));
        SLC_TRY(result);
    }
    const uint32_t lost = wire_u32(wire, 0);
    SLC_TRY(wire_status(wire));
    if (wire->at != array_length(wire->data)) {
        return result_bad_capture("has bytes after the end of a step's queries");
    }
    queries->lost = lost;
    return link_queries(queries, wire->heap);
}

void slc_replayed_queries_clear(replayed_queries *queries) {
    array_clear(queries->items);
    array_clear(queries->logged);
    array_clear(queries->trees);
    array_clear(queries->layers);
    array_clear(queries->ignored);
    queries->lost = 0;
}

void slc_replayed_queries_free(replayed_queries *queries, slc_heap *heap) {
    array_free(heap, queries->items);
    array_free(heap, queries->logged);
    array_free(heap, queries->trees);
    array_free(heap, queries->layers);
    array_free(heap, queries->ignored);
}
