/* A convex shape against a packet of triangles, one to a lane, in the pair's frame.
 *
 * Spheres and capsules get their exact answers here, unless floats cannot be trusted with a
 * triangle. Any other shape is taken as its oriented box, and what the box cannot reach is left
 * out.
 */
#ifndef SLUICE_GEOMETRY_SURFACE_PAIR_KERNELS_H
#define SLUICE_GEOMETRY_SURFACE_PAIR_KERNELS_H

#include "base/platform/paths.h"
#include "geometry/surface/surface_pair.h"

/* A sweep runs along a plane if it sinks by no more than this for each unit of its way. */
#define ALONG_SLOPE 1e-3f

/* Each mask has a bit for each lane. */
typedef struct packet_measures {
    vector_group face_normals;
    uint32_t thin;   /* these have no face normal here, and no bit in the next */
    uint32_t behind; /* the body's centre is behind them */

    uint32_t exact;               /* these have the rest */
    uint32_t on_face, on_edge[3]; /* where the nearest point is; a corner is on two edges */
    uint32_t over;    /* some of the core that matters may be straight over the triangle */
    uint32_t leaning; /* the normal is beyond the triangle's bend, and so a ghost */
    vector_group points, normals; /* on the triangle, and from there to the core */
    float distances[PACKET_SIZE];
} packet_measures;

/* Where a sweep meets one triangle. Unless it is exact, `way` is only the least that it can be. */
typedef struct lane_arrival {
    uint32_t lane;
    bool is_exact;
    float way;
    float start_distance; /* or, if that is above the skin, some distance that is */
    slc_vec3 point, normal;
} lane_arrival;

typedef struct packet_sweep {
    const surface_pair *pair;
    slc_cast_path path;
    const float *limit; /* `arrive` may lower it */
    void (*arrive)(const triangle_packet *packet, const lane_arrival *arrival, void *context);
    void *context;
} packet_sweep;

/* Triangles whose boxes meet a region, and that reach above a height along a direction. */
typedef struct triangle_sieve {
    aabb region;
    slc_vec3 direction;
    float height;
} triangle_sieve;

typedef struct slc_pair_kernels {
    uint32_t (*sift)(const surface_pair *pair, const triangle_packet *packet,
                     const triangle_sieve *sieve);
    /* Returns the lanes that may be within the distance. */
    uint32_t (*measure)(const surface_pair *pair, const triangle_packet *packet, float max_distance,
                        packet_measures *measures);
    /* Gives `arrive` each triangle that may be met within the limit. */
    void (*sweep)(const packet_sweep *sweep, const triangle_packet *packet);
} slc_pair_kernels;

SLC_DECLARE_KERNELS(slc_pair_kernels);

static inline void facet_from_lane(facet *face, const surface_pair *pair,
                                   const triangle_packet *packet, const packet_measures *measures,
                                   uint32_t lane) {
    const surface_triangle triangle = packet_triangle(packet, lane);
    facet_place(face, pair, &triangle,
                measures->thin >> lane & 1 ? triangle_normal(triangle.corners)
                                           : group_get(&measures->face_normals, lane));
    face->is_sharp = packet->bends[lane] >= 1;
}

/* From the body to the triangle of an exact lane. */
static inline convex_separation lane_separation(const packet_measures *measures, uint32_t lane) {
    const slc_vec3 point = group_get(&measures->points, lane);
    const slc_vec3 normal = group_get(&measures->normals, lane);
    const float distance = measures->distances[lane];
    return (convex_separation){distance, v3_negate(normal), v3_add_scaled(point, normal, distance),
                               point};
}

#endif
