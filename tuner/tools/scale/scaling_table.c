#include <math.h>

#include "tuner/tools/scale/scaling_text.h"

/* Longer times read better as hours and minutes. */
#define MOST_PLAIN_SECONDS 7200

enum column_kind {
    COLUMN_SIZE,
    COLUMN_NODES,
    COLUMN_RANKS,
    COLUMN_THREADS,
    COLUMN_CORES,
    COLUMN_GPUS,
    COLUMN_RUNS,
    COLUMN_TIME,
    COLUMN_METRIC,
    COLUMN_COMPUTATION,
    COLUMN_MPI,
    COLUMN_SPEEDUP,
    COLUMN_EFFICIENCY,
    COLUMN_COST,
    COLUMN_REMARK,
    COLUMN_KINDS
};

const char *const size_unit_names[] = { "cores", "GPUs", "nodes" }, *const size_unit_headings[] = { "Cores",
                                                                                                    "GPUs",
                                                                                                    "Nodes" };

static const char *measure_heading(const struct scaling *scaling, enum measure measure)
{
    static const char *const headings[] = { "Time", "Metric", "Computation", "MPI" };

    return measure == MEASURE_METRIC && scaling->study->figure_heading ? scaling->study->figure_heading
                                                                       : headings[measure];
}

struct short_text scaling_size_format(const struct scaling *scaling, double size)
{
    static const char *const singulars[] = { "core", "GPU", "node" };
    struct short_text out;

    snprintf(out.text, sizeof out.text, "%.0f %s", size,
             (size == 1 ? singulars : size_unit_names)[scaling->unit]);
    return out;
}

/* Three significant digits, or a whole number. */
static struct short_text digits_format(double value)
{
    struct short_text out;

    snprintf(out.text, sizeof out.text, "%.*f",
             value > 0 ? (int)fmin(fmax(2 - floor(log10(value * 1.0005)), 0), 15) : 0, value);
    return out;
}

static double unit_choose(double seconds, const char **name)
{
    *name = seconds >= 0.1 || seconds == 0 ? "s" : seconds >= 1e-3 ? "ms" : "µs";
    return seconds >= 0.1 || seconds == 0 ? 1 : seconds >= 1e-3 ? 1e-3 : 1e-6;
}

struct short_text seconds_format(double seconds)
{
    const char *name;
    const double unit_s = unit_choose(seconds, &name);
    struct short_text out;

    if (seconds >= MOST_PLAIN_SECONDS)
        return duration_format(seconds);
    snprintf(out.text, sizeof out.text, "%.40s %s", digits_format(seconds / unit_s).text, name);
    return out;
}

/* "22.0 s (21.8-22.5)". A `whole` number has no decimals. */
static void interval_add(struct table *table, struct interval value, double unit, const char *suffix,
                         bool is_whole)
{
    const double numbers[] = { value.median / unit, value.low / unit, value.high / unit };
    struct short_text texts[COUNT_OF(numbers)];

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (is_whole)
            snprintf(texts[i].text, sizeof texts[i].text, "%.0f", numbers[i]);
        else
            texts[i] = digits_format(numbers[i]);
    if (value.high > value.low)
        table_add_cell(table, "%s%s (%s-%s)", texts[0].text, suffix, texts[1].text, texts[2].text);
    else
        table_add_cell(table, "%s%s", texts[0].text, suffix);
}

static void measure_add(struct table *table, const struct scaling *scaling, enum measure measure,
                        struct interval value)
{
    const bool is_hours = value.median >= MOST_PLAIN_SECONDS;
    const char *name = "h";
    const double unit_s = is_hours ? 3600 : unit_choose(value.median, &name);
    char suffix[8];

    snprintf(suffix, sizeof suffix, " %s", name);
    if (measure == MEASURE_METRIC)
        interval_add(table, scaling_shown(scaling, measure, value), 1, "", false);
    else
        interval_add(table, value, unit_s, suffix, false);
}

static int count_of(const struct scaling_row *row, enum column_kind kind)
{
    const struct job_size *size = &row->job->size;
    const int counts[] = { row->size,
                           size->nodes,
                           size->ranks,
                           size->threads,
                           size->cores,
                           size->gpus,
                           (int)study_job_runs(row->job) };

    return counts[kind];
}

/* A count earns its column by saying more than the size does. */
static bool column_is_shown(const struct scaling *scaling, enum column_kind kind)
{
    bool over_one = false, differs = false;

    if (kind >= COLUMN_TIME && kind <= COLUMN_MPI)
        return scaling_has(scaling, (enum measure)(kind - COLUMN_TIME));
    if (kind == COLUMN_COST || kind == COLUMN_SPEEDUP)
        return !scaling->study->is_benchmark &&
               (kind == COLUMN_SPEEDUP || scaling_has(scaling, MEASURE_TIME));
    if (kind == COLUMN_SIZE || kind > COLUMN_RUNS)
        return true;
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        over_one |= count_of(row, kind) > (kind != COLUMN_GPUS);
        differs |= count_of(row, kind) != row->size;
    }
    return over_one && (differs || kind == COLUMN_RUNS || kind == COLUMN_THREADS);
}

static const char *remark_of(const struct scaling *scaling, const struct scaling_row *row)
{
    const bool has_rival = row + 1 < scaling->rows.items + scaling->rows.count && !row[1].is_best;

    if (row == scaling->recommended && scaling->rows.count > 1)
        return "recommended";
    return row->beaten_by && !scaling->study->is_benchmark ? "slower"
           : row->is_best && has_rival                     ? "best layout"
                                                           : "";
}

static void cell_add(struct table *table, const struct scaling *scaling, const struct scaling_row *row,
                     enum column_kind kind)
{
    const double hours = row->values[MEASURE_TIME].median / 3600;

    if (kind <= COLUMN_RUNS)
        table_add_cell(table, "%d", count_of(row, kind));
    else if (kind <= COLUMN_MPI)
        measure_add(table, scaling, (enum measure)(kind - COLUMN_TIME), row->values[kind - COLUMN_TIME]);
    else if (kind == COLUMN_SPEEDUP)
        interval_add(table, row->speedup, 1, "", false);
    else if (kind == COLUMN_EFFICIENCY)
        interval_add(table, row->efficiency, 0.01, "%", true);
    else if (kind == COLUMN_COST)
        table_add_cell(table, "%s", digits_format(row->size * hours).text);
    else
        table_add_cell(table, "%s", remark_of(scaling, row));
}

static void queue_table_add(const struct scaling *scaling, struct document *document)
{
    struct table *table = document_table(document, "With the wait in the queue");

    table_add_column(table, size_unit_headings[scaling->unit], ALIGN_RIGHT);
    table_add_column(table, "Wait", ALIGN_RIGHT);
    table_add_column(table, "Run", ALIGN_RIGHT);
    table_add_column(table, "Time to solution", ALIGN_RIGHT);
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        if (isnan(row->solution_s) || (!row->is_best && row != scaling->recommended))
            continue;
        table_add_cell(table, "%d", row->size);
        table_add_cell(table, "%s", duration_format(row->wait_s).text);
        table_add_cell(table, "%s", duration_format(row->solution_s - row->wait_s).text);
        table_add_cell(table, "%s", duration_format(row->solution_s).text);
    }
    if (!table->cells.count)
        document_remove_last(document);
}

void scaling_add_table(const struct scaling *scaling, struct document *document)
{
    static const char *const costs[] = { "Core-hours", "GPU-hours", "Node-hours" };
    const char *const headings[COLUMN_KINDS] = { size_unit_headings[scaling->unit],
                                                 "Nodes",
                                                 "Ranks",
                                                 "Threads",
                                                 "Cores",
                                                 "GPUs",
                                                 "Runs",
                                                 measure_heading(scaling, MEASURE_TIME),
                                                 measure_heading(scaling, MEASURE_METRIC),
                                                 measure_heading(scaling, MEASURE_COMPUTATION),
                                                 measure_heading(scaling, MEASURE_MPI),
                                                 "Speed-up",
                                                 "Efficiency",
                                                 costs[scaling->unit],
                                                 "" };
    struct table *table = document_table(document, NULL);
    bool is_shown[COLUMN_KINDS];

    for (int kind = 0; kind < COLUMN_KINDS; kind++)
        if ((is_shown[kind] = column_is_shown(scaling, kind)))
            table_add_column(table, headings[kind], kind == COLUMN_REMARK ? ALIGN_LEFT : ALIGN_RIGHT);
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows)
        for (int kind = 0; kind < COLUMN_KINDS; kind++)
            if (is_shown[kind])
                cell_add(table, scaling, row, kind);
    if (is_shown[COLUMN_RUNS])
        document_paragraph(
            document,
            "%s are medians. In brackets: the 95%% interval, or with under six runs their whole range.",
            scaling_has(scaling, MEASURE_TIME) ? "Times" : "Rates");
    queue_table_add(scaling, document);
}

void scaling_add_predictions(const struct scaling *scaling, struct document *document)
{
    const struct counts *sizes = &scaling->request.predict;
    char caption[80];

    snprintf(caption, sizeof caption, "Predicted, not measured, with %.0f%% ranges",
             100 * PREDICTION_CONFIDENCE);
    struct table *table = document_table(document, caption);
    table_add_column(table, size_unit_headings[scaling->unit], ALIGN_RIGHT);
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        if (scaling->models[measure].laws.count)
            table_add_column(table, measure_heading(scaling, measure), ALIGN_RIGHT);
    table_add_column(table, "Efficiency", ALIGN_RIGHT);
    for (size_t i = 0; i < sizes->count; i++) {
        const double size = sizes->items[i],
                     judged = law_value(scaling->models[scaling->judged].laws.items, size);

        table_add_cell(table, "%.0f", size);
        for (int measure = 0; measure < MEASURE_COUNT; measure++)
            if (scaling->models[measure].laws.count)
                measure_add(table, scaling, measure, model_predict(&scaling->models[measure], size));
        table_add_cell(table, "%.0f%%", 100 * scaling_efficiency(scaling, size, judged));
    }
}
