/* The search's inner loops. Both trees descend together from their roots, a list of node pairs at a
 * time; once the shorter one is at its bodies, each body goes on down the other.
 *
 * No branch depends on geometry. One short loop tests a list and keeps the pairs in which any lanes
 * overlap. A second filters those lanes and picks their children into the next list.
 * That list is searched whenever it fills, which bounds the stack. */
#include "base/platform/simd_grid.h"
#include "broadphase/search/search.h"

/* A list fills at LIST_SIZE, and the last pair can add 16 more. */
#define LIST_SIZE 240u
#define LIST_ROOM (LIST_SIZE + 16u)

/* How many pairs ahead the nodes are fetched: enough tests to outlast a miss. */
#define LOOKAHEAD 48u

/* Stands for a's level once its half of each pair is a leaf's lane, not a node. */
#define AT_BODIES UINT32_MAX

typedef struct pair_list {
    uint32_t a[LIST_ROOM + LOOKAHEAD], b[LIST_ROOM + LOOKAHEAD];
    uint32_t count;
} pair_list;

/* The pairs of a list in which some lanes overlap: each is its place in the list above its mask. */
typedef struct hit_list {
    uint32_t hits[LIST_ROOM];
    uint32_t count, done;
} hit_list;

/* The two levels that a list refers to. */
typedef struct level_pair {
    const slc_node *a, *b;
    uint32_t level_a, level_b;
} level_pair;

/* ---- Testing ---- */

SLC_INLINE uint32_t lane_overlaps(const slc_node *leaf, uint32_t lane, const slc_node *node) {
    u4 passing = u4_splat(UINT32_MAX);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        passing = u4_and(passing,
                         f4_less_equal(f4_splat(leaf->min[axis][lane]), f4_load(node->max[axis])));
        passing = u4_and(passing,
                         f4_less_equal(f4_load(node->min[axis]), f4_splat(leaf->max[axis][lane])));
    }
    return u4_mask(passing);
}

SLC_INLINE uint32_t lane_within(const slc_node *leaf, uint32_t lane, const slc_node *node,
                                float reach) {
    f4 gap = f4_splat(0);
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        gap =
            f4_max(gap, f4_max(f4_sub(f4_splat(leaf->min[axis][lane]), f4_load(node->max[axis])),
                               f4_sub(f4_load(node->min[axis]), f4_splat(leaf->max[axis][lane]))));
    }
    return u4_mask(f4_less_equal(gap, f4_splat(reach)));
}

SLC_INLINE uint32_t test_list(level_pair levels, const pair_list *list, bool at_bodies,
                              bool has_reach, float reach, uint32_t *hits) {
    size_t found = 0;
    for (size_t i = 0; i < min_u32(LOOKAHEAD, list->count); i++) {
        node_prefetch(&levels.b[list->b[i]]);
        node_prefetch(&levels.a[list->a[i] >> 2 * at_bodies]);
    }
    for (size_t i = 0, count = list->count; i < count; i++) {
        node_prefetch(&levels.b[list->b[i + LOOKAHEAD]]);
        node_prefetch(&levels.a[list->a[i + LOOKAHEAD] >> 2 * at_bodies]);
        const slc_node *a = &levels.a[list->a[i] >> 2 * at_bodies], *b = &levels.b[list->b[i]];
        const uint32_t lane = list->a[i] & 3;
        const uint32_t mask =
            has_reach ? (at_bodies ? lane_within(a, lane, b, reach) : grid_within(a, b, reach))
                      : (at_bodies ? lane_overlaps(a, lane, b) : grid_overlaps(a, b));
        hits[found] = (uint32_t)i << 16 | mask;
        found += mask != 0;
    }
    return (uint32_t)found;
}

SLC_NOINLINE static void find_hits(const level_pair *levels, float reach, pair_list *list,
                                   hit_list *found) {
    memset(&list->a[list->count], 0, LOOKAHEAD * sizeof *list->a);
    memset(&list->b[list->count], 0, LOOKAHEAD * sizeof *list->b);
    const bool at_bodies = levels->level_a == AT_BODIES;
    if (reach > 0) {
        found->count = at_bodies ? test_list(*levels, list, true, true, reach, found->hits)
                                 : test_list(*levels, list, false, true, reach, found->hits);
    } else {
        found->count = at_bodies ? test_list(*levels, list, true, false, 0, found->hits)
                                 : test_list(*levels, list, false, false, 0, found->hits);
    }
    found->done = 0;
}

/* ---- Following ---- */

/* What passes the activity and word tests. */
typedef struct lane_filter {
    slc_active_lanes a, b;
    bool tests_words;
    bool drops_repeats; /* a body meets itself, and two active ones meet twice */
    uint32_t foreign;
} lane_filter;

SLC_INLINE uint32_t active_lanes(slc_active_lanes active, uint32_t node) {
    return active.lanes[node & active.index_mask];
}

SLC_INLINE uint32_t refuse(lane_filter *filter, uint32_t mask, uint32_t disjoint) {
    filter->foreign += grid_count(mask & disjoint);
    return mask & ~disjoint;
}

/* Bodies are listed by their places for as long as their leaves have more to tell. */
SLC_INLINE u4 listed_lanes(const slc_node *node, uint32_t index, bool by_place) {
    static const uint32_t lane_numbers[4] = {0, 1, 2, 3};
    return by_place ? u4_add(u4_splat(place_of(index, 0)), u4_load(lane_numbers))
                    : u4_load(node->child);
}

/* Adds the children of one pair of nodes to `next`, from `count` on, and returns the new count. */
SLC_INLINE size_t follow_nodes(level_pair levels, uint32_t index_a, uint32_t index_b, uint32_t mask,
                               lane_filter *filter, pair_list *next, size_t count) {
    const slc_node *a = &levels.a[index_a], *b = &levels.b[index_b];
    mask &= (levels.level_b ? GRID_ORDERED_LANES : GRID_DISTINCT_LANES) | (0u - (a != b));
    if (filter) {
        mask &= grid_rows(active_lanes(filter->a, index_a)) |
                grid_columns(active_lanes(filter->b, index_b));
    }
    if (filter && filter->tests_words) {
        mask = refuse(filter, mask, grid_disjoint(a->word, b->word));
    }
    const bool ends_in_places = POSITIONS_ARE_DOUBLES && levels.level_b == 0;
    grid_list(
        mask,
        listed_lanes(a, index_a, levels.level_a == 0 && (levels.level_b > 0 || ends_in_places)),
        listed_lanes(b, index_b, ends_in_places), &next->a[count], &next->b[count]);
    return count + grid_count(mask);
}

/* The same for one body and a node. */
SLC_INLINE size_t follow_body(level_pair levels, uint32_t place, uint32_t index_b, uint32_t mask,
                              lane_filter *filter, pair_list *next, size_t count) {
    const slc_node *leaf = &levels.a[place >> 2], *b = &levels.b[index_b];
    if (filter) {
        mask &= (0u - (active_lanes(filter->a, place >> 2) >> (place & 3) & 1)) |
                active_lanes(filter->b, index_b);
    }
    if (filter && filter->drops_repeats && index_b <= place >> 2) {
        const uint32_t not_later = index_b < place >> 2 ? 0xF : (2u << (place & 3)) - 1;
        mask &= ~(not_later & active_lanes(filter->b, index_b));
    }
    if (filter && filter->tests_words) {
        const u4 shared =
            u4_and(u4_splat(leaf->word[place & 3] >> WORD_MEETS_SHIFT), u4_load(b->word));
        mask = refuse(filter, mask, u4_mask(u4_equal(shared, u4_splat(0))));
    }
    const bool ends_in_places = POSITIONS_ARE_DOUBLES && levels.level_b == 0;
    grid_list_row(mask, levels.level_b || ends_in_places ? place : leaf->child[place & 3],
                  listed_lanes(b, index_b, ends_in_places), &next->a[count], &next->b[count]);
    return count + grid_count(mask);
}

SLC_INLINE void follow_hits(level_pair levels, const pair_list *list, hit_list *found,
                            bool at_bodies, lane_filter *filter, pair_list *next) {
    size_t count = 0, done = found->done;
    for (const size_t end = found->count; done < end && count < LIST_SIZE; done++) {
        const uint32_t hit = found->hits[done];
        count = (at_bodies ? follow_body : follow_nodes)(
            levels, list->a[hit >> 16], list->b[hit >> 16], hit & 0xFFFF, filter, next, count);
    }
    found->done = (uint32_t)done;
    next->count = (uint32_t)count;
}

/* Fills `next` from some of the hits: with nodes, with bodies and nodes, or with slots. */
SLC_NOINLINE static void follow(slc_search_task *task, const level_pair *levels,
                                const pair_list *list, hit_list *found, pair_list *next) {
    const bool at_bodies = levels->level_a == AT_BODIES;
    lane_filter filter = {activity_at(task->a.activity, at_bodies ? 0 : levels->level_a),
                          activity_at(task->b.activity, levels->level_b), task->tests_words,
                          task->by_body && levels->level_b == 0, 0};
    const bool filtered = task->tests_activity || task->tests_words;
    /* Against a tree with nothing active, only active bodies have come this far. */
    if (at_bodies && !task->tests_words && task->b.activity->kind != ACTIVITY_SOME) {
        follow_hits(*levels, list, found, true, NULL, next);
    } else if (at_bodies) {
        follow_hits(*levels, list, found, true, &filter, next);
    } else if (filtered) {
        follow_hits(*levels, list, found, false, &filter, next);
    } else if (levels->level_b == 0) {
        /* Most hits are here, so the levels are made constants. */
        follow_hits((level_pair){levels->a, levels->b, 0, 0}, list, found, false, NULL, next);
    } else {
        follow_hits(*levels, list, found, false, NULL, next);
    }
    task->counts.foreign += filter.foreign;
    task->counts.overlaps += filter.foreign + next->count;
}

/* ---- Double positions ---- */

/* Rounding keeps the order of two faces unless it makes them equal. */
SLC_INLINE bool faces_tie(const slc_node *a, uint32_t lane_a, const slc_node *b, uint32_t lane_b) {
    float least = INFINITY;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        least = min_f(least, min_f(a->max[axis][lane_a] - b->min[axis][lane_b],
                                   b->max[axis][lane_b] - a->min[axis][lane_a]));
    }
    return least <= 0;
}

/* Turns a list of places into slots, less the pairs that overlap only because they are rounded. */
SLC_NOINLINE static void settle_ties(slc_search_task *task, const level_pair *levels,
                                     pair_list *list) {
    const slc_node *leaves_a = levels->a, *leaves_b = levels->b;
    const box_tails *tails = task->tails;
    uint32_t tied[LIST_ROOM][2];
    size_t kept = 0, tie_count = 0;
    for (size_t i = 0, count = list->count; i < count; i++) {
        const uint32_t a = tied[tie_count][0] = list->a[i], b = tied[tie_count][1] = list->b[i];
        const bool ties = tails && faces_tie(&leaves_a[a >> 2], a & 3, &leaves_b[b >> 2], b & 3);
        list->a[kept] = leaves_a[a >> 2].child[a & 3];
        list->b[kept] = leaves_b[b >> 2].child[b & 3];
        kept += !ties;
        tie_count += ties;
    }
    for (size_t i = 0; i < tie_count; i++) {
        SLC_PREFETCH(tails[leaves_a[tied[i][0] >> 2].child[tied[i][0] & 3]].max);
        SLC_PREFETCH(tails[leaves_b[tied[i][1] >> 2].child[tied[i][1] & 3]].max);
    }
    for (size_t i = 0; i < tie_count; i++) {
        const slc_node *a = &leaves_a[tied[i][0] >> 2], *b = &leaves_b[tied[i][1] >> 2];
        const uint32_t lane_a = tied[i][0] & 3, lane_b = tied[i][1] & 3;
        list->a[kept] = a->child[lane_a];
        list->b[kept] = b->child[lane_b];
        kept += !tails_part_boxes(lane_bounds(a, lane_a), &tails[a->child[lane_a]],
                                  lane_bounds(b, lane_b), &tails[b->child[lane_b]]);
    }
    task->counts.overlaps -= list->count - kept;
    list->count = (uint32_t)kept;
}

/* ---- Descending ---- */

static void keep_owned(pair_list *list, index_range owned) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t b = list->b[i];
        list->a[kept] = list->a[i];
        list->b[kept] = b;
        kept += (uint32_t)(b >= owned.first) & (b < owned.end);
    }
    list->count = kept;
}

static void descend(slc_search_task *task, uint32_t level_a, uint32_t level_b, pair_list *list) {
    const level_pair levels = {tree_nodes(task->a.tree, level_a == AT_BODIES ? 0 : level_a),
                               tree_nodes(task->b.tree, level_b), level_a, level_b};
    hit_list found;
    pair_list next;
    find_hits(&levels, task->reach, list, &found);
    task->counts.node_tests += list->count;
    while (found.done < found.count && !task->stopped) {
        follow(task, &levels, list, &found, &next);
        if (level_b == 0) {
            if (POSITIONS_ARE_DOUBLES) {
                settle_ties(task, &levels, &next);
            }
            task->stopped = !task->sink(next.a, next.b, next.count, task->context);
            continue;
        }
        if (level_b - 1 >= task->shared_from) {
            keep_owned(&next, task->owned[level_b - 1]);
        }
        descend(task, level_a == AT_BODIES ? AT_BODIES : level_a - 1, level_b - 1, &next);
    }
}

/* Pairs each active body below a node with the root, and searches the list whenever it fills. */
static void list_active_bodies(slc_search_task *task, uint32_t level, uint32_t index,
                               pair_list *list) {
    const slc_tree *tree = task->a.tree;
    uint32_t lanes = active_lanes(activity_at(task->a.activity, level), index);
    for (; lanes && !task->stopped; lanes &= lanes - 1) {
        if (level > 0) {
            list_active_bodies(task, level - 1,
                               tree_nodes(tree, level)[index].child[lowest_bit(lanes)], list);
            continue;
        }
        list->a[list->count] = place_of(index, lowest_bit(lanes));
        list->b[list->count++] = tree->root;
        if (list->count == LIST_SIZE) {
            descend(task, AT_BODIES, tree->height - 1, list);
            list->count = 0;
        }
    }
}

static void search_trees(slc_search_task *task) {
    pair_list roots;
    if (task->by_body) {
        roots.count = 0;
        list_active_bodies(task, task->a.tree->height - 1, task->a.tree->root, &roots);
        descend(task, AT_BODIES, task->a.tree->height - 1, &roots);
        return;
    }
    roots.a[0] = task->a.tree->root;
    roots.b[0] = task->b.tree->root;
    roots.count = 1;
    descend(task, task->a.tree->height - 1, task->b.tree->height - 1, &roots);
}

SLC_DEFINE_KERNELS(slc_search_kernels) = {search_trees};
