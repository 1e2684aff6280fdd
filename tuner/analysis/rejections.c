#include "tuner/analysis/rejections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool advice_mentions(const struct advice *advice, const char *setting)
{
    ARRAY_FOREACH (const struct rejection, rejection, advice->rejected)
        if (!strcmp(rejection->setting, setting))
            return true;
    ARRAY_FOREACH (const struct tradeoff, tradeoff, advice->tradeoffs)
        if (!strcmp(tradeoff->setting, setting))
            return true;
    return false;
}

void advice_reject(struct advice *advice, char *setting, enum status status, char *detail)
{
    size_t at = advice->rejected.count;

    if (advice_mentions(advice, setting)) {
        free(setting);
        free(detail);
        return;
    }
    (void)ARRAY_APPEND(advice->rejected);
    for (; at && advice->rejected.items[at - 1].status < status; at--)
        advice->rejected.items[at] = advice->rejected.items[at - 1];
    advice->rejected.items[at] = (struct rejection){ setting, status, detail };
}

bool advice_add_tradeoff(struct advice *advice, char *setting, const struct pairs *pairs, const char *caveat)
{
    const struct effects faster = effects_find(pairs, FASTER, RACE_HARM_RATE);

    if (faster.count && !advice_mentions(advice, setting)) {
        *ARRAY_APPEND(advice->tradeoffs) =
            (struct tradeoff){ setting, caveat, faster, effects_find(pairs, SLOWER, RACE_HARM_RATE) };
        return true;
    }
    free(faster.items);
    free(setting);
    return false;
}

static const char *caveat_for(const struct target *target, const char *label)
{
    ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions)
        if (status_is_usable(exclusion->status) && !strcmp(exclusion->setting, label))
            return exclusion->detail;
    return NULL;
}

static char *loss_explain(const struct target *target, const struct standing *standing,
                          const struct pairs *pairs, const char *caveat)
{
    const double speedup = exp(standing->gain);

    if (caveat)
        return xstrdup(caveat);
    if (!standing->rounds)
        return xstrdup("not yet compared with the default");
    if (standing->gain <= -TIE_GAIN)
        return xformat("slower (%.2fx)", speedup);
    if (standing->harmful) {
        const struct effects slower = effects_find(pairs, SLOWER, RACE_HARM_RATE);
        char *detail = slower.count
                           ? xformat("slows %s (%.2fx, %s)", slower.items[0].benchmark,
                                     slower.items[0].speedup, size_range_format(slower.items[0].sizes).text)
                           : xstrdup("slows some sizes");

        free(slower.items);
        return detail;
    }
    if (standing->gain < TIE_GAIN)
        return xformat("no gain (%.2fx)", speedup);
    return xformat("%s (%.2fx in the search)",
                   target->ending == ENDING_COMPLETE ? "not the best" : "not confirmed", speedup);
}

/* One setting that worked and lost. */
static void loser_account(const struct results *results, const struct standings *standings, size_t index,
                          struct advice *advice)
{
    const struct target *target = advice->target;
    const struct standing *standing = &standings->items[index];
    char *label = candidate_label(&target->candidates.items[index]);

    if (standing->same_as != index) {
        char *twin = candidate_label(&target->candidates.items[standing->same_as]);

        advice_reject(advice, label, STATUS_SKIPPED,
                      xformat("the same placement as %s%s", standing->same_as ? "" : "the ", twin));
        free(twin);
        return;
    }
    const char *caveat = caveat_for(target, label);
    struct pairs pairs = pairs_between(results, target, STAGE_RACE, DEFAULT_CANDIDATE, index, SIZE_MAX);
    const bool suits_some = (standing->harmful || caveat) &&
                            fmax(standing->best_benchmark, standing->gain + TIE_GAIN) >= TIE_GAIN;
    if (!suits_some || !advice_add_tradeoff(advice, xstrdup(label), &pairs, caveat))
        advice_reject(advice, xstrdup(label), STATUS_OK, loss_explain(target, standing, &pairs, caveat));
    pairs_clear(&pairs);
    free(label);
}

static bool has_timing(const struct results *results, const struct launch *launch, const struct gap *gap)
{
    ARRAY_FOREACH (const struct timing, timing, launch->timings)
        if (timing->algorithm == gap->algorithm &&
            !strcmp(results->cells.items[timing->cell].benchmark, results->cells.items[gap->cell].benchmark))
            return true;
    return false;
}

/* Algorithms that went wrong, and then those that never applied. */
static void algorithms_account(const struct results *results, struct advice *advice)
{
    for (int faults = 1; faults >= 0; faults--)
        ARRAY_FOREACH (const struct launch, launch, advice->target->launches)
            ARRAY_FOREACH (const struct gap, gap, launch->gaps) {
                const struct cell *cell = &results->cells.items[gap->cell];

                if (gap->algorithm == DEFAULT_ALGORITHM ||
                    (faults ? !status_is_fault(gap->status)
                            : gap->status != STATUS_IGNORED || has_timing(results, launch, gap)))
                    continue;
                const bool located = !faults || starts_with(gap->detail, "in ");
                advice_reject(advice,
                              xformat("%s=%s", cell->benchmark, results->algorithms.items[gap->algorithm]),
                              gap->status,
                              located ? xstrdup(gap->detail)
                                      : xformat("in %s at %s: %s", cell->benchmark,
                                                bytes_format(cell->bytes).text, gap->detail));
            }
}

/* Without this, a sweep that could not time any algorithm would look as if none was faster. */
static void lost_algorithms_account(struct advice *advice)
{
    const struct launch *lost = NULL;

    ARRAY_FOREACH (const struct launch, launch, advice->target->launches) {
        if (launch->stage == STAGE_ALGORITHMS && status_is_usable(launch->status))
            return;
        lost = launch->stage == STAGE_ALGORITHMS ? launch : lost;
    }
    if (lost)
        advice_reject(advice, xstrdup("algorithms"), lost->status, xstrdup(lost->detail));
}

static void finalists_account(const struct results *results, const struct candidate *advised,
                              struct advice *advice)
{
    const struct target *target = advice->target;
    struct candidate winner = candidate_without_rules(advised);

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_FINALS && launch->candidate != DEFAULT_CANDIDATE &&
            !status_is_usable(launch->status))
            advice_reject(advice, candidate_label(&target->candidates.items[launch->candidate]),
                          launch->status, xformat("on the application: %s", launch->detail));
    ARRAY_FOREACH (const struct launch, launch, target->launches) {
        const struct candidate *finalist = &target->candidates.items[launch->candidate];

        if (launch->stage != STAGE_FINALS || !finalist->count || candidate_equal(finalist, &winner) ||
            target->ending != ENDING_COMPLETE)
            continue;
        struct pairs pairs =
            pairs_between(results, target, STAGE_FINALS, DEFAULT_CANDIDATE, launch->candidate, SIZE_MAX);
        if (pairs.rounds)
            advice_reject(
                advice, candidate_label(finalist), STATUS_OK,
                xformat("faster in the benchmarks; on the application, an unconfirmed %.2fx in %zu round%s",
                        exp(pairs_gain(&pairs, NULL)), pairs.rounds, pairs.rounds == 1 ? "" : "s"));
        pairs_clear(&pairs);
    }
    candidate_clear(&winner);
}

void rejections_gather(const struct results *results, const struct standings *standings,
                       const struct candidate *advised, struct advice *advice)
{
    const struct target *target = advice->target;

    finalists_account(results, advised, advice);
    for (size_t i = 1; i < standings->count; i++) {
        const struct candidate *candidate = &target->candidates.items[i];
        const struct standing *standing = &standings->items[i];
        const bool single = candidate->count == 1;

        if (!standing->launches || (single && candidate_holds(advised, candidate->items)))
            continue;
        if (single ? !status_is_usable(standing->status) : status_is_fault(standing->status))
            advice_reject(advice, candidate_label(candidate), standing->status, xstrdup(standing->detail));
        else if (single)
            loser_account(results, standings, i, advice);
    }
    algorithms_account(results, advice);
    lost_algorithms_account(advice);
    ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions)
        advice_reject(advice, xstrdup(exclusion->setting), exclusion->status, xstrdup(exclusion->detail));
}
