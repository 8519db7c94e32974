/* What a host may do to its threads, where the platform allows it. */
#ifndef SLUICE_TESTS_SUPPORT_HOST_H
#define SLUICE_TESTS_SUPPORT_HOST_H

#include <stdbool.h>

/* Threads that the caller starts inherit the core. */
void keep_to_one_core(void);

/* Rounds toward zero, flushes denormals, and traps on invalid operations and division by zero. Only
 * the overflow flag is raised. False, having changed nothing, on a CPU that has only one mode. */
bool set_unusual_float_mode(void);

/* Returns whether all that set_unusual_float_mode did was still in place. */
bool reset_float_mode(void);

#endif
