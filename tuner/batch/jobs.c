#include "tuner/batch/jobs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/hash.h"
#include "tuner/batch/scheduler.h"
#include "tuner/model/paths.h"
#include "tuner/os/process.h"

/* A search may overrun its budget by a tenth. Building and surveying come before it, and a scheduler may warn
 * of the limit a minute early. */
#define BUDGET_MARGIN 1.1
enum { EXTRA_MINUTES = 5 };

double job_budget_within(double limit_s)
{
    return 60 * fmax(1, floor((limit_s / 60 - EXTRA_MINUTES) / BUDGET_MARGIN + 1e-9));
}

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

cJSON *job_id_to_json(long id)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%ld", id);
    return id ? cJSON_CreateRaw(digits) : cJSON_CreateNull();
}

char *job_log_path(const char *directory, int nodes, long id)
{
    char *jobs = sweep_jobs_directory(directory), *path = xformat("%s/%d-nodes-%ld.log", jobs, nodes, id);

    free(jobs);
    return path;
}

int job_request_make(const struct scheduler *scheduler, const struct plan *plan, const char *directory,
                     int nodes, struct job_request *request, struct error *err)
{
    const struct plan_job *keys = plan_job_keys(plan, scheduler->name);
    const double minutes =
        keys->time_s > 0 ? keys->time_s / 60 : plan->budget_s * BUDGET_MARGIN / 60 + EXTRA_MINUTES;
    const struct shape shape = widest_shape(plan, nodes);
    struct strlist *command = &request->command;

    request->scheduler = scheduler;
    request->nodes = nodes;
    request->minutes = (int)ceil(minutes - 1e-9);
    request->name = job_name(directory, nodes);
    request->jobs_directory = sweep_jobs_directory(directory);
    request->script_path =
        xformat("%s/%d-nodes.%s", request->jobs_directory, nodes, scheduler->script_suffix);
    strlist_take(command, program_self());
    strlist_add(command, "sweep");
    strlist_take(command, sweep_plan_path(directory));
    strlist_add(command, "-o");
    strlist_add(command, directory);
    strlist_addf(command, "--nodes=%d", nodes);
    if (scheduler->needs_rank_count && !shape.ranks_per_node) {
        fail_input(err, "%s must be told how much of each node to give, so name \"ranks_per_node\"",
                   scheduler->title);
        return plan_blame(plan, err);
    }
    /* Some read a directive on any line of a script. */
    if (scheduler->id_word && strpbrk(directory, "\r\n"))
        return fail_input(err, "%s cannot carry a line break in a path; give -o a directory without one",
                          scheduler->submitter);
    if (scheduler->request(request, err))
        return -1;
    scheduler->options(&shape, keys, &request->options);
    return 0;
}

void job_request_clear(struct job_request *request)
{
    free(request->name);
    free(request->jobs_directory);
    free(request->script_path);
    strlist_clear(&request->options);
    strlist_clear(&request->command);
}

static int refusal_explain(const struct job_request *request, struct error *err)
{
    return request->nodes ? fail_within(err, "%s refuses the job for %d node%s", request->scheduler->title,
                                        request->nodes, plural((size_t)request->nodes))
                          : -1;
}

int job_test(const struct job_request *request, char **start, struct error *err)
{
    *start = NULL;
    return request->scheduler->test && request->scheduler->test(request, start, err)
               ? refusal_explain(request, err)
               : 0;
}

int job_submit(const struct job_request *request, long *id, struct error *err)
{
    *id = 0;
    if (request->scheduler->submit(request, id, err))
        return refusal_explain(request, err);
    return *id ? 0
               : fail(err, "%s did not tell the job's id; `mpituner status` shows whether it was submitted",
                      request->scheduler->submitter);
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

void job_report_offer(struct job_report *report, struct job_report *listed)
{
    if (listed->id &&
        (listed->is_active != report->is_active ? listed->is_active : listed->id >= report->id)) {
        job_report_clear(report);
        *report = *listed;
    } else
        job_report_clear(listed);
}

int job_report_make(const struct scheduler *scheduler, const char *directory, int nodes,
                    struct job_report *report, struct error *err)
{
    char *jobs = sweep_jobs_directory(directory), *name = job_name(directory, nodes);

    *report = (struct job_report){ .id = latest_logged_id(jobs, nodes) };
    const int rc = scheduler->query(name, report, err);
    if (report->id)
        report->log_path = job_log_path(directory, nodes, report->id);
    if (report->id && !report->is_active)
        report->end = job_end_read(report->log_path,
                                   report->has_failed || (!rc && !report->state && scheduler->id_word),
                                   &report->end_reason);
    free(name);
    free(jobs);
    return rc ? fail_within(err, "%s does not answer", scheduler->title) : 0;
}

void job_report_clear(struct job_report *report)
{
    free(report->state);
    free(report->detail);
    free(report->log_path);
    free(report->end_reason);
    *report = (struct job_report){ 0 };
}
