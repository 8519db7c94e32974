/* The bounds pairs as bytes, for captures and written worlds. */
#ifndef SLUICE_ENGINE_RECORD_PAIR_WIRE_H
#define SLUICE_ENGINE_RECORD_PAIR_WIRE_H

#include "base/wire.h"
#include "engine/bodies/body_store.h"

/* `pending` is the store, if bodies may have left it since the pairs were found; or else null. It
 * has no write log. */
void slc_pair_list_write(slc_wire *wire, slc_pair_list pairs, const body_store *pending);

/* From bytes that are not trusted, into an empty array on the wire's heap. The user data of the
 * bodies that have left goes into `pending`, whose changes cover the version's slots. */
slc_result slc_pair_list_read(slc_wire *wire, const world_version *version,
                              const body_store *pending, slc_pair **pairs);

#endif
