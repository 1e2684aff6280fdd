/* The times themselves: a row for each size, and a column for each series. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/render/series_words.h"

#include <stdlib.h>

/* More would not fit a page. */
enum { MOST_SERIES = 8 };

struct grid {
    ARRAY_OF(struct series) columns; /* borrowed */
    struct sizes sizes;
    bool names_settings;
};

/* A sweep's other candidates are shown as gains. Logs have little else to show than their times. */
static size_t shown_candidates(const struct target *target)
{
    return target_is_imported(target) ? target->candidates.count : 1;
}

/* Adds the series as a column, with the sizes at which it was timed, unless there are none. */
static void grid_extend(struct grid *grid, const struct selection *selection, const struct series *series)
{
    bool is_timed = false;

    ARRAY_FOREACH (const struct advice, advice, selection->advice)
        for (size_t i = 0; i < shown_candidates(advice->target); i++) {
            const struct figures *figures = &advice->measurements->candidates[i].figures;

            grid->names_settings |= i != DEFAULT_CANDIDATE;
            ARRAY_FOREACH (const uint32_t, index, series->cells)
                if (figures_find(figures, *index)) {
                    sizes_add(&grid->sizes, selection->results->cells.items[*index].bytes);
                    is_timed = true;
                }
        }
    if (is_timed)
        *ARRAY_APPEND(grid->columns) = *series;
}

static void row_add(struct sheet *sheet, const struct grid *grid, const struct advice *advice,
                    size_t candidate, size_t bytes)
{
    const struct figures *figures = &advice->measurements->candidates[candidate].figures;
    const struct advice *other = selection_counterpart(sheet->selection, advice);
    struct short_text row[MOST_SERIES] = { 0 };
    bool has_figure = false;

    /* The times with GPU buffers are columns of the host's rows. */
    if (other && advice->target->shape.buffers)
        return;
    ARRAY_FOREACH (const struct series, series, grid->columns)
        ARRAY_FOREACH (const uint32_t, index, series->cells) {
            const struct cell *cell = &sheet->selection->results->cells.items[*index];
            const struct figure *figure = cell->bytes == bytes ? figures_find(figures, *index) : NULL;

            if (!figure && other && cell->bytes == bytes)
                figure = figures_find(&other->measurements->candidates[DEFAULT_CANDIDATE].figures, *index);
            if (figure) {
                row[series - grid->columns.items] =
                    number_format(reading_of(series->reading, cell, figure->value));
                has_figure = true;
            }
        }
    if (!has_figure)
        return;
    sheet_row(sheet, advice->target);
    if (grid->names_settings)
        table_take_cell(sheet->table, candidate_label(&advice->target->candidates.items[candidate]));
    table_add_cell(sheet->table, "%s", bytes_format(bytes).text);
    for (size_t column = 0; column < grid->columns.count; column++)
        table_add_cell(sheet->table, "%s", row[column].text);
}

/* The libraries of a shape stand together at each size, to be compared. */
static void shape_add(struct sheet *sheet, const struct grid *grid, const struct advice *first,
                      const struct advice *end)
{
    for (size_t candidate = 0, count = 1; candidate < count; candidate++)
        ARRAY_FOREACH (const size_t, bytes, grid->sizes)
            for (const struct advice *advice = first; advice < end; advice++) {
                const size_t shown = shown_candidates(advice->target);

                count = shown > count ? shown : count;
                if (candidate < shown)
                    row_add(sheet, grid, advice, candidate, *bytes);
            }
}

static void grid_add(struct sheet *sheet, const struct grid *grid, const char *caption)
{
    struct table *table = sheet_open(sheet, caption);

    if (grid->names_settings)
        table_add_column(table, "Settings", ALIGN_LEFT);
    table_add_column(table, "Size", ALIGN_RIGHT);
    ARRAY_FOREACH (const struct series, series, grid->columns) {
        char *title = series_title(series, false),
             *heading = xformat("%s (%s)", title, reading_unit(series->reading, series->first));

        table_add_column(table, heading, ALIGN_RIGHT);
        free(heading);
        free(title);
    }
    const struct advice *first = sheet->selection->advice.items,
                        *last = first + sheet->selection->advice.count;

    for (const struct advice *end = first; first < last; first = end) {
        while (end < last && !shape_compare(&first->target->shape, &end->target->shape))
            end++;
        shape_add(sheet, grid, first, end);
    }
    sheet_close(sheet, NULL);
}

/* Shares the columns evenly among as few tables as will hold them. */
static void suite_add(struct sheet *sheet, enum series_group group, const char *subject, const char *suite)
{
    struct grid grid = { 0 };

    ARRAY_FOREACH (const struct series, series, sheet->selection->series)
        if (series->group == group && same_text(series->suite, suite) && !series->is_rewritten)
            grid_extend(&grid, sheet->selection, series);
    const size_t count = grid.columns.count, tables = (count + MOST_SERIES - 1) / MOST_SERIES;

    for (size_t i = 0; i < tables; i++) {
        struct grid part = grid;
        char *caption =
            xformat("%s%s%s%s%s", subject, suite ? " in " : "", suite ? suite : "",
                    grid.names_settings ? "" : ", with the default settings", i ? ", continued" : "");

        part.columns.items += i * count / tables;
        part.columns.count = (i + 1) * count / tables - i * count / tables;
        grid_add(sheet, &part, caption);
        free(caption);
    }
    free(grid.columns.items);
    sizes_clear(&grid.sizes);
}

/* The suites time in different ways, so they do not share a table. */
static void group_add(struct sheet *sheet, enum series_group group, const char *subject, const char *legend)
{
    const size_t before = sheet->document->blocks.count;

    suite_add(sheet, group, subject, NULL);
    suite_add(sheet, group, subject, "OSU");
    suite_add(sheet, group, subject, "IMB");
    if (sheet->document->blocks.count > before)
        document_paragraph(
            sheet->document, "Medians over %s, rounded to their noise.%s",
            results_are_imported(sheet->selection->results) ? "the runs in the logs" : "launches", legend);
}

void site_add_point_to_point(struct sheet *sheet)
{
    group_add(sheet, GROUP_PAIRS, "Between pairs of ranks", " " PAIRS_LEGEND);
    group_add(sheet, GROUP_MESSAGE_RATES, "Message rates of all pairs together", "");
}

void site_add_collectives(struct sheet *sheet)
{
    group_add(sheet, GROUP_CALLS, "Time of one call", "");
    group_add(sheet, GROUP_LAUNCH, "Start-up time and memory of a rank", "");
}
