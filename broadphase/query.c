/* Probes against single boxes. */
#include "broadphase/query_lanes.h"

void slc_probe_orient(slc_probe *probe, const slc_pose *pose, slc_vec3 half_size) {
    const basis turned = basis_from_quat(pose->rotation);
    const slc_vec3 own[3] = {turned.x, turned.y, turned.z};
    const slc_vec3 world[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    probe->kind = PROBE_ORIENTED_BOX;
    probe->centre = pose->position;
    probe->bounds = bounds_around(pose->position, basis_reach(&turned, half_size));
    /* Any direction is a sound axis, so nearly parallel edges need no special case. */
    for (uint32_t i = 0; i < PROBE_AXIS_COUNT; i++) {
        slc_vec3 direction = i < 9 ? v3_cross(own[i % 3], world[i / 3]) : own[i % 3];
        float radius = v3_dot(v3_abs(basis_unrotate(&turned, direction)), half_size);
        probe->axes[i] = (slc_probe_axis){direction, radius};
    }
}

bool slc_probe_meets(const slc_probe *probe, float length, const slc_bounds *box) {
    slc_node node;
    for (uint32_t axis = 0; axis < 3; axis++) {
        f4_store(node.min[axis], f4_splat(v3_axis(box->min, axis)));
        f4_store(node.max[axis], f4_splat(v3_axis(box->max, axis)));
    }
    probe_lanes lanes;
    spread_probe(&lanes, probe, probe->kind);
    f4 entry;
    return u4_mask(test_node(&lanes, probe->kind, &node, cast_span(0, length), &entry));
}

bool slc_box_cast(const slc_bounds *start, slc_vec3 direction, const slc_bounds *box,
                  slc_box_entry *entry) {
    const slc_vec3 to_min = v3_sub(box->min, start->max), to_max = v3_sub(box->max, start->min);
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
