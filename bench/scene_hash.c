/* sluice-scene-hash: prints the hashes of small runs of every scene, which must be the same on
 * every platform. It needs nothing but the library, so that it can be cross-built. */
#include "harness/play.h"
#include "harness/tally.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    BODIES = 2000,
    STEPS = 20,
    STEPS_WITH_SHAPES = 4,
    THREADS = 3
};

static void print_hashes(const scene_kind *kind, shape_set shapes) {
    scene_desc what = {.kind = kind, .bodies = BODIES, .shapes = shapes};
    play p = play_start(&what, &(driver_desc){.threads = THREADS}, (slc_allocator){0});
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

int main(void) {
    for (const scene_kind *const *kind = scene_kinds; *kind; kind++) {
        print_hashes(*kind, SHAPES_NONE);
        print_hashes(*kind, SHAPES_BOXES);
        print_hashes(*kind, SHAPES_MIXED);
    }
    return 0;
}
