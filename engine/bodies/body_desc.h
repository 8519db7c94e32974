/* Between the host's description of a body and the engine's record of it. */
#ifndef SLUICE_ENGINE_BODIES_BODY_DESC_H
#define SLUICE_ENGINE_BODIES_BODY_DESC_H

#include "engine/bodies/body_record.h"

/* A private flag: it was added with no shape, and with a position that lay outside its bounds. */
#define BODY_POSITION_IGNORED (1u << 30)

#define FIELDS_ALL ((uint32_t)SLC_FIELD_DOMINANCE * 2 - SLC_FIELD_SHAPE)

/* Checks the named fields, and gives a record that has only those. */
slc_result slc_desc_read_fields(const slc_body_desc *desc, uint32_t fields, const slc_rules *rules,
                                slc_body_record *record);

/* Checks the pose, or the bounds if the desc has no shape. */
slc_result slc_desc_read_placement(const slc_body_desc *desc, slc_placement *placement);

/* Checks a new body, and gives all of its entry but the generation. It takes no references. */
slc_result slc_desc_read(const slc_body_desc *desc, const slc_rules *rules, float world_margin,
                         slc_body_entry *entry);

/* The same for a host's strided array. An error has the index. */
slc_result slc_descs_read(const slc_body_desc *descs, uint32_t count, size_t stride,
                          const slc_rules *rules, float world_margin, slc_body_entry *entries);

slc_result slc_validate_flags(uint32_t flags);

void slc_record_take_fields(slc_body_record *record, const slc_body_record *from, uint32_t fields);

/* Sets the private flags from the rest of the record. */
void slc_record_derive_flags(slc_body_record *record, float world_margin);

/* All but the pose, the bounds and the slot. */
slc_body_desc slc_record_describe(const slc_body_record *record);

#endif
