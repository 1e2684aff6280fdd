#include "tuner/format/chart.h"
#include "tuner/tools/scale/scaling_text.h"

enum { IDEAL_STYLE, MEASURED_STYLE, PREDICTED_STYLE, COMPUTATION_STYLE, MPI_STYLE };
#define US_PER_S 1e6

static struct interval times(struct interval value, double factor)
{
    return (struct interval){ factor * value.low, factor * value.median, factor * value.high };
}

/* Each kind of chart shows one of the time and the efficiency. */
static void point_add(struct chart_series *series, const struct scaling *scaling, enum scaling_chart kind,
                      double size, struct interval time_s, struct interval efficiency)
{
    const double factor = kind == SCALING_SPEEDUP ? size / scaling->rows.items->size : 100;

    *ARRAY_APPEND(series->points) =
        (struct chart_point){ size,
                              kind == SCALING_TIME ? times(time_s, US_PER_S) : times(efficiency, factor) };
}

static void ideal_add(struct chart_series *series, const struct scaling *scaling, enum scaling_chart kind)
{
    const struct scaling_row *base = scaling->rows.items;

    series->is_reference = true;
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        const double share = scaling->request.is_weak ? 1 : (double)base->size / row->size;

        if (row->is_best)
            point_add(series, scaling, kind, row->size, times(base->values[MEASURE_TIME], share),
                      base->efficiency);
    }
}

static void measured_add(struct chart_series *series, const struct scaling *scaling, enum scaling_chart kind,
                         enum measure measure)
{
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows)
        if (row->is_best)
            point_add(series, scaling, kind, row->size, row->values[measure], row->efficiency);
}

static void predicted_add(struct chart_series *series, const struct scaling *scaling, enum scaling_chart kind,
                          const struct model *model, double size)
{
    const struct interval value = model_predict(model, size);
    const struct interval efficiency = { scaling_efficiency(scaling, size, value.high),
                                         scaling_efficiency(scaling, size, value.median),
                                         scaling_efficiency(scaling, size, value.low) };

    point_add(series, scaling, kind, size, value, efficiency);
}

void scaling_write_chart(const struct scaling *scaling, enum scaling_chart kind, FILE *out)
{
    static const struct axis axes[] = { [SCALING_SPEEDUP] = { "Speed-up", QUANTITY_NUMBER, true },
                                        [SCALING_EFFICIENCY] = { "Efficiency, %", QUANTITY_NUMBER, false },
                                        [SCALING_TIME] = { "Time", QUANTITY_TIME, true } };
    const struct model *model = &scaling->models[kind == SCALING_TIME ? MEASURE_TIME : scaling->judged];
    const struct sizes *sizes = &scaling->request.predict;
    const char *simulated = scaling->study->origin == ORIGIN_SIMULATED ? "simulated" : NULL;
    struct chart chart = { .caption = { scaling->request.is_weak ? "Weak scaling" : "Strong scaling",
                                        scaling->study->subject, simulated },
                           .x = { unit_words[scaling->unit].heading, QUANTITY_COUNT, true },
                           .y = axes[kind] };

    measured_add(chart_add_series(&chart, simulated ? simulated : "measured", MEASURED_STYLE), scaling, kind,
                 MEASURE_TIME);
    if (kind == SCALING_TIME && scaling_has(scaling, MEASURE_MPI)) {
        measured_add(chart_add_series(&chart, "computation", COMPUTATION_STYLE), scaling, kind,
                     MEASURE_COMPUTATION);
        measured_add(chart_add_series(&chart, "MPI", MPI_STYLE), scaling, kind, MEASURE_MPI);
    }
    if (sizes->count && model->laws.count && scaling->models[scaling->judged].laws.count) {
        struct chart_series *series = chart_add_series(&chart, "predicted", PREDICTED_STYLE);

        if (sizes->items[0] > model->largest)
            predicted_add(series, scaling, kind, model, model->largest);
        ARRAY_FOREACH (const size_t, size, *sizes)
            predicted_add(series, scaling, kind, model, *size);
    }
    ideal_add(chart_add_series(&chart, "ideal", IDEAL_STYLE), scaling, kind);
    chart_write_svg(&chart, SVG_IN_FILE, out);
    chart_clear(&chart);
}
