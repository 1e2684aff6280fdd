#include "tuner/tune/job.h"

#include "common/file.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For the probes and the builds; and the variants that --runs usually has, with the script itself. */
enum { OVERHEAD_S = 120, USUAL_VARIANTS = 4, LONGEST_PAUSE_MS = 30000, MOST_SILENT_POLLS = 10 };

bool job_has_directives(const struct scheduler *scheduler, const char *script)
{
    struct strlist words = { 0 };

    directives_read(scheduler, script, &words);
    const bool has = words.count;
    strlist_clear(&words);
    return has;
}

double job_seconds_left(void)
{
    const struct scheduler *scheduler = scheduler_of_job();

    return (scheduler && scheduler->seconds_unwarned ? scheduler->seconds_unwarned(scheduler->job_id())
                                                     : scheduler_seconds_left()) -
           TIME_TO_STOP_S;
}

int job_forbid_restart(const struct ticket *ticket, struct error *err)
{
    const struct scheduler *scheduler = scheduler_of_job();

    return scheduler && scheduler->restart_forbid && !strstr(ticket->text, "scontrol requeue")
               ? scheduler->restart_forbid(scheduler->job_id(), err)
               : 0;
}

static void limit_extend(const struct ticket *ticket, const struct strlist *directives,
                         const struct job_wishes *wishes, struct job_request *request, FILE *out)
{
    const struct tune_options *options = ticket->options;
    const double own = wishes->minutes;
    const double run =
        options->profiler.sample_s > 0 ? fmin(own, ceil(options->profiler.sample_s / 60)) : own;
    const double minutes =
        run * (1 + USUAL_VARIANTS * options->runs) + ceil((options->budget_s + OVERHEAD_S) / 60);
    const long count = wishes->nodes;

    request->scheduler->limit_extend(directives, own, minutes, &request->options);
    fprintf(out, "The time limit goes from %s to %s", duration_format(60 * own).text,
            duration_format(60 * minutes).text);
    if (count > 0)
        fprintf(out, ": at most %.2f node-hours on %ld node%s", (double)count * minutes / 60, count,
                plural((size_t)count));
    fputs(wishes->is_array ? ", for each task. Only the first is tuned.\n" : ".\n", out);
}

static void value_add(struct strlist *command, const char *option, const char *value)
{
    if (value)
        strlist_addf(command, "--%s=%s", option, value);
}

static void command_make(const struct ticket *ticket, struct strlist *command)
{
    const struct tune_options *options = ticket->options;

    strlist_take(command, program_self());
    strlist_split(command, "tune --here", " ");
    value_add(command, "output", ticket->path);
    strlist_addf(command, "--budget=%.10gs", options->budget_s);
    if (options->profiler.sample_s > 0)
        strlist_addf(command, "--sample=%.10gs", options->profiler.sample_s);
    if (options->runs)
        strlist_addf(command, "--runs=%d", options->runs);
    value_add(command, "reset", options->reset);
    value_add(command, "check", options->check);
    value_add(command, "program", options->profiler.program);
    value_add(command, "mpicc", options->profiler.mpicc);
    strlist_add(command, "--");
    strlist_addf(command, "%s/" ORIGINAL_FOLDER "/%s", ticket->path, ticket->name);
    strlist_add_all(command, &(struct strlist){ ticket->words.items + 1, ticket->words.count - 1 });
}

int job_prepare_for(const struct ticket *ticket, const struct scheduler *scheduler,
                    struct job_request *request, FILE *out, struct error *err)
{
    const char *header = starts_with(ticket->text, "#!") ? strchrnul(ticket->text, '\n') : ticket->text;
    struct strlist directives = { 0 };
    struct text script;

    if (strstr(ticket->text, "scontrol") && strstr(ticket->text, "Command"))
        return fail_input(
            err,
            "%s asks scontrol for its own path, and would work beside our copy of it; let it use "
            "$SLURM_SUBMIT_DIR",
            ticket->name);
    directives_read(scheduler, ticket->text, &directives);
    const struct job_wishes wishes = scheduler->wishes_read(&directives);
    if (wishes.is_array && !scheduler->task_variable) {
        strlist_clear(&directives);
        return fail_input(
            err, "%s does not tell a task of an array whether it is the first; tune a script for one task",
            scheduler->title);
    }
    /* It bears the script's name, which the job and its output may take. */
    *request =
        (struct job_request){ .scheduler = scheduler,
                              .name = xstrdup(wishes.name ? wishes.name : ticket->name),
                              .jobs_directory = ticket_file(ticket, JOB_FOLDER),
                              .script_path = xformat("%s/" JOB_FOLDER "/%s", ticket->path, ticket->name) };
    command_make(ticket, &request->command);
    fprintf(out, "The job runs %s once, under its own directives, and then tunes for at most %s.\n",
            ticket->name, duration_format(ticket->options->budget_s).text);
    if (ticket->options->runs)
        fprintf(out, "It then runs it and each variant %d more times.\n", ticket->options->runs);
    if (scheduler->limit_extend && wishes.minutes > 0)
        limit_extend(ticket, &directives, &wishes, request, out);
    else
        fputs("All that must fit the script's time limit.\n", out);
    /* bash, since other shells drop exported functions such as `module`. */
    fprintf(text_open(&script), "#!/bin/bash\n%.*s\nexec", (int)header_length(header), header);
    shell_write_words(&request->command, script.out);
    fputc('\n', script.out);
    text_close(&script);
    const int rc = directory_create_for(READERS_OWNER, request->jobs_directory, err)
                       ? -1
                       : script_store(request->script_path, script.data, err);
    free(script.data);
    strlist_clear(&directives);
    return rc;
}

int job_send(struct job_request *request, long *id, FILE *out, struct error *err)
{
    if (!job_submit(request, id, err))
        return 0;
    /* After any other failure the job may be queued, and must not be so twice. */
    if (!request->options.count || !strstr(err->text, "time limit"))
        return -1;
    strlist_clear(&request->options);
    if (job_submit(request, id, err))
        return -1;
    fputs("The longer limit was refused, so the script's own stays.\n", out);
    return 0;
}

int job_await(const struct ticket *ticket, const struct job_request *request, long id, struct error *err)
{
    char *path = ticket_file(ticket, STATUS_NAME), *status = NULL;
    bool was_listed = false;

    /* A shared file system may show the file late, so the job's end is waited out for some polls. A job that
     * was never listed may go by another name, and to call it ended would have it submitted again. */
    for (int silent = 0, pause_ms = 500; !process_interrupted() && silent < MOST_SILENT_POLLS;) {
        struct job_report report = { 0 };

        if ((status = file_read(path, BUFSIZ, NULL, err)))
            break;
        if (!request->scheduler->query(request->name, &report, err)) {
            was_listed |= report.id >= id;
            silent = was_listed && !report.is_active && !report.is_ending ? silent + 1 : 0;
        }
        job_report_clear(&report);
        poll(NULL, 0, pause_ms);
        pause_ms = (int)fmin(LONGEST_PAUSE_MS, pause_ms * 1.1);
    }
    const int rc = status ? (int)strtol(status, NULL, 10)
                   : process_interrupted()
                       ? fail(err, "job %ld goes on, and writes %s/" TEXT_REPORT_NAME, id, ticket->directory)
                       : fail(err, "job %ld is no longer listed, and did not finish; see its output, and %s",
                              id, ticket->directory);
    free(status);
    free(path);
    return rc;
}
