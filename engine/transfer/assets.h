/* The shapes and group tables that a host has named, and hashes of their contents, by which a
 * reader tells that a name means what it did to the writer. */
#ifndef SLUICE_ENGINE_TRANSFER_ASSETS_H
#define SLUICE_ENGINE_TRANSFER_ASSETS_H

#include "base/key_index.h"
#include "base/wire.h"

#include <sluice/netcode.h>

typedef struct asset_table {
    slc_heap *heap;
    const slc_asset *assets;
    slc_key_index by_name; /* its numbers are their indices */
    slc_key_index by_address;
    uint32_t *first_assets; /* array: by `by_address` */

    slc_key_index hashed; /* shapes, by address */
    uint64_t *hashes;     /* array: by `hashed` */
    slc_wire record;      /* of the shape that is being hashed */
} asset_table;

/* Takes a zeroed table, which must be freed whatever the result. `transfer` may be null. */
slc_result slc_assets_open(asset_table *table, slc_heap *heap, const slc_transfer_desc *transfer);
void slc_assets_free(asset_table *table);

/* Null if there is none. */
const slc_asset *slc_assets_find_name(const asset_table *table, uint64_t name);
const slc_asset *slc_assets_find_address(const asset_table *table, const void *address);

/* The same in every process. It reads each shape once, however many others hold it. */
slc_result slc_assets_hash(asset_table *table, const slc_asset *asset, uint64_t *hash);

#endif
