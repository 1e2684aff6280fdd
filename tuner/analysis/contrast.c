#include "tuner/analysis/contrast.h"

#include <stdlib.h>

struct contrast contrast_of_pairs(const struct pairs *pairs)
{
    return (struct contrast){ .estimate = judge_gain(pairs, NULL),
                              .faster = judge_effects(pairs, FASTER),
                              .slower = judge_effects(pairs, SLOWER) };
}

void contrast_clear(struct contrast *contrast)
{
    free(contrast->faster.items);
    free(contrast->slower.items);
}

struct cell_gain cell_gain_of(struct estimate estimate)
{
    return (struct cell_gain){ estimate, estimate_bounds(estimate),
                               estimate.rounds < LEAST_TESTED_VALUES ||
                                   judge_finding(estimate) == FINDING_TIE };
}

struct cell_gain *cell_gains_of_pairs(const struct pairs *pairs)
{
    struct cell_gain *gains = xcalloc(pairs->cell_count, sizeof *gains);

    for (uint32_t cell = 0; cell < pairs->cell_count; cell++)
        if (pairs_have_cell(pairs, cell))
            gains[cell] = cell_gain_of(judge_cell(pairs, cell));
    return gains;
}
