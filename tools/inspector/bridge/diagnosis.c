/* What the library says of the whole world: findings, advice, and the last step's counts. */
#include "session.h"

static void reply_findings(void) {
    uint32_t count;
    slc_finding *findings = NULL;
    must(slc_world_check(session_world(), NULL, 0, &count));
    arrsetlen(findings, count);
    must(slc_world_check(session_world(), findings, count, &count));
    reply_open_list("findings");
    for (uint32_t i = 0; i < array_count(findings); i++) {
        const slc_finding *finding = &findings[i];
        reply_open_record(NULL);
        reply_number("severity", finding->severity);
        reply_text("text", finding->text);
        reply_text("cost", finding->cost);
        reply_text("remedy", finding->remedy);
        reply_bigint("body", finding->body.id);
        reply_bigint("otherBody", finding->other_body.id);
        reply_close();
    }
    reply_close();
    arrfree(findings);
}

static void reply_advice(void) {
    uint32_t count;
    slc_advice *advice = NULL;
    must(slc_world_advise(session_world(), NULL, 0, &count));
    arrsetlen(advice, count);
    must(slc_world_advise(session_world(), advice, count, &count));
    reply_open_list("advice");
    for (uint32_t i = 0; i < array_count(advice); i++) {
        reply_text(NULL, advice[i].text);
    }
    reply_close();
    arrfree(advice);
}

void inspect_diagnosis(void) {
    reply_findings();
    reply_advice();
}

void inspect_statistics(void) {
    slc_statistics statistics;
    must(slc_world_get_statistics(session_world(), &statistics));
    reply_number("unsupportedPairs", (double)statistics.unsupported_pairs);
    reply_open_list("stages");
    for (uint32_t i = 0; i < SLC_STAGE_COUNT; i++) {
        reply_open_record(NULL);
        reply_number("entered", (double)statistics.stages[i].in);
        reply_number("rejected", (double)statistics.stages[i].rejected);
        reply_close();
    }
    reply_close();
    reply_open_list("trees");
    for (uint32_t i = 0; i < statistics.tree_count; i++) {
        const slc_tree_statistics *tree = &statistics.trees[i];
        reply_open_record(NULL);
        reply_text("name", tree->name);
        reply_number("bodies", tree->bodies);
        reply_number("height", tree->height);
        reply_number("nodeTests", (double)tree->node_tests);
        reply_close();
    }
    reply_close();
}
