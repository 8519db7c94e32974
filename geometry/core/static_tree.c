/* Builds a static tree from the top down, by the binned surface-area heuristic (Wald, "On fast
 * construction of SAH-based bounding volume hierarchies", 2007). */
#include "geometry/core/static_tree.h"

#include "base/array.h"

#define BIN_COUNT 16u

/* Below this depth ranges are only halved, which takes any count to one in 16 more levels. That
 * bounds the walk's stack, and the build at n log n, however the items are spread. */
#define HEURISTIC_DEPTH (STATIC_TREE_MAX_DEPTH - 16u)

typedef struct tree_builder {
    slc_heap *heap;
    static_item *items;
    static_node *nodes; /* array */
    uint32_t leaf_size;
} tree_builder;

typedef struct item_range {
    uint32_t first, count;
    aabb bounds;
    aabb centres;
} item_range;

/* Maps centres to bins along one axis. */
typedef struct binning {
    uint32_t axis;
    float start, scale;
} binning;

typedef struct bin {
    aabb bounds;
    uint32_t count;
} bin;

static float half_area(aabb bounds) {
    slc_vec3 size = bounds_size(bounds);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static item_range measure_range(const static_item *items, uint32_t first, uint32_t count) {
    item_range range = {first, count, bounds_empty(), bounds_empty()};
    for (uint32_t i = first; i < first + count; i++) {
        range.bounds = bounds_union(range.bounds, items[i].bounds);
        range.centres = bounds_include(range.centres, bounds_centre(items[i].bounds));
    }
    return range;
}

static uint32_t bin_of(const binning *map, const static_item *item) {
    float centre = v3_axis(bounds_centre(item->bounds), map->axis);
    return min_u32((uint32_t)((centre - map->start) * map->scale), BIN_COUNT - 1);
}

static bin merge_bins(bin a, bin b) {
    return (bin){bounds_union(a.bounds, b.bounds), a.count + b.count};
}

/* The first bin of the upper side. The two end bins are never empty, so neither side is. */
static uint32_t cheapest_cut(const bin *bins) {
    float upper_cost[BIN_COUNT];
    bin side = {bounds_empty(), 0};
    for (uint32_t cut = BIN_COUNT - 1; cut > 0; cut--) {
        side = merge_bins(side, bins[cut]);
        upper_cost[cut] = half_area(side.bounds) * (float)side.count;
    }
    uint32_t best = BIN_COUNT / 2;
    float best_cost = INFINITY;
    side = (bin){bounds_empty(), 0};
    for (uint32_t cut = 1; cut < BIN_COUNT; cut++) {
        side = merge_bins(side, bins[cut - 1]);
        float cost = half_area(side.bounds) * (float)side.count + upper_cost[cut];
        if (cost < best_cost || (cost == best_cost && cut <= BIN_COUNT / 2)) {
            best_cost = cost;
            best = cut;
        }
    }
    return best;
}

/* Moves the lower side to the front, and returns its size. */
static uint32_t partition_by_area(static_item *items, const item_range *range) {
    slc_vec3 size = bounds_size(range->centres);
    float longest = v3_largest(size);
    if (longest < 1e-30f) {
        return range->count / 2;
    }
    uint32_t axis = v3_largest_axis(size);
    binning map = {axis, v3_axis(range->centres.min, axis), BIN_COUNT / longest};
    bin bins[BIN_COUNT];
    for (uint32_t i = 0; i < BIN_COUNT; i++) {
        bins[i] = (bin){bounds_empty(), 0};
    }
    items += range->first;
    for (uint32_t i = 0; i < range->count; i++) {
        bin *home = &bins[bin_of(&map, &items[i])];
        *home = merge_bins(*home, (bin){items[i].bounds, 1});
    }
    uint32_t cut = cheapest_cut(bins), lower = 0;
    for (uint32_t i = 0; i < range->count; i++) {
        /* Swapping every item costs less than a branch that cannot be predicted. */
        static_item item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += bin_of(&map, &item) < cut;
    }
    return lower;
}

/* The part to split next, or `count` if all are leaves. */
static uint32_t fullest_part(const item_range *parts, uint32_t count, uint32_t leaf_size) {
    uint32_t fullest = count, most = leaf_size;
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i].count > most) {
            most = parts[i].count;
            fullest = i;
        }
    }
    return fullest;
}

static uint32_t split_in_four(const tree_builder *builder, item_range *parts, uint32_t depth) {
    uint32_t count = 1;
    for (; count < 4; count++) {
        uint32_t chosen = fullest_part(parts, count, builder->leaf_size);
        if (chosen == count) {
            break;
        }
        item_range whole = parts[chosen];
        uint32_t lower =
            depth < HEURISTIC_DEPTH ? partition_by_area(builder->items, &whole) : whole.count / 2;
        parts[chosen] = measure_range(builder->items, whole.first, lower);
        parts[count] = measure_range(builder->items, whole.first + lower, whole.count - lower);
    }
    return count;
}

/* Appends the range's node, then its descendants. */
static bool build_node(tree_builder *builder, const item_range *range, uint32_t depth) {
    uint32_t index = array_length(builder->nodes);
    if (!array_push(builder->heap, builder->nodes, (static_node){0})) {
        return false;
    }
    item_range parts[4] = {*range};
    uint32_t count = split_in_four(builder, parts, depth);
    for (uint32_t lane = 0; lane < 4; lane++) {
        static_node *node = &builder->nodes[index];
        lanes_set(&node->boxes, lane, lane < count ? parts[lane].bounds : bounds_empty());
        if (parts[lane].count <= builder->leaf_size) {
            node->child[lane] = parts[lane].first;
            node->item_count[lane] = parts[lane].count;
            continue;
        }
        node->child[lane] = array_length(builder->nodes);
        if (!build_node(builder, &parts[lane], depth + 1)) {
            return false;
        }
    }
    return true;
}

bool slc_static_tree_build(static_tree *tree, slc_heap *heap, static_item *items, uint32_t count,
                           uint32_t leaf_size) {
    tree_builder builder = {heap, items, NULL, leaf_size};
    item_range all = measure_range(items, 0, count);
    *tree = (static_tree){0};
    if (build_node(&builder, &all, 0)) {
        /* The tree lives long, so it moves to a block with no headroom. */
        tree->node_count = array_length(builder.nodes);
        tree->nodes = slc_heap_allocate(heap, tree->node_count * sizeof(static_node));
    }
    if (tree->nodes) {
        memcpy(tree->nodes, builder.nodes, tree->node_count * sizeof(static_node));
    }
    array_free(heap, builder.nodes);
    return tree->nodes != NULL;
}

void slc_static_tree_destroy(static_tree *tree, slc_heap *heap) {
    slc_heap_release(heap, tree->nodes, tree->node_count * sizeof(static_node));
}
