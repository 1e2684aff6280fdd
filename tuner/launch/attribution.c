#include "tuner/launch/attribution.h"

#include <stdlib.h>
#include <string.h>

static void fault_place(struct results *results, const char *benchmark, const struct bench_result *result,
                        uint32_t algorithm, struct launch *launch)
{
    const struct cell cell = { .benchmark = benchmark, .parameters = "", .bytes = result->last_step.bytes };

    *ARRAY_APPEND(launch->gaps) =
        (struct gap){ cells_intern(&results->cells, &cell), algorithm, launch->status,
                      xstrdup(result->cause ? result->cause : launch->detail) };
}

static void fault_move(struct results *results, const char *benchmark, const struct bench_result *result,
                       uint32_t algorithm, struct launch *launch)
{
    fault_place(results, benchmark, result, algorithm, launch);
    launch->status = STATUS_OK;
    free(launch->detail);
    launch->detail = NULL;
}

void attribute_to_step(struct results *results, const struct candidate *candidate,
                       const struct bench_result *result, struct launch *launch)
{
    const struct step *step = &result->last_step;

    if (step->algorithm)
        fault_move(results, step->benchmark, result, results_intern(&results->algorithms, step->algorithm),
                   launch);
    else if (step->benchmark && candidate_find(candidate, KNOB_ALGORITHM, step->benchmark))
        fault_place(results, step->benchmark, result, DEFAULT_ALGORITHM, launch);
}

static uint32_t forced_for(struct results *results, const struct strlist *forced, const char *benchmark)
{
    for (size_t i = 0; i < forced->count; i++)
        if (starts_with(forced->items[i], benchmark) && forced->items[i][strlen(benchmark)] == ':')
            return results_intern(&results->algorithms, forced->items[i] + strlen(benchmark) + 1);
    return DEFAULT_ALGORITHM;
}

void attribute_to_forced(struct results *results, const struct strlist *forced,
                         const struct bench_result *result, struct launch *launch)
{
    char *first = xstrndup(forced->items[0], strcspn(forced->items[0], ":"));
    const char *culprit = result->last_step.benchmark ? result->last_step.benchmark
                          : forced->count == 1        ? first
                                                      : NULL;

    strlist_add_all(&launch->forced, forced);
    ARRAY_FOREACH (struct timing, timing, launch->timings)
        timing->algorithm = forced_for(results, forced, results->cells.items[timing->cell].benchmark);
    ARRAY_FOREACH (struct gap, gap, launch->gaps)
        gap->algorithm = forced_for(results, forced, results->cells.items[gap->cell].benchmark);
    if (launch->status != STATUS_OK && culprit)
        fault_move(results, culprit, result, forced_for(results, forced, culprit), launch);
    free(first);
}

void attribute_the_rest(const struct results *results, struct launch *launch)
{
    ARRAY_FOREACH (const struct gap, gap, launch->gaps) {
        char *detail = gap_describe(results, gap);

        if (gap->algorithm == DEFAULT_ALGORITHM && status_is_fault(gap->status))
            launch_worsen(launch, gap->status, detail);
        free(detail);
    }
}
