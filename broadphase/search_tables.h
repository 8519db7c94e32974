/* Tables over the sixteen lanes of a node-against-node test. */
#ifndef SLUICE_BROADPHASE_SEARCH_TABLES_H
#define SLUICE_BROADPHASE_SEARCH_TABLES_H

#include <stdint.h>

typedef struct slc_search_tables {
    /* For the low eight bits of a mask: a byte for each that is set, holding row | column << 2. The
     * high eight are the same with two columns more. */
    uint64_t survivors[256];
    uint8_t survivor_counts[256];
    /* The lanes of the rows, or the columns, in a four-bit set. */
    uint16_t rows[16], columns[16];
    /* For a node against itself: the lanes whose row is below their column, or not above it. */
    uint16_t distinct_lanes, ordered_lanes;
    /* For four bits: a byte for each that is set, holding its position << 2. */
    uint32_t column_survivors[16];
} slc_search_tables;

extern const slc_search_tables slc_search_table;

#endif
