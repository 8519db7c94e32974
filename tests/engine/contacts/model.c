/* Random worlds of spheres and dumbbells against a plain model of the contacts, the events, the
 * cache and the listener. Some steps fail for want of memory. */
#include "fixture.h"

#include "tests/support/counting_allocator.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

TestSuite(model, .timeout = 300);

enum {
    BODY_COUNT = 40
};

/* Centres lie on a lattice of eighths, which no sum of two such radii comes near. */
#define RADIUS 0.51f

typedef struct model_body {
    slc_body handle; /* null while it is absent */
    slc_position at;
    bool dumbbell, silent, hooked_out;
    bool changed, reshaped; /* since the last good step */
} model_body;

/* Of two bodies, the lower slot first. */
typedef struct model_pair {
    slc_pair handles;
    bool reported;
    uint32_t age[2][2]; /* good steps for which each two balls have touched */
    int32_t open[2][2]; /* `added` calls less `removed` calls */
} model_pair;

typedef struct model {
    rng random;
    slc_world *world;
    slc_shape *shapes[2];
    model_body bodies[BODY_COUNT];
    model_pair pairs[BODY_COUNT][BODY_COUNT];
    int32_t calls[BODY_COUNT][BODY_COUNT][2][2]; /* of the running step */
    counting_allocator allocator;
} model;

static uint32_t ball_of(uint32_t sub_shape) {
    return sub_shape == 2;
}

static bool balls_touch(const model_body *a, uint32_t i, const model_body *b, uint32_t j) {
    slc_vec3 apart = v3_sub(v3_add(as_vector(b->at), v3((float)j, 0, 0)),
                            v3_add(as_vector(a->at), v3((float)i, 0, 0)));
    return i <= a->dumbbell && j <= b->dumbbell && v3_length(apart) < 2 * RADIUS;
}

static slc_response hook(const slc_contact_call *call, void *context) {
    const model *m = context;
    const model_body *a = &m->bodies[call->a->user_data], *b = &m->bodies[call->b->user_data];
    cr_assert(a->changed || b->changed);
    return a->hooked_out || b->hooked_out ? SLC_RESPONSE_IGNORE : SLC_RESPONSE_DEFAULT;
}

static int32_t *calls_of(model *m, const slc_contact_call *call) {
    return &m->calls[call->a->user_data][call->b->user_data][ball_of(call->a->sub_shape)]
                    [ball_of(call->b->sub_shape)];
}

static void added(const slc_contact_call *call, void *context) {
    ++*calls_of(context, call);
}

static void removed(const slc_contact_call *call, void *context) {
    --*calls_of(context, call);
}

static slc_position random_place(rng *random) {
    float x = (float)rng_below(random, 40), y = (float)rng_below(random, 32);
    return as_position(v3_scale(v3(x, y, (float)rng_below(random, 16)), 0.125f));
}

static void change_one(model *m) {
    uint32_t index = rng_below(&m->random, BODY_COUNT), choice = rng_below(&m->random, 12);
    model_body *body = &m->bodies[index];
    if (!body->handle.id) {
        *body =
            (model_body){.at = random_place(&m->random), .dumbbell = choice < 4, .reshaped = true};
        slc_body_desc desc = {
            .shape = m->shapes[body->dumbbell], .position = body->at, .user_data = index};
        assert_ok(slc_body_add(m->world, &desc, &body->handle));
    } else if (choice == 0) {
        assert_ok(slc_body_remove(m->world, body->handle));
        body->handle.id = 0;
    } else if (choice == 1) {
        body->dumbbell ^= true;
        body->reshaped = true;
        slc_body_desc desc = {.shape = m->shapes[body->dumbbell]};
        assert_ok(slc_body_change(m->world, body->handle, SLC_FIELD_SHAPE, &desc));
    } else if (choice == 2) {
        body->silent ^= true;
        assert_ok(slc_body_set_flags(m->world, body->handle, SLC_BODY_NO_EVENTS, body->silent));
    } else if (choice == 3) {
        body->hooked_out ^= true;
        assert_ok(slc_body_refilter(m->world, body->handle));
    } else if (!body->changed) { /* so that it never comes back to where it was */
        body->at.x += body->at.x > 5 ? -5 : 0.125f * (float)(choice - 3);
        move(m->world, body->handle, body->at.x, body->at.y, body->at.z);
    }
    body->changed = true;
}

/* Events replay onto the model's pairs, ends first. */
static void replay_events(model *m) {
    slc_events events = slc_world_get_contact_events(m->world);
    for (uint32_t i = 0; i < events.ended_count; i++) {
        const slc_end_event *end = &events.ended[i];
        model_pair *pair = &m->pairs[end->user_data_a][end->user_data_b];
        const model_body *a = &m->bodies[end->user_data_a], *b = &m->bodies[end->user_data_b];
        cr_assert(pair->reported);
        cr_assert(memcmp(&pair->handles, end, sizeof pair->handles) == 0);
        pair->reported = false;
        bool gone = a->handle.id != end->a.id || b->handle.id != end->b.id;
        cr_assert(gone == (end->reason == SLC_END_REMOVED));
        cr_assert(end->reason != SLC_END_FILTERED || a->silent || b->silent || a->hooked_out ||
                  b->hooked_out);
        cr_assert(end->reason != SLC_END_SEPARATED || !balls_touch(a, 0, b, 0));
    }
    for (uint32_t i = 0; i < events.began_count; i++) {
        const slc_begin_event *begin = &events.began[i];
        model_pair *pair = &m->pairs[begin->user_data_a][begin->user_data_b];
        cr_assert(!pair->reported);
        pair->reported = true;
        pair->handles = (slc_pair){begin->a, begin->b};
    }
}

/* Returns whether they touch, with `first` as a. */
static bool check_pair(model *m, uint32_t first, uint32_t second) {
    const model_body *a = &m->bodies[first], *b = &m->bodies[second];
    model_pair *pair = &m->pairs[first][second];
    bool is_pair = a->handle.id && slc_body_get_slot(a->handle) < slc_body_get_slot(b->handle);
    const slc_contact *contact = is_pair ? contact_of(m->world, b->handle, a->handle) : NULL;
    uint32_t count = 0;
    for (uint32_t both = 0; both < 4; both++) {
        uint32_t i = both / 2, j = both % 2;
        bool touch = is_pair && !a->hooked_out && !b->hooked_out && balls_touch(a, i, b, j);
        pair->open[i][j] += m->calls[first][second][i][j];
        cr_assert(pair->open[i][j] == touch);
        uint32_t age = a->reshaped || b->reshaped ? 0 : pair->age[i][j];
        pair->age[i][j] = touch ? age + 1 : 0;
        if (touch) {
            cr_assert(contact);
            cr_assert(count < contact->manifold_count);
            const slc_manifold *manifold = &contact->manifolds[count++];
            cr_assert(ball_of(manifold->sub_shape_a) == i);
            cr_assert(ball_of(manifold->sub_shape_b) == j);
            cr_assert(manifold->points->warm_start[0]++ == (float)age);
            cr_assert((manifold->points->flags == SLC_POINT_NEW) == (age == 0));
        }
    }
    cr_assert(count == (contact ? contact->manifold_count : 0));
    cr_assert(!contact || !(contact->flags & SLC_CONTACT_UNCHANGED) == (a->changed || b->changed));
    cr_assert(pair->reported == (contact && !a->silent && !b->silent));
    return contact;
}

static void check_lookup(const model *m, slc_body body) {
    const slc_contact *found[BODY_COUNT];
    uint32_t count, seen = 0;
    assert_ok(slc_body_get_contacts(m->world, body, found, BODY_COUNT, &count));
    slc_contact_list contacts = slc_world_get_contacts(m->world);
    for (uint32_t i = 0; i < contacts.count; i++) {
        if (contacts.items[i].a.id == body.id || contacts.items[i].b.id == body.id) {
            cr_assert(seen < count);
            cr_assert(found[seen++] == &contacts.items[i]);
        }
    }
    cr_assert(seen == count);
}

static void check_step(model *m) {
    replay_events(m);
    uint32_t count = 0;
    for (uint32_t i = 0; i < BODY_COUNT * BODY_COUNT; i++) {
        count += check_pair(m, i / BODY_COUNT, i % BODY_COUNT);
    }
    cr_assert(count == slc_world_get_contacts(m->world).count);
    for (uint32_t i = 0; i < BODY_COUNT; i++) {
        m->bodies[i].changed = m->bodies[i].reshaped = false;
        if (m->bodies[i].handle.id) {
            check_lookup(m, m->bodies[i].handle);
        }
    }
}

/* Fails each allocation of a step in turn, until it has made them all. Returns the failures. */
static uint32_t step_through_failures(model *m) {
    slc_contact_list before = slc_world_get_contacts(m->world);
    for (uint32_t failures = 0;; failures++) {
        memset(m->calls, 0, sizeof m->calls);
        m->allocator.fail_at = m->allocator.calls + failures + 1;
        slc_result result = slc_world_step(m->world);
        m->allocator.fail_at = 0;
        if (!slc_failed(result)) {
            return failures;
        }
        assert_code(result, SLC_ERROR_OUT_OF_MEMORY);
        slc_events events = slc_world_get_contact_events(m->world);
        cr_assert(events.began_count == 0);
        cr_assert(events.ended_count == 0);
        cr_assert(slc_world_get_contacts(m->world).count == before.count);
    }
}

Test(model, contacts_events_cache_and_listener_agree_with_it) {
    static model m;
    uint32_t failures = 0;
    for (uint64_t seed = 0; seed < effort(20); seed++) {
        memset(&m, 0, sizeof m);
        m.random.state = seed;
        m.shapes[0] = new_sphere(RADIUS);
        m.shapes[1] =
            new_compound((slc_compound_child[]){{.shape = new_sphere(RADIUS)},
                                                {.shape = new_sphere(RADIUS), .position.x = 1}},
                         2);
        slc_world_desc desc = {.allocator = counting_allocator_init(&m.allocator)};
        assert_ok(slc_world_create(&desc, &m.world));
        slc_callbacks_desc callbacks = {
            .pair_hook = hook, .added = added, .removed = removed, .context = &m};
        assert_ok(slc_world_set_callbacks(m.world, &callbacks));
        for (uint32_t step = 0; step < 300; step++) {
            static const uint32_t change_counts[] = {0, 0, 1, 2, 5, 40};
            for (uint32_t left = change_counts[rng_below(&m.random, 6)]; left > 0; left--) {
                change_one(&m);
            }
            failures += step_through_failures(&m);
            check_step(&m);
        }
        slc_world_destroy(m.world);
        slc_shape_release(m.shapes[0]);
        slc_shape_release(m.shapes[1]);
        cr_assert(counting_bytes(&m.allocator) == 0);
    }
    cr_assert(failures > 0);
}
