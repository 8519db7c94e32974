/* Turns the search's masks into lists of lanes, and sets of rows or columns into masks. */
#ifndef SLUICE_BROADPHASE_SEARCH_TABLES_H
#define SLUICE_BROADPHASE_SEARCH_TABLES_H

#include <stdint.h>

typedef struct slc_search_tables {
    /* By eight lanes' mask: a nibble, row | column << 2, for each lane that is set. */
    uint32_t survivors[256];
    uint8_t survivor_counts[256];
    /* By four bits: the lanes of those rows, or of those columns. */
    uint16_t rows[16], columns[16];
    /* The lanes whose row is below their column, and those where it is not above. */
    uint16_t distinct_lanes, ordered_lanes;
    /* By four columns' mask: a nibble for each, in row 0. */
    uint32_t column_survivors[16];
} slc_search_tables;

extern const slc_search_tables slc_search_table;

#endif
