/* Swapping in an edit of a body's shape keeps all that the edit did not touch. */
#include "tests/support/scenes.h"
#include "tests/support/shape_zoo.h"

#define TILES 6u

TestSuite(swaps, .timeout = 60);

/* A crate rests on each tile of a floor, at x = 2, 6, 10... and z = 2. */
typedef struct yard {
    slc_world *world;
    slc_shape *shape;
    slc_body floor, crates[TILES];
    uint32_t added, removed;
} yard;

static void count_added(const slc_contact_call *call, void *context) {
    (void)call;
    ((yard *)context)->added++;
}

static void count_removed(const slc_contact_call *call, void *context) {
    (void)call;
    ((yard *)context)->removed++;
}

static slc_shape *tiled_floor(slc_shape *tile) {
    slc_compound_child tiles[TILES];
    for (uint32_t i = 0; i < TILES; i++) {
        tiles[i] = (slc_compound_child){tile, .position = {2 + 4 * (float)i, -0.5f, 2}};
    }
    slc_shape *shape = NULL;
    assert_ok(slc_shape_create_compound(&(slc_compound_desc){tiles, .child_count = TILES}, &shape));
    return shape;
}

static const slc_contact *contact_of(const yard *scene, uint32_t crate) {
    const slc_contact *contact = NULL;
    assert_ok(slc_world_find_contact(scene->world, scene->floor, scene->crates[crate], &contact));
    return contact;
}

/* Marks every point's warm start with its manifold's sub-shape and its own x. */
static void open_yard(yard *scene, slc_shape *shape) {
    *scene = (yard){new_world((slc_world_desc){0}), .shape = shape};
    assert_ok(slc_world_set_callbacks(
        scene->world,
        &(slc_callbacks_desc){.added = count_added, .removed = count_removed, .context = scene}));
    scene->floor =
        add_body(scene->world, (slc_body_desc){.shape = shape, .motion = SLC_MOTION_STATIC});
    for (uint32_t i = 0; i < TILES; i++) {
        scene->crates[i] =
            add_shaped(scene->world, (slc_body_desc){.shape = new_box(0.4f, 0.5f, 0.4f),
                                                     .position = {2 + 4 * (float)i, 0.49f, 2}});
    }
    assert_ok(slc_world_step(scene->world));
    cr_assert_eq(slc_world_get_contacts(scene->world).count, TILES);
    for (uint32_t i = 0; i < TILES; i++) {
        const slc_manifold *manifold = contact_of(scene, i)->manifolds;
        for (uint32_t j = 0; j < manifold->point_count; j++) {
            manifold->points[j].warm_start[0] = (float)manifold->points[j].on_b.x;
            manifold->points[j].warm_start[1] = (float)manifold->sub_shape_a;
        }
    }
}

static void swap_in(yard *scene, slc_shape *shape) {
    assert_ok(slc_body_change(scene->world, scene->floor, SLC_FIELD_SHAPE,
                              &(slc_body_desc){.shape = shape}));
    slc_shape_release(scene->shape);
    scene->shape = shape;
    scene->added = scene->removed = 0;
    assert_ok(slc_world_step(scene->world));
}

static void assert_kept(const yard *scene, uint32_t crate, bool kept) {
    cr_assert_not_null(contact_of(scene, crate));
    const slc_manifold *manifold = contact_of(scene, crate)->manifolds;
    cr_assert_eq(manifold->point_count, 4);
    for (uint32_t j = 0; j < manifold->point_count; j++) {
        const slc_contact_point *point = &manifold->points[j];
        cr_assert_eq(point->flags, kept ? 0 : SLC_POINT_NEW);
        cr_assert_float_eq(point->warm_start[0], kept ? (float)point->on_b.x : 0, 1e-4f);
        cr_assert_eq(point->warm_start[1], kept ? (float)manifold->sub_shape_a : 0);
    }
}

static void assert_events(const yard *scene, uint32_t began, uint32_t ended) {
    cr_assert_eq(slc_world_get_contact_events(scene->world).began_count, began);
    cr_assert_eq(slc_world_get_contact_events(scene->world).ended_count, ended);
}

static void close_yard(yard *scene) {
    slc_world_destroy(scene->world);
    slc_shape_release(scene->shape);
}

Test(swaps, a_compound_keeps_the_contacts_of_the_children_that_stay) {
    slc_shape *tile = new_box(1.5f, 0.5f, 1.5f), *edited = NULL;
    for (uint32_t is_scaled = 0; is_scaled < 2; is_scaled++) {
        yard scene;
        open_yard(&scene,
                  is_scaled ? new_scaled(tiled_floor(tile), v3(1, 1, 1.2f)) : tiled_floor(tile));
        const slc_child_edit edits[] = {{SLC_EDIT_REMOVE, .sub_shape = 2},
                                        {SLC_EDIT_DISABLE, .sub_shape = 3},
                                        {SLC_EDIT_MOVE, 4, {.position = {14, -0.49f, 2}}},
                                        {SLC_EDIT_ADD, .child = {tile, .position = {6, -0.5f, 2}}}};
        assert_ok(
            slc_shape_edit_compound(&(slc_compound_edit_desc){scene.shape, edits, 4}, &edited));
        swap_in(&scene, edited);
        for (uint32_t i = 0; i < TILES; i++) {
            if (i != 2) {
                assert_kept(&scene, i, i != 1);
            }
        }
        cr_assert_null(contact_of(&scene, 2));
        cr_assert_eq(contact_of(&scene, 1)->manifolds->sub_shape_a, TILES + 1);
        cr_assert_float_eq(contact_of(&scene, 3)->manifolds->points->distance, -0.02f, 1e-5f);
        cr_assert_eq(scene.added, 1);
        cr_assert_eq(scene.removed, 2);
        assert_events(&scene, 0, 1);
        close_yard(&scene);
    }
    slc_shape_release(tile);
}

Test(swaps, a_shape_that_only_looks_the_same_starts_afresh) {
    slc_shape *tile = new_box(1.5f, 0.5f, 1.5f);
    yard scene;
    open_yard(&scene, tiled_floor(tile));
    swap_in(&scene, tiled_floor(tile));
    assert_kept(&scene, 0, false);
    cr_assert_eq(scene.added, TILES);
    close_yard(&scene);
    slc_shape_release(tile);
}
