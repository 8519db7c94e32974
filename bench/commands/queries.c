/* sluice-bench queries */
#include "cli/output.h"
#include "commands/commands.h"
#include "harness/play.h"

void command_queries(const options *o) {
    play p = play_start(&o->scene, &o->driver, (slc_allocator){0});
    while (p.steps < o->steps) {
        play_step(&p);
        output_progress(o, "step", p.steps, o->steps);
    }
    const slc_world *world = p.driver->world;
    output_progress(o, "queries", o->query_count, 0);
    query_set set = query_set_create(world, o->query_count, o->scene.seed);
    query_answers answers = query_answers_create(&set);
    query_set_ask_singly(&set, world, 0, set.count, &answers);
    query_set_ask_in_batches(&set, world, &answers);

    cJSON *results = output_create();
    output_scene(results, &o->scene);
    output_machine(results, world, p.driver->jobs);
    output_count(results, "steps", o->steps);
    output_count(results, "count", set.count);
    output_answers(results, &answers, set.count);
    output_finish(results, o);
    query_answers_free(&answers);
    query_set_free(&set);
    play_end(&p);
}
