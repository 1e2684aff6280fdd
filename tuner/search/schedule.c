#include "tuner/search/schedule.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/standings.h"
#include "tuner/search/screening.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_CELL_TIME_S 250e-6
#define MOST_CELL_TIME_S 0.05
#define SCREENING_BUDGET_SHARE 0.6
/* The size at which filling and checking a cell's buffers takes about as long as timing it. */
#define BYTES_PER_CELL_TIME 131072.0

enum { USUAL_REPEATS = 3 };

/* One and a half times a size, in whole doubles: where no search has looked. */
static void between_sizes(const struct sizes *tuned, struct sizes *between)
{
    for (size_t i = 0; i + 1 < tuned->count; i++) {
        const size_t middle =
            (size_t)(sqrt((double)tuned->items[i] * (double)tuned->items[i + 1] * 9 / 8) + 0.5) / 8 * 8;

        if (middle > tuned->items[i] && middle < tuned->items[i + 1])
            sizes_add(between, middle);
    }
    for (size_t i = 0; !between->count && i < tuned->count; i++)
        sizes_add(between, tuned->items[i]);
}

static void algorithms_list(const struct search *search, struct workload *workload)
{
    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms)
        if (!algorithm_fault(search->results, search->target, choice->collective, choice->name)) {
            strlist_add_once(&workload->benchmarks, choice->collective);
            strlist_addf(&workload->algorithms, "%s:%s", choice->collective, choice->name);
        }
}

bool schedule_has_finals(const struct plan *plan)
{
    return plan_has_application(plan) && plan->profile;
}

static bool runs_application(const struct plan *plan, enum stage stage)
{
    return plan_has_application(plan) &&
           (!plan->profile || (stage != STAGE_RACE && stage != STAGE_ALGORITHMS));
}

struct workload schedule_workload(const struct search *search, enum stage stage)
{
    if (runs_application(search->plan, stage))
        return (struct workload){ .is_application = true };
    const struct sizes *sizes = &search->plan->sizes;
    const double cells = (double)(search->plan->profile ? search->plan->demand.cells.count
                                                        : sizes->count * search->plan->benchmarks.count);
    /* Where starting is slow, measuring for longer costs little more. */
    const double share_of_start_s = target_start_seconds(search->target) / (2 * cells);
    struct workload workload = { .cell_time_s =
                                     fmin(fmax(share_of_start_s, LEAST_CELL_TIME_S), MOST_CELL_TIME_S) };

    /* An algorithm that must serve every size has to be seen between the tuned ones too. */
    bool looks_between = stage == STAGE_ALGORITHMS && search->space->forces_algorithms;

    ARRAY_FOREACH (const struct algorithm_choice, choice, search->space->algorithms)
        looks_between &= !choice->by_size;
    /* A profile names the sizes that matter, and its program is likely to rewrite its buffers. */
    looks_between = !search->plan->profile && (looks_between || stage_confirms(stage));
    if (stage == STAGE_ALGORITHMS)
        algorithms_list(search, &workload);
    else
        strlist_add_all(&workload.benchmarks, &search->plan->benchmarks);
    for (size_t i = 0; i < sizes->count; i++) {
        sizes_add(&workload.sizes, sizes->items[i]);
        if (!looks_between && (search->plan->profile || sizes->count == 1 || (sizes->count - i) % 2 == 0))
            sizes_add(&workload.rewritten_sizes, sizes->items[i]);
    }
    if (looks_between)
        between_sizes(sizes, &workload.rewritten_sizes);
    return workload;
}

void workload_clear(struct workload *workload)
{
    strlist_clear(&workload->benchmarks);
    strlist_clear(&workload->algorithms);
    sizes_clear(&workload->sizes);
    sizes_clear(&workload->rewritten_sizes);
}

static double workload_weight(const struct search *search, enum stage stage)
{
    struct workload workload = schedule_workload(search, stage);
    double weight = 0;

    ARRAY_FOREACH (const size_t, bytes, workload.sizes)
        weight += 1 + (double)*bytes / BYTES_PER_CELL_TIME;
    ARRAY_FOREACH (const size_t, bytes, workload.rewritten_sizes)
        weight += 1 + (double)*bytes / BYTES_PER_CELL_TIME;
    weight *= (double)(workload.benchmarks.count + workload.algorithms.count);
    workload_clear(&workload);
    return weight;
}

static double measured_seconds(const struct target *target, enum stage stage)
{
    double *seconds = xcalloc(target->launches.count, sizeof *seconds);
    size_t count = 0;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        if ((launch->stage == stage || (stage_confirms(stage) && stage_confirms(launch->stage))) &&
            launch->status == STATUS_OK &&
            (launch->candidate == DEFAULT_CANDIDATE || stage == STAGE_ALGORITHMS))
            seconds[count++] = launch->seconds;
    /* The very first launch often meets cold file caches. */
    const double typical = count > 2 ? median_of(seconds, count)
                           : count   ? lower_quartile_of(seconds, count)
                                     : 0;
    free(seconds);
    return typical;
}

/* From the race alone, so that the race's own deadline does not move once later stages have run. */
static double judged_seconds(const struct search *search, enum stage stage)
{
    const double race_s = measured_seconds(search->target, STAGE_RACE);
    const double start_s = fmin(race_s, target_start_seconds(search->target));

    if ((stage == STAGE_ALGORITHMS && !search->space->algorithms.count) ||
        (stage_confirms(stage) && space_is_empty(search->space)))
        return 0;
    if (runs_application(search->plan, stage))
        return schedule_has_finals(search->plan) ? measured_seconds(search->target, STAGE_FINALS) : race_s;
    /* The stage is planned as a few long launches, whatever it is made of. */
    if (stage == STAGE_ALGORITHMS && search->space->forces_algorithms)
        return fmin(screening_launches(search->space) * (start_s + race_s) / 2,
                    SCREENING_BUDGET_SHARE * search->budget_s) /
               ALGORITHM_LAUNCHES;
    return start_s +
           (race_s - start_s) * workload_weight(search, stage) / workload_weight(search, STAGE_RACE);
}

double schedule_launch_seconds(const struct search *search, enum stage stage)
{
    const double measured_s = measured_seconds(search->target, stage);

    return measured_s > 0 && !(stage == STAGE_ALGORITHMS && search->space->forces_algorithms)
               ? measured_s
               : judged_seconds(search, stage);
}

/* A first attempt, with a third launch a round if it may have rules to separate, and the shortest second. */
static double confirmation_seconds(const struct search *search)
{
    const bool may_separate = search->space->settings.count && search->space->algorithms.count;
    const int finals = schedule_has_finals(search->plan) ? (MOST_FINALISTS + 1) * FINALISTS_ROUNDS : 0;

    return (finals + (may_separate ? 3 : 2) * USUAL_ROUNDS + 2 * LEAST_ROUNDS) *
           judged_seconds(search, STAGE_CONFIRM);
}

int schedule_repeats(const struct plan *plan)
{
    return plan->application.repeats ? plan->application.repeats : USUAL_REPEATS;
}

double schedule_least_seconds(const struct search *search)
{
    if (plan_is_study(search->plan))
        return schedule_repeats(search->plan) * judged_seconds(search, STAGE_RACE);
    /* With nothing to try, the conclusion is the noise of the default. */
    const size_t race_launches = search->space->settings.count   ? 2 * ROUNDS_TO_LEAD
                                 : space_is_empty(search->space) ? LEAST_ROUNDS
                                                                 : 1;

    return target_start_seconds(search->target) + (double)race_launches * judged_seconds(search, STAGE_RACE) +
           LEAST_ALGORITHM_LAUNCHES * judged_seconds(search, STAGE_ALGORITHMS) +
           2 * LEAST_ROUNDS * judged_seconds(search, STAGE_CONFIRM);
}

double schedule_deadline(const struct search *search, enum stage stage)
{
    const double confirm_s = judged_seconds(search, STAGE_CONFIRM),
                 algorithms_s = judged_seconds(search, STAGE_ALGORITHMS);
    double least_s = 2 * LEAST_ROUNDS * confirm_s, full_s = confirmation_seconds(search);

    if (stage == STAGE_RACE) {
        least_s += LEAST_ALGORITHM_LAUNCHES * algorithms_s;
        full_s += ALGORITHM_LAUNCHES * algorithms_s;
    }
    /* A tight budget gives the later stages their least, and a share of what is spare. */
    const double spare_s = fmax(0, search->budget_s - schedule_least_seconds(search));
    return search->budget_s - fmin(full_s, least_s + (stage == STAGE_RACE ? 0.5 : 0.35) * spare_s);
}

static double race_seconds(const struct search *search)
{
    const double settings = (double)search->space->settings.count;
    const double launches = settings > 0 ? (5 * settings + 10) * (HEAT_SIZE + 1) / HEAT_SIZE : LEAST_ROUNDS;

    return fmin(launches * judged_seconds(search, STAGE_RACE), schedule_deadline(search, STAGE_RACE));
}

double schedule_total_seconds(const struct search *search)
{
    if (plan_is_study(search->plan))
        return fmin(search->budget_s, schedule_least_seconds(search));
    return fmin(search->budget_s, race_seconds(search) +
                                      ALGORITHM_LAUNCHES * judged_seconds(search, STAGE_ALGORITHMS) +
                                      0.75 * confirmation_seconds(search));
}

double schedule_seconds_left(const struct search *search, enum stage stage)
{
    const struct target *target = search->target;
    const double launch_s = schedule_launch_seconds(search, stage);
    double done = 0, left_s;

    ARRAY_FOREACH (const struct launch, launch, target->launches)
        done += launch->stage == stage;
    if (stage_confirms(stage)) {
        const struct proposal *proposal = &target->proposals.items[target->proposals.count - 1];

        left_s = (proposal->rounds * proposal_round_launches(proposal) - done) * launch_s;
    } else if (stage == STAGE_ALGORITHMS) {
        const double launches =
            search->space->forces_algorithms ? screening_launches(search->space) : ALGORITHM_LAUNCHES;

        left_s = fmax(1, launches - done) / launches * ALGORITHM_LAUNCHES * launch_s +
                 0.75 * confirmation_seconds(search);
    } else if (stage == STAGE_FINALS)
        left_s = confirmation_seconds(search) - done * launch_s;
    else
        left_s = schedule_total_seconds(search) - fmin(target_seconds(target), race_seconds(search));
    return fmin(left_s, search->budget_s - target_seconds(target)) + search->later_s;
}
