/* Reads the file that `replay` is given. */
#include "recordings/input.h"

#include "cli/fail.h"

#include <errno.h>
#include <string.h>

static size_t read_file(const input *in, void *buffer, size_t size) {
    size_t got = fread(buffer, 1, size, in->file);
    if (ferror(in->file)) {
        fail(EXIT_BAD_INPUT, "%s: cannot read: %s", in->name, strerror(errno));
    }
    return got;
}

input input_open(const char *name) {
    input in = {.name = name, .file = fopen(name, "rb")};
    if (!in.file) {
        fail(EXIT_BAD_INPUT, "%s: cannot open: %s", name, strerror(errno));
    }
    in.head_size = read_file(&in, in.head, sizeof in.head);
    return in;
}

size_t input_read(void *buffer, size_t size, void *context) {
    input *in = context;
    size_t left = in->head_size - in->head_taken, early = size < left ? size : left;
    memcpy(buffer, in->head + in->head_taken, early);
    in->head_taken += early;
    return early + read_file(in, (char *)buffer + early, size - early);
}

void input_close(input *in) {
    fclose(in->file);
}
