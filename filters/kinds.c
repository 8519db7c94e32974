/* Finds kinds, and chooses the class of each new one. */
#include "filters/kinds.h"

#include "base/array.h"
#include "base/platform/compiler.h"

#define OVERFLOW_CLASS (CLASS_COUNT - 1)

/* A class cannot be split once its kinds are in it, so the later classes are held back for the
 * kinds that need them most. Below the first number, every kind gets its own. Below the second, a
 * kind gets one if it fits no other exactly. The rest are for a kind that would otherwise put
 * bodies that never meet into a class that meets itself, which makes a heap of them quadratic. */
#define CLASSES_FOR_ANY 9u
#define CLASSES_FOR_MISFITS 13u

/* ---- Choosing a class ---- */

/* How a new kind stands to those that are there. */
typedef struct relations {
    uint32_t meets, misses; /* the classes that hold a kind which it meets, or does not */
    bool meets_itself;
} relations;

static bool kinds_meet(const slc_rules *rules, const slc_kind *a, const slc_kind *b) {
    return motion_rule_allows(a->flags, b->flags) && slc_rules_allow(rules, a->layer, b->layer);
}

static relations relate(const slc_kinds *kinds, const slc_rules *rules, const slc_kind *kind) {
    relations found = {.meets_itself = kinds_meet(rules, kind, kind)};
    for (uint32_t i = 0; i < array_length(kinds->items); i++) {
        const slc_kind *other = &kinds->items[i];
        uint32_t bit = 1u << other->class_index;
        *(kinds_meet(rules, kind, other) ? &found.meets : &found.misses) |= bit;
    }
    return found;
}

/* The same, once the kind is a member of `home`. */
static relations as_member(relations kind, uint32_t home) {
    *(kind.meets_itself ? &kind.meets : &kind.misses) |= 1u << home;
    return kind;
}

/* What sharing a class would do. */
typedef struct fit {
    bool mixes_loners;  /* bodies that never meet their own would be in a class that does */
    double false_pairs; /* roughly how many more body pairs would pass the bit test in vain */
} fit;

static fit measure_fit(const slc_kinds *kinds, relations kind, uint32_t home) {
    uint32_t had = kinds->meets[home], needs = as_member(kind, home).meets;
    bool home_met_itself = had >> home & 1;
    fit found = {home_met_itself ? !kind.meets_itself : needs >> home & 1, 0};
    double members = (double)kinds->population[home];
    for (uint32_t other = 0; other < kinds->class_count; other++) {
        double others = (double)kinds->population[other];
        if ((needs & ~had) >> other & 1) {
            found.false_pairs += members * others;
        } else if ((had & ~needs) >> other & 1) {
            found.false_pairs += others;
        }
    }
    return found;
}

static uint32_t choose_class(const slc_kinds *kinds, relations kind) {
    uint32_t used = kinds->class_count;
    if (used < CLASSES_FOR_ANY) {
        return used;
    }
    uint32_t best = 0;
    fit best_fit = measure_fit(kinds, kind, 0);
    for (uint32_t home = 1; home < used; home++) {
        fit tried = measure_fit(kinds, kind, home);
        /* A tie goes to the later class, which leaves the earliest kinds exact. */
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

static void join_class(slc_kinds *kinds, uint32_t home, relations member) {
    link_classes(kinds->meets, home, member.meets);
    link_classes(kinds->misses, home, member.misses);
    for (uint32_t i = 0; i < CLASS_COUNT; i++) {
        kinds->doubtful[i] = kinds->meets[i] & kinds->misses[i];
    }
}

static const slc_kind *find_kind(const slc_kinds *kinds, slc_layer layer, uint32_t flags) {
    uint32_t number = slc_key_index_find(&kinds->layers, layer);
    uint32_t at = number == SLC_NO_INDEX ? SLC_NO_INDEX : kinds->newest[number];
    while (at != SLC_NO_INDEX && kinds->items[at].flags != flags) {
        at = kinds->items[at].older;
    }
    return at == SLC_NO_INDEX ? NULL : &kinds->items[at];
}

/* Null if memory runs out. */
static const slc_kind *add_kind(slc_kinds *kinds, slc_heap *heap, const slc_rules *rules,
                                slc_kind kind) {
    uint32_t count = array_length(kinds->items), number;
    if (!array_reserve(heap, kinds->items, count + 1) ||
        !array_reserve(heap, kinds->newest, array_length(kinds->newest) + 1) ||
        !slc_key_index_add(&kinds->layers, heap, kind.layer, &number)) {
        return NULL;
    }
    if (number == array_length(kinds->newest)) {
        array_put(kinds->newest, SLC_NO_INDEX);
    }
    kind.older = kinds->newest[number];
    kinds->newest[number] = count;

    relations found = relate(kinds, rules, &kind);
    kind.class_index = choose_class(kinds, found);
    kinds->class_count = max_u32(kinds->class_count, kind.class_index + 1);
    join_class(kinds, kind.class_index, as_member(found, kind.class_index));
    array_put(kinds->items, kind);
    return &kinds->items[count];
}

bool slc_kinds_classify(slc_kinds *kinds, slc_heap *heap, const slc_rules *rules, slc_layer layer,
                        uint32_t flags, uint32_t *class_index) {
    flags &= BODY_KIND_BITS;
    const slc_kind *kind = find_kind(kinds, layer, flags);
    if (!kind && array_length(kinds->items) < MAX_KINDS) {
        kind = add_kind(kinds, heap, rules, (slc_kind){.layer = layer, .flags = flags});
        if (!kind) {
            return false;
        }
    }
    if (!kind && kinds->overflow_count++ == 0) {
        join_class(kinds, OVERFLOW_CLASS, (relations){.meets = 0xFFFF, .misses = 0xFFFF});
    }
    *class_index = kind ? kind->class_index : OVERFLOW_CLASS;
    kinds->population[*class_index]++;
    return true;
}

/* ---- The whole table ---- */

/* Takes everything but the arrays from `from`. */
static void assign_classes(slc_kinds *to, slc_kinds from) {
    from.items = to->items;
    from.layers = to->layers;
    from.newest = to->newest;
    *to = from;
}

bool slc_kinds_reserve_like(slc_kinds *to, slc_heap *heap, const slc_kinds *from) {
    return array_reserve(heap, to->items, array_length(from->items)) &&
           array_reserve(heap, to->newest, array_length(from->newest)) &&
           array_reserve(heap, to->layers.keys, array_length(from->layers.keys)) &&
           array_reserve(heap, to->layers.table, array_length(from->layers.table));
}

bool slc_kinds_copy(slc_kinds *to, slc_heap *heap, const slc_kinds *from) {
    if (!array_copy(heap, to->items, from->items) || !array_copy(heap, to->newest, from->newest) ||
        !slc_key_index_copy(&to->layers, heap, &from->layers)) {
        slc_kinds_clear(to);
        return false;
    }
    assign_classes(to, *from);
    return true;
}

void slc_kinds_clear(slc_kinds *kinds) {
    array_clear(kinds->items);
    array_clear(kinds->newest);
    slc_key_index_clear(&kinds->layers);
    assign_classes(kinds, (slc_kinds){0});
}

void slc_kinds_free(slc_kinds *kinds, slc_heap *heap) {
    array_free(heap, kinds->items);
    array_free(heap, kinds->newest);
    slc_key_index_free(&kinds->layers, heap);
    *kinds = (slc_kinds){0};
}
