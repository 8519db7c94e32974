/* The two baselines. Multi-box pruning lays a grid of regions over two axes, and sweeps each region
 * along the third; sweep-and-prune is the same with one region. Each layer has its own sorted
 * lists, so layers that never meet cost nothing, and a layer that did not move is not sorted again.
 */
#include "peers/peer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LANES = 4,
    BODIES_PER_REGION = 256,
    MAX_REGIONS_A_SIDE = 256,
    RADIX_BITS = 11
};

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t flags __attribute__((vector_size(LANES * sizeof(float))));

/* A layer's boxes, region after region, each by its start on axis 0, which is the one swept. After
 * each region come LANES boxes that start at infinity. */
typedef struct layer_lists {
    uint32_t *members, member_count;
    bool changed;
    float *min[3], *max[3];
    uint32_t *index, capacity;
    uint32_t *starts; /* by region, and one more */
} layer_lists;

typedef struct pruner {
    peer_desc desc;
    uint32_t axis[3]; /* the world's axis for each of ours */
    uint32_t cells[3], region_count;
    float origin[3], cells_a_metre[3];
    layer_lists layers[LAYER_COUNT];
    uint64_t *keys, *spare_keys;
    uint32_t *cursors;
} pruner;

static int ascending(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* Where nearly all the bodies are, so that a few far ones do not stretch the grid. */
static void find_range(const frame *f, uint32_t axis, float *low, float *size) {
    float *starts = allocate(f->body_count, sizeof *starts);
    for (uint32_t i = 0; i < f->body_count; i++) {
        starts[i] = (float)component(f->bounds[i].min, axis);
    }
    qsort(starts, f->body_count, sizeof *starts, ascending);
    uint32_t ignored = f->body_count / 200;
    *low = starts[ignored];
    *size = fmaxf(starts[f->body_count - 1 - ignored] - *low, 1);
    free(starts);
}

static void lay_grid(pruner *p, uint32_t regions) {
    float low[3], size[3];
    uint32_t longest = 0;
    for (uint32_t a = 0; a < 3; a++) {
        find_range(p->desc.frame, a, &low[a], &size[a]);
        longest = size[a] > size[longest] ? a : longest;
    }
    float side = sqrtf(size[(longest + 1) % 3] * size[(longest + 2) % 3] / (float)regions);
    for (uint32_t a = 0; a < 3; a++) {
        uint32_t axis = p->axis[a] = (longest + a) % 3;
        float cells = fminf(fmaxf(roundf(size[axis] / side), 1), MAX_REGIONS_A_SIDE);
        p->cells[a] = a == 0 || regions == 1 ? 1 : (uint32_t)cells;
        p->origin[a] = low[axis];
        p->cells_a_metre[a] = (float)p->cells[a] / size[axis];
    }
    p->region_count = p->cells[1] * p->cells[2];
}

static void *create(const peer_desc *desc, uint32_t regions) {
    const frame *f = desc->frame;
    pruner *p = allocate(1, sizeof *p);
    p->desc = *desc;
    lay_grid(p, regions);
    p->keys = allocate(f->body_count, sizeof *p->keys);
    p->spare_keys = allocate(f->body_count, sizeof *p->spare_keys);
    p->cursors = allocate(p->region_count, sizeof *p->cursors);
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        p->layers[layer] = (layer_lists){.members = allocate(f->body_count, sizeof(uint32_t)),
                                         .changed = true,
                                         .starts = allocate(p->region_count + 1, sizeof(uint32_t))};
    }
    for (uint32_t i = 0; i < f->body_count; i++) {
        layer_lists *lists = &p->layers[f->bodies[i].layer];
        lists->members[lists->member_count++] = i;
    }
    return p;
}

static void *create_one_region(const peer_desc *desc) {
    return create(desc, 1);
}

static void *create_grid(const peer_desc *desc) {
    return create(desc, desc->frame->body_count / BODIES_PER_REGION + 1);
}

static void destroy(void *peer) {
    pruner *p = peer;
    for (layer_lists *lists = p->layers; lists < p->layers + LAYER_COUNT; lists++) {
        for (uint32_t a = 0; a < 3; a++) {
            free(lists->min[a]);
            free(lists->max[a]);
        }
        free(lists->starts);
        free(lists->index);
        free(lists->members);
    }
    free(p->cursors);
    free(p->spare_keys);
    free(p->keys);
    free(p);
}

/* Leaves the members in the low halves of the keys that it returns, ordered by their start. */
static const uint64_t *sort_members(const pruner *p, const layer_lists *lists) {
    uint64_t *from = p->keys, *to = p->spare_keys;
    for (uint32_t k = 0; k < lists->member_count; k++) {
        float start = (float)component(p->desc.frame->bounds[lists->members[k]].min, p->axis[0]);
        uint32_t bits;
        memcpy(&bits, &start, sizeof bits);
        from[k] = (uint64_t)(bits >> 31 ? ~bits : bits | 1u << 31) << 32 | lists->members[k];
    }
    for (uint32_t shift = 32; shift < 64; shift += RADIX_BITS) {
        uint32_t places[(1 << RADIX_BITS) + 1] = {0}, digit_mask = (1 << RADIX_BITS) - 1;
        for (uint32_t k = 0; k < lists->member_count; k++) {
            places[(from[k] >> shift & digit_mask) + 1]++;
        }
        for (uint32_t digit = 0; digit < digit_mask; digit++) {
            places[digit + 1] += places[digit];
        }
        for (uint32_t k = 0; k < lists->member_count; k++) {
            to[places[from[k] >> shift & digit_mask]++] = from[k];
        }
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static uint32_t cell_of(const pruner *p, uint32_t a, float x) {
    float cell = (x - p->origin[a]) * p->cells_a_metre[a], last = (float)(p->cells[a] - 1);
    return (uint32_t)(cell < 0 ? 0 : cell > last ? last : cell);
}

static void put_box(layer_lists *lists, uint32_t at, const float *min, const float *max,
                    uint32_t index) {
    for (uint32_t a = 0; a < 3; a++) {
        lists->min[a][at] = min[a];
        lists->max[a][at] = max[a];
    }
    lists->index[at] = index;
}

/* Advances the cursor of each region that the body reaches, and stores it there if given lists. */
static void enter_regions(const pruner *p, uint32_t i, layer_lists *lists) {
    float min[3], max[3];
    for (uint32_t a = 0; a < 3; a++) {
        min[a] = (float)component(p->desc.frame->bounds[i].min, p->axis[a]);
        max[a] = (float)component(p->desc.frame->bounds[i].max, p->axis[a]);
    }
    uint32_t last_u = cell_of(p, 1, max[1]), last_v = cell_of(p, 2, max[2]);
    for (uint32_t u = cell_of(p, 1, min[1]); u <= last_u; u++) {
        for (uint32_t v = cell_of(p, 2, min[2]); v <= last_v; v++) {
            uint32_t at = p->cursors[u * p->cells[2] + v]++;
            if (lists) {
                put_box(lists, at, min, max, i);
            }
        }
    }
}

static void make_room(layer_lists *lists, uint32_t count) {
    if (count <= lists->capacity) {
        return;
    }
    lists->capacity = count + count / 8;
    for (uint32_t a = 0; a < 3; a++) {
        lists->min[a] = reallocate(lists->min[a], lists->capacity, sizeof(float));
        lists->max[a] = reallocate(lists->max[a], lists->capacity, sizeof(float));
    }
    lists->index = reallocate(lists->index, lists->capacity, sizeof *lists->index);
}

static void fill_lists(const pruner *p, layer_lists *lists) {
    memset(p->cursors, 0, p->region_count * sizeof *p->cursors);
    for (uint32_t k = 0; k < lists->member_count; k++) {
        enter_regions(p, lists->members[k], NULL);
    }
    for (uint32_t region = 0; region < p->region_count; region++) {
        lists->starts[region + 1] = lists->starts[region] + p->cursors[region] + LANES;
        p->cursors[region] = lists->starts[region];
    }
    make_room(lists, lists->starts[p->region_count]);
    const uint64_t *sorted = sort_members(p, lists);
    for (uint32_t k = 0; k < lists->member_count; k++) {
        enter_regions(p, (uint32_t)sorted[k], lists);
    }
    const float far[3] = {INFINITY, INFINITY, INFINITY};
    for (uint32_t region = 0; region < p->region_count; region++) {
        for (uint32_t lane = 0; lane < LANES; lane++) {
            put_box(lists, p->cursors[region] + lane, far, far, 0);
        }
    }
    lists->changed = false;
}

static floats load(const float *from) {
    floats lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

/* Two boxes may share several regions. The one with the lowest corner of their overlap has them. */
static uint32_t owner_of(const pruner *p, const layer_lists *a, uint32_t i, const layer_lists *b,
                         uint32_t j) {
    float u = a->min[1][i] > b->min[1][j] ? a->min[1][i] : b->min[1][j];
    float v = a->min[2][i] > b->min[2][j] ? a->min[2][i] : b->min[2][j];
    return cell_of(p, 1, u) * p->cells[2] + cell_of(p, 2, v);
}

/* Box `i` of `a` against the boxes of `b`, from `j` on, that start before it ends. */
static void scan(const pruner *p, uint32_t region, const layer_lists *a, uint32_t i,
                 const layer_lists *b, uint32_t j, key_list *found) {
    float end = a->max[0][i];
    float min_u = a->min[1][i], max_u = a->max[1][i], min_v = a->min[2][i], max_v = a->max[2][i];
    for (;; j += LANES) {
        flags hit = (load(b->min[0] + j) <= end) & (load(b->min[1] + j) <= max_u) &
                    (load(b->max[1] + j) >= min_u) & (load(b->min[2] + j) <= max_v) &
                    (load(b->max[2] + j) >= min_v);
        uint64_t halves[2];
        memcpy(halves, &hit, sizeof halves);
        for (uint32_t lane = 0; (halves[0] | halves[1]) && lane < LANES; lane++) {
            if (hit[lane] && owner_of(p, a, i, b, j + lane) == region) {
                key_list_add(found, pair_key(a->index[i], b->index[j + lane]));
            }
        }
        if (b->min[0][j + LANES - 1] > end) {
            return;
        }
    }
}

/* A pair is found from the box that starts first, or on a tie from the one of the lower layer. */
static void sweep(const pruner *p, uint32_t region, uint32_t slice, uint32_t slices,
                  const layer_lists *a, const layer_lists *b, key_list *found) {
    uint32_t start = a->starts[region], j = b->starts[region];
    uint64_t count = a->starts[region + 1] - LANES - start;
    uint32_t end = start + (uint32_t)(count * (slice + 1) / slices);
    for (uint32_t i = start + (uint32_t)(count * slice / slices); i < end; i++) {
        float from = a->min[0][i];
        while (a != b && (b->min[0][j] < from || (b < a && b->min[0][j] == from))) {
            j++;
        }
        scan(p, region, a, i, b, a == b ? i + 1 : j, found);
    }
}

static void sweep_task(uint32_t task, uint32_t worker, void *context) {
    (void)worker;
    const pruner *p = context;
    key_list found = p->desc.found[task];
    uint32_t slices = (slc_jobs_get_thread_count(p->desc.jobs) * 4 - 1) / p->region_count + 1;
    for (uint32_t part = task; part < p->region_count * slices; part += PEER_TASKS) {
        for (uint32_t k = 0; k < LAYER_COUNT * LAYER_COUNT; k++) {
            const layer_lists *a = &p->layers[k / LAYER_COUNT], *b = &p->layers[k % LAYER_COUNT];
            if (layers_meet(k / LAYER_COUNT, k % LAYER_COUNT) && b->member_count > 0) {
                sweep(p, part / slices, part % slices, slices, a, b, &found);
            }
        }
    }
    p->desc.found[task] = found;
}

static void note_changes(void *peer) {
    pruner *p = peer;
    const frame *f = p->desc.frame;
    for (uint32_t k = 0; k < f->moved_count; k++) {
        p->layers[f->bodies[f->moved[k]].layer].changed = true;
    }
    for (uint32_t k = 0; k < f->renewed_count; k++) {
        p->layers[f->bodies[f->renewed[k]].layer].changed = true;
    }
}

static void step(void *peer) {
    pruner *p = peer;
    for (layer_lists *lists = p->layers; lists < p->layers + LAYER_COUNT; lists++) {
        if (lists->changed) {
            fill_lists(p, lists);
        }
    }
    require(slc_jobs_run(p->desc.jobs, &(slc_task_set){sweep_task, p, PEER_TASKS, "sweep"}));
}

const peer_kind peer_sweep_and_prune = {.name = "sap",
                                        .create = create_one_region,
                                        .destroy = destroy,
                                        .before_step = note_changes,
                                        .step = step};

const peer_kind peer_multi_box_pruning = {.name = "mbp",
                                          .create = create_grid,
                                          .destroy = destroy,
                                          .before_step = note_changes,
                                          .step = step};
