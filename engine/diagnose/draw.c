/* Turns one view of a world into lines. */
#include "base/platform/float_mode.h"
#include "base/platform/simd.h"
#include "base/validate.h"
#include "engine/engine.h"
#include "geometry/core/geometry.h"

#include <sluice/contact.h>
#include <sluice/draw.h>

#define ALL_PARTS (SLC_DRAW_BOUNDS | SLC_DRAW_SHAPES | SLC_DRAW_NODES | SLC_DRAW_CONTACTS)

typedef struct painter {
    slc_draw_desc desc; /* with its defaults filled in */
    slc_view view;
    slc_line line; /* labelled for what is being drawn */
} painter;

static void draw_line(slc_position from, slc_position to, void *context) {
    painter *paint = context;
    paint->line.from = from;
    paint->line.to = to;
    paint->desc.line(&paint->line, paint->desc.context);
}

static slc_position corner(slc_bounds box, uint32_t bits) {
    return (slc_position){bits & 1 ? box.max.x : box.min.x, bits & 2 ? box.max.y : box.min.y,
                          bits & 4 ? box.max.z : box.min.z};
}

static void draw_box(painter *paint, slc_bounds box) {
    for (uint32_t from = 0; from < 8; from++) {
        for (uint32_t axis_bit = 1; axis_bit < 8; axis_bit *= 2) {
            if (!(from & axis_bit)) {
                draw_line(corner(box, from), corner(box, from | axis_bit), paint);
            }
        }
    }
}

static bool is_in_region(const painter *paint, slc_bounds box) {
    return !paint->desc.region || world_bounds_overlap(*paint->desc.region, box);
}

static bool is_shown(const painter *paint, slc_body_ref ref) {
    return !(ref_flags(&paint->view, ref) & SLC_BODY_DISABLED) &&
           paint->desc.trees >> ref_tree(&paint->view, ref) & 1;
}

/* The body must not be disabled. */
static void label(painter *paint, uint32_t part, slc_body_ref ref) {
    paint->line = (slc_line){.part = part,
                             .body = ref_handle(&paint->view, ref),
                             .layer = ref_layer(&paint->view, ref),
                             .tree = ref_tree(&paint->view, ref)};
}

static void draw_body(painter *paint, slc_body_ref ref) {
    slc_bounds box = slc_view_get_bounds(&paint->view, ref);
    if (!is_in_region(paint, box)) {
        return;
    }
    if (paint->desc.parts & SLC_DRAW_BOUNDS) {
        label(paint, SLC_DRAW_BOUNDS, ref);
        draw_box(paint, box);
    }
    if (paint->desc.parts & SLC_DRAW_SHAPES) {
        label(paint, SLC_DRAW_SHAPES, ref);
        const slc_shape *shape = ref_shape(&paint->view, ref);
        if (shape) {
            slc_posed_shape posed = {.shape = shape, .pose = *ref_pose(&paint->view, ref)};
            slc_shape_outline(&posed, draw_line, paint);
        } else {
            draw_box(paint, box);
        }
    }
}

static void draw_bodies(painter *paint) {
    for (uint32_t slot = 1; slot < view_slot_count(&paint->view); slot++) {
        slc_body_ref ref = view_ref(&paint->view, slot);
        if (ref_generation(&paint->view, ref) && is_shown(paint, ref)) {
            draw_body(paint, ref);
        }
    }
}

/* Single moves may be widening the node meanwhile. */
static slc_bounds shared_node_bounds(const slc_node *node) {
    slc_node copy;
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4_store(copy.min[axis], f4_load_shared(node->min[axis]));
        f4_store(copy.max[axis], f4_load_shared(node->max[axis]));
    }
    return bounds_widened(node_bounds(&copy));
}

static void draw_subtree(painter *paint, const slc_tree *tree, uint32_t depth, uint32_t index) {
    uint32_t level = tree->height - 1 - depth;
    const slc_node *node = &tree_nodes(tree, level)[index];
    slc_bounds box = shared_node_bounds(node);
    const slc_bounds *region = paint->desc.region;
    if (box.min.x > box.max.x ||
        (region && !bounds_overlap(bounds_rounded(*region), bounds_rounded(box)))) {
        return;
    }
    if (paint->desc.depths >> depth & 1) {
        paint->line.depth = depth;
        draw_box(paint, box);
    }
    if (level == 0 || paint->desc.depths >> (depth + 1) == 0) {
        return;
    }
    for (uint32_t lane = 0; lane < 4; lane++) {
        if (node->child[lane]) {
            draw_subtree(paint, tree, depth + 1, node->child[lane]);
        }
    }
}

static void draw_trees(painter *paint) {
    const world_version *version = paint->view.version;
    for (uint32_t left = version->filled_trees & paint->desc.trees; left; left &= left - 1) {
        uint32_t index = lowest_bit(left);
        paint->line = (slc_line){.part = SLC_DRAW_NODES, .tree = index};
        draw_subtree(paint, version->trees[index], 0, version->trees[index]->root);
    }
}

static void draw_manifold(painter *paint, const slc_manifold *manifold) {
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        slc_position point = manifold->points[i].on_a;
        if (is_in_region(paint, (slc_bounds){point, point})) {
            draw_line(point, position_along(point, manifold->normal, paint->desc.normal_length),
                      paint);
        }
    }
}

/* Contacts are as old as the last step, so their bodies may have gone since. */
static bool find_enabled(const painter *paint, slc_body body, slc_body_ref *ref) {
    return !slc_failed(slc_view_find(&paint->view, body, "body", ref)) &&
           !(ref_flags(&paint->view, *ref) & SLC_BODY_DISABLED);
}

static void draw_contacts(painter *paint, slc_contact_list contacts) {
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        slc_body_ref a, b;
        if (!find_enabled(paint, contact->a, &a) || !find_enabled(paint, contact->b, &b) ||
            !(is_shown(paint, a) || is_shown(paint, b))) {
            continue;
        }
        label(paint, SLC_DRAW_CONTACTS, a);
        for (uint32_t m = 0; m < contact->manifold_count; m++) {
            draw_manifold(paint, &contact->manifolds[m]);
        }
    }
}

static slc_result validate(const slc_draw_desc *desc) {
    if (!desc->line) {
        return result_null("line");
    }
    if (desc->parts & ~(uint32_t)ALL_PARTS) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "parts", "has an unknown bit");
    }
    if (desc->region) {
        SLC_TRY(slc_validate_bounds(desc->region, "region"));
    }
    return slc_validate_size(desc->normal_length, "normal_length");
}

static slc_result draw_world(const slc_world *world, const slc_draw_desc *desc) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(desc);
    SLC_TRY(validate(desc));
    painter paint = {.desc = *desc, .view = slc_view_open(&world->engine->store)};
    paint.desc.parts = desc->parts ? desc->parts : SLC_DRAW_SHAPES;
    paint.desc.trees = desc->trees ? desc->trees : UINT32_MAX;
    paint.desc.depths = desc->depths ? desc->depths : UINT32_MAX;
    paint.desc.normal_length = desc->normal_length > 0 ? desc->normal_length : 0.25f;

    if (paint.desc.parts & (SLC_DRAW_BOUNDS | SLC_DRAW_SHAPES)) {
        draw_bodies(&paint);
    }
    if (paint.desc.parts & SLC_DRAW_NODES) {
        draw_trees(&paint);
    }
    if (paint.desc.parts & SLC_DRAW_CONTACTS) {
        draw_contacts(&paint, slc_world_get_contacts(world));
    }
    slc_view_close(&paint.view);
    return result_ok();
}

slc_result slc_world_draw(const slc_world *world, const slc_draw_desc *desc) {
    RETURN_IN_STANDARD_MODE(draw_world(world, desc));
}
