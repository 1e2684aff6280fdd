#include "tuner/launch/application_launch.h"

#include "common/file.h"
#include "tuner/launch/metric.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Without a timeout in the plan, a run is stopped once it has taken far longer than the default's. */
#define LEAST_TIMEOUT_S 30.0
#define TIMEOUT_FACTOR 10
#define SCRIPT_TIMEOUT_S 3600.0

/* Everything is borrowed. */
struct run {
    const struct bench_runner *runner;
    const struct application *application;
    const char *workdir;
    const char *output_path;
    const char *healthy_path; /* of the output of the last sound run */
    const char *build;        /* its directory, or NULL */
};

/* One with placeholders is made for its shape. The caller frees it. */
static char *workdir_of(const struct bench_runner *runner, struct error *err)
{
    const char *given = runner->context->plan->application.workdir;
    char *workdir = placeholders_fill(given ? given : ".", &runner->shape);

    if (given && !same_text(given, workdir) && directory_create(workdir, err)) {
        free(workdir);
        return NULL;
    }
    return workdir;
}

static int library_compare(const struct bench_runner *runner, const char *program, struct error *err)
{
    struct strlist words = { 0 };
    struct error unlisted; /* a script, or a static program */
    char *listing = program_ask("ldd", program, &runner->environment, &unlisted);
    char *ours = runner->library.file ? realpath(runner->library.file, NULL) : NULL, *other = NULL;
    bool loads_ours = !ours;
    int rc = 0;

    strlist_split(&words, listing ? listing : "", " \t\n");
    for (size_t i = 0; i < words.count; i++) {
        const char *name = basename(words.items[i]);
        char *file = *words.items[i] == '/' ? realpath(words.items[i], NULL) : NULL;

        loads_ours |= same_text(file, ours);
        if (file && names_mpi_library(name))
            other = words.items[i];
        free(file);
    }
    if (other && !loads_ours)
        rc = fail_input(err,
                        "%s loads %s, but the plan's library is %s; name the program's library under \"mpi\"",
                        program, other, runner->library.file);
    strlist_clear(&words);
    free(listing);
    free(ours);
    return rc;
}

/* `build` is a build's directory, or NULL. The caller frees the word. */
static char *command_word(const struct bench_runner *runner, size_t index, const char *build)
{
    char *filled = placeholders_fill(runner->context->plan->application.command.items[index], &runner->shape);
    struct strlist pieces = { 0 };

    build_placeholders_split(filled, &pieces);
    char *word = strlist_join(&pieces, build ? build : "");

    strlist_clear(&pieces);
    free(filled);
    return word;
}

static int program_check(const struct bench_runner *runner, const char *workdir, const char *build,
                         struct error *err)
{
    char *name = command_word(runner, 0, build);
    char *path = *name != '/' && strchr(name, '/') ? xformat("%s/%s", workdir, name) : xstrdup(name);
    char *program = program_find(path, &runner->environment);
    int rc = 0;

    if (program)
        rc = library_compare(runner, program, err);
    else if (!runner->context->plan->application.reset) /* which might put it there */
        rc = fail_input(err, "command: found no program %s%s", path,
                        strchr(name, '/') ? "" : " on PATH; write ./NAME for one in the workdir");
    free(name);
    free(path);
    free(program);
    return rc;
}

/* Takes over `detail`. */
static void build_refuse(struct bench_runner *runner, const struct build *build, enum status status,
                         char *detail)
{
    *ARRAY_APPEND(runner->refused_builds) = (struct exclusion){ xstrdup(build->name), status, detail, { 0 } };
}

/* All others are measured against the default, so it has to pass a run first. */
static int default_build_try(struct bench_runner *runner, const struct build *build, struct error *err)
{
    const struct builds *builds = &runner->toolchain->builds;
    struct launch launch = { 0 };

    recipe_set(&runner->survey.recipe, BUILD_VARIABLE, build->directory);
    const int rc =
        builds->count > 1
            ? application_launch(runner, &(struct trial){ .recipe = &runner->survey.recipe }, &launch, err)
            : 0;

    if (status_is_fault(launch.status))
        build_refuse(runner, build, launch.status, xformat("on its first run: %s", launch.detail));
    else
        runner->default_build = build;
    launch_clear(&launch);
    return rc;
}

static int builds_survey(struct bench_runner *runner, const char *workdir, struct error *err)
{
    ARRAY_FOREACH (const struct build, build, runner->toolchain->builds) {
        struct error unfit;

        if (build->failure)
            build_refuse(runner, build, STATUS_FAILED, xstrdup(build->failure));
        else if (program_check(runner, workdir, build->directory, &unfit))
            build_refuse(runner, build, STATUS_FAILED, xformat("it cannot be run: %s", unfit.text));
        else if (!runner->default_build && default_build_try(runner, build, err))
            return -1;
    }
    if (!runner->default_build)
        return fail(err, "no build works; %s: %s", runner->refused_builds.items->setting,
                    runner->refused_builds.items->detail);
    /* As part of the stack, so that a sweep is never resumed with another default. */
    environment_set(&runner->survey.variables, "MPITUNER_BUILD", runner->default_build->name);
    strlist_sort(&runner->survey.variables);
    if (runner->toolchain->builds.count > 1)
        strlist_addf(&runner->survey.warnings, "the default is the build %s, the first that works",
                     runner->default_build->name);
    return 0;
}

int application_survey(struct bench_runner *runner, struct error *err)
{
    char *workdir = workdir_of(runner, err);

    if (!workdir)
        return -1;
    const int rc = access(workdir, X_OK) ? fail_input(err, "workdir: there is no directory %s", workdir)
                   : runner->toolchain->builds.count ? builds_survey(runner, workdir, err)
                                                     : program_check(runner, workdir, NULL, err);
    free(workdir);
    if (!rc)
        return 0;
    fail_within(err, "application");
    return plan_blame(runner->context->plan, err);
}

/* Sets `complaint` if the code does not succeed, for the caller to free. */
static int script_run(const struct run *run, const char *code, char **complaint, struct error *err)
{
    struct strlist argv = { 0 }, environment = { 0 };
    const struct process process = {
        .argv = &argv, .environment = &environment, .directory = run->workdir, .timeout_s = SCRIPT_TIMEOUT_S
    };
    struct process_result ended = { 0 };
    char *output;

    if (!code)
        return 0;
    strlist_split(&argv, "bash -e -c", " ");
    strlist_add(&argv, code);
    strlist_add_all(&environment, &run->runner->base_environment);
    placeholders_export(&run->runner->shape, &environment);
    environment_set(&environment, "MPITUNER_OUTPUT", run->output_path);
    if (run->build)
        environment_set(&environment, BUILD_VARIABLE, run->build);
    const int rc = process_collect(&process, &ended, &output, NULL, err);
    if (!rc && !process_succeeded(&ended))
        *complaint = process_explain(&ended, output);
    free(output);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return rc;
}

static char *output_read(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *output = process_output(fd, NULL);

    if (fd >= 0)
        close(fd);
    return output;
}

static void failure_record(const struct run *run, const struct process_result *ended, struct launch *launch)
{
    char *output = output_read(run->output_path), *healthy = output_read(run->healthy_path),
         *cause = process_explain_application(ended, output, healthy);

    launch_worsen(launch, ended->end == PROCESS_TIMED_OUT ? STATUS_TIMEOUT : STATUS_FAILED, cause);
    free(output);
    free(healthy);
    free(cause);
}

static int program_run(const struct run *run, const struct trial *trial, bool holds_input,
                       struct process_result *ended, struct error *err)
{
    const struct launch_context *context = run->runner->context;
    struct strlist argv = { 0 }, environment = { 0 };
    const struct process process = {
        .argv = &argv,
        .environment = &environment,
        .directory = run->workdir,
        .holds_input = holds_input,
        .output_fd = open(run->output_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600),
        .timeout_s = context->plan->timeout_s > 0 ? context->plan->timeout_s
                     : trial->usual_s > 0         ? fmax(LEAST_TIMEOUT_S, TIMEOUT_FACTOR * trial->usual_s)
                                                  : INFINITY,
    };

    if (process.output_fd < 0)
        return fail_errno(err, "cannot write %s", run->output_path);
    strlist_add_all(&argv, &trial->recipe->launch);
    strlist_add_all(&argv, &trial->recipe->wrapper);
    for (size_t i = 0; i < run->application->command.count; i++)
        strlist_take(&argv, command_word(run->runner, i, run->build));
    bench_environment(&run->runner->base_environment, trial->recipe, context->tuning_directory, &environment);
    int rc = process_run(&process, ended, err);
    if (!rc && !process_succeeded(ended))
        rc = allocation_settle(context->allocation, err);
    close(process.output_fd);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return rc;
}

static int fresh_run(const struct run *run, const struct trial *trial, bool holds_input,
                     struct process_result *ended, struct error *err)
{
    char *complaint = NULL;
    int rc = script_run(run, run->application->reset, &complaint, err);

    if (complaint)
        rc = fail(err, "the application's reset failed: %s", complaint);
    free(complaint);
    return rc ? rc : program_run(run, trial, holds_input, ended, err);
}

static int outcome_judge(const struct run *run, double wall_s, struct launch *launch, struct error *err)
{
    const struct application *application = run->application;
    const struct cell cell = { .benchmark = APPLICATION_CELL,
                               .parameters = "",
                               .unit = application->metric ? METRIC_UNIT : TIME_UNIT,
                               .higher_is_better = application->better == BETTER_HIGHER };
    double value = 1e6 * wall_s;
    char *complaint = NULL;
    struct error unread;

    if (script_run(run, application->check, &complaint, err))
        return -1;
    if (complaint) {
        char *detail = xformat("the check failed: %s", complaint);

        launch_worsen(launch, STATUS_WRONG, detail);
        free(detail);
    } else if (application->metric && metric_read(application->metric, run->output_path, &value, &unread))
        launch_worsen(launch, STATUS_FAILED, unread.text);
    else
        *ARRAY_APPEND(launch->timings) =
            (struct timing){ cells_intern(&run->runner->context->results->cells, &cell), DEFAULT_ALGORITHM,
                             value };
    free(complaint);
    return 0;
}

int application_launch(const struct bench_runner *runner, const struct trial *trial, struct launch *launch,
                       struct error *err)
{
    char *workdir = workdir_of(runner, err);
    char *output_path = xformat("%s/application", runner->context->scratch),
         *healthy_path = xformat("%s-sound", output_path);
    const struct recipe_variable *build = recipe_find(trial->recipe, BUILD_VARIABLE);
    const struct run run = { runner,       &runner->context->plan->application, workdir, output_path,
                             healthy_path, build ? build->value : NULL };
    struct process_result ended = { 0 };
    int rc = workdir ? fresh_run(&run, trial, false, &ended, err) : -1;

    /* Hydra dies so if the ranks are gone before it has told them that their input has ended. Such a program
     * does not wait for that, so it can run again with an input that stays open. */
    if (!rc && ended.end == PROCESS_SIGNALLED && ended.code == SIGPIPE)
        rc = fresh_run(&run, trial, true, &ended, err);
    if (!rc && !process_succeeded(&ended))
        failure_record(&run, &ended, launch);
    if (!rc && !status_is_fault(launch->status))
        rc = outcome_judge(&run, ended.seconds, launch, err);
    if (!rc && !status_is_fault(launch->status))
        rename(output_path, healthy_path);
    free(workdir);
    free(output_path);
    free(healthy_path);
    return rc;
}
