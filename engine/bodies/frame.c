/* A frame's columns: reading and writing one body, and bringing one frame up to date with another.
 */
#include "engine/bodies/frame.h"

#include "base/array.h"
#include "filters/groups.h"

#include <sluice/shape.h>

/* ---- Columns ---- */

static void copy_shapes(void *to_items, const void *from_items, uint32_t count) {
    slc_shape **to = to_items, *const *from = from_items;
    for (uint32_t i = 0; i < count; i++) {
        if (to[i] != from[i]) {
            slc_shape_retain(from[i]);
            slc_shape_release(to[i]);
            to[i] = from[i];
        }
    }
}

static void copy_group_tables(void *to_items, const void *from_items, uint32_t count) {
    slc_group_table **to = to_items, *const *from = from_items;
    for (uint32_t i = 0; i < count; i++) {
        if (to[i] != from[i]) {
            slc_group_table_retain(from[i]);
            slc_group_table_release(to[i]);
            to[i] = from[i];
        }
    }
}

static const struct {
    uint32_t item_size, stripe_shift;
    slc_mirror_copy_fn *copy; /* only for counted pointers */
} formats[COLUMN_COUNT] = {
    [COLUMN_GENERATION] = {sizeof(uint32_t), 6, NULL},
    [COLUMN_FLAGS] = {sizeof(uint32_t), 6, NULL},
    [COLUMN_USER_DATA] = {sizeof(uint64_t), 6, NULL},
    [COLUMN_LAYER] = {sizeof(slc_layer), 6, NULL},
    [COLUMN_TREE] = {sizeof(uint8_t), 8, NULL},
    [COLUMN_CLASS] = {sizeof(uint8_t), 8, NULL},
    [COLUMN_PLACE] = {sizeof(uint32_t), 6, NULL},
    [COLUMN_PLACEMENT] = {sizeof(slc_placement), 4, NULL},
    [COLUMN_SHAPE] = {sizeof(slc_shape *), 6, copy_shapes},
    [COLUMN_TRAITS] = {sizeof(slc_body_traits), 4, NULL},
    [COLUMN_GROUP_TABLE] = {sizeof(slc_group_table *), 6, copy_group_tables},
};

static void *item_of(const slc_mirror *column, uint32_t slot) {
    return (char *)column->items + (size_t)slot * column->item_size;
}

/* Lets go of the counted pointers from `count` on. */
static void shorten(slc_frame *frame, slc_column index, uint32_t count) {
    slc_mirror *column = &frame->columns[index];
    const void *none = NULL;
    for (; formats[index].copy && column->count > count; column->count--) {
        formats[index].copy(item_of(column, column->count - 1), &none, 1);
    }
}

void slc_frame_set_rules(slc_frame *frame, slc_rules *rules) {
    if (frame->rules != rules) {
        slc_rules_retain(rules);
        slc_rules_release(frame->rules);
        frame->rules = rules;
    }
}

void slc_frame_init(slc_frame *frame) {
    *frame = (slc_frame){0};
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        frame->columns[index] = mirror_of(formats[index].item_size, formats[index].stripe_shift);
    }
}

void slc_frame_free(slc_frame *frame, slc_frame_heaps heaps) {
    for (slc_column index = 0; index < COLUMN_COUNT; index++) {
        shorten(frame, index, 0);
        slc_mirror_free(&frame->columns[index], heaps.bodies);
    }
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        slc_tree_destroy(frame->trees[index], heaps.trees);
    }
    slc_kinds_free(&frame->kinds, heaps.bodies);
    slc_frame_set_rules(frame, NULL);
    slc_frame_init(frame);
}

bool slc_frame_extend(slc_frame *frame, slc_heap *heap, uint32_t slot) {
    if (slot < frame->slot_count) {
        return true;
    }
    frame->slot_count = (slot / SLOT_BLOCK + 1) * SLOT_BLOCK;
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        slc_mirror *column = &frame->columns[index];
        if ((index < COLUMN_PLACEMENT || column->count) &&
            !slc_mirror_extend(column, heap, frame->slot_count, frame->serial)) {
            return false;
        }
    }
    return true;
}

/* ---- One body ---- */

static slc_group_table *group_table_of(const slc_frame *frame, uint32_t slot) {
    const slc_mirror *column = &frame->columns[COLUMN_GROUP_TABLE];
    return column->count ? ((slc_group_table **)column->items)[slot] : NULL;
}

slc_body_record slc_frame_get_record(const slc_frame *frame, uint32_t slot) {
    uint32_t flags = frame_flags(frame)[slot];
    return (slc_body_record){.generation = frame_generations(frame)[slot],
                             .flags = flags & ~BODY_STRETCHED,
                             .user_data = frame_user_data(frame)[slot],
                             .layer = frame_layers(frame)[slot],
                             .shape = flags & BODY_SHAPED ? frame_shapes(frame)[slot] : NULL,
                             .group_table = group_table_of(frame, slot),
                             .traits = *frame_traits(frame, slot)};
}

slc_group slc_frame_get_group(const slc_frame *frame, uint32_t slot) {
    const slc_body_traits *traits = frame_traits(frame, slot);
    return (slc_group){traits->group, traits->subgroup, group_table_of(frame, slot)};
}

slc_placement slc_frame_get_placement(const slc_frame *frame, uint32_t slot) {
    if (frame_has_placement(frame_flags(frame)[slot])) {
        return frame_placements(frame)[slot];
    }
    return (slc_placement){.bounds = frame_leaf_box(frame, slot)};
}

/* `sign` is 1 to count the slot's body in, and -1 to count it out. */
static void count_body(slc_frame *frame, uint32_t slot, uint32_t sign) {
    uint32_t flags = frame_flags(frame)[slot];
    frame->body_count += frame_generations(frame)[slot] ? sign : 0;
    frame->shaped_count += flags & BODY_SHAPED ? sign : 0;
    frame->grouped_count += flags & BODY_GROUPED ? sign : 0;
    frame->padded_count += flags & (BODY_PADDED | BODY_STRETCHED) ? sign : 0;
    frame->every_step_count += flags & SLC_BODY_CALLBACKS_EVERY_STEP ? sign : 0;
}

/* An equal value leaves the stripe's stamp alone, which spares the next sync a copy. */
SLC_INLINE void put_item(slc_frame *frame, slc_column index, uint32_t slot, const void *value) {
    slc_mirror *column = &frame->columns[index];
    if (!column->count || memcmp(item_of(column, slot), value, formats[index].item_size) == 0) {
        return;
    }
    if (formats[index].copy) {
        formats[index].copy(item_of(column, slot), value, 1);
    } else {
        memcpy(item_of(column, slot), value, formats[index].item_size);
    }
    mirror_touch(column, slot, frame->serial);
}

static bool need_column(slc_frame *frame, slc_heap *heap, slc_column index, bool needed) {
    return !needed ||
           slc_mirror_extend(&frame->columns[index], heap, frame->slot_count, frame->serial);
}

bool slc_frame_put(slc_frame *frame, slc_heap *heap, uint32_t slot, const slc_body_record *record,
                   const slc_placement *placement) {
    const bool placed = frame_has_placement(record->flags);
    const bool has_traits = record->flags & BODY_HAS_TRAITS;
    if (!need_column(frame, heap, COLUMN_PLACEMENT, placed) ||
        !need_column(frame, heap, COLUMN_SHAPE, record->shape) ||
        !need_column(frame, heap, COLUMN_TRAITS, has_traits) ||
        !need_column(frame, heap, COLUMN_GROUP_TABLE, record->group_table)) {
        return false;
    }
    count_body(frame, slot, UINT32_MAX);
    put_item(frame, COLUMN_GENERATION, slot, &record->generation);
    put_item(frame, COLUMN_FLAGS, slot, &record->flags);
    put_item(frame, COLUMN_USER_DATA, slot, &record->user_data);
    put_item(frame, COLUMN_LAYER, slot, &record->layer);
    put_item(frame, COLUMN_SHAPE, slot, &record->shape);
    put_item(frame, COLUMN_GROUP_TABLE, slot, &record->group_table);
    if (has_traits) {
        put_item(frame, COLUMN_TRAITS, slot, &record->traits);
    }
    if (placed) {
        put_item(frame, COLUMN_PLACEMENT, slot, placement);
    }
    count_body(frame, slot, 1);
    return true;
}

bool slc_frame_set_stretched(slc_frame *frame, slc_heap *heap, uint32_t slot, bool stretched) {
    const uint32_t flags = frame_flags(frame)[slot] ^ BODY_STRETCHED;
    if (stretched != ((flags & BODY_STRETCHED) != 0)) {
        return true;
    }
    if (!need_column(frame, heap, COLUMN_PLACEMENT, stretched)) {
        return false;
    }
    count_body(frame, slot, UINT32_MAX);
    put_item(frame, COLUMN_FLAGS, slot, &flags);
    count_body(frame, slot, 1);
    return true;
}

/* ---- Whole frames ---- */

slc_tree *slc_frame_need_tree(slc_frame *frame, slc_heap *heap, uint32_t index) {
    if (!frame->trees[index]) {
        frame->trees[index] = slc_tree_create(heap);
    }
    return frame->trees[index];
}

static bool sync_column(slc_frame *to, slc_heap *heap, const slc_frame *from, slc_column index) {
    shorten(to, index, from->columns[index].count);
    return slc_mirror_sync(&to->columns[index], heap, &from->columns[index], formats[index].copy);
}

bool slc_frame_sync_bodies(slc_frame *to, slc_heap *heap, const slc_frame *from, uint32_t skipped) {
    for (slc_column index = 0; index < COLUMN_COUNT; index++) {
        if (!(skipped >> index & 1) && !sync_column(to, heap, from, index)) {
            return false;
        }
    }
    to->slot_count = from->slot_count;
    to->body_count = from->body_count;
    to->shaped_count = from->shaped_count;
    to->grouped_count = from->grouped_count;
    to->padded_count = from->padded_count;
    to->every_step_count = from->every_step_count;
    to->filled_trees = from->filled_trees;
    slc_frame_set_rules(to, from->rules);
    return slc_kinds_copy(&to->kinds, heap, &from->kinds);
}

bool slc_frame_sync_tree(slc_frame *to, slc_heap *heap, const slc_frame *from, uint32_t index) {
    if (from->trees[index]) {
        return slc_frame_need_tree(to, heap, index) &&
               slc_tree_sync(to->trees[index], heap, from->trees[index]);
    }
    if (to->trees[index]) {
        slc_tree_clear(to->trees[index], 0);
    }
    return true;
}

bool slc_frame_sync(slc_frame *to, slc_frame_heaps heaps, const slc_frame *from) {
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        if (!slc_frame_sync_tree(to, heaps.trees, from, index)) {
            return false;
        }
    }
    return slc_frame_sync_bodies(to, heaps.bodies, from, 0);
}

bool slc_frame_reserve_like(slc_frame *to, slc_frame_heaps heaps, const slc_frame *from) {
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        if (!slc_mirror_reserve(&to->columns[index], heaps.bodies, from->columns[index].count)) {
            return false;
        }
    }
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        if (from->trees[index] &&
            !(slc_frame_need_tree(to, heaps.trees, index) &&
              slc_tree_reserve_like(to->trees[index], heaps.trees, from->trees[index]))) {
            return false;
        }
    }
    return slc_kinds_reserve_like(&to->kinds, heaps.bodies, &from->kinds);
}

void slc_frame_drop_stale_references(slc_frame *to, slc_heap *heap, const slc_frame *from) {
    for (slc_column index = 0; index < COLUMN_COUNT; index++) {
        if (from->columns[index].count > to->columns[index].capacity) {
            shorten(to, index, 0);
        } else if (formats[index].copy) {
            (void)sync_column(to, heap, from, index);
        }
    }
    slc_frame_set_rules(to, from->rules);
}
