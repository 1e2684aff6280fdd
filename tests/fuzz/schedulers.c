/* What batch systems answer. Form feeds part the text: first the job's host file, and then one part for each
 * answer, whose first line is the start of its command. An answer that begins with ! is a failure. */
#include "tests/fuzz/targets.h"

#include "tuner/batch/scheduler.h"
#include "tuner/batch/visit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *answers = "";
static const struct scheduler *scheduler;

/* The linker's --wrap puts these two in place of the real ones, so that no command runs. */
int __wrap_process_run(const struct process *process, struct process_result *result, struct error *err);
int __wrap_process_collect(const struct process *process, struct process_result *result, char **output,
                           size_t *length, struct error *err);

int __wrap_process_run(const struct process *process, struct process_result *result, struct error *err)
{
    (void)process;
    (void)err;
    *result = (struct process_result){ PROCESS_EXITED, .code = 1 };
    return 0;
}

int __wrap_process_collect(const struct process *process, struct process_result *result, char **output,
                           size_t *length, struct error *err)
{
    char *command = strlist_join(process->argv, " ");
    const char *answer = "!";

    (void)err;
    for (const char *part = answers; (part = strchr(part, '\f'));) {
        const char *line_end = strchr(++part, '\n');

        if (line_end && !strncmp(command, part, (size_t)(line_end - part))) {
            answer = line_end + 1;
            break;
        }
    }
    *result = (struct process_result){ PROCESS_EXITED, .code = *answer == '!' };
    answer += result->code;
    *output = xstrndup(answer, strcspn(answer, "\f"));
    if (length)
        *length = strlen(*output);
    free(command);
    return 0;
}

static bool login_node_ask(const char *text)
{
    struct cluster cluster = { .keys = checked(cJSON_CreateObject()) };
    struct job_request request = {
        .scheduler = scheduler, .name = "job", .jobs_directory = ".", .script_path = "job.sh"
    };
    struct job_report report = { 0 };
    struct error err;
    char *start = NULL;
    long id = 0;
    bool found = !scheduler->cluster_describe(&cluster, &err) && cluster.nodes > 0;

    job_test(&request, &start, &err);
    found &= !job_submit(&request, &id, &err);
    found &= !scheduler->query(request.name, &report, &err) && report.id;
    require(!report.id || (report.state && report.detail), "a listed job has a state and a detail", text);
    job_report_clear(&report);
    cJSON_Delete(cluster.keys);
    free(start);
    return found;
}

static bool job_ask(const char *text)
{
    struct allocation allocation = { .scheduler = scheduler, .job = "12", .scratch = xstrdup("scratch") };
    struct strlist environment = { 0 }, argv = { 0 }, plugins = { 0 };
    struct error err;
    const bool found = !scheduler->discover(&allocation, &err);

    require(!found || allocation.hosts.count, "a job has a host", text);
    if (found) {
        const struct shape shape = { allocation.hosts.count > 1 ? 2 : 1, 2, 1, 0, BUFFERS_HOST };

        mkdir(allocation.scratch, 0700);
        allocation_check_shape(&allocation, &shape, &err);
        allocation_narrow(&allocation, &shape, &environment);
        if (scheduler->reach_one)
            scheduler->reach_one(&allocation, allocation.hosts.count - 1, &environment, &argv);
    }
    require(!scheduler->seconds_left || !isnan(scheduler->seconds_left(allocation.job)),
            "the time left is a number", text);
    if (scheduler->plugins)
        scheduler->plugins(NULL, &plugins, &err);
    strlist_clear(&plugins);
    strlist_clear(&argv);
    strlist_clear(&environment);
    allocation_clear(&allocation);
    return found;
}

static bool both_ask(const char *text)
{
    const bool found = login_node_ask(text);

    return job_ask(text) && found;
}

/* Asks for a user's running job, and for the steps that a launch has left. */
static bool slurm_ask_more(const char *text)
{
    struct strlist hosts = { 0 };
    struct process_result result;
    struct error err;

    job_visit("12", (const char *const[]){ NULL }, -1, &hosts, &result, &err);
    job_visit("12+1.0", (const char *const[]){ NULL }, -1, &hosts, &result, &err);
    strlist_clear(&hosts);
    scheduler->settle(&(struct allocation){ .scheduler = scheduler, .job = "12" }, &err);
    return both_ask(text);
}

static bool answers_read(const struct scheduler *asked, text_reader *ask, const char *text)
{
    char *hosts = xformat("LSB_MCPU_HOSTS=%.*s", (int)strcspn(text, "\f"), text);

    scheduler = asked;
    answers = text;
    parts_write(text, (const char *const[]){ "hosts", NULL });
    const bool found = read_under(
        (char *[]){ hosts, "PBS_NODEFILE=hosts", "PE_HOSTFILE=hosts", "PBS_JOBID=12.a", "QUEUE=all.q", NULL },
        ask, text);
    answers = "";
    free(hosts);
    return found;
}

bool slurm_answers_read(const char *text)
{
    return answers_read(&slurm_scheduler, slurm_ask_more, text);
}

bool pbs_answers_read(const char *text)
{
    return answers_read(&pbs_scheduler, both_ask, text);
}

bool lsf_answers_read(const char *text)
{
    return answers_read(&lsf_scheduler, both_ask, text);
}

bool sge_answers_read(const char *text)
{
    return answers_read(&sge_scheduler, both_ask, text);
}

bool flux_answers_read(const char *text)
{
    return answers_read(&flux_scheduler, both_ask, text);
}

/* A job's log, and after a form feed the record of its end. */
bool job_log_read(const char *text)
{
    char *reason = NULL;

    remove("job.log.end");
    parts_write(text, (const char *const[]){ "job.log", "job.log.end", NULL });
    job_end_read("job.log", true, &reason);
    const bool found = reason != NULL;
    free(reason);
    return found;
}
