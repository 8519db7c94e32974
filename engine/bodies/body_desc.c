/* Checks descs, and converts them to records and back. */
#include "engine/bodies/body_desc.h"

#include "base/platform/compiler.h"
#include "base/validate.h"
#include "filters/groups.h"
#include "filters/rules.h"

#define DERIVED_FLAGS (BODY_SHAPED | BODY_GROUPED | BODY_PADDED | BODY_HAS_TRAITS)

/* ---- Checks ---- */

static slc_result validate_size_or_zero(float value, const char *name) {
    return value == 0 || value == SLC_EXACTLY_ZERO ? result_ok() : slc_validate_size(value, name);
}

static slc_result validate_combine(slc_combine rule, const char *name) {
    return (uint32_t)rule <= SLC_COMBINE_GEOMETRIC_MEAN
               ? result_ok()
               : result_error(SLC_ERROR_OUT_OF_RANGE, name, "is not a combine rule");
}

static slc_result validate_surface(const slc_surface *surface) {
    SLC_TRY(validate_size_or_zero(surface->friction, "surface.friction"));
    SLC_TRY(slc_validate_size(surface->restitution, "surface.restitution"));
    SLC_TRY(validate_combine(surface->friction_combine, "surface.friction_combine"));
    return validate_combine(surface->restitution_combine, "surface.restitution_combine");
}

slc_result slc_validate_flags(uint32_t flags) {
    return flags & ~BODY_PUBLIC_FLAGS
               ? result_error(SLC_ERROR_INVALID_ARGUMENT, "flags", "has a bit that is not a flag")
               : result_ok();
}

static slc_result validate_fields(const slc_body_desc *desc, uint32_t fields,
                                  const slc_rules *rules) {
    uint32_t tree;
    if (fields & SLC_FIELD_LAYER) {
        SLC_TRY(slc_rules_get_tree(rules, desc->layer, &tree));
    }
    if (fields & SLC_FIELD_MOTION && (uint32_t)desc->motion > SLC_MOTION_STATIC) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "motion", "is not a motion type");
    }
    if (fields & SLC_FIELD_GROUP) {
        SLC_TRY(slc_group_validate(&desc->group));
    }
    if (fields & SLC_FIELD_SURFACE) {
        SLC_TRY(validate_surface(&desc->surface));
    }
    if (fields & SLC_FIELD_DOMINANCE &&
        (desc->dominance < INT8_MIN || desc->dominance > INT8_MAX)) {
        return result_error(SLC_ERROR_OUT_OF_RANGE, "dominance", "is outside -128 to 127");
    }
    return fields & SLC_FIELD_MARGIN ? validate_size_or_zero(desc->margin, "margin") : result_ok();
}

/* ---- Descs to records ---- */

static slc_body_record record_of(const slc_body_desc *desc) {
    return (slc_body_record){
        .flags = desc->flags | (uint32_t)desc->motion << BODY_MOTION_SHIFT,
        .user_data = desc->user_data,
        .layer = desc->layer,
        .shape = desc->shape,
        .group_table = desc->group.table,
        .traits = {.words = desc->words,
                   .solver_bits = desc->solver_bits,
                   .group = desc->group.id,
                   .subgroup = desc->group.subgroup,
                   .friction = desc->surface.friction,
                   .restitution = desc->surface.restitution,
                   .margin = desc->margin,
                   .friction_combine = (uint8_t)desc->surface.friction_combine,
                   .restitution_combine = (uint8_t)desc->surface.restitution_combine,
                   .dominance = (int16_t)desc->dominance}};
}

static void take_traits(slc_body_traits *traits, const slc_body_traits *from, uint32_t fields) {
    if (fields & SLC_FIELD_GROUP) {
        traits->group = from->group;
        traits->subgroup = from->subgroup;
    }
    if (fields & SLC_FIELD_SURFACE) {
        traits->friction = from->friction;
        traits->restitution = from->restitution;
        traits->friction_combine = from->friction_combine;
        traits->restitution_combine = from->restitution_combine;
    }
    if (fields & SLC_FIELD_DOMINANCE) {
        traits->dominance = from->dominance;
    }
    traits->solver_bits = fields & SLC_FIELD_SOLVER_BITS ? from->solver_bits : traits->solver_bits;
    traits->words = fields & SLC_FIELD_WORDS ? from->words : traits->words;
    traits->margin = fields & SLC_FIELD_MARGIN ? from->margin : traits->margin;
}

void slc_record_take_fields(slc_body_record *record, const slc_body_record *from, uint32_t fields) {
    if (fields & SLC_FIELD_MOTION) {
        record->flags = (record->flags & ~BODY_MOTION_BITS) | (from->flags & BODY_MOTION_BITS);
    }
    record->shape = fields & SLC_FIELD_SHAPE ? from->shape : record->shape;
    record->layer = fields & SLC_FIELD_LAYER ? from->layer : record->layer;
    record->user_data = fields & SLC_FIELD_USER_DATA ? from->user_data : record->user_data;
    record->group_table = fields & SLC_FIELD_GROUP ? from->group_table : record->group_table;
    take_traits(&record->traits, &from->traits, fields);
}

static bool has_traits(const slc_body_traits *traits) {
    uint64_t words[sizeof *traits / sizeof(uint64_t)], any = 0;
    _Static_assert(sizeof words == sizeof *traits, "the traits are whole words");
    memcpy(words, traits, sizeof words);
    for (size_t i = 0; i < SLC_COUNT_OF(words); i++) {
        any |= words[i];
    }
    return any != 0;
}

void slc_record_derive_flags(slc_body_record *record, float world_margin) {
    bool padded = record->shape && !(record->flags & SLC_BODY_SENSOR) &&
                  body_margin(BODY_PADDED, &record->traits, world_margin) > 0;
    record->flags = (record->flags & ~DERIVED_FLAGS) | (record->shape ? BODY_SHAPED : 0) |
                    (record->traits.group ? BODY_GROUPED : 0) | (padded ? BODY_PADDED : 0) |
                    (has_traits(&record->traits) ? BODY_HAS_TRAITS : 0);
}

slc_result slc_desc_read_fields(const slc_body_desc *desc, uint32_t fields, const slc_rules *rules,
                                slc_body_record *record) {
    SLC_TRY(validate_fields(desc, fields, rules));
    slc_body_record whole = record_of(desc);
    *record = (slc_body_record){0};
    slc_record_take_fields(record, &whole, fields);
    return result_ok();
}

slc_result slc_desc_read_placement(const slc_body_desc *desc, slc_placement *placement) {
    *placement = (slc_placement){0};
    if (!desc->shape) {
        placement->bounds = desc->bounds;
        return slc_validate_bounds(&desc->bounds, "bounds");
    }
    placement->pose = (slc_pose){desc->position, quat_or_identity(desc->rotation)};
    return slc_validate_pose(&placement->pose);
}

static bool position_is_ignored(const slc_body_desc *desc) {
    const slc_position at = desc->position;
    return !desc->shape && (at.x != 0 || at.y != 0 || at.z != 0) &&
           !world_bounds_overlap(desc->bounds, (slc_bounds){at, at});
}

slc_result slc_desc_read(const slc_body_desc *desc, const slc_rules *rules, float world_margin,
                         slc_body_entry *entry) {
    SLC_TRY(slc_validate_flags(desc->flags));
    SLC_TRY(validate_fields(desc, FIELDS_ALL, rules));
    SLC_TRY(slc_desc_read_placement(desc, &entry->placement));
    entry->record = record_of(desc);
    entry->record.flags |= position_is_ignored(desc) ? BODY_POSITION_IGNORED : 0;
    entry->slot = desc->slot;
    entry->tree = slc_rules_tree(rules, desc->layer);
    slc_record_derive_flags(&entry->record, world_margin);
    slc_entry_fit_box(entry, world_margin);
    return result_ok();
}

slc_result slc_descs_read(const slc_body_desc *descs, uint32_t count, size_t stride,
                          const slc_rules *rules, float world_margin, slc_body_entry *entries) {
    for (uint32_t i = 0; i < count; i++) {
        slc_body_desc desc;
        memcpy(&desc, strided_at(descs, stride, sizeof desc, i), sizeof desc);
        SLC_TRY(result_at(slc_desc_read(&desc, rules, world_margin, &entries[i]), i));
    }
    return result_ok();
}

/* ---- Records to descs ---- */

slc_body_desc slc_record_describe(const slc_body_record *record) {
    const slc_body_traits *traits = &record->traits;
    return (slc_body_desc){.shape = record->shape,
                           .layer = record->layer,
                           .motion = flags_motion(record->flags),
                           .flags = record->flags & BODY_PUBLIC_FLAGS,
                           .user_data = record->user_data,
                           .group = {traits->group, traits->subgroup, record->group_table},
                           .solver_bits = traits->solver_bits,
                           .words = traits->words,
                           .surface = {traits->friction, traits->restitution,
                                       (slc_combine)traits->friction_combine,
                                       (slc_combine)traits->restitution_combine},
                           .margin = traits->margin,
                           .dominance = traits->dominance};
}
