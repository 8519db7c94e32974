/* Takes several walks down a tree together, a level at a time.
 *
 * One walk alone waits at every level for a cache miss and for a branch. Here the nodes that all
 * the walks want from a level form one list, as in the pair search, so the tests overlap and no
 * branch depends on geometry. Casts cannot go nearest first in such a list, so they go in legs,
 * each longer than the last, and those that were blocked in one sit out the rest. */
#ifndef SLUICE_BROADPHASE_QUERY_PACKET_KERNEL_H
#define SLUICE_BROADPHASE_QUERY_PACKET_KERNEL_H

#include "broadphase/query/query_kernel.h"

#include <sluice/body.h>

#define TESTS_AT_ONCE 384u
#define TEST_LOOKAHEAD 24u

/* Casts that have tested this many nodes each would do better alone, nearest first. */
#define CAST_PATIENCE 256u
#define LEG_GROWTH 2.5f
#define MOST_LEGS 5u

/* A test is a node's offset in its level, with a seat in the low bits that this leaves free. */
#define NODE_SHIFT 7
#define SEAT_BITS ((1u << NODE_SHIFT) - 1)

_Static_assert(sizeof(slc_node) == 1u << NODE_SHIFT && PACKET_SEATS <= SEAT_BITS + 1 &&
                   SLC_MAX_BODIES < UINT32_MAX >> NODE_SHIFT,
               "a test fits in a word");

/* The tests of one seat are together. */
typedef struct test_list {
    uint32_t tests[TESTS_AT_ONCE + TEST_LOOKAHEAD];
    uint32_t count;
} test_list;

typedef struct rider {
    probe_lanes lanes;
    f8 span; /* of a cast: what is left of this leg */
    uint32_t classes;
} rider;

typedef struct convoy {
    rider riders[PACKET_SEATS];
    slc_packet *packet;
    const slc_tree *tree;
    float leg_start, leg_end;
    uint32_t ended; /* a bit for each seat */
    bool any_classes;
    int64_t patience; /* in tests */
} convoy;

SLC_INLINE const slc_node *node_of_test(const slc_node *nodes, uint32_t test) {
    return (const void *)((const char *)nodes + (test & ~SEAT_BITS));
}

/* Fills `next` from the tests that begin at `test`, and returns the first that is left. */
SLC_INLINE const uint32_t *test_inner(const convoy *all, slc_probe_kind kind, bool any_classes,
                                      const slc_node *nodes, const uint32_t *test,
                                      const uint32_t *end, test_list *next) {
    uint32_t *to = next->tests;
    do {
        node_prefetch(node_of_test(nodes, test[TEST_LOOKAHEAD]));
        const slc_node *node = node_of_test(nodes, *test);
        const rider *who = &all->riders[*test & SEAT_BITS];
        f4 entry;
        const u4 passing = keep_classes(test_node(&who->lanes, kind, node, who->span, &entry), node,
                                        any_classes ? who->classes : 0);
        const u4 children = u4_or(u4_shift_left(u4_load_shared(node->child), NODE_SHIFT),
                                  u4_and(u4_splat(*test), u4_splat(SEAT_BITS)));
        to += u4_store_chosen(to, children, u4_mask(passing));
    } while (++test < end && to <= &next->tests[TESTS_AT_ONCE - 4]);
    next->count = (uint32_t)(to - next->tests);
    return test;
}

SLC_INLINE f8 span_in_leg(const convoy *all, float length) {
    return cast_span(all->leg_start, min_f(length, all->leg_end));
}

/* Shows each walk its own rows of a batch. */
static void visit_rows(convoy *all, const node_batch *batch, uint64_t lanes, const uint8_t *seats,
                       uint32_t rows) {
    all->packet->foresee(all->packet, batch, lanes);
    uint32_t last_rows = 1u << (rows - 1);
    for (uint32_t row = 0; row + 1 < rows; row++) {
        last_rows |= (uint32_t)(seats[row] != seats[row + 1]) << row;
    }
    for (; last_rows; last_rows &= last_rows - 1) {
        const uint32_t row = lowest_bit(last_rows);
        const uint64_t own = lanes & UINT64_MAX >> (NODE_BATCH_ROWS - 1 - row) * 4;
        slc_walk *walk = all->packet->walks[seats[row]];
        const bool going = walk->visit(walk, batch, own);
        all->riders[seats[row]].span = span_in_leg(all, going ? walk->length : -1);
        all->ended |= (uint32_t)!going << seats[row];
        lanes ^= own;
    }
}

/* A row in which no lane passes is written over by the next. */
SLC_INLINE void test_leaves(convoy *all, slc_probe_kind kind, const slc_node *leaves,
                            const uint32_t *test, const uint32_t *end) {
    while (test < end) {
        node_batch batch;
        uint8_t seats[NODE_BATCH_ROWS];
        uint64_t lanes = 0;
        uint32_t rows = 0;
        do {
            node_prefetch(node_of_test(leaves, test[TEST_LOOKAHEAD]));
            const rider *who = &all->riders[seats[rows] = *test & SEAT_BITS];
            const uint64_t row = fill_row(&who->lanes, kind, node_of_test(leaves, *test), true,
                                          who->span, who->classes, &batch, rows);
            lanes |= row;
            rows += row != 0;
        } while (++test < end && rows < NODE_BATCH_ROWS);
        if (rows) {
            visit_rows(all, &batch, lanes, seats, rows);
        }
    }
}

typedef void level_fn(convoy *all, uint32_t level, test_list *list);

SLC_INLINE void test_level(convoy *all, slc_probe_kind kind, level_fn *again, uint32_t level,
                           test_list *list) {
    const slc_node *nodes = tree_nodes(all->tree, level);
    const uint32_t *test = list->tests, *end = test + list->count;
    memset(&list->tests[list->count], 0, TEST_LOOKAHEAD * sizeof *test);
    SLC_UNROLL
    for (size_t i = 0; i < TEST_LOOKAHEAD; i++) {
        node_prefetch(node_of_test(nodes, test[i]));
    }
    for (size_t i = 0; all->packet->counts_nodes && i < list->count; i++) {
        all->packet->walks[test[i] & SEAT_BITS]->nodes_visited++;
    }
    all->patience -= list->count;
    if (level == 0) {
        test_leaves(all, kind, nodes, test, end);
        return;
    }
    while (test < end && all->patience >= 0) {
        test_list next;
        test = all->any_classes ? test_inner(all, kind, true, nodes, test, end, &next)
                                : test_inner(all, kind, false, nodes, test, end, &next);
        if (next.count) {
            again(all, level - 1, &next);
        }
    }
}

static void test_boxes(convoy *all, uint32_t level, test_list *list) {
    test_level(all, PROBE_BOX, test_boxes, level, list);
}

static void test_casts(convoy *all, uint32_t level, test_list *list) {
    test_level(all, PROBE_CAST, test_casts, level, list);
}

static void walk_leg(convoy *all, uint32_t seats, slc_tree *const *trees, uint32_t chosen) {
    slc_walk *const *walks = all->packet->walks;
    level_fn *const test =
        walks[lowest_bit(seats)]->probe.kind == PROBE_CAST ? test_casts : test_boxes;
    for (uint32_t rest = seats; rest; rest &= rest - 1) {
        all->riders[lowest_bit(rest)].span = span_in_leg(all, walks[lowest_bit(rest)]->length);
    }
    for (; chosen; chosen &= chosen - 1) {
        test_list roots;
        all->tree = trees[lowest_bit(chosen)];
        roots.count = 0;
        for (uint32_t rest = seats; rest; rest &= rest - 1) {
            roots.tests[roots.count] = all->tree->root << NODE_SHIFT | lowest_bit(rest);
            roots.count += walks[lowest_bit(rest)]->trees >> lowest_bit(chosen) & 1;
        }
        test(all, all->tree->height - 1, &roots);
    }
}

/* The seats whose casts go on past this leg. */
static uint32_t still_going(const convoy *all, uint32_t seats) {
    slc_walk *const *walks = all->packet->walks;
    uint32_t going = 0;
    for (; seats; seats &= seats - 1) {
        going |= (uint32_t)(walks[lowest_bit(seats)]->length > all->leg_end) << lowest_bit(seats);
    }
    return going & ~all->ended;
}

static bool walk_packet(slc_packet *packet, uint32_t seats, slc_tree *const *trees,
                        uint32_t chosen) {
    const slc_probe_kind kind = packet->walks[lowest_bit(seats)]->probe.kind;
    convoy all;
    all.packet = packet;
    all.leg_start = 0;
    all.leg_end = packet->first_leg;
    all.ended = 0;
    all.any_classes = false;
    all.patience = kind == PROBE_CAST ? (int64_t)CAST_PATIENCE * count_bits(seats) : INT64_MAX;
    for (uint32_t rest = seats; rest; rest &= rest - 1) {
        const slc_walk *walk = packet->walks[lowest_bit(rest)];
        rider *who = &all.riders[lowest_bit(rest)];
        spread_probe(&who->lanes, &walk->probe, kind);
        who->classes = walk->classes;
        all.any_classes |= walk->classes != 0;
    }
    for (uint32_t leg = 1; seats && all.patience >= 0; leg++) {
        walk_leg(&all, seats, trees, chosen);
        seats = kind == PROBE_CAST ? still_going(&all, seats) : 0;
        packet->past_first_leg |= seats;
        all.leg_start = all.leg_end;
        all.leg_end = leg + 1 < MOST_LEGS ? all.leg_end * LEG_GROWTH : INFINITY;
    }
    return all.patience >= 0;
}

#endif
