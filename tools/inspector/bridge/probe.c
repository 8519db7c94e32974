/* The one query that is being looked at, the user's own or the game's: what it hits, and why it
 * misses the rest. */
#include "session.h"

#define MOST_LISTED 24u

static struct {
    bool is_set;
    uint32_t captured; /* its index among the step's queries, or SLC_NO_INDEX */
    slc_query query;
    slc_result fault; /* in making the user's shape */

    slc_shape *shape;
    slc_query_filter filter;
    slc_layer as_layer;
} probe;

void inspect_clear_probe(void) {
    probe.is_set = false;
    probe.fault = (slc_result){.code = SLC_OK};
    slc_shape_release(probe.shape);
    probe.shape = NULL;
}

void inspect_take_query(uint32_t index) {
    const slc_captured_queries queries = session_queries();
    inspect_clear_probe();
    if (index < queries.count) {
        probe.is_set = true;
        probe.captured = index;
        probe.query = queries.items[index].query;
    }
}

static slc_result make_shape(slc_shape_type type, float size, slc_shape **shape) {
    if (type == SLC_SHAPE_SPHERE) {
        return slc_shape_create_sphere(&(slc_sphere_desc){.radius = size}, shape);
    }
    if (type == SLC_SHAPE_BOX) {
        return slc_shape_create_box(&(slc_box_desc){.half_size = {size, size, size}}, shape);
    }
    return slc_shape_create_capsule(&(slc_capsule_desc){.radius = size, .half_height = 2 * size},
                                    shape);
}

void inspect_make_cast(int32_t shape, float size, float length, bool back_faces) {
    inspect_clear_probe();
    if (shape >= 0) {
        probe.fault = make_shape((slc_shape_type)shape, size, &probe.shape);
    }
    probe.is_set = true;
    probe.captured = SLC_NO_INDEX;
    probe.query = (slc_query){.kind = shape >= 0 ? SLC_QUERY_SWEEP : SLC_QUERY_RAY,
                              .flags = back_faces ? SLC_QUERY_BACK_FACES : 0,
                              .length = length,
                              .shape = probe.shape};
}

void inspect_aim_cast(float x, float y, float z, float dx, float dy, float dz) {
    probe.query.position = (slc_position){x, y, z};
    probe.query.direction = (slc_vec3){dx, dy, dz};
}

void inspect_filter_cast(uint64_t as_layer) {
    probe.as_layer = as_layer;
    probe.filter = (slc_query_filter){.as_layer = &probe.as_layer};
    probe.query.filter = &probe.filter;
}

static slc_result run(slc_query_result *result) {
    return slc_failed(probe.fault) ? probe.fault
                                   : slc_world_query(session_world(), &probe.query, result);
}

const slc_query *probe_query(float *distance) {
    slc_query_result result = {0};
    if (!probe.is_set || slc_failed(run(&result))) {
        return NULL;
    }
    *distance = result.blocked ? result.block.distance : probe.query.length;
    return &probe.query;
}

/* ---- Describing it ---- */

static void reply_layers(const char *key, const slc_layer *layers, uint32_t count) {
    if (layers) {
        reply_open_list(key);
        for (uint32_t i = 0; i < count; i++) {
            reply_bigint(NULL, layers[i]);
        }
        reply_close();
    }
}

static void reply_filter(const slc_query_filter *filter) {
    reply_open_record("filter");
    if (filter->trees) {
        reply_words("trees", filter->trees, filter->tree_count);
    }
    if (filter->group_bits) {
        reply_number("groupBits", *filter->group_bits);
    }
    reply_layers("layers", filter->layers, filter->layer_count);
    reply_layers("asLayer", filter->as_layer, 1);
    reply_number("skip", filter->skip);
    reply_words("words", filter->words.word, 4);
    reply_number("wordRule", filter->word_rule);
    reply_open_list("ignore");
    for (uint32_t i = 0; filter->ignore && i < filter->ignore_count; i++) {
        reply_bigint(NULL, filter->ignore[i].id);
    }
    reply_close();
    reply_close();
}

static void reply_query(const slc_query *query, float distance) {
    const slc_position start = query_start(query), stop = query_advance(query, distance);
    const slc_position end = query_advance(query, query->length);
    reply_number("kind", query->kind);
    reply_number("mode", query->mode);
    reply_number("flags", query->flags);
    reply_flag("isCast", query_is_cast(query));
    reply_vector("start", start);
    reply_vector("stop", stop);
    reply_vector("end", end);
    reply_vector("direction", query->direction);
    reply_number("length", query->length);
    reply_shape("shape", query->shape);
    if (query->filter) {
        reply_filter(query->filter);
    }
}

static void reply_hit(const slc_hit *hit) {
    reply_open_record(NULL);
    reply_body_label("body", hit->body);
    reply_flag("blocks", hit->response == SLC_RESPONSE_BLOCK);
    reply_flag("startedInside", hit->started_inside);
    reply_number("distance", hit->distance);
    reply_vector("position", hit->position);
    reply_vector("normal", hit->normal);
    reply_number("subShape", hit->sub_shape);
    reply_number("material", hit->material);
    if (hit->triangle != SLC_NO_INDEX) {
        reply_number("triangle", hit->triangle);
    }
    reply_close();
}

static void reply_hits(const slc_query_result *result) {
    bool has_block = false;
    reply_open_list("hits");
    for (uint32_t i = 0; i < result->count; i++) {
        reply_hit(&result->hits[i]);
        has_block |= result->hits[i].response == SLC_RESPONSE_BLOCK;
    }
    if (result->blocked && !has_block) {
        reply_hit(&result->block);
    }
    reply_close();
    reply_flag("hasMoreHits", result->overflow);
}

/* The bodies that lie in its way, and that it does not report. */
static void reply_passed(void) {
    const slc_query plain = query_unfiltered(&probe.query);
    slc_hit hits[MOST_LISTED];
    slc_query_result result = {.hits = hits, .capacity = MOST_LISTED};
    must(slc_world_query(session_world(), &plain, &result));
    reply_open_list("passed");
    for (uint32_t i = 0; i < result.count; i++) {
        slc_explanation why;
        must(slc_world_explain_query(session_world(), &probe.query, hits[i].body, &why));
        if (why.stage != SLC_STAGE_NONE && why.cause != SLC_CAUSE_QUERY_HIDDEN) {
            reply_open_record(NULL);
            reply_body_label("body", hits[i].body);
            reply_explanation("why", &why);
            reply_close();
        }
    }
    reply_close();
}

/* The game's buffer may have been smaller than ours, and mode any may give any block. */
static bool agrees(const slc_captured_query *game, const slc_query_result *here) {
    if (game->blocked != here->blocked) {
        return false;
    }
    if (here->blocked) {
        return game->query.mode == SLC_QUERY_MODE_ANY || game->body.id == here->block.body.id;
    }
    return query_missed(game) == (here->count == 0);
}

void inspect_probe(uint64_t chosen_body) {
    slc_hit hits[MOST_LISTED];
    slc_query_result result = {.hits = hits, .capacity = MOST_LISTED};
    slc_explanation why;
    if (!probe.is_set || reply_failure(run(&result))) {
        return;
    }
    reply_open_record("outcome");
    reply_query(&probe.query, result.blocked ? result.block.distance : probe.query.length);
    reply_hits(&result);
    reply_passed();
    if (!slc_failed(slc_world_explain_query(session_world(), &probe.query, (slc_body){chosen_body},
                                            &why))) {
        reply_explanation("why", &why);
    }
    if (probe.captured != SLC_NO_INDEX) {
        reply_captured_query("game", probe.captured);
        reply_flag("agrees", agrees(&session_queries().items[probe.captured], &result));
    }
    reply_close();
}
