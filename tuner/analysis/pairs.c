#include "tuner/analysis/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rounds can agree exactly, through a coarse timer or a simulator. */
#define LEAST_ERROR 0.002
/* With few cells, keep the level for each from growing lax. */
#define LAXEST_LEVEL 0.025

enum { DOUBLINGS_PER_BAND = 3 };

/* One side of a pair: the timings of a launch under one algorithm. */
struct side {
    const struct launch *launch;
    uint32_t algorithm;
};

static void round_add(struct pairs *pairs, struct side reference, struct side candidate)
{
    const size_t cells = pairs->cell_count;
    double *before = xcalloc(cells, sizeof *before);

    pairs->gains = array_grow(pairs->gains, pairs->rounds, (cells + 1) * sizeof *pairs->gains);
    double *gains = &pairs->gains[pairs->rounds++ * cells];
    for (size_t cell = 0; cell < cells; cell++)
        gains[cell] = NAN;
    ARRAY_FOREACH (const struct timing, timing, reference.launch->timings)
        if (timing->algorithm == reference.algorithm)
            before[timing->cell] = timing->value;
    ARRAY_FOREACH (const struct timing, timing, candidate.launch->timings)
        if (timing->algorithm == candidate.algorithm && before[timing->cell] > 0)
            gains[timing->cell] = log(before[timing->cell] / timing->value) *
                                  (pairs->cells->items[timing->cell].higher_is_better ? -1 : 1);
    free(before);
}

/* Copies the gains of one cell, times `sign`, and returns their number. */
static size_t cell_column(const struct pairs *pairs, size_t cell, int sign, double *values)
{
    size_t count = 0;

    for (size_t round = 0; round < pairs->rounds; round++)
        if (!isnan(pairs->gains[round * pairs->cell_count + cell]))
            values[count++] = sign * pairs->gains[round * pairs->cell_count + cell];
    return count;
}

void pairs_summarise(struct pairs *pairs)
{
    double *values = xcalloc(pairs->rounds, sizeof *values);

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        pairs->cell_gains[cell] = median_of(values, cell_column(pairs, cell, 1, values));
    free(values);
}

static struct pairs pairs_finish(struct pairs pairs)
{
    pairs.cell_gains = xcalloc(pairs.cell_count, sizeof *pairs.cell_gains);
    pairs_summarise(&pairs);
    return pairs;
}

static struct pairs pairs_start(const struct results *results)
{
    return (struct pairs){ .cells = &results->cells, .cell_count = results->cells.count };
}

static bool launch_is(const struct launch *launch, enum stage stage, size_t candidate)
{
    return launch->stage == stage && launch->candidate == candidate && status_is_usable(launch->status);
}

static bool same_round(const struct launch *a, const struct launch *b)
{
    return a->allocation == b->allocation && a->stage == b->stage && a->round == b->round;
}

struct pairs pairs_between(const struct results *results, const struct target *target, enum stage stage,
                           size_t reference, size_t candidate, size_t most_rounds)
{
    const struct launch *launches = target->launches.items;
    struct pairs pairs = pairs_start(results);

    /* One writer makes a round without a break, so its launches are next to each other. */
    for (size_t i = 0; i < target->launches.count && pairs.rounds < most_rounds;) {
        const struct launch *first = &launches[i], *before = NULL, *after = NULL;

        for (; i < target->launches.count && same_round(first, &launches[i]); i++) {
            before = launch_is(&launches[i], stage, reference) ? &launches[i] : before;
            after = launch_is(&launches[i], stage, candidate) ? &launches[i] : after;
        }
        if (before && after)
            round_add(&pairs, (struct side){ before, DEFAULT_ALGORITHM },
                      (struct side){ after, DEFAULT_ALGORITHM });
    }
    return pairs_finish(pairs);
}

struct pairs pairs_of_repeats(const struct results *results, const struct target *target, enum stage stage,
                              size_t candidate)
{
    struct pairs pairs = pairs_start(results);
    const struct launch *previous = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (!launch_is(launch, stage, candidate))
            continue;
        if (previous && previous->allocation == launch->allocation)
            round_add(&pairs, (struct side){ previous, DEFAULT_ALGORITHM },
                      (struct side){ launch, DEFAULT_ALGORITHM });
        previous = launch;
    }
    return pairs_finish(pairs);
}

static bool launch_timed(const struct launch *launch, uint32_t algorithm)
{
    ARRAY_FOREACH (const struct timing, timing, launch->timings)
        if (timing->algorithm == algorithm)
            return true;
    return false;
}

struct pairs pairs_within(const struct results *results, const struct target *target, size_t candidate,
                          uint32_t algorithm, bool singly)
{
    const struct launch *launches = target->launches.items;
    struct pairs pairs = pairs_start(results);

    for (size_t first = 0, end = 0; first < target->launches.count; first = end) {
        const struct launch *reference = NULL;

        for (; end < target->launches.count && same_round(&launches[first], &launches[end]); end++)
            if (launch_is(&launches[end], STAGE_ALGORITHMS, candidate) && !launches[end].forced.count)
                reference = &launches[end];
        for (size_t i = first; reference && i < end; i++)
            if (launch_is(&launches[i], STAGE_ALGORITHMS, candidate) &&
                (!singly || launches[i].forced.count <= 1) && launch_timed(&launches[i], algorithm))
                round_add(&pairs, (struct side){ reference, DEFAULT_ALGORITHM },
                          (struct side){ &launches[i], algorithm });
    }
    return pairs_finish(pairs);
}

struct pairs pairs_across(const struct results *results, struct entrant reference, struct entrant other)
{
    struct pairs pairs = pairs_start(results);

    ARRAY_FOREACH (const struct launch, before, reference.target->launches)
        for (size_t i = 0;
             launch_is(before, STAGE_LIBRARIES, reference.candidate) && i < other.target->launches.count;
             i++) {
            const struct launch *after = &other.target->launches.items[i];

            if (launch_is(after, STAGE_LIBRARIES, other.candidate) && same_round(before, after))
                round_add(&pairs, (struct side){ before, DEFAULT_ALGORITHM },
                          (struct side){ after, DEFAULT_ALGORITHM });
        }
    return pairs_finish(pairs);
}

void pairs_add_rounds(struct pairs *pairs, const struct pairs *more)
{
    const size_t cells = pairs->cell_count;

    for (size_t round = 0; round < more->rounds; round++) {
        pairs->gains = array_grow(pairs->gains, pairs->rounds, (cells + 1) * sizeof *pairs->gains);
        memcpy(&pairs->gains[pairs->rounds++ * cells], &more->gains[round * cells],
               cells * sizeof *pairs->gains);
    }
    pairs_summarise(pairs);
}

void pairs_clear(struct pairs *pairs)
{
    free(pairs->gains);
    free(pairs->cell_gains);
    *pairs = (struct pairs){ 0 };
}

bool *mask_create(const struct pairs *pairs)
{
    return xcalloc(pairs->cell_count, sizeof(bool));
}

void mask_mark(const struct pairs *pairs, bool *mask, const char *benchmark, struct size_range sizes,
               bool flag)
{
    for (size_t i = 0; i < pairs->cell_count; i++) {
        const struct cell *cell = &pairs->cells->items[i];

        if (size_range_holds(sizes, cell->bytes) && (!benchmark || !strcmp(benchmark, cell->benchmark)))
            mask[i] = flag;
    }
}

void pairs_forget(struct pairs *pairs, const bool *mask)
{
    for (size_t cell = 0; cell < pairs->cell_count; cell++) {
        for (size_t round = 0; mask[cell] && round < pairs->rounds; round++)
            pairs->gains[round * pairs->cell_count + cell] = NAN;
        pairs->cell_gains[cell] = mask[cell] ? NAN : pairs->cell_gains[cell];
    }
}

/* Under a profile it is the gain in the time that the application spends in those cells. */
static double masked_mean(const struct pairs *pairs, const double *gains, const bool *mask, size_t *counted)
{
    double sum = 0, weight_before = 0, weight_after = 0;
    size_t count = 0;

    for (size_t cell = 0; cell < pairs->cell_count; cell++) {
        if ((mask && !mask[cell]) || isnan(gains[cell]))
            continue;
        const double weight = pairs->cells->items[cell].weight;

        sum += gains[cell];
        count++;
        weight_before += weight;
        weight_after += weight > 0 ? weight * exp(-gains[cell]) : 0;
    }
    if (counted)
        *counted = count;
    return !count ? NAN : weight_before > 0 ? log(weight_before / weight_after) : sum / (double)count;
}

double pairs_weight(const struct pairs *pairs, const bool *mask)
{
    double weight = 0;

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        if ((!mask || mask[cell]) && !isnan(pairs->cell_gains[cell]))
            weight += pairs->cells->items[cell].weight;
    return weight;
}

double run_gain(double weight, double gain)
{
    return -log(1 - fmin(1, weight) * (1 - exp(-gain)));
}

size_t mask_count(const struct pairs *pairs, const bool *mask)
{
    size_t count;

    masked_mean(pairs, pairs->cell_gains, mask, &count);
    return count;
}

double pairs_gain(const struct pairs *pairs, const bool *mask)
{
    return masked_mean(pairs, pairs->cell_gains, mask, NULL);
}

double pairs_round_gain(const struct pairs *pairs, size_t round, const bool *mask)
{
    return masked_mean(pairs, &pairs->gains[round * pairs->cell_count], mask, NULL);
}

struct estimate pairs_estimate(const struct pairs *pairs, const bool *mask, double error_rate)
{
    struct estimate estimate = { .cells = mask_count(pairs, mask), .best_round = NAN };
    double *means = xcalloc(pairs->rounds, sizeof *means);

    for (size_t round = 0; round < pairs->rounds; round++) {
        const double mean = pairs_round_gain(pairs, round, mask);

        if (!isnan(mean))
            means[estimate.rounds++] = mean;
        estimate.best_round = fmax(estimate.best_round, mean);
    }
    estimate.gain = median_interval(means, estimate.rounds, error_rate);
    estimate.spread = spread_of(means, estimate.rounds);
    for (size_t round = 0; round < estimate.rounds; round++)
        estimate.wildness += pow(means[round] - estimate.gain.median, 2) / (double)estimate.rounds;
    estimate.wildness = fmax(estimate.spread, sqrt(estimate.wildness));
    free(means);
    return estimate;
}

double estimate_doubt(struct estimate estimate)
{
    return estimate.spread / sqrt((double)estimate.rounds);
}

/* Among hundreds of cells, a few rounds of some agree by chance. None is taken to be much quieter than most.
 */
static double least_deviation(const struct pairs *pairs, double *values)
{
    double *spreads = xcalloc(pairs->cell_count, sizeof *spreads);
    size_t count = 0;

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        if (!isnan(pairs->cell_gains[cell]))
            spreads[count++] = spread_of(values, cell_column(pairs, cell, 1, values));
    const double typical = median_of(spreads, count);
    free(spreads);
    return fmax(LEAST_ERROR, typical / 2);
}

static bool *changes_test(const struct pairs *pairs, enum direction direction, double error_rate)
{
    const double level = fmin(LAXEST_LEVEL, error_rate / (double)mask_count(pairs, NULL)); /* Bonferroni */
    double *values = xcalloc(pairs->rounds, sizeof *values), least = NAN;
    bool *mask = mask_create(pairs);

    for (size_t cell = 0; cell < pairs->cell_count; cell++) {
        if (!(direction * pairs->cell_gains[cell] > HARM_LOSS) ||
            p_value_above_zero(values, cell_column(pairs, cell, direction, values), LEAST_ERROR) >= level)
            continue;
        least = isnan(least) ? least_deviation(pairs, values) : least;
        mask[cell] = p_value_above_zero(values, cell_column(pairs, cell, direction, values), least) < level;
    }
    free(values);
    return mask;
}

/* Averages the neighbouring sizes of each benchmark. Fills `bands`, and `band_of` for each cell. */
static struct pairs pairs_in_bands(const struct pairs *pairs, struct cells *bands, uint32_t *band_of)
{
    for (size_t i = 0; i < pairs->cell_count; i++) {
        const struct cell *cell = &pairs->cells->items[i];
        const size_t band = (size_t)ilogb(fmax(1, (double)cell->bytes)) / DOUBLINGS_PER_BAND;

        band_of[i] = cells_intern(
            bands, &(struct cell){ .benchmark = cell->benchmark, .parameters = "", .bytes = band });
    }
    const size_t total = pairs->rounds * bands->count;
    double *means = xcalloc(total, sizeof *means), *counts = xcalloc(total, sizeof *counts);

    for (size_t round = 0; round < pairs->rounds; round++)
        for (size_t i = 0; i < pairs->cell_count; i++)
            if (!isnan(pairs->gains[round * pairs->cell_count + i])) {
                means[round * bands->count + band_of[i]] += pairs->gains[round * pairs->cell_count + i];
                counts[round * bands->count + band_of[i]]++;
            }
    for (size_t i = 0; i < total; i++)
        means[i] = counts[i] > 0 ? means[i] / counts[i] : NAN;
    free(counts);
    return pairs_finish((struct pairs){ bands, bands->count, pairs->rounds, means, NULL });
}

/* A change over a run of sizes shows in their mean long before it does in any one of them. */
bool *pairs_clear_changes(const struct pairs *pairs, enum direction direction, double error_rate)
{
    /* One application cares for its total, which the weights already give. */
    if (pairs->rounds < LEAST_TESTED_VALUES || (direction == SLOWER && pairs_weight(pairs, NULL) > 0))
        return mask_create(pairs);
    struct cells bands = { 0 };
    uint32_t *band_of = xcalloc(pairs->cell_count, sizeof *band_of);
    struct pairs banded = pairs_in_bands(pairs, &bands, band_of);
    bool *mask = changes_test(pairs, direction, error_rate / 2);
    bool *band_mask = changes_test(&banded, direction, error_rate / 2);

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        mask[cell] |= band_mask[band_of[cell]] && direction * pairs->cell_gains[cell] > HARM_LOSS;
    free(band_mask);
    pairs_clear(&banded);
    free(band_of);
    cells_clear(&bands);
    return mask;
}

struct size_range pairs_gaining_sizes(const struct pairs *pairs)
{
    struct sizes sizes = { 0 };
    size_t first = 0, best_first = 0, best_last = 0;
    double sum = 0, best_sum = 0;

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        if (!isnan(pairs->cell_gains[cell]))
            sizes_add(&sizes, pairs->cells->items[cell].bytes);
    /* The run of sizes with the greatest sum of gains, each less half a tie. */
    for (size_t at = 0; at < sizes.count; at++) {
        if (sum <= 0) {
            first = at;
            sum = 0;
        }
        for (size_t cell = 0; cell < pairs->cell_count; cell++)
            if (pairs->cells->items[cell].bytes == sizes.items[at] && !isnan(pairs->cell_gains[cell]))
                sum += pairs->cell_gains[cell] - TIE_GAIN / 2;
        if (sum > best_sum) {
            best_sum = sum;
            best_first = first;
            best_last = at;
        }
    }
    struct size_range range = ALL_SIZES;
    if (best_sum > 0 && !(pairs_weight(pairs, NULL) > 0) &&
        4 * (best_last - best_first + 1) <= 3 * sizes.count)
        range = (struct size_range){ best_first ? sizes.items[best_first] : 0,
                                     best_last + 1 < sizes.count ? sizes.items[best_last] : NO_UPPER_SIZE };
    sizes_clear(&sizes);
    return range;
}
