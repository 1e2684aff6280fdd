#include "tests/fixtures/sweep.h"

#include "tuner/mpi/romio.h"

/* The file that is handed out, or else the error. The caller frees it. */
static char *hints_under(const char *variable, const char *system_file)
{
    struct setting hint = { KNOB_HINT, (char[]){ "cb_nodes" }, (char[]){ "4" }, { 0, 0 } };
    struct strlist environment = { 0 };
    struct recipe recipe = { 0 };
    struct error err;

    strlist_add(&environment, variable);
    const int rc =
        romio_apply_hints(&environment, system_file, &(struct candidate){ &hint, 1 }, &recipe, &err);
    char *text = xstrdup(rc ? err.text : recipe_find(&recipe, "ROMIO_HINTS")->file_text);
    recipe_clear(&recipe);
    strlist_clear(&environment);
    return text;
}

TEST(the_hints_of_the_default_are_kept_whole)
{
    static const char *const rows[][3] = {
        { "OTHER=1", "absent", "cb_nodes 4\n" },
        { "OTHER=1", "system", "cb_nodes 4\nstriping_factor 8\n" },
        { "ROMIO_HINTS=", "system", "cb_nodes 4\nstriping_factor 8\n" },
        { "ROMIO_HINTS=own", "system", "cb_nodes 4\nromio_ds_read disable\n" },
        { "ROMIO_HINTS=long", "system",
          "with the site's hints, it would overrun the 4096 bytes that ROMIO reads; name a shorter file in "
          "ROMIO_HINTS" },
    };
    char *nearly_full = xformat("#%4070s\nstriping_factor 8\n", "");

    file_put("system", "striping_factor 8\n");
    file_put("own", "romio_ds_read disable\n");
    file_put("long", nearly_full);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *text = hints_under(rows[i][0], rows[i][1]);

        assert_string_equal(text, rows[i][2]);
        free(text);
    }
    free(nearly_full);
}

int main(void)
{
    const struct CMUnitTest tests[] = { SCRATCH_TEST(the_hints_of_the_default_are_kept_whole) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
