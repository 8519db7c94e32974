/* Samples node sizes. */
#include "broadphase/wear.h"

#define SAMPLED_NODES 48u
#define FORESIGHT_LEAVES 12u

/* In doublings of length. Search cost grows about as the square of the length. */
#define DEBT_OF_A_REBUILD 0.45f
#define RUINOUS_DECAY 0.5f
#define FORESEEN_RUIN 1.0f

/* A tree that was split at medians has to decay this far to cost as much as a rebuilt one. */
#define LEAD_OF_MEDIANS 0.25f

/* Most of the cost of decay is in the search of a tree against itself. */
#define DEBT_SHARE_WITHOUT_SELF_SEARCH 0.25f

/* The levels whose lanes hold the sampled boxes. */
static const uint32_t sampled_levels[2] = {1, 3};

/* A float's bits are its logarithm, to within a tenth. */
static float log_length(aabb box) {
    slc_vec3 size = bounds_size(box);
    return (float)(float_bits(size.x + size.y + size.z) >> 8) / (float)(1u << 15);
}

static float sample_size(const slc_tree *tree, uint32_t sample) {
    uint32_t level = sampled_levels[sample], stride = tree->wear.strides[sample];
    if (level >= tree->height || stride == 0) {
        return 0;
    }
    const slc_node *nodes = tree_nodes(tree, level);
    float sum = 0;
    uint32_t count = 0;
    for (uint32_t index = 1; index < tree->levels[level].nodes.count; index += stride) {
        for (uint32_t lane = 0; lane < 4; lane++) {
            bool filled = nodes[index].child[lane] != 0;
            sum += filled ? log_length(lane_bounds(&nodes[index], lane)) : 0;
            count += filled;
        }
    }
    return count ? sum / (float)count : 0;
}

void slc_wear_reset(slc_tree *tree, bool by_medians) {
    tree->wear = (slc_tree_wear){0};
    for (uint32_t sample = 0; sample < 2 && sampled_levels[sample] < tree->height; sample++) {
        uint32_t count = tree->levels[sampled_levels[sample]].nodes.count;
        tree->wear.strides[sample] =
            max_u32(divide_up(count, SAMPLED_NODES), min_u32(count / 8, 4));
        tree->wear.built_sizes[sample] =
            sample_size(tree, sample) + (by_medians ? LEAD_OF_MEDIANS : 0);
    }
}

void slc_wear_measure(slc_tree *tree) {
    slc_tree_wear *wear = &tree->wear;
    wear->decay = 0;
    for (uint32_t sample = 0; sample < 2; sample++) {
        wear->decay = max_f(wear->decay, sample_size(tree, sample) - wear->built_sizes[sample]);
    }
    const uint32_t word = tree->height ? node_word(tree_root(tree)) : 0;
    wear->debt += wear->decay * (words_meet(word, word) ? 1 : DEBT_SHARE_WITHOUT_SELF_SEARCH);
}

bool slc_wear_has_paid_for_rebuild(const slc_tree *tree) {
    return tree->wear.debt >= DEBT_OF_A_REBUILD;
}

bool slc_wear_is_ruinous(const slc_tree *tree) {
    return tree->wear.decay >= RUINOUS_DECAY;
}

bool slc_wear_foresees_ruin(const slc_tree *tree, slc_box_table boxes) {
    if (tree->height < 3) {
        return false;
    }
    uint32_t count = tree->levels[0].nodes.count, sampled = 0, ruined = 0;
    for (uint32_t index = 1; index < count; index += divide_up(count, FORESIGHT_LEAVES)) {
        const slc_node *leaf = &tree_nodes(tree, 0)[index];
        aabb box = bounds_empty();
        for (uint32_t lane = 0; lane < 4; lane++) {
            box = bounds_union(box, *box_at(boxes, leaf->child[lane] & ~CHILD_MOVED));
        }
        if (box.min.x <= box.max.x) {
            sampled++;
            ruined += log_length(box) - log_length(node_bounds(leaf)) >= FORESEEN_RUIN;
        }
    }
    return ruined * 2 > sampled;
}
