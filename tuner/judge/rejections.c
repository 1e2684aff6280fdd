#include "tuner/judge/rejections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/format/numbers.h"
#include "tuner/judge/changes.h"

struct account {
    const struct results *results;
    const struct target *target;
    struct verdict *verdict;
    struct pairs twins;
    struct candidate advised;
    const struct candidate *faulty;
};

/* Takes over the texts. */
static void reject(const struct account *account, char *setting, enum status status, char *detail)
{
    verdict_reject(account->verdict, (struct rejection){ setting, status, DRAWBACK_NONE, detail });
}

/* Returns false if the pairs show no gain, or nothing against it. */
static bool tradeoff_add(const struct account *account, const struct candidate *settings,
                         const struct pairs *pairs, const char *caveat)
{
    const struct effects faster = judge_effects(pairs, FASTER), slower = judge_effects(pairs, SLOWER);

    if (faster.count && (slower.count || caveat)) {
        verdict_add_tradeoff(account->verdict, (struct tradeoff){ candidate_label(settings), caveat, faster,
                                                                  slower, settings->items });
        return true;
    }
    free(faster.items);
    free(slower.items);
    return false;
}

/* Where it gained in the race, against where the probe saw it lose. Returns false if it gained nowhere. */
static bool probed_tradeoff_add(const struct account *account, const struct candidate *alone,
                                struct effect harm)
{
    struct pairs race =
        pairs_between(account->results, account->target, WHOLE_STAGE(STAGE_RACE), DEFAULT_CANDIDATE,
                      (size_t)target_find_candidate(account->target, alone));
    struct tradeoff tradeoff = { .faster = judge_effects(&race, FASTER), .source = alone->items };

    pairs_clear(&race);
    if (!tradeoff.faster.count)
        return false;
    tradeoff.setting = candidate_label(alone);
    *ARRAY_APPEND(tradeoff.slower) = harm;
    verdict_add_tradeoff(account->verdict, tradeoff);
    return true;
}

static void dropped_account(const struct account *account, const struct dropped_part *part)
{
    const struct candidate alone = { (struct setting *)part->setting, 1 };
    bool is_listed = candidate_holds(&account->advised, part->setting) ||
                     (part->status == STATUS_OK && candidate_holds(account->faulty, part->setting));

    if (!is_listed && part->is_harmful && !setting_is_rule(part->setting)) {
        struct pairs pairs = part->attempt ? attempt_part_pairs(account->results, account->target,
                                                                part->attempt, part->setting)
                                           : (struct pairs){ 0 };

        pairs.twins = &account->twins;
        is_listed = part->attempt ? tradeoff_add(account, &alone, &pairs, NULL)
                                  : probed_tradeoff_add(account, &alone, part->probed);
        pairs_clear(&pairs);
    }
    if (!is_listed)
        verdict_reject(account->verdict,
                       (struct rejection){ candidate_label(&alone), part->status,
                                           part->is_harmful ? DRAWBACK_SLOWER : DRAWBACK_NONE,
                                           xstrdup(part->detail) });
}

static struct rejection loss_explain(const struct pairs *pairs)
{
    static const char *const words[] = { [FINDING_SLOWER] = "slower",
                                         [FINDING_LOOKS_SLOWER] = "looked slower",
                                         [FINDING_TIE] = "no clear gain",
                                         [FINDING_LOOKS_FASTER] = "looked faster, but was not chosen",
                                         [FINDING_FASTER] = "faster, but was not chosen" };
    const struct estimate estimate = judge_gain(pairs, NULL);
    const enum finding finding = judge_finding(estimate);
    const struct effects slower = judge_effects(pairs, SLOWER);
    struct rejection rejection = { 0 };

    if (finding == FINDING_NONE)
        rejection.detail = xstrdup("not yet compared with the default");
    else if (slower.count && finding != FINDING_SLOWER)
        rejection.detail = xformat("slows %s (%s, %s)", slower.items[0].benchmark,
                                   speedup_format(slower.items[0].speedup).text,
                                   size_range_format(slower.items[0].sizes).text);
    else
        rejection.detail =
            xformat("%s (%s in %zu round%s)", words[finding], speedup_format(exp(estimate.gain.median)).text,
                    estimate.rounds, plural(estimate.rounds));
    if (finding == FINDING_SLOWER || slower.count)
        rejection.drawback = DRAWBACK_SLOWER;
    else if (finding == FINDING_LOOKS_SLOWER && estimate.best_round < -2 * BAND_CHANGE)
        rejection.drawback = DRAWBACK_LOOKS_SLOWER;
    free(slower.items);
    return rejection;
}

char *same_placement_describe(const struct target *target, size_t same_as)
{
    char *twin = candidate_label(&target->candidates.items[same_as]),
         *text = xformat("the same placement as %s%s", same_as ? "" : "the ", twin);

    free(twin);
    return text;
}

/* One setting that worked and lost. One with a caveat and no gain is left to its exclusion. */
static void loser_account(const struct account *account, size_t index)
{
    const struct candidate *candidate = &account->target->candidates.items[index];
    const char *caveat = candidate_caveat(account->target, candidate);
    struct pairs pairs =
        pairs_between(account->results, account->target, WHOLE_STAGE(STAGE_RACE), DEFAULT_CANDIDATE, index);

    pairs.twins = &account->twins;
    const bool may_yet_win = account->verdict->kind == VERDICT_INSUFFICIENT_DATA &&
                             judge_gain(&pairs, NULL).gain.median >= TIE_GAIN;

    if (!tradeoff_add(account, candidate, &pairs, caveat) && !caveat && !may_yet_win) {
        struct rejection rejection = loss_explain(&pairs);

        rejection.setting = candidate_label(candidate);
        verdict_reject(account->verdict, rejection);
    }
    pairs_clear(&pairs);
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
static void algorithms_account(const struct account *account)
{
    const struct results *results = account->results;

    for (int faults = 1; faults >= 0; faults--)
        ARRAY_FOREACH (const struct launch, launch, account->target->launches)
            ARRAY_FOREACH (const struct gap, gap, launch->gaps) {
                const struct cell *cell = &results->cells.items[gap->cell];

                if (gap->algorithm == DEFAULT_ALGORITHM ||
                    (faults ? !status_is_fault(gap->status)
                            : gap->status != STATUS_IGNORED || has_timing(results, launch, gap)))
                    continue;
                reject(account, xformat("%s=%s", cell->benchmark, results->algorithms.items[gap->algorithm]),
                       gap->status, faults ? gap_describe(results, gap) : xstrdup(gap->detail));
            }
}

/* Without this, a sweep that could not time any algorithm would look as if none was faster. */
static void lost_algorithms_account(const struct account *account)
{
    const struct launch *lost = NULL;

    ARRAY_FOREACH (const struct launch, launch, account->target->launches) {
        if (launch->stage == STAGE_ALGORITHMS && status_is_usable(launch->status))
            return;
        lost = launch->stage == STAGE_ALGORITHMS ? launch : lost;
    }
    if (lost)
        reject(account, xstrdup("algorithms"), lost->status, xstrdup(lost->detail));
}

static void application_trial_account(const struct account *account, const struct launch *launch)
{
    const struct candidate *candidate = &account->target->candidates.items[launch->candidate];
    struct pairs pairs = pairs_between(account->results, account->target, WHOLE_STAGE(STAGE_FINALS),
                                       DEFAULT_CANDIDATE, launch->candidate);
    bool has_raced = true;

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        has_raced &= !setting_needs_application(setting);
    if (!status_is_usable(launch->status))
        reject(account, candidate_label(candidate), launch->status,
               xformat("on the application: %s", launch->detail));
    else if (pairs.rounds && !candidate_contains(&account->advised, candidate) &&
             account->verdict->kind != VERDICT_INSUFFICIENT_DATA)
        reject(account, candidate_label(candidate), STATUS_OK,
               xformat("%son the application, an unconfirmed %.2fx in %zu round%s",
                       has_raced ? "faster in the benchmarks; " : "",
                       exp(judge_gain(&pairs, NULL).gain.median), pairs.rounds, plural(pairs.rounds)));
    pairs_clear(&pairs);
}

static void candidate_account(const struct account *account, const struct candidate_state *states,
                              size_t index)
{
    const struct candidate *candidate = &account->target->candidates.items[index];
    const struct candidate_state *state = &states[index];
    const bool is_single = candidate->count == 1;

    if (!state->launches || candidate_contains(&account->advised, candidate) ||
        candidate_overlaps(account->faulty, candidate))
        return;
    if (is_single ? !status_is_usable(state->status) : status_is_fault(state->status))
        reject(account, candidate_label(candidate), state->status, xstrdup(state->detail));
    else if (is_single && state->same_as != index)
        reject(account, candidate_label(candidate), STATUS_SKIPPED,
               same_placement_describe(account->target, state->same_as));
    else if (is_single)
        loser_account(account, index);
}

/* The settings of a candidate that were never tried alone, each against the candidate without it. */
static void additions_account(const struct account *account, size_t index)
{
    const struct target *target = account->target;
    const struct candidate *candidate = &target->candidates.items[index];

    ARRAY_FOREACH (struct setting, setting, *candidate) {
        const struct candidate alone = { setting, 1 };

        if (setting->knob != KNOB_VARIABLE || candidate_holds(&account->advised, setting) ||
            target_find_candidate(target, &alone) >= 0)
            continue;
        struct candidate base = candidate_without(candidate, &alone);
        struct pairs pairs = pairs_between(account->results, target, WHOLE_STAGE(STAGE_RACE),
                                           (size_t)target_find_candidate(target, &base), index);

        if (pairs.rounds) {
            const struct rejection loss = loss_explain(&pairs);
            char *beside = candidate_label(&base);

            reject(account, setting_label(setting), STATUS_OK, xformat("beside %s: %s", beside, loss.detail));
            free(beside);
            free(loss.detail);
        }
        pairs_clear(&pairs);
        candidate_clear(&base);
    }
}

/* What was proposed, and went with neither its own reason nor the advice. */
static void proposal_account(const struct account *account, const struct candidate_state *states,
                             const struct proposal *proposal)
{
    const struct candidate_state *state = &states[proposal->candidate];

    ARRAY_FOREACH (const struct setting, part, account->target->candidates.items[proposal->candidate])
        if (!candidate_holds(&account->advised, part) && account->verdict->kind != VERDICT_INSUFFICIENT_DATA)
            reject(account, setting_label(part), state->status,
                   xstrdup(state->detail ? state->detail : "not confirmed in fresh launches"));
}

void rejections_gather(const struct results *results, const struct target *target,
                       const struct candidate_state *states, const struct confirmation *confirmation,
                       struct verdict *verdict)
{
    struct account account = { results, target,
                               verdict, pairs_of_twins(results, target),
                               { 0 },   &confirmation->faulty };

    ARRAY_FOREACH (const struct advised_setting, advised, verdict->settings)
        candidate_set(&account.advised, advised->setting);
    ARRAY_FOREACH (const struct dropped_part, part, confirmation->dropped)
        dropped_account(&account, part);
    for (size_t i = target->launches.count; i--;)
        if (target->launches.items[i].stage == STAGE_FINALS &&
            target->launches.items[i].candidate != DEFAULT_CANDIDATE)
            application_trial_account(&account, &target->launches.items[i]);
    for (size_t i = 1; i < target->candidates.count; i++)
        candidate_account(&account, states, i);
    ARRAY_FOREACH (const struct proposal, proposal, target->proposals)
        proposal_account(&account, states, proposal);
    for (size_t i = target->candidates.count; i-- && verdict->kind != VERDICT_INSUFFICIENT_DATA;)
        additions_account(&account, i);
    algorithms_account(&account);
    lost_algorithms_account(&account);
    ARRAY_FOREACH (const struct exclusion, exclusion, target->exclusions)
        verdict_reject(verdict, (struct rejection){ xstrdup(exclusion->setting), exclusion->status,
                                                    status_is_usable(exclusion->status) ? DRAWBACK_UNSAFE
                                                                                        : DRAWBACK_NONE,
                                                    xstrdup(exclusion->detail) });
    candidate_clear(&account.advised);
    pairs_clear(&account.twins);
}
