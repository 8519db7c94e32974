/* The group rule. */
#ifndef SLUICE_FILTERS_GROUPS_H
#define SLUICE_FILTERS_GROUPS_H

#include <sluice/filter.h>

void slc_group_table_retain(slc_group_table *table);

/* Refuses a subgroup that the table does not have. */
slc_result slc_group_validate(const slc_group *group);

bool slc_groups_allow(const slc_group *a, const slc_group *b);

#endif
