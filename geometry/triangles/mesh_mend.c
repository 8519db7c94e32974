/* Closes a mesh's cracks and mends its T-junctions. Both concern only open edges, which a tree of
 * their own finds for each other. */
#include "geometry/triangles/mesh_draft.h"

/* A vertex moves by at most this share of its open edges, so that no small feature collapses. */
#define MOST_MOVE 0.25f
/* These bound the work for one edge. Past them it stays a border, which costs only time. */
#define MOST_VISITS 512u
#define MOST_COVERS 64u

/* An item's id is an edge's number. */
typedef struct open_edges {
    mesh_draft *draft;
    static_item *items;
    uint32_t count;
    static_tree tree;
} open_edges;

static bool is_open(const mesh_draft *draft, uint32_t edge) {
    return (draft->flags[edge / 3] >> edge % 3 & EDGE_OPEN) != 0;
}

static slc_vec3 edge_vector(const mesh_draft *draft, uint32_t edge) {
    return v3_sub(draft_corner(draft, following_corner(edge)), draft_corner(draft, edge));
}

static void open_edges_free(open_edges *open) {
    slc_static_tree_destroy(&open->tree, open->draft->heap);
    slc_heap_release(open->draft->heap, open->items, open->count * sizeof *open->items);
    *open = (open_edges){.draft = open->draft};
}

/* Free it whether or not this fails. */
static bool open_edges_find(open_edges *open) {
    const mesh_draft *draft = open->draft;
    const uint32_t edge_count = 3 * draft->desc->triangle_count;
    for (uint32_t triangle = 0; triangle < draft->desc->triangle_count; triangle++) {
        open->count += count_bits(draft->flags[triangle] & ALL_EDGES * EDGE_OPEN);
    }
    if (open->count == 0) {
        return true;
    }
    open->items = open->count < STATIC_LEAF
                      ? slc_heap_allocate(draft->heap, open->count * sizeof *open->items)
                      : NULL;
    if (!open->items) {
        return false;
    }
    static_item *next = open->items;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        if (is_open(draft, edge)) {
            const slc_vec3 start = draft_corner(draft, edge);
            const slc_vec3 end = draft_corner(draft, following_corner(edge));
            *next++ = (static_item){{v3_min(start, end), v3_max(start, end)}, edge};
        }
    }
    return slc_static_tree_build_from(
        &open->tree, draft->heap,
        &(static_tree_plan){open->items, open->count, .leaf_size = 1, .jobs = draft->desc->jobs});
}

/* ---- Cracks ---- */

typedef struct weld_state {
    float reach;     /* how far it may move */
    uint32_t target; /* SLC_NO_INDEX until it is settled, on itself or on another */
} weld_state;

typedef struct welder {
    const open_edges *open;
    weld_state *vertices;
    uint32_t anchor, visits, moved;
} welder;

static bool pull_ends(uint32_t leaf, void *context) {
    welder *weld = context;
    const mesh_draft *draft = weld->open->draft;
    const uint32_t edge = weld->open->items[leaf].id;
    const uint32_t ends[2] = {draft->corners[edge], draft->corners[following_corner(edge)]};
    for (uint32_t i = 0; i < 2; i++) {
        weld_state *end = &weld->vertices[ends[i]];
        const slc_vec3 offset = v3_sub(draft->vertices[ends[i]], draft->vertices[weld->anchor]);
        if (end->target == SLC_NO_INDEX &&
            v3_length(offset) <= min_f(end->reach, weld->vertices[weld->anchor].reach)) {
            end->target = weld->anchor;
            weld->moved++;
        }
    }
    return ++weld->visits < MOST_VISITS;
}

static void limit_reaches(const welder *weld) {
    const mesh_draft *draft = weld->open->draft;
    for (uint32_t i = 0; i < weld->open->count; i++) {
        const uint32_t edge = weld->open->items[i].id;
        const float reach =
            min_f(MOST_MOVE * v3_length(edge_vector(draft, edge)), draft->weld_distance);
        const uint32_t ends[2] = {draft->corners[edge], draft->corners[following_corner(edge)]};
        for (uint32_t end = 0; end < 2; end++) {
            weld_state *state = &weld->vertices[ends[end]];
            state->reach = state->reach > 0 ? min_f(state->reach, reach) : reach;
        }
    }
}

/* In the host's order, each open vertex that has not moved pulls the near ones to itself. So none
 * moves farther than the distance, however long a chain of near vertices is. */
static bool weld_near(const open_edges *open, bool *any_moved) {
    mesh_draft *draft = open->draft;
    const uint32_t count = draft->desc->vertex_count;
    welder weld = {open, .vertices = slc_heap_allocate(draft->heap, count * sizeof(weld_state))};
    if (!weld.vertices) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        weld.vertices[vertex] = (weld_state){0, SLC_NO_INDEX};
    }
    limit_reaches(&weld);
    for (; weld.anchor < count; weld.anchor++) {
        weld_state *anchor = &weld.vertices[weld.anchor];
        if (anchor->target != SLC_NO_INDEX) {
            continue;
        }
        anchor->target = weld.anchor;
        if (anchor->reach > 0) {
            const probe around =
                probe_region(bounds_around(draft->vertices[weld.anchor], v3_splat(anchor->reach)));
            weld.visits = 0;
            (void)slc_static_tree_walk(&open->tree, &around, pull_ends, &weld);
        }
    }
    for (uint32_t i = 0; weld.moved && i < 3 * draft->desc->triangle_count; i++) {
        draft->corners[i] = weld.vertices[draft->corners[i]].target;
    }
    *any_moved = weld.moved > 0;
    slc_heap_release(draft->heap, weld.vertices, count * sizeof(weld_state));
    return true;
}

/* ---- T-junctions ---- */

/* A stretch of an edge along which another lies. */
typedef struct cover {
    float from, to;
    uint32_t edge;
} cover;

typedef struct cover_search {
    const open_edges *open;
    uint32_t edge, visits, count;
    slc_vec3 start, along; /* unit */
    float length, tolerance;
    cover covers[MOST_COVERS];
} cover_search;

static bool note_cover(uint32_t leaf, void *context) {
    cover_search *search = context;
    const mesh_draft *draft = search->open->draft;
    const uint32_t other = search->open->items[leaf].id;
    const slc_vec3 offset = v3_sub(draft_corner(draft, other), search->start);
    const slc_vec3 run = edge_vector(draft, other);
    const float begin = v3_dot(offset, search->along), way = v3_dot(run, search->along);
    const cover shared = {max_f(min_f(begin, begin + way), 0),
                          min_f(max_f(begin, begin + way), search->length), other};
    bool lies_along = other / 3 != search->edge / 3 && (way < 0 || draft->desc->two_sided) &&
                      shared.to - shared.from > search->tolerance;
    for (uint32_t end = 0; end < 2 && lies_along; end++) {
        const float at = end ? shared.to : shared.from;
        const slc_vec3 on_other = v3_add_scaled(offset, run, (at - begin) / way);
        lies_along = v3_length(v3_add_scaled(on_other, search->along, -at)) <= search->tolerance;
    }
    search->covers[search->count] = shared;
    search->count += lies_along;
    return search->count < MOST_COVERS && ++search->visits < MOST_VISITS;
}

/* The flags of an edge whose covers leave no gap, or else its own. */
static uint32_t flags_from_covers(const cover_search *search) {
    const mesh_draft *draft = search->open->draft;
    slc_vec3 corners[3];
    draft_triangle(draft, search->edge / 3, corners);
    const slc_vec3 normal = triangle_normal(corners);
    uint32_t flags = 0;
    for (float covered = 0; covered < search->length - search->tolerance;) {
        const cover *best = NULL;
        for (const cover *next = search->covers; next < search->covers + search->count; next++) {
            if (next->from <= covered + search->tolerance &&
                next->to > (best ? best->to : covered)) {
                best = next;
            }
        }
        if (!best) {
            return EDGE_BORDER | EDGE_OPEN;
        }
        covered = best->to;
        flags |= slc_draft_edge_flags(draft, search->edge, best->edge,
                                      slc_draft_dihedral(draft, search->edge, normal, best->edge));
    }
    return flags;
}

static void mend_junction(const open_edges *open, const static_item *item) {
    const mesh_draft *draft = open->draft;
    const slc_vec3 run = edge_vector(draft, item->id);
    /* Field by field, since it is large. */
    cover_search search;
    search.open = open;
    search.edge = item->id;
    search.visits = search.count = 0;
    search.start = draft_corner(draft, item->id);
    search.along = unit_vector(run);
    search.length = v3_length(run);
    search.tolerance =
        min_f(draft->weld_distance + 2 * STORED_ROUNDING * bounds_magnitude(item->bounds),
              MOST_MOVE * search.length);
    const probe along = probe_cast(bounds_around(search.start, v3_splat(search.tolerance)),
                                   search.along, search.length, item->bounds);
    (void)slc_static_tree_walk(&open->tree, &along, note_cover, &search);
    if (search.count > 0) {
        uint16_t *flags = &draft->flags[item->id / 3];
        *flags &= (uint16_t) ~((uint32_t)(EDGE_BORDER | EDGE_OPEN) << item->id % 3);
        *flags |= (uint16_t)(flags_from_covers(&search) << item->id % 3);
    }
}

bool slc_draft_mend(mesh_draft *draft) {
    open_edges open = {.draft = draft};
    bool any_moved = false;
    bool done = open_edges_find(&open) &&
                (open.count == 0 || draft->weld_distance == 0 || weld_near(&open, &any_moved));
    if (done && any_moved) {
        open_edges_free(&open);
        done = slc_draft_match_edges(draft) && open_edges_find(&open);
    }
    for (uint32_t i = 0; done && i < open.count; i++) {
        mend_junction(&open, &open.items[i]);
    }
    open_edges_free(&open);
    return done;
}
