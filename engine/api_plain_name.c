/* The symbol slc_world_create itself, for bindings and for programs that were compiled against the
 * first release. Both take positions for floats, so a library of doubles must not have it. */
#include <sluice/world.h>

#if !defined(SLUICE_DOUBLE_POSITIONS)
#undef slc_world_create

SLC_API slc_result slc_world_create(const slc_world_desc *desc, slc_world **world);

slc_result slc_world_create(const slc_world_desc *desc, slc_world **world) {
    return slc_world_create_without_double_positions(desc, world);
}
#endif
