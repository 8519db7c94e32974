/* A file that a trace, a capture or a report is written to. */
#ifndef BENCH_PROFILE_OUTPUT_FILE_H
#define BENCH_PROFILE_OUTPUT_FILE_H

#include "cli/options.h"

#include <sluice/profile.h>
#include <stdio.h>

typedef struct output_file {
    const char *name;
    FILE *file;
} output_file;

/* These exit, naming the file, if the system refuses. Opening also refuses the file that is being
 * replayed, and one that another option names. `name` is one of the names in `o`. */
output_file output_file_open(const options *o, const char *name);
void output_file_write(output_file *out, const void *data, size_t size);
void output_file_close(output_file *out);

/* It flushes, so that the file holds every whole step if the tool is killed. */
slc_writer output_file_writer(output_file *out);

#endif
