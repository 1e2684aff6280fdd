#include "tuner/search/search.h"

#include "tuner/analysis/advice.h"
#include "tuner/analysis/confirmation.h"
#include "tuner/search/ending.h"
#include "tuner/search/explore.h"
#include "tuner/search/finals.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"
#include "tuner/store/records.h"

#include <math.h>
#include <stdlib.h>

/* A confirmation that has begun may overrun the budget by this much. */
#define BUDGET_TOLERANCE 1.1
/* A round may take this much longer than is usual. */
#define SLOW_ROUND 1.3
#define RUNNER_UP_ERROR_RATE 0.3

/* Sets `refusal` if the candidate cannot be expressed, for the caller to free. */
static int recipe_try(struct search *search, const struct candidate *candidate, char **refusal,
                      struct error *err)
{
    struct recipe recipe = { 0 };
    const int rc = search->runner->recipe(search->runner, candidate, &recipe, err);

    recipe_clear(&recipe);
    *refusal = rc && err->exit_status == EXIT_BAD_INPUT ? xstrdup(err->text) : NULL;
    return *refusal ? 0 : rc;
}

/* Removes the rules that cannot be handed out beside the candidate's own variables. */
static int rules_admit(struct search *search, struct candidate *candidate, struct error *err)
{
    char *refusal = NULL;
    int rc = recipe_try(search, candidate, &refusal, err);
    const bool any_refused = refusal != NULL;

    free(refusal);
    for (size_t i = candidate->count;
         !rc && any_refused && i-- && candidate->items[i].knob == KNOB_ALGORITHM;) {
        struct candidate with_one_rule = candidate_without_rules(candidate);

        candidate_set(&with_one_rule, &candidate->items[i]);
        rc = recipe_try(search, &with_one_rule, &refusal, err);
        if (refusal) {
            char *label = setting_label(&candidate->items[i]);

            target_exclude(search->target, label, STATUS_SKIPPED, refusal);
            candidate_remove(candidate, i);
            free(label);
        }
        free(refusal);
        candidate_clear(&with_one_rule);
    }
    return rc;
}

/* Fixes the rounds from the noise seen and the time left, and stores the proposal. */
static int propose(struct search *search, const struct candidate *candidate, struct size_range scope,
                   int rounds_wanted, struct error *err)
{
    struct target *target = search->target;
    const bool is_first = !target->proposals.count;
    const double launch_s = schedule_launch_seconds(search, STAGE_CONFIRM), spent_s = target_seconds(target);
    /* Before the first attempt their time is a guess, and the second must not pay for a wrong one. */
    const int launches_left =
                  (int)fmin((search->budget_s - spent_s) / launch_s / (is_first ? SLOW_ROUND : 1), 1e6),
              spare = is_first ? 2 * LEAST_ROUNDS : 0;
    const bool is_mixed =
        candidate->items[0].knob != KNOB_ALGORITHM && candidate_find(candidate, KNOB_ALGORITHM, NULL);
    struct proposal proposal = { .scope = scope,
                                 .separates_rules =
                                     is_first && is_mixed && launches_left >= 3 * LEAST_ROUNDS + spare };

    if (spent_s + 2 * LEAST_ROUNDS * launch_s > search->budget_s * (1 + BUDGET_TOLERANCE) / 2)
        return search_end_short(search, "to confirm what the search found",
                                spent_s + 2 * USUAL_ROUNDS * launch_s, err);
    const int per_round = proposal_round_launches(&proposal);
    proposal.rounds =
        (int)fmax(LEAST_ROUNDS, fmin(rounds_wanted, (double)(launches_left - spare) / per_round));
    proposal.candidate = target_intern_candidate(target, candidate);
    int rc = search->runner->recipe(search->runner, candidate, &proposal.recipe, err);
    if (!rc)
        rc = journal_append(search->journal, record_of_proposal(target, &proposal), err);
    recipe_clear(&proposal.recipe);
    return rc;
}

static struct leader race_leader(const struct search *search)
{
    struct standings standings = standings_compute(search->results, search->target);
    const size_t index = standings_leader(search->results, search->target, &standings);
    const struct standing *standing = &standings.items[index];
    struct pairs pairs =
        pairs_between(search->results, search->target, STAGE_RACE, DEFAULT_CANDIDATE, index, SIZE_MAX);
    bool *cells = confirmation_cells(&pairs, &search->target->candidates.items[index], standing->scope);
    const struct leader leader = { index, standing->scope, standing->scope_gain,
                                   fmax(standings.wildness, pairs_estimate(&pairs, cells, 1).wildness) };

    free(cells);
    pairs_clear(&pairs);
    standings_clear(&standings);
    return leader;
}

static int first_proposal_make(struct search *search, struct error *err)
{
    if (race_run(search, NULL, err) || algorithms_run(search, err))
        return -1;
    struct leader leader = race_leader(search);
    const size_t tuned_under = leader.index;

    if (schedule_has_finals(search->plan) && finals_run(search, &leader, err))
        return -1;
    struct candidate proposed = candidate_copy(&search->target->candidates.items[leader.index]);

    rules_derive(search->results, search->target, tuned_under, &search->space->algorithms, &proposed);
    if (search->plan->profile)
        rules_widen(&proposed);
    int rc = rules_admit(search, &proposed, err);
    if (!rc && proposed.count)
        rc = propose(search, &proposed, leader.scope,
                     confirmation_rounds(leader.index ? leader.gain : 4 * TIE_GAIN, leader.noise), err);
    else if (!rc)
        rc = search_end_empty(search, &(struct candidate){ 0 }, err);
    candidate_clear(&proposed);
    return rc;
}

static int confirmation_round_run(struct search *search, struct error *err)
{
    const struct target *target = search->target;
    const struct proposal *proposal = &target->proposals.items[target->proposals.count - 1];
    struct candidate launch_level = candidate_without_rules(&target->candidates.items[proposal->candidate]);
    struct field field = { 0 };

    field_add(&field, &target->candidates.items[DEFAULT_CANDIDATE]);
    field_add(&field, &target->candidates.items[proposal->candidate]);
    if (proposal->separates_rules)
        field_add(&field, &launch_level);
    const int rc = round_run(search, attempt_stage(target->proposals.count - 1), &field, err);
    candidate_clear(&launch_level);
    field_clear(&field);
    return rc;
}

/* What a reopened race must leave out: the launch-level settings that proved harmful or faulty, or nothing
 * if the first attempt had none. NULL if the race stays closed. */
static const struct candidate *barred_part(const struct target *target,
                                           const struct confirmation *confirmation)
{
    static const struct candidate nothing;

    if (target->candidates.items[target->proposals.items[0].candidate].items[0].knob == KNOB_ALGORITHM)
        return &nothing;
    ARRAY_FOREACH (const struct dropped_part, part, confirmation->dropped)
        if (part->settings.items[0].knob != KNOB_ALGORITHM && (part->harmful || part->status != STATUS_OK))
            return &part->settings;
    return NULL;
}

/* Adds the next best candidate if it gained clearly in the race. Returns the sizes on which to judge it. */
static struct size_range runner_up_add(const struct search *search, const struct candidate *barred,
                                       struct confirmation *confirmation)
{
    const struct target *target = search->target;
    struct size_range scope = target->proposals.items[0].scope;
    struct standings standings = standings_compute(search->results, target);
    standings_bar(&standings, target, barred);
    const size_t next = standings_leader(search->results, target, &standings);
    struct pairs pairs =
        pairs_between(search->results, target, STAGE_RACE, DEFAULT_CANDIDATE, next, SIZE_MAX);
    bool *cells = confirmation_cells(&pairs, &target->candidates.items[next], standings.items[next].scope);
    const struct interval gain = pairs_estimate(&pairs, cells, RUNNER_UP_ERROR_RATE).gain;

    if (gain.low >= TIE_GAIN && gain.median >= 2 * TIE_GAIN) {
        ARRAY_FOREACH (const struct setting, setting, target->candidates.items[next])
            candidate_set(&confirmation->survivors, setting);
        scope = standings.items[next].scope;
    }
    free(cells);
    pairs_clear(&pairs);
    standings_clear(&standings);
    return scope;
}

static int second_proposal_make(struct search *search, struct confirmation *failed, struct error *err)
{
    /* After finals, the application has already judged the runners-up. */
    const struct candidate *barred =
        schedule_has_finals(search->plan) ? NULL : barred_part(search->target, failed);

    if (barred && race_run(search, barred, err))
        return -1;
    const struct size_range scope =
        barred ? runner_up_add(search, barred, failed) : search->target->proposals.items[0].scope;

    if (rules_admit(search, &failed->survivors, err))
        return -1;
    if (!failed->survivors.count)
        return barred ? search_end_empty(search, barred, err) : search_conclude(search, err);
    return propose(search, &failed->survivors, scope,
                   confirmation_rounds(failed->whole.gain.median, failed->whole.wildness), err);
}

/* Sets `done` once there is nothing more to do within the budget. */
static int confirmation_step(struct search *search, double stop_at_s, bool *done, struct error *err)
{
    const struct target *target = search->target;
    const size_t attempts = target->proposals.count;
    const struct proposal *proposal = &target->proposals.items[attempts - 1];
    struct confirmation confirmation = confirmation_judge(search->results, target, attempts - 1);
    const double round_s =
        proposal_round_launches(proposal) * SLOW_ROUND * schedule_launch_seconds(search, STAGE_CONFIRM);
    const double rest_s = (double)((size_t)proposal->rounds - confirmation.pairs.rounds) * round_s;
    int rc;

    *done = true;
    if (confirmation.outcome == OUTCOME_UNFINISHED && target_seconds(target) + round_s <= stop_at_s) {
        rc = confirmation_round_run(search, err);
        *done = false;
    } else if (confirmation.outcome == OUTCOME_UNFINISHED)
        rc = search_end_short(search, "to finish confirming", target_seconds(target) + rest_s, err);
    else if (confirmation.outcome == OUTCOME_FAILED && attempts < MOST_ATTEMPTS) {
        rc = second_proposal_make(search, &confirmation, err);
        *done = target->proposals.count == attempts;
    } else
        rc = search_conclude(search, err);
    confirmation_clear(&confirmation);
    return rc;
}

static int steps_run(struct search *search, struct error *err)
{
    struct target *target = search->target;
    /* Counted from now, so that running the same command again always gets further. */
    const double stop_at_s = target_seconds(target) + search->budget_s * BUDGET_TOLERANCE;
    bool done = false;

    if (target->ending == ENDING_COMPLETE)
        return 0;
    target_clear_exclusions(target);
    ARRAY_FOREACH (const struct exclusion, exclusion, search->space->exclusions)
        target_exclude(target, exclusion->setting, exclusion->status, exclusion->detail);
    if (search_calibrate(search, err))
        return -1;
    if (plan_is_study(search->plan))
        return study_run(search, err);
    if (!target->proposals.count && schedule_least_seconds(search) > search->budget_s)
        return search_end_short(search, "for any conclusion", 2 * schedule_least_seconds(search), err);
    if (!target->proposals.count && first_proposal_make(search, err))
        return -1;
    struct standings standings = standings_compute(search->results, target);
    untried_exclude(search, &standings);
    standings_clear(&standings);
    while (target->proposals.count && !done)
        if (confirmation_step(search, stop_at_s, &done, err))
            return -1;
    return 0;
}

static struct candidate smaller_shapes_winner(const struct search *search)
{
    const struct target *smaller = NULL;

    ARRAY_FOREACH (struct target *const, other, search->results->targets)
        if (same_text((*other)->mpi, search->target->mpi) && (*other)->ending == ENDING_COMPLETE &&
            shape_compare(&(*other)->shape, &search->target->shape) < 0)
            smaller = *other;
    if (!smaller)
        return (struct candidate){ 0 };
    struct advice advice = advice_derive(search->results, smaller);
    const struct candidate winner = candidate_copy(&smaller->candidates.items[advice.candidate]);
    advice_clear(&advice);
    return winner;
}

int search_run(struct search *search, struct error *err)
{
    search->hint = smaller_shapes_winner(search);
    const int rc = steps_run(search, err);
    candidate_clear(&search->hint);
    return rc;
}
