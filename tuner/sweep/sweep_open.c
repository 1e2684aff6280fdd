/* Getting a sweep ready: the directory, the libraries and the surveys. */
#include "tuner/sweep/sweep.h"

#include "common/file.h"
#include "tuner/batch/scheduler.h"
#include "tuner/launch/gpu_launch.h"
#include "tuner/os/process.h"
#include "tuner/store/directory.h"
#include "tuner/store/records.h"

#include <math.h>
#include <stdlib.h>

static int node_counts_choose(struct sweep *sweep, struct error *err)
{
    const struct plan *plan = sweep->request.plan;
    const int at_hand = (int)sweep->allocation.hosts.count;
    int only = sweep->request.nodes ? sweep->request.nodes : at_hand;
    const struct counts wanted =
        sweep->request.nodes || !plan->nodes.count ? (struct counts){ &only, 1 } : plan->nodes;

    if (wanted.items[0] > at_hand) {
        fail_input(err, "nodes: %d are wanted, but %d %s at hand; `mpituner submit` asks for them",
                   wanted.items[0], at_hand, at_hand == 1 ? "is" : "are");
        return sweep->request.nodes ? -1 : plan_blame(plan, err);
    }
    ARRAY_FOREACH (const int, count, wanted)
        if (*count <= at_hand)
            *ARRAY_APPEND(sweep->nodes) = *count;
        else
            progress_say(sweep->request.progress,
                         "Leaving out %d nodes, with %d at hand; `mpituner submit` asks for them", *count,
                         at_hand);
    return 0;
}

/* A job that is killed at its limit would leave its launches running, and not say why it ended. */
static void end_of_job_heed(const struct sweep *sweep)
{
    const double left_s = scheduler_seconds_left(),
                 budget_s = sweep->request.budget_s * (double)sweep->nodes.count;

    if (isinf(left_s))
        return;
    if (left_s < budget_s)
        progress_say(
            sweep->request.progress,
            "This job ends in %s, within the budget of %s. The sweep stops before that, and can be continued",
            duration_format(left_s).text, duration_format(budget_s).text);
    process_interrupt_after(left_s - TIME_TO_STOP_S);
}

static int directory_open(struct sweep *sweep, struct error *err)
{
    const char *directory = sweep->request.directory, *temporary = getenv("TMPDIR");

    if (!directory) {
        /* Each node of a job has a temporary directory of its own. */
        char *name = xformat("%s/.mpituner-XXXXXX", sweep->allocation.job ? "."
                                                    : temporary           ? temporary
                                                                          : P_tmpdir);

        if (!mkdtemp(name)) {
            fail_errno(err, "cannot create %s", name);
            free(name);
            return -1;
        }
        directory = sweep->rehearsal_directory = name;
    }
    if (imports_refuse(directory, err) || sweep_lock_take(directory, &sweep->nodes, &sweep->lock, err) ||
        !(sweep->results = sweep_directory_continue(directory, sweep->request.plan, err)))
        return -1;
    sweep->journal = journal_create(sweep->results, sweep->allocation.origin);
    sweep->tuning_directory = sweep_tuning_directory(sweep->results);
    sweep->context = (struct launch_context){ sweep->request.plan, &sweep->allocation, sweep->results,
                                              sweep->lock.scratch, sweep->tuning_directory };
    return 0;
}

int sweep_keep_failure(const struct sweep *sweep, char **failure, const struct error *err)
{
    if (sweep->request.plan->libraries.count == 1 || process_interrupted())
        return -1;
    *failure = xstrdup(err->text);
    return 0;
}

/* A library's name may be any text, so its builds go by its number. */
static int builds_make(const struct sweep *sweep, size_t library, struct error *err)
{
    const struct application *application = &sweep->request.plan->application;
    struct toolchain *toolchain = &sweep->libraries[library].toolchain;
    const char *workdir = application->workdir ? application->workdir : ".";
    char *parent = xformat("%s/builds/mpi%zu", sweep->results->directory, library + 1),
         *filled = placeholders_fill(workdir, &(struct shape){ 0 });
    int rc = 0;

    for (size_t i = 0; i < application->builds.count && !rc; i++) {
        const struct build_request request = { &application->builds.items[i],
                                               same_text(filled, workdir) ? workdir : NULL, parent,
                                               toolchain->mpicc, &toolchain->environment };

        progress_say(sweep->request.progress, "Preparing the build %s in %s", request.step->name, parent);
        rc = build_make(&request, &toolchain->builds, err);
        if (!rc && toolchain->builds.items[i].failure)
            progress_say(sweep->request.progress, "  %s", toolchain->builds.items[i].failure);
    }
    free(parent);
    free(filled);
    return rc;
}

static int libraries_prepare(struct sweep *sweep, struct error *err)
{
    const struct plan *plan = sweep->request.plan;

    sweep->libraries = xcalloc(plan->libraries.count, sizeof *sweep->libraries);
    for (size_t i = 0; i < plan->libraries.count; i++) {
        struct sweep_library *library = &sweep->libraries[i];

        if (((toolchain_find(&plan->libraries.items[i], &library->toolchain, err) && plan_blame(plan, err)) ||
             toolchain_provide_bench(&library->toolchain, sweep->lock.scratch, err) ||
             builds_make(sweep, i, err)) &&
            sweep_keep_failure(sweep, &library->failure, err))
            return -1;
    }
    return 0;
}

static int stack_check(const struct sweep *sweep, const struct target_run *run, struct error *err)
{
    /* A lone library takes its name from its family, so another name means another library. */
    const bool is_alone = sweep->request.plan->libraries.count == 1;
    struct strlist differences = { 0 };

    ARRAY_FOREACH (struct target *const, target, sweep->results->targets)
        if (!differences.count && (is_alone || same_text((*target)->mpi, run->mpi)) &&
            target_has_timings(*target))
            survey_compare_stacks(target_survey(*target), &run->runner->survey, &differences);
    char *list = strlist_join(&differences, "; ");
    const int rc =
        differences.count
            ? fail_input(err, "%s holds results of another software stack (%s). Give a new directory with -o",
                         sweep->request.directory, list)
            : 0;
    free(list);
    strlist_clear(&differences);
    return rc;
}

static int run_add(struct sweep *sweep, size_t library_index, const struct shape *shape, struct error *err)
{
    const struct plan *plan = sweep->request.plan;
    const struct sweep_library *library = &sweep->libraries[library_index];
    struct target_run *run = ARRAY_APPEND(sweep->runs);

    *run = (struct target_run){ .mpi = plan->libraries.items[library_index].name,
                                .shape = *shape,
                                .failure = xstrdup(library->failure) };
    if (run->failure)
        return 0;
    run->runner = bench_runner_create(&sweep->context, &library->toolchain, shape);
    if (bench_runner_survey(run->runner, err))
        return sweep_keep_failure(sweep, &run->failure, err);
    if (!run->mpi)
        run->mpi = run->runner->family->name;
    if (stack_check(sweep, run, err) ||
        gpu_survey(run->runner, !sweep->request.directory, &run->failure, err))
        return -1;
    return run->failure ? 0 : space_build(plan, run->runner, &run->space, err);
}

static int runs_add(struct sweep *sweep, struct error *err)
{
    const struct plan *plan = sweep->request.plan;
    ARRAY_FOREACH (const int, nodes, sweep->nodes) {
        const struct shapes shapes = plan_shapes(plan, *nodes, allocation_cores_per_node(&sweep->allocation));
        int rc = 0;

        ARRAY_FOREACH (const struct shape, shape, shapes)
            for (size_t i = 0; i < plan->libraries.count && !rc; i++)
                rc = allocation_check_shape(&sweep->allocation, shape, err) ? -1
                                                                            : run_add(sweep, i, shape, err);
        free(shapes.items);
        if (rc)
            return -1;
    }
    ARRAY_FOREACH (const struct target_run, run, sweep->runs)
        if (!run->failure)
            return 0;
    if (plan->libraries.count == 1)
        return fail(err, "%s", sweep->runs.items[0].failure);
    return fail(err, "no library works; %s: %s", sweep->runs.items[0].mpi, sweep->runs.items[0].failure);
}

/* A library that failed is recorded too, so that the advice can say why it has none. */
static int survey_store(struct sweep *sweep, const struct target_run *run, struct error *err)
{
    const struct target *target = results_find_target(sweep->results, run->mpi, &run->shape);
    struct survey survey = run->failure ? (struct survey){ 0 } : run->runner->survey;

    if (target && (target->ending == ENDING_COMPLETE || (run->failure && target_has_timings(target))))
        return 0;
    survey.allocation = (char *)journal_allocation(sweep->journal);
    survey.budget_s = sweep->request.budget_s;
    return journal_append(sweep->journal, record_of_survey(run->mpi, &run->shape, &survey), err);
}

struct sweep *sweep_open(const struct sweep_request *request, struct error *err)
{
    struct sweep *sweep = xcalloc(1, sizeof *sweep);

    sweep->request = *request;
    const char *platform = plan_platform(request->plan);
    bool failed = (platform ? allocation_simulate(platform, &sweep->allocation, err)
                            : allocation_discover(&sweep->allocation, err)) ||
                  node_counts_choose(sweep, err);
    if (!failed)
        end_of_job_heed(sweep);
    failed = failed || directory_open(sweep, err) ||
             (!platform && allocation_describe(&sweep->allocation, sweep->lock.scratch, err)) ||
             libraries_prepare(sweep, err) || runs_add(sweep, err) ||
             sweep_directory_store_plan(sweep->results, request->plan, err);
    ARRAY_FOREACH (const struct target_run, run, sweep->runs)
        failed = failed || survey_store(sweep, run, err);
    if (!failed)
        return sweep;
    sweep_close(sweep);
    return NULL;
}

void sweep_close(struct sweep *sweep)
{
    if (!sweep)
        return;
    ARRAY_FOREACH (struct target_run, run, sweep->runs) {
        bench_runner_destroy(run->runner);
        space_clear(&run->space);
        free(run->failure);
    }
    for (size_t i = 0; sweep->libraries && i < sweep->request.plan->libraries.count; i++) {
        toolchain_clear(&sweep->libraries[i].toolchain);
        free(sweep->libraries[i].failure);
    }
    sweep_lock_release(&sweep->lock, sweep->results && !sweep->results->targets.count);
    if (sweep->rehearsal_directory)
        directory_remove(sweep->rehearsal_directory);
    journal_destroy(sweep->journal);
    results_destroy(sweep->results);
    allocation_clear(&sweep->allocation);
    free(sweep->runs.items);
    free(sweep->libraries);
    free(sweep->nodes.items);
    free(sweep->tuning_directory);
    free(sweep->rehearsal_directory);
    free(sweep);
}
