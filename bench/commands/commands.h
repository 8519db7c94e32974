/* The tool's commands. Each prints its results, or exits with an error. */
#ifndef BENCH_COMMANDS_COMMANDS_H
#define BENCH_COMMANDS_COMMANDS_H

#include "cli/options.h"

void command_run(const options *o);
void command_replay(const options *o);
void command_queries(const options *o);
void command_compare(const options *o);
void command_experiments(const options *o);
void command_stress(const options *o);
void command_characters(const options *o);
void command_simulate(const options *o);
void command_rungs(const options *o);
void command_meshes(const options *o);
void command_shapes(const options *o);
void command_rollback(const options *o);
void command_netcode(const options *o);
void command_spike(const options *o);

#endif
