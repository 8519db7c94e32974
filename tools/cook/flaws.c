/* Finds slivers by their shape, flipped faces by their neighbours, and cracks by open edges that
 * run side by side. */
#include "flaws.h"

#include <sluice/sluice.h>

#include <stdlib.h>

/* A sliver is lower than this share of its longest side. */
#define SLIVER_SHARE 1e-3f
/* Open edges make a crack within this share of the model's diagonal, and of their own length. */
#define CRACK_SHARE_OF_MODEL 1e-3f
#define CRACK_SHARE_OF_EDGE 0.02f

const char *flaw_name(flaw_kind kind) {
    static const char *const names[FLAW_KINDS] = {
        "triangles with no area, which never collide",
        "slivers, over 1,000 times as long as they are wide",
        "flipped faces, wound against their neighbours",
        "faces of closed parts that look inward, as only a room or a cavity should",
        "cracks: open edges that run along another, or end in a T-junction",
        "other open edges, where the surface ends",
        "edges that more than two triangles share"};
    return names[kind];
}

typedef struct side {
    uint64_t key; /* its two vertices, the lower first */
    uint32_t triangle, from, to;
} side;

/* A triangle's place in a set of joined ones, and whether it winds against its parent there. */
typedef struct winding {
    uint32_t parent;
    bool opposite;
    uint32_t counts[2]; /* of a root: how many wind with it, and against it */
    /* Of a root, once all are joined. */
    bool is_open;
    double volume; /* times six, as most of it winds */
} winding;

typedef struct survey {
    const model *read;
    flaw *found;
    side *sides, *open; /* arrays */
    winding *windings;  /* array, by triangle */
    uint32_t *loose;    /* array: the triangles at edges that are not shared by exactly two */
} survey;

static void note(flaw *found, uint32_t index, vec3s place) {
    if (found->count++ == 0 || index < found->first_triangle) {
        *found = (flaw){found->count, index, place};
    }
}

static vec3s corner_of(const model *read, uint32_t index, uint32_t corner) {
    return read->vertices[read->triangles[index].corners[corner % 3]];
}

static vec3s centre_of(const model *read, uint32_t index) {
    return glms_vec3_lerp(glms_vec3_center(corner_of(read, index, 0), corner_of(read, index, 1)),
                          corner_of(read, index, 2), 1.0f / 3);
}

static vec3s middle_of(const model *read, const side *edge) {
    return glms_vec3_center(read->vertices[edge->from], read->vertices[edge->to]);
}

static vec3s along(const model *read, const side *edge) {
    return glms_vec3_sub(read->vertices[edge->to], read->vertices[edge->from]);
}

static void measure_triangle(survey *state, uint32_t index) {
    const uint32_t *corners = state->read->triangles[index].corners;
    side sides[3];
    float longest = 0;
    for (uint32_t i = 0; i < 3; i++) {
        const uint32_t from = corners[i], to = corners[(i + 1) % 3];
        sides[i] = (side){from < to ? (uint64_t)from << 32 | to : (uint64_t)to << 32 | from, index,
                          from, to};
        longest = fmaxf(longest, glms_vec3_norm2(along(state->read, &sides[i])));
    }
    const float twice_area = glms_vec3_norm(
        glms_vec3_cross(along(state->read, &sides[0]), along(state->read, &sides[1])));
    if (twice_area <= SLIVER_SHARE * longest) {
        note(&state->found[twice_area > 0 ? FLAW_SLIVER : FLAW_NO_AREA], index,
             centre_of(state->read, index));
    }
    for (uint32_t i = 0; twice_area > 0 && i < 3; i++) {
        arrput(state->sides, sides[i]);
    }
    arrput(state->windings, ((winding){.parent = index, .counts = {1, 0}}));
}

/* ---- Windings ---- */

static uint32_t root_of(const winding *windings, uint32_t index, bool *opposite) {
    for (; windings[index].parent != index; index = windings[index].parent) {
        *opposite ^= windings[index].opposite;
    }
    return index;
}

/* Neighbours that agree run along their edge in opposite directions. The smaller set goes under the
 * larger, which keeps the paths short. */
static void join(winding *windings, const side *first, const side *second) {
    bool opposite = first->from == second->from;
    winding *a = &windings[root_of(windings, first->triangle, &opposite)];
    winding *b = &windings[root_of(windings, second->triangle, &opposite)];
    if (a != b) {
        winding *root = a->counts[0] + a->counts[1] >= b->counts[0] + b->counts[1] ? a : b;
        winding *other = root == a ? b : a;
        other->parent = root->parent;
        other->opposite = opposite;
        root->counts[0] += other->counts[opposite];
        root->counts[1] += other->counts[!opposite];
    }
}

static int by_key(const void *a, const void *b) {
    const side *first = a, *second = b;
    return first->key != second->key
               ? (first->key > second->key) - (first->key < second->key)
               : (first->triangle > second->triangle) - (first->triangle < second->triangle);
}

static void pair_sides(survey *state) {
    const size_t count = arrlenu(state->sides);
    if (count > 0) {
        qsort(state->sides, count, sizeof *state->sides, by_key);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        const side *edge = &state->sides[first];
        while (end < count && state->sides[end].key == edge->key) {
            end++;
        }
        for (size_t i = first; end - first != 2 && i < end; i++) {
            arrput(state->loose, state->sides[i].triangle);
        }
        if (end - first == 1) {
            arrput(state->open, *edge);
        } else if (end - first == 2) {
            join(state->windings, edge, edge + 1);
        } else {
            note(&state->found[FLAW_CROWDED_EDGE], edge->triangle, middle_of(state->read, edge));
        }
    }
}

/* The root of a triangle's set, and whether the triangle winds against most of that. */
static winding *set_of(const survey *state, uint32_t index, bool *is_flipped) {
    bool opposite = false;
    winding *root = &state->windings[root_of(state->windings, index, &opposite)];
    *is_flipped = opposite == (root->counts[1] <= root->counts[0]);
    return root;
}

static void judge_windings(survey *state) {
    const model *read = state->read;
    const uint32_t count = (uint32_t)arrlenu(state->windings);
    bool is_flipped;
    for (size_t i = 0; i < arrlenu(state->loose); i++) {
        set_of(state, state->loose[i], &is_flipped)->is_open = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        winding *root = set_of(state, i, &is_flipped);
        vec3s arms[3];
        for (uint32_t k = 0; k < 3; k++) {
            arms[k] = glms_vec3_sub(corner_of(read, i, k), corner_of(read, root->parent, 0));
        }
        const float volume = glms_vec3_dot(arms[0], glms_vec3_cross(arms[1], arms[2]));
        root->volume += is_flipped ? -volume : volume;
    }
    for (uint32_t i = 0; i < count; i++) {
        const winding *root = set_of(state, i, &is_flipped);
        /* Two triangles back to back have only rounding for a volume. */
        const bool is_solid = !root->is_open && root->counts[0] + root->counts[1] >= 4;
        if (is_flipped || (is_solid && root->volume < 0)) {
            note(&state->found[is_flipped ? FLAW_FLIPPED : FLAW_INSIDE_OUT], i, centre_of(read, i));
        }
    }
}

/* ---- Cracks ---- */

typedef struct crack_search {
    const survey *state;
    const side *edge;
    float width;
    bool found;
} crack_search;

static bool try_open_edge(const slc_query_candidate *candidate, void *context) {
    crack_search *search = context;
    const model *read = search->state->read;
    const side *other = &search->state->open[candidate->user_data];
    const vec3s way = along(read, other);
    const vec3s offset = glms_vec3_sub(middle_of(read, search->edge), read->vertices[other->from]);
    const float share = glm_clamp_zo(glms_vec3_dot(offset, way) / glms_vec3_norm2(way));
    search->found |= other->triangle != search->edge->triangle &&
                     glms_vec3_dot(way, along(read, search->edge)) < 0 &&
                     glms_vec3_distance(offset, glms_vec3_scale(way, share)) <= search->width;
    return !search->found;
}

static slc_position position_of(vec3s point) {
    return (slc_position){point.x, point.y, point.z};
}

/* A world of the open edges' boxes finds those near each one's middle. */
static slc_result find_cracks(const survey *state, slc_world *world) {
    const model *read = state->read;
    vec3s box[2] = {read->vertices[0], read->vertices[0]};
    for (size_t i = 0; i < arrlenu(read->vertices); i++) {
        box[0] = glms_vec3_minv(box[0], read->vertices[i]);
        box[1] = glms_vec3_maxv(box[1], read->vertices[i]);
    }
    slc_body_desc *descs = NULL;
    slc_body *bodies = NULL;
    for (size_t i = 0; i < arrlenu(state->open); i++) {
        const vec3s from = read->vertices[state->open[i].from],
                    to = read->vertices[state->open[i].to];
        const slc_bounds bounds = {position_of(glms_vec3_minv(from, to)),
                                   position_of(glms_vec3_maxv(from, to))};
        arrput(descs,
               ((slc_body_desc){.bounds = bounds, .user_data = i, .motion = SLC_MOTION_STATIC}));
    }
    arrsetlen(bodies, arrlenu(descs));
    slc_result result = slc_bodies_add(world, descs, (uint32_t)arrlenu(descs), 0, bodies);
    arrfree(descs);
    arrfree(bodies);
    for (size_t i = 0; !slc_failed(result) && i < arrlenu(state->open); i++) {
        const side *edge = &state->open[i];
        crack_search search = {state, edge,
                               .width =
                                   fminf(CRACK_SHARE_OF_MODEL * glms_vec3_distance(box[0], box[1]),
                                         CRACK_SHARE_OF_EDGE * glms_vec3_norm(along(read, edge)))};
        const slc_query near = {SLC_QUERY_BOUNDS_SPHERE,
                                .position = position_of(middle_of(read, edge)),
                                .radius = search.width};
        result = slc_world_query(world, &near,
                                 &(slc_query_result){.visit = try_open_edge, .context = &search});
        note(&state->found[search.found ? FLAW_CRACK : FLAW_OPEN_EDGE], edge->triangle,
             middle_of(read, edge));
    }
    return result;
}

slc_result find_flaws(const model *read, flaw found[FLAW_KINDS]) {
    survey state = {.read = read, .found = found};
    for (uint32_t i = 0; i < arrlenu(read->triangles); i++) {
        measure_triangle(&state, i);
    }
    pair_sides(&state);
    judge_windings(&state);
    slc_world *world = NULL;
    slc_result result = slc_world_create(&(slc_world_desc){0}, &world);
    if (!slc_failed(result) && state.open) {
        result = find_cracks(&state, world);
    }
    slc_world_destroy(world);
    arrfree(state.sides);
    arrfree(state.open);
    arrfree(state.loose);
    arrfree(state.windings);
    return result;
}
