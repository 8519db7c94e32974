/* Turns simd_grid.h's masks into lists of lanes, and sets of rows or columns into masks. */
#ifndef SLUICE_BASE_PLATFORM_GRID_TABLES_H
#define SLUICE_BASE_PLATFORM_GRID_TABLES_H

#include <stdint.h>

typedef struct slc_grid_tables {
    /* By eight lanes' mask: a nibble, row | column << 2, for each lane that is set. */
    uint32_t survivors[256];
    uint8_t survivor_counts[256];
    /* By four bits: the lanes of those rows, or of those columns. */
    uint16_t rows[16], columns[16];
    /* By four columns' mask: a nibble for each, in row 0. */
    uint32_t column_survivors[16];
} slc_grid_tables;

extern const slc_grid_tables slc_grid_table;

#endif
