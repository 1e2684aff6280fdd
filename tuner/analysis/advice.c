#include "tuner/analysis/advice.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/imported.h"
#include "tuner/analysis/rejections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_NOISE_PAIRS = 6 };

const char *const verdict_names[] = { "insufficient-data", "keep-defaults", "change" };

/* The latest word on a setting from the launches that it was part of and that worked. */
static const struct check *check_find(const struct target *target, const struct setting *setting)
{
    const struct check *found = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        ARRAY_FOREACH (const struct check, check, launch->checks)
            if (status_is_usable(launch->status) && setting_equal(&check->setting, setting))
                found = check;
    return found;
}

static void order_note(const struct candidate *candidate, struct advice *advice)
{
    struct strlist reductions = { 0 };

    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob == KNOB_ALGORITHM &&
            (strstr(setting->name, "reduce") || strstr(setting->name, "scan")))
            strlist_add_once(&reductions, setting->name);
    char *names = strlist_join(&reductions, ", ");
    if (reductions.count)
        strlist_addf(&advice->notes,
                     "the rules for %s can change the order, and so the rounding, of floating-point sums",
                     names);
    free(names);
    strlist_clear(&reductions);
}

static void prediction_describe(const struct proposal *proposal, const struct pairs *pairs,
                                struct advice *advice)
{
    bool *mask =
        confirmation_cells(pairs, &advice->target->candidates.items[proposal->candidate], proposal->scope);
    const double weight = pairs_weight(pairs, mask);
    const struct interval *gain = &advice->gain.gain;

    if (weight > 0)
        advice->predicted = (struct interval){ run_gain(weight, gain->low), run_gain(weight, gain->median),
                                               run_gain(weight, gain->high) };
    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        advice->is_on_application |=
            !isnan(pairs->cell_gains[cell]) && cell_is_application(&pairs->cells->items[cell]);
    free(mask);
}

static void change_describe(const struct proposal *proposal, const struct confirmation *confirmation,
                            struct advice *advice)
{
    const struct candidate *candidate = &advice->target->candidates.items[proposal->candidate];
    const struct pairs *pairs = &confirmation->pairs;

    advice->candidate = proposal->candidate;
    advice->verdict = VERDICT_CHANGE;
    advice->confirmed = true;
    advice->recipe = &proposal->recipe;
    advice->gain = confirmation->whole;
    advice->overall_speedup = exp(pairs_estimate(pairs, NULL, 1).gain.median);
    advice->faster = effects_find(pairs, FASTER, 1 - CONFIDENCE);
    prediction_describe(proposal, pairs, advice);
    ARRAY_FOREACH (struct setting, setting, *candidate) {
        const struct check *check = check_find(advice->target, setting);
        bool *mask = confirmation_cells(pairs, &(struct candidate){ setting, 1 }, proposal->scope);

        *ARRAY_APPEND(advice->settings) =
            (struct advised_setting){ setting, check ? check->status : STATUS_UNVERIFIED,
                                      check ? check->evidence : "nothing reports its effect",
                                      setting->knob == KNOB_ALGORITHM ? setting->sizes : proposal->scope,
                                      exp(pairs_estimate(pairs, mask, 1).gain.median) };
        free(mask);
    }
    order_note(candidate, advice);
    strlist_add_all(&advice->notes, &proposal->recipe.cautions);
}

static void failure_describe(const struct confirmation *confirmation, bool is_last, struct advice *advice)
{
    ARRAY_FOREACH (const struct dropped_part, part, confirmation->dropped)
        if (!part->harmful || !advice_add_tradeoff(advice, candidate_label(&part->settings),
                                                   &confirmation->launch_level_pairs, NULL))
            advice_reject(advice, candidate_label(&part->settings), part->status, xstrdup(part->detail));
    ARRAY_FOREACH (const struct setting, setting, confirmation->survivors)
        if (is_last)
            advice_reject(advice, setting_label(setting), STATUS_OK,
                          confirmation->dropped.count
                              ? xstrdup("not confirmed: it was tested with a setting that failed")
                              : xformat("not confirmed: fresh launches disagreed or tied (%.2fx as a whole)",
                                        exp(confirmation->whole.gain.median)));
}

/* The attempt whose proposal is handed out, or -1. The attempts share the error rate, so where the trimmed
 * second one ran out of rounds or luck, a first that held as a whole still stands. */
static int attempt_choose(const struct target *target, const struct confirmation *attempts)
{
    const int last = (int)target->proposals.count - 1;

    if (last < 0 || attempts[last].outcome == OUTCOME_PASSED)
        return last;
    return target->ending != ENDING_NONE && attempts[0].whole_holds && !attempts[last].is_unsafe ? 0 : -1;
}

static void idle_parts_note(const struct confirmation *confirmation, struct advice *advice)
{
    ARRAY_FOREACH (const struct dropped_part, part, confirmation->dropped) {
        char *label = candidate_label(&part->settings);

        strlist_addf(&advice->notes,
                     "%s added no clear gain; it stays because the advice was confirmed only with it", label);
        free(label);
    }
}

/* A fault counts whenever it comes, also after confirmation. */
static bool fault_withdraws(size_t candidate, struct advice *advice)
{
    const struct target *target = advice->target;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->stage == STAGE_LIBRARIES && launch->candidate == candidate &&
            status_is_fault(launch->status)) {
            advice_reject(advice, candidate_label(&target->candidates.items[candidate]), launch->status,
                          xstrdup(launch->detail));
            return true;
        }
    return false;
}

/* Returns the rounds that an unfinished attempt has made, or -1. */
static int attempts_describe(const struct results *results, struct advice *advice)
{
    const struct target *target = advice->target;
    const int count = (int)target->proposals.count;
    struct confirmation attempts[MOST_ATTEMPTS] = { 0 };
    int unfinished = -1;

    for (int attempt = 0; attempt < count; attempt++)
        attempts[attempt] = confirmation_judge(results, target, (size_t)attempt);
    const int chosen = attempt_choose(target, attempts);
    for (int attempt = 0; attempt <= (chosen < 0 ? count - 1 : chosen); attempt++) {
        const struct confirmation *confirmation = &attempts[attempt];
        const double detectable =
            confirmation_detectable_gain(confirmation->whole.spread, confirmation->whole.rounds);

        if (attempt == chosen && fault_withdraws(target->proposals.items[attempt].candidate, advice))
            break;
        if (attempt == chosen) {
            change_describe(&target->proposals.items[attempt], confirmation, advice);
            idle_parts_note(confirmation, advice);
        } else if (confirmation->outcome == OUTCOME_FAILED)
            failure_describe(confirmation, attempt + 1 == MOST_ATTEMPTS, advice);
        else
            unfinished = (int)confirmation->pairs.rounds;
        if (confirmation->outcome != OUTCOME_UNFINISHED && !isnan(detectable))
            advice->detectable_gain = exp(detectable);
    }
    for (int attempt = 0; attempt < count; attempt++)
        confirmation_clear(&attempts[attempt]);
    return unfinished;
}

static bool tried_only_default(const struct target *target)
{
    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (launch->candidate != DEFAULT_CANDIDATE || launch->stage == STAGE_ALGORITHMS)
            return false;
    return true;
}

static void unknowns_describe(const struct results *results, const struct standings *standings,
                              int unfinished_rounds, struct advice *advice)
{
    const struct target *target = advice->target;
    const struct proposal *proposal =
        target->proposals.count ? &target->proposals.items[target->proposals.count - 1] : NULL;
    const size_t leader = proposal ? proposal->candidate : standings_leader(results, target, standings);
    char *label = candidate_summary(&target->candidates.items[leader]);

    if (proposal && unfinished_rounds >= 0)
        strlist_addf(&advice->notes,
                     "not known yet: whether %s is really faster; %d of %d rounds of confirmation are done",
                     label, unfinished_rounds, proposal->rounds);
    else if (proposal)
        strlist_addf(&advice->notes,
                     "not known yet: whether anything is faster, now that %s was not confirmed", label);
    else if (leader != DEFAULT_CANDIDATE)
        strlist_addf(&advice->notes, "not known yet: whether %s, which leads so far, is really faster",
                     label);
    else
        strlist_addf(&advice->notes, "%s %zu launch%s",
                     tried_only_default(target)
                         ? "only the default has been measured so far, in"
                         : "not known yet: whether any setting is faster; none leads after",
                     target->launches.count, target->launches.count == 1 ? "" : "es");
    if (target->ending == ENDING_NONE)
        strlist_add(&advice->notes, "the sweep is not finished; the command that started it continues it");
    free(label);
}

static void skipped_sizes_note(const struct results *results, struct advice *advice)
{
    ARRAY_FOREACH (const struct launch, launch, advice->target->launches) {
        if (launch->candidate != DEFAULT_CANDIDATE || launch->status != STATUS_OK)
            continue;
        if (launch->gaps.count) {
            const struct cell *cell = &results->cells.items[launch->gaps.items[0].cell];

            strlist_addf(&advice->notes, "%zu of %zu cells were skipped, such as %s at %s: %s",
                         launch->gaps.count, launch->gaps.count + launch->timings.count, cell->benchmark,
                         bytes_format(cell->bytes).text, launch->gaps.items[0].detail);
        }
        return;
    }
}

static struct advice measured_advice(const struct results *results, const struct target *target)
{
    const struct survey *survey = target_survey(target);
    struct advice advice = {
        .target = target, .recipe = &survey->recipe, .overall_speedup = NAN, .detectable_gain = NAN
    };
    struct standings standings = standings_compute(results, target);
    struct candidate advised = { 0 };

    strlist_add_all(&advice.notes, &survey->warnings);
    skipped_sizes_note(results, &advice);
    if (standings.noise_pairs >= LEAST_NOISE_PAIRS)
        advice.detectable_gain = exp(confirmation_detectable_gain(standings.noise, USUAL_ROUNDS));
    const int unfinished_rounds = attempts_describe(results, &advice);
    advice.knows_noise = !isnan(advice.detectable_gain);
    if (advice.verdict != VERDICT_CHANGE && target->ending == ENDING_COMPLETE && advice.knows_noise)
        advice.verdict = VERDICT_KEEP_DEFAULTS;
    if (advice.verdict == VERDICT_INSUFFICIENT_DATA) {
        advice.detectable_gain = NAN;
        unknowns_describe(results, &standings, unfinished_rounds, &advice);
    }
    advice.tried_only_default = tried_only_default(target);
    if (target->ending_note)
        strlist_add(&advice.notes, target->ending_note);
    ARRAY_FOREACH (const struct advised_setting, setting, advice.settings)
        candidate_set(&advised, setting->setting);
    rejections_gather(results, &standings, &advised, &advice);
    candidate_clear(&advised);
    standings_clear(&standings);
    return advice;
}

struct advice advice_derive(const struct results *results, const struct target *target)
{
    return target_is_imported(target) ? imported_advice(results, target) : measured_advice(results, target);
}

void advice_clear(struct advice *advice)
{
    if (advice->target && target_is_imported(advice->target)) {
        recipe_clear((struct recipe *)advice->recipe);
        free((struct recipe *)advice->recipe);
    }
    ARRAY_FOREACH (struct tradeoff, tradeoff, advice->tradeoffs) {
        free(tradeoff->setting);
        free(tradeoff->faster.items);
        free(tradeoff->slower.items);
    }
    ARRAY_FOREACH (struct rejection, rejection, advice->rejected) {
        free(rejection->setting);
        free(rejection->detail);
    }
    free(advice->settings.items);
    free(advice->faster.items);
    free(advice->tradeoffs.items);
    free(advice->rejected.items);
    free(advice->contradictions.items);
    strlist_clear(&advice->notes);
}
