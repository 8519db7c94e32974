/* What the page's worker calls. src/worker/library.ts declares the same functions.
 *
 * One instance of the module holds one file. A call answers by building a value through reply.h,
 * whose shape src/protocol.ts describes. Bodies are the ids of their handles, and zero is none. */
#ifndef INSPECTOR_BRIDGE_H
#define INSPECTOR_BRIDGE_H

#include <stdbool.h>
#include <stdint.h>

/* ---- session.c ---- */

void inspect_open(double file_size);

/* Runs one step on the way to `target`, from the nearest bookmark if that saves work. A step that
 * is run for the first time is described in the reply. Returns the step that the world is now at,
 * or -1 if it is at none. */
int32_t inspect_step_towards(int32_t target);

/* ---- scene.c ---- */

void inspect_show_all_layers(void);
void inspect_hide_layer(uint64_t layer);

/* `tree_depth` is negative for no nodes. */
void inspect_scene(bool contacts, bool bounds, int32_t tree_depth, bool queries);

/* The shown bodies along a ray, nearest first. */
void inspect_pick(float x, float y, float z, float dx, float dy, float dz);

/* ---- bodies.c ---- */

void inspect_find(uint64_t slot_or_user_data);
void inspect_body(uint64_t body);
void inspect_pair(uint64_t a, uint64_t b);

/* ---- history.c ---- */

/* When a body's contacts began and ended. `other` is zero for those with any body. If they are too
 * many to list, it takes those around `near_step`. */
void inspect_history(uint64_t body, uint64_t other, uint32_t near_step);

/* ---- probe.c: the one query that is being looked at ---- */

void inspect_clear_probe(void);
void inspect_take_query(uint32_t index);

/* `shape` is an slc_shape_type, or negative for a ray. The two calls after it complete the cast. */
void inspect_make_cast(int32_t shape, float size, float length, bool back_faces);
void inspect_aim_cast(float x, float y, float z, float dx, float dy, float dz);
void inspect_filter_cast(uint64_t as_layer);

void inspect_probe(uint64_t chosen_body);

/* ---- queries.c ---- */

/* `tag` is negative for any. With a body, only the queries that would meet it but for filters. */
void inspect_queries(double tag, bool only_misses, uint64_t meeting);

/* ---- diagnosis.c ---- */

void inspect_diagnosis(void);
void inspect_statistics(void);

#endif
