/* Runs the registered tests in turn. `--filter PATTERN` picks by "suite/name", with * as a
 * wildcard. Running no test at all is a failure. */
#include <criterion/criterion.h>

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static substitute_test *first_test;
static substitute_test **next_test = &first_test;
static _Atomic unsigned failed_checks;

void substitute_register(substitute_test *test) {
    *next_test = test;
    next_test = &test->next;
}

#if defined(_MSC_VER)
#pragma section("tests$a", read)
#pragma section("tests$z", read)
__declspec(allocate("tests$a")) substitute_test *const substitute_first_mark = NULL;
__declspec(allocate("tests$z")) substitute_test *const substitute_last_mark = NULL;
#endif

static void register_listed_tests(void) {
#if defined(_MSC_VER)
    /* Volatile hides from the compiler that this walks past one object. Padding is null. */
    substitute_test *const *volatile entry = &substitute_first_mark;
    for (; entry != &substitute_last_mark; entry++) {
        if (*entry) {
            substitute_register(*entry);
        }
    }
#endif
}

void substitute_fail(const char *file, int line, const char *condition, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("[FAIL] %s:%d: %s:", file, line, condition);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    failed_checks++;
}

/* Other threads may still be running, so no exit handler may. */
_Noreturn void substitute_stop(void) {
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}

static bool matches(const char *pattern, const char *name) {
    if (*pattern == '*') {
        return matches(pattern + 1, name) || (*name && matches(pattern, name + 1));
    }
    return *pattern == *name && (!*name || matches(pattern + 1, name + 1));
}

int main(int argc, char **argv) {
    bool filtered = argc == 3 && strcmp(argv[1], "--filter") == 0;
    if (argc != 1 && !filtered) {
        fprintf(stderr, "usage: %s [--filter PATTERN]\n", argv[0]);
        return 2;
    }
    register_listed_tests();
    unsigned tested = 0;
    unsigned failing = 0;
    for (const substitute_test *test = first_test; test; test = test->next) {
        if (!filtered || matches(argv[2], test->name)) {
            printf("[RUN ] %s\n", test->name);
            fflush(stdout);
            unsigned failed_before = failed_checks;
            test->run();
            tested++;
            failing += failed_checks != failed_before;
        }
    }
    printf("Tested: %u | Passing: %u | Failing: %u\n", tested, tested - failing, failing);
    return tested > 0 && failing == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
