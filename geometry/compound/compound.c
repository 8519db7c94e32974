/* Creates compounds, and gives their bounds and outline. */
#include "geometry/compound/compound.h"

#include "base/platform/float_mode.h"
#include "base/validate.h"

/* Up to this many sub-shapes, world bounds are the union of the children's. */
#define TIGHT_BOUNDS_SUB_SHAPES 9u

#define KNOWN_FLAGS (SLC_CHILD_SENSOR | SLC_CHILD_SIMULATION_ONLY | SLC_CHILD_QUERY_ONLY)

static void destroy_compound(slc_shape *shape) {
    compound_shape *compound = (compound_shape *)shape;
    for (uint32_t i = 0; i < compound->child_count; i++) {
        slc_shape_release(compound->children[i].shape);
    }
    slc_static_tree_destroy(&compound->tree, &shape->heap);
}

static void describe_compound(const slc_shape *shape, slc_shape_info *info) {
    const compound_shape *compound = as_compound(shape);
    info->compound =
        (slc_compound_desc){compound->children, compound->child_count, shape->heap.allocator};
}

static slc_bounds union_of_children(const slc_shape *shape, const slc_pose *pose) {
    const compound_shape *compound = as_compound(shape);
    basis rotation = basis_from_quat(pose->rotation);
    slc_bounds bounds = world_bounds_empty();
    for (uint32_t i = 0; i < compound->child_count; i++) {
        slc_pose placed = compound_child_pose(compound, i, pose, &rotation);
        bounds =
            world_bounds_union(bounds, slc_shape_bounds_at(compound->children[i].shape, &placed));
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
    return shape->sub_shape_count <= TIGHT_BOUNDS_SUB_SHAPES ? union_of_children(shape, pose)
                                                             : around_local_bounds(shape, pose);
}

static void outline_compound(const slc_shape *shape, const outline_pen *pen) {
    const compound_shape *compound = as_compound(shape);
    for (uint32_t i = 0; i < compound->child_count; i++) {
        const slc_compound_child *child = &compound->children[i];
        transform inner = {basis_from_quat(child->rotation), child->position};
        outline_pen child_pen = *pen;
        child_pen.frame = transform_compose(&pen->frame, &inner);
        child->shape->operations->outline(child->shape, &child_pen);
    }
}

static const shape_operations compound_operations = {.destroy = destroy_compound,
                                                     .describe = describe_compound,
                                                     .bounds = compound_bounds,
                                                     .outline = outline_compound};

static slc_result validate_child(const slc_compound_child *child) {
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
    if (desc->child_count == 0) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "child_count", "is zero");
    }
    if (!desc->children) {
        return result_null("children");
    }
    uint64_t sub_shapes = 1;
    for (uint32_t i = 0; i < desc->child_count; i++) {
        SLC_TRY(result_at(validate_child(&desc->children[i]), i));
        sub_shapes += desc->children[i].shape->sub_shape_count;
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

static void adopt_children(compound_shape *compound, const slc_compound_desc *desc) {
    slc_shape *base = &compound->base;
    compound->child_count = desc->child_count;
    compound->placements = (child_placement *)(compound->children + desc->child_count);
    compound->tree_order = (uint32_t *)(compound->placements + desc->child_count);
    base->sub_shape_count = 1;
    for (uint32_t i = 0; i < desc->child_count; i++) {
        const slc_compound_child *child = &desc->children[i];
        slc_shape_retain(child->shape);
        compound->children[i] = *child;
        compound->placements[i] =
            (child_placement){unit_rotation(child->rotation), base->sub_shape_count};
        base->sub_shape_count += child->shape->sub_shape_count;
        base->depth = max_u32(base->depth, child->shape->depth + 1);
    }
    const slc_pose unmoved = {0};
    slc_shape_set_bounds(base,
                         bounds_seen_from(union_of_children(base, &unmoved), unmoved.position));
}

static bool build_child_tree(compound_shape *compound) {
    slc_heap *heap = &compound->base.heap;
    uint32_t count = compound->child_count;
    static_item *items = slc_heap_allocate(heap, count * sizeof *items);
    if (!items) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const slc_position zero = {0};
        slc_pose pose = {position_add(zero, compound->children[i].position),
                         compound->placements[i].rotation};
        aabb bounds =
            bounds_seen_from(slc_shape_bounds_at(compound->children[i].shape, &pose), zero);
        items[i] = (static_item){bounds_pad_for_rounding(bounds), i};
    }
    bool built = slc_static_tree_build(&compound->tree, heap, items, count, 1);
    for (uint32_t i = 0; i < count; i++) {
        compound->tree_order[i] = items[i].id;
    }
    slc_heap_release(heap, items, count * sizeof *items);
    return built;
}

static slc_result create_compound(const slc_compound_desc *desc, slc_shape **shape) {
    SLC_TRY(validate_compound(desc));
    size_t child_size = sizeof(slc_compound_child) + sizeof(child_placement) + sizeof(uint32_t);
    shape_blueprint blueprint = {.type = SLC_SHAPE_COMPOUND,
                                 .operations = &compound_operations,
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
    float_mode host = float_mode_enter();
    slc_result result = create_compound(desc, shape);
    float_mode_leave(host);
    return result;
}
