/* Synthetic launches with the two modes of a shared virtual machine. */
#include "tests/unit/unit.h"

#include "common/random.h"
#include "tuner/tools/compare/comparison.h"

#include <math.h>
#include <stdlib.h>

enum { SIZES = 9, TRIALS = TRIALS_OF(200), TURNS = 32, SWEEP_LAUNCHES = 12, MOST_SWEEPS = 8 };

static const char *const benchmarks[] = { "latency", "bandwidth", "sendrecv", "bcast",
                                          "reduce",  "allreduce", "gather",   "alltoall" };

struct scene {
    enum basis basis;
    int count;            /* of rounds, or of sweeps a side */
    bool is_apart;        /* the launches of a round take no turns, so each meets a mode of its own */
    double stickiness;    /* the chance that a launch keeps the last one's mode; else a third are slow */
    const char *slowed;   /* a benchmark, or NULL for all */
    double factor;        /* on the new side; 0 for none */
    size_t only_bytes;    /* 0 for all sizes */
    double p2p_factor;    /* likewise, for the first three benchmarks */
    enum status new_lack; /* unless ok, the new side has gaps for alltoall */
    int lack_from;        /* this round on */
};

struct world {
    const struct scene *scene;
    struct random random;
    bool is_slow;
    double nodes; /* how much slower this allocation is, as a logarithm */
};

static double uniform(struct world *world)
{
    return ((double)(random_next(&world->random) >> 11) + 0.5) / 0x1p53;
}

static double normal(struct world *world)
{
    const double radius = sqrt(-2 * log(uniform(world)));

    return radius * cos(2 * M_PI * uniform(world));
}

static double planted(const struct scene *scene, size_t benchmark, size_t bytes)
{
    if (scene->factor > 0 && (!scene->slowed || same_text(scene->slowed, benchmarks[benchmark])) &&
        (!scene->only_bytes || bytes == scene->only_bytes))
        return scene->factor;
    return scene->p2p_factor > 0 && benchmark < 3 ? scene->p2p_factor : 1;
}

static void mode_draw(struct world *world)
{
    if (uniform(world) > world->scene->stickiness)
        world->is_slow = uniform(world) < 1.0 / 3;
}

static void launch_add(struct world *world, struct results *results, const char *mpi, enum stage stage,
                       int round)
{
    const struct scene *scene = world->scene;
    const bool is_new = same_text(mpi, "new");
    struct target *target = results_target(results, mpi, &(struct shape){ 1, 2, 1, 0, BUFFERS_HOST });
    const double launch_noise = 0.03 * normal(world);

    if (!target->surveys.count)
        ARRAY_APPEND(target->surveys)->library = xstrdup(mpi);
    if (scene->is_apart)
        mode_draw(world);
    struct launch *launch = ARRAY_APPEND(target->launches);
    *launch = (struct launch){ .allocation = results_intern(&results->allocations, "001"),
                               .stage = stage,
                               .round = round };
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        const double benchmark_noise = 0.03 * normal(world);

        for (int size = 0; size < SIZES; size++) {
            const size_t bytes = (size_t)8 << 2 * size;
            const uint32_t cell =
                cells_intern(&results->cells,
                             &(struct cell){ .benchmark = benchmarks[i], .parameters = "", .bytes = bytes });
            const double mode = world->is_slow ? log(3) * (SIZES - size) / SIZES : 0;
            const double spike = uniform(world) < 0.02 ? uniform(world) : 0;
            const double noise =
                world->nodes + mode + launch_noise + benchmark_noise + spike + 0.06 * normal(world);

            if (is_new && scene->new_lack && round >= scene->lack_from &&
                same_text(benchmarks[i], "alltoall"))
                *ARRAY_APPEND(launch->gaps) = (struct gap){ .cell = cell, .status = scene->new_lack };
            else
                *ARRAY_APPEND(launch->timings) =
                    (struct timing){ .cell = cell,
                                     .value = exp(noise) * (is_new ? planted(scene, i, bytes) : 1) };
        }
    }
}

/* With a `rival`, they take turns. */
static struct results *sweep_make(struct world *world, const char *mpi, const char *rival)
{
    struct results *results = results_create("/synthetic");

    world->nodes = (world->scene->basis == BASIS_ALLOCATIONS ? 0.02 : 0.3) * normal(world);
    for (int round = 0; round < (rival ? world->scene->count : SWEEP_LAUNCHES); round++) {
        const bool goes_second = rival && uniform(world) < 0.5;

        mode_draw(world);
        launch_add(world, results, goes_second ? rival : mpi, rival ? STAGE_LIBRARIES : STAGE_RACE, round);
        if (rival)
            launch_add(world, results, goes_second ? mpi : rival, STAGE_LIBRARIES, round);
    }
    return results;
}

struct tally {
    double gates[GATE_REGRESSION + 1];
    double found; /* the slowed benchmark, and no other */
};

static void trial_run(const struct scene *scene, uint64_t seed, struct tally *tally)
{
    struct world world = { .scene = scene, .random = { seed } };
    const bool has_turns = scene->basis == BASIS_INTERLEAVED || scene->basis == BASIS_REFERENCE;
    struct comparison_request request = { .threshold = 1.1,
                                          .reference = scene->basis == BASIS_REFERENCE ? "fixed" : NULL };
    struct results *sweeps[SIDE_COUNT * MOST_SWEEPS] = { 0 };
    struct comparison comparison;
    struct error err;
    size_t made = 0;

    for (int side = 0; side < SIDE_COUNT; side++)
        for (int i = 0; i < (has_turns ? 1 : scene->count); i++) {
            const char *mpi = side == SIDE_OLD ? "old" : "new";

            if (scene->basis != BASIS_INTERLEAVED)
                sweeps[made++] = sweep_make(&world, mpi, request.reference);
            else if (!made)
                sweeps[made++] = sweep_make(&world, "old", "new");
            *ARRAY_APPEND(request.sources[side]) = (struct source){ .results = sweeps[made - 1], .mpi = mpi };
        }
    assert_int_equal(comparison_make(&request, &comparison, &err), 0);
    const struct matchup *matchup = comparison.matchups.items;
    bool is_found = matchup->slower.count > 0;

    assert_int_equal(matchup->basis, scene->basis);
    ARRAY_FOREACH (const struct change, change, matchup->slower)
        is_found &= !scene->slowed || same_text(change->first->benchmark, scene->slowed);
    tally->gates[comparison.gate]++;
    tally->found += is_found;
    comparison_clear(&comparison);
    while (made)
        results_destroy(sweeps[--made]);
    free(request.sources[SIDE_OLD].items);
    free(request.sources[SIDE_NEW].items);
}

/* As shares of the trials. */
static struct tally trials_run(const char *title, struct scene scene)
{
    struct tally tally = { 0 };

    for (uint64_t seed = 1; seed <= TRIALS; seed++)
        trial_run(&scene, seed, &tally);
    for (size_t gate = 0; gate < COUNT_OF(tally.gates); gate++)
        tally.gates[gate] /= TRIALS;
    tally.found /= TRIALS;
    print_message(
        "%s (basis %d, count %d, stickiness %.2f): passed %.3f, could not tell %.3f, regression %.3f\n",
        title, scene.basis, scene.count, scene.stickiness, tally.gates[GATE_NO_REGRESSION],
        tally.gates[GATE_CANNOT_TELL], tally.gates[GATE_REGRESSION]);
    return tally;
}

/* The first four have enough data for a verdict. */
enum { AMPLE_DESIGNS = 4 };
static const struct scene designs[] = {
    { .basis = BASIS_INTERLEAVED, .count = TURNS },
    { .basis = BASIS_INTERLEAVED, .count = TURNS, .is_apart = true, .stickiness = 0.93 },
    { .basis = BASIS_REFERENCE, .count = TURNS },
    { .basis = BASIS_ALLOCATIONS, .count = 5 },
    { .basis = BASIS_INTERLEAVED, .count = 7 },
    { .basis = BASIS_INTERLEAVED, .count = TURNS, .is_apart = true },
    { .basis = BASIS_ALLOCATIONS, .count = 3 },
    { .basis = BASIS_ALLOCATIONS, .count = 3, .stickiness = 0.93 },
    { .basis = BASIS_NONE, .count = 1 },
};

TEST(an_unchanged_library_is_seldom_accused)
{
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        const struct tally tally = trials_run("unchanged", designs[i]);

        assert_rate(tally.gates[GATE_REGRESSION] <= 0.05);
        assert_rate(i >= AMPLE_DESIGNS || tally.gates[GATE_NO_REGRESSION] >= 0.9);
        assert_true(designs[i].basis != BASIS_NONE || tally.gates[GATE_CANNOT_TELL] == 1);
    }
}

TEST(a_collective_that_is_30_percent_slower_is_found_and_never_passes)
{
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        struct scene scene = designs[i];

        scene.slowed = "allreduce";
        scene.factor = 1.3;
        const struct tally tally = trials_run("allreduce 1.3x", scene);
        assert_rate(tally.gates[GATE_NO_REGRESSION] <= 0.02);
        assert_rate(i >= AMPLE_DESIGNS || tally.found >= 0.9);
    }
}

TEST(a_change_of_every_benchmark_or_of_one_cell_is_found)
{
    struct scene scene = { .basis = BASIS_INTERLEAVED, .count = TURNS, .factor = 1.8 };

    assert_rate(trials_run("all as slow as the slow mode", scene).found >= 0.95);
    scene.factor = 1.3;
    assert_rate(trials_run("all 1.3x", scene).gates[GATE_NO_REGRESSION] <= 0.02);
    scene.slowed = "bcast";
    scene.factor = 2;
    scene.only_bytes = 512;
    assert_rate(trials_run("one cell 2x", scene).found >= 0.9);
    scene.factor = 0;
    scene.p2p_factor = 0.5;
    assert_rate(trials_run("faster point-to-point", scene).gates[GATE_REGRESSION] <= 0.05);
}

TEST(a_benchmark_that_is_lost_never_passes)
{
    struct scene scene = { .basis = BASIS_INTERLEAVED, .count = 10, .new_lack = STATUS_SKIPPED };

    assert_rate(trials_run("skipped", scene).gates[GATE_NO_REGRESSION] == 0);
    scene.new_lack = STATUS_WRONG;
    assert_rate(trials_run("wrong", scene).gates[GATE_REGRESSION] == 1);
    scene.lack_from = 9;
    assert_rate(trials_run("wrong once", scene).gates[GATE_REGRESSION] == 1);
    scene.new_lack = STATUS_TIMEOUT;
    assert_rate(trials_run("hung once", scene).gates[GATE_NO_REGRESSION] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_library_is_seldom_accused),
        cmocka_unit_test(a_collective_that_is_30_percent_slower_is_found_and_never_passes),
        cmocka_unit_test(a_change_of_every_benchmark_or_of_one_cell_is_found),
        cmocka_unit_test(a_benchmark_that_is_lost_never_passes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
