/* The host's writes, as sluice/body.h describes them. Each checks all of its arguments. */
#ifndef SLUICE_ENGINE_WRITE_HOST_WRITES_H
#define SLUICE_ENGINE_WRITE_HOST_WRITES_H

#include "engine/write/turn.h"

/* body_life.c */
slc_result slc_write_add(write_caller caller, const slc_body_desc *descs, uint32_t count,
                         size_t stride, slc_body *bodies);
slc_result slc_write_remove_many(write_caller caller, const slc_body *bodies, uint32_t count,
                                 size_t stride);
slc_result slc_write_remove(write_caller caller, slc_body body);

/* body_change.c */
slc_result slc_write_change(write_caller caller, slc_body body, uint32_t fields,
                            const slc_body_desc *desc);
slc_result slc_write_flags(write_caller caller, slc_body body, uint32_t flags, bool on);
slc_result slc_write_refilter(write_caller caller, slc_body body);
slc_result slc_write_add_exclusion(write_caller caller, slc_body a, slc_body b);
slc_result slc_write_remove_exclusion(write_caller caller, slc_body a, slc_body b);
slc_result slc_write_pose(write_caller caller, slc_body body, const slc_pose *pose);
slc_result slc_write_bounds(write_caller caller, slc_body body, const slc_bounds *bounds);

/* chunk.c */
slc_result slc_write_prepare_chunk(write_caller caller, const slc_body_desc *descs, uint32_t count,
                                   size_t stride, slc_body *bodies, slc_chunk **chunk);

/* staging.c */
slc_result slc_stage_poses(const body_store *store, const slc_pose_batch *batch);
slc_result slc_stage_bounds(const body_store *store, const slc_bounds_batch *batch);

#endif
