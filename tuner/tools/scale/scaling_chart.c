#include <math.h>
#include <stdlib.h>

#include "tuner/format/chart.h"
#include "tuner/tools/scale/scaling_text.h"

enum { IDEAL_STYLE, MEASURED_STYLE, PREDICTED_STYLE, COMPUTATION_STYLE, MPI_STYLE };
#define US_PER_S 1e6

static struct interval times(struct interval value, double factor)
{
    return (struct interval){ factor * value.low, factor * value.median, factor * value.high };
}

static struct interval plotted(const struct scaling *scaling, enum scaling_chart kind, double size,
                               struct interval time_s, struct interval efficiency)
{
    if (kind == SCALING_TIME)
        return times(time_s, US_PER_S);
    return times(efficiency, kind == SCALING_SPEEDUP ? size / scaling->rows.items->size : 100);
}

static void ideal_add(const struct scaling *scaling, enum scaling_chart kind, struct chart *chart)
{
    const struct scaling_row *base = scaling->rows.items;
    struct chart_series *ideal = chart_add_series(chart, "ideal", IDEAL_STYLE);

    ideal->is_reference = true;
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        const struct interval time_s =
            times(base->values[MEASURE_TIME], scaling->request.is_weak ? 1 : (double)base->size / row->size);

        if (row->is_best)
            *ARRAY_APPEND(ideal->points) =
                (struct chart_point){ row->size,
                                      plotted(scaling, kind, row->size, time_s, base->efficiency) };
    }
}

static void measured_add(const struct scaling *scaling, enum scaling_chart kind, enum measure measure,
                         struct chart_series *series)
{
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows)
        if (row->is_best)
            *ARRAY_APPEND(series->points) =
                (struct chart_point){ row->size, plotted(scaling, kind, row->size, row->values[measure],
                                                         row->efficiency) };
}

static void predicted_point_add(const struct scaling *scaling, enum scaling_chart kind, double size,
                                struct chart_series *series)
{
    const struct interval value =
        model_predict(&scaling->models[kind == SCALING_TIME ? MEASURE_TIME : scaling->judged], size);
    const struct interval efficiency = { scaling_efficiency(scaling, size, value.high),
                                         scaling_efficiency(scaling, size, value.median),
                                         scaling_efficiency(scaling, size, value.low) };

    *ARRAY_APPEND(series->points) =
        (struct chart_point){ size, plotted(scaling, kind, size, value, efficiency) };
}

static void predicted_add(const struct scaling *scaling, enum scaling_chart kind, struct chart *chart)
{
    const struct counts *sizes = &scaling->request.predict;
    const struct model *model = &scaling->models[kind == SCALING_TIME ? MEASURE_TIME : scaling->judged];

    if (!sizes->count || !model->laws.count || !scaling->models[scaling->judged].laws.count)
        return;
    struct chart_series *series = chart_add_series(chart, "predicted", PREDICTED_STYLE);
    if (sizes->items[0] > model->largest)
        predicted_point_add(scaling, kind, model->largest, series);
    for (size_t i = 0; i < sizes->count; i++)
        predicted_point_add(scaling, kind, sizes->items[i], series);
}

void scaling_write_chart(const struct scaling *scaling, enum scaling_chart kind, FILE *out)
{
    static const struct axis axes[] = { [SCALING_SPEEDUP] = { "Speed-up", QUANTITY_NUMBER, true },
                                        [SCALING_EFFICIENCY] = { "Efficiency, %", QUANTITY_NUMBER, false },
                                        [SCALING_TIME] = { "Time", QUANTITY_TIME, true } };
    struct chart chart = { .caption = { scaling->request.is_weak ? "Weak scaling" : "Strong scaling",
                                        scaling->study->subject,
                                        scaling->study->origin == ORIGIN_SIMULATED ? "simulated" : NULL },
                           .x = { size_unit_headings[scaling->unit], QUANTITY_COUNT, true },
                           .y = axes[kind] };

    measured_add(scaling, kind, MEASURE_TIME,
                 chart_add_series(&chart,
                                  scaling->study->origin == ORIGIN_SIMULATED ? "simulated" : "measured",
                                  MEASURED_STYLE));
    if (kind == SCALING_TIME && scaling_has(scaling, MEASURE_MPI)) {
        measured_add(scaling, kind, MEASURE_COMPUTATION,
                     chart_add_series(&chart, "computation", COMPUTATION_STYLE));
        measured_add(scaling, kind, MEASURE_MPI, chart_add_series(&chart, "MPI", MPI_STYLE));
    }
    predicted_add(scaling, kind, &chart);
    ideal_add(scaling, kind, &chart);
    chart_write_svg(&chart, SVG_IN_FILE, out);
    chart_clear(&chart);
}
