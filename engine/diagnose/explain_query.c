/* Says why a query does not hit a body, by running the query's own funnel on that body alone. Where
 * the geometry misses, it runs variants of the query to find out what would have hit. */
#include "engine/diagnose/explain.h"
#include "engine/engine.h"
#include "engine/query/query.h"
#include "geometry/core/geometry.h"
#include "geometry/core/shape.h"

#include <inttypes.h>

typedef struct inquiry {
    slc_engine *engine;
    slc_query_scope scope;
    const slc_query *query;
    slc_body_ref ref;
    slc_explanation *answer;
} inquiry;

typedef struct attempt {
    bool in_reach; /* of the body's bounds */
    bool found;
    slc_hit hit;
    slc_hit touch;   /* the first that is listed; its response is the default if none is */
    slc_cause cause; /* the filter that stopped it, if any */
} attempt;

static attempt try_alone(const inquiry *ask, const slc_query *query) {
    attempt tried = {0};
    slc_query_result result = {.hits = &tried.touch, .capacity = 1};
    slc_query_run run;
    slc_query_begin(&run, &ask->scope, query, 0, &result);
    /* That mode would not list a touch. The default response is already chosen. */
    run.mode = run.mode == SLC_QUERY_MODE_ANY ? SLC_QUERY_MODE_CLOSEST : run.mode;
    const slc_bounds bounds = slc_view_get_bounds(run.view, ask->ref);
    tried.in_reach = slc_probe_meets(&run.walk.probe, run.walk.length, &bounds);
    if (tried.in_reach) {
        slc_query_test_body(&run, ask->ref, &bounds);
    } else if (run.filter) {
        slc_query_body body = {.ref = ask->ref,
                               .candidate = {.body = ref_handle(run.view, ask->ref),
                                             .user_data = ref_user_data(run.view, ask->ref)}};
        slc_query_describe(run.scope, query, 0, body.ref, &body.candidate);
        run_note(&run, slc_query_screen(&run, &body));
    }
    tried.found = result.blocked || result.count > 0;
    tried.hit = result.blocked ? result.block : tried.touch;
    tried.cause = run.cause;
    return tried;
}

/* ---- Filters ---- */

static const struct {
    slc_stage stage;
    const char *text;
} refusals[] = {
#define REFUSAL(cause) [SLC_CAUSE_QUERY_##cause - SLC_CAUSE_QUERY_TREES]
    REFUSAL(TREES) = {SLC_STAGE_TREE, "the filter's trees lack the body's"},
    REFUSAL(LAYERS) = {SLC_STAGE_LAYER, "the filter's layers lack the body's"},
    REFUSAL(AS_LAYER) = {SLC_STAGE_LAYER, "the filter's as_layer does not meet the body's layer"},
    REFUSAL(GROUP_BITS) = {SLC_STAGE_LAYER, "the body's group has none of the filter's group_bits"},
    REFUSAL(SKIP) = {SLC_STAGE_INSTANCE, "the filter skips the body's motion type, or sensors"},
    REFUSAL(IGNORE) = {SLC_STAGE_INSTANCE, "the body is in the filter's ignore list"},
    REFUSAL(BODY_FILTER) = {SLC_STAGE_INSTANCE, "the body filter refused the body"},
    REFUSAL(WORDS) = {SLC_STAGE_HOOK, "the query's words share no bit with the body's"},
    REFUSAL(CHANNELS) = {SLC_STAGE_HOOK, "the query's channels and the body's come to ignore"},
    REFUSAL(PRE_FILTER) = {SLC_STAGE_HOOK, "the pre-filter answered ignore"},
    REFUSAL(SIMULATION_ONLY) = {SLC_STAGE_SHAPE, "the child in its way is simulation-only"},
    REFUSAL(SHAPE_FILTER) = {SLC_STAGE_SHAPE, "the shape filter answered ignore"},
    REFUSAL(UNSUPPORTED) = {SLC_STAGE_GEOMETRY,
                            "a plane, mesh or height field cannot be tested against another"},
    REFUSAL(STARTS_INSIDE) = {SLC_STAGE_GEOMETRY,
                              "it starts inside the body, and has SLC_QUERY_SKIP_INSIDE"},
    REFUSAL(POST_FILTER) = {SLC_STAGE_RESULT, "the post-filter answered ignore"},
#undef REFUSAL
};

static void explain_refusal(const inquiry *ask, slc_cause cause) {
    const slc_view *view = ask->scope.view;
    const slc_rules *rules = view->version->rules;
    const slc_query_filter *filter = ask->query->filter;
    const slc_layer layer = ref_layer(view, ask->ref);
    const size_t row = (size_t)cause - SLC_CAUSE_QUERY_TREES;
    slc_explanation by_layers = {0};
    slc_explain_stop(ask->answer, refusals[row].stage, cause, "%s", refusals[row].text);
    if (cause == SLC_CAUSE_QUERY_TREES && filter->tree_count == 0) {
        slc_text_append(ask->answer->text, ", since tree_count is 0");
    } else if (cause == SLC_CAUSE_QUERY_LAYERS && filter->layer_count == 0) {
        slc_text_append(ask->answer->text, ", since layer_count is 0");
    } else if (cause == SLC_CAUSE_QUERY_TREES) {
        slc_text_append(ask->answer->text, ", %s",
                        slc_rules_tree_name(rules, ref_tree(view, ask->ref)).text);
    } else if (cause == SLC_CAUSE_QUERY_LAYERS) {
        slc_text_append(ask->answer->text, ", %s", slc_rules_layer_name(rules, layer).text);
    } else if (cause == SLC_CAUSE_QUERY_AS_LAYER &&
               slc_explain_layers(rules, *filter->as_layer, layer, "the query", "the body",
                                  &by_layers)) {
        slc_text_append(ask->answer->text, ": %s", by_layers.text);
    }
}

/* ---- Geometry ---- */

static bool stops_short(const inquiry *ask) {
    slc_query endless = *ask->query;
    const bool is_cast = kind_is_cast(endless.kind);
    const float reach = is_cast ? endless.length : endless.max_distance;
    endless.length = endless.max_distance = INFINITY;
    const attempt tried = try_alone(ask, &endless);
    if (tried.found) {
        slc_explain_stop(ask->answer, SLC_STAGE_GEOMETRY, SLC_CAUSE_QUERY_TOO_SHORT,
                         "its %s is %g, and the body is at %g", is_cast ? "length" : "max_distance",
                         (double)reach, (double)tried.hit.distance);
        ask->answer->distance = tried.hit.distance - reach;
    }
    return tried.found;
}

static bool meets_a_back_face(const inquiry *ask) {
    slc_query two_sided = *ask->query;
    two_sided.flags |= SLC_QUERY_BACK_FACES;
    const attempt tried = try_alone(ask, &two_sided);
    return tried.found && slc_explain_stop(ask->answer, SLC_STAGE_GEOMETRY, SLC_CAUSE_BACK_FACE,
                                           "it meets triangle %" PRIu32 " from behind, and lacks "
                                           "SLC_QUERY_BACK_FACES",
                                           tried.hit.triangle);
}

/* An overlap counts triangles from both sides, and a collide does not. */
static bool collides_from_behind(const inquiry *ask) {
    slc_query overlap = *ask->query;
    overlap.kind = SLC_QUERY_OVERLAP;
    const attempt tried = try_alone(ask, &overlap);
    return tried.found && tried.hit.triangle != SLC_NO_INDEX &&
           slc_explain_back_face(ask->answer, tried.hit.triangle);
}

/* The nearest that the query's shape is to the body, where it starts. */
static attempt try_nearest(const inquiry *ask, float within) {
    slc_query nearest = *ask->query;
    nearest.kind = SLC_QUERY_COLLIDE;
    nearest.mode = SLC_QUERY_MODE_CLOSEST;
    nearest.max_distance = within;
    return try_alone(ask, &nearest);
}

static bool only_touches(const inquiry *ask) {
    const slc_query *query = ask->query;
    const float within = query->skin + value_or_default(query->tolerance, SLC_DEFAULT_TOLERANCE);
    return query->kind == SLC_QUERY_SWEEP && try_nearest(ask, within).found &&
           slc_explain_stop(ask->answer, SLC_STAGE_GEOMETRY, SLC_CAUSE_QUERY_MOVES_AWAY,
                            "it starts touching the body, and moves along it or away");
}

static void explain_miss(const inquiry *ask, bool in_reach) {
    if (kind_is_cast(ask->query->kind) &&
        (only_touches(ask) || meets_a_back_face(ask) || stops_short(ask))) {
        return;
    }
    if ((ask->query->kind == SLC_QUERY_COLLIDE && collides_from_behind(ask)) ||
        (ask->query->kind == SLC_QUERY_NEAREST && stops_short(ask))) {
        return;
    }
    const slc_bounds box = slc_view_get_bounds(ask->scope.view, ask->ref);
    const slc_shape *shape = ref_shape(ask->scope.view, ask->ref);
    if (!in_reach) {
        slc_explain_stop(ask->answer, SLC_STAGE_BOUNDS, SLC_CAUSE_BOUNDS_APART,
                         "it misses the body's bounds, from (%g, %g, %g) to (%g, %g, %g)",
                         (double)box.min.x, (double)box.min.y, (double)box.min.z, (double)box.max.x,
                         (double)box.max.y, (double)box.max.z);
        return;
    }
    const bool is_surface = shape && shape_is_surface(shape);
    slc_explain_stop(ask->answer, SLC_STAGE_GEOMETRY, SLC_CAUSE_SHAPES_APART, "%s",
                     is_surface && ask->query->kind == SLC_QUERY_POINT
                         ? "a surface contains no point, unless it is a closed mesh around it and "
                           "the query has SLC_QUERY_INSIDE_MESHES"
                         : "it meets the body's bounds, but misses its shape");
}

/* ---- Among the other bodies ---- */

static void explain_hit(const inquiry *ask, const slc_hit *hit) {
    const slc_query *query = ask->query;
    const bool is_cast = kind_is_ranged(query->kind), blocks = hit->response == SLC_RESPONSE_BLOCK;
    const bool lists_blocks = !is_cast && (!query->mode || query->mode == SLC_QUERY_MODE_ALL);
    slc_query_result all = {0};
    slc_query_run run;
    slc_query_begin(&run, &ask->scope, query, 0, &all);
    slc_query_run_alone(&run);
    if (all.blocked && all.block.body.id != hit->body.id &&
        (blocks ? !lists_blocks : is_cast && all.block.distance < hit->distance)) {
        slc_explain_stop(ask->answer, SLC_STAGE_RESULT, SLC_CAUSE_QUERY_HIDDEN,
                         "the body in slot %" PRIu32 " blocks first, at %g; this one is at %g",
                         slc_body_get_slot(all.block.body), (double)all.block.distance,
                         (double)hit->distance);
    } else if (!blocks && query->mode == SLC_QUERY_MODE_ANY) {
        slc_explain_stop(ask->answer, SLC_STAGE_RESULT, SLC_CAUSE_QUERY_NOT_LISTED,
                         "it touches the body, and mode any lists no touches");
    } else {
        ask->answer->response = hit->response;
        slc_text_append(ask->answer->text, "%s, at %g",
                        blocks ? "the body blocks it"
                               : "it touches the body, which is listed if the result has room",
                        (double)hit->distance);
    }
}

static void explain(const inquiry *ask) {
    if (ref_flags(ask->scope.view, ask->ref) & SLC_BODY_DISABLED) {
        slc_explain_stop(ask->answer, SLC_STAGE_BODY, SLC_CAUSE_DISABLED, "the body is disabled");
        return;
    }
    const attempt tried = try_alone(ask, ask->query);
    if (tried.found) {
        explain_hit(ask, &tried.hit);
        /* One part of a body may be listed although the part that blocks is hidden. */
        if (ask->answer->cause == SLC_CAUSE_QUERY_HIDDEN &&
            tried.touch.response == SLC_RESPONSE_TOUCH) {
            *ask->answer = (slc_explanation){.pending = ask->answer->pending};
            explain_hit(ask, &tried.touch);
        }
    } else if (tried.cause) {
        explain_refusal(ask, tried.cause);
    } else {
        explain_miss(ask, tried.in_reach);
    }
    if (ask->answer->pending) {
        slc_text_append(ask->answer->text,
                        " (the body has been staged, which queries see after a step or a commit)");
    }
}

static bool is_staged(slc_engine *engine, slc_body body) {
    uint32_t state, slot = (uint32_t)body.id;
    if (slc_failed(slc_store_lock_at_rest(&engine->store))) {
        return false;
    }
    const bool staged =
        !slc_failed(slc_slots_find(&engine->store.slots, body, "body", &state)) &&
        slot_page(&engine->store.slots, slot)->staged[page_index(slot)] & STAGED_MOVED;
    slc_store_unlock(&engine->store);
    return staged;
}

static slc_result check_and_explain(inquiry *ask, slc_body body) {
    SLC_TRY(slc_query_validate(ask->scope.view->version->rules, ask->query));
    SLC_TRY(slc_view_find(ask->scope.view, body, "body", &ask->ref));
    *ask->answer = (slc_explanation){.pending = is_staged(ask->engine, body)};
    explain(ask);
    return result_ok();
}

slc_result slc_world_explain_query(const slc_world *world, const slc_query *query, slc_body body,
                                   slc_explanation *explanation) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(query);
    SLC_REQUIRE(explanation);
    const slc_view view = slc_view_open(&world->engine->store);
    const float_mode host = float_mode_enter();
    inquiry ask = {.engine = world->engine,
                   .scope = query_scope_of(&world->engine->queries, &view, 0),
                   .query = query,
                   .answer = explanation};
    const slc_result result = check_and_explain(&ask, body);
    float_mode_leave(host);
    slc_view_close(&view);
    return result;
}
