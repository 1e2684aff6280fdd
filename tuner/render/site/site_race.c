/* What the race of launch-level settings showed: distributions and transports. */
#include "tuner/render/site/site_sheet.h"

#include "tuner/analysis/search_gain.h"
#include "tuner/judge/rejections.h"

#include <math.h>
#include <stdlib.h>

enum topic { TOPIC_PLACEMENT, TOPIC_TRANSPORT, TOPIC_OTHER };

static enum topic topic_of(const struct candidate *candidate)
{
    enum topic topic = candidate->count ? TOPIC_PLACEMENT : TOPIC_OTHER;

    ARRAY_FOREACH (const struct setting, setting, *candidate) {
        if (setting_places_ranks(setting))
            continue;
        if (!setting_picks_transport(setting))
            return TOPIC_OTHER;
        topic = TOPIC_TRANSPORT;
    }
    return topic;
}

static char *result_describe(const struct advice *advice, const struct candidate_state *state, size_t index,
                             const struct search_gain *found)
{
    static const char *const words[] = {
        [FINDING_NONE] = "not compared",         [FINDING_SLOWER] = "slower",
        [FINDING_LOOKS_SLOWER] = "looks slower", [FINDING_TIE] = "tie",
        [FINDING_LOOKS_FASTER] = "looks faster", [FINDING_FASTER] = "faster"
    };
    const struct candidate *candidates = advice->target->candidates.items;

    if (!status_is_usable(state->status))
        return xformat("%s: %s", status_names[state->status], state->detail);
    if (state->same_as != index)
        return same_placement_describe(advice->target, state->same_as);
    struct candidate advised = candidate_without_rules(&candidates[advice->candidate]);
    const char *fate = candidate_equal(&advised, &candidates[index]) ? "; advised"
                       : found->finding > FINDING_TIE                ? "; not advised"
                                                                     : "";

    candidate_clear(&advised);
    return xformat("%s%s%s", found->faster.count && found->slower.count ? "trade-off" : words[found->finding],
                   fate, state->status == STATUS_OK ? "" : "; unverified");
}

static void candidates_add(struct sheet *sheet, const struct advice *advice, enum topic topic)
{
    const struct results *results = sheet->site->selection->results;
    const struct target *target = advice->target;
    struct candidate_state *states = candidate_states(target);

    for (size_t i = 0; i < target->candidates.count; i++) {
        if (topic_of(&target->candidates.items[i]) != topic)
            continue;
        if (!states[i].launches)
            continue;
        /* A figure for a failure, or for a copy of another row, would only mislead. */
        struct search_gain found = candidate_is_alive(states, i)
                                       ? search_gain_of(results, target, i)
                                       : (struct search_gain){ .gain = { NAN, NAN, NAN } };
        sheet_row(sheet, target);
        table_take_cell(sheet->table, candidate_label(&target->candidates.items[i]));
        sheet_interval(sheet, speedup_of(found.gain));
        if (!results_are_imported(results))
            table_take_cell(sheet->table, found.rounds ? xformat("%zu", found.rounds) : xstrdup(""));
        table_take_cell(sheet->table, result_describe(advice, &states[i], i, &found));
        table_take_cell(sheet->table, effects_describe(&found.faster));
        table_take_cell(sheet->table, effects_describe(&found.slower));
        search_gain_clear(&found);
    }
    free(states);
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
              "one. With fewer it is their whole range, and a setting that they cannot show to be faster or "
              "slower only looks so. A tie is "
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
