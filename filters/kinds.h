/* Compiles layer rules and the motion rule to the bits that the tree search tests.
 *
 * A kind is a layer with the motion bits of a flag word. Each kind that a world has seen belongs to
 * one of 16 classes, and two classes meet if any of their kinds do. With few kinds that is exact.
 * With many it errs towards meeting, and the search confirms the doubtful pairs. */
#ifndef SLUICE_FILTERS_KINDS_H
#define SLUICE_FILTERS_KINDS_H

#include "base/key_index.h"
#include "filters/motion.h"
#include "filters/rules.h"

#define CLASS_COUNT 16u

/* A new kind is compared with every other, so their number is capped. */
#define MAX_KINDS 4096u

typedef struct slc_kind {
    slc_layer layer;
    uint32_t flags; /* BODY_KIND_BITS only */
    uint32_t class_index;
    uint32_t older; /* the item before it with the same layer, or SLC_NO_INDEX */
} slc_kind;

/* Zeroed, it is empty. */
typedef struct slc_kinds {
    slc_kind *items; /* array */
    slc_key_index layers;
    uint32_t *newest;                 /* array: by `layers`, that layer's last item */
    uint16_t meets[CLASS_COUNT];      /* symmetric: bit b of meets[a] */
    uint16_t doubtful[CLASS_COUNT];   /* the part of `meets` where some kinds do not */
    uint16_t misses[CLASS_COUNT];     /* symmetric: the classes where some kinds do not meet */
    uint64_t population[CLASS_COUNT]; /* bodies ever classified, which guides the choice of class */
    uint32_t class_count;             /* in use, without the last */
    /* Bodies classified since the table filled up. They are in the last class, which holds nothing
     * else and doubtfully meets every class. */
    uint32_t overflow_count;
} slc_kinds;

/* Finds or adds the kind. Adding one may set bits in `meets`, but never moves another kind to a
 * different class. False, with nothing changed, if memory runs out. */
bool slc_kinds_classify(slc_kinds *kinds, slc_heap *heap, const slc_rules *rules, slc_layer layer,
                        uint32_t flags, uint32_t *class_index);

/* A copy cannot fail after a reserve, which changes nothing else. Without one, false leaves `to`
 * valid, but empty. */
bool slc_kinds_reserve_like(slc_kinds *to, slc_heap *heap, const slc_kinds *from);
bool slc_kinds_copy(slc_kinds *to, slc_heap *heap, const slc_kinds *from);
void slc_kinds_clear(slc_kinds *kinds);
void slc_kinds_free(slc_kinds *kinds, slc_heap *heap);

#endif
