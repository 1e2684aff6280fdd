#include "tests/fixtures/sweep.h"
#include "tuner/store/records.h"

#define RULE                                                                                                 \
    "{\"knob\":\"algorithm\",\"name\":\"bcast\",\"value\":\"smp\",\"min_bytes\":8,\"max_bytes\":null}"

static const char imported_survey[] =
    RECORD_OF("survey") "\"allocation\":\"001-imported\",\"origin\":\"imported\",\"recipe\":{}}";
static const char full_launch[] =
    RECORD_OF("launch") "\"allocation\":\"002-job-7\",\"phase\":\"confirm\",\"stage\":\"reconfirm\","
                        "\"round\":3,\"status\":\"wrong\","
                        "\"candidate\":[{\"knob\":\"env\",\"name\":\"A\",\"value\":null}," RULE
                        "],\"detail\":\"a\\nb\",\"seconds\":1.5,"
                        "\"placement\":\"fedcba9876543211\",\"ranks\":[\"n1 0-3\"],"
                        "\"checks\":[{\"knob\":\"bind\",\"value\":\"core\",\"status\":\"ignored\","
                        "\"evidence\":\"unbound\"}],"
                        "\"timings\":[{\"benchmark\":\"app\",\"unit\":\"ns/"
                        "day\",\"better\":\"higher\",\"bytes\":[0],\"values\":[12]},"
                        "{\"benchmark\":\"ring\",\"parameters\":\"a=b\",\"messages\":2,\"bytes\":[8],"
                        "\"values\":[1.25]}],"
                        "\"gaps\":[{\"benchmark\":\"bcast\",\"algorithm\":\"smp\",\"bytes\":[8,16],"
                        "\"status\":\"wrong\",\"detail\":\"sum\"}]}";
#define PROPOSAL_WITH(keys)                                                                                  \
    RECORD_OF("proposal")                                                                                    \
    "\"attempt\":1,\"candidate\":[" RULE "]," keys ",\"rounds\":10,"                                         \
    "\"recipe\":{\"setup\":null,\"sbatch\":[],\"env\":{},\"files\":{},\"launch\":[\"mpiexec\"],\"wrapper\":" \
    "[]}}"
static const char proposal[] = PROPOSAL_WITH("\"method\":1");
static const char format1_proposal[] = PROPOSAL_WITH("\"scope\":{\"min_bytes\":0,\"max_bytes\":64}");
#define SPEEDUP "{\"low\":1.1,\"median\":1.25,\"high\":1.5,\"rounds\":7,\"cells\":3}"
#define EFFECTS "[{\"benchmark\":\"bcast\",\"min_bytes\":8,\"max_bytes\":64,\"speedup\":2}]"
static const char verdict[] = RECORD_OF(
    "ending") "\"complete\":true,\"note\":null,\"exclusions\":[],\"verdict\":{\"kind\":\"change\",\"method\":"
              "1,"
              "\"detectable_gain\":1.06,\"attempt\":1,\"speedup\":" SPEEDUP ",\"all_cells\":" SPEEDUP ","
              "\"predicted\":{\"low\":1,\"median\":1,\"high\":1},\"on_application\":false,\"faster\":" EFFECTS
              ","
              "\"settings\":[{\"status\":\"ok\",\"evidence\":\"seen\",\"min_bytes\":8,\"max_bytes\":null,"
              "\"speedup\":1.25,\"added\":1.2}],"
              "\"tradeoffs\":[{\"setting\":\"A=1\",\"caveat\":\"but\",\"faster\":" EFFECTS ",\"slower\":[]}],"
              "\"rejected\":[{\"setting\":\"B=1\",\"status\":\"ok\",\"drawback\":\"slower\",\"detail\":"
              "\"why\"}],\"notes\":[\"note\"]}}";
static const char ending[] =
    RECORD_OF("ending") "\"complete\":false,\"note\":\"short\",\"exclusions\":[{\"setting\":\"A=1\","
                        "\"status\":\"skipped\",\"detail\":\"why\"}]}";

static int record_add(struct results *results, cJSON *record, struct error *err)
{
    assert_non_null(record);
    const int rc = results_add_record(results, record, err);
    cJSON_Delete(record);
    return rc;
}

static struct results *results_with(const char *record)
{
    struct results *results = results_create(NULL);
    struct error err;

    if (record_add(results, cJSON_Parse(SURVEY_RECORD), &err) ||
        record_add(results, cJSON_Parse(record), &err))
        fail_msg("%s", err.text);
    return results;
}

static void assert_record(cJSON *record, const char *text)
{
    cJSON *expected = cJSON_Parse(text);

    if (!cJSON_Compare(record, expected, true))
        fail_msg("wrote %s", cJSON_PrintUnformatted(record));
    cJSON_Delete(expected);
    cJSON_Delete(record);
}

TEST(a_launch_is_written_as_it_was_read)
{
    static const char *const rows[] = { LAUNCH_RECORD, full_launch };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct results *results = results_with(rows[i]);
        const struct target *target = results->targets.items[0];

        assert_record(record_of_launch(results, target, target->launches.items), rows[i]);
        results_destroy(results);
    }
}

TEST(of_two_proposals_for_one_attempt_the_first_stands)
{
    struct results *results = results_with(proposal);
    const struct target *target = results->targets.items[0];
    cJSON *rival = cJSON_Parse(proposal);
    struct error err;

    cJSON_ReplaceItemInObject(rival, "rounds", cJSON_CreateNumber(7));
    assert_int_equal(record_add(results, rival, &err), 0);
    assert_int_equal(target->proposals.count, 1);
    struct target before = *target;
    before.proposals.count = 0;
    assert_record(record_of_proposal(&before, target->proposals.items), proposal);
    results_destroy(results);
}

TEST(a_later_launch_reopens_an_ended_search)
{
    struct results *results = results_with(ending);
    const struct target *target = results->targets.items[0];
    struct error err;

    assert_int_equal(target->ending, ENDING_OUT_OF_BUDGET);
    assert_record(record_of_ending(target, target->ending, target->ending_note, NULL), ending);
    assert_int_equal(record_add(results, cJSON_Parse(LAUNCH_RECORD), &err), 0);
    assert_int_equal(target->ending, ENDING_NONE);
    results_destroy(results);
}

static struct results *results_before_verdict(void)
{
    struct results *results = results_with(proposal);
    struct error err;

    assert_int_equal(record_add(results, cJSON_Parse(LAUNCH_RECORD), &err), 0);
    return results;
}

TEST(a_verdict_is_written_as_it_was_read)
{
    struct results *results = results_before_verdict();
    const struct target *target = results->targets.items[0];
    struct error err;

    assert_int_equal(record_add(results, cJSON_Parse(verdict), &err), 0);
    assert_record(record_of_ending(target, target->ending, NULL, target->verdict), verdict);
    results_destroy(results);
}

TEST(a_change_without_a_launch_is_refused)
{
    struct results *results = results_with(proposal);
    struct error err;

    assert_int_equal(record_add(results, cJSON_Parse(verdict), &err), -1);
    assert_contains(err.text, "damaged ending");
    results_destroy(results);
}

TEST(a_verdict_that_is_damaged_or_fits_no_proposal_is_refused)
{
    static const char *const rows[][2] = {
        { "kind", "\"maybe\"" }, { "attempt", "2" },
        { "settings", "[]" },    { "speedup", "{}" },
        { "rejected", "[{}]" },  { "faster", "[{\"benchmark\":\"a\",\"speedup\":0}]" },
        { "notes", "[1]" }
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct results *results = results_before_verdict();
        cJSON *record = cJSON_Parse(verdict);
        struct error err;

        assert_true(cJSON_ReplaceItemInObject(cJSON_GetObjectItem(record, "verdict"), rows[i][0],
                                              cJSON_Parse(rows[i][1])));
        assert_int_equal(record_add(results, record, &err), -1);
        assert_contains(err.text, "damaged ending");
        results_destroy(results);
    }
}

TEST(a_damaged_field_is_refused)
{
    static const char *const rows[][4] = {
        { SURVEY_RECORD, "nodes", "0", "shape" },
        { SURVEY_RECORD, "allocation", "1", "damaged survey" },
        { imported_survey, "origin", "1", "damaged survey" },
        { imported_survey, "origin", "null", "damaged survey" },
        { full_launch, "type", "\"lunch\"", "unknown type \"lunch\"" },
        { full_launch, "stage", "\"heat\"", "damaged launch" },
        { full_launch, "round", "-1", "damaged launch" },
        { full_launch, "detail", "null", "damaged launch" },
        { full_launch, "seconds", "\"1\"", "damaged launch" },
        { full_launch, "candidate", "[{\"knob\":\"bind\"}]", "damaged launch" },
        { full_launch, "timings", "[{\"benchmark\":\"ring\",\"bytes\":[8],\"values\":[0]}]",
          "damaged launch" },
        { full_launch, "timings", "[{\"benchmark\":\"ring\",\"bytes\":[8,16],\"values\":[1]}]",
          "damaged launch" },
        { full_launch, "timings", "[{\"benchmark\":\"ring\",\"bytes\":[8],\"values\":[1,2]}]",
          "damaged launch" },
        { proposal, "attempt", "2", "damaged proposal" },
        { proposal, "candidate", "[]", "damaged proposal" },
        { format1_proposal, "scope", "{\"min_bytes\":9,\"max_bytes\":8}", "damaged proposal" },
        { ending, "complete", "1", "damaged ending" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct results *results = results_with(LAUNCH_RECORD);
        cJSON *record = cJSON_Parse(rows[i][0]);
        struct error err;

        assert_true(cJSON_ReplaceItemInObject(record, rows[i][1], cJSON_Parse(rows[i][2])));
        assert_int_equal(record_add(results, record, &err), -1);
        assert_contains(err.text, rows[i][3]);
        assert_int_equal(results->targets.items[0]->launches.count, 1);
        results_destroy(results);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_is_written_as_it_was_read),
        cmocka_unit_test(of_two_proposals_for_one_attempt_the_first_stands),
        cmocka_unit_test(a_later_launch_reopens_an_ended_search),
        cmocka_unit_test(a_verdict_is_written_as_it_was_read),
        cmocka_unit_test(a_change_without_a_launch_is_refused),
        cmocka_unit_test(a_verdict_that_is_damaged_or_fits_no_proposal_is_refused),
        cmocka_unit_test(a_damaged_field_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
