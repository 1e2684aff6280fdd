#include "tuner/judge/conclusion.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/judge/candidate_states.h"
#include "tuner/judge/changes.h"
#include "tuner/judge/format1.h"
#include "tuner/judge/rejections.h"
#include "tuner/judge/rules.h"
#include "tuner/model/known_faults.h"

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

/* "sendrecv, ring", kept by the verdict. NULL if the cells are of every benchmark. */
static const char *benchmarks_name(const struct pairs *pairs, const bool *cells, struct verdict *verdict)
{
    struct strlist all = { 0 }, some = { 0 };

    for (size_t cell = 0; cell < pairs->cell_count; cell++)
        if (pairs_have_cell(pairs, cell) && pairs->cells->items[cell].bytes) {
            strlist_add_once(&all, pairs->cells->items[cell].benchmark);
            if (cells[cell])
                strlist_add_once(&some, pairs->cells->items[cell].benchmark);
        }
    const bool is_narrower = some.count && some.count < all.count;

    if (is_narrower)
        strlist_take(&verdict->texts, strlist_join(&some, ", "));
    strlist_clear(&all);
    strlist_clear(&some);
    return is_narrower ? verdict->texts.items[verdict->texts.count - 1] : NULL;
}

/* The median over a candidate's launches in confirmation; NAN if none tells. */
static double memory_kib_of(const struct target *target, const struct candidate *candidate)
{
    double *readings = xcalloc(target->launches.count, sizeof *readings);
    size_t count = 0;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if (stage_confirms(launch->stage) && launch->memory_kib > 0 &&
            candidate_equal(&target->candidates.items[launch->candidate], candidate))
            readings[count++] = launch->memory_kib;
    const double median = count ? median_of(readings, count) : NAN;

    free(readings);
    return median;
}

/* From the latest attempt that seated the variable's two sides. */
static double added_memory_kib(const struct target *target, size_t attempt, const struct setting *part)
{
    double added = NAN;

    for (; part->knob == KNOB_VARIABLE && isnan(added) && attempt &&
           candidate_holds(attempt_candidate(target, attempt), part);
         attempt--) {
        struct candidate with, without;

        part_seats(attempt_candidate(target, attempt), part, &with, &without);
        added = memory_kib_of(target, &with) - memory_kib_of(target, &without);
        candidate_clear(&with);
        candidate_clear(&without);
    }
    return added;
}

static void part_describe(const struct results *results, const struct target *target,
                          const struct pairs *whole, const struct setting *part, struct verdict *verdict)
{
    const struct check *check = check_find(target, part);
    struct advised_setting *advised = ARRAY_APPEND(verdict->settings);
    struct pairs own = attempt_part_pairs(results, target, verdict->attempt, part);
    bool *cells = attempt_cells(results, target, verdict->attempt, part, &advised->sizes);

    advised->setting = part;
    advised->status = check ? check->status : STATUS_UNVERIFIED;
    advised->evidence = check ? check->evidence : "nothing reports its effect";
    advised->speedup = exp(judge_gain(whole, cells).gain.median);
    advised->added = exp(judge_gain(&own, cells).gain.median);
    if (part->knob == KNOB_VARIABLE && !pairs_are_of_application(whole))
        advised->faster = judge_steady_gains(&own);
    advised->memory_kib = added_memory_kib(target, verdict->attempt, part);
    advised->benchmarks = setting_is_rule(part) ? NULL : benchmarks_name(whole, cells, verdict);
    free(cells);
    pairs_clear(&own);
}

static void change_describe(const struct results *results, const struct target *target,
                            struct verdict *verdict)
{
    const struct proposal *proposal = &target->proposals.items[verdict->attempt - 1];
    struct pairs pairs = attempt_pairs(results, target, verdict->attempt);
    bool *cells = attempt_cells(results, target, verdict->attempt, NULL, NULL);
    const double weight = pairs_weight(&pairs, cells);
    const struct interval *gain = &verdict->gain.gain;

    verdict->kind = VERDICT_CHANGE;
    verdict->gain = (proposal->method ? judge_gain : format1_gain)(&pairs, cells);
    verdict->overall = (proposal->method ? judge_gain : format1_gain)(&pairs, NULL);
    verdict->faster = judge_effects(&pairs, FASTER);
    verdict->detectable_gain = exp(judge_detectable_gain(verdict->gain.test.deviation, verdict->gain.rounds));
    if (weight > 0)
        verdict->predicted = (struct interval){ run_gain(weight, gain->low), run_gain(weight, gain->median),
                                                run_gain(weight, gain->high) };
    verdict->is_on_application = pairs_are_of_application(&pairs);
    ARRAY_FOREACH (const struct setting, part, target->candidates.items[proposal->candidate])
        part_describe(results, target, &pairs, part, verdict);
    free(cells);
    pairs_clear(&pairs);
}

/* As many rounds as a setting gets in the race while it is in doubt. */
static double detectable_gain(const struct results *results, const struct target *target)
{
    struct pairs twins = pairs_of_twins(results, target);
    const double noise = judge_noise(&twins);

    pairs_clear(&twins);
    /* Where only algorithms were tried, they were compared within a launch or a group, and need no twin. */
    if (isnan(noise))
        return target_default_launches(target, STAGE_ALGORITHMS) ? exp(rule_worth(target)) : NAN;
    return exp(judge_detectable_gain(noise, noise < TIE_GAIN ? LEAST_ROUNDS : MOST_RACE_ROUNDS));
}

static void unknowns_describe(const struct results *results, const struct target *target,
                              const struct confirmation *confirmation, struct strlist *notes)
{
    const size_t attempt = target->proposals.count;

    if (!attempt) {
        strlist_addf(notes, "%s %zu launch%s",
                     target_tried_only_default(target)
                         ? "only the default has been measured so far, in"
                         : "not known yet: whether any setting is faster; nothing is confirmed after",
                     target->launches.count, target->launches.count == 1 ? "" : "es");
        return;
    }
    const struct proposal *proposal = &target->proposals.items[attempt - 1];
    char *label = candidate_summary(&target->candidates.items[proposal->candidate]);
    struct pairs pairs = attempt_pairs(results, target, attempt);

    if (confirmation->outcome == OUTCOME_UNFINISHED)
        strlist_addf(notes,
                     "not known yet: whether %s is really faster; %zu of %d rounds of confirmation are done",
                     label, pairs.rounds, proposal->rounds);
    else
        strlist_addf(notes, "not known yet: whether anything is faster, now that %s was not confirmed",
                     label);
    pairs_clear(&pairs);
    free(label);
}

/* Where the budget ended before the advice could be confirmed without them. */
static void idle_parts_note(const struct confirmation *confirmation, const struct candidate *advised,
                            struct strlist *notes)
{
    ARRAY_FOREACH (const struct dropped_part, part, confirmation->dropped) {
        char *label = setting_label(part->setting);

        if (candidate_holds(advised, part->setting))
            strlist_addf(notes,
                         "%s added no clear gain; it stays because the advice was confirmed only with it",
                         label);
        free(label);
    }
}

/* Version 0 confirmed some advice that is now known to break programs. Returns whether this is such. */
static bool known_faults_reject(const struct target *target, size_t attempt, struct verdict *verdict)
{
    const struct proposal *proposal = &target->proposals.items[attempt - 1];
    struct candidate parts = candidate_copy(&target->candidates.items[proposal->candidate]);
    const size_t before = verdict->rejected.count;

    ARRAY_FOREACH (const struct recipe_variable, variable, proposal->recipe.variables)
        candidate_set(&parts, &(struct setting){ KNOB_VARIABLE, variable->name, variable->value, { 0 } });
    ARRAY_FOREACH (const struct setting, part, parts) {
        const char *fault = proposal->method ? NULL : known_fault(target_survey(target)->library, part);

        if (fault)
            verdict_reject(verdict, (struct rejection){ setting_label(part), STATUS_WRONG, DRAWBACK_UNSAFE,
                                                        xstrdup(fault) });
    }
    candidate_clear(&parts);
    return verdict->rejected.count > before;
}

struct verdict *verdict_reach(const struct results *results, const struct target *target, enum ending ending)
{
    struct verdict *verdict = verdict_create();
    struct confirmation confirmation = confirmation_judge(results, target);
    struct candidate_state *states = candidate_states(target);
    const size_t attempt =
        confirmation.attempts ? confirmation.safe_attempt : format1_safe_attempt(results, target);
    const size_t candidate = attempt ? target->proposals.items[attempt - 1].candidate : DEFAULT_CANDIDATE;

    verdict->method = JUDGE_VERSION;
    if (attempt && known_faults_reject(target, attempt, verdict))
        strlist_add(&verdict->notes, "what an earlier mpituner advised here breaks some programs, and is "
                                     "withdrawn; sweep again, into a new directory");
    /* A fault counts whenever it comes, also after confirmation. */
    else if (attempt && !status_is_fault(states[candidate].status) &&
             (ending != ENDING_NONE || confirmation.outcome == OUTCOME_PASSED)) {
        verdict->attempt = attempt;
        change_describe(results, target, verdict);
        idle_parts_note(&confirmation, &target->candidates.items[candidate], &verdict->notes);
        if (!target->proposals.items[attempt - 1].method && target_survey(target)->origin == ORIGIN_MEASURED)
            strlist_add(&verdict->notes,
                        "an earlier mpituner confirmed this, and checked only the calls that it timed; "
                        "a new sweep checks every collective");
    } else if (ending == ENDING_COMPLETE) {
        verdict->kind = VERDICT_KEEP_DEFAULTS;
        verdict->detectable_gain = detectable_gain(results, target);
    } else
        unknowns_describe(results, target, &confirmation, &verdict->notes);
    rejections_gather(results, target, states, &confirmation, verdict);
    free(states);
    confirmation_clear(&confirmation);
    return verdict;
}
