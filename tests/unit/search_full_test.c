/* The search at the size of a sweep with no plan: hundreds of cells, ten settings and 36 algorithms.
 * The timings are synthetic. */
#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"

enum { TRIALS = TRIALS_OF(10) };

#define GAINING "UCX_RNDV_THRESH=inf"

static struct scenario usual(void)
{
    return (struct scenario){ .settings = usual_settings, .algorithms = usual_algorithms, .full_plan = true };
}

static double quickstart_rate(const char *title, const struct scenario *scenario, sweep_judge *judge)
{
    return synthetic_rate(title, scenario, QUICKSTART_BUDGET_S, TRIALS, judge);
}

static bool keeps_defaults(const struct synthetic *sweep)
{
    return sweep->advice.verdict->kind == VERDICT_KEEP_DEFAULTS;
}

static bool advises_the_gain_alone(const struct synthetic *sweep)
{
    return !strcmp(sweep->advised, GAINING);
}

static bool advises_the_gain_and_both_rules(const struct synthetic *sweep)
{
    return starts_with(sweep->advised, GAINING " allreduce=b (") && strstr(sweep->advised, " barrier=a") &&
           sweep->advice.verdict->settings.count == 3;
}

static bool lists_the_tradeoff(const struct synthetic *sweep)
{
    return sweep->advice.verdict->kind != VERDICT_CHANGE && synthetic_tradeoff(sweep, GAINING);
}

TEST(many_idle_settings_keep_the_defaults)
{
    const struct scenario scenario = usual();

    assert_rate(quickstart_rate("46 idle choices gave keep-defaults", &scenario, keeps_defaults) >= 0.95);
}

TEST(a_gain_is_found_among_many_idle_settings)
{
    struct scenario scenario = usual();

    scenario.plants[0] = (struct plant){ GAINING, .speedup = 1.2 };
    assert_rate(quickstart_rate("a 20% gain was found among 46", &scenario, advises_the_gain_alone) >= 0.9);
}

TEST(gains_at_some_sizes_are_found_and_ties_elsewhere_are_no_harm)
{
    struct scenario scenario = usual();

    scenario.plants[0] = (struct plant){ GAINING, .sizes = { 16384, NO_UPPER_SIZE }, .speedup = 1.5 };
    scenario.plants[1] = (struct plant){ "allreduce=b", .sizes = { 256, 4096 }, .speedup = 1.5 };
    scenario.plants[2] = (struct plant){ "barrier=a", .speedup = 2 };
    assert_rate(quickstart_rate("a gain from 16 KiB and two rules were all found", &scenario,
                                advises_the_gain_and_both_rules) >= 0.9);
}

TEST(harm_to_a_few_of_many_cells_makes_a_tradeoff)
{
    struct scenario scenario = usual();

    scenario.plants[0] = (struct plant){ GAINING, .sizes = { 16384, NO_UPPER_SIZE }, .speedup = 1.5 };
    scenario.plants[1] = (struct plant){ GAINING, .benchmark = "bcast", .sizes = { 0, 256 }, .speedup = 0.8 };
    assert_rate(quickstart_rate("0.8x for small bcast made a trade-off", &scenario, lists_the_tradeoff) >=
                0.9);
}

static bool advises_no_change(const struct synthetic *sweep)
{
    return sweep->advice.verdict->kind != VERDICT_CHANGE;
}

TEST(harm_to_one_cell_of_hundreds_is_seen)
{
    struct scenario scenario = { .settings = GAINING, .full_plan = true };

    scenario.plants[0] = (struct plant){ GAINING, .sizes = { 16384, NO_UPPER_SIZE }, .speedup = 1.5 };
    scenario.plants[1] =
        (struct plant){ GAINING, .benchmark = "bcast", .sizes = { 1024, 1024 }, .speedup = 0.75 };
    assert_rate(quickstart_rate("0.75x for one size of bcast kept the defaults", &scenario,
                                advises_no_change) >= 0.9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_idle_settings_keep_the_defaults),
        cmocka_unit_test(a_gain_is_found_among_many_idle_settings),
        cmocka_unit_test(gains_at_some_sizes_are_found_and_ties_elsewhere_are_no_harm),
        cmocka_unit_test(harm_to_a_few_of_many_cells_makes_a_tradeoff),
        cmocka_unit_test(harm_to_one_cell_of_hundreds_is_seen),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
