/* How often the whole search reaches the right verdict. The timings are synthetic. */
#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { TRIALS = TRIALS_OF(200) };

static const double budgets_s[] = { QUICKSTART_BUDGET_S, AMPLE_BUDGET_S };

static bool keeps_defaults(const struct synthetic *sweep)
{
    return sweep->advice.verdict->kind == VERDICT_KEEP_DEFAULTS &&
           sweep->advice.verdict->detectable_gain > 1.05;
}

static bool advises_x(const struct synthetic *sweep)
{
    return sweep->advice.verdict->kind == VERDICT_CHANGE && !strcmp(sweep->advised, "X=1");
}

static bool interval_holds_the_truth(const struct synthetic *sweep)
{
    return advises_x(sweep) && sweep->advice.verdict->gain.gain.low <= log(1.2) &&
           log(1.2) <= sweep->advice.verdict->gain.gain.high;
}

static const struct scenario planted = { .settings = "X=1", .plants = { { "X=1", .speedup = 1.2 } } };

TEST(a_variable_that_does_nothing_keeps_the_defaults)
{
    const struct scenario idle = { .settings = "X=1" };

    for (size_t i = 0; i < COUNT_OF(budgets_s); i++)
        assert_rate(synthetic_rate("an idle variable gave keep-defaults", &idle, budgets_s[i], TRIALS,
                                   keeps_defaults) >= 0.95);
}

TEST(a_gain_of_20_percent_is_found)
{
    for (size_t i = 0; i < COUNT_OF(budgets_s); i++)
        assert_rate(synthetic_rate("a 20% gain was found", &planted, budgets_s[i], TRIALS, advises_x) >=
                    0.90);
}

TEST(the_interval_holds_the_true_gain)
{
    assert_rate(synthetic_rate("a 20% gain lay within the reported interval", &planted, QUICKSTART_BUDGET_S,
                               TRIALS, interval_holds_the_truth) >= 0.95);
}

TEST(a_gain_that_only_the_race_saw_is_not_advised)
{
    const struct scenario lucky = { .settings = "X=1",
                                    .plants = { { "X=1", .speedup = 1.2, .only_in_search = true } } };

    assert_rate(synthetic_rate("a gain seen only in the race gave keep-defaults", &lucky, QUICKSTART_BUDGET_S,
                               TRIALS, keeps_defaults) >= 0.95);
}

TEST(jobs_that_cannot_share_the_nodes_reach_the_same_verdicts_in_more_rounds)
{
    const struct scenario idle = { .settings = "X=1", .is_apart = true };
    struct scenario gaining = planted;

    gaining.is_apart = true;
    for (size_t i = 0; i < COUNT_OF(budgets_s); i++) {
        assert_rate(synthetic_rate("apart, an idle variable gave keep-defaults", &idle, budgets_s[i], TRIALS,
                                   keeps_defaults) >= 0.95);
        assert_rate(
            synthetic_rate("apart, a 20% gain was found", &gaining, budgets_s[i], TRIALS, advises_x) >= 0.90);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variable_that_does_nothing_keeps_the_defaults),
        cmocka_unit_test(a_gain_of_20_percent_is_found),
        cmocka_unit_test(the_interval_holds_the_true_gain),
        cmocka_unit_test(a_gain_that_only_the_race_saw_is_not_advised),
        cmocka_unit_test(jobs_that_cannot_share_the_nodes_reach_the_same_verdicts_in_more_rounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
