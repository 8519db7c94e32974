/* Compiles layer rules and the motion rule to the bits that the tree search tests.
 *
 * A filter key is a layer with the motion bits of a flag word. Each key that a world has seen
 * belongs to one of 16 classes, and two classes meet if any of their keys do. With few keys that is
 * exact. With many it errs towards meeting, and the search confirms the doubtful pairs. */
#ifndef SLUICE_FILTERS_FILTER_KEYS_H
#define SLUICE_FILTERS_FILTER_KEYS_H

#include "base/key_index.h"
#include "filters/motion.h"
#include "filters/rules.h"

#define CLASS_COUNT 16u

/* A new key is compared with every other, so their number is capped. */
#define MAX_FILTER_KEYS 4096u

typedef struct filter_key {
    slc_layer layer;
    uint32_t flags; /* BODY_KEY_BITS only */
    uint32_t class_index;
    uint32_t older; /* the item before it with the same layer, or SLC_NO_INDEX */
} filter_key;

/* Zeroed, it is empty. */
typedef struct filter_key_table {
    filter_key *items; /* array */
    slc_key_index layers;
    uint32_t *newest;                 /* array: by `layers`, that layer's last item */
    uint16_t meets[CLASS_COUNT];      /* symmetric: bit b of meets[a] */
    uint16_t doubtful[CLASS_COUNT];   /* the part of `meets` where some keys do not */
    uint16_t misses[CLASS_COUNT];     /* symmetric: the classes where some keys do not meet */
    uint64_t population[CLASS_COUNT]; /* bodies ever classified, which guides the choice of class */
    uint32_t class_count;             /* in use, without the last */
    /* Bodies classified since the table filled up. They are in the last class, which holds nothing
     * else and doubtfully meets every class. */
    uint32_t overflow_count;
} filter_key_table;

/* Finds or adds the key. Adding one may set bits in `meets`, but never moves another key to a
 * different class. False, with nothing changed, if memory runs out. */
bool slc_filter_keys_classify(filter_key_table *keys, slc_heap *heap, const slc_rules *rules,
                              slc_layer layer, uint32_t flags, uint32_t *class_index);

/* A copy cannot fail after a reserve, which changes nothing else. Without one, false leaves `to`
 * valid, but empty. */
bool slc_filter_keys_reserve_like(filter_key_table *to, slc_heap *heap,
                                  const filter_key_table *from);
bool slc_filter_keys_copy(filter_key_table *to, slc_heap *heap, const filter_key_table *from);
void slc_filter_keys_clear(filter_key_table *keys);
void slc_filter_keys_free(filter_key_table *keys, slc_heap *heap);

#endif
