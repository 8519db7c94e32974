/* The command line, parsed and checked. */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include "harness/driver.h"
#include "scenes/scene.h"

#define MAX_MAPPINGS 64

typedef struct options options;

struct options {
    void (*command)(const options *o);
    const char *operand; /* the scene's or the file's name, or null */
    scene_desc scene;
    driver_desc driver;
    uint32_t steps, query_count, triangles;
    double seconds;
    const char *peers; /* names between commas; null for all */
    bool json, statistics;
    const char *report, *trace, *capture; /* file names, or null */
    const char *mappings[MAX_MAPPINGS];   /* each LAYER=TREE */
    uint32_t mapping_count;
};

/* Exits on bad arguments, and after --help or --version. */
options options_parse(int argc, char **argv);

/* By slc_simd. The list ends with null. */
extern const char *const simd_names[];

#endif
