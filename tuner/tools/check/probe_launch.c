/* One run of the probe under a user's launch line. */
#include "tuner/tools/check/probe.h"

#include "common/file.h"
#include "common/probe_protocol.h"
#include "tuner/os/process.h"

#include <stdlib.h>
#include <string.h>

/* How long a launcher may take to end after the last result; MPICH 4 can hang there. Single-rank jobs do not
 * wait for each other, so more of them may follow. */
enum { GRACE_S = 2, SINGLE_RANK_GRACE_S = 30, MOST_FILE_BYTES = 256 << 20 };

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

static int line_run(const struct launch_line *line, const char *directory, bool with_links, double timeout_s,
                    struct probe *probe, struct error *err)
{
    struct strlist argv = { 0 };
    struct watch watch = { .directory = directory };
    const struct process process = { .argv = &argv,
                                     .environment = &line->toolchain.environment,
                                     .timeout_s = timeout_s,
                                     .should_end = is_past_grace,
                                     .context = &watch };
    struct process_result result;
    char *output;

    strlist_add_all(&argv, &line->words);
    strlist_take(&argv, program_self());
    strlist_add(&argv, PROBE_RANK_COMMAND);
    strlist_add(&argv, directory);
    strlist_add(&argv, line->toolchain.bench);
    strlist_add(&argv, with_links ? PROBE_WITH_LINKS : "no-links");
    int rc =
        process_collect(&process, &result, &output, NULL, err) || probe_read(directory, probe, err) ? -1 : 0;
    if (!rc && !probe->hosts.count)
        rc = failure_explain(line, directory, result, output, err);
    else if (!rc) { /* Open MPI's ranks have the launcher print their complaints */
        char *log = probe->hosts.items->log;

        probe->hosts.items->log = xformat("%s%s", log, output);
        free(log);
    }
    free(output);
    strlist_clear(&argv);
    return rc;
}

int probe_launch(struct launch_line *line, bool with_links, double timeout_s, struct probe *probe,
                 struct error *err)
{
    char name[] = ".mpituner-check-XXXXXX";

    if (!mkdtemp(name))
        return fail_errno(err, "run check in a directory that you can write to and that all nodes share");
    char *directory = checked(realpath(name, NULL));
    const bool failed = toolchain_provide_bench(&line->toolchain, directory, err) ||
                        line_run(line, directory, with_links, timeout_s, probe, err);

    directory_remove(directory);
    free(directory);
    return failed ? -1 : 0;
}
