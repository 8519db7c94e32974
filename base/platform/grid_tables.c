/* The preprocessor writes the tables, so they are constant and need no set-up. */
#include "base/platform/grid_tables.h"

#include "base/platform/simd_grid.h"

#define BIT(mask, p) ((mask) >> (p)&1u)
#define COUNT4(m) (BIT(m, 0) + BIT(m, 1) + BIT(m, 2) + BIT(m, 3))
#define COUNT8(m) (COUNT4(m) + COUNT4((m) >> 4))

/* Bit p's code goes in the nibble after those of the set bits below it. */
#define PLACED(m, p, code) (BIT(m, p) * (code) << 4 * COUNT8((m) & ((1u << (p)) - 1)))
#define LANE(m, p) PLACED(m, p, GRID_ROW(p) | GRID_COLUMN(p) << 2)
#define SURVIVORS(m)                                                                               \
    (LANE(m, 0u) | LANE(m, 1u) | LANE(m, 2u) | LANE(m, 3u) | LANE(m, 4u) | LANE(m, 5u) |           \
     LANE(m, 6u) | LANE(m, 7u))
#define COLUMN_SURVIVORS(m) (PLACED(m, 1, 4) | PLACED(m, 2, 8) | PLACED(m, 3, 12))

#define WHERE4(test, m, p)                                                                         \
    (test(m, p) << (p) | test(m, (p) + 1) << ((p) + 1) | test(m, (p) + 2) << ((p) + 2) |           \
     test(m, (p) + 3) << ((p) + 3))
#define WHERE(test, m)                                                                             \
    (WHERE4(test, m, 0u) | WHERE4(test, m, 4u) | WHERE4(test, m, 8u) | WHERE4(test, m, 12u))
#define ROW_IN(m, p) BIT(m, GRID_ROW(p))
#define COLUMN_IN(m, p) BIT(m, GRID_COLUMN(p))
#define ROWS(m) WHERE(ROW_IN, m)
#define COLUMNS(m) WHERE(COLUMN_IN, m)

#define EACH4(f, m) f(m), f((m) + 1), f((m) + 2), f((m) + 3)
#define EACH16(f, m) EACH4(f, m), EACH4(f, (m) + 4), EACH4(f, (m) + 8), EACH4(f, (m) + 12)
#define EACH64(f, m) EACH16(f, m), EACH16(f, (m) + 16), EACH16(f, (m) + 32), EACH16(f, (m) + 48)
#define EACH256(f) EACH64(f, 0u), EACH64(f, 64u), EACH64(f, 128u), EACH64(f, 192u)

const slc_grid_tables slc_grid_table = {
    .survivors = {EACH256(SURVIVORS)},
    .survivor_counts = {EACH256(COUNT8)},
    .rows = {EACH16(ROWS, 0u)},
    .columns = {EACH16(COLUMNS, 0u)},
    .column_survivors = {EACH16(COLUMN_SURVIVORS, 0u)},
};
