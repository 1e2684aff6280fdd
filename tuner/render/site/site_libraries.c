#include "tuner/render/site/site_sheet.h"

#include <math.h>

static const struct rival *rival_find(const struct library_choice *choice, const char *mpi)
{
    ARRAY_FOREACH (const struct rival, rival, choice->rivals)
        if (same_text(rival->mpi, mpi))
            return rival;
    return NULL;
}

static void row_add(struct sheet *sheet, const struct library_choice *choice, const char *mpi,
                    const char *result, struct rival rival)
{
    sheet_row(sheet, results_find_target(sheet->site->selection->results, mpi, &choice->shape));
    sheet_interval(sheet, speedup_of(rival.estimate.gain));
    table_add_cell(sheet->table, "%s", result);
    table_take_cell(sheet->table, effects_describe(&rival.faster));
    table_take_cell(sheet->table, effects_describe(&rival.slower));
}

static void choice_add(struct sheet *sheet, const struct library_choice *choice)
{
    bool is_tied = false;

    ARRAY_FOREACH (const struct rival, rival, choice->rivals)
        is_tied |= !rival->is_behind;
    if (choice->leader)
        row_add(sheet, choice, choice->leader, is_tied ? "tie" : "fastest", (struct rival){ 0 });
    ARRAY_FOREACH (const struct rival, rival, choice->rivals)
        row_add(sheet, choice, rival->mpi, rival->is_behind ? "slower" : "tie", *rival);
    ARRAY_FOREACH (const struct advice, advice, sheet->site->selection->advice) {
        const struct target *target = advice->target;

        if (!shape_compare(&target->shape, &choice->shape) && !same_text(target->mpi, choice->leader) &&
            !rival_find(choice, target->mpi))
            row_add(sheet, choice, target->mpi, "not known: too few launches beside another library",
                    (struct rival){ .estimate.gain = { NAN, NAN, NAN } });
    }
}

void site_add_libraries(const struct site *site, struct document *document)
{
    struct sheet sheet = sheet_open(site, document, "Libraries, each with its own advised settings");

    TABLE_ADD_COLUMNS(sheet.table, ALIGN_RIGHT, "Relative speed (x)", "95% interval (x)");
    TABLE_ADD_COLUMNS(sheet.table, ALIGN_LEFT, "Result", "Faster for", "Slower for");
    ARRAY_FOREACH (const struct library_choice, choice, site->selection->choices)
        choice_add(&sheet, choice);
    sheet_close(&sheet, "libraries",
                "Speeds are relative to the first library of each shape, over everything measured, from "
                "launches in turn.");
}
