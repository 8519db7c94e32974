/* Descends through a pair's compounds to the leaves that may touch, asking the
 * children's flags and bits and the shape filter on the way. */
#include "engine/contacts/contact_worker.h"

#define CAUSES_OF_PRUNING (CAUSE_CHILD_QUERY_ONLY | CAUSE_CHILD_BITS | CAUSE_SHAPE_FILTER)

typedef struct part_walk {
    contact_worker *worker;
    open_pair *pair;
    part_pair parts;
} part_walk;

SLC_INLINE void set_root(slc_shape_part *root, const world_version *version, slc_body body) {
    const uint32_t slot = slc_body_get_slot(body);
    *root = (slc_shape_part){.shape = version_shapes(version)[slot]};
    root->pose = version_placements(version)[slot].pose;
    root->words = version_traits(version, slot)->words;
}

void slc_pair_roots(const contact_worker *worker, const open_pair *pair, part_pair *roots) {
    set_root(&roots->a, worker->version, pair->bodies.a);
    set_root(&roots->b, worker->version, pair->bodies.b);
}

static bool is_compound(const slc_shape_part *part) {
    return part->shape->family == FAMILY_COMPOUND;
}

static bool holds(const slc_shape_part *part, uint32_t sub_shape) {
    return sub_shape - part->sub_shape < part->shape->sub_shape_count;
}

/* A contact that ends counts as filtered only if a filter took shapes that were touching. */
static void prune(const part_walk *walk, uint32_t cause) {
    open_pair *pair = walk->pair;
    const slc_manifold *last = record_manifolds(pair->last);
    walk->worker->tally.shape.rejected++;
    pair->causes |= cause;
    for (uint32_t i = 0; i < pair->last->manifold_count && !(pair->flags & PAIR_FILTERED); i++) {
        if (walk->pair->reshaped || (holds(&walk->parts.a, last[i].sub_shape_a) &&
                                     holds(&walk->parts.b, last[i].sub_shape_b))) {
            pair->flags |= PAIR_FILTERED;
        }
    }
}

/* On the mask route, a shape with no bits of its own has those of its body's layer. */
static slc_layer layer_of(const world_version *version, slc_body body, slc_group_mask bits) {
    return bits.group | bits.mask ? slc_layer_pack(bits.group, bits.mask)
                                  : version_layers(version)[slc_body_get_slot(body)];
}

bool slc_part_bits_pass(const world_version *version, slc_pair bodies, slc_group_mask a,
                        slc_group_mask b) {
    if (version->rules->route != ROUTE_MASK) {
        return group_masks_pass(a, b);
    }
    return slc_rules_response(version->rules, layer_of(version, bodies.a, a),
                              layer_of(version, bodies.b, b)) != SLC_RESPONSE_IGNORE;
}

static bool bits_pass(const part_walk *walk) {
    return slc_part_bits_pass(walk->worker->version, walk->pair->bodies, walk->parts.a.bits,
                              walk->parts.b.bits);
}

static bool filter_accepts(const part_walk *walk) {
    const slc_callbacks_desc *callbacks = &walk->worker->stage->callbacks;
    callback_args args;
    slc_callback_prepare(&args, walk->worker, walk->pair, &walk->parts);
    return callbacks->shape_filter(&args.call, callbacks->context);
}

/* The child of a scaled compound must outlast its walk. False if memory runs out. */
static bool keep_shape(contact_worker *worker, slc_shape_part *part) {
    window_scratch *window = worker->window;
    slc_heap *heap = worker->stage->inputs.heap;
    if (!part->shape->is_temporary) {
        return true;
    }
    if (worker->temporary_count == array_length(window->temporaries)) {
        slc_shape_storage *storage =
            array_reserve(heap, window->temporaries, (size_t)worker->temporary_count + 1)
                ? slc_heap_allocate(heap, sizeof *storage)
                : NULL;
        if (!storage) {
            return false;
        }
        array_put(window->temporaries, storage);
    }
    part->shape = shape_keep(window->temporaries[worker->temporary_count++], part->shape);
    return true;
}

static bool keep_leaves(const part_walk *walk) {
    contact_worker *worker = walk->worker;
    part_pair leaves = walk->parts;
    if (!keep_shape(worker, &leaves.a) || !keep_shape(worker, &leaves.b) ||
        (worker->part_count == array_length(worker->window->parts) &&
         !array_resize(worker->stage->inputs.heap, worker->window->parts,
                       (size_t)worker->part_count * 2))) {
        worker->result = result_out_of_memory();
        return false;
    }
    worker->window->parts[worker->part_count++] = leaves;
    return true;
}

static bool descend(const part_walk *walk);

static bool visit_child(const slc_shape_part *child, void *context) {
    part_walk inner = *(const part_walk *)context;
    *(is_compound(&inner.parts.a) ? &inner.parts.a : &inner.parts.b) = *child;
    return descend(&inner);
}

/* Opens `a` down to a leaf, then `b`. False after a failure. */
static bool descend(const part_walk *walk) {
    const slc_shape_part *a = &walk->parts.a, *b = &walk->parts.b;
    bool leaves = !is_compound(a) && !is_compound(b);
    walk->worker->tally.shape.in++;
    if ((a->flags | b->flags) & SLC_CHILD_QUERY_ONLY) {
        prune(walk, CAUSE_CHILD_QUERY_ONLY);
    } else if (leaves && !bits_pass(walk)) { /* a child may replace its parent's */
        prune(walk, CAUSE_CHILD_BITS);
    } else if (walk->pair->callbacks & SLC_BODY_WANTS_SHAPE_FILTER && !filter_accepts(walk)) {
        prune(walk, CAUSE_SHAPE_FILTER);
    } else if (leaves) {
        return keep_leaves(walk);
    } else {
        const slc_shape_part *other = is_compound(a) ? b : a;
        slc_bounds region = world_bounds_inflate(slc_shape_bounds_at(other->shape, &other->pose),
                                                 walk->pair->margin);
        region = slc_box_stretch(region, other == a ? walk->pair->way : v3_negate(walk->pair->way));
        return slc_compound_visit_overlapping(is_compound(a) ? a : b, &region, visit_child,
                                              (void *)walk);
    }
    return true;
}

/* Shell's sort: most pairs have a handful of leaves, and qsort may allocate. */
static void sort_leaves(part_pair *leaves, uint32_t count) {
    uint32_t gap = 1;
    while (gap < count / 3) {
        gap = 3 * gap + 1;
    }
    for (; gap > 0; gap /= 3) {
        for (uint32_t i = gap; i < count; i++) {
            for (uint32_t j = i;
                 j >= gap && key_of_parts(&leaves[j]) < key_of_parts(&leaves[j - gap]); j -= gap) {
                part_pair earlier = leaves[j - gap];
                leaves[j - gap] = leaves[j];
                leaves[j] = earlier;
            }
        }
    }
}

void slc_pair_add_parts(contact_worker *worker, open_pair *pair) {
    uint32_t first = worker->part_count;
    part_walk walk;
    walk.worker = worker;
    walk.pair = pair;
    slc_pair_roots(worker, pair, &walk.parts);
    if (!descend(&walk)) {
        return;
    }
    if (worker->part_count == first && !(pair->causes & CAUSES_OF_PRUNING)) {
        pair->causes |= CAUSE_APART;
    }
    sort_leaves(&worker->window->parts[first], worker->part_count - first);
    for (uint32_t i = first; i < worker->part_count; i++) {
        const part_pair *leaves = &worker->window->parts[i];
        slc_shape_pair *test =
            slc_window_add_test(worker, pair, leaves->a.shape, leaves->b.shape, i);
        if (!test) {
            return;
        }
        bool sensor = has_sensor_child(leaves) || pair->causes & CAUSE_TOUCH_SENSOR;
        test->pose_a = leaves->a.pose;
        test->pose_b = leaves->b.pose;
        test->max_distance = sensor ? 0 : pair->margin;
        test->first_only = one_point_will_do(worker, pair, sensor);
    }
}
