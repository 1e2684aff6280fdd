/* What the race of launch-level settings showed: distributions and transports. */
#include "tuner/render/site/site_sheet.h"

static void row_add(struct sheet *sheet, const struct advice *advice, size_t candidate)
{
    static const char *const words[] = {
        [FINDING_NONE] = "not compared",         [FINDING_SLOWER] = "slower",
        [FINDING_LOOKS_SLOWER] = "looks slower", [FINDING_TIE] = "tie",
        [FINDING_LOOKS_FASTER] = "looks faster", [FINDING_FASTER] = "faster"
    };
    const struct candidate_row *row = &advice->measurements->candidates[candidate];
    const size_t rounds = row->contrast.estimate.rounds;

    sheet_row(sheet, advice->target);
    table_take_cell(sheet->table, candidate_label(&advice->target->candidates.items[candidate]));
    sheet_speedup(sheet, row->gain);
    if (!results_are_imported(sheet->selection->results))
        table_take_cell(sheet->table, rounds ? xformat("%zu", rounds) : xstrdup(""));
    if (row->obstacle)
        table_add_cell(sheet->table, "%s", row->obstacle);
    else
        table_add_cell(sheet->table, "%s%s%s", row->is_tradeoff ? "trade-off" : words[row->finding],
                       row->is_advised              ? "; advised"
                       : row->finding > FINDING_TIE ? "; not advised"
                                                    : "",
                       row->is_unverified ? "; unverified" : "");
    sheet_effects(sheet, &row->contrast);
}

static void topic_add(struct sheet *sheet, enum topic topic, const char *caption)
{
    static const char logs_legend[] =
        "Over the benchmarks and sizes that the logs share, and not confirmed. The 95% interval needs four "
        "logs a side. With fewer, a setting only looks faster or slower. A tie is within 5%, or within the "
        "noise.";
    static const char race_legend[] =
        "Over everything measured, and not confirmed. With six rounds or more the interval is a 95% one. "
        "With fewer it is their whole range, and a setting that they cannot show to be faster or slower "
        "only looks so. A tie is within 5%, or within the noise.";
    const bool is_imported = results_are_imported(sheet->selection->results);

    TABLE_ADD_COLUMNS(sheet_open(sheet, caption), ALIGN_LEFT, "Settings");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_RIGHT, "Speed-up (x)", "Interval (x)");
    if (!is_imported)
        TABLE_ADD_COLUMNS(sheet->table, ALIGN_RIGHT, "Rounds");
    TABLE_ADD_COLUMNS(sheet->table, ALIGN_LEFT, "Result", "Faster for", "Slower for");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice)
        for (size_t i = 0; i < advice->target->candidates.count; i++)
            if (advice->measurements->candidates[i].topic == topic)
                row_add(sheet, advice, i);
    sheet_close(sheet, is_imported ? logs_legend : race_legend);
}

void site_add_distributions(struct sheet *sheet)
{
    topic_add(sheet, TOPIC_PLACEMENT, "Placements of ranks against the default");
}

void site_add_transports(struct sheet *sheet)
{
    topic_add(sheet, TOPIC_TRANSPORT, "Transports against the default");
}
