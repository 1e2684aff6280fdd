#include "tests/unit/unit.h"
#include "tuner/analysis/profile_demand.h"
#include "tuner/judge/pairs.h"
#include "tuner/judge/rules.h"

#include <math.h>

#define ITEMS(array)                                                                                         \
    {                                                                                                        \
        array, COUNT_OF(array)                                                                               \
    }

TEST(cells_share_what_communication_costs)
{
    struct profile_bin
        sends[] = { { .max_bytes = 4096, .count = 10, .bytes = 30000, .seconds = 1 } },
        waits[] = { { .max_bytes = 4096, .count = 10, .seconds = 3 } },
        sums[] = { { .max_bytes = 8, .ranks = 4, .count = 4, .bytes = 16, .seconds = 7, .waiting_s = 5 },
                   { .max_bytes = 1024, .ranks = 4, .count = 1, .bytes = 1024, .seconds = 0.01 },
                   { .max_bytes = 8, .ranks = 2, .count = 4, .bytes = 32, .seconds = 1.99 } };
    struct profile_call calls[] = {
        { .name = "MPI_Isend", .kind = CALL_SEND, .seconds = 1, .bins = ITEMS(sends) },
        { .name = "MPI_Waitall", .kind = CALL_WAIT, .seconds = 5, .bins = ITEMS(waits) },
        { .name = "MPI_Allreduce",
          .kind = CALL_COLLECTIVE,
          .seconds = 9,
          .waiting_s = 5,
          .bins = ITEMS(sums) },
    };
    struct profile_pair pairs[] = { { 2, 0, 0, 1e6 }, { 0, 1, 0, 1 }, { 0, 2, 0, 1e6 }, { 1, 1, 0, 1e9 } };
    const struct profile profile = {
        .calls = ITEMS(calls), .pairs = ITEMS(pairs), .ranks = 4, .efficiency.communication = 0.5
    };
    struct demand demand = profile_demand(&profile);

    assert_int_equal(demand.cells.count, 2);
    assert_float_equal(demand_weight(&demand, "replay", 3000), 0.3, 1e-6);
    assert_float_equal(demand_weight(&demand, "allreduce", 8), 0.1, 1e-6);
    assert_float_equal(demand.unmodelled, 0.0995, 1e-6);
    assert_string_equal(demand.pattern, "0 2 1\n2 0 1\n");
    demand_clear(&demand);
}

TEST(the_prediction_follows_amdahl)
{
    struct cell cells[] = { { .weight = 0.3 }, { .weight = 0.1 } };
    double gains[] = { log(3), log(0.5) };
    const struct pairs pairs = { &(struct cells){ .items = cells, .count = 2 }, 2, 1, .gains = gains };

    /* 0.3 and 0.1 of the run become 0.1 and 0.2. */
    assert_float_equal(exp(judge_gain(&pairs, NULL).gain.median), 0.4 / 0.3, 1e-6);
    assert_float_equal(exp(run_gain(pairs_weight(&pairs, NULL), judge_gain(&pairs, NULL).gain.median)),
                       1 / 0.9, 1e-6);
}

TEST(rules_cover_the_sizes_that_their_cells_stand_for)
{
    struct setting rules[] = { { KNOB_ALGORITHM, "allreduce", "a", { 24, 24 } },
                               { KNOB_ALGORITHM, "allreduce", "b", { 25, 3000 } },
                               { KNOB_ALGORITHM, "bcast", "a", { 1024, 1024 } } };
    const struct size_range expected[] = { { 17, 32 }, { 33, 4096 }, { 513, 1024 } };

    rules_widen(&(struct candidate)ITEMS(rules));
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        assert_memory_equal(&rules[i].sizes, &expected[i], sizeof expected[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_share_what_communication_costs),
        cmocka_unit_test(the_prediction_follows_amdahl),
        cmocka_unit_test(rules_cover_the_sizes_that_their_cells_stand_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
