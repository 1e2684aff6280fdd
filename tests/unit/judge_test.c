/* The judge, on gains that are written out here, and on sweeps that were recorded from real launches. */
#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "tests/unit/unit.h"
#include "tuner/judge/changes.h"
#include "tuner/judge/conclusion.h"
#include "tuner/judge/confirmation.h"
#include "tuner/judge/judge.h"
#include "tuner/store/directory.h"

enum { SIZES = 12, MOST_LISTED = 10 };

/* Speed-ups by round, ending at the first 0. */
struct rounds {
    double speedups[MOST_LISTED];
};

static struct cells cells;

/* bcast at doublings from 8 B. The sizes from index `first` to before `end` have these speed-ups, the others
 * none. */
static struct pairs pairs_make(struct rounds rounds, size_t first, size_t end)
{
    struct pairs pairs = { &cells, SIZES, .is_lockstep = true };

    for (size_t size = 0; size < SIZES; size++)
        cells_intern(&cells, &(struct cell){ "bcast", "", (size_t)8 << size, .unit = "us" });
    for (size_t round = 0; round < MOST_LISTED && rounds.speedups[round] > 0; round++) {
        double *gains = pairs_add_round(&pairs);

        for (size_t size = 0; size < SIZES; size++)
            gains[size] = size >= first && size < end ? log(rounds.speedups[round]) : 0;
    }
    return pairs;
}

TEST(an_estimate_is_the_raw_median_with_the_sign_tests_interval)
{
    struct pairs pairs = pairs_make((struct rounds){ { 1.3, 1.1, 1.28, 9, 1.2, 1.25, 1.4 } }, 0, SIZES);
    const struct estimate estimate = judge_gain(&pairs, NULL);

    assert_float_equal(exp(estimate.gain.median), 1.28, 1e-6);
    assert_float_equal(exp(estimate.gain.low), 1.1, 1e-6);
    assert_float_equal(exp(estimate.gain.high), 9, 1e-6);
    assert_int_equal(estimate.rounds, 7);
    assert_int_equal(estimate.cells, SIZES);
    pairs_clear(&pairs);
}

TEST(a_finding_is_no_stronger_than_its_rounds)
{
    static const struct {
        struct rounds rounds;
        bool is_apart;
        enum finding finding;
    } rows[] = {
        { { { 0 } }, false, FINDING_NONE },
        { { { 0.83 } }, false, FINDING_LOOKS_SLOWER },
        { { { 0.45 } }, false, FINDING_SLOWER },
        { { { 0.45 } }, true, FINDING_LOOKS_SLOWER },
        { { { 0.83, 0.84, 0.82 } }, false, FINDING_SLOWER },
        { { { 1.2, 1.3 } }, false, FINDING_LOOKS_FASTER },
        { { { 1.04, 1.04, 1.04, 1.04, 1.04, 1.04, 1.04 } }, false, FINDING_TIE },
        { { { 1.06, 1.06, 1.06, 1.06, 1.06, 1.06, 1.06 } }, false, FINDING_FASTER },
        { { { 1.3, 1.3, 1.3, 1.3, 1.3, 1.3, 0.9 } }, false, FINDING_TIE },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct pairs pairs = pairs_make(rows[i].rounds, 0, SIZES);

        pairs.is_lockstep = !rows[i].is_apart;
        if (judge_finding(judge_gain(&pairs, NULL)) != rows[i].finding)
            fail_msg("row %zu gives %d", i, judge_finding(judge_gain(&pairs, NULL)));
        pairs_clear(&pairs);
    }
}

TEST(harm_is_a_loss_beyond_a_tenth_that_lasts_or_returns)
{
    static const struct {
        struct rounds rounds, twins;
        enum evidence evidence;
    } rows[] = {
        { { { 0.92, 0.92, 0.92, 0.92, 0.92, 0.92, 0.92 } }, { { 1, 1, 1 } }, EVIDENCE_NONE },
        { { { 0.85, 0.85, 0.85 } }, { { 1, 1, 1 } }, EVIDENCE_SUSPECTED },
        { { { 0.85, 0.85, 0.85, 0.85, 0.85 } }, { { 1, 1, 1 } }, EVIDENCE_SHOWN },
        { { { 0.85, 0.85, 0.85, 1, 1 } }, { { 1, 1, 1 } }, EVIDENCE_NONE },
        { { { 1, 1, 0.3, 1, 1, 1, 1 } }, { { 1, 1, 1 } }, EVIDENCE_NONE },
        /* In one state of the machine, though it gains more in the other. */
        { { { 1.5, 0.6, 1.5, 0.6, 1.5, 0.6, 1.5 } }, { { 1, 1, 1 } }, EVIDENCE_SHOWN },
        { { { 1.5, 0.6, 1.5, 0.6, 1.5, 0.6, 1.5 } }, { { 1 } }, EVIDENCE_SUSPECTED },
        { { { 1.5, 0.6, 1.5, 0.6, 1.5, 0.6, 1.5 } }, { { 1, 1.6, 1 } }, EVIDENCE_NONE },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct pairs pairs = pairs_make(rows[i].rounds, 4, 7), twins = pairs_make(rows[i].twins, 4, 7);

        pairs.twins = &twins;
        const struct effects losses = judge_effects(&pairs, SLOWER);

        if (judge_bands(&pairs, SLOWER) != rows[i].evidence)
            fail_msg("row %zu gives %d", i, judge_bands(&pairs, SLOWER));
        assert_int_equal(losses.count, rows[i].evidence == EVIDENCE_SHOWN);
        ARRAY_FOREACH (const struct effect, loss, losses) {
            assert_string_equal(size_range_format(loss->sizes).text, "128 B to 512 B");
            assert_float_equal(loss->speedup, rows[i].rounds.speedups[1], 1e-6);
        }
        free(losses.items);
        pairs_clear(&pairs);
        pairs_clear(&twins);
    }
}

TEST(one_size_among_noisy_ones_is_not_harmed_by_agreeing_with_itself)
{
    static const double noise[] = { 0.12, -0.1, 0.02, 0.1, -0.14 };

    for (int is_noisy = 0; is_noisy <= 1; is_noisy++) {
        struct pairs pairs = pairs_make((struct rounds){ { 0.85, 0.84, 0.85, 0.86, 0.85 } }, 0, 1);

        for (size_t round = 0; round < pairs.rounds; round++)
            for (size_t size = 1; size <= BAND_SIZES; size++)
                pairs.gains[round * SIZES + size] = is_noisy * noise[(round + size) % COUNT_OF(noise)];
        assert_int_equal(judge_bands(&pairs, SLOWER), is_noisy ? EVIDENCE_NONE : EVIDENCE_SHOWN);
        pairs_clear(&pairs);
    }
}

TEST(parts_share_one_error_rate)
{
    /* With 6 degrees of freedom, t of 2.2 has p = 0.035. */
    const struct estimate weak = { .test = { 0.22, 0.1, 1, 6 } }, strong = { .test = { 1, 0.1, 1, 6 } },
                          idle = { .test = { 0, 0.1, 1, 6 } };
    bool passes[2];

    judge_together((struct estimate[]){ weak, idle }, 2, passes);
    assert_false(passes[0] || passes[1]);
    judge_together((struct estimate[]){ weak, strong }, 2, passes);
    assert_true(passes[0] && passes[1]);
}

static struct results *recorded(const char *name)
{
    const char *tests = getenv("TESTS_DIR");
    char *path = xformat("%s/fixtures/recorded/%s", tests ? tests : "tests", name);
    struct error err;
    struct results *results = sweep_directory_read(path, &err);

    if (!results)
        fail_msg("%s", err.text);
    free(path);
    return results;
}

TEST(a_recorded_loss_in_the_slow_state_bars_the_variable_and_no_rule)
{
    struct results *results = recorded("two_states");
    struct confirmation confirmation = confirmation_judge(results, results->targets.items[0]);
    int harmful = 0;

    ARRAY_FOREACH (const struct dropped_part, part, confirmation.dropped)
        if (part->is_harmful) {
            assert_string_equal(part->setting->value, "inf");
            assert_contains(part->detail, "to 1 MiB) ran at 0.62x in some fresh launches");
            harmful++;
        }
    assert_int_equal(harmful, 1);
    confirmation_clear(&confirmation);
    results_destroy(results);
}

/* The loss came in rounds in which the threshold had no seat of its own. */
TEST(a_recorded_loss_bars_the_variable_that_moves_those_cells)
{
    struct results *results = recorded("passing_loss");
    struct confirmation confirmation = confirmation_judge(results, results->targets.items[0]);
    int variables = 0;

    ARRAY_FOREACH (const struct dropped_part, part, confirmation.dropped)
        if (part->setting->knob == KNOB_VARIABLE) {
            assert_string_equal(part->setting->name, "UCX_RNDV_THRESH");
            assert_contains(part->detail, "ran at 0.45x in some fresh launches");
            variables++;
        }
    assert_int_equal(variables, 1);
    assert_non_null(candidate_find(&confirmation.survivors, KNOB_VARIABLE, "MALLOC_MMAP_THRESHOLD_"));
    assert_non_null(candidate_find(&confirmation.survivors, KNOB_VARIABLE, "UCX_MM_SEG_SIZE"));
    confirmation_clear(&confirmation);
    results_destroy(results);
}

/* Without the threshold, that size takes a protocol whose time differs by half between launches. */
TEST(a_recorded_loss_of_a_threshold_is_not_blamed_on_its_buffers)
{
    struct results *results = recorded("threshold_and_buffers");
    struct confirmation confirmation = confirmation_judge(results, results->targets.items[0]);

    assert_true(confirmation.harms.count);
    ARRAY_FOREACH (const struct harm, harm, confirmation.harms)
        assert_string_equal(harm->setting->name, "UCX_RNDV_THRESH");
    assert_string_equal(confirmation.harms.items[confirmation.harms.count - 1].setting->value, "393216");
    confirmation_clear(&confirmation);
    results_destroy(results);
}

TEST(recorded_noise_in_short_messages_is_no_harm)
{
    struct results *results = recorded("noisy_bandwidth");
    struct confirmation confirmation = confirmation_judge(results, results->targets.items[0]);

    assert_int_equal(confirmation.attempts, 6);
    ARRAY_FOREACH (const struct dropped_part, part, confirmation.dropped)
        assert_false(part->is_harmful);
    confirmation_clear(&confirmation);
    results_destroy(results);
}

/* An idle placement won its first five rounds, and then tied in all 64 of an attempt of its own. */
TEST(a_recorded_tie_over_the_most_rounds_is_not_tried_again)
{
    struct results *results = recorded("lucky_start");
    struct confirmation confirmation = confirmation_judge(results, results->targets.items[0]);

    assert_int_equal(confirmation.whole.rounds, MOST_ROUNDS);
    assert_non_null(candidate_find(&confirmation.proven, KNOB_DISTRIBUTION, NULL));
    assert_int_equal(confirmation.survivors.count, 0);
    assert_contains(confirmation.dropped.items[1].detail, "not confirmed");
    confirmation_clear(&confirmation);
    results_destroy(results);
}

TEST(a_planted_gain_is_confirmed_from_launches_recorded_beside_a_busy_core)
{
    struct results *results = recorded("busy");
    struct verdict *verdict = verdict_reach(results, results->targets.items[0], ENDING_COMPLETE);

    assert_int_equal(verdict->kind, VERDICT_CHANGE);
    assert_int_equal(verdict->settings.count, 1);
    assert_string_equal(verdict->settings.items[0].setting->value, "best");
    assert_float_equal(exp(verdict->overall.gain.median), 1.08, 0.005);
    verdict_destroy(verdict);
    results_destroy(results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_estimate_is_the_raw_median_with_the_sign_tests_interval),
        cmocka_unit_test(a_finding_is_no_stronger_than_its_rounds),
        cmocka_unit_test(harm_is_a_loss_beyond_a_tenth_that_lasts_or_returns),
        cmocka_unit_test(one_size_among_noisy_ones_is_not_harmed_by_agreeing_with_itself),
        cmocka_unit_test(parts_share_one_error_rate),
        cmocka_unit_test(a_recorded_loss_in_the_slow_state_bars_the_variable_and_no_rule),
        cmocka_unit_test(a_recorded_loss_bars_the_variable_that_moves_those_cells),
        cmocka_unit_test(a_recorded_loss_of_a_threshold_is_not_blamed_on_its_buffers),
        cmocka_unit_test(recorded_noise_in_short_messages_is_no_harm),
        cmocka_unit_test(a_recorded_tie_over_the_most_rounds_is_not_tried_again),
        cmocka_unit_test(a_planted_gain_is_confirmed_from_launches_recorded_beside_a_busy_core),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);

    cells_clear(&cells);
    return failed;
}
