/* Random walks over random levels. SLUICE_CHARACTER_LEVELS=1000 makes it a million frames. */
#include "tests/engine/character/levels.h"

#include <stdlib.h>

TestSuite(properties, .timeout = 900);

#define FRAMES_A_LEVEL 1000u

Test(properties, never_through_nor_sunk_nor_stuck_nor_drifting) {
    const char *asked = getenv("SLUICE_CHARACTER_LEVELS");
    const uint32_t levels = asked ? (uint32_t)strtoul(asked, NULL, 10) : effort(36);
    roam_counts counts = {0};
    for (uint32_t seed = 0; seed < levels; seed++) {
        rng random = {seed};
        const level place = level_create(&random);
        roam(&place, seed, FRAMES_A_LEVEL, &counts);
    }
    /* The checks mean little unless their cases come up. */
    cr_assert_gt(counts.grounded, levels * 400);
    cr_assert_gt(counts.idle, levels * 30);
    cr_assert_gt(counts.free, levels * 30);
    cr_assert_gt(counts.blocked, levels);
    cr_assert_gt(counts.sliding, levels);
    cr_assert_lt(counts.crushed, levels);
}
