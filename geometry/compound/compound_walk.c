/* Finds the children of a compound that a region or a cast reaches, and what each inherits. */
#include "geometry/compound/compound.h"

/* Up to this many children, testing each costs less than taking a region into the local frame. */
#define FEW_CHILDREN 4u

typedef struct child_walk {
    const slc_shape_part *parent;
    basis rotation;           /* the parent's */
    const slc_bounds *region; /* in the world; null for a cast */
    const slc_part_cast *cast;
    probe *search;
    slc_part_fn *visit;
    void *context;
} child_walk;

static bool words_are_set(const slc_filter_words *words) {
    return (words->word[0] | words->word[1] | words->word[2] | words->word[3]) != 0;
}

static bool visit_child(const child_walk *walk, uint32_t index, const slc_pose *pose) {
    const slc_shape_part *parent = walk->parent;
    const compound_shape *compound = as_compound(parent->shape);
    const slc_compound_child *child = &compound->children[index];
    slc_shape_part part = {.shape = child->shape,
                           .pose = *pose,
                           .sub_shape = parent->sub_shape + compound->placements[index].sub_shape,
                           .flags = parent->flags | child->flags,
                           .bits =
                               child->bits.group | child->bits.mask ? child->bits : parent->bits,
                           .words = words_are_set(&child->words) ? child->words : parent->words,
                           .material = child->material ? child->material : parent->material};
    return walk->visit(&part, walk->context);
}

static slc_pose child_pose(const child_walk *walk, uint32_t index) {
    const slc_shape_part *parent = walk->parent;
    return compound_child_pose(as_compound(parent->shape), index, &parent->pose, &walk->rotation);
}

static slc_bounds child_bounds(const child_walk *walk, uint32_t index, const slc_pose *pose) {
    return slc_shape_bounds_at(as_compound(walk->parent->shape)->children[index].shape, pose);
}

/* Local bounds of a world box whose centre is given from the compound's origin, padded for the
 * rounding of coordinates in either frame. */
static aabb local_region(const child_walk *walk, slc_vec3 centre, slc_vec3 half_size) {
    const basis *axes = &walk->rotation;
    basis magnitudes = {v3_abs(axes->x), v3_abs(axes->y), v3_abs(axes->z)};
    aabb region =
        bounds_around(basis_unrotate(axes, centre), basis_unrotate(&magnitudes, half_size));
    return bounds_inflate(region, PROBE_ROUNDING * v3_largest(v3_add(v3_abs(centre), half_size)) +
                                      2 * position_rounding(walk->parent->pose.position));
}

/* ---- Regions ---- */

static bool visit_if_overlapping(const child_walk *walk, uint32_t index) {
    slc_pose pose = child_pose(walk, index);
    return !world_bounds_overlap(child_bounds(walk, index, &pose), *walk->region) ||
           visit_child(walk, index, &pose);
}

static bool overlap_leaf(uint32_t first, uint32_t count, void *context) {
    (void)count;
    const child_walk *walk = context;
    return visit_if_overlapping(walk, as_compound(walk->parent->shape)->tree_order[first]);
}

static bool walk_tree_overlapping(child_walk *walk) {
    /* An infinite region has no centre. */
    slc_vec3 limit = v3_splat(4 * SLC_MAX_COORDINATE);
    aabb seen = bounds_seen_from(*walk->region, walk->parent->pose.position);
    aabb region = {v3_max(seen.min, v3_negate(limit)), v3_min(seen.max, limit)};
    probe search = probe_region(
        local_region(walk, bounds_centre(region), v3_scale(bounds_size(region), 0.5f)));
    return static_tree_walk(&as_compound(walk->parent->shape)->tree, &search, overlap_leaf, walk);
}

bool slc_compound_visit_overlapping(const slc_shape_part *compound, const slc_bounds *region,
                                    slc_part_fn *visit, void *context) {
    child_walk walk = {.parent = compound,
                       .rotation = basis_from_quat(compound->pose.rotation),
                       .region = region,
                       .visit = visit,
                       .context = context};
    uint32_t count = as_compound(compound->shape)->child_count;
    if (count > FEW_CHILDREN) {
        return walk_tree_overlapping(&walk);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!visit_if_overlapping(&walk, i)) {
            return false;
        }
    }
    return true;
}

/* ---- Casts ---- */

static bool cast_leaf(uint32_t first, uint32_t count, void *context) {
    (void)count;
    const child_walk *walk = context;
    uint32_t index = as_compound(walk->parent->shape)->tree_order[first];
    slc_pose pose = child_pose(walk, index);
    bool go_on = visit_child(walk, index, &pose);
    probe_shorten(walk->search, walk->cast->length);
    return go_on;
}

bool slc_compound_visit_along(const slc_shape_part *compound, const slc_part_cast *cast,
                              slc_part_fn *visit, void *context) {
    child_walk walk = {.parent = compound,
                       .rotation = basis_from_quat(compound->pose.rotation),
                       .cast = cast,
                       .visit = visit,
                       .context = context};
    slc_vec3 start = position_offset(compound->pose.position, cast->origin);
    probe search = probe_cast(local_region(&walk, start, cast->half_size),
                              basis_unrotate(&walk.rotation, cast->direction), cast->length,
                              compound->shape->local_bounds);
    walk.search = &search;
    return static_tree_walk(&as_compound(compound->shape)->tree, &search, cast_leaf, &walk);
}
