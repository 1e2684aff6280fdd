#include "tests/unit/unit.h"

#include "common/memory.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"

#include <stdlib.h>

/* Takes over `code`. */
static void assert_shell_prints(char *code, const char *expected)
{
    struct strlist argv = { 0 };
    struct error err;
    char *output = NULL;

    strlist_split(&argv, "sh -c", " ");
    strlist_take(&argv, code);
    if (process_capture(&argv, NULL, 30, &output, NULL, &err))
        fail_msg("%s: %s", code, err.text);
    assert_string_equal(output, expected);
    free(output);
    strlist_clear(&argv);
}

TEST(a_shell_reads_a_quoted_word_back)
{
    static const char *const words[] = { "",      "a  b",   "it's",  "\"", "$HOME",   "`id`",
                                         "$(id)", "a\nb\n", "\\",    "*",  "~",       "#",
                                         "a;b",   "a&b",    "{a,b}", "=x", "\xc3\xa9" };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        char *word = shell_quote(words[i]), *expected = xformat("<%s><end>", words[i]);

        assert_shell_prints(xformat("printf '<%%s>' %s end", word), expected);
        free(word);
        free(expected);
    }
}

TEST(a_plain_word_is_left_bare)
{
    char *word = shell_quote("UCX_TLS=self,sm:/a.b-c");

    assert_string_equal(word, "UCX_TLS=self,sm:/a.b-c");
    free(word);
}

TEST(a_comment_cannot_end_early)
{
    struct text text;
    FILE *out = text_open(&text);

    shell_comment(out, "%s", "one\necho two\\");
    fputs("echo three", out);
    assert_shell_prints(text_close(&text), "three\n");
}

TEST(the_setup_comes_before_the_variables)
{
    struct recipe recipe = { .setup = xstrdup("KEPT=setup GONE=setup # a comment") };
    struct strlist commands = { 0 };

    recipe_set(&recipe, "KEPT", "$a 'b'");
    recipe_set(&recipe, "GONE", NULL);
    shell_preparation(&recipe, "", &commands);
    strlist_add(&commands, "printenv KEPT; echo \"${GONE-unset}\"");
    assert_shell_prints(strlist_join(&commands, "\n"), "$a 'b'\nunset\n");
    strlist_clear(&commands);
    recipe_clear(&recipe);
}

TEST(a_launcher_is_never_taken_for_an_assignment)
{
    struct recipe recipe = { 0 };

    strlist_split(&recipe.launch, "v=2/mpiexec -n 2", " ");
    strlist_split(&recipe.wrapper, "env|A=b c", "|");
    char *line = shell_launch(&recipe);
    assert_string_equal(line, "'v=2/mpiexec' -n 2 env 'A=b c'");
    free(line);
    recipe_clear(&recipe);
}

TEST(code_is_indented_only_while_that_changes_nothing)
{
    static const char *const rows[][2] = {
        { "a\nb=\"$c\"\n\nd\n", "  a\n  b=\"$c\"\n\n  d\n" },
        { "a\ncat <<E\nb\nE", "  a\n  cat <<E\nb\nE\n" },
        { "a='b\nc'", "  a='b\nc'\n" },
        { "a=\"it's\" b='c\nd'", "  a=\"it's\" b='c\nd'\n" },
        { "a=b\\\nc", "  a=b\\\nc\n" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct text text;

        shell_write_indented(rows[i][0], 2, text_open(&text));
        assert_string_equal(text_close(&text), rows[i][1]);
        free(text.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shell_reads_a_quoted_word_back),
        cmocka_unit_test(a_plain_word_is_left_bare),
        cmocka_unit_test(a_comment_cannot_end_early),
        cmocka_unit_test(the_setup_comes_before_the_variables),
        cmocka_unit_test(a_launcher_is_never_taken_for_an_assignment),
        cmocka_unit_test(code_is_indented_only_while_that_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
