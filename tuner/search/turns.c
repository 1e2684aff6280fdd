#include "tuner/search/turns.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/analysis/advice.h"
#include "tuner/analysis/confirmation.h"
#include "tuner/analysis/standings.h"
#include "tuner/search/round.h"
#include "tuner/search/schedule.h"

#define BUDGET_SHARE 0.2
/* The rounds are chosen to show a difference of this size: log 1.3. */
#define GAIN_OF_INTEREST 0.262

struct turn {
    struct search *search;
    struct candidate candidate;
};

struct turns {
    struct turn *items;
    size_t count;
};

double turns_reserve(const struct search *search)
{
    return fmax(BUDGET_SHARE * search->budget_s,
                2 * LEAST_ROUNDS * schedule_launch_seconds(search, STAGE_RACE));
}

static int turns_round_run(const struct turns *turns, struct error *err)
{
    size_t *order = xcalloc(turns->count, sizeof *order);
    int round = 0, rc = 0;

    ARRAY_FOREACH (const struct turn, turn, *turns)
        round = round_next(turn->search->target) > round ? round_next(turn->search->target) : round;
    random_order(&turns->items[0].search->random, order, turns->count);
    for (size_t i = 0; i < turns->count && !rc; i++) {
        const struct turn *turn = &turns->items[order[i]];
        struct workload workload = schedule_workload(turn->search, STAGE_LIBRARIES);

        if (round_launch(turn->search, STAGE_LIBRARIES, round, &turn->candidate, &workload, err))
            rc = fail_within(err, "%s", turn->search->target->mpi);
        workload_clear(&workload);
    }
    free(order);
    return rc;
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
            *ARRAY_APPEND(turns) =
                (struct turn){ search, candidate_copy(&search->target->candidates.items[advice.candidate]) };
        round_s +=
            (advice.candidate == DEFAULT_CANDIDATE ? 1 : 2) * schedule_launch_seconds(search, STAGE_RACE);
        noise = fmax(noise, standings.wildness);
        done = target_turns(search->target) < done ? target_turns(search->target) : done;
        standings_clear(&standings);
        advice_clear(&advice);
    }
    const int wanted = (int)fmax(
        LEAST_ROUNDS, fmin(confirmation_rounds(GAIN_OF_INTEREST, noise), done + floor(spare_s / round_s)));
    for (; turns.count && done < wanted && !rc; done++) {
        progress_update(searches->progress, "comparing the libraries", (size_t)done * turns.count,
                        (wanted - done) * round_s);
        rc = turns_round_run(&turns, err);
    }
    ARRAY_FOREACH (struct turn, turn, turns)
        candidate_clear(&turn->candidate);
    free(turns.items);
    return rc;
}
