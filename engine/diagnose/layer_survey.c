/* Takes the survey, in time linear in the bodies and the pairs. */
#include "engine/diagnose/layer_survey.h"

#include "base/key_index.h"
#include "base/radix_sort.h"
#include "base/result.h"
#include "engine/bodies/body_desc.h"
#include "engine/contacts/contact_causes.h"
#include "engine/diagnose/explain.h"

_Static_assert(SLC_BODY_WANTS_PAIR_HOOK << CALLBACK_SHAPE_FILTER == SLC_BODY_WANTS_SHAPE_FILTER &&
                   SLC_BODY_WANTS_PAIR_HOOK << CALLBACK_LISTENER == SLC_BODY_WANTS_LISTENER,
               "callback_flag shifts by the callback");

typedef struct group_founder {
    slc_body body;
    const slc_group_table *table;
} group_founder;

/* What is needed only while counting. */
typedef struct workspace {
    layer_survey *survey;
    slc_heap *heap;
    slc_key_index layers, groups, layer_pairs;
    group_founder *founders;  /* array: by `groups` */
    surveyed_layer *unsorted; /* array: by `layers` */
    uint64_t *order;          /* array: room to sort them */
    uint32_t *ranks;          /* array: by `layers`, the index in the survey */
    uint32_t *leaf_layers;    /* array: by leaf node, a bit for each layer in it */
} workspace;

static void tally(slc_tally *bodies, slc_body body) {
    if (bodies->count++ == 0) {
        bodies->example = body;
    }
}

/* ---- Bodies ---- */

static bool count_key(workspace *work, surveyed_layer *layer, uint32_t flags, slc_body body) {
    layer_survey *survey = work->survey;
    uint32_t at = layer->first_key;
    while (at != SLC_NO_INDEX && survey->keys[at].flags != flags) {
        at = survey->keys[at].next;
    }
    if (at == SLC_NO_INDEX) {
        surveyed_key key = {.flags = flags, .next = layer->first_key};
        if (!array_push(work->heap, survey->keys, key)) {
            return false;
        }
        at = layer->first_key = array_length(survey->keys) - 1;
    }
    tally(&survey->keys[at].bodies, body);
    return true;
}

static bool count_group_member(workspace *work, slc_group group, slc_body body) {
    uint32_t at;
    if (!slc_key_index_add(&work->groups, work->heap, group.id, &at)) {
        return false;
    }
    if (at == array_length(work->founders)) {
        return array_push(work->heap, work->founders, ((group_founder){body, group.table}));
    }
    if (work->founders[at].table != group.table && work->survey->stray_count++ == 0) {
        work->survey->stray = (slc_pair){work->founders[at].body, body};
    }
    return true;
}

static bool count_body(workspace *work, slc_body_ref ref) {
    layer_survey *survey = work->survey;
    slc_body_record record = slc_view_get_record(&survey->view, ref);
    slc_body body = handle_of(ref.slot, record.generation);
    surveyed_layer fresh = {
        .layer = record.layer, .tree = ref_tree(&survey->view, ref), .first_key = SLC_NO_INDEX};
    uint32_t at;
    if (!slc_key_index_add(&work->layers, work->heap, record.layer, &at) ||
        (at == array_length(work->unsorted) && !array_push(work->heap, work->unsorted, fresh))) {
        return false;
    }
    surveyed_layer *layer = &work->unsorted[at];
    surveyed_tree *tree = &survey->trees[layer->tree];
    bool is_static = flags_motion(record.flags) == SLC_MOTION_STATIC;
    tally(&layer->bodies, body);
    tally(is_static ? &tree->statics : &tree->movers, body);
    layer->static_count += is_static;
    if (record.flags & SLC_BODY_QUERY_ONLY) {
        return true;
    }
    tally(&layer->simulated, body);
    for (surveyed_callback callback = 0; callback < CALLBACK_COUNT; callback++) {
        if (record.flags & callback_flag(callback)) {
            tally(&survey->flagged[callback], body);
        }
    }
    /* One that has been moved away since, or given a shape, is where the host wants it. */
    if ((record.flags & (BODY_POSITION_IGNORED | BODY_SHAPED)) == BODY_POSITION_IGNORED &&
        world_bounds_overlap(slc_view_get_bounds(&survey->view, ref), (slc_bounds){0})) {
        tally(&survey->unplaced, body);
    }
    return count_key(work, layer, record.flags & BODY_KEY_BITS, body) &&
           (!record.traits.group || count_group_member(work, record_group(&record), body));
}

static bool is_counted(const slc_view *view, slc_body_ref ref) {
    return ref_generation(view, ref) && !(ref_flags(view, ref) & SLC_BODY_DISABLED);
}

static bool count_bodies(workspace *work) {
    const slc_view *view = &work->survey->view;
    for (uint32_t slot = 1; slot < view_slot_count(view); slot++) {
        slc_body_ref ref = view_ref(view, slot);
        if (is_counted(view, ref) && !count_body(work, ref)) {
            return false;
        }
    }
    return true;
}

static bool rank_layers(workspace *work) {
    uint32_t count = array_length(work->unsorted);
    if (count == 0) {
        return true;
    }
    if (!array_resize(work->heap, work->order, 2 * (size_t)count) ||
        !array_resize(work->heap, work->ranks, count) ||
        !array_resize(work->heap, work->survey->layers, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        work->order[i] = (uint64_t)(SLC_MAX_BODIES - work->unsorted[i].bodies.count) << 32 | i;
    }
    const uint64_t *sorted =
        slc_radix_sort(work->order, work->order + count, count, 32, bit_width(SLC_MAX_BODIES));
    for (uint32_t rank = 0; rank < count; rank++) {
        work->ranks[(uint32_t)sorted[rank]] = rank;
        work->survey->layers[rank] = work->unsorted[(uint32_t)sorted[rank]];
    }
    return true;
}

/* For a body that was counted. */
static uint32_t rank_of(const workspace *work, slc_body_ref ref) {
    return work->ranks[slc_key_index_find(&work->layers, ref_layer(&work->survey->view, ref))];
}

/* ---- Leaves ---- */

/* False for a body that does not count towards mingling in `tree`. */
static bool find_leaf(const workspace *work, uint32_t tree, uint32_t slot, uint32_t *leaf,
                      uint32_t *rank) {
    const slc_view *view = &work->survey->view;
    slc_body_ref ref = view_ref(view, slot);
    if (!is_counted(view, ref) || !ref_is_at(ref, LANE_IN_TREE) || ref_tree(view, ref) != tree) {
        return false;
    }
    *leaf = version_leaf_lanes(view->version)[slot] / 4;
    *rank = rank_of(work, ref);
    return *rank < MINGLING_LAYERS;
}

static bool measure_mingling_in(workspace *work, uint32_t tree) {
    uint32_t slot_count = work->survey->view.version->slot_count, leaf, rank;
    array_clear(work->leaf_layers);
    for (uint32_t slot = 1; slot < slot_count; slot++) {
        if (find_leaf(work, tree, slot, &leaf, &rank)) {
            while (array_length(work->leaf_layers) <= leaf) {
                if (!array_push(work->heap, work->leaf_layers, 0)) {
                    return false;
                }
            }
            work->leaf_layers[leaf] |= 1u << rank;
        }
    }
    for (uint32_t slot = 1; slot < slot_count; slot++) {
        if (find_leaf(work, tree, slot, &leaf, &rank)) {
            for (uint32_t others = work->leaf_layers[leaf]; others; others &= others - 1) {
                work->survey->mingled[rank][lowest_bit(others)]++;
            }
        }
    }
    return true;
}

/* Only a tree with two crowds in it is worth the look. */
static bool measure_mingling(workspace *work) {
    const surveyed_layer *layers = work->survey->layers;
    uint32_t crowds[SLC_MAX_TREES] = {0};
    uint32_t count = min_u32(array_length(work->survey->layers), MINGLING_LAYERS);
    for (uint32_t i = 0; i < count && layers[i].bodies.count >= CROWD; i++) {
        if (++crowds[layers[i].tree] == 2 && !measure_mingling_in(work, layers[i].tree)) {
            return false;
        }
    }
    return true;
}

/* ---- Pairs ---- */

static surveyed_callback rejecting_callback(contact_causes verdict) {
    uint32_t causes = verdict.response == SLC_RESPONSE_IGNORE ? verdict.causes : 0;
    if (causes & CAUSE_HOOK) {
        return CALLBACK_HOOK;
    }
    if (causes & CAUSE_SHAPE_FILTER) {
        return CALLBACK_SHAPE_FILTER;
    }
    return causes & (CAUSE_VALIDATE | CAUSE_LISTENER) ? CALLBACK_LISTENER : CALLBACK_COUNT;
}

static bool count_traffic(workspace *work, slc_pair pair, uint32_t rank_a, uint32_t rank_b,
                          contact_causes verdict) {
    layer_survey *survey = work->survey;
    surveyed_traffic fresh = {.layer_a = min_u32(rank_a, rank_b),
                              .layer_b = max_u32(rank_a, rank_b)};
    uint64_t key = (uint64_t)fresh.layer_a << 32 | fresh.layer_b;
    uint32_t at;
    if (!slc_key_index_add(&work->layer_pairs, work->heap, key, &at) ||
        (at == array_length(survey->traffic) && !array_push(work->heap, survey->traffic, fresh))) {
        return false;
    }
    surveyed_traffic *traffic = &survey->traffic[at];
    surveyed_callback callback = rejecting_callback(verdict);
    traffic->pairs++;
    if (callback == CALLBACK_COUNT) {
        traffic->apart += verdict.response == SLC_RESPONSE_IGNORE && verdict.causes & CAUSE_APART;
    } else if (traffic->rejected[callback]++ == 0) {
        traffic->example = rank_a <= rank_b ? pair : (slc_pair){pair.b, pair.a};
    }
    return true;
}

/* False for a body that has gone, or was disabled, since the step. */
static bool find_counted(const slc_view *view, slc_body body, slc_body_ref *ref) {
    return !slc_failed(slc_view_find(view, body, "body", ref)) && is_counted(view, *ref);
}

static bool count_pairs(workspace *work) {
    layer_survey *survey = work->survey;
    const slc_view *view = &survey->view;
    slc_pair_list pairs = slc_pairs_get(&survey->engine->step);
    bool has_callbacks = slc_contacts_registered_callbacks(survey->engine->contacts);
    for (uint32_t i = 0; i < pairs.count; i++) {
        slc_pair pair = pairs.items[i];
        slc_body_ref a, b;
        if (!find_counted(view, pair.a, &a) || !find_counted(view, pair.b, &b)) {
            continue;
        }
        uint32_t flags_a = ref_flags(view, a), flags_b = ref_flags(view, b);
        survey->sensor_pairs += ((flags_a | flags_b) & SLC_BODY_SENSOR) != 0;
        if (flags_a & flags_b & SLC_BODY_SENSOR && survey->two_sensor_pairs++ == 0) {
            survey->two_sensors = pair;
        }
        if (has_callbacks &&
            !count_traffic(work, pair, rank_of(work, a), rank_of(work, b),
                           slc_contacts_get_causes_at(survey->engine->contacts, i))) {
            return false;
        }
    }
    return true;
}

/* ---- Opening and closing ---- */

static void free_workspace(workspace *work) {
    slc_key_index_free(&work->layers, work->heap);
    slc_key_index_free(&work->groups, work->heap);
    slc_key_index_free(&work->layer_pairs, work->heap);
    array_free(work->heap, work->founders);
    array_free(work->heap, work->unsorted);
    array_free(work->heap, work->order);
    array_free(work->heap, work->ranks);
    array_free(work->heap, work->leaf_layers);
}

slc_result slc_survey_open(slc_engine *engine, layer_survey *survey) {
    SLC_TRY(slc_store_lock_at_rest(&engine->store));
    *survey = (layer_survey){.engine = engine, .view = slc_view_open(&engine->store)};
    survey->rules = survey->view.version->rules;
    workspace work = {.survey = survey, .heap = &engine->heaps[HEAP_PROFILING]};
    bool counted =
        count_bodies(&work) && rank_layers(&work) && measure_mingling(&work) && count_pairs(&work);
    free_workspace(&work);
    if (!counted) {
        slc_survey_close(survey);
        return result_out_of_memory();
    }
    return result_ok();
}

void slc_survey_close(layer_survey *survey) {
    slc_heap *heap = &survey->engine->heaps[HEAP_PROFILING];
    array_free(heap, survey->layers);
    array_free(heap, survey->keys);
    array_free(heap, survey->traffic);
    slc_view_close(&survey->view);
    slc_store_unlock(&survey->engine->store);
}
