#include "tuner/launch/attribution.h"

#include <stdlib.h>
#include <string.h>

static void gap_add(struct results *results, const char *benchmark, size_t bytes, uint32_t algorithm,
                    struct launch *launch)
{
    const struct cell cell = { .benchmark = benchmark, .parameters = "", .bytes = bytes };
    const struct gap gap = { cells_intern(&results->cells, &cell), algorithm, launch->status,
                             xstrdup(launch->detail) };

    *ARRAY_APPEND(launch->gaps) = gap;
}

static void fault_move(struct results *results, const char *benchmark, size_t bytes, uint32_t algorithm,
                       struct launch *launch)
{
    gap_add(results, benchmark, bytes, algorithm, launch);
    launch->status = STATUS_OK;
    free(launch->detail);
    launch->detail = NULL;
}

void attribute_to_step(struct results *results, const struct candidate *candidate, const struct strlist *step,
                       struct launch *launch)
{
    if (step->count < 3)
        return;
    const size_t bytes = strtoull(step->items[1], NULL, 10);

    if (strcmp(step->items[2], "-") != 0)
        fault_move(results, step->items[0], bytes, results_intern(&results->algorithms, step->items[2]),
                   launch);
    else if (candidate_find(candidate, KNOB_ALGORITHM, step->items[0]))
        gap_add(results, step->items[0], bytes, DEFAULT_ALGORITHM, launch);
}

static uint32_t forced_for(struct results *results, const struct strlist *forced, const char *benchmark)
{
    for (size_t i = 0; i < forced->count; i++)
        if (starts_with(forced->items[i], benchmark) && forced->items[i][strlen(benchmark)] == ':')
            return results_intern(&results->algorithms, forced->items[i] + strlen(benchmark) + 1);
    return DEFAULT_ALGORITHM;
}

void attribute_to_forced(struct results *results, const struct strlist *forced, const struct strlist *step,
                         struct launch *launch)
{
    char *first = xstrndup(forced->items[0], strcspn(forced->items[0], ":"));
    const char *culprit = step->count >= 3 ? step->items[0] : forced->count == 1 ? first : NULL;

    strlist_add_all(&launch->forced, forced);
    ARRAY_FOREACH (struct timing, timing, launch->timings)
        timing->algorithm = forced_for(results, forced, results->cells.items[timing->cell].benchmark);
    ARRAY_FOREACH (struct gap, gap, launch->gaps)
        gap->algorithm = forced_for(results, forced, results->cells.items[gap->cell].benchmark);
    if (launch->status != STATUS_OK && culprit)
        fault_move(results, culprit, step->count >= 3 ? strtoull(step->items[1], NULL, 10) : 0,
                   forced_for(results, forced, culprit), launch);
    free(first);
}

void attribute_the_rest(const struct results *results, struct launch *launch)
{
    ARRAY_FOREACH (const struct gap, gap, launch->gaps) {
        const struct cell *cell = &results->cells.items[gap->cell];
        char *detail =
            xformat("in %s at %s: %s", cell->benchmark, bytes_format(cell->bytes).text, gap->detail);

        if (gap->algorithm == DEFAULT_ALGORITHM && status_is_fault(gap->status))
            launch_worsen(launch, gap->status, detail);
        free(detail);
    }
}
