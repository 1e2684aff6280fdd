#include "tuner/analysis/contrast.h"

#include <stdlib.h>

#include "tuner/judge/changes.h"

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

void gain_rows_add(struct gain_rows *rows, const struct series *series, const char *algorithm, uint32_t cell,
                   struct estimate estimate)
{
    const bool is_tie = estimate.rounds < LEAST_TESTED_VALUES || judge_finding(estimate) == FINDING_TIE;
    struct gain_row *row = rows->count ? &rows->items[rows->count - 1] : NULL;

    if (!row || row->series != series || row->algorithm != algorithm) {
        row = ARRAY_APPEND(*rows);
        *row = (struct gain_row){ .series = series, .algorithm = algorithm };
    }
    *ARRAY_APPEND(row->gains) = (struct cell_gain){ cell, estimate, estimate_bounds(estimate), is_tie };
}

void gain_rows_add_pairs(struct gain_rows *rows, const struct series *series, const char *algorithm,
                         const struct pairs *pairs)
{
    ARRAY_FOREACH (const uint32_t, cell, series->cells)
        if (pairs_have_cell(pairs, *cell))
            gain_rows_add(rows, series, algorithm, *cell, judge_cell(pairs, *cell));
}

void gain_rows_clear(struct gain_rows *rows)
{
    ARRAY_FOREACH (struct gain_row, row, *rows)
        free(row->gains.items);
    free(rows->items);
}
