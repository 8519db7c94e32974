/* Particular scenes that are easy to get wrong, or to take too long over. */
#include "engine/engine.h"
#include "tests/engine/contacts/fixture.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

#include <sluice/sluice.h>
#include <stdlib.h>

TestSuite(cases, .timeout = 120);

static void forward(const slc_narrowphase_batch *batch, void *context) {
    slc_narrowphase_collide(batch, context);
}

Test(cases, a_narrow_phase_that_only_forwards_has_no_ghosts_at_a_seam) {
    slc_world *world;
    assert_ok(slc_world_create(&(slc_world_desc){.narrowphase = forward}, &world));
    const slc_compound_child halves[] = {{new_box(1, 0.5f, 1), .position.x = -1},
                                         {new_box(1, 0.5f, 1), .position.x = 1}};
    add(world, (slc_body_desc){.shape = new_compound(halves, 2)});
    add(world, (slc_body_desc){new_box(0.5f, 0.5f, 0.5f), .position = {-0.495f, 0.98f, 0}});
    assert_step(world, 1, 0);
    const slc_contact *contact = slc_world_get_contacts(world).items;
    cr_assert(contact->manifold_count == 2);
    for (uint32_t m = 0; m < contact->manifold_count; m++) {
        assert_near(contact->manifolds[m].normal.y, 1, 1e-6f);
    }
    slc_world_destroy(world);
}

Test(cases, contacts_follow_a_rotation_that_is_staged_alone) {
    slc_world *world = make_world(0);
    add(world, (slc_body_desc){new_sphere(0.5f), .position = {0.9f, 0.9f, 0}});
    const slc_body box = add(world, (slc_body_desc){.shape = new_box(1, 0.45f, 0.5f)});
    const slc_position place = {0, 0, 0};
    const slc_quat turns[] = {{0, 0, -0.2f, 0.98f}, {0, 0, 0.2f, 0.98f}, {0, 0, -0.2f, 0.98f}};
    for (uint32_t i = 0; i < 3; i++) {
        assert_ok(slc_bodies_stage_poses(
            world, &(slc_pose_batch){&box, 1, &place, .rotations = &turns[i]}));
        assert_step(world, i == 1, i == 2);
        cr_assert(slc_world_get_pairs(world).count == 1);
    }
    slc_world_destroy(world);
}

/* ---- What a pair has kept, after a change ---- */

/* Two cubes 0.05 apart, turned about y so that their bounds overlap with no margin. */
static void lose_margin(slc_world_desc desc, bool as_sensor) {
    slc_world *world;
    desc.margin = 0.08f;
    assert_ok(slc_world_create(&desc, &world));
    const slc_quat turn = {0, 0.38268343f, 0, 0.92387953f};
    const float along = 1.05f * 0.70710678f;
    add(world, (slc_body_desc){new_box(0.5f, 0.5f, 0.5f), .rotation = turn});
    const slc_body body =
        add(world, (slc_body_desc){new_box(0.5f, 0.5f, 0.5f), {along, 0, along}, .rotation = turn});
    assert_step(world, 1, 0);
    assert_ok(as_sensor ? slc_body_set_flags(world, body, SLC_BODY_SENSOR, true)
                        : slc_body_change(world, body, SLC_FIELD_MARGIN,
                                          &(slc_body_desc){.margin = SLC_EXACTLY_ZERO}));
    assert_step(world, 0, 1);
    cr_assert(slc_world_get_pairs(world).count == 1);
    slc_world_destroy(world);
}

Test(cases, points_are_not_reused_beyond_a_margin_that_has_shrunk) {
    for (uint32_t i = 0; i < 4; i++) {
        const slc_world_desc desc = {.cached_narrowphase =
                                         i & 2 ? slc_narrowphase_collide_cached : NULL};
        lose_margin(desc, i & 1);
    }
}

/* The failure may come after the pairs were given states for the world's first shape. */
Test(cases, a_first_shape_that_only_a_failed_step_saw_leaves_nothing_behind) {
    const slc_body_desc crate = {.bounds = {{0, 0, 0}, {1, 1, 1}}};
    for (uint64_t failing = 1;; failing++) {
        counting_allocator counter;
        slc_world *world;
        assert_ok(slc_world_create(
            &(slc_world_desc){.allocator = counting_allocator_init(&counter)}, &world));
        add(world, crate);
        add(world, crate);
        assert_step(world, 0, 0);
        const slc_body ball = add(world, (slc_body_desc){.shape = new_sphere(1)});
        counter.fail_at = counter.calls + failing;
        (void)slc_world_step(world);
        const bool has_failed = counter.calls >= counter.fail_at;
        counter.fail_at = 0;
        assert_ok(slc_body_remove(world, ball));
        for (uint32_t i = 0; i < 198; i++) {
            add(world, crate);
        }
        assert_step(world, 0, 0);
        cr_assert(slc_world_get_pairs(world).count == 200 * 199 / 2);
        cr_assert(slc_world_get_contacts(world).count == 0);
        cr_assert(slc_contacts_count_manifolds(world->engine->contacts) == 0);
        slc_world_destroy(world);
        if (!has_failed) {
            break;
        }
    }
}

/* ---- A box on a bumpy mesh ---- */

static slc_shape *bumpy_mesh(uint32_t cells, float spacing, rng *random) {
    const uint32_t side = cells + 1;
    slc_vec3 *vertices = malloc(sizeof *vertices * side * side);
    uint32_t *corners = malloc(sizeof *corners * 6 * cells * cells), count = 0;
    cr_assert(vertices);
    cr_assert(corners);
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t x = i % side, z = i / side;
        vertices[i] =
            v3(((float)x - (float)cells / 2) * spacing, rng_float(random, 0, 0.1f * spacing),
               ((float)z - (float)cells / 2) * spacing);
        if (x < cells && z < cells) {
            const uint32_t cell[6] = {i, i + side, i + side + 1, i, i + side + 1, i + 1};
            memcpy(&corners[count], cell, sizeof cell);
            count += 6;
        }
    }
    slc_shape *mesh;
    assert_ok(slc_shape_create_mesh(
        &(slc_mesh_desc){vertices, side * side, .triangles = corners, .triangle_count = count / 3},
        &mesh));
    free(vertices);
    free(corners);
    return mesh;
}

static int compare_names(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static uint64_t name_of(const slc_contact_point *point) {
    return (uint64_t)point->triangle << 32 | point->feature;
}

/* Returns how many manifolds there were. */
static uint32_t check_sinking(slc_shape *mesh, float half_size, slc_position place) {
    slc_world *world = make_world(0);
    slc_shape_retain(mesh);
    add(world, (slc_body_desc){.shape = mesh});
    const slc_body box =
        add(world, (slc_body_desc){new_box(half_size, 0.5f, half_size), .position = place});
    assert_step(world, 1, 0);
    const slc_contact *contact = slc_world_get_contacts(world).items;
    uint64_t *names = malloc(sizeof *names * SLC_MAX_MANIFOLD_POINTS * contact->manifold_count);
    size_t count = 0;
    cr_assert(names);
    for (const slc_manifold *m = contact->manifolds;
         m < contact->manifolds + contact->manifold_count; m++) {
        for (uint32_t p = 0; p < m->point_count; p++) {
            names[count++] = name_of(&m->points[p]);
            m->points[p].warm_start[0] = (float)m->points[p].triangle;
        }
    }
    qsort(names, count, sizeof *names, compare_names);
    move(world, box, (float)place.x, (float)place.y - 1e-4f, (float)place.z);
    assert_step(world, 0, 0);
    contact = slc_world_get_contacts(world).items;
    const uint32_t manifold_count = contact->manifold_count;
    for (const slc_manifold *m = contact->manifolds; m < contact->manifolds + manifold_count; m++) {
        for (const slc_contact_point *p = m->points; p < m->points + m->point_count; p++) {
            const uint64_t name = name_of(p);
            if (bsearch(&name, names, count, sizeof name, compare_names)) {
                cr_assert(p->flags == 0);
                cr_assert(p->warm_start[0] == (float)p->triangle);
            }
        }
    }
    free(names);
    slc_world_destroy(world);
    return manifold_count;
}

Test(cases, a_point_with_the_same_feature_and_triangle_is_not_new) {
    rng random = {1};
    slc_shape *mesh = bumpy_mesh(24, 0.25f, &random);
    for (uint32_t round = 0; round < effort(300); round++) {
        const float x = rng_float(&random, -1, 1), z = rng_float(&random, -1, 1);
        check_sinking(mesh, 1, (slc_position){x, rng_float(&random, 0.49f, 0.52f), z});
    }
    slc_shape_release(mesh);
}

Test(cases, thousands_of_manifolds_all_keep_their_points) {
    rng random = {2};
    const uint32_t cells = 30 + effort(90);
    slc_shape *mesh = bumpy_mesh(cells, 0.5f, &random);
    cr_assert(check_sinking(mesh, 40, (slc_position){0, 0.49f, 0}) > cells * cells / 2);
    slc_shape_release(mesh);
}

/* ---- Few movers ---- */

/* The pairs that the merge and the contact stage took, with ten movers among resting boxes. */
static uint32_t pairs_visited(uint32_t layers) {
    slc_world *world = make_world(0);
    slc_shape *box = new_box(0.5f, 0.5f, 0.5f);
    slc_body movers[10];
    for (uint32_t i = 0; i < 100 * layers; i++) {
        const uint32_t x = i % 10, y = i / 100, z = i / 10 % 10;
        const slc_body_desc desc = {box, .position = {(float)x, (float)y, 2 * (float)z}};
        assert_ok(slc_body_add(world, &desc, y == 1 && x == 5 ? &movers[z] : NULL));
    }
    slc_shape_release(box);
    assert_ok(slc_world_step(world));
    const uint32_t contacts = slc_world_get_contacts(world).count;
    for (uint32_t z = 0; z < 10; z++) {
        move(world, movers[z], 5, 1, 2 * (float)z + 0.1f);
    }
    assert_step(world, 0, 0);
    cr_assert(slc_world_get_contacts(world).count == contacts);
    cr_assert(slc_world_get_changed_contacts(world).count == 80);
    const slc_step_results *results = &world->engine->step.results;
    const uint32_t visited = results->pair_count + results->last_pair_count;
    slc_world_destroy(world);
    return visited;
}

Test(cases, a_step_visits_only_the_pairs_of_what_moved) {
    cr_assert(pairs_visited(6) == 160);
    cr_assert(pairs_visited(60) == 160);
}
