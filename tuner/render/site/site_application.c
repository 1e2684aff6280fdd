/* The runs of the plan's application: a row for each setting. It has no message size to go by. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/analysis/figures.h"
#include "tuner/render/series_words.h"

#include <stdlib.h>

#define MICROSECONDS_PER_SECOND 1e6

const struct cell *site_application_cell(const struct selection *selection)
{
    ARRAY_FOREACH (const struct cell, cell, selection->results->cells)
        if (cell_is_application(cell))
            return cell;
    return NULL;
}

static void row_add(struct sheet *sheet, const struct advice *advice, size_t candidate,
                    const struct cell *cell)
{
    const struct results *results = sheet->site->selection->results;
    struct figure *figures = figures_of(results, advice->target, candidate, DEFAULT_ALGORITHM);
    const struct figure figure = figures[cell - results->cells.items];
    const double unit = same_text(cell->unit, TIME_UNIT) ? MICROSECONDS_PER_SECOND : 1;

    free(figures);
    if (!figure.launches)
        return;
    char *label = candidate_summary(&advice->target->candidates.items[candidate]);
    sheet_row(sheet, advice->target);
    table_add_cell(sheet->table, "%s%s", label,
                   advice->confirmed && candidate == advice->candidate ? " (advised)" : "");
    sheet_interval(sheet, (struct interval){ figure.value.low / unit, figure.value.median / unit,
                                             figure.value.high / unit });
    table_add_cell(sheet->table, "%zu", figure.launches);
    free(label);
}

void site_add_application(const struct site *site, struct document *document)
{
    const struct cell *cell = site_application_cell(site->selection);

    if (!cell)
        return;
    struct sheet sheet = sheet_open(site, document, "Runs of the application");
    const char *heading = same_text(cell->unit, TIME_UNIT) ? "Wall time (s)"
                          : cell->higher_is_better         ? "Metric (higher is better)"
                                                           : "Metric (lower is better)";
    TABLE_ADD_COLUMNS(sheet.table, ALIGN_LEFT, "Settings");
    TABLE_ADD_COLUMNS(sheet.table, ALIGN_RIGHT, heading, "Interval", "Runs");
    ARRAY_FOREACH (const struct advice, advice, site->selection->advice)
        for (size_t candidate = 0; candidate < advice->target->candidates.count; candidate++)
            row_add(&sheet, advice, candidate, cell);
    sheet_close(&sheet, "application",
                "Medians over all runs, with the 95% interval or, under six runs, their range. These runs "
                "are not paired, so their ratio can differ from a confirmed gain.");
}
