/* For games that run on several machines: rollback beside streaming, queries into the past, and
 * worlds that are compared and sent. */
#ifndef SLUICE_NETCODE_H
#define SLUICE_NETCODE_H

#include "cooked.h"
#include "query.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Snapshots without the scenery ----
 * The *scenery* is the static bodies, less any that had another motion after the first such save.
 *
 * Restoring takes the other bodies back, with their handles, exclusions, pairs and contacts. The
 * scenery, open chunks, the rules and the origin stay as they are. Whatever has happened to them
 * since the save counts as done just after the restore: so a contact with a static body that has
 * gone is listed, and the next step ends it as removed. Scenery that was set moving since is put
 * back as it last was while static.
 *
 * A slot that a moving body has left takes no scenery until every older such snapshot has been
 * saved over or destroyed. For worlds to agree on handles while they save or stream at different
 * times, give the scenery reserved slots.
 *
 * slc_world_restore has these errors too. WRONG_STATE if a whole snapshot has been restored since;
 * or, with the slot as its index, if scenery or a chunk has the reserved slot of a saved body.
 * OUT_OF_RANGE, likewise, if the rules now lack a saved body's layer, or a shift of the origin puts
 * it beyond the limit. */

typedef struct slc_save_desc {
    /* Leaves out the scenery, so that size and time follow the other bodies. Such a snapshot can be
     * saved and restored while chunks are open. */
    bool skip_static;
} slc_save_desc;

/* With a null or zeroed desc, it is slc_world_save. An earlier `*snapshot` may be of either kind.
 * Any thread. */
SLC_API slc_result slc_world_save_with(slc_world *world, const slc_save_desc *desc,
                                       slc_snapshot **snapshot);

/* ---- Queries into the past ---- */

/* What slc_world_query gave at the save, among the bodies that the snapshot holds, with the
 * handles, the rules and the origin of that time. It takes no lock and allocates nothing. Any
 * threads at once, beside steps and restores or after the world has gone, but not beside a save
 * into this snapshot. */
SLC_API slc_result slc_snapshot_query(const slc_snapshot *snapshot, const slc_query *query,
                                      slc_query_result *result);

/* The same for slc_world_query_batch, on `jobs`, which may be null. */
SLC_API slc_result slc_snapshot_query_batch(const slc_snapshot *snapshot, slc_jobs *jobs,
                                            const slc_query *queries, uint32_t count, size_t stride,
                                            slc_query_result *results);

/* ---- Sending a world ----
 * docs/world-format.md specifies the bytes. */

/* The first 8 bytes of a written world, and the version that this release writes. */
#define SLC_WORLD_MAGIC "\x89SWORLD\n"
#define SLC_WORLD_VERSION 1u

/* Writes all that a whole snapshot holds, with the shapes, group tables, rules, margin, contact
 * tolerance and manifold limit. Custom rules are left for the reader to have. An open chunk is left
 * out, and its slots are written as they were before it. The writer is called only when all is
 * ready. Errors: UNSUPPORTED, with the body's slot as its index, for a custom shape or a group
 * table with a callback, unless it is named as below; WRONG_STATE during a step, or while a chunk
 * is open whose slots were not reserved; SYSTEM if the writer refuses. Any thread, but not beside
 * staging.
 */
SLC_API slc_result slc_world_write(slc_world *world, const slc_writer *writer);

/* Makes a world that has no bodies into the one that was written. From then on the same calls give
 * the same handles, contacts and events in both; if either saves without the scenery, that needs
 * its reserved slots, as above. It keeps its own jobs, pair limit, narrow phase and callbacks. Set
 * the callbacks first: if they are not of the writer's kinds, the next step puts every pair through
 * them. Discard any handles that it issued before. Its shapes and group tables are new objects, so
 * name those that later calls will pass, or take them from slc_body_get.
 *
 * The desc's allocator is for the shapes, tables and rules, and zero is the world's. The bytes need
 * not be trusted. Errors: BAD_FORMAT with the cause; NEWER_FORMAT, with the version as its index;
 * LIMIT for `max_parts`; UNSUPPORTED if only one of the two builds has double positions;
 * INVALID_ARGUMENT if the world lacks the writer's custom rules or its kind of narrow phase;
 * WRONG_STATE during a step, if it has bodies or an open chunk, or if it has a capture or snapshots
 * and another margin, tolerance or manifold limit. Any thread, beside queries but no other call on
 * the world. */
SLC_API slc_result slc_world_read(slc_world *world, const slc_load_desc *desc);

/* A shape, or else a group table, that both sides have, under a name of the host's choosing. */
typedef struct slc_asset {
    uint64_t name;
    slc_shape *shape;
    slc_group_table *group_table;
} slc_asset;

typedef struct slc_transfer_desc {
    /* Wherever the world uses one of these, in a compound too, only its name and a hash of its
     * contents are written. The reader may list more than the writer, and in any order. */
    const slc_asset *assets;
    uint32_t asset_count;
} slc_transfer_desc;

/* The same, with a `transfer` that may be null. More errors: INVALID_ARGUMENT with its index for an
 * asset that is not one thing or that repeats a name; and in reading, with the low 32 bits of the
 * name as its index, for one that is missing or is not what the writer had. */
SLC_API slc_result slc_world_write_with(slc_world *world, const slc_transfer_desc *transfer,
                                        const slc_writer *writer);
SLC_API slc_result slc_world_read_with(slc_world *world, const slc_transfer_desc *transfer,
                                       const slc_load_desc *desc);

/* ---- Detecting a desync ---- */

typedef struct slc_hash_desc {
    /* Leaves out the static bodies, but not the others' pairs and contacts with them, in which
     * they count by their slots alone. */
    bool skip_static;
} slc_hash_desc;

/* A hash of the bodies with their handles and what is staged, the exclusions, the pairs, the
 * contacts with their warm starts, and the origin. Equal worlds give equal hashes on every
 * platform. It leaves out user data, which may be pointers, and the rules and callbacks; a shape
 * counts by its type, size and material. It is no defence against forgery. `desc` may be null.
 * Errors: WRONG_STATE during a step. Any thread, but not beside staging. */
SLC_API slc_result slc_world_get_hash(slc_world *world, const slc_hash_desc *desc, uint64_t *hash);

#ifdef __cplusplus
}
#endif

#endif
