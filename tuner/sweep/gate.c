#include "tuner/sweep/gate.h"

#include "tuner/judge/method.h"
#include "tuner/search/library_rounds.h"

#include <math.h>
#include <stdlib.h>

/* Each look at the rounds is one more chance of a false verdict, so the looks get rarer. */
#define LOOK_GROWTH 1.4
enum { MOST_GATE_ROUNDS = 4 * MOST_ROUNDS };

/* With nothing to tune, one launch shows that a library works and how long it takes. */
static int searches_finish(struct sweep *sweep, struct error *err)
{
    bool has_tuning = false;

    ARRAY_FOREACH (const struct target_run, run, sweep->runs) {
        if (run->failure)
            return fail(err, "%s does not work: %s", run->mpi, run->failure);
        struct search search = sweep_search(sweep, run);

        if (search.target->ending == ENDING_COMPLETE)
            continue;
        if (!space_is_empty(search.space))
            has_tuning = true;
        else if (search_calibrate(&search, err) || search_store_verdict(&search, ENDING_COMPLETE, NULL, err))
            return fail_within(err, "%s", run->mpi);
    }
    return has_tuning ? sweep_run(sweep, err) : 0;
}

/* For the shape whose first run is `first`. Sets the rounds that it has had by then. */
static int shape_extend(struct sweep *sweep, const struct target_run *first, int wanted, int *done,
                        struct error *err)
{
    const size_t count = sweep->request.plan->libraries.count;
    struct search *searches = xcalloc(count, sizeof *searches);
    double left_s = sweep->request.budget_s;

    for (size_t i = 0; i < count; i++)
        searches[i] = sweep_search(sweep, first + i);
    ARRAY_FOREACH (struct target *const, target, sweep->results->targets)
        left_s -= (*target)->shape.nodes == first->shape.nodes ? target_seconds(*target) : 0;
    const int rc = library_rounds_extend(searches, count, wanted, left_s, done, err);

    free(searches);
    return rc;
}

int gate_run(struct sweep *sweep, gate_judge *is_decided, void *context, struct error *err)
{
    if (searches_finish(sweep, err))
        return -1;
    for (int wanted = LEAST_ROUNDS; wanted <= MOST_GATE_ROUNDS;) {
        int fewest = MOST_GATE_ROUNDS;

        for (size_t i = 0; i < sweep->runs.count; i += sweep->request.plan->libraries.count) {
            int done;

            if (shape_extend(sweep, &sweep->runs.items[i], wanted, &done, err))
                return -1;
            fewest = done < fewest ? done : fewest;
        }
        if (fewest < wanted || is_decided(sweep->results, context))
            break;
        wanted = (int)ceil(LOOK_GROWTH * fewest);
    }
    return 0;
}
