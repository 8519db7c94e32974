/* The public calls that write bodies. */
#include "engine/engine.h"
#include "engine/write/host_writes.h"

static write_caller caller_of(const slc_world *world) {
    return (write_caller){&world->engine->writes, world->order};
}

slc_result slc_bodies_add(slc_world *world, const slc_body_desc *descs, uint32_t count,
                          size_t stride, slc_body *bodies) {
    SLC_REQUIRE(world);
    return slc_write_add(caller_of(world), descs, count, stride, bodies);
}

slc_result slc_body_add(slc_world *world, const slc_body_desc *desc, slc_body *body) {
    SLC_REQUIRE(desc);
    return result_at(slc_bodies_add(world, desc, 1, 0, body), SLC_NO_INDEX);
}

slc_result slc_bodies_remove(slc_world *world, const slc_body *bodies, uint32_t count,
                             size_t stride) {
    SLC_REQUIRE(world);
    return slc_write_remove_many(caller_of(world), bodies, count, stride);
}

slc_result slc_body_remove(slc_world *world, slc_body body) {
    SLC_REQUIRE(world);
    return slc_write_remove(caller_of(world), body);
}

slc_result slc_body_change(slc_world *world, slc_body body, uint32_t fields,
                           const slc_body_desc *desc) {
    SLC_REQUIRE(world);
    return slc_write_change(caller_of(world), body, fields, desc);
}

slc_result slc_body_set_flags(slc_world *world, slc_body body, uint32_t flags, bool on) {
    SLC_REQUIRE(world);
    return slc_write_flags(caller_of(world), body, flags, on);
}

slc_result slc_body_refilter(slc_world *world, slc_body body) {
    SLC_REQUIRE(world);
    return slc_write_refilter(caller_of(world), body);
}

slc_result slc_exclusion_add(slc_world *world, slc_body a, slc_body b) {
    SLC_REQUIRE(world);
    return slc_write_add_exclusion(caller_of(world), a, b);
}

slc_result slc_exclusion_remove(slc_world *world, slc_body a, slc_body b) {
    SLC_REQUIRE(world);
    return slc_write_remove_exclusion(caller_of(world), a, b);
}

slc_result slc_body_set_pose(slc_world *world, slc_body body, const slc_pose *pose) {
    SLC_REQUIRE(world);
    return slc_write_pose(caller_of(world), body, pose);
}

slc_result slc_body_set_bounds(slc_world *world, slc_body body, const slc_bounds *bounds) {
    SLC_REQUIRE(world);
    return slc_write_bounds(caller_of(world), body, bounds);
}

slc_result slc_chunk_prepare(slc_world *world, const slc_body_desc *descs, uint32_t count,
                             size_t stride, slc_body *bodies, slc_chunk **chunk) {
    SLC_REQUIRE(world);
    return slc_write_prepare_chunk(caller_of(world), descs, count, stride, bodies, chunk);
}

slc_result slc_bodies_stage_poses(slc_world *world, const slc_pose_batch *batch) {
    SLC_REQUIRE(world);
    return slc_stage_poses(&world->engine->store, batch);
}

slc_result slc_bodies_stage_bounds(slc_world *world, const slc_bounds_batch *batch) {
    SLC_REQUIRE(world);
    return slc_stage_bounds(&world->engine->store, batch);
}

slc_result slc_world_reserve_slots(slc_world *world, uint32_t count, uint32_t *first) {
    SLC_REQUIRE(world);
    SLC_REQUIRE(first);
    slc_writer_lock_acquire(&world->engine->store.lock);
    slc_result result = slc_slots_reserve(&world->engine->store.slots, count, first);
    slc_writer_lock_release(&world->engine->store.lock);
    return result;
}
