#include "benchmarks/ranks/sampling.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "tests/unit/unit.h"

static int calls_until_warm(struct warm_up warm_up, double cell_time_s)
{
    warm_up.calls = 1;
    for (int calls; (calls = warm_up_next_calls(&warm_up, cell_time_s)); warm_up.calls += calls)
        warm_up.spent_s += calls * warm_up.call_s;
    return warm_up.calls;
}

static int warm_up_calls(bool is_first, double call_s, double cell_time_s)
{
    return calls_until_warm((struct warm_up){ .is_first = is_first, .call_s = call_s }, cell_time_s);
}

TEST(new_buffers_settle_in_the_caches_unless_that_dwarfs_the_cell_time)
{
    const struct warm_up large = { .meets_new_buffers = true, .call_s = 8e-3 };

    assert_int_equal(calls_until_warm(large, 5e-3), 6);
    assert_int_equal(calls_until_warm(large, 5e-4), 1);
    assert_int_equal(warm_up_calls(false, large.call_s, 5e-3), 1);
}

TEST(warming_up_is_thorough_where_it_is_cheap)
{
    assert_int_equal(warm_up_calls(true, 1e-3, 5e-4), 8);
    assert_int_equal(warm_up_calls(true, 1, 5e-4), 2);
    assert_int_equal(warm_up_calls(false, 1e-6, 5e-4), 64);
    assert_int_equal(warm_up_calls(false, 1e-4, 5e-4), 4);
    assert_int_equal(warm_up_calls(false, 1e-3, 5e-4), 2);
    assert_int_equal(warm_up_calls(false, 1, 5e-4), 1);
    assert_int_equal(warm_up_calls(false, 0, 5e-4), 256);
}

TEST(counts_stay_within_their_bounds)
{
    assert_int_equal(sample_count(3e-6, false, 1e-3), 333);
    assert_int_equal(sample_count(0, false, 1e-3), MOST_SAMPLES);
    assert_int_equal(sample_count(1e-3, false, 1e-3), 5);
    assert_int_equal(sample_count(0.1, false, 1e-3), 3);
    assert_int_equal(sample_count(1e-3, true, 1e-3), 3);
    assert_int_equal(sample_count(5e-3, true, 1e-3), 1);
    assert_int_equal(sample_count(10, false, 1e-3), 1);
    assert_int_equal(batch_size(3e-7, 1e-3), 33);
    assert_int_equal(batch_size(1e-4, 1e-3), 1);
    assert_int_equal(batch_size(0, 1e-3), 256);
}

TEST(the_median_ignores_outliers)
{
    assert_true(median_of((double[]){ 900, 1, 2 }, 3) == 2);
    assert_true(median_of((double[]){ 4, 900, 1, 2 }, 4) == 3);
}

TEST(a_percentile_is_the_least_value_that_so_many_do_not_exceed)
{
    static const struct {
        size_t count;
        double p95, p99;
    } cases[] = { { 1, 1, 1 }, { 5, 5, 5 }, { 20, 19, 20 }, { 100, 95, 99 }, { 101, 96, 100 } };
    double values[101];

    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        values[i] = (double)i + 1;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct spread spread = spread_of(values, cases[i].count);

        assert_true(spread.min == 1 && spread.mean == (double)(cases[i].count + 1) / 2);
        assert_true(spread.p95 == cases[i].p95 && spread.p99 == cases[i].p99);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warming_up_is_thorough_where_it_is_cheap),
        cmocka_unit_test(new_buffers_settle_in_the_caches_unless_that_dwarfs_the_cell_time),
        cmocka_unit_test(a_percentile_is_the_least_value_that_so_many_do_not_exceed),
        cmocka_unit_test(counts_stay_within_their_bounds),
        cmocka_unit_test(the_median_ignores_outliers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
