/* The search's inner loops. Both trees descend together from their roots, a list of node pairs at a
 * time; once the shorter one is at its bodies, each body goes on down the other.
 *
 * No branch depends on geometry. A test's mask picks its surviving lanes from a table, and these
 * become the next list. A list is cut short when it fills, which bounds the stack. */
#ifndef SLUICE_BROADPHASE_SEARCH_KERNEL_H
#define SLUICE_BROADPHASE_SEARCH_KERNEL_H

#include "base/simd_grid.h"
#include "broadphase/search.h"
#include "broadphase/search_tables.h"

/* A list fills at LIST_SIZE, and the last test can add 16 more. A byte can number its pairs. */
#define LIST_SIZE 240u
#define LIST_ROOM (LIST_SIZE + 16u)
#define EVERY_BYTE 0x0101010101010101u

/* Stands for a's level once its half of each pair is a leaf's lane, not a node. */
#define AT_BODIES UINT32_MAX

typedef struct survivors {
    uint8_t pairs[LIST_ROOM + 16]; /* which pair of the list */
    uint8_t lanes[LIST_ROOM + 16]; /* a's lane | b's lane << 2 */
    uint32_t count;
} survivors;

/* The two levels that a list refers to. */
typedef struct level_pair {
    const slc_node *a, *b;
    slc_active_lanes active_a, active_b;
    uint32_t self_lanes; /* the lanes that count when a node meets itself */
} level_pair;

SLC_INLINE uint32_t count_lanes(uint32_t mask) {
    return (uint32_t)slc_search_table.survivor_counts[mask & 0xFF] +
           slc_search_table.survivor_counts[mask >> 8];
}

SLC_INLINE void store_bytes(uint8_t *to, uint64_t bytes) {
    memcpy(to, &bytes, sizeof bytes);
}

/* Tests node against node, from pair `next`, until the survivors fill. Returns where it stopped. */
SLC_INLINE uint32_t test_nodes(const level_pair *given, const slc_index_pair *pairs, uint32_t next,
                               uint32_t count, bool filtered, survivors *out,
                               slc_search_counts *counts) {
    const slc_search_tables *table = &slc_search_table;
    const level_pair levels = *given;
    uint32_t found = 0, foreign = 0;
    for (uint64_t number = next * EVERY_BYTE; next < count && found < LIST_SIZE;
         next++, number += EVERY_BYTE) {
        const slc_index_pair pair = pairs[next];
        const slc_node *a = &levels.a[pair.a], *b = &levels.b[pair.b];
        uint32_t mask = grid_overlaps(a->min, a->max, b->min, b->max);
        mask &= levels.self_lanes | (0u - (a != b));
        if (filtered) {
            mask &= table->rows[levels.active_a.lanes[pair.a & levels.active_a.index_mask]] |
                    table->columns[levels.active_b.lanes[pair.b & levels.active_b.index_mask]];
            uint32_t refused = mask & grid_disjoint(a->word, b->word);
            foreign += count_lanes(refused);
            mask ^= refused;
        }
        store_bytes(out->pairs + found, number);
        store_bytes(out->pairs + found + 8, number);
        store_bytes(out->lanes + found, table->survivors[mask & 0xFF]);
        found += table->survivor_counts[mask & 0xFF];
        store_bytes(out->lanes + found, table->survivors[mask >> 8] + 8 * EVERY_BYTE);
        found += table->survivor_counts[mask >> 8];
    }
    out->count = found;
    counts->foreign += foreign;
    counts->overlaps += foreign + found;
    return next;
}

/* The same for one body against a node. */
SLC_INLINE uint32_t test_bodies(const level_pair *given, const slc_index_pair *pairs, uint32_t next,
                                uint32_t count, bool filtered, survivors *out,
                                slc_search_counts *counts) {
    const slc_search_tables *table = &slc_search_table;
    const level_pair levels = *given;
    uint32_t found = 0, foreign = 0;
    for (uint64_t number = next * EVERY_BYTE; next < count && found < LIST_SIZE;
         next++, number += EVERY_BYTE) {
        const slc_index_pair pair = pairs[next];
        const slc_node *leaf = &levels.a[pair.a >> 2], *b = &levels.b[pair.b];
        const uint32_t lane = pair.a & 3;
        u4 passing = u4_splat(UINT32_MAX);
        SLC_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            passing = u4_and(passing,
                             f4_less_equal(f4_splat(leaf->min[axis][lane]), f4_load(b->max[axis])));
            passing = u4_and(passing,
                             f4_less_equal(f4_load(b->min[axis]), f4_splat(leaf->max[axis][lane])));
        }
        uint32_t mask = u4_mask(passing);
        if (filtered) {
            uint32_t active = levels.active_a.lanes[pair.a >> 2 & levels.active_a.index_mask];
            mask &= (0u - (active >> lane & 1)) |
                    levels.active_b.lanes[pair.b & levels.active_b.index_mask];
            u4 shared = u4_and(u4_splat(leaf->word[lane] >> WORD_MEETS_SHIFT), u4_load(b->word));
            uint32_t refused = mask & u4_mask(u4_equal(shared, u4_splat(0)));
            foreign += table->survivor_counts[refused];
            mask ^= refused;
        }
        store_bytes(out->pairs + found, number);
        store_bytes(out->lanes + found, table->column_survivors[mask]);
        found += table->survivor_counts[mask];
    }
    out->count = found;
    counts->foreign += foreign;
    counts->overlaps += foreign + found;
    return next;
}

SLC_INLINE void prefetch_node(const slc_node *node) {
    SLC_PREFETCH(node);
    SLC_PREFETCH(node->child);
}

/* Turns survivors into the next list: of nodes, of bodies and nodes, or of slots. */
static void follow(const slc_search_task *task, uint32_t level_a, uint32_t level_b,
                   const slc_index_pair *pairs, const survivors *found, slc_index_pair *next) {
    const slc_node *a = tree_nodes(task->a.tree, level_a == AT_BODIES ? 0 : level_a);
    const slc_node *b = tree_nodes(task->b.tree, level_b);
    const uint32_t count = found->count;
    if (level_b == 0) {
        const uint32_t shift = level_a == AT_BODIES ? 2 : 0, own_lane = (1u << shift) - 1;
        for (uint32_t i = 0; i < count; i++) {
            slc_index_pair pair = pairs[found->pairs[i]];
            uint32_t lanes = found->lanes[i];
            next[i] = (slc_index_pair){a[pair.a >> shift].child[(lanes & 3) | (pair.a & own_lane)],
                                       b[pair.b].child[lanes >> 2]};
        }
        return;
    }
    const slc_node *below_b = tree_nodes(task->b.tree, level_b - 1);
    if (level_a == AT_BODIES || level_a == 0) {
        const uint32_t shift = level_a == 0 ? 2 : 0;
        for (uint32_t i = 0; i < count; i++) {
            slc_index_pair pair = pairs[found->pairs[i]];
            uint32_t lanes = found->lanes[i], child = b[pair.b].child[lanes >> 2];
            prefetch_node(&below_b[child]);
            next[i] = (slc_index_pair){pair.a << shift | (lanes & 3), child};
        }
        return;
    }
    const slc_node *below_a = tree_nodes(task->a.tree, level_a - 1);
    for (uint32_t i = 0; i < count; i++) {
        slc_index_pair pair = pairs[found->pairs[i]];
        uint32_t lanes = found->lanes[i];
        slc_index_pair children = {a[pair.a].child[lanes & 3], b[pair.b].child[lanes >> 2]};
        prefetch_node(&below_a[children.a]);
        prefetch_node(&below_b[children.b]);
        next[i] = children;
    }
}

/* Tests part of a list and fills `next`. Returns how many it holds. Kept out of the recursion, so
 * that the survivors are on the stack only once. */
SLC_NOINLINE static uint32_t advance(slc_search_task *task, uint32_t level_a, uint32_t level_b,
                                     const slc_index_pair *pairs, uint32_t count, uint32_t *done,
                                     slc_index_pair *next) {
    const uint32_t nodes_a = level_a == AT_BODIES ? 0 : level_a, first = *done;
    const level_pair levels = {
        tree_nodes(task->a.tree, nodes_a), tree_nodes(task->b.tree, level_b),
        activity_at(task->a.activity, nodes_a), activity_at(task->b.activity, level_b),
        level_b ? slc_search_table.ordered_lanes : slc_search_table.distinct_lanes};
    survivors found;
    slc_search_counts *counts = &task->counts;
    if (level_a == AT_BODIES) {
        *done = task->filtered ? test_bodies(&levels, pairs, first, count, true, &found, counts)
                               : test_bodies(&levels, pairs, first, count, false, &found, counts);
    } else {
        *done = task->filtered ? test_nodes(&levels, pairs, first, count, true, &found, counts)
                               : test_nodes(&levels, pairs, first, count, false, &found, counts);
    }
    counts->node_tests += *done - first;
    follow(task, level_a, level_b, pairs, &found, next);
    return found.count;
}

static uint32_t keep_owned(slc_index_pair *pairs, uint32_t count, index_range owned) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        pairs[kept] = pairs[i];
        kept += (uint32_t)(pairs[i].b >= owned.first) & (pairs[i].b < owned.end);
    }
    return kept;
}

static void descend(slc_search_task *task, uint32_t level_a, uint32_t level_b,
                    const slc_index_pair *pairs, uint32_t count) {
    slc_index_pair next[LIST_ROOM];
    for (uint32_t done = 0; done < count && !task->stopped;) {
        uint32_t next_count = advance(task, level_a, level_b, pairs, count, &done, next);
        if (level_b == 0) {
            task->stopped = !task->sink(next, next_count, task->context);
            continue;
        }
        if (level_b - 1 >= task->shared_from) {
            next_count = keep_owned(next, next_count, task->owned[level_b - 1]);
        }
        descend(task, level_a == AT_BODIES ? AT_BODIES : level_a - 1, level_b - 1, next,
                next_count);
    }
}

static void search_trees(slc_search_task *task) {
    const slc_index_pair roots = {task->a.tree->root, task->b.tree->root};
    descend(task, task->a.tree->height - 1, task->b.tree->height - 1, &roots, 1);
}

#endif
