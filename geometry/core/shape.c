/* The life of a shape, and what can be asked of one whatever its type. */
#include "geometry/core/shape.h"

#include "base/validate.h"
#include "geometry/core/linear_map.h"

/* A shape's block holds the heap that it came from. */
static void own_block(slc_shape *shape, const slc_heap *heap) {
    shape->heap.allocator = heap->allocator;
    atomic_init(&shape->heap.bytes, heap_bytes(heap));
    atomic_init(&shape->references, 1);
}

slc_result slc_shape_allocate(const shape_blueprint *blueprint, slc_shape **shape) {
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, blueprint->allocator));
    slc_shape *made = slc_heap_allocate_zeroed(&heap, blueprint->size);
    if (!made) {
        return result_out_of_memory();
    }
    made->operations = blueprint->operations;
    made->type = blueprint->type;
    made->family = (uint8_t)slc_shape_traits[made->type].family;
    made->core = (uint8_t)slc_shape_traits[made->type].core;
    made->material = blueprint->material;
    made->sub_shape_count = 1;
    made->has_own_bounds = blueprint->operations->bounds != NULL;
    made->block_size = blueprint->size;
    own_block(made, &heap);
    *shape = made;
    return result_ok();
}

slc_result slc_shape_move_to_heap(const slc_shape *made, const slc_allocator *allocator,
                                  slc_shape **shape) {
    slc_heap heap;
    SLC_TRY(slc_heap_init(&heap, allocator));
    slc_shape *block = slc_heap_allocate(&heap, made->block_size);
    if (!block) {
        return result_out_of_memory();
    }
    *shape = memcpy(block, made, made->block_size);
    own_block(block, &heap);
    return result_ok();
}

void slc_shape_set_bounds(slc_shape *shape, aabb local_bounds) {
    shape->local_bounds = local_bounds;
    shape->centre = bounds_centre(local_bounds);
    shape->half_size =
        v3_max(v3_sub(local_bounds.max, shape->centre), v3_sub(shape->centre, local_bounds.min));
    shape->reach = v3_length(shape->half_size);
}

void slc_shape_set_rounded_box(slc_shape *shape, slc_vec3 half_size, float radius) {
    shape->local_bounds = bounds_inflate(bounds_around(v3_splat(0), half_size), radius);
    shape->half_size = half_size;
    shape->radius = radius;
    shape->reach = v3_length(half_size) + radius;
}

void slc_shape_add_radius(slc_shape *shape, float radius) {
    shape->local_bounds = bounds_inflate(shape->local_bounds, radius);
    shape->radius = radius;
    shape->reach += radius;
}

slc_result slc_shape_validate_extent(float extent, const char *name) {
    SLC_TRY(slc_validate_size(extent, name));
    return extent > 0 ? result_ok() : result_error(SLC_ERROR_INVALID_ARGUMENT, name, "is zero");
}

void slc_shape_retain(slc_shape *shape) {
    if (shape) {
        refcount_retain(&shape->references);
    }
}

void slc_shape_release(slc_shape *shape) {
    if (!shape || !refcount_release(&shape->references)) {
        return;
    }
    if (shape->source) {
        slc_shape_release(shape->source);
    } else if (shape->operations->destroy) {
        shape->operations->destroy(shape);
    }
    slc_heap_release(&shape->heap, shape, shape->block_size);
}

slc_shape_type slc_shape_type_of(const slc_shape *shape) {
    return shape->type;
}

uint32_t slc_shape_material(const slc_shape *shape) {
    return shape->material;
}

static slc_result get_info(const slc_shape *shape, slc_shape_info *info) {
    SLC_REQUIRE(shape);
    SLC_REQUIRE(info);
    *info =
        (slc_shape_info){.type = shape->type,
                         .local_bounds = bounds_in_world(shape->local_bounds, (slc_position){0}),
                         .sub_shape_count = shape->sub_shape_count};
    if (shape->source) {
        info->scaled = (slc_scaled_desc){shape->source, shape->scale, shape->heap.allocator};
        return result_ok();
    }
    return shape->operations->describe(shape, info);
}

slc_result slc_shape_get_info(const slc_shape *shape, slc_shape_info *info) {
    RETURN_IN_STANDARD_MODE(get_info(shape, info));
}

aabb slc_shape_rotated_bounds(const slc_shape *shape, const transform *frame) {
    slc_vec3 reach = basis_reach(&frame->rotation, shape->half_size);
    return bounds_around(transform_to_outer(frame, shape->centre),
                         v3_add(reach, v3_splat(shape->radius)));
}

static slc_bounds unclamped_bounds(const slc_shape *shape, const slc_pose *pose) {
    if (shape->has_own_bounds) {
        return shape->operations->bounds(shape, pose);
    }
    if (shape_is_sphere(shape) || pose_is_unrotated(pose)) {
        /* The same as its local bounds, but from the first cache line. */
        const aabb rounded =
            bounds_inflate(bounds_around(v3_splat(0), shape->half_size), shape->radius);
        return bounds_in_world(shape_is_rounded_box(shape) ? rounded : shape->local_bounds,
                               pose->position);
    }
    transform frame = transform_of_rotation(pose->rotation);
    return bounds_in_world(slc_shape_rotated_bounds(shape, &frame), pose->position);
}

slc_bounds slc_shape_bounds_at(const slc_shape *shape, const slc_pose *pose) {
    return bounds_within_limit(unclamped_bounds(shape, pose));
}

static slc_result get_bounds(const slc_shape *shape, const slc_pose *pose, slc_bounds *bounds) {
    SLC_REQUIRE(shape);
    SLC_REQUIRE(pose);
    SLC_REQUIRE(bounds);
    SLC_TRY(slc_validate_pose(pose));
    *bounds = slc_shape_bounds_at(shape, pose);
    return result_ok();
}

slc_result slc_shape_get_bounds(const slc_shape *shape, const slc_pose *pose, slc_bounds *bounds) {
    RETURN_IN_STANDARD_MODE(get_bounds(shape, pose, bounds));
}

void slc_shape_draw(const slc_shape *shape, const outline_pen *pen) {
    outline_pen scaled_pen = *pen;
    if (shape->source) {
        const basis scale = basis_from_scale(shape->scale);
        scaled_pen.frame.rotation = basis_multiply(&pen->frame.rotation, &scale);
    }
    shape_unscaled(shape)->operations->outline(shape_unscaled(shape), &scaled_pen);
}

void slc_shape_outline(const slc_posed_shape *shape, slc_outline_fn *line, void *context) {
    outline_pen pen = {transform_of_rotation(shape->pose.rotation), shape->pose.position, line,
                       context};
    slc_shape_draw(shape->shape, &pen);
}
