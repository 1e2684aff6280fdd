#include <math.h>

#include "common/memory.h"
#include "tests/unit/unit.h"
#include "tuner/stats/statistics.h"

TEST(a_wild_value_moves_no_estimate)
{
    double values[] = { 3, 1e9, 1, 4, 2 };

    assert_true(median_of(values, 5) == 3);
    assert_true(median_of(values, 4) == 2.5);
    assert_true(lower_quartile_of(values, 5) == 2);
    assert_true(fabs(spread_of(values, 5) - 1.4826) < 1e-9);
    assert_true(isnan(median_of(values, 0)));
}

/* From tables of the sign test. */
TEST(intervals_end_at_the_tabulated_ranks)
{
    static const struct {
        size_t count;
        double low;
    } rows[] = { { 5, -INFINITY }, { 6, 1 }, { 9, 2 }, { 20, 6 }, { 50, 18 } };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        double values[50];

        for (size_t k = 0; k < rows[i].count; k++)
            values[k] = (double)(rows[i].count - k);
        const struct interval interval = median_interval(values, rows[i].count, 0.05);
        assert_true(interval.low == rows[i].low);
        assert_true(interval.high == (double)rows[i].count + 1 - rows[i].low);
    }
}

TEST(student_tails_match_the_tables)
{
    static const struct {
        double t, tail;
        int degrees;
    } rows[] = { { 12.706, 0.025, 1 }, { 2.920, 0.05, 2 }, { 4.032, 0.005, 5 }, { -2.228, 0.975, 10 } };

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_true(fabs(student_tail(rows[i].t, rows[i].degrees) - rows[i].tail) < 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_wild_value_moves_no_estimate),
                                        cmocka_unit_test(intervals_end_at_the_tabulated_ranks),
                                        cmocka_unit_test(student_tails_match_the_tables) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
