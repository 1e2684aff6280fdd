/* The survey that a bench_runner starts with. */
#include "tuner/launch/bench_runner.h"

#include "common/version.h"
#include "config.h"
#include "tuner/launch/checks.h"
#include "tuner/launch/process.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { UCX_INFO_TIMEOUT_S = 120 };

/* The ucx_info of the UCX that the ranks loaded, since another build may have other transports. */
static char *ucx_info_find(const char *ucx_file, const struct strlist *environment)
{
    const char *libraries = NULL;
    char *found = NULL;

    for (const char *at = ucx_file; at && (at = strstr(at, "/lib")) && strchr(at + 1, '/'); at++)
        libraries = at;
    if (libraries) {
        char *beside = xformat("%.*s/bin/ucx_info", (int)(libraries - ucx_file), ucx_file);

        found = program_find(beside, NULL);
        free(beside);
    }
    if (!found)
        found = program_find("ucx_info", environment);
    return found || !*MPITUNER_UCX_INFO ? found : program_find(MPITUNER_UCX_INFO, NULL);
}

static void transports_survey(struct bench_runner *runner)
{
    char *program = ucx_info_find(json_text(runner->found.output.run, "ucx_file"), &runner->environment),
         *text = NULL;
    struct strlist argv = { 0 };
    struct error unlisted;

    if (!program)
        return;
    strlist_take(&argv, program);
    strlist_add(&argv, "-d");
    if (!process_capture(&argv, &runner->environment, UCX_INFO_TIMEOUT_S, &text, NULL, &unlisted))
        transports_parse(text, &runner->transports);
    ARRAY_FOREACH (const struct transport, transport, runner->transports)
        strlist_add(&runner->survey.transports, transport->name);
    strlist_clear(&argv);
    free(text);
}

static void variables_survey(const struct strlist *environment, struct strlist *variables)
{
    for (size_t i = 0; i < environment->count; i++) {
        char *name = xstrndup(environment->items[i], strcspn(environment->items[i], "="));

        if (variable_affects_mpi(name))
            strlist_add(variables, environment->items[i]);
        free(name);
    }
    strlist_sort(variables);
}

static void nodes_survey(struct bench_runner *runner)
{
    const struct layout *layout = &runner->found.output.layout;
    const struct node *node = layout->hosts.items[0].node;
    const int cpus_wanted = runner->shape.ranks_per_node * runner->shape.threads_per_rank;
    struct survey *survey = &runner->survey;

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
    const struct observation seen = { &runner->shape,        runner->family,   &runner->survey.recipe, "",
                                      &runner->found.output, runner->found.log };
    struct launch launch = { 0 };

    checks_make(&seen, &runner->workplace->plan->env, &launch);
    ARRAY_FOREACH (const struct check, check, launch.checks)
        if (check->status == STATUS_IGNORED)
            strlist_addf(&runner->survey.warnings, "the plan's %s has no effect: %s", check->setting.name,
                         check->evidence);
    launch_clear(&launch);
}

int bench_runner_survey(struct bench_runner *runner, struct error *err)
{
    struct survey *survey = &runner->survey;
    const time_t now = time(NULL);
    struct tm utc;
    char date[32];

    if (runner->runner.recipe(&runner->runner, &(struct candidate){ 0 }, &survey->recipe, err) ||
        bench_runner_probe(runner, &runner->found, &survey->seconds, err))
        return -1;
    const cJSON *run = runner->found.output.run;
    bench_environment(runner->toolchain, &survey->recipe, "", &runner->environment);
    runner->library = (struct mpi_library){ json_text(run, "library"), json_text(run, "library_file"),
                                            &runner->environment };
    runner->family = mpi_family_find(runner->library.version_text, &survey->library);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    survey->date = xstrdup(date);
    survey->library_file = xstrdup(runner->library.file);
    survey->ucx = xstrdup(json_text(run, "ucx"));
    survey->launcher = xstrdup(runner->toolchain->launcher->name);
    survey->method = json_count(run, "method", 0);
    variables_survey(&runner->environment, &survey->variables);
    nodes_survey(runner);
    fixed_variables_check(runner);
    if (survey->ucx)
        transports_survey(runner);
    return process_interrupted() ? fail(err, "interrupted") : 0;
}
