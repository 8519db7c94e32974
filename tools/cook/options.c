#include "options.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: sluice-cook MODEL -o FILE [OPTION...]\n"
    "Turns an OBJ, glTF or STL model into a shape for slc_shape_load.\n\n"
    "  -o, --output FILE    where to write it\n"
    "  --scale FACTOR       change its units, such as 0.001 for millimetres\n"
    "  --two-sided          its triangles collide from behind too\n"
    "  --weld DISTANCE      close cracks this wide (0.0001)\n"
    "  --hull               make its convex hull, not a mesh\n"
    "  --max-corners N      a hull of at most this many corners\n"
    "  --flat THICKNESS     a hull, which is a slab this thick if the model is flat\n";

static _Noreturn void refuse(const char *subject, const char *problem) {
    (void)fprintf(stderr, "sluice-cook: %s %s; see --help\n", subject, problem);
    exit(2);
}

static float positive_number(const char *option) {
    char *end;
    const float number = strtof(optarg, &end);
    if (*end || !(number > 0) || isinf(number)) {
        refuse(option, "needs a positive number");
    }
    return number;
}

static uint32_t corner_limit(void) {
    char *end;
    const long long number = strtoll(optarg, &end, 10);
    if (*end || number < 4 || number > UINT32_MAX) {
        refuse("--max-corners", "needs a whole number of at least 4");
    }
    return (uint32_t)number;
}

options options_parse(int count, char **words) {
    static const struct option known[] = {{"output", required_argument, NULL, 'o'},
                                          {"scale", required_argument, NULL, 's'},
                                          {"two-sided", no_argument, NULL, 't'},
                                          {"weld", required_argument, NULL, 'w'},
                                          {"hull", no_argument, NULL, 'c'},
                                          {"max-corners", required_argument, NULL, 'm'},
                                          {"flat", required_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options given = {.scale = 1};
    for (int letter; (letter = getopt_long(count, words, ":o:h", known, NULL)) != -1;) {
        switch (letter) {
        case 'o':
            if (*optarg == '-') {
                refuse("-o", "needs a file's name, and not an option");
            }
            given.output = optarg;
            break;
        case 's':
            given.scale = positive_number("--scale");
            break;
        case 't':
            given.two_sided = true;
            break;
        case 'w':
            given.weld_distance = positive_number("--weld");
            break;
        case 'c':
            given.hull = true;
            break;
        case 'm':
            given.max_corners = corner_limit();
            break;
        case 'f':
            given.flat_thickness = positive_number("--flat");
            break;
        case 'h':
            exit(fputs(usage, stdout) < 0);
        default:
            refuse(words[optind - 1], letter == ':' ? "needs a value" : "is not an option");
        }
    }
    given.hull |= given.max_corners > 0 || given.flat_thickness > 0;
    if (optind + 1 != count) {
        refuse("exactly one MODEL", "is needed");
    }
    if (!given.output) {
        refuse("-o FILE", "is needed");
    }
    if (given.hull && (given.two_sided || given.weld_distance > 0)) {
        refuse(given.two_sided ? "--two-sided" : "--weld", "is for meshes, not hulls");
    }
    given.input = words[optind];
    return given;
}
