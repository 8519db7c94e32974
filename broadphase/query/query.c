/* Probes against single boxes. */
#include "broadphase/query/query_lanes.h"

void slc_probe_orient(slc_probe *probe, const slc_pose *pose, slc_vec3 half_size) {
    const basis turned = basis_from_quat(pose->rotation);
    const slc_vec3 own[3] = {turned.x, turned.y, turned.z};
    const slc_vec3 world[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    probe->kind = PROBE_ORIENTED_BOX;
    probe->centre = pose->position;
    const slc_vec3 reach = basis_reach(&turned, half_size);
    probe->bounds = bounds_in_world((aabb){v3_negate(reach), reach}, pose->position);
    /* Any direction is a sound axis, so nearly parallel edges need no special case. */
    for (uint32_t i = 0; i < PROBE_AXIS_COUNT; i++) {
        slc_vec3 direction = i < 9 ? v3_cross(own[i % 3], world[i / 3]) : own[i % 3];
        float radius = v3_dot(v3_abs(basis_unrotate(&turned, direction)), half_size);
        probe->axes[i] = (slc_probe_axis){direction, radius};
    }
}

static bool meets_in_floats(const slc_probe *probe, float length, aabb box) {
    slc_node node;
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4_store(node.min[axis], f4_splat(v3_axis(box.min, axis)));
        f4_store(node.max[axis], f4_splat(v3_axis(box.max, axis)));
    }
    probe_lanes lanes;
    spread_probe(&lanes, probe, probe->kind);
    lanes.slack = 0;
    f4 entry;
    return u4_mask(test_node(&lanes, probe->kind, &node, cast_span(0, length), &entry));
}

bool slc_probe_meets(const slc_probe *probe, float length, const slc_bounds *box) {
    if (probe->kind == PROBE_BOX) {
        return world_bounds_overlap(probe->bounds, *box);
    }
    if (!POSITIONS_ARE_DOUBLES) {
        return meets_in_floats(probe, length, bounds_rounded(*box));
    }
    /* Both are moved to the world's origin, where floats are fine enough. */
    const slc_position origin =
        probe->kind == PROBE_CAST ? world_bounds_centre(probe->bounds) : probe->centre;
    slc_probe moved;
    memcpy(&moved, probe,
           probe->kind == PROBE_ORIENTED_BOX ? sizeof moved : offsetof(slc_probe, axes));
    moved.bounds = (slc_bounds){position_shift(probe->bounds.min, origin),
                                position_shift(probe->bounds.max, origin)};
    moved.centre = (slc_position){0};
    return meets_in_floats(&moved, length, bounds_seen_from(*box, origin));
}

bool slc_box_cast(const slc_bounds *start, slc_vec3 direction, const slc_bounds *box,
                  slc_box_entry *entry) {
    const slc_vec3 to_min = position_offset(start->max, box->min);
    const slc_vec3 to_max = position_offset(start->min, box->max);
    float enter = 0, leave = INFINITY;
    uint32_t face = 0;
    SLC_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float gaps[2] = {v3_axis(to_min, axis), v3_axis(to_max, axis)};
        float part = v3_axis(direction, axis);
        uint32_t backwards = float_bits(part) >> 31;
        /* Within a face and along it, these are NaN, and lose every comparison. */
        float entering = gaps[backwards] / part, leaving = gaps[backwards ^ 1] / part;
        face = entering > enter ? axis : face;
        enter = max_f(entering, enter);
        leave = min_f(leaving, leave);
    }
    if (enter > min_f(leave, LONGEST_CAST)) {
        return false;
    }
    float normal[3] = {0};
    normal[face] = copysignf(1, -v3_axis(direction, face));
    bool inside = enter == 0;
    *entry = (slc_box_entry){enter, inside ? v3_negate(direction) : v3_from_array(normal), inside};
    return true;
}
