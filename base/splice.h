/* Inserts and removes items of an array in place, moving only those whose index changes. */
#ifndef SLUICE_BASE_SPLICE_H
#define SLUICE_BASE_SPLICE_H

#include <stddef.h>
#include <stdint.h>

#define SPLICE_REMOVE UINT32_MAX

typedef struct splice_edit {
    uint32_t at;     /* the item to remove, or to insert before, as it was numbered at the start */
    uint32_t source; /* the index of the item to insert, or SPLICE_REMOVE */
} splice_edit;

/* `array` is one of base/array.h, with the capacity for the result. The edits are in order, and of
 * those at one place a removal is the last. */
void slc_splice(void *array, size_t item_size, const splice_edit *edits, uint32_t edit_count,
                const void *sources);

#endif
