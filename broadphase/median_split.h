/* Orders bodies by splitting them at medians, from the top down. It costs several times what
 * sorting by Morton keys does, and gives fuller nodes and a shorter tree. So it suits trees that
 * last. */
#ifndef SLUICE_BROADPHASE_MEDIAN_SPLIT_H
#define SLUICE_BROADPHASE_MEDIAN_SPLIT_H

#include "broadphase/keys.h"

/* As slc_order_items. Of the keys it uses only the bits above the Morton code. */
void slc_order_by_medians(const slc_key_coder *coder, uint64_t *items, uint64_t *spare,
                          uint32_t count, uint8_t *gaps);

#endif
