/* sluice-bench run */
#include "commands/commands.h"
#include "harness/play.h"
#include "harness/run.h"

void command_run(const options *o) {
    run r;
    play p = play_start(&o->scene, &o->driver, run_open(&r, o));
    output_scene(r.results, &o->scene);
    run_before_steps(&r, p.driver->world, p.driver->jobs, o->steps);
    while (p.steps < o->steps) {
        run_after_step(&r, play_step(&p));
    }
    run_after_steps(&r);
    play_end(&p);
    run_close(&r);
}
