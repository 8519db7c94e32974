/* A replay. Each record is read whole and unpacked into lists of writes, and only then is the world
 * touched, so a capture that was cut short leaves it as its last whole step did. */
#ifndef SLUICE_ENGINE_RECORD_REPLAY_STATE_H
#define SLUICE_ENGINE_RECORD_REPLAY_STATE_H

#include "engine/record/capture_queries.h"
#include "engine/record/capture_rules.h"

typedef struct replayed_body {
    slc_body body;
    slc_body_desc desc;
} replayed_body;

typedef struct replayed_move {
    slc_body body;
    captured_place place;
} replayed_move;

typedef struct replayed_history {
    uint32_t slot, happened; /* HISTORY_* */
    uint64_t departed_user_data;
} replayed_history;

typedef struct slot_pair {
    uint32_t a, b;
} slot_pair;

/* Arrays, in the order in which they are applied. */
typedef struct replayed_writes {
    slc_body *removals;
    slc_position *shifts;
    slc_rules *rules; /* not an array: counted, or null to keep the old ones */
    replayed_body *changes, *adds;
    slot_pair *exclusions;
    replayed_move *moves[PLACE_KINDS];
    replayed_history *histories;
} replayed_writes;

struct slc_replay {
    slc_heap heap;
    size_t (*read)(const slc_buffer *buffer, void *context);
    void *context;
    uint64_t offset;     /* of the next byte to read */
    slc_layer_tree *map; /* array */
    slc_world *world;
    uint32_t version; /* of the format */

    slc_result status; /* a failure, or an end in `state`, stays until a bookmark is restored */
    slc_replay_state state;

    slc_wire wire;
    captured_object *objects; /* array */
    slc_answers *answers;
    slc_body *bodies; /* array: by slot, with the unpacked writes taken in */
    replayed_writes writes;
    replayed_queries queries;
};

static inline void replay_release_objects(captured_object *objects) {
    for (uint32_t i = 0; i < array_length(objects); i++) {
        captured_object_release(&objects[i]);
    }
}

/* Unpacks the record that is on the wire into `writes`. */
slc_result slc_replay_unpack(slc_replay *replay, captured_step *step);

/* Hands `writes` to the world, and empties them. */
slc_result slc_replay_apply(slc_replay *replay, const captured_step *step);

/* Whether its pairs are settled as the captured ones were, so that it can take their results. */
bool slc_replay_can_take_results(const slc_replay *replay, uint32_t lacks);

/* After a whole step: takes the results that the rest of the record holds, unless the step has
 * found other pairs. Sets `*touch_alike` to whether it has found the same bodies touching. */
slc_result slc_replay_take_results(slc_replay *replay, const captured_step *step,
                                   bool *touch_alike);

void slc_replay_clear_writes(replayed_writes *writes);

#endif
