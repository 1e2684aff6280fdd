#include "tuner/judge/crossing.h"

#include <math.h>

/* The mean over the cells of one size. Only a change that every round shows counts. */
static double size_worth(const struct pairs *pairs, const bool *mask, size_t bytes)
{
    double sum = 0, count = 0;

    for (uint32_t cell = 0; cell < pairs->cell_count; cell++) {
        if (!mask[cell] || pairs->cells->items[cell].bytes != bytes || !pairs_have_cell(pairs, cell))
            continue;
        const struct estimate estimate = judge_cell(pairs, cell);

        sum += estimate.worst_round > BAND_CHANGE   ? estimate.worst_round
               : estimate.best_round < -BAND_CHANGE ? LOSS_WEIGHT * estimate.best_round
                                                    : 0;
        count++;
    }
    return count > 0 ? sum / count : 0;
}

size_t crossing_find(const struct curves *curves, const bool *mask)
{
    const struct cells *cells = curves->all_short.cells;
    struct sizes sizes = { 0 };
    double raised = 0, lowered = 0, best = 0;
    size_t threshold = 0;

    for (size_t cell = 0; cell < curves->all_short.cell_count; cell++)
        if (mask[cell] && cells->items[cell].bytes)
            sizes_add(&sizes, cells->items[cell].bytes);
    /* On the near side of the threshold in force, a curve is that of the same protocol, and adds nothing. */
    for (size_t i = 0; i < sizes.count; i++) {
        const size_t from_below = sizes.items[i], raised_to = from_below + from_below / 2,
                     from_above = sizes.items[sizes.count - 1 - i], lowered_to = from_above - from_above / 4;

        raised += size_worth(&curves->all_short, mask, from_below);
        if (raised > best + BAND_CHANGE && raised_to <= curves->spared.min_bytes / 2) {
            best = raised;
            threshold = raised_to;
        }
        lowered += size_worth(&curves->all_long, mask, from_above);
        if (lowered > best + BAND_CHANGE && lowered_to / 2 >= curves->spared.max_bytes) {
            best = lowered;
            threshold = lowered_to;
        }
    }
    sizes_clear(&sizes);
    return threshold;
}
