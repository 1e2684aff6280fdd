#include "tuner/analysis/figures.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/method.h"

struct figure figure_of(double *values, size_t count)
{
    struct figure figure = { count, median_interval(values, count, 1 - CONFIDENCE) };

    /* The values are sorted by now. */
    if (count && !isfinite(figure.value.low))
        figure.value = (struct interval){ values[0], figure.value.median, values[count - 1] };
    return figure;
}

struct figure *figures_of(const struct results *results, const struct target *target, size_t candidate)
{
    ARRAY_OF(double) *times = xcalloc(results->cells.count, sizeof *times);
    struct figure *figures = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (launch->candidate != candidate || !status_is_usable(launch->status) || !launch->timings.count)
            continue;
        figures = figures ? figures : xcalloc(results->cells.count, sizeof *figures);
        ARRAY_FOREACH (const struct timing, timing, launch->timings)
            if (timing->algorithm == DEFAULT_ALGORITHM)
                *ARRAY_APPEND(times[timing->cell]) = timing->value;
    }
    for (size_t cell = 0; figures && cell < results->cells.count; cell++) {
        if (times[cell].count)
            figures[cell] = figure_of(times[cell].items, times[cell].count);
        free(times[cell].items);
    }
    free(times);
    return figures;
}
