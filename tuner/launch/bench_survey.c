/* The survey that a bench_runner starts with. */
#include "tuner/launch/bench_runner.h"

#include "common/version.h"
#include "config.h"
#include "tuner/launch/application_launch.h"
#include "tuner/launch/checks.h"
#include "tuner/os/process.h"

#include "tuner/batch/scheduler.h"
#include "tuner/mpi/ucx_log.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOTABLE_SHARE 0.05

enum { TOOL_TIMEOUT_S = 120 };

/* That of the installation which `library_file` belongs to comes first, since another build may differ. */
static char *tool_find(const char *name, const char *library_file, const struct strlist *environment)
{
    const char *libraries = NULL;
    char *found = NULL;

    for (const char *at = library_file; at && (at = strstr(at, "/lib")) && strchr(at + 1, '/'); at++)
        libraries = at;
    if (libraries) {
        char *beside = xformat("%.*s/bin/%s", (int)(libraries - library_file), library_file, name);

        found = program_find(beside, NULL);
        free(beside);
    }
    return found ? found : program_find(name, environment);
}

static char *ucx_info_find(const char *ucx_file, const struct strlist *environment)
{
    char *found = tool_find("ucx_info", ucx_file, environment);

    return found || !*MPITUNER_UCX_INFO ? found : program_find(MPITUNER_UCX_INFO, NULL);
}

static void transports_survey(struct bench_runner *runner)
{
    char *program = ucx_info_find(json_text(runner->found.output.run, "ucx_file"), &runner->environment),
         *text = NULL;
    struct strlist argv = { 0 }, environment = { 0 };
    struct error unlisted;

    if (!program)
        return;
    strlist_add_all(&environment, &runner->environment);
    allocation_reach(runner->context->allocation, 1, &argv, &environment);
    strlist_take(&argv, program);
    strlist_add(&argv, "-d");
    if (!process_capture(&argv, &environment, TOOL_TIMEOUT_S, &text, NULL, &unlisted))
        transports_parse(text, &runner->transports);
    ARRAY_FOREACH (const struct transport, transport, runner->transports)
        strlist_add(&runner->survey.transports, transport->name);
    strlist_clear(&argv);
    strlist_clear(&environment);
    free(text);
}

/* Without those that the launch line itself needs, since they differ between shapes. */
static void variables_survey(const struct bench_runner *runner, struct strlist *variables)
{
    strlist_add_all(variables, &runner->toolchain->environment);
    candidate_export(&runner->context->plan->env, variables);
    for (size_t i = variables->count; i--;)
        if (!entry_is_sites_choice(variables->items[i]))
            strlist_remove(variables, i);
    strlist_sort(variables);
}

static void profile_survey(const struct plan *plan, struct survey *survey)
{
    if (!plan->profile)
        return;
    survey->profile = xformat("%016" PRIx64, plan->demand.digest);
    if (plan_has_application(plan))
        strlist_add(&survey->warnings,
                    "the application runs only under settings that gain on the profile's benchmarks, "
                    "so one that speeds up its computation alone would be missed");
    if (plan->demand.unmodelled >= NOTABLE_SHARE)
        strlist_addf(&survey->warnings,
                     "%.0f%% of the profiled run is in calls that no benchmark stands in for, such as "
                     "collectives on part of the ranks",
                     100 * plan->demand.unmodelled);
}

/* NULL unless there is such a variable, and it has a value. */
static char *job_fact(const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;

    return value && *value ? xstrdup(value) : NULL;
}

static void nodes_survey(struct bench_runner *runner)
{
    const struct layout *layout = &runner->found.output.layout;
    const struct node *node = layout->hosts.items[0].node;
    const int cpus_wanted = runner->shape.ranks_per_node * runner->shape.threads_per_rank;
    const struct scheduler *scheduler = runner->context->allocation->scheduler;
    struct survey *survey = &runner->survey;

    survey->cluster = job_fact(scheduler ? scheduler->cluster_variable : NULL);
    survey->partition = job_fact(scheduler ? scheduler->partition_variable : NULL);
    survey->interconnect = xstrdup(node->interconnect);
    survey->cpu = xstrdup(node->cpu);
    survey->kernel = xstrdup(node->kernel);
    survey->sockets = node_count_allowed(node, LEVEL_SOCKET);
    survey->numa_domains = node_count_allowed(node, LEVEL_NUMA);
    survey->cores = node_count_allowed(node, LEVEL_CORE);
    survey->cpus = hwloc_bitmap_weight(node->allowed);
    ARRAY_FOREACH (const struct layout_host, host, layout->hosts)
        strlist_add(&survey->hosts, host->name);
    if (cpus_wanted > survey->cores)
        strlist_addf(&survey->warnings, "more ranks than cores (%d on %d): %s", cpus_wanted, survey->cores,
                     cpus_wanted > survey->cpus
                         ? "timings show the scheduler, not MPI, unless the ranks yield"
                         : "ranks share cores through hardware threads");
}

/* The plan's fixed variables can be misspelt like any other. */
static void fixed_variables_check(struct bench_runner *runner)
{
    const struct observation seen =
        bench_runner_observe(runner, &runner->survey.recipe, &runner->found, true);
    struct launch launch = { 0 };

    checks_make(&seen, &runner->context->plan->env, &launch);
    ARRAY_FOREACH (const struct check, check, launch.checks)
        if (check->status == STATUS_IGNORED)
            strlist_addf(&runner->survey.warnings, "the plan's %s has no effect: %s", check->setting.name,
                         check->evidence);
    launch_clear(&launch);
}

char *library_tool_ask(const struct mpi_library *library, const char *const *words)
{
    char *program = tool_find(words[0], library->file, library->environment), *output = NULL;
    struct strlist argv = { 0 };
    struct error silent;

    if (!program)
        return NULL;
    strlist_take(&argv, program);
    while (*++words)
        strlist_add(&argv, *words);
    const struct process process = { .argv = &argv,
                                     .environment = library->environment,
                                     .timeout_s = TOOL_TIMEOUT_S };
    process_collect(&process, &(struct process_result){ 0 }, &output, NULL, &silent);
    strlist_clear(&argv);
    return output;
}

static int launcher_try(struct bench_runner *runner, const struct launcher *launcher, const char *plugin,
                        struct error *err)
{
    free(runner->plugin);
    runner->plugin = xstrdup(plugin);
    runner->launcher = launcher;
    recipe_clear(&runner->survey.recipe);
    bench_result_clear(&runner->found);
    if (runner->runner.recipe(&runner->runner, &(struct candidate){ 0 }, &runner->survey.recipe, err))
        return -1;
    const int rc = bench_runner_probe(runner, &runner->found, err);

    runner->survey.seconds = runner->found.ended.seconds;
    return rc;
}

/* Only a launch tells which plugin forms one job. The likeliest comes first, and its failure is reported. */
static int scheduler_launcher_try(struct bench_runner *runner, struct error *err)
{
    const struct scheduler *scheduler = runner->context->allocation->scheduler;
    const struct launcher *launcher = launcher_named(scheduler->launcher);
    struct strlist plugins = { 0 };
    struct error later;
    int rc = -1;

    if (!scheduler->plugins)
        return launcher_try(runner, launcher, NULL, err);
    scheduler->plugins(runner->toolchain->launcher->srun_plugin, &plugins, err);
    for (size_t i = 0; i < plugins.count && rc; i++)
        rc = launcher_try(runner, launcher, plugins.items[i], i ? &later : err);
    strlist_clear(&plugins);
    return process_interrupted() ? fail(err, "interrupted") : rc;
}

static int launcher_choose(struct bench_runner *runner, struct error *err)
{
    const struct plan *plan = runner->context->plan;
    const struct scheduler *scheduler = runner->context->allocation->scheduler,
                           *needed = scheduler_of_launcher(launcher_choice_names[plan->launcher]);
    const bool has_mpiexec = runner->toolchain->launcher_program != NULL,
               tries_scheduler =
                   needed || (plan->launcher == LAUNCHER_AUTOMATIC && scheduler && scheduler->launcher);
    struct error first;

    if (needed && needed != scheduler) {
        fail_input(err, "\"launcher\": \"%s\" needs a %s job; use `mpituner submit`, or an interactive job",
                   needed->launcher, needed->title);
        return plan_blame(plan, err);
    }
    if (!has_mpiexec && !tries_scheduler)
        return fail(err,
                    "found no mpiexec for %s; name it under \"mpi\" in the plan, or let the batch system "
                    "start the ranks: use `mpituner submit`, or an interactive job",
                    runner->toolchain->mpicc);
    if (!tries_scheduler)
        return launcher_try(runner, runner->toolchain->launcher, NULL, err);
    if (needed || !has_mpiexec)
        return scheduler_launcher_try(runner, err);
    if (!scheduler_launcher_try(runner, &first))
        return 0;
    strlist_addf(&runner->survey.warnings, "this advice uses mpiexec, since %s", first.text);
    return launcher_try(runner, runner->toolchain->launcher, NULL, err);
}

int bench_runner_survey(struct bench_runner *runner, struct error *err)
{
    struct survey *survey = &runner->survey;
    const time_t now = time(NULL);
    struct tm utc;
    char date[32];

    if (launcher_choose(runner, err))
        return -1;
    const cJSON *run = runner->found.output.run;
    bench_environment(&runner->base_environment, &survey->recipe, "", &runner->environment);
    runner->library = (struct mpi_library){ json_text(run, "library"),
                                            json_text(run, "library_file"),
                                            &runner->environment,
                                            run,
                                            library_tool_ask,
                                            plan_platform(runner->context->plan),
                                            plan_does_io(runner->context->plan),
                                            runner->context->plan->assume_commutative };
    runner->family = mpi_family_find(runner->library.version_text, &survey->library);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    survey->date = xstrdup(date);
    survey->origin = runner->family->is_simulated ? ORIGIN_SIMULATED : ORIGIN_MEASURED;
    if (runner->family->is_simulated)
        strlist_add(&survey->warnings,
                    "these results are simulated: they describe the platform's model, not any hardware");
    survey->library_file = xstrdup(runner->library.file);
    survey->ucx = xstrdup(json_text(run, "ucx"));
    survey->launcher = xstrdup(runner->launcher->name);
    survey->method = json_count(run, "method", 0);
    profile_survey(runner->context->plan, survey);
    variables_survey(runner, &survey->variables);
    nodes_survey(runner);
    fixed_variables_check(runner);
    if (ucx_log_lacks_locked_memory(runner->found.log))
        strlist_add(&survey->warnings, "UCX could not use a network adapter: " LOCKED_MEMORY_FIX);
    if (runner->family->list_algorithms)
        runner->family->list_algorithms(&runner->library, &runner->found.output.algorithms);
    if (survey->origin == ORIGIN_MEASURED)
        transports_survey(runner);
    if (survey->origin == ORIGIN_MEASURED && runner->context->plan->vary.all_tunables &&
        bench_runner_probe(runner, &runner->inspected, err))
        return -1;
    if (plan_has_application(runner->context->plan) && application_survey(runner, err))
        return -1;
    return process_interrupted() ? fail(err, "interrupted") : 0;
}
