/* Follows one pair of bodies down the funnel, asking the predicates that the step asks. */
#include "base/maths.h"
#include "base/platform/float_mode.h"
#include "base/result.h"
#include "engine/contacts/contact_causes.h"
#include "engine/diagnose/explain.h"
#include "engine/engine.h"
#include "filters/group_mask.h"
#include "filters/groups.h"

#include <inttypes.h>

typedef struct party {
    const char *name;
    slc_body body;
    slc_body_ref ref;
    slc_body_record record;
} party;

typedef struct inquiry {
    const slc_engine *engine;
    const slc_view *view;
    const slc_rules *rules;
    party a, b;
    slc_explanation *answer;
} inquiry;

/* ---- The stages up to the bounds. Each returns true if it stops the pair. ---- */

static bool stands_aside(const inquiry *pair, const party *body) {
    if (body->record.flags & SLC_BODY_DISABLED) {
        return slc_explain_stop(pair->answer, SLC_STAGE_BODY, SLC_CAUSE_DISABLED, "%s is disabled",
                                body->name);
    }
    return body->record.flags & SLC_BODY_QUERY_ONLY &&
           slc_explain_stop(pair->answer, SLC_STAGE_BODY, SLC_CAUSE_QUERY_ONLY,
                            "%s is query-only, so the step does not see it", body->name);
}

static bool stopped_as_bodies(const inquiry *pair) {
    if (pair->a.body.id == pair->b.body.id) {
        return slc_explain_stop(pair->answer, SLC_STAGE_BODY, SLC_CAUSE_SAME_BODY,
                                "A and B are the same body, and a body never meets itself");
    }
    return stands_aside(pair, &pair->a) || stands_aside(pair, &pair->b);
}

static bool stopped_by_tree_filter(const inquiry *pair, slc_layer layer, slc_layer other) {
    const slc_rules *rules = pair->rules;
    if (!slc_rules_tree_filter_hides(rules, layer, other)) {
        return false;
    }
    bool ignored = slc_rules_response(rules, layer, other) == SLC_RESPONSE_IGNORE;
    return slc_explain_stop(pair->answer, SLC_STAGE_TREE, SLC_CAUSE_TREE_FILTER,
                            "the custom tree filter keeps %s from %s, where %s belongs; the "
                            "response callback %s",
                            slc_rules_layer_name(rules, layer).text,
                            slc_rules_tree_name(rules, slc_rules_home_tree(rules, other)).text,
                            slc_rules_layer_name(rules, other).text,
                            ignored ? "ignores them too" : "would let them meet");
}

static bool stopped_by_rules(const inquiry *pair) {
    slc_layer a = pair->a.record.layer, b = pair->b.record.layer;
    return stopped_by_tree_filter(pair, a, b) || stopped_by_tree_filter(pair, b, a) ||
           slc_explain_layers(pair->rules, a, b, "A", "B", pair->answer);
}

static bool stopped_by_motion(const inquiry *pair) {
    if (motion_rule_allows(pair->a.record.flags, pair->b.record.flags)) {
        return false;
    }
    bool a_static = flags_motion(pair->a.record.flags) == SLC_MOTION_STATIC;
    bool b_static = flags_motion(pair->b.record.flags) == SLC_MOTION_STATIC;
    return slc_explain_stop(
        pair->answer, SLC_STAGE_INSTANCE, SLC_CAUSE_MOTION,
        "A is %s and B is %s, and neither opts in; SLC_BODY_MEETS_%s on A would",
        a_static ? "static" : "kinematic", b_static ? "static" : "kinematic",
        b_static ? "STATIC" : "KINEMATIC");
}

static bool stopped_by_group(const inquiry *pair) {
    static const char *const reasons[] = {[GROUPS_TABLES_DIFFER] = "their group tables differ",
                                          [GROUPS_NO_TABLE] = "it has no group table",
                                          [GROUPS_SAME_SUBGROUP] = "equal subgroups never meet",
                                          [GROUPS_TABLE_REFUSES] =
                                              "its table keeps those two apart"};
    slc_group a = record_group(&pair->a.record), b = record_group(&pair->b.record);
    slc_group_verdict verdict = slc_groups_judge(&a, &b);
    return verdict != GROUPS_MEET &&
           slc_explain_stop(pair->answer, SLC_STAGE_INSTANCE, SLC_CAUSE_GROUP,
                            "both are in group %" PRIu32 ", as subgroups %" PRIu32 " and %" PRIu32
                            ", and %s",
                            a.id, a.subgroup, b.subgroup, reasons[verdict]);
}

static bool stopped_by_exclusion(const inquiry *pair) {
    uint32_t count =
        slc_exclusions_count(&pair->engine->store.exclusions, pair->a.ref.slot, pair->b.ref.slot);
    return count && slc_explain_stop(
                        pair->answer, SLC_STAGE_INSTANCE, SLC_CAUSE_EXCLUSION,
                        "A and B are excluded from each other, with a count of %" PRIu32, count);
}

static bool stopped_by_bounds(const inquiry *pair) {
    slc_bounds a = slc_view_get_box(pair->view, pair->a.ref);
    slc_bounds b = slc_view_get_box(pair->view, pair->b.ref);
    if (world_bounds_overlap(a, b)) {
        return false;
    }
    slc_vec3 gaps = v3_max(world_bounds_gaps(a, b), v3_splat(0));
    uint32_t axis = v3_largest_axis(gaps);
    bool padded = (pair->a.record.flags | pair->b.record.flags) & BODY_PADDED;
    pair->answer->distance = v3_axis(gaps, axis);
    return slc_explain_stop(pair->answer, SLC_STAGE_BOUNDS, SLC_CAUSE_BOUNDS_APART,
                            "their bounds%s are %g apart in %c", padded ? ", with margins," : "",
                            (double)pair->answer->distance, "xyz"[axis]);
}

/* ---- The later stages, from what the last step recorded ---- */

typedef struct late_cause {
    uint32_t bit;
    slc_stage stage;
    slc_cause cause;
    const char *text;
} late_cause;

/* A compound's children can be stopped at several stages. Those that touched tell the most. */
static const late_cause stops[] = {
    {CAUSE_HOOK, SLC_STAGE_HOOK, SLC_CAUSE_PAIR_HOOK, "the pair hook answered ignore"},
    {CAUSE_VALIDATE, SLC_STAGE_RESULT, SLC_CAUSE_LISTENER,
     "the shapes touch, but the listener's `validate` rejected the manifolds"},
    {CAUSE_LISTENER, SLC_STAGE_RESULT, SLC_CAUSE_LISTENER,
     "the shapes touch, but the listener dropped every point or answered ignore"},
    {CAUSE_CHILD_QUERY_ONLY, SLC_STAGE_SHAPE, SLC_CAUSE_CHILD_BITS,
     "a compound's child that was near enough is query-only"},
    {CAUSE_CHILD_BITS, SLC_STAGE_SHAPE, SLC_CAUSE_CHILD_BITS,
     "the group and mask of a compound's child refuse the other shape"},
    {CAUSE_SHAPE_FILTER, SLC_STAGE_SHAPE, SLC_CAUSE_SHAPE_FILTER, "the shape filter refused them"},
    {CAUSE_UNSUPPORTED, SLC_STAGE_GEOMETRY, SLC_CAUSE_UNSUPPORTED,
     "the narrow phase cannot test these two types of shape against each other"},
    /* Last, for a compound's other children being apart says nothing about the one that touched. */
    {CAUSE_APART, SLC_STAGE_GEOMETRY, SLC_CAUSE_SHAPES_APART,
     "their bounds overlap, but the shapes do not touch"}};

static const late_cause lowerings[] = {
    {CAUSE_TOUCH_SENSOR, SLC_STAGE_NONE, SLC_CAUSE_SENSOR, "a body is a sensor"},
    {CAUSE_TOUCH_SOLVER_BITS, SLC_STAGE_NONE, SLC_CAUSE_SOLVER_BITS,
     "their solver bits fail the two-way test"},
    {CAUSE_TOUCH_HOOK, SLC_STAGE_NONE, SLC_CAUSE_PAIR_HOOK, "the pair hook answered touch"},
    {CAUSE_TOUCH_CHILD_SENSOR, SLC_STAGE_NONE, SLC_CAUSE_SENSOR, "a compound's child is a sensor"},
    {CAUSE_TOUCH_LISTENER, SLC_STAGE_NONE, SLC_CAUSE_LISTENER, "the listener answered touch"}};

/* The list's last cause stands for any that it lacks. */
static const late_cause *first_cause(const late_cause *list, size_t count, uint32_t causes) {
    size_t at = 0;
    while (at + 1 < count && !(list[at].bit & causes)) {
        at++;
    }
    return &list[at];
}

/* A test of two shapes counts triangles from both sides, so it finds what contacts pass over. */
static bool stopped_by_back_face(const inquiry *pair) {
    const slc_shape_test test = {.kind = SLC_TEST_PENETRATION,
                                 .shape_a = pair->a.record.shape,
                                 .shape_b = pair->b.record.shape,
                                 .pose_a = slc_view_get_placement(pair->view, pair->a.ref).pose,
                                 .pose_b = slc_view_get_placement(pair->view, pair->b.ref).pose};
    slc_shape_test_result overlap;
    return !pair->answer->pending && pair->engine->narrowphase == slc_narrowphase_collide &&
           !slc_failed(slc_shapes_test(&test, &overlap)) && overlap.found &&
           overlap.triangle != SLC_NO_INDEX && overlap.distance < -SLC_DEFAULT_TOLERANCE &&
           slc_explain_back_face(pair->answer, overlap.triangle);
}

static void explain_late_stop(const inquiry *pair, uint32_t causes) {
    const late_cause *stop = first_cause(stops, SLC_COUNT_OF(stops), causes);
    if (stop->bit != CAUSE_APART || !stopped_by_back_face(pair)) {
        slc_explain_stop(pair->answer, stop->stage, stop->cause, "%s", stop->text);
    }
    const uint32_t either = ref_flags(pair->view, pair->a.ref) | ref_flags(pair->view, pair->b.ref);
    if (pair->answer->cause == SLC_CAUSE_SHAPES_APART && either & BODY_STRETCHED) {
        slc_text_append(pair->answer->text, "%s",
                        either & SLC_BODY_CONTINUOUS
                            ? ", nor will along their displacements"
                            : "; a displacement gives contacts only with SLC_BODY_CONTINUOUS");
    }
}

static void explain_touch(const inquiry *pair, uint32_t causes) {
    slc_explanation *answer = pair->answer;
    slc_text_append(answer->text, "they touch but do not block, since ");
    if (causes & CAUSE_TOUCH_LAYER) {
        bool table = pair->rules->route == ROUTE_TABLE;
        answer->cause = table ? SLC_CAUSE_LAYER_TABLE : SLC_CAUSE_LAYER_CALLBACK;
        slc_text_append(answer->text, "%s and %s are set to touch %s",
                        slc_rules_layer_name(pair->rules, pair->a.record.layer).text,
                        slc_rules_layer_name(pair->rules, pair->b.record.layer).text,
                        table ? "in the layer table" : "by the rules' callback");
    } else {
        const late_cause *lowering = first_cause(lowerings, SLC_COUNT_OF(lowerings), causes);
        answer->cause = lowering->cause;
        slc_text_append(answer->text, "%s", lowering->text);
    }
}

static void explain_bounds_only(const inquiry *pair) {
    const slc_body_record *a = &pair->a.record, *b = &pair->b.record;
    bool lowered = (a->flags | b->flags) & SLC_BODY_SENSOR ||
                   !group_masks_pass(a->traits.solver_bits, b->traits.solver_bits);
    pair->answer->cause = SLC_CAUSE_BOUNDS_ONLY;
    pair->answer->response =
        lowered ? SLC_RESPONSE_TOUCH : slc_rules_response(pair->rules, a->layer, b->layer);
    slc_text_append(pair->answer->text,
                    "they are a bounds pair; %s has no shape, so they raise pair events but never "
                    "have a contact",
                    a->shape ? "B" : "A");
}

static void explain_last_step(const inquiry *pair) {
    slc_explanation *answer = pair->answer;
    contact_causes verdict;
    if (!slc_contacts_get_causes(pair->engine->contacts, pair->a.body, pair->b.body, &verdict)) {
        slc_explain_stop(answer, SLC_STAGE_BOUNDS, SLC_CAUSE_NOT_STEPPED,
                         "they pass the filters and their bounds overlap, but no step has seen "
                         "them like this; step, or refilter if a group callback has a new answer");
        return;
    }
    answer->response = verdict.response;
    if (verdict.causes & CAUSE_BOUNDS_ONLY) {
        explain_bounds_only(pair);
    } else if (verdict.response == SLC_RESPONSE_IGNORE) {
        explain_late_stop(pair, verdict.causes);
    } else if (verdict.response == SLC_RESPONSE_TOUCH) {
        explain_touch(pair, verdict.causes);
    } else {
        slc_text_append(answer->text, "they touch and block");
    }
    bool quiet = (pair->a.record.flags | pair->b.record.flags) & SLC_BODY_NO_EVENTS;
    if (quiet && verdict.response != SLC_RESPONSE_IGNORE) {
        slc_text_append(answer->text, "; SLC_BODY_NO_EVENTS keeps the contact out of the events");
    }
}

/* ---- The calls ---- */

static slc_result find_party(const slc_view *view, const char *argument, party *found) {
    SLC_TRY(slc_view_find(view, found->body, argument, &found->ref));
    found->record = slc_view_get_record(view, found->ref);
    return result_ok();
}

static slc_result explain(inquiry *pair) {
    SLC_TRY(find_party(pair->view, "a", &pair->a));
    SLC_TRY(find_party(pair->view, "b", &pair->b));
    uint32_t changes = slc_store_get_pending_changes(&pair->engine->store, pair->a.ref.slot) |
                       slc_store_get_pending_changes(&pair->engine->store, pair->b.ref.slot);
    *pair->answer = (slc_explanation){.pending = changes != 0};
    bool stopped = stopped_as_bodies(pair) || stopped_by_rules(pair) || stopped_by_motion(pair) ||
                   stopped_by_group(pair) || stopped_by_exclusion(pair) || stopped_by_bounds(pair);
    if (!stopped) {
        explain_last_step(pair);
    }
    if (changes && pair->answer->cause != SLC_CAUSE_NOT_STEPPED) {
        slc_text_append(pair->answer->text, " (a body has changed since the last step)");
    }
    return result_ok();
}

slc_result slc_world_explain_pair(slc_world *world, slc_body a, slc_body b,
                                  slc_explanation *explanation) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(explanation);
    slc_engine *engine = world->engine;
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    slc_view view = slc_view_open(&engine->store);
    const float_mode host = float_mode_enter();
    slc_result result = explain(&(inquiry){.engine = engine,
                                           .view = &view,
                                           .rules = view.version->rules,
                                           .a = {.name = "A", .body = a},
                                           .b = {.name = "B", .body = b},
                                           .answer = explanation});
    float_mode_leave(host);
    slc_view_close(&view);
    slc_store_unlock(&engine->store);
    return result;
}

static slc_result layer_meets_tree(const slc_view *view, slc_layer layer, uint32_t tree,
                                   bool *meets) {
    const slc_rules *rules = view->version->rules;
    uint32_t own_tree;
    SLC_TRY(slc_rules_get_tree(rules, layer, &own_tree));
    if (tree >= rules->tree_count) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "tree", "is not one of the rules' trees");
    }
    *meets = false;
    for (uint32_t slot = 1; slot < view_slot_count(view) && !*meets; slot++) {
        slc_body_ref ref = view_ref(view, slot);
        *meets = ref_generation(view, ref) &&
                 !(ref_flags(view, ref) & (SLC_BODY_DISABLED | SLC_BODY_QUERY_ONLY)) &&
                 ref_tree(view, ref) == tree && slc_rules_allow(rules, layer, ref_layer(view, ref));
    }
    return result_ok();
}

slc_result slc_world_layer_meets_tree(const slc_world *world, slc_layer layer, uint32_t tree,
                                      bool *meets) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(meets);
    slc_view view = slc_view_open(&world->engine->store);
    const float_mode host = float_mode_enter();
    slc_result result = layer_meets_tree(&view, layer, tree, meets);
    float_mode_leave(host);
    slc_view_close(&view);
    return result;
}
