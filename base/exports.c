/* What a binding needs, since it cannot read the headers: the version, and a symbol for each
 * function that they define inline. */
#define SLC_EXPORT_INLINE_API
#include <sluice/sluice.h>

slc_version slc_get_version(void) {
    return (slc_version){SLC_VERSION_MAJOR, SLC_VERSION_MINOR, SLC_VERSION_PATCH,
                         sizeof(slc_coordinate)};
}
