/* Writes files, and gives up clearly when it cannot. */
#include "profile/output_file.h"

#include "cli/fail.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

output_file output_file_open(const options *o, const char *name) {
    const char *const names[] = {o->scene.kind ? NULL : o->operand, o->report, o->trace,
                                 o->capture};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++) {
        if (names[k] && names[k] != name && is_same_file(names[k], name)) {
            fail(EXIT_BAD_INPUT, "%s: is named twice, and would be overwritten", name);
        }
    }
    output_file out = {name, fopen(name, "wb")};
    if (!out.file) {
        fail(EXIT_BAD_INPUT, "%s: cannot create: %s", name, strerror(errno));
    }
    return out;
}

static void require_written(const output_file *out, bool written) {
    if (!written) {
        fail(EXIT_RUN_FAILED, "%s: cannot write: %s", out->name, strerror(errno));
    }
}

void output_file_write(output_file *out, const void *data, size_t size) {
    require_written(out, fwrite(data, 1, size, out->file) == size && fflush(out->file) == 0);
}

void output_file_close(output_file *out) {
    require_written(out, fclose(out->file) == 0);
}

static bool write_bytes(const slc_bytes *bytes, void *context) {
    output_file_write(context, bytes->data, bytes->size);
    return true;
}

slc_writer output_file_writer(output_file *out) {
    return (slc_writer){write_bytes, out};
}
