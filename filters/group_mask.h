/* The two-way test of groups and masks, for solver bits and compound children. */
#ifndef SLUICE_FILTERS_GROUP_MASK_H
#define SLUICE_FILTERS_GROUP_MASK_H

#include <sluice/filter.h>

/* Left at zero, both have every bit. */
static inline slc_group_mask group_mask_resolve(slc_group_mask bits) {
    return bits.group | bits.mask ? bits : (slc_group_mask){UINT32_MAX, UINT32_MAX};
}

static inline bool group_masks_pass(slc_group_mask a, slc_group_mask b) {
    a = group_mask_resolve(a);
    b = group_mask_resolve(b);
    return (a.group & b.mask) && (b.group & a.mask);
}

#endif
