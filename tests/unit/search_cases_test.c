/* What the search makes of faults, trade-offs, interactions, budgets and interrupts. The timings are
 * synthetic. */
#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"
#include <stdlib.h>

enum { TRIALS = TRIALS_OF(40), SEEDS = TRIALS_OF(5) };

static const enum status bad_statuses[] = { STATUS_FAILED, STATUS_TIMEOUT, STATUS_WRONG, STATUS_IGNORED };

static struct synthetic *swept(const struct scenario *scenario, uint64_t seed, double budget_s)
{
    struct synthetic *sweep = synthetic_create(scenario, seed);

    assert_int_equal(synthetic_sweep(sweep, budget_s), 0);
    return sweep;
}

/* For each of several seeds, the advice is `advised`, and it lists `rejected` with this status. */
static void rejection_check(const struct scenario *scenario, const char *advised, const char *rejected,
                            enum status status, const char *detail)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct synthetic *sweep = swept(scenario, seed, AMPLE_BUDGET_S);
        const struct rejection *rejection = synthetic_rejection(sweep, rejected);

        assert_string_equal(sweep->advised, advised);
        assert_int_not_equal(sweep->advice.verdict->kind, VERDICT_INSUFFICIENT_DATA);
        if (!rejection)
            fail_msg("%s is not listed", rejected);
        assert_int_equal(rejection->status, status);
        assert_contains(rejection->detail, detail);
        synthetic_destroy(sweep);
    }
}

TEST(a_bad_setting_is_reported_and_the_good_one_advised)
{
    for (size_t i = 0; i < 2 * COUNT_OF(bad_statuses); i++) {
        const struct scenario scenario = { .settings = "X=bad X=good",
                                           .plants = { { "X=bad", .speedup = 2 },
                                                       { "X=bad", .benchmark = "allreduce",
                                                         .status = bad_statuses[i / 2],
                                                         .only_in_confirmation = i % 2 },
                                                       { "X=good", .speedup = 1.4 } } };

        rejection_check(&scenario, "X=good", "X=bad", bad_statuses[i / 2], "planted");
    }
}

TEST(a_bad_algorithm_is_reported_and_the_others_are_still_timed)
{
    for (size_t i = 0; i < COUNT_OF(bad_statuses); i++) {
        /* A fault at one size bars it at all. */
        const struct size_range bad_sizes =
            status_is_fault(bad_statuses[i]) ? (struct size_range){ 1024, 1024 } : ALL_SIZES;
        const struct scenario scenario = { .algorithms = "bcast=bad bcast=idle allreduce=good",
                                           .plants = {
                                               { "bcast=bad", .speedup = 2 },
                                               { "bcast=bad", .sizes = bad_sizes, .status = bad_statuses[i] },
                                               { "allreduce=good", .speedup = 1.5 } } };

        rejection_check(&scenario, "allreduce=good (up to 1 MiB)", "bcast=bad", bad_statuses[i], "planted");
    }
}

TEST(a_rule_that_goes_wrong_in_confirmation_leaves_the_setting)
{
    const struct scenario scenario = { .settings = "X=1",
                                       .algorithms = "bcast=bad",
                                       .plants = { { "X=1", .speedup = 1.3 },
                                                   { "bcast=bad", .speedup = 2 },
                                                   { "bcast=bad", .status = STATUS_WRONG,
                                                     .only_in_confirmation = true } } };

    rejection_check(&scenario, "X=1", "bcast=bad (up to 1 MiB)", STATUS_WRONG, "planted");
}

TEST(a_rule_that_gains_only_within_a_launch_is_dropped)
{
    const struct scenario scenario = {
        .settings = "X=1",
        .algorithms = "bcast=lucky",
        .plants = { { "X=1", .speedup = 1.3 }, { "bcast=lucky", .speedup = 2, .only_in_search = true } }
    };

    rejection_check(&scenario, "X=1", "bcast=lucky (up to 1 MiB)", STATUS_OK, " gain in fresh launches (");
}

TEST(a_rule_that_harms_another_collective_falls_alone)
{
    const struct scenario scenario = { .algorithms = "bcast=a allreduce=a",
                                       .plants = { { "bcast=a", .speedup = 2 },
                                                   { "allreduce=a", .speedup = 2 },
                                                   { "bcast=a", .benchmark = "latency", .speedup = 0.2,
                                                     .only_in_confirmation = true } } };

    rejection_check(&scenario, "allreduce=a (up to 1 MiB)", "bcast=a (up to 1 MiB)", STATUS_OK, "latency (");
}

TEST(a_rule_that_harms_other_sizes_than_its_own_falls_alone)
{
    const struct scenario scenario = { .algorithms = "bcast=a allreduce=a",
                                       .plants = { { "bcast=a", .sizes = { 0, 1024 }, .speedup = 2 },
                                                   { "allreduce=a", .speedup = 2 },
                                                   { "bcast=a", .benchmark = "latency",
                                                     .sizes = { 65536, NO_UPPER_SIZE }, .speedup = 0.2,
                                                     .only_in_confirmation = true } } };

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct synthetic *sweep = swept(&scenario, seed, AMPLE_BUDGET_S);

        assert_string_equal(sweep->advised, "allreduce=a (up to 1 MiB)");
        synthetic_destroy(sweep);
    }
}

TEST(settings_far_behind_the_leader_are_still_added_or_listed_as_trade_offs)
{
    const struct scenario scenario = {
        .settings = "X=1 Y=1 Z=1",
        .full_plan = true,
        .plants = { { "X=1", .speedup = 1.6 },
                    { "Y=1", .benchmark = "reduce", .sizes = { 131072, NO_UPPER_SIZE }, .speedup = 4 },
                    { "Z=1", .benchmark = "allreduce", .sizes = { 4096, 32768 }, .speedup = 2.2 },
                    { "Z=1", .benchmark = "sendrecv", .sizes = { 4096, 32768 }, .speedup = 0.5 } }
    };

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct synthetic *sweep = swept(&scenario, seed, AMPLE_BUDGET_S);

        assert_string_equal(sweep->advised, "X=1 Y=1");
        assert_non_null(synthetic_tradeoff(sweep, "Z=1"));
        synthetic_destroy(sweep);
    }
}

TEST(a_setting_that_was_idle_beside_a_harmful_one_gets_another_turn)
{
    const struct scenario scenario = { .settings = "X=1 Y=1",
                                       .plants = { { "X=1", .speedup = 1.3 },
                                                   { "Y=1", .speedup = 1.6 },
                                                   { "X=1", .with = "Y=1", .speedup = 0.95 / 1.3,
                                                     .only_in_confirmation = true },
                                                   { "Y=1", .benchmark = "bcast", .sizes = { 1024, 1024 },
                                                     .speedup = 0.45, .only_in_confirmation = true } } };

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct synthetic *sweep = swept(&scenario, seed, AMPLE_BUDGET_S);

        assert_string_equal(sweep->advised, "X=1");
        synthetic_destroy(sweep);
    }
}

TEST(only_the_part_that_fails_the_conformance_pass_is_dropped)
{
    static const char *const rows[][3] = {
        { "X=1", "X=1", "Y=1 allreduce=a (up to 1 MiB) bcast=a (up to 1 MiB)" },
        { "Y=1", "Y=1", "X=1 allreduce=a (up to 1 MiB) bcast=a (up to 1 MiB)" },
        { "bcast=a", "bcast=a (up to 1 MiB)", "X=1 Y=1 allreduce=a (up to 1 MiB)" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rejection_check(&(struct scenario){ .settings = "X=1 Y=1",
                                            .algorithms = "bcast=a allreduce=a",
                                            .plants = { { "X=1", .speedup = 1.6 },
                                                        { "Y=1", .speedup = 1.3 },
                                                        { "bcast=a", .speedup = 2 },
                                                        { "allreduce=a", .speedup = 2 },
                                                        { rows[i][0], .status = STATUS_WRONG,
                                                          .only_in_conformance = true } } },
                        rows[i][2], rows[i][1], STATUS_WRONG, "planted");
}

TEST(a_setting_that_crashes_in_one_launch_of_nine_is_not_advised)
{
    const struct scenario scenario = { .settings = "X=fast X=sound",
                                       .plants = {
                                           { "X=fast", .speedup = 2 },
                                           { "X=sound", .speedup = 1.3 },
                                           { "X=fast", .status = STATUS_FAILED, .chance = 1.0 / 9 } } };
    int advised = 0, replaced = 0;

    for (uint64_t seed = 1; seed <= 100; seed++) {
        struct synthetic *sweep = synthetic_create(&scenario, seed);

        assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), 0);
        advised += same_text(sweep->advised, "X=fast");
        replaced += same_text(sweep->advised, "X=sound");
        synthetic_destroy(sweep);
    }
    print_message("advised in %d of 100\n", advised);
    assert_in_range(advised, 0, 2);
    assert_in_range(replaced, 97, 100);
}

TEST(a_loss_beyond_the_sizes_tuned_makes_a_trade_off)
{
    const struct scenario scenario = { .settings = "X=fast X=sound",
                                       .plants = { { "X=fast", .speedup = 2 },
                                                   { "X=sound", .speedup = 1.3 },
                                                   { "X=fast", .sizes = { 6 << 20, NO_UPPER_SIZE },
                                                     .speedup = 1.0 / 6 } } };
    struct synthetic *sweep = synthetic_create(&scenario, 1);

    assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), 0);
    assert_string_equal(sweep->advised, "X=sound");
    assert_int_equal(sweep->advice.verdict->tradeoffs.count, 1);
    const struct tradeoff *tradeoff = sweep->advice.verdict->tradeoffs.items;

    assert_string_equal(tradeoff->setting, "X=fast");
    assert_int_equal(tradeoff->slower.items[0].sizes.min_bytes, 16 << 20);
    assert_float_equal(tradeoff->slower.items[0].speedup, 0.33, 0.06);
    synthetic_destroy(sweep);
}

TEST(a_setting_that_computes_wrongly_is_no_trade_off)
{
    const struct scenario scenario = { .settings = "X=1",
                                       .plants = {
                                           { "X=1", .speedup = 2 },
                                           { "X=1", .benchmark = "bcast", .speedup = 0.2 },
                                           { "X=1", .status = STATUS_WRONG, .only_in_conformance = true } } };
    struct synthetic *sweep = synthetic_create(&scenario, 1);

    assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), 0);
    assert_int_equal(sweep->advice.verdict->tradeoffs.count, 0);
    assert_int_equal(sweep->advice.verdict->rejected.items[0].status, STATUS_WRONG);
    synthetic_destroy(sweep);
}

TEST(a_rule_that_the_leader_overrides_is_left_out)
{
    const struct scenario scenario = { .settings = "X=1",
                                       .algorithms = "allreduce=a bcast=a",
                                       .forces_allreduce = "X=1",
                                       .plants = { { "X=1", .speedup = 1.3 },
                                                   { "allreduce=a", .speedup = 1.5 },
                                                   { "bcast=a", .speedup = 1.5 } } };

    rejection_check(&scenario, "X=1 bcast=a (up to 1 MiB)", "allreduce=a (up to 1 MiB)", STATUS_SKIPPED,
                    "overrides");
}

static const char *expected_advice;

static bool advises_as_expected(const struct synthetic *sweep)
{
    return !strcmp(sweep->advised, expected_advice);
}

static void advice_check(const struct scenario *scenario, const char *advised)
{
    expected_advice = advised;
    assert_rate(synthetic_rate(advised, scenario, QUICKSTART_BUDGET_S, TRIALS, advises_as_expected) >= 0.9);
    assert_rate(synthetic_rate(advised, scenario, AMPLE_BUDGET_S, TRIALS, advises_as_expected) >= 0.9);
}

TEST(a_setting_that_adds_nothing_is_dropped)
{
    advice_check(
        &(struct scenario){ .settings = "bind=core X=1 Y=1 Z=1", .plants = { { "Y=1", .speedup = 1.3 } } },
        "Y=1");
}

TEST(settings_that_each_add_something_are_kept)
{
    advice_check(&(struct scenario){ .settings = "X=1 Y=1 Z=1",
                                     .plants = { { "X=1", .speedup = 1.3 }, { "Y=1", .speedup = 1.15 } } },
                 "X=1 Y=1");
}

TEST(a_transport_that_wins_under_one_placement_is_found)
{
    advice_check(&(struct scenario){ .settings = "bind=core bind=none UCX_TLS=posix UCX_TLS=sysv",
                                     .plants = { { "UCX_TLS=sysv", .with = "bind=none", .speedup = 1.3 } } },
                 "bind=none UCX_TLS=sysv");
}

TEST(a_gain_over_some_sizes_yields_that_rule)
{
    advice_check(
        &(struct scenario){ .algorithms = "allreduce=a allreduce=b bcast=a",
                            .plants = { { "allreduce=b", .sizes = { 1024, 65536 }, .speedup = 1.4 } } },
        "allreduce=b (1 KiB to 64 KiB)");
}

TEST(a_rule_ends_where_a_tuning_file_can_say)
{
    advice_check(&(struct scenario){ .algorithms = "allreduce=a",
                                     .largest_bound_bytes = 100000,
                                     .plants = { { "allreduce=a", .speedup = 1.4 } } },
                 "allreduce=a (up to 64 KiB)");
}

TEST(rules_that_can_leave_no_gap_cover_every_size_or_none)
{
    struct scenario scenario = { .algorithms = "allreduce=a allreduce=b",
                                 .allows_no_gaps = true,
                                 .plants = {
                                     { "allreduce=a", .sizes = { 0, 512 }, .speedup = 0.5 },
                                     { "allreduce=a", .sizes = { 1024, NO_UPPER_SIZE }, .speedup = 1.6 } } };

    advice_check(&scenario, "allreduce=b (up to 512 B) allreduce=a (over 512 B)");
    scenario.algorithms = "allreduce=a";
    advice_check(&scenario, "default");
}

static bool lists_the_tradeoff(const struct synthetic *sweep)
{
    const struct tradeoff *tradeoff = synthetic_tradeoff(sweep, "X=mixed");

    return !strcmp(sweep->advised, "X=safe") && tradeoff && tradeoff->slower.count &&
           !strcmp(tradeoff->slower.items[0].benchmark, "bcast") && tradeoff->faster.items[0].speedup > 1.3;
}

TEST(a_setting_that_slows_some_cells_is_a_tradeoff)
{
    for (int late = 0; late < 2; late++) {
        const struct scenario scenario = { .settings = "X=mixed X=safe",
                                           .plants = { { "X=mixed", .speedup = 1.6 },
                                                       { "X=mixed", .benchmark = "bcast",
                                                         .sizes = { 0, 1024 }, .speedup = 0.8 / 1.6,
                                                         .only_in_confirmation = late },
                                                       { "X=safe", .speedup = 1.2 } } };

        assert_rate(synthetic_rate("the harmless setting was advised, and the faster one was a trade-off",
                                   &scenario, QUICKSTART_BUDGET_S, TRIALS, lists_the_tradeoff) >= 0.9);
    }
}

/* Its rule fails the first attempt, so that both are used. */
static const struct scenario two_attempts = {
    .settings = "X=1 Y=1",
    .algorithms = "bcast=lucky allreduce=idle",
    .plants = { { "X=1", .speedup = 1.3 }, { "bcast=lucky", .speedup = 2, .only_in_search = true } }
};

TEST(every_budget_is_kept_within_10_percent_and_a_larger_one_continues)
{
    int short_sweeps = 0;

    for (int budget_s = 1; budget_s <= 60; budget_s++) {
        struct synthetic *sweep = swept(&two_attempts, (uint64_t)budget_s, budget_s);
        const size_t launches = sweep->target->launches.count;

        assert_true(target_seconds(sweep->target) <= 1.1 * budget_s);
        if (budget_s < 8)
            assert_int_equal(sweep->advice.verdict->kind, VERDICT_INSUFFICIENT_DATA);
        if (sweep->advice.verdict->kind == VERDICT_INSUFFICIENT_DATA) {
            short_sweeps++;
            assert_string_equal(sweep->advised, "default");
            assert_contains(sweep->target->ending_note, "is too small");
            assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), 0);
            assert_true(sweep->target->launches.count > launches);
        }
        if (!strstr(sweep->advised, "X=1"))
            fail_msg("a budget of %d s led to %s", budget_s, sweep->advised);
        synthetic_destroy(sweep);
    }
    assert_in_range(short_sweeps, 7, 40);
}

TEST(a_library_that_failed_at_first_is_searched_like_any_other)
{
    struct synthetic *sound = swept(&two_attempts, 1, QUICKSTART_BUDGET_S),
                     *mended = synthetic_create(&two_attempts, 1);
    const double start_s = target_seconds(mended->target);

    mended->target->surveys.items[0].seconds = 0;
    ARRAY_APPEND(mended->target->surveys)->seconds = start_s;
    assert_int_equal(synthetic_sweep(mended, QUICKSTART_BUDGET_S), 0);
    assert_int_equal(mended->target->launches.count, sound->target->launches.count);
    assert_float_equal(target_seconds(mended->target), target_seconds(sound->target), 1e-3);
    synthetic_destroy(sound);
    synthetic_destroy(mended);
}

TEST(with_nothing_to_vary_no_time_is_kept_for_confirming)
{
    static const struct scenario nothing = { .settings = "" };
    struct synthetic *ample = swept(&nothing, 1, AMPLE_BUDGET_S),
                     *tight = swept(&nothing, 1, 1.4 * target_seconds(ample->target)),
                     *cut = swept(&nothing, 1, 0.5 * target_seconds(ample->target));

    assert_int_equal(ample->target->launches.count, 7);
    assert_int_equal(tight->target->launches.count, 7);
    assert_int_equal(tight->advice.verdict->kind, VERDICT_KEEP_DEFAULTS);
    assert_true(target_tried_only_default(tight->advice.target));
    assert_int_equal(cut->advice.verdict->kind, VERDICT_INSUFFICIENT_DATA);
    assert_string_equal(cut->advice.notes.items[0], "only the default has been measured so far, in 1 launch");
    synthetic_destroy(ample);
    synthetic_destroy(tight);
    synthetic_destroy(cut);
}

static int last_round(const struct launches *launches)
{
    return launches->count ? launches->items[launches->count - 1].round : 0;
}

TEST(a_search_interrupted_at_any_round_resumes_to_a_verdict)
{
    for (long round = 0, interrupted = true; interrupted; round++) {
        struct synthetic *sweep = synthetic_create(&two_attempts, 1);

        sweep->groups_to_go = round;
        if ((interrupted = synthetic_sweep(sweep, AMPLE_BUDGET_S))) {
            assert_int_equal(last_round(&sweep->target->launches) + last_round(&sweep->target->vettings),
                             round);
            assert_int_not_equal(sweep->advice.verdict->kind, VERDICT_KEEP_DEFAULTS);
            assert_int_equal(synthetic_sweep(sweep, AMPLE_BUDGET_S), 0);
        } else
            assert_true(round > 15);
        assert_int_equal(sweep->advice.verdict->kind, VERDICT_CHANGE);
        assert_string_equal(sweep->advised, "X=1");
        synthetic_destroy(sweep);
    }
}

TEST(resuming_grants_no_further_leader)
{
    const struct scenario scenario = { .settings = "X=1 X=2 X=3 X=4 X=5",
                                       .plants = { { "X=1", .speedup = 1.5, .only_in_search = true },
                                                   { "X=2", .speedup = 1.5, .only_in_search = true },
                                                   { "X=3", .speedup = 1.5, .only_in_search = true },
                                                   { "X=4", .speedup = 1.5, .only_in_search = true },
                                                   { "X=5", .speedup = 1.5, .only_in_search = true } } };
    struct synthetic *sweep = synthetic_create(&scenario, 1);

    do
        sweep->groups_to_go = 2;
    while (synthetic_sweep(sweep, AMPLE_BUDGET_S) && sweep->allocations < 200);
    const size_t launches = sweep->target->launches.count;

    for (int again = 0; again < 2; again++) {
        assert_int_equal(sweep->advice.verdict->kind, VERDICT_KEEP_DEFAULTS);
        assert_int_equal(sweep->target->proposals.count, MOST_LEADERS);
        assert_int_equal(sweep->target->launches.count, launches);
        /* As if it had been killed before it could note its end. */
        sweep->target->ending = ENDING_NONE;
        assert_int_equal(synthetic_sweep(sweep, 10 * AMPLE_BUDGET_S), 0);
    }
    synthetic_destroy(sweep);
}

TEST(a_whole_that_held_stands_when_the_budget_allows_no_second_attempt)
{
    struct synthetic *sweep = synthetic_create(&two_attempts, 1);

    do
        sweep->groups_to_go = 1;
    while (synthetic_sweep(sweep, AMPLE_BUDGET_S) && !sweep->target->proposals.count);
    assert_int_equal(sweep->advice.verdict->kind, VERDICT_INSUFFICIENT_DATA);
    sweep->groups_to_go = -1;
    assert_int_equal(synthetic_sweep(sweep, target_seconds(sweep->target) + 5), 0);
    assert_string_equal(sweep->advised, "X=1 bcast=lucky (up to 1 MiB)");
    assert_contains(sweep->advice.notes.items[0], "bcast=lucky (up to 1 MiB) added no clear gain");
    assert_int_equal(sweep->target->ending, ENDING_COMPLETE);
    synthetic_destroy(sweep);
}

TEST(the_budget_that_a_short_search_names_covers_all_who_share_it)
{
    struct synthetic *alone = swept(&two_attempts, 1, 2), *sharing = synthetic_create(&two_attempts, 1);

    sharing->rivals = 2;
    assert_int_equal(synthetic_sweep(sharing, 2), 0);
    const double needed_s =
        strtod(strstr(alone->target->ending_note, "budget to ") + strlen("budget to "), NULL);
    char *expected =
        xformat("a budget share of 2 s is too small for any conclusion; raise the budget to %s or",
                duration_format(3 * needed_s).text);

    assert_contains(sharing->target->ending_note, expected);
    free(expected);
    synthetic_destroy(alone);
    synthetic_destroy(sharing);
}

TEST(one_idle_or_harmful_rule_does_not_veto_the_others)
{
    advice_check(&(struct scenario){ .settings = "X=1",
                                     .algorithms = "latency=lucky bcast=harmful allreduce=good",
                                     .plants = { { "X=1", .benchmark = "latency", .speedup = 1.3 },
                                                 { "latency=lucky", .speedup = 2, .only_in_search = true },
                                                 { "bcast=harmful", .speedup = 2 },
                                                 { "bcast=harmful", .sizes = { 1024, 4096 }, .speedup = 0.3,
                                                   .only_in_confirmation = true },
                                                 { "allreduce=good", .speedup = 1.5 } } },
                 "X=1 allreduce=good (up to 1 MiB)");
}

TEST(a_modest_gain_at_some_sizes_or_in_one_benchmark_is_found)
{
    advice_check(
        &(struct scenario){ .settings = "X=1 Y=1",
                            .full_plan = true,
                            .plants = { { "X=1", .sizes = { 65536, NO_UPPER_SIZE }, .speedup = 1.12 } } },
        "X=1");
    advice_check(&(struct scenario){ .settings = "X=1 Y=1",
                                     .full_plan = true,
                                     .plants = { { "X=1", .benchmark = "bcast", .speedup = 1.15 } } },
                 "X=1");
}

TEST(a_rule_starts_no_lower_than_its_algorithm_runs)
{
    struct scenario scenario = { .algorithms = "allreduce=a allreduce=late",
                                 .least_bytes = 768,
                                 .plants = { { "allreduce=late", .speedup = 1.8 },
                                             { "allreduce=a", .sizes = { 0, 512 }, .speedup = 1.4 } } };

    advice_check(&scenario, "allreduce=a (up to 512 B) allreduce=late (768 B to 1 MiB)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_starts_no_lower_than_its_algorithm_runs),
        cmocka_unit_test(a_setting_that_was_idle_beside_a_harmful_one_gets_another_turn),
        cmocka_unit_test(a_bad_setting_is_reported_and_the_good_one_advised),
        cmocka_unit_test(a_bad_algorithm_is_reported_and_the_others_are_still_timed),
        cmocka_unit_test(a_rule_that_goes_wrong_in_confirmation_leaves_the_setting),
        cmocka_unit_test(a_rule_that_gains_only_within_a_launch_is_dropped),
        cmocka_unit_test(a_rule_that_harms_another_collective_falls_alone),
        cmocka_unit_test(a_rule_that_harms_other_sizes_than_its_own_falls_alone),
        cmocka_unit_test(settings_far_behind_the_leader_are_still_added_or_listed_as_trade_offs),
        cmocka_unit_test(only_the_part_that_fails_the_conformance_pass_is_dropped),
        cmocka_unit_test(a_setting_that_crashes_in_one_launch_of_nine_is_not_advised),
        cmocka_unit_test(a_loss_beyond_the_sizes_tuned_makes_a_trade_off),
        cmocka_unit_test(a_setting_that_computes_wrongly_is_no_trade_off),
        cmocka_unit_test(a_rule_that_the_leader_overrides_is_left_out),
        cmocka_unit_test(a_setting_that_adds_nothing_is_dropped),
        cmocka_unit_test(settings_that_each_add_something_are_kept),
        cmocka_unit_test(a_transport_that_wins_under_one_placement_is_found),
        cmocka_unit_test(a_gain_over_some_sizes_yields_that_rule),
        cmocka_unit_test(a_rule_ends_where_a_tuning_file_can_say),
        cmocka_unit_test(rules_that_can_leave_no_gap_cover_every_size_or_none),
        cmocka_unit_test(a_setting_that_slows_some_cells_is_a_tradeoff),
        cmocka_unit_test(every_budget_is_kept_within_10_percent_and_a_larger_one_continues),
        cmocka_unit_test(a_library_that_failed_at_first_is_searched_like_any_other),
        cmocka_unit_test(with_nothing_to_vary_no_time_is_kept_for_confirming),
        cmocka_unit_test(a_search_interrupted_at_any_round_resumes_to_a_verdict),
        cmocka_unit_test(resuming_grants_no_further_leader),
        cmocka_unit_test(the_budget_that_a_short_search_names_covers_all_who_share_it),
        cmocka_unit_test(one_idle_or_harmful_rule_does_not_veto_the_others),
        cmocka_unit_test(a_modest_gain_at_some_sizes_or_in_one_benchmark_is_found),
        cmocka_unit_test(a_whole_that_held_stands_when_the_budget_allows_no_second_attempt),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
