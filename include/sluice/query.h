/* Scene queries: what a ray, a point or a shape meets in a world; and tests of two shapes alone.
 *
 *     slc_query ray = {.position = eye, .direction = aim, .length = 100};
 *     slc_query_result found = {0};
 *     slc_world_query(world, &ray, &found);
 *     if (found.blocked) { ... found.block.body, found.block.distance ... }
 *
 * Any thread may query at any time, during a step and inside callbacks too. A query takes no lock,
 * never waits and allocates nothing. It sees each body whole and once, without its margin. Results
 * do not depend on the trees' history, except which hit mode *any* gives and a visitor's order. */
#ifndef SLUICE_QUERY_H
#define SLUICE_QUERY_H

#include "jobs.h"
#include "narrowphase.h"
#include "query_filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Beside each kind are the fields of slc_query that it reads. The rays and the sweeps are *casts*,
 * which also read `direction` and `length`. The others, but for collide and nearest, are
 * *overlaps*. */
typedef enum slc_query_kind {
    /* Exact, against shapes. A bounds-only body is its box. */
    SLC_QUERY_RAY = 0,     /* position */
    SLC_QUERY_SWEEP = 1,   /* shape, position, rotation, skin, tolerance */
    SLC_QUERY_POINT = 2,   /* position; see SLC_QUERY_INSIDE_MESHES */
    SLC_QUERY_OVERLAP = 3, /* shape, position, rotation */
    SLC_QUERY_COLLIDE = 4, /* shape, position, rotation, max_distance; a hit for each manifold */

    /* Against the bodies' bounds. */
    SLC_QUERY_BOUNDS_RAY = 5,           /* position */
    SLC_QUERY_BOUNDS_SWEPT_BOX = 6,     /* bounds */
    SLC_QUERY_BOUNDS_POINT = 7,         /* position */
    SLC_QUERY_BOUNDS_BOX = 8,           /* bounds */
    SLC_QUERY_BOUNDS_SPHERE = 9,        /* position, radius */
    SLC_QUERY_BOUNDS_ORIENTED_BOX = 10, /* position, rotation, half_size */

    /* Exact: the bodies within a distance, which may be INFINITY, of a point or of a posed shape.
     * It blocks and lists as a cast does. Triangles count from both sides. */
    SLC_QUERY_NEAREST = 11 /* position, max_distance; shape and rotation unless `shape` is null */
} slc_query_kind;

typedef enum slc_query_mode {
    SLC_QUERY_MODE_DEFAULT = 0, /* closest for casts and nearest, otherwise all */
    SLC_QUERY_MODE_CLOSEST = 1, /* hits block unless a filter says otherwise */
    SLC_QUERY_MODE_ANY = 2, /* the same, but the first block found ends it, and nothing is listed */
    SLC_QUERY_MODE_ALL = 3  /* hits touch unless a filter says otherwise */
} slc_query_mode;

/* Flags of a query. They lie above the kinds and the modes, so one given for the other is refused.
 */
enum {
    SLC_QUERY_BACK_FACES = 1 << 8,  /* casts hit one-sided triangles from behind too */
    SLC_QUERY_SKIP_INSIDE = 1 << 9, /* casts pass what they start inside of */
    /* Lists each child of a compound, and for a cast each triangle, where a body is otherwise
     * listed once. */
    SLC_QUERY_SUB_SHAPES = 1 << 10,
    SLC_QUERY_EXITS = 1 << 11, /* a ray's hits also say where it leaves each shape */
    /* A point query hits a closed mesh that is around it. Otherwise no surface contains a point. */
    SLC_QUERY_INSIDE_MESHES = 1 << 12
};

#define SLC_DEFAULT_TOLERANCE 0.001f

struct slc_query {
    slc_query_kind kind;
    slc_query_mode mode;
    const slc_query_filter *filter; /* null accepts everything */
    uint32_t flags;                 /* SLC_QUERY_BACK_FACES and so on */

    slc_position position;
    slc_vec3 direction; /* of any length but zero */
    float length;       /* zero tests the start alone; may be INFINITY */
    slc_bounds bounds;

    const slc_shape *shape;
    slc_quat rotation;
    slc_vec3 half_size;
    float radius;
    float skin; /* a sweep stops this far from what it hits */
    /* A sweep that starts no deeper than this only touches, and passes if it moves along or away.
     * Zero is SLC_DEFAULT_TOLERANCE; see SLC_EXACTLY_ZERO. */
    float tolerance;
    float max_distance; /* how far collide and nearest look */

    uint32_t tag; /* the host's own, to know the query by in a capture */
};

/* An overlap leaves `distance` and all that follows it zero. */
struct slc_hit {
    slc_body body;
    uint64_t user_data;
    slc_response response; /* touch or block */
    uint32_t sub_shape;
    uint32_t triangle; /* the host's own index, or SLC_NO_INDEX */
    uint32_t material;

    /* How far the cast went. For nearest, the signed distance, and for collide the least of the
     * manifold's points. */
    float distance;
    float depth;           /* of a sweep that starts inside: how far to move along `normal` */
    slc_position position; /* on the body */
    slc_vec3 normal;       /* unit, out of the body; against a ray that starts inside */
    bool started_inside;
    bool back_face;
    /* Of the face or triangle that was hit, where `normal` may be that of an edge or a corner. Of a
     * solid's faces that meet there, it is the one that best opposes a cast. Where the body is
     * curved, and for a ray that starts inside, it is `normal`. An overlap leaves it zero. */
    slc_vec3 face_normal;

    /* With SLC_QUERY_EXITS: how far along the ray, whatever its length, it leaves this sub-shape,
     * and the outward normal there. It leaves a surface at the next triangle that it meets from
     * behind. INFINITY and zero if it never does. */
    float exit_distance;
    slc_vec3 exit_normal;
};

/* Hits are ordered by distance, then slot, greater depth, sub-shape and triangle; so overlaps are
 * in slot order. The first hit that blocks is `block`. A cast lists the touches at or before it. An
 * overlap or a collide lists all its touches, and in mode *all* its blocks too. */
typedef struct slc_query_result {
    /* In: where to list, if anywhere. Give `hits`, `bodies` or `visit`. The buffers have room for
     * `capacity` elements, and a full one keeps the first in order. */
    slc_hit *hits;
    slc_body *bodies; /* the quickest; only for overlaps, without SLC_QUERY_SUB_SHAPES */
    /* For collide, beside `hits`; may be null. Side a is the body, and b the query's shape. */
    slc_raw_manifold *manifolds;
    /* Gets each hit, in any order, until it returns false. A body that moves into a cast while it
     * runs may block it ahead of touches that have been visited. */
    slc_query_test_fn *visit;
    void *context;
    uint32_t capacity;

    /* Out. */
    uint32_t count;             /* listed or visited */
    uint32_t unsupported_count; /* shapes in the way that the query's cannot be tested against */
    bool overflow;              /* there was more to list */
    bool blocked;
    slc_hit block; /* written only if `blocked` */
} slc_query_result;

/* Errors: NOT_FINITE, OUT_OF_RANGE or INVALID_ARGUMENT with the field at fault, such as a zero
 * direction, a negative length, a ray that has a shape or a layer that the rules lack. */
SLC_API slc_result slc_world_query(const slc_world *world, const slc_query *query,
                                   slc_query_result *result);

/* Gives results[i] what slc_world_query would for queries[i], on the world's jobs, with several
 * under way at once on each thread. The queries may be of mixed kinds, and all see one version of
 * the trees. One bad element refuses the batch, with its index. */
SLC_API slc_result slc_world_query_batch(const slc_world *world, const slc_query *queries,
                                         uint32_t count, size_t stride, slc_query_result *results);

/* ---- Two shapes, without a world ----
 * Any thread. The children of compounds take part unless they are simulation-only.
 * Errors: a bad pose or number; UNSUPPORTED if a plane, mesh or height field faces another. */

typedef enum slc_shape_test_kind {
    SLC_TEST_DISTANCE = 0,      /* the closest points, or the deepest if the shapes overlap */
    SLC_TEST_PENETRATION = 1,   /* the same, but only if they touch, which is quicker */
    SLC_TEST_TIME_OF_IMPACT = 2 /* when they first touch, as each moves in a line, and turns */
} slc_shape_test_kind;

typedef struct slc_shape_test {
    slc_shape_test_kind kind;
    const slc_shape *shape_a, *shape_b;
    slc_pose pose_a, pose_b;

    /* For the time of impact: the motion from time 0 to time 1, and the rest as for a sweep. */
    slc_vec3 displacement_a, displacement_b;
    float skin, tolerance;
    bool back_faces;
    /* How each turns meanwhile, at a steady rate about its pose's position: the axis in the world,
     * as long as the angle in radians. With any turn, triangles count from both sides. */
    slc_vec3 turn_a, turn_b;
} slc_shape_test;

/* All zero unless `found`. */
typedef struct slc_shape_test_result {
    bool found;
    float time;              /* of impact, from 0 to 1 */
    float distance;          /* at that time; negative is the depth of an overlap */
    slc_position on_a, on_b; /* likewise */
    slc_vec3 normal;         /* unit, from a to b */
    uint32_t sub_shape_a, sub_shape_b;
    uint32_t triangle; /* of the mesh or height field in the pair, or SLC_NO_INDEX */
} slc_shape_test_result;

SLC_API slc_result slc_shapes_test(const slc_shape_test *test, slc_shape_test_result *result);

/* The same for many, on `jobs`, which may be null. One bad element refuses the batch, with its
 * index. */
SLC_API slc_result slc_shapes_test_batch(slc_jobs *jobs, const slc_shape_test *tests,
                                         uint32_t count, size_t stride,
                                         slc_shape_test_result *results);

#ifdef __cplusplus
}
#endif

#endif
