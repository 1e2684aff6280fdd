#include "tuner/sweep/sweep.h"

#include "tuner/judge/judge.h"
#include "tuner/os/process.h"
#include "tuner/search/library_rounds.h"
#include "tuner/search/schedule.h"
#include "tuner/store/records.h"

#include <math.h>

static struct target *target_of(const struct sweep *sweep, const struct target_run *run)
{
    return results_find_target(sweep->results, run->mpi, &run->shape);
}

static bool is_open(const struct sweep *sweep, const struct target_run *run)
{
    return !run->failure && target_of(sweep, run)->ending != ENDING_COMPLETE;
}

/* A library that failed on its way has spent of the budget all the same. */
static bool shares_budget(const struct sweep *sweep, const struct target_run *run,
                          const struct target_run *other)
{
    return other->shape.nodes == run->shape.nodes &&
           (!other->failure || target_of(sweep, other)->launches.count);
}

static int sharers_count(const struct sweep *sweep, const struct target_run *run)
{
    int sharers = 0;

    ARRAY_FOREACH (const struct target_run, other, sweep->runs)
        sharers += shares_budget(sweep, run, other);
    return sharers;
}

double sweep_equal_share(const struct sweep *sweep, const struct target_run *run)
{
    return sweep->request.budget_s / sharers_count(sweep, run);
}

/* An equal share, and its part of what the others of its node count left over. */
static double budget_share(const struct sweep *sweep, const struct target_run *run)
{
    double left_s = sweep->request.budget_s, waiting = 0;

    ARRAY_FOREACH (const struct target_run, other, sweep->runs) {
        if (!shares_budget(sweep, run, other))
            continue;
        if (other == run || (other > run && is_open(sweep, other)))
            waiting++;
        else
            left_s -= target_seconds(target_of(sweep, other)) + (other->failure ? 0 : other->reserved_s);
    }
    return fmax(sweep_equal_share(sweep, run), left_s / waiting);
}

struct search sweep_search(struct sweep *sweep, const struct target_run *run)
{
    return (struct search){ .plan = sweep->request.plan,
                            .space = &run->space,
                            .runner = &run->runner->runner,
                            .results = sweep->results,
                            .target = target_of(sweep, run),
                            .journal = sweep->journal,
                            .progress = sweep->request.progress,
                            .random = { (uint64_t)(monotonic_seconds() * 1e6) },
                            .budget_s = budget_share(sweep, run),
                            .rivals = sharers_count(sweep, run) - 1 };
}

static int target_search(struct sweep *sweep, struct target_run *run, struct error *err)
{
    struct search search = sweep_search(sweep, run);
    const struct survey *survey = &run->runner->survey;

    progress_say(search.progress, "%s %s (%s) on %s, within %s",
                 search.target->launches.count  ? "Continuing"
                 : space_is_empty(search.space) ? "Measuring"
                                                : "Tuning",
                 run->mpi, survey->library, shape_format(&run->shape).text,
                 duration_format(search.budget_s).text);
    for (size_t i = 0; i < survey->warnings.count; i++)
        progress_say(search.progress, "  warning: %s", survey->warnings.items[i]);
    if (search_calibrate(&search, err))
        return -1;
    library_rounds_reserve(&search);
    run->reserved_s = search.reserved_s;
    for (const struct target_run *later = run + 1; later < sweep->runs.items + sweep->runs.count; later++)
        search.later_s += is_open(sweep, later) ? schedule_total_seconds(&search) : 0;
    const int rc = search_run(&search, err);

    run->reserved_s += search.overdue_s;
    return rc;
}

/* Among those that take turns with each other. */
static const struct target_run *first_rival(const struct sweep *sweep, const struct target_run *run)
{
    const struct target_run *first = sweep->runs.items;

    while (!plan_compares_shapes(sweep->request.plan, &first->shape, &run->shape))
        first++;
    return first;
}

/* Of `first` and its rivals. What the searches left is shared with the shapes after them. */
static int libraries_compare(struct sweep *sweep, const struct target_run *first, struct error *err)
{
    ARRAY_OF(struct search) searches = { 0 };
    double left_s = sweep->request.budget_s, sharers = 0, rivals = 0;

    ARRAY_FOREACH (const struct target_run, run, sweep->runs) {
        if (run->shape.nodes != first->shape.nodes)
            continue;
        left_s -= target_seconds(target_of(sweep, run));
        const bool is_rival = plan_compares_shapes(sweep->request.plan, &run->shape, &first->shape);

        sharers += run >= first;
        rivals += is_rival;
        if (is_rival && !run->failure && target_of(sweep, run)->ending == ENDING_COMPLETE)
            *ARRAY_APPEND(searches) = sweep_search(sweep, run);
    }
    const int rc = searches.count > 1
                       ? library_rounds_run(searches.items, searches.count, left_s * rivals / sharers, err)
                       : 0;
    free(searches.items);
    return rc;
}

/* For the searches that an earlier run finished without reaching the libraries' rounds. */
static void reserves_restore(struct sweep *sweep)
{
    ARRAY_FOREACH (struct target_run, run, sweep->runs) {
        if (run->failure || is_open(sweep, run) ||
            target_default_launches(target_of(sweep, run), STAGE_LIBRARIES) >= LEAST_ROUNDS)
            continue;
        struct search search = sweep_search(sweep, run);

        search.budget_s = sweep_equal_share(sweep, run);
        library_rounds_reserve(&search);
        run->reserved_s = search.reserved_s;
    }
}

int sweep_run(struct sweep *sweep, struct error *err)
{
    reserves_restore(sweep);
    ARRAY_FOREACH (struct target_run, run, sweep->runs) {
        if (is_open(sweep, run) && target_search(sweep, run, err) &&
            sweep_keep_failure(sweep, &run->failure, err))
            return -1;
        if (!run->failure)
            continue;
        const struct target *target = target_of(sweep, run);
        progress_say(sweep->request.progress, "Leaving out %s on %s: %s", run->mpi,
                     shape_format(&run->shape).text, run->failure);
        if (target->ending != ENDING_COMPLETE &&
            journal_append(sweep->journal, record_of_ending(target, ENDING_OUT_OF_BUDGET, run->failure, NULL),
                           err))
            return -1;
    }
    ARRAY_FOREACH (const struct target_run, run, sweep->runs)
        if (first_rival(sweep, run) == run && libraries_compare(sweep, run, err))
            return -1;
    return 0;
}
