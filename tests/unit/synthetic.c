#include "tests/unit/synthetic.h"

#include "common/roster.h"
#include "tests/unit/unit.h"
#include "tuner/search/schedule.h"
#include "tuner/search/workload.h"

#include <math.h>
#include <stdlib.h>

/* A quarter of the time the machine is slow, and its mode changes in 3% of consecutive groups. */
#define SLOW_SHARE 0.25
#define MODE_CHANGES 0.03
#define LAUNCH_NOISE 0.03
#define LOCKSTEP_NOISE 0.01
#define OUTLIER_CHANCE 0.01
#define START_S 0.1
#define RACE_LAUNCH_S 0.4
#define HANG_S 8.0
#define CLUSTER_START_S 10.0
#define CLUSTER_CONFORMANCE_S 30.0

enum { CLUSTER_NODE_RANKS = 112 };

const char usual_settings[] = "bind=core bind=none UCX_TLS=posix,tcp UCX_TLS=sysv,tcp UCX_TLS=cma,posix,tcp "
                              "UCX_RNDV_THRESH=12k UCX_RNDV_THRESH=48k UCX_RNDV_THRESH=96k "
                              "UCX_RNDV_THRESH=384k UCX_RNDV_THRESH=inf";
#define FOUR_OF(collective) collective "=a " collective "=b " collective "=c " collective "=d "
const char usual_algorithms[] = FOUR_OF("barrier") FOUR_OF("bcast") FOUR_OF("reduce") FOUR_OF("allreduce")
    FOUR_OF("gather") FOUR_OF("scatter") FOUR_OF("allgather") FOUR_OF("alltoall") FOUR_OF("reduce_scatter");

static double uniform(struct synthetic *synthetic)
{
    return ((double)(random_next(&synthetic->random) >> 11) + 0.5) * 0x1p-53;
}

/* A log-normal factor, by the Box-Muller transform. */
static double noise(struct synthetic *synthetic, double deviation)
{
    const double radius = sqrt(-2 * log(uniform(synthetic)));

    return exp(deviation * radius * cos(2 * M_PI * uniform(synthetic)));
}

static bool is_labelled(const char *label, const char *name, const char *value)
{
    const size_t length = strlen(name);

    return label && !strncmp(label, name, length) && label[length] == '=' &&
           !strcmp(label + length + 1, value);
}

static const struct setting *labelled_setting(const struct candidate *candidate, const char *label)
{
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (is_labelled(label, setting->name, setting->value) || same_text(label, setting->name))
            return setting;
    return NULL;
}

static bool plant_is_live(const struct plant *plant, const struct trial *trial)
{
    return plant->setting && !plant->only_in_conformance && !(plant->chance > 0) &&
           (!plant->with || labelled_setting(trial->candidate, plant->with)) &&
           !labelled_setting(trial->candidate, plant->without) &&
           !(stage_confirms(trial->stage) ? plant->only_in_search : plant->only_in_confirmation);
}

/* The speed-up of a cell, with `algorithm` switched on within the launch. Sets `status` if it has none. */
static double cell_speedup(const struct synthetic *synthetic, const struct trial *trial,
                           const struct cell *cell, const char *algorithm, enum status *status)
{
    double speedup = 1;

    for (const struct plant *plant = synthetic->scenario->plants;
         plant < synthetic->scenario->plants + MOST_PLANTS && plant->setting; plant++) {
        const struct setting *held = labelled_setting(trial->candidate, plant->setting);
        const bool switched = is_labelled(plant->setting, cell->benchmark, algorithm);
        const bool applies =
            held && (held->knob != KNOB_ALGORITHM || plant->benchmark ||
                     (!strcmp(held->name, cell->benchmark) && size_range_holds(held->sizes, cell->bytes)));

        if (held && same_text(plant->setting, held->name) && (double)cell->bytes >= strtod(held->value, NULL))
            continue;
        if (!(switched || applies) || !plant_is_live(plant, trial) ||
            (plant->benchmark && strcmp(plant->benchmark, cell->benchmark) != 0) ||
            (plant->sizes.max_bytes && !size_range_holds(plant->sizes, cell->bytes)))
            continue;
        speedup *= plant->speedup > 0 ? plant->speedup : 1;
        *status = plant->status > *status ? plant->status : *status;
    }
    return speedup;
}

/* On nodes of 112 ranks that share a link of 6 GB/s, as in the simulated fat tree. Alltoall sends every block
 * over it, and the others each byte twice or once. */
static double call_us(const struct synthetic *synthetic, const struct cell *cell)
{
    const double ranks = shape_ranks(&synthetic->target->shape), bytes = (double)cell->bytes;
    const char *name = cell->benchmark;

    if (!synthetic->scenario->nodes)
        return 0.3 + bytes / 5000;
    return 20 + bytes / 6000 *
                    (same_text(name, "alltoall") || same_text(name, "allgather")  ? ranks * CLUSTER_NODE_RANKS
                     : same_text(name, "gather") || same_text(name, "scatter")    ? ranks
                     : same_text(name, "latency") || same_text(name, "bandwidth") ? 1
                     : same_text(name, "bcast") || same_text(name, "reduce")      ? 16
                                                                                  : CLUSTER_NODE_RANKS);
}

/* A cell takes its time, or else six calls. */
static double cluster_launch_seconds(struct trial *trial, size_t group)
{
    struct launch *launch = &trial->launch;

    launch->work_s = trial->workload->is_conformance ? CLUSTER_CONFORMANCE_S : 0;
    ARRAY_FOREACH (const struct timing, timing, launch->timings)
        launch->work_s += fmax(trial->workload->cell_time_s, 6e-6 * timing->value);
    return CLUSTER_START_S / (double)group + launch->work_s;
}

/* Returns false if the launch ends here. */
static bool cell_measure(struct synthetic *synthetic, const struct trial *trial, const struct cell *cell,
                         double launch_factor, struct launch *launch)
{
    const struct strlist *switched = &trial->workload->algorithms;
    const uint32_t index = cells_intern(&synthetic->results->cells, cell);
    const size_t prefix = strlen(cell->benchmark);
    /* The slow mode costs 3x at 8 B and nothing at 1 MiB, which is 1.7x over all sizes. */
    const double mode = synthetic->slow ? pow(3, 1 - log2(fmax(1, (double)cell->bytes / 8)) / 17) : 1;
    const double time_us = call_us(synthetic, cell) * mode * launch_factor *
                           noise(synthetic, 0.05 + 0.01 * (index % 6)) *
                           (uniform(synthetic) < OUTLIER_CHANCE ? 3 : 1);

    for (size_t i = 0; i <= switched->count; i++) {
        if (i &&
            (!starts_with(switched->items[i - 1], cell->benchmark) || switched->items[i - 1][prefix] != ':'))
            continue;
        const char *name = i ? switched->items[i - 1] + prefix + 1 : "";
        const uint32_t algorithm = results_intern(&synthetic->results->algorithms, name);
        enum status status = STATUS_OK;
        const double speedup = cell_speedup(synthetic, trial, cell, name, &status);

        if (status == STATUS_OK)
            *ARRAY_APPEND(launch->timings) =
                (struct timing){ index, algorithm,
                                 time_us / speedup *
                                     (switched->count ? noise(synthetic, 0.01 + 0.01 * (index % 3)) : 1) };
        else if (i)
            *ARRAY_APPEND(launch->gaps) = (struct gap){ index, algorithm, status, xstrdup("planted") };
        else
            launch_worsen(launch, status, "planted");
        if (status == STATUS_TIMEOUT)
            launch->seconds += HANG_S;
        if (status == STATUS_TIMEOUT || status == STATUS_FAILED)
            return false;
    }
    return true;
}

static void cells_measure(struct synthetic *synthetic, const struct trial *trial, struct launch *launch)
{
    const struct workload *workload = trial->workload;
    const double launch_factor =
        noise(synthetic, synthetic->scenario->is_apart ? LAUNCH_NOISE : LOCKSTEP_NOISE);
    const size_t plain = workload->sizes.count;

    for (size_t i = 0; i < workload->benchmarks.count; i++) {
        const bool sized = strcmp(workload->benchmarks.items[i], "barrier") != 0;

        for (size_t at = 0; at < (sized ? plain + workload->rewritten_sizes.count : 1); at++) {
            struct cell cell = { .benchmark = workload->benchmarks.items[i],
                                 .parameters = at < plain ? "" : "buffers=rewritten" };

            if (sized)
                cell.bytes =
                    at < plain ? workload->sizes.items[at] : workload->rewritten_sizes.items[at - plain];
            if (workload_holds(workload, cell.benchmark, cell.bytes) &&
                !cell_measure(synthetic, trial, &cell, launch_factor, launch))
                return;
        }
    }
}

static void trial_run(struct synthetic *synthetic, struct trial *trial, size_t group)
{
    const double race_timings =
        1.5 * (double)(synthetic->plan.benchmarks.count * synthetic->plan.sizes.count);
    struct launch *launch = &trial->launch;

    cells_measure(synthetic, trial, launch);
    for (const struct plant *plant = synthetic->scenario->plants;
         plant < synthetic->scenario->plants + MOST_PLANTS && plant->setting; plant++)
        if (labelled_setting(trial->candidate, plant->setting) &&
            (plant->chance > 0 ? uniform(synthetic) < plant->chance
                               : plant->only_in_conformance && trial->workload->is_conformance))
            launch_worsen(launch, plant->status, "planted");
    launch->group = (int)group;
    launch->seconds +=
        (synthetic->scenario->nodes
             ? cluster_launch_seconds(trial, group)
             : (START_S + (RACE_LAUNCH_S - START_S) * (double)launch->timings.count / race_timings) *
                   (synthetic->slow ? 1.25 : 1)) *
        noise(synthetic, 0.05);
    ARRAY_FOREACH (const struct setting, setting, *trial->candidate) {
        struct check *check = ARRAY_APPEND(launch->checks);

        setting_copy(setting, &check->setting);
        check->evidence = xstrdup("synthetic");
    }
}

static int group_run(struct trial *trials, size_t *count, struct error *err)
{
    struct synthetic *synthetic = (struct synthetic *)trials->runner;
    double seconds = 0;

    *count = *count < synthetic->runner.seats ? *count : synthetic->runner.seats;
    if (!synthetic->groups_to_go--)
        return fail(err, "interrupted");
    if (uniform(synthetic) < MODE_CHANGES / 2 / (synthetic->slow ? SLOW_SHARE : 1 - SLOW_SHARE))
        synthetic->slow = !synthetic->slow;
    for (size_t i = 0; i < *count; i++)
        trial_run(synthetic, &trials[i], *count);
    for (size_t i = 0; i < *count; i++)
        seconds += trials[i].launch.seconds;
    trials->is_overdue = trials->most_s > 0 && seconds > trials->most_s;
    return trials->is_overdue ? fail(err, "overdue") : 0;
}

static int recipe_make(struct runner *runner, const struct candidate *candidate, struct recipe *recipe,
                       struct error *err)
{
    const struct scenario *scenario = ((struct synthetic *)runner)->scenario;

    if (labelled_setting(candidate, scenario->forces_allreduce) &&
        candidate_find(candidate, KNOB_ALGORITHM, "allreduce"))
        return fail_input(err, "%s overrides any selection file", scenario->forces_allreduce);
    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        const struct size_range sizes = setting->sizes;

        if (scenario->largest_bound_bytes &&
            (sizes.max_bytes == NO_UPPER_SIZE ? sizes.min_bytes : sizes.max_bytes) >
                scenario->largest_bound_bytes)
            return fail_input(err, "a selection file cannot name that size");
    }
    strlist_add(&recipe->launch, "synthetic");
    return 0;
}

static void space_fill(struct space *space, const struct scenario *scenario)
{
    struct strlist labels = { 0 };

    strlist_split(&labels, scenario->settings ? scenario->settings : "", " ");
    const size_t settings = labels.count;
    strlist_split(&labels, scenario->algorithms ? scenario->algorithms : "", " ");
    for (size_t i = 0; i < labels.count; i++) {
        const size_t length = strcspn(labels.items[i], "=");
        char *name = xstrndup(labels.items[i], length), *value = xstrdup(labels.items[i] + length + 1);

        if (i < settings)
            *ARRAY_APPEND(space->settings) =
                (struct setting){ .knob = same_text(name, "bind")           ? KNOB_BIND
                                          : same_text(name, "distribution") ? KNOB_DISTRIBUTION
                                                                            : KNOB_VARIABLE,
                                  .name = name,
                                  .value = value };
        else
            *ARRAY_APPEND(space->algorithms) =
                (struct algorithm_choice){ name,
                                           value,
                                           strcmp(name, "barrier") != 0,
                                           scenario->largest_bound_bytes ? scenario->largest_bound_bytes
                                                                         : NO_UPPER_SIZE,
                                           scenario->allows_no_gaps,
                                           same_text(value, "late") ? scenario->least_bytes : 0 };
    }
    if (scenario->threshold)
        ARRAY_APPEND(space->thresholds)->row = tunable_find(scenario->threshold);
    strlist_clear(&labels);
}

struct synthetic *synthetic_create(const struct scenario *scenario, uint64_t seed)
{
    struct synthetic *synthetic = xcalloc(1, sizeof *synthetic);
    struct error err;

    *synthetic =
        (struct synthetic){ .runner = { recipe_make, group_run, scenario->is_apart ? 1 : MOST_SEATS, NULL },
                            .scenario = scenario,
                            .random = { seed },
                            .groups_to_go = -1,
                            .results = results_create(NULL) };
    synthetic->slow = uniform(synthetic) < SLOW_SHARE;
    strlist_split(&synthetic->plan.benchmarks,
                  scenario->full_plan
                      ? "latency bandwidth sendrecv ring barrier bcast reduce allreduce gather "
                        "scatter allgather alltoall reduce_scatter"
                      : "latency bcast allreduce",
                  " ");
    assert_int_equal(
        sizes_parse(scenario->full_plan ? "8:1M" : "8,128,1K,8K,64K,1M", &synthetic->plan.sizes, &err), 0);
    space_fill(&synthetic->space, scenario);
    synthetic->target = results_target(
        synthetic->results, "synthetic",
        scenario->nodes ? &(struct shape){ scenario->nodes, CLUSTER_NODE_RANKS, 1, 0, BUFFERS_HOST }
                        : &(struct shape){ 1, 2, 1, 0, BUFFERS_HOST });
    ARRAY_APPEND(synthetic->target->surveys)->seconds = scenario->nodes ? CLUSTER_START_S : START_S;
    return synthetic;
}

void synthetic_destroy(struct synthetic *synthetic)
{
    advice_clear(&synthetic->advice);
    results_destroy(synthetic->results);
    space_clear(&synthetic->space);
    strlist_clear(&synthetic->plan.benchmarks);
    sizes_clear(&synthetic->plan.sizes);
    free(synthetic->advised);
    free(synthetic);
}

/* In a new allocation. The caller destroys its journal. */
static struct search search_begin(struct synthetic *synthetic, double budget_s)
{
    char *origin = xformat("synthetic-%d", ++synthetic->allocations);
    const struct search search = { .plan = &synthetic->plan,
                                   .space = &synthetic->space,
                                   .runner = &synthetic->runner,
                                   .results = synthetic->results,
                                   .target = synthetic->target,
                                   .journal = journal_create(synthetic->results, origin),
                                   .progress = &synthetic->progress,
                                   .random = { random_next(&synthetic->random) },
                                   .budget_s = budget_s,
                                   .rivals = synthetic->rivals };

    free(origin);
    return search;
}

double synthetic_dry_run(struct synthetic *synthetic, double budget_s)
{
    struct search search = search_begin(synthetic, budget_s);
    struct error err;

    assert_int_equal(search_rehearse(&search, &err), 0);
    const double expected_s = schedule_total_seconds(&search);

    journal_destroy(search.journal);
    return expected_s;
}

int synthetic_sweep(struct synthetic *synthetic, double budget_s)
{
    struct search search = search_begin(synthetic, budget_s);
    struct candidate advised = { 0 };
    struct error err;
    const int rc = search_run(&search, &err);

    advice_clear(&synthetic->advice);
    synthetic->advice = advice_derive(synthetic->results, synthetic->target);
    ARRAY_FOREACH (const struct advised_setting, setting, synthetic->advice.verdict->settings)
        candidate_set(&advised, setting->setting);
    free(synthetic->advised);
    synthetic->advised = candidate_label(&advised);
    candidate_clear(&advised);
    journal_destroy(search.journal);
    return rc;
}

const struct rejection *synthetic_rejection(const struct synthetic *synthetic, const char *setting)
{
    ARRAY_FOREACH (const struct rejection, rejection, synthetic->advice.verdict->rejected)
        if (!strcmp(rejection->setting, setting))
            return rejection;
    return NULL;
}

const struct tradeoff *synthetic_tradeoff(const struct synthetic *synthetic, const char *setting)
{
    ARRAY_FOREACH (const struct tradeoff, tradeoff, synthetic->advice.verdict->tradeoffs)
        if (!strcmp(tradeoff->setting, setting))
            return tradeoff;
    return NULL;
}

double synthetic_rate(const char *title, const struct scenario *scenario, double budget_s, int trials,
                      sweep_judge *judge)
{
    const char *asked = getenv("MPITUNER_TEST_TRIALS");
    int accepted = 0;
    double longest_s = 0;

    trials = asked ? (int)strtol(asked, NULL, 10) : trials;
    for (int seed = 1; seed <= trials; seed++) {
        struct synthetic *synthetic = synthetic_create(scenario, (uint64_t)seed);

        assert_int_equal(synthetic_sweep(synthetic, budget_s), 0);
        accepted += judge(synthetic);
        longest_s = fmax(longest_s, target_seconds(synthetic->target));
        synthetic_destroy(synthetic);
    }
    printf("# synthetic, budget %.0f s: %s in %d of %d sweeps (%.1f%%); the longest took %.1f s\n", budget_s,
           title, accepted, trials, 100.0 * accepted / trials, longest_s);
    assert_true(longest_s <= 1.1 * budget_s);
    return (double)accepted / trials;
}
