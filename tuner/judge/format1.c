#include "tuner/judge/format1.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/changes.h"

struct estimate format1_gain(const struct pairs *pairs, const bool *cells)
{
    struct estimate estimate = judge_gain(pairs, cells);
    double *gains = xcalloc(pairs->rounds, sizeof *gains);

    estimate.gain = median_interval(gains, judge_rounds(pairs, cells, gains), ERROR_RATE / 2);
    free(gains);
    return estimate;
}

/* Their bar for harm: over 10% slower, and clearly slower at all. */
static bool is_harmful(const struct pairs *pairs)
{
    bool *harmed = judge_changes(pairs, SLOWER, (struct bar){ BAND_CHANGE, 0, .error_rate = ERROR_RATE });
    const bool any = judge_gain(pairs, harmed).cells > 0 && !(pairs_weight(pairs, NULL) > 0);

    free(harmed);
    return any;
}

static bool any_launch_failed(const struct target *target, struct launch_span span)
{
    for (size_t at = span.first; at < span.end; at++) {
        const struct launch *launch = &target->launches.items[at];

        if (launch->stage == span.stage && launch->candidate != DEFAULT_CANDIDATE &&
            !status_is_usable(launch->status))
            return true;
    }
    return false;
}

size_t format1_safe_attempt(const struct results *results, const struct target *target)
{
    size_t safe = 0;

    for (size_t attempt = 1;
         attempt <= target->proposals.count && !target->proposals.items[attempt - 1].method; attempt++) {
        struct pairs pairs = attempt_pairs(results, target, attempt);
        bool *cells = attempt_cells(results, target, attempt, NULL, NULL);
        const struct interval gain = format1_gain(&pairs, cells).gain;
        const double weight = pairs_weight(&pairs, cells);

        if (any_launch_failed(target, attempt_span(target, attempt)) || is_harmful(&pairs))
            safe = 0;
        else if (pairs.rounds >= (size_t)target->proposals.items[attempt - 1].rounds && gain.low > 0 &&
                 (weight > 0 ? run_gain(weight, gain.median) : gain.median) >= TIE_GAIN)
            safe = attempt;
        free(cells);
        pairs_clear(&pairs);
    }
    return safe;
}
