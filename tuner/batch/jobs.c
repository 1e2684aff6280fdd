#include "tuner/batch/jobs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/hash.h"
#include "tuner/batch/job_options.h"
#include "tuner/batch/slurm.h"
#include "tuner/model/paths.h"
#include "tuner/os/process.h"

/* A search may overrun its budget by a tenth. Building and surveying come before it, and Slurm may send the
 * warning signal a minute early. */
#define BUDGET_MARGIN 1.1
enum { EXTRA_MINUTES = 5, WARNING_S = 20 };

struct counts job_node_counts(const struct plan *plan)
{
    static int one_node = 1;

    return plan->nodes.count ? plan->nodes : (struct counts){ &one_node, 1 };
}

static char *job_name(const char *directory, int nodes)
{
    return xformat("mpituner-%08" PRIx64 "-%d", hash_text(directory) >> 32, nodes);
}

/* The shape that needs the most of a node. With no rank count in the plan, the job takes what a node has. */
static struct shape widest_shape(const struct plan *plan, int nodes)
{
    const struct shapes shapes = plan_shapes(plan, nodes, 1);
    struct shape widest = shapes.items[shapes.count - 1];

    widest.ranks_per_node = plan->ranks_per_node.count || plan->cores_per_node ? widest.ranks_per_node : 0;
    free(shapes.items);
    return widest;
}

char *job_log_path(const char *directory, int nodes, long id)
{
    char *jobs = sweep_jobs_directory(directory), *path = xformat("%s/%d-nodes-%ld.log", jobs, nodes, id);

    free(jobs);
    return path;
}

static char *output_option(const char *jobs, int nodes)
{
    struct text text;
    FILE *out = text_open(&text);

    fputs("--output=", out);
    for (const char *c = jobs; *c; c++)
        fprintf(out, "%s%c", *c == '%' ? "%" : "", *c);
    fprintf(out, "/%d-nodes-%%j.log", nodes);
    return text_close(&text);
}

int job_request_make(const struct plan *plan, const char *directory, int nodes, struct job_request *request,
                     struct error *err)
{
    const double minutes = plan->slurm.time_s > 0 ? plan->slurm.time_s / 60
                                                  : plan->budget_s * BUDGET_MARGIN / 60 + EXTRA_MINUTES;
    const struct shape shape = widest_shape(plan, nodes);
    char *jobs = sweep_jobs_directory(directory), *name = job_name(directory, nodes);
    struct strlist *options = &request->options, *command = &request->command;

    request->nodes = nodes;
    request->minutes = (int)ceil(minutes - 1e-9);
    request->script_path = xformat("%s/%d-nodes.sbatch", jobs, nodes);
    strlist_addf(options, "--job-name=%s", name);
    job_options_of_shape(&shape, options);
    strlist_addf(options, "--time=%d:%02d:00", request->minutes / 60, request->minutes % 60);
    strlist_addf(options, "--signal=B:USR1@%d", WARNING_S);
    strlist_take(options, output_option(jobs, nodes));
    strlist_split(options, "--open-mode=append --export=ALL", " ");
    job_options_of_plan(&plan->slurm, options);
    strlist_take(command, program_self());
    strlist_add(command, "sweep");
    strlist_take(command, sweep_plan_path(directory));
    strlist_add(command, "-o");
    strlist_add(command, directory);
    strlist_addf(command, "--nodes=%d", nodes);
    free(name);
    free(jobs);
    if (strpbrk(directory, "\r\n\\"))
        return fail_input(err,
                          "sbatch cannot carry a %s in the path of a log; give -o a directory without one",
                          strchr(directory, '\\') ? "backslash" : "line break");
    return 0;
}

void job_request_clear(struct job_request *request)
{
    free(request->script_path);
    strlist_clear(&request->options);
    strlist_clear(&request->command);
}

/* The options are in the script too, but there any SBATCH_* variable would outrank them. */
static int sbatch_run(const struct job_request *request, const char *mode, const char *script,
                      struct strlist *lines, struct error *err)
{
    struct strlist argv = { 0 };

    strlist_add(&argv, "sbatch");
    strlist_add(&argv, mode);
    strlist_add_all(&argv, &request->options);
    strlist_add(&argv, script);
    const int rc = slurm_run(&argv, lines, err);
    strlist_clear(&argv);
    return rc && request->nodes ? fail_within(err, "Slurm refuses the job for %d node%s", request->nodes,
                                              plural((size_t)request->nodes))
                                : rc;
}

int job_test(const struct job_request *request, char **start, struct error *err)
{
    static const char phrase[] = " to start at ";
    struct strlist lines = { 0 };
    const int rc = sbatch_run(request, "--test-only", "--wrap=true", &lines, err);

    *start = NULL;
    for (size_t i = 0; i < lines.count && !*start; i++) {
        const char *found = strstr(lines.items[i], phrase);

        if (found)
            *start = xstrndup(found + strlen(phrase), strcspn(found + strlen(phrase), " "));
    }
    strlist_clear(&lines);
    return rc;
}

int job_submit(const struct job_request *request, long *id, struct error *err)
{
    struct strlist lines = { 0 };
    int rc = sbatch_run(request, "--parsable", request->script_path, &lines, err);

    *id = 0;
    for (size_t i = 0; i < lines.count; i++) /* a site's filter may add remarks */
        if (strspn(lines.items[i], "0123456789") == strcspn(lines.items[i], ";"))
            *id = strtol(lines.items[i], NULL, 10);
    if (!rc && !*id)
        rc = fail(err, "sbatch did not tell the job's id; `mpituner status` shows whether it was submitted");
    strlist_clear(&lines);
    return rc;
}

static long latest_logged_id(const char *jobs, int nodes)
{
    char *pattern = xformat("%d-nodes-*", nodes);
    struct strlist logs = { 0 };
    long latest = 0;

    directory_glob(jobs, pattern, &logs);
    for (size_t i = 0; i < logs.count; i++) {
        const long id = strtol(strrchr(logs.items[i], '-') + 1, NULL, 10);

        latest = id > latest ? id : latest;
    }
    strlist_clear(&logs);
    free(pattern);
    return latest;
}

/* "ID|STATE|REASON|START|ELAPSED|LIMIT". An active job outranks a later one that has ended. */
static void listing_read(const char *line, struct job_report *report)
{
    static const char *const ended[] = { "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                         "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",  "TIMEOUT",
                                         NULL };
    enum { ID, STATE, REASON, START, ELAPSED, LIMIT, FIELDS };
    struct strlist fields = { 0 };

    strlist_split(&fields, line, "|");
    char *const *field = fields.items;
    const long id = fields.count == FIELDS ? strtol(field[ID], NULL, 10) : 0;
    const bool is_active = id && !is_one_of(field[STATE], ended);
    if (id && (is_active != report->is_active ? is_active : id >= report->id)) {
        free(report->state);
        free(report->detail);
        report->id = id;
        report->state = xstrdup(field[STATE]);
        report->is_active = is_active;
        report->is_ending = same_text(field[STATE], "COMPLETING");
        if (!same_text(field[STATE], "PENDING"))
            report->detail = xformat("%s of %s", field[ELAPSED], field[LIMIT]);
        else if (same_text(field[START], "N/A"))
            report->detail = xformat("reason: %s", field[REASON]);
        else
            report->detail = xformat("reason: %s; expected to start at %s", field[REASON], field[START]);
    }
    strlist_clear(&fields);
}

int job_report_make(const char *directory, int nodes, struct job_report *report, struct error *err)
{
    char *jobs = sweep_jobs_directory(directory), *name = job_name(directory, nodes);
    struct strlist lines = { 0 };
    const int rc = SLURM_ASK(&lines, err, "squeue", "--noheader", "--all", "--states=all",
                             "--format=%A|%T|%r|%S|%M|%l", "--name", name);

    *report = (struct job_report){ .id = latest_logged_id(jobs, nodes) };
    for (size_t i = 0; i < lines.count; i++)
        listing_read(lines.items[i], report);
    if (report->id)
        report->log_path = job_log_path(directory, nodes, report->id);
    if (report->id && !report->is_active)
        report->end = job_end_read(report->log_path, same_text(report->state, "FAILED"), &report->end_reason);
    strlist_clear(&lines);
    free(name);
    free(jobs);
    return rc ? fail_within(err, "Slurm does not answer") : 0;
}

void job_report_clear(struct job_report *report)
{
    free(report->state);
    free(report->detail);
    free(report->log_path);
    free(report->end_reason);
    *report = (struct job_report){ 0 };
}
