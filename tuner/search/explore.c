#include "tuner/search/explore.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/search/ending.h"
#include "tuner/search/heat.h"
#include "tuner/search/refine.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"
#include "tuner/search/screening.h"

#include <math.h>

enum { MOST_LOST_LAUNCHES = 2 };

static size_t default_launches(const struct target *target)
{
    size_t count = 0;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        count +=
            launch->candidate == DEFAULT_CANDIDATE && launch->status == STATUS_OK && launch->timings.count;
    return count;
}

int search_calibrate(struct search *search, struct error *err)
{
    if (!default_launches(search->target) && round_run_alone(search, STAGE_RACE, DEFAULT_CANDIDATE, err))
        return -1;
    if (schedule_has_finals(search->plan) && !(schedule_launch_seconds(search, STAGE_FINALS) > 0))
        return round_run_alone(search, STAGE_FINALS, DEFAULT_CANDIDATE, err);
    /* One slow launch is not enough to call the budget tight. */
    if (!plan_is_study(search->plan) && default_launches(search->target) == 1 &&
        2 * schedule_least_seconds(search) > search->budget_s &&
        4 * target_seconds(search->target) < search->budget_s)
        return round_run_alone(search, STAGE_RACE, DEFAULT_CANDIDATE, err);
    return 0;
}

int study_run(struct search *search, struct error *err)
{
    while (default_launches(search->target) < (size_t)schedule_repeats(search->plan)) {
        if (target_seconds(search->target) + schedule_launch_seconds(search, STAGE_RACE) > search->budget_s)
            return search_end_short(search, "for every repeat", 1.2 * schedule_least_seconds(search), err);
        if (round_run_alone(search, STAGE_RACE, DEFAULT_CANDIDATE, err))
            return -1;
    }
    return search_end_complete(search, err);
}

/* The race's share of the budget is charged with its own launches only, so resuming does not reopen it. */
static double race_launches_left(const struct search *search)
{
    const double left_s = schedule_deadline(search, STAGE_RACE) - target_start_seconds(search->target) -
                          target_stage_seconds(search->target, STAGE_RACE);

    return left_s / schedule_launch_seconds(search, STAGE_RACE);
}

/* Whether the race may borrow from the later stages: those have nothing to do while no candidate leads. */
static double race_allowance(const struct search *search, const struct standings *standings)
{
    const double left = race_launches_left(search);
    const double spare_s = search->budget_s - target_seconds(search->target) -
                           2 * LEAST_ROUNDS * schedule_launch_seconds(search, STAGE_CONFIRM) -
                           LEAST_ALGORITHM_LAUNCHES * schedule_launch_seconds(search, STAGE_ALGORITHMS);

    if (left >= 2 || standings_leader(search->results, search->target, standings) != DEFAULT_CANDIDATE ||
        search->space->algorithms.count)
        return left;
    return fmin(spare_s / schedule_launch_seconds(search, STAGE_RACE), 2 * ROUNDS_TO_LEAD);
}

int race_run(struct search *search, const struct candidate *barred, struct error *err)
{
    for (bool more = true; more;) {
        struct standings standings = standings_compute(search->results, search->target);
        const double spare_s = search->budget_s - target_seconds(search->target) -
                               2 * USUAL_ROUNDS * schedule_launch_seconds(search, STAGE_CONFIRM);
        const double launches_left = barred ? spare_s / schedule_launch_seconds(search, STAGE_RACE)
                                            : race_allowance(search, &standings);

        if (barred)
            standings_bar(&standings, search->target, barred);
        struct field heat =
            launches_left >= 2 ? heat_choose(search, &standings, launches_left) : (struct field){ 0 };
        const int rc = (more = heat.count > 0) ? round_run(search, STAGE_RACE, &heat, err) : 0;

        field_clear(&heat);
        standings_clear(&standings);
        if (rc)
            return -1;
    }
    return 0;
}

/* A launch that an algorithm brought down does not count: the next goes on without that algorithm. */
static bool algorithms_want_launch(const struct search *search, size_t leader)
{
    struct workload workload = schedule_workload(search, STAGE_ALGORITHMS);
    const bool any_left = workload.algorithms.count > 0;
    const double after_s = target_seconds(search->target) + schedule_launch_seconds(search, STAGE_ALGORITHMS);
    int whole = 0, lost = 0;

    workload_clear(&workload);
    ARRAY_FOREACH (const struct launch, launch, search->target->launches) {
        bool cut_short = false;

        ARRAY_FOREACH (const struct gap, gap, launch->gaps)
            cut_short |= gap->status == STATUS_FAILED || gap->status == STATUS_TIMEOUT;
        if (launch->stage == STAGE_ALGORITHMS && launch->candidate == leader) {
            lost += launch->status != STATUS_OK;
            whole += launch->status == STATUS_OK && !cut_short;
        }
    }
    return any_left && whole < ALGORITHM_LAUNCHES && lost < MOST_LOST_LAUNCHES &&
           after_s <= (whole < LEAST_ALGORITHM_LAUNCHES ? search->budget_s
                                                        : schedule_deadline(search, STAGE_ALGORITHMS));
}

static size_t leader_find(const struct search *search)
{
    struct standings standings = standings_compute(search->results, search->target);
    const size_t leader = standings_leader(search->results, search->target, &standings);

    standings_clear(&standings);
    return leader;
}

static int switched_run(struct search *search, struct error *err)
{
    const struct target *target = search->target;

    for (size_t leader = leader_find(search); algorithms_want_launch(search, leader);) {
        if (round_run_alone(search, STAGE_ALGORITHMS, leader, err))
            return -1;
        if (target->launches.items[target->launches.count - 1].status == STATUS_WRONG)
            leader = leader_find(search);
    }
    return 0;
}

int algorithms_run(struct search *search, struct error *err)
{
    if (search->space->forces_algorithms ? screening_run(search, leader_find(search), err)
                                         : switched_run(search, err))
        return -1;
    return search->plan->profile ? 0 : thresholds_refine(search, leader_find(search), err);
}
