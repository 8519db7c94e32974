/* A world that has lived through every kind of call must agree with one that is made afresh from
 * its bodies, which has no near list, chains, clearances or caches. */
#include "tests/engine/contacts/fixture.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

#include <sluice/sluice.h>
#include <stdlib.h>

TestSuite(afresh, .timeout = 300);

#define MOST_BODIES 1024u
#define SHAPE_COUNT 9u
#define SIDE 6u /* of the floor, in tiles */

typedef struct life {
    rng random;
    counting_allocator counter;
    slc_world_desc desc;
    slc_world *world;
    slc_shape *shapes[SHAPE_COUNT], *tiles[3];
    slc_snapshot *snapshots[3];
    slc_body bodies[MOST_BODIES];
    uint32_t count, step;
    slc_vec3 displacements[MOST_BODIES]; /* by slot, of the coming step */
    uint64_t compared;
} life;

static void list_bodies(life *l) {
    l->count = slc_world_get_bodies(l->world, l->bodies, MOST_BODIES);
    cr_assert_lt(l->count, MOST_BODIES);
}

static slc_body_desc desc_of(const slc_world *world, slc_body body) {
    slc_body_desc desc;
    assert_ok(slc_body_get(world, body, &desc));
    return desc;
}

static slc_position origin_of(const life *l) {
    double origin[3];
    assert_ok(slc_world_get_origin(l->world, origin));
    return (slc_position){(slc_coordinate)origin[0], 0, 0};
}

static slc_quat turned(rng *random, slc_quat from, float by) {
    const slc_vec3 turn = rng_vector(random, -by, by);
    const slc_quat q = {from.x + turn.x, from.y + turn.y, from.z + turn.z, from.w};
    const float scale = 1 / sqrtf(quat_length_squared(q));
    return (slc_quat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

static void add_loose_body(life *l) {
    rng *random = &l->random;
    const slc_body_desc desc = {
        l->shapes[rng_below(random, SHAPE_COUNT)],
        {rng_float(random, 0, 2 * SIDE) - origin_of(l).x,
         0.5f + (float)rng_below(random, 3) + rng_float(random, -0.03f, 0.08f),
         rng_float(random, 0, 2 * SIDE)},
        turned(random, (slc_quat){0, 0, 0, 1}, rng_below(random, 2) ? 0.02f : 1),
        .flags = rng_below(random, 8) ? 0 : SLC_BODY_CONTINUOUS};
    assert_ok(slc_body_add(l->world, &desc, &(slc_body){0}));
}

static void add_tile(life *l, uint32_t cell) {
    const uint32_t kind = rng_below(&l->random, 3), x = cell % SIDE, z = cell / SIDE;
    const float centre = kind == 0;
    const slc_body_desc desc = {
        l->tiles[kind],
        {2 * (float)x + centre - origin_of(l).x, -0.5f * centre, 2 * (float)z + centre},
        .motion = SLC_MOTION_STATIC,
        .flags = SLC_BODY_SEAMLESS};
    assert_ok(slc_body_add(l->world, &desc, &(slc_body){0}));
}

static void do_nothing(const slc_contact_call *call, void *context) {
    (void)call;
    (void)context;
}

static slc_response let_pass(const slc_contact_call *call, void *context) {
    (void)context;
    return call->response;
}

/* Digs a height field, or moves a compound's child. */
static void edit_shape(life *l, slc_body body, slc_body_desc desc) {
    slc_shape_info info;
    slc_child_edit edit = {SLC_EDIT_MOVE, 1, {.position = rng_vector(&l->random, -0.2f, 0.2f)}};
    const float height = rng_float(&l->random, -0.05f, 0.05f);
    assert_ok(slc_shape_get_info(desc.shape, &info));
    if (info.type == SLC_SHAPE_COMPOUND) {
        assert_ok(
            slc_shape_edit_compound(&(slc_compound_edit_desc){desc.shape, &edit, 1}, &desc.shape));
    } else if (info.type == SLC_SHAPE_HEIGHT_FIELD) {
        const slc_height_edit_desc dig = {desc.shape,   .x = 1,       .z = 1,
                                          .count_x = 1, .count_z = 1, .heights = &height};
        assert_ok(slc_shape_edit_height_field(&dig, &desc.shape));
    } else {
        return;
    }
    assert_ok(slc_body_change(l->world, body, SLC_FIELD_SHAPE, &desc));
    slc_shape_release(desc.shape);
}

static void change_body(life *l) {
    static const uint32_t flags[] = {
        SLC_BODY_SENSOR,         SLC_BODY_DISABLED,        SLC_BODY_SEAMLESS,   SLC_BODY_CONTINUOUS,
        SLC_BODY_WANTS_LISTENER, SLC_BODY_WANTS_PAIR_HOOK, SLC_BODY_QUERY_ONLY, SLC_BODY_NO_EVENTS};
    static const float margins[] = {0, SLC_EXACTLY_ZERO, 0.01f, 0.1f};
    rng *random = &l->random;
    const slc_body body =
        l->bodies[rng_below(random, rng_below(random, 4) ? l->count : SIDE * SIDE)];
    slc_body_desc desc = desc_of(l->world, body);
    const uint32_t flag = flags[rng_below(random, SLC_COUNT_OF(flags))];
    const bool is_tile = desc.motion == SLC_MOTION_STATIC;
    switch (rng_below(random, 10)) {
    case 0:
    case 1:
        assert_ok(slc_body_set_flags(l->world, body, flag, !(desc.flags & flag)));
        break;
    case 2:
    case 3:
        desc.margin = margins[rng_below(random, 4)];
        assert_ok(slc_body_change(l->world, body, SLC_FIELD_MARGIN, &desc));
        break;
    case 4:
        desc.shape = l->shapes[rng_below(random, SHAPE_COUNT)];
        assert_ok(slc_body_change(l->world, body, SLC_FIELD_SHAPE, &desc));
        break;
    case 5:
        desc.motion = (slc_motion)rng_below(random, 3);
        assert_ok(slc_body_change(l->world, body, SLC_FIELD_MOTION, &desc));
        break;
    case 6:
        desc.position.y += rng_float(random, -0.02f, 0.02f);
        assert_ok(slc_body_set_pose(l->world, body, &(slc_pose){desc.position, desc.rotation}));
        break;
    case 7:
    case 8:
        edit_shape(l, body, desc);
        break;
    default:
        assert_ok(slc_body_remove(l->world, body));
        if (rng_below(random, 4)) {
            is_tile ? add_tile(l, rng_below(random, SIDE * SIDE)) : add_loose_body(l);
        }
        break;
    }
}

static void change_world(life *l) {
    rng *random = &l->random;
    slc_snapshot **snapshot = &l->snapshots[rng_below(random, 3)];
    switch (rng_below(random, 8)) {
    case 0:
    case 1:
        assert_ok(slc_world_save_with(l->world, &(slc_save_desc){rng_below(random, 5)}, snapshot));
        break;
    case 2:
    case 3:
        /* A whole restore ends the use of those without the scenery. */
        if (*snapshot) {
            const slc_result result = slc_world_restore(l->world, *snapshot);
            assert_code(result, slc_failed(result) ? SLC_ERROR_WRONG_STATE : SLC_OK);
        }
        break;
    case 4:
        assert_ok(slc_world_commit(l->world));
        break;
    case 5:
        assert_ok(slc_world_set_pair_limit(l->world, 1));
        assert_code(slc_world_step(l->world), SLC_ERROR_LIMIT);
        assert_ok(slc_world_set_pair_limit(l->world, 0));
        break;
    case 6:
        l->counter.fail_at = l->counter.calls + 1 + rng_below(random, 3);
        (void)slc_world_step(l->world);
        l->counter.fail_at = 0;
        break;
    default:
        if (rng_below(random, 4) == 0) {
            const slc_coordinate x = rng_below(random, 2) ? 1 : -1;
            assert_ok(slc_world_shift_origin(l->world, (slc_position){x, 0, 0}));
        }
        break;
    }
}

static void stage_moves(life *l, uint32_t one_in, float speed, bool may_displace) {
    rng *random = &l->random;
    for (uint32_t i = 0; i < l->count; i++) {
        slc_body_desc desc = desc_of(l->world, l->bodies[i]);
        if (desc.motion == SLC_MOTION_STATIC || rng_below(random, one_in)) {
            continue;
        }
        /* Each has a way of its own, so that small steps add up. */
        rng own = {l->bodies[i].id * 977 + l->step / 16};
        const slc_vec3 way = rng_vector(&own, -speed, speed);
        const slc_position position = position_add(desc.position, way);
        const slc_quat rotation = turned(&own, quat_or_identity(desc.rotation), speed);
        slc_vec3 *displacement = &l->displacements[slc_body_get_slot(l->bodies[i])];
        if (may_displace && rng_below(random, 40) == 0) {
            *displacement = rng_vector(random, -1, 1);
        }
        assert_ok(slc_bodies_stage_poses(l->world,
                                         &(slc_pose_batch){&l->bodies[i], 1, &position, &rotation,
                                                           .displacements = displacement}));
    }
}

/* ---- Comparing ---- */

static slc_world *make_afresh(life *l, slc_body *twins) {
    slc_world *world;
    slc_world_desc desc = l->desc;
    desc.allocator = (slc_allocator){0};
    assert_ok(slc_world_create(&desc, &world));
    assert_ok(slc_world_reserve_slots(world, MOST_BODIES, &(uint32_t){0}));
    for (uint32_t i = 0; i < l->count; i++) {
        slc_body_desc body = desc_of(l->world, l->bodies[i]);
        const uint32_t slot = body.slot = slc_body_get_slot(l->bodies[i]);
        assert_ok(slc_body_add(world, &body, &twins[slot]));
        assert_ok(slc_bodies_stage_poses(
            world, &(slc_pose_batch){&twins[slot], 1, &body.position,
                                     .displacements = &l->displacements[slot]}));
    }
    assert_ok(slc_world_step(world));
    return world;
}

static float least_distance(const slc_contact *contact) {
    float least = INFINITY;
    for (uint32_t m = 0; m < contact->manifold_count; m++) {
        for (uint32_t p = 0; p < contact->manifolds[m].point_count; p++) {
            least = min_f(least, contact->manifolds[m].points[p].distance);
        }
    }
    return least;
}

static float margin_of(const life *l, slc_pair pair) {
    const slc_body_desc a = desc_of(l->world, pair.a), b = desc_of(l->world, pair.b);
    const float half = l->desc.margin / 2;
    return (a.flags | b.flags) & SLC_BODY_SENSOR ? 0
                                                 : (a.margin == 0 ? half : max_f(a.margin, 0)) +
                                                       (b.margin == 0 ? half : max_f(b.margin, 0));
}

static void compare_contacts(life *l, slc_pair pair, const slc_contact *fresh) {
    const slc_contact *old = contact_of(l->world, pair.a, pair.b);
    if (!old && !fresh) {
        return;
    }
    l->compared++;
    if (!old || !fresh) {
        assert_near(least_distance(old ? old : fresh), margin_of(l, pair), 1e-4f);
        return;
    }
    cr_assert_eq(old->flags & SLC_CONTACT_BLOCKS, fresh->flags & SLC_CONTACT_BLOCKS);
    /* A host's narrow phase may reuse its points at a seam, where the least motion can matter. */
    const uint32_t flags = desc_of(l->world, pair.a).flags | desc_of(l->world, pair.b).flags;
    if (!(flags & SLC_BODY_SEAMLESS) || !l->desc.cached_narrowphase) {
        assert_near(least_distance(old), least_distance(fresh), 1e-3f);
    }
}

static void compare(life *l) {
    slc_body twins[MOST_BODIES];
    slc_world *fresh = make_afresh(l, twins);
    const slc_pair_list old = slc_world_get_pairs(l->world), found = slc_world_get_pairs(fresh);
    cr_assert_eq(old.count, found.count, "step %u: %u pairs, and afresh %u", l->step, old.count,
                 found.count);
    for (uint32_t i = 0; i < old.count; i++) {
        const slc_pair pair = old.items[i];
        cr_assert_eq(twins[slc_body_get_slot(pair.a)].id, found.items[i].a.id);
        cr_assert_eq(twins[slc_body_get_slot(pair.b)].id, found.items[i].b.id);
        compare_contacts(l, pair, contact_of(fresh, found.items[i].a, found.items[i].b));
    }
    slc_world_destroy(fresh);
}

/* ---- A life ---- */

static void make_shapes(life *l) {
    static const slc_shape_type types[] = {SLC_SHAPE_SPHERE,  SLC_SHAPE_BOX,  SLC_SHAPE_BOX,
                                           SLC_SHAPE_CAPSULE, SLC_SHAPE_HULL, SLC_SHAPE_COMPOUND};
    for (uint32_t i = 0; i < 6; i++) {
        l->shapes[i] = make_shape(types[i]);
    }
    /* An ellipsoid, a scaled hull and a scaled compound. */
    static const uint32_t unscaled[] = {0, 4, 5};
    for (uint32_t i = 6; i < SHAPE_COUNT; i++) {
        const slc_scaled_desc desc = {l->shapes[unscaled[i - 6]], .scale = {1.3f, 1, -0.6f}};
        assert_ok(slc_shape_create_scaled(&desc, &l->shapes[i]));
    }
    l->tiles[0] = new_box(1, 0.5f, 1);
    l->tiles[1] = make_ground(SLC_SHAPE_MESH, 2, 1);
    l->tiles[2] = make_ground(SLC_SHAPE_HEIGHT_FIELD, 2, 1);
}

static void live(uint32_t seed, uint32_t steps) {
    life *l = calloc(1, sizeof *l);
    cr_assert(l);
    l->random = (rng){seed};
    l->desc = (slc_world_desc){.margin = seed % 3 ? 0.04f : 0,
                               .contact_tolerance = seed % 3 == 2 ? SLC_EXACTLY_ZERO : 0,
                               .allocator = counting_allocator_init(&l->counter),
                               .cached_narrowphase =
                                   seed % 5 == 4 ? slc_narrowphase_collide_cached : NULL};
    assert_ok(slc_world_create(&l->desc, &l->world));
    assert_ok(slc_world_set_callbacks(
        l->world,
        &(slc_callbacks_desc){let_pass, .persisted = do_nothing,
                              .flagged_only = SLC_BODY_WANTS_PAIR_HOOK | SLC_BODY_WANTS_LISTENER}));
    make_shapes(l);
    for (uint32_t i = 0; i < 400; i++) {
        i < SIDE *SIDE ? add_tile(l, i) : add_loose_body(l);
    }
    uint32_t one_in = 1;
    float speed = 0;
    for (; l->step < steps; l->step++) {
        if (l->step % 16 == 0) {
            one_in = rng_below(&l->random, 2) ? 1 : 60;
            speed = 1e-4f * (float)(1u << 2 * rng_below(&l->random, 5));
        }
        for (uint32_t i = rng_below(&l->random, 5); i-- > 0;) {
            list_bodies(l);
            const uint32_t what = rng_below(&l->random, 8);
            what == 0   ? change_world(l)
            : what == 1 ? stage_moves(l, one_in, speed, false)
                        : change_body(l);
        }
        list_bodies(l);
        stage_moves(l, one_in, speed, true);
        assert_ok(slc_world_step(l->world));
        compare(l);
        memset(l->displacements, 0, sizeof l->displacements);
    }
    cr_assert_gt(l->compared, 100 * steps);
    for (uint32_t i = 0; i < 3; i++) {
        slc_snapshot_destroy(l->snapshots[i]);
        slc_shape_release(l->tiles[i]);
    }
    for (uint32_t i = 0; i < SHAPE_COUNT; i++) {
        slc_shape_release(l->shapes[i]);
    }
    slc_world_destroy(l->world);
    free(l);
}

Test(afresh, a_world_with_a_long_history_has_the_contacts_of_a_new_one) {
    live(1, 10 * effort(10));
    live(2, 10 * effort(5));
    live(9, 10 * effort(5));
}
