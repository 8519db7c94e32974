/* Checks a query and its result before anything is written. */
#include "base/validate.h"
#include "engine/query/query.h"

#define QUERY_FLAGS                                                                                \
    (SLC_QUERY_BACK_FACES | SLC_QUERY_SKIP_INSIDE | SLC_QUERY_SUB_SHAPES | SLC_QUERY_EXITS |       \
     SLC_QUERY_INSIDE_MESHES)
#define SKIP_FLAGS (SLC_SKIP_MOVING | SLC_SKIP_STATIC | SLC_SKIP_SENSORS)

static slc_result invalid(const char *argument, const char *reason) {
    return result_error(SLC_ERROR_INVALID_ARGUMENT, argument, reason);
}

static slc_result validate_layer(const slc_rules *rules, slc_layer layer, const char *argument) {
    uint32_t tree;
    slc_result result = slc_rules_get_tree(rules, layer, &tree);
    result.argument = slc_failed(result) ? argument : NULL;
    return result;
}

slc_result slc_query_validate_filter(const slc_rules *rules, const slc_query_filter *filter) {
    if (filter->tree_count && !filter->trees) {
        return result_null("trees");
    }
    if (filter->layer_count && !filter->layers) {
        return result_null("layers");
    }
    if (filter->ignore_count && !filter->ignore) {
        return result_null("ignore");
    }
    for (uint32_t i = 0; i < filter->tree_count; i++) {
        if (filter->trees[i] >= rules->tree_count) {
            return result_error(SLC_ERROR_OUT_OF_RANGE, "trees", "has a tree that the rules lack");
        }
    }
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        SLC_TRY(validate_layer(rules, filter->layers[i], "layers"));
    }
    if (filter->as_layer) {
        SLC_TRY(validate_layer(rules, *filter->as_layer, "as_layer"));
    }
    if (filter->group_bits && rules->route != ROUTE_MASK) {
        return invalid("group_bits", "needs rules of the mask route");
    }
    if (filter->skip & ~(uint32_t)SKIP_FLAGS) {
        return invalid("skip", "has an unknown bit");
    }
    if ((uint32_t)filter->word_rule > SLC_WORDS_CUSTOM) {
        return invalid("word_rule", "is not a word rule");
    }
    if (filter->word_rule == SLC_WORDS_CHANNELS && filter->words.word[0] > SLC_CHANNEL_OBJECTS) {
        return invalid("words", "has no kind of channel query in word 0");
    }
    return result_ok();
}

static slc_result validate_path(const slc_query *query) {
    slc_vec3 direction = query->direction;
    if (!isfinite(direction.x) || !isfinite(direction.y) || !isfinite(direction.z)) {
        return result_error(SLC_ERROR_NOT_FINITE, "direction", "holds a NaN or an infinity");
    }
    if (v3_is_zero(direction)) {
        return invalid("direction", "is zero");
    }
    if (isnan(query->length)) {
        return result_error(SLC_ERROR_NOT_FINITE, "length", "is a NaN");
    }
    return query->length < 0 ? result_error(SLC_ERROR_OUT_OF_RANGE, "length", "is negative")
                             : result_ok();
}

slc_result slc_query_validate_gaps(float skin, float tolerance) {
    SLC_TRY(slc_validate_size(skin, "skin"));
    return tolerance == SLC_EXACTLY_ZERO ? result_ok() : slc_validate_size(tolerance, "tolerance");
}

static slc_result validate_volume(const slc_query *query) {
    if (query->kind == SLC_QUERY_BOUNDS_BOX || query->kind == SLC_QUERY_BOUNDS_SWEPT_BOX) {
        return slc_validate_bounds(&query->bounds, "bounds");
    }
    SLC_TRY(slc_validate_position(query->position, "position"));
    if (kind_has_shape(query->kind)) {
        if (!query->shape) {
            return result_null("shape");
        }
        SLC_TRY(slc_validate_rotation(query->rotation, "rotation"));
    }
    switch (query->kind) {
    case SLC_QUERY_SWEEP:
        return slc_query_validate_gaps(query->skin, query->tolerance);
    case SLC_QUERY_COLLIDE:
        return slc_validate_size(query->max_distance, "max_distance");
    case SLC_QUERY_NEAREST:
        SLC_TRY(slc_validate_rotation(query->rotation, "rotation"));
        return query->max_distance == INFINITY
                   ? result_ok()
                   : slc_validate_size(query->max_distance, "max_distance");
    case SLC_QUERY_BOUNDS_SPHERE:
        return slc_validate_size(query->radius, "radius");
    case SLC_QUERY_BOUNDS_ORIENTED_BOX:
        SLC_TRY(slc_validate_rotation(query->rotation, "rotation"));
        SLC_TRY(slc_validate_size(query->half_size.x, "half_size"));
        SLC_TRY(slc_validate_size(query->half_size.y, "half_size"));
        return slc_validate_size(query->half_size.z, "half_size");
    default:
        return result_ok();
    }
}

slc_result slc_query_validate(const slc_rules *rules, const slc_query *query) {
    if ((uint32_t)query->kind > SLC_QUERY_NEAREST) {
        return invalid("kind", "is not a kind of query");
    }
    if ((uint32_t)query->mode > SLC_QUERY_MODE_ALL) {
        return invalid("mode", "is not a mode");
    }
    if (query->flags & ~(uint32_t)QUERY_FLAGS) {
        return invalid("flags", "has an unknown bit");
    }
    if (query->kind == SLC_QUERY_RAY && query->shape) {
        return invalid("kind", "is a ray, the default, which has no shape; was a sweep meant?");
    }
    if (query->flags & SLC_QUERY_EXITS && query->kind != SLC_QUERY_RAY) {
        return invalid("flags", "has SLC_QUERY_EXITS, which only an exact ray takes");
    }
    SLC_TRY(validate_volume(query));
    if (kind_is_cast(query->kind)) {
        SLC_TRY(validate_path(query));
    }
    return query->filter ? slc_query_validate_filter(rules, query->filter) : result_ok();
}

slc_result slc_query_validate_result(const slc_query *query, const slc_query_result *result) {
    if ((result->hits != NULL) + (result->bodies != NULL) + (result->visit != NULL) > 1) {
        return invalid("result", "has more than one of hits, bodies and visit");
    }
    if (result->bodies && (kind_is_ranged(query->kind) || query->kind == SLC_QUERY_COLLIDE ||
                           query->flags & SLC_QUERY_SUB_SHAPES)) {
        return invalid("bodies", "can only list an overlap without sub-shapes; give hits");
    }
    if (result->manifolds && !result->hits) {
        return invalid("manifolds", "needs hits beside it");
    }
    return result_ok();
}
