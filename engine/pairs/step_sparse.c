/* The merge of a step in which few bodies changed. It takes the pairs of those bodies out of the
 * last step's list, merges only them with what the search finds, and splices the difference back.
 *
 * A body's pairs with higher slots are one run of the list. For those with lower slots it has a
 * chain of partners, which lasts from one such step to the next. A chain holds every such partner,
 * and that of a body at rest may hold some more, whose pairs have ended. */
#include "engine/pairs/pair_order.h"
#include "engine/pairs/step_state.h"

/* Finding a changed body's pairs costs about as much as carrying this many over. */
#define PAIRS_PER_CHANGED_BODY 16u
/* Past one pair in this many, one thread's splice is slower than the tasks' merge. */
#define PAIRS_PER_CHANGED_PAIR 4u

void slc_sparse_free(slc_sparse_state *sparse, slc_heap *heap) {
    array_free(heap, sparse->heads);
    array_free(heap, sparse->partners);
    array_free(heap, sparse->taken);
    array_free(heap, sparse->last_pairs);
    array_free(heap, sparse->last_places);
    array_free(heap, sparse->edits);
    sparse->has_chains = false;
}

/* ---- Chains ---- */

/* False if there is no room. Element 0 is never used, so zero ends a chain. */
SLC_INLINE bool chain_partner(slc_sparse_state *sparse, const slc_pair *pair) {
    uint32_t link = sparse->first_free;
    if (link) {
        sparse->first_free = sparse->partners[link].next;
    } else if (array_length(sparse->partners) < array_capacity(sparse->partners)) {
        link = array_length(sparse->partners);
        array_set_length(sparse->partners, link + 1);
    } else {
        return false;
    }
    uint32_t *head = &sparse->heads[slc_body_get_slot(pair->b)];
    sparse->partners[link] = (partner_link){slc_body_get_slot(pair->a), *head};
    *head = link;
    return true;
}

static bool ensure_chains(slc_step_state *step) {
    slc_sparse_state *sparse = &step->sparse;
    const slc_pair *pairs = step->pairs.current;
    const uint32_t slot_count = step->results.version->slot_count;
    const uint32_t known = sparse->has_chains ? array_length(sparse->heads) : 0;
    if (!array_resize(step->heap, sparse->heads, slot_count) ||
        !array_reserve(step->heap, sparse->partners, (size_t)array_length(pairs) * 5 / 4 + 1)) {
        return false;
    }
    memset(sparse->heads + known, 0, (slot_count - known) * sizeof *sparse->heads);
    if (!sparse->has_chains) {
        array_set_length(sparse->partners, 1);
        sparse->first_free = 0;
        for (uint32_t i = 0; i < array_length(pairs); i++) {
            chain_partner(sparse, &pairs[i]);
        }
        sparse->has_chains = true;
    }
    return true;
}

static void drop_chain(slc_sparse_state *sparse, uint32_t slot) {
    while (sparse->heads[slot]) {
        const uint32_t link = sparse->heads[slot];
        sparse->heads[slot] = sparse->partners[link].next;
        sparse->partners[link].next = sparse->first_free;
        sparse->first_free = link;
    }
}

/* All of a changed body's pairs are at hand, so its chain is made anew. */
static void update_chains(slc_step_state *step) {
    slc_sparse_state *sparse = &step->sparse;
    const slc_step_results *results = &step->results;
    for (uint32_t i = 0; i < results->last_pair_count; i++) {
        const uint32_t b = slc_body_get_slot(results->last_pairs[i].b);
        if (results->changes[b]) {
            drop_chain(sparse, b);
        }
    }
    for (uint32_t i = 0; i < results->pair_count && sparse->has_chains; i++) {
        if (results->changes[slc_body_get_slot(results->pairs[i].b)] ||
            results->previous_index[i] == SLC_NO_INDEX) {
            sparse->has_chains = chain_partner(sparse, &results->pairs[i]);
        }
    }
}

/* ---- Taking pairs out ---- */

SLC_INLINE void take_pair(uint64_t *taken, uint32_t index) {
    taken[index / 64] |= (uint64_t)1 << index % 64;
}

/* `run` is where the last changed body's pairs ended. Returns how many it took, some maybe twice.
 */
static uint32_t take_pairs_of(slc_step_state *step, uint32_t slot, uint32_t *run, uint32_t most) {
    const slc_sparse_state *sparse = &step->sparse;
    const slc_pair *pairs = step->pairs.current;
    const uint32_t count = array_length(pairs);
    const uint32_t first =
        seek_forward(pairs, (index_range){*run, count}, pair_key_at, key_of_slots(slot, 0));
    for (*run = first; *run < count && slc_body_get_slot(pairs[*run].a) == slot; ++*run) {
        take_pair(sparse->taken, *run);
    }
    uint32_t taken = *run - first;
    for (uint32_t link = sparse->heads[slot]; link && taken <= most;
         link = sparse->partners[link].next) {
        const uint32_t partner = sparse->partners[link].slot;
        if (!step->results.changes[partner]) {
            const uint64_t key = key_of_slots(partner, slot);
            const uint32_t at = lower_bound(pairs, (index_range){0, first}, pair_key_at, key);
            if (at < first && pair_key_at(pairs, at) == key) {
                take_pair(sparse->taken, at);
                taken++;
            }
        }
    }
    return taken;
}

/* When a seamless body changes or goes, so do the contacts of its neighbours, which have not
 * changed. One that has gone has left no flags, so any body that lost its pairs may have been one.
 */
static bool may_change_seams(const slc_step_results *results, uint32_t slot, bool had_pairs) {
    return results->version->seamless_count > 0 &&
           (flags_are_seamless(version_flags(results->version)[slot]) ||
            (had_pairs && results->changes[slot] > CHANGE_MOVED));
}

/* Stops once it has more than `most`, which it also gives if the step needs every pair. */
static uint32_t mark_changed_pairs(slc_step_state *step, uint32_t most) {
    const slc_bounds_state *bounds = &step->bounds;
    uint32_t run = 0, taken = 0;
    for (uint32_t i = 0; i < changed_block_count(bounds) && taken <= most; i++) {
        const uint32_t block = changed_block(bounds, i);
        for (uint64_t changed = bounds->marks[block].changed; changed && taken <= most;
             changed &= changed - 1) {
            const uint32_t slot = block * SLOT_BLOCK + lowest_bit(changed);
            const uint32_t own = take_pairs_of(step, slot, &run, most);
            taken += may_change_seams(&step->results, slot, own > 0) ? most + 1 : own;
        }
    }
    return taken;
}

bool slc_sparse_begin(slc_step_state *step) {
    slc_sparse_state *sparse = &step->sparse;
    slc_step_results *results = &step->results;
    const uint32_t count = array_length(step->pairs.current), words = divide_up(count, 64);
    if (step->counters.changed_bodies * PAIRS_PER_CHANGED_BODY >= count ||
        results->version->every_step_count > 0) {
        return true;
    }
    if (!ensure_chains(step) || !array_resize(step->heap, sparse->taken, words)) {
        return false;
    }
    memset(sparse->taken, 0, words * sizeof *sparse->taken);
    const uint32_t most = count / PAIRS_PER_CHANGED_PAIR, bound = mark_changed_pairs(step, most);
    if (bound > most) {
        return true;
    }
    /* With room to spare, since the count wanders from step to step. */
    if (!array_reserve(step->heap, sparse->last_pairs, max_u32(bound, most / 4) + 1) ||
        !array_reserve(step->heap, sparse->last_places, max_u32(bound, most / 4) + 1)) {
        return false;
    }
    uint32_t taken = 0;
    for (uint32_t word = 0; word < words; word++) {
        for (uint64_t bits = sparse->taken[word]; bits; bits &= bits - 1) {
            const uint32_t index = word * 64 + lowest_bit(bits);
            sparse->last_places[taken] = index;
            sparse->last_pairs[taken++] = step->pairs.current[index];
        }
    }
    results->last_pairs = sparse->last_pairs;
    results->last_places = sparse->last_places;
    results->last_pair_count = taken;
    results->resting_count = count - taken;
    results->is_sparse = true;
    return true;
}

/* ---- Putting them back ---- */

bool slc_sparse_plan_edits(slc_step_state *step, uint32_t began, uint32_t ended) {
    slc_sparse_state *sparse = &step->sparse;
    slc_step_results *results = &step->results;
    const slc_pair *pairs = results->pairs;
    const uint32_t count = array_length(step->pairs.current);
    if (!array_reserve(step->heap, sparse->edits,
                       max_u32(began + ended, (uint32_t)array_capacity(sparse->last_pairs))) ||
        !array_reserve(step->heap, step->pairs.current, count - ended + began)) {
        return false;
    }
    uint32_t edits = 0, last = 0, at = 0;
    for (uint32_t i = 0; edits < began + ended; i++) {
        const bool is_end = i == results->pair_count;
        const uint32_t previous = is_end ? results->last_pair_count : results->previous_index[i];
        if (previous == SLC_NO_INDEX) {
            at = seek_forward(step->pairs.current, (index_range){at, count}, pair_key_at,
                              pair_key_at(pairs, i));
        }
        for (; previous == SLC_NO_INDEX
                   ? last < results->last_pair_count && results->last_places[last] < at
                   : last < previous;
             last++) {
            sparse->edits[edits++] = (splice_edit){results->last_places[last], SPLICE_REMOVE};
        }
        if (previous == SLC_NO_INDEX) {
            sparse->edits[edits++] = (splice_edit){at, i};
        } else if (!is_end) {
            at = results->last_places[last++];
        }
    }
    results->edits = sparse->edits;
    results->edit_count = edits;
    return true;
}

void slc_sparse_accept(slc_step_state *step) {
    const slc_step_results *results = &step->results;
    update_chains(step);
    slc_splice(step->pairs.current, sizeof(slc_pair), results->edits, results->edit_count,
               results->pairs);
}
