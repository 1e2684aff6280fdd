#include "tuner/judge/judge.h"

#include <math.h>
#include <stdlib.h>

#define WANTED_POWER 0.9

/* Sets the band's gain in each round that timed it, and returns their number. */
static size_t round_gains(const struct pairs *pairs, struct band band, double *gains)
{
    size_t rounds = 0;

    for (size_t round = 0; round < pairs->rounds; round++) {
        double sum = 0, count = 0, weight_before = 0, weight_after = 0;

        for (size_t i = 0; i < band.count; i++) {
            const double gain = pairs->gains[round * pairs->cell_count + band.cells[i]],
                         weight = pairs->cells->items[band.cells[i]].weight;

            if (isnan(gain))
                continue;
            sum += gain;
            count++;
            weight_before += weight;
            weight_after += weight > 0 ? weight * exp(-gain) : 0;
        }
        if (count > 0)
            gains[rounds++] = weight_before > 0 ? log(weight_before / weight_after) : sum / count;
    }
    return rounds;
}

struct t_test judge_band_test(const struct pairs *pairs, struct band band, double *gains, size_t *rounds)
{
    const struct t_test before =
        pairs->baseline ? t_test_of(gains, round_gains(pairs->baseline, band, gains)) : (struct t_test){ 0 };
    struct t_test test = t_test_of(gains, *rounds = round_gains(pairs, band, gains));

    test = pairs->baseline ? t_test_between(test, before) : test;
    test.deviation = fmax(test.deviation, LEAST_DEVIATION);
    return test;
}

double *judge_gains_room(const struct pairs *pairs)
{
    return xcalloc(pairs->rounds + (pairs->baseline ? pairs->baseline->rounds : 0), sizeof(double));
}

struct estimate judge_band(const struct pairs *pairs, struct band band)
{
    double *gains = judge_gains_room(pairs);
    struct estimate estimate = { .is_lockstep = pairs->is_lockstep };

    estimate.test = judge_band_test(pairs, band, gains, &estimate.rounds);
    estimate.gain = median_interval(gains, estimate.rounds, ERROR_RATE);
    estimate.worst_round = estimate.rounds ? gains[0] : NAN;
    estimate.best_round = estimate.rounds ? gains[estimate.rounds - 1] : NAN;
    for (size_t i = 0; i < band.count; i++)
        estimate.cells += pairs_have_cell(pairs, band.cells[i]);
    free(gains);
    return estimate;
}

/* The caller frees its cells. */
static struct band band_of_mask(const struct pairs *pairs, const bool *mask)
{
    uint32_t *cells = xcalloc(pairs->cell_count, sizeof *cells);
    size_t count = 0;

    for (uint32_t cell = 0; cell < pairs->cell_count; cell++)
        if (!mask || mask[cell])
            cells[count++] = cell;
    return (struct band){ cells, count };
}

struct estimate judge_gain(const struct pairs *pairs, const bool *mask)
{
    const struct band band = band_of_mask(pairs, mask);
    const struct estimate estimate = judge_band(pairs, band);

    free((void *)band.cells);
    return estimate;
}

size_t judge_rounds(const struct pairs *pairs, const bool *mask, double *gains)
{
    const struct band band = band_of_mask(pairs, mask);
    const size_t rounds = round_gains(pairs, band, gains);

    free((void *)band.cells);
    return rounds;
}

struct estimate judge_cell(const struct pairs *pairs, uint32_t cell)
{
    return judge_band(pairs, (struct band){ &cell, 1 });
}

struct interval estimate_bounds(struct estimate estimate)
{
    return isfinite(estimate.gain.low)
               ? estimate.gain
               : (struct interval){ estimate.worst_round, estimate.gain.median, estimate.best_round };
}

enum finding judge_finding(struct estimate estimate)
{
    const struct interval bounds = estimate_bounds(estimate);
    const enum direction direction = bounds.median > 0 ? FASTER : SLOWER;

    if (isnan(bounds.median))
        return FINDING_NONE;
    if (fabs(bounds.median) < TIE_GAIN || (bounds.low <= 0 && bounds.high >= 0))
        return FINDING_TIE;
    /* In lockstep, a large enough change needs no second round. */
    if (isfinite(estimate.gain.low) ||
        (estimate.is_lockstep && fmin(fabs(bounds.low), fabs(bounds.high)) > PLAIN_CHANGE) ||
        t_test_p(estimate.test, direction, 0) < ERROR_RATE / 2)
        return direction == FASTER ? FINDING_FASTER : FINDING_SLOWER;
    return direction == FASTER ? FINDING_LOOKS_FASTER : FINDING_LOOKS_SLOWER;
}

void judge_together(const struct estimate *estimates, size_t count, bool *passes)
{
    size_t left = count, before;

    do {
        before = left;
        left = 0;
        for (size_t i = 0; i < count; i++)
            left += !(passes[i] = t_test_p(estimates[i].test, FASTER, 0) < ERROR_RATE / (double)before);
    } while (left && left < before);
}

double judge_noise(const struct pairs *twins)
{
    double *gains = xcalloc(2 * twins->rounds, sizeof *gains);
    const size_t rounds = judge_rounds(twins, NULL, gains);

    /* Which twin is the reference is chance, so each round counts both ways. */
    for (size_t round = 0; round < rounds; round++)
        gains[rounds + round] = -gains[round];
    const double noise = spread_of(gains, 2 * rounds);

    free(gains);
    return noise;
}

static bool is_likely_shown(double gain, double noise, size_t rounds)
{
    return median_interval_power(gain, fmax(noise, LEAST_DEVIATION), rounds, ERROR_RATE) >= WANTED_POWER;
}

int judge_rounds_needed(double gain, double noise)
{
    int rounds = LEAST_ROUNDS;

    /* The gain that won a race is likely to be overstated. */
    while (rounds < MOST_ROUNDS &&
           !is_likely_shown(fmax((gain + TIE_GAIN) / 2, TIE_GAIN), noise, (size_t)rounds))
        rounds++;
    return rounds;
}

double judge_detectable_gain(double noise, size_t rounds)
{
    /* The median must also stay above a tie. */
    double gain = TIE_GAIN + DOUBT * fmax(noise, LEAST_DEVIATION) / sqrt((double)rounds);

    while (!is_likely_shown(gain, noise, rounds))
        gain *= 1.02;
    return gain;
}
