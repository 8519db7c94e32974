/* Finds keys, and chooses the class of each new one. */
#include "filters/filter_keys.h"

#include "base/array.h"
#include "base/platform/compiler.h"

#define OVERFLOW_CLASS (CLASS_COUNT - 1)

/* A class cannot be split once its keys are in it, so the later classes are held back for the
 * keys that need them most. Below the first number, every key gets its own. Below the second, a
 * key gets one if it fits no other exactly. The rest are for a key that would otherwise put
 * bodies that never meet into a class that meets itself, which makes a heap of them quadratic. */
#define CLASSES_FOR_ANY 9u
#define CLASSES_FOR_MISFITS 13u

/* ---- Choosing a class ---- */

/* How a new key stands to those that are there. */
typedef struct relations {
    uint32_t meets, misses; /* the classes that hold a key which it meets, or does not */
    bool meets_itself;
} relations;

static bool keys_meet(const slc_rules *rules, const filter_key *a, const filter_key *b) {
    return motion_rule_allows(a->flags, b->flags) && slc_rules_allow(rules, a->layer, b->layer);
}

static relations relate(const filter_key_table *keys, const slc_rules *rules,
                        const filter_key *key) {
    relations found = {.meets_itself = keys_meet(rules, key, key)};
    for (uint32_t i = 0; i < array_length(keys->items); i++) {
        const filter_key *other = &keys->items[i];
        uint32_t bit = 1u << other->class_index;
        *(keys_meet(rules, key, other) ? &found.meets : &found.misses) |= bit;
    }
    return found;
}

/* The same, once the key is a member of `home`. */
static relations as_member(relations key, uint32_t home) {
    *(key.meets_itself ? &key.meets : &key.misses) |= 1u << home;
    return key;
}

/* What sharing a class would do. */
typedef struct fit {
    bool mixes_loners;  /* bodies that never meet their own would be in a class that does */
    double false_pairs; /* roughly how many more body pairs would pass the bit test in vain */
} fit;

static fit measure_fit(const filter_key_table *keys, relations key, uint32_t home) {
    uint32_t had = keys->meets[home], needs = as_member(key, home).meets;
    bool home_met_itself = had >> home & 1;
    fit found = {home_met_itself ? !key.meets_itself : needs >> home & 1, 0};
    double members = (double)keys->population[home];
    for (uint32_t other = 0; other < keys->class_count; other++) {
        double others = (double)keys->population[other];
        if ((needs & ~had) >> other & 1) {
            found.false_pairs += members * others;
        } else if ((had & ~needs) >> other & 1) {
            found.false_pairs += others;
        }
    }
    return found;
}

static uint32_t choose_class(const filter_key_table *keys, relations key) {
    uint32_t used = keys->class_count;
    if (used < CLASSES_FOR_ANY) {
        return used;
    }
    uint32_t best = 0;
    fit best_fit = measure_fit(keys, key, 0);
    for (uint32_t home = 1; home < used; home++) {
        fit tried = measure_fit(keys, key, home);
        /* A tie goes to the later class, which leaves the earliest keys exact. */
        if (tried.mixes_loners == best_fit.mixes_loners ? tried.false_pairs <= best_fit.false_pairs
                                                        : best_fit.mixes_loners) {
            best = home;
            best_fit = tried;
        }
    }
    bool needs_its_own =
        best_fit.mixes_loners || (best_fit.false_pairs > 0 && used < CLASSES_FOR_MISFITS);
    return needs_its_own && used < OVERFLOW_CLASS ? used : best;
}

/* ---- Adding ---- */

static void link_classes(uint16_t *rows, uint32_t home, uint32_t others) {
    rows[home] |= (uint16_t)others;
    for (; others; others &= others - 1) {
        rows[lowest_bit(others)] |= (uint16_t)(1u << home);
    }
}

static void join_class(filter_key_table *keys, uint32_t home, relations member) {
    SLC_ASSERT(home < CLASS_COUNT);
    link_classes(keys->meets, home, member.meets);
    link_classes(keys->misses, home, member.misses);
    for (uint32_t i = 0; i < CLASS_COUNT; i++) {
        SLC_ASSERT((keys->meets[i] >> home & 1) == (keys->meets[home] >> i & 1));
        keys->doubtful[i] = keys->meets[i] & keys->misses[i];
    }
}

static const filter_key *find_key(const filter_key_table *keys, slc_layer layer, uint32_t flags) {
    uint32_t number = slc_key_index_find(&keys->layers, layer);
    uint32_t at = number == SLC_NO_INDEX ? SLC_NO_INDEX : keys->newest[number];
    while (at != SLC_NO_INDEX && keys->items[at].flags != flags) {
        at = keys->items[at].older;
    }
    return at == SLC_NO_INDEX ? NULL : &keys->items[at];
}

/* Null if memory runs out. */
static const filter_key *add_key(filter_key_table *keys, slc_heap *heap, const slc_rules *rules,
                                 filter_key key) {
    uint32_t count = array_length(keys->items), number;
    if (!array_reserve(heap, keys->items, count + 1) ||
        !array_reserve(heap, keys->newest, array_length(keys->newest) + 1) ||
        !slc_key_index_add(&keys->layers, heap, key.layer, &number)) {
        return NULL;
    }
    if (number == array_length(keys->newest)) {
        array_put(keys->newest, SLC_NO_INDEX);
    }
    key.older = keys->newest[number];
    keys->newest[number] = count;

    relations found = relate(keys, rules, &key);
    key.class_index = choose_class(keys, found);
    SLC_ASSERT(key.class_index < OVERFLOW_CLASS);
    keys->class_count = max_u32(keys->class_count, key.class_index + 1);
    join_class(keys, key.class_index, as_member(found, key.class_index));
    array_put(keys->items, key);
    return &keys->items[count];
}

bool slc_filter_keys_classify(filter_key_table *keys, slc_heap *heap, const slc_rules *rules,
                              slc_layer layer, uint32_t flags, uint32_t *class_index) {
    flags &= BODY_KEY_BITS;
    const filter_key *key = find_key(keys, layer, flags);
    if (!key && array_length(keys->items) < MAX_FILTER_KEYS) {
        key = add_key(keys, heap, rules, (filter_key){.layer = layer, .flags = flags});
        if (!key) {
            return false;
        }
    }
    if (!key && keys->overflow_count++ == 0) {
        join_class(keys, OVERFLOW_CLASS, (relations){.meets = 0xFFFF, .misses = 0xFFFF});
    }
    *class_index = key ? key->class_index : OVERFLOW_CLASS;
    keys->population[*class_index]++;
    return true;
}

/* ---- The whole table ---- */

/* Takes everything but the arrays from `from`. */
static void assign_classes(filter_key_table *to, filter_key_table from) {
    from.items = to->items;
    from.layers = to->layers;
    from.newest = to->newest;
    *to = from;
}

bool slc_filter_keys_reserve_like(filter_key_table *to, slc_heap *heap,
                                  const filter_key_table *from) {
    return array_reserve(heap, to->items, array_length(from->items)) &&
           array_reserve(heap, to->newest, array_length(from->newest)) &&
           slc_key_index_reserve_like(&to->layers, heap, &from->layers);
}

bool slc_filter_keys_copy(filter_key_table *to, slc_heap *heap, const filter_key_table *from) {
    if (!array_copy(heap, to->items, from->items) || !array_copy(heap, to->newest, from->newest) ||
        !slc_key_index_copy(&to->layers, heap, &from->layers)) {
        slc_filter_keys_clear(to);
        return false;
    }
    assign_classes(to, *from);
    return true;
}

void slc_filter_keys_clear(filter_key_table *keys) {
    array_clear(keys->items);
    array_clear(keys->newest);
    slc_key_index_clear(&keys->layers);
    assign_classes(keys, (filter_key_table){0});
}

void slc_filter_keys_free(filter_key_table *keys, slc_heap *heap) {
    array_free(heap, keys->items);
    array_free(heap, keys->newest);
    slc_key_index_free(&keys->layers, heap);
    *keys = (filter_key_table){0};
}
