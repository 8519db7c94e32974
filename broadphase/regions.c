/* Median splits of a sample of the leaves. */
#include "broadphase/regions.h"

#include "base/radix_sort.h"

#define LEAST_REGION_SIZE 2048u
#define MOST_SPLITS 6u
#define SAMPLES_PER_REGION 16u

typedef struct planner {
    aabb *regions; /* array, with room */
    slc_vec3 *centres;
    uint64_t *spare;
} planner;

static void set_axis(slc_vec3 *v, uint32_t axis, float value) {
    float *parts[3] = {&v->x, &v->y, &v->z};
    *parts[axis] = value;
}

/* Each sample is the index of a centre, under a key that this overwrites. */
static void split(planner *plan, aabb region, uint64_t *samples, uint32_t count, uint32_t splits) {
    if (splits == 0 || count < 2) {
        array_put(plan->regions, region);
        return;
    }
    aabb spread = bounds_empty();
    for (uint32_t i = 0; i < count; i++) {
        spread = bounds_include(spread, plan->centres[(uint32_t)samples[i]]);
    }
    uint32_t axis = v3_largest_axis(bounds_size(spread));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)samples[i];
        samples[i] =
            (uint64_t)float_ordered_bits(v3_axis(plan->centres[index], axis)) << 32 | index;
    }
    memmove(samples, slc_radix_sort(samples, plan->spare, count, 32, 32), count * sizeof *samples);
    uint32_t half = count / 2;
    float median = v3_axis(plan->centres[(uint32_t)samples[half]], axis);
    aabb low = region, high = region;
    set_axis(&low.max, axis, median);
    set_axis(&high.min, axis, median);
    split(plan, low, samples, half, splits - 1);
    split(plan, high, samples + half, count - half, splits - 1);
}

bool slc_regions_plan(aabb **regions, slc_scratch *scratch, const slc_tree *tree) {
    uint32_t splits = min_u32(bit_width(tree->body_count / (2 * LEAST_REGION_SIZE)), MOST_SPLITS);
    uint32_t wanted = SAMPLES_PER_REGION << splits;
    planner plan;
    uint64_t *samples;
    const slc_scratch_part parts[] = {SCRATCH_PART(plan.centres, wanted),
                                      SCRATCH_PART(plan.spare, wanted),
                                      SCRATCH_PART(samples, wanted)};
    if (!slc_scratch_cut(scratch, parts, SLC_COUNT_OF(parts)) ||
        !array_reserve(scratch->heap, *regions, 1u << splits)) {
        return false;
    }
    uint32_t count = 0, leaf_count = tree->levels[0].nodes.count;
    for (uint32_t index = 1; index < leaf_count; index += divide_up(leaf_count, wanted)) {
        aabb box = node_bounds(&tree_nodes(tree, 0)[index]);
        if (box.min.x <= box.max.x) {
            plan.centres[count] = bounds_centre(box);
            samples[count] = count;
            count++;
        }
    }
    plan.regions = *regions;
    array_clear(plan.regions);
    split(&plan, region_of_everything(), samples, count, splits);
    return true;
}
