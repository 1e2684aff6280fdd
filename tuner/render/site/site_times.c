/* The times themselves: a row for each size, and a column for each series. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/analysis/figures.h"
#include "tuner/render/series_words.h"

#include <stdlib.h>
#include <string.h>

/* More would not fit a page. */
enum { MOST_SERIES = 8 };

enum group { GROUP_PAIRS, GROUP_MESSAGE_RATES, GROUP_CALLS, GROUP_LAUNCH };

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

static enum group group_of(const struct cell *cell)
{
    if (same_text(cell->benchmark, "startup") || same_text(cell->benchmark, "memory"))
        return GROUP_LAUNCH;
    if (strstr(cell->benchmark, "message_rate"))
        return GROUP_MESSAGE_RATES;
    return strstr(cell->benchmark, "latency") || strstr(cell->benchmark, "bandwidth") ? GROUP_PAIRS
                                                                                      : GROUP_CALLS;
}

/* A sweep's other candidates are shown as gains. Logs have little else to show than their times. */
static size_t shown_candidates(const struct target *target)
{
    return target_is_imported(target) ? target->candidates.count : 1;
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

static struct grid grid_make(const struct selection *selection, const uint32_t *order, enum group group,
                             const char *suite)
{
    const struct cells *cells = &selection->results->cells;
    struct grid grid = { .results = selection->results };
    bool *timed = timed_cells(selection);

    for (struct series series = { order, order }; series.first < order + cells->count;
         series.first = series.end) {
        const struct cell *first = &cells->items[*series.first];
        const bool belongs = group_of(first) == group && same_text(series_suite(first), suite) &&
                             !cell_is_rewritten(first) && !cell_is_application(first);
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
    char *title = series_title(cell, false),
         *heading = xformat("%s (%s)", title, reading_unit(series_reading(cell), cell));

    table_add_column(table, heading, ALIGN_RIGHT);
    free(heading);
    free(title);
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
                row[column] = number_format(reading_of(series_reading(cell), cell, figures[*index].value));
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
            table_take_cell(sheet->table, candidate_label(&target->candidates.items[candidate]));
        table_add_cell(sheet->table, "%s", bytes_format(*bytes).text);
        for (size_t column = 0; column < grid->columns.count; column++)
            table_add_cell(sheet->table, "%s", row[column].text);
    }
    free(row);
    free(figures);
}

static void grid_add(const struct site *site, struct document *document, const struct grid *grid,
                     const char *caption, const char *kind)
{
    struct sheet sheet = sheet_open(site, document, caption);

    if (grid->names_settings)
        table_add_column(sheet.table, "Settings", ALIGN_LEFT);
    table_add_column(sheet.table, "Size", ALIGN_RIGHT);
    ARRAY_FOREACH (const struct series, series, grid->columns)
        column_add(sheet.table, &grid->results->cells.items[*series->first]);
    ARRAY_FOREACH (const struct advice, advice, site->selection->advice)
        for (size_t candidate = 0; candidate < shown_candidates(advice->target); candidate++)
            rows_add(&sheet, grid, advice->target, candidate);
    sheet_close(&sheet, kind, NULL);
}

/* Shares the columns evenly among as few tables as will hold them. */
static void suite_add(const struct site *site, struct document *document, enum group group, const char *suite)
{
    static const char *const subjects[] = { [GROUP_PAIRS] = "Between pairs of ranks",
                                            [GROUP_MESSAGE_RATES] = "Message rates of all pairs together",
                                            [GROUP_CALLS] = "Time of one call",
                                            [GROUP_LAUNCH] = "Start-up time and memory of a rank" };
    uint32_t *order = cells_sorted(&site->selection->results->cells);
    struct grid grid = grid_make(site->selection, order, group, suite);
    const size_t count = grid.columns.count, tables = (count + MOST_SERIES - 1) / MOST_SERIES;

    for (size_t i = 0; i < tables; i++) {
        struct grid part = grid;
        char *caption =
            xformat("%s%s%s%s%s", subjects[group], suite ? " in " : "", suite ? suite : "",
                    grid.names_settings ? "" : ", with the default settings", i ? ", continued" : "");

        part.columns.items += i * count / tables;
        part.columns.count = (i + 1) * count / tables - i * count / tables;
        grid_add(site, document, &part, caption, group >= GROUP_CALLS ? "collectives" : "point-to-point");
        free(caption);
    }
    free(grid.columns.items);
    sizes_clear(&grid.sizes);
    free(order);
}

/* The suites time in different ways, so they do not share a table. */
static void group_add(const struct site *site, struct document *document, enum group group,
                      const char *legend)
{
    static const char *const suites[] = { NULL, "OSU", "IMB" };
    const size_t before = document->blocks.count;

    for (size_t i = 0; i < COUNT_OF(suites); i++)
        suite_add(site, document, group, suites[i]);
    if (document->blocks.count > before)
        document_paragraph(
            document, "Medians over %s, rounded to their noise.%s",
            results_are_imported(site->selection->results) ? "the runs in the logs" : "launches", legend);
}

void site_add_point_to_point(const struct site *site, struct document *document)
{
    group_add(site, document, GROUP_PAIRS,
              " The latency of a send is half a round trip, and 1 MB is a million bytes.");
    group_add(site, document, GROUP_MESSAGE_RATES, "");
}

void site_add_collectives(const struct site *site, struct document *document)
{
    group_add(site, document, GROUP_CALLS, "");
    group_add(site, document, GROUP_LAUNCH, "");
}
