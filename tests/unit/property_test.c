/* What must hold for any input, tried on seeded random ones. Bindings have theirs in mapping_test.c. */
#include "tests/unit/unit.h"

#include "common/random.h"
#include "tuner/format/csv.h"
#include "tuner/format/rows.h"
#include "tuner/judge/rules.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/stats/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { TRIALS = 2000, MOST_VALUES = 40, WORDS = 500, LONGEST_WORD = 8 };

static double uniform(struct random *random)
{
    return ((double)(random_next(random) >> 11) + 0.5) * 0x1p-53;
}

TEST(estimates_are_ordered_and_follow_a_change_of_unit_and_sign)
{
    struct random random = { 1 };

    for (int trial = 0; trial < TRIALS; trial++) {
        const size_t count = LEAST_TESTED_VALUES + random_next(&random) % (MOST_VALUES - LEAST_TESTED_VALUES);
        double values[MOST_VALUES], mirrored[MOST_VALUES];

        for (size_t i = 0; i < count; i++) /* whole numbers, for ties and exact sums */
            mirrored[count - 1 - i] = -4 * (values[i] = (double)(random_next(&random) % 20) - 8);
        const struct interval narrow = median_interval(values, count, 0.05),
                              wide = median_interval(values, count, 0.01),
                              mirror = median_interval(mirrored, count, 0.05);
        assert_true(wide.low <= narrow.low && narrow.low <= narrow.median && narrow.median <= narrow.high &&
                    narrow.high <= wide.high);
        assert_true(mirror.low == -4 * narrow.high && mirror.median == -4 * narrow.median);
        assert_true(lower_quartile_of(values, count) <= median_of(values, count));
        assert_true(spread_of(mirrored, count) == 4 * spread_of(values, count));
    }
}

TEST(an_interval_misses_the_median_no_more_often_than_it_says_for_skewed_and_wild_values)
{
    struct random random = { 1 };
    int misses = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        const size_t count = 6 + random_next(&random) % (MOST_VALUES - 6);
        double values[MOST_VALUES];

        for (size_t i = 0; i < count; i++) /* Cauchy and exponential, each with a median of 0 */
            values[i] = trial % 2 ? tan(M_PI * (uniform(&random) - 0.5)) : -log(2 * uniform(&random));
        const struct interval interval = median_interval(values, count, 0.05);
        misses += interval.low > 0 || interval.high < 0;
    }
    assert_in_range(misses, TRIALS / 100, TRIALS / 20);
}

enum { SIZES = 10, ALGORITHMS = 3, LAUNCHES = 3 };

static void launches_add(struct results *results, struct target *target, double times[ALGORITHMS + 1][SIZES])
{
    for (int round = 0; round < LAUNCHES; round++) {
        struct launch *launch = ARRAY_APPEND(target->launches);

        *launch = (struct launch){ .stage = STAGE_ALGORITHMS, .round = round };
        for (size_t size = 0; size < SIZES; size++) {
            const uint32_t cell = cells_intern(
                &results->cells,
                &(struct cell){ .benchmark = "bcast", .parameters = "", .bytes = (size_t)8 << size });

            for (uint32_t algorithm = 0; algorithm <= ALGORITHMS; algorithm++)
                *ARRAY_APPEND(launch->timings) = (struct timing){ cell, algorithm, times[algorithm][size] };
        }
    }
}

TEST(rules_never_overlap_slow_a_size_reach_beyond_the_sizes_or_name_a_faulty_algorithm)
{
    static struct algorithm_choice choices[ALGORITHMS] = { { "bcast", "1", true, NO_UPPER_SIZE, false, 0 },
                                                           { "bcast", "2", true, NO_UPPER_SIZE, false, 0 },
                                                           { "bcast", "3", true, NO_UPPER_SIZE, false, 0 } };
    struct random random = { 1 };
    size_t rule_count = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct results *results = results_create(NULL);
        struct target *target = results_target(results, "any", &(struct shape){ 1, 2, 1, 0, BUFFERS_HOST });
        struct candidate rules = { 0 };
        double times[ALGORITHMS + 1][SIZES];

        (void)ARRAY_APPEND(target->surveys);
        for (size_t algorithm = 0; algorithm <= ALGORITHMS; algorithm++) {
            results_intern(&results->algorithms, algorithm ? choices[algorithm - 1].name : "");
            for (size_t size = 0; size < SIZES; size++)
                times[algorithm][size] = algorithm ? 0.5 + uniform(&random) : 1;
        }
        launches_add(results, target, times);
        *ARRAY_APPEND(target->launches.items->gaps) = (struct gap){ 0, ALGORITHMS, STATUS_WRONG, NULL };
        rules_derive(results, target, DEFAULT_CANDIDATE, &(struct algorithm_choices){ choices, ALGORITHMS },
                     &rules);
        ARRAY_FOREACH (const struct setting, rule, rules) {
            const int algorithm = *rule->value - '0';

            assert_in_range(algorithm, 1, ALGORITHMS - 1);
            assert_in_range(rule->sizes.max_bytes, rule->sizes.min_bytes, 8 << (SIZES - 1));
            assert_true(rule == rules.items || rule[-1].sizes.max_bytes < rule->sizes.min_bytes);
            for (size_t size = 0; size < SIZES; size++)
                assert_true(!size_range_holds(rule->sizes, (size_t)8 << size) ||
                            times[algorithm][size] < 1.031);
        }
        rule_count += rules.count;
        candidate_clear(&rules);
        results_destroy(results);
    }
    assert_true(rule_count > TRIALS);
}

/* Half of its bytes mean something to a shell or a spreadsheet. The caller frees it. */
static char *word_make(struct random *random)
{
    static const char special[] = "'\"\\$`!*?[]{}()<>|&;#~=, \t\n";
    char *word = xcalloc(LONGEST_WORD + 1, 1);

    for (size_t length = random_next(random) % (LONGEST_WORD + 1); length--;) {
        const uint64_t pick = random_next(random);

        word[length] = (char)(pick % 2 ? special[pick / 2 % strlen(special)] : (int)(1 + pick / 2 % 255));
    }
    return word;
}

TEST(sh_and_bash_read_any_quoted_word_back)
{
    static const char *const shells[] = { "sh -c", "bash -c" };
    struct random random = { 1 };
    struct strlist words = { 0 };
    struct text code, expected;

    text_open(&expected);
    while (words.count < WORDS) {
        strlist_take(&words, word_make(&random));
        fprintf(expected.out, "<%s>", words.items[words.count - 1]);
    }
    fputs("printf '<%s>'", text_open(&code));
    shell_write_words(&words, code.out);
    text_close(&code);
    text_close(&expected);
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        struct strlist argv = { 0 };
        struct error err;
        char *output = NULL;

        strlist_split(&argv, shells[i], " ");
        strlist_add(&argv, code.data);
        assert_int_equal(process_capture(&argv, NULL, 30, &output, NULL, &err), 0);
        assert_string_equal(output, expected.data);
        free(output);
        strlist_clear(&argv);
    }
    free(code.data);
    free(expected.data);
    strlist_clear(&words);
}

TEST(any_text_stays_one_field_of_csv_and_starts_no_formula)
{
    struct random random = { 1 };
    struct strlist fields = { 0 };

    for (int trial = 0; trial < TRIALS; trial++) {
        char *word = word_make(&random);
        struct text row;

        csv_write_text(word, text_open(&row));
        fputs(",last\n", row.out);
        assert_true(row_read(&(struct row_reader){ .at = text_close(&row), .separator = ',' }, &fields));
        assert_int_equal(fields.count, 2);
        assert_string_equal(fields.items[1], "last");
        assert_true(!*fields.items[0] || same_text(word, "-") || !strchr("=+-@", *fields.items[0]));
        free(row.data);
        free(word);
    }
    strlist_clear(&fields);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_are_ordered_and_follow_a_change_of_unit_and_sign),
        cmocka_unit_test(an_interval_misses_the_median_no_more_often_than_it_says_for_skewed_and_wild_values),
        cmocka_unit_test(rules_never_overlap_slow_a_size_reach_beyond_the_sizes_or_name_a_faulty_algorithm),
        cmocka_unit_test(sh_and_bash_read_any_quoted_word_back),
        cmocka_unit_test(any_text_stays_one_field_of_csv_and_starts_no_formula),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
