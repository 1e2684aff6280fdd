#include "tuner/analysis/showing.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/figures.h"
#include "tuner/analysis/rejections.h"

#include <math.h>
#include <stdlib.h>

struct interval gain_over_rounds(const struct pairs *pairs, const bool *mask)
{
    struct interval gain = pairs_estimate(pairs, mask, 1 - CONFIDENCE).gain;

    if (isfinite(gain.low))
        return gain;
    gain.low = gain.high = gain.median;
    for (size_t round = 0; round < pairs->rounds; round++) {
        gain.low = fmin(gain.low, pairs_round_gain(pairs, round, mask));
        gain.high = fmax(gain.high, pairs_round_gain(pairs, round, mask));
    }
    return gain;
}

static double unpaired_gain(const struct results *results, const struct target *target, size_t candidate)
{
    struct figure *before = figures_of(results, target, DEFAULT_CANDIDATE, DEFAULT_ALGORITHM);
    struct figure *after = figures_of(results, target, candidate, DEFAULT_ALGORITHM);
    double sum = 0, count = 0;

    for (size_t cell = 0; cell < results->cells.count; cell++)
        if (before[cell].launches && after[cell].launches) {
            sum += log(before[cell].value.median / after[cell].value.median) *
                   (results->cells.items[cell].higher_is_better ? -1 : 1);
            count++;
        }
    free(after);
    free(before);
    return count > 0 ? sum / count : NAN;
}

struct showing showing_of(const struct results *results, const struct target *target, size_t candidate)
{
    struct pairs pairs = pairs_between(results, target, STAGE_RACE, DEFAULT_CANDIDATE, candidate, SIZE_MAX);
    struct showing showing = { gain_over_rounds(&pairs, NULL), pairs.rounds,
                               isfinite(pairs_estimate(&pairs, NULL, 1 - CONFIDENCE).gain.low),
                               effects_find(&pairs, FASTER, RACE_HARM_RATE),
                               effects_find(&pairs, SLOWER, RACE_HARM_RATE) };

    if (!pairs.rounds && target_survey(target)->origin == ORIGIN_IMPORTED)
        showing.gain.median = unpaired_gain(results, target, candidate);
    /* One value says nothing of the noise. */
    if (pairs.rounds <= 1)
        showing.gain = (struct interval){ -INFINITY, showing.gain.median, INFINITY };
    pairs_clear(&pairs);
    return showing;
}

bool showing_is_tie(const struct showing *showing)
{
    const struct interval *gain = &showing->gain;

    return fabs(gain->median) < TIE_GAIN || (showing->rounds > 1 && gain->low <= 0 && gain->high >= 0);
}

void showing_clear(struct showing *showing)
{
    free(showing->faster.items);
    free(showing->slower.items);
}
