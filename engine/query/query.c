/* Runs a query: sets it up, walks the trees and the write log, and hands on the bodies it finds. */
#include "engine/query/query.h"

#include "base/platform/float_mode.h"
#include "base/result.h"
#include "engine/query/query_parts.h"

/* ---- From leaf lanes to bodies ---- */

/* Whether the lane stands for a body whose own bounds meet the probe. */
static bool resolve_lane(const slc_query_run *run, const node_batch *leaves, uint32_t lane,
                         slc_body_ref ref, slc_bounds *bounds) {
    const slc_view *view = run->view;
    const slc_node *leaf = leaves->nodes[lane >> 2];
    uint32_t place = LANE_IN_TREE;
    if (run->in_recent) {
        place = place_of((uint32_t)(leaf - view->log->recent), lane & 3);
    }
    if (!ref_is_at(ref, place)) {
        return false;
    }
    if (leaves->children[lane] & CHILD_MOVED || ref_needs_confirming(view, ref)) {
        *bounds = slc_view_get_bounds(view, ref);
        return slc_probe_meets(&run->walk.probe, run->walk.length, bounds);
    }
    *bounds = version_exact_box(view->version, ref.slot, lane_bounds(leaf, lane & 3));
    return !POSITIONS_ARE_DOUBLES || slc_probe_meets(&run->walk.probe, run->walk.length, bounds);
}

static slc_body_ref lane_ref(const slc_query_run *run, const node_batch *leaves, uint32_t lane) {
    uint32_t slot = leaves->children[lane] & ~CHILD_MOVED;
    return slot == run->blocker.slot ? run->blocker : view_ref(run->view, slot);
}

static void test_lane(slc_query_run *run, const node_batch *leaves, uint32_t lane) {
    slc_body_ref ref = lane_ref(run, leaves, lane);
    slc_bounds bounds;
    if (resolve_lane(run, leaves, lane, ref, &bounds)) {
        run->bodies_visited++;
        slc_query_test_body(run, ref, &bounds);
    }
}

void slc_query_prefetch_bodies(const world_version *version, bool exact, const node_batch *leaves,
                               uint64_t lanes) {
    const bool shaped = exact && version->shaped_count;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t slot = leaves->children[lowest_bit(lanes)] & ~CHILD_MOVED;
        if (shaped) {
            SLC_PREFETCH(&version_flags(version)[slot]);
            SLC_PREFETCH(&version_shapes(version)[slot]);
            SLC_PREFETCH(&version_placements(version)[slot]);
        }
        if (POSITIONS_ARE_DOUBLES) {
            SLC_PREFETCH(&version_tails(version)[slot]);
        }
        SLC_PREFETCH(&version_generations(version)[slot]);
        SLC_PREFETCH(&version_user_data(version)[slot]);
    }
}

/* The write log's bodies are not in the columns, and a packet has fetched its bodies already. */
static void prefetch_bodies(const slc_query_run *run, const node_batch *leaves, uint64_t lanes) {
    if (!run->in_recent && !run->in_packet) {
        slc_query_prefetch_bodies(run->view->version, run->is_exact, leaves, lanes);
    }
}

static bool visit_in_turn(slc_walk *walk, const node_batch *leaves, uint64_t lanes) {
    slc_query_run *run = (slc_query_run *)walk;
    prefetch_bodies(run, leaves, lanes);
    for (; lanes && !run->ended; lanes &= lanes - 1) {
        test_lane(run, leaves, lowest_bit(lanes));
    }
    return !run->ended;
}

static bool visit_sparingly(slc_walk *walk, const node_batch *leaves, uint64_t lanes) {
    slc_query_run *run = (slc_query_run *)walk;
    (void)visit_in_turn(walk, leaves, lanes);
    run->ended |= run->bodies_visited > run->most_bodies;
    return !run->ended;
}

static bool visit_nearest_first(slc_walk *walk, const node_batch *leaves, uint64_t lanes) {
    slc_query_run *run = (slc_query_run *)walk;
    prefetch_bodies(run, leaves, lanes);
    while (lanes && !run->ended) {
        /* Floats that are not negative are ordered as their bits are. */
        uint64_t nearest = UINT64_MAX;
        for (uint64_t rest = lanes; rest; rest &= rest - 1) {
            uint32_t lane = lowest_bit(rest);
            uint64_t key = (uint64_t)float_bits(leaves->entries[lane]) << 32 | lane;
            nearest = key < nearest ? key : nearest;
        }
        if (leaves->entries[(uint32_t)nearest] > walk->length) {
            break;
        }
        lanes ^= (uint64_t)1 << (uint32_t)nearest;
        test_lane(run, leaves, (uint32_t)nearest);
    }
    return !run->ended;
}

/* For an unfiltered overlap of bounds that lists bodies, where the leaves say all there is. */
static bool visit_slots(slc_walk *walk, const node_batch *leaves, uint64_t lanes) {
    slc_query_run *run = (slc_query_run *)walk;
    if (run->slot_count > SORT_LIMIT - NODE_BATCH_ROWS * 4) {
        slc_query_flush_slots(run);
    }
    const uint32_t *generations = version_generations(run->view->version);
    const bool doubtful =
        POSITIONS_ARE_DOUBLES || run->view->log || run->view->version->padded_count;
    uint32_t count = run->slot_count;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = lowest_bit(lanes), child = leaves->children[lane];
        slc_bounds bounds;
        if (SLC_LIKELY(!doubtful && !(child & CHILD_MOVED))) {
            SLC_PREFETCH(&generations[child]);
            run->slots[count++] = child;
        } else if (resolve_lane(run, leaves, lane, lane_ref(run, leaves, lane), &bounds)) {
            run->slots[count++] = child & ~CHILD_MOVED;
        }
    }
    run->bodies_visited += count - run->slot_count;
    run->hits_found += count - run->slot_count;
    run->slot_count = count;
    return true;
}

/* ---- Setting up ---- */

/* Exact tests round in their own way, so the bounds of their shapes get a little room. */
static slc_bounds shape_probe(const slc_query *query, float margin) {
    slc_bounds bounds =
        slc_shape_bounds_at(query->shape, &(slc_pose){query->position, query->rotation});
    bounds = world_bounds_inflate(bounds, margin);
    const aabb near = bounds_seen_from(bounds, origin_near(query->position));
    slc_vec3 room = v3_scale(v3_max(v3_abs(near.min), v3_abs(near.max)), 0x1p-21f);
    if (POSITIONS_ARE_DOUBLES) {
        room = v3_add(room, v3_splat(position_rounding(query->position)));
    }
    return (slc_bounds){position_add(bounds.min, v3_negate(room)), position_add(bounds.max, room)};
}

static void aim_probe(slc_probe *probe, const slc_query *query) {
    probe->kind = PROBE_BOX;
    probe->bounds = (slc_bounds){query->position, query->position};
    switch (query->kind) {
    case SLC_QUERY_BOUNDS_BOX:
    case SLC_QUERY_BOUNDS_SWEPT_BOX:
        probe->bounds = query->bounds;
        break;
    case SLC_QUERY_BOUNDS_SPHERE:
        probe->kind = PROBE_SPHERE;
        probe->centre = query->position;
        probe->radius = query->radius;
        probe->bounds = world_bounds_inflate(probe->bounds, query->radius);
        break;
    case SLC_QUERY_BOUNDS_ORIENTED_BOX:
        slc_probe_orient(probe, &(slc_pose){query->position, query->rotation}, query->half_size);
        break;
    case SLC_QUERY_SWEEP:
        /* A sweep may stop a little short of what it hits. */
        probe->bounds = shape_probe(query, query->skin + SLC_DEFAULT_TOLERANCE);
        break;
    case SLC_QUERY_OVERLAP:
        probe->bounds = shape_probe(query, 0);
        break;
    case SLC_QUERY_COLLIDE:
        probe->bounds = shape_probe(query, query->max_distance);
        break;
    default:
        break;
    }
    if (kind_is_cast(query->kind)) {
        float given_length;
        probe->kind = PROBE_CAST;
        probe->direction = cast_direction(query->direction, &given_length);
    }
}

static slc_leaves_fn *choose_visit(const slc_query_run *run) {
    if (run->is_cast) {
        return visit_nearest_first;
    }
    if (run->is_ranged) {
        return visit_sparingly;
    }
    bool plain = !run->is_exact && !run->filter && run->mode == SLC_QUERY_MODE_ALL;
    return plain && run->result->bodies ? visit_slots : visit_in_turn;
}

/* Field by field, since clearing the whole run would be a good part of a small query. */
SLC_INLINE void begin_walk(slc_query_run *run, const slc_query_scope *scope, const slc_query *query,
                           uint32_t index) {
    run->scope = scope;
    run->view = scope->view;
    run->kernels = SLC_WIDEST_KERNELS_FOR(slc_query_kernels, scope->state->simd);
    run->query = query;
    run->filter = query->filter;
    run->index = index;
    run->in_recent = run->in_packet = run->ended = false;
    run->blocker = (slc_body_ref){0};
    run->cause = SLC_CAUSE_NONE;
    run->bodies_visited = run->hits_found = 0;
    run->walk.trees = run->filter ? slc_query_allowed_trees(run->filter) : UINT32_MAX;
    run->walk.classes =
        run->filter ? slc_query_allowed_classes(run->filter, run->view->version) : 0;
    run->walk.nodes_visited = 0;
}

void slc_query_begin(slc_query_run *run, const slc_query_scope *scope, const slc_query *query,
                     uint32_t index, slc_query_result *result) {
    begin_walk(run, scope, query, index);
    run->result = result;
    run->take_leaf = NULL;
    run->is_cast = kind_is_cast(query->kind);
    run->is_ranged = kind_is_ranged(query->kind);
    run->is_exact = query->kind <= SLC_QUERY_COLLIDE || query->kind == SLC_QUERY_NEAREST;
    slc_query_mode usual = run->is_ranged ? SLC_QUERY_MODE_CLOSEST : SLC_QUERY_MODE_ALL;
    run->mode = query->mode == SLC_QUERY_MODE_DEFAULT ? usual : query->mode;
    run->fallback = run->mode == SLC_QUERY_MODE_ALL ? SLC_RESPONSE_TOUCH : SLC_RESPONSE_BLOCK;
    run->pass = PASS_WHOLE;
    run->slot_count = 0;
    run->nearest_dropped = INFINITY;

    run->walk.visit = choose_visit(run);
    run->walk.length = run->is_cast ? min_f(query->length, LONGEST_CAST) : 0;
    aim_probe(&run->walk.probe, query);
    if (query->kind == SLC_QUERY_NEAREST) {
        run->walk.length = min_f(query->max_distance, LONGEST_CAST);
        run->most_bodies = UINT32_MAX;
        slc_query_aim_nearest(run, run->walk.length);
    }

    result->count = result->unsupported_count = 0;
    result->overflow = result->blocked = false;
}

/* ---- Walking and counting ---- */

static void add_counts(slc_query_counters *counters, slc_query_tally counts) {
    atomic_fetch_add_explicit(&counters->queries, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&counters->nodes_visited, counts.nodes, memory_order_relaxed);
    atomic_fetch_add_explicit(&counters->bodies_visited, counts.bodies, memory_order_relaxed);
    atomic_fetch_add_explicit(&counters->hits, counts.hits, memory_order_relaxed);
}

void slc_query_count_in_tree(const slc_query_run *run, uint32_t tree, slc_query_tally before) {
    const slc_query_tally now = run_tally(run);
    add_counts(&run->scope->state->by_tree[tree],
               (slc_query_tally){now.nodes - before.nodes, now.bodies - before.bodies,
                                 now.hits - before.hits});
}

static slc_query_counter_kind counter_kind(const slc_query_run *run) {
    static const slc_query_counter_kind exact[] = {
        [SLC_QUERY_RAY] = QUERY_RAY,         [SLC_QUERY_SWEEP] = QUERY_SWEEP,
        [SLC_QUERY_POINT] = QUERY_POINT,     [SLC_QUERY_OVERLAP] = QUERY_OVERLAP,
        [SLC_QUERY_COLLIDE] = QUERY_COLLIDE, [SLC_QUERY_NEAREST] = QUERY_COLLIDE,
    };
    if (run->is_exact) {
        return exact[run->query->kind];
    }
    return run->is_cast ? QUERY_BOUNDS_CAST : QUERY_BOUNDS_OVERLAP;
}

static void walk_trees(slc_query_run *run, bool counting) {
    const world_version *version = run->view->version;
    uint32_t trees = version->filled_trees & run->walk.trees;
    run->in_recent = false;
    if (!counting && !run->ended) {
        run->kernels->walk(&run->walk, version->trees, trees);
    }
    for (; counting && trees && !run->ended; trees &= trees - 1) {
        const slc_query_tally before = run_tally(run);
        run->kernels->walk(&run->walk, version->trees, 1u << lowest_bit(trees));
        slc_query_count_in_tree(run, lowest_bit(trees), before);
    }
}

void slc_query_scan_recent(slc_query_run *run) {
    if (run->view->visible_count && !run->ended) {
        run->in_recent = true;
        run->kernels->scan(&run->walk, run->view->log->recent, run->view->visible_count);
    }
}

void slc_query_walk(slc_query_run *run, bool counting) {
    walk_trees(run, counting);
    slc_query_scan_recent(run);
}

static bool can_shorten(const slc_query_run *run) {
    return run->is_ranged && run->mode != SLC_QUERY_MODE_ANY;
}

void slc_query_conclude(slc_query_run *run) {
    slc_query_result *result = run->result;
    if (run->pass == PASS_BLOCK ||
        (result->unsupported_count && result->blocked && can_shorten(run))) {
        run->pass = PASS_REST;
        result->count = result->unsupported_count = 0;
        run->nearest_dropped = INFINITY;
        slc_query_walk(run, false);
    }
    slc_query_finish(run);
    if (run->scope->counting) {
        add_counts(&run->scope->state->by_kind[counter_kind(run)], run_tally(run));
    }
}

void slc_query_run_alone(slc_query_run *run) {
    /* Without a filter, all hits have one response. */
    if (run->filter && run->result->visit && can_shorten(run)) {
        run->pass = PASS_BLOCK;
    }
    if (run->query->kind == SLC_QUERY_NEAREST && run->mode == SLC_QUERY_MODE_CLOSEST) {
        slc_query_find_nearest(run);
    } else {
        slc_query_walk(run, run->scope->counting);
    }
    slc_query_conclude(run);
}

void slc_query_visit_leaves(slc_query_run *run, const slc_query_scope *scope,
                            const slc_query *query, uint32_t index, slc_bounds region,
                            slc_leaf_fn *take_leaf) {
    begin_walk(run, scope, query, index);
    run->result = NULL;
    run->take_leaf = take_leaf;
    run->is_cast = run->is_ranged = false;
    run->is_exact = true;
    run->walk.visit = visit_in_turn;
    run->walk.length = 0;
    run->walk.probe.kind = PROBE_BOX;
    run->walk.probe.bounds = region;
    slc_query_walk(run, scope->counting);
    if (scope->counting) {
        add_counts(&scope->state->by_kind[counter_kind(run)], run_tally(run));
    }
}

slc_result slc_query_one(query_state *state, const slc_view *view, const slc_query *query,
                         slc_query_result *result) {
    SLC_REQUIRE(query);
    SLC_REQUIRE(result);
    SLC_TRY(slc_query_validate_result(query, result));
    float_mode host = float_mode_enter();
    slc_result checked = slc_query_validate(view->version->rules, query);
    if (!slc_failed(checked)) {
        const slc_query_scope scope = query_scope_of(state, view, 0);
        slc_query_run run;
        slc_query_begin(&run, &scope, query, 0, result);
        slc_query_run_alone(&run);
    }
    float_mode_leave(host);
    return checked;
}
