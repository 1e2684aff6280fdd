#include "common/memory.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_text_holds_all_that_was_printed_and_tells_its_length)
{
    for (int length = 0; length < 100000; length = 3 * length + 1) {
        struct text text;

        text_open(&text);
        for (int i = 0; i < length; i++)
            fputc('x', text.out);
        assert_int_equal(ftell(text.out), length);
        char *printed = text_close(&text);
        assert_int_equal(strspn(printed, "x"), length);
        assert_int_equal(strlen(printed), length);
        free(printed);
    }
}

/* The sanitizer cannot run under a limit on memory. */
#ifndef __SANITIZE_ADDRESS__
TEST(a_text_that_outgrows_memory_ends_the_program)
{
    enum { LIMIT_BYTES = 32 << 20 };
    static const char block[1 << 16];
    int status;

    fflush(NULL);
    const pid_t child = fork();
    if (!child) {
        struct text text;

        text_open(&text);
        close(STDERR_FILENO);
        setrlimit(RLIMIT_DATA, &(struct rlimit){ LIMIT_BYTES, LIMIT_BYTES });
        for (size_t i = 0; i <= LIMIT_BYTES / sizeof block; i++)
            fwrite(block, 1, sizeof block, text.out);
        free(text_close(&text));
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), EXIT_COULD_NOT);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_text_holds_all_that_was_printed_and_tells_its_length),
#ifndef __SANITIZE_ADDRESS__
        cmocka_unit_test(a_text_that_outgrows_memory_ends_the_program),
#endif
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
