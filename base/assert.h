/* Checks of the library's own invariants, compiled in by SLUICE_ASSERTS. A failure is a bug in
 * Sluice. What a host passes in is never asserted: bad input gets a result. */
#ifndef SLUICE_BASE_ASSERT_H
#define SLUICE_BASE_ASSERT_H

/* Prints the place and the condition to stderr, and aborts. */
_Noreturn void slc_assert_failed(const char *condition, const char *file, int line);

/* SLC_ASSERT is an expression. Its condition is always compiled, and must have no effects. Put a
 * check that needs a loop under `if (SLC_ASSERTS_ENABLED)`. */
#if defined(SLUICE_ASSERTS)
#define SLC_ASSERTS_ENABLED 1
#define SLC_ASSERT(condition)                                                                      \
    ((condition) ? (void)0 : slc_assert_failed(#condition, __FILE__, __LINE__))
#else
#define SLC_ASSERTS_ENABLED 0
#define SLC_ASSERT(condition) ((void)(0 && (condition)))
#endif

#endif
