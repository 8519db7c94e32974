/* Short ways to build a scene and to read its contacts. */
#ifndef SLUICE_TESTS_ENGINE_CONTACTS_FIXTURE_H
#define SLUICE_TESTS_ENGINE_CONTACTS_FIXTURE_H

#include "base/maths.h"
#include "base/platform/compiler.h"
#include "tests/support/shapes.h"

#include <sluice/contact.h>

#define assert_near(value, wanted, tolerance)                                                      \
    cr_assert(fabs((double)(value) - (wanted)) <= (tolerance), "%s is %g, not %g", #value,         \
              (double)(value), (double)(wanted))

/* A shape of any type whose top is at y = 0.5. A convex one is about 1 across, around the origin.
 */
slc_shape *make_shape(slc_shape_type type);

/* A flat mesh or height field at y = 0, from the origin to `cells * spacing` along x and z. */
slc_shape *make_ground(slc_shape_type type, uint32_t cells, float spacing);

slc_world *make_world(float margin);
slc_body add(slc_world *world, slc_body_desc desc);
void move(slc_world *world, slc_body body, slc_coordinate x, slc_coordinate y, slc_coordinate z);

/* Steps, and asserts how many contacts began and ended. */
#define assert_step(world, began, ended)                                                           \
    do {                                                                                           \
        assert_ok(slc_world_step(world));                                                          \
        slc_events events_ = slc_world_get_contact_events(world);                                  \
        cr_assert(events_.began_count == (began), "%u began and %u ended", events_.began_count,    \
                  events_.ended_count);                                                            \
        cr_assert(events_.ended_count == (ended), "%u began and %u ended", events_.began_count,    \
                  events_.ended_count);                                                            \
    } while (0)

/* Null if they do not touch. */
const slc_contact *contact_of(const slc_world *world, slc_body a, slc_body b);

/* The one manifold of the one contact in the world. */
const slc_manifold *only_manifold(const slc_world *world);

slc_end_reason first_end_reason(const slc_world *world);

/* Of every bit of the contacts and their events, in order. */
uint64_t hash_contacts(const slc_world *world);

#endif
