#include "tuner/sweep/sweep.h"

#include "tuner/analysis/confirmation.h"
#include "tuner/os/process.h"
#include "tuner/search/schedule.h"
#include "tuner/search/turns.h"
#include "tuner/store/records.h"

#include <math.h>

static struct target *target_of(const struct sweep *sweep, const struct contest *contest)
{
    return results_find_target(sweep->results, contest->mpi, &contest->shape);
}

static bool is_open(const struct sweep *sweep, const struct contest *contest)
{
    return !contest->failure && target_of(sweep, contest)->ending != ENDING_COMPLETE;
}

/* A library that failed on its way has spent of the budget all the same. */
static bool shares_budget(const struct sweep *sweep, const struct contest *contest,
                          const struct contest *other)
{
    return other->shape.nodes == contest->shape.nodes &&
           (!other->failure || target_of(sweep, other)->launches.count);
}

static int sharers_count(const struct sweep *sweep, const struct contest *contest)
{
    int sharers = 0;

    ARRAY_FOREACH (const struct contest, other, sweep->contests)
        sharers += shares_budget(sweep, contest, other);
    return sharers;
}

double sweep_equal_share(const struct sweep *sweep, const struct contest *contest)
{
    return sweep->request.budget_s / sharers_count(sweep, contest);
}

/* An equal share, and its part of what the others of its node count left over. */
static double budget_share(const struct sweep *sweep, const struct contest *contest)
{
    double left_s = sweep->request.budget_s, waiting = 0;

    ARRAY_FOREACH (const struct contest, other, sweep->contests) {
        if (!shares_budget(sweep, contest, other))
            continue;
        if (other == contest || (other > contest && is_open(sweep, other)))
            waiting++;
        else
            left_s -= target_seconds(target_of(sweep, other)) + (other->failure ? 0 : other->reserved_s);
    }
    return fmax(sweep_equal_share(sweep, contest), left_s / waiting);
}

struct search sweep_search(struct sweep *sweep, const struct contest *contest)
{
    return (struct search){ .plan = sweep->request.plan,
                            .space = &contest->space,
                            .runner = &contest->runner->runner,
                            .results = sweep->results,
                            .target = target_of(sweep, contest),
                            .journal = sweep->journal,
                            .progress = sweep->request.progress,
                            .random = { (uint64_t)(monotonic_seconds() * 1e6) },
                            .budget_s = budget_share(sweep, contest),
                            .rivals = sharers_count(sweep, contest) - 1 };
}

static int contest_run(struct sweep *sweep, struct contest *contest, struct error *err)
{
    struct search search = sweep_search(sweep, contest);
    const struct survey *survey = &contest->runner->survey;

    progress_say(search.progress, "%s %s (%s) on %s, within %s",
                 search.target->launches.count  ? "Continuing"
                 : space_is_empty(search.space) ? "Measuring"
                                                : "Tuning",
                 contest->mpi, survey->library, shape_format(&contest->shape).text,
                 duration_format(search.budget_s).text);
    for (size_t i = 0; i < survey->warnings.count; i++)
        progress_say(search.progress, "  warning: %s", survey->warnings.items[i]);
    if (search_calibrate(&search, err))
        return -1;
    contest->reserved_s = turns_reserve(&search);
    for (const struct contest *later = contest + 1; later < sweep->contests.items + sweep->contests.count;
         later++)
        search.later_s += is_open(sweep, later) ? schedule_total_seconds(&search) : 0;
    return search_run(&search, err);
}

/* `first` is the first contest of its shape. What the searches left is shared with the shapes after it. */
static int libraries_compare(struct sweep *sweep, const struct contest *first, struct error *err)
{
    const size_t libraries = sweep->request.plan->libraries.count;
    ARRAY_OF(struct search) searches = { 0 };
    double left_s = sweep->request.budget_s, sharers = 0;

    ARRAY_FOREACH (const struct contest, contest, sweep->contests) {
        if (contest->shape.nodes != first->shape.nodes)
            continue;
        left_s -= target_seconds(target_of(sweep, contest));
        sharers += contest >= first;
        if (!shape_compare(&contest->shape, &first->shape) && !contest->failure &&
            target_of(sweep, contest)->ending == ENDING_COMPLETE)
            *ARRAY_APPEND(searches) = sweep_search(sweep, contest);
    }
    const int rc = searches.count > 1
                       ? turns_run(searches.items, searches.count, left_s * (double)libraries / sharers, err)
                       : 0;
    free(searches.items);
    return rc;
}

/* For the searches that an earlier run finished without reaching their turns. */
static void reserves_restore(struct sweep *sweep)
{
    ARRAY_FOREACH (struct contest, contest, sweep->contests) {
        if (contest->failure || is_open(sweep, contest) ||
            target_turns(target_of(sweep, contest)) >= LEAST_ROUNDS)
            continue;
        struct search search = sweep_search(sweep, contest);

        search.budget_s = sweep_equal_share(sweep, contest);
        contest->reserved_s = turns_reserve(&search);
    }
}

int sweep_run(struct sweep *sweep, struct error *err)
{
    reserves_restore(sweep);
    ARRAY_FOREACH (struct contest, contest, sweep->contests) {
        if (is_open(sweep, contest) && contest_run(sweep, contest, err) &&
            sweep_keep_failure(sweep, &contest->failure, err))
            return -1;
        if (!contest->failure)
            continue;
        const struct target *target = target_of(sweep, contest);
        progress_say(sweep->request.progress, "Leaving out %s on %s: %s", contest->mpi,
                     shape_format(&contest->shape).text, contest->failure);
        if (target->ending != ENDING_COMPLETE &&
            journal_append(sweep->journal, record_of_ending(target, ENDING_OUT_OF_BUDGET, contest->failure),
                           err))
            return -1;
    }
    for (size_t i = 0; i < sweep->contests.count; i += sweep->request.plan->libraries.count)
        if (libraries_compare(sweep, &sweep->contests.items[i], err))
            return -1;
    return 0;
}
