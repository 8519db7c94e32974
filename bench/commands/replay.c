/* sluice-bench replay */
#include "cli/fail.h"
#include "commands/commands.h"
#include "commands/replay_capture.h"
#include "harness/run.h"
#include "recordings/broadmark.h"
#include "recordings/input.h"

#include <stdlib.h>

/* False at the end of the recording. */
static bool accept_status(broadmark_status status, const broadmark *reader, const input *in) {
    if (status == BROADMARK_BAD_FILE || status == BROADMARK_NO_MEMORY) {
        fail(status == BROADMARK_BAD_FILE ? EXIT_BAD_INPUT : EXIT_RUN_FAILED, "%s: %s", in->name,
             reader->error);
    }
    return status == BROADMARK_OK;
}

static frame first_frame(const broadmark *reader) {
    frame f = {.body_count = reader->body_count,
               .bodies = allocate(reader->body_count, sizeof *f.bodies),
               .bounds = reader->bounds,
               .moved = allocate(reader->body_count, sizeof *f.moved)};
    for (uint32_t i = 0; i < f.body_count; i++) {
        f.bodies[i].layer = LAYER_MOVING;
        f.moved[i] = i;
    }
    return f;
}

static void replay_recording(const options *o, input *in) {
    if (o->mapping_count > 0) {
        fail(EXIT_BAD_INPUT, "--map needs a capture, and %s is not one", in->name);
    }
    broadmark reader;
    accept_status(broadmark_open(&reader, input_read, in), &reader, in);
    /* Nothing is sized by the header's body count until a whole frame has borne it out. */
    accept_status(broadmark_next(&reader), &reader, in);
    frame f = first_frame(&reader);

    run r;
    driver *d = driver_create(&o->driver, &f, run_open(&r, o));
    cJSON_AddStringToObject(r.results, "file", in->name);
    output_count(r.results, "bodies", f.body_count);
    run_before_steps(&r, d->world, d->jobs, reader.frame_count);
    do {
        run_after_step(&r, driver_step(d, &f));
        f.step++;
        f.moved_count = f.body_count;
    } while (accept_status(broadmark_next(&reader), &reader, in));
    run_after_steps(&r);
    driver_destroy(d);
    run_close(&r);
    free(f.moved);
    free(f.bodies);
    broadmark_close(&reader);
}

void command_replay(const options *o) {
    input in = input_open(o->operand);
    if (is_capture(&in)) {
        replay_capture(o, &in);
    } else {
        replay_recording(o, &in);
    }
    input_close(&in);
}
