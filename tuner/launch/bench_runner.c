#include "tuner/launch/bench_runner.h"

#include "common/file.h"
#include "tuner/launch/checks.h"
#include "tuner/mpi/ucx_log.h"
#include "tuner/store/directory.h"

#include "tuner/batch/job_options.h"
#include "tuner/batch/slurm.h"
#include "tuner/launch/application_launch.h"
#include "tuner/launch/attribution.h"
#include "tuner/mpi/romio.h"
#include "tuner/os/environment.h"
#include "tuner/topology/offer.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Without a timeout in the plan, a launch is stopped when one step takes far longer than all of the
 * default's. */
#define DEFAULT_TIMEOUT_S 1800.0
#define FIRST_STALL_S 120.0
#define LEAST_STALL_S 8.0
#define STALL_FACTOR 10

enum { MOST_RANKS_STORED = 256, DISK_PROBE_BYTES = 1 << 20 };

/* What a launch needs because it is part of a Slurm job. */
static void job_describe(const struct bench_runner *runner, struct recipe *recipe)
{
    const char *variable = runner->toolchain->launcher->pmi_library_variable;

    job_options_of_shape(&runner->shape, &recipe->sbatch);
    job_options_of_plan(&runner->workplace->plan->slurm, &recipe->sbatch);
    /* mpiexec starts its daemons with srun, and the ranks could not leave the CPUs that those are bound to.
     */
    if (runner->launcher != &srun_launcher)
        recipe_set(recipe, "SLURM_CPU_BIND", "none");
    else if (variable && !environment_get(&runner->base_environment, variable)) {
        char *library = slurm_pmi_library();

        if (library)
            recipe_set(recipe, variable, library);
        free(library);
    }
}

/* Launchers bind differently by the job's size, and an unbound job would use cores that it is not charged
 * for. */
static bool study_binds(const struct bench_runner *runner)
{
    return plan_is_study(runner->workplace->plan) &&
           runner->shape.ranks_per_node * runner->shape.threads_per_rank <=
               allocation_cores_per_node(runner->workplace->allocation);
}

static void variables_describe(const struct bench_runner *runner, const struct candidate *candidate,
                               struct recipe *recipe)
{
    const struct plan *plan = runner->workplace->plan;
    char threads[16];

    snprintf(threads, sizeof threads, "%d", runner->shape.threads_per_rank);
    if (plan->threads_per_rank.count || plan_is_study(plan))
        recipe_set(recipe, "OMP_NUM_THREADS", threads);
    if (study_binds(runner) && runner->shape.threads_per_rank > 1) {
        recipe_set(recipe, "OMP_PLACES", "cores");
        recipe_set(recipe, "OMP_PROC_BIND", "close");
    }
    ARRAY_FOREACH (const struct setting, setting, plan->env)
        recipe_set(recipe, setting->name, setting->value);
    ARRAY_FOREACH (const struct setting, setting, *candidate)
        if (setting->knob == KNOB_VARIABLE)
            recipe_set(recipe, setting->name, setting->value);
}

/* srun gives a step the GPUs that it asks for. Other launchers would show every shape all that there are. */
static int gpus_limit(const struct bench_runner *runner, struct recipe *recipe, struct error *err)
{
    const size_t wanted = (size_t)runner->shape.gpus_per_node;
    const char *visible = environment_get(&runner->base_environment, CUDA_VISIBLE);
    struct strlist gpus = { 0 };

    if (!plan_is_study(runner->workplace->plan) || !wanted || runner->launcher == &srun_launcher)
        return 0;
    strlist_split(&gpus, visible ? visible : "", ",");
    while (!visible && gpus.count < wanted)
        strlist_addf(&gpus, "%zu", gpus.count);
    while (gpus.count > wanted)
        strlist_remove(&gpus, gpus.count - 1);
    char *list = strlist_join(&gpus, ",");
    const int rc = gpus.count < wanted ? fail_input(err,
                                                    "gpus_per_node is %zu, but " CUDA_VISIBLE
                                                    " names %zu; ask for more GPUs, or plan for fewer",
                                                    wanted, gpus.count)
                                       : 0;
    recipe_set(recipe, CUDA_VISIBLE, list);
    free(list);
    strlist_clear(&gpus);
    return rc;
}

static int recipe_make(struct runner *base, const struct candidate *candidate, struct recipe *recipe,
                       struct error *err)
{
    const struct bench_runner *runner = (struct bench_runner *)base;
    const struct workplace *workplace = runner->workplace;
    const struct launch_request request = { .version_text = runner->toolchain->launcher_version,
                                            .shape = &runner->shape,
                                            .placement = study_binds(runner)
                                                             ? (struct placement){ .binding = BIND_CORE }
                                                             : placement_of(candidate),
                                            .node = workplace->allocation->nodes.items,
                                            .platform = plan_platform(workplace->plan),
                                            .hosts = &workplace->allocation->hosts,
                                            .plugin = runner->plugin };

    recipe->setup = xstrdup(runner->toolchain->setup);
    if (workplace->allocation->job)
        job_describe(runner, recipe);
    if (gpus_limit(runner, recipe, err))
        return -1;
    variables_describe(runner, candidate, recipe);
    if (runner->family && runner->family->complete)
        runner->family->complete(&runner->library, candidate, recipe);
    strlist_add(&recipe->launch,
                runner->launcher == &srun_launcher ? "srun" : runner->toolchain->launcher_program);
    if (romio_apply_hints(&runner->environment, ROMIO_SYSTEM_FILE, candidate, recipe, err) ||
        launcher_describe(runner->launcher, &request, recipe, err) ||
        (candidate_find(candidate, KNOB_ALGORITHM, NULL) &&
         runner->family->apply_rules(&runner->library, &runner->shape, candidate, recipe, err))) {
        err->exit_status = EXIT_BAD_INPUT;
        return -1;
    }
    strlist_add_all(&recipe->wrapper, &workplace->plan->wrapper);
    return tuning_files_store(workplace->tuning_directory, recipe, err);
}

static int launch_make(const struct bench_runner *runner, const struct trial *trial, bool logs,
                       struct bench_result *result, struct launch *launch, struct error *err)
{
    const struct workplace *workplace = runner->workplace;
    const double timeout_s = workplace->plan->timeout_s;
    const double stall_s =
        trial->usual_s > 0 ? fmax(LEAST_STALL_S, STALL_FACTOR * trial->usual_s) : FIRST_STALL_S;
    const struct bench_request request = { .bench = runner->toolchain->bench,
                                           .options = &workplace->plan->benchmark_options,
                                           .demand = &workplace->plan->demand,
                                           .environment = &runner->base_environment,
                                           .nodes = &workplace->allocation->nodes,
                                           .shape = &runner->shape,
                                           .recipe = trial->recipe,
                                           .workload = trial->workload,
                                           .scratch = workplace->scratch,
                                           .tuning_directory = workplace->tuning_directory,
                                           .logs = logs,
                                           .family = runner->family,
                                           .timeout_s = timeout_s > 0 ? timeout_s : DEFAULT_TIMEOUT_S,
                                           .stall_s = timeout_s > 0 ? INFINITY : stall_s };
    struct error misplaced;

    if (tuning_files_check(workplace->tuning_directory, trial->recipe, err) ||
        bench_launch(&request, workplace->results, result, launch, err) ||
        (!process_succeeded(&result->ended) && allocation_settle(workplace->allocation, err)))
        return -1;
    if (result->output.layout.hosts.count > (size_t)runner->shape.nodes)
        layout_join_namesakes(&result->output.layout);
    if (launch->status == STATUS_OK && layout_check_shape(&result->output.layout, &runner->shape, &misplaced))
        launch_worsen(launch, STATUS_IGNORED, misplaced.text);
    return 0;
}

/* On a full disk, a launch cannot even say why it failed. */
static int room_check(const struct workplace *workplace, struct error *err)
{
    char *path = xformat("%s/room", workplace->scratch), *filler = xcalloc(DISK_PROBE_BYTES + 1, 1);
    const int rc = file_replace(path, memset(filler, 'x', DISK_PROBE_BYTES), err);

    unlink(path);
    free(filler);
    free(path);
    return rc;
}

int bench_runner_probe(struct bench_runner *runner, struct bench_result *result, double *seconds,
                       struct error *err)
{
    const struct trial trial = { .recipe = &runner->survey.recipe };
    struct launch launch = { 0 };
    int rc = launch_make(runner, &trial, true, result, &launch, err);

    if (!rc && launch.status != STATUS_OK)
        rc = room_check(runner->workplace, err);
    if (!rc && launch.status != STATUS_OK) {
        char *line = strlist_join(&trial.recipe->launch, " ");

        rc = fail(err, "the default launch (%s) does not work: %s", line, launch.detail);
        free(line);
    }
    *seconds = launch.seconds;
    launch_clear(&launch);
    return rc;
}

/* A full disk or a dying allocation fails every launch, and must not be held against the one that met it.
 * `faulty` is NULL if it was the application that failed. */
static int surroundings_check(struct bench_runner *runner, const struct bench_result *faulty,
                              struct launch *launch, struct error *err)
{
    struct bench_result control = { 0 };
    double seconds;
    const bool failed =
        room_check(runner->workplace, err) || bench_runner_probe(runner, &control, &seconds, err);

    if (!failed && faulty)
        bench_failure_reword(faulty, control.log, launch);
    bench_result_clear(&control);
    return failed ? -1 : 0;
}

static void library_judge(const struct bench_runner *runner, const cJSON *run, struct launch *launch)
{
    const char *file = json_text(run, "library_file");

    if (same_text(json_text(run, "library"), runner->library.version_text) &&
        same_text(file, runner->library.file))
        return;
    char *detail = xformat("the ranks loaded another MPI library, %s", file ? file : "linked statically");
    launch_worsen(launch, STATUS_IGNORED, detail);
    free(detail);
}

struct observation bench_runner_observe(const struct bench_runner *runner, const struct recipe *recipe,
                                        const struct bench_result *result, bool logged)
{
    return (struct observation){ .launch = { &runner->library, &runner->shape, &result->environment,
                                             result->output.run, result->output.variables,
                                             logged ? result->log : NULL },
                                 .family = runner->family,
                                 .recipe = recipe,
                                 .tuning_directory = runner->workplace->tuning_directory,
                                 .output = &result->output };
}

/* Without a workload, it only checks that the settings apply. */
static int bench_trial_run(struct bench_runner *runner, const struct trial *trial, struct launch *launch,
                           struct error *err)
{
    const bool forces = trial->workload && trial->workload->forces && trial->workload->algorithms.count;
    const bool logs = trial->is_first && (candidate_find(trial->candidate, KNOB_VARIABLE, NULL) ||
                                          candidate_find(trial->candidate, KNOB_HINT, NULL));
    struct bench_result result = { 0 };
    int rc = launch_make(runner, trial, logs, &result, launch, err);

    if (!rc && status_is_fault(launch->status))
        rc = surroundings_check(runner, &result, launch, err);
    else if (!rc && launch->status == STATUS_OK) {
        const struct observation seen = bench_runner_observe(runner, trial->recipe, &result, logs);

        library_judge(runner, result.output.run, launch);
        checks_make(&seen, trial->candidate, launch);
        launch->placement = checks_placement_digest(&result.output);
        layout_describe(&result.output.layout, trial->is_first ? MOST_RANKS_STORED : 0, &launch->ranks);
    }
    if (forces)
        attribute_to_forced(runner->workplace->results, &trial->workload->algorithms, &result.last_step,
                            launch);
    else if (status_is_fault(launch->status))
        attribute_to_switched(runner->workplace->results, &result.last_step, launch);
    attribute_the_rest(runner->workplace->results, launch);
    bench_result_clear(&result);
    return rc;
}

/* The application cannot say whether a setting applied, so the benchmark is started the same way first. */
static int trial_run(struct runner *base, const struct trial *trial, struct launch *launch, struct error *err)
{
    struct bench_runner *runner = (struct bench_runner *)base;
    const struct trial probe = { trial->candidate, trial->recipe, NULL, trial->is_first, 0 };

    if (!trial->workload->is_application)
        return bench_trial_run(runner, trial, launch, err);
    if ((trial->is_first || trial->candidate->count) && bench_trial_run(runner, &probe, launch, err))
        return -1;
    if (!status_is_usable(launch->status))
        return 0;
    if (application_launch(runner, trial, launch, err))
        return -1;
    return status_is_fault(launch->status) ? surroundings_check(runner, NULL, launch, err) : 0;
}

struct bench_runner *bench_runner_create(const struct workplace *workplace, const struct toolchain *toolchain,
                                         const struct shape *shape)
{
    struct bench_runner *runner = xcalloc(1, sizeof *runner);

    runner->runner = (struct runner){ recipe_make, trial_run };
    runner->workplace = workplace;
    runner->toolchain = toolchain;
    runner->shape = *shape;
    strlist_add_all(&runner->base_environment, &toolchain->environment);
    allocation_narrow(workplace->allocation, shape, &runner->base_environment);
    return runner;
}

void bench_runner_destroy(struct bench_runner *runner)
{
    if (!runner)
        return;
    survey_clear(&runner->survey);
    bench_result_clear(&runner->found);
    strlist_clear(&runner->environment);
    strlist_clear(&runner->base_environment);
    transports_clear(&runner->transports);
    free(runner->plugin);
    free(runner);
}
