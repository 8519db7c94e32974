/* sluice-scene-hash: prints the hashes of small runs of every scene, which must be the same on
 * every platform. It needs nothing but the library, so that it can be cross-built. */
#include "cli/fail.h"
#include "harness/play.h"
#include "harness/tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    BODIES = 2000,
    STEPS = 20,
    STEPS_WITH_SHAPES = 4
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

int main(int argc, char **argv) {
    const bool alone = argc == 2 && strcmp(argv[1], "--one-thread") == 0;
    if (argc > 1 && !alone) {
        fail(EXIT_BAD_INPUT, "usage: sluice-scene-hash [--one-thread]");
    }
    const uint32_t threads = alone ? 1 : 3;
    for (const scene_kind *const *kind = scene_kinds; *kind; kind++) {
        print_hashes(*kind, SHAPES_NONE, threads);
        print_hashes(*kind, SHAPES_BOXES, threads);
        print_hashes(*kind, SHAPES_MIXED, threads);
    }
    return 0;
}
