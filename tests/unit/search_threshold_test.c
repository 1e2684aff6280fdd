/* Searching a threshold whose effect depends on the buffers beside it, and on the machine's state. The
 * timings are synthetic. */
#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"

#define THRESHOLD "UCX_RNDV_THRESH"
#define SEGMENTS "UCX_MM_SEG_SIZE=32832"

enum { KIB = 1024, TRIALS = TRIALS_OF(10) };

static bool advises_both(const struct synthetic *sweep)
{
    return same_text(sweep->advised, SEGMENTS " " THRESHOLD "=196608");
}

static void assert_advises_both(const struct plant *plants, size_t count)
{
    struct scenario scenario = { .settings = SEGMENTS, .threshold = THRESHOLD, .full_plan = true };

    memcpy(scenario.plants, plants, count * sizeof *plants);
    assert_rate(synthetic_rate("larger segments, and a threshold of 192 KiB", &scenario, AMPLE_BUDGET_S,
                               TRIALS, advises_both) >= 0.9);
}

/* Beside the threshold the segments seem to add too little, but without them it does harm. */
TEST(a_threshold_is_placed_for_the_buffers_that_are_advised_with_it)
{
    const struct plant plants[] = {
        { .setting = SEGMENTS, .sizes = { 8 * KIB, 32 * KIB }, .speedup = 2 },
        { .setting = THRESHOLD, .without = SEGMENTS, .sizes = { 8 * KIB, 32 * KIB }, .speedup = 2 },
        { .setting = THRESHOLD, .with = SEGMENTS, .sizes = { 64 * KIB, 128 * KIB }, .speedup = 2 },
        { .setting = THRESHOLD,
          .without = SEGMENTS,
          .sizes = { 64 * KIB, 128 * KIB },
          .speedup = 0.7,
          .only_in_search = true },
        { .setting = THRESHOLD,
          .without = SEGMENTS,
          .sizes = { 64 * KIB, 128 * KIB },
          .speedup = 2,
          .only_in_confirmation = true },
    };

    assert_advises_both(plants, COUNT_OF(plants));
}

TEST(a_threshold_that_does_harm_in_confirmation_gives_way_to_a_lower_one)
{
    const struct plant plants[] = {
        { .setting = SEGMENTS, .sizes = { 8 * KIB, 32 * KIB }, .speedup = 2 },
        { .setting = THRESHOLD, .sizes = { 32 * KIB, 384 * KIB }, .speedup = 2 },
        { .setting = THRESHOLD, .sizes = { 512 * KIB, 1024 * KIB }, .speedup = 1.6, .only_in_search = true },
        { .setting = THRESHOLD,
          .benchmark = "sendrecv",
          .sizes = { 512 * KIB, 1024 * KIB },
          .speedup = 0.6,
          .only_in_confirmation = true },
    };

    assert_advises_both(plants, COUNT_OF(plants));
}

/* The curve gained where the value that it gave now loses. */
TEST(so_does_one_that_does_harm_in_the_race)
{
    const struct plant plants[] = {
        { .setting = SEGMENTS, .sizes = { 8 * KIB, 32 * KIB }, .speedup = 2 },
        { .setting = THRESHOLD, .sizes = { 32 * KIB, 1024 * KIB }, .speedup = 2 },
        { .setting = THRESHOLD "=1572864",
          .benchmark = "sendrecv",
          .sizes = { 512 * KIB, 1024 * KIB },
          .speedup = 0.3 },
    };

    assert_advises_both(plants, COUNT_OF(plants));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_is_placed_for_the_buffers_that_are_advised_with_it),
        cmocka_unit_test(a_threshold_that_does_harm_in_confirmation_gives_way_to_a_lower_one),
        cmocka_unit_test(so_does_one_that_does_harm_in_the_race),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
