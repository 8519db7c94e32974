/* Compounds: their walks against a loop over all children, and the seams between children. */
#include "geometry/surface/seam.h"
#include "tests/support/composite_fixtures.h"

TestSuite(compounds, .timeout = 120);

enum {
    MOST_CHILDREN = 200
};

typedef struct part_list {
    slc_shape_part items[MOST_CHILDREN];
    uint32_t count;
} part_list;

static bool keep_part(const slc_shape_part *part, void *context) {
    part_list *list = context;
    cr_assert_lt(list->count, MOST_CHILDREN);
    list->items[list->count++] = *part;
    return true;
}

static bool keep_descendants(const slc_shape_part *part, void *context) {
    keep_part(part, context);
    slc_bounds everywhere = bounds_around(v3_splat(0), v3_splat(INFINITY));
    return part->shape->type != SLC_SHAPE_COMPOUND ||
           slc_compound_visit_overlapping(part, &everywhere, keep_descendants, context);
}

static uint32_t times_listed(const part_list *list, uint32_t sub_shape) {
    uint32_t times = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        times += list->items[i].sub_shape == sub_shape;
    }
    return times;
}

static void check_walks(const slc_compound_child *children, uint32_t count, slc_shape *compound,
                        rng *random) {
    static part_list overlapped, passed;
    overlapped.count = passed.count = 0;
    slc_shape_part root = {compound, .pose = {rng_vector(random, -2, 2), rng_rotation(random)}};
    slc_bounds region = rng_bounds(random, 4, 3), whole = slc_shape_bounds_at(compound, &root.pose);
    slc_part_cast cast = {rng_vector(random, -6, 6), unit(rng_vector(random, -1, 1)),
                          v3_splat(rng_below(random, 2) ? 0 : 0.4f), 9};
    cr_assert(slc_compound_visit_overlapping(&root, &region, keep_part, &overlapped));
    cr_assert(slc_compound_visit_along(&root, &cast, keep_part, &passed));
    cr_assert(count < 100 || passed.count < count / 2, "the tree prunes nothing");
    slc_shape_storage storage;
    slc_posed_shape mover = {slc_shape_borrow_box(&storage, cast.half_size),
                             {.position = cast.origin}};
    slc_cast_path path = {cast.direction, .length = cast.length};
    for (uint32_t i = 0; i < count; i++) {
        slc_posed_shape child = {
            children[i].shape, pose_within(&root.pose, children[i].position, children[i].rotation)};
        slc_bounds bounds = slc_shape_bounds_at(child.shape, &child.pose);
        slc_bounds joined = bounds_union(whole, bounds_inflate(bounds, -1e-5f));
        cr_assert(memcmp(&joined, &whole, sizeof whole) == 0);
        slc_shape_storage region_storage;
        slc_posed_shape box = {
            slc_shape_borrow_box(&region_storage, v3_scale(bounds_size(region), 0.5f)),
            {.position = bounds_centre(region)}};
        slc_closest_points witness;
        uint32_t times = times_listed(&overlapped, i + 1);
        cr_assert(times >= slc_geometry_overlap(&box, &child, &witness));
        cr_assert(times <= bounds_overlap(bounds_inflate(bounds, 1e-5f), region));
        slc_cast_hit hit;
        times = times_listed(&passed, i + 1);
        cr_assert(times <= 1 && times >= slc_geometry_sweep(&child, &mover, &path, &hit));
    }
}

Test(compounds, walks_find_each_child_that_brute_force_does) {
    rng random = {1};
    slc_compound_child children[MOST_CHILDREN];
    for (uint32_t i = 0; i < MOST_CHILDREN; i++) {
        children[i] = (slc_compound_child){.shape = convex_of(i % 4, 0.5f, &random)};
        children[i].position = rng_vector(&random, -4, 4);
        children[i].rotation = rng_rotation(&random);
    }
    const uint32_t counts[] = {1, 2, 4, 5, 17, MOST_CHILDREN};
    for (uint32_t i = 0; i < SLC_COUNT_OF(counts); i++) {
        slc_shape *compound = compound_of(children, counts[i]);
        for (uint32_t round = 0; round < effort(100); round++) {
            check_walks(children, counts[i], compound, &random);
        }
        slc_shape_release(compound);
    }
    for (uint32_t i = 0; i < MOST_CHILDREN; i++) {
        slc_shape_release(children[i].shape);
    }
}

Test(compounds, nested_children_are_numbered_depth_first_and_inherit) {
    slc_shape *ball = sphere_of(1);
    slc_shape *inner = compound_of((slc_compound_child[]){{ball, .position = {1, 0, 0}},
                                                          {ball, .flags = SLC_CHILD_QUERY_ONLY,
                                                           .bits = {4, 8}, .material = 6}},
                                   2);
    slc_shape *outer = compound_of((slc_compound_child[]){{inner,
                                                           {0, 5, 0},
                                                           turn_about(v3(0, 0, 1), 1.5707964f),
                                                           SLC_CHILD_SENSOR,
                                                           {1, 2},
                                                           {{0, 0, 3, 0}},
                                                           .material = 5},
                                                          {.shape = ball}},
                                   2);
    slc_shape_release(inner);
    slc_shape_release(ball);
    static part_list parts;
    keep_descendants(&(slc_shape_part){outer, .pose.position = {10, 0, 0}, .bits = {9, 9}}, &parts);
    cr_assert_eq(parts.count, 5);
    for (uint32_t i = 0; i < 5; i++) {
        cr_assert_eq(parts.items[i].sub_shape, i);
    }
    const slc_shape_part *plain = &parts.items[2], *own = &parts.items[3], *last = &parts.items[4];
    cr_assert_lt(distance_between(plain->pose.position, v3(10, 6, 0)), 1e-5f);
    cr_assert(plain->flags == SLC_CHILD_SENSOR && plain->bits.mask == 2 && plain->material == 5);
    cr_assert(own->flags == (SLC_CHILD_SENSOR | SLC_CHILD_QUERY_ONLY) && own->bits.mask == 8);
    cr_assert(own->material == 6 && own->words.word[2] == 3);
    cr_assert(last->flags == 0 && last->bits.mask == 9 && last->material == 0);
    slc_shape_release(outer);
}

typedef struct siblings {
    const part_list *parts; /* the root first */
    const slc_shape_part *own;
} siblings;

static bool visit_siblings(const slc_bounds *region, slc_part_fn *visit, void *context,
                           const void *source) {
    (void)region;
    const siblings *of = source;
    for (uint32_t i = 1; i < of->parts->count; i++) {
        if (&of->parts->items[i] != of->own && !visit(&of->parts->items[i], context)) {
            return false;
        }
    }
    return true;
}

/* The mended manifolds of a body with each child of an unposed compound, from child to body. */
static void collide_with_children(slc_shape *compound, const slc_shape_part *body,
                                  manifold_list *all) {
    static part_list parts;
    static manifold_list found;
    slc_shape_part root = {.shape = compound};
    parts.count = all->count = 0;
    keep_descendants(&root, &parts);
    for (const slc_shape_part *part = parts.items + 1; part < parts.items + parts.count; part++) {
        collide(&(slc_shape_pair){part->shape, body->shape, part->pose, .pose_b = body->pose},
                &found);
        for (uint32_t i = 0; i < found.count; i++) {
            const neighbourhood around = {visit_siblings, &(siblings){&parts, part}};
            (void)slc_seam_mend(
                &(slc_seam){{part->shape, part->pose}, {body->shape, body->pose}, true, 0, &around},
                &found.items[i]);
            all->items[all->count++] = found.items[i];
        }
    }
}

Test(compounds, c3_flush_boxes_have_no_ghost_edges_and_keep_their_ledge) {
    rng random = {2};
    static manifold_list found;
    slc_shape *slab = box_of(2, 0.5f, 2);
    slc_shape *floor = compound_of((slc_compound_child[]){{slab, .position = {-2, -0.5f, 0}},
                                                          {slab, .position = {2, -0.5f, 0}}},
                                   2);
    for (uint32_t round = 0; round < effort(8000); round++) {
        slc_shape *body = convex_of(round % 4, 0.5f, &random);
        slc_pose pose = {.position = rng_vector(&random, -0.6f, 0.6f)};
        if (round % 3 == 0) {
            pose.rotation = round % 5 ? rng_rotation(&random) : turn_about(v3(0, 0, 1), 1.5707964f);
        }
        collide_with_children(
            floor, &(slc_shape_part){body, .pose = resting_at(body, pose, -0.01f)}, &found);
        cr_assert_float_eq(deepest_of(&found), -0.01f, 2e-4f, "round %u: %g", round,
                           (double)deepest_of(&found));
        for (uint32_t i = 0; i < found.count; i++) {
            cr_assert_lt(distance_between(found.items[i].normal, v3(0, 1, 0)), TENTH_DEGREE,
                         "round %u", round);
        }
        slc_shape_release(body);
    }
    slc_shape *ball = sphere_of(0.5f);
    slc_vec3 slant = unit(v3(0, 1, 1));
    for (uint32_t step = 0; step < 21; step++) {
        slc_vec3 edge = {0.01f * (float)step - 0.1f, 0, 2};
        slc_shape_part body = {ball, .pose.position = v3_add_scaled(edge, slant, 0.49f)};
        collide_with_children(floor, &body, &found);
        cr_assert_gt(found.count, 0);
        for (uint32_t i = 0; i < found.count; i++) {
            cr_assert_lt(distance_between(found.items[i].normal, slant), TENTH_DEGREE);
        }
    }
    slc_shape_release(ball);
    slc_shape_release(floor);
    slc_shape_release(slab);
}

Test(compounds, an_inside_corner_keeps_both_normals) {
    static manifold_list found;
    slc_shape *slab = box_of(2, 0.5f, 2), *wall = box_of(0.5f, 1, 2);
    slc_shape *crate = box_of(0.3f, 0.3f, 0.3f);
    slc_shape *corner = compound_of(
        (slc_compound_child[]){{slab, .position = {0, -0.5f, 0}}, {wall, .position = {1.5f, 1, 0}}},
        2);
    collide_with_children(corner, &(slc_shape_part){crate, .pose.position = {0.71f, 0.29f, 0}},
                          &found);
    cr_assert_eq(found.count, 2);
    cr_assert_lt(distance_between(found.items[0].normal, v3(0, 1, 0)), TENTH_DEGREE);
    cr_assert_lt(distance_between(found.items[1].normal, v3(-1, 0, 0)), TENTH_DEGREE);
    slc_shape_release(corner);
    slc_shape_release(crate);
    slc_shape_release(wall);
    slc_shape_release(slab);
}
