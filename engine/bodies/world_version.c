/* A version's columns: reading and writing one body, and bringing one version up to date with
 * another.
 */
#include "engine/bodies/world_version.h"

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
    slc_versioned_array_copy_fn *copy; /* only for counted pointers */
} formats[COLUMN_COUNT] = {
    [COLUMN_GENERATION] = {sizeof(uint32_t), 6, NULL},
    [COLUMN_FLAGS] = {sizeof(uint32_t), 6, NULL},
    [COLUMN_USER_DATA] = {sizeof(uint64_t), 6, NULL},
    [COLUMN_LAYER] = {sizeof(slc_layer), 6, NULL},
    [COLUMN_TREE] = {sizeof(uint8_t), 8, NULL},
    [COLUMN_CLASS] = {sizeof(uint8_t), 8, NULL},
    [COLUMN_LEAF_LANE] = {sizeof(uint32_t), 6, NULL},
    [COLUMN_TAILS] = {sizeof(box_tails), 2, NULL},
    [COLUMN_PLACEMENT] = {sizeof(slc_placement), 4, NULL},
    [COLUMN_SHAPE] = {sizeof(slc_shape *), 6, copy_shapes},
    [COLUMN_TRAITS] = {sizeof(slc_body_traits), 4, NULL},
    [COLUMN_GROUP_TABLE] = {sizeof(slc_group_table *), 6, copy_group_tables},
};

static void *item_of(const versioned_array *column, uint32_t slot) {
    SLC_ASSERT(slot < column->count);
    return (char *)column->items + (size_t)slot * column->item_size;
}

/* Lets go of the counted pointers from `count` on. */
static void shorten(world_version *version, slc_column index, uint32_t count) {
    versioned_array *column = &version->columns[index];
    const void *none = NULL;
    for (; formats[index].copy && column->count > count; column->count--) {
        formats[index].copy(item_of(column, column->count - 1), &none, 1);
    }
}

void slc_version_set_rules(world_version *version, slc_rules *rules) {
    if (version->rules != rules) {
        slc_rules_retain(rules);
        slc_rules_release(version->rules);
        version->rules = rules;
    }
}

void slc_version_init(world_version *version) {
    *version = (world_version){0};
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        version->columns[index] =
            versioned_array_of(formats[index].item_size, formats[index].stripe_shift);
    }
}

void slc_version_free(world_version *version, version_heaps heaps) {
    for (slc_column index = 0; index < COLUMN_COUNT; index++) {
        shorten(version, index, 0);
        slc_versioned_array_free(&version->columns[index], heaps.bodies);
    }
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        slc_tree_destroy(version->trees[index], heaps.trees);
    }
    slc_filter_keys_free(&version->keys, heaps.bodies);
    slc_version_set_rules(version, NULL);
    slc_version_init(version);
}

void slc_version_clear(world_version *version) {
    for (slc_column index = 0; index < COLUMN_COUNT; index++) {
        shorten(version, index, 0);
        version->columns[index].count = 0;
    }
    version->slot_count = version->body_count = version->filled_trees = 0;
    version->shaped_count = version->grouped_count = 0;
    version->padded_count = version->every_step_count = version->seamless_count = 0;
    slc_filter_keys_clear(&version->keys);
    slc_version_set_rules(version, NULL);
}

bool slc_version_extend(world_version *version, slc_heap *heap, uint32_t slot) {
    if (slot < version->slot_count) {
        return true;
    }
    version->slot_count = (slot / SLOT_BLOCK + 1) * SLOT_BLOCK;
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        versioned_array *column = &version->columns[index];
        if ((index < COLUMN_TAILS || column->count) &&
            !slc_versioned_array_extend(column, heap, version->slot_count, version->serial)) {
            return false;
        }
    }
    return true;
}

/* ---- One body ---- */

static slc_group_table *group_table_of(const world_version *version, uint32_t slot) {
    const versioned_array *column = &version->columns[COLUMN_GROUP_TABLE];
    return column->count ? ((slc_group_table **)column->items)[slot] : NULL;
}

slc_body_record slc_version_get_record(const world_version *version, uint32_t slot) {
    SLC_ASSERT(slot < version->slot_count);
    uint32_t flags = version_flags(version)[slot];
    return (slc_body_record){.generation = version_generations(version)[slot],
                             .flags = flags & ~BODY_STRETCHED,
                             .user_data = version_user_data(version)[slot],
                             .layer = version_layers(version)[slot],
                             .shape = flags & BODY_SHAPED ? version_shapes(version)[slot] : NULL,
                             .group_table = group_table_of(version, slot),
                             .traits = *version_traits(version, slot)};
}

slc_group slc_version_get_group(const world_version *version, uint32_t slot) {
    const slc_body_traits *traits = version_traits(version, slot);
    return (slc_group){traits->group, traits->subgroup, group_table_of(version, slot)};
}

slc_placement slc_version_get_placement(const world_version *version, uint32_t slot) {
    SLC_ASSERT(slot < version->slot_count);
    if (version_has_placement(version_flags(version)[slot])) {
        return version_placements(version)[slot];
    }
    return (slc_placement){.bounds = version_leaf_box(version, slot)};
}

/* `sign` is 1 to count the slot's body in, and -1 to count it out. */
static void count_body(world_version *version, uint32_t slot, uint32_t sign) {
    uint32_t flags = version_flags(version)[slot];
    version->body_count += version_generations(version)[slot] ? sign : 0;
    version->shaped_count += flags & BODY_SHAPED ? sign : 0;
    version->grouped_count += flags & BODY_GROUPED ? sign : 0;
    version->padded_count += flags & (BODY_PADDED | BODY_STRETCHED) ? sign : 0;
    version->every_step_count += flags & SLC_BODY_CALLBACKS_EVERY_STEP ? sign : 0;
    version->seamless_count += flags_are_seamless(flags) ? sign : 0;
}

/* An equal value leaves the stripe's stamp alone, which spares the next sync a copy. */
SLC_INLINE void put_item(world_version *version, slc_column index, uint32_t slot,
                         const void *value) {
    versioned_array *column = &version->columns[index];
    if (!column->count || memcmp(item_of(column, slot), value, formats[index].item_size) == 0) {
        return;
    }
    if (formats[index].copy) {
        formats[index].copy(item_of(column, slot), value, 1);
    } else {
        memcpy(item_of(column, slot), value, formats[index].item_size);
    }
    versioned_array_touch(column, slot, version->serial);
}

static bool need_column(world_version *version, slc_heap *heap, slc_column index, bool needed) {
    return !needed || slc_versioned_array_extend(&version->columns[index], heap,
                                                 version->slot_count, version->serial);
}

bool slc_version_put(world_version *version, slc_heap *heap, const slc_body_entry *entry) {
    SLC_ASSERT(entry->slot != 0);
    SLC_ASSERT(entry->slot < version->slot_count);
    SLC_ASSERT(!entry->record.shape == !(entry->record.flags & BODY_SHAPED));
    const slc_body_record *record = &entry->record;
    const uint32_t slot = entry->slot;
    const bool placed = version_has_placement(record->flags);
    const bool has_traits = record->flags & BODY_HAS_TRAITS;
    if (!need_column(version, heap, COLUMN_TAILS, POSITIONS_ARE_DOUBLES) ||
        !need_column(version, heap, COLUMN_PLACEMENT, placed) ||
        !need_column(version, heap, COLUMN_SHAPE, record->shape) ||
        !need_column(version, heap, COLUMN_TRAITS, has_traits) ||
        !need_column(version, heap, COLUMN_GROUP_TABLE, record->group_table)) {
        return false;
    }
    count_body(version, slot, UINT32_MAX);
    put_item(version, COLUMN_GENERATION, slot, &record->generation);
    put_item(version, COLUMN_FLAGS, slot, &record->flags);
    put_item(version, COLUMN_USER_DATA, slot, &record->user_data);
    put_item(version, COLUMN_LAYER, slot, &record->layer);
    if (POSITIONS_ARE_DOUBLES) {
        const box_tails tails = tails_of(entry->box);
        put_item(version, COLUMN_TAILS, slot, &tails);
    }
    put_item(version, COLUMN_SHAPE, slot, &record->shape);
    put_item(version, COLUMN_GROUP_TABLE, slot, &record->group_table);
    if (has_traits) {
        put_item(version, COLUMN_TRAITS, slot, &record->traits);
    }
    if (placed) {
        put_item(version, COLUMN_PLACEMENT, slot, &entry->placement);
    }
    count_body(version, slot, 1);
    return true;
}

bool slc_version_set_stretched(world_version *version, slc_heap *heap, uint32_t slot,
                               bool stretched) {
    const uint32_t flags = version_flags(version)[slot] ^ BODY_STRETCHED;
    if (stretched != ((flags & BODY_STRETCHED) != 0)) {
        return true;
    }
    if (!need_column(version, heap, COLUMN_PLACEMENT, stretched)) {
        return false;
    }
    count_body(version, slot, UINT32_MAX);
    put_item(version, COLUMN_FLAGS, slot, &flags);
    count_body(version, slot, 1);
    return true;
}

/* ---- Whole versions ---- */

slc_tree *slc_version_need_tree(world_version *version, slc_heap *heap, uint32_t index) {
    SLC_ASSERT(index < SLC_MAX_TREES);
    if (!version->trees[index]) {
        version->trees[index] = slc_tree_create(heap);
    }
    return version->trees[index];
}

static bool sync_column(world_version *to, slc_heap *heap, const world_version *from,
                        slc_column index) {
    shorten(to, index, from->columns[index].count);
    return slc_versioned_array_sync(&to->columns[index], heap, &from->columns[index],
                                    formats[index].copy);
}

bool slc_version_sync_bodies(world_version *to, slc_heap *heap, const world_version *from,
                             uint32_t skipped) {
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
    to->seamless_count = from->seamless_count;
    to->filled_trees = from->filled_trees;
    slc_version_set_rules(to, from->rules);
    return slc_filter_keys_copy(&to->keys, heap, &from->keys);
}

bool slc_version_sync_tree(world_version *to, slc_heap *heap, const world_version *from,
                           uint32_t index) {
    if (from->trees[index]) {
        return slc_version_need_tree(to, heap, index) &&
               slc_tree_sync(to->trees[index], heap, from->trees[index]);
    }
    if (to->trees[index]) {
        slc_tree_clear(to->trees[index], 0);
    }
    return true;
}

bool slc_version_sync(world_version *to, version_heaps heaps, const world_version *from) {
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        if (!slc_version_sync_tree(to, heaps.trees, from, index)) {
            return false;
        }
    }
    return slc_version_sync_bodies(to, heaps.bodies, from, 0);
}

bool slc_version_reserve_like(world_version *to, version_heaps heaps, const world_version *from) {
    for (uint32_t index = 0; index < COLUMN_COUNT; index++) {
        if (!slc_versioned_array_reserve(&to->columns[index], heaps.bodies,
                                         from->columns[index].count)) {
            return false;
        }
    }
    for (uint32_t index = 0; index < SLC_MAX_TREES; index++) {
        if (from->trees[index] &&
            !(slc_version_need_tree(to, heaps.trees, index) &&
              slc_tree_reserve_like(to->trees[index], heaps.trees, from->trees[index]))) {
            return false;
        }
    }
    return slc_filter_keys_reserve_like(&to->keys, heaps.bodies, &from->keys);
}

void slc_version_drop_stale_references(world_version *to, slc_heap *heap,
                                       const world_version *from) {
    for (slc_column index = 0; index < COLUMN_COUNT; index++) {
        if (from->columns[index].count > to->columns[index].capacity) {
            shorten(to, index, 0);
        } else if (formats[index].copy) {
            (void)sync_column(to, heap, from, index);
        }
    }
    slc_version_set_rules(to, from->rules);
}
