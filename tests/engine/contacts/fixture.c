#include "fixture.h"

#include <stdlib.h>

static slc_shape *make_surface(slc_shape_type type, uint32_t cells, float spacing, float height) {
    uint32_t side = cells + 1;
    float *heights = calloc(side * side, sizeof *heights);
    slc_vec3 *vertices = calloc(side * side, sizeof *vertices);
    uint32_t(*triangles)[6] = calloc(cells * cells, sizeof *triangles);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t x = i % side, z = i / side;
        heights[i] = height;
        vertices[i] = v3((float)x * spacing, height, (float)z * spacing);
        if (x < cells && z < cells) {
            uint32_t corners[6] = {i, i + side, i + side + 1, i, i + side + 1, i + 1};
            memcpy(triangles[z * cells + x], corners, sizeof corners);
        }
    }
    slc_mesh_desc mesh = {.vertices = vertices,
                          .vertex_count = side * side,
                          .triangles = triangles,
                          .triangle_count = 2 * cells * cells};
    slc_height_field_desc field = {.heights = heights,
                                   .count_x = side,
                                   .count_z = side,
                                   .spacing_x = spacing,
                                   .spacing_z = spacing};
    slc_shape *shape;
    assert_ok(type == SLC_SHAPE_MESH ? slc_shape_create_mesh(&mesh, &shape)
                                     : slc_shape_create_height_field(&field, &shape));
    free(heights);
    free(vertices);
    free(triangles);
    return shape;
}

slc_shape *make_ground(slc_shape_type type, uint32_t cells, float spacing) {
    return make_surface(type, cells, spacing, 0);
}

slc_shape *make_shape(slc_shape_type type) {
    static const slc_vec3 frustum[] = {
        {-0.5f, -0.5f, -0.5f}, {0.5f, -0.5f, -0.5f}, {0.5f, -0.5f, 0.5f}, {-0.5f, -0.5f, 0.5f},
        {-0.3f, 0.5f, -0.3f},  {0.3f, 0.5f, -0.3f},  {0.3f, 0.5f, 0.3f},  {-0.3f, 0.5f, 0.3f}};
    slc_shape *shape = NULL;
    switch (type) {
    case SLC_SHAPE_SPHERE:
        return new_sphere(0.5f);
    case SLC_SHAPE_BOX:
        return new_box(0.5f, 0.5f, 0.5f);
    case SLC_SHAPE_CAPSULE:
        assert_ok(slc_shape_create_capsule(&(slc_capsule_desc){.radius = 0.3f, .half_height = 0.2f},
                                           &shape));
        return shape;
    case SLC_SHAPE_HULL:
        assert_ok(
            slc_shape_create_hull(&(slc_hull_desc){.points = frustum, .point_count = 8}, &shape));
        return shape;
    case SLC_SHAPE_PLANE:
        assert_ok(slc_shape_create_plane(&(slc_plane_desc){.offset = 0.5f}, &shape));
        return shape;
    case SLC_SHAPE_COMPOUND:
        return new_compound(
            (slc_compound_child[]){{.shape = new_box(0.3f, 0.25f, 0.3f), .position.y = 0.25f},
                                   {.shape = new_sphere(0.25f), .position.y = -0.25f}},
            2);
    default:
        return make_surface(type, 8, 1, 0.5f);
    }
}

slc_world *make_world(float margin) {
    slc_world *world;
    assert_ok(slc_world_create(&(slc_world_desc){.margin = margin}, &world));
    return world;
}

slc_body add(slc_world *world, slc_body_desc desc) {
    slc_body body;
    assert_ok(slc_body_add(world, &desc, &body));
    slc_shape_release(desc.shape);
    return body;
}

void move(slc_world *world, slc_body body, slc_coordinate x, slc_coordinate y, slc_coordinate z) {
    slc_pose_batch batch = {.bodies = &body, .count = 1, .positions = &(slc_position){x, y, z}};
    assert_ok(slc_bodies_stage_poses(world, &batch));
}

const slc_contact *contact_of(const slc_world *world, slc_body a, slc_body b) {
    const slc_contact *contact;
    assert_ok(slc_world_find_contact(world, a, b, &contact));
    return contact;
}

const slc_manifold *only_manifold(const slc_world *world) {
    slc_contact_list contacts = slc_world_get_contacts(world);
    cr_assert(contacts.count == 1, "%u contacts", contacts.count);
    cr_assert(contacts.items->manifold_count == 1, "%u manifolds", contacts.items->manifold_count);
    return contacts.items->manifolds;
}

slc_end_reason first_end_reason(const slc_world *world) {
    slc_events events = slc_world_get_contact_events(world);
    cr_assert(events.ended_count > 0);
    return events.ended[0].reason;
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)bytes + i, sizeof word);
        hash = (hash ^ word ^ hash >> 29) * 0x100000001B3u;
    }
    return hash;
}

uint64_t hash_contacts(const slc_world *world) {
    uint64_t hash = 1;
    slc_contact_list contacts = slc_world_get_contacts(world);
    for (uint32_t i = 0; i < contacts.count; i++) {
        slc_contact contact = contacts.items[i];
        for (uint32_t m = 0; m < contact.manifold_count; m++) {
            slc_manifold manifold = contact.manifolds[m];
            hash =
                hash_bytes(hash, manifold.points, manifold.point_count * sizeof *manifold.points);
            manifold.points = NULL;
            hash = hash_bytes(hash, &manifold, sizeof manifold);
        }
        contact.manifolds = NULL;
        hash = hash_bytes(hash, &contact, offsetof(slc_contact, flags) + sizeof contact.flags);
    }
    slc_events events = slc_world_get_contact_events(world);
    for (uint32_t i = 0; i < events.ended_count; i++) {
        hash = hash_bytes(hash, &events.ended[i], offsetof(slc_end_event, reason) + 4);
    }
    return hash_bytes(hash, events.began, events.began_count * sizeof *events.began);
}
