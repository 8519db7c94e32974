/* Every begin and end event of the steps that have been run. */
#include "session.h"

/* What a reply holds at most; a floor may have millions. */
#define MOST_LISTED 60u

/* After the values of slc_end_reason. */
#define BEGAN 3u

typedef struct event {
    slc_body a, b;
    uint32_t step, kind;
} event;

static event *events;        /* array, by step */
static bool *is_bounds_only; /* array, by slot: as it was when a pair of the slot last began */

static bool note_bounds_only(slc_body body) {
    const uint32_t slot = slc_body_get_slot(body);
    while (array_count(is_bounds_only) <= slot) {
        arrput(is_bounds_only, false);
    }
    slc_body_desc desc;
    must(slc_body_get(session_world(), body, &desc));
    return is_bounds_only[slot] = !desc.shape;
}

static bool was_bounds_only(slc_body body) {
    const uint32_t slot = slc_body_get_slot(body);
    return slot < array_count(is_bounds_only) && is_bounds_only[slot];
}

/* A body without a shape has no contacts, so its bounds pairs stand in for them. */
static uint32_t keep_ended(slc_events list, bool are_pairs, uint32_t step) {
    const uint32_t before = array_count(events);
    for (uint32_t i = 0; i < list.ended_count; i++) {
        const slc_end_event *end = &list.ended[i];
        if (!are_pairs || was_bounds_only(end->a) || was_bounds_only(end->b)) {
            arrput(events, ((event){end->a, end->b, step, end->reason}));
        }
    }
    return array_count(events) - before;
}

static uint32_t keep_began(slc_events list, bool are_pairs, uint32_t step) {
    const uint32_t before = array_count(events);
    for (uint32_t i = 0; i < list.began_count; i++) {
        const slc_begin_event *begin = &list.began[i];
        const bool a_is_bare = are_pairs && note_bounds_only(begin->a);
        const bool b_is_bare = are_pairs && note_bounds_only(begin->b);
        if (!are_pairs || a_is_bare || b_is_bare) {
            arrput(events, ((event){begin->a, begin->b, step, BEGAN}));
        }
    }
    return array_count(events) - before;
}

void history_add_step(uint32_t step) {
    const slc_events contacts = slc_world_get_contact_events(session_world());
    const slc_events pairs = slc_world_get_pair_events(session_world());
    const uint32_t ended = keep_ended(contacts, false, step);
    reply_number("ended", ended + keep_ended(pairs, true, step));
    const uint32_t began = keep_began(contacts, false, step);
    reply_number("began", began + keep_began(pairs, true, step));
}

/* ---- Spells ---- */

/* One stretch of steps in which two bodies touched. */
typedef struct spell {
    uint64_t other;
    uint32_t began, ended, reason; /* `ended` is UNENDED while they touch */
    uint32_t order, remoteness;
} spell;

#define UNENDED UINT32_MAX

/* Returns an array, in the order of their beginnings. */
static spell *find_spells(uint64_t body, uint64_t other) {
    struct {
        uint64_t key;
        uint32_t value;
    } *latest = NULL; /* map, from a partner to its last spell */
    spell *spells = NULL;
    for (uint32_t i = 0; i < array_count(events); i++) {
        const event *at = &events[i];
        const uint64_t partner = at->a.id == body ? at->b.id : at->a.id;
        if ((at->a.id != body && at->b.id != body) || (other && partner != other)) {
            continue;
        }
        const ptrdiff_t known = hmgeti(latest, partner);
        spell *last = spells && known >= 0 ? &spells[latest[known].value] : NULL;
        const bool is_open = last && last->ended == UNENDED;
        if (at->kind != BEGAN && is_open) {
            last->ended = at->step;
            last->reason = at->kind;
        } else if (at->kind == BEGAN && !is_open) {
            const uint32_t order = array_count(spells);
            hmput(latest, partner, order);
            arrput(spells, ((spell){partner, at->step, UNENDED, .order = order}));
        }
    }
    hmfree(latest);
    return spells;
}

static int compare(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

static int by_order(const void *a, const void *b) {
    return compare(((const spell *)a)->order, ((const spell *)b)->order);
}

static int by_remoteness(const void *a, const void *b) {
    const int nearer = compare(((const spell *)a)->remoteness, ((const spell *)b)->remoteness);
    return nearer ? nearer : by_order(a, b);
}

static uint32_t steps_between(uint32_t a, uint32_t b) {
    return a > b ? a - b : b - a;
}

/* Keeps those that begin or end nearest to a step. */
static void shorten(spell *spells, uint32_t count, uint32_t step) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t to_begin = steps_between(spells[i].began, step);
        const uint32_t to_end = steps_between(spells[i].ended, step);
        spells[i].remoteness = to_begin < to_end ? to_begin : to_end;
    }
    qsort(spells, count, sizeof *spells, by_remoteness);
    qsort(spells, MOST_LISTED, sizeof *spells, by_order);
}

void inspect_history(uint64_t body, uint64_t other, uint32_t near_step) {
    spell *spells = find_spells(body, other);
    const uint32_t total = array_count(spells);
    if (total > MOST_LISTED) {
        shorten(spells, total, near_step);
    }
    reply_open_list("spells");
    for (uint32_t i = 0; i < total && i < MOST_LISTED; i++) {
        reply_open_record(NULL);
        reply_bigint("other", spells[i].other);
        reply_number("began", spells[i].began);
        if (spells[i].ended != UNENDED) {
            reply_number("ended", spells[i].ended);
            reply_number("reason", spells[i].reason);
        }
        reply_close();
    }
    reply_close();
    reply_number("total", total);
    arrfree(spells);
}
