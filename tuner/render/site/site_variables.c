/* The advised variables: what each sets, gains and costs, with the times before and after. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/render/series_words.h"

#include <math.h>
#include <stdlib.h>

void site_add_meanings(struct sheet *sheet)
{
    TABLE_ADD_COLUMNS(sheet_open(sheet, "The advised variables"), ALIGN_LEFT, "Variable", "What it sets",
                      "Most for");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_LEFT, "Memory added to each rank");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice)
        ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings) {
            if (advised->setting->knob != KNOB_VARIABLE)
                continue;
            sheet_row(sheet, advice->target);
            table_take_cell(sheet->table, setting_label(advised->setting));
            table_add_cell(sheet->table, "%s", advised_meaning(advised) ? advised_meaning(advised) : "");
            table_take_cell(sheet->table, effects_describe(&advised->faster, ON_PAGE));
            table_take_cell(sheet->table, advised_memory_describe(advised));
        }
    sheet_close(sheet, NULL);
}

/* Whether some variable of the advice gains most on this benchmark. */
static bool is_showcase(const struct advice *advice, const struct series *series)
{
    ARRAY_FOREACH (const struct advised_setting, advised, advice->verdict->settings)
        if (advised->faster.count && same_text(advised->faster.items->benchmark, series->first->benchmark))
            return !series->is_rewritten;
    return false;
}

static void curve_add(struct sheet *sheet, const struct advice *advice, const struct gain_row *row)
{
    const struct series *series = row->series;
    char *title = series_title(series, false);

    ARRAY_FOREACH (const struct cell_gain, gain, row->gains) {
        const struct cell *cell = &sheet->selection->results->cells.items[gain->cell];
        const struct figure *before = figures_find(&advice->measurements->before, gain->cell),
                            *after = figures_find(&advice->measurements->after, gain->cell);

        if (!before || !after || gain->is_tie)
            continue;
        sheet_row(sheet, advice->target);
        table_add_cell(sheet->table, "%s (%s)", title, reading_unit(series->reading, cell));
        table_add_cell(sheet->table, "%s", bytes_format(cell->bytes).text);
        table_add_cell(sheet->table, "%s",
                       number_format(reading_of(series->reading, cell, before->value)).text);
        table_add_cell(sheet->table, "%s",
                       number_format(reading_of(series->reading, cell, after->value)).text);
        table_add_cell(sheet->table, "%s", speedup_format(exp(gain->bounds.median)).text);
    }
    free(title);
}

static void curves_add(struct sheet *sheet)
{
    TABLE_ADD_COLUMNS(sheet_open(sheet, "Before and after, where each variable gains most"), ALIGN_LEFT,
                      "Benchmark");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_RIGHT, "Size", "Default", "With the advice", "Speed-up");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice)
        ARRAY_FOREACH (const struct gain_row, row, advice->measurements->gains)
            if (is_showcase(advice, row->series))
                curve_add(sheet, advice, row);
    sheet_close(sheet,
                "Medians over the rounds that confirmed the whole advice. Sizes that tie are left out.");
}

void site_add_variables(struct sheet *sheet)
{
    site_add_meanings(sheet);
    curves_add(sheet);
}
