/* The search in a space of 600 candidates, with seeded effects and interactions. The timings are synthetic.
 */
#include <math.h>
#include <stdlib.h>

#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"

enum { KNOBS = 4, MOST_VALUES = 5, CANDIDATES = 5 * 4 * 6 * 5, TRIALS = TRIALS_OF(40) };

/* The cheapest exhaustive search that could get through the noise: three launches of each, at 0.4 s. */
#define EXHAUSTIVE_S (CANDIDATES * 3 * 0.4)

static const char *const values[KNOBS][MOST_VALUES + 1] = {
    { "distribution=block:block", "distribution=block:cyclic", "distribution=cyclic:block",
      "distribution=cyclic:cyclic" },
    { "bind=core", "bind=numa", "bind=socket" },
    { "UCX_TLS=a", "UCX_TLS=b", "UCX_TLS=c", "UCX_TLS=d", "UCX_TLS=e" },
    { "RNDV=1", "RNDV=2", "RNDV=3", "RNDV=4" },
};

static size_t value_count(size_t knob)
{
    size_t count = 0;

    while (values[knob][count])
        count++;
    return count;
}

static const char *any_value(struct random *random, size_t knob)
{
    return values[knob][random_next(random) % value_count(knob)];
}

static double between(struct random *random, double low, double high)
{
    return low + (high - low) * (double)(random_next(random) >> 11) * 0x1p-53;
}

/* Some settings gain, some lose, and one transport wins only under one placement. */
static void effects_plant(struct random *random, bool any_gain, struct scenario *scenario)
{
    struct plant *plant = scenario->plants;

    for (size_t knob = 0; knob < KNOBS; knob++) {
        const bool gains = any_gain && random_next(random) % 2;

        *plant++ = (struct plant){ .setting = any_value(random, knob),
                                   .speedup = gains ? between(random, 1.1, 1.4) : between(random, 0.5, 1) };
    }
    const char *placement = any_value(random, random_next(random) % 2);
    *plant = (struct plant){ .setting = any_value(random, 2),
                             .with = placement,
                             .speedup = any_gain ? between(random, 1.15, 1.5) : 0.7 };
}

static double true_speedup(const struct scenario *scenario, const char *label)
{
    double speedup = 1;

    for (const struct plant *plant = scenario->plants; plant->setting; plant++)
        if (strstr(label, plant->setting) && (!plant->with || strstr(label, plant->with)))
            speedup *= plant->speedup;
    return speedup;
}

static double best_speedup(const struct scenario *scenario)
{
    double best = 1;

    for (size_t candidate = 0; candidate < CANDIDATES; candidate++) {
        struct strlist chosen = { 0 };

        for (size_t knob = 0, rest = candidate; knob < KNOBS; rest /= value_count(knob++) + 1)
            if (values[knob][rest % (value_count(knob) + 1)])
                strlist_add(&chosen, values[knob][rest % (value_count(knob) + 1)]);
        char *label = strlist_join(&chosen, " ");
        best = fmax(best, true_speedup(scenario, label));
        free(label);
        strlist_clear(&chosen);
    }
    return best;
}

/* The share of sweeps that come within 5% of the best, or with no gain to find, that change nothing. */
static double success_rate(bool any_gain)
{
    const char *asked = getenv("MPITUNER_TEST_TRIALS");
    const int trials = asked ? (int)strtol(asked, NULL, 10) : TRIALS;
    struct strlist all = { 0 };
    double dearest_s = 0;
    int successes = 0;

    for (size_t knob = 0; knob < KNOBS; knob++)
        for (size_t i = 0; values[knob][i]; i++)
            strlist_add(&all, values[knob][i]);
    char *settings = strlist_join(&all, " ");
    for (int seed = 1; seed <= trials; seed++) {
        struct scenario scenario = { .settings = settings };

        effects_plant(&(struct random){ (uint64_t)seed }, any_gain, &scenario);
        struct synthetic *sweep = synthetic_create(&scenario, (uint64_t)seed);
        assert_int_equal(synthetic_sweep(sweep, 0.19 * EXHAUSTIVE_S), 0);
        const bool succeeded = any_gain
                                   ? 1.05 * true_speedup(&scenario, sweep->advised) >= best_speedup(&scenario)
                                   : sweep->advice.verdict->kind != VERDICT_CHANGE;
        if (!succeeded)
            printf("# seed %d: %s gains %.2fx of %.2fx\n", seed, sweep->advised,
                   true_speedup(&scenario, sweep->advised), best_speedup(&scenario));
        successes += succeeded;
        dearest_s = fmax(dearest_s, target_seconds(sweep->target));
        synthetic_destroy(sweep);
    }
    printf("# synthetic: %s in %d of %d sweeps, at up to %.1f%% of the exhaustive cost\n",
           any_gain ? "within 5% of the best" : "no change", successes, trials,
           100 * dearest_s / EXHAUSTIVE_S);
    assert_true(dearest_s <= 0.2 * EXHAUSTIVE_S);
    free(settings);
    strlist_clear(&all);
    return (double)successes / trials;
}

TEST(it_comes_near_the_best_at_a_fifth_of_the_cost)
{
    assert_rate(success_rate(true) >= 0.9);
}

TEST(it_changes_nothing_where_nothing_is_better)
{
    assert_rate(success_rate(false) >= 0.95);
}

TEST(a_threshold_is_refined_between_distant_sizes)
{
    const struct scenario scenario = {
        .algorithms = "allreduce=a allreduce=b bcast=a",
        .plants = { { .setting = "allreduce=b", .sizes = { 1024, 256 << 10 }, .speedup = 2 } }
    };
    struct synthetic *sweep = synthetic_create(&scenario, 1);

    /* The plan has 64 KiB and 1 MiB, and nothing between. */
    assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), 0);
    assert_string_equal(sweep->advised, "allreduce=b (1 KiB to 256 KiB)");
    synthetic_destroy(sweep);
}

TEST(the_winner_of_a_smaller_shape_runs_in_the_first_round)
{
    const struct scenario scenario = { .settings = "A=1 A=2 A=3 A=4 A=5 A=6 B=1 B=2 B=3",
                                       .plants = { { .setting = "A=6", .speedup = 1.5 },
                                                   { .setting = "B=3", .speedup = 1.5 } } };
    struct synthetic *sweep = synthetic_create(&scenario, 1);

    assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), 0);
    sweep->target = results_target(sweep->results, "synthetic", &(struct shape){ 2, 2, 1, 0, BUFFERS_HOST });
    ARRAY_APPEND(sweep->target->surveys)->seconds = 0.1;
    sweep->groups_to_go = 2;
    assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), -1);
    bool was_tried = false;
    ARRAY_FOREACH (const struct launch, launch, sweep->target->launches) {
        char *label = candidate_label(&sweep->target->candidates.items[launch->candidate]);

        was_tried |= same_text(label, "A=6 B=3");
        free(label);
    }
    assert_true(was_tried);
    synthetic_destroy(sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_comes_near_the_best_at_a_fifth_of_the_cost),
        cmocka_unit_test(it_changes_nothing_where_nothing_is_better),
        cmocka_unit_test(a_threshold_is_refined_between_distant_sizes),
        cmocka_unit_test(the_winner_of_a_smaller_shape_runs_in_the_first_round),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
