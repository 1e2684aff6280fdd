#include "tests/fixtures/sweep.h"
#include "tuner/store/journal.h"

#include <signal.h>
#include <sys/resource.h>

#define START HEADER_RECORD "\n" SURVEY_RECORD "\n"

static struct results *results_here(void)
{
    struct error err;
    struct results *results = journals_load(".", &err);

    if (!results)
        fail_msg("%s", err.text);
    return results;
}

static void assert_launches(size_t count)
{
    struct results *results = results_here();

    assert_int_equal(results->targets.count ? results->targets.items[0]->launches.count : 0, count);
    results_destroy(results);
}

TEST(what_is_appended_can_be_read_at_once)
{
    struct error err;
    struct results *results = results_here();
    struct journal *journal = journal_create(results, "local");

    assert_int_equal(journal_append(journal, cJSON_Parse(SURVEY_RECORD), &err), 0);
    assert_int_equal(journal_append(journal, cJSON_Parse(LAUNCH_RECORD), &err), 0);
    assert_int_equal(access("journal-001-local.jsonl", F_OK), 0);
    struct results *again = results_here();
    const struct timing *timing = &again->targets.items[0]->launches.items[0].timings.items[1];
    assert_float_equal(timing->value, 0.42, 1e-6);
    assert_int_equal(again->cells.items[timing->cell].bytes, 64);
    results_destroy(again);
    journal_destroy(journal);
    results_destroy(results);
}

TEST(journals_are_read_and_named_in_numerical_order)
{
    file_put("journal-999-local.jsonl", START);
    file_put("journal-1000-job-7.jsonl", HEADER_RECORD "\r\n\r\n" LAUNCH_RECORD "\r\n");
    assert_launches(1);
    struct results *results = results_here();
    struct journal *journal = journal_create(results, "local");
    assert_string_equal(journal_allocation(journal), "1001-local");
    journal_destroy(journal);
    results_destroy(results);
}

TEST(a_cut_at_any_byte_loses_only_the_unfinished_line)
{
    static const char text[] = START LAUNCH_RECORD "\n" LAUNCH_RECORD "\n";
    const size_t first = strlen(START LAUNCH_RECORD), second = strlen(text) - 1;

    file_put("journal-001-local.jsonl", text);
    for (size_t length = sizeof text; length--;) {
        assert_int_equal(truncate("journal-001-local.jsonl", (off_t)length), 0);
        assert_launches((size_t)(length >= first) + (length >= second));
    }
}

TEST(nothing_follows_a_failed_write)
{
    struct error full, later;
    struct rlimit usual;
    struct results *results = results_here();
    struct journal *journal = journal_create(results, "local");

    assert_int_equal(journal_append(journal, cJSON_Parse(SURVEY_RECORD), &full), 0);
    assert_int_equal(journal_append(journal, cJSON_Parse(LAUNCH_RECORD), &full), 0);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ strlen(START LAUNCH_RECORD) + 100, usual.rlim_max });
    const int rc = journal_append(journal, cJSON_Parse(LAUNCH_RECORD), &full);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(rc, -1);
    assert_contains(full.text, "journal-001-local.jsonl: File too large");
    assert_int_equal(journal_append(journal, cJSON_Parse(LAUNCH_RECORD), &later), -1);
    assert_contains(later.text, "an earlier write failed");
    journal_destroy(journal);
    results_destroy(results);
    assert_launches(1);
}

TEST(damage_is_refused_with_its_file_and_line)
{
    static const char *const rows[][2] = {
        { START "{\"type\":\n" LAUNCH_RECORD "\n", "line 3: not valid JSON; delete that line" },
        { START RECORD_OF("launch") "\"round\":1}\n", "line 3: a damaged launch record" },
        { HEADER_RECORD "\n" LAUNCH_RECORD "\n", "line 2: a record that no survey comes before" },
        { SURVEY_RECORD "\n", "line 1: not the header" },
        { "{\"type\":\"journal\",\"format\":3,\"mpituner\":\"9.1\"}\n",
          "format 3, and this mpituner reads up to format 2; use mpituner 9.1 or later" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;

        file_put("journal-001-local.jsonl", rows[i][0]);
        assert_null(journals_load(".", &err));
        assert_contains(err.text, "journal-001-local.jsonl: line ");
        assert_contains(err.text, rows[i][1]);
        assert_int_equal(err.exit_status, EXIT_BAD_INPUT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(what_is_appended_can_be_read_at_once),
        SCRATCH_TEST(journals_are_read_and_named_in_numerical_order),
        SCRATCH_TEST(a_cut_at_any_byte_loses_only_the_unfinished_line),
        SCRATCH_TEST(nothing_follows_a_failed_write),
        SCRATCH_TEST(damage_is_refused_with_its_file_and_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
