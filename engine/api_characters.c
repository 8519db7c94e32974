/* The public calls that move characters. */
#include "base/platform/float_mode.h"
#include "base/result.h"
#include "engine/character/mover.h"
#include "engine/engine.h"
#include "engine/query/checked_batch.h"

/* Makes a move if there is a `result`, and otherwise tests the fit. */
static slc_result ask_alone(const slc_world *world, const slc_character_desc *desc,
                            slc_character_result *result, bool *fits) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(desc);
    const slc_view view = slc_view_open(&world->engine->store);
    const slc_query_scope scope = query_scope_of(&world->engine->queries, &view, 0);
    const float_mode host = float_mode_enter();
    const slc_result checked = slc_character_validate(view.version->rules, desc);
    if (!slc_failed(checked) && result) {
        slc_character_run(&scope, desc, 0, result);
    } else if (!slc_failed(checked)) {
        *fits = slc_character_test_fit(&scope, desc);
    }
    float_mode_leave(host);
    slc_view_close(&view);
    return checked;
}

slc_result slc_character_move(const slc_world *world, const slc_character_desc *desc,
                              slc_character_result *result) {
    SLC_REQUIRE(result);
    return ask_alone(world, desc, result, NULL);
}

slc_result slc_character_fits(const slc_world *world, const slc_character_desc *desc, bool *fits) {
    SLC_REQUIRE(fits);
    return ask_alone(world, desc, NULL, fits);
}

static slc_result check_character(const checked_batch *work, uint32_t index) {
    return slc_character_validate(work->view->version->rules, batch_element(work, index));
}

static void move_characters(const checked_batch *work, index_range range, uint32_t task) {
    const slc_query_scope scope = query_scope_of(work->state, work->view, task);
    for (uint32_t i = range.first; i < range.end; i++) {
        slc_character_run(&scope, batch_element(work, i), i,
                          (slc_character_result *)work->results + i);
    }
}

slc_result slc_character_move_batch(const slc_world *world, const slc_character_desc *descs,
                                    uint32_t count, size_t stride, slc_character_result *results) {
    SLC_REQUIRE(world);
    if (count == 0) {
        return result_ok();
    }
    SLC_REQUIRE(descs);
    SLC_REQUIRE(results);
    const slc_view view = slc_view_open(&world->engine->store);
    checked_batch work = {.check = check_character,
                          .run = move_characters,
                          .elements = (const char *)descs,
                          .stride = stride ? stride : sizeof *descs,
                          .results = results,
                          .count = count,
                          .state = &world->engine->queries,
                          .view = &view};
    const slc_result outcome = slc_batch_check_and_run(work.state->jobs, &work);
    slc_view_close(&view);
    return outcome;
}

void slc_character_continue(slc_character_desc *desc, const slc_character_result *result) {
    if (desc && result) {
        desc->position = result->position;
        desc->was_grounded = result->grounded;
        desc->ground = result->ground;
        desc->ground_pose = result->ground_pose;
    }
}
