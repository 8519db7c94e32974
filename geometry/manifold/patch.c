/* Contact points from the faces that meet: their overlap, seen along the normal.
 *
 * A point's feature is a sum of tags. A corner has its own tag, an edge the sum of its ends', and
 * a crossing the sum of its two edges'. So it does not depend on which faces were chosen. */
#include "geometry/convex/convex.h"
#include "geometry/manifold/clip.h"

typedef struct tagged_face {
    convex_face face;
    float radius;
    uint32_t tags[CONVEX_FACE_CAPACITY];
} tagged_face;

/* `subject` is cut to `window`, which has at least as many dimensions. */
typedef struct patch_job {
    const tagged_face *window, *subject;
    slc_vec3 normal; /* from the window to the subject */
    bool window_is_a;
    float max_distance;
    contact_patch *patch;
} patch_job;

static void find_face(const convex *body, slc_vec3 direction, uint32_t side, tagged_face *tagged) {
    slc_convex_face(body, direction, &tagged->face);
    tagged->radius = body->radius;
    for (uint32_t i = 0; i < tagged->face.count; i++) {
        tagged->tags[i] = corner_tag(tagged->face.vertex_ids[i], side);
    }
}

/* `core` is on the subject's core, and `height` above the window's. */
static void add_point(const patch_job *job, slc_vec3 core, float height, uint32_t feature) {
    float distance = height - (job->window->radius + job->subject->radius);
    slc_vec3 on_subject = v3_add_scaled(core, job->normal, -job->subject->radius);
    slc_vec3 on_window = v3_add_scaled(on_subject, job->normal, -distance);
    job->patch->points[job->patch->count] =
        (patch_point){job->window_is_a ? on_window : on_subject,
                      job->window_is_a ? on_subject : on_window, distance, feature, SLC_NO_INDEX};
    job->patch->count += distance <= job->max_distance;
}

static uint32_t clip_segment(const clip_vertex *ends, const float *heights, uint32_t plane_feature,
                             clip_vertex *kept) {
    if (heights[0] > 0 && heights[1] > 0) {
        return 0;
    }
    uint32_t outside = heights[1] > 0;
    kept[1 - outside] = ends[1 - outside];
    kept[outside] =
        (clip_vertex){crossing_point(ends[0].point, ends[1].point, heights[0], heights[1]),
                      ends[0].edge_feature + plane_feature, ends[0].edge_feature};
    return 2;
}

typedef struct clipper {
    clip_vertex buffers[2][PATCH_CAPACITY];
    uint32_t current, count;
    bool is_segment;
} clipper;

static void clipper_start(clipper *state, const tagged_face *subject) {
    state->current = 0;
    state->count = subject->face.count;
    state->is_segment = state->count == 2;
    for (uint32_t from = state->count - 1, to = 0; to < state->count; from = to++) {
        state->buffers[0][from] = (clip_vertex){subject->face.vertices[from], subject->tags[from],
                                                subject->tags[from] + subject->tags[to]};
    }
}

SLC_INLINE void clipper_cut(clipper *state, slc_vec3 anchor, slc_vec3 outward, uint32_t feature) {
    const clip_vertex *vertices = state->buffers[state->current];
    float heights[PATCH_CAPACITY], highest = 0;
    for (uint32_t i = 0; i < state->count; i++) {
        heights[i] = v3_dot(v3_sub(vertices[i].point, anchor), outward);
        highest = max_f(highest, heights[i]);
    }
    if (highest > 0) {
        state->current ^= 1;
        clip_vertex *kept = state->buffers[state->current];
        state->count = state->is_segment
                           ? clip_segment(vertices, heights, feature, kept)
                           : clip_polygon(vertices, heights, state->count, feature, kept);
    }
}

static void cut_to_polygon(const patch_job *job) {
    const convex_face *window = &job->window->face;
    const uint32_t *tags = job->window->tags;
    clipper state;
    clipper_start(&state, job->subject);
    uint32_t as_crossing[CONVEX_FACE_CAPACITY], last = window->count - 1;
    for (uint32_t from = last, to = 0; to <= last; from = to++) {
        slc_vec3 edge = v3_sub(window->vertices[to], window->vertices[from]);
        clipper_cut(&state, window->vertices[from], v3_cross(edge, job->normal),
                    tags[from] + tags[to]);
        as_crossing[to] = tags[from] + 2 * tags[to] + tags[to == last ? 0 : to + 1];
    }
    slc_vec3 slope = v3_scale(window->normal, 1 / v3_dot(window->normal, job->normal));
    for (uint32_t i = 0; i < state.count; i++) {
        const clip_vertex *vertex = &state.buffers[state.current][i];
        /* The window's own corners came out as crossings of two of its edges. */
        uint32_t feature = vertex->feature;
        for (uint32_t corner = 0; corner <= last; corner++) {
            feature = vertex->feature == as_crossing[corner] ? tags[corner] : feature;
        }
        add_point(job, vertex->point, v3_dot(v3_sub(vertex->point, window->vertices[0]), slope),
                  feature);
    }
}

static slc_vec3 flatten(slc_vec3 v, slc_vec3 normal) {
    return v3_add_scaled(v, normal, -v3_dot(v, normal));
}

/* Two edges touch along a stretch only if they lie side by side. */
static void cut_to_edge(const patch_job *job) {
    const slc_vec3 *ends = job->window->face.vertices, *others = job->subject->face.vertices;
    slc_vec3 edge = v3_sub(ends[1], ends[0]), along = flatten(edge, job->normal);
    slc_vec3 other = flatten(v3_sub(others[1], others[0]), job->normal);
    float length = v3_length(along), other_length = v3_length(other);
    float crossing = v3_dot(v3_cross(along, other), job->normal);
    /* Heights along an edge that is seen nearly end on would be all rounding. */
    if (fabsf(crossing) >= PARALLEL_SINE * length * other_length ||
        length < LEAST_FACING * v3_length(edge)) {
        return;
    }
    clipper state;
    clipper_start(&state, job->subject);
    clipper_cut(&state, ends[0], v3_negate(along), job->window->tags[0]);
    clipper_cut(&state, ends[1], along, job->window->tags[1]);
    float radii = (job->window->radius + job->window->face.bend) +
                  (job->subject->radius + job->subject->face.bend);
    for (uint32_t i = 0; i < state.count; i++) {
        const clip_vertex *vertex = &state.buffers[state.current][i];
        slc_vec3 offset = v3_sub(vertex->point, ends[0]);
        offset = v3_add_scaled(offset, edge, -v3_dot(offset, along) / (length * length));
        /* Further aside than this, the surfaces have curved or fallen away from each other. */
        float aside = radii > 0 ? PARALLEL_SINE * radii : 1e-3f * min_f(length, other_length);
        const slc_vec3 off = flatten(offset, job->normal);
        if (v3_length(off) > aside) {
            continue;
        }
        /* Off to one side round surfaces reach less far along the normal, and meet in between. */
        const float drop = radii > 0 ? radii - sqrtf(radii * radii - v3_length_squared(off)) : 0;
        const float share = radii > 0 ? job->subject->radius / radii : 0;
        const slc_vec3 core =
            v3_add_scaled(vertex->point, v3_add_scaled(off, job->normal, -drop), -share);
        add_point(job, core, v3_dot(offset, job->normal) + drop, vertex->feature);
    }
}

void slc_patch_include(contact_patch *patch, const convex_separation *separation, float slack) {
    float deepest = INFINITY;
    for (uint32_t i = 0; i < patch->count; i++) {
        deepest = min_f(deepest, patch->points[i].distance);
    }
    if (deepest > separation->distance + slack) {
        patch->count = min_u32(patch->count, PATCH_CAPACITY - 1);
        patch->points[patch->count++] = separation_point(separation, 0);
    }
}

void slc_convex_patch(const convex *a, const convex *b, const convex_separation *separation,
                      float max_distance, contact_patch *patch) {
    patch->count = 0;
    if (a->kind != CONVEX_POINT && b->kind != CONVEX_POINT) {
        tagged_face of_a, of_b;
        slc_vec3 backward = v3_negate(separation->normal);
        find_face(a, separation->normal, 0, &of_a);
        find_face(b, backward, 1, &of_b);
        patch_job job =
            of_a.face.count > 2 || of_b.face.count <= 2
                ? (patch_job){&of_a, &of_b, separation->normal, true, max_distance, patch}
                : (patch_job){&of_b, &of_a, backward, false, max_distance, patch};
        if (job.window->face.count > 2) {
            cut_to_polygon(&job);
        } else if (job.window->face.count == 2 && job.subject->face.count == 2) {
            cut_to_edge(&job);
        }
    }
    slc_patch_include(patch, separation, min_f(convex_slack(a), convex_slack(b)));
}
