/* Connects a world to the files that profile it. */
#include "profile/profile.h"

#include "cli/fail.h"
#include "profile/output_file.h"
#include "profile/parallelism.h"
#include "report/report.h"

#include <sluice/capture.h>
#include <stdlib.h>

struct profile {
    slc_world *world;
    output_file trace, capture, page;
    report *report;
    uint32_t steps;
    parallelism parallelism;
};

static bool is_timed(const profile *p) {
    return p->trace.file || p->report;
}

profile *profile_start(const options *o, slc_world *world) {
    profile *p = allocate(1, sizeof *p);
    p->world = world;
    if (o->trace) {
        p->trace = output_file_open(o, o->trace);
        slc_writer writer = output_file_writer(&p->trace);
        require(slc_world_start_trace(world, &writer));
    }
    if (o->capture) {
        p->capture = output_file_open(o, o->capture);
        slc_writer writer = output_file_writer(&p->capture);
        require(slc_world_start_capture(world, &writer));
    }
    if (o->report) {
        p->page = output_file_open(o, o->report);
        p->report = report_create(world);
    }
    if (is_timed(p)) {
        require(slc_world_set_statistics(world, true));
    }
    return p;
}

void profile_add_step(profile *p, double ms) {
    if (!is_timed(p)) {
        return;
    }
    slc_statistics last;
    require(slc_world_get_statistics(p->world, &last));
    /* The first step builds everything, so it counts only if it is the only one. */
    if (++p->steps == 2) {
        p->parallelism = (parallelism){0};
    }
    parallelism_add_step(&p->parallelism, last.spans, last.span_count);
    if (p->report) {
        report_add_step(p->report, &last, ms);
    }
}

void profile_finish(profile *p, cJSON *results) {
    if (p->trace.file) {
        require(slc_world_stop_trace(p->world));
        output_file_close(&p->trace);
    }
    if (p->capture.file) {
        require(slc_world_stop_capture(p->world));
        output_file_close(&p->capture);
    }
    if (p->steps > 0) {
        parallelism_output(&p->parallelism, cJSON_AddObjectToObject(results, "parallelism"));
    }
    if (p->report) {
        report_finish(p->report, results, &p->page);
        output_file_close(&p->page);
    }
    free(p);
}
