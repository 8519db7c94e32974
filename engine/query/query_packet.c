/* Seats the queries, walks them, and learns how far casts go. */
#include "engine/query/query_packet.h"

/* These balance when about one cast in three goes past the first leg. */
#define FIRST_LEG_RISE 1.04f
#define FIRST_LEG_FALL 0.98f

/* Of the way to a block, so that a first leg which is far too short recovers at once. */
#define LEAST_LEG_SHARE (1.0f / 32)

/* So that packets which are given up waste a few hundredths at most. */
#define REST_AFTER_GIVING_UP (16 * PACKET_SEATS)

/* A cast at triangles spends its time in their tree, which a second leg would walk again. */
static bool ended_on_triangle(const slc_query_result *result) {
    return result->blocked && result->block.triangle != SLC_NO_INDEX;
}

/* A shape is two dependent misses away, so all the bodies' first ones are started before it. */
static void foresee_bodies(const slc_packet *walks, const node_batch *leaves, uint64_t lanes) {
    const slc_query_packet *packet = (const slc_query_packet *)walks;
    const world_version *version = packet->scope.view->version;
    if (!packet->any_exact && !packet->casts) {
        return;
    }
    slc_query_prefetch_bodies(version, packet->any_exact, leaves, lanes);
    for (; packet->any_exact && version->shaped_count && lanes; lanes &= lanes - 1) {
        const slc_body_ref ref = {.slot = leaves->children[lowest_bit(lanes)] & ~CHILD_MOVED};
        SLC_PREFETCH(ref_shape(packet->scope.view, ref));
    }
}

static void empty_seats(slc_query_packet *packet) {
    packet->count = packet->casts = packet->walks.past_first_leg = 0;
    packet->any_exact = false;
}

void slc_query_packet_begin(slc_query_packet *packet, slc_query_scope scope) {
    packet->scope = scope;
    packet->walks.first_leg = 0;
    packet->casts_to_rest = 0;
    packet->walks.counts_nodes = scope.counting;
    packet->walks.foresee = foresee_bodies;
    for (uint32_t seat = 0; seat < PACKET_SEATS; seat++) {
        packet->walks.walks[seat] = &packet->runs[seat].walk;
    }
    empty_seats(packet);
}

/* What a visitor has seen cannot be taken back. Nothing cuts a cast for all hits short, and an
 * overlap for any hit is over too soon. */
static bool suits_packet(const slc_query_run *run) {
    const slc_probe_kind kind = run->walk.probe.kind;
    return !run->result->visit && ((kind == PROBE_CAST && run->mode != SLC_QUERY_MODE_ALL) ||
                                   (kind == PROBE_BOX && run->mode != SLC_QUERY_MODE_ANY));
}

void slc_query_packet_add(slc_query_packet *packet, const slc_query *query, uint32_t index,
                          slc_query_result *result) {
    slc_query_run *run = &packet->runs[packet->count];
    slc_query_begin(run, &packet->scope, query, index, result);
    if (!suits_packet(run)) {
        slc_query_run_alone(run);
        return;
    }
    /* A cast that goes alone shows how long a first leg might be. */
    if (run->is_cast && (packet->walks.first_leg == 0 || packet->casts_to_rest)) {
        slc_query_run_alone(run);
        packet->casts_to_rest -= packet->casts_to_rest > 0;
        packet->casts_to_rest =
            max_u32(packet->casts_to_rest, ended_on_triangle(result) ? 2 * PACKET_SEATS : 0);
        packet->walks.first_leg = run->walk.length < LONGEST_CAST ? run->walk.length : 0;
        return;
    }
    run->in_packet = true;
    packet->any_exact |= run->is_exact;
    packet->casts |= (uint32_t)run->is_cast << packet->count;
    if (++packet->count == PACKET_SEATS) {
        slc_query_packet_flush(packet);
    }
}

static bool walk_seats(slc_query_packet *packet, uint32_t seats) {
    const world_version *version = packet->scope.view->version;
    const slc_query_kernels *kernels = packet->runs[0].kernels;
    if (!packet->scope.counting) {
        return kernels->walk_packet(&packet->walks, seats, version->trees, version->filled_trees);
    }
    bool whole = true;
    for (uint32_t trees = version->filled_trees; whole && seats && trees; trees &= trees - 1) {
        const uint32_t tree = lowest_bit(trees);
        slc_query_tally before[PACKET_SEATS];
        for (uint32_t seat = 0; seat < packet->count; seat++) {
            before[seat] = run_tally(&packet->runs[seat]);
        }
        whole = kernels->walk_packet(&packet->walks, seats, version->trees, 1u << tree);
        for (uint32_t seat = 0; seat < packet->count; seat++) {
            if (packet->runs[seat].walk.nodes_visited != before[seat].nodes) {
                slc_query_count_in_tree(&packet->runs[seat], tree, before[seat]);
            }
            seats &= ~((uint32_t)packet->runs[seat].ended << seat);
        }
    }
    return whole;
}

static void adapt_first_leg(slc_query_packet *packet) {
    float leg = packet->walks.first_leg, farthest_block = 0;
    uint32_t blocked = 0, on_triangles = 0;
    for (uint32_t casts = packet->casts; casts; casts &= casts - 1) {
        const slc_query_result *result = packet->runs[lowest_bit(casts)].result;
        leg *=
            packet->walks.past_first_leg >> lowest_bit(casts) & 1 ? FIRST_LEG_RISE : FIRST_LEG_FALL;
        farthest_block = max_f(farthest_block, result->blocked ? result->block.distance : 0);
        blocked += result->blocked;
        on_triangles += ended_on_triangle(result);
    }
    packet->casts_to_rest += on_triangles > PACKET_SEATS / 8 ? 2 * PACKET_SEATS : 0;
    leg = max_f(leg, farthest_block * LEAST_LEG_SHARE);
    packet->walks.first_leg = blocked > PACKET_SEATS / 2 ? min_f(leg, farthest_block) : leg;
}

/* Meeting a body twice would list or count it twice, but gives the same block. */
static bool has_listed(const slc_query_run *run) {
    return run->result->count || run->result->unsupported_count;
}

static void finish_seat(slc_query_packet *packet, uint32_t seat, bool casts_given_up) {
    slc_query_run *run = &packet->runs[seat];
    run->in_packet = false;
    const bool given_up = run->is_cast && casts_given_up;
    if (given_up) {
        slc_query_walk(run, false);
    } else {
        slc_query_scan_recent(run);
    }
    if ((given_up || packet->walks.past_first_leg >> seat & 1) && has_listed(run)) {
        run->pass = PASS_BLOCK;
    }
    slc_query_conclude(run);
}

void slc_query_packet_flush(slc_query_packet *packet) {
    const uint32_t boxes = (uint32_t)((1ull << packet->count) - 1) & ~packet->casts;
    const bool casts_given_up = packet->casts && !walk_seats(packet, packet->casts);
    if (boxes) {
        walk_seats(packet, boxes);
    }
    for (uint32_t seat = 0; seat < packet->count; seat++) {
        finish_seat(packet, seat, casts_given_up);
    }
    adapt_first_leg(packet);
    packet->casts_to_rest += casts_given_up ? REST_AFTER_GIVING_UP : 0;
    empty_seats(packet);
}
