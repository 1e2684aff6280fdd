#include "tuner/analysis/figures.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/method.h"

struct figure figure_of(double *values, size_t count)
{
    struct figure figure = { count, .value = median_interval(values, count, 1 - CONFIDENCE) };

    /* The values are sorted by now. */
    if (count && !isfinite(figure.value.low))
        figure.value = (struct interval){ values[0], figure.value.median, values[count - 1] };
    return figure;
}

struct figures figures_of(const struct results *results, const struct target *target, size_t candidate)
{
    ARRAY_OF(double) *times = xcalloc(results->cells.count, sizeof *times);
    struct figures figures = { 0 };

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->candidate == candidate && status_is_usable(launch->status))
            ARRAY_FOREACH (const struct timing, timing, launch->timings)
                if (timing->algorithm == DEFAULT_ALGORITHM)
                    *ARRAY_APPEND(times[timing->cell]) = timing->value;
    for (uint32_t cell = 0; cell < results->cells.count; cell++)
        if (times[cell].items) {
            struct figure *figure = ARRAY_APPEND(figures);

            *figure = figure_of(times[cell].items, times[cell].count);
            figure->cell = cell;
            free(times[cell].items);
        }
    free(times);
    return figures;
}

static int cell_order(const void *key, const void *item)
{
    const uint32_t a = *(const uint32_t *)key, b = ((const struct figure *)item)->cell;

    return (a > b) - (a < b);
}

const struct figure *figures_find(const struct figures *figures, uint32_t cell)
{
    return figures->items ? bsearch(&cell, figures->items, figures->count, sizeof *figures->items, cell_order)
                          : NULL;
}
