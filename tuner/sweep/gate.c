#include "tuner/sweep/gate.h"

#include "tuner/judge/method.h"
#include "tuner/os/process.h"
#include "tuner/search/library_rounds.h"

#include <math.h>
#include <stdlib.h>

/* Each look at the rounds is one more chance of a false verdict, so the looks get rarer. */
#define LOOK_GROWTH 1.4
enum { MOST_LOOKS = 11 }; /* some 220 rounds */

/* Before the first launch, so that a module which leads to the wrong library shows at once. */
static int libraries_announce(const struct sweep *sweep, struct error *err)
{
    ARRAY_FOREACH (const struct target_run, run, sweep->runs) {
        if (run->failure)
            return fail(err, "%s does not work: %s", run->mpi, run->failure);
        const struct survey *survey = &run->runner->survey;

        progress_say(sweep->request.progress, "Measuring %s (%s) on %s", run->mpi, survey->library,
                     shape_format(&run->shape).text);
        for (size_t i = 0; i < survey->warnings.count; i++)
            progress_say(sweep->request.progress, "  warning: %s", survey->warnings.items[i]);
    }
    return 0;
}

static bool last_launch_broke(const struct target *target)
{
    const struct launches *launches = &target->launches;

    return !process_interrupted() && launches->count &&
           status_is_fault(launches->items[launches->count - 1].status);
}

/* With nothing to tune, one launch shows that a library works and how long it takes. If a new one breaks
 * twice, that is a finding and no error: its search stays unfinished. */
static int default_try(struct search *search, bool is_new, struct error *err)
{
    int rc = search_calibrate(search, err);

    if (rc && is_new && last_launch_broke(search->target) && (rc = search_calibrate(search, err)) &&
        last_launch_broke(search->target))
        return 0;
    return rc ? rc : search_store_verdict(search, ENDING_COMPLETE, NULL, err);
}

static int searches_finish(struct sweep *sweep, struct error *err)
{
    bool has_tuning = false;

    ARRAY_FOREACH (const struct target_run, run, sweep->runs) {
        struct search search = sweep_search(sweep, run);

        if (search.target->ending == ENDING_COMPLETE)
            continue;
        if (!space_is_empty(search.space))
            has_tuning = true;
        else if (default_try(&search, !same_text(run->mpi, sweep->runs.items->mpi), err))
            return fail_within(err, "%s", run->mpi);
    }
    return has_tuning ? sweep_run(sweep, err) : 0;
}

/* What the node count of `run` has left. */
static double seconds_left(const struct sweep *sweep, const struct target_run *run)
{
    double left_s = sweep->request.budget_s;

    ARRAY_FOREACH (struct target *const, target, sweep->results->targets)
        left_s -= (*target)->shape.nodes == run->shape.nodes ? target_seconds(*target) : 0;
    return left_s;
}

/* For the shape whose first run is `first`. */
static int shape_decide(struct sweep *sweep, const struct target_run *first, gate_judge *is_decided,
                        void *context, struct error *err)
{
    const size_t count = sweep->request.plan->libraries.count;
    struct search *searches = xcalloc(count, sizeof *searches);
    struct library_turns turns = { .wanted = LEAST_ROUNDS };
    bool all_work = true;
    int rc = 0;

    for (size_t i = 0; i < count; i++) {
        searches[i] = sweep_search(sweep, first + i);
        all_work &= target_default_launches(searches[i].target, STAGE_RACE) > 0;
    }
    for (int look = 0; all_work && look < MOST_LOOKS; look++) {
        rc = library_rounds_extend(searches, count, seconds_left(sweep, first), &turns, err);
        strlist_clear(&turns.benchmarks);
        if (rc || turns.done < turns.wanted || turns.lacks_library ||
            is_decided(sweep->results, &first->shape, !look, &turns.benchmarks, context))
            break;
        turns.wanted = (int)ceil(LOOK_GROWTH * turns.done);
    }
    strlist_clear(&turns.benchmarks);
    free(searches);
    return rc;
}

int gate_run(struct sweep *sweep, gate_judge *is_decided, void *context, struct error *err)
{
    if (libraries_announce(sweep, err) || searches_finish(sweep, err))
        return -1;
    for (size_t i = 0; i < sweep->runs.count; i += sweep->request.plan->libraries.count)
        if (shape_decide(sweep, &sweep->runs.items[i], is_decided, context, err))
            return -1;
    return 0;
}
