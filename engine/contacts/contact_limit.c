/* Keeps a pair's manifolds within the world's limit: the deepest, and then each time the one that
 * is least like any that is kept, in its normal and its place. */
#include "engine/contacts/contact_worker.h"

/* A manifold that is shallower than the deepest by this share of the smaller shape's reach counts
 * half. */
#define HALVING_SHARE 0.05f
/* The novelty of a hit that stays. */
#define KEPT (-1.0f)

/* Returns how many compete. A sensor child's are no load on a solver, and all stay. */
static uint32_t open_contest(const contact_worker *worker, const open_pair *pair,
                             shape_hit **deepest) {
    const window_scratch *window = worker->window;
    uint32_t count = 0;
    float least = INFINITY;
    for (uint32_t i = pair->tests.first; i < pair->tests.end; i++) {
        const shape_test *test = &window->tests[i];
        const bool stays =
            test->parts != SLC_NO_INDEX && has_sensor_child(&window->parts[test->parts]);
        for (uint32_t at = test->first_hit; at != SLC_NO_INDEX; at = window->hits[at].next) {
            shape_hit *hit = &window->hits[at];
            const float distance = raw_deepest_point(&hit->raw)->distance;
            hit->novelty = stays ? KEPT : INFINITY;
            if (!stays && (count++ == 0 || distance < least)) {
                least = distance;
                *deepest = hit;
            }
        }
    }
    return count;
}

/* Lowers each novelty for the hit that has just been kept, and returns the hit with the most. */
static shape_hit *most_novel(const contact_worker *worker, const open_pair *pair,
                             const shape_hit *kept, float least, float reach) {
    const window_scratch *window = worker->window;
    const slc_position place = raw_deepest_point(&kept->raw)->on_a;
    shape_hit *best = NULL;
    for (uint32_t i = pair->tests.first; i < pair->tests.end; i++) {
        for (uint32_t at = window->tests[i].first_hit; at != SLC_NO_INDEX;
             at = window->hits[at].next) {
            shape_hit *hit = &window->hits[at];
            if (hit->novelty == KEPT) {
                continue;
            }
            const slc_raw_point *point = raw_deepest_point(&hit->raw);
            const float unlike = v3_length(v3_sub(hit->raw.normal, kept->raw.normal)) * reach +
                                 v3_length(position_offset(place, point->on_a));
            hit->novelty =
                min_f(hit->novelty, unlike / (HALVING_SHARE * reach + (point->distance - least)));
            best = !best || hit->novelty > best->novelty ? hit : best;
        }
    }
    return best;
}

static void unlink_losers(window_scratch *window, shape_test *test) {
    uint32_t *link = &test->first_hit;
    for (uint32_t at = test->first_hit; at != SLC_NO_INDEX; at = window->hits[at].next) {
        if (window->hits[at].novelty == KEPT) {
            *link = test->last_hit = at;
            link = &window->hits[at].next;
        }
    }
    *link = SLC_NO_INDEX;
}

void slc_pair_limit_manifolds(const contact_worker *worker, const open_pair *pair) {
    const uint32_t limit = worker->stage->inputs.manifold_limit;
    shape_hit *kept = NULL;
    if (pair->causes & CAUSE_TOUCH_SENSOR || open_contest(worker, pair, &kept) <= limit) {
        return;
    }
    part_pair roots;
    slc_pair_roots(worker, pair, &roots);
    const float reach = max_f(min_f(roots.a.shape->reach, roots.b.shape->reach), 1e-20f);
    const float least = raw_deepest_point(&kept->raw)->distance;
    for (uint32_t count = 1; kept; count++) {
        kept->novelty = KEPT;
        kept = count < limit ? most_novel(worker, pair, kept, least, reach) : NULL;
    }
    for (uint32_t i = pair->tests.first; i < pair->tests.end; i++) {
        unlink_losers(worker->window, &worker->window->tests[i]);
    }
}
