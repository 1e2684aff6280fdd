#include "tuner/render/site/site_sheet.h"

#include <stdlib.h>

/* Why a rule for it is to be avoided, at whatever sizes; or NULL. */
static const char *drawback_of(const struct verdict *verdict, const struct best_algorithm *best)
{
    char *label = xformat("%s=%s", best->collective, best->name), *with_sizes = xformat("%s (", label);
    const char *detail = NULL;

    ARRAY_FOREACH (const struct rejection, rejection, verdict->rejected)
        if (rejection->drawback != DRAWBACK_NONE &&
            (same_text(rejection->setting, label) || starts_with(rejection->setting, with_sizes)))
            detail = rejection->detail;
    free(label);
    free(with_sizes);
    return detail;
}

static void row_add(struct sheet *sheet, const struct advice *advice, const struct best_algorithm *best)
{
    const struct size_range sizes = best->sizes;
    const char *drawback = best->name ? drawback_of(advice->verdict, best) : NULL;

    sheet_row(sheet, advice->target);
    table_add_cell(sheet->table, "%s", best->collective);
    table_add_cell(sheet->table, "%s",
                   !sizes.max_bytes                     ? "all sizes"
                   : sizes.min_bytes == sizes.max_bytes ? bytes_format(sizes.min_bytes).text
                                                        : size_range_format(sizes).text);
    table_add_cell(sheet->table, "%s", best->name ? best->name : "the default");
    sheet_speedup(sheet, best->gain);
    if (best->rule)
        table_add_cell(sheet->table, "advised; %s in fresh launches",
                       speedup_format(advised_speedup(best->rule)).text);
    else if (drawback)
        table_add_cell(sheet->table, "not advised: %s", drawback);
    else
        table_add_cell(sheet->table, "%s", best->name ? "not confirmed" : "none is clearly faster");
    table_take_cell(sheet->table, strlist_join(&best->ties, ", "));
}

void site_add_algorithms(struct sheet *sheet)
{
    struct table *table = sheet_open(sheet, "The best algorithm by collective and size");

    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Collective", "Sizes", "Algorithm");
    TABLE_ADD_COLUMNS(table, ALIGN_RIGHT, "Speed-up (x)", "Interval (x)");
    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Result", "Ties with");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice)
        ARRAY_FOREACH (const struct best_algorithm, best, advice->measurements->algorithms.best)
            row_add(sheet, advice, best);
    sheet_close(
        sheet,
        "Speed-ups are over the library's own choice, in the search, which flatters the best of many. "
        "With fewer than six launches the interval is their whole range. The figure from fresh launches "
        "is what the rule adds to the rest of the advice, where that was measured. A tie is within 5%.");
}
