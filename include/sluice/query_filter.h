/* What a query may hit: the query funnel, filter words and channels.
 *
 * A body passes these stages in order, and one that is rejected reaches no later stage:
 *
 *     1 trees   2 layers   3 `skip`, `ignore`, body filter   4 words, pre-filter
 *     5 shape filter   then the geometry   6 post-filter
 *
 * Channels, the pre-filter and the shape filter may each name a response, and the least of those
 * holds; if none does, the query's default holds. Groups and exclusions do not apply to queries. */
#ifndef SLUICE_QUERY_FILTER_H
#define SLUICE_QUERY_FILTER_H

#include "body.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct slc_query slc_query;
typedef struct slc_hit slc_hit;

/* What a query's callback is asked about. It lives for one call. */
typedef struct slc_query_candidate {
    const slc_query *query;
    uint32_t index; /* of the query in its batch, or 0 */
    uint32_t task;  /* of the batch, below SLC_MAX_TASKS, or 0 */

    slc_body body;
    uint64_t user_data;
    slc_layer layer;
    slc_motion motion;
    uint32_t flags; /* SLC_BODY_* */

    /* The body's own, until the shape filter goes into a compound. A bounds-only body has no shape.
     */
    const slc_shape *shape;
    uint32_t sub_shape;
    slc_filter_words words;

    const slc_hit *hit; /* for the post-filter and the visitor; otherwise null */
} slc_query_candidate;

/* Both run on the querying thread, or on the workers for a batch, and may query and write to the
 * world. They may be asked again about one thing, and about bodies that a nearer hit then hides. */
typedef bool slc_query_test_fn(const slc_query_candidate *candidate, void *context);
typedef slc_response slc_query_response_fn(const slc_query_candidate *candidate, void *context);

enum {
    SLC_SKIP_DYNAMIC = 1 << 0,
    SLC_SKIP_KINEMATIC = 1 << 1,
    SLC_SKIP_STATIC = 1 << 2,
    SLC_SKIP_SENSORS = 1 << 3, /* sensor bodies, and the sensor children of compounds */
    SLC_SKIP_MOVING = SLC_SKIP_DYNAMIC | SLC_SKIP_KINEMATIC
};

/* How the query's words meet a body's. An exact query tests each child of a compound by itself. */
typedef enum slc_word_rule {
    SLC_WORDS_SHARE_A_BIT = 0, /* passes if the query's are all zero, or any word shares a bit */
    SLC_WORDS_CHANNELS = 1,    /* see slc_channel_get_query_response */
    SLC_WORDS_CUSTOM = 2       /* only the callbacks read them */
} slc_word_rule;

/* Zeroed, it accepts everything. A null pointer is no test; a set that is given but empty hits
 * nothing. */
typedef struct slc_query_filter {
    const uint32_t *trees; /* only bodies in these trees */
    uint32_t tree_count;

    const slc_layer *layers; /* only bodies of these layers */
    uint32_t layer_count;
    /* Only bodies that this layer meets under the world's rules; where they say touch, and
     * for a sensor, the response is at most touch. */
    const slc_layer *as_layer;
    /* On the mask route: only bodies whose group has one of these bits, whatever their mask. */
    const uint32_t *group_bits;

    uint32_t skip;          /* SLC_SKIP_* */
    const slc_body *ignore; /* null and stale handles in it are harmless */
    uint32_t ignore_count;
    slc_query_test_fn *body_filter;

    slc_filter_words words;
    slc_word_rule word_rule;
    slc_query_response_fn *pre_filter; /* for each body, before any geometry */

    /* Exact queries ask it for the body's shape, then for each child that the query comes near.
     * Its answer holds for that child's whole subtree. It is never asked for a triangle. */
    slc_query_response_fn *shape_filter;

    /* Sees each hit. Any answer but the default replaces the hit's response. */
    slc_query_response_fn *post_filter;

    void *context;
} slc_query_filter;

/* ---- Channels ----
 * Unreal's scheme on the filter words. Any thread may call these, the pair hook too.
 *
 *     word 0   a body's owner, or the kind of query
 *     word 1   a bit for each channel that it blocks; a block bit beats a touch bit
 *     word 2   a bit for each channel that it touches
 *     word 3   an ignore mask in bits 31 to 26, its own channel in 25 to 21, flags in 20 to 0 */

/* The kinds of query. */
enum {
    SLC_CHANNEL_TRACE = 0,  /* the query is one more side, with a channel and responses */
    SLC_CHANNEL_OBJECTS = 1 /* it takes every body of a channel that it does not ignore */
};

typedef struct slc_channel_desc {
    uint32_t owner;   /* for a query, its kind */
    uint32_t channel; /* below 32 */
    /* A bit for each channel. It ignores the first set, touches the second and blocks the rest. */
    uint32_t ignores, touches;
    uint32_t ignore_mask; /* 6 bits; two sides whose masks share one ignore each other */
    uint32_t flags;       /* 21 bits, the host's own */
} slc_channel_desc;

/* Errors: OUT_OF_RANGE for a field that does not fit its bits. */
SLC_API slc_result slc_channel_pack(const slc_channel_desc *desc, slc_filter_words *words);
SLC_API slc_channel_desc slc_channel_unpack(slc_filter_words words);

/* The lesser of each side's response to the other's channel. Zeroed words ignore everything. */
SLC_API slc_response slc_channel_get_response(slc_filter_words a, slc_filter_words b);

/* The same for a trace. A query for objects gives ignore or the default. */
SLC_API slc_response slc_channel_get_query_response(slc_filter_words query, slc_filter_words body);

#ifdef __cplusplus
}
#endif

#endif
