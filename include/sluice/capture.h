/* Capture and replay: record a world inside the game, and run its steps again anywhere else.
 * docs/capture-format.md describes the bytes, and what they cannot hold. */
#ifndef SLUICE_CAPTURE_H
#define SLUICE_CAPTURE_H

#include "profile.h"
#include "query.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every capture starts with these eight bytes. */
#define SLC_CAPTURE_MAGIC "\x89SLUICE\n"

/* The format that this release writes. It reads this one and every earlier one. */
#define SLC_CAPTURE_VERSION 2u

/* ---- Capture ---- */

/* The next good step writes the whole world as it ends, and each later one what changed. If the
 * writer or the allocator fails, the capture halts and the world carries on. The capture holds
 * references to the shapes and group tables that it has written, until some steps after the last
 * other one has gone.
 * Errors: WRONG_STATE if a capture is open, SYSTEM if the writer refuses.
 * Any thread at any time, during a step and inside its callbacks too. */
SLC_API slc_result slc_world_start_capture(slc_world *world, const slc_writer *writer);

#define SLC_MAX_CAPTURED_QUERIES 1048576u

typedef struct slc_capture_desc {
    slc_writer writer;
    /* Also holds each query that the world is asked, with its answer. Queries still take no lock
     * and allocate nothing: they are copied into a buffer, which stays with the world. */
    bool queries;
    /* How many the buffer holds from one step to the next, rounded up to a power of two; zero is
     * 4,096. A filter's sets take the room of one more for about every 30 elements. Queries that
     * find no room are counted. */
    uint32_t query_limit;
} slc_capture_desc;

/* The same, with options. Also OUT_OF_RANGE for a limit above SLC_MAX_CAPTURED_QUERIES. */
SLC_API slc_result slc_world_start_capture_with(slc_world *world, const slc_capture_desc *desc);

/* OK while the capture runs; otherwise why it halted: SYSTEM, OUT_OF_MEMORY, or LIMIT for more
 * than SLC_MAX_TABLE_LAYERS layers under custom rules. A halted capture is still open.
 * Errors: WRONG_STATE if none is open, or during a step or a commit. Any thread. */
SLC_API slc_result slc_world_get_capture_status(slc_world *world);

/* Closes the capture, as destroying the world also does, and returns its last status.
 * Errors and threads: as above. */
SLC_API slc_result slc_world_stop_capture(slc_world *world);

/* ---- Replay ---- */

typedef struct slc_replay slc_replay;

typedef struct slc_buffer {
    void *data;
    size_t size;
} slc_buffer;

typedef struct slc_replay_desc {
    /* Returns how many bytes it put in the buffer: zero at the end, or SIZE_MAX on an error. */
    size_t (*read)(const slc_buffer *buffer, void *context);
    void *context; /* must outlive the replay */

    /* Puts these layers in other trees than the captured rules do. Results stay the same. A layer
     * that the rules do not have is passed over. */
    const slc_layer_tree *map;
    uint32_t map_count;

    /* As in slc_world_desc. */
    slc_jobs *jobs;
    slc_simd simd;
    slc_allocator allocator;
} slc_replay_desc;

typedef enum slc_replay_state {
    SLC_REPLAY_STEPPED = 0,
    SLC_REPLAY_ENDED = 1,
    SLC_REPLAY_CUT_SHORT = 2 /* it ended without being closed; every whole step has been run */
} slc_replay_state;

/* What the captured world used that a capture cannot hold. */
enum {
    SLC_LACKS_CALLBACKS = 1 << 0,       /* a pair hook, shape filter or listener: none runs */
    SLC_LACKS_GROUP_CALLBACKS = 1 << 1, /* such a table lets all its subgroups collide */
    SLC_LACKS_CUSTOM_SHAPES = 1 << 2,   /* each is a box around it */
    SLC_LACKS_NARROWPHASE = 1 << 3,     /* the built-in one runs */
    /* Results from before an origin shift: what only just touched may be rounded apart. Since
     * format 2 that is so only where a replay has other callbacks, shapes or narrow phase. */
    SLC_LACKS_UNSHIFTED_RESULTS = 1 << 4,
    /* One of the two builds has double positions and the other not, so they round differently. */
    SLC_LACKS_SAME_PRECISION = 1 << 5
};

/* Only `state` is set unless it is SLC_REPLAY_STEPPED. */
typedef struct slc_replayed_step {
    slc_replay_state state;
    uint64_t number; /* good steps of the captured world before this one */
    /* The step set up the whole world: it is the first, or follows a restore. Its time and its
     * events are not those of the captured step. */
    bool whole;
    bool pairs_match, contacts_match; /* against the hashes that were captured */
    uint32_t lacks;                   /* SLC_LACKS_*, so far: why they might not */
    uint64_t write_ns, step_ns;       /* handing the changes over, and slc_world_step */
    uint64_t captured_ns; /* what the captured step took; zero unless its statistics were on */
    /* The capture is of format 1, whose release computed contacts to other bits. They cannot be
     * compared, and `contacts_match` is true. Its pairs are compared as ever. */
    bool contacts_from_earlier_release;
} slc_replayed_step;

/* Reads the header and creates an empty world. Errors: BAD_FORMAT; NEWER_FORMAT, with the file's
 * version as its index; SYSTEM if `read` fails; OUT_OF_RANGE for a tree in `map`; and those of
 * slc_world_create. A replay is for one thread at a time. */
SLC_API slc_result slc_replay_open(const slc_replay_desc *desc, slc_replay **replay);

/* Runs the next step. Errors: BAD_FORMAT for damaged bytes, SYSTEM if `read` fails, and those of
 * slc_world_step. After an error, or the end, every call gives the same answer. */
SLC_API slc_result slc_replay_step(slc_replay *replay, slc_replayed_step *step);

/* Its bodies have the captured handles. Query, draw and profile it, and register callbacks on it,
 * but do not write to it or step it. It lives as long as the replay. */
SLC_API slc_world *slc_replay_get_world(const slc_replay *replay);

typedef struct slc_captured_query {
    slc_query query;    /* to run or explain on the replay's world */
    bool had_callbacks; /* its filter's, which a capture cannot hold */

    /* The answer that the host got, as in slc_query_result. */
    bool blocked, overflow;
    uint32_t count;
    slc_body body; /* that blocked it */
    float distance;
} slc_captured_query;

typedef struct slc_captured_queries {
    const slc_captured_query *items;
    uint32_t count;
    uint32_t lost; /* they found no room in the buffer, or their shape lived for one callback */
} slc_captured_queries;

/* The queries that belong to the step just run: those asked while it ran, and from then until the
 * next step, commit, origin shift or restore began. A query that was asked after one of those three
 * belongs to the next step. The replay's world is as the step left it, without the writes that
 * followed, so a query that saw those may now answer differently. They live until the next step or
 * restore of the replay. */
SLC_API slc_captured_queries slc_replay_get_queries(const slc_replay *replay);

/* Null is ignored. */
SLC_API void slc_replay_close(slc_replay *replay);

/* ---- Going back ---- */

/* A replay as it stood between two steps: a snapshot of its world, and its place in the capture. */
typedef struct slc_bookmark slc_bookmark;

/* Errors: the replay's own, once it has failed. */
SLC_API slc_result slc_replay_save(slc_replay *replay, slc_bookmark **bookmark);

/* Goes back or forward to a bookmark, from an error or the end too. The next `read` must start
 * `*offset` bytes into the capture. The steps that follow are bit for bit those that followed the
 * save. A bookmark holds no events, statistics or queries, so to look at a step, restore an earlier
 * bookmark and run that step again. Errors: INVALID_ARGUMENT for another replay's bookmark. */
SLC_API slc_result slc_replay_restore(slc_replay *replay, const slc_bookmark *bookmark,
                                      uint64_t *offset);

/* Before or after its replay. Null is ignored. */
SLC_API void slc_bookmark_destroy(slc_bookmark *bookmark);

#ifdef __cplusplus
}
#endif

#endif
