#include "tuner/analysis/library_choice.h"

#include <math.h>
#include <stdlib.h>

static struct pairs pairs_of(const struct results *results, const struct advice *reference,
                             const struct advice *other)
{
    return pairs_across(results, (struct library_side){ reference->target, reference->candidate },
                        (struct library_side){ other->target, other->candidate });
}

static bool took_turns(const struct advice *advice)
{
    return target_default_launches(advice->target, STAGE_LIBRARIES) >= LEAST_ROUNDS;
}

/* Each library that beats the best so far takes its place. */
static const struct advice *leader_find(const struct results *results, const struct advice *advice,
                                        size_t count)
{
    const struct advice *leader = NULL;

    for (const struct advice *next = advice; next < advice + count; next++) {
        struct pairs pairs = pairs_of(results, leader ? leader : next, next);

        if (took_turns(next) && (!leader || judge_gain(&pairs, NULL).gain.median > 0))
            leader = next;
        pairs_clear(&pairs);
    }
    return leader;
}

static int fastest_first(const void *left, const void *right)
{
    const double a = ((const struct rival *)left)->contrast.estimate.gain.median,
                 b = ((const struct rival *)right)->contrast.estimate.gain.median;

    return (a < b) - (a > b);
}

struct library_choice library_choice_make(const struct results *results, const struct advice *advice,
                                          size_t count)
{
    const struct advice *leader = leader_find(results, advice, count);
    struct library_choice choice = { .advice = { advice, count } };

    for (const struct advice *other = advice; leader && other < advice + count; other++) {
        struct pairs pairs = pairs_of(results, leader, other);
        const struct estimate estimate = judge_gain(&pairs, NULL);
        const bool is_behind = judge_finding(estimate) == FINDING_SLOWER;

        if (other != leader && isfinite(estimate.gain.low)) {
            *ARRAY_APPEND(choice.rivals) =
                (struct rival){ other->target, contrast_of_pairs(&pairs), is_behind };
            choice.leader = leader->target;
            choice.is_tied |= !is_behind;
        }
        pairs_clear(&pairs);
    }
    if (choice.rivals.items)
        qsort(choice.rivals.items, choice.rivals.count, sizeof *choice.rivals.items, fastest_first);
    return choice;
}

void library_choice_clear(struct library_choice *choice)
{
    ARRAY_FOREACH (struct rival, rival, choice->rivals)
        contrast_clear(&rival->contrast);
    free(choice->rivals.items);
}
