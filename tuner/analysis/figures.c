#include "tuner/analysis/figures.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/judge.h"

struct sample {
    double *items;
    size_t count;
};

struct figure figure_of(double *values, size_t count)
{
    struct figure figure = { count, median_interval(values, count, 1 - CONFIDENCE) };

    /* The values are sorted by now. */
    if (count && !isfinite(figure.value.low))
        figure.value = (struct interval){ values[0], figure.value.median, values[count - 1] };
    return figure;
}

struct figure *figures_of(const struct results *results, const struct target *target, size_t candidate,
                          uint32_t algorithm)
{
    struct sample *samples = xcalloc(results->cells.count, sizeof *samples);
    struct figure *figures = xcalloc(results->cells.count, sizeof *figures);

    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        if (launch->candidate != candidate || !status_is_usable(launch->status))
            continue;
        ARRAY_FOREACH (const struct timing, timing, launch->timings)
            if (timing->algorithm == algorithm)
                *ARRAY_APPEND(samples[timing->cell]) = timing->value;
    }
    for (size_t cell = 0; cell < results->cells.count; cell++) {
        figures[cell] = figure_of(samples[cell].items, samples[cell].count);
        free(samples[cell].items);
    }
    free(samples);
    return figures;
}
