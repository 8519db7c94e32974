/* The totals and hashes of a run. */
#include "harness/tally.h"

#include "harness/containers.h"

#include <sluice/contact.h>
#include <stdlib.h>
#include <string.h>

/* Each round is a bijection, so one changed word always changes the hash. */
static uint64_t absorb(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u + 1;
    return hash ^ hash >> 32;
}

static uint64_t absorb_bytes(uint64_t hash, const void *data, size_t size) {
    const char *bytes = data;
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = absorb(hash, word);
    }
    if (size > 0) {
        word = 0;
        memcpy(&word, bytes, size);
        hash = absorb(hash, word);
    }
    return hash;
}

static uint64_t absorb_events(uint64_t hash, slc_events events) {
    hash = absorb(hash, (uint64_t)events.ended_count << 32 | events.began_count);
    for (uint32_t k = 0; k < events.ended_count; k++) {
        hash = absorb_bytes(hash, &events.ended[k], offsetof(slc_end_event, reason));
        hash = absorb(hash, events.ended[k].reason);
    }
    return absorb_bytes(hash, events.began, events.began_count * sizeof *events.began);
}

static uint64_t absorb_contact(uint64_t hash, const slc_contact *contact) {
    hash = absorb_bytes(hash, contact, offsetof(slc_contact, manifolds));
    hash = absorb(hash, (uint64_t)contact->manifold_count << 32 | contact->flags);
    for (uint32_t m = 0; m < contact->manifold_count; m++) {
        const slc_manifold *manifold = &contact->manifolds[m];
        size_t after_pointer = offsetof(slc_manifold, point_count);
        hash = absorb_bytes(hash, (const char *)manifold + after_pointer,
                            offsetof(slc_manifold, value) + sizeof manifold->value - after_pointer);
        hash =
            absorb_bytes(hash, manifold->points, manifold->point_count * sizeof *manifold->points);
    }
    return hash;
}

static void learn_index(tally *t, slc_body body, uint64_t user_data) {
    uint32_t slot = slc_body_get_slot(body);
    while (arrlenu(t->index_of_slot) <= slot) {
        arrput(t->index_of_slot, SLC_NO_INDEX);
    }
    t->index_of_slot[slot] = (uint32_t)user_data;
}

static uint32_t index_of(const tally *t, slc_body body) {
    uint32_t slot = slc_body_get_slot(body);
    return slot < arrlenu(t->index_of_slot) ? t->index_of_slot[slot] : SLC_NO_INDEX;
}

pair_digest tally_step(tally *t, const slc_world *world) {
    slc_events events = slc_world_get_pair_events(world);
    for (uint32_t k = 0; k < events.began_count; k++) {
        learn_index(t, events.began[k].a, events.began[k].user_data_a);
        learn_index(t, events.began[k].b, events.began[k].user_data_b);
    }
    slc_pair_list pairs = slc_world_get_pairs(world);
    pair_digest digest = {0};
    for (uint32_t k = 0; k < pairs.count; k++) {
        digest_add(&digest, pair_key(index_of(t, pairs.items[k].a), index_of(t, pairs.items[k].b)));
    }
    slc_contact_list contacts = slc_world_get_contacts(world);
    t->pairs.count += digest.count;
    t->pairs.hash += digest.hash;
    t->began += events.began_count;
    t->ended += events.ended_count;
    t->contacts += contacts.count;

    uint64_t hash = absorb_bytes(t->order_hash, pairs.items, pairs.count * sizeof *pairs.items);
    hash = absorb_events(hash, events);
    for (uint32_t k = 0; k < contacts.count; k++) {
        hash = absorb_contact(hash, &contacts.items[k]);
    }
    t->order_hash = absorb_events(hash, slc_world_get_contact_events(world));
    return digest;
}

void tally_free(tally *t) {
    arrfree(t->index_of_slot);
    *t = (tally){0};
}
