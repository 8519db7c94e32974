#include "engine/transfer/assets.h"

#include "engine/record/capture_objects.h"
#include "engine/transfer/hashes.h"
#include "filters/groups.h"
#include "geometry/compound/compound.h"
#include "geometry/cooked/shape_record.h"

/* ---- Names ---- */

static slc_result add_asset(asset_table *table, uint32_t index) {
    const slc_asset *asset = &table->assets[index];
    if (!asset->shape == !asset->group_table) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "assets",
                            "must have either a shape or a group table");
    }
    if (slc_key_index_put(&table->by_name, asset->name) != index) {
        return result_error(SLC_ERROR_INVALID_ARGUMENT, "assets", "repeats an earlier one's name");
    }
    const uint64_t address = asset->shape ? (uintptr_t)asset->shape : (uintptr_t)asset->group_table;
    if (slc_key_index_put(&table->by_address, address) == array_length(table->first_assets)) {
        array_put(table->first_assets, index);
    }
    return result_ok();
}

slc_result slc_assets_open(asset_table *table, slc_heap *heap, const slc_transfer_desc *transfer) {
    table->heap = table->record.heap = heap;
    const uint32_t count = transfer ? transfer->asset_count : 0;
    if (count == 0) {
        return result_ok();
    }
    table->assets = transfer->assets;
    if (!table->assets) {
        return result_null("assets");
    }
    if (!slc_key_index_reserve(&table->by_name, heap, count) ||
        !slc_key_index_reserve(&table->by_address, heap, count) ||
        !array_reserve(heap, table->first_assets, count)) {
        return result_out_of_memory();
    }
    for (uint32_t index = 0; index < count; index++) {
        SLC_TRY(result_at(add_asset(table, index), index));
    }
    return result_ok();
}

void slc_assets_free(asset_table *table) {
    slc_key_index_free(&table->by_name, table->heap);
    slc_key_index_free(&table->by_address, table->heap);
    slc_key_index_free(&table->hashed, table->heap);
    array_free(table->heap, table->first_assets);
    array_free(table->heap, table->hashes);
    array_free(table->heap, table->record.data);
}

const slc_asset *slc_assets_find_name(const asset_table *table, uint64_t name) {
    const uint32_t index = slc_key_index_find(&table->by_name, name);
    return index == SLC_NO_INDEX ? NULL : &table->assets[index];
}

const slc_asset *slc_assets_find_address(const asset_table *table, const void *address) {
    const uint32_t at = slc_key_index_find(&table->by_address, (uintptr_t)address);
    return at == SLC_NO_INDEX ? NULL : &table->assets[table->first_assets[at]];
}

/* ---- Contents ---- */

static uint32_t no_number(const slc_shape *held, const void *context) {
    (void)held;
    (void)context;
    return 0;
}

/* All but the shapes that it holds. A child's user data is left out, since it may be a pointer. */
static void describe(slc_wire *wire, const slc_shape *shape) {
    wire->at = 0;
    if (shape->type != SLC_SHAPE_COMPOUND) {
        slc_shape_write_record(wire, shape, no_number, NULL);
        return;
    }
    for (uint32_t i = 0; i < as_compound(shape)->child_count; i++) {
        slc_compound_child child = as_compound(shape)->children[i];
        wire_child(wire, &child);
        wire_field(wire, child.skipped_ids);
    }
}

/* False if memory runs out. */
static bool hash_shape(asset_table *table, const slc_shape *shape, uint64_t *hash) {
    uint32_t at = slc_key_index_find(&table->hashed, (uintptr_t)shape);
    if (at != SLC_NO_INDEX) {
        *hash = table->hashes[at];
        return true;
    }
    describe(&table->record, shape);
    if (table->record.failed) {
        return false;
    }
    *hash = hash_word(shape->type, slc_cooked_checksum(table->record.data, table->record.at));
    for (uint32_t i = 0; slc_shape_held(shape, i); i++) {
        uint64_t held;
        if (!hash_shape(table, slc_shape_held(shape, i), &held)) {
            return false;
        }
        *hash = hash_word(*hash, held);
    }
    return array_push(table->heap, table->hashes, *hash) &&
           slc_key_index_add(&table->hashed, table->heap, (uintptr_t)shape, &at);
}

static uint64_t hash_group_table(const slc_group_table *table) {
    uint64_t hash = hash_two(0, table->subgroup_count, !table->collide);
    for (uint64_t i = 0; !table->collide && i < group_table_words(table->subgroup_count); i++) {
        hash = hash_word(hash, table->disabled[i]);
    }
    return hash;
}

slc_result slc_assets_hash(asset_table *table, const slc_asset *asset, uint64_t *hash) {
    if (asset->shape) {
        return hash_shape(table, asset->shape, hash) ? result_ok() : result_out_of_memory();
    }
    *hash = hash_group_table(asset->group_table);
    return result_ok();
}
