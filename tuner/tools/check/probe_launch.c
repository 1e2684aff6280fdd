/* One run of the probe under a user's launch line. */
#include "tuner/tools/check/probe.h"

#include "common/file.h"
#include "common/probe_protocol.h"
#include "tuner/os/environment.h"
#include "tuner/os/process.h"
#include "tuner/tools/check/failed_launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How long a launcher may take to end after the last result; MPICH 4 can hang there. Single-rank jobs do not
 * wait for each other, so more of them may follow. */
enum { GRACE_S = 2, SINGLE_RANK_GRACE_S = 30, MOST_FILE_BYTES = 256 << 20 };

#define SHORTEST_TIMEOUT_S 0.01

struct watch {
    const char *directory;
    size_t jobs;
    double deadline;
};

/* The caller frees it. NULL if no file matches. */
static char *first_file_read(const char *directory, const char *pattern)
{
    struct strlist paths = { 0 };
    struct error unread;

    directory_glob(directory, pattern, &paths);
    char *text = paths.count ? file_read(paths.items[0], MOST_FILE_BYTES, NULL, &unread) : NULL;

    strlist_clear(&paths);
    return text;
}

static double grace_find(const char *directory)
{
    struct error unread;
    char *text = first_file_read(directory, PROBE_JOB_PREFIX "*"), *rest = text;
    cJSON *job = text ? json_parse(strsep(&rest, "\n"), &unread) : NULL;
    const int ranks = json_count(job, "ranks", 1);

    cJSON_Delete(job);
    free(text);
    return ranks > 1 ? GRACE_S : SINGLE_RANK_GRACE_S;
}

static bool is_past_grace(void *context)
{
    struct watch *watch = context;
    struct strlist jobs = { 0 };

    directory_glob(watch->directory, PROBE_JOB_PREFIX "*", &jobs);
    if (jobs.count > watch->jobs)
        watch->deadline = monotonic_seconds() + grace_find(watch->directory);
    watch->jobs = jobs.count;
    strlist_clear(&jobs);
    return watch->jobs && monotonic_seconds() > watch->deadline;
}

/* The probe's command follows the line's last argument, which may have taken it for a value or an operand. */
static void last_argument_blame(const struct strlist *words, const char *output, struct error *err)
{
    const char *last = words->items[words->count - 1];
    char *program = words->count > 1 ? program_find(last, NULL) : NULL;

    if (program)
        fail(err, "%s; if %s is your program, end the launch line before it", err->text, last);
    else if (*last == '-' && strstr(output, PROBE_RANK_COMMAND))
        fail(err, "%s; %s may lack its value", err->text, last);
    free(program);
}

static int failure_explain(const struct launch_line *line, const char *directory,
                           struct process_result result, const char *output, struct error *err)
{
    char *log = first_file_read(directory, PROBE_LOG_PREFIX "*"); /* there is one if any rank started */
    char *all = xformat("%s%s", log ? log : "", output);
    char *why = process_explain(&result, all);
    const bool mentions_pmi = strstr(all, "PMI") || strstr(all, "pmi");
    char *fix = log && mentions_pmi ? launch_line_mismatch_fix(line) : NULL;

    if (result.end == PROCESS_TIMED_OUT)
        fail(err, "the probe %s: %s; --timeout allows longer", log ? "did not finish" : "did not start", why);
    else if (!log && result.end == PROCESS_EXITED && !result.code)
        fail_input(err,
                   "the launch line ended without starting the probe; end it before your program's name");
    else if (fix)
        fail(err, "the ranks started, but MPI did not: %s; if the launcher does not suit the library, %s",
             why, fix);
    else if (log)
        fail(err, "the ranks started, but the probe failed: %s", why);
    else {
        fail(err, "the launch failed: %s", why);
        last_argument_blame(&line->words, output, err);
    }
    free(fix);
    free(why);
    free(all);
    free(log);
    return -1;
}

struct attempt {
    const struct launch_line *line;
    const char *directory;
    bool with_links;
    double deadline;
    struct strlist without; /* the variables to take from the launcher and the ranks */
    struct process_result result;
    char *output;
};

static int attempt_run(struct attempt *attempt, struct probe *probe, struct error *err)
{
    const struct launch_line *line = attempt->line;
    struct strlist argv = { 0 }, environment = { 0 };
    struct watch watch = { .directory = attempt->directory };
    const struct process process = { .argv = &argv,
                                     .environment = &environment,
                                     .timeout_s =
                                         fmax(attempt->deadline - monotonic_seconds(), SHORTEST_TIMEOUT_S),
                                     .should_end = is_past_grace,
                                     .context = &watch };

    strlist_add_all(&environment, &line->toolchain.environment);
    strlist_add_all(&argv, &line->words);
    if (attempt->without.count)
        strlist_add(&argv, "env");
    for (size_t i = 0; i < attempt->without.count; i++) {
        environment_set(&environment, attempt->without.items[i], NULL);
        strlist_addf(&argv, "-u%s", attempt->without.items[i]);
    }
    strlist_take(&argv, program_self());
    strlist_add(&argv, PROBE_RANK_COMMAND);
    strlist_add(&argv, attempt->directory);
    strlist_add(&argv, line->toolchain.bench);
    strlist_add(&argv, attempt->with_links ? PROBE_WITH_LINKS : "no-links");
    strlist_add(&argv, line->openmp ? line->openmp : line->library ? OPENMP_NONE : OPENMP_UNKNOWN);
    const bool failed = process_collect(&process, &attempt->result, &attempt->output, NULL, err) ||
                        probe_read(attempt->directory, probe, err);
    strlist_clear(&argv);
    strlist_clear(&environment);
    return failed ? -1 : 0;
}

static bool works_without(char *const *names, size_t count, const void *context)
{
    const struct attempt *failed = context;
    char *directory = xformat("%s/again", failed->directory);
    struct attempt again = { .line = failed->line, .directory = directory, .deadline = failed->deadline };
    struct probe probe = { 0 };
    struct error ignored;

    for (size_t i = 0; i < count; i++)
        strlist_add(&again.without, names[i]);
    const bool works = monotonic_seconds() < again.deadline && !directory_create(directory, &ignored) &&
                       !attempt_run(&again, &probe, &ignored) && probe.hosts.count;
    directory_remove(directory);
    probe_clear(&probe);
    strlist_clear(&again.without);
    free(again.output);
    free(directory);
    return works;
}

/* Puts the variable at fault, if there is one, before the library's own words. */
static int culprit_blame(const struct attempt *attempt, struct probe *probe, struct error *err)
{
    struct failed_launch failed = { .line = attempt->line,
                                    .works_without = works_without,
                                    .context = attempt };
    struct strlist hosts = { 0 };
    struct error unread;

    directory_glob(attempt->directory, PROBE_HOST_PREFIX "*", &hosts);
    cJSON *host = hosts.count ? json_load(hosts.items[0], MOST_FILE_BYTES, &unread) : NULL;
    char *log = first_file_read(attempt->directory, PROBE_LOG_PREFIX "*");
    failed.log = log ? log : "";
    failed.host_count = hosts.count;
    json_read_strings(json_get(host, "environment"), &failed.environment);
    if (!host)
        probe_variables_select(&attempt->line->toolchain.environment, &failed.environment);
    char *why = failed_launch_explain(&failed, &probe->culprit);
    if (why)
        fail(err, "%s.\nWith it, %s", why, err->text);
    free(why);
    free(log);
    cJSON_Delete(host);
    strlist_clear(&failed.environment);
    strlist_clear(&hosts);
    return -1;
}

static int line_run(struct attempt *attempt, struct probe *probe, struct error *err)
{
    if (attempt_run(attempt, probe, err))
        return -1;
    if (!probe->hosts.count) {
        failure_explain(attempt->line, attempt->directory, attempt->result, attempt->output, err);
        return err->exit_status == EXIT_BAD_INPUT ? -1 : culprit_blame(attempt, probe, err);
    }
    /* Open MPI's ranks have the launcher print their complaints. */
    char *log = probe->hosts.items->log;
    probe->hosts.items->log = xformat("%s%s", log, attempt->output);
    free(log);
    return 0;
}

int probe_launch(struct launch_line *line, bool with_links, double timeout_s, struct probe *probe,
                 struct error *err)
{
    char *directory = probe_directory_create(line->shared_directory, err);

    if (!directory)
        return -1;
    int rc = toolchain_provide_bench(&line->toolchain, directory, err);
    struct attempt attempt = { .line = line,
                               .directory = directory,
                               .with_links = with_links,
                               .deadline = monotonic_seconds() + timeout_s };
    if (!rc)
        rc = line_run(&attempt, probe, err);
    if (!rc && !probe->culprit)
        rc = gpu_trial_run(line, directory, timeout_s, probe, err);
    directory_remove(directory);
    free(directory);
    free(attempt.output);
    return rc;
}
