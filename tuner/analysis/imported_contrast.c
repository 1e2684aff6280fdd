#include "tuner/analysis/imported_contrast.h"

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

static struct estimate estimate_of(const struct cell_gains *gains, size_t least_logs)
{
    struct estimate estimate = { .rounds = SIZE_MAX };

    ARRAY_FOREACH (const struct cell_gain, each, *gains)
        if (each->logs >= least_logs) {
            estimate.cells++;
            estimate.rounds = least_of(estimate.rounds, each->logs);
            estimate.gain.low += each->gain.low;
            estimate.gain.median += each->gain.median;
            estimate.gain.high += each->gain.high;
        }
    if (!estimate.cells)
        return (struct estimate){ .gain = { -INFINITY, NAN, INFINITY } };
    estimate.gain.low /= (double)estimate.cells;
    estimate.gain.median /= (double)estimate.cells;
    estimate.gain.high /= (double)estimate.cells;
    estimate.worst_round = estimate.best_round = estimate.gain.median;
    return estimate;
}

static bool is_clear(const struct cell_gain *each, enum direction direction)
{
    return direction == FASTER ? each->gain.low > TIE_GAIN : each->gain.high < -BAND_CHANGE;
}

/* One for each run of sizes. */
static struct effects effects_of(const struct cell_gains *gains, enum direction direction)
{
    struct effects effects = { 0 };

    for (size_t first = 0, end = 0; first<gains->count; first = end> first ? end : first + 1) {
        const struct cell *cell = gains->items[first].cell;
        double sum = 0;

        for (end = first; end < gains->count && is_clear(&gains->items[end], direction) &&
                          cell_same_series(cell, gains->items[end].cell);
             end++)
            sum += gains->items[end].gain.median;
        if (end == first)
            continue;
        const struct size_range sizes = { cell->bytes, gains->items[end - 1].cell->bytes };
        *ARRAY_APPEND(effects) = (struct effect){ cell->benchmark, sizes.max_bytes ? sizes : ALL_SIZES,
                                                  exp(sum / (double)(end - first)) };
    }
    effects_sort(&effects);
    return effects;
}

struct cell_gains cell_gains_over_default(const struct results *results, const struct target *target,
                                          size_t candidate)
{
    struct sample *before = samples_of(results, target, DEFAULT_CANDIDATE),
                  *after = samples_of(results, target, candidate);
    uint32_t *order = cells_sorted(&results->cells);
    struct cell_gains gains = { 0 };

    for (size_t i = 0; i < results->cells.count; i++) {
        const uint32_t cell = order[i];
        const size_t logs = least_of(before[cell].count, after[cell].count);

        if (logs)
            *ARRAY_APPEND(gains) = (struct cell_gain){ &results->cells.items[cell],
                                                       shift_between(&before[cell], &after[cell]), logs };
        free(before[cell].items);
        free(after[cell].items);
    }
    free(order);
    free(before);
    free(after);
    return gains;
}

struct contrast contrast_with_default(const struct results *results, const struct target *target,
                                      size_t candidate)
{
    const struct cell_gains gains = cell_gains_over_default(results, target, candidate);
    struct contrast contrast = { gains.count, estimate_of(&gains, ENOUGH_LOGS), effects_of(&gains, FASTER),
                                 effects_of(&gains, SLOWER) };

    if (!contrast.estimate.cells)
        contrast.estimate = estimate_of(&gains, 1);
    free(gains.items);
    return contrast;
}

void contrast_clear(struct contrast *contrast)
{
    free(contrast->faster.items);
    free(contrast->slower.items);
    *contrast = (struct contrast){ 0 };
}
