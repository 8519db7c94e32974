/* The command line. */
#ifndef SLUICE_COOK_OPTIONS_H
#define SLUICE_COOK_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct options {
    const char *input, *output;
    bool hull, two_sided;
    uint32_t max_corners;
    float scale, weld_distance, flat_thickness;
} options;

/* Exits with 2 after a mistake, and with 0 after --help. */
options options_parse(int count, char **words);

#endif
