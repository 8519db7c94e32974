/* Random worlds against brute force, with and without failing allocations. */
#include "tests/support/effort.h"
#include "tests/support/world_model.h"

TestSuite(properties, .timeout = 600);

static void play(model_desc desc, uint32_t acts) {
    model *m = model_create(desc);
    for (uint32_t i = 0; i < acts; i++) {
        model_act(m);
    }
    cr_assert(m->pair_total > 0);
    cr_assert(m->ended_total > 0);
    model_destroy(m);
}

Test(properties, small_worlds_on_every_route_match_brute_force_and_explain) {
    for (uint32_t seed = 0; seed < 4 * effort(10); seed++) {
        play((model_desc){seed, (model_route)(seed % MODEL_ROUTES), 4, 55, .threads = 1}, 700);
    }
}

Test(properties, worlds_with_more_kinds_than_classes_match_brute_force) {
    for (uint32_t seed = 0; seed < 4 * effort(3); seed++) {
        play((model_desc){seed, (model_route)(seed % MODEL_ROUTES), MODEL_LAYERS, MODEL_SLOTS - 1,
                          1 + seed % 3, seed % 5 ? SLC_SIMD_AUTO : SLC_SIMD_SCALAR, 0},
             500);
    }
}

static bool discard(const slc_bytes *bytes, void *context) {
    (void)bytes;
    (void)context;
    return true;
}

/* Returns how many allocations it made. */
static uint64_t play_failing(uint64_t fail_at) {
    model *m = model_create((model_desc){5, BY_TABLE, 6, 90, 1, SLC_SIMD_AUTO, fail_at});
    const slc_writer writer = {discard, NULL};
    const bool capturing = model_accepts(m, slc_world_start_capture(m->world, &writer));
    const bool tracing = model_accepts(m, slc_world_start_trace(m->world, &writer));
    for (uint32_t i = 0; i < 160; i++) {
        model_act(m);
    }
    (void)model_accepts(m, capturing ? slc_world_stop_capture(m->world) : (slc_result){0});
    (void)model_accepts(m, tracing ? slc_world_stop_trace(m->world) : (slc_result){0});
    const uint64_t calls = m->counter.calls;
    const uint32_t refusals = m->refusals;
    model_destroy(m);
    return fail_at ? refusals : calls;
}

/* A few allocations only serve statistics, or save work, and their failure is no error. */
Test(properties, each_allocation_fails_in_turn_and_the_world_carries_on) {
    const uint64_t allocations = play_failing(0), stride = 10 / effort(10);
    uint64_t tried = 0, refused = 0;
    for (uint64_t fail_at = 1; fail_at <= allocations; fail_at += stride) {
        const uint64_t refusals = play_failing(fail_at);
        cr_assert_leq(refusals, 1);
        refused += refusals;
        tried++;
    }
    cr_assert(allocations > 300, "%u of %u", (unsigned)refused, (unsigned)tried);
    cr_assert(refused > tried * 9 / 10, "%u of %u", (unsigned)refused, (unsigned)tried);
}
