/* Asks Sluice and Jolt the same questions, and has brute force settle each disagreement.
 *
 * Usage: test_differential [COUNT [FIRST]]. It fails if Sluice is ever wrong. */
#include "base/maths.h"
#include "tests/differential/ours.h"
#include "tests/differential/peer.h"
#include "tests/differential/referee.h"
#include "tests/differential/trials.h"
#include "tests/support/effort.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define BAND 1e-3

/* The referee also sees one trial in so many on which the two agree. */
#define AUDIT_INTERVAL 101u

typedef enum outcome {
    AGREED,
    PEER_WRONG,
    BOTH_RIGHT, /* a graze, or either side of the truth */
    ALONG_FACE,
    OURS_WRONG,
    OUTCOMES
} outcome;

typedef struct tally {
    uint64_t trials, hits, outcomes[OUTCOMES];
} tally;

static const char *const kind_names[] = {"contact", "distance", "ray", "sweep"};
static const char *const type_names[] = {
    "sphere",          "capsule",  "box",    "hull",     "plane", "mesh",
    "height field",    "compound", "custom", "cylinder", "cone",  "tapered cylinder",
    "tapered capsule", "scaled"};

static bool is_cast(const trial *question) {
    return question->kind == TRIAL_RAY || question->kind == TRIAL_SWEEP;
}

static bool answers_agree(const trial *question, double a, double b) {
    double limit = (double)question->limit;
    if (a > limit || b > limit) {
        return fmin(a, b) > limit - BAND;
    }
    return fabs(a - b) <= (is_cast(question) ? BAND : fmax(BAND, 0.01 * fmin(fabs(a), fabs(b))));
}

/* A grazing cast's distance is ill-conditioned, so it need only lie between the true answers for
 * shapes that are thicker and thinner by the band. */
static bool is_right(const trial *question, double answer, double truth) {
    return answers_agree(question, answer, truth) ||
           (is_cast(question) && answer >= referee_answer(question, BAND) &&
            answer <= referee_answer(question, -BAND));
}

/* Where the shortest way out of one triangle is through its neighbour, a manifold, and the depth
 * of an overlap, measure along the face instead. The deepest point must then join a point of each
 * shape along the normal. */
static bool is_along_face(const trial *question, const our_answer *ours, double truth) {
    if (is_cast(question) || (question->kind == TRIAL_DISTANCE && truth > BAND) ||
        !(has_triangles(question->a) || has_triangles(question->b)) ||
        truth > (double)question->limit || ours->distance > question->limit) {
        return false;
    }
    slc_vec3 reached = v3_add_scaled(ours->on_a, ours->normal, ours->distance);
    /* Triangles within a slope of 0.002 of each other share a manifold's normal. */
    return (double)v3_length(v3_sub(reached, ours->on_b)) <= BAND - 2e-3 * (double)ours->distance &&
           referee_distance_to(question->a, &question->pose_a, ours->on_a) <= BAND &&
           referee_distance_to(question->b, &question->pose_b, ours->on_b) <= BAND &&
           (double)ours->distance < truth;
}

static outcome judge(const trial *question, uint64_t number, const our_answer *ours) {
    double our = (double)ours->distance, their = (double)peer_answer(question);
    bool agreed = answers_agree(question, our, their);
    if (agreed && number % AUDIT_INTERVAL != 0) {
        return AGREED;
    }
    double truth = referee_answer(question, 0);
    if (is_right(question, our, truth)) {
        return agreed ? AGREED : is_right(question, their, truth) ? BOTH_RIGHT : PEER_WRONG;
    }
    if (is_along_face(question, ours, truth)) {
        return ALONG_FACE;
    }
    printf("trial %" PRIu64 ": %s, %s against %s, limit %g: Sluice %g, Jolt %g, brute force %g\n",
           number, kind_names[question->kind], question->a ? type_names[question->a->type] : "ray",
           type_names[question->b->type], (double)question->limit, our, their, truth);
    return OURS_WRONG;
}

static void print_row(const char *name, const tally *row) {
    printf("| %s | %" PRIu64 " | %" PRIu64, name, row->trials, row->hits);
    for (uint32_t i = 0; i < OUTCOMES; i++) {
        printf(" | %" PRIu64, row->outcomes[i]);
    }
    puts(" |");
}

/* Counts the supported pairs that were never seen to touch, by kind and order. */
static uint32_t count_uncovered(bool seen[TRIAL_KINDS][SHAPE_TYPES][SHAPE_TYPES]) {
    uint32_t uncovered = 0;
    for (uint32_t a = 0; a < SHAPE_TYPES; a++) {
        const bool is_mover = a < SLC_SHAPE_PLANE || a > SLC_SHAPE_HEIGHT_FIELD;
        for (uint32_t b = 0; b < SHAPE_TYPES && is_mover && a != SLC_SHAPE_CUSTOM; b++) {
            uncovered += b != SLC_SHAPE_CUSTOM &&
                         !(seen[TRIAL_CONTACT][a][b] && seen[TRIAL_CONTACT][b][a] &&
                           seen[TRIAL_DISTANCE][a][b] && seen[TRIAL_DISTANCE][b][a] &&
                           seen[TRIAL_SWEEP][a][b] && seen[TRIAL_RAY][0][b]);
        }
    }
    return uncovered;
}

static bool run(const catalogue *all, uint64_t first, uint64_t count) {
    tally rows[TRIAL_KINDS] = {0};
    bool seen[TRIAL_KINDS][SHAPE_TYPES][SHAPE_TYPES] = {0};
    for (uint64_t number = first; number < first + count; number++) {
        trial question = draw_trial(all, number);
        our_answer ours = our_answer_to(&question);
        bool hit = ours.distance < INFINITY;
        rows[question.kind].trials++;
        rows[question.kind].hits += hit;
        rows[question.kind].outcomes[judge(&question, number, &ours)]++;
        seen[question.kind][question.a ? question.a->type : 0][question.b->type] |= hit;
    }
    puts("| Question | Trials | Hits | Agreed | Jolt off | Both right | Along the face | Sluice "
         "off |");
    puts("|---|---|---|---|---|---|---|---|");
    uint64_t wrong = 0;
    for (uint32_t kind = 0; kind < TRIAL_KINDS; kind++) {
        print_row(kind_names[kind], &rows[kind]);
        wrong += rows[kind].outcomes[OURS_WRONG];
    }
    uint32_t uncovered = count_uncovered(seen);
    printf("%u pairs of shapes were not covered\n", uncovered);
    return wrong == 0 && (uncovered == 0 || first > 0);
}

int main(int argc, char **argv) {
    uint64_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : effort(60000);
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    static catalogue all;
    peer_start();
    slc_result result = catalogue_create(&all);
    if (slc_failed(result)) {
        char text[256];
        puts(slc_result_format(result, text, sizeof text));
        return EXIT_FAILURE;
    }
    bool passed = run(&all, first, count);
    catalogue_destroy(&all);
    peer_stop();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
