/* Finds which triangles of a mesh share an edge, and how the surface bends there. */
#include "base/hash.h"
#include "base/key_index.h"
#include "geometry/core/shares.h"
#include "geometry/triangles/mesh_draft.h"

/* Where more triangles than this share an edge, each looks for its neighbour among so many only. */
#define MOST_CANDIDATES 8u
/* A corner with more triangles than this gives them no bend, which would cost their square. */
#define LARGEST_FAN 24u
#define TRIANGLE_GRAIN 4096u

edge_dihedral slc_draft_dihedral(const mesh_draft *draft, uint32_t edge, slc_vec3 normal,
                                 uint32_t other) {
    const slc_vec3 along =
        v3_sub(draft_corner(draft, following_corner(edge)), draft_corner(draft, edge));
    const uint32_t tip = following_corner(following_corner(other));
    const slc_vec3 to_tip = v3_sub(draft_corner(draft, tip), draft_corner(draft, other));
    return (edge_dihedral){v3_dot(v3_cross(along, normal), to_tip),
                           v3_dot(normal, to_tip) * v3_length(along)};
}

uint32_t slc_draft_edge_flags(const mesh_draft *draft, uint32_t edge, uint32_t other,
                              edge_dihedral dihedral) {
    if (fabsf(dihedral.rise) > FLAT_SLOPE * fabsf(dihedral.outward)) {
        return dihedral.rise < 0 ? EDGE_FRONT_RIDGE : EDGE_BACK_RIDGE;
    }
    if (dihedral.outward <= 0) {
        return EDGE_BORDER; /* folded back on itself */
    }
    return draft_material(draft, edge / 3) == draft_material(draft, other / 3) ? 0
                                                                               : EDGE_BACK_RIDGE;
}

/* ---- Equal vertices ---- */

static uint64_t position_key(slc_vec3 position) {
    /* Adding zero turns -0 into +0. */
    return hash_combine_vector(0, v3_add(position, v3_splat(0)));
}

/* A position has more bits than a key, so one whose key is taken by another tries the next. */
bool slc_draft_weld_equal(mesh_draft *draft) {
    const uint32_t count = draft->desc->vertex_count;
    const size_t bytes = 2 * (size_t)count * sizeof(uint32_t);
    slc_key_index places = {0};
    uint32_t *first_at_place = slc_heap_allocate(draft->heap, bytes);
    const bool has_room = first_at_place && slc_key_index_reserve(&places, draft->heap, count);
    if (has_room) {
        uint32_t *first_equal = first_at_place + count;
        memset(first_at_place, 0xFF, count * sizeof *first_at_place);
        for (uint32_t vertex = 0; vertex < count; vertex++) {
            const slc_vec3 position = draft->vertices[vertex];
            uint64_t key = position_key(position);
            do {
                uint32_t *first = &first_at_place[slc_key_index_put(&places, key++)];
                first_equal[vertex] = *first = min_u32(*first, vertex);
            } while (!v3_is_zero(v3_sub(draft->vertices[first_equal[vertex]], position)));
        }
        for (uint32_t i = 0; i < 3 * draft->desc->triangle_count; i++) {
            draft->corners[i] = first_equal[draft->corners[i]];
        }
    }
    slc_key_index_free(&places, draft->heap);
    slc_heap_release(draft->heap, first_at_place, bytes);
    return has_room;
}

/* ---- Shared edges ---- */

/* The corners at vertex v are fans[fan_starts[v]] up to the next vertex's. */
typedef struct edge_matcher {
    mesh_draft *draft;
    uint32_t *fan_starts, *fans;
    slc_vec3 *normals; /* by triangle */
    float *agreements; /* by corner: the least cosine from its triangle's normal to another there */
} edge_matcher;

static bool is_degenerate(const mesh_draft *draft, uint32_t triangle) {
    slc_vec3 corners[3];
    draft_triangle(draft, triangle, corners);
    return d3_length_squared(triangle_area_vector(corners)) == 0;
}

static void list_fans(const edge_matcher *matcher) {
    const mesh_draft *draft = matcher->draft;
    const uint32_t triangle_count = draft->desc->triangle_count;
    for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
        const bool is_left_out = is_degenerate(draft, triangle);
        draft->flags[triangle] = is_left_out ? TRIANGLE_DEGENERATE : 0;
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            matcher->fan_starts[draft->corners[corner]] += !is_left_out;
        }
    }
    for (uint32_t vertex = 0; vertex < draft->desc->vertex_count; vertex++) {
        matcher->fan_starts[vertex + 1] += matcher->fan_starts[vertex];
    }
    for (uint32_t corner = 3 * triangle_count; corner-- > 0;) {
        if (!draft->flags[corner / 3]) {
            matcher->fans[--matcher->fan_starts[draft->corners[corner]]] = corner;
        }
    }
}

/* The other edges between the same two vertices. It searches the smaller of their fans, so the rim
 * of a large fan never looks through all of its middle. */
static uint32_t find_sharers(const edge_matcher *matcher, uint32_t edge,
                             uint32_t sharers[MOST_CANDIDATES + 1]) {
    const uint32_t *corners = matcher->draft->corners, *starts = matcher->fan_starts;
    const uint32_t from = corners[edge], to = corners[following_corner(edge)];
    const uint32_t hub = starts[from + 1] - starts[from] < starts[to + 1] - starts[to] ? from : to;
    const uint32_t rim = from ^ to ^ hub;
    uint32_t count = 0;
    for (uint32_t i = starts[hub]; i < starts[hub + 1] && count < MOST_CANDIDATES; i++) {
        const uint32_t leaving = matcher->fans[i], next = following_corner(leaving);
        const uint32_t arriving = following_corner(next);
        sharers[count] = corners[next] == rim ? leaving : arriving;
        count += ((uint32_t)(corners[next] == rim) | (uint32_t)(corners[arriving] == rim)) &
                 (uint32_t)(sharers[count] != edge);
    }
    return count;
}

/* Grows from -1, folded back, to 1, flat. */
static float flatness(edge_dihedral dihedral) {
    return dihedral.outward / (fabsf(dihedral.outward) + fabsf(dihedral.rise) + FLT_MIN);
}

/* Of several neighbours the flattest is taken: a floor goes on under a wall that stands on it. */
static uint32_t match_edge(const edge_matcher *matcher, uint32_t edge, slc_vec3 normal) {
    const mesh_draft *draft = matcher->draft;
    uint32_t sharers[MOST_CANDIDATES + 1], flags = (uint32_t)(EDGE_BORDER | EDGE_OPEN) << edge % 3;
    const uint32_t count = find_sharers(matcher, edge, sharers);
    float best = -INFINITY;
    bool is_opposed = false;
    for (uint32_t i = 0; i < count; i++) {
        const bool opposes = draft->corners[sharers[i]] != draft->corners[edge];
        const edge_dihedral dihedral = slc_draft_dihedral(draft, edge, normal, sharers[i]);
        is_opposed |= opposes;
        if ((opposes || draft->desc->two_sided) && flatness(dihedral) > best) {
            best = flatness(dihedral);
            flags = slc_draft_edge_flags(draft, edge, sharers[i], dihedral) << edge % 3;
        }
    }
    return flags | (count && !is_opposed ? TRIANGLE_FLIPPED : 0);
}

static void match_triangles(index_range share, void *context) {
    const edge_matcher *matcher = context;
    const mesh_draft *draft = matcher->draft;
    for (uint32_t triangle = share.first; triangle < share.end; triangle++) {
        if (draft->flags[triangle]) {
            continue;
        }
        slc_vec3 corners[3];
        draft_triangle(draft, triangle, corners);
        const slc_vec3 normal = matcher->normals[triangle] = triangle_normal(corners);
        for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
            draft->flags[triangle] |= (uint16_t)match_edge(matcher, edge, normal);
        }
    }
}

/* ---- Bends ---- */

static void compare_fans(index_range share, void *context) {
    const edge_matcher *matcher = context;
    for (uint32_t vertex = share.first; vertex < share.end; vertex++) {
        const uint32_t *fan = matcher->fans + matcher->fan_starts[vertex];
        const uint32_t count = matcher->fan_starts[vertex + 1] - matcher->fan_starts[vertex];
        slc_vec3 normals[LARGEST_FAN];
        bool is_closed = count <= LARGEST_FAN;
        for (uint32_t i = 0; is_closed && i < count; i++) {
            const uint32_t leaving = fan[i] % 3, arriving = (fan[i] + 2) % 3;
            normals[i] = matcher->normals[fan[i] / 3];
            is_closed =
                !(matcher->draft->flags[fan[i] / 3] & EDGE_OPEN * (1u << leaving | 1u << arriving));
        }
        for (uint32_t i = 0; i < count; i++) {
            float least = is_closed ? 1 : -1;
            for (uint32_t j = 0; is_closed && j < count; j++) {
                least = min_f(least, v3_dot(normals[i], normals[j]));
            }
            matcher->agreements[fan[i]] = least;
        }
    }
}

/* With room for the error of a normal, and for the slope by which a neighbour may rise. */
static void set_bends(index_range share, void *context) {
    const edge_matcher *matcher = context;
    uint16_t *flags = matcher->draft->flags;
    for (uint32_t triangle = share.first; triangle < share.end; triangle++) {
        if (flags[triangle] & TRIANGLE_DEGENERATE) {
            continue;
        }
        const float cosine =
            clamp_f(v3_smallest(v3_from_array(&matcher->agreements[3 * triangle])), 0, 1);
        const float bend = sqrtf((1 - cosine) / (1 + cosine)) + 0.005f;
        uint32_t index = 1;
        for (uint32_t i = 1; i < BEND_COUNT; i++) {
            index += bend_table()[i] < bend;
        }
        flags[triangle] |= (uint16_t)(index % BEND_COUNT << TRIANGLE_BEND_SHIFT);
    }
}

bool slc_draft_match_edges(mesh_draft *draft) {
    const slc_mesh_desc *desc = draft->desc;
    const size_t start_count = (size_t)desc->vertex_count + 1;
    const size_t bytes = (start_count + 9 * (size_t)desc->triangle_count) * sizeof(uint32_t);
    uint32_t *words = slc_heap_allocate(draft->heap, bytes);
    if (!words) {
        return false;
    }
    uint32_t *after_fans = words + start_count + 3 * (size_t)desc->triangle_count;
    edge_matcher matcher = {draft, memset(words, 0, start_count * sizeof *words),
                            words + start_count, (slc_vec3 *)after_fans,
                            (float *)after_fans + 3 * (size_t)desc->triangle_count};
    list_fans(&matcher);
    slc_run_shares(desc->jobs, desc->triangle_count, TRIANGLE_GRAIN, match_triangles, &matcher);
    slc_run_shares(desc->jobs, desc->vertex_count, TRIANGLE_GRAIN, compare_fans, &matcher);
    slc_run_shares(desc->jobs, desc->triangle_count, TRIANGLE_GRAIN, set_bends, &matcher);
    slc_heap_release(draft->heap, words, bytes);
    return true;
}
