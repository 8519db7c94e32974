/* Turns a pair's hits into a record: combines the bodies' surfaces, hands on the last step's
 * warm-start values, and passes each manifold to the listener. */
#include "engine/contacts/contact_worker.h"
#include "engine/contacts/point_matching.h"

#define DEFAULT_FRICTION 0.5f
#define STATIC_DOMINANCE 128

/* ---- Surfaces ---- */

typedef struct combined_material {
    float friction, restitution;
    int16_t dominance;
} combined_material;

static float combine(float a, float b, uint32_t rule_a, uint32_t rule_b) {
    switch (max_u32(rule_a, rule_b)) {
    case SLC_COMBINE_MIN:
        return min_f(a, b);
    case SLC_COMBINE_PRODUCT:
        return a * b;
    case SLC_COMBINE_MAX:
        return max_f(a, b);
    case SLC_COMBINE_GEOMETRIC_MEAN:
        return sqrtf(a * b);
    default:
        return (a + b) * 0.5f;
    }
}

static int dominance_of(uint32_t flags, int own) {
    return flags_motion(flags) == SLC_MOTION_STATIC ? STATIC_DOMINANCE : own;
}

SLC_INLINE combined_material material_between(const world_version *version, slc_pair bodies) {
    const uint32_t slot_a = slc_body_get_slot(bodies.a), slot_b = slc_body_get_slot(bodies.b);
    const uint32_t flags_a = version_flags(version)[slot_a],
                   flags_b = version_flags(version)[slot_b];
    if (!((flags_a | flags_b) & BODY_HAS_TRAITS)) {
        return (combined_material){DEFAULT_FRICTION, 0,
                                   (int16_t)(dominance_of(flags_a, 0) - dominance_of(flags_b, 0))};
    }
    const slc_body_traits *a = version_traits(version, slot_a),
                          *b = version_traits(version, slot_b);
    return (combined_material){
        combine(value_or_default(a->friction, DEFAULT_FRICTION),
                value_or_default(b->friction, DEFAULT_FRICTION), a->friction_combine,
                b->friction_combine),
        combine(a->restitution, b->restitution, a->restitution_combine, b->restitution_combine),
        (int16_t)(dominance_of(flags_a, a->dominance) - dominance_of(flags_b, b->dominance))};
}

/* ---- Manifolds ---- */

/* All but its normal, its points and what the shapes give. A compound literal would be built on the
 * stack, and its copy would wait for those narrow stores. */
SLC_INLINE void start_manifold(slc_manifold *manifold, slc_contact_point *points,
                               combined_material material, slc_response response) {
    memset(manifold, 0, sizeof *manifold);
    manifold->points = points;
    manifold->dominance = material.dominance;
    manifold->response = response;
    manifold->friction = material.friction;
    manifold->restitution = material.restitution;
}

pair_record *slc_record_plain_pair(contact_worker *worker, slc_pair bodies, const pair_state *state,
                                   const solid_test *test) {
    const pair_record counts = {.manifold_count = 1, .cache_count = kernel_has_cache(test->kernel)};
    pair_record *record = slc_stage_record(worker, counts, size_of_manifolds(1, test->point_count));
    if (!record) {
        return NULL;
    }
    if (counts.cache_count) {
        /* The whole of it goes into files, so none may be left as the allocator gave it. */
        *record_caches(record) = (shape_pair_cache){0};
        record_caches(record)->solid = *test->cache;
    }
    const bool swapped = state->flags & PAIR_SWAPPED;
    slc_manifold *manifold = record_manifolds(record);
    start_manifold(manifold, (void *)(manifold + 1), material_between(worker->version, bodies),
                   state->flags & PAIR_BLOCKS ? SLC_RESPONSE_BLOCK : SLC_RESPONSE_TOUCH);
    manifold->material_a = (swapped ? test->b : test->a)->material;
    manifold->material_b = (swapped ? test->a : test->b)->material;
    write_solid_manifold(manifold, test, swapped, SLC_POINT_NEW);
    for (uint32_t i = 0; i < test->point_count; i++) {
        memset(manifold->points[i].warm_start, 0, sizeof manifold->points[i].warm_start);
    }
    return record;
}

/* A record under construction, and how far the merge with the last one has come. */
typedef struct record_writer {
    contact_worker *worker;
    open_pair *pair;
    const part_pair *roots;
    combined_material material;
    slc_contact_point *points;
    listener_state *listeners; /* null without a listener */
    uint32_t last_manifold, last_listener;
    last_points last;    /* of the sub-shapes at hand */
    uint32_t next_place; /* among those */
    pair_listener listener;
} record_writer;

static void seek_manifolds(record_writer *writer, uint64_t key) {
    const pair_record *last = writer->pair->last;
    const slc_manifold *manifolds = record_manifolds(last);
    uint32_t first = writer->last_manifold, end = first;
    for (; end < last->manifold_count && manifold_key(&manifolds[end]) <= key; end++) {
        first += manifold_key(&manifolds[end]) < key;
    }
    writer->last_manifold = end;
    writer->next_place = 0;
    writer->last = (last_points){.manifolds = manifolds + first, .manifold_count = end - first};
    contact_worker *worker = writer->worker;
    if (!slc_last_points_index(&writer->last, worker->stage->inputs.heap,
                               &worker->window->point_keys)) {
        worker->result = result_out_of_memory();
        writer->last.manifold_count = 0;
    }
}

/* The listener's state for these sub-shapes. Those that are passed over touch no more. */
static listener_state seek_listener(record_writer *writer, uint64_t key) {
    const pair_record *last = writer->pair->last;
    while (writer->last_listener < last->listener_count &&
           record_listeners(last)[writer->last_listener].sub_shapes <= key) {
        const listener_state *state = &record_listeners(last)[writer->last_listener++];
        if (state->sub_shapes == key) {
            return *state;
        }
        slc_callback_removed(writer->worker, writer->pair->bodies, state);
    }
    return (listener_state){.sub_shapes = key};
}

static bool is_complete(const open_pair *pair) {
    return pair->causes & CAUSE_TOUCH_SENSOR && pair->record->manifold_count > 0;
}

static void record_hit(record_writer *writer, const part_pair *parts, const slc_raw_manifold *raw) {
    open_pair *pair = writer->pair;
    slc_manifold *manifold = &record_manifolds(pair->record)[pair->record->manifold_count];
    const bool sensor = has_sensor_child(parts);
    start_manifold(manifold, writer->points, writer->material,
                   sensor ? SLC_RESPONSE_TOUCH : pair->response);
    manifold->normal = raw->normal;
    manifold->sub_shape_a = parts->a.sub_shape;
    manifold->sub_shape_b = parts->b.sub_shape;
    manifold->material_a = parts->a.material ? parts->a.material : raw->material_a;
    manifold->material_b = parts->b.material ? parts->b.material : raw->material_b;
    manifold->point_count = (uint16_t)raw->point_count;
    for (uint32_t i = 0; i < raw->point_count; i++) {
        memcpy(&writer->points[i], &raw->points[i], offsetof(slc_contact_point, flags));
    }
    manifold->flags = manifold_flags(manifold);
    slc_match_points_at(manifold, &writer->last, writer->next_place++);

    pair->causes |= sensor ? CAUSE_TOUCH_CHILD_SENSOR : 0u;
    writer->worker->tally.listener.in++;
    if (writer->listeners &&
        !slc_callback_listen(writer->worker, pair, &writer->listener, manifold)) {
        writer->worker->tally.listener.rejected++;
        return;
    }
    writer->points += manifold->point_count;
    pair->record->manifold_count++;
    pair->flags |= manifold->response == SLC_RESPONSE_BLOCK ? PAIR_BLOCKS : 0u;
}

static void record_test(record_writer *writer, const part_pair *parts, uint32_t first_hit) {
    contact_worker *worker = writer->worker;
    open_pair *pair = writer->pair;
    pair_listener *listener = &writer->listener;
    seek_manifolds(writer, key_of_parts(parts));
    if (writer->listeners) {
        slc_callback_prepare(&listener->args, worker, pair, parts);
        listener->link = seek_listener(writer, key_of_parts(parts));
        listener->accepted = false;
    }
    const shape_hit *hits = worker->window->hits;
    for (uint32_t hit = first_hit; hit != SLC_NO_INDEX && !is_complete(pair);
         hit = hits[hit].next) {
        record_hit(writer, parts, &hits[hit].raw);
    }
    if (writer->listeners) {
        if (!listener->accepted) {
            slc_callback_removed(worker, pair->bodies, &listener->link);
            listener->link.added = false;
        }
        writer->listeners[pair->record->listener_count++] = listener->link;
    }
}

static void keep_caches(const contact_worker *worker, const open_pair *pair) {
    const window_scratch *window = worker->window;
    for (uint32_t i = pair->tests.first, kept = 0; kept < pair->record->cache_count; i++) {
        if (window->outcomes[i].keeps_cache) {
            if (pair->record->has_keys) {
                record_keys(pair->record)[kept] = key_of_test(worker, &window->tests[i]);
            }
            record_caches(pair->record)[kept++] = window->caches[i];
        }
    }
}

/* Stages a record with room for every hit. False if there is nothing to keep, or after a failure.
 */
static bool begin_record(record_writer *writer) {
    contact_worker *worker = writer->worker;
    const window_scratch *window = worker->window;
    open_pair *pair = writer->pair;
    uint32_t caches = 0, listeners = 0;
    size_t manifolds = 0, points = 0;
    bool has_keys = false;
    for (uint32_t i = pair->tests.first; i < pair->tests.end; i++) {
        const shape_test *test = &window->tests[i];
        caches += window->outcomes[i].keeps_cache;
        has_keys |= window->outcomes[i].keeps_cache && key_of_test(worker, test) != 0;
        if (test->first_hit == SLC_NO_INDEX) {
            worker->tally.geometry.rejected++;
            pair->causes |= test->refused ? CAUSE_UNSUPPORTED : CAUSE_APART;
            continue;
        }
        listeners += (pair->callbacks & SLC_BODY_WANTS_LISTENER) != 0;
        for (uint32_t hit = test->first_hit; hit != SLC_NO_INDEX; hit = window->hits[hit].next) {
            manifolds++;
            points += window->hits[hit].raw.point_count;
        }
    }
    const pair_record counts = {.listener_count = listeners,
                                .cache_count = min_u32(caches, MOST_CACHES) & MOST_CACHES,
                                .has_keys = has_keys};
    if (manifolds + caches > 0) {
        pair->record = slc_stage_record(worker, counts, size_of_manifolds(manifolds, points));
    }
    if (!pair->record) {
        return false;
    }
    keep_caches(worker, pair);
    writer->listeners = listeners ? record_listeners(pair->record) : NULL;
    writer->points = (void *)(record_manifolds(pair->record) + manifolds);
    pair->record->listener_count = 0;
    return true;
}

void slc_pair_record_hits(contact_worker *worker, open_pair *pair) {
    record_writer writer; /* the listener's arguments are large, and filled only if they are used */
    writer.worker = worker;
    writer.pair = pair;
    writer.last_manifold = writer.last_listener = 0;
    writer.listener.standing = SLC_VALIDATE_ACCEPT;
    /* Only a listener looks at more of the roots than their zeros. */
    static const part_pair unread = {0};
    part_pair roots;
    writer.roots = &unread;
    if (pair->tests.end > pair->tests.first && pair->callbacks & SLC_BODY_WANTS_LISTENER) {
        slc_pair_roots(worker, pair, &roots);
        writer.roots = &roots;
    }
    if (begin_record(&writer)) {
        writer.material = material_between(worker->version, pair->bodies);
        for (uint32_t i = pair->tests.first; i < pair->tests.end && !is_complete(pair); i++) {
            const shape_test *test = &worker->window->tests[i];
            if (test->first_hit != SLC_NO_INDEX) {
                const bool is_root = test->parts == SLC_NO_INDEX;
                record_test(&writer, is_root ? writer.roots : &worker->window->parts[test->parts],
                            test->first_hit);
            }
        }
        /* A sensor may have stopped short, and the states must end where the manifolds begin. */
        if (writer.listeners) {
            memmove(record_listeners(pair->record), writer.listeners,
                    pair->record->listener_count * sizeof *writer.listeners);
        }
    }
    if (pair->callbacks & SLC_BODY_WANTS_LISTENER) {
        seek_listener(&writer, UINT64_MAX);
    }
}
