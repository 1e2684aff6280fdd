/* What the race of launch-level settings showed: distributions and transports. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/analysis/showing.h"
#include "tuner/analysis/standings.h"

#include <math.h>
#include <stdlib.h>

enum topic { TOPIC_PLACEMENT, TOPIC_TRANSPORT, TOPIC_OTHER };

static enum topic topic_of(const struct candidate *candidate)
{
    static const char *const transport_variables[] = {
        "UCX_TLS",   "UCX_NET_DEVICES", "FI_PROVIDER",  "I_MPI_FABRICS", "I_MPI_OFI_PROVIDER",
        "I_MPI_SHM", "OMPI_MCA_pml",    "OMPI_MCA_btl", "OMPI_MCA_mtl",  NULL
    };
    enum topic topic = candidate->count ? TOPIC_PLACEMENT : TOPIC_OTHER;

    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        if (setting->knob < KNOB_VARIABLE)
            continue;
        if (!is_one_of(setting->name, transport_variables))
            return TOPIC_OTHER;
        topic = TOPIC_TRANSPORT;
    }
    return topic;
}

static const char *showing_word(const struct showing *showing)
{
    if (isnan(showing->gain.median))
        return "not compared";
    if (showing->faster.count && showing->slower.count)
        return "trade-off";
    if (showing_is_tie(showing))
        return "tie";
    if (showing->gain.median > 0)
        return showing->is_firm ? "faster" : "looks faster";
    return showing->is_firm ? "slower" : "looks slower";
}

static char *result_describe(const struct advice *advice, const struct standing *standing, size_t index,
                             const struct showing *showing)
{
    const struct candidate *candidates = advice->target->candidates.items;

    if (!status_is_usable(standing->status))
        return xformat("%s: %s", status_names[standing->status], standing->detail);
    if (standing->same_as != index) {
        char *twin = candidate_label(&candidates[standing->same_as]);
        char *text = xformat("the same placement as %s%s", standing->same_as ? "" : "the ", twin);

        free(twin);
        return text;
    }
    struct candidate advised = candidate_without_rules(&candidates[advice->candidate]);
    const char *fate = candidate_equal(&advised, &candidates[index])          ? "; advised"
                       : showing->gain.median > 0 && !showing_is_tie(showing) ? "; not advised"
                                                                              : "";
    char *text =
        xformat("%s%s%s", showing_word(showing), fate, standing->status == STATUS_OK ? "" : "; unverified");
    candidate_clear(&advised);
    return text;
}

static void candidates_add(struct sheet *sheet, const struct advice *advice, enum topic topic)
{
    const struct results *results = sheet->site->selection->results;
    const struct target *target = advice->target;
    struct standings standings = { 0 };

    for (size_t i = 0; i < target->candidates.count; i++) {
        if (topic_of(&target->candidates.items[i]) != topic)
            continue;
        if (!standings.items)
            standings = standings_compute(results, target);
        if (!standings.items[i].launches)
            continue;
        /* A figure for a failure, or for a copy of another row, would only mislead. */
        struct showing showing = standing_is_alive(&standings, i)
                                     ? showing_of(results, target, i)
                                     : (struct showing){ .gain = { NAN, NAN, NAN } };
        sheet_row(sheet, target);
        table_take_cell(sheet->table, candidate_label(&target->candidates.items[i]));
        sheet_interval(sheet, speedup_of(showing.gain));
        if (!results_are_imported(results))
            table_take_cell(sheet->table, showing.rounds ? xformat("%zu", showing.rounds) : xstrdup(""));
        table_take_cell(sheet->table, result_describe(advice, &standings.items[i], i, &showing));
        table_take_cell(sheet->table, effects_describe(&showing.faster));
        table_take_cell(sheet->table, effects_describe(&showing.slower));
        showing_clear(&showing);
    }
    standings_clear(&standings);
}

static void topic_add(const struct site *site, struct document *document, enum topic topic, const char *kind,
                      const char *caption)
{
    struct sheet sheet = sheet_open(site, document, caption);
    const bool is_imported = results_are_imported(site->selection->results);

    TABLE_ADD_COLUMNS(sheet.table, ALIGN_LEFT, "Settings");
    TABLE_ADD_COLUMNS(sheet.table, ALIGN_RIGHT, "Speed-up (x)", "Interval (x)");
    if (!is_imported)
        TABLE_ADD_COLUMNS(sheet.table, ALIGN_RIGHT, "Rounds");
    TABLE_ADD_COLUMNS(sheet.table, ALIGN_LEFT, "Result", "Faster for", "Slower for");
    ARRAY_FOREACH (const struct advice, advice, site->selection->advice)
        candidates_add(&sheet, advice, topic);
    sheet_close(
        &sheet, kind,
        is_imported
            ? "Over the benchmarks and sizes that the logs share, and not confirmed. The 95% interval needs "
              "four logs a side. With fewer, a setting only looks faster or slower. A tie is within 5%, or "
              "within the noise."
            : "Over everything measured, and not confirmed. With six rounds or more the interval is a 95% "
              "one. With fewer it is their whole range, and a setting only looks faster or slower. A tie is "
              "within 5%, or within the noise.");
}

void site_add_distributions(const struct site *site, struct document *document)
{
    topic_add(site, document, TOPIC_PLACEMENT, "distributions", "Placements of ranks against the default");
}

void site_add_transports(const struct site *site, struct document *document)
{
    topic_add(site, document, TOPIC_TRANSPORT, "transports", "Transports against the default");
}
