/* Which commands and options there are, and what each accepts. */
#include "cli/options.h"

#include "cli/fail.h"
#include "commands/commands.h"
#include "scenes/simulation.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const simd_names[] = {"auto", "scalar", "sse2", "avx2", "neon", "wasm", "avx512", NULL};
static const char *const tree_choices[] = {"split", "shared", NULL};
static const char *const route_names[] = {"table", "mask", "custom", NULL};

/* Above the characters, which getopt_long uses for its own answers. */
enum {
    BODIES = 1 << 8,
    STEPS = 1 << 9,
    SEED = 1 << 10,
    TREES = 1 << 11,
    SHAPES = 1 << 12,
    ROUTE = 1 << 13,
    COUNT = 1 << 14,
    PEERS = 1 << 15,
    SECONDS = 1 << 16,
    THREADS = 1 << 17,
    SIMD = 1 << 18,
    JSON = 1 << 19,
    STATISTICS = 1 << 20,
    REPORT = 1 << 21,
    TRACE = 1 << 22,
    CAPTURE = 1 << 23,
    MAP = 1 << 24,
    HELP = 1 << 25,
    VERSION = 1 << 26,
    TOLERANCE = 1 << 27,
    DISTANCE = 1 << 30,
    TRIANGLES = 1 << 28,

    EVERYWHERE = THREADS | SIMD | JSON,
    OF_SCENES = BODIES | STEPS | SEED | TREES | SHAPES | ROUTE | TOLERANCE | DISTANCE,
    OF_RUNS = STATISTICS | REPORT | TRACE | CAPTURE
};

static const struct {
    int id;
    const char *name, *value, *help;
} known[] = {
    {BODIES, "bodies", "N", "bodies in the scene (60000; simulate: 5000; characters: 1000)"},
    {STEPS, "steps", "N", "steps, with the one that adds the bodies (200; simulate: 120)"},
    {SEED, "seed", "N", "the scene's seed (0)"},
    {DISTANCE, "distance", "METRES", "of the scene from the origin, and between its towns (0)"},
    {TREES, "trees", "split|shared", "shared puts DEBRIS in MOVING's tree (split)"},
    {SHAPES, "shapes", "none|boxes|mixed", "none makes bounds-only bodies (none; rubble: mixed)"},
    {ROUTE, "route", "table|mask|custom", "how the layer rules are given (table)"},
    {TOLERANCE, "tolerance", "METRES", "the contact tolerance; 0 reuses no points (the library's)"},
    {COUNT, "count", "N", "rays, and boxes, to query (200000)"},
    {TRIANGLES, "triangles", "N", "in the terrain of meshes and shapes (1000000)"},
    {PEERS, "peers", "LIST", "names between commas (all that are built in)"},
    {SECONDS, "seconds", "S", "compare: a peer's time on a scene (20); stress: its length (10)"},
    {THREADS, "threads", "N", "with the calling thread (the number of cores)"},
    {SIMD, "simd", "PATH", "auto, scalar, sse2, avx2, avx512, neon or wasm (auto)"},
    {JSON, "json", "", "print one JSON object"},
    {STATISTICS, "statistics", "", "also print the funnel, the phases and the trees"},
    {REPORT, "report", "FILE.html", "write a profile as one web page"},
    {TRACE, "trace", "FILE.json", "write a trace for Perfetto or Chrome"},
    {CAPTURE, "capture", "FILE", "write a capture that replay reads"},
    {MAP, "map", "LAYER=TREE", "replay a capture with a layer in another tree; repeatable"},
    {HELP, "help", "", "print this"},
    {VERSION, "version", "", "print the version"}};

#define OPTION_COUNT (sizeof known / sizeof *known)

typedef struct command {
    const char *name;
    const char *operand; /* in brackets if it is optional */
    void (*run)(const options *o);
    int accepts;
    const char *help;
} command;

static const command commands[] = {
    {"run", "SCENE", command_run, OF_SCENES | OF_RUNS, "step a scene"},
    {"replay", "FILE", command_replay, OF_RUNS | MAP, "step a Broadmark recording or a capture"},
    {"queries", "SCENE", command_queries, OF_SCENES | COUNT, "cast rays and overlap boxes"},
    {"compare", "[SCENE]", command_compare, OF_SCENES | COUNT | PEERS | SECONDS,
     "the same work on Sluice, its peers and two baselines"},
    {"simulate", "SIMULATION", command_simulate,
     BODIES | STEPS | SEED | TOLERANCE | STATISTICS | TRACE | CAPTURE,
     "follow Jolt's solver, beside its own collision jobs"},
    {"characters", "", command_characters, BODIES | STEPS | SEED,
     "walk a town, beside Jolt's CharacterVirtual"},
    {"rungs", "", command_rungs, TOLERANCE,
     "time one pair of each two kinds of shape, on each rung"},
    {"meshes", "[MODEL]", command_meshes, COUNT | SEED | TRIANGLES,
     "query a model, a terrain and a town, beside Jolt and Embree"},
    {"shapes", "[MODEL]", command_shapes, COUNT | SEED | TRIANGLES,
     "scaled meshes beside baked ones, and loading beside building"},
    {"experiments", "", command_experiments, STEPS, "five experiments on layers and trees"},
    {"stress", "[SCENE]", command_stress, BODIES | SEED | SECONDS,
     "query and write beside the steps of swarm or pile, checking every answer"},
    {"rollback", "[SCENE]", command_rollback, OF_SCENES, "time saves and restores beside the step"},
    {"netcode", "", command_netcode, BODIES | STEPS,
     "snapshot, hash and send 64 movers among static bodies (100000)"},
    {"spike", "", command_spike, BODIES, "memory and step time after a crowd (200000) has gone"},
};

#define COMMAND_COUNT (sizeof commands / sizeof *commands)

static void print_help(void) {
    puts("usage: sluice-bench COMMAND [OPTION...]\n\ncommands:");
    for (const command *c = commands; c < commands + COMMAND_COUNT; c++) {
        printf("  %s %-*s %s\n", c->name, 26 - (int)strlen(c->name), c->operand, c->help);
    }
    puts("\noptions, with their defaults:");
    for (size_t k = 0; k < OPTION_COUNT; k++) {
        printf("  --%s %-*s %s\n", known[k].name, 24 - (int)strlen(known[k].name), known[k].value,
               known[k].help);
    }
    puts("\nscenes:");
    for (const scene_kind *const *kind = scene_kinds; *kind; kind++) {
        printf("  %-27s %s\n", (*kind)->name, (*kind)->summary);
    }
    puts("\nsimulations:");
    for (const simulation_kind *kind = simulation_kinds; kind->name; kind++) {
        printf("  %-27s %s\n", kind->name, kind->summary);
    }
}

static uint64_t parse_number(const char *name, const char *text, uint64_t least, uint64_t most) {
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most) {
        fail(EXIT_BAD_INPUT, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
             name, least, most, text);
    }
    return value;
}

static double parse_seconds(const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (*end || !(value > 0 && value <= 1e6)) {
        fail(EXIT_BAD_INPUT, "--seconds takes a number above 0 and up to 1000000, not '%s'", text);
    }
    return value;
}

static float parse_tolerance(const char *text) {
    char *end;
    float value = strtof(text, &end);
    if (end == text || *end || !(value >= 0 && value <= 1e6f)) {
        fail(EXIT_BAD_INPUT, "--tolerance takes a number from 0 to 1000000, not '%s'", text);
    }
    return value > 0 ? value : SLC_EXACTLY_ZERO;
}

static uint32_t parse_choice(const char *name, const char *text, const char *const *choices) {
    char all[128] = "";
    for (uint32_t k = 0; choices[k]; k++) {
        if (strcmp(text, choices[k]) == 0) {
            return k;
        }
        size_t used = strlen(all);
        snprintf(all + used, sizeof all - used, "%s%s", k ? "|" : "", choices[k]);
    }
    fail(EXIT_BAD_INPUT, "--%s takes %s, not '%s'", name, all, text);
}

static void take_option(options *o, int id, const char *name, const char *text) {
    switch (id) {
    case BODIES:
        o->scene.bodies = (uint32_t)parse_number(name, text, 1, SLC_MAX_BODIES);
        break;
    case STEPS:
        o->steps = (uint32_t)parse_number(name, text, 1, SCENE_MAX_STEPS);
        break;
    case SEED:
        o->scene.seed = parse_number(name, text, 0, UINT64_MAX);
        break;
    case DISTANCE:
        o->scene.distance = (uint32_t)parse_number(name, text, 0, 1000000000);
        break;
    case TREES:
        o->driver.shared_trees = parse_choice(name, text, tree_choices) == 1;
        break;
    case SHAPES:
        o->scene.shapes = (shape_set)parse_choice(name, text, shape_set_names);
        break;
    case ROUTE:
        o->driver.route = (route)parse_choice(name, text, route_names);
        break;
    case TRIANGLES:
        o->triangles = (uint32_t)parse_number(name, text, 2, 100000000);
        break;
    case COUNT:
        o->query_count = (uint32_t)parse_number(name, text, 0, 10000000);
        break;
    case PEERS:
        o->peers = text;
        break;
    case TOLERANCE:
        o->driver.contact_tolerance = parse_tolerance(text);
        break;
    case SECONDS:
        o->seconds = parse_seconds(text);
        break;
    case THREADS:
        o->driver.threads = (uint32_t)parse_number(name, text, 1, 256);
        break;
    case SIMD:
        o->driver.simd = (slc_simd)parse_choice(name, text, simd_names);
        break;
    case JSON:
        o->json = true;
        break;
    case STATISTICS:
        o->statistics = true;
        break;
    case REPORT:
        o->report = text;
        break;
    case TRACE:
        o->trace = text;
        break;
    case CAPTURE:
        o->capture = text;
        break;
    case MAP:
        if (o->mapping_count == MAX_MAPPINGS) {
            fail(EXIT_BAD_INPUT, "--map can be given at most %d times", MAX_MAPPINGS);
        }
        o->mappings[o->mapping_count++] = text;
        break;
    case HELP:
        print_help();
        exit(EXIT_SUCCESS);
    default:
        printf("sluice-bench %d.%d.%d\n", SLC_VERSION_MAJOR, SLC_VERSION_MINOR, SLC_VERSION_PATCH);
        exit(EXIT_SUCCESS);
    }
}

/* Returns the set of those given. The other words stay in argv, from optind on. */
static int take_options(options *o, int argc, char **argv) {
    struct option table[OPTION_COUNT + 1] = {0};
    for (size_t k = 0; k < OPTION_COUNT; k++) {
        table[k] = (struct option){known[k].name, *known[k].value ? required_argument : no_argument,
                                   NULL, known[k].id};
    }
    int given = 0, id, index = 0;
    while ((id = getopt_long(argc, argv, ":h", table, &index)) != -1) {
        if (id == ':') {
            fail(EXIT_BAD_INPUT, "%s needs a value", argv[optind - 1]);
        } else if (optarg && optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0) {
            /* getopt takes the next word, whatever it is. --NAME=--VALUE still works. */
            fail(EXIT_BAD_INPUT, "%s needs a value, but is followed by %s", argv[optind - 2],
                 optarg);
        } else if (id == '?' && optopt >= BODIES) {
            fail(EXIT_BAD_INPUT, "%s: that option takes no value", argv[optind - 1]);
        } else if (id == '?' && optopt) {
            fail(EXIT_BAD_INPUT, "unknown option '-%c'; see --help", optopt);
        } else if (id == '?') {
            fail(EXIT_BAD_INPUT, "unknown option '%s'; see --help", argv[optind - 1]);
        }
        take_option(o, id == 'h' ? HELP : id, known[index].name, optarg);
        given |= id;
    }
    return given;
}

static const command *find_command(const char *name) {
    for (const command *c = commands; c < commands + COMMAND_COUNT; c++) {
        if (strcmp(c->name, name) == 0) {
            return c;
        }
    }
    fail(EXIT_BAD_INPUT, "unknown command '%s'; see --help", name);
}

options options_parse(int argc, char **argv) {
    options o = {.scene.bodies = 60000, .steps = 200, .query_count = 200000, .triangles = 1000000};
    int given = take_options(&o, argc, argv);
    if (optind >= argc) {
        fail(EXIT_BAD_INPUT, "no command given; see --help");
    }
    const command *c = find_command(argv[optind++]);
    o.command = c->run;
    for (size_t k = 0; k < OPTION_COUNT; k++) {
        if (known[k].id & given & ~(c->accepts | EVERYWHERE)) {
            fail(EXIT_BAD_INPUT, "--%s does not apply to %s", known[k].name, c->name);
        }
    }
    if (*c->operand && optind < argc) {
        o.operand = argv[optind++];
    } else if (isalpha((unsigned char)*c->operand)) {
        fail(EXIT_BAD_INPUT, "%s needs a %s; see --help", c->name, c->operand);
    }
    if (optind < argc) {
        fail(EXIT_BAD_INPUT, "unexpected argument '%s'", argv[optind]);
    }
    if (o.operand && strstr(c->operand, "SCENE")) {
        o.scene.kind = scene_find(o.operand);
        if (!o.scene.kind) {
            fail(EXIT_BAD_INPUT, "unknown scene '%s'; see --help", o.operand);
        }
        o.scene.shapes = given & SHAPES ? o.scene.shapes : o.scene.kind->default_shapes;
    }
    if (c->run == command_characters && !(given & BODIES)) {
        o.scene.bodies = 1000;
    }
    if ((c->run == command_netcode || c->run == command_spike) && !(given & BODIES)) {
        o.scene.bodies = c->run == command_netcode ? 100000 : 200000;
    }
    if (c->run == command_simulate) {
        o.scene.bodies = given & BODIES ? o.scene.bodies : 5000;
        o.steps = given & STEPS ? o.steps : 120;
    }
    return o;
}
