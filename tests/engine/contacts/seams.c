/* Contacts where a compound's children, or a mesh's materials, meet. */
#include "tests/engine/contacts/fixture.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

TestSuite(seams, .timeout = 120);

static slc_quat yawed(float angle) {
    return (slc_quat){0, sinf(angle / 2), 0, cosf(angle / 2)};
}

Test(seams, c3_no_ghosts_where_four_tiles_meet) {
    rng random = {5};
    for (uint32_t variant = 0; variant < 4; variant++) {
        slc_world *world = make_world(variant & 1 ? 0.1f : 0);
        slc_compound_child tiles[16];
        for (uint32_t i = 0; i < SLC_COUNT_OF(tiles); i++) {
            tiles[i] = (slc_compound_child){
                new_box(0.5f, 0.5f, 0.5f),
                .position = {(float)(i & 3) - 1.5f, -0.5f, (float)(i >> 2) - 1.5f}};
        }
        const slc_body floor = add(world, (slc_body_desc){.shape = new_compound(tiles, 16)});
        const slc_body body =
            add(world, (slc_body_desc){.shape = variant & 2 ? new_box(0.4f, 0.4f, 0.6f)
                                                            : new_sphere(0.4f)});
        for (uint32_t round = 0; round < effort(3000); round++) {
            slc_pose pose = {as_position(rng_vector(&random, -1, 1)),
                             yawed(rng_float(&random, 0, 7))};
            pose.position.y = 0.39f;
            assert_ok(slc_body_set_pose(world, body, &pose));
            assert_ok(slc_world_step(world));
            const slc_contact *contact = contact_of(world, floor, body);
            cr_assert(contact);
            for (uint32_t i = 0; i < contact->manifold_count; i++) {
                cr_assert(contact->manifolds[i].normal.y > 0.99999f, "variant %u, round %u",
                          variant, round);
            }
        }
        slc_world_destroy(world);
    }
}

static bool refuse_second_child(const slc_contact_call *call, void *context) {
    (void)context;
    return call->a->sub_shape != 2;
}

Test(seams, a_child_that_is_filtered_out_buries_nothing) {
    slc_world *world = make_world(0);
    const slc_compound_child halves[] = {{new_box(1, 1, 1), .position.x = -1},
                                         {new_box(1, 1, 1), .position.x = 1}};
    add(world, (slc_body_desc){.shape = new_compound(halves, 2)});
    add(world, (slc_body_desc){new_sphere(0.5f), .position = {0.49f, 0.3f, 0}});
    assert_ok(
        slc_world_set_callbacks(world, &(slc_callbacks_desc){.shape_filter = refuse_second_child}));
    assert_step(world, 1, 0);
    assert_near(only_manifold(world)->normal.x, 1, 1e-6f);
    assert_near(only_manifold(world)->points[0].distance, -0.01f, 1e-5f);
    slc_world_destroy(world);
}

Test(seams, points_keep_their_own_ids_and_warm_starts_across_two_materials) {
    const slc_vec3 corners[] = {{-5, 0, -5}, {-5, 0, 5}, {0, 0, -5},
                                {0, 0, 5},   {5, 0, -5}, {5, 0, 5}};
    const uint32_t triangles[] = {0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4}, materials[] = {1, 1, 2, 2};
    slc_shape *mesh;
    assert_ok(slc_shape_create_mesh(&(slc_mesh_desc){corners, 6, .triangles = triangles,
                                                     .triangle_count = 4, .materials = materials},
                                    &mesh));
    slc_world *world = make_world(0);
    const slc_body floor = add(world, (slc_body_desc){.shape = mesh});
    const slc_body box = add(world, (slc_body_desc){.shape = new_box(0.5f, 0.5f, 0.5f)});
    rng random = {6};
    for (uint32_t round = 0; round < effort(3000); round++) {
        slc_pose pose = {{rng_float(&random, -0.3f, 0.3f), 0.49f, rng_float(&random, -2, 2)},
                         yawed(rng_float(&random, 0, 7))};
        for (uint32_t creep = 0; creep < 2; creep++) {
            pose.position.x += 0.001f;
            assert_ok(slc_body_set_pose(world, box, &pose));
            assert_ok(slc_world_step(world));
            const slc_contact *contact = contact_of(world, floor, box);
            cr_assert(contact);
            cr_assert(contact->manifold_count == 2);
            for (const slc_manifold *side = contact->manifolds; side < contact->manifolds + 2;
                 side++) {
                for (slc_contact_point *point = side->points;
                     point < side->points + side->point_count; point++) {
                    const bool is_old = creep && !(point->flags & SLC_POINT_NEW);
                    cr_assert(!is_old || point->warm_start[0] == (float)side->material_a,
                              "round %u", round);
                    point->warm_start[0] = (float)side->material_a;
                    for (const slc_contact_point *other = side->points; other < point; other++) {
                        cr_assert(other->feature != point->feature ||
                                      other->triangle != point->triangle,
                                  "round %u", round);
                    }
                }
            }
        }
    }
    slc_world_destroy(world);
}
