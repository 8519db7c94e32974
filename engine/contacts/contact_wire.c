#include "engine/contacts/contact_wire.h"

#include "engine/contacts/saved_contacts.h"

/* The least that each takes on the wire. In memory none takes three times as much. */
#define STATE_BYTES 4u
#define RECORD_BYTES 12u
#define LISTENER_BYTES 13u
#define MANIFOLD_BYTES 52u
#define POINT_BYTES 37u
#define MEMORY_PER_BYTE 3u

/* ---- Settings ---- */

contact_settings slc_contacts_get_settings(const slc_contact_stage *stage) {
    const narrowphase_kind of_host =
        stage->inputs.cached_narrowphase ? NARROWPHASE_OF_HOST_CACHED : NARROWPHASE_OF_HOST;
    return (contact_settings){.margin = stage->inputs.margin,
                              .tolerance = stage->inputs.contact_tolerance,
                              .manifold_limit = stage->inputs.manifold_limit,
                              .narrowphase =
                                  stage_is_built_in(stage) ? NARROWPHASE_BUILT_IN : of_host,
                              .callbacks = stage->registered,
                              .flagged_only = stage->registered & stage->callbacks.flagged_only};
}

void slc_contacts_take_settings(slc_contact_stage *stage, const contact_settings *settings) {
    stage->inputs.margin = settings->margin;
    stage->inputs.contact_tolerance = settings->tolerance;
    stage->inputs.manifold_limit = settings->manifold_limit;
    stage->tolerance = resolve_tolerance(settings->tolerance);
}

/* ---- Both ways ---- */

static void wire_point(const wired_contacts *link, slc_contact_point *point) {
    slc_wire *wire = link->wire;
    wire_position(wire, &point->on_a);
    wire_position(wire, &point->on_b);
    wire_field(wire, point->distance);
    wire_field(wire, point->feature);
    wire_field(wire, point->triangle);
    point->flags = wire_u8(wire, point->flags) & SLC_POINT_NEW;
    if (link->has_warm_starts) {
        wire_field(wire, point->warm_start);
    }
}

static void wire_manifold(slc_wire *wire, slc_manifold *manifold) {
    manifold->point_count = wire_u8(wire, manifold->point_count);
    manifold->response = (slc_response)wire_u8(wire, manifold->response);
    manifold->dominance = (int16_t)wire_u32(wire, (uint32_t)manifold->dominance);
    wire_field(wire, manifold->normal);
    wire_field(wire, manifold->sub_shape_a);
    wire_field(wire, manifold->sub_shape_b);
    wire_field(wire, manifold->material_a);
    wire_field(wire, manifold->material_b);
    wire_field(wire, manifold->friction);
    wire_field(wire, manifold->restitution);
    wire_field(wire, manifold->surface_velocity);
    wire_field(wire, manifold->value);
}

/* All that comes before the manifolds, once the counts are known. */
static void wire_caches_and_listeners(slc_wire *wire, pair_record *record) {
    for (uint32_t i = 0; i < record->cache_count; i++) {
        wire_field(wire, record_caches(record)[i]);
        if (record->has_keys) {
            record_keys(record)[i] = wire_u64(wire, record_keys(record)[i]);
        }
    }
    for (uint32_t i = 0; i < record->listener_count; i++) {
        listener_state *state = &record_listeners(record)[i];
        state->sub_shapes = wire_u64(wire, state->sub_shapes);
        wire_field(wire, state->value);
        state->added = wire_u8(wire, state->added) != 0;
    }
}

static void wire_apart(slc_wire *wire, pair_state *state) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t steps = (uint16_t)state->axis[axis], low = wire_u8(wire, steps & 0xFF);
        state->axis[axis] = (int16_t)(low | (uint32_t)wire_u8(wire, steps >> 8) << 8);
    }
    wire_field(wire, state->clearance);
}

static void wire_contact(slc_wire *wire, slc_contact *contact) {
    contact->user_data_a = wire_u64(wire, contact->user_data_a);
    contact->user_data_b = wire_u64(wire, contact->user_data_b);
    contact->flags = wire_u8(wire, contact->flags) & (SLC_CONTACT_BLOCKS | SLC_CONTACT_UNCHANGED);
}

/* ---- Writing ---- */

/* The wire's calls store back what they pack, which leaves every value as it is. */
static void write_record(const wired_contacts *to, pair_record *record) {
    slc_wire *wire = to->wire;
    wire_u32(wire, record->manifold_count);
    wire_u32(wire, record->listener_count);
    wire_u32(wire, (uint32_t)record->cache_count << 1 | record->has_keys);
    wire_caches_and_listeners(wire, record);
    for (uint32_t m = 0; m < record->manifold_count; m++) {
        slc_manifold manifold = record_manifolds(record)[m];
        wire_manifold(wire, &manifold);
        for (uint32_t p = 0; p < manifold.point_count; p++) {
            slc_contact_point point = record_manifolds(record)[m].points[p];
            wire_point(to, &point);
        }
    }
}

/* A last pose matters, and may not be the body's own, only if the body has moved since. */
static void write_last_poses(const slc_contact_stage *stage, const wired_contacts *to) {
    const uint32_t count = min_u32(array_length(stage->last.last_poses), to->version->slot_count);
    for (uint32_t slot = 1; to->changes && slot < count; slot++) {
        if (to->changes[slot] <= CHANGE_MOVED && version_flags(to->version)[slot] & BODY_SHAPED &&
            !same_bits(&stage->last.last_poses[slot], &version_placements(to->version)[slot].pose,
                       sizeof(slc_pose))) {
            slc_pose pose = stage->last.last_poses[slot];
            wire_u32(to->wire, slot);
            wire_pose(to->wire, &pose);
        }
    }
    wire_u32(to->wire, 0);
}

void slc_contacts_write(const slc_contact_stage *stage, const wired_contacts *to) {
    const slc_contact *contact = stage->last.contacts;
    const uint32_t count = wire_u32(to->wire, array_length(stage->last.states));
    for (uint32_t i = 0; i < count; i++) {
        pair_state state = stage->last.states[i];
        wire_u32(to->wire, state.causes | (state.flags & ~(uint32_t)PAIR_COMPUTED) << 16);
        if (state.flags & PAIR_HAS_RECORD) {
            write_record(to, state.record);
        } else if (!(state.causes & CAUSE_BOUNDS_ONLY)) {
            wire_apart(to->wire, &state);
        }
        if (state.flags & PAIR_TOUCHING) {
            slc_contact copy = *contact++;
            wire_contact(to->wire, &copy);
        }
    }
    write_last_poses(stage, to);
}

/* ---- Reading ---- */

static slc_result bad_contacts(void) {
    return result_bad_capture("has contacts that do not fit its pairs");
}

/* `saved->words` has room for all that the rest of the bytes could hold, and is zeroed. */
static bool read_record(const wired_contacts *from, slc_saved_contacts *saved, pair_state *state) {
    slc_wire *wire = from->wire;
    const uint32_t manifolds = wire_u32(wire, 0), listeners = wire_u32(wire, 0);
    const uint32_t caches = wire_u32(wire, 0);
    const uint64_t least = (uint64_t)manifolds * (MANIFOLD_BYTES + POINT_BYTES) +
                           (uint64_t)listeners * LISTENER_BYTES +
                           (uint64_t)(caches >> 1) * sizeof(shape_pair_cache);
    if (!wire_holds(wire, least, 1) || least > LARGEST_RECORD / 8) {
        return false;
    }
    pair_record *record = state->record =
        (pair_record *)(saved->words + array_length(saved->words));
    *record = (pair_record){manifolds, listeners, caches >> 1 & MOST_CACHES, caches & 1,
                            (uint32_t)size_before_manifolds(caches >> 1, caches & 1, listeners)};
    wire_caches_and_listeners(wire, record);
    slc_contact_point *points = (void *)(record_manifolds(record) + manifolds);
    for (slc_manifold *m = record_manifolds(record); m < record_manifolds(record) + manifolds;
         m++) {
        wire_manifold(wire, m);
        const uint64_t later = (uint64_t)(record_manifolds(record) + manifolds - m - 1);
        if (m->point_count - 1u >= SLC_MAX_MANIFOLD_POINTS ||
            (m->response != SLC_RESPONSE_TOUCH && m->response != SLC_RESPONSE_BLOCK) ||
            !wire_holds(wire, m->point_count * POINT_BYTES + later * MANIFOLD_BYTES, 1)) {
            return false;
        }
        for (m->points = points; points < m->points + m->point_count; points++) {
            wire_point(from, points);
        }
        m->flags = manifold_flags(m);
    }
    array_set_length(saved->words,
                     array_length(saved->words) + slc_record_size(record) / sizeof *saved->words);
    return true;
}

/* Whether the record is what the flags say, since the fast paths take their word. */
static bool is_consistent(const pair_state *state) {
    const uint32_t flags = state->flags, kernel = state_kernel(state);
    const pair_record *record = state_record(state);
    if (state->causes & CAUSE_BOUNDS_ONLY) {
        return (flags & ~(uint32_t)PAIR_FILTERED) == 0;
    }
    if (!(flags & PAIR_TOUCHING) != (record->manifold_count == 0) ||
        (flags & PAIR_UNWATCHED && flags & PAIR_HAS_RECORD) ||
        (flags & PAIR_REPORTED && !(flags & PAIR_TOUCHING)) || kernel >= SOLID_KERNEL_COUNT) {
        return false;
    }
    if (!(flags & PAIR_PLAIN) || !(flags & PAIR_HAS_RECORD)) {
        return !(flags & PAIR_PLAIN) || flags & PAIR_SOLIDS;
    }
    return flags & PAIR_SOLIDS && record->manifold_count == 1 && record->listener_count == 0 &&
           !record->has_keys && record->cache_count == kernel_has_cache(kernel) &&
           record_manifolds(record)->point_count <= kernel_most_points(kernel) &&
           (record->cache_count == 0 ||
            record_caches(record)->solid.point_count == record_manifolds(record)->point_count);
}

/* And whether its route and its cache are those of its bodies. After any change but a move, the
 * next step works those out again. */
static bool fits_bodies(const wired_contacts *from, const pair_state *state, slc_pair pair) {
    const world_version *version = from->version;
    const uint32_t a = slc_body_get_slot(pair.a), b = slc_body_get_slot(pair.b);
    if (state->causes & CAUSE_BOUNDS_ONLY ||
        (from->changes && (from->changes[a] | from->changes[b]) > CHANGE_MOVED)) {
        return true;
    }
    if (!(version_flags(version)[a] & version_flags(version)[b] & BODY_SHAPED)) {
        return false;
    }
    const slc_shape *shapes[2] = {version_shapes(version)[a], version_shapes(version)[b]};
    const pair_route route = slc_pair_route(shapes[0], shapes[1]);
    if (!(state->flags & PAIR_SOLIDS)) {
        return true;
    }
    return route.kernel == state_kernel(state) &&
           route.swapped == !!(state->flags & PAIR_SWAPPED) &&
           (state_record(state)->cache_count == 0 ||
            slc_solid_cache_is_sound(&record_caches(state->record)->solid, route.kernel,
                                     shapes[route.swapped], shapes[!route.swapped]));
}

static bool read_pair(const wired_contacts *from, slc_saved_contacts *saved, slc_pair pair) {
    contact_results *results = &saved->results;
    const uint32_t bits = wire_u32(from->wire, 0);
    pair_state state = {.causes = (uint16_t)bits, .flags = (uint16_t)(bits >> 16)};
    if (state.flags & PAIR_HAS_RECORD && !read_record(from, saved, &state)) {
        return false;
    }
    if (!(state.flags & PAIR_HAS_RECORD) && !(state.causes & CAUSE_BOUNDS_ONLY)) {
        wire_apart(from->wire, &state);
    }
    if (!is_consistent(&state)) {
        return false;
    }
    if (!fits_bodies(from, &state, pair)) {
        if (!from->tolerates_other_shapes) {
            return false;
        }
        state.flags &= (uint16_t) ~(PAIR_SOLIDS | PAIR_PLAIN | PAIR_UNWATCHED);
    }
    if (state.flags & PAIR_HAS_RECORD) {
        state.size_class = size_class_of(state_record_size(&state, state.record));
        saved->blocks[state.size_class]++;
    }
    if (state.flags & PAIR_TOUCHING) {
        slc_contact contact = {.a = pair.a,
                               .b = pair.b,
                               .manifolds = record_manifolds(state.record),
                               .manifold_count = state.record->manifold_count};
        wire_contact(from->wire, &contact);
        if (!(contact.flags & SLC_CONTACT_UNCHANGED)) {
            array_put(results->changed, array_length(results->contacts));
        }
        array_put(results->contacts, contact);
        state.flags |= PAIR_COMPUTED;
    }
    results->totals.shaped += !(state.causes & CAUSE_BOUNDS_ONLY);
    results->totals.unsupported += (state.causes & CAUSE_UNSUPPORTED) != 0;
    results->totals.manifolds += state_manifold_count(&state);
    array_put(results->states, state);
    return true;
}

static bool read_last_poses(const wired_contacts *from, slc_pose *poses) {
    const world_version *version = from->version;
    for (uint32_t slot = 0; slot < array_length(poses); slot++) {
        const bool is_shaped = version_flags(version)[slot] & BODY_SHAPED;
        poses[slot] = is_shaped ? version_placements(version)[slot].pose : (slc_pose){0};
    }
    for (uint32_t slot = wire_u32(from->wire, 0); slot; slot = wire_u32(from->wire, 0)) {
        if (slot >= array_length(poses)) {
            return false;
        }
        wire_pose(from->wire, &poses[slot]);
    }
    return true;
}

slc_result slc_contacts_read(const wired_contacts *from, slc_heap *heap, slc_saved_contacts **out) {
    slc_wire *wire = from->wire;
    const uint32_t count = wire_u32(wire, 0);
    if ((count != 0 && count != from->pairs.count) || !wire_holds(wire, count, STATE_BYTES)) {
        return bad_contacts();
    }
    const size_t words = wire_left(wire) * MEMORY_PER_BYTE / 8 + RECORD_BYTES;
    const uint32_t poses = from->version->shaped_count ? from->version->slot_count : 0;
    slc_saved_contacts *saved = *out = slc_heap_allocate_zeroed(heap, sizeof *saved);
    if (!saved || !array_reserve(heap, saved->words, words) ||
        !array_reserve(heap, saved->results.states, count) ||
        !array_reserve(heap, saved->results.contacts, count) ||
        !array_reserve(heap, saved->results.changed, count) ||
        !array_resize(heap, saved->results.last_poses, poses)) {
        return result_out_of_memory();
    }
    memset(saved->words, 0, words * sizeof *saved->words);
    for (uint32_t i = 0; i < count; i++) {
        if (!read_pair(from, saved, from->pairs.items[i])) {
            return bad_contacts();
        }
    }
    return read_last_poses(from, saved->results.last_poses) ? wire_status(wire) : bad_contacts();
}

/* ---- A replay's first step ---- */

bool slc_contacts_touch_alike(const slc_contact_stage *stage, const slc_saved_contacts *saved) {
    const slc_contact *ours = stage->last.contacts, *theirs = saved->results.contacts;
    bool alike = array_length(ours) == array_length(theirs);
    for (uint32_t i = 0; alike && i < array_length(ours); i++) {
        alike = contact_key_at(ours, i) == contact_key_at(theirs, i);
    }
    return alike;
}

static void borrow_record(const pair_state *ours, const pair_state *theirs) {
    pair_record *to = ours->record;
    const pair_record *from = theirs->record;
    if (ours->flags & PAIR_PLAIN && to->cache_count > 0 && from->cache_count > 0 &&
        record_caches(from)->solid.point_count != record_manifolds(to)->point_count) {
        return; /* its cache and its manifold must hold the same points */
    }
    if (to->cache_count == from->cache_count && to->has_keys == from->has_keys) {
        memcpy(record_caches(to), record_caches(from),
               size_before_manifolds(to->cache_count, to->has_keys, 0) - sizeof *to);
    }
    for (uint32_t m = 0; to->manifold_count == from->manifold_count && m < to->manifold_count;
         m++) {
        slc_manifold *manifold = &record_manifolds(to)[m];
        const slc_manifold *other = &record_manifolds(from)[m];
        if (manifold_key(manifold) == manifold_key(other) &&
            manifold->point_count == other->point_count) {
            manifold->normal = other->normal;
            manifold->flags = other->flags;
            memcpy(manifold->points, other->points, other->point_count * sizeof *other->points);
        }
    }
}

void slc_contacts_borrow(slc_contact_stage *stage, const slc_saved_contacts *saved) {
    const uint32_t same = PAIR_HAS_RECORD | PAIR_SOLIDS;
    const uint32_t count =
        min_u32(array_length(stage->last.states), array_length(saved->results.states));
    for (uint32_t i = 0; i < count; i++) {
        pair_state *ours = &stage->last.states[i];
        const pair_state *theirs = &saved->results.states[i];
        if ((ours->flags ^ theirs->flags) & same) {
            continue;
        }
        if (ours->flags & PAIR_HAS_RECORD) {
            borrow_record(ours, theirs);
        } else {
            memcpy(ours->axis, theirs->axis, sizeof ours->axis);
            ours->clearance = ours->clearance > 0 ? theirs->clearance : 0;
        }
    }
}
