#include "tuner/judge/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The timed cells, by benchmark, parameters and size. The caller frees them. */
static uint32_t *timed_cells(const struct pairs *pairs, size_t *count)
{
    uint32_t *order = cells_sorted(pairs->cells);

    *count = 0;
    for (size_t i = 0; i < pairs->cells->count; i++)
        if (order[i] < pairs->cell_count && pairs_have_cell(pairs, order[i]) &&
            (!pairs->baseline || pairs_have_cell(pairs->baseline, order[i])))
            order[(*count)++] = order[i];
    return order;
}

/* From the first of `rest`: the cells of its benchmark, or at most BAND_SIZES of its series. */
static struct band band_from(const struct pairs *pairs, struct band rest, bool is_whole_benchmark)
{
    const struct cell *cells = pairs->cells->items, *first = &cells[rest.cells[0]];
    struct band band = { rest.cells, 1 };

    while (band.count < rest.count &&
           (is_whole_benchmark
                ? same_text(first->benchmark, cells[rest.cells[band.count]].benchmark)
                : band.count < BAND_SIZES && cell_same_series(first, &cells[rest.cells[band.count]])))
        band.count++;
    return band;
}

/* Among hundreds of cells, a few rounds of some agree by chance. None is taken to be quieter than most. */
static double usual_deviation(const struct pairs *pairs, struct band all)
{
    double *gains = judge_gains_room(pairs), *deviations = xcalloc(all.count, sizeof *deviations);
    size_t rounds;

    for (size_t i = 0; i < all.count; i++)
        deviations[i] = judge_band_test(pairs, (struct band){ &all.cells[i], 1 }, gains, &rounds).deviation;
    const double usual = median_of(deviations, all.count);

    free(gains);
    free(deviations);
    return usual;
}

/* Nor is a cell quieter than the sizes beside it: the shortest are timed in a few ticks of the clock. */
static double nearby_deviation(const struct pairs *pairs, struct band all, size_t at)
{
    const struct cell *cells = pairs->cells->items, *cell = &cells[all.cells[at]];
    size_t first = at, end = at + 1;

    while (first && at - first < BAND_SIZES && cell_same_series(cell, &cells[all.cells[first - 1]]))
        first--;
    while (end < all.count && end - at <= BAND_SIZES && cell_same_series(cell, &cells[all.cells[end]]))
        end++;
    return usual_deviation(pairs, (struct band){ &all.cells[first], end - first });
}

static bool is_change(struct t_test test, enum direction direction, struct bar bar, double level)
{
    return direction * test.mean >= bar.least && t_test_p(test, direction, bar.margin) < level;
}

bool *judge_changes(const struct pairs *pairs, enum direction direction, struct bar bar)
{
    size_t count, rounds;
    uint32_t *order = timed_cells(pairs, &count);
    double *gains = judge_gains_room(pairs);
    bool *mask = mask_create(pairs);
    const double usual = usual_deviation(pairs, (struct band){ order, count });

    for (size_t i = 0, next_benchmark = 0; i < count; i++) {
        const struct band rest = { &order[i], count - i };
        const struct band bands[] = { { &order[i], 1 },
                                      band_from(pairs, rest, false),
                                      band_from(pairs, rest, i == next_benchmark) };

        for (const struct band *band = bands; band < bands + 2 + (i == next_benchmark); band++) {
            /* Bonferroni, by the band's size. A cell is tested alone, in BAND_SIZES runs and in its
             * benchmark. */
            const double level = bar.error_rate > 0
                                     ? bar.error_rate / (BAND_SIZES + 2) * (double)band->count / (double)count
                                 : bar.doubts_lone_cells && band->count == 1 ? LONE_CELL_ERROR_RATE
                                                                             : ERROR_RATE;
            struct t_test test = judge_band_test(pairs, *band, gains, &rounds);

            test.deviation = fmax(test.deviation, usual / sqrt((double)band->count));
            if (band->count == 1 && is_change(test, direction, bar, level))
                test.deviation =
                    fmax(test.deviation, nearby_deviation(pairs, (struct band){ order, count }, i));
            if (is_change(test, direction, bar, level))
                for (const uint32_t *cell = band->cells; cell < band->cells + band->count; cell++)
                    mask[*cell] |= direction * judge_cell(pairs, *cell).test.mean >= bar.least / 2;
        }
        next_benchmark += i == next_benchmark ? bands[2].count : 0;
    }
    free(order);
    free(gains);
    return mask;
}

/* The most that two neighbouring sizes near a cell have moved together between equal launches. Some do so
 * twofold, by where their shared memory happens to lie. */
static double twins_reach(const struct pairs *twins, const struct cell *near)
{
    size_t count;
    uint32_t *order = timed_cells(twins, &count);
    const struct size_range sizes = { near->bytes >> BAND_SIZES, near->bytes << BAND_SIZES };
    double reach = 0;

    for (size_t i = 0; i + 1 < count; i++) {
        const struct cell *cell = &twins->cells->items[order[i]];

        if (!same_text(cell->benchmark, near->benchmark) || !size_range_holds(sizes, cell->bytes) ||
            !cell_same_series(cell, &twins->cells->items[order[i + 1]]))
            continue;
        for (const double *gains = twins->gains; gains < twins->gains + twins->rounds * twins->cell_count;
             gains += twins->cell_count)
            if (gains[order[i]] * gains[order[i + 1]] > 0)
                reach = fmax(reach, fmin(fabs(gains[order[i]]), fabs(gains[order[i + 1]])));
    }
    free(order);
    return reach;
}

/* Whether both cells are below `limit` in several of the same rounds. */
static bool lose_together(const struct pairs *pairs, const uint32_t cells[2], double limit)
{
    size_t lost = 0;

    for (size_t round = 0; round < pairs->rounds; round++)
        lost += pairs->gains[round * pairs->cell_count + cells[0]] < limit &&
                pairs->gains[round * pairs->cell_count + cells[1]] < limit;
    return lost >= LEAST_TESTED_VALUES && lost > pairs->rounds / 5; /* more than a trimmed mean passes over */
}

/* A loss that comes and goes with the machine's state is a loss, though the mean may be a gain. Only lockstep
 * can tell it from noise. */
static void recurring_losses_mark(const struct pairs *pairs, bool *mask)
{
    size_t count;
    uint32_t *order = timed_cells(pairs, &count);
    const struct cell *cells = pairs->cells->items;

    double noise = 0; /* of the benchmark */

    for (size_t i = 0; pairs->is_lockstep && pairs->twins && i + 1 < count; i++) {
        if (!i || !same_text(cells[order[i - 1]].benchmark, cells[order[i]].benchmark))
            noise = usual_deviation(pairs, band_from(pairs, (struct band){ &order[i], count - i }, true));
        if (cell_same_series(&cells[order[i]], &cells[order[i + 1]]) &&
            lose_together(pairs, &order[i], -BAND_CHANGE - DOUBT * fmax(BAND_CHANGE, noise)) &&
            lose_together(pairs, &order[i], -BAND_CHANGE - twins_reach(pairs->twins, &cells[order[i]])))
            mask[order[i]] = mask[order[i + 1]] = true;
    }
    free(order);
}

static bool knows_noise(const struct pairs *pairs)
{
    return pairs->twins && pairs->twins->rounds >= LEAST_TESTED_VALUES;
}

/* Unmarks the cells that take part in no change. */
static void mask_narrow(const struct pairs *pairs, enum direction direction, struct bar bar, bool *mask)
{
    bool *changed = memchr(mask, true, pairs->cell_count) ? judge_changes(pairs, direction, bar) : NULL;

    for (size_t cell = 0; changed && cell < pairs->cell_count; cell++)
        mask[cell] &= changed[cell];
    free(changed);
}

/* Sets `shown` to a mask of the cells for which it is shown. */
static enum evidence evidence_find(const struct pairs *pairs, enum direction direction, bool **shown)
{
    struct bar bar = { BAND_CHANGE, .margin = BAND_CHANGE };
    struct pairs earlier = *pairs;
    enum evidence evidence = EVIDENCE_NONE;
    bool *suspected = judge_changes(pairs, direction, bar);

    earlier.rounds = pairs->rounds > RECHECK_ROUNDS ? pairs->rounds - RECHECK_ROUNDS : 0;
    *shown = memcpy(mask_create(pairs), suspected, pairs->cell_count * sizeof *suspected);
    mask_narrow(&earlier, direction, bar, *shown);
    bar.doubts_lone_cells = direction == SLOWER && pairs->rounds < LEAST_ROUNDS + RECHECK_ROUNDS;
    if (bar.doubts_lone_cells)
        mask_narrow(pairs, direction, bar, *shown);
    if (direction == SLOWER)
        recurring_losses_mark(pairs, knows_noise(pairs) ? *shown : suspected);
    for (size_t cell = 0; cell < pairs->cell_count && evidence != EVIDENCE_SHOWN; cell++)
        evidence = (*shown)[cell] ? EVIDENCE_SHOWN : suspected[cell] ? EVIDENCE_SUSPECTED : evidence;
    free(suspected);
    return evidence;
}

enum evidence judge_bands(const struct pairs *pairs, enum direction direction)
{
    bool *shown = NULL;
    const enum evidence evidence = pairs->rounds < LEAST_TESTED_VALUES || pairs_weight(pairs, NULL) > 0
                                       ? EVIDENCE_NONE
                                       : evidence_find(pairs, direction, &shown);

    free(shown);
    return evidence;
}

/* Frees `changed`. */
static struct effects effects_describe(const struct pairs *pairs, enum direction direction, bool *changed)
{
    struct effects effects = { 0 };

    for (size_t first = 0; first < pairs->cell_count; first++) {
        struct effect effect = { pairs->cells->items[first].benchmark, NO_SIZES, 0 };

        if (!changed[first])
            continue;
        for (size_t i = first; i < pairs->cell_count; i++) {
            const struct cell *cell = &pairs->cells->items[i];

            if (changed[i] && same_text(cell->benchmark, effect.benchmark))
                effect.sizes = size_range_join(effect.sizes, (struct size_range){ cell->bytes, cell->bytes });
        }
        /* Over the whole range, so that the cells between the clear ones count too. */
        bool *range = mask_create(pairs);

        mask_mark(pairs, range, effect.benchmark, effect.sizes, true);
        effect.speedup = exp(judge_gain(pairs, range).gain.median);
        /* Where those go the other way, the clear ones speak alone. */
        for (size_t i = 0; direction * log(effect.speedup) < (direction == SLOWER ? BAND_CHANGE : TIE_GAIN) &&
                           i < pairs->cell_count;
             i++)
            range[i] &= changed[i];
        const struct estimate estimate = judge_gain(pairs, range);

        /* A loss in only some of the rounds is given as it was at its worst. */
        effect.speedup =
            exp(direction == SLOWER && estimate.gain.median > -BAND_CHANGE ? estimate.worst_round
                                                                           : estimate.gain.median);
        mask_mark(pairs, changed, effect.benchmark, ALL_SIZES, false);
        effect.sizes = effect.sizes.max_bytes ? effect.sizes : ALL_SIZES;
        *ARRAY_APPEND(effects) = effect;
        free(range);
    }
    effects_sort(&effects);
    free(changed);
    return effects;
}

struct effects judge_effects(const struct pairs *pairs, enum direction direction)
{
    bool *changed;

    evidence_find(pairs, direction, &changed);
    /* With no rounds to check it again, only a far larger change is believed. */
    if (pairs->rounds < LEAST_TESTED_VALUES + RECHECK_ROUNDS) {
        bool *large =
            judge_changes(pairs, direction, (struct bar){ 2 * BAND_CHANGE, .margin = 2 * BAND_CHANGE });

        for (size_t cell = 0; cell < pairs->cell_count; cell++)
            changed[cell] |= large[cell];
        free(large);
    }
    return effects_describe(pairs, direction, changed);
}

struct effects judge_steady_gains(const struct pairs *pairs)
{
    bool *gained = mask_create(pairs);

    for (uint32_t cell = 0; cell < pairs->cell_count; cell++)
        gained[cell] = judge_cell(pairs, cell).worst_round > 2 * BAND_CHANGE;
    return effects_describe(pairs, FASTER, gained);
}

struct effects judge_recurring_losses(const struct pairs *pairs)
{
    bool *lost = mask_create(pairs);

    if (knows_noise(pairs) && !(pairs_weight(pairs, NULL) > 0))
        recurring_losses_mark(pairs, lost);
    return effects_describe(pairs, SLOWER, lost);
}

struct effect judge_best_region(const struct pairs *pairs)
{
    size_t count;
    uint32_t *order = timed_cells(pairs, &count);
    double *excess = xcalloc(count, sizeof *excess), best = 0;
    const struct cell *cells = pairs->cells->items;
    struct effect region = { NULL, ALL_SIZES, NAN };
    struct sizes sizes = { 0 };

    for (size_t i = 0; i < count; i++) {
        excess[i] = judge_cell(pairs, order[i]).gain.median - TIE_GAIN / 2;
        sizes_add(&sizes, cells[order[i]].bytes);
    }
    double *below = xcalloc(sizes.count + 1, sizeof *below); /* the sum over the sizes before each */

    for (size_t at = 0; at < sizes.count; at++) {
        below[at + 1] = below[at];
        for (size_t i = 0; i < count; i++)
            below[at + 1] += cells[order[i]].bytes == sizes.items[at] ? excess[i] : 0;
        for (size_t first = 0; first + BAND_SIZES <= at + 1; first++)
            if (below[at + 1] - below[first] > best) {
                best = below[at + 1] - below[first];
                region.sizes = (struct size_range){ first ? sizes.items[first] : 0,
                                                    at + 1 < sizes.count ? sizes.items[at] : NO_UPPER_SIZE };
            }
    }
    for (size_t first = 0, length; first < count; first += length) {
        double sum = 0;

        length = band_from(pairs, (struct band){ &order[first], count - first }, true).count;
        for (size_t i = first; i < first + length; i++)
            sum += excess[i];
        if (length >= BAND_SIZES && sum > best) {
            best = sum;
            region = (struct effect){ cells[order[first]].benchmark, ALL_SIZES, NAN };
        }
    }
    free(order);
    free(excess);
    free(below);
    sizes_clear(&sizes);
    return pairs_weight(pairs, NULL) > 0 ? (struct effect){ NULL, ALL_SIZES, NAN } : region;
}

double judge_extreme_band(const struct pairs *pairs, enum direction direction)
{
    size_t count;
    uint32_t *order = timed_cells(pairs, &count);
    double best = -INFINITY;

    for (size_t i = 0; i < count && !(pairs->cells->items[order[i]].weight > 0); i++) {
        const struct band band = band_from(pairs, (struct band){ &order[i], count - i }, false);

        if (band.count == BAND_SIZES || !i ||
            !cell_same_series(&pairs->cells->items[order[i - 1]], &pairs->cells->items[order[i]]))
            best = fmax(best, direction == FASTER ? judge_band(pairs, band).worst_round
                                                  : -judge_band(pairs, band).best_round);
    }
    free(order);
    return direction * best;
}
