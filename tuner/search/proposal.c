#include "tuner/search/proposal.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/search/schedule.h"
#include "tuner/store/records.h"

bool proposal_may_differ(const struct target *target)
{
    const struct candidate *last = NULL;
    int leaders = 0;

    ARRAY_FOREACH (const struct proposal, proposal, target->proposals) {
        const struct candidate *proposed = &target->candidates.items[proposal->candidate];

        if (proposal->method != JUDGE_VERSION)
            continue;
        leaders += !last || !candidate_contains(last, proposed);
        last = proposed;
    }
    return leaders < MOST_LEADERS;
}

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

int proposal_admit(struct search *search, struct candidate *candidate, struct error *err)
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

static void seats_fill(struct search *search, const struct candidate *candidate,
                       const struct confirmation *so_far, struct round *round)
{
    round_add(round, search, &(struct candidate){ 0 });
    round_add(round, search, candidate);
    if (so_far->seeks_culprit && search->runner->seats > 2)
        round_add(round, search, &(struct candidate){ 0 });
    ARRAY_FOREACH (const struct setting, part, *candidate) {
        struct candidate seats[3] = { 0 };

        part_seats(candidate, part, &seats[0], &seats[1]);
        if (so_far->seeks_collective && setting_is_rule(part))
            seats[2] = collective_seat(candidate, part->name);
        for (size_t i = 0; i < COUNT_OF(seats); i++) {
            if ((so_far->seeks_culprit || !candidate_holds(&so_far->proven, part)) &&
                !round_has(round, &seats[i]))
                round_add(round, search, &seats[i]);
            candidate_clear(&seats[i]);
        }
    }
}

void proposal_round_fill(struct search *search, const struct confirmation *so_far, struct round *round)
{
    const struct target *target = search->target;

    *round = (struct round){ .stage = attempt_span(target, target->proposals.count).stage };
    seats_fill(search, attempt_candidate(target, target->proposals.count), so_far, round);
}

double proposal_least_seconds(const struct search *search, const struct candidate *candidate)
{
    struct round round = { 0 };

    seats_fill(NULL, candidate, &(struct confirmation){ 0 }, &round);
    const double launches = 2 * LEAST_ROUNDS + LEAST_TESTED_VALUES * ((double)round.entries.count - 2);

    round_clear(&round);
    return launches * schedule_launch_seconds(search, STAGE_CONFIRM);
}

bool proposal_is_affordable(const struct search *search, const struct candidate *candidate)
{
    return target_seconds(search->target) + proposal_least_seconds(search, candidate) <=
           search->budget_s * (1 + BUDGET_TOLERANCE) / 2;
}

bool proposal_lacks_noise(const struct search *search, const struct candidate *candidate)
{
    struct pairs twins = pairs_of_twins(search->results, search->target);
    const bool is_unknown = twins.rounds < LEAST_TESTED_VALUES;

    pairs_clear(&twins);
    return is_unknown && search->runner->seats == 1 &&
           target_survey(search->target)->origin == ORIGIN_MEASURED &&
           target_seconds(search->target) + 2 * proposal_least_seconds(search, candidate) < search->budget_s;
}

/* From the last attempt, or else from the race of its launch-level settings. Rules gain much on their own
 * cells. */
static int rounds_needed(const struct search *search, const struct candidate *candidate,
                         const struct confirmation *earlier)
{
    const struct target *target = search->target;
    struct candidate launch_level = candidate_without_rules(candidate);
    const enum stage stage = schedule_has_application_trials(search->plan) ? STAGE_FINALS : STAGE_RACE;
    struct pairs twins = pairs_of_twins(search->results, target),
                 race = pairs_between(search->results, target, WHOLE_STAGE(stage), DEFAULT_CANDIDATE,
                                      (size_t)target_find_candidate(target, &launch_level));
    const bool is_retried = earlier->attempts && earlier->whole.rounds >= LEAST_ROUNDS &&
                            candidate_contains(&earlier->survivors, candidate);
    const struct estimate seen = is_retried ? earlier->whole : judge_gain(&race, NULL);
    const double gain = launch_level.count || is_retried ? seen.gain.median : 2 * BAND_CHANGE;
    const int rounds = judge_rounds_needed(gain, fmax(judge_noise(&twins), seen.test.deviation));

    pairs_clear(&twins);
    pairs_clear(&race);
    candidate_clear(&launch_level);
    /* The same again has met a wild round, and must be able to bear one. */
    return is_retried && candidate_equal(candidate, attempt_candidate(target, earlier->attempts))
               ? (int)fmax(rounds, LEAST_ROUNDS + RECHECK_ROUNDS)
               : rounds;
}

int proposal_store(struct search *search, const struct candidate *candidate,
                   const struct confirmation *earlier, struct error *err)
{
    struct target *target = search->target;
    /* Half of the time is left for another attempt. */
    const double affordable = LEAST_ROUNDS * (search->budget_s - target_seconds(target)) /
                              proposal_least_seconds(search, candidate) /
                              (earlier->attempts ? BUDGET_TOLERANCE : 2);
    struct proposal proposal = {
        .rounds = (int)fmax(LEAST_ROUNDS, fmin(rounds_needed(search, candidate, earlier), affordable)),
        .method = JUDGE_VERSION
    };

    proposal.candidate = target_intern_candidate(target, candidate);
    int rc = search->runner->recipe(search->runner, candidate, &proposal.recipe, err);

    if (!rc)
        rc = journal_append(search->journal, record_of_proposal(target, &proposal), err);
    recipe_clear(&proposal.recipe);
    return rc;
}
