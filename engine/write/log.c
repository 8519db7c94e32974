/* Sizes, installs and recycles overlays. */
#include "engine/write/log.h"

#include "engine/engine.h"

/* A query scans every record's lane, and a fold costs more the more bodies there are. */
#define BODIES_PER_RECORD 32u
#define LEAST_RECORD_LIMIT 32u
#define MOST_RECORD_LIMIT 2048u
/* Moves cost queries less, since they only widen the trees. */
#define BODIES_PER_MOVE 8u

uint32_t slc_log_record_limit(const slc_frame *frame) {
    return min_u32(max_u32(frame->body_count / BODIES_PER_RECORD, LEAST_RECORD_LIMIT),
                   MOST_RECORD_LIMIT);
}

static uint32_t patch_limit(const slc_frame *frame) {
    return frame->body_count / BODIES_PER_MOVE + 2 * slc_log_record_limit(frame);
}

static slc_overlay_size size_with(const slc_engine *engine, slc_overlay_size more) {
    const slc_overlay *overlay = engine_overlay(engine);
    return (slc_overlay_size){.slots = max_u32(more.slots, overlay ? overlay->slot_capacity : 0),
                              .patches = overlay_patch_count(overlay) + more.patches,
                              .records = (overlay ? overlay->record_count : 0) + more.records};
}

static bool holds(const slc_overlay *overlay, slc_overlay_size size) {
    return overlay && overlay->slot_capacity >= size.slots &&
           overlay->patch_capacity >= size.patches && overlay->record_capacity >= size.records;
}

static bool is_over_limit(const slc_engine *engine, slc_overlay_size size) {
    const slc_frame *frame = engine_frame(engine);
    return engine_overlay(engine) &&
           (size.records > slc_log_record_limit(frame) || size.patches > patch_limit(frame));
}

static void free_spares(slc_engine *engine) {
    while (engine->log.spares) {
        slc_overlay *spare = engine->log.spares;
        engine->log.spares = spare->outgrown;
        spare->outgrown = NULL;
        slc_overlay_destroy(spare, &engine->heaps[HEAP_BODIES]);
    }
}

static uint32_t grown(uint32_t capacity, uint32_t needed, uint32_t headroom) {
    return needed <= capacity ? capacity : needed + headroom + 32;
}

/* Returns the link to a spare of that size, which it makes if there is none; or null. */
static slc_overlay **find_spare(slc_engine *engine, slc_overlay_size size) {
    slc_log *log = &engine->log;
    for (slc_overlay **link = &log->spares; *link; link = &(*link)->outgrown) {
        if (holds(*link, size)) {
            return link;
        }
    }
    slc_overlay_size capacity = {grown(log->largest.slots, size.slots, size.slots / 4),
                                 grown(log->largest.patches, size.patches, size.patches),
                                 grown(log->largest.records, size.records, size.records / 2)};
    slc_overlay *made = slc_overlay_create(&engine->heaps[HEAP_BODIES], capacity);
    if (!made) {
        return NULL;
    }
    free_spares(engine);
    log->largest = capacity;
    log->spares = made;
    return &log->spares;
}

bool slc_log_reserve(slc_engine *engine, slc_overlay_size more) {
    return find_spare(engine, size_with(engine, more)) != NULL;
}

bool slc_log_open(slc_engine *engine, slc_overlay_size more) {
    slc_overlay *current = engine_overlay(engine);
    slc_overlay_size size = size_with(engine, more);
    if (holds(current, size)) {
        return true;
    }
    slc_overlay **link = find_spare(engine, size);
    if (!link) {
        return false;
    }
    slc_overlay *overlay = *link;
    *link = overlay->outgrown;
    overlay->outgrown = NULL;
    if (current) {
        slc_overlay_take_over(overlay, current);
    }
    /* Release pairs with the acquire in slc_view_open. */
    atomic_store_explicit(&engine_frame(engine)->overlay, overlay, memory_order_release);
    return true;
}

bool slc_log_make_room(slc_engine *engine, slc_overlay_size more) {
    if (is_over_limit(engine, size_with(engine, more)) && !slc_draft_fold(engine)) {
        return false;
    }
    return slc_log_open(engine, more);
}

void slc_log_tidy(slc_engine *engine) {
    if (is_over_limit(engine, size_with(engine, (slc_overlay_size){0}))) {
        (void)slc_draft_fold(engine);
    }
}

/* Relaxed: no reader can see the frame. */
void slc_log_recycle(slc_engine *engine, slc_frame *frame) {
    slc_overlay *overlay = atomic_load_explicit(&frame->overlay, memory_order_relaxed);
    if (overlay) {
        atomic_store_explicit(&frame->overlay, NULL, memory_order_relaxed);
        slc_overlay_reset(overlay, &engine->heaps[HEAP_BODIES]);
        overlay->outgrown = engine->log.spares;
        engine->log.spares = overlay;
    }
}

void slc_log_free(slc_engine *engine) {
    free_spares(engine);
}
