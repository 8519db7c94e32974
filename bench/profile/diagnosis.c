/* Asks a world what is wrong with it, and what would be faster. */
#include "profile/diagnosis.h"

#include "cli/fail.h"
#include "cli/output.h"

#include <inttypes.h>
#include <sluice/diagnose.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const severity_names[] = {
    [SLC_SEVERITY_NOTE] = "note", [SLC_SEVERITY_SLOW] = "slow", [SLC_SEVERITY_MISSING] = "missing"};

static void add_findings(slc_world *world, cJSON *rows) {
    uint32_t room, count;
    require(slc_world_check(world, NULL, 0, &room));
    slc_finding *findings = allocate(room, sizeof *findings);
    require(slc_world_check(world, findings, room, &count));
    for (uint32_t i = 0; i < room; i++) {
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "severity", severity_names[findings[i].severity]);
        cJSON_AddStringToObject(row, "text", findings[i].text);
        cJSON_AddStringToObject(row, "cost", findings[i].cost);
        cJSON_AddStringToObject(row, "remedy", findings[i].remedy);
    }
    free(findings);
}

static void add_advice(slc_world *world, cJSON *rows) {
    uint32_t room, count;
    require(slc_world_advise(world, NULL, 0, &room));
    slc_advice *advice = allocate(room, sizeof *advice);
    require(slc_world_advise(world, advice, room, &count));
    for (uint32_t i = 0; i < room; i++) {
        cJSON *row = output_row(rows);
        cJSON_AddStringToObject(row, "text", advice[i].text);
        if (advice[i].code == SLC_ADVICE_MOVE_LAYER) {
            char option[48];
            snprintf(option, sizeof option, "--map %" PRIu64 "=%u", advice[i].layer,
                     advice[i].tree);
            cJSON_AddStringToObject(row, "option", option);
        }
    }
    free(advice);
}

void diagnosis_output(slc_world *world, cJSON *results) {
    add_findings(world, cJSON_AddArrayToObject(results, "findings"));
    add_advice(world, cJSON_AddArrayToObject(results, "advice"));
}

slc_layer_statistics *diagnosis_list_layers(slc_world *world, uint32_t *count) {
    require(slc_world_get_layer_statistics(world, NULL, 0, count));
    slc_layer_statistics *layers = allocate(*count, sizeof *layers);
    require(slc_world_get_layer_statistics(world, layers, *count, count));
    return layers;
}
