#include "benchmarks/harness/sampling.c" /* NOLINT(bugprone-suspicious-include): it is in no library */
#include "tests/unit/unit.h"

static int warm_up_calls(bool is_first, double call_s, double cell_time_s)
{
    struct warm_up warm_up = { .is_first = is_first, .calls = 1, .call_s = call_s };

    for (int calls; (calls = warm_up_next_calls(&warm_up, cell_time_s)); warm_up.calls += calls)
        warm_up.spent_s += calls * call_s;
    return warm_up.calls;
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
    assert_int_equal(sample_count(3e-6, 1e-3), 333);
    assert_int_equal(sample_count(0, 1e-3), MOST_SAMPLES);
    assert_int_equal(sample_count(1e-3, 1e-3), 5);
    assert_int_equal(sample_count(0.1, 1e-3), 3);
    assert_int_equal(sample_count(10, 1e-3), 1);
    assert_int_equal(batch_size(3e-7, 1e-3), 33);
    assert_int_equal(batch_size(1e-4, 1e-3), 1);
    assert_int_equal(batch_size(0, 1e-3), 256);
}

TEST(the_median_ignores_outliers)
{
    assert_true(median_of((double[]){ 900, 1, 2 }, 3) == 2);
    assert_true(median_of((double[]){ 4, 900, 1, 2 }, 4) == 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warming_up_is_thorough_where_it_is_cheap),
        cmocka_unit_test(counts_stay_within_their_bounds),
        cmocka_unit_test(the_median_ignores_outliers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
