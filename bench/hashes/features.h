/* One small world with every kind of shape in it, put through all that computes with floats. */
#ifndef BENCH_HASHES_FEATURES_H
#define BENCH_HASHES_FEATURES_H

#include <stdint.h>

/* Prints a line for each feature, with the number of results that it hashed. */
void print_feature_hashes(uint32_t threads);

#endif
