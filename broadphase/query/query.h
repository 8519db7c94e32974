/* Walks a tree for the leaf lanes that a volume, a ray or a swept box meets.
 *
 * Every test is monotonic in floats: a box that passes makes any box around it pass. So what a walk
 * finds depends on the bodies' boxes alone, and never on the shape of the tree. */
#ifndef SLUICE_BROADPHASE_QUERY_QUERY_H
#define SLUICE_BROADPHASE_QUERY_QUERY_H

#include "base/platform/paths.h"
#include "base/position.h"
#include "broadphase/tree.h"

#include <sluice/world.h>

/* Longer than any path between two places, and finite. */
#define LONGEST_CAST (16 * SLC_MAX_COORDINATE)

/* ---- What is looked for ---- */

typedef enum slc_probe_kind {
    PROBE_BOX,
    PROBE_SPHERE,
    PROBE_ORIENTED_BOX,
    PROBE_CAST
} slc_probe_kind;

/* An oriented box's three faces and nine edge pairs; the world's axes are tested by its bounds. */
#define PROBE_AXIS_COUNT 12u

/* Along `direction`, the probe reaches `radius` either way from its centre. */
typedef struct slc_probe_axis {
    slc_vec3 direction;
    float radius;
} slc_probe_axis;

typedef struct slc_probe {
    slc_probe_kind kind;
    slc_bounds bounds;  /* around the volume, or of a cast at its start */
    slc_vec3 direction; /* of a cast: unit */
    slc_position centre;
    float radius;
    slc_probe_axis axes[PROBE_AXIS_COUNT];
} slc_probe;

/* Makes the probe an oriented box. */
void slc_probe_orient(slc_probe *probe, const slc_pose *pose, slc_vec3 half_size);

/* The test that a walk makes of each lane, but with nothing rounded to fit a tree. Only a cast
 * reads `length`, and it errs towards passing by more than the rounding of any exact test. */
bool slc_probe_meets(const slc_probe *probe, float length, const slc_bounds *box);

typedef struct slc_box_entry {
    float distance;
    slc_vec3 normal; /* of the face that is entered; against the direction if it starts inside */
    bool started_inside;
} slc_box_entry;

/* Where `start`, moving along a unit direction, first overlaps `box`. False if it never does. */
bool slc_box_cast(const slc_bounds *start, slc_vec3 direction, const slc_bounds *box,
                  slc_box_entry *entry);

/* ---- Walking ---- */

#define NODE_BATCH_ROWS 16u

/* Some nodes of one level, tested together. Node r has lanes 4r to 4r + 3. */
typedef struct node_batch {
    _Alignas(16) uint32_t children[NODE_BATCH_ROWS * 4];
    float entries[NODE_BATCH_ROWS * 4]; /* a cast meets nothing in the lane before this distance */
    const slc_node *nodes[NODE_BATCH_ROWS];
} node_batch;

typedef struct slc_walk slc_walk;

/* Gets a bit for each lane of a batch of leaves that passes or is marked CHILD_MOVED. Returns false
 * to end the walk. */
typedef bool slc_leaves_fn(slc_walk *walk, const node_batch *leaves, uint64_t lanes);

struct slc_walk {
    slc_leaves_fn *visit;
    float length;     /* of a cast, up to LONGEST_CAST; `visit` may shorten it */
    uint32_t trees;   /* a bit for each that it may enter; `walk` leaves that to its caller */
    uint32_t classes; /* lanes whose words have none of these are skipped; zero skips none */
    uint32_t nodes_visited;
    slc_probe probe;
};

#define PACKET_SEATS 16u

/* Walks that go down the trees together. */
typedef struct slc_packet slc_packet;

struct slc_packet {
    /* Sees a batch of leaves before the walks do, and can start the cache misses of them all. */
    void (*foresee)(const slc_packet *packet, const node_batch *leaves, uint64_t lanes);
    slc_walk *walks[PACKET_SEATS];
    bool counts_nodes;
    float first_leg;         /* how far the casts go before any goes farther */
    uint32_t past_first_leg; /* gains a bit for each cast that may have visited a lane twice */
};

/* The most that `sort` takes, and how far it may write past them. */
#define SORT_LIMIT 192u
#define SORT_PADDING 8u

/* The walks return false if `visit` ended them. Movers may widen the nodes meanwhile. */
typedef struct slc_query_kernels {
    /* `chosen` has a bit for each tree, none of them empty. A cast goes roughly nearest first. */
    bool (*walk)(slc_walk *walk, slc_tree *const *trees, uint32_t chosen);
    /* The same for the walks in some `seats`, in no order. They are all boxes, which `visit` must
     * not end, or all casts. False if it gave up on casts that go too far. */
    bool (*walk_packet)(slc_packet *packet, uint32_t seats, slc_tree *const *trees,
                        uint32_t chosen);
    /* Lanes 0 to `last_lane` of a flat list of leaves, whatever their words. */
    bool (*scan)(slc_walk *walk, const slc_node *leaves, uint32_t last_lane);
    /* Writes distinct slots to `sorted` in rising order. */
    void (*sort)(uint32_t *slots, uint32_t count, uint32_t *sorted);
} slc_query_kernels;

SLC_DECLARE_KERNELS(slc_query_kernels);

#endif
