/* The times themselves: a row for each size, and a column for each series. */
#include "tuner/render/site_sheet.h"

#include "tuner/analysis/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The cells of one series, ascending by size: a stretch of cells_sorted(). */
struct series {
    const uint32_t *first, *end;
};

struct grid {
    const struct results *results;
    ARRAY_OF(struct series) columns;
    struct sizes sizes;
    bool names_settings;
};

static bool is_rate(const struct cell *cell)
{
    return strstr(cell->benchmark, "bandwidth") && cell->messages > 0 && same_text(cell->unit, TIME_UNIT);
}

static bool is_point_to_point(const struct cell *cell)
{
    return strstr(cell->benchmark, "latency") || strstr(cell->benchmark, "bandwidth");
}

/* A sweep's other candidates are shown as gains. Logs have little else to show than their times. */
static size_t shown_candidates(const struct target *target)
{
    return target_survey(target)->origin == ORIGIN_IMPORTED ? target->candidates.count : 1;
}

static bool *timed_cells(const struct selection *selection)
{
    bool *timed = xcalloc(selection->results->cells.count, sizeof *timed);

    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        ARRAY_FOREACH (const struct launch, launch, advice->target->launches)
            if (launch->candidate < shown_candidates(advice->target) && status_is_usable(launch->status))
                ARRAY_FOREACH (const struct timing, timing, launch->timings)
                    timed[timing->cell] |= timing->algorithm == DEFAULT_ALGORITHM;
    return timed;
}

static struct grid grid_make(const struct selection *selection, const uint32_t *order, bool point_to_point)
{
    const struct cells *cells = &selection->results->cells;
    struct grid grid = { .results = selection->results };
    bool *timed = timed_cells(selection);

    for (struct series series = { order, order }; series.first < order + cells->count;
         series.first = series.end) {
        const struct cell *first = &cells->items[*series.first];
        const bool belongs =
            is_point_to_point(first) == point_to_point && !strstr(first->parameters, "buffers=rewritten");
        bool is_timed = false;

        for (; series.end < order + cells->count && cell_same_series(first, &cells->items[*series.end]);
             series.end++)
            if (belongs && timed[*series.end]) {
                sizes_add(&grid.sizes, cells->items[*series.end].bytes);
                is_timed = true;
            }
        if (is_timed)
            *ARRAY_APPEND(grid.columns) = series;
    }
    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        grid.names_settings |= shown_candidates(advice->target) > 1;
    free(timed);
    return grid;
}

static void column_add(struct table *table, const struct cell *cell)
{
    struct strlist words = { 0 }, parameters = { 0 };

    strlist_add(&words, cell->benchmark);
    strlist_split(&parameters, cell->parameters, " ");
    for (size_t i = 0; i < parameters.count; i++)
        strlist_add(&words, same_text(parameters.items[i], "locality=intra-node")   ? "within a node"
                            : same_text(parameters.items[i], "locality=inter-node") ? "between nodes"
                                                                                    : parameters.items[i]);
    strlist_addf(&words, "(%s)", is_rate(cell) ? "MB/s" : cell->unit);
    char *heading = strlist_join(&words, " ");
    table_add_column(table, heading, ALIGN_RIGHT);
    free(heading);
    strlist_clear(&parameters);
    strlist_clear(&words);
}

static struct interval shown_value(const struct cell *cell, struct interval time)
{
    if (!is_rate(cell))
        return time;
    return (struct interval){ cell_mb_per_s(cell, time.high), cell_mb_per_s(cell, time.median),
                              cell_mb_per_s(cell, time.low) };
}

/* Fills `row` with a text for each column, and says whether any has a figure. */
static bool row_fill(const struct grid *grid, const struct figure *figures, size_t bytes,
                     struct short_text *row)
{
    bool any = false;

    for (size_t column = 0; column < grid->columns.count; column++) {
        const struct series series = grid->columns.items[column];

        row[column] = (struct short_text){ "" };
        for (const uint32_t *index = series.first; index < series.end; index++) {
            const struct cell *cell = &grid->results->cells.items[*index];

            if (cell->bytes == bytes && figures[*index].launches) {
                row[column] = number_format(shown_value(cell, figures[*index].value));
                any = true;
            }
        }
    }
    return any;
}

static void rows_add(struct sheet *sheet, const struct grid *grid, const struct target *target,
                     size_t candidate)
{
    struct figure *figures = figures_of(grid->results, target, candidate, DEFAULT_ALGORITHM);
    struct short_text *row = xcalloc(grid->columns.count, sizeof *row);

    ARRAY_FOREACH (const size_t, bytes, grid->sizes) {
        if (!row_fill(grid, figures, *bytes, row))
            continue;
        sheet_row(sheet, target);
        if (grid->names_settings)
            sheet_take(sheet, candidate_label(&target->candidates.items[candidate]));
        table_add_cell(sheet->table, "%s", bytes_format(*bytes).text);
        for (size_t column = 0; column < grid->columns.count; column++)
            table_add_cell(sheet->table, "%s", row[column].text);
    }
    free(row);
    free(figures);
}

static struct sheet times_add(const struct site *site, struct document *document, bool point_to_point)
{
    const struct cells *cells = &site->selection->results->cells;
    uint32_t *order = cells_sorted(cells);
    struct grid grid = grid_make(site->selection, order, point_to_point);
    char *caption = xformat("%s%s", point_to_point ? "Between two ranks" : "Time of one call",
                            grid.names_settings ? "" : ", with the default settings");
    struct sheet sheet = sheet_open(site, document, caption);

    if (grid.names_settings)
        table_add_column(sheet.table, "Settings", ALIGN_LEFT);
    table_add_column(sheet.table, "Size", ALIGN_RIGHT);
    ARRAY_FOREACH (const struct series, series, grid.columns)
        column_add(sheet.table, &cells->items[*series->first]);
    ARRAY_FOREACH (const struct advice, advice, site->selection->advice)
        for (size_t candidate = 0; candidate < shown_candidates(advice->target); candidate++)
            rows_add(&sheet, &grid, advice->target, candidate);
    free(caption);
    free(grid.columns.items);
    sizes_clear(&grid.sizes);
    free(order);
    return sheet;
}

#define MEDIANS "Medians over launches, rounded to their noise."

void site_add_point_to_point(const struct site *site, struct document *document)
{
    struct sheet sheet = times_add(site, document, true);

    sheet_close(&sheet, "point-to-point",
                MEDIANS " Latency is half a round trip, and 1 MB is a million bytes.");
}

void site_add_collectives(const struct site *site, struct document *document)
{
    struct sheet sheet = times_add(site, document, false);

    sheet_close(&sheet, "collectives", MEDIANS);
}
