/* A record's references, and its box. */
#include "engine/bodies/body_record.h"

#include "base/position.h"
#include "filters/groups.h"
#include "geometry/core/geometry.h"

void slc_record_retain(const slc_body_record *record) {
    slc_shape_retain(record->shape);
    slc_group_table_retain(record->group_table);
}

void slc_record_release(const slc_body_record *record) {
    slc_shape_release(record->shape);
    slc_group_table_release(record->group_table);
}

slc_bounds slc_placement_box(const slc_placement *placement, const slc_shape *shape, float margin) {
    if (!shape) {
        return placement->bounds;
    }
    slc_bounds bounds = slc_shape_bounds_at(shape, &placement->pose);
    return margin > 0 ? world_bounds_inflate(bounds, margin) : bounds;
}

slc_bounds slc_box_stretch(slc_bounds box, slc_vec3 displacement) {
    return world_bounds_union(box, (slc_bounds){position_add(box.min, displacement),
                                                position_add(box.max, displacement)});
}

void slc_entry_fit_box(slc_body_entry *entry, float world_margin) {
    const slc_body_record *record = &entry->record;
    entry->box = slc_placement_box(&entry->placement, record->shape,
                                   body_margin(record->flags, &record->traits, world_margin));
}
