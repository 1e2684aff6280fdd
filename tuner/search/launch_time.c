#include "tuner/search/launch_time.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/search/ceilings.h"

/* The size at which filling and checking a cell's buffers takes about as long as timing it. */
#define BYTES_PER_CELL_TIME 131072.0
/* Of a launch, however slowly the survey started. */
#define LEAST_WORK_SHARE 0.05

static double cell_weight(const struct search *search, const char *benchmark, size_t bytes)
{
    return 1 + (double)bytes * benchmark_load(benchmark, &search->target->shape) / BYTES_PER_CELL_TIME;
}

/* A benchmark counts once with the library's own choice, and once for each algorithm that is switched. */
static double workload_weight(const struct search *search, const struct workload *workload)
{
    const struct sizes *lists[] = { &workload->sizes, &workload->rewritten_sizes };
    double weight = 0;

    for (size_t i = 0; i < workload->benchmarks.count; i++) {
        const char *benchmark = workload->benchmarks.items[i];
        double series = 1;

        for (size_t at = 0; !workload->forces && at < workload->algorithms.count; at++)
            series += starts_with(workload->algorithms.items[at], benchmark) &&
                      workload->algorithms.items[at][strlen(benchmark)] == ':';
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            ARRAY_FOREACH (const size_t, bytes, *lists[list])
                if (workload_holds(workload, benchmark, *bytes))
                    weight += series * cell_weight(search, benchmark, *bytes);
    }
    return weight;
}

static double stage_weight(const struct search *search, enum stage stage)
{
    struct workload workload = workload_of(search, stage, COVERAGE_USUAL, NULL);
    const double weight = workload_weight(search, &workload);

    workload_clear(&workload);
    return weight;
}

static const struct launches *launches_of(const struct target *target, enum stage stage)
{
    return stage_vets(stage) ? &target->vettings : &target->launches;
}

static bool speaks_for(const struct launch *launch, enum stage stage)
{
    return (launch->stage == stage || (stage_confirms(stage) && stage_confirms(launch->stage))) &&
           launch->status == STATUS_OK &&
           (launch->candidate == DEFAULT_CANDIDATE || stage == STAGE_ALGORITHMS || stage == STAGE_REPEAT);
}

/* Frees the values. The very first launch often meets cold file caches. */
static double typical_take(double *values, size_t count)
{
    const double typical = count > 2 ? median_of(values, count)
                           : count   ? lower_quartile_of(values, count)
                                     : 0;

    free(values);
    return typical;
}

static double measured_seconds(const struct target *target, enum stage stage)
{
    double *seconds = xcalloc(launches_of(target, stage)->count, sizeof *seconds);
    size_t count = 0;

    ARRAY_FOREACH (const struct launch, launch, *launches_of(target, stage))
        if (speaks_for(launch, stage))
            seconds[count++] = launch->seconds;
    return typical_take(seconds, count);
}

double stage_launch_seconds(const struct search *search, enum stage stage)
{
    const double measured_s = measured_seconds(search->target, stage),
                 race_s = measured_seconds(search->target, STAGE_RACE),
                 start_s = fmin(race_s, target_start_seconds(search->target));

    if (measured_s > 0 || !(race_s > 0))
        return measured_s;
    if (stage_vets(stage) && stage_runs_application(search->plan, STAGE_RACE))
        return 2 * start_s;
    if (stage == STAGE_CONFORMANCE)
        return race_s;
    if (stage_runs_application(search->plan, stage))
        return search->plan->profile ? measured_seconds(search->target, STAGE_FINALS) : race_s;
    return start_s + (race_s - start_s) * stage_weight(search, stage) / stage_weight(search, STAGE_RACE);
}

/* The parts of a launch's time. */
struct pace {
    double start_s;    /* which a group spends once */
    double crowding_s; /* that each of its jobs adds, since they start on the same cores */
    double weight_s;   /* for each unit of the cells' weight */
};

static double pace_seconds(struct pace pace, double weight, double seats)
{
    return (pace.start_s + (seats - 1) * pace.crowding_s) / seats + weight * pace.weight_s;
}

static double launch_weight(const struct search *search, const struct launch *launch)
{
    double weight = 0;

    ARRAY_FOREACH (const struct timing, timing, launch->timings) {
        const struct cell *cell = &search->results->cells.items[timing->cell];

        weight += cell_weight(search, cell->benchmark, cell->bytes);
    }
    return weight;
}

/* As it was seen, since starts differ by more than the work takes; or else what the start leaves. */
static double work_seconds(const struct launch *launch, struct pace pace)
{
    return launch->work_s > 0 ? launch->work_s
                              : fmax(launch->seconds - pace_seconds(pace, 0, launch->group),
                                     LEAST_WORK_SHARE * launch->seconds);
}

/* What the stage's launches in groups of at most `most_seats` took beyond their start. 0 if there is none. */
static double weight_seconds(const struct search *search, enum stage stage, struct pace pace, int most_seats)
{
    double *rates = xcalloc(launches_of(search->target, stage)->count, sizeof *rates);
    size_t count = 0;

    ARRAY_FOREACH (const struct launch, launch, *launches_of(search->target, stage))
        if (speaks_for(launch, stage) && launch->timings.count && launch->group <= most_seats)
            rates[count++] = work_seconds(launch, pace) / launch_weight(search, launch);
    return typical_take(rates, count);
}

static double crowding_seconds(const struct search *search, struct pace alone)
{
    double *seconds = xcalloc(search->target->launches.count, sizeof *seconds);
    size_t count = 0;

    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        if (speaks_for(launch, STAGE_RACE) && launch->group > 1)
            seconds[count++] =
                (launch->seconds - pace_seconds(alone, launch_weight(search, launch), launch->group)) *
                launch->group / (launch->group - 1);
    return fmin(fmax(typical_take(seconds, count), 0), alone.start_s);
}

double workload_seconds(const struct search *search, enum stage stage, const struct workload *workload,
                        double seats)
{
    struct pace pace = { .start_s = target_start_seconds(search->target) };

    if (workload->is_conformance || search->plan->profile || plan_has_application(search->plan) ||
        !target_default_launches(search->target, STAGE_RACE))
        return stage_launch_seconds(search, stage);
    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        if (speaks_for(launch, STAGE_RACE))
            pace.start_s = fmin(pace.start_s, launch->seconds * launch->group);
    pace.weight_s = weight_seconds(search, STAGE_RACE, pace, 1);
    pace.crowding_s = crowding_seconds(search, pace);
    const double own_s = weight_seconds(search, stage, pace, INT_MAX);

    pace.weight_s = own_s > 0 ? own_s : weight_seconds(search, STAGE_RACE, pace, INT_MAX);
    return pace_seconds(pace, workload_weight(search, workload), seats);
}
