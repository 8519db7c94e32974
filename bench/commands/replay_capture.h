/* sluice-bench replay, for a capture. */
#ifndef BENCH_COMMANDS_REPLAY_CAPTURE_H
#define BENCH_COMMANDS_REPLAY_CAPTURE_H

#include "cli/options.h"
#include "recordings/input.h"

bool is_capture(const input *in);
void replay_capture(const options *o, input *in);

#endif
