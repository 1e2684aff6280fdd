#include "tuner/search/turns.h"

#include "tuner/analysis/advice.h"
#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/standings.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"

#include <math.h>
#include <stdlib.h>

#define BUDGET_SHARE 0.2
/* The rounds are chosen to show a difference of this size: log 1.3. */
#define GAIN_OF_INTEREST 0.262
/* Few launches in a race can miss a machine's slow spells, and `compare` needs equally lucky pairs. */
enum { USUAL_TURNS = 32 };

struct turn {
    struct search *search;
    struct candidate candidate;
    bool has_failed;
};

struct turns {
    struct turn *items;
    size_t count;
};

/* The default, and the advice if there can be any. */
static double turn_seconds(const struct search *search)
{
    return (space_is_empty(search->space) ? 1 : 2) * schedule_launch_seconds(search, STAGE_LIBRARIES);
}

double turns_reserve(struct search *search)
{
    if (search->plan->libraries.count < 2)
        return 0;
    const double needed_s = fmax(BUDGET_SHARE * search->budget_s, LEAST_ROUNDS * turn_seconds(search));

    search->reserved_s = fmin(needed_s, search->budget_s / 2);
    search->budget_s -= search->reserved_s;
    return needed_s;
}

double turns_usual_seconds(const struct search *search)
{
    return search->plan->libraries.count < 2 ? 0 : USUAL_TURNS * turn_seconds(search);
}

/* A library that stops working leaves the others to go on. Its failed launch is on record. */
static int turn_take(struct turn *turn, int round, struct error *err)
{
    const struct target *target = turn->search->target;
    const size_t launches = target->launches.count;
    struct workload workload = schedule_workload(turn->search, STAGE_LIBRARIES);
    const int rc = round_launch(turn->search, STAGE_LIBRARIES, round, &turn->candidate, &workload, err);

    workload_clear(&workload);
    if (target->launches.count == launches)
        return rc ? fail_within(err, "%s", target->mpi) : 0;
    turn->has_failed = rc || status_is_fault(target->launches.items[launches].status);
    if (rc)
        progress_say(turn->search->progress, "Leaving %s out of the remaining turns: %s", target->mpi,
                     err->text);
    return 0;
}

static int turns_round_run(const struct turns *turns, struct error *err)
{
    size_t *order = xcalloc(turns->count, sizeof *order);
    int round = 0, rc = 0;

    ARRAY_FOREACH (const struct turn, turn, *turns)
        round = round_next(turn->search->target) > round ? round_next(turn->search->target) : round;
    random_order(&turns->items[0].search->random, order, turns->count);
    for (size_t i = 0; i < turns->count && !rc; i++)
        if (!turns->items[order[i]].has_failed)
            rc = turn_take(&turns->items[order[i]], round, err);
    free(order);
    return rc;
}

static double turns_seconds(const struct search *searches, size_t count)
{
    double seconds = 0;

    for (size_t i = 0; i < count; i++)
        seconds += target_seconds(searches[i].target);
    return seconds;
}

int turns_run(struct search *searches, size_t count, double spare_s, struct error *err)
{
    struct turns turns = { 0 };
    double round_s = 0, noise = 0;
    int done = MOST_ROUNDS, rc = 0;

    for (struct search *search = searches; search < searches + count; search++) {
        struct advice advice = advice_derive(search->results, search->target);
        struct standings standings = standings_compute(search->results, search->target);

        *ARRAY_APPEND(turns) = (struct turn){ .search = search };
        if (advice.candidate != DEFAULT_CANDIDATE)
            *ARRAY_APPEND(turns) = (struct turn){ .search = search,
                                                  .candidate = candidate_copy(
                                                      &search->target->candidates.items[advice.candidate]) };
        round_s += (advice.candidate == DEFAULT_CANDIDATE ? 1 : 2) *
                   schedule_launch_seconds(search, STAGE_LIBRARIES);
        noise = fmax(noise, standings.wildness);
        done = target_turns(search->target) < done ? target_turns(search->target) : done;
        standings_clear(&standings);
        advice_clear(&advice);
    }
    const int wanted =
        (int)fmax(LEAST_ROUNDS, fmin(fmax(USUAL_TURNS, confirmation_rounds(GAIN_OF_INTEREST, noise)),
                                     done + floor(spare_s / round_s)));
    const double deadline_s = turns_seconds(searches, count) + spare_s;
    for (; turns.count && done < wanted && !rc; done++) {
        if (done >= LEAST_ROUNDS && turns_seconds(searches, count) + round_s > deadline_s)
            break;
        progress_update(searches->progress, "comparing the libraries", (size_t)done * turns.count,
                        (wanted - done) * round_s);
        rc = turns_round_run(&turns, err);
    }
    ARRAY_FOREACH (struct turn, turn, turns)
        candidate_clear(&turn->candidate);
    free(turns.items);
    return rc;
}
