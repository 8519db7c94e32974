/* Turns a pair's hits into manifolds, in the place where the host will read them: combines the
 * bodies' surfaces, hands on the last step's warm-start values, and passes each to the listener. */
#include "engine/contacts/contact_worker.h"

#define DEFAULT_FRICTION 0.5f
#define STATIC_DOMINANCE 128

/* A point whose feature is new is still an old one if it is this near to it, and if the cosine
 * between their normals is at least this. */
#define SAME_POINT_DISTANCE 0.02f
#define SAME_POINT_COSINE 0.9f

/* ---- Surfaces ---- */

typedef struct pair_surface {
    float friction, restitution;
    int16_t dominance;
} pair_surface;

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

SLC_INLINE pair_surface surface_of(const world_version *version, const open_pair *pair) {
    if (!((pair->flags_a | pair->flags_b) & BODY_HAS_TRAITS)) {
        return (pair_surface){
            DEFAULT_FRICTION, 0,
            (int16_t)(dominance_of(pair->flags_a, 0) - dominance_of(pair->flags_b, 0))};
    }
    const slc_body_traits *a = version_traits(version, slc_body_get_slot(pair->bodies.a));
    const slc_body_traits *b = version_traits(version, slc_body_get_slot(pair->bodies.b));
    return (pair_surface){
        combine(value_or_default(a->friction, DEFAULT_FRICTION),
                value_or_default(b->friction, DEFAULT_FRICTION), a->friction_combine,
                b->friction_combine),
        combine(a->restitution, b->restitution, a->restitution_combine, b->restitution_combine),
        (int16_t)(dominance_of(pair->flags_a, a->dominance) -
                  dominance_of(pair->flags_b, b->dominance))};
}

/* ---- Points ---- */

_Static_assert(offsetof(slc_contact_point, flags) == sizeof(slc_raw_point),
               "a contact point starts as a raw one");

static bool same_feature(const slc_contact_point *old, const slc_raw_point *point) {
    return old->feature == point->feature && old->triangle == point->triangle;
}

static bool same_place(const slc_contact_point *old, const slc_raw_point *point) {
    return v3_length_squared(v3_sub(old->on_a, point->on_a)) <=
           SAME_POINT_DISTANCE * SAME_POINT_DISTANCE;
}

static void inherit(slc_contact_point *point, const slc_contact_point *old) {
    point->flags = 0;
    memcpy(point->warm_start, old->warm_start, sizeof point->warm_start);
}

/* Pairs off the points that are still new with the old ones in `unused`, and returns the rest. */
SLC_INLINE uint32_t match_points(slc_contact_point *points, const slc_raw_manifold *raw,
                                 const slc_manifold *old, uint32_t unused,
                                 bool (*same)(const slc_contact_point *, const slc_raw_point *)) {
    for (uint32_t i = 0; i < raw->point_count && unused; i++) {
        for (uint32_t left = points[i].flags ? unused : 0; left; left &= left - 1) {
            uint32_t candidate = lowest_bit(left);
            if (same(&old->points[candidate], &raw->points[i])) {
                inherit(&points[i], &old->points[candidate]);
                unused &= ~(1u << candidate);
                break;
            }
        }
    }
    return unused;
}

/* `old` may be null. Each of its points is handed on at most once. */
SLC_INLINE void write_points(slc_contact_point *points, const slc_raw_manifold *raw,
                             const slc_manifold *old) {
    uint32_t unused = old ? (1u << old->point_count) - 1 : 0;
    bool some_new = false;
    for (uint32_t i = 0; i < raw->point_count; i++) {
        memcpy(&points[i], &raw->points[i], sizeof raw->points[i]);
        /* Nearly always a point keeps its place in the manifold. */
        if (unused >> i & 1 && same_feature(&old->points[i], &raw->points[i])) {
            inherit(&points[i], &old->points[i]);
            unused ^= 1u << i;
        } else {
            points[i].flags = SLC_POINT_NEW;
            memset(points[i].warm_start, 0, sizeof points[i].warm_start);
            some_new = true;
        }
    }
    if (some_new && unused) {
        unused = match_points(points, raw, old, unused, same_feature);
        if (v3_dot(old->normal, raw->normal) >= SAME_POINT_COSINE) {
            match_points(points, raw, old, unused, same_place);
        }
    }
}

/* Of two sub-shapes' last manifolds, the one that `raw` continues, or null if they had none. */
static const slc_manifold *predecessor(const pair_cache *last, index_range candidates,
                                       const slc_raw_manifold *raw) {
    const slc_manifold *best = NULL;
    float best_score = 0;
    for (uint32_t i = candidates.first; i < candidates.end; i++) {
        const slc_manifold *old = &last->manifolds[i];
        /* Materials decide, then normals. Nearness parts those that are alike, such as two treads
         * of a stair. */
        float apart = v3_length_squared(v3_sub(old->points[0].on_a, raw->points[0].on_a));
        float score = v3_dot(old->normal, raw->normal) - 0.01f * apart / (1 + apart);
        score +=
            old->material_a == raw->material_a && old->material_b == raw->material_b ? 4.0f : 0.0f;
        if (!best || score > best_score) {
            best = old;
            best_score = score;
        }
    }
    return best;
}

/* ---- Manifolds ---- */

SLC_INLINE void write_manifold(slc_manifold *manifold, slc_contact_point *points,
                               const slc_raw_manifold *raw, const slc_manifold *old,
                               pair_surface surface, slc_response response) {
    write_points(points, raw, old);
    *manifold = (slc_manifold){.points = points,
                               .point_count = (uint16_t)raw->point_count,
                               .dominance = surface.dominance,
                               .normal = raw->normal,
                               .response = response,
                               .material_a = raw->material_a,
                               .material_b = raw->material_b,
                               .friction = surface.friction,
                               .restitution = surface.restitution};
    manifold->flags = manifold_flags(manifold);
}

static void count_miss(contact_worker *worker, pair_cache *record, const shape_test *test) {
    worker->tally.geometry.rejected++;
    record->causes |= test->refused ? CAUSE_UNSUPPORTED : CAUSE_APART;
}

/* A record under construction, and how far the merge with the last one has come. */
typedef struct record_writer {
    contact_worker *worker;
    const open_pair *pair;
    part_pair roots;
    pair_surface surface;
    slc_contact_point *points;
    listener_state *links; /* null without a listener */
    index_range last_manifolds;
    uint32_t last_link;
    pair_listener listener;
} record_writer;

static void seek_manifolds(record_writer *writer, uint64_t key) {
    const pair_cache *last = writer->pair->last;
    index_range range = {writer->last_manifolds.end, writer->last_manifolds.end};
    for (; range.end < last->manifold_count && manifold_key(&last->manifolds[range.end]) <= key;
         range.end++) {
        range.first += manifold_key(&last->manifolds[range.end]) < key;
    }
    writer->last_manifolds = range;
}

/* The link of these sub-shapes. Those before them that were passed over touch no more. */
static listener_state seek_link(record_writer *writer, uint64_t key) {
    const pair_cache *last = writer->pair->last;
    while (writer->last_link < last->link_count &&
           record_links(last)[writer->last_link].sub_shapes <= key) {
        const listener_state *link = &record_links(last)[writer->last_link++];
        if (link->sub_shapes == key) {
            return *link;
        }
        slc_callback_removed(writer->worker, writer->pair->bodies, link);
    }
    return (listener_state){.sub_shapes = key};
}

static bool is_complete(const pair_cache *record) {
    return record->causes & CAUSE_TOUCH_SENSOR && record->manifold_count > 0;
}

static void record_hit(record_writer *writer, const part_pair *parts, const slc_raw_manifold *raw) {
    const open_pair *pair = writer->pair;
    pair_cache *record = pair->record;
    slc_manifold *manifold = &record->manifolds[record->manifold_count];
    bool sensor = has_sensor_child(parts);
    write_manifold(manifold, writer->points, raw,
                   predecessor(pair->last, writer->last_manifolds, raw), writer->surface,
                   sensor ? SLC_RESPONSE_TOUCH : pair->response);
    manifold->sub_shape_a = parts->a.sub_shape;
    manifold->sub_shape_b = parts->b.sub_shape;
    manifold->material_a = parts->a.material ? parts->a.material : raw->material_a;
    manifold->material_b = parts->b.material ? parts->b.material : raw->material_b;
    record->causes |= sensor ? CAUSE_TOUCH_CHILD_SENSOR : 0u;
    writer->worker->tally.listener.in++;
    if (writer->links && !slc_callback_listen(writer->worker, pair, &writer->listener, manifold)) {
        writer->worker->tally.listener.rejected++;
        return;
    }
    writer->points += manifold->point_count;
    record->manifold_count++;
    record->flags |= manifold->response == SLC_RESPONSE_BLOCK ? RECORD_BLOCKS : 0u;
}

static void record_test(record_writer *writer, const part_pair *parts, uint32_t first_hit) {
    contact_worker *worker = writer->worker;
    pair_cache *record = writer->pair->record;
    pair_listener *listener = &writer->listener;
    uint64_t key = sub_shape_key(parts->a.sub_shape, parts->b.sub_shape);
    seek_manifolds(writer, key);
    if (writer->links) {
        slc_callback_prepare(&listener->args, worker, writer->pair, parts);
        listener->link = seek_link(writer, key);
        listener->accepted = false;
    }
    shape_hit *hits = worker->scratch->hits;
    for (uint32_t hit = first_hit; hit != SLC_NO_INDEX && !is_complete(record);
         hit = hits[hit].next) {
        record_hit(writer, parts, &hits[hit].raw);
    }
    if (writer->links) {
        if (!listener->accepted) {
            slc_callback_removed(worker, writer->pair->bodies, &listener->link);
            listener->link.added = false;
        }
        writer->links[record->link_count++] = listener->link;
    }
}

/* Takes a block with room for every hit. False if there are none, or after a failure. */
static bool take_block(record_writer *writer) {
    contact_worker *worker = writer->worker;
    const contact_scratch *scratch = worker->scratch;
    const open_pair *pair = writer->pair;
    size_t links = 0, manifolds = 0, points = 0;
    for (uint32_t i = pair->tests.first; i < pair->tests.end; i++) {
        const shape_test *test = &scratch->tests[i];
        if (test->first_hit == SLC_NO_INDEX) {
            count_miss(worker, pair->record, test);
            continue;
        }
        links += (pair->callbacks & SLC_BODY_WANTS_LISTENER) != 0;
        for (uint32_t hit = test->first_hit; hit != SLC_NO_INDEX; hit = scratch->hits[hit].next) {
            if (test->parts != SLC_NO_INDEX) {
                slc_pair_mend_seams(worker, pair, &writer->roots, test, &scratch->hits[hit].raw);
            }
            manifolds++;
            points += scratch->hits[hit].raw.point_count;
        }
    }
    listener_state *block =
        manifolds ? worker_take(worker, block_size(links, manifolds, points)) : NULL;
    if (block) {
        writer->links = links ? block : NULL;
        pair->record->manifolds = (void *)(block + links);
        writer->points = (void *)(pair->record->manifolds + manifolds);
    }
    return block;
}

static SLC_NOINLINE void record_any_hits(contact_worker *worker, const open_pair *pair) {
    pair_cache *record = pair->record;
    record_writer writer; /* the listener's arguments are large, and filled only if used */
    writer.worker = worker;
    writer.pair = pair;
    writer.last_manifolds = (index_range){0, 0};
    writer.last_link = 0;
    writer.listener.standing = SLC_VALIDATE_ACCEPT;
    writer.roots = slc_pair_roots(worker, pair);
    if (take_block(&writer)) {
        writer.surface = surface_of(worker->version, pair);
        for (uint32_t i = pair->tests.first; i < pair->tests.end && !is_complete(record); i++) {
            const shape_test *test = &worker->scratch->tests[i];
            if (test->first_hit != SLC_NO_INDEX) {
                bool is_root = test->parts == SLC_NO_INDEX;
                record_test(&writer, is_root ? &writer.roots : &worker->scratch->parts[test->parts],
                            test->first_hit);
            }
        }
        /* A sensor may have stopped short, and the links must end where the manifolds begin. */
        if (writer.links) {
            memmove(record_links(record), writer.links, block_size(record->link_count, 0, 0));
        }
    }
    if (pair->callbacks & SLC_BODY_WANTS_LISTENER) {
        seek_link(&writer, UINT64_MAX);
    }
}

/* Most pairs are two plain shapes with one manifold or none, and no listener. */
void slc_pair_record_hits(contact_worker *worker, const open_pair *pair) {
    pair_cache *record = pair->record;
    const pair_cache *last = pair->last;
    const shape_test *test = &worker->scratch->tests[pair->tests.first];
    if (pair->tests.end - pair->tests.first != 1 || test->parts != SLC_NO_INDEX ||
        test->first_hit != test->last_hit || pair->callbacks & SLC_BODY_WANTS_LISTENER ||
        last->manifold_count > 1) {
        record_any_hits(worker, pair);
        return;
    }
    if (test->first_hit == SLC_NO_INDEX) {
        count_miss(worker, record, test);
        return;
    }
    const slc_raw_manifold *raw = &worker->scratch->hits[test->first_hit].raw;
    slc_manifold *manifold = worker_take(worker, block_size(0, 1, raw->point_count));
    if (manifold) {
        write_manifold(manifold, (void *)(manifold + 1), raw,
                       last->manifold_count ? last->manifolds : NULL,
                       surface_of(worker->version, pair), pair->response);
        worker->tally.listener.in++;
        record->manifolds = manifold;
        record->manifold_count = 1;
        record->flags |= pair->response == SLC_RESPONSE_BLOCK ? RECORD_BLOCKS : 0u;
    }
}
