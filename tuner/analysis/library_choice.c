#include "tuner/analysis/library_choice.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/analysis/confirmation.h"

static struct pairs pairs_of(const struct results *results, const struct advice *reference,
                             const struct advice *other)
{
    return pairs_across(results, (struct entrant){ reference->target, reference->candidate },
                        (struct entrant){ other->target, other->candidate });
}

static bool took_turns(const struct advice *advice)
{
    return target_turns(advice->target) >= LEAST_ROUNDS;
}

/* Each library that beats the best so far takes its place. */
static const struct advice *leader_find(const struct results *results, const struct advice *advice,
                                        size_t count)
{
    const struct advice *leader = NULL;

    for (const struct advice *next = advice; next < advice + count; next++) {
        struct pairs pairs = leader ? pairs_of(results, leader, next) : (struct pairs){ 0 };

        if (took_turns(next) && (!leader || pairs_estimate(&pairs, NULL, 1).gain.median > 0))
            leader = next;
        pairs_clear(&pairs);
    }
    return leader;
}

static int fastest_first(const void *left, const void *right)
{
    const double a = ((const struct rival *)left)->estimate.gain.median,
                 b = ((const struct rival *)right)->estimate.gain.median;

    return (a < b) - (a > b);
}

struct library_choice library_choice_make(const struct results *results, const struct advice *advice,
                                          size_t count)
{
    const struct advice *leader = leader_find(results, advice, count);
    struct library_choice choice = { .shape = advice->target->shape };

    for (const struct advice *other = advice; leader && other < advice + count; other++) {
        struct pairs pairs = pairs_of(results, leader, other);
        const struct estimate estimate = pairs_estimate(&pairs, NULL, 1 - CONFIDENCE);
        const double error_rate = (1 - CONFIDENCE) / (double)(count - 1);

        if (other != leader && isfinite(estimate.gain.low))
            *ARRAY_APPEND(choice.rivals) = (struct rival){
                other->target->mpi, estimate, estimate.gain.high < 0 && estimate.gain.median <= -TIE_GAIN,
                effects_find(&pairs, FASTER, error_rate), effects_find(&pairs, SLOWER, error_rate)
            };
        pairs_clear(&pairs);
    }
    if (choice.rivals.count) {
        choice.leader = leader->target->mpi;
        qsort(choice.rivals.items, choice.rivals.count, sizeof *choice.rivals.items, fastest_first);
    }
    return choice;
}

void library_choice_clear(struct library_choice *choice)
{
    ARRAY_FOREACH (struct rival, rival, choice->rivals) {
        free(rival->faster.items);
        free(rival->slower.items);
    }
    free(choice->rivals.items);
}
