/* The queries that the game asked after a step: their geometry, and finding one among them. */
#include "session.h"

#include <cglm/vec3.h>

#define MOST_LISTED 200u

/* Stands in for an endless cast's length, where a place is needed. */
#define FARTHEST 1e5f

bool query_is_cast(const slc_query *query) {
    return query->kind == SLC_QUERY_RAY || query->kind == SLC_QUERY_SWEEP ||
           query->kind == SLC_QUERY_BOUNDS_RAY || query->kind == SLC_QUERY_BOUNDS_SWEPT_BOX;
}

bool query_missed(const slc_captured_query *captured) {
    return !captured->blocked && !captured->count && !captured->overflow;
}

slc_query query_unfiltered(const slc_query *query) {
    slc_query plain = *query;
    plain.filter = NULL;
    plain.mode = SLC_QUERY_MODE_ALL;
    plain.flags = query->kind <= SLC_QUERY_SWEEP ? SLC_QUERY_BACK_FACES : 0;
    return plain;
}

slc_position query_start(const slc_query *query) {
    if (query->kind != SLC_QUERY_BOUNDS_BOX && query->kind != SLC_QUERY_BOUNDS_SWEPT_BOX) {
        return query->position;
    }
    const slc_bounds box = query->bounds;
    return (slc_position){(box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2,
                          (box.min.z + box.max.z) / 2};
}

slc_position query_advance(const slc_query *query, float distance) {
    const slc_position start = query_start(query);
    vec3 way = {query->direction.x, query->direction.y, query->direction.z};
    if (!query_is_cast(query)) {
        return start;
    }
    glm_vec3_scale_as(way, fminf(distance, FARTHEST), way);
    return (slc_position){start.x + way[0], start.y + way[1], start.z + way[2]};
}

void reply_query_tally(void) {
    typedef struct tally {
        uint32_t key; /* the tag */
        uint32_t count, misses;
    } tally;
    const slc_captured_queries queries = session_queries();
    tally *by_tag = NULL;
    for (uint32_t i = 0; i < queries.count; i++) {
        const uint32_t tag = queries.items[i].query.tag;
        if (hmgeti(by_tag, tag) < 0) {
            hmputs(by_tag, (tally){.key = tag});
        }
        tally *of_tag = hmgetp(by_tag, tag);
        of_tag->count++;
        of_tag->misses += query_missed(&queries.items[i]);
    }
    reply_number("queries", queries.count);
    reply_number("lostQueries", queries.lost);
    reply_bytes("queryTally", by_tag, hmlenu(by_tag) * sizeof *by_tag);
    hmfree(by_tag);
}

void reply_captured_query(const char *key, uint32_t index) {
    const slc_captured_query *captured = &session_queries().items[index];
    reply_open_record(key);
    reply_number("index", index);
    reply_number("kind", captured->query.kind);
    reply_number("tag", captured->query.tag);
    reply_flag("hadCallbacks", captured->had_callbacks);
    reply_flag("missed", query_missed(captured));
    reply_number("count", captured->count);
    if (captured->blocked) {
        reply_body_label("body", captured->body);
        reply_number("distance", captured->distance);
    }
    reply_close();
}

static bool is_body(const slc_query_candidate *candidate, void *context) {
    return candidate->body.id == *(const uint64_t *)context;
}

static bool would_meet(const slc_query *query, uint64_t body) {
    slc_query plain = query_unfiltered(query);
    plain.mode = SLC_QUERY_MODE_ANY;
    plain.filter = &(slc_query_filter){.body_filter = is_body, .context = &body};
    slc_query_result result = {0};
    return !slc_failed(slc_world_query(session_world(), &plain, &result)) && result.blocked;
}

void inspect_queries(double tag, bool only_misses, uint64_t meeting) {
    const slc_captured_queries queries = session_queries();
    uint32_t total = 0;
    reply_open_list("listed");
    for (uint32_t i = 0; i < queries.count; i++) {
        const slc_captured_query *captured = &queries.items[i];
        if ((tag < 0 || captured->query.tag == tag) && (!only_misses || query_missed(captured)) &&
            (!meeting || would_meet(&captured->query, meeting)) && total++ < MOST_LISTED) {
            reply_captured_query(NULL, i);
        }
    }
    reply_close();
    reply_number("total", total);
}
