/* sluice-bench compare */
#include "cli/fail.h"
#include "commands/commands.h"
#include "peers/contest.h"

void command_compare(const options *o) {
    cJSON *results = output_create(), *scenes = cJSON_AddArrayToObject(results, "scenes");
    const char *dissenter = NULL, *disputed = NULL;
    for (uint32_t k = 0; k < (o->scene.kind ? 1u : STANDARD_SCENE_COUNT); k++) {
        options one = *o;
        one.scene.kind = o->scene.kind ? o->scene.kind : scene_kinds[k];
        const char *name = contest_hold(&one, output_row(scenes));
        if (name) {
            dissenter = name;
            disputed = one.scene.kind->name;
        }
    }
    output_finish(results, o);
    if (dissenter) {
        fail(EXIT_RUN_FAILED, "%s and Sluice disagree on %s", dissenter, disputed);
    }
}
