/* How two libraries share a budget of 100 s, once the first has spent 30 s of it. */
#include "tests/unit/synthetic.h"
#include "tests/unit/unit.h"
#include "tuner/sweep/sweep.h"

#include <stdlib.h>

struct pair {
    struct synthetic *first;
    struct bench_runner runner;
    struct target_run runs[2];
    struct progress progress;
    struct sweep sweep;
};

static int recipe_refuse(struct runner *runner, const struct candidate *candidate, struct recipe *recipe,
                         struct error *err)
{
    (void)runner, (void)candidate, (void)recipe;
    return fail(err, "it does not start");
}

static void pair_fill(struct pair *pair)
{
    static const struct scenario nothing = { .settings = "" };
    struct synthetic *first = synthetic_create(&nothing, 1);
    const struct shape shape = first->target->shape;

    first->plan.libraries.count = 2;
    first->target->surveys.items[0].seconds = 29;
    *ARRAY_APPEND(first->target->launches) = (struct launch){ .seconds = 1 };
    struct target *second = results_target(first->results, "second", &shape);
    (void)ARRAY_APPEND(second->surveys);
    *pair = (struct pair){
        .first = first,
        .runner = { .runner = { .recipe = recipe_refuse }, .survey.library = "MPI" },
        .runs = { { .mpi = first->target->mpi, .shape = shape, .runner = &pair->runner },
                  { .mpi = second->mpi, .shape = shape, .runner = &pair->runner } },
        .sweep = { .request = { .plan = &first->plan, .budget_s = 100, .progress = &pair->progress },
                   .results = first->results,
                   .journal = journal_create(first->results, "local"),
                   .runs = { pair->runs, 2 } }
    };
}

static void pair_clear(struct pair *pair)
{
    free(pair->runs[0].failure);
    free(pair->runs[1].failure);
    journal_destroy(pair->sweep.journal);
    synthetic_destroy(pair->first);
}

TEST(the_time_of_a_library_that_failed_is_not_given_out_again)
{
    struct pair pair;

    pair_fill(&pair);
    pair.runs[0].failure = xstrdup("it crashed");
    assert_float_equal(sweep_search(&pair.sweep, &pair.runs[1]).budget_s, 70, 1e-3);
    pair_clear(&pair);
}

TEST(a_resumed_sweep_keeps_time_for_the_turns_of_a_finished_library)
{
    struct pair pair;
    struct text log;
    struct error err;

    pair_fill(&pair);
    pair.first->target->ending = ENDING_COMPLETE;
    pair.progress.out = text_open(&log);
    const int rc = sweep_run(&pair.sweep, &err);
    char *said = text_close(&log);
    assert_int_equal(rc, 0);
    assert_contains(said, "Measuring second (MPI) on 1 node x 2 ranks, within 63 s\n");
    free(said);
    pair_clear(&pair);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_of_a_library_that_failed_is_not_given_out_again),
        cmocka_unit_test(a_resumed_sweep_keeps_time_for_the_turns_of_a_finished_library),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
