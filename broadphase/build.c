/* The rounds of a build. */
#include "broadphase/build.h"

#include "broadphase/grouping.h"
#include "broadphase/median_split.h"
#include "broadphase/wear.h"

/* A bucket this size is sorted within the first-level cache and built within the second. */
#define BUCKET_SIZE 2048u
#define LEAF_LOOKAHEAD 32u
#define SAMPLES_PER_BUCKET 8u
#define MOST_GROUPS (1u << KEY_GROUP_BITS)

/* ---- Routing bodies to buckets ---- */

static uint32_t route_count(const slc_build *build) {
    return 1u << (build->coder->morton_bits + KEY_GROUP_BITS + KEY_SHIFT - build->route_shift);
}

/* Shares the tops of the keys among the buckets so that a sample falls evenly. */
static void plan_routes(slc_build *build) {
    const slc_build_input *input = &build->desc.input;
    uint32_t key_bits = build->coder->morton_bits + KEY_GROUP_BITS;
    build->route_shift = KEY_SHIFT + key_bits - min_u32(key_bits, BUILD_ROUTE_BITS);
    memset(build->routes, 0, route_count(build));
    uint32_t sample_count = build->bucket_count * SAMPLES_PER_BUCKET;
    for (uint32_t i = 0; i < sample_count; i += SAMPLES_PER_BUCKET) {
        uint32_t ids[SAMPLES_PER_BUCKET];
        uint64_t items[SAMPLES_PER_BUCKET];
        for (uint32_t k = 0; k < SAMPLES_PER_BUCKET; k++) {
            ids[k] = input->ids[sample_index(i + k, input->count)];
        }
        build->desc.kernels->encode(build->coder, ids, SAMPLES_PER_BUCKET, items);
        for (uint32_t k = 0; k < SAMPLES_PER_BUCKET; k++) {
            uint8_t *hits = &build->routes[items[k] >> build->route_shift];
            *hits = (uint8_t)min_u32(*hits + 1u, SAMPLES_PER_BUCKET);
        }
    }
    /* A bucket ends on a multiple of the widest power of two that it can, so that it is a compact
     * piece of space, and few of its keys' bits differ. */
    uint32_t bucket = 0, filled = 0, width = 0;
    for (uint32_t route = 0; route < route_count(build); route++) {
        uint32_t alignment = route & (0 - route);
        if (filled * 2 >= SAMPLES_PER_BUCKET && bucket + 1 < BUILD_MOST_BUCKETS &&
            (alignment >= width || filled >= 2 * SAMPLES_PER_BUCKET)) {
            bucket++;
            filled = width = 0;
        }
        filled += build->routes[route];
        width++;
        build->routes[route] = (uint8_t)bucket;
    }
    build->bucket_count = bucket + 1;
    SLC_ASSERT(build->bucket_count <= BUILD_MOST_BUCKETS);
}

static bool is_bucketed(const slc_build_desc *desc) {
    return desc->input.count >= 2 * BUCKET_SIZE && !desc->by_medians;
}

static bool cut_scratch(slc_build *build) {
    uint32_t count = build->desc.input.count;
    bool bucketed = is_bucketed(&build->desc);
    uint32_t most_buckets = bucketed ? BUILD_MOST_BUCKETS : 1;
    build->bucket_count = bucketed ? min_u32(count / BUCKET_SIZE, BUILD_MOST_BUCKETS / 2) : 1;
    build->bucket_levels = bucketed ? BUILD_BUCKET_LEVELS : 1;
    build->task_count = tasks_for(count, 2 * BUCKET_SIZE, build->desc.thread_count);
    uint32_t slack = most_buckets * BUILD_BUCKET_LEVELS * (MOST_GROUPS + 1);
    uint32_t top_count = (count >> build->bucket_levels) + slack;
    const slc_scratch_part parts[] = {
        SCRATCH_PART(build->items, count),
        SCRATCH_PART(build->spare, count),
        SCRATCH_PART(build->gaps, count + most_buckets * GAP_PADDING),
        SCRATCH_PART(build->sizes, count + slack),
        SCRATCH_PART(build->top_gaps, top_count + GAP_PADDING),
        SCRATCH_PART(build->top_sizes, top_count),
        SCRATCH_PART(build->cursors, build->task_count * most_buckets),
        SCRATCH_PART(build->routes, bucketed ? 1u << BUILD_ROUTE_BITS : 0),
        SCRATCH_PART(build->buckets, most_buckets),
        {&build->coder, slc_key_coder_size(count)},
    };
    return slc_scratch_cut(build->desc.scratch, parts, SLC_COUNT_OF(parts));
}

bool slc_build_reserve(slc_scratch *scratch, uint32_t count, uint32_t thread_count) {
    slc_build build = build_of(
        (slc_build_desc){.scratch = scratch, .thread_count = thread_count, .input.count = count});
    return cut_scratch(&build);
}

static bool plan_encode(slc_build *build) {
    SLC_ASSERT(build->desc.input.count > 0);
    if (!cut_scratch(build)) {
        return false;
    }
    slc_key_coder_fit(build->coder, &build->desc.input);
    if (is_bucketed(&build->desc)) {
        plan_routes(build);
    }
    return true;
}

static void run_encode(const slc_build *build, uint32_t task) {
    const slc_build_input *input = &build->desc.input;
    index_range range = share_of(input->count, task, build->task_count);
    uint64_t *items = build->bucket_count > 1 ? build->spare : build->items;
    build->desc.kernels->encode(build->coder, input->ids + range.first, range.end - range.first,
                                items + range.first);
    if (build->bucket_count > 1) {
        uint32_t counts[BUILD_MOST_BUCKETS] = {0};
        const uint32_t shift = build->route_shift;
        for (uint32_t i = range.first; i < range.end; i++) {
            counts[build->routes[items[i] >> shift]]++;
        }
        memcpy(build->cursors + (size_t)task * build->bucket_count, counts,
               build->bucket_count * sizeof *counts);
    }
}

/* Turns each task's counts into its place in each bucket. */
static void plan_scatter(slc_build *build) {
    uint32_t total = 0;
    for (uint32_t bucket = 0; bucket < build->bucket_count; bucket++) {
        uint32_t first = total;
        for (uint32_t task = 0; task < build->task_count; task++) {
            uint32_t *cursor = &build->cursors[task * build->bucket_count + bucket];
            uint32_t count = *cursor;
            *cursor = total;
            total += count;
        }
        build->buckets[bucket] = (slc_build_bucket){.first = first, .count = total - first};
    }
}

static void run_scatter(const slc_build *build, uint32_t task) {
    uint32_t cursors[BUILD_MOST_BUCKETS];
    memcpy(cursors, build->cursors + (size_t)task * build->bucket_count,
           build->bucket_count * sizeof *cursors);
    index_range range = share_of(build->desc.input.count, task, build->task_count);
    const uint64_t *from = build->spare;
    const uint8_t *routes = build->routes;
    uint64_t *to = build->items;
    const uint32_t shift = build->route_shift;
    for (uint32_t i = range.first; i < range.end; i++) {
        to[cursors[routes[from[i] >> shift]]++] = from[i];
    }
}

/* ---- Within a bucket ---- */

static uint8_t *gaps_of(const slc_build *build, uint32_t bucket) {
    return build->gaps + build->buckets[bucket].first + (size_t)bucket * GAP_PADDING;
}

/* The node sizes of each level, one level after another. */
static uint8_t *sizes_of(const slc_build *build, uint32_t bucket) {
    return build->sizes + build->buckets[bucket].first +
           (size_t)bucket * BUILD_BUCKET_LEVELS * (MOST_GROUPS + 1);
}

/* Drops the empty buckets, and finds the gaps between the others while any key of each will do. */
static void plan_order(slc_build *build) {
    uint32_t kept = 0;
    for (uint32_t index = 0; index < build->bucket_count; index++) {
        slc_build_bucket bucket = build->buckets[index];
        uint32_t end = bucket.first + bucket.count;
        if (bucket.count == 0) {
            continue;
        }
        bucket.gap_after =
            end == build->desc.input.count
                ? GAP_AT_END
                : slc_gap_between(build->coder, build->items[end - 1], build->items[end]);
        build->buckets[kept++] = bucket;
    }
    SLC_ASSERT(kept > 0);
    build->bucket_count = kept;
    build->task_count = build->desc.thread_count > 1 ? kept : 1;
}

static void order_bucket(const slc_build *build, uint32_t index) {
    slc_build_bucket *bucket = &build->buckets[index];
    uint8_t *gaps = gaps_of(build, index), *sizes = sizes_of(build, index);
    uint64_t *items = build->items + bucket->first, *spare = build->spare + bucket->first;
    if (build->desc.by_medians) {
        slc_order_by_medians(build->coder, items, spare, bucket->count, gaps);
    } else {
        slc_order_items(build->desc.kernels, build->coder, items, spare, bucket->count, gaps);
    }
    uint32_t count = bucket->count;
    for (uint32_t level = 0; level < build->bucket_levels; level++) {
        count = bucket->node_counts[level] = slc_cut_nodes(gaps, count, true, sizes);
        sizes += count;
    }
    gaps[count - 1] = bucket->gap_after;
}

static bool allocate_level(const slc_build *build, uint32_t index, uint32_t node_count) {
    SLC_ASSERT(index < TREE_MAX_LEVELS);
    const slc_build_desc *desc = &build->desc;
    slc_level *level = &desc->tree->levels[index];
    if (!slc_versioned_array_replace(&level->nodes, desc->heap, node_count + 1, desc->serial) ||
        !slc_versioned_array_replace(&level->parents, desc->heap, node_count + 1, desc->serial)) {
        return false;
    }
    level->first_free = 0;
    node_clear(tree_nodes(desc->tree, index));
    tree_parents(desc->tree, index)[0] = NO_PARENT;
    return true;
}

static bool plan_write(const slc_build *build) {
    for (uint32_t level = 0; level < build->bucket_levels; level++) {
        uint32_t total = 0;
        for (uint32_t index = 0; index < build->bucket_count; index++) {
            build->buckets[index].first_nodes[level] = total + 1;
            total += build->buckets[index].node_counts[level];
        }
        if (!allocate_level(build, level, total)) {
            return false;
        }
    }
    if (build->desc.places) {
        versioned_array_touch_all(build->desc.places, build->desc.serial);
    }
    return true;
}

/* Fills the children and words of some leaves. Every lane is read and then masked, since a branch
 * on a leaf's size could not be predicted. */
static void link_leaves(const slc_build *build, const slc_build_bucket *bucket,
                        const uint8_t *sizes) {
    const slc_build_input input = build->desc.input;
    slc_node *leaves = tree_nodes(build->desc.tree, 0) + bucket->first_nodes[0];
    const uint64_t *items = build->items + bucket->first;
    for (uint32_t index = 0; index < bucket->node_counts[0]; index++) {
        uint32_t size = sizes[index];
        node_prefetch(&leaves[min_u32(index + LEAF_LOOKAHEAD, bucket->node_counts[0] - 1)]);
        SLC_ASSERT(size > 0);
        SLC_ASSERT(size <= 4);
        SLC_UNROLL
        for (uint32_t lane = 0; lane < 4; lane++) {
            uint32_t filled = 0u - (lane < size);
            uint32_t id = (uint32_t)items[lane & filled];
            leaves[index].child[lane] = id & filled;
            leaves[index].word[lane] = input.words[input.classes[id]] & filled;
        }
        items += size;
    }
}

/* Turns the leaves' ids into slots, and tells each body its place. */
static void settle_leaves(const slc_build *build, index_range range) {
    slc_node *leaves = tree_nodes(build->desc.tree, 0);
    const uint32_t *slots = build->desc.slots;
    for (uint32_t place = range.first * 4; slots && place < range.end * 4; place++) {
        leaves[place >> 2].child[place & 3] = slots[leaves[place >> 2].child[place & 3]];
    }
    uint32_t *places = build->desc.places ? build->desc.places->items : NULL;
    for (uint32_t index = range.first; places && index < range.end; index++) {
        /* Backwards, so that an empty lane can write to the first lane's body, which is then put
         * right. That needs no branch, and no place that tasks share. */
        SLC_UNROLL
        for (uint32_t lane = 4; lane-- > 0;) {
            uint32_t slot = leaves[index].child[lane];
            places[slot ? slot : leaves[index].child[0]] = place_of(index, lane);
        }
    }
}

/* Hands consecutive children, from `child`, to some nodes of `level`. */
static void link_nodes(const slc_tree *tree, uint32_t level, index_range range, uint32_t child,
                       const uint8_t *sizes) {
    SLC_ASSERT(level > 0);
    slc_node *nodes = tree_nodes(tree, level);
    const slc_node *below = tree_nodes(tree, level - 1);
    uint32_t *parents = tree_parents(tree, level - 1);
    for (uint32_t index = range.first; index < range.end; index++) {
        uint32_t size = *sizes++;
        SLC_ASSERT(size > 0);
        SLC_ASSERT(size <= 4);
        SLC_UNROLL
        for (uint32_t lane = 4; lane-- > 0;) {
            uint32_t filled = 0u - (lane < size);
            nodes[index].child[lane] = (child + lane) & filled;
            nodes[index].word[lane] = node_word(&below[(child + lane) & filled]);
            parents[child + (lane & filled)] = place_of(index, lane);
        }
        child += size;
    }
}

static void orphan_nodes(const slc_tree *tree, uint32_t level, index_range range) {
    for (uint32_t index = range.first; index < range.end; index++) {
        tree_parents(tree, level)[index] = NO_PARENT;
    }
}

static index_range nodes_of(const slc_build_bucket *bucket, uint32_t level) {
    return (index_range){bucket->first_nodes[level],
                         bucket->first_nodes[level] + bucket->node_counts[level]};
}

static void write_bucket(const slc_build *build, uint32_t index) {
    const slc_build_bucket *bucket = &build->buckets[index];
    const slc_tree *tree = build->desc.tree;
    const uint8_t *sizes = sizes_of(build, index);
    link_leaves(build, bucket, sizes);
    for (uint32_t level = 1; level < build->bucket_levels; level++) {
        sizes += bucket->node_counts[level - 1];
        link_nodes(tree, level, nodes_of(bucket, level), bucket->first_nodes[level - 1], sizes);
    }
    orphan_nodes(tree, build->bucket_levels - 1, nodes_of(bucket, build->bucket_levels - 1));
    for (uint32_t level = 0; level < build->bucket_levels; level++) {
        build->desc.kernels->refit(tree, tree, level, nodes_of(bucket, level),
                                   build->desc.input.boxes);
    }
    settle_leaves(build, nodes_of(bucket, 0));
}

/* ---- Above the buckets ---- */

static bool build_top(const slc_build *build) {
    slc_tree *tree = build->desc.tree;
    uint32_t level = build->bucket_levels, count = 0;
    for (uint32_t index = 0; index < build->bucket_count; index++) {
        uint32_t tops = build->buckets[index].node_counts[level - 1];
        memcpy(build->top_gaps + count, gaps_of(build, index), tops);
        count += tops;
    }
    for (; count > 1; level++) {
        uint32_t child_count = count;
        count = slc_cut_nodes(build->top_gaps, count, count > MOST_GROUPS, build->top_sizes);
        if (!allocate_level(build, level, count)) {
            return false;
        }
        index_range nodes = {1, count + 1};
        link_nodes(tree, level, nodes, 1, build->top_sizes);
        orphan_nodes(tree, level, nodes);
        for (uint32_t child = 1; child <= child_count; child++) {
            uint32_t place = tree_parents(tree, level - 1)[child];
            lane_set_bounds(&tree_nodes(tree, level)[place >> 2], place & 3,
                            node_bounds(&tree_nodes(tree, level - 1)[child]));
        }
        build->desc.kernels->refit(tree, tree, level, nodes, build->desc.input.boxes);
    }
    SLC_ASSERT(count == 1);
    tree->height = level;
    tree->root = 1;
    tree->body_count = build->desc.input.count;
    slc_wear_reset(tree, build->desc.by_medians);
    return slc_tree_reserve_like(tree, build->desc.heap, tree);
}

/* ---- The rounds ---- */

static bool plan_next_round(slc_build *build) {
    switch (build->round) {
    case BUILD_START:
        build->round = BUILD_ENCODE;
        slc_tree_clear(build->desc.tree, build->desc.serial);
        return build->desc.input.count == 0 || plan_encode(build);
    case BUILD_ENCODE:
        if (build->bucket_count > 1) {
            build->round = BUILD_SCATTER;
            plan_scatter(build);
            return true;
        }
        build->buckets[0] = (slc_build_bucket){.count = build->desc.input.count};
        build->round = BUILD_ORDER;
        plan_order(build);
        return true;
    case BUILD_SCATTER:
        build->round = BUILD_ORDER;
        plan_order(build);
        return true;
    case BUILD_ORDER:
        build->round = BUILD_WRITE;
        return plan_write(build);
    case BUILD_WRITE:
        build->task_count = 0;
        return build_top(build);
    }
    return false;
}

bool slc_build_plan(slc_build *build, uint32_t *task_count) {
    bool planned = plan_next_round(build);
    *task_count = planned ? build->task_count : 0;
    return planned;
}

void slc_build_run(slc_build *build, uint32_t task) {
    SLC_ASSERT(task < build->task_count);
    if (build->round == BUILD_ENCODE) {
        run_encode(build, task);
    } else if (build->round == BUILD_SCATTER) {
        run_scatter(build, task);
    } else {
        index_range buckets = share_of(build->bucket_count, task, build->task_count);
        for (uint32_t index = buckets.first; index < buckets.end; index++) {
            (build->round == BUILD_ORDER ? order_bucket : write_bucket)(build, index);
        }
    }
}

bool slc_build_now(slc_build_desc desc) {
    desc.thread_count = 1;
    slc_build build = build_of(desc);
    uint32_t task_count = 0;
    do {
        if (!slc_build_plan(&build, &task_count)) {
            return false;
        }
        for (uint32_t task = 0; task < task_count; task++) {
            slc_build_run(&build, task);
        }
    } while (task_count > 0);
    return true;
}
