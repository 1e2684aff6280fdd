#include "tuner/search/schedule.h"

#include <math.h>

#include "tuner/search/launch_time.h"

enum { USUAL_REPEATS = 3 };

/* That one launch-level setting is not advised. Only if some setting is, are launches repeated. */
#define IDLE_CHANCE 0.75

/* In the order in which they run. */
static const enum stage stages[] = { STAGE_RACE,        STAGE_PROBE,   STAGE_ALGORITHMS, STAGE_FINALS,
                                     STAGE_CONFORMANCE, STAGE_CONFIRM, STAGE_REPEAT };

bool schedule_has_application_trials(const struct plan *plan)
{
    return plan_has_application(plan) && plan->profile;
}

int schedule_repeats(const struct plan *plan)
{
    return plan->application.repeats ? plan->application.repeats : USUAL_REPEATS;
}

/* A simulator has neither a real library nor chance, and one rank sends nothing. Advice for one program needs
 * no sizes but its own. */
bool schedule_vets(const struct search *search, enum stage stage)
{
    return target_survey(search->target)->origin != ORIGIN_SIMULATED &&
           shape_ranks(&search->target->shape) > 1 &&
           (stage != STAGE_PROBE || !(search->plan->profile || plan_has_application(search->plan)));
}

/* The default, the advice, and the advice without its rules. */
static double confirmation_seats(const struct space *space)
{
    return 2 + (space_launch_settings(space) && space->algorithms.count);
}

/* How many jobs of a stage usually run in lockstep. */
static double stage_seats(const struct search *search, enum stage stage)
{
    const bool is_alone = space_is_empty(search->space) ||
                          (stage == STAGE_RACE && !space_launch_settings(search->space)) ||
                          (stage == STAGE_ALGORITHMS && !search->space->forces_algorithms);

    return fmin((double)search->runner->seats, stage == STAGE_LIBRARIES
                                                   ? (double)search->plan->libraries.count
                                               : is_alone              ? 1
                                               : stage == STAGE_PROBE  ? 2
                                               : stage_confirms(stage) ? confirmation_seats(search->space)
                                                                       : USUAL_SEATS);
}

double schedule_launch_seconds(const struct search *search, enum stage stage)
{
    if (!shape_is_large(&search->target->shape))
        return stage_launch_seconds(search, stage);
    /* Of the launches that switch algorithms, only the first is a screening. */
    const bool switches = stage == STAGE_ALGORITHMS && !search->space->forces_algorithms;
    struct workload workload =
        workload_of(search, stage, switches ? COVERAGE_EVERY_SIZE : COVERAGE_USUAL, NULL);
    const double seconds = workload_seconds(search, stage, &workload, stage_seats(search, stage));

    workload_clear(&workload);
    return seconds;
}

/* The longest list of one collective's algorithms. */
static double most_algorithms(const struct space *space)
{
    double most = 0;

    ARRAY_FOREACH (const struct algorithm_choice, choice, space->algorithms) {
        double fellows = 0;

        ARRAY_FOREACH (const struct algorithm_choice, other, space->algorithms)
            fellows += same_text(choice->collective, other->collective);
        most = fmax(most, fellows);
    }
    return most;
}

/* Of a usual search, or the fewest that allow a conclusion. */
static double stage_launches(const struct search *search, enum stage stage, bool is_least)
{
    const struct space *space = search->space;
    const double settings = (double)space_launch_settings(space);

    if (plan_is_study(search->plan) || space_is_empty(space))
        return stage != STAGE_RACE           ? 0
               : plan_is_study(search->plan) ? schedule_repeats(search->plan)
                                             : LEAST_ROUNDS;
    if (stage_vets(stage) &&
        (!schedule_vets(search, stage) || (stage != STAGE_CONFORMANCE && !(settings > 0))))
        return 0;
    if (stage_vets(stage))
        return stage == STAGE_REPEAT ? (is_least ? 0 : REPEATED_LAUNCHES * (1 - pow(IDLE_CHANCE, settings)))
               : stage == STAGE_PROBE || !is_least ? 2
                                                   : 1;
    /* A round for each setting with a seat in four for the references, and then the few that go on. */
    if (stage == STAGE_RACE && !is_least && shape_is_large(&search->target->shape))
        return 1 + 4 * settings / 3 + 4 * fmin(settings, 2 * USUAL_SEATS);
    if (stage == STAGE_RACE)
        return settings > 0 ? (is_least ? 0 : LEAST_TESTED_VALUES * (settings + 1)) + LEAST_TESTED_VALUES : 1;
    if (stage == STAGE_ALGORITHMS && space->algorithms.count)
        return is_least ? 1 + space->forces_algorithms
                        : LEAST_TESTED_VALUES +
                              (space->forces_algorithms ? most_algorithms(space) + USUAL_SEATS : 0);
    if (stage == STAGE_FINALS && schedule_has_application_trials(search->plan))
        return is_least ? 0 : (MOST_LEADERS + 1 + (double)space->on_application.count) * LEAST_TESTED_VALUES;
    if (stage == STAGE_CONFIRM && !is_least && shape_is_large(&search->target->shape))
        return LEAST_ROUNDS * confirmation_seats(space);
    /* The parts have their seats for a few rounds, and usually one falls. The rest then runs beside the
     * default alone. */
    if (stage == STAGE_CONFIRM)
        return 2 * LEAST_ROUNDS + (is_least ? 0 : LEAST_TESTED_VALUES * confirmation_seats(space));
    return 0;
}

/* Of the stages that follow `after`, or of all if it is NULL. */
static double stages_seconds(const struct search *search, const enum stage *after, bool is_least)
{
    double seconds = after ? 0 : target_start_seconds(search->target);

    for (size_t i = COUNT_OF(stages); i-- && !(after && (stages[i] == *after || stage_confirms(*after)));) {
        const double launches = stage_launches(search, stages[i], is_least);

        seconds += launches > 0 ? launches * schedule_launch_seconds(search, stages[i]) : 0;
    }
    return seconds;
}

double schedule_least_seconds(const struct search *search)
{
    return stages_seconds(search, NULL, true);
}

/* A few slow algorithms can take most of their stage's time, so launches that have run count as they did. */
double schedule_total_seconds(const struct search *search)
{
    double seconds = stages_seconds(search, NULL, false);

    ARRAY_FOREACH (const struct launch, launch, search->target->launches)
        if (launch->stage == STAGE_ALGORITHMS)
            seconds += fmax(0, launch->seconds - schedule_launch_seconds(search, STAGE_ALGORITHMS));
    return fmin(search->budget_s, seconds);
}

/* A budget that is too small for the usual search is cut in every stage alike, down to each one's least. */
double schedule_launches_left(const struct search *search, enum stage stage, bool leaves_room)
{
    const double share = fmin(1, search->budget_s / stages_seconds(search, NULL, false)),
                 room_s = fmax(stages_seconds(search, &stage, true),
                               share * stages_seconds(search, &stage, false));

    return (search->budget_s - target_seconds(search->target) - (leaves_room ? room_s : 0)) /
           schedule_launch_seconds(search, stage);
}

double schedule_seconds_left(const struct search *search, enum stage stage)
{
    double launches = stage_launches(search, stage_confirms(stage) ? STAGE_CONFIRM : stage, false);

    ARRAY_FOREACH (const struct launch, launch,
                   *(stage_vets(stage) ? &search->target->vettings : &search->target->launches))
        launches -= launch->stage == stage || (stage_confirms(stage) && stage_confirms(launch->stage));
    return fmin(fmax(0, search->budget_s - target_seconds(search->target)),
                fmax(1, launches) * schedule_launch_seconds(search, stage) +
                    stages_seconds(search, &stage, false));
}
