#include "tuner/analysis/showing.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/imported_contrast.h"
#include "tuner/analysis/standings.h"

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

static struct showing showing_of_logs(const struct results *results, const struct target *target,
                                      size_t candidate)
{
    const struct contrast contrast = contrast_with_default(results, target, candidate);

    return (struct showing){ contrast.estimate.gain, 0, isfinite(contrast.estimate.gain.low), contrast.faster,
                             contrast.slower };
}

struct showing showing_of(const struct results *results, const struct target *target, size_t candidate)
{
    if (target_is_imported(target))
        return showing_of_logs(results, target, candidate);
    struct pairs pairs = pairs_between(results, target, STAGE_RACE, DEFAULT_CANDIDATE, candidate, SIZE_MAX);
    struct showing showing = { gain_over_rounds(&pairs, NULL), pairs.rounds,
                               isfinite(pairs_estimate(&pairs, NULL, 1 - CONFIDENCE).gain.low),
                               effects_find(&pairs, FASTER, RACE_HARM_RATE),
                               effects_find(&pairs, SLOWER, RACE_HARM_RATE) };

    /* One value says nothing of the noise. */
    if (pairs.rounds <= 1)
        showing.gain = (struct interval){ -INFINITY, showing.gain.median, INFINITY };
    pairs_clear(&pairs);
    return showing;
}

bool showing_is_tie(const struct showing *showing)
{
    const struct interval *gain = &showing->gain;

    return fabs(gain->median) < TIE_GAIN || (isfinite(gain->low) && gain->low <= 0 && gain->high >= 0);
}

void showing_clear(struct showing *showing)
{
    free(showing->faster.items);
    free(showing->slower.items);
}
