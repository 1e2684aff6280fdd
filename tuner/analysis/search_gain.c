#include "tuner/analysis/search_gain.h"

#include <stdlib.h>

#include "tuner/analysis/imported_contrast.h"

struct search_gain search_gain_of(const struct results *results, const struct target *target,
                                  size_t candidate)
{
    if (target_is_imported(target)) {
        const struct contrast contrast = contrast_with_default(results, target, candidate);

        return (struct search_gain){ contrast.estimate.gain, 0, judge_finding(contrast.estimate),
                                     contrast.faster, contrast.slower };
    }
    struct pairs pairs =
        pairs_between(results, target, WHOLE_STAGE(STAGE_RACE), DEFAULT_CANDIDATE, candidate);
    const struct estimate estimate = judge_gain(&pairs, NULL);
    /* One value says nothing of the noise. */
    const struct search_gain found = { pairs.rounds > 1 ? estimate_bounds(estimate) : estimate.gain,
                                       pairs.rounds, judge_finding(estimate), judge_effects(&pairs, FASTER),
                                       judge_effects(&pairs, SLOWER) };

    pairs_clear(&pairs);
    return found;
}

void search_gain_clear(struct search_gain *found)
{
    free(found->faster.items);
    free(found->slower.items);
}
