/* The hash of a world's state. It adds up the hashes of the bodies, pairs and contacts, so their
 * order is no matter and their multiplications overlap. */
#include "engine/engine.h"
#include "engine/transfer/hashes.h"

#include <sluice/netcode.h>

/* Sums of like things start from different numbers. */
enum {
    SEED_BODY = 1,
    SEED_EXCLUSION,
    SEED_PAIR,
    SEED_CONTACT
};

typedef struct world_hasher {
    const body_store *store;
    slc_view view;
    bool skip_static;
    uint32_t slot; /* whose exclusions are being visited */
    uint64_t sum;
} world_hasher;

static uint64_t hash_position(uint64_t hash, slc_position place) {
    return POSITIONS_ARE_DOUBLES ? hash_doubles(hash, &place, 3)
                                 : hash_words(hash, &place, sizeof place);
}

static uint64_t hash_placement(uint64_t hash, const slc_placement *placement, bool shaped) {
    return shaped
               ? hash_words(hash_position(hash, placement->pose.position),
                            &placement->pose.rotation, sizeof(slc_quat))
               : hash_position(hash_position(hash, placement->bounds.min), placement->bounds.max);
}

static uint64_t hash_traits(uint64_t hash, const slc_body_traits *traits) {
    hash = hash_words(hash, traits, offsetof(slc_body_traits, friction_combine));
    return hash_two(hash, traits->friction_combine | (uint32_t)traits->restitution_combine << 8,
                    (uint32_t)traits->dominance);
}

/* A body that has gone counts as static, so that unloading scenery changes nothing. */
static bool is_skipped(const world_hasher *hasher, uint32_t slot) {
    const slc_body_ref ref = view_ref(&hasher->view, slot);
    return hasher->skip_static &&
           (!ref_generation(&hasher->view, ref) ||
            flags_motion(ref_flags(&hasher->view, ref)) == SLC_MOTION_STATIC);
}

static void add_exclusion(uint32_t partner, uint32_t count, void *context) {
    world_hasher *hasher = context;
    hasher->sum += hash_combine(hash_two(SEED_EXCLUSION, hasher->slot, partner), count);
}

static void add_body(world_hasher *hasher, uint32_t slot) {
    if (!ref_generation(&hasher->view, view_ref(&hasher->view, slot)) || is_skipped(hasher, slot)) {
        return;
    }
    const saved_body body = slc_saved_body_of(hasher->store, slot);
    const slc_body_record *record = &body.record;
    uint64_t hash = hash_two(SEED_BODY, slot, record->generation);
    hash = hash_two(hash, record->flags & (BODY_PUBLIC_FLAGS | BODY_MOTION_BITS), 0);
    hash = hash_combine(hash_word(hash, record->layer), hash_shape_outline(record->shape));
    hash = record->flags & BODY_HAS_TRAITS ? hash_traits(hash, &record->traits) : hash;
    hash = hash_placement(hash, &body.placement, record->shape);
    if (body.staged & STAGED_STRETCHED ||
        !same_bits(&body.placement, &body.staged_placement, placement_size(record->shape))) {
        hash = hash_placement(hash, &body.staged_placement, record->shape);
        hash = hash_words(hash, &body.displacement, sizeof body.displacement);
    }
    hasher->sum += hash;
    hasher->slot = slot;
    slc_exclusions_visit(&hasher->store->exclusions, slot, add_exclusion, hasher);
}

static void add_bodies(world_hasher *hasher) {
    const slot_roster *roster = &hasher->store->slots.roster;
    if (hasher->skip_static && roster->is_active) {
        for (uint32_t i = 0; i < array_length(roster->members); i++) {
            add_body(hasher, roster->members[i].slot);
        }
        return;
    }
    for (uint32_t slot = 1; slot < view_slot_count(&hasher->view); slot++) {
        add_body(hasher, slot);
    }
}

/* False for two bodies that are both skipped. One that is skipped counts by its slot alone, since
 * machines may have loaded it different numbers of times. */
static bool hash_handles(const world_hasher *hasher, slc_body a, slc_body b, uint64_t *hash) {
    const uint32_t slot_a = slc_body_get_slot(a), slot_b = slc_body_get_slot(b);
    const bool skips_a = is_skipped(hasher, slot_a), skips_b = is_skipped(hasher, slot_b);
    *hash = hash_combine(hash_combine(*hash, skips_a ? slot_a : a.id), skips_b ? slot_b : b.id);
    return !skips_a || !skips_b;
}

static uint64_t hash_manifold(uint64_t hash, const slc_manifold *manifold) {
    hash = hash_two(hash, manifold->sub_shape_a, manifold->sub_shape_b);
    hash = hash_two(hash, manifold->response, manifold->value);
    hash = hash_two(hash, float_bits(manifold->friction), float_bits(manifold->restitution));
    const slc_vec3 vectors[2] = {manifold->normal, manifold->surface_velocity};
    hash = hash_words(hash, vectors, sizeof vectors);
    uint64_t sum = hash;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        const slc_contact_point *point = &manifold->points[i];
        uint64_t own = hash_two(hash + i, point->feature, float_bits(point->distance));
        own = hash_position(hash_position(own, point->on_a), point->on_b);
        sum += hash_words(own, point->warm_start, sizeof point->warm_start);
    }
    return sum;
}

static void add_results(world_hasher *hasher, const slc_engine *engine) {
    const slc_pair_list pairs = slc_pairs_get(&engine->step);
    for (const slc_pair *pair = pairs.items; pair && pair < pairs.items + pairs.count; pair++) {
        uint64_t hash = SEED_PAIR;
        hasher->sum += hash_handles(hasher, pair->a, pair->b, &hash) ? hash : 0;
    }
    const slc_contact_list contacts = slc_contacts_get(engine->contacts);
    for (uint32_t i = 0; i < contacts.count; i++) {
        const slc_contact *contact = &contacts.items[i];
        uint64_t hash = SEED_CONTACT;
        if (!hash_handles(hasher, contact->a, contact->b, &hash)) {
            continue;
        }
        for (uint32_t m = 0; m < contact->manifold_count; m++) {
            hash = hash_manifold(hash, &contact->manifolds[m]);
        }
        hasher->sum += hash;
    }
}

slc_result slc_world_get_hash(slc_world *world, const slc_hash_desc *desc, uint64_t *hash) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(hash);
    slc_engine *engine = world->engine;
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    const float_mode host = float_mode_enter();
    world_hasher hasher = {.store = &engine->store,
                           .view = store_view(&engine->store),
                           .skip_static = desc && desc->skip_static};
    add_bodies(&hasher);
    add_results(&hasher, engine);
    *hash = hash_doubles(hasher.sum, engine->origin, 3);
    float_mode_leave(host);
    slc_store_unlock(&engine->store);
    return result_ok();
}
