#include "tuner/analysis/contradictions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/analysis/series.h"
#include "tuner/judge/method.h"

#define LEAST_SLOWDOWN 1.2

enum { MOST_PARTS = 2 };
enum part_size { SAME_SIZE, SIZE_TIMES_RANKS, NEXT_SIZE };

/* A benchmark should take no longer than the sum of these parts. */
static const struct guideline {
    const char *benchmark; /* NULL for every one */
    const char *than;
    struct part {
        const char *benchmark; /* NULL for the same */
        enum part_size size;
    } parts[MOST_PARTS];
    size_t part_count;
} guidelines[] = {
    { "allreduce", "reduce plus bcast", { { "reduce", SAME_SIZE }, { "bcast", SAME_SIZE } }, 2 },
    { "allgather", "gather plus bcast", { { "gather", SAME_SIZE }, { "bcast", SIZE_TIMES_RANKS } }, 2 },
    { "reduce", "allreduce", { { "allreduce", SAME_SIZE } }, 1 },
    { "reduce_scatter", "allreduce", { { "allreduce", SAME_SIZE } }, 1 },
    { "gather", "allgather", { { "allgather", SAME_SIZE } }, 1 },
    { NULL, "a larger message", { { NULL, NEXT_SIZE } }, 1 },
};

struct default_times {
    const struct cells *cells;
    uint32_t *sorted;
    size_t launches;
    double *times; /* launches x cells; 0 where there is none */
    bool *is_timed;
};

static struct default_times default_times_gather(const struct results *results, const struct target *target)
{
    const size_t cells = results->cells.count;
    struct default_times timed = { .cells = &results->cells,
                                   .sorted = cells_sorted(&results->cells),
                                   .is_timed = xcalloc(cells, sizeof(bool)) };

    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (launch->candidate != DEFAULT_CANDIDATE || launch->stage == STAGE_ALGORITHMS ||
            launch->status != STATUS_OK)
            continue;
        timed.times = array_grow(timed.times, timed.launches, (cells + 1) * sizeof *timed.times);
        double *row = memset(&timed.times[timed.launches++ * cells], 0, cells * sizeof *row);
        ARRAY_FOREACH (const struct timing, timing, launch->timings) {
            const struct cell *cell = &results->cells.items[timing->cell];

            row[timing->cell] = timing->value;
            timed.is_timed[timing->cell] =
                cell->bytes && same_text(cell->unit, TIME_UNIT) && !*cell_parameter(cell, "buffers").text;
        }
    }
    return timed;
}

/* The smallest cell that is at least as large as the part, since that bounds it. -1 if there is none. */
static ptrdiff_t part_find(const struct default_times *timed, size_t position, const struct part *part,
                           int ranks)
{
    const struct cell *whole = &timed->cells->items[timed->sorted[position]];
    const size_t bytes = part->size == NEXT_SIZE
                             ? whole->bytes + 1
                             : whole->bytes * (size_t)(part->size == SIZE_TIMES_RANKS ? ranks : 1);

    for (size_t i = part->benchmark ? 0 : position; i < timed->cells->count; i++) {
        const struct cell *cell = &timed->cells->items[timed->sorted[i]];

        if (!part->benchmark && !cell_same_series(cell, whole))
            break;
        if (timed->is_timed[timed->sorted[i]] && cell->bytes >= bytes &&
            (!part->benchmark ||
             (same_text(cell->benchmark, part->benchmark) && same_text(cell->parameters, whole->parameters))))
            return timed->sorted[i];
    }
    return -1;
}

/* By how much the cell clearly breaks the guideline, or 0. */
static double slowdown_of(const struct default_times *timed, size_t position,
                          const struct guideline *guideline, int ranks, double level)
{
    ptrdiff_t parts[MOST_PARTS];
    size_t count = 0;

    for (size_t i = 0; i < guideline->part_count; i++)
        if ((parts[i] = part_find(timed, position, &guideline->parts[i], ranks)) < 0)
            return 0;
    double *excesses = xcalloc(timed->launches, sizeof *excesses);
    for (size_t launch = 0; launch < timed->launches; launch++) {
        const double *times = &timed->times[launch * timed->cells->count];
        double sum = 0;

        for (size_t i = 0; i < guideline->part_count; i++)
            sum += times[parts[i]] > 0 ? times[parts[i]] : NAN;
        if (sum > 0 && times[timed->sorted[position]] > 0)
            excesses[count++] = log(times[timed->sorted[position]] / sum);
    }
    const double slowdown = exp(median_of(excesses, count));
    struct t_test test = t_test_of(excesses, count);

    test.deviation = fmax(test.deviation, LEAST_DEVIATION);
    const bool is_clear = slowdown >= LEAST_SLOWDOWN && t_test_p(test, 1, 0) < level;

    free(excesses);
    return is_clear ? slowdown : 0;
}

static int worst_first(const void *left, const void *right)
{
    const struct contradiction *a = left, *b = right;

    return a->slowdown != b->slowdown ? (a->slowdown < b->slowdown) - (a->slowdown > b->slowdown)
                                      : strcmp(a->benchmark, b->benchmark);
}

struct contradictions contradictions_find(const struct results *results, const struct target *target)
{
    struct default_times timed = default_times_gather(results, target);
    struct contradictions found = { 0 };
    double cell_count = 0;

    for (size_t cell = 0; cell < results->cells.count; cell++)
        cell_count += timed.is_timed[cell];
    for (const struct guideline *guideline = guidelines; guideline < guidelines + COUNT_OF(guidelines);
         guideline++) {
        const struct cell *previous = NULL; /* the one before, if it broke this guideline too */

        for (size_t position = 0; position < results->cells.count; position++) {
            const struct cell *cell = &results->cells.items[timed.sorted[position]];

            if (!timed.is_timed[timed.sorted[position]] ||
                (guideline->benchmark && !same_text(guideline->benchmark, cell->benchmark)))
                continue;
            /* No cell is under more than two guidelines. */
            const double slowdown = slowdown_of(&timed, position, guideline, shape_ranks(&target->shape),
                                                ERROR_RATE / (2 * cell_count));
            if (slowdown > 0 && !(previous && cell_same_series(previous, cell)))
                *ARRAY_APPEND(found) = (struct contradiction){
                    cell->benchmark, guideline->than, { cell->bytes, cell->bytes }, 0
                };
            if (slowdown > 0 && found.items) {
                struct contradiction *last = &found.items[found.count - 1];

                last->sizes.max_bytes = cell->bytes;
                last->slowdown = fmax(slowdown, last->slowdown);
            }
            previous = slowdown > 0 ? cell : NULL;
        }
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, worst_first);
    free(timed.sorted);
    free(timed.times);
    free(timed.is_timed);
    return found;
}
