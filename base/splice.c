#include "base/splice.h"

#include "base/array.h"
#include "base/assert.h"

#include <string.h>

static ptrdiff_t growth_of(splice_edit edit) {
    return edit.source == SPLICE_REMOVE ? -1 : 1;
}

/* Moves the items between edit `index` and the next one. */
static void move_run(char *items, size_t item_size, const splice_edit *edits, uint32_t index,
                     size_t end, ptrdiff_t shift) {
    const size_t first = edits[index].at + (size_t)(edits[index].source == SPLICE_REMOVE);
    SLC_ASSERT(first <= end);
    char *from = items + first * item_size;
    memmove(from + shift * (ptrdiff_t)item_size, from, (end - first) * item_size);
}

/* Runs that move down go first, from the front, and those that move up then go from the back. So
 * none lands on a run that has yet to move. */
void slc_splice(void *array, size_t item_size, const splice_edit *edits, uint32_t edit_count,
                const void *sources) {
    if (edit_count == 0) {
        return;
    }
    char *items = array;
    const size_t count = array_length(items);
    ptrdiff_t shift = 0;
    for (uint32_t i = 0; i < edit_count; i++) {
        shift += growth_of(edits[i]);
        if (shift < 0) {
            move_run(items, item_size, edits, i, i + 1 < edit_count ? edits[i + 1].at : count,
                     shift);
        }
    }
    SLC_ASSERT((size_t)((ptrdiff_t)count + shift) <= array_capacity(items));
    array_set_length(items, (size_t)((ptrdiff_t)count + shift));
    for (uint32_t i = edit_count; i-- > 0;) {
        if (shift > 0) {
            move_run(items, item_size, edits, i, i + 1 < edit_count ? edits[i + 1].at : count,
                     shift);
        }
        shift -= growth_of(edits[i]);
    }
    for (uint32_t i = 0; i < edit_count; shift += growth_of(edits[i++])) {
        if (edits[i].source != SPLICE_REMOVE) {
            memcpy(items + (size_t)((ptrdiff_t)edits[i].at + shift) * item_size,
                   (const char *)sources + edits[i].source * item_size, item_size);
        }
    }
}
