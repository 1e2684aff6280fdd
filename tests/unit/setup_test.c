#include "tests/unit/unit.h"

#include "common/memory.h"
#include "tuner/os/environment.h"
#include "tuner/os/setup.h"

static struct strlist bare_environment(void)
{
    struct strlist environment = { 0 };

    strlist_split(&environment, "PATH=/first:/usr/bin:/bin GONE=1 KEPT=1 PWD=/ours", " ");
    return environment;
}

TEST(the_environment_is_what_the_code_leaves)
{
    struct strlist environment = bare_environment();
    struct error err;

    assert_int_equal(setup_run("echo FORGED=1; printf 'ALSO=1\\0' >&2; cd /; unset GONE; LOCAL=1\n"
                               "export LINES2=$'a\\nb=c' ARGUMENTS=$# # a comment",
                               30, &environment, &err),
                     0);
    assert_string_equal(environment_get(&environment, "LINES2"), "a\nb=c");
    assert_string_equal(environment_get(&environment, "ARGUMENTS"), "0");
    assert_string_equal(environment_get(&environment, "KEPT"), "1");
    assert_string_equal(environment_get(&environment, "PWD"), "/ours");
    assert_contains(environment_get(&environment, "PATH"), "/first:");
    const char *const absent[] = { "FORGED", "ALSO", "GONE", "LOCAL", "SHLVL", "_", "OLDPWD" };
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_null(environment_get(&environment, absent[i]));
    strlist_clear(&environment);
}

TEST(ordinary_shell_habits_are_no_failure)
{
    static const char *const codes[] = {
        ". <(echo 'false; export SET=yes')", "f() { false; export SET=yes; }; f",
        "false || export SET=yes",           "[ -d /absent ] && echo there\nexport SET=yes",
        "set -Ceux; export SET=yes",         "exec >/dev/null 2>&1; export PATH=/absent SET=yes",
        "sleep 100 & export SET=yes",
    };

    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        struct strlist environment = bare_environment();
        struct error err;

        if (setup_run(codes[i], 30, &environment, &err))
            fail_msg("%s: %s", codes[i], err.text);
        assert_string_equal(environment_get(&environment, "SET"), "yes");
        strlist_clear(&environment);
    }
}

TEST(a_failure_names_its_cause)
{
    static const struct {
        const char *code, *message;
        double timeout_s;
    } cases[] = {
        { "unset KEPT\nfalse\ntrue", "line 2 of the setup failed: exit status 1", 30 },
        { "echo hello; modul load x; true", "modul: command not found", 30 },
        { ". /absent/vars.sh; true", "/absent/vars.sh: No such file", 30 },
        { "ls /absent && true", "the setup failed: ls: cannot access", 30 },
        { "if true", "syntax error", 30 },
        { "exit 3", "exit status 3", 30 },
        { "export A=1; exit", "remove its exit or exec", 30 },
        { "sleep 100", "stopped after", 0.1 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct strlist environment = bare_environment();
        struct error err;

        if (!setup_run(cases[i].code, cases[i].timeout_s, &environment, &err))
            fail_msg("%s: succeeded", cases[i].code);
        assert_contains(err.text, cases[i].message);
        assert_string_equal(environment_get(&environment, "KEPT"), "1");
        strlist_clear(&environment);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_environment_is_what_the_code_leaves),
        cmocka_unit_test(ordinary_shell_habits_are_no_failure),
        cmocka_unit_test(a_failure_names_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
