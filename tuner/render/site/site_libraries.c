#include "tuner/render/site/site_sheet.h"

#include <math.h>

static bool is_ranked(const struct library_choice *choice, const struct target *target)
{
    ARRAY_FOREACH (const struct rival, rival, choice->rivals)
        if (rival->target == target)
            return true;
    return target == choice->leader;
}

static void row_add(struct sheet *sheet, const struct target *target, const char *result,
                    struct contrast contrast)
{
    sheet_row(sheet, target);
    sheet_speedup(sheet, contrast.estimate.gain);
    table_add_cell(sheet->table, "%s", result);
    sheet_effects(sheet, &contrast);
}

void site_add_libraries(struct sheet *sheet)
{
    /* Logs were not made in turns, so no ranking will ever come of them. */
    if (results_are_imported(sheet->selection->results))
        return;
    struct table *table = sheet_open(sheet, "Libraries, each with its own advised settings");

    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Relative speed (x)", "95% interval (x)");
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Result", "Faster for", "Slower for");
    ARRAY_FOREACH (const struct library_choice, choice, sheet->selection->choices) {
        if (choice->leader)
            row_add(sheet, choice->leader, choice->is_tied ? "tie" : "fastest", (struct contrast){ 0 });
        ARRAY_FOREACH (const struct rival, rival, choice->rivals)
            row_add(sheet, rival->target, rival->is_behind ? "slower" : "tie", rival->contrast);
        ARRAY_FOREACH (const struct advice, advice, choice->advice)
            if (!is_ranked(choice, advice->target))
                row_add(sheet, advice->target, "not known: too few launches beside another library",
                        (struct contrast){ .estimate.gain = { NAN, NAN, NAN } });
    }
    sheet_close(sheet,
                "Speeds are relative to the first library of each job size, over everything measured, from "
                "launches in turn.");
}
