/* The host's own copy of stb_ds, which must not collide with anything in Sluice. */
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>
