/* cmocka, after the headers that it needs. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's name for failing a test is our name for setting an error. Tests use fail_msg(). */
#undef fail
#undef fail_msg
#define fail_msg(...)                                                                                        \
    do {                                                                                                     \
        print_error(__VA_ARGS__);                                                                            \
        print_error("\n");                                                                                   \
        _fail(__FILE__, __LINE__);                                                                           \
        __builtin_trap(); /* tells the compiler that _fail() does not return */                              \
    } while (0)

/* Starts a test that needs no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))

static inline void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("expected \"%s\" within \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

/* Rates are judged in the plain build. The sanitizers, five times as slow, need only a few trials. */
#ifdef __SANITIZE_ADDRESS__
#define TRIALS_OF(usual) (1 + (usual) / 25)
#define assert_rate(condition) ((void)(condition))
#else
#define TRIALS_OF(usual) (usual)
#define assert_rate(condition) assert_true(condition)
#endif

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

#endif
