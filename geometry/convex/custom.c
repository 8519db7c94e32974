/* A convex shape that the host defines by its support function. Everything else follows from that,
 * through the algorithms that serve the built-in shapes. */
#include "geometry/convex/custom.h"

#include "base/platform/compiler.h"
#include "base/validate.h"
#include "geometry/primitives/round.h"

_Static_assert(SLC_MAX_FACE_VERTICES == CONVEX_FACE_CAPACITY, "a host's face is filled in place");

typedef struct custom_shape {
    slc_shape base;
    slc_custom_shape_desc desc; /* its data is the copy below */
    _Alignas(16) unsigned char data[];
} custom_shape;

static const slc_custom_shape_desc *desc_of(const slc_shape *shape) {
    return &((const custom_shape *)shape)->desc;
}

static slc_vec3 ask_support(const slc_custom_shape_desc *desc, slc_vec3 direction) {
    return desc->support(&(slc_shape_question){.direction = direction}, desc->data);
}

slc_vec3 slc_custom_support(const slc_shape *shape, slc_vec3 direction) {
    const slc_custom_shape_desc *desc = desc_of(shape);
    return ask_support(desc, unit_vector(direction));
}

void slc_custom_face(const slc_shape *shape, slc_vec3 direction, convex_face *face) {
    const slc_custom_shape_desc *desc = desc_of(shape);
    face->count =
        desc->face ? desc->face(&(slc_shape_question){direction, face->vertices}, desc->data) : 0;
    if (face->count == 0 || face->count > CONVEX_FACE_CAPACITY) {
        face->count = 1;
        face->vertices[0] = ask_support(desc, direction);
    }
    const slc_vec3 *vertices = face->vertices;
    d3 area = {0, 0, 0};
    for (uint32_t i = 2; i < face->count; i++) {
        area = d3_add(area, d3_cross(d3_between(vertices[0], vertices[i - 1]),
                                     d3_between(vertices[0], vertices[i])));
    }
    face->normal = d3_round(d3_unit(area));
    if (v3_dot(face->normal, direction) < 0) {
        face->normal = v3_negate(face->normal);
        for (uint32_t low = 0, high = face->count - 1; face->count > 2 && low < high;
             low++, high--) {
            slc_vec3 swapped = vertices[low];
            face->vertices[low] = vertices[high];
            face->vertices[high] = swapped;
        }
    }
    for (uint32_t i = 0; i < face->count; i++) {
        face->vertex_ids[i] = i;
    }
}

static void describe(const slc_shape *shape, slc_shape_info *info) {
    info->custom = *desc_of(shape);
}

static aabb core_bounds(const slc_custom_shape_desc *desc, const basis *rotation) {
    float low[3], high[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        slc_vec3 direction = basis_unrotate(rotation, along_axis(axis, 1));
        low[axis] = v3_dot(direction, ask_support(desc, v3_negate(direction)));
        high[axis] = v3_dot(direction, ask_support(desc, direction));
    }
    return (aabb){v3_from_array(low), v3_from_array(high)};
}

static slc_bounds bounds(const slc_shape *shape, const slc_pose *pose) {
    basis rotation = basis_from_quat(pose->rotation);
    return bounds_in_world(bounds_inflate(core_bounds(desc_of(shape), &rotation), shape->radius),
                           pose->position);
}

static convex point_at(slc_vec3 point) {
    static const slc_shape no_extent = {.type = SLC_SHAPE_SPHERE, .family = FAMILY_CONVEX};
    transform frame = {transform_identity().rotation, point};
    return convex_from_shape(&no_extent, &frame);
}

static convex unmoved(const slc_shape *shape) {
    transform frame = transform_identity();
    return convex_from_shape(shape, &frame);
}

static bool contains(const slc_shape *shape, slc_vec3 point) {
    convex body = unmoved(shape), probe = point_at(point);
    return slc_convex_overlap(&probe, &body);
}

static bool cast_ray(const slc_shape *shape, slc_vec3 origin, const slc_cast_path *path,
                     slc_cast_hit *hit) {
    convex body = unmoved(shape), tip = point_at(origin);
    slc_cast_path bare = {.direction = path->direction, .length = path->length};
    return slc_convex_sweep(&body, &tip, &bare, hit);
}

/* The silhouettes seen along the three axes, each traced from either side so that rims show. */
static void outline(const slc_shape *shape, const outline_pen *pen) {
    for (uint32_t ring = 0; ring < 6; ring++) {
        uint32_t axis = ring / 2;
        float turn[2] = {1, 0};
        slc_vec3 last = v3_splat(0);
        for (uint32_t step = 0; step <= ARC_STEPS_PER_TURN; step++) {
            slc_vec3 around =
                v3_add(along_axis((axis + 1) % 3, turn[0]), along_axis((axis + 2) % 3, turn[1]));
            slc_vec3 direction =
                unit_vector(v3_add(around, along_axis(axis, ring & 1 ? -0.01f : 0.01f)));
            slc_vec3 next =
                v3_add_scaled(slc_custom_support(shape, direction), direction, shape->radius);
            if (step > 0 && !v3_is_zero(v3_sub(next, last))) {
                pen_line(pen, last, next);
            }
            last = next;
            arc_advance(turn);
        }
    }
}

static const shape_operations operations = {.describe = describe,
                                            .bounds = bounds,
                                            .cast_ray = cast_ray,
                                            .contains = contains,
                                            .outline = outline};

/* Tries the directions to the 26 neighbours of a cell. None of the answers may be farther along a
 * direction than the answer for it. */
static slc_result check_support(const slc_custom_shape_desc *desc) {
    slc_vec3 directions[27], points[27];
    float size = 0;
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        directions[i] = unit_vector(v3((float)x, (float)y, (float)z));
        points[i] = ask_support(desc, directions[i]);
        SLC_TRY(slc_validate_vector(points[i], "support"));
        size = max_f(size, v3_largest(v3_abs(points[i])));
    }
    for (uint32_t i = 0; i < 27 * 27; i++) {
        if (v3_dot(v3_sub(points[i % 27], points[i / 27]), directions[i / 27]) > 1e-3f * size) {
            return result_error(SLC_ERROR_INVALID_ARGUMENT, "support",
                                "does not return the farthest point along a direction");
        }
    }
    return result_ok();
}

slc_result slc_shape_create_custom(const slc_custom_shape_desc *desc, slc_shape **shape) {
    SLC_REQUIRE(desc);
    SLC_REQUIRE(shape);
    if (!desc->support) {
        return result_null("support");
    }
    if (!desc->data && desc->data_size > 0) {
        return result_null("data");
    }
    if (desc->data_size > SIZE_MAX / 2) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "data_size", "is larger than any object");
    }
    SLC_TRY(slc_validate_size(desc->radius, "radius"));
    SLC_TRY(check_support(desc));
    shape_blueprint blueprint = {SLC_SHAPE_CUSTOM, &operations,
                                 sizeof(custom_shape) + desc->data_size, desc->material,
                                 &desc->allocator};
    SLC_TRY(slc_shape_allocate(&blueprint, shape));
    custom_shape *custom = (custom_shape *)*shape;
    custom->desc = *desc;
    custom->desc.allocator = (slc_allocator){0};
    if (desc->data_size > 0) {
        custom->desc.data = memcpy(custom->data, desc->data, desc->data_size);
    }
    basis unrotated = transform_identity().rotation;
    slc_shape_set_bounds(*shape, core_bounds(&custom->desc, &unrotated));
    custom->base.radius = desc->radius;
    custom->base.reach += desc->radius;
    custom->base.local_bounds = bounds_inflate(custom->base.local_bounds, desc->radius);
    return result_ok();
}
