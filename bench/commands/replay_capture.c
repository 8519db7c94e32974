/* Runs a capture again and holds each step against its hashes. With --map a second world replays it
 * unmapped, step for step, so that both timings meet the same noise. */
#include "commands/replay_capture.h"

#include "cli/fail.h"
#include "harness/run.h"
#include "profile/diagnosis.h"

#include <ctype.h>
#include <errno.h>
#include <sluice/capture.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct player {
    input *in;
    slc_replay *replay;
    slc_replayed_step last;
    uint32_t steps, lacks;
    bool is_earlier;                      /* its contacts are an earlier release's */
    uint32_t wrong_pairs, wrong_contacts; /* steps that differ from the capture */
} player;

bool is_capture(const input *in) {
    return in->head_size == sizeof in->head &&
           memcmp(in->head, SLC_CAPTURE_MAGIC, sizeof in->head) == 0;
}

/* ---- Playing ---- */

static size_t read_capture(const slc_buffer *buffer, void *context) {
    return input_read(buffer->data, buffer->size, context);
}

static void require_readable(const player *p, slc_result result) {
    char text[256];
    if (result.code == SLC_ERROR_NEWER_FORMAT) {
        fail(EXIT_BAD_INPUT, "%s: is a capture of format version %u; this release reads up to %u",
             p->in->name, result.index, SLC_CAPTURE_VERSION);
    }
    if (result.code == SLC_ERROR_BAD_FORMAT) {
        fail(EXIT_BAD_INPUT, "%s: step %u: %s", p->in->name, p->steps,
             slc_result_format(result, text, sizeof text));
    }
    require(result);
}

static player player_open(input *in, slc_replay_desc desc) {
    player p = {.in = in};
    desc.read = read_capture;
    desc.context = in;
    require_readable(&p, slc_replay_open(&desc, &p.replay));
    return p;
}

/* False at the end. */
static bool player_step(player *p) {
    require_readable(p, slc_replay_step(p->replay, &p->last));
    if (p->last.state != SLC_REPLAY_STEPPED) {
        return false;
    }
    p->steps++;
    p->lacks = p->last.lacks;
    p->is_earlier = p->last.contacts_from_earlier_release;
    p->wrong_pairs += !p->last.pairs_match;
    p->wrong_contacts += !p->last.contacts_match;
    return true;
}

static double player_ms(const player *p) {
    return (double)(p->last.write_ns + p->last.step_ns) / 1e6;
}

/* ---- --map ---- */

static bool parse_whole(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

/* A name comes before a number. */
static bool find_layer(slc_world *world, const char *text, slc_layer *layer) {
    uint32_t count;
    slc_layer_statistics *layers = diagnosis_list_layers(world, &count);
    bool is_number = parse_whole(text, layer), found = false;
    for (uint32_t k = 0; k < count; k++) {
        if (strcmp(layers[k].name, text) == 0) {
            *layer = layers[k].layer;
            found = true;
            break;
        }
        found |= is_number && layers[k].layer == *layer;
    }
    free(layers);
    return found;
}

static uint32_t find_tree(slc_world *world, const char *text) {
    slc_statistics now;
    require(slc_world_get_statistics(world, &now));
    for (uint32_t tree = 0; tree < now.tree_count; tree++) {
        if (strcmp(now.trees[tree].name, text) == 0) {
            return tree;
        }
    }
    uint64_t number;
    if (!parse_whole(text, &number) || number >= SLC_MAX_TREES) {
        fail(EXIT_BAD_INPUT, "--map: '%s' is neither a tree's name nor a number from 0 to %u", text,
             SLC_MAX_TREES - 1);
    }
    return (uint32_t)number;
}

/* Plays the capture only as far as it takes to meet the layer. */
static slc_layer_tree resolve_mapping(const char *mapping, const char *file, slc_jobs *jobs) {
    const char *equals = strrchr(mapping, '=');
    if (!equals) {
        fail(EXIT_BAD_INPUT, "--map takes LAYER=TREE, not '%s'", mapping);
    }
    char *layer = allocate((size_t)(equals - mapping) + 1, 1);
    memcpy(layer, mapping, (size_t)(equals - mapping));
    input in = input_open(file);
    player scout = player_open(&in, (slc_replay_desc){.jobs = jobs});
    slc_world *world = slc_replay_get_world(scout.replay);
    slc_layer_tree move;
    do {
        if (!player_step(&scout)) {
            fail(EXIT_BAD_INPUT, "--map: no body in %s has the layer '%s'", file, layer);
        }
    } while (!find_layer(world, layer, &move.layer));
    move.tree = find_tree(world, equals + 1);
    slc_replay_close(scout.replay);
    input_close(&in);
    free(layer);
    return move;
}

static void resolve_map(const options *o, slc_jobs *jobs, slc_layer_tree *map) {
    struct stat status;
    if (stat(o->operand, &status) != 0 || !S_ISREG(status.st_mode)) {
        fail(EXIT_BAD_INPUT, "--map reads the capture more than once, and %s is not a plain file",
             o->operand);
    }
    for (uint32_t k = 0; k < o->mapping_count; k++) {
        map[k] = resolve_mapping(o->mappings[k], o->operand, jobs);
    }
}

/* The capture as it was made, beside the mapped one. */
typedef struct baseline {
    input in;
    player player;
    timing times;
} baseline;

static void baseline_finish(baseline *b, const timing *mapped_times, cJSON *results) {
    timing_summary captured = timing_summarise(&b->times, b->times.count);
    timing_summary mapped = timing_summarise(mapped_times, mapped_times->count);
    cJSON *map = cJSON_AddObjectToObject(results, "map");
    output_measure(map, "as_captured_ms", captured.mean);
    output_measure(map, "as_mapped_ms", mapped.mean);
    output_measure(map, "speed_up", captured.mean / mapped.mean);
    timing_free(&b->times);
    slc_replay_close(b->player.replay);
    input_close(&b->in);
}

/* ---- The verdict ---- */

static void output_verdict(const player *p, cJSON *results) {
    static const char *const lack_names[] = {"callbacks",
                                             "group callbacks",
                                             "custom shapes",
                                             "custom narrow phase",
                                             "results from before an origin shift",
                                             "positions of this precision"};
    slc_world *world = slc_replay_get_world(p->replay);
    output_count(results, "bodies", slc_world_get_bodies(world, NULL, 0));
    cJSON_AddBoolToObject(results, "cut_short", p->last.state == SLC_REPLAY_CUT_SHORT);
    output_count(results, "steps_with_other_pairs", p->wrong_pairs);
    output_count(results, "steps_with_other_contacts", p->wrong_contacts);
    cJSON_AddBoolToObject(results, "contacts_from_earlier_release", p->is_earlier);
    cJSON *lacks = cJSON_AddArrayToObject(results, "capture_lacks");
    for (uint32_t k = 0; k < sizeof lack_names / sizeof *lack_names; k++) {
        if (p->lacks >> k & 1) {
            cJSON_AddItemToArray(lacks, cJSON_CreateString(lack_names[k]));
        }
    }
}

/* Callbacks and a narrow phase come after the pairs, so they excuse only the contacts. */
static void judge(const player *p) {
    uint32_t excuses_pairs = SLC_LACKS_GROUP_CALLBACKS | SLC_LACKS_CUSTOM_SHAPES |
                             SLC_LACKS_UNSHIFTED_RESULTS | SLC_LACKS_SAME_PRECISION;
    if ((p->wrong_pairs && !(p->lacks & excuses_pairs)) || (p->wrong_contacts && !p->lacks)) {
        fail(EXIT_RUN_FAILED, "%s: the replay's results differ from the captured ones",
             p->in->name);
    }
    if (p->last.state == SLC_REPLAY_CUT_SHORT) {
        fprintf(stderr,
                "sluice-bench: the capture was cut short; its %u whole steps were replayed\n",
                p->steps);
    }
}

void replay_capture(const options *o, input *in) {
    slc_layer_tree map[MAX_MAPPINGS];
    slc_replay_desc desc = {.simd = o->driver.simd};
    require(slc_jobs_create(&(slc_jobs_desc){.thread_count = o->driver.threads}, &desc.jobs));
    baseline unmapped = {0};
    if (o->mapping_count > 0) {
        resolve_map(o, desc.jobs, map);
        unmapped.in = input_open(o->operand);
        unmapped.player = player_open(&unmapped.in, desc);
    }
    run r;
    desc.allocator = run_open(&r, o);
    desc.map = map;
    desc.map_count = o->mapping_count;
    player p = player_open(in, desc);
    r.diagnoses = true;
    cJSON_AddStringToObject(r.results, "file", in->name);
    run_before_steps(&r, slc_replay_get_world(p.replay), desc.jobs, 0);
    while (player_step(&p)) {
        run_after_step(&r, player_ms(&p));
        if (unmapped.player.replay && player_step(&unmapped.player)) {
            timing_add(&unmapped.times, player_ms(&unmapped.player));
        }
    }
    output_verdict(&p, r.results);
    run_after_steps(&r);
    if (unmapped.player.replay) {
        baseline_finish(&unmapped, &r.times, r.results);
    }
    slc_replay_close(p.replay);
    slc_jobs_release(desc.jobs);
    run_close(&r);
    judge(&p);
}
