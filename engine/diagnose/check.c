/* Runs the checks and orders their findings. Those about single bodies are here too. */
#include "engine/diagnose/check.h"

#include "base/platform/float_mode.h"
#include "base/result.h"
#include "engine/contacts/contact_causes.h"

#include <inttypes.h>

void slc_checker_report(slc_checker *checker, slc_finding *finding) {
    if (!checker_wants(checker, finding->code)) {
        return;
    }
    const slc_view *view = &checker->survey->view;
    slc_body_ref ref = view_ref(view, slc_body_get_slot(finding->body));
    finding->layer = ref_layer(view, ref);
    finding->tree = ref_tree(view, ref);
    if (finding->other_body.id) {
        finding->other_layer =
            ref_layer(view, view_ref(view, slc_body_get_slot(finding->other_body)));
    }
    checker->counts[finding->code]++;
    uint32_t at = min_u32(checker->count++, checker->capacity);
    for (; at > 0 && checker->findings[at - 1].severity < finding->severity; at--) {
        if (at < checker->capacity) {
            checker->findings[at] = checker->findings[at - 1];
        }
    }
    if (at < checker->capacity) {
        checker->findings[at] = *finding;
    }
}

const char *slc_callback_name(surveyed_callback callback) {
    static const char *const names[CALLBACK_COUNT] = {"pair hook", "shape filter", "listener"};
    return names[callback];
}

static void check_group_tables(slc_checker *checker) {
    const layer_survey *survey = checker->survey;
    if (survey->stray_count == 0) {
        return;
    }
    slc_finding finding = {
        .code = SLC_FINDING_GROUP_TABLES_DIFFER,
        .severity = SLC_SEVERITY_MISSING,
        .body = survey->stray.a,
        .other_body = survey->stray.b,
        .body_count = survey->stray_count,
        .cost = "Members whose tables differ never meet, whatever either table says.",
        .remedy = "Create the group's table once, and give that same table to every member."};
    slc_body_ref member = view_ref(&survey->view, slc_body_get_slot(survey->stray.a));
    slc_text_append(finding.text,
                    "Members of group %" PRIu32 " have different group tables. Over all groups, "
                    "the bodies that differ from their group's first member number %" PRIu32 ".",
                    ref_traits(&survey->view, member)->group, survey->stray_count);
    slc_checker_report(checker, &finding);
}

static void check_callback_flags(slc_checker *checker) {
    static const char *const flag_names[CALLBACK_COUNT] = {
        "SLC_BODY_WANTS_PAIR_HOOK", "SLC_BODY_WANTS_SHAPE_FILTER", "SLC_BODY_WANTS_LISTENER"};
    uint32_t registered = slc_contacts_registered_callbacks(checker->survey->engine->contacts);
    for (surveyed_callback callback = 0; callback < CALLBACK_COUNT; callback++) {
        slc_tally flagged = checker->survey->flagged[callback];
        if (flagged.count == 0 || registered & callback_flag(callback)) {
            continue;
        }
        slc_finding finding = {
            .code = SLC_FINDING_CALLBACK_NOT_REGISTERED,
            .severity = SLC_SEVERITY_MISSING,
            .body = flagged.example,
            .body_count = flagged.count,
            .cost = "Their pairs pass as if the callback had accepted them unchanged.",
            .remedy = "Register it with slc_world_set_callbacks, or clear the flag."};
        slc_text_append(finding.text, "%s is set on %" PRIu32 " %s, but no %s is registered.",
                        flag_names[callback], flagged.count, bodies_noun(flagged.count),
                        slc_callback_name(callback));
        slc_checker_report(checker, &finding);
    }
}

static void check_ignored_positions(slc_checker *checker) {
    const slc_tally unplaced = checker->survey->unplaced;
    if (unplaced.count == 0) {
        return;
    }
    slc_finding finding = {
        .code = SLC_FINDING_POSITION_WITHOUT_SHAPE,
        .severity = SLC_SEVERITY_MISSING,
        .body = unplaced.example,
        .body_count = unplaced.count,
        .cost =
            "Such a body lies at the origin, and meets nothing at the position that it was given.",
        .remedy = "Give it a shape, or give its bounds in the world's coordinates."};
    slc_text_append(finding.text,
                    "A position but no shape was given to %" PRIu32
                    " %s. Without a shape, only the "
                    "bounds say where a body is.",
                    unplaced.count, bodies_noun(unplaced.count));
    slc_checker_report(checker, &finding);
}

static slc_result check_world(slc_world *world, slc_finding *findings, uint32_t capacity,
                              uint32_t *count) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(count);
    if (capacity && !findings) {
        return result_null("findings");
    }
    layer_survey survey;
    SLC_TRY(slc_survey_open(world->engine, &survey));
    slc_checker checker = {.survey = &survey, .findings = findings, .capacity = capacity};
    slc_check_layers(&checker);
    check_group_tables(&checker);
    check_callback_flags(&checker);
    check_ignored_positions(&checker);
    slc_check_costs(&checker);
    slc_survey_close(&survey);
    *count = checker.count;
    return result_ok();
}

slc_result slc_world_check(slc_world *world, slc_finding *findings, uint32_t capacity,
                           uint32_t *count) {
    RETURN_IN_STANDARD_MODE(check_world(world, findings, capacity, count));
}
