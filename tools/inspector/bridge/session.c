/* Opens a capture or a cooked shape, and moves its world from step to step. */
#define STB_DS_IMPLEMENTATION
#include "session.h"

#include <string.h>

/* When bookmarks pass either limit, every other one goes. */
#define BOOKMARK_BYTES ((size_t)512 << 20)
#define MOST_BOOKMARKS 512u
#define FIRST_SPACING 4

#define NO_STEP (-1)

typedef struct bookmark {
    slc_bookmark *saved;
    size_t bytes;
} bookmark;

static struct {
    slc_world *world;
    slc_replay *replay; /* null for a cooked shape */
    uint64_t offset;
    size_t allocated; /* by the replay */

    int32_t step;    /* that the world is at */
    int32_t seen;    /* steps that have been described */
    bool is_adrift;  /* a step failed, so only a bookmark can bring the world back */
    bookmark *marks; /* array: mark i stands before step i * spacing */
    int32_t spacing;
    size_t mark_bytes;

    bool has_lists;
    slc_body *bodies;
    slc_layer_statistics *layers;
} session = {.step = NO_STEP, .spacing = FIRST_SPACING};

void *checked_realloc(void *block, size_t size) {
    void *grown = realloc(block, size);
    if (!grown) {
        out_of_memory();
    }
    return grown;
}

/* ---- The world at its step ---- */

slc_world *session_world(void) {
    return session.world;
}

slc_captured_queries session_queries(void) {
    return session.replay ? slc_replay_get_queries(session.replay) : (slc_captured_queries){0};
}

static void make_lists(void) {
    if (session.has_lists) {
        return;
    }
    const uint32_t bodies = slc_world_get_bodies(session.world, NULL, 0);
    arrsetlen(session.bodies, bodies);
    slc_world_get_bodies(session.world, session.bodies, bodies);
    uint32_t layers;
    must(slc_world_get_layer_statistics(session.world, NULL, 0, &layers));
    arrsetlen(session.layers, layers);
    must(slc_world_get_layer_statistics(session.world, session.layers, layers, &layers));
    session.has_lists = true;
}

const slc_body *session_bodies(void) {
    make_lists();
    return session.bodies;
}

const slc_layer_statistics *session_layers(void) {
    make_lists();
    return session.layers;
}

/* ---- Opening ---- */

static size_t read_capture(const slc_buffer *buffer, void *context) {
    (void)context;
    const size_t got = file_read((double)session.offset, buffer->data, buffer->size);
    session.offset += got == SIZE_MAX ? 0 : got;
    return got;
}

static void *allocate_counted(size_t size, size_t alignment, void *context) {
    (void)context;
    void *block = aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
    session.allocated += block ? size : 0;
    return block;
}

static void release_counted(void *block, size_t size, size_t alignment, void *context) {
    (void)alignment;
    (void)context;
    session.allocated -= size;
    free(block);
}

static void open_capture(void) {
    const slc_replay_desc desc = {.read = read_capture,
                                  .allocator = {allocate_counted, release_counted, NULL}};
    if (!reply_failure(slc_replay_open(&desc, &session.replay))) {
        session.world = slc_replay_get_world(session.replay);
    }
}

/* It becomes a world of one body and one step. */
static void open_shape(double file_size) {
    if (file_size > INT32_MAX) {
        out_of_memory();
    }
    const size_t size = (size_t)file_size;
    void *bytes = checked_realloc(NULL, size);
    slc_body_desc desc = {.motion = SLC_MOTION_STATIC};
    const slc_result loaded =
        file_read(0, bytes, size) == size
            ? slc_shape_load(&(slc_load_desc){.data = bytes, .size = size}, &desc.shape)
            : (slc_result){.code = SLC_ERROR_SYSTEM};
    free(bytes);
    if (!reply_failure(loaded)) {
        slc_body body;
        must(slc_world_create(NULL, &session.world));
        must(slc_world_set_statistics(session.world, true));
        reply_failure(slc_body_add(session.world, &desc, &body));
        slc_shape_release(desc.shape);
    }
}

void inspect_open(double file_size) {
    char magic[sizeof SLC_CAPTURE_MAGIC] = {0};
    file_read(0, magic, sizeof magic - 1);
    if (strcmp(magic, SLC_CAPTURE_MAGIC) == 0) {
        reply_text("kind", "capture");
        open_capture();
    } else if (strcmp(magic, SLC_COOKED_MAGIC) == 0) {
        reply_text("kind", "shape");
        open_shape(file_size);
    } else if (strcmp(magic, SLC_WORLD_MAGIC) == 0) {
        reply_text("kind", "world");
    }
}

/* ---- Bookmarks ---- */

static void thin_out_marks(void) {
    const uint32_t count = array_count(session.marks);
    for (uint32_t i = 0; i < count; i++) {
        if (i % 2) {
            session.mark_bytes -= session.marks[i].bytes;
            slc_bookmark_destroy(session.marks[i].saved);
        } else {
            session.marks[i / 2] = session.marks[i];
        }
    }
    arrsetlen(session.marks, (count + 1) / 2);
    session.spacing *= 2;
}

static void mark_if_due(void) {
    if (session.step + 1 != (int32_t)array_count(session.marks) * session.spacing) {
        return;
    }
    const size_t before = session.allocated;
    bookmark mark;
    /* Damage among a step's queries leaves the step itself good, and the next one reports it. */
    const slc_result result = slc_replay_save(session.replay, &mark.saved);
    if (result.code == SLC_ERROR_OUT_OF_MEMORY) {
        out_of_memory();
    }
    if (slc_failed(result)) {
        return;
    }
    mark.bytes = session.allocated > before ? session.allocated - before : 0;
    session.mark_bytes += mark.bytes;
    arrput(session.marks, mark);
    if (session.mark_bytes > BOOKMARK_BYTES || array_count(session.marks) > MOST_BOOKMARKS) {
        thin_out_marks();
    }
}

static void restore_if_nearer(int32_t target) {
    const int32_t last = (int32_t)array_count(session.marks) - 1;
    const int32_t index = target / session.spacing < last ? target / session.spacing : last;
    const int32_t before = index * session.spacing - 1;
    if (index >= 0 && (session.is_adrift || target < session.step || before > session.step)) {
        must(slc_replay_restore(session.replay, session.marks[index].saved, &session.offset));
        session.step = before;
        session.is_adrift = false;
    }
}

/* ---- Stepping ---- */

static void describe_step(const slc_replayed_step *step) {
    slc_statistics statistics;
    must(slc_world_get_statistics(session.world, &statistics));
    reply_open_record("step");
    reply_number("number", (double)step->number);
    reply_number("offset", (double)session.offset);
    reply_flag("whole", step->whole);
    reply_flag("matches", step->pairs_match && step->contacts_match);
    reply_flag("isFromEarlierRelease", step->contacts_from_earlier_release);
    reply_number("lacks", step->lacks);
    reply_number("gameMs", (double)step->captured_ns / 1e6);
    reply_number("replayMs", (double)step->step_ns / 1e6);
    reply_number("bodies", statistics.bodies);
    reply_number("changed", (double)statistics.changed_bodies);
    reply_number("pairs", slc_world_get_pairs(session.world).count);
    reply_number("contacts", slc_world_get_contacts(session.world).count);
    history_add_step((uint32_t)session.step);
    reply_query_tally();
    reply_close();
}

static slc_result run_step(int32_t target, slc_replayed_step *step) {
    if (!session.replay) {
        *step = (slc_replayed_step){.state = session.seen ? SLC_REPLAY_ENDED : SLC_REPLAY_STEPPED,
                                    .whole = true,
                                    .pairs_match = true,
                                    .contacts_match = true};
        return slc_world_step(session.world);
    }
    restore_if_nearer(target);
    mark_if_due();
    return slc_replay_step(session.replay, step);
}

int32_t inspect_step_towards(int32_t target) {
    if (target == session.step && !session.is_adrift) {
        return target;
    }
    slc_replayed_step step;
    session.has_lists = false;
    inspect_clear_probe();
    if (reply_failure(run_step(target, &step))) {
        session.is_adrift = true;
        return NO_STEP;
    }
    if (step.state != SLC_REPLAY_STEPPED) {
        reply_text("end", step.state == SLC_REPLAY_ENDED ? "closed" : "cut");
        session.is_adrift = session.replay != NULL;
        return NO_STEP;
    }
    if (++session.step == session.seen) {
        session.seen++;
        describe_step(&step);
    }
    return session.step;
}
