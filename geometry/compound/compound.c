/* Creates compounds, and gives their bounds and outline. */
#include "geometry/compound/compound.h"

#include "base/hash.h"
#include "base/validate.h"

/* Up to this many sub-shapes, world bounds are the union of the children's. */
#define TIGHT_BOUNDS_SUB_SHAPES 9u

#define KNOWN_FLAGS                                                                                \
    (SLC_CHILD_SENSOR | SLC_CHILD_SIMULATION_ONLY | SLC_CHILD_QUERY_ONLY | SLC_CHILD_DISABLED)

static void destroy_compound(slc_shape *shape) {
    compound_shape *compound = (compound_shape *)shape;
    for (uint32_t i = 0; i < compound->child_count; i++) {
        slc_shape_release(compound->children[i].shape);
    }
    slc_static_tree_destroy(&compound->tree, &shape->heap);
}

static slc_result describe_compound(const slc_shape *shape, slc_shape_info *info) {
    const compound_shape *compound = as_compound(shape);
    info->compound = (slc_compound_desc){compound->children, compound->child_count,
                                         shape->heap.allocator, compound->skipped_ids};
    return result_ok();
}

static slc_bounds union_of_children(const slc_shape *shape, const slc_pose *pose) {
    const compound_shape *compound = as_compound(shape);
    basis rotation = basis_from_quat(pose->rotation);
    slc_bounds bounds = world_bounds_empty();
    for (uint32_t i = 0; i < compound->child_count; i++) {
        if (child_is_enabled(&compound->children[i])) {
            slc_shape_storage storage;
            const placed_child child = compound_child(shape, i, &storage);
            const slc_pose placed = child_world_pose(&child, pose, &rotation);
            bounds = world_bounds_union(bounds, slc_shape_bounds_at(child.shape, &placed));
        }
    }
    return bounds;
}

/* Padded, since a child's own bounds are rounded along another path and must not stick out. */
static slc_bounds around_local_bounds(const slc_shape *shape, const slc_pose *pose) {
    basis rotation = basis_from_quat(pose->rotation);
    aabb local = bounds_pad_for_rounding(shape->local_bounds);
    aabb turned = bounds_around(basis_rotate(&rotation, bounds_centre(local)),
                                basis_reach(&rotation, v3_scale(bounds_size(local), 0.5f)));
    float padding = PROBE_ROUNDING * bounds_magnitude(turned) + position_rounding(pose->position);
    return bounds_in_world(bounds_inflate(turned, padding), pose->position);
}

static slc_bounds compound_bounds(const slc_shape *shape, const slc_pose *pose) {
    return shape->sub_shape_count <= TIGHT_BOUNDS_SUB_SHAPES &&
                   as_compound(shape)->enabled_count > 0
               ? union_of_children(shape, pose)
               : around_local_bounds(shape, pose);
}

static void outline_compound(const slc_shape *shape, const outline_pen *pen) {
    const compound_shape *compound = as_compound(shape);
    for (uint32_t i = 0; i < compound->child_count; i++) {
        const slc_compound_child *child = &compound->children[i];
        transform inner = {basis_from_quat(child->rotation), child->position};
        outline_pen child_pen = *pen;
        child_pen.frame = transform_compose(&pen->frame, &inner);
        if (child_is_enabled(child)) {
            slc_shape_draw(child->shape, &child_pen);
        }
    }
}

const shape_operations slc_compound_operations = {.destroy = destroy_compound,
                                                  .describe = describe_compound,
                                                  .bounds = compound_bounds,
                                                  .outline = outline_compound};

slc_result slc_compound_validate_child(const slc_compound_child *child) {
    if (!child->shape) {
        return result_null("children.shape");
    }
    SLC_TRY(slc_validate_vector(child->position, "children.position"));
    SLC_TRY(slc_validate_rotation(child->rotation, "children.rotation"));
    if (child->flags & ~(uint32_t)KNOWN_FLAGS) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "children.flags", "has an unknown bit");
    }
    if (child->flags & SLC_CHILD_SIMULATION_ONLY && child->flags & SLC_CHILD_QUERY_ONLY) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "children.flags",
                            "is both simulation-only and query-only");
    }
    if (child->shape->depth >= SLC_MAX_COMPOUND_DEPTH) {
        return result_error(SLC_ERROR_LIMIT, "children.shape", "nests compounds more than 8 deep");
    }
    return result_ok();
}

static slc_result validate_compound(const slc_compound_desc *desc) {
    if (desc->child_count == 0 && desc->skipped_ids == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "child_count", "is zero");
    }
    if (!desc->children && desc->child_count > 0) {
        return result_null("children");
    }
    uint64_t sub_shapes = 1 + (uint64_t)desc->skipped_ids;
    for (uint32_t i = 0; i < desc->child_count && sub_shapes <= UINT32_MAX; i++) {
        SLC_TRY(result_at(slc_compound_validate_child(&desc->children[i]), i));
        sub_shapes +=
            (uint64_t)desc->children[i].skipped_ids + desc->children[i].shape->sub_shape_count;
    }
    if (sub_shapes > UINT32_MAX) {
        return result_error(SLC_ERROR_LIMIT, "children",
                            "holds more sub-shapes than 32-bit ids can number");
    }
    return result_ok();
}

static slc_quat unit_rotation(slc_quat rotation) {
    slc_quat q = quat_or_identity(rotation);
    float length = sqrtf(quat_length_squared(q));
    return (slc_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

static uint64_t hash_combine_child(uint64_t hash, const slc_compound_child *child) {
    const slc_shape *shape = child->shape;
    hash = hash_combine(hash_combine(hash, shape->type), shape->lineage);
    hash = hash_combine_vector(hash_combine_vector(hash, shape->half_size), child->position);
    return hash_combine_vector(hash, v3(child->rotation.x, child->rotation.y, child->rotation.z));
}

static void adopt_children(compound_shape *compound, const slc_compound_desc *desc) {
    slc_shape *base = &compound->base;
    compound->child_count = desc->child_count;
    compound->placements = (child_placement *)(compound->children + desc->child_count);
    compound->tree_order = (uint32_t *)(compound->placements + desc->child_count);
    compound->skipped_ids = desc->skipped_ids;
    base->depth = 1;
    base->lineage = SLC_SHAPE_COMPOUND;
    for (uint32_t i = 0; i < desc->child_count; i++) {
        const slc_compound_child *child = &desc->children[i];
        slc_shape_retain(child->shape);
        compound->children[i] = *child;
        compound->enabled_count += child_is_enabled(child);
        compound->part_count += 1 + shape_part_count(child->shape);
        base->sub_shape_count += child->skipped_ids;
        compound->placements[i] =
            (child_placement){unit_rotation(child->rotation), base->sub_shape_count};
        base->sub_shape_count += child->shape->sub_shape_count;
        base->depth = max_u32(base->depth, child->shape->depth + 1);
        base->lineage = hash_combine_child(base->lineage, child);
    }
    base->sub_shape_count += desc->skipped_ids;
    compound->limits = slc_compound_scale_limits(compound);
}

/* Also sets the compound's bounds, which are its origin if it has nothing to hold. */
static bool build_child_tree(compound_shape *compound) {
    slc_heap *heap = &compound->base.heap;
    const uint32_t count = compound->enabled_count;
    if (count == 0) {
        return true;
    }
    static_item *items = slc_heap_allocate(heap, count * sizeof *items);
    if (!items) {
        return false;
    }
    const slc_position zero = {0};
    aabb all = bounds_empty();
    for (uint32_t i = 0, made = 0; i < compound->child_count; i++) {
        const slc_compound_child *child = &compound->children[i];
        if (child_is_enabled(child)) {
            slc_pose pose = {position_add(zero, child->position), compound->placements[i].rotation};
            aabb bounds = bounds_seen_from(slc_shape_bounds_at(child->shape, &pose), zero);
            all = bounds_union(all, bounds);
            items[made++] = (static_item){bounds_pad_for_rounding(bounds), i};
        }
    }
    slc_shape_set_bounds(&compound->base, all);
    bool built = static_tree_build(&compound->tree, heap, items, count);
    for (uint32_t i = 0; i < count; i++) {
        compound->tree_order[i] = items[i].id;
    }
    slc_heap_release(heap, items, count * sizeof *items);
    return built;
}

static slc_result create_compound(const slc_compound_desc *desc, slc_shape **shape) {
    SLC_TRY(validate_compound(desc));
    size_t child_size = sizeof(slc_compound_child) + sizeof(child_placement) + sizeof(uint32_t);
    if ((uint64_t)desc->child_count * child_size > PTRDIFF_MAX) {
        return result_out_of_memory();
    }
    shape_blueprint blueprint = {.type = SLC_SHAPE_COMPOUND,
                                 .operations = &slc_compound_operations,
                                 .size = sizeof(compound_shape) + desc->child_count * child_size,
                                 .allocator = &desc->allocator};
    slc_shape *made;
    SLC_TRY(slc_shape_allocate(&blueprint, &made));
    compound_shape *compound = (compound_shape *)made;
    adopt_children(compound, desc);
    if (!build_child_tree(compound)) {
        slc_shape_release(made);
        return result_out_of_memory();
    }
    *shape = made;
    return result_ok();
}

slc_result slc_shape_create_compound(const slc_compound_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    RETURN_IN_STANDARD_MODE(create_compound(desc, shape));
}
