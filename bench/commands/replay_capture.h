/* sluice-bench replay, for a capture. */
#ifndef BENCH_REPLAY_CAPTURE_H
#define BENCH_REPLAY_CAPTURE_H

#include "input.h"
#include "options.h"

bool is_capture(const input *in);
void replay_capture(const options *o, input *in);

#endif
