#include "tuner/judge/confirmation.h"
#include "tuner/judge/blame.h"
#include "tuner/judge/changes.h"
#include "tuner/judge/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Before the last round, a part is proven only beyond doubt. The first look drops what plainly falls short.
 */
static void parts_judge(const struct attempt *attempt, bool is_first_look, bool is_last)
{
    const struct candidate *parts = attempt->proposed;
    struct estimate *estimates = xcalloc(parts->count, sizeof *estimates);
    bool *passes = xcalloc(parts->count, sizeof *passes);
    size_t weakest = SIZE_MAX;

    for (size_t i = 0; i < parts->count; i++) {
        struct pairs pairs =
            attempt_part_pairs(attempt->results, attempt->target, attempt->number, &parts->items[i]);
        bool *cells =
            attempt_cells(attempt->results, attempt->target, attempt->number, &parts->items[i], NULL);

        if (setting_is_rule(&parts->items[i]))
            mask_mark(&pairs, cells, parts->items[i].name, rule_reach(parts, &parts->items[i]), true);
        estimates[i] = judge_gain(&pairs, cells);
        pairs_clear(&pairs);
        free(cells);
    }
    judge_together(estimates, parts->count, passes);
    for (size_t i = 0; i < parts->count; i++) {
        const struct setting *part = &parts->items[i];
        const double gain = estimates[i].gain.median, doubt = DOUBT * t_test_error(estimates[i].test);
        const bool has_promise = setting_is_rule(part) && !pairs_are_of_application(&attempt->whole)
                                     ? gain >= rule_worth(attempt->target)
                                     : gain + doubt >= TIE_GAIN;

        /* A seat that gave no timings shows that the others do not apply without this part. */
        if (!estimates[i].rounds ||
            (passes[i] && gain - (is_last ? 0 : doubt) >= TIE_GAIN && (has_promise || !is_first_look)))
            candidate_set(&attempt->confirmation->proven, part);
        passes[i] = candidate_holds(&attempt->confirmation->proven, part) ||
                    (!is_last && (has_promise || !is_first_look));
        /* Two settings that do the same each look idle beside the other, so only one goes at a time. */
        if (!passes[i] && !setting_is_rule(part) &&
            (weakest == SIZE_MAX || gain < estimates[weakest].gain.median))
            weakest = i;
    }
    for (size_t i = 0; i < parts->count; i++)
        if (!passes[i] && (i == weakest || setting_is_rule(&parts->items[i])))
            part_drop(attempt, &parts->items[i], STATUS_OK, false,
                      xformat("%s gain in fresh launches (%.2fx)",
                              !is_last && estimates[i].gain.median >= TIE_GAIN ? "too small a" : "no clear",
                              exp(estimates[i].gain.median)));
    free(estimates);
    free(passes);
}

/* Returns whether the whole is faster, also for the run that a profile stands for. */
static bool whole_judge(const struct attempt *attempt, const bool *cells)
{
    const struct interval gain = attempt->confirmation->whole.gain;
    const double weight = pairs_weight(&attempt->whole, cells), predicted = run_gain(weight, gain.median);

    /* Many cells that each lose too little to be harmed can still outweigh the gain. */
    if (judge_finding(attempt->confirmation->whole) != FINDING_FASTER ||
        judge_gain(&attempt->whole, NULL).gain.high < -LEAST_DEVIATION)
        return false;
    if (!(weight > 0) || predicted >= TIE_GAIN)
        return true;
    ARRAY_FOREACH (const struct setting, part, *attempt->proposed)
        part_drop(attempt, part, STATUS_OK, false,
                  xformat("%.2fx for its messages, but a tie (%.2fx) for the whole run", exp(gain.median),
                          exp(predicted)));
    return false;
}

/* An idle setting wins LEAST_ROUNDS in a row so seldom that no more are needed, however many were planned. */
static bool is_beyond_doubt(const struct attempt *attempt)
{
    if (attempt->whole.rounds < LEAST_ROUNDS || attempt->confirmation->whole.worst_round < TIE_GAIN / 2)
        return false;
    parts_judge(attempt, false, false);
    return candidate_contains(&attempt->confirmation->proven, attempt->proposed);
}

/* `before` is the proposal before this one, or NULL. */
static void attempt_judge(const struct attempt *attempt, const struct candidate *before)
{
    struct confirmation *confirmation = attempt->confirmation;
    const size_t rounds = attempt->whole.rounds,
                 wanted = (size_t)attempt->target->proposals.items[attempt->number - 1].rounds;
    bool *cells = attempt_cells(attempt->results, attempt->target, attempt->number, NULL, NULL);

    confirmation->whole = judge_gain(&attempt->whole, cells);
    confirmation->outcome = OUTCOME_UNFINISHED;
    confirmation->is_cut_short = confirmation->seeks_collective = false;
    const bool has_open_fault = faults_judge(attempt);
    const enum evidence harm = harm_judge(attempt, !has_open_fault);

    confirmation->seeks_culprit = has_open_fault || harm != EVIDENCE_NONE;
    if (confirmation->outcome == OUTCOME_FAILED || has_open_fault || confirmation->seeks_collective)
        confirmation->safe_attempt = 0;
    else if (rounds >= wanted + (harm == EVIDENCE_SUSPECTED ? 2 * RECHECK_ROUNDS : 0) ||
             (harm == EVIDENCE_NONE && is_beyond_doubt(attempt))) {
        const bool holds = whole_judge(attempt, cells);

        parts_judge(attempt, false, true);
        confirmation->safe_attempt = holds ? attempt->number : confirmation->safe_attempt;
        /* One wild round can hide the whole's gain, though each part has shown its own. It may try again
         * once, unless it has had so many rounds that one cannot matter. */
        const bool is_final =
            attempt->proposed == before || (rounds >= MOST_ROUNDS && confirmation->outcome != OUTCOME_FAILED);

        ARRAY_FOREACH (const struct setting, part, *attempt->proposed)
            if (!holds && is_final)
                part_drop(attempt, part, STATUS_OK, false,
                          xformat("not confirmed: fresh launches disagreed or tied (%.2fx as a whole)",
                                  exp(confirmation->whole.gain.median)));
        confirmation->outcome =
            holds && confirmation->outcome != OUTCOME_FAILED ? OUTCOME_PASSED : OUTCOME_FAILED;
    } else if (rounds >= LEAST_TESTED_VALUES) {
        parts_judge(attempt,
                    rounds == LEAST_TESTED_VALUES &&
                        !(before && candidate_contains(before, attempt->proposed)),
                    false);
        confirmation->is_cut_short = confirmation->outcome == OUTCOME_FAILED;
    }
    free(cells);
}

static void vetted_drop(const struct setting *part, const struct vetting *vetting,
                        struct confirmation *confirmation)
{
    const struct effect harm = vetting->status == STATUS_OK ? vetting->effect : (struct effect){ 0 };
    char *detail = harm.benchmark ? xformat("%s (%s) ran at %.2fx", harm.benchmark,
                                            size_range_format(harm.sizes).text, harm.speedup)
                                  : xstrdup(vetting->detail);

    *ARRAY_APPEND(confirmation->dropped) =
        (struct dropped_part){ part, 0, vetting->status, harm.benchmark != NULL, detail, harm };
    setting_copy(part, ARRAY_APPEND(confirmation->barred));
    if (!harm.benchmark)
        setting_copy(part, ARRAY_APPEND(confirmation->faulty));
}

static void vettings_judge(const struct results *results, const struct target *target,
                           struct confirmation *confirmation)
{
    const struct launch *before = NULL;

    ARRAY_FOREACH (const struct launch, launch, target->vettings) {
        const struct candidate *vetted = &target->candidates.items[launch->candidate];

        if (before && before->candidate == launch->candidate && before->stage == launch->stage)
            continue;
        struct vetting vetting = vetting_judge(results, target, launch->stage, vetted);

        ARRAY_FOREACH (const struct setting, part, *vetted)
            if (candidate_holds(&vetting.suspect, part) &&
                !candidate_holds(vetting.status == STATUS_OK ? &confirmation->barred : &confirmation->faulty,
                                 part) &&
                vetting_convicts(results, target, launch->stage, &vetting))
                vetted_drop(part, &vetting, confirmation);
        vetting_clear(&vetting);
        before = launch;
    }
}

static bool is_at_fault(const struct dropped_part *part)
{
    return !setting_is_rule(part->setting) && (part->is_harmful || part->status != STATUS_OK);
}

/* A launch-level setting that added nothing beside one which has since fallen may gain without it. */
static void idle_parts_readmit(const struct target *target, struct confirmation *confirmation)
{
    for (size_t i = confirmation->dropped.count; i--;) {
        struct dropped_part *idle = &confirmation->dropped.items[i];
        bool is_readmitted = false;

        if (setting_is_rule(idle->setting) || is_at_fault(idle))
            continue;
        ARRAY_FOREACH (const struct dropped_part, other, confirmation->dropped)
            is_readmitted |= is_at_fault(other) &&
                             candidate_holds(attempt_candidate(target, idle->attempt), other->setting);
        if (!is_readmitted)
            continue;
        free(idle->detail);
        memmove(idle, idle + 1, (--confirmation->dropped.count - i) * sizeof *idle);
        candidate_remove(&confirmation->barred, i);
    }
}

struct confirmation confirmation_judge(const struct results *results, const struct target *target)
{
    struct confirmation confirmation = { 0 };
    const struct candidate *last = NULL;

    for (size_t number = 1; number <= target->proposals.count; number++) {
        if (target->proposals.items[number - 1].method != JUDGE_VERSION)
            continue;
        struct attempt attempt = { results,
                                   target,
                                   number,
                                   attempt_candidate(target, number),
                                   attempt_pairs(results, target, number),
                                   &confirmation };

        /* Later twins must not reopen what an attempt has settled. */
        struct pairs twins = pairs_of_twins_before(results, target, attempt_span(target, number).end);

        attempt.whole.twins = &twins;
        confirmation.attempts = number;
        attempt_judge(&attempt, last);
        idle_parts_readmit(target, &confirmation);
        last = attempt.proposed;
        pairs_clear(&attempt.whole);
        pairs_clear(&twins);
    }
    const size_t confirmed_drops = confirmation.dropped.count;

    vettings_judge(results, target, &confirmation);
    for (size_t i = confirmed_drops; last && i < confirmation.dropped.count; i++) {
        const struct setting *part = confirmation.dropped.items[i].setting;

        if (confirmation.safe_attempt &&
            candidate_holds(attempt_candidate(target, confirmation.safe_attempt), part))
            confirmation.safe_attempt = 0;
        if (candidate_holds(last, part)) {
            confirmation.outcome = OUTCOME_FAILED;
            confirmation.is_cut_short = false;
        }
    }
    if (last)
        confirmation.survivors = candidate_without(last, &confirmation.barred);
    /* A setting that was idle beside others would only be replaced by its like. */
    confirmation.needs_new_leader =
        !confirmation.survivors.count || setting_is_rule(confirmation.survivors.items);
    ARRAY_FOREACH (const struct dropped_part, part, confirmation.dropped)
        confirmation.needs_new_leader |= last && candidate_holds(last, part->setting) && is_at_fault(part);
    return confirmation;
}

void confirmation_clear(struct confirmation *confirmation)
{
    ARRAY_FOREACH (struct dropped_part, part, confirmation->dropped)
        free(part->detail);
    free(confirmation->dropped.items);
    free(confirmation->harms.items);
    candidate_clear(&confirmation->survivors);
    candidate_clear(&confirmation->proven);
    candidate_clear(&confirmation->barred);
    candidate_clear(&confirmation->faulty);
}
