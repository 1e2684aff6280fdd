/* The runs of the plan's application: a row for each setting. It has no message size to go by. */
#include "tuner/render/site/site_sheet.h"

#include <stdlib.h>

#define MICROSECONDS_PER_SECOND 1e6

static void row_add(struct sheet *sheet, const struct advice *advice, size_t candidate,
                    const struct series *series)
{
    const struct figure *figure =
        figures_find(&advice->measurements->candidates[candidate].figures, *series->cells.items);
    const double unit = same_text(series->first->unit, TIME_UNIT) ? MICROSECONDS_PER_SECOND : 1;

    if (!figure)
        return;
    const struct interval value = { figure->value.low / unit, figure->value.median / unit,
                                    figure->value.high / unit };
    char *label = candidate_summary(&advice->target->candidates.items[candidate]);

    sheet_row(sheet, advice->target);
    table_add_cell(sheet->table, "%s%s", label,
                   advice->confirmed && candidate == advice->candidate ? " (advised)" : "");
    table_add_cell(sheet->table, "%s", number_format(value).text);
    table_add_cell(sheet->table, "%s", interval_format(value).text);
    table_add_cell(sheet->table, "%zu", figure->launches);
    free(label);
}

void site_add_application(struct sheet *sheet)
{
    const struct series *series = series_list_application(&sheet->selection->series);

    if (!series)
        return;
    const char *heading = same_text(series->first->unit, TIME_UNIT) ? "Wall time (s)"
                          : series->first->higher_is_better         ? "Metric (higher is better)"
                                                                    : "Metric (lower is better)";
    TABLE_ADD_COLUMNS(sheet_open(sheet, "Runs of the application"), ALIGN_LEFT, "Settings");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_RIGHT, heading, "Interval", "Runs");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice)
        for (size_t candidate = 0; candidate < advice->target->candidates.count; candidate++)
            row_add(sheet, advice, candidate, series);
    sheet_close(sheet,
                "Medians over all runs, with the 95% interval or, under six runs, their range. These runs "
                "are not paired, so their ratio can differ from a confirmed gain.");
}
