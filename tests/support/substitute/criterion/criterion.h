/* Stands in for Criterion where its runner cannot go: under ThreadSanitizer and in cross builds.
 * All tests share one process. A failed cr_assert ends it; a failed cr_expect lets it go on. */
#ifndef SLUICE_TESTS_SUPPORT_SUBSTITUTE_CRITERION_CRITERION_H
#define SLUICE_TESTS_SUPPORT_SUBSTITUTE_CRITERION_CRITERION_H

#include "base/platform/compiler.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct substitute_test {
    const char *name;
    void (*run)(void);
    struct substitute_test *next;
} substitute_test;

void substitute_register(substitute_test *test);
SLC_PRINTF(4, 5)
void substitute_fail(const char *file, int line, const char *condition, const char *format, ...);
_Noreturn void substitute_stop(void);

/* Time limits are left to ctest. */
#define TestSuite(suite, ...) struct suite##_suite

/* MSVC has no constructors in C. Its linker sorts the sections tests$* by name, so the entries end
 * up between the two marks of runner.c. */
#if defined(_MSC_VER)
#pragma section("tests$m", read)
#define SUBSTITUTE_REGISTER(entry)                                                                 \
    __declspec(allocate("tests$m")) substitute_test *const entry##_address = &(entry);
#else
#define SUBSTITUTE_REGISTER(entry)                                                                 \
    __attribute__((constructor)) static void entry##_register(void) {                              \
        substitute_register(&(entry));                                                             \
    }
#endif

#if defined(SUBSTITUTE_SKIPS_TESTS)
#define Test(suite, test, ...) __attribute__((unused)) static void suite##_##test##_run(void)
#else
#define Test(suite, test, ...)                                                                     \
    static void suite##_##test##_run(void);                                                        \
    static substitute_test suite##_##test##_entry = {#suite "/" #test, suite##_##test##_run,       \
                                                     NULL};                                        \
    SUBSTITUTE_REGISTER(suite##_##test##_entry)                                                    \
    static void suite##_##test##_run(void)
#endif

#define SUBSTITUTE_CHECK(then, condition, ...)                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            substitute_fail(__FILE__, __LINE__, #condition, " " __VA_ARGS__);                      \
            then;                                                                                  \
        }                                                                                          \
    } while (0)

#define cr_expect(condition, ...) SUBSTITUTE_CHECK((void)0, condition, __VA_ARGS__)
#define cr_assert(condition, ...) SUBSTITUTE_CHECK(substitute_stop(), condition, __VA_ARGS__)

#define SUBSTITUTE_NEAR(a, b, tolerance) ((a) - (b) <= (tolerance) && (b) - (a) <= (tolerance))

#define cr_assert_not(a, ...) cr_assert(!(a), __VA_ARGS__)
#define cr_assert_null(a, ...) cr_assert((a) == NULL, __VA_ARGS__)
#define cr_assert_not_null(a, ...) cr_assert((a) != NULL, __VA_ARGS__)
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b, ...) cr_assert((a) != (b), __VA_ARGS__)
#define cr_assert_lt(a, b, ...) cr_assert((a) < (b), __VA_ARGS__)
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b), __VA_ARGS__)
#define cr_assert_gt(a, b, ...) cr_assert((a) > (b), __VA_ARGS__)
#define cr_assert_geq(a, b, ...) cr_assert((a) >= (b), __VA_ARGS__)
#define cr_assert_str_eq(a, b, ...) cr_assert(strcmp(a, b) == 0, __VA_ARGS__)
#define cr_assert_arr_eq(a, b, size, ...) cr_assert(memcmp(a, b, size) == 0, __VA_ARGS__)
#define cr_assert_float_eq(a, b, within, ...) cr_assert(SUBSTITUTE_NEAR(a, b, within), __VA_ARGS__)

#define cr_expect_not(a, ...) cr_expect(!(a), __VA_ARGS__)
#define cr_expect_null(a, ...) cr_expect((a) == NULL, __VA_ARGS__)
#define cr_expect_not_null(a, ...) cr_expect((a) != NULL, __VA_ARGS__)
#define cr_expect_eq(a, b, ...) cr_expect((a) == (b), __VA_ARGS__)
#define cr_expect_neq(a, b, ...) cr_expect((a) != (b), __VA_ARGS__)
#define cr_expect_lt(a, b, ...) cr_expect((a) < (b), __VA_ARGS__)
#define cr_expect_leq(a, b, ...) cr_expect((a) <= (b), __VA_ARGS__)
#define cr_expect_gt(a, b, ...) cr_expect((a) > (b), __VA_ARGS__)
#define cr_expect_geq(a, b, ...) cr_expect((a) >= (b), __VA_ARGS__)
#define cr_expect_str_eq(a, b, ...) cr_expect(strcmp(a, b) == 0, __VA_ARGS__)
#define cr_expect_arr_eq(a, b, size, ...) cr_expect(memcmp(a, b, size) == 0, __VA_ARGS__)
#define cr_expect_float_eq(a, b, within, ...) cr_expect(SUBSTITUTE_NEAR(a, b, within), __VA_ARGS__)

#endif
