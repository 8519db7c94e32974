/* Diagnosis: why two bodies did not collide, what is wrong with a set-up, and what would be faster.
 *
 * These calls change nothing. Those that take a world that is not const need it at rest: any thread
 * may call them, and they give SLC_ERROR_WRONG_STATE during a step or a commit. They hold up writes
 * while they run, so the host's callbacks that they ask must not write. Texts are for people, and
 * their wording may change; the codes will not. */
#ifndef SLUICE_DIAGNOSE_H
#define SLUICE_DIAGNOSE_H

#include "query.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The size of every text here, with its terminator. */
#define SLC_TEXT_SIZE 400

/* ---- Explaining ---- */

typedef enum slc_cause {
    SLC_CAUSE_NONE = 0,
    SLC_CAUSE_SAME_BODY = 1,
    SLC_CAUSE_DISABLED = 2,
    SLC_CAUSE_QUERY_ONLY = 3,
    SLC_CAUSE_TREE_FILTER = 4,
    SLC_CAUSE_LAYER_TABLE = 5,
    SLC_CAUSE_LAYER_MASK = 6,
    SLC_CAUSE_LAYER_CALLBACK = 7,
    SLC_CAUSE_MOTION = 8,
    SLC_CAUSE_GROUP = 9,
    SLC_CAUSE_EXCLUSION = 10,
    SLC_CAUSE_BOUNDS_APART = 11,
    SLC_CAUSE_NOT_STEPPED = 12, /* no step has seen the bodies as they are now */
    SLC_CAUSE_PAIR_HOOK = 13,
    SLC_CAUSE_SHAPE_FILTER = 14,
    SLC_CAUSE_CHILD_BITS = 15, /* a compound child's bits or flags */
    SLC_CAUSE_UNSUPPORTED = 16,
    SLC_CAUSE_SHAPES_APART = 17,
    SLC_CAUSE_BACK_FACE = 18, /* it meets a one-sided triangle from behind */
    SLC_CAUSE_LISTENER = 19,
    /* These stop nothing. They say why a pair that passes has no contact, or only touches. */
    SLC_CAUSE_BOUNDS_ONLY = 20,
    SLC_CAUSE_SENSOR = 21,
    SLC_CAUSE_SOLVER_BITS = 22,

    /* A query's, in the order of its funnel. The first ten name the field of its filter. */
    SLC_CAUSE_QUERY_TREES = 32,
    SLC_CAUSE_QUERY_LAYERS = 33,
    SLC_CAUSE_QUERY_AS_LAYER = 34,
    SLC_CAUSE_QUERY_GROUP_BITS = 35,
    SLC_CAUSE_QUERY_SKIP = 36,
    SLC_CAUSE_QUERY_IGNORE = 37,
    SLC_CAUSE_QUERY_BODY_FILTER = 38,
    SLC_CAUSE_QUERY_WORDS = 39,
    SLC_CAUSE_QUERY_CHANNELS = 40,
    SLC_CAUSE_QUERY_PRE_FILTER = 41,
    SLC_CAUSE_QUERY_SIMULATION_ONLY = 42, /* a compound's child is flagged so */
    SLC_CAUSE_QUERY_SHAPE_FILTER = 43,
    SLC_CAUSE_QUERY_UNSUPPORTED = 44,
    SLC_CAUSE_QUERY_TOO_SHORT = 45,
    SLC_CAUSE_QUERY_MOVES_AWAY = 46, /* a sweep starts touching, and does not move into it */
    SLC_CAUSE_QUERY_STARTS_INSIDE = 47,
    SLC_CAUSE_QUERY_POST_FILTER = 48,
    SLC_CAUSE_QUERY_HIDDEN = 49,    /* another body blocks first */
    SLC_CAUSE_QUERY_NOT_LISTED = 50 /* it touches, and mode any lists nothing */
} slc_cause;

typedef struct slc_explanation {
    slc_stage stage; /* the first that stops it */
    /* Why. If nothing stops it, why the response is less than block, or else none. */
    slc_cause cause;
    slc_response response; /* ignore if it is stopped */
    float distance;        /* how far apart, where that is the cause */
    /* A pair's body has been changed, moved or staged since the last step, so the next step's
     * results may differ from the last's. For a query: its body is staged, and not yet seen. */
    bool pending;
    char text[SLC_TEXT_SIZE];
} slc_explanation;

/* Follows two bodies, which the text calls A and B, through the step's own filters. Up to the
 * bounds it judges them as queries see them now; from the hook on, as the last step found them.
 * The derived tree filter is never the cause, since it only follows from the layer rules.
 * Errors: BAD_HANDLE. */
SLC_API slc_result slc_world_explain_pair(slc_world *world, slc_body a, slc_body b,
                                          slc_explanation *explanation);

/* Follows a query, with its filters and callbacks, to one body that it should have hit.
 * Errors: BAD_HANDLE, and those of slc_world_query. Any thread at any time, except while that body
 * is being staged. */
SLC_API slc_result slc_world_explain_query(const slc_world *world, const slc_query *query,
                                           slc_body body, slc_explanation *explanation);

/* The tree filter: whether the rules let `layer` meet any body that `tree` holds now. It reads
 * every body. Errors: OUT_OF_RANGE for the layer or the tree. Any thread at any time. */
SLC_API slc_result slc_world_layer_meets_tree(const slc_world *world, slc_layer layer,
                                              uint32_t tree, bool *meets);

/* ---- Checking ---- */

typedef enum slc_finding_code {
    SLC_FINDING_ASYMMETRIC_RULE = 1,
    SLC_FINDING_STATIC_WITH_MOVING = 2,
    SLC_FINDING_INTERMINGLED_LAYERS = 3,
    SLC_FINDING_NEARLY_EMPTY_TREE = 4,
    SLC_FINDING_TREE_FILTER_HIDES_PAIR = 5,
    SLC_FINDING_ONE_SIDED_MASK = 6,
    SLC_FINDING_ZERO_MASK = 7,
    SLC_FINDING_LAYER_MEETS_NOTHING = 8,
    SLC_FINDING_NO_TREE_INCLUDES = 9,
    SLC_FINDING_LATE_REJECTION = 10,
    SLC_FINDING_SENSOR_NEVER_FIRES = 11,
    SLC_FINDING_SENSORS_MEET_SENSORS = 12,
    SLC_FINDING_GROUP_TABLES_DIFFER = 13,
    SLC_FINDING_CALLBACK_NOT_REGISTERED = 14,
    SLC_FINDING_POSITION_WITHOUT_SHAPE = 15
} slc_finding_code;

typedef enum slc_severity {
    SLC_SEVERITY_NOTE = 0,   /* it costs little, or may well be meant */
    SLC_SEVERITY_SLOW = 1,   /* the results are right, but cost more than they need */
    SLC_SEVERITY_MISSING = 2 /* collisions or callbacks that were probably meant do not happen */
} slc_severity;

typedef struct slc_finding {
    slc_finding_code code;
    slc_severity severity;
    slc_body body, other_body;    /* examples to pass to explain; `other_body` may be null */
    slc_layer layer, other_layer; /* theirs */
    uint32_t tree;                /* that of `body` */
    uint32_t body_count;          /* how many bodies it concerns */
    char text[SLC_TEXT_SIZE], cost[SLC_TEXT_SIZE], remedy[SLC_TEXT_SIZE];
} slc_finding;

#define SLC_MAX_FINDINGS_PER_CODE 16u

/* Examines the rules, the bodies and the last step. Writes up to `capacity` findings, the gravest
 * first, and sets `*count` to how many there are. `findings` may be null if `capacity` is zero.
 * Layers are examined from the most populous down, to the 1,024th, and each code is reported at
 * most SLC_MAX_FINDINGS_PER_CODE times. */
SLC_API slc_result slc_world_check(slc_world *world, slc_finding *findings, uint32_t capacity,
                                   uint32_t *count);

/* ---- Advising ---- */

typedef enum slc_advice_code {
    SLC_ADVICE_MOVE_LAYER = 1,    /* put `layer` in `tree`; see slc_rules_create_remapped */
    SLC_ADVICE_FILTER_EARLIER = 2 /* let the rules ignore two layers that `stage` rejects now */
} slc_advice_code;

typedef struct slc_advice {
    slc_advice_code code;
    slc_layer layer, other_layer;
    uint32_t tree;
    slc_stage stage;
    char text[SLC_TEXT_SIZE];
} slc_advice;

/* Proposes changes that would make steps like the last one faster. The moves together form one
 * mapping, and change no result. The list is written as by slc_world_check. */
SLC_API slc_result slc_world_advise(slc_world *world, slc_advice *advice, uint32_t capacity,
                                    uint32_t *count);

#ifdef __cplusplus
}
#endif

#endif
