/* The stages of the query funnel that judge a whole body. */
#include "base/array.h"
#include "engine/query/query.h"
#include "engine/query/query_parts.h"

/* With more keys than this, asking about each costs more than pruning by them saves. */
#define MOST_KEYS_TO_PRUNE 48u

uint32_t slc_query_allowed_trees(const slc_query_filter *filter) {
    uint32_t trees = filter->trees ? 0 : UINT32_MAX;
    for (uint32_t i = 0; filter->trees && i < filter->tree_count; i++) {
        trees |= 1u << filter->trees[i];
    }
    return trees;
}

static bool lists_layer(const slc_query_filter *filter, slc_layer layer) {
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        if (filter->layers[i] == layer) {
            return true;
        }
    }
    return false;
}

/* All that depends only on a body's layer and flags. */
static slc_cause screen_key(const slc_query_filter *filter, const slc_rules *rules, slc_layer layer,
                            uint32_t flags, slc_response *ceiling) {
    if (filter->layers && !lists_layer(filter, layer)) {
        return SLC_CAUSE_QUERY_LAYERS;
    }
    if (filter->as_layer) {
        if (!slc_rules_allow(rules, *filter->as_layer, layer)) {
            return SLC_CAUSE_QUERY_AS_LAYER;
        }
        *ceiling = flags & SLC_BODY_SENSOR ? SLC_RESPONSE_TOUCH
                                           : slc_rules_response(rules, *filter->as_layer, layer);
    }
    if (filter->group_bits && !(slc_layer_unpack(layer).group & *filter->group_bits)) {
        return SLC_CAUSE_QUERY_GROUP_BITS;
    }
    _Static_assert(SLC_SKIP_STATIC == 1 << SLC_MOTION_STATIC, "a skip bit for each motion type");
    uint32_t is = 1u << flags_motion(flags) | (flags & SLC_BODY_SENSOR ? SLC_SKIP_SENSORS : 0);
    return filter->skip & is ? SLC_CAUSE_QUERY_SKIP : SLC_CAUSE_NONE;
}

uint32_t slc_query_allowed_classes(const slc_query_filter *filter, const world_version *version) {
    const filter_key_table *keys = &version->keys;
    uint32_t count = array_length(keys->items);
    if (!(filter->layers || filter->as_layer || filter->group_bits || filter->skip) ||
        count > MOST_KEYS_TO_PRUNE) {
        return 0;
    }
    /* The last class is empty while keys are this few. It keeps the set from being zero. */
    uint32_t classes = 1u << (CLASS_COUNT - 1);
    for (const filter_key *key = keys->items; count > 0; key++, count--) {
        slc_response ceiling;
        if (!screen_key(filter, version->rules, key->layer, key->flags, &ceiling)) {
            classes |= 1u << key->class_index;
        }
    }
    return classes;
}

void slc_query_describe(const slc_query_scope *scope, const slc_query *query, uint32_t index,
                        slc_body_ref ref, slc_query_candidate *candidate) {
    const slc_view *view = scope->view;
    uint32_t flags = ref_flags(view, ref);
    candidate->query = query;
    candidate->index = index;
    candidate->task = scope->task;
    candidate->layer = ref_layer(view, ref);
    candidate->motion = flags_motion(flags);
    candidate->flags = flags & BODY_PUBLIC_FLAGS;
    candidate->shape = ref_shape(view, ref);
    candidate->sub_shape = 0;
    candidate->words = ref_traits(view, ref)->words;
    candidate->hit = NULL;
}

slc_cause slc_query_screen(const slc_query_run *run, slc_query_body *body) {
    const slc_query_filter *filter = run->filter;
    const slc_view *view = run->view;
    if (filter->trees && !(run->walk.trees >> ref_tree(view, body->ref) & 1)) {
        return SLC_CAUSE_QUERY_TREES;
    }
    slc_cause cause = screen_key(filter, view->version->rules, body->candidate.layer,
                                 ref_flags(view, body->ref), &body->ceiling);
    if (cause) {
        return cause;
    }
    for (uint32_t i = 0; i < filter->ignore_count; i++) {
        if (filter->ignore[i].id == body->candidate.body.id) {
            return SLC_CAUSE_QUERY_IGNORE;
        }
    }
    bool refused = filter->body_filter && !filter->body_filter(&body->candidate, filter->context);
    return refused ? SLC_CAUSE_QUERY_BODY_FILTER : SLC_CAUSE_NONE;
}

slc_cause slc_query_test_words(const slc_query_filter *filter, slc_filter_words words,
                               slc_response *named) {
    if (filter->word_rule == SLC_WORDS_CHANNELS) {
        *named = lesser_named(*named, slc_channel_get_query_response(filter->words, words));
        return *named == SLC_RESPONSE_IGNORE ? SLC_CAUSE_QUERY_CHANNELS : SLC_CAUSE_NONE;
    }
    uint32_t asked = 0, shared = 0;
    for (uint32_t i = 0; i < 4; i++) {
        asked |= filter->words.word[i];
        shared |= filter->words.word[i] & words.word[i];
    }
    bool passes = filter->word_rule == SLC_WORDS_CUSTOM || !asked || shared;
    return passes ? SLC_CAUSE_NONE : SLC_CAUSE_QUERY_WORDS;
}

slc_cause slc_query_pre_filter(const slc_query_run *run, slc_query_body *body) {
    const slc_query_filter *filter = run->filter;
    /* The children of a compound may have words of their own. */
    if (!run->is_exact || !shape_is_compound(body->candidate.shape)) {
        slc_cause cause = slc_query_test_words(filter, body->candidate.words, &body->named);
        if (cause) {
            return cause;
        }
    }
    if (filter->pre_filter) {
        body->named =
            lesser_named(body->named, filter->pre_filter(&body->candidate, filter->context));
    }
    return body->named == SLC_RESPONSE_IGNORE ? SLC_CAUSE_QUERY_PRE_FILTER : SLC_CAUSE_NONE;
}
