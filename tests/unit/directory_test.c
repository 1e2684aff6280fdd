#include "tests/fixtures/sweep.h"
#include "tuner/store/directory.h"

#define JOURNAL "journal-001-local.jsonl"
#define SURVEYED HEADER_RECORD "\n" SURVEY_RECORD "\n"
#define MEASURED SURVEYED LAUNCH_RECORD "\n"

/* Opens the working directory as a sweep does. */
static int sweep_begin(const char *plan_text, struct error *err)
{
    struct plan *plan = plan_parse(plan_text, err);

    assert_non_null(plan);
    struct results *results = sweep_directory_continue(".", plan, err);
    const int rc = results ? sweep_directory_store_plan(results, plan, err) : -1;
    results_destroy(results);
    plan_destroy(plan);
    return rc;
}

static void assert_file_holds(const char *path, const char *expected)
{
    struct error err;
    char *text = file_read(path, MOST_PLAN_BYTES, NULL, &err);

    assert_true(same_text(text, expected));
    free(text);
}

TEST(a_directory_is_continued_or_refused_untouched)
{
    static const struct {
        const char *journal, *stored, *plan, *refusal;
    } rows[] = {
        { "", NULL, "{}", NULL },
        { "", "{}", "{}", NULL },
        { "", "notes", "{}", "plan.json is in the way" },
        { SURVEYED, "{}", "{\"sizes\": 8}", NULL },
        { MEASURED, "{}", "{\"budget\": \"2h\"}", NULL },
        { MEASURED, "{}", "{\"sizes\": 8}", "results of another plan: its \"sizes\" was [8:1M]" },
        { MEASURED, NULL, "{}", "their plan is unknown" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;

        unlink("plan.json");
        file_put(JOURNAL, rows[i].journal);
        if (rows[i].stored)
            file_put("plan.json", rows[i].stored);
        assert_int_equal(sweep_begin(rows[i].plan, &err), rows[i].refusal ? -1 : 0);
        if (rows[i].refusal) {
            assert_contains(err.text, rows[i].refusal);
            assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
        }
        assert_file_holds("plan.json", rows[i].refusal ? rows[i].stored : rows[i].plan);
        assert_file_holds(JOURNAL, rows[i].journal);
    }
}

static void assert_unreadable(const char *directory, const char *cause, enum exit_status status)
{
    struct error err;

    assert_null(sweep_directory_read(directory, &err));
    assert_contains(err.text, cause);
    assert_int_equal(err.exit_status, status);
}

TEST(reading_says_what_is_missing)
{
    assert_unreadable("absent", "absent: No such file", EXIT_BAD_INPUT);
    assert_unreadable(".", "holds no sweep", EXIT_BAD_INPUT);
    file_put("plan.json", "{}");
    assert_unreadable("plan.json", "Not a directory", EXIT_BAD_INPUT);
    assert_unreadable(".", "has measured nothing yet", EXIT_COULD_NOT);
}

TEST(a_tuning_file_must_be_there_unchanged)
{
    struct recipe recipe = { 0 };
    struct error err;

    recipe_set(&recipe, "UNSET", NULL);
    recipe_set_file(&recipe, "RULES", "my-rules.json", "{}");
    char *path = recipe_value(recipe_find(&recipe, "RULES"), "tuning");
    assert_int_equal(tuning_files_check("tuning", &recipe, &err), -1);
    assert_contains(err.text, "copy a sweep together with its tuning folder");
    for (int time = 0; time < 2; time++)
        assert_int_equal(tuning_files_store("tuning", &recipe, &err), 0);
    assert_int_equal(tuning_files_check("tuning", &recipe, &err), 0);

    file_put(path, "{ }");
    assert_int_equal(tuning_files_check("tuning", &recipe, &err), -1);
    assert_contains(err.text, "my-rules.json has been changed");
    assert_int_equal(tuning_files_store("tuning", &recipe, &err), 0);
    assert_file_holds(path, "{ }");
    free(path);
    recipe_clear(&recipe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_directory_is_continued_or_refused_untouched),
        SCRATCH_TEST(reading_says_what_is_missing),
        SCRATCH_TEST(a_tuning_file_must_be_there_unchanged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
