#include "common/memory.h"
#include "common/strlist.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static void assert_joined(const struct strlist *list, const char *expected)
{
    char *text = strlist_join(list, "|");

    assert_string_equal(text, expected);
    free(text);
}

TEST(splitting_drops_empty_pieces)
{
    struct strlist list = { 0 };

    strlist_split(&list, ", ", ", ");
    assert_joined(&list, "");
    assert_false(strlist_contains(&list, ""));
    strlist_split(&list, ",tcp, self,,sm ", ", ");
    assert_joined(&list, "tcp|self|sm");
    strlist_add_once(&list, "sm");
    strlist_add_once(&list, "rc");
    strlist_sort(&list);
    assert_joined(&list, "rc|self|sm|tcp");
    strlist_clear(&list);
}

TEST(a_list_ends_in_null_as_it_grows_and_shrinks)
{
    struct strlist list = { 0 };

    for (int i = 0; i < 100; i++) {
        strlist_addf(&list, "%d", i);
        if (i % 3 == 0)
            strlist_remove(&list, 0);
        assert_null(list.items[list.count]);
    }
    assert_int_equal(list.count, 66);
    assert_string_equal(list.items[0], "34");
    assert_string_equal(list.items[65], "99");
    strlist_clear(&list);
}

TEST(null_is_the_same_only_as_null)
{
    assert_true(same_text(NULL, NULL));
    assert_true(same_text("a", "a"));
    assert_false(same_text("", NULL));
    assert_false(same_text("a", "ab"));
}

TEST(an_unknown_name_gets_the_nearest)
{
    static const char *const names[] = { "allgather", "allreduce", "reduce", NULL };
    struct error err;

    assert_int_equal(fail_unknown(&err, "benchmark", "ALL_REDUCE", names), -1);
    assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
    assert_string_equal(err.text, "unknown benchmark \"ALL_REDUCE\"; the nearest is \"allreduce\" "
                                  "(valid: allgather, allreduce, reduce)");
    fail_unknown(&err, "library", "x", &names[3]);
    assert_string_equal(err.text, "unknown library \"x\"");
}

TEST(a_very_long_name_leaves_room_for_the_advice)
{
    static const char *const names[] = { "ring", NULL };
    char *given = xformat("%010000d", 0);
    struct error err;

    fail_unknown(&err, "algorithm", given, names);
    assert_contains(err.text, "the nearest is \"ring\"");
    free(given);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_drops_empty_pieces),
        cmocka_unit_test(a_list_ends_in_null_as_it_grows_and_shrinks),
        cmocka_unit_test(null_is_the_same_only_as_null),
        cmocka_unit_test(an_unknown_name_gets_the_nearest),
        cmocka_unit_test(a_very_long_name_leaves_room_for_the_advice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
