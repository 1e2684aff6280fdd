#include <math.h>

#include "tuner/tools/scale/scaling_text.h"

/* Longer times read better as hours and minutes. */
#define MOST_PLAIN_SECONDS 7200

enum count { COUNT_NODES, COUNT_RANKS, COUNT_THREADS, COUNT_CORES, COUNT_GPUS, COUNT_RUNS, COUNT_KINDS };

struct unit {
    double size;
    const char *suffix;
    int digits; /* significant ones, at least; 0 for whole numbers */
};

static const struct unit plain = { 1, "", 3 }, percent = { 0.01, "%", 0 };

/* One row of a table, with the heading of each cell. */
struct row_cells {
    struct strlist headings, texts;
};

const struct unit_words unit_words[] = {
    [SIZE_CORES] = { "cores", "core", "cores", "Cores", "Core-hours" },
    [SIZE_GPUS] = { "gpus", "GPU", "GPUs", "GPUs", "GPU-hours" },
    [SIZE_NODES] = { "nodes", "node", "nodes", "Nodes", "Node-hours" },
};

const struct measure_words measure_words[] = {
    [MEASURE_TIME] = { "time_s", "time", "Time" },
    [MEASURE_METRIC] = { "metric", "metric", "Metric" },
    [MEASURE_COMPUTATION] = { "computation_s", "computation", "Computation" },
    [MEASURE_MPI] = { "mpi_s", "MPI", "MPI" },
};

struct short_text scaling_size_format(const struct scaling *scaling, double size)
{
    const struct unit_words *words = &unit_words[scaling->unit];
    struct short_text out;

    snprintf(out.text, sizeof out.text, "%.0f %s", size, size == 1 ? words->singular : words->plural);
    return out;
}

static struct unit time_unit(double seconds)
{
    return seconds >= MOST_PLAIN_SECONDS    ? (struct unit){ 3600, " h", 3 }
           : seconds >= 0.1 || seconds == 0 ? (struct unit){ 1, " s", 3 }
           : seconds >= 1e-3                ? (struct unit){ 1e-3, " ms", 3 }
                                            : (struct unit){ 1e-6, " µs", 3 };
}

static struct short_text number_format(double value, struct unit unit, const char *suffix)
{
    const double number = value / unit.size;
    const double decimals = unit.digits && number > 0 ? unit.digits - 1 - floor(log10(number * 1.0005)) : 0;
    struct short_text out;

    snprintf(out.text, sizeof out.text, "%.*f%s", (int)fmin(fmax(decimals, 0), 15), number, suffix);
    return out;
}

struct short_text seconds_format(double seconds)
{
    const struct unit unit = time_unit(seconds);

    return seconds >= MOST_PLAIN_SECONDS ? duration_format(seconds)
                                         : number_format(seconds, unit, unit.suffix);
}

/* Takes over `text`. */
static void cell_add(struct row_cells *cells, const char *heading, char *text)
{
    strlist_add(&cells->headings, heading);
    strlist_take(&cells->texts, text);
}

/* The first row gives the table its columns. Clears `cells`. */
static void row_add(struct table *table, struct row_cells *cells)
{
    for (size_t i = table->columns.count; i < cells->headings.count; i++)
        table_add_column(table, cells->headings.items[i],
                         *cells->headings.items[i] ? ALIGN_RIGHT : ALIGN_LEFT);
    for (size_t i = 0; i < cells->texts.count; i++)
        table_add_cell(table, "%s", cells->texts.items[i]);
    strlist_clear(&cells->headings);
    strlist_clear(&cells->texts);
}

/* "22.0 s (21.8-22.5)". */
static char *interval_format(struct interval value, struct unit unit)
{
    const struct short_text median = number_format(value.median, unit, unit.suffix);

    if (!(value.high > value.low))
        return xstrdup(median.text);
    return xformat("%s (%s-%s)", median.text, number_format(value.low, unit, "").text,
                   number_format(value.high, unit, "").text);
}

static void measure_add(struct row_cells *cells, const struct scaling *scaling, enum measure measure,
                        struct interval value)
{
    const bool is_metric = measure == MEASURE_METRIC;
    const char *own_heading = is_metric ? scaling->study->figure_heading : NULL;

    cell_add(
        cells, own_heading ? own_heading : measure_words[measure].heading,
        interval_format(scaling_shown(scaling, measure, value), is_metric ? plain : time_unit(value.median)));
}

static int count_of(const struct study_job *job, enum count kind)
{
    const struct job_size *size = &job->size;
    const int counts[] = { size->nodes, size->ranks, size->threads,
                           size->cores, size->gpus,  (int)study_job_runs(job) };

    return counts[kind];
}

/* Hide a count that is never above 1 (0 for GPUs). Except for runs and threads, also hide one that always
 * equals the size. */
static bool count_is_shown(const struct scaling *scaling, enum count kind)
{
    bool over_one = false, differs = false;

    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        over_one |= count_of(row->job, kind) > (kind != COUNT_GPUS);
        differs |= count_of(row->job, kind) != row->size;
    }
    return over_one && (differs || kind == COUNT_RUNS || kind == COUNT_THREADS);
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

static void queue_table_add(const struct scaling *scaling, struct document *document)
{
    struct table *table = document_table(document, "With the wait in the queue");

    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, unit_words[scaling->unit].heading, "Wait", "Run",
                      "Time to solution");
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
    static const char *const count_headings[] = { "Nodes", "Ranks", "Threads", "Cores", "GPUs", "Runs" };
    const struct unit_words *unit = &unit_words[scaling->unit];
    struct table *table = document_table(document, NULL);
    struct row_cells cells = { 0 };
    bool is_shown[COUNT_KINDS];

    for (int kind = 0; kind < COUNT_KINDS; kind++)
        is_shown[kind] = count_is_shown(scaling, kind);
    ARRAY_FOREACH (const struct scaling_row, row, scaling->rows) {
        const double cost = row->size * (row->values[MEASURE_TIME].median / 3600);

        cell_add(&cells, unit->heading, xformat("%d", row->size));
        for (int kind = 0; kind < COUNT_KINDS; kind++)
            if (is_shown[kind])
                cell_add(&cells, count_headings[kind], xformat("%d", count_of(row->job, kind)));
        for (int measure = 0; measure < MEASURE_COUNT; measure++)
            if (scaling_has(scaling, measure))
                measure_add(&cells, scaling, measure, row->values[measure]);
        if (!scaling->study->is_benchmark)
            cell_add(&cells, "Speed-up", interval_format(row->speedup, plain));
        cell_add(&cells, "Efficiency", interval_format(row->efficiency, percent));
        if (!scaling->study->is_benchmark && scaling_has(scaling, MEASURE_TIME))
            cell_add(&cells, unit->cost_heading, xstrdup(number_format(cost, plain, "").text));
        cell_add(&cells, "", xstrdup(remark_of(scaling, row)));
        row_add(table, &cells);
    }
    if (is_shown[COUNT_RUNS])
        document_paragraph(
            document,
            "%s are medians. In brackets: the 95%% interval, or with under six runs their whole range.",
            scaling_has(scaling, MEASURE_TIME) ? "Times" : "Rates");
    queue_table_add(scaling, document);
}

void scaling_add_predictions(const struct scaling *scaling, struct document *document)
{
    struct table *table = document_table(document, NULL);
    struct row_cells cells = { 0 };

    table->caption = xformat("Predicted, not measured, with %.0f%% ranges", 100 * PREDICTION_CONFIDENCE);
    ARRAY_FOREACH (const size_t, size, scaling->request.predict) {
        const double judged = law_value(scaling->models[scaling->judged].laws.items, *size);

        cell_add(&cells, unit_words[scaling->unit].heading, xformat("%zu", *size));
        for (int measure = 0; measure < MEASURE_COUNT; measure++)
            if (scaling->models[measure].laws.count)
                measure_add(&cells, scaling, measure, model_predict(&scaling->models[measure], *size));
        cell_add(&cells, "Efficiency", xformat("%.0f%%", 100 * scaling_efficiency(scaling, *size, judged)));
        row_add(table, &cells);
    }
}
