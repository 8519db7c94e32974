/* A cylinder, as a shape of the host's own. Two callbacks give it contacts and every query. */
#include "example.h"

typedef struct cylinder {
    float radius, half_height;
} cylinder;

static slc_vec3 rim_point(const cylinder *own, slc_vec3 direction) {
    float across = sqrtf(direction.x * direction.x + direction.z * direction.z);
    float scale = across > 1e-6f ? own->radius / across : 0;
    return (slc_vec3){direction.x * scale, copysignf(own->half_height, direction.y),
                      direction.z * scale};
}

static slc_vec3 farthest_point(const slc_shape_question *question, const void *data) {
    return rim_point(data, question->direction);
}

/* A cap as an octagon, or a line down the side. */
static uint32_t facing_part(const slc_shape_question *question, const void *data) {
    const slc_vec3 direction = question->direction;
    slc_vec3 *vertices = question->vertices;
    if (fabsf(direction.y) < 0.7f) {
        vertices[0] = vertices[1] = rim_point(data, direction);
        vertices[1].y = -vertices[0].y;
        return 2;
    }
    for (int i = 0; i < 8; i++) {
        float angle = 0.78539816f * (float)i;
        vertices[i] = rim_point(data, (slc_vec3){cosf(angle), direction.y, sinf(angle)});
    }
    return 8;
}

int main(void) {
    cylinder size = {.radius = 0.5f, .half_height = 1};
    slc_custom_shape_desc desc = {
        .support = farthest_point, .face = facing_part, .data = &size, .data_size = sizeof size};
    slc_shape *barrel;
    check(slc_shape_create_custom(&desc, &barrel));

    slc_world *world;
    check(slc_world_create(NULL, &world));
    check(slc_body_add(world, &(slc_body_desc){.shape = barrel, .position.y = 0.99f}, NULL));
    add_box(world, (slc_vec3){9, 1, 9},
            (slc_body_desc){.position.y = -1, .motion = SLC_MOTION_STATIC});
    check(slc_world_step(world));
    slc_contact_list contacts = slc_world_get_contacts(world);
    expect(contacts.count == 1 && contacts.items->manifolds->point_count == 4 &&
               fabsf(contacts.items->manifolds->points->distance + 0.01f) < 1e-4f,
           "the barrel stands on four points, a centimetre deep");

    slc_query_result found = {0};
    check(slc_world_query(
        world, &(slc_query){.position = {-5, 1, 0.3f}, .direction.x = 1, .length = 9}, &found));
    expect(found.blocked && fabs(found.block.position.x + 0.4) < 1e-3, "a ray hits its round side");
    slc_shape_release(barrel);
    slc_world_destroy(world);
    return 0;
}
