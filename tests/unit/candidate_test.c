#include "tests/unit/unit.h"
#include "tuner/model/candidate.h"

#include <stdlib.h>

static const struct setting settings[] = {
    { KNOB_ALGORITHM, "allreduce", "ring", { 4097, NO_UPPER_SIZE } },
    { KNOB_VARIABLE, "UCX_TLS", NULL, { 0, 0 } },
    { KNOB_ALGORITHM, "allreduce", "tree", { 0, 4096 } },
    { KNOB_BIND, "bind", "core", { 0, 0 } },
};

static struct candidate example(void)
{
    struct candidate candidate = { 0 };

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        candidate_set(&candidate, &settings[i]);
    return candidate;
}

static void assert_label(const struct candidate *candidate, const char *expected)
{
    char *label = candidate_label(candidate);

    assert_string_equal(label, expected);
    free(label);
}

TEST(the_order_of_setting_does_not_matter)
{
    struct candidate forwards = example(), backwards = { 0 };

    assert_label(&backwards, "default");
    for (size_t i = COUNT_OF(settings); i--;) {
        assert_false(candidate_equal(&forwards, &backwards));
        candidate_set(&backwards, &settings[i]);
    }
    assert_true(candidate_equal(&forwards, &backwards));
    assert_label(&forwards,
                 "bind=core unset UCX_TLS allreduce=tree (up to 4 KiB) allreduce=ring (over 4 KiB)");
    candidate_clear(&forwards);
    candidate_clear(&backwards);
}

TEST(a_setting_replaces_all_that_it_conflicts_with)
{
    struct candidate candidate = example();

    candidate_set(&candidate, &(struct setting){ KNOB_VARIABLE, "UCX_TLS", "sm", { 0, 0 } });
    candidate_set(&candidate, &(struct setting){ KNOB_ALGORITHM, "bcast", "binomial", ALL_SIZES });
    candidate_set(&candidate, &(struct setting){ KNOB_ALGORITHM, "allreduce", "nb", { 4096, 8192 } });
    candidate_set(&candidate, &candidate.items[0]);
    assert_label(&candidate, "bind=core UCX_TLS=sm allreduce=nb (4 KiB to 8 KiB) bcast=binomial");
    candidate_clear(&candidate);
}

TEST(copies_stand_alone)
{
    struct candidate original = example();
    struct candidate copy = candidate_copy(&original), plain = candidate_without_rules(&original);

    candidate_clear(&original);
    assert_true(candidate_holds(&copy, &settings[0]));
    assert_false(candidate_holds(&plain, &settings[0]));
    assert_string_equal(candidate_find(&copy, KNOB_ALGORITHM, NULL)->value, "tree");
    assert_null(candidate_find(&copy, KNOB_ALGORITHM, "bcast"));
    assert_label(&plain, "bind=core unset UCX_TLS");
    candidate_clear(&copy);
    candidate_clear(&plain);
}

TEST(a_candidate_survives_storage)
{
    struct candidate written = example(), read = { 0 };
    cJSON *record = cJSON_CreateObject();
    struct json_map reading = { .in = record };

    candidate_map(&(struct json_map){ .out = record }, "candidate", &written);
    candidate_map(&reading, "candidate", &read);
    assert_false(reading.is_damaged);
    assert_true(candidate_equal(&read, &written));
    cJSON_Delete(record);
    candidate_clear(&written);
    candidate_clear(&read);
}

TEST(damaged_candidates_are_refused)
{
    static const char *const rows[] = {
        "{}",
        "[1]",
        "[{\"knob\": \"bind\", \"value\": null}]",
        "[{\"knob\": \"env\", \"value\": \"1\"}]",
        "[{\"knob\": \"bind\", \"value\": \"core\"}, {\"knob\": \"colour\", \"value\": \"red\"}]",
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cJSON *record = cJSON_CreateObject();
        struct json_map reading = { .in = record };
        struct candidate candidate = { 0 };

        assert_true(cJSON_AddItemToObject(record, "candidate", cJSON_Parse(rows[i])));
        candidate_map(&reading, "candidate", &candidate);
        assert_true(reading.is_damaged);
        assert_int_equal(candidate.count, 0);
        cJSON_Delete(record);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_setting_does_not_matter),
        cmocka_unit_test(a_setting_replaces_all_that_it_conflicts_with),
        cmocka_unit_test(copies_stand_alone),
        cmocka_unit_test(a_candidate_survives_storage),
        cmocka_unit_test(damaged_candidates_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
