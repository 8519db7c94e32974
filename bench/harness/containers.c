#define STB_DS_IMPLEMENTATION
#include "harness/containers.h"
