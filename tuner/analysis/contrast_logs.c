/* Logs were not made in turns, so they are two unpaired samples, and all that one log holds of a cell counts
 * once. */
#include "tuner/analysis/contrast.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NORMAL_QUANTILE 1.96 /* for CONFIDENCE */

/* Every log is set against every other, so only the latest count. */
enum { MOST_LOGS = 100 };

/* One cell on one side: for each log, the mean logarithm of its times. */
struct sample {
    double *items;
    size_t count;
    size_t allocation; /* of the last item */
    size_t repeats;    /* within it */
};

static void sample_add(struct sample *sample, size_t allocation, double value)
{
    if (!sample->count || sample->allocation != allocation) {
        *ARRAY_APPEND(*sample) = 0;
        sample->allocation = allocation;
        sample->repeats = 0;
    }
    double *mean = &sample->items[sample->count - 1];
    *mean += (log(value) - *mean) / (double)++sample->repeats;
}

static int allocation_order(const void *left, const void *right)
{
    const size_t a = (*(const struct launch *const *)left)->allocation,
                 b = (*(const struct launch *const *)right)->allocation;

    return (a > b) - (a < b);
}

static struct sample *samples_of(const struct results *results, const struct target *target, size_t candidate)
{
    struct sample *samples = xcalloc(results->cells.count, sizeof *samples);
    ARRAY_OF(const struct launch *) launches = { 0 };

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->candidate == candidate && status_is_usable(launch->status))
            *ARRAY_APPEND(launches) = launch;
    /* A log that has grown has launches among those of later ones. */
    if (launches.items)
        qsort((void *)launches.items, launches.count, sizeof(const struct launch *), allocation_order);
    ARRAY_FOREACH (const struct launch *const, launch, launches)
        ARRAY_FOREACH (const struct timing, timing, (*launch)->timings)
            sample_add(&samples[timing->cell], (*launch)->allocation, timing->value);
    free((void *)launches.items);
    return samples;
}

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The latest logs' values, ascending. */
struct sorted {
    double items[MOST_LOGS];
    size_t count;
};

static struct sorted sorted_of(const struct sample *sample)
{
    struct sorted sorted = { .count = least_of(sample->count, MOST_LOGS) };

    memcpy(sorted.items, sample->items + sample->count - sorted.count, sorted.count * sizeof(double));
    values_sort(sorted.items, sorted.count);
    return sorted;
}

/* The difference a[i] - b[j] that `rank` of them precede. It halves their range, without listing them all. */
static double difference_at(const struct sorted *a, const struct sorted *b, size_t rank)
{
    double low = a->items[0] - b->items[b->count - 1], high = a->items[a->count - 1] - b->items[0];

    while (low < high) {
        const double middle = (low + high) / 2, limit = middle < high ? middle : low;
        double last_within = low, first_beyond = high;
        size_t within = 0;

        for (size_t i = 0, j = 0; i < a->count; i++) {
            while (j < b->count && a->items[i] - b->items[j] > limit)
                j++;
            within += b->count - j;
            if (j < b->count && a->items[i] - b->items[j] > last_within)
                last_within = a->items[i] - b->items[j];
            if (j && a->items[i] - b->items[j - 1] < first_beyond)
                first_beyond = a->items[i] - b->items[j - 1];
        }
        if (within > rank)
            high = last_within;
        else
            low = first_beyond;
    }
    return low;
}

/* The median of all differences (Hodges and Lehmann, 1963), with the rank-sum test's interval. */
static struct interval shift_between(const struct sample *before, const struct sample *after)
{
    const struct sorted a = sorted_of(before), b = sorted_of(after);
    const size_t n = a.count, m = b.count, count = n * m;
    const double rank = (double)count / 2 - NORMAL_QUANTILE * sqrt((double)(count * (n + m + 1)) / 12);
    struct interval shift = { -INFINITY,
                              (difference_at(&a, &b, (count - 1) / 2) + difference_at(&a, &b, count / 2)) / 2,
                              INFINITY };

    if (least_of(n, m) >= ENOUGH_LOGS) {
        shift.low = difference_at(&a, &b, (size_t)rank - 1);
        shift.high = difference_at(&a, &b, count - (size_t)rank);
    }
    return shift;
}

struct estimate *estimates_of_logs(const struct results *results, const struct target *target,
                                   size_t candidate)
{
    struct sample *before = samples_of(results, target, DEFAULT_CANDIDATE),
                  *after = samples_of(results, target, candidate);
    struct estimate *gains = xcalloc(results->cells.count, sizeof *gains);

    for (size_t cell = 0; cell < results->cells.count; cell++) {
        const size_t logs = least_of(before[cell].count, after[cell].count);

        if (logs)
            gains[cell] = (struct estimate){ shift_between(&before[cell], &after[cell]), .rounds = logs };
        free(before[cell].items);
        free(after[cell].items);
    }
    free(before);
    free(after);
    return gains;
}

static struct estimate mean_of(const struct cells *cells, const struct estimate *gains, size_t least_logs)
{
    struct estimate mean = { .rounds = SIZE_MAX };

    for (const struct estimate *each = gains; each < gains + cells->count; each++)
        if (each->rounds >= least_logs) {
            mean.cells++;
            mean.rounds = least_of(mean.rounds, each->rounds);
            mean.gain.low += each->gain.low;
            mean.gain.median += each->gain.median;
            mean.gain.high += each->gain.high;
        }
    if (!mean.cells)
        return (struct estimate){ .gain = { -INFINITY, NAN, INFINITY } };
    mean.gain.low /= (double)mean.cells;
    mean.gain.median /= (double)mean.cells;
    mean.gain.high /= (double)mean.cells;
    mean.worst_round = mean.best_round = mean.gain.median;
    return mean;
}

/* One for each run of sizes that has clearly changed. */
static struct effects effects_of(const struct cells *cells, const struct estimate *gains,
                                 enum direction direction)
{
    uint32_t *order = cells_sorted(cells);
    struct effects effects = { 0 };
    const struct cell *first = NULL; /* of the open run */
    double sum = 0, count = 0;

    for (size_t i = 0; i < cells->count; i++) {
        const struct cell *cell = &cells->items[order[i]];
        const struct estimate *each = &gains[order[i]];

        if (!(direction == FASTER ? each->gain.low > TIE_GAIN : each->gain.high < -BAND_CHANGE)) {
            first = each->rounds ? NULL : first;
            continue;
        }
        if (!first || !cell_same_series(first, cell)) {
            first = cell;
            sum = count = 0;
            ARRAY_APPEND(effects)->benchmark = cell->benchmark;
        }
        struct effect *last = &effects.items[effects.count - 1];

        sum += each->gain.median;
        last->speedup = exp(sum / ++count);
        last->sizes = cell->bytes ? (struct size_range){ first->bytes, cell->bytes } : ALL_SIZES;
    }
    effects_sort(&effects);
    free(order);
    return effects;
}

struct contrast contrast_of_logs(const struct results *results, const struct target *target, size_t candidate)
{
    const struct cells *cells = &results->cells;
    struct estimate *gains = estimates_of_logs(results, target, candidate);
    const struct estimate judged = mean_of(cells, gains, ENOUGH_LOGS), all = mean_of(cells, gains, 1);
    const struct contrast contrast = { judged.cells ? judged : all, effects_of(cells, gains, FASTER),
                                       effects_of(cells, gains, SLOWER), all.cells };

    free(gains);
    return contrast;
}
