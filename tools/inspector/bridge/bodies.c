/* Describes bodies: their settings, their contacts, their neighbours, and why two do not touch. */
#include "session.h"

#include <math.h>

#define MOST_LISTED 100u

/* How far beyond its bounds a body's neighbours are sought, as a share of its size. */
#define NEIGHBOURHOOD 0.1f

/* A small number is an index. Anything else is taken for a group and a mask, and goes by the lowest
 * bit of its group, so that bodies of one kind look alike whatever their masks. */
uint32_t layer_colour(slc_layer layer) {
    if (layer < SLC_MAX_TABLE_LAYERS) {
        return (uint32_t)layer;
    }
    uint32_t bit = 0;
    while (bit < 31 && !(slc_layer_unpack(layer).group >> bit & 1)) {
        bit++;
    }
    return bit;
}

void reply_body_label(const char *key, slc_body body) {
    slc_body_desc desc;
    reply_open_record(key);
    reply_bigint("id", body.id);
    if (!slc_failed(slc_body_get(session_world(), body, &desc))) {
        reply_bigint("layer", desc.layer);
        reply_bigint("userData", desc.user_data);
    }
    reply_close();
}

void inspect_find(uint64_t slot_or_user_data) {
    const slc_body *bodies = session_bodies();
    uint32_t found = 0;
    reply_open_list("bodies");
    for (uint32_t i = 0; i < array_count(bodies); i++) {
        slc_body_desc desc;
        must(slc_body_get(session_world(), bodies[i], &desc));
        if (desc.slot == slot_or_user_data ||
            (desc.user_data == slot_or_user_data && found++ < MOST_LISTED)) {
            reply_body_label(NULL, bodies[i]);
        }
    }
    reply_close();
}

/* ---- Shapes ---- */

static void reply_sizes(float radius, float half_height, float rounding) {
    reply_number("radius", radius);
    reply_number("halfHeight", half_height);
    reply_number("rounding", rounding);
}

static void reply_dimensions(const slc_shape_info *info) {
    switch (info->type) {
    case SLC_SHAPE_SPHERE:
        reply_number("radius", info->sphere.radius);
        break;
    case SLC_SHAPE_CAPSULE:
        reply_sizes(info->capsule.radius, info->capsule.half_height, 0);
        break;
    case SLC_SHAPE_CYLINDER:
        reply_sizes(info->cylinder.radius, info->cylinder.half_height, info->cylinder.rounding);
        break;
    case SLC_SHAPE_CONE:
        reply_sizes(info->cone.radius, info->cone.half_height, info->cone.rounding);
        break;
    case SLC_SHAPE_TAPERED_CYLINDER:
        reply_sizes(info->tapered_cylinder.bottom_radius, info->tapered_cylinder.half_height,
                    info->tapered_cylinder.rounding);
        reply_number("topRadius", info->tapered_cylinder.top_radius);
        break;
    case SLC_SHAPE_TAPERED_CAPSULE:
        reply_sizes(info->tapered_capsule.bottom_radius, info->tapered_capsule.half_height, 0);
        reply_number("topRadius", info->tapered_capsule.top_radius);
        break;
    case SLC_SHAPE_BOX:
        reply_vector("halfSize", info->box.half_size);
        reply_number("rounding", info->box.rounding);
        break;
    case SLC_SHAPE_HULL:
        reply_number("corners", info->hull.point_count);
        reply_number("rounding", info->hull.rounding);
        break;
    case SLC_SHAPE_PLANE:
        reply_vector("normal", info->plane.normal);
        reply_number("offset", info->plane.offset);
        break;
    case SLC_SHAPE_MESH:
        reply_number("triangles", info->mesh.triangle_count);
        reply_flag("twoSided", info->mesh.two_sided);
        break;
    case SLC_SHAPE_HEIGHT_FIELD:
        reply_words("samples",
                    (const uint32_t[]){info->height_field.count_x, info->height_field.count_z}, 2);
        break;
    case SLC_SHAPE_COMPOUND:
        reply_number("children", info->compound.child_count);
        break;
    case SLC_SHAPE_SCALED:
        reply_vector("scale", info->scaled.scale);
        reply_shape("source", info->scaled.shape);
        break;
    case SLC_SHAPE_CUSTOM:
        break;
    }
}

void reply_shape(const char *key, const slc_shape *shape) {
    slc_shape_info info;
    if (shape) {
        must(slc_shape_get_info(shape, &info));
        reply_open_record(key);
        reply_number("type", info.type);
        reply_dimensions(&info);
        reply_close();
    }
}

/* ---- One body ---- */

static void reply_settings(const slc_body_desc *desc) {
    reply_shape("shape", desc->shape);
    reply_vector("position", desc->position);
    reply_open_list("rotation");
    reply_number(NULL, desc->rotation.x);
    reply_number(NULL, desc->rotation.y);
    reply_number(NULL, desc->rotation.z);
    reply_number(NULL, desc->rotation.w);
    reply_close();
    reply_bounds("bounds", desc->bounds);
    reply_number("motion", desc->motion);
    reply_number("flags", desc->flags);
    reply_words("group", (const uint32_t[]){desc->group.id, desc->group.subgroup}, 2);
    reply_words("solverBits", (const uint32_t[]){desc->solver_bits.group, desc->solver_bits.mask},
                2);
    reply_words("words", desc->words.word, 4);
    reply_number("friction", desc->surface.friction);
    reply_number("restitution", desc->surface.restitution);
    reply_number("frictionCombine", desc->surface.friction_combine);
    reply_number("restitutionCombine", desc->surface.restitution_combine);
    reply_number("margin", desc->margin);
    reply_number("dominance", desc->dominance);
}

static void reply_contact(const slc_contact *contact, slc_body own) {
    uint32_t points = 0;
    float least = INFINITY;
    for (uint32_t m = 0; m < contact->manifold_count; m++) {
        for (uint32_t i = 0; i < contact->manifolds[m].point_count; i++, points++) {
            least = fminf(least, contact->manifolds[m].points[i].distance);
        }
    }
    reply_open_record(NULL);
    reply_body_label("other", contact->a.id == own.id ? contact->b : contact->a);
    reply_flag("blocks", contact->flags & SLC_CONTACT_BLOCKS);
    reply_number("points", points);
    reply_number("distance", least);
    reply_close();
}

static void reply_contacts(slc_body body) {
    const slc_contact *contacts[MOST_LISTED];
    uint32_t count;
    must(slc_body_get_contacts(session_world(), body, contacts, MOST_LISTED, &count));
    reply_number("contactCount", count);
    reply_open_list("contacts");
    for (uint32_t i = 0; i < count && i < MOST_LISTED; i++) {
        reply_contact(contacts[i], body);
    }
    reply_close();
}

/* The bodies that a user would most likely ask about: close by, and yet without a contact. */
static void reply_neighbours(slc_body body, slc_bounds box) {
    const slc_coordinate room =
        NEIGHBOURHOOD * (box.max.x - box.min.x + box.max.y - box.min.y + box.max.z - box.min.z) / 3;
    const slc_bounds around = {{box.min.x - room, box.min.y - room, box.min.z - room},
                               {box.max.x + room, box.max.y + room, box.max.z + room}};
    slc_body near[MOST_LISTED];
    slc_query_result result = {.bodies = near, .capacity = MOST_LISTED};
    slc_query query = {.kind = SLC_QUERY_BOUNDS_BOX, .bounds = around};
    if (slc_failed(slc_world_query(session_world(), &query, &result))) {
        query.bounds = box; /* it reaches the limit of the coordinates */
        must(slc_world_query(session_world(), &query, &result));
    }
    reply_open_list("neighbours");
    for (uint32_t i = 0; i < result.count; i++) {
        const slc_contact *contact;
        slc_explanation why;
        if (near[i].id == body.id) {
            continue;
        }
        must(slc_world_find_contact(session_world(), body, near[i], &contact));
        if (!contact) {
            must(slc_world_explain_pair(session_world(), body, near[i], &why));
            reply_open_record(NULL);
            reply_body_label("body", near[i]);
            reply_explanation("why", &why);
            reply_close();
        }
    }
    reply_close();
}

void inspect_body(uint64_t body) {
    const slc_body handle = {body};
    slc_body_desc desc;
    reply_body_label("label", handle);
    if (!slc_failed(slc_body_get(session_world(), handle, &desc))) {
        reply_open_record("present");
        reply_settings(&desc);
        reply_contacts(handle);
        reply_neighbours(handle, desc.bounds);
        reply_close();
    }
}

/* ---- Two bodies ---- */

/* As seen from the body that the page calls A. */
static void reply_manifold(const slc_manifold *manifold, bool is_flipped) {
    const double sign = is_flipped ? -1 : 1;
    const uint32_t sub_shapes[] = {manifold->sub_shape_a, manifold->sub_shape_b,
                                   manifold->sub_shape_a};
    reply_open_record(NULL);
    reply_xyz("normal", sign * manifold->normal.x, sign * manifold->normal.y,
              sign * manifold->normal.z);
    reply_words("subShapes", &sub_shapes[is_flipped], 2);
    reply_open_list("points");
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_contact_point *point = &manifold->points[i];
        const slc_position position = is_flipped ? point->on_b : point->on_a;
        reply_open_record(NULL);
        reply_vector("position", position);
        reply_number("distance", point->distance);
        if (point->triangle != SLC_NO_INDEX) {
            reply_number("triangle", point->triangle);
        }
        reply_close();
    }
    reply_close();
    reply_close();
}

void inspect_pair(uint64_t a, uint64_t b) {
    slc_explanation why;
    const slc_contact *contact;
    if (slc_failed(slc_world_explain_pair(session_world(), (slc_body){a}, (slc_body){b}, &why))) {
        return;
    }
    must(slc_world_find_contact(session_world(), (slc_body){a}, (slc_body){b}, &contact));
    reply_explanation("why", &why);
    reply_open_list("manifolds");
    for (uint32_t i = 0; contact && i < contact->manifold_count && i < MOST_LISTED; i++) {
        reply_manifold(&contact->manifolds[i], contact->a.id != a);
    }
    reply_close();
}
