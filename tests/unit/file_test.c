#include "common/file.h"
#include "tests/unit/unit.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_file_holds(const char *path, const char *expected)
{
    struct error err;
    size_t length = 0;
    char *text = file_read(path, strlen(expected), &length, &err);

    assert_non_null(text);
    assert_string_equal(text, expected);
    assert_int_equal(length, strlen(expected));
    free(text);
}

static void assert_only_file(const char *pattern)
{
    glob_t found;

    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    globfree(&found);
}

TEST(replacing_leaves_only_the_new_text)
{
    struct error err;

    assert_int_equal(file_replace("replaced", "the longer first text", &err), 0);
    assert_int_equal(file_replace("replaced", "second", &err), 0);
    assert_file_holds("replaced", "second");
    assert_int_equal(file_replace("replaced", "", &err), 0);
    assert_file_holds("replaced", "");
    assert_only_file("replaced*");
}

TEST(a_failed_replacement_leaves_nothing_behind)
{
    struct error err;

    assert_int_equal(directory_create("occupied/inner", &err), 0);
    assert_int_equal(file_replace("occupied", "text", &err), -1);
    assert_string_equal(err.text, "cannot write occupied: Is a directory");
    assert_only_file("occupied*");
}

TEST(only_plain_files_and_new_names_may_be_replaced)
{
    struct error err;

    assert_int_equal(file_check_replaceable("plain", &err), 0);
    assert_int_equal(file_replace("plain", "", &err), 0);
    assert_int_equal(file_check_replaceable("plain", &err), 0);
    assert_int_equal(symlink("plain", "link"), 0);
    assert_int_equal(file_check_replaceable("link", &err), -1);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_int_equal(file_check_replaceable("pipe", &err), -1);
    assert_string_equal(err.text, "pipe is not a plain file; name one");
}

TEST(reading_names_what_went_wrong)
{
    struct error err;

    assert_null(file_read("absent", 100, NULL, &err));
    assert_string_equal(err.text, "cannot read absent: No such file or directory");
    assert_null(file_read(".", 100, NULL, &err));
    assert_string_equal(err.text, "cannot read .: Is a directory");
    assert_null(file_read("/dev/zero", 1 << 20, NULL, &err));
    assert_string_equal(err.text, "/dev/zero is larger than the limit of 1 MiB");
}

TEST(directories_are_made_with_their_parents)
{
    struct error err;

    assert_int_equal(directory_create("a/b c//d/", &err), 0);
    assert_int_equal(directory_create("a/b c", &err), 0);
    assert_int_equal(file_replace("a/b c/d/file", "", &err), 0);
    assert_int_equal(directory_create("a/b c/d/file/e", &err), -1);
    assert_string_equal(err.text, "a/b c/d/file is a file, not a directory");
}

TEST(removing_follows_no_links)
{
    struct error err;

    assert_int_equal(directory_create("kept", &err), 0);
    assert_int_equal(directory_create("removed/inner", &err), 0);
    assert_int_equal(file_replace("kept/file", "precious", &err), 0);
    assert_int_equal(symlink("../kept", "removed/link"), 0);
    directory_remove("removed");
    assert_int_equal(access("removed", F_OK), -1);
    assert_file_holds("kept/file", "precious");
}

TEST(a_listing_holds_what_matches_with_numbers_in_order)
{
    static const char *const names[] = { "[a]/n-10", "[a]/n-9", "[a]/other", "[a]/.n-1" };
    struct strlist paths = { 0 };
    struct error err;

    assert_int_equal(directory_glob("[a]", "*", &paths), -1);
    assert_int_equal(directory_create("[a]", &err), 0);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_int_equal(file_replace(names[i], "", &err), 0);
    assert_int_equal(directory_glob("[a]", "*n-*", &paths), 0);
    assert_int_equal(paths.count, 2);
    assert_string_equal(paths.items[0], "[a]/n-9");
    assert_string_equal(paths.items[1], "[a]/n-10");
    strlist_clear(&paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replacing_leaves_only_the_new_text),
        cmocka_unit_test(a_failed_replacement_leaves_nothing_behind),
        cmocka_unit_test(only_plain_files_and_new_names_may_be_replaced),
        cmocka_unit_test(reading_names_what_went_wrong),
        cmocka_unit_test(directories_are_made_with_their_parents),
        cmocka_unit_test(removing_follows_no_links),
        cmocka_unit_test(a_listing_holds_what_matches_with_numbers_in_order),
    };
    char scratch[] = P_tmpdir "/mpituner-test-XXXXXX";

    if (!mkdtemp(scratch) || chdir(scratch))
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    directory_remove(scratch);
    return failures;
}
