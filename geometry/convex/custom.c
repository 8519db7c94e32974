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
        if (face->count > 2) {
            face_reverse(face);
        }
    }
    for (uint32_t i = 0; i < face->count; i++) {
        face->vertex_ids[i] = i;
    }
}

static slc_result describe(const slc_shape *shape, slc_shape_info *info) {
    info->custom = *desc_of(shape);
    return result_ok();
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

static const shape_operations operations = {
    .describe = describe, .bounds = slc_convex_world_bounds, .outline = outline};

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

static slc_result create_custom(const slc_custom_shape_desc *desc, slc_shape **shape) {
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
    slc_shape_set_bounds(*shape, slc_convex_core_bounds(*shape, &unrotated));
    slc_shape_add_radius(*shape, desc->radius);
    return result_ok();
}

slc_result slc_shape_create_custom(const slc_custom_shape_desc *desc, slc_shape **shape) {
    RETURN_IN_STANDARD_MODE(create_custom(desc, shape));
}
