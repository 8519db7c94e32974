/* What this processor can run. */
#ifndef SLUICE_BASE_PLATFORM_CPU_H
#define SLUICE_BASE_PLATFORM_CPU_H

#include <stdbool.h>

/* AVX2 with the bit instructions that came with it, and a system that saves its registers. */
bool slc_cpu_has_avx2(void);

#endif
