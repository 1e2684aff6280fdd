/* What imported logs suggest when they are too few to be tested. */
#include "tuner/tools/compare/comparison_steps.h"

#include <math.h>

void matchup_doubt_logs(struct matchup *matchup, const struct cells *cells, const uint32_t *shared,
                        const struct samples samples[SIDE_COUNT])
{
    for (size_t first = 0, end = 0; first < matchup->cell_count; first = end) {
        const char *benchmark = cells->items[shared[first]].benchmark;
        double loss = 0;

        for (; end < matchup->cell_count && same_text(cells->items[shared[end]].benchmark, benchmark); end++)
            loss += samples_of_cell(&samples[SIDE_NEW], shared[end]).mean -
                    samples_of_cell(&samples[SIDE_OLD], shared[end]).mean;
        strlist_addf(&matchup->doubts,
                     "%s took %.2fx as long, but under %d logs a side are too little to be sure", benchmark,
                     exp(loss / (double)(end - first)), LEAST_ALLOCATIONS);
    }
}
