#include "tests/unit/unit.h"

#include "tuner/tools/compare/comparison.h"

#include <stdlib.h>

/* A run in each of enough allocations. */
static struct results *sweep_of(const char *unit, bool higher_is_better, double value)
{
    struct results *results = results_create("/synthetic");
    struct target *target = results_target(results, "mpich", &(struct shape){ 1, 2, 1, 0, BUFFERS_HOST });
    const struct cell cell = { APPLICATION_CELL, "", .unit = unit, .higher_is_better = higher_is_better };

    (void)ARRAY_APPEND(target->surveys);
    for (size_t i = 0; i < LEAST_ALLOCATIONS; i++) {
        struct launch *launch = ARRAY_APPEND(target->launches);

        strlist_addf(&results->allocations, "%zu", i);
        launch->allocation = i;
        *ARRAY_APPEND(launch->timings) = (struct timing){ cells_intern(&results->cells, &cell),
                                                          DEFAULT_ALGORITHM, value * (1 + 0.01 * (double)i) };
    }
    return results;
}

TEST(only_like_figures_are_compared)
{
    static const struct {
        const char *unit;
        double value;
        bool higher_is_better;
        enum gate gate;
    } rows[] = {
        { METRIC_UNIT, 10, false, GATE_NO_REGRESSION },
        { METRIC_UNIT, 20, false, GATE_REGRESSION },
        { TIME_UNIT, 1e7, false, GATE_CANNOT_TELL },
        { METRIC_UNIT, 10, true, GATE_CANNOT_TELL },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct results *old = sweep_of(METRIC_UNIT, false, 10),
                       *new = sweep_of(rows[i].unit, rows[i].higher_is_better, rows[i].value);
        struct source sources[] = { { .results = old }, { .results = new } };
        const struct comparison_request request = { { { &sources[0], 1 }, { &sources[1], 1 } }, NULL, 1.1 };
        struct comparison comparison;
        struct error err;

        assert_int_equal(comparison_make(&request, &comparison, &err), 0);
        assert_int_equal(comparison.gate, rows[i].gate);
        if (comparison.gate == GATE_CANNOT_TELL)
            assert_contains(comparison.matchups.items->doubts.items[0], "the same \"metric\" and \"better\"");
        comparison_clear(&comparison);
        results_destroy(old);
        results_destroy(new);
    }
}

TEST(other_arguments_are_other_work_and_another_program_is_noted)
{
    static const struct {
        const char *command;
        enum gate gate;
        size_t differences;
    } rows[] = {
        { "./app big", GATE_REGRESSION, 0 },
        { "./app-new big", GATE_REGRESSION, 1 },
        { "./app small", GATE_CANNOT_TELL, 0 },
        { "./app", GATE_CANNOT_TELL, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct results *old = sweep_of(TIME_UNIT, false, 1e6), *new = sweep_of(TIME_UNIT, false, 2e6);
        struct strlist before = { 0 }, now = { 0 };
        struct source sources[] = { { old, .command = &before }, { new, .command = &now } };
        const struct comparison_request request = { { { &sources[0], 1 }, { &sources[1], 1 } }, NULL, 1.1 };
        struct comparison comparison;
        struct error err;

        strlist_split(&before, "./app big", " ");
        strlist_split(&now, rows[i].command, " ");
        assert_int_equal(comparison_make(&request, &comparison, &err), 0);
        const struct matchup *matchup = comparison.matchups.items;
        assert_int_equal(comparison.gate, rows[i].gate);
        assert_int_equal(matchup->stack.count, rows[i].differences);
        if (comparison.gate == GATE_CANNOT_TELL)
            assert_contains(matchup->doubts.items[0], "different commands");
        else
            assert_int_equal((int)(matchup->application.medians[SIDE_NEW] + 0.5), 2020000);
        comparison_clear(&comparison);
        strlist_clear(&before);
        strlist_clear(&now);
        results_destroy(old);
        results_destroy(new);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_like_figures_are_compared),
        cmocka_unit_test(other_arguments_are_other_work_and_another_program_is_noted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
