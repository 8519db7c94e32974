/* Finds the children of a compound that a region or a cast reaches, and what each inherits. */
#include "geometry/compound/compound.h"

/* Up to this many children, testing each costs less than taking a region into the local frame. */
#define FEW_CHILDREN 4u

typedef struct child_walk {
    const slc_shape_part *parent;
    basis rotation;           /* the parent's */
    const slc_bounds *region; /* in the world, for the walk that tests each child against it */
    const float *limit;       /* for those that go nearest first */
    float limit_scale;        /* takes that to the tree's units */
    probe *search;
    slc_part_fn *visit;
    void *context;
} child_walk;

static bool words_are_set(const slc_filter_words *words) {
    return (words->word[0] | words->word[1] | words->word[2] | words->word[3]) != 0;
}

static slc_shape_part part_of_child(const child_walk *walk, uint32_t index,
                                    slc_shape_storage *storage) {
    const slc_shape_part *parent = walk->parent;
    const compound_shape *compound = as_compound(parent->shape);
    const slc_compound_child *child = &compound->children[index];
    const placed_child placed = compound_child(parent->shape, index, storage);
    return (slc_shape_part){.shape = placed.shape,
                            .pose = child_world_pose(&placed, &parent->pose, &walk->rotation),
                            .sub_shape = parent->sub_shape + compound->placements[index].sub_shape,
                            .flags = parent->flags | child->flags,
                            .bits =
                                child->bits.group | child->bits.mask ? child->bits : parent->bits,
                            .words = words_are_set(&child->words) ? child->words : parent->words,
                            .material = child->material ? child->material : parent->material};
}

static child_walk start_walk(const slc_shape_part *compound, slc_part_fn *visit, void *context) {
    return (child_walk){.parent = compound,
                        .rotation = basis_from_quat(compound->pose.rotation),
                        .visit = visit,
                        .context = context};
}

SLC_INLINE bool walk_tree(child_walk *walk, probe *search, static_leaf_fn *visit_leaf) {
    const compound_shape *compound = as_compound(walk->parent->shape);
    walk->search = search;
    return compound->enabled_count == 0 ||
           slc_static_tree_walk(&compound->tree, search, visit_leaf, walk);
}

/* A world box whose centre is given from the compound's origin, in the frame of its tree. Padded
 * for the rounding of coordinates in either frame. */
static aabb local_region(const child_walk *walk, slc_vec3 centre, slc_vec3 half_size) {
    const basis *axes = &walk->rotation;
    basis magnitudes = {v3_abs(axes->x), v3_abs(axes->y), v3_abs(axes->z)};
    aabb region =
        bounds_around(basis_unrotate(axes, centre), basis_unrotate(&magnitudes, half_size));
    region = bounds_inflate(region, PROBE_ROUNDING * v3_largest(v3_add(v3_abs(centre), half_size)) +
                                        2 * position_rounding(walk->parent->pose.position));
    const linear_map *map = compound_map(walk->parent->shape);
    return map ? bounds_pad_for_rounding(map_bounds(&map->inverse, region)) : region;
}

static aabb local_bounds_of(const child_walk *walk, const slc_bounds *region) {
    /* An infinite region has no centre. */
    const slc_vec3 limit = v3_splat(4 * SLC_MAX_COORDINATE);
    aabb seen = bounds_seen_from(*region, walk->parent->pose.position);
    seen = (aabb){v3_max(seen.min, v3_negate(limit)), v3_min(seen.max, limit)};
    return local_region(walk, bounds_centre(seen), v3_scale(bounds_size(seen), 0.5f));
}

/* ---- Regions ---- */

static bool visit_if_overlapping(const child_walk *walk, uint32_t index) {
    slc_shape_storage storage;
    const slc_shape_part part = part_of_child(walk, index, &storage);
    return !world_bounds_overlap(slc_shape_bounds_at(part.shape, &part.pose), *walk->region) ||
           walk->visit(&part, walk->context);
}

static bool overlap_leaf(uint32_t leaf, void *context) {
    const child_walk *walk = context;
    return visit_if_overlapping(walk, as_compound(walk->parent->shape)->tree_order[leaf]);
}

bool slc_compound_visit_overlapping(const slc_shape_part *compound, const slc_bounds *region,
                                    slc_part_fn *visit, void *context) {
    child_walk walk = start_walk(compound, visit, context);
    walk.region = region;
    const compound_shape *stored = as_compound(compound->shape);
    if (stored->child_count > FEW_CHILDREN) {
        probe search = probe_region(local_bounds_of(&walk, region));
        return walk_tree(&walk, &search, overlap_leaf);
    }
    for (uint32_t i = 0; i < stored->child_count; i++) {
        if (child_is_enabled(&stored->children[i]) && !visit_if_overlapping(&walk, i)) {
            return false;
        }
    }
    return true;
}

/* ---- Nearest first ---- */

static bool nearest_leaf(uint32_t leaf, void *context) {
    const child_walk *walk = context;
    slc_shape_storage storage;
    const slc_shape_part part =
        part_of_child(walk, as_compound(walk->parent->shape)->tree_order[leaf], &storage);
    const bool go_on = walk->visit(&part, walk->context);
    probe_shorten(walk->search, max_f(*walk->limit * walk->limit_scale, 0));
    return go_on;
}

/* Under a scale the direction is no longer unit, so that lengths stay those of the world. */
bool slc_compound_visit_along(const slc_shape_part *compound, const slc_part_cast *cast,
                              slc_part_fn *visit, void *context) {
    child_walk walk = start_walk(compound, visit, context);
    walk.limit = &cast->length;
    walk.limit_scale = 1;
    const linear_map *map = compound_map(compound->shape);
    const slc_vec3 start = position_offset(compound->pose.position, cast->origin);
    const slc_vec3 direction = basis_unrotate(&walk.rotation, cast->direction);
    probe search = probe_cast(local_region(&walk, start, cast->half_size),
                              map ? basis_rotate(&map->inverse, direction) : direction,
                              cast->length, shape_unscaled(compound->shape)->local_bounds);
    return walk_tree(&walk, &search, nearest_leaf);
}

bool slc_compound_visit_nearest(const slc_shape_part *compound, const slc_bounds *region,
                                const float *limit, slc_part_fn *visit, void *context) {
    child_walk walk = start_walk(compound, visit, context);
    const linear_map *map = compound_map(compound->shape);
    walk.limit = limit;
    walk.limit_scale = map ? (float)most_stretch(&map->inverse) : 1;
    probe search = probe_nearest(local_bounds_of(&walk, region), *limit * walk.limit_scale);
    return walk_tree(&walk, &search, nearest_leaf);
}
