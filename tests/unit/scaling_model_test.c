/* Predictions on seeded, synthetic timings from known laws. */
#include <math.h>

#include "common/random.h"
#include "tests/unit/unit.h"
#include "tuner/tools/scale/scaling_model.h"

enum { SIZES = 6, REPEATS = 5, TRIALS = TRIALS_OF(500) };
#define NOISE 0.02
#define TOLERANCE 0.15

/* constant + falling / p + rising p^power log2(p)^logs */
struct truth {
    double constant, falling, rising, power, logs;
};

enum family { AMDAHL, LOGARITHMIC, LINEAR, FALLING_AND_RISING, UNLISTED, FAINTLY_RISING };

struct score {
    double close, held;
};

static double uniform(struct random *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) / 0x1p53;
}

static double between(struct random *random, double low, double high)
{
    return low * pow(high / low, uniform(random));
}

static double normal(struct random *random)
{
    const double radius = sqrt(-2 * log(uniform(random)));

    return radius * cos(2 * M_PI * uniform(random));
}

static double truth_value(const struct truth *truth, double p)
{
    return truth->constant + truth->falling / p +
           truth->rising * pow(p, truth->power) * pow(log2(p), truth->logs);
}

static struct truth truth_draw(enum family family, double largest, struct random *random)
{
    const double serial = between(random, 0.005, 0.3), ratio = between(random, 0.1, 10);

    if (family == AMDAHL)
        return (struct truth){ .constant = 100 * serial, .falling = 100 * (1 - serial) * largest / 32 };
    if (family == LOGARITHMIC)
        return (struct truth){ .constant = 10, .rising = 3 * ratio, .logs = 1 };
    if (family == LINEAR)
        return (struct truth){ .constant = 10, .rising = 100 * ratio / largest, .power = 1 };
    if (family == UNLISTED)
        return (
            struct truth){ .constant = 100 * serial, .rising = 100, .power = -between(random, 0.6, 0.95) };
    /* The rising term is a logarithm, a root or a line, and ends at 0.3 to 3 times the other, or a tenth of
     * that. */
    const double power = (double)(random_next(random) % 3) / 2;
    struct truth truth = { .rising = 1, .power = power, .logs = power == 0 };
    truth.rising =
        between(random, 0.3, 3) * (family == FAINTLY_RISING ? 0.1 : 1) / truth_value(&truth, largest);
    truth.falling = largest;
    truth.constant = random_next(random) % 2 ? between(random, 0.1, 1) : 0;
    return truth;
}

static struct model model_of(const struct truth *truth, double smallest, size_t repeats, double noise,
                             struct random *random)
{
    double values[SIZES][REPEATS];
    struct observation observations[SIZES];

    for (int i = 0; i < SIZES; i++) {
        observations[i] = (struct observation){ smallest * exp2(i), values[i], repeats };
        for (size_t run = 0; run < repeats; run++)
            values[i][run] = truth_value(truth, observations[i].size) * (1 + noise * normal(random));
    }
    return model_fit(observations, SIZES);
}

static struct score score_of(enum family family, size_t repeats)
{
    static const char *const names[] = { "Amdahl",   "logarithmic",   "linear", "falling and rising",
                                         "unlisted", "faintly rising" };
    struct random random = { 1 + family };
    struct score score = { 0 };

    for (int trial = 0; trial < TRIALS; trial++) {
        const double smallest = exp2(trial % 5), largest = smallest * exp2(SIZES - 1);
        const struct truth truth = truth_draw(family, largest, &random);
        struct model model = model_of(&truth, smallest, repeats, NOISE, &random);
        const struct interval predicted = model_predict(&model, 4 * largest);
        const double actual = truth_value(&truth, 4 * largest);

        score.close += fabs(predicted.median / actual - 1) <= TOLERANCE ? 1.0 / TRIALS : 0;
        score.held += predicted.low <= actual && actual <= predicted.high ? 1.0 / TRIALS : 0;
        model_clear(&model);
    }
    print_message("%s, %zu runs a size: %.1f%% within 15%%, %.1f%% in range\n", names[family], repeats,
                  100 * score.close, 100 * score.held);
    return score;
}

TEST(predictions_at_four_times_the_largest_size_are_close_and_their_ranges_honest)
{
    double overall = 0;

    for (enum family family = AMDAHL; family <= FALLING_AND_RISING; family++) {
        const struct score score = score_of(family, REPEATS);

        assert_rate(score.close >= 0.8);
        assert_rate(score.held >= PREDICTION_CONFIDENCE);
        overall += score.close / (FALLING_AND_RISING + 1);
    }
    assert_rate(overall >= 0.9);
}

TEST(ranges_hold_without_repeats)
{
    for (enum family family = AMDAHL; family <= FALLING_AND_RISING; family++)
        assert_rate(score_of(family, 1).held >= PREDICTION_CONFIDENCE);
}

TEST(a_power_that_the_table_lacks_is_still_predicted)
{
    const struct score score = score_of(UNLISTED, REPEATS);

    assert_rate(score.close >= 0.8 && score.held >= PREDICTION_CONFIDENCE);
}

TEST(ranges_allow_for_a_rising_term_that_hardly_shows_yet)
{
    assert_rate(score_of(FAINTLY_RISING, REPEATS).held >= PREDICTION_CONFIDENCE);
}

TEST(exact_timings_give_back_their_law)
{
    const struct truth truth = { .constant = 2, .falling = 400, .rising = 0.5, .power = 1 };
    struct model model = model_of(&truth, 1, 1, 0, &(struct random){ 0 });
    const struct law *law = model.laws.items;

    assert_int_equal(law->count, 3);
    assert_true(law->terms[1]->numerator == -1 && law->terms[2]->numerator == 1);
    assert_true(fabs(law_value(law, 1000) - 502.4) < 1e-6);
    model_clear(&model);
}

TEST(a_disturbed_run_moves_no_prediction_and_four_sizes_give_none)
{
    static const double values[][3] = {
        { 101, 100, 99 }, { 50, 50.5, 49.5 }, { 25, 25.2, 24.8 }, { 12.5, 12.4, 12.6 }, { 6.25, 19, 6.3 }
    };
    struct observation observations[COUNT_OF(values)];

    for (size_t i = 0; i < COUNT_OF(values); i++)
        observations[i] = (struct observation){ exp2((double)i), values[i], 3 };
    struct model model = model_fit(observations, COUNT_OF(values));
    assert_true(fabs(model_predict(&model, 50).median - 2) < 0.02);
    model_clear(&model);
    assert_int_equal(model_fit(observations, 4).laws.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predictions_at_four_times_the_largest_size_are_close_and_their_ranges_honest),
        cmocka_unit_test(ranges_hold_without_repeats),
        cmocka_unit_test(a_power_that_the_table_lacks_is_still_predicted),
        cmocka_unit_test(ranges_allow_for_a_rising_term_that_hardly_shows_yet),
        cmocka_unit_test(exact_timings_give_back_their_law),
        cmocka_unit_test(a_disturbed_run_moves_no_prediction_and_four_sizes_give_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
