/* Placing a threshold, on curves that are written out here. */
#include <math.h>

#include "tests/unit/unit.h"
#include "tuner/judge/crossing.h"

enum { SIZES = 6, FIRST_BYTES = 4096 };

static struct cells cells;

/* Speed-ups by doubling size, in each of two rounds. */
static struct pairs curve_make(const double first[SIZES], const double second[SIZES])
{
    struct pairs pairs = { .cells = &cells, .cell_count = SIZES };

    for (const double *const *round = (const double *const[]){ first, second, NULL }; *round; round++) {
        double *gains = pairs_add_round(&pairs);

        for (size_t size = 0; size < SIZES; size++) {
            cells_intern(&cells, &(struct cell){ "latency", "", (size_t)FIRST_BYTES << size, .unit = "us" });
            gains[size] = log((*round)[size]);
        }
    }
    return pairs;
}

TEST(a_threshold_moves_as_far_as_both_rounds_gain)
{
    static const struct {
        double all_long[SIZES], all_short[SIZES], all_short_again[SIZES];
        size_t threshold;
    } rows[] = {
        /* 4K to 128K. The protocols cross between 32K and 64K. */
        { { 0.3, 0.4, 1, 1, 1, 1 }, { 1, 1, 4, 2, 0.8, 0.5 }, { 1, 1, 4, 2, 0.8, 0.5 }, 49152 },
        /* A tie beyond the gain is no reason to go on. */
        { { 0.3, 0.4, 1, 1, 1, 1 }, { 1, 1, 4, 1.05, 1, 1.05 }, { 1, 1, 4, 1.05, 1, 1.05 }, 24576 },
        /* Nor is a gain in one round, or one beyond a loss. */
        { { 0.3, 0.4, 1, 1, 1, 1 }, { 1, 1, 4, 2, 2, 2 }, { 1, 1, 4, 2, 1, 1 }, 49152 },
        { { 0.3, 0.4, 1, 1, 1, 1 }, { 1, 1, 4, 0.7, 1.5, 1.5 }, { 1, 1, 4, 0.7, 1.5, 1.5 }, 24576 },
        /* The one in force, above 64K, is too high. */
        { { 0.3, 0.8, 1.5, 2, 2, 1 }, { 1, 1, 1, 1, 1, 0.5 }, { 1, 1, 1, 1, 1, 0.5 }, 12288 },
        { { 0.3, 0.4, 1, 1, 1, 1 }, { 1, 1, 0.7, 0.5, 0.5, 0.5 }, { 1, 1, 0.7, 0.5, 0.5, 0.5 }, 0 },
    };
    const bool all[SIZES] = { true, true, true, true, true, true };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct curves curves = { curve_make(rows[i].all_long, rows[i].all_long),
                                 curve_make(rows[i].all_short, rows[i].all_short_again), NO_SIZES };

        assert_int_equal(crossing_find(&curves, all), rows[i].threshold);
        assert_int_equal(crossing_find(&curves, (const bool[SIZES]){ false }), 0);
        pairs_clear(&curves.all_long);
        pairs_clear(&curves.all_short);
    }
    cells_clear(&cells);
}

TEST(a_threshold_stops_short_of_the_sizes_that_it_has_slowed)
{
    static const double gains[SIZES] = { 2, 2, 2, 2, 2, 2 }, ties[SIZES] = { 1, 1, 1, 1, 1, 1 };
    const bool all[SIZES] = { true, true, true, true, true, true };
    /* Confirmation also times 24K and 48K. */
    const struct size_range spared = { 24576, 49152 };
    struct pairs gaining = curve_make(gains, gains), tied = curve_make(ties, ties);

    assert_int_equal(crossing_find(&(struct curves){ tied, gaining, spared }, all), 12288);
    assert_int_equal(crossing_find(&(struct curves){ gaining, tied, spared }, all), 98304);
    assert_int_equal(crossing_find(&(struct curves){ gaining, gaining, ALL_SIZES }, all), 0);
    pairs_clear(&gaining);
    pairs_clear(&tied);
    cells_clear(&cells);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_threshold_moves_as_far_as_both_rounds_gain),
                                        cmocka_unit_test(
                                            a_threshold_stops_short_of_the_sizes_that_it_has_slowed) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
