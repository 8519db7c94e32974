/* One body's data, gathered from the columns that hold it. */
#ifndef SLUICE_ENGINE_BODIES_BODY_RECORD_H
#define SLUICE_ENGINE_BODIES_BODY_RECORD_H

#include "base/position.h"
#include "base/validate.h"
#include "filters/motion.h"

/* Private bits of the flag word. */
#define BODY_SHAPED (1u << 20)
#define BODY_GROUPED (1u << 21)
#define BODY_PADDED (1u << 22)     /* a margin inflates its box in the tree */
#define BODY_HAS_TRAITS (1u << 23) /* its traits are not all zero */

/* What most bodies leave at zero, as the host gave it. */
typedef struct slc_body_traits {
    slc_filter_words words;
    slc_group_mask solver_bits;
    uint32_t group, subgroup;
    float friction, restitution, margin;
    uint8_t friction_combine, restitution_combine;
    int16_t dominance;
} slc_body_traits;

/* Where a body is: a pose if it has a shape, or else its box. */
typedef union slc_placement {
    slc_pose pose;
    slc_bounds bounds;
} slc_placement;

/* Everything but where it is. */
typedef struct slc_body_record {
    uint32_t generation; /* zero: no body */
    uint32_t flags;
    uint64_t user_data;
    slc_layer layer;
    slc_shape *shape;
    slc_group_table *group_table;
    slc_body_traits traits;
} slc_body_record;

/* A whole body, on its way into the world. */
typedef struct slc_body_entry {
    slc_body_record record;
    slc_placement placement;
    slc_bounds box; /* as a leaf holds it */
    uint32_t slot, tree;
} slc_body_entry;

static inline bool record_is_in_a_tree(const slc_body_record *record) {
    return record->generation && !(record->flags & SLC_BODY_DISABLED);
}

/* The references to its shape and its group table. */
void slc_record_retain(const slc_body_record *record);
void slc_record_release(const slc_body_record *record);

/* The bounds of a body with this shape, or with none, inflated by `margin`. */
slc_bounds slc_placement_box(const slc_placement *placement, const slc_shape *shape, float margin);

/* A box that also holds itself moved by `displacement`. */
slc_bounds slc_box_stretch(slc_bounds box, slc_vec3 displacement);

/* The bytes of it that mean anything. */
static inline size_t placement_size(bool shaped) {
    return shaped ? sizeof(slc_pose) : sizeof(slc_bounds);
}

/* The same place after the origin has moved by `offset`. */
static inline slc_placement placement_shift(slc_placement placement, bool shaped,
                                            slc_position offset) {
    if (shaped) {
        placement.pose.position = position_shift(placement.pose.position, offset);
    } else {
        placement.bounds = (slc_bounds){position_shift(placement.bounds.min, offset),
                                        position_shift(placement.bounds.max, offset)};
    }
    return placement;
}

/* Sets the entry's box from its record and placement. */
void slc_entry_fit_box(slc_body_entry *entry, float world_margin);

static inline slc_body handle_of(uint32_t slot, uint32_t generation) {
    return (slc_body){(uint64_t)generation << 32 | slot};
}

static inline uint32_t handle_generation(slc_body body) {
    return (uint32_t)(body.id >> 32);
}

/* Zero for a sensor or a bounds-only body. */
static inline float body_margin(uint32_t flags, const slc_body_traits *traits, float world_margin) {
    return flags & BODY_PADDED ? value_or_default(traits->margin, world_margin * 0.5f) : 0;
}

#endif
