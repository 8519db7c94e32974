/* Builds a static tree: first a binary one, from the top down, by the binned surface-area heuristic
 * (Wald, "On fast construction of SAH-based bounding volume hierarchies", 2007), and then wide
 * nodes over it, from the bottom up, so that they are well filled. */
#include "geometry/core/static_tree.h"

#include "base/assert.h"
#include "geometry/core/shares.h"

#define BIN_COUNT 16u
#define LEAST_EXPONENT 27u

/* The first splits are made a level at a time, until there are this many subtrees to share out. */
#define SUBTREE_COUNT 64u
#define LEAST_TO_SHARE 4096u

/* A split is known by its place: the first item of its upper side. No two have the same, and none
 * has 0, which stands for a leaf. */
typedef struct split {
    uint32_t below[2]; /* the splits of its two sides */
    uint8_t width;     /* how many children it brings to the node that it is in */
    bool is_node;      /* it starts a node of its own, and so counts as one child */
} split;

typedef struct item_range {
    uint32_t first, count, depth;
    uint32_t *place; /* where to note its split */
} item_range;

typedef struct tree_builder {
    const static_tree_plan *plan;
    split *splits;
    item_range ranges[SUBTREE_COUNT];
    uint32_t range_count;
    static_tree *tree;
} tree_builder;

/* ---- Grids ---- */

static float grid_line(float origin, uint8_t exponent, uint32_t line) {
    return origin + (float)line * step_from_exponent(exponent);
}

uint8_t slc_grid_exponent(float low, float high) {
    uint8_t exponent = (uint8_t)max_u32(float_bits((high - low) / 256) >> 23, LEAST_EXPONENT);
    while (grid_line(low, exponent, 255) < high) {
        exponent++;
    }
    return exponent;
}

static uint32_t grid_guess(float origin, uint8_t exponent, float value) {
    return (uint32_t)min_f((value - origin) * step_from_exponent((uint8_t)(254 - exponent)), 255);
}

uint8_t slc_grid_floor(float origin, uint8_t exponent, float value) {
    uint32_t line = grid_guess(origin, exponent, value);
    while (grid_line(origin, exponent, line) > value) {
        line--;
    }
    return (uint8_t)line;
}

uint8_t slc_grid_ceiling(float origin, uint8_t exponent, float value) {
    uint32_t line = grid_guess(origin, exponent, value);
    while (line < 255 && grid_line(origin, exponent, line) < value) {
        line++;
    }
    return (uint8_t)line;
}

/* ---- Splitting ---- */

/* The last lane is zero. */
typedef struct wide_box {
    f4 min, max;
} wide_box;

typedef struct bin {
    wide_box box;
    uint32_t count;
} bin;

/* Maps doubled centres to bins, on all axes at once. */
typedef struct binning {
    f4 start, scale;
} binning;

typedef struct cut {
    uint32_t axis, bin; /* the first bin of the upper side */
    float cost;
} cut;

SLC_INLINE wide_box box_of_item(const static_item *item) {
    static const uint32_t first_three[4] = {~0u, ~0u, ~0u, 0};
    const u4 kept = u4_load(first_three);
    const char *bytes = (const char *)item;
    return (wide_box){f4_from_bits(u4_and(u4_load(bytes), kept)),
                      f4_from_bits(u4_and(u4_load(bytes + sizeof(slc_vec3)), kept))};
}

SLC_INLINE wide_box wide_box_empty(void) {
    return (wide_box){f4_splat(INFINITY), f4_splat(-INFINITY)};
}

SLC_INLINE wide_box wide_box_union(wide_box a, wide_box b) {
    return (wide_box){f4_min(a.min, b.min), f4_max(a.max, b.max)};
}

SLC_INLINE void find_bins(const binning *map, wide_box box, uint32_t bins[4]) {
    const f4 place = f4_mul(f4_sub(f4_add(box.min, box.max), map->start), map->scale);
    u4_store(bins, f4_truncate(f4_min(place, f4_splat(BIN_COUNT - 1))));
}

static binning fit_bins(const static_item *items, uint32_t count) {
    wide_box centres = wide_box_empty();
    for (uint32_t i = 0; i < count; i++) {
        const wide_box box = box_of_item(&items[i]);
        const f4 centre = f4_add(box.min, box.max);
        centres = wide_box_union(centres, (wide_box){centre, centre});
    }
    const f4 size = f4_max(f4_sub(centres.max, centres.min), f4_splat(1e-30f));
    return (binning){centres.min, f4_div(f4_splat(BIN_COUNT), size)};
}

/* Its area times the leaves that it needs. */
SLC_INLINE float cost_of_side(const bin *side, uint32_t leaf_shift) {
    float size[4];
    f4_store(size, f4_sub(side->box.max, side->box.min));
    const uint32_t leaves = ((side->count - 1) >> leaf_shift) + 1;
    return (size[0] * size[1] + (size[0] + size[1]) * size[2]) * (float)leaves;
}

SLC_INLINE void merge_bin(bin *into, const bin *from) {
    into->box = wide_box_union(into->box, from->box);
    into->count += from->count;
}

/* Of equal cuts it takes the nearest to the middle, so that items in a line are halved. */
static void find_cheaper_cut(const bin *bins, uint32_t axis, uint32_t leaf_shift, cut *best) {
    float upper_costs[BIN_COUNT];
    bin side = {wide_box_empty(), 0};
    for (uint32_t i = BIN_COUNT - 1; i > 0; i--) {
        merge_bin(&side, &bins[i]);
        upper_costs[i] = bins[i].count ? cost_of_side(&side, leaf_shift) : INFINITY;
    }
    side = bins[0];
    for (uint32_t i = 1; i < BIN_COUNT; merge_bin(&side, &bins[i++])) {
        const float cost = cost_of_side(&side, leaf_shift) + upper_costs[i];
        if (cost < best->cost || (cost == best->cost && i <= BIN_COUNT / 2)) {
            *best = (cut){axis, i, cost};
        }
    }
}

/* Moves the lower side to the front, and returns its size. */
static uint32_t partition_by_area(static_item *items, uint32_t count, uint32_t leaf_size) {
    const binning map = fit_bins(items, count);
    bin bins[3][BIN_COUNT];
    for (uint32_t i = 0; i < 3 * BIN_COUNT; i++) {
        bins[i / BIN_COUNT][i % BIN_COUNT] = (bin){wide_box_empty(), 0};
    }
    uint32_t homes[4];
    for (uint32_t i = 0; i < count; i++) {
        const bin item = {box_of_item(&items[i]), 1};
        find_bins(&map, item.box, homes);
        SLC_UNROLL
        for (uint32_t axis = 0; axis < 3; axis++) {
            merge_bin(&bins[axis][homes[axis]], &item);
        }
    }
    cut best = {.cost = FLT_MAX};
    for (uint32_t axis = 0; axis < 3; axis++) {
        find_cheaper_cut(bins[axis], axis, lowest_bit(leaf_size), &best);
    }
    if (best.bin == 0) {
        return count / 2;
    }
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        /* Swapping every item costs less than a branch that cannot be predicted. */
        const static_item item = items[i];
        find_bins(&map, box_of_item(&items[i]), homes);
        items[i] = items[lower];
        items[lower] = item;
        lower += homes[best.axis] < best.bin;
    }
    return lower;
}

/* False for a leaf. A range that could otherwise pass the greatest depth is only halved, which also
 * bounds the build at n log n, however the items are spread. */
static bool split_range(const tree_builder *builder, item_range range, item_range sides[2]) {
    const static_tree_plan *plan = builder->plan;
    static_item *items = plan->items + range.first;
    if (range.count <= 1 ||
        (range.count <= plan->leaf_size &&
         (!plan->may_share || plan->may_share(items, range.count, plan->context)))) {
        return false;
    }
    const bool is_deep = range.depth + bit_width(range.count) + 1 >= STATIC_TREE_MAX_DEPTH;
    const uint32_t lower = is_deep || range.count == 2
                               ? range.count / 2
                               : partition_by_area(items, range.count, plan->leaf_size);
    SLC_ASSERT(lower > 0 && lower < range.count);
    *range.place = range.first + lower;
    split *made = &builder->splits[*range.place];
    *made = (split){0};
    sides[0] = (item_range){range.first, lower, range.depth + 1, &made->below[0]};
    sides[1] = (item_range){*range.place, range.count - lower, range.depth + 1, &made->below[1]};
    return true;
}

static void split_wholly(const tree_builder *builder, item_range range) {
    item_range sides[2];
    if (split_range(builder, range, sides)) {
        split_wholly(builder, sides[0]);
        split_wholly(builder, sides[1]);
    }
}

/* Range i's upper side goes `range_count` further on. A range that is a leaf leaves that empty. */
static void split_ranges_once(index_range share, void *context) {
    tree_builder *builder = context;
    for (uint32_t i = share.first; i < share.end; i++) {
        item_range sides[2] = {0};
        (void)split_range(builder, builder->ranges[i], sides);
        builder->ranges[i] = sides[0];
        builder->ranges[builder->range_count + i] = sides[1];
    }
}

static void split_ranges_wholly(index_range share, void *context) {
    const tree_builder *builder = context;
    for (uint32_t i = share.first; i < share.end; i++) {
        split_wholly(builder, builder->ranges[i]);
    }
}

/* ---- Wide nodes ---- */

static uint32_t width_of(const split *splits, uint32_t place) {
    return place == 0 || splits[place].is_node ? 1 : splits[place].width;
}

/* Where two sides bring too many children for one node, the wider becomes a node. Returns how many
 * nodes that makes under `place`. */
static uint32_t choose_nodes(split *splits, uint32_t place) {
    if (place == 0) {
        return 0;
    }
    const uint32_t *below = splits[place].below;
    uint32_t nodes = choose_nodes(splits, below[0]) + choose_nodes(splits, below[1]);
    for (;; nodes++) {
        const uint32_t lower = width_of(splits, below[0]), upper = width_of(splits, below[1]);
        if (lower + upper <= NODE_WIDTH) {
            splits[place].width = (uint8_t)(lower + upper);
            return nodes;
        }
        splits[below[upper > lower]].is_node = true;
    }
}

typedef struct node_draft {
    uint32_t count;
    uint32_t children[NODE_WIDTH];
    aabb boxes[NODE_WIDTH];
} node_draft;

static aabb quantise(const node_draft *draft, static_node *node) {
    aabb all = bounds_empty();
    for (uint32_t i = 0; i < draft->count; i++) {
        all = bounds_union(all, draft->boxes[i]);
    }
    *node = (static_node){.used = (uint8_t)((1u << draft->count) - 1)};
    memcpy(node->children, draft->children, draft->count * sizeof *draft->children);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float origin = v3_axis(all.min, axis);
        const uint8_t exponent = slc_grid_exponent(origin, v3_axis(all.max, axis));
        node->origin[axis] = origin;
        node->step_exponents[axis] = exponent;
        for (uint32_t i = 0; i < draft->count; i++) {
            const aabb *box = &draft->boxes[i];
            node->faces[0][axis][i] = slc_grid_floor(origin, exponent, v3_axis(box->min, axis));
            node->faces[1][axis][i] = slc_grid_ceiling(origin, exponent, v3_axis(box->max, axis));
        }
    }
    return all;
}

static void add_leaf(const static_tree_plan *plan, index_range items, node_draft *draft) {
    aabb box = bounds_empty();
    for (uint32_t i = items.first; i < items.end; i++) {
        box = bounds_union(box, plan->items[i].bounds);
    }
    const uint32_t name = plan->name_leaf
                              ? plan->name_leaf(items.first, items.end - items.first, plan->context)
                              : items.first;
    draft->children[draft->count] = STATIC_LEAF | name;
    draft->boxes[draft->count++] = box;
}

static aabb add_node(const tree_builder *builder, uint32_t place, index_range items);

/* Adds what a split brings to its node, in the items' order. */
static void add_children(const tree_builder *builder, uint32_t place, index_range items,
                         node_draft *draft) {
    if (place == 0) {
        add_leaf(builder->plan, items, draft);
        return;
    }
    const index_range sides[2] = {{items.first, place}, {place, items.end}};
    for (uint32_t side = 0; side < 2; side++) {
        const uint32_t below = builder->splits[place].below[side];
        if (below && builder->splits[below].is_node) {
            draft->children[draft->count] = builder->tree->node_count;
            draft->boxes[draft->count++] = add_node(builder, below, sides[side]);
        } else {
            add_children(builder, below, sides[side], draft);
        }
    }
}

static aabb add_node(const tree_builder *builder, uint32_t place, index_range items) {
    static_node *node = &builder->tree->nodes[builder->tree->node_count++];
    node_draft draft = {0};
    add_children(builder, place, items, &draft);
    return quantise(&draft, node);
}

bool slc_static_tree_build_from(static_tree *tree, slc_heap *heap, const static_tree_plan *plan) {
    *tree = (static_tree){0};
    uint32_t root = 0;
    tree_builder builder = {plan, slc_heap_allocate(heap, plan->count * sizeof(split)),
                            .ranges = {{0, plan->count, 0, &root}}, .range_count = 1, .tree = tree};
    if (!builder.splits) {
        return false;
    }
    slc_jobs *jobs = plan->count >= LEAST_TO_SHARE ? plan->jobs : NULL;
    for (; jobs && builder.range_count < SUBTREE_COUNT; builder.range_count *= 2) {
        slc_run_shares(jobs, builder.range_count, 1, split_ranges_once, &builder);
    }
    slc_run_shares(jobs, builder.range_count, 1, split_ranges_wholly, &builder);

    const uint32_t node_count = 1 + choose_nodes(builder.splits, root);
    tree->nodes = slc_heap_allocate(heap, node_count * sizeof(static_node));
    if (tree->nodes) {
        (void)add_node(&builder, root, (index_range){0, plan->count});
        SLC_ASSERT(tree->node_count == node_count);
    }
    slc_heap_release(heap, builder.splits, plan->count * sizeof(split));
    return tree->nodes != NULL;
}

void slc_static_tree_destroy(static_tree *tree, slc_heap *heap) {
    slc_heap_release(heap, tree->nodes, tree->node_count * sizeof(static_node));
}
