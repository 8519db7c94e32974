/* Collects a query's hits, so that the result does not depend on the order in which they come. */
#include "engine/query/query.h"

static bool hit_precedes(const slc_hit *a, const slc_hit *b) {
    if (a->distance != b->distance) {
        return a->distance < b->distance;
    }
    if (a->body.id != b->body.id) {
        return slc_body_get_slot(a->body) < slc_body_get_slot(b->body);
    }
    if (a->depth != b->depth) {
        return a->depth > b->depth;
    }
    if (a->sub_shape != b->sub_shape) {
        return a->sub_shape < b->sub_shape;
    }
    if (a->triangle != b->triangle) {
        return a->triangle < b->triangle;
    }
    /* Several children of the query's own compound meet one thing. Any fixed order will do. */
    return memcmp(&a->position, &b->position, sizeof a->position) < 0;
}

/* ---- The result's buffer, as a heap ---- */

static bool listed_precedes(const slc_query_result *list, uint32_t a, uint32_t b) {
    return list->hits ? hit_precedes(&list->hits[a], &list->hits[b])
                      : slc_body_get_slot(list->bodies[a]) < slc_body_get_slot(list->bodies[b]);
}

#define SWAP(type, items, a, b)                                                                    \
    do {                                                                                           \
        type first_ = (items)[a];                                                                  \
        (items)[a] = (items)[b];                                                                   \
        (items)[b] = first_;                                                                       \
    } while (0)

static bool lists_manifolds(const slc_query_run *run) {
    return run->result->manifolds && run->query->kind == SLC_QUERY_COLLIDE;
}

static void swap_listed(const slc_query_run *run, uint32_t a, uint32_t b) {
    slc_query_result *list = run->result;
    if (list->hits) {
        SWAP(slc_hit, list->hits, a, b);
    } else {
        SWAP(slc_body, list->bodies, a, b);
    }
    if (lists_manifolds(run)) {
        SWAP(slc_raw_manifold, list->manifolds, a, b);
    }
}

/* Restores the heap of `count` elements, of which only the one `at` may be out of place. */
static void settle(const slc_query_run *run, uint32_t at, uint32_t count) {
    const slc_query_result *list = run->result;
    for (; at > 0 && listed_precedes(list, (at - 1) / 2, at); at = (at - 1) / 2) {
        swap_listed(run, (at - 1) / 2, at);
    }
    while (at < count / 2) {
        uint32_t child = 2 * at + 1;
        child += child + 1 < count && listed_precedes(list, child, child + 1);
        if (!listed_precedes(list, at, child)) {
            break;
        }
        swap_listed(run, at, child);
        at = child;
    }
}

static void list_hit(slc_query_run *run, const slc_hit *hit, const slc_raw_manifold *manifold) {
    slc_query_result *list = run->result;
    uint32_t at = 0;
    if (list->hits && list->count < list->capacity) {
        at = list->count++;
    } else {
        bool displaces = list->count > 0 && hit_precedes(hit, &list->hits[0]);
        const slc_hit *dropped = displaces ? &list->hits[0] : hit;
        run->nearest_dropped = min_f(run->nearest_dropped, dropped->distance);
        if (!displaces) {
            return;
        }
    }
    list->hits[at] = *hit;
    if (lists_manifolds(run)) {
        list->manifolds[at] = *manifold;
    }
    settle(run, at, list->count);
}

static slc_body slot_handle(const slc_view *view, uint32_t slot) {
    return ref_handle(view, view_ref(view, slot));
}

void slc_query_flush_slots(slc_query_run *run) {
    slc_query_result *list = run->result;
    for (uint32_t i = 0; i < run->slot_count; i++) {
        uint32_t at = 0;
        if (list->count < list->capacity) {
            at = list->count++;
        } else {
            list->overflow = true;
            if (list->count == 0 || version_public_slot(run->view->version, run->slots[i]) >
                                        slc_body_get_slot(list->bodies[0])) {
                continue;
            }
        }
        list->bodies[at] = slot_handle(run->view, run->slots[i]);
        settle(run, at, list->count);
    }
    run->slot_count = 0;
}

/* ---- Taking hits ---- */

static void take_block(slc_query_run *run, const slc_query_body *body, const slc_hit *hit) {
    slc_query_result *result = run->result;
    if (result->blocked && !hit_precedes(hit, &result->block)) {
        return;
    }
    result->block = *hit;
    result->blocked = true;
    run->blocker = body->ref;
    run->walk.length = hit->distance;
    run->ended = run->mode == SLC_QUERY_MODE_ANY;
}

static void take(slc_query_run *run, slc_query_body *body, const slc_hit *hit,
                 const slc_raw_manifold *manifold) {
    slc_query_result *result = run->result;
    run->hits_found += run->pass != PASS_REST;
    if (hit->response == SLC_RESPONSE_BLOCK) {
        take_block(run, body, hit);
        if (run->is_ranged || run->mode != SLC_QUERY_MODE_ALL) {
            return;
        }
    }
    if (run->mode == SLC_QUERY_MODE_ANY || run->pass == PASS_BLOCK) {
        return;
    }
    if (result->visit) {
        slc_query_candidate shown = body->candidate;
        shown.hit = hit;
        result->count++;
        run->ended = !result->visit(&shown, result->context);
    } else if (result->bodies) {
        if (run->slot_count == SORT_LIMIT) {
            slc_query_flush_slots(run);
        }
        run->slots[run->slot_count++] = body->ref.slot;
    } else {
        list_hit(run, hit, manifold);
    }
}

/* Whether the hit has to wait for the body's others, of which only one is listed. */
static bool competes(const slc_query_run *run, const slc_hit *hit) {
    bool ends_search =
        hit->response == SLC_RESPONSE_BLOCK && (run->is_ranged || run->mode == SLC_QUERY_MODE_ANY);
    return !ends_search && run->is_exact && !(run->query->flags & SLC_QUERY_SUB_SHAPES) &&
           run->query->kind != SLC_QUERY_COLLIDE;
}

void slc_query_offer(slc_query_run *run, slc_query_body *body, slc_response named, slc_hit *hit,
                     const slc_raw_manifold *manifold) {
    hit->body = body->candidate.body;
    hit->user_data = body->candidate.user_data;
    hit->response = lesser_named(named ? named : run->fallback, body->ceiling);
    if (run->filter && run->filter->post_filter) {
        body->candidate.hit = hit;
        slc_response answer = run->filter->post_filter(&body->candidate, run->filter->context);
        body->candidate.hit = NULL;
        hit->response = answer ? lesser_named(answer, SLC_RESPONSE_BLOCK) : hit->response;
    }
    if (hit->response == SLC_RESPONSE_IGNORE) {
        run_note(run, SLC_CAUSE_QUERY_POST_FILTER);
    } else if (!competes(run, hit)) {
        take(run, body, hit, manifold);
    } else if (!body->has_listed || hit->response > body->listed.response ||
               (hit->response == body->listed.response && hit_precedes(hit, &body->listed))) {
        body->listed = *hit;
        body->has_listed = true;
    }
}

void slc_query_end_body(slc_query_run *run, slc_query_body *body) {
    if (body->has_listed && !run->ended) {
        take(run, body, &body->listed, NULL);
    }
}

/* ---- Finishing ---- */

static void finish_from_slots(slc_query_run *run) {
    slc_query_result *list = run->result;
    if (run->slot_count == 0) {
        return;
    }
    uint32_t sorted[SORT_LIMIT];
    memset(&run->slots[run->slot_count], 0, SORT_PADDING * sizeof *run->slots);
    run->kernels->sort(run->slots, run->slot_count, sorted);
    const slc_view view = *run->view;
    const uint32_t count = min_u32(run->slot_count, list->capacity);
    slc_body *bodies = list->bodies;
    for (uint32_t i = 0; i < count; i++) {
        bodies[i] = view.log || view.version->public_slots
                        ? slot_handle(&view, sorted[i])
                        : handle_of(sorted[i], version_generations(view.version)[sorted[i]]);
    }
    list->count = count;
    list->overflow |= count < run->slot_count;
}

void slc_query_finish(slc_query_run *run) {
    slc_query_result *list = run->result;
    if (list->visit) {
        return;
    }
    if (list->bodies && list->count == 0) {
        finish_from_slots(run);
        return;
    }
    if (list->bodies) {
        slc_query_flush_slots(run);
    }
    for (uint32_t count = list->count; count > 1; count--) {
        swap_listed(run, 0, count - 1);
        settle(run, 0, count - 1);
    }
    /* A cast may have listed, or dropped, touches that turned out to be behind its block. */
    float reach = run->is_ranged ? run->walk.length : LONGEST_CAST;
    while (list->hits && list->count > 0 && list->hits[list->count - 1].distance > reach) {
        list->count--;
    }
    list->overflow |= run->nearest_dropped <= reach;
}
