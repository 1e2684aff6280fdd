/* The figures that a reader asks for first: each library's latency and bandwidth, within and between nodes.
 */
#include "tuner/render/site/site_sheet.h"

#include "tuner/render/series_words.h"

#include <stdlib.h>

static const struct {
    const char *parameter, *words;
} localities[] = { { "intra-node", "within a node" },
                   { "inter-node", "between nodes" },
                   { "", "not recorded" } };

/* "0.82 us at 8 B": a time at the smallest size, or a rate at its highest. NULL if it was not timed. */
static char *headline_describe(const struct selection *selection, const struct advice *advice,
                               const struct series *series)
{
    const struct cell *best_cell = NULL;
    struct interval best = { 0 };

    ARRAY_FOREACH (const uint32_t, index, series->cells) {
        const struct cell *cell = &selection->results->cells.items[*index];
        const struct figure *figure =
            figures_find(&advice->measurements->candidates[DEFAULT_CANDIDATE].figures, *index);

        if (!figure)
            continue;
        const struct interval value = reading_of(series->reading, cell, figure->value);

        if (!best_cell || (series->reading == READING_BANDWIDTH && value.median > best.median)) {
            best_cell = cell;
            best = value;
        }
    }
    return best_cell ? xformat("%s %s at %s%s%s", number_format(best).text,
                               reading_unit(series->reading, best_cell), bytes_format(best_cell->bytes).text,
                               series->suite ? " in " : "", series->suite ? series->suite : "")
                     : NULL;
}

static char *headline_find(const struct selection *selection, const struct advice *advice,
                           const char *benchmark, const char *locality)
{
    char *text = NULL;

    ARRAY_FOREACH (const struct series, series, selection->series)
        if (!text && same_text(series->first->benchmark, benchmark) && !series->is_rewritten &&
            !cell_is_on_gpu(series->first) &&
            same_text(cell_parameter(series->first, "locality").text, locality))
            text = headline_describe(selection, advice, series);
    return text;
}

/* One pair says the same in every job, so each library's smallest shape speaks for the others. */
static void locality_add(struct sheet *sheet, size_t locality)
{
    struct strlist done = { 0 };

    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice) {
        if (strlist_contains(&done, advice->target->mpi))
            continue;
        char *latency = headline_find(sheet->selection, advice, "latency", localities[locality].parameter),
             *bandwidth =
                 headline_find(sheet->selection, advice, "bandwidth", localities[locality].parameter);

        if (latency || bandwidth) {
            strlist_add(&done, advice->target->mpi);
            sheet_row(sheet, advice->target);
            table_add_cell(sheet->table, "%s", localities[locality].words);
            table_add_cell(sheet->table, "%s", latency ? latency : "");
            table_add_cell(sheet->table, "%s", bandwidth ? bandwidth : "");
        }
        free(latency);
        free(bandwidth);
    }
    strlist_clear(&done);
}

void site_add_overview(struct sheet *sheet)
{
    TABLE_ADD_COLUMNS(sheet_open(sheet, "Between two ranks, with the default settings"), ALIGN_LEFT, "Where",
                      "Latency", "Highest bandwidth");
    for (size_t locality = 0; locality < COUNT_OF(localities); locality++)
        locality_add(sheet, locality);
    sheet_close(sheet, PAIRS_LEGEND);
}
