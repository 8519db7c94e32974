/* The walk's inner loops.
 *
 * A walk tests up to sixteen nodes of a level into one batch before it looks at any result. So no
 * branch waits for a box test, and the nodes' cache misses overlap. A cast cuts a crowded batch
 * into slices by distance and takes the nearest first, so that a hit there spares it the rest. The
 * stack holds at most two batches for each level.
 *
 * The trees share the batches, so their misses overlap too, and a cast goes nearest first through
 * them all. A shorter tree joins when the walk first comes down to the level of its root. */
#ifndef SLUICE_BROADPHASE_QUERY_QUERY_KERNEL_H
#define SLUICE_BROADPHASE_QUERY_QUERY_KERNEL_H

#include "broadphase/query/query_lanes.h"

/* About how many nodes a cast takes down at once. */
#define SLICE_LANES 6u

typedef struct descent {
    probe_lanes lanes;
    slc_walk *walk;
    slc_tree *const *trees;
    uint32_t waiting;        /* a bit for each tree that has yet to join */
    uint32_t waiting_height; /* of the tallest of those, or zero */
} descent;

/* A batch of any level, and where its rows lead. */
typedef struct walk_batch {
    node_batch tested;
    const slc_level *levels_below[NODE_BATCH_ROWS];
    const slc_node *nodes_below[NODE_BATCH_ROWS]; /* of those levels: one load fewer to wait for */
} walk_batch;

SLC_INLINE uint32_t count_lanes(uint64_t lanes) {
    return count_bits((uint32_t)lanes) + count_bits((uint32_t)(lanes >> 32));
}

SLC_INLINE u4 keep_classes(u4 passing, const slc_node *node, uint32_t classes) {
    if (!classes) {
        return passing;
    }
    const u4 foreign = u4_equal(u4_and(u4_load(node->word), u4_splat(classes)), u4_splat(0));
    return u4_and(passing, u4_equal(foreign, u4_splat(0)));
}

/* Tests a node into a row, and returns the lanes that pass. A cast's others get a NaN entry. */
SLC_INLINE uint64_t fill_row(const probe_lanes *lanes, slc_probe_kind kind, const slc_node *node,
                             bool is_leaf, f8 span, uint32_t classes, node_batch *batch,
                             uint32_t row) {
    const u4 zero = u4_splat(0);
    f4 entry = f4_splat(0);
    u4 passing = test_node(lanes, kind, node, span, &entry);
    u4 children = u4_load_shared(node->child);
    if (is_leaf) {
        u4 unmoved = u4_equal(u4_and(children, u4_splat(CHILD_MOVED)), zero);
        passing = u4_or(passing, u4_equal(unmoved, zero));
        entry = f4_from_bits(u4_and(f4_bits(entry), unmoved));
        batch->nodes[row] = node;
    }
    passing = keep_classes(passing, node, classes);
    u4_store(&batch->children[row * 4], children);
    if (kind == PROBE_CAST) {
        u4_store(&batch->entries[row * 4], u4_or(f4_bits(entry), u4_equal(passing, zero)));
    }
    return (uint64_t)u4_mask(passing) << row * 4;
}

typedef struct filled_batch {
    uint64_t passing;
    uint32_t rows;
} filled_batch;

SLC_INLINE const slc_node *child_at(const walk_batch *above, size_t lane) {
    return &above->nodes_below[lane / 4][above->tested.children[lane]];
}

SLC_INLINE void add_row(const descent *down, slc_probe_kind kind, const slc_level *level,
                        const slc_node *node, bool is_leaf, f8 span, uint32_t classes,
                        walk_batch *batch, filled_batch *filled) {
    if (!is_leaf) {
        batch->levels_below[filled->rows] = level - 1;
        batch->nodes_below[filled->rows] = level[-1].nodes.items;
    }
    filled->passing |=
        fill_row(&down->lanes, kind, node, is_leaf, span, classes, &batch->tested, filled->rows++);
}

/* Takes as many as fit of the roots that wait at this level, and of the `chosen` lanes above. */
SLC_INLINE filled_batch fill_batch(descent *down, slc_probe_kind kind, uint32_t level, bool is_leaf,
                                   const walk_batch *above, uint64_t *chosen, walk_batch *batch) {
    const f8 span = cast_span(0, down->walk->length);
    const uint32_t classes = down->walk->classes;
    filled_batch filled = {0};
    if (down->waiting_height == level + 1) {
        uint32_t tallest = 0;
        for (uint32_t rest = down->waiting; rest; rest &= rest - 1) {
            const slc_tree *tree = down->trees[lowest_bit(rest)];
            if (tree->height == level + 1 && filled.rows < NODE_BATCH_ROWS) {
                add_row(down, kind, &tree->levels[level], tree_root(tree), is_leaf, span, classes,
                        batch, &filled);
                down->waiting ^= 1u << lowest_bit(rest);
            } else {
                tallest = max_u32(tallest, tree->height);
            }
        }
        down->waiting_height = tallest;
    }
    for (; *chosen && filled.rows < NODE_BATCH_ROWS; *chosen &= *chosen - 1) {
        const size_t lane = lowest_bit(*chosen);
        add_row(down, kind, above->levels_below[lane / 4], child_at(above, lane), is_leaf, span,
                classes, batch, &filled);
    }
    down->walk->nodes_visited += filled.rows;
    return filled;
}

typedef bool descend_fn(descent *down, uint32_t level, const walk_batch *above, uint64_t chosen);

static descend_fn descend_box, descend_volume, descend_cast;

SLC_INLINE uint64_t lanes_within(const node_batch *batch, uint32_t rows, float distance) {
    uint64_t lanes = 0;
    for (uint32_t lane = 0; lane < rows * 4; lane += 4) {
        u4 within = f4_less_equal(f4_load(&batch->entries[lane]), f4_splat(distance));
        lanes |= (uint64_t)u4_mask(within) << lane;
    }
    return lanes;
}

static bool descend_slices(descent *down, uint32_t level, const walk_batch *above,
                           filled_batch filled) {
    const node_batch *batch = &above->tested;
    /* The later slices' nodes arrive while the first is walked. */
    for (uint64_t lanes = filled.passing; lanes; lanes &= lanes - 1) {
        node_prefetch(child_at(above, lowest_bit(lanes)));
    }
    f4 nearest = f4_splat(LONGEST_CAST), farthest = f4_splat(0);
    for (uint32_t row = 0; row < filled.rows; row++) {
        nearest = f4_min(f4_load(&batch->entries[row * 4]), nearest);
        farthest = f4_max(f4_load(&batch->entries[row * 4]), farthest);
    }
    float lows[4], highs[4];
    f4_store(lows, nearest);
    f4_store(highs, farthest);
    float cut = min_f(min_f(lows[0], lows[1]), min_f(lows[2], lows[3]));
    float end = max_f(max_f(highs[0], highs[1]), max_f(highs[2], highs[3]));
    uint32_t slices = divide_up(count_lanes(filled.passing), SLICE_LANES);
    const float width = (end - cut) / (float)slices;
    for (bool last = false; !last;) {
        cut += width;
        last = --slices == 0 || cut >= down->walk->length;
        uint64_t slice =
            filled.passing & lanes_within(batch, filled.rows, last ? down->walk->length : cut);
        filled.passing ^= slice;
        if (slice && !descend_cast(down, level, above, slice)) {
            return false;
        }
    }
    return true;
}

/* Walks the subtrees of the nodes of `level` that the `chosen` lanes above lead to. */
SLC_INLINE bool descend(descent *down, slc_probe_kind kind, descend_fn *again, uint32_t level,
                        const walk_batch *above, uint64_t chosen) {
    walk_batch batches[2], *batch = batches;
    bool going = true;
    do {
        if (level == 0) {
            uint64_t lanes = fill_batch(down, kind, 0, true, above, &chosen, batch).passing;
            going = !lanes || down->walk->visit(down->walk, &batch->tested, lanes);
            continue;
        }
        filled_batch filled = fill_batch(down, kind, level, false, above, &chosen, batch);
        if (kind == PROBE_CAST && count_lanes(filled.passing) > SLICE_LANES) {
            going = descend_slices(down, level - 1, batch, filled);
        } else if (!chosen) {
            /* Nothing is left of this level, so the next needs no call. */
            above = batch;
            chosen = filled.passing;
            batch = &batches[batch == batches];
            level--;
        } else if (filled.passing) {
            going = again(down, level - 1, batch, filled.passing);
        }
    } while (going && chosen);
    return going;
}

static bool descend_box(descent *down, uint32_t level, const walk_batch *above, uint64_t chosen) {
    return descend(down, PROBE_BOX, descend_box, level, above, chosen);
}

static bool descend_volume(descent *down, uint32_t level, const walk_batch *above,
                           uint64_t chosen) {
    slc_probe_kind kind =
        down->lanes.probe->kind == PROBE_SPHERE ? PROBE_SPHERE : PROBE_ORIENTED_BOX;
    return descend(down, kind, descend_volume, level, above, chosen);
}

static bool descend_cast(descent *down, uint32_t level, const walk_batch *above, uint64_t chosen) {
    return descend(down, PROBE_CAST, descend_cast, level, above, chosen);
}

static bool walk_trees(slc_walk *walk, slc_tree *const *trees, uint32_t chosen) {
    const slc_probe_kind kind = walk->probe.kind;
    descend_fn *const overlap = kind == PROBE_BOX ? descend_box : descend_volume;
    descent down;
    down.walk = walk;
    down.trees = trees;
    down.waiting = chosen;
    down.waiting_height = 0;
    for (; chosen; chosen &= chosen - 1) {
        down.waiting_height = max_u32(down.waiting_height, trees[lowest_bit(chosen)]->height);
    }
    spread_probe(&down.lanes, &walk->probe, kind);
    bool going = true;
    while (going && down.waiting) {
        going =
            (kind == PROBE_CAST ? descend_cast : overlap)(&down, down.waiting_height - 1, NULL, 0);
    }
    return going;
}

static bool scan_leaves(slc_walk *walk, const slc_node *leaves, uint32_t last_lane) {
    probe_lanes lanes = {0};
    spread_probe(&lanes, &walk->probe, walk->probe.kind);
    for (uint32_t first = 0; first <= last_lane; first += NODE_BATCH_ROWS * 4) {
        uint32_t count = min_u32(last_lane - first + 1, NODE_BATCH_ROWS * 4);
        node_batch batch;
        uint64_t passing = 0;
        for (uint32_t row = 0; row * 4 < count; row++) {
            passing |= fill_row(&lanes, walk->probe.kind, &leaves[first / 4 + row], true,
                                cast_span(0, walk->length), 0, &batch, row);
            walk->nodes_visited++;
        }
        passing &= UINT64_MAX >> (NODE_BATCH_ROWS * 4 - count);
        if (passing && !walk->visit(walk, &batch, passing)) {
            return false;
        }
    }
    return true;
}

/* Each slot goes to its rank. For so few, comparing all with all beats a sort that branches. The
 * compiler turns the innermost loop into vectors of the path's width. */
static void sort_slots(uint32_t *slots, uint32_t count, uint32_t *sorted) {
    for (uint32_t first = 0; first < count; first += SORT_PADDING) {
        int32_t ranks[SORT_PADDING] = {0}, own[SORT_PADDING];
        memcpy(own, &slots[first], sizeof own);
        for (uint32_t other = 0; other < count; other++) {
            for (uint32_t i = 0; i < SORT_PADDING; i++) {
                ranks[i] += own[i] > (int32_t)slots[other];
            }
        }
        for (uint32_t i = 0; i < min_u32(count - first, SORT_PADDING); i++) {
            sorted[ranks[i]] = (uint32_t)own[i];
        }
    }
}

#endif
