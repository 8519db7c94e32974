/* A file that is read once from start to end, so that it may be a pipe. */
#ifndef BENCH_RECORDINGS_INPUT_H
#define BENCH_RECORDINGS_INPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct input {
    const char *name;
    FILE *file;
    unsigned char head[8]; /* read ahead, to tell the format */
    size_t head_size, head_taken;
} input;

/* These exit, naming the file, if the system refuses. */
input input_open(const char *name);
/* `context` is the input. Returns fewer than `size` bytes only at the end. */
size_t input_read(void *buffer, size_t size, void *context);
void input_close(input *in);

#endif
