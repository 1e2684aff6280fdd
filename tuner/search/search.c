#include "tuner/search/search.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/analysis/advice.h"
#include "tuner/judge/conclusion.h"
#include "tuner/search/algorithms.h"
#include "tuner/search/ceilings.h"
#include "tuner/search/finals.h"
#include "tuner/search/proposal.h"
#include "tuner/search/race.h"
#include "tuner/search/schedule.h"
#include "tuner/search/thresholds.h"
#include "tuner/search/vetting_rounds.h"
#include "tuner/store/records.h"

/* Of the search's expected time, for a round of a dry run. */
#define REHEARSAL_SHARE 0.25
/* With less in a launch, a few ranks are done too soon for the estimate to matter. */
#define LEAST_REHEARSED_WORK_S 1.0

static const struct candidate default_candidate;

static void untried_exclude(struct search *search)
{
    ARRAY_FOREACH (struct setting, setting, search->space->settings) {
        char *label = setting_label(setting);

        if (target_find_candidate(search->target, &(struct candidate){ setting, 1 }) < 0)
            target_exclude(search->target, label, STATUS_SKIPPED, UNREACHED_DETAIL);
        free(label);
    }
    thresholds_exclude_unmoved(search);
    algorithms_exclude_untried(search);
}

int search_store_verdict(struct search *search, enum ending ending, const char *note, struct error *err)
{
    const struct target *target = search->target;
    struct verdict *verdict = verdict_reach(search->results, target, ending);

    if (search->runner->seats_limit && search->runner->seats < USUAL_SEATS && !space_is_empty(search->space))
        strlist_addf(&verdict->notes,
                     search->runner->seats > 1 ? "at most %zu jobs took turns, since %s"
                                               : "%zu job ran at a time, which takes more rounds, since %s",
                     search->runner->seats, search->runner->seats_limit);
    ceilings_describe(search, &verdict->notes);
    thresholds_pass_over_ends(search, verdict);
    cJSON *record = record_of_ending(target, ending, note, verdict);

    verdict_destroy(verdict);
    return journal_append(search->journal, record, err);
}

/* A search that is cut short `what` ("to finish confirming") needs about `needed_s`. NULL if it is complete.
 */
struct stop {
    const char *what;
    double needed_s;
};

static int search_end(struct search *search, struct stop stop, struct error *err)
{
    const enum ending ending = stop.what ? ENDING_OUT_OF_BUDGET : ENDING_COMPLETE;
    char *note =
        stop.what
            ? xformat("%s of %s is too small %s; raise the budget to %s or more, and run it again",
                      search->rivals ? "a budget share" : "a budget",
                      duration_format(search->budget_s + search->reserved_s).text, stop.what,
                      duration_format(ceil(stop.needed_s + search->reserved_s) * (1 + search->rivals)).text)
            : NULL;
    const int rc = search->target->ending == ending && same_text(search->target->ending_note, note)
                       ? 0
                       : search_store_verdict(search, ending, note, err);

    free(note);
    return rc;
}

static int round_announce_and_run(struct search *search, struct round *round, struct error *err)
{
    static const char *const activities[] = {
        [STAGE_RACE] = "trying settings",
        [STAGE_ALGORITHMS] = "timing algorithms",
        [STAGE_CONFIRM] = "confirming in fresh launches",
        [STAGE_RECONFIRM] = "confirming what is left",
        [STAGE_FINALS] = "timing the application",
        [STAGE_PROBE] = "trying larger messages",
        [STAGE_REPEAT] = "looking for rare crashes",
        [STAGE_CONFORMANCE] = "checking every collective",
    };
    const size_t seats = search->runner->seats;
    const char *activity = plan_is_study(search->plan) ? activities[STAGE_FINALS]
                           : round->stage == STAGE_RACE && !space_launch_settings(search->space)
                               ? "timing the default"
                               : activities[round->stage];

    if (search->target->launches.count) {
        const double left_s = schedule_seconds_left(search, round->stage);

        round->expected_s = target_seconds(search->target) + left_s;
        progress_update(search->progress, activity,
                        search->target->launches.count + search->target->vettings.count,
                        left_s + search->later_s);
    }
    const int rc = round_run(round, err);

    if (!rc && search->runner->seats < seats && search->runner->seats < USUAL_SEATS)
        progress_say(search->progress, "  %zu job%s at a time from here on, since %s", search->runner->seats,
                     plural(search->runner->seats), search->runner->seats_limit);
    round_clear(round);
    return rc;
}

/* With its twin, where there is something to compare and they can take turns. */
static void default_round_fill(struct search *search, enum stage stage, bool has_twin, struct round *round)
{
    *round = (struct round){ .stage = stage };
    round_add(round, search, &default_candidate);
    if (has_twin && search->runner->seats > 1)
        round_add(round, search, &default_candidate);
}

int search_calibrate(struct search *search, struct error *err)
{
    for (;;) {
        const int launches = target_default_launches(search->target, STAGE_RACE);
        /* One slow launch is not enough to call the budget tight. */
        const bool is_doubtful = launches == 1 && !plan_is_study(search->plan) &&
                                 2 * schedule_least_seconds(search) > search->budget_s &&
                                 4 * target_seconds(search->target) < search->budget_s;
        const bool lacks_application = schedule_has_application_trials(search->plan) &&
                                       !target_default_launches(search->target, STAGE_FINALS);
        struct round round;

        if (launches && !lacks_application && !is_doubtful)
            return 0;
        default_round_fill(search, launches && lacks_application ? STAGE_FINALS : STAGE_RACE, false, &round);
        if (round_announce_and_run(search, &round, err))
            return -1;
    }
}

/* Runs as much of it as a dry run can afford, and frees it. */
static int round_rehearse(struct search *search, struct round *round, struct error *err)
{
    round_shorten(round, REHEARSAL_SHARE * schedule_total_seconds(search) /
                             schedule_launch_seconds(search, round->stage));
    const int rc = round->entries.count && round_run(round, err) && !(search->overdue_s > 0) ? -1 : 0;

    round_clear(round);
    return rc;
}

/* A first launch can take several times as long as the others, and says nothing of slow algorithms. */
int search_rehearse(struct search *search, struct error *err)
{
    struct round round = { .stage = STAGE_RACE };

    if (search_calibrate(search, err))
        return -1;
    const double work_s = target_seconds(search->target) - 2 * target_start_seconds(search->target);

    if (plan_has_application(search->plan) ||
        (work_s < LEAST_REHEARSED_WORK_S && !shape_is_large(&search->target->shape)))
        return 0;
    if (search->target->launches.count == 1)
        round_add(&round, search, &default_candidate);
    if (round_rehearse(search, &round, err))
        return -1;
    algorithms_next(search, DEFAULT_CANDIDATE, &round);
    return round_rehearse(search, &round, err);
}

/* "Keep the defaults" states the noise, and the tables give the default's times with an interval. */
static struct stop default_step(struct search *search, struct round *next)
{
    const bool is_study = plan_is_study(search->plan),
               compares = space_launch_settings(search->space) + search->space->on_application.count > 0;
    struct pairs twins = pairs_of_twins(search->results, search->target);
    int launches =
        search->plan->libraries.count > 1 && search->space->algorithms.count ? LEAST_ROUNDS : 0; /* to come */

    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        launches += launch->candidate == DEFAULT_CANDIDATE && !launch->forced.count &&
                    (launch->stage == STAGE_RACE || stage_confirms(launch->stage));
    const bool is_known = launches >= (is_study ? schedule_repeats(search->plan) : LEAST_ROUNDS) &&
                          (!compares || twins.rounds >= LEAST_TESTED_VALUES);

    pairs_clear(&twins);
    if (is_known)
        return (struct stop){ 0 };
    default_round_fill(search, STAGE_RACE, compares, next);
    round_shorten(next, schedule_launches_left(search, STAGE_RACE, false));
    return is_study ? (struct stop){ "for every repeat", 1.2 * schedule_least_seconds(search) }
                    : (struct stop){ "to measure the noise", 2 * search->budget_s };
}

/* Takes the round if the budget allows some of it. Sets `is_cut` if it allows none. */
static void round_offer(struct search *search, struct round *wanted, bool leaves_room, struct round *next,
                        bool *is_cut)
{
    const bool is_wanted = wanted->entries.count > 0 && !next->entries.count;

    if (is_wanted)
        round_shorten(wanted,
                      schedule_launches_left(search, wanted->stage, leaves_room || wanted->is_optional));
    *is_cut |= is_wanted && !wanted->entries.count && !wanted->is_optional;
    if (is_wanted && wanted->entries.count) {
        *next = *wanted;
        return;
    }
    round_clear(wanted);
}

static void vetting_offer(struct search *search, enum stage stage, const struct candidate *candidate,
                          struct round *next, bool *is_cut)
{
    struct round wanted = { 0 };

    if (!next->entries.count && !*is_cut)
        vetting_next(search, stage, candidate, &wanted);
    round_offer(search, &wanted, false, next, is_cut);
}

/* Sets `found` to the best so far, and fills `next` if there is more to learn. Returns whether the budget has
 * cut that short. Time is kept for the later stages only while they may have something to do. */
static bool explore(struct search *search, const struct confirmation *confirmation, struct candidate *found,
                    struct round *next)
{
    const struct target *target = search->target;
    struct round race = { 0 }, algorithms = { 0 }, trials = { 0 };
    size_t leader = race_judge(search, confirmation, &confirmation->barred, &race);
    bool is_cut = false;

    if (confirmation->attempts) {
        ARRAY_FOREACH (const struct setting, rule, confirmation->survivors)
            if (setting_is_rule(rule))
                candidate_set(found, rule);
    } else {
        algorithms_next(search, leader, &algorithms);
        rules_derive(search->results, target, leader, &search->space->algorithms, found);
        if (search->plan->profile)
            rules_widen(found);
        rules_trim(&search->space->algorithms, found);
    }
    for (size_t i = found->count; i--;)
        if (candidate_holds(&confirmation->barred, &found->items[i]))
            candidate_remove(found, i);
    const bool has_prospect = leader != DEFAULT_CANDIDATE || found->count;

    if (schedule_has_application_trials(search->plan))
        leader = application_trials_judge(search, confirmation, &trials);
    candidate_merge(found, &target->candidates.items[leader]);
    round_offer(search, &race, has_prospect || algorithms.entries.count, next, &is_cut);
    /* Before algorithms are timed under a leader that may fall. */
    vetting_offer(search, STAGE_PROBE, &target->candidates.items[leader], next, &(bool){ false });
    round_offer(search, &algorithms, has_prospect, next, &is_cut);
    round_offer(search, &trials, true, next, &is_cut);
    return is_cut;
}

/* Fills `next`, or stores a proposal and sets `has_proposed`, or else sets `stop`. */
static int proposal_step(struct search *search, const struct confirmation *confirmation, struct round *next,
                         bool *has_proposed, struct stop *stop, struct error *err)
{
    const bool explores = confirmation->needs_new_leader && proposal_may_differ(search->target);
    struct candidate found = explores ? default_candidate : candidate_copy(&confirmation->survivors);
    const bool is_cut = explores && explore(search, confirmation, &found, next);
    int rc = next->entries.count ? 0 : proposal_admit(search, &found, err);
    bool is_unvetted = false;

    if (!rc && found.count && proposal_is_affordable(search, &found)) {
        vetting_offer(search, STAGE_PROBE, &found, next, &is_unvetted);
        vetting_offer(search, STAGE_CONFORMANCE, &found, next, &is_unvetted);
    }
    if (!rc && !next->entries.count) {
        if (!found.count)
            *stop = is_cut ? (struct stop){ "to try every setting", 2 * search->budget_s }
                           : default_step(search, next);
        else if (is_unvetted || !proposal_is_affordable(search, &found))
            *stop =
                (struct stop){ "to confirm what the search found",
                               target_seconds(search->target) + 2 * proposal_least_seconds(search, &found) +
                                   is_unvetted * 2 * LEAST_ROUNDS *
                                       schedule_launch_seconds(search, STAGE_PROBE) };
        else if (proposal_lacks_noise(search, &found))
            default_round_fill(search, STAGE_RACE, false, next);
        else
            *has_proposed = !(rc = proposal_store(search, &found, confirmation, err));
    }
    candidate_clear(&found);
    return rc;
}

/* One round, or one proposal. Otherwise it sets `is_done`, and `stop` if the search is not complete. */
static int step_take(struct search *search, double stop_at_s, bool *is_done, struct stop *stop,
                     struct error *err)
{
    const struct target *target = search->target;
    struct confirmation confirmation = confirmation_judge(search->results, target);
    struct round next = { 0 };
    bool has_proposed = false;
    int rc = 0;

    *stop = (struct stop){ 0 };
    if (plan_is_study(search->plan))
        *stop = default_step(search, &next);
    else if (confirmation.attempts && (confirmation.outcome == OUTCOME_UNFINISHED ||
                                       (confirmation.is_cut_short && confirmation.survivors.count &&
                                        !proposal_is_affordable(search, &confirmation.survivors)))) {
        proposal_round_fill(search, &confirmation, &next);
        const double round_s = (double)next.entries.count * schedule_launch_seconds(search, next.stage);

        *stop = (struct stop){ "to finish confirming", target_seconds(target) + LEAST_ROUNDS * round_s };
        round_shorten(&next, target_seconds(target) + 1.5 * round_s <= stop_at_s ? INFINITY : 0);
    } else if (confirmation.outcome != OUTCOME_PASSED)
        rc = proposal_step(search, &confirmation, &next, &has_proposed, stop, err);
    /* Confirmed advice is an answer, even if there is no time to confirm it again without its idle parts. */
    if (confirmation.safe_attempt)
        *stop = (struct stop){ 0 };
    /* Last, since most that is proposed falls or changes before then. */
    if (!rc && confirmation.safe_attempt && !has_proposed)
        vetting_offer(search, STAGE_REPEAT, attempt_candidate(target, confirmation.safe_attempt), &next,
                      &(bool){ false });
    confirmation_clear(&confirmation);
    *is_done = !next.entries.count && !has_proposed;
    if (!rc && next.entries.count)
        return round_announce_and_run(search, &next, err);
    round_clear(&next);
    return rc;
}

/* A trade-off is offered to the programs that it suits, so it must compute correctly too. */
static int tradeoffs_vet(struct search *search, struct error *err)
{
    struct verdict *verdict = verdict_reach(search->results, search->target, ENDING_COMPLETE);
    int rc = 0;

    ARRAY_FOREACH (const struct tradeoff, tradeoff, verdict->tradeoffs) {
        struct round next = { 0 };

        if (!rc)
            vetting_next(search, STAGE_CONFORMANCE,
                         &(struct candidate){ (struct setting *)tradeoff->source, 1 }, &next);
        rc = next.entries.count ? round_announce_and_run(search, &next, err) : rc;
    }
    verdict_destroy(verdict);
    return rc;
}

static struct candidate smaller_shapes_winner(const struct search *search)
{
    const struct target *smaller = NULL;

    ARRAY_FOREACH (struct target *const, other, search->results->targets)
        if (same_text((*other)->mpi, search->target->mpi) && (*other)->ending == ENDING_COMPLETE &&
            (*other)->shape.buffers == search->target->shape.buffers &&
            shape_compare(&(*other)->shape, &search->target->shape) < 0)
            smaller = *other;
    if (!smaller)
        return default_candidate;
    struct advice advice = advice_derive(search->results, smaller);
    const struct candidate winner = candidate_copy(&smaller->candidates.items[advice.candidate]);

    advice_clear(&advice);
    return winner;
}

int search_run(struct search *search, struct error *err)
{
    /* Counted from now, so that running the same command again always gets further. */
    const double stop_at_s = target_seconds(search->target) + search->budget_s * BUDGET_TOLERANCE;
    struct stop stop = { 0 };

    if (search->target->ending == ENDING_COMPLETE)
        return 0;
    target_clear_exclusions(search->target);
    ARRAY_FOREACH (const struct exclusion, exclusion, search->space->exclusions)
        target_exclude(search->target, exclusion->setting, exclusion->status, exclusion->detail)->unsafe =
            candidate_copy(&exclusion->unsafe);
    int rc = search_calibrate(search, err);
    bool is_done = !rc && !plan_is_study(search->plan) && !search->target->proposals.count &&
                   schedule_least_seconds(search) > search->budget_s;

    if (is_done)
        return search_end(search, (struct stop){ "for any conclusion", 2 * schedule_least_seconds(search) },
                          err);
    search->hint = smaller_shapes_winner(search);
    while (!rc && !is_done)
        rc = step_take(search, stop_at_s, &is_done, &stop, err);
    candidate_clear(&search->hint);
    if ((rc || tradeoffs_vet(search, err)) && !(search->overdue_s > 0))
        return -1;
    if (search->overdue_s > 0)
        stop = (struct stop){ "for the launches that it cut short",
                              2 * (target_seconds(search->target) + search->overdue_s) };
    untried_exclude(search);
    return search_end(search, stop, err);
}
