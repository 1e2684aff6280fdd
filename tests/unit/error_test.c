#include "common/error.h"
#include "tests/unit/unit.h"

#include <errno.h>

TEST(context_goes_in_front_and_keeps_the_status)
{
    struct error err;

    assert_int_equal(fail_input(&err, "%d is too many", 9), -1);
    assert_int_equal(fail_within(&err, "%s", "plan.json"), -1);
    assert_string_equal(err.text, "plan.json: 9 is too many");
    assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
    fail(&err, "%s, sadly", err.text);
    assert_string_equal(err.text, "plan.json: 9 is too many, sadly");
    assert_int_equal(err.exit_status, EXIT_COULD_NOT);
}

TEST(errno_is_put_into_words)
{
    struct error err;

    errno = ENOSPC;
    fail_errno(&err, "cannot write %s", "journal");
    assert_string_equal(err.text, "cannot write journal: No space left on device");
}

TEST(a_long_sentence_is_cut_short)
{
    struct error err;

    fail(&err, "%05000d", 0);
    fail_within(&err, "context");
    assert_int_equal(strlen(err.text), sizeof err.text - 1);
    assert_memory_equal(err.text, "context: 000", 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(context_goes_in_front_and_keeps_the_status),
        cmocka_unit_test(errno_is_put_into_words),
        cmocka_unit_test(a_long_sentence_is_cut_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
