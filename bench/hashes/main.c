/* sluice-scene-hash: prints the hashes of small runs of every scene and feature, which must be the
 * same on every platform; or, with --time, what a step takes there. It needs nothing but the
 * library, so that it can be cross-built. */
#include "cli/fail.h"
#include "harness/play.h"
#include "harness/tally.h"
#include "harness/timing.h"
#include "hashes/features.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    BODIES = 2000,
    STEPS = 20,
    STEPS_WITH_SHAPES = 4,
    TIMED_BODIES = 10000,
    TIMED_STEPS = 40
};

static void print_hashes(const scene_kind *kind, shape_set shapes, uint32_t threads) {
    scene_desc what = {.kind = kind, .bodies = BODIES, .shapes = shapes};
    play p = play_start(&what, &(driver_desc){.threads = threads}, (slc_allocator){0});
    tally t = {0};
    while (p.steps < (shapes == SHAPES_NONE ? STEPS : STEPS_WITH_SHAPES)) {
        play_step(&p);
        tally_step(&t, p.driver->world);
    }
    printf("%s %s: pairs %" PRIu64 " %016" PRIx64 ", contacts %" PRIu64 ", order %016" PRIx64 "\n",
           kind->name, shape_set_names[shapes], t.pairs.count, t.pairs.hash, t.contacts,
           t.order_hash);
    tally_free(&t);
    play_end(&p);
}

static void print_time(const char *name, shape_set shapes) {
    scene_desc what = {.kind = scene_find(name), .bodies = TIMED_BODIES, .shapes = shapes};
    play p = play_start(&what, &(driver_desc){.threads = 1}, (slc_allocator){0});
    timing times = {0};
    while (p.steps < TIMED_STEPS) {
        timing_add(&times, play_step(&p));
    }
    printf("%s %s: median %.2f ms\n", name, shape_set_names[shapes],
           timing_summarise(&times, times.count).p50);
    timing_free(&times);
    play_end(&p);
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--time") == 0) {
        for (const char *const *name = (const char *[]){"swarm", "pile", NULL}; *name; name++) {
            print_time(*name, SHAPES_NONE);
            print_time(*name, SHAPES_BOXES);
            print_time(*name, SHAPES_MIXED);
        }
        return 0;
    }
    const bool alone = argc == 2 && strcmp(argv[1], "--one-thread") == 0;
    if (argc > 1 && !alone) {
        fail(EXIT_BAD_INPUT, "usage: sluice-scene-hash [--one-thread | --time]");
    }
    const uint32_t threads = alone ? 1 : 3;
    for (const scene_kind *const *kind = scene_kinds; *kind; kind++) {
        print_hashes(*kind, SHAPES_NONE, threads);
        print_hashes(*kind, SHAPES_BOXES, threads);
        print_hashes(*kind, SHAPES_MIXED, threads);
    }
    print_feature_hashes(threads);
    return 0;
}
