#include "common/memory.h"
#include "tests/unit/unit.h"
#include "tuner/os/environment.h"

#include <stdlib.h>

TEST(only_the_whole_name_matches)
{
    struct strlist environment = { 0 };

    strlist_split(&environment, "UCX_TLS_X=1 UCX_TLS=a=b EMPTY=", " ");
    assert_string_equal(environment_get(&environment, "UCX_TLS"), "a=b");
    assert_string_equal(environment_get(&environment, "EMPTY"), "");
    assert_null(environment_get(&environment, "UCX"));
    strlist_clear(&environment);
}

TEST(setting_replaces_every_earlier_entry)
{
    struct strlist environment = { 0 };

    strlist_split(&environment, "A=1 AB=2 A=3", " ");
    environment_set(&environment, "A", environment_get(&environment, "A"));
    assert_int_equal(environment.count, 2);
    assert_string_equal(environment_get(&environment, "A"), "1");
    environment_set(&environment, "A", NULL);
    assert_int_equal(environment.count, 1);
    assert_string_equal(environment.items[0], "AB=2");
    strlist_clear(&environment);
}

TEST(an_inherited_environment_is_a_copy)
{
    struct strlist environment = { 0 };

    setenv("INHERITED", "before", 1);
    environment_inherit(&environment);
    setenv("INHERITED", "after", 1);
    assert_string_equal(environment_get(&environment, "INHERITED"), "before");
    strlist_clear(&environment);
}

TEST(names_are_those_that_a_shell_can_export)
{
    static const char *const invalid[] = { "", "1A", "A-B", "A B", "A=", "$A", "A\n", "\u00c4" };

    assert_true(environment_name_is_valid("OMPI_MCA_btl"));
    assert_true(environment_name_is_valid("_1"));
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(environment_name_is_valid(invalid[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_whole_name_matches),
        cmocka_unit_test(setting_replaces_every_earlier_entry),
        cmocka_unit_test(an_inherited_environment_is_a_copy),
        cmocka_unit_test(names_are_those_that_a_shell_can_export),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
