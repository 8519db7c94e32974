/* An appender claims a run of cells by moving `head`, fills them, and then marks the first. */
#include "engine/query_log.h"

#include "geometry/core/shape.h"

#define ITEMS_IN_A_CELL (sizeof(logged_query) / sizeof(uint64_t))

/* A query's items are in the cells that follow its own. */
typedef struct log_cell {
    /* The cells of the query that starts here, or zero. Its release publishes them all. */
    _Atomic uint32_t run;
    union {
        logged_query query;
        uint64_t items[ITEMS_IN_A_CELL];
    };
} log_cell;

struct query_log {
    query_log *older;
    uint32_t capacity; /* a power of two, so the counters may wrap */
    /* Relaxed: it only hands out cells. */
    _Atomic uint32_t head;
    /* Its release hands the drained cells back to the appenders that acquire it. */
    _Atomic uint32_t tail;
    /* Relaxed: a count, which orders nothing. */
    _Atomic uint32_t lost;
    log_cell cells[];
};

static size_t log_size(uint32_t capacity) {
    return sizeof(query_log) + capacity * sizeof(log_cell);
}

static uint32_t cell_index(const query_log *log, uint64_t counter) {
    return (uint32_t)counter & (log->capacity - 1);
}

bool slc_query_log_provide(query_log **newest, slc_heap *heap, uint32_t limit) {
    uint32_t capacity = 1;
    while (capacity < limit) {
        capacity *= 2;
    }
    query_log **link = newest;
    while (*link && (*link)->capacity != capacity) {
        link = &(*link)->older;
    }
    query_log *log = *link;
    if (log) {
        *link = log->older;
    } else {
        log = slc_heap_allocate_zeroed(heap, log_size(capacity));
        if (!log) {
            return false;
        }
        log->capacity = capacity;
    }
    log->older = *newest;
    *newest = log;
    return true;
}

void slc_query_logs_destroy(query_log *newest, slc_heap *heap) {
    while (newest) {
        query_log *older = newest->older;
        slc_query_log_drain(newest, NULL, NULL);
        slc_heap_release(heap, newest, log_size(newest->capacity));
        newest = older;
    }
}

/* ---- Appending ---- */

static void note_filter(logged_query *logged, const slc_query_filter *filter) {
    logged->given = GIVEN_FILTER | (filter->trees ? GIVEN_TREES : 0u) |
                    (filter->layers ? GIVEN_LAYERS : 0u) | (filter->ignore ? GIVEN_IGNORE : 0u) |
                    (filter->as_layer ? GIVEN_AS_LAYER : 0u) |
                    (filter->group_bits ? GIVEN_GROUP_BITS : 0u);
    logged->filter = (slc_query_filter){.tree_count = filter->tree_count,
                                        .layer_count = filter->layer_count,
                                        .skip = filter->skip,
                                        .ignore_count = filter->ignore_count,
                                        .words = filter->words,
                                        .word_rule = filter->word_rule};
    logged->as_layer = filter->as_layer ? *filter->as_layer : 0;
    logged->group_bits = filter->group_bits ? *filter->group_bits : 0;
    logged->captured.had_callbacks =
        filter->body_filter || filter->pre_filter || filter->shape_filter || filter->post_filter;
}

static logged_query note_query(const slc_query *query, const slc_query_result *result) {
    logged_query logged = {.captured = {.query = *query,
                                        .count = result->count,
                                        .overflow = result->overflow,
                                        .blocked = result->blocked}};
    const bool reads_shape = query->kind == SLC_QUERY_SWEEP || query->kind == SLC_QUERY_OVERLAP ||
                             query->kind == SLC_QUERY_COLLIDE || query->kind == SLC_QUERY_NEAREST;
    logged.captured.query.shape = reads_shape ? query->shape : NULL;
    logged.captured.query.filter = NULL;
    if (result->blocked) {
        logged.captured.body = result->block.body;
        logged.captured.distance = result->block.distance;
    }
    if (query->filter) {
        note_filter(&logged, query->filter);
    }
    return logged;
}

static uint64_t item_of(const slc_query_filter *filter, uint64_t index) {
    if (index < filter->tree_count) {
        return filter->trees[index];
    }
    index -= filter->tree_count;
    return index < filter->layer_count ? filter->layers[index]
                                       : filter->ignore[index - filter->layer_count].id;
}

static bool claim(query_log *log, uint64_t run, uint32_t *first) {
    for (;;) {
        /* The tail is read first, so it cannot have passed the head. */
        const uint32_t tail = atomic_load_explicit(&log->tail, memory_order_acquire);
        *first = atomic_load_explicit(&log->head, memory_order_relaxed);
        if (*first - tail + run > log->capacity) {
            return false;
        }
        if (atomic_compare_exchange_weak_explicit(&log->head, first, *first + (uint32_t)run,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            return true;
        }
    }
}

void slc_query_log_append(query_log *log, const slc_query *query, const slc_query_result *result) {
    const logged_query logged = note_query(query, result);
    const uint64_t items = logged_item_count(&logged);
    const uint64_t run = 1 + (items + ITEMS_IN_A_CELL - 1) / ITEMS_IN_A_CELL;
    uint32_t first;
    /* A callback may ask with a child of a scaled compound, which no reference keeps alive. */
    const slc_shape *shape = logged.captured.query.shape;
    if ((shape && shape->is_temporary) || !claim(log, run, &first)) {
        atomic_fetch_add_explicit(&log->lost, 1, memory_order_relaxed);
        return;
    }
    for (uint64_t i = 0; i < items; i++) {
        log_cell *cell = &log->cells[cell_index(log, first + 1 + i / ITEMS_IN_A_CELL)];
        cell->items[i % ITEMS_IN_A_CELL] = item_of(query->filter, i);
    }
    log_cell *own = &log->cells[cell_index(log, first)];
    own->query = logged;
    slc_shape_retain((slc_shape *)shape);
    atomic_store_explicit(&own->run, (uint32_t)run, memory_order_release);
}

/* ---- Draining: only this side writes the tail, so it reads it relaxed ---- */

uint64_t slc_query_log_item(const query_log *log, uint64_t index) {
    const uint32_t tail = atomic_load_explicit(&log->tail, memory_order_relaxed);
    const log_cell *cell = &log->cells[cell_index(log, tail + 1 + index / ITEMS_IN_A_CELL)];
    return cell->items[index % ITEMS_IN_A_CELL];
}

uint32_t slc_query_log_drain(query_log *log, logged_query_fn *visit, void *context) {
    /* What is appended from here on waits for the next drain, or this one might never end. */
    const uint32_t head = atomic_load_explicit(&log->head, memory_order_relaxed);
    uint32_t tail = atomic_load_explicit(&log->tail, memory_order_relaxed);
    while (tail != head) {
        log_cell *cell = &log->cells[cell_index(log, tail)];
        const uint32_t run = atomic_load_explicit(&cell->run, memory_order_acquire);
        if (run == 0) {
            break;
        }
        if (visit) {
            visit(log, &cell->query, context);
        }
        slc_shape_release((slc_shape *)cell->query.captured.query.shape);
        atomic_store_explicit(&cell->run, 0, memory_order_relaxed);
        tail += run;
        atomic_store_explicit(&log->tail, tail, memory_order_release);
    }
    return atomic_exchange_explicit(&log->lost, 0, memory_order_relaxed);
}
