/* Sweeps of 1,792 ranks, over synthetic timings. */
#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"

#include <math.h>

#define DEFAULT_BUDGET_S 1800.0
#define WANTED_S 900.0

/* As many as a default plan has with Open MPI and UCX on nodes of two sockets. */
static const char cluster_settings[] =
    "distribution=block:block distribution=block:cyclic distribution=cyclic:block distribution=cyclic:cyclic "
    "bind=core bind=none bind=socket bind=nearest han=1 hcoll=0 UCX_TLS=posix UCX_TLS=posix,cma UCX_TLS=sysv "
    "UCX_TLS=sysv,cma UCX_TLS=dc_x UCX_TLS=ud_x UCX_TLS=ud_v SEG=32832 FIFO=512 SCHEME=get SCHEME=put "
    "RNDV=48k ZCOPY=16k MALLOC=32m HUGE=1";

static const struct scenario idle = {
    .settings = cluster_settings, .algorithms = usual_algorithms, .full_plan = true, .nodes = 16
};

static struct scenario gainful(void)
{
    struct scenario scenario = idle;

    scenario.plants[0] = (struct plant){ "bind=core", .speedup = 1.15 };
    scenario.plants[1] = (struct plant){ "SEG=32832", .sizes = { 8192, 65536 }, .speedup = 1.5 };
    scenario.plants[2] = (struct plant){ "allreduce=a", .sizes = { 32768, 1 << 20 }, .speedup = 2 };
    scenario.plants[3] = (struct plant){ "alltoall=b", .sizes = { 0, 256 }, .speedup = 1.6 };
    scenario.plants[4] = (struct plant){ "allgather=c", .speedup = 0.1 };
    scenario.plants[5] = (struct plant){ "UCX_TLS=ud_v", .speedup = 0.5 };
    return scenario;
}

static bool is_in_time(const struct synthetic *synthetic)
{
    return synthetic->target->ending == ENDING_COMPLETE && target_seconds(synthetic->target) <= WANTED_S;
}

static bool keeps_defaults_in_time(const struct synthetic *synthetic)
{
    return is_in_time(synthetic) && same_text(synthetic->advised, "default");
}

static bool finds_all_in_time(const struct synthetic *synthetic)
{
    return is_in_time(synthetic) && strstr(synthetic->advised, "bind=core") &&
           strstr(synthetic->advised, "SEG=32832") && strstr(synthetic->advised, "allreduce=a") &&
           strstr(synthetic->advised, "alltoall=b");
}

TEST(a_default_plan_reaches_its_verdict_in_a_quarter_of_an_hour)
{
    const struct scenario scenario = gainful();

    assert_rate(synthetic_rate("the defaults are kept within 15 min", &idle, DEFAULT_BUDGET_S, TRIALS_OF(10),
                               keeps_defaults_in_time) >= 0.8);
    assert_rate(synthetic_rate("four gains are found within 15 min", &scenario, DEFAULT_BUDGET_S,
                               TRIALS_OF(10), finds_all_in_time) >= 0.8);
}

/* The number of sizes at which a launch timed this with reused buffers. Sets the largest. */
static size_t sizes_timed(const struct results *results, const struct launch *launch, const char *benchmark,
                          const char *algorithm, size_t *largest)
{
    size_t count = 0;

    ARRAY_FOREACH (const struct timing, timing, launch->timings) {
        const struct cell *cell = &results->cells.items[timing->cell];

        if (same_text(cell->benchmark, benchmark) && !*cell->parameters &&
            same_text(results->algorithms.items[timing->algorithm], algorithm)) {
            count++;
            *largest = cell->bytes;
        }
    }
    return count;
}

static const struct launch *launch_of(const struct launches *launches, enum stage stage, int earlier)
{
    ARRAY_FOREACH (const struct launch, launch, *launches)
        if (launch->stage == stage && !earlier--)
            return launch;
    fail_msg("no such launch");
}

TEST(screening_takes_few_sizes_and_confirmation_all_below_the_ceiling)
{
    static const struct {
        enum stage stage;
        int earlier;
        const char *benchmark, *algorithm;
        size_t sizes, largest;
    } rows[] = {
        { STAGE_RACE, 0, "bcast", "", 7, 1 << 20 },
        { STAGE_RACE, 0, "alltoall", "", 4, 2048 }, /* by the ranks */
        { STAGE_RACE, 1, "alltoall", "", 3, 256 },  /* and then by the time of a call */
        { STAGE_ALGORITHMS, 0, "allgather", "c", 3, 256 },
        { STAGE_ALGORITHMS, 1, "allgather", "c", 0, 0 }, /* ten times as slow */
        { STAGE_ALGORITHMS, 1, "allgather", "a", 8, 1024 },
        { STAGE_CONFIRM, 0, "bcast", "", 18, 1 << 20 },
        { STAGE_CONFIRM, 0, "gather", "", 13, 32768 },
        { STAGE_PROBE, 0, "alltoall", "", 2, 16384 },
        { STAGE_PROBE, 0, "bcast", "", 2, 16 << 20 },
    };
    const struct scenario scenario = gainful();
    struct synthetic *synthetic = synthetic_create(&scenario, 1);
    const struct target *target = synthetic->target;

    assert_int_equal(synthetic_sweep(synthetic, DEFAULT_BUDGET_S), 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct launch *launch =
            launch_of(stage_vets(rows[i].stage) ? &target->vettings : &target->launches, rows[i].stage,
                      rows[i].earlier);
        size_t largest = 0;

        assert_int_equal(
            sizes_timed(synthetic->results, launch, rows[i].benchmark, rows[i].algorithm, &largest),
            rows[i].sizes);
        assert_int_equal(largest, rows[i].largest);
    }
    assert_contains(target->verdict->notes.items[0], "allgather at 1 KiB, alltoall at 1 KiB");
    synthetic_destroy(synthetic);
}

static bool was_foreseen(const struct synthetic *synthetic)
{
    const double ratio = synthetic->target->launches.items[1].expected_s / target_seconds(synthetic->target);

    return fabs(log(ratio)) < log(1.5);
}

TEST(the_first_launch_tells_how_long_a_search_with_gains_takes)
{
    const struct scenario scenario = gainful();

    assert_rate(synthetic_rate("the estimate is within 1.5x", &scenario, DEFAULT_BUDGET_S, TRIALS_OF(5),
                               was_foreseen) >= 0.8);
}

static double dry_run_seconds(const struct scenario *scenario, double budget_s, size_t launches)
{
    struct synthetic *synthetic = synthetic_create(scenario, 1);
    const double expected_s = synthetic_dry_run(synthetic, budget_s);

    assert_int_equal(synthetic->target->launches.count, launches);
    synthetic_destroy(synthetic);
    return expected_s;
}

TEST(a_dry_run_times_the_algorithms_unless_the_search_is_short)
{
    const struct scenario small = { .settings = usual_settings, .algorithms = usual_algorithms };
    struct scenario slow = gainful();

    slow.plants[6] = (struct plant){ "allreduce=d", .speedup = 1e-3 };
    const double usual_s = dry_run_seconds(&idle, 4 * DEFAULT_BUDGET_S, 3),
                 slow_s = dry_run_seconds(&slow, 4 * DEFAULT_BUDGET_S, 3);

    assert_true(slow_s > usual_s + 100);
    dry_run_seconds(&small, DEFAULT_BUDGET_S, 1);
}

TEST(a_launch_that_would_outlast_the_budget_is_stopped_and_nothing_is_blamed)
{
    struct scenario scenario = idle;

    scenario.plants[0] = (struct plant){ "bind=none", .speedup = 1e-4 };
    struct synthetic *synthetic = synthetic_create(&scenario, 1);

    assert_int_equal(synthetic_sweep(synthetic, DEFAULT_BUDGET_S), 0);
    assert_int_equal(synthetic->target->ending, ENDING_OUT_OF_BUDGET);
    assert_contains(synthetic->target->ending_note, "for the launches that it cut short");
    ARRAY_FOREACH (const struct launch, launch, synthetic->target->launches)
        assert_int_equal(launch->status, STATUS_OK);
    synthetic_destroy(synthetic);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_default_plan_reaches_its_verdict_in_a_quarter_of_an_hour),
        cmocka_unit_test(screening_takes_few_sizes_and_confirmation_all_below_the_ceiling),
        cmocka_unit_test(the_first_launch_tells_how_long_a_search_with_gains_takes),
        cmocka_unit_test(a_dry_run_times_the_algorithms_unless_the_search_is_short),
        cmocka_unit_test(a_launch_that_would_outlast_the_budget_is_stopped_and_nothing_is_blamed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
