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
        { { 1.083, 1.241, 1.352 }, "1.2", "1.0 to 1.4" },
        { { 0.3141, 0.3141, 0.3141 }, "0.314", "" },
        { { 0, 0.456, INFINITY }, "0.46", "" },
        { { NAN, NAN, NAN }, "", "" },
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_string_equal(number_format(rows[i].value).text, rows[i].median);
        assert_string_equal(interval_format(rows[i].value).text, rows[i].interval);
    }
}

TEST(a_speedup_has_two_decimals_whatever_its_noise)
{
    assert_string_equal(speedup_format(1.04).text, "1.04x");
    assert_string_equal(speedup_format(12.345678).text, "12.35x");
    assert_string_equal(speedup_format(0.00123).text, "0.001x");
    assert_string_equal(speedup_format(NAN).text, "");
    assert_string_equal(factor_range_format((struct interval){ 1.309, 1.35, 1.401 }).text, "1.31 to 1.40");
    assert_string_equal(factor_range_format((struct interval){ 0, 1.35, INFINITY }).text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(digits_stop_at_the_noise),
                                        cmocka_unit_test(a_speedup_has_two_decimals_whatever_its_noise) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
