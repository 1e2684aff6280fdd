#include "tests/unit/unit.h"

#include "tuner/format/numbers.h"

#include <math.h>

TEST(digits_stop_at_the_noise)
{
    static const struct {
        struct interval value;
        const char *median, *interval;
    } rows[] = {
        { { 0.291, 0.3141, 0.337 }, "0.31", "0.29 to 0.34" },
        { { 0.3121, 0.3141, 0.3162 }, "0.314", "0.312 to 0.317" },
        { { 11010, 11432, 11950 }, "11400", "11000 to 12000" },
        { { 2, 31.4, 900 }, "31", "2 to 900" },
        { { 0.04, 31.4, 40 }, "31", "0.04 to 40" },
        { { 2.718281, 2.718282, 2.718283 }, "2.718", "2.718 to 2.719" },
        { { 1.083, 1.241, 1.352 }, "1.24", "1.08 to 1.36" },
        { { 0.3141, 0.3141, 0.3141 }, "0.314", "" },
        { { 0, 0.456, INFINITY }, "0.46", "" },
        { { NAN, NAN, NAN }, "", "" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_string_equal(number_format(rows[i].value).text, rows[i].median);
        assert_string_equal(interval_format(rows[i].value).text, rows[i].interval);
    }
}

TEST(a_small_gain_is_not_rounded_away)
{
    assert_string_equal(speedup_format(1.04).text, "1.04x");
    assert_string_equal(speedup_format(1.72).text, "1.7x");
    assert_string_equal(speedup_format(0.0345001).text, "0.035x");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(digits_stop_at_the_noise),
                                        cmocka_unit_test(a_small_gain_is_not_rounded_away) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
