/* Staging: a branch-free pass that checks a whole batch, then plain stores into the slot table's
 * pages. Only a batch that fails the first pass is read again, to name what is wrong with it. */
#include "base/platform/simd_doubles.h"
#include "base/validate.h"
#include "engine/write/host_writes.h"
#include "engine/write/write_state.h"

typedef struct column {
    const char *first;
    size_t stride;
} column;

static column column_of(const void *first, size_t stride, size_t size) {
    return (column){first, stride ? stride : size};
}

SLC_INLINE const char *element(column from, size_t index) {
    return from.first + index * from.stride;
}

/* A pose batch has positions and perhaps rotations, and a bounds batch has bounds. */
typedef struct staging {
    const slot_table *slots;
    uint32_t count;
    bool shaped;
    column bodies, places, rotations, displacements;
} staging;

SLC_INLINE slc_body body_at(column bodies, size_t index) {
    slc_body body;
    memcpy(&body, element(bodies, index), sizeof body);
    return body;
}

SLC_INLINE slc_vec3 vector_at(column vectors, size_t index) {
    slc_vec3 vector;
    memcpy(&vector, element(vectors, index), sizeof vector);
    return vector;
}

SLC_INLINE slc_position position_at(column positions, size_t index) {
    slc_position position;
    memcpy(&position, element(positions, index), sizeof position);
    return position;
}

SLC_INLINE slc_bounds bounds_at(column boxes, size_t index) {
    slc_bounds bounds;
    memcpy(&bounds, element(boxes, index), sizeof bounds);
    return bounds;
}

SLC_INLINE slc_quat rotation_at(column rotations, size_t index) {
    slc_quat rotation;
    memcpy(&rotation, element(rotations, index), sizeof rotation);
    return rotation;
}

/* Unlike memcmp, it has no branch. */
SLC_INLINE bool words_differ(const void *a, const void *b, size_t size) {
    uint32_t differing = 0;
    SLC_UNROLL
    for (size_t at = 0; at < size; at += sizeof differing) {
        uint32_t word_a, word_b;
        memcpy(&word_a, (const char *)a + at, sizeof word_a);
        memcpy(&word_b, (const char *)b + at, sizeof word_b);
        differing |= word_a ^ word_b;
    }
    return differing != 0;
}

/* Stores six words as the first four and the last four. Gives the lanes that were the same. */
SLC_INLINE u4 replace_six(void *words, u4 first, u4 last) {
    char *third = (char *)words + 2 * sizeof(uint32_t);
    const u4 same = u4_and(u4_equal(first, u4_load(words)), u4_equal(last, u4_load(third)));
    u4_store(words, first);
    u4_store(third, last);
    return same;
}

/* ---- What differs with the width of a position ---- */

#if POSITIONS_ARE_DOUBLES

/* A NaN fails every comparison. Two overlapping loads cover each corner. */
SLC_INLINE u4 corners_are_valid(const char *low, const char *high) {
    u4 valid = u4_splat(UINT32_MAX);
    SLC_UNROLL
    for (size_t at = 0; at <= sizeof(double); at += sizeof(double)) {
        const d2 min = d2_load(low + at), max = d2_load(high + at);
        valid = u4_and(u4_and(valid, d2_less_equal(min, max)),
                       u4_and(d2_less_equal(d2_splat(-SLC_MAX_COORDINATE), min),
                              d2_less_equal(max, d2_splat(SLC_MAX_COORDINATE))));
    }
    return valid;
}

static bool bounds_are_valid(column bounds, uint32_t count) {
    u4 valid = u4_splat(UINT32_MAX);
    for (size_t i = 0; i < count; i++) {
        const char *box = element(bounds, i);
        valid = u4_and(valid, corners_are_valid(box, box + sizeof(slc_position)));
    }
    return u4_mask(valid) == 0xF;
}

static bool positions_are_valid(column positions, uint32_t count) {
    u4 valid = u4_splat(UINT32_MAX);
    for (size_t i = 0; i < count; i++) {
        valid = u4_and(valid, corners_are_valid(element(positions, i), element(positions, i)));
    }
    return u4_mask(valid) == 0xF;
}

/* Says whether the element differs from what it replaces. */
SLC_INLINE bool store_bounds(column bounds, size_t i, slc_page *page, size_t index) {
    const char *box = element(bounds, i);
    const d2 first = d2_load(box), middle = d2_load(box + sizeof(d2));
    const d2 last = d2_load(box + 2 * sizeof(d2));
    const u4 same_floats = replace_six(&page->boxes[index], f4_bits(d2_round(first, middle)),
                                       f4_bits(d2_round(middle, last)));
    const u4 same_tails =
        replace_six(&page->tails[index], d2_low_words(first, middle), d2_low_words(middle, last));
    return u4_mask(u4_and(same_floats, same_tails)) != 0xF;
}

#else

_Static_assert(sizeof(slc_bounds) == 6 * sizeof(float), "two loads of four floats cover a box");

/* A NaN fails min <= max. The two loads overlap: the first starts with the min and the second ends
 * with the max. */
static bool bounds_are_valid(column bounds, uint32_t count) {
    f4 lowest = f4_splat(0), highest = f4_splat(0);
    u4 valid = u4_splat(UINT32_MAX);
    SLC_UNROLL
    for (size_t i = 0; i < count; i++) {
        const f4 low = f4_load(element(bounds, i));
        const f4 high =
            f4_from_bits(u4_last_three(u4_load(element(bounds, i) + 2 * sizeof(float))));
        lowest = f4_min(lowest, low);
        highest = f4_max(highest, high);
        valid = u4_and(valid, f4_less_equal(low, high));
    }
    valid = u4_and(valid, u4_and(f4_less_equal(f4_splat(-SLC_MAX_COORDINATE), lowest),
                                 f4_less_equal(highest, f4_splat(SLC_MAX_COORDINATE))));
    return (u4_mask(valid) & 7) == 7;
}

/* Magnitudes order as their bits do, and a NaN's are above all others. */
static bool positions_are_valid(column positions, uint32_t count) {
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits[3];
        memcpy(bits, element(positions, i), sizeof bits);
        largest = max_u32(largest, max_u32(max_u32(bits[0] << 1, bits[1] << 1), bits[2] << 1));
    }
    return largest <= float_bits(SLC_MAX_COORDINATE) << 1;
}

SLC_INLINE bool store_bounds(column bounds, size_t i, slc_page *page, size_t index) {
    const char *box = element(bounds, i);
    return u4_mask(replace_six(&page->boxes[index], u4_load(box),
                               u4_load(box + 2 * sizeof(float)))) != 0xF;
}

#endif

/* ---- Checking ---- */

/* The slots of one page that have been issued. Bodies mostly come in the order of their slots, so
 * the loops look a page up only when they leave the last one. */
typedef struct page_window {
    slc_page *page;
    uint32_t first, count;
} page_window;

/* Empty for a slot that was never issued. */
static page_window window_at(const slot_table *slots, uint32_t slot) {
    const uint32_t slot_count = slots_count(slots), first = slot - page_index(slot);
    if (slot >= slot_count) {
        return (page_window){0};
    }
    return (page_window){slot_page(slots, slot), first, min_u32(slot_count - first, BOX_PAGE_SIZE)};
}

/* Pages are too short for the processor to see that they are read in order. */
static void prefetch_states(const staging *batch) {
    const uint32_t slot_count = slots_count(batch->slots);
    for (size_t i = 0; i < batch->count; i += SLC_CACHE_LINE / sizeof(uint32_t)) {
        const uint32_t slot = (uint32_t)body_at(batch->bodies, i).id;
        if (slot < slot_count) {
            const slc_page *page = slot_page(batch->slots, slot);
            SLC_PREFETCH((const void *)&page->states[page_index(slot)]);
            SLC_PREFETCH(&page->staged[page_index(slot)]);
        }
    }
}

/* It also fetches what is about to be stored to. */
SLC_INLINE bool bodies_are_valid(const staging *batch, bool shaped) {
    const column bodies = batch->bodies;
    const uint64_t status = (shaped ? STATE_SHAPED : 0) | SLOT_LIVE;
    page_window window = {0};
    const char *places = NULL;
    uint64_t wrong = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        const slc_body body = body_at(bodies, i);
        if (SLC_UNLIKELY((uint32_t)body.id - window.first >= window.count)) {
            window = window_at(batch->slots, (uint32_t)body.id);
            if (!window.page || (shaped && !page_extras(window.page))) {
                return false;
            }
            places = shaped ? (const char *)page_extras(window.page)->placements
                            : (const char *)window.page->boxes;
        }
        const size_t index = (uint32_t)body.id - window.first;
        SLC_PREFETCH(places + index * (shaped ? sizeof(slc_placement) : sizeof(aabb)));
#if POSITIONS_ARE_DOUBLES
        if (!shaped) {
            SLC_PREFETCH(&window.page->tails[index]);
        }
#endif
        SLC_PREFETCH(element(batch->places, i));
        wrong |= page_state(window.page, (uint32_t)index) ^
                 ((uint64_t)handle_generation(body) << STATE_GENERATION_SHIFT | status);
    }
    return (wrong & ~(uint64_t)STATE_RESERVED) == 0;
}

static bool vectors_are_valid(column vectors, uint32_t count) {
    bool valid = true;
    for (uint32_t i = 0; vectors.first && i < count; i++) {
        valid &= vector_is_valid(vector_at(vectors, i));
    }
    return valid;
}

/* Four at a time. Only a batch with a rotation that is zero, or wrong, is read again. */
static bool rotations_are_valid(column rotations, uint32_t count) {
    u4 near_unit = u4_splat(UINT32_MAX);
    uint32_t done = 0;
    for (; rotations.first && done + 4 <= count; done += 4) {
        f4 squares[4];
        SLC_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            const f4 rotation = f4_load(element(rotations, done + i));
            squares[i] = f4_mul(rotation, rotation);
        }
        f4_transpose(squares);
        const f4 sum = f4_add(f4_add(squares[0], squares[1]), f4_add(squares[2], squares[3]));
        near_unit = u4_and(near_unit, f4_less(f4_abs(f4_sub(sum, f4_splat(1))), f4_splat(0.01f)));
    }
    bool valid = true;
    for (uint32_t i = u4_mask(near_unit) == 0xF ? done : 0; rotations.first && i < count; i++) {
        valid &= rotation_is_valid(rotation_at(rotations, i));
    }
    return valid;
}

static bool is_valid(const staging *batch) {
    prefetch_states(batch);
    return (batch->shaped ? bodies_are_valid(batch, true) : bodies_are_valid(batch, false)) &&
           (batch->shaped ? positions_are_valid : bounds_are_valid)(batch->places, batch->count) &&
           rotations_are_valid(batch->rotations, batch->count) &&
           vectors_are_valid(batch->displacements, batch->count);
}

static slc_result check_element(const staging *batch, uint32_t i) {
    SLC_TRY(
        slc_slots_find_placed(batch->slots, body_at(batch->bodies, i), "bodies", batch->shaped));
    if (batch->shaped) {
        SLC_TRY(slc_validate_position(position_at(batch->places, i), "positions"));
    } else {
        const slc_bounds bounds = bounds_at(batch->places, i);
        SLC_TRY(slc_validate_bounds(&bounds, "bounds"));
    }
    if (batch->rotations.first) {
        SLC_TRY(slc_validate_rotation(rotation_at(batch->rotations, i), "rotations"));
    }
    if (batch->displacements.first) {
        SLC_TRY(slc_validate_vector(vector_at(batch->displacements, i), "displacements"));
    }
    return result_ok();
}

/* With no element at fault, a body was only promised: a step has begun. */
static slc_result name_fault(const staging *batch) {
    for (uint32_t i = 0; i < batch->count; i++) {
        SLC_TRY(result_at(check_element(batch, i), i));
    }
    return result_during_step();
}

/* ---- Storing ---- */

/* Says whether the element differs from what it replaces. */
SLC_INLINE bool store_pose(const staging *batch, size_t i, slc_page *page, size_t index) {
    slc_pose *pose = &page_extras(page)->placements[index].pose;
    const slc_position position = position_at(batch->places, i);
    uint32_t differs = words_differ(&position, &pose->position, sizeof position);
    pose->position = position;
    if (batch->rotations.first) {
        static const slc_quat identity = {0, 0, 0, 1};
        u4 rotation = u4_load(element(batch->rotations, i));
        /* A valid rotation with no part above a tenth is zero. */
        if (SLC_UNLIKELY(u4_mask(f4_less_equal(f4_from_bits(u4_and(rotation, u4_splat(INT32_MAX))),
                                               f4_splat(0.1f))) == 0xF)) {
            rotation = u4_load(&identity);
        }
        differs |= u4_mask(u4_equal(rotation, u4_load(&pose->rotation))) ^ 0xF;
        u4_store(&pose->rotation, rotation);
    }
    return differs != 0;
}

/* By value, so that the byte stores cannot be taken to change it. */
SLC_INLINE void store_places(const staging batch, bool shaped) {
    for (size_t i = 0; i < batch.count;) {
        uint32_t slot = (uint32_t)body_at(batch.bodies, i).id, any_staged = 0;
        slc_page *page = slot_page(batch.slots, slot);
        for (const uint32_t first = slot - page_index(slot); slot - first < BOX_PAGE_SIZE;) {
            const bool differs = shaped ? store_pose(&batch, i, page, slot - first)
                                        : store_bounds(batch.places, i, page, slot - first);
            /* A body that had a displacement changes even if it stays where it is. */
            const uint8_t staged = (page->staged[slot - first] | differs) != 0;
            page->staged[slot - first] = staged;
            any_staged |= staged;
            if (++i == batch.count) {
                break;
            }
            slot = (uint32_t)body_at(batch.bodies, i).id;
        }
        page_note_staged(page, any_staged);
    }
}

static bool make_room_for_displacements(const staging *batch) {
    for (uint32_t i = 0; batch->displacements.first && i < batch->count; i++) {
        if (!slc_slots_need_extras(batch->slots, (uint32_t)body_at(batch->bodies, i).id)) {
            return false;
        }
    }
    return true;
}

/* Follows the store of the places. A body named twice takes its later displacement too. */
static void store_displacements(const staging *batch) {
    for (uint32_t i = 0; batch->displacements.first && i < batch->count; i++) {
        const uint32_t slot = (uint32_t)body_at(batch->bodies, i).id, index = page_index(slot);
        const slc_vec3 displacement = vector_at(batch->displacements, i);
        slc_page *page = slot_page(batch->slots, slot);
        if (v3_is_zero(displacement)) {
            page->staged[index] &= STAGED_MOVED;
            continue;
        }
        page_extras(page)->displacements[index] = displacement;
        if (!batch->shaped) {
            page_extras(page)->placements[index].bounds = page_box(page, index);
        }
        page->staged[index] = STAGED_MOVED | STAGED_STRETCHED;
        page_note_staged(page, STAGED_MOVED | STAGED_STRETCHED);
    }
}

static slc_result check_and_store(const staging *batch) {
    if (!is_valid(batch)) {
        return name_fault(batch);
    }
    if (!make_room_for_displacements(batch)) {
        return result_out_of_memory();
    }
    if (batch->shaped) {
        store_places(*batch, true);
    } else {
        store_places(*batch, false);
    }
    store_displacements(batch);
    return result_ok();
}

static slc_result stage(const body_store *store, staging batch, const char *places_name) {
    if (writer_lock_is_stepping(&store->lock)) {
        return result_during_step();
    }
    if (batch.count > 0 && (!batch.bodies.first || !batch.places.first)) {
        return result_null(batch.bodies.first ? places_name : "bodies");
    }
    batch.slots = &store->slots;
    float_mode host = float_mode_enter();
    slc_result result = check_and_store(&batch);
    float_mode_leave(host);
    return result;
}

slc_result slc_stage_poses(const body_store *store, const slc_pose_batch *batch) {
    SLC_REQUIRE(batch);
    const staging poses = {
        .count = batch->count,
        .shaped = true,
        .bodies = column_of(batch->bodies, batch->body_stride, sizeof(slc_body)),
        .places = column_of(batch->positions, batch->position_stride, sizeof(slc_position)),
        .rotations = column_of(batch->rotations, batch->rotation_stride, sizeof(slc_quat)),
        .displacements =
            column_of(batch->displacements, batch->displacement_stride, sizeof(slc_vec3))};
    return stage(store, poses, "positions");
}

slc_result slc_stage_bounds(const body_store *store, const slc_bounds_batch *batch) {
    SLC_REQUIRE(batch);
    const staging bounds = {
        .count = batch->count,
        .bodies = column_of(batch->bodies, batch->body_stride, sizeof(slc_body)),
        .places = column_of(batch->bounds, batch->bounds_stride, sizeof(slc_bounds)),
        .displacements =
            column_of(batch->displacements, batch->displacement_stride, sizeof(slc_vec3))};
    return stage(store, bounds, "bounds");
}
