/* sluice-bench. docs/performance.md is its manual. */
#include "cli/options.h"

int main(int argc, char **argv) {
    options o = options_parse(argc, argv);
    o.command(&o);
    return 0;
}
