#include "tuner/render/site/site_sheet.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/showing.h"

#include <math.h>
#include <stdlib.h>

/* NULL unless the loss stands out from the noise. */
static char *loss_describe(const struct showing *showing)
{
    if (showing->slower.count) {
        char *effects = effects_describe(&showing->slower), *text = xformat("speed falls for %s", effects);

        free(effects);
        return text;
    }
    if (!(showing->gain.median < 0) || showing_is_tie(showing) ||
        (!isfinite(showing->gain.low) && showing->gain.median > -2 * HARM_LOSS))
        return NULL;
    const struct short_text speed = number_format(speedup_of(showing->gain));
    return showing->rounds ? xformat("%sx the default's speed, in %zu round%s", speed.text, showing->rounds,
                                     plural(showing->rounds))
                           : xformat("%sx the default's speed, in separate runs", speed.text);
}

static void avoid_row(struct sheet *sheet, const struct target *target, const char *setting,
                      const char *problem, char *reason)
{
    sheet_row(sheet, target);
    table_add_cell(sheet->table, "%s", setting);
    table_add_cell(sheet->table, "%s", problem);
    table_take_cell(sheet->table, reason);
}

/* By candidate. */
static struct strlist candidate_labels(const struct target *target)
{
    struct strlist labels = { 0 };

    ARRAY_FOREACH (const struct candidate, candidate, target->candidates)
        strlist_take(&labels, candidate_label(candidate));
    return labels;
}

/* The labels of what confirmation found to slow something. */
static struct strlist harmful_parts(const struct results *results, const struct target *target)
{
    struct strlist labels = { 0 };

    for (size_t attempt = 0; attempt < target->proposals.count; attempt++) {
        struct confirmation confirmation = confirmation_judge(results, target, attempt);

        ARRAY_FOREACH (const struct dropped_part, part, confirmation.dropped)
            if (part->harmful)
                strlist_take(&labels, candidate_label(&part->settings));
        confirmation_clear(&confirmation);
    }
    return labels;
}

/* A setting that worked is listed if it does harm, and not if it merely gains nothing. */
static void loser_add(struct sheet *sheet, const struct target *target, const struct rejection *rejection,
                      const struct strlist *labels, const struct strlist *harmful)
{
    ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions)
        if (same_text(exclusion->setting, rejection->setting)) {
            avoid_row(sheet, target, rejection->setting, "unsafe", xstrdup(exclusion->detail));
            return;
        }
    if (strlist_contains(harmful, rejection->setting)) {
        avoid_row(sheet, target, rejection->setting, "slower", xstrdup(rejection->detail));
        return;
    }
    for (size_t i = 0; i < labels->count; i++) {
        if (!same_text(labels->items[i], rejection->setting))
            continue;
        struct showing showing = showing_of(sheet->site->selection->results, target, i);
        char *reason = loss_describe(&showing);
        if (reason)
            avoid_row(sheet, target, rejection->setting,
                      showing.is_firm || showing.slower.count ? "slower" : "looks slower", reason);
        showing_clear(&showing);
    }
}

static char *tradeoff_describe(const struct tradeoff *tradeoff)
{
    char *faster = effects_describe(&tradeoff->faster), *slower = effects_describe(&tradeoff->slower);
    char *text = xformat("faster for %s%s%s%s%s", faster, *slower ? ", but slower for " : "", slower,
                         tradeoff->caveat ? ", but " : "", tradeoff->caveat ? tradeoff->caveat : "");

    free(faster);
    free(slower);
    return text;
}

void site_add_avoid(const struct site *site, struct document *document)
{
    static const char *const problems[] = { [STATUS_IGNORED] = "no effect",
                                            [STATUS_TIMEOUT] = "hangs",
                                            [STATUS_FAILED] = "fails",
                                            [STATUS_WRONG] = "wrong results" };
    struct sheet sheet = sheet_open(site, document, "Settings that failed, did not apply or did harm");

    TABLE_ADD_COLUMNS(sheet.table, ALIGN_LEFT, "Setting", "Problem", "Reason");
    ARRAY_FOREACH (const struct advice, advice, site->selection->advice) {
        struct strlist labels = candidate_labels(advice->target);
        struct strlist harmful = harmful_parts(site->selection->results, advice->target);

        ARRAY_FOREACH (const struct rejection, rejection, advice->rejected)
            if (status_is_usable(rejection->status))
                loser_add(&sheet, advice->target, rejection, &labels, &harmful);
            else if (problems[rejection->status])
                avoid_row(&sheet, advice->target, rejection->setting, problems[rejection->status],
                          xstrdup(rejection->detail));
        ARRAY_FOREACH (const struct tradeoff, tradeoff, advice->tradeoffs)
            avoid_row(&sheet, advice->target, tradeoff->setting, "trade-off", tradeoff_describe(tradeoff));
        strlist_clear(&harmful);
        strlist_clear(&labels);
    }
    sheet_close(&sheet, "avoid", NULL);
}
