#include "tuner/render/site/site_sheet.h"

static void avoid_row(struct sheet *sheet, const struct target *target, const char *setting,
                      const char *problem, char *reason)
{
    sheet_row(sheet, target);
    table_add_cell(sheet->table, "%s", setting);
    table_add_cell(sheet->table, "%s", problem);
    table_take_cell(sheet->table, reason);
}

void site_add_avoid(struct sheet *sheet)
{
    static const char *const problems[] = {
        [STATUS_TIMEOUT] = "hangs", [STATUS_FAILED] = "fails", [STATUS_WRONG] = "wrong results"
    };
    static const char *const drawbacks[] = {
        [DRAWBACK_LOOKS_SLOWER] = "looks slower", [DRAWBACK_SLOWER] = "slower", [DRAWBACK_UNSAFE] = "unsafe"
    };
    struct table *table = sheet_open(sheet, "Settings that failed or did harm");

    TABLE_ADD_COLUMNS(table, ALIGN_LEFT, "Setting", "Problem", "Reason");
    ARRAY_FOREACH (const struct advice, advice, sheet->selection->advice) {
        ARRAY_FOREACH (const struct rejection, rejection, advice->verdict->rejected) {
            const char *problem = status_is_usable(rejection->status) ? drawbacks[rejection->drawback]
                                                                      : problems[rejection->status];

            if (problem)
                avoid_row(sheet, advice->target, rejection->setting, problem, xstrdup(rejection->detail));
        }
        ARRAY_FOREACH (const struct tradeoff, tradeoff, advice->verdict->tradeoffs)
            avoid_row(sheet, advice->target, tradeoff->setting, "trade-off",
                      tradeoff_describe(tradeoff, ON_PAGE));
    }
    sheet_close(sheet, NULL);
}
