#include "common/file.h"
#include "tuner/cli/command.h"
#include "tuner/os/environment.h"
#include "tuner/os/foreground.h"
#include "tuner/os/process.h"
#include "tuner/render/shell.h"
#include "tuner/tune/job.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_REPORT_BYTES = 256 << 20 };

struct tune_config {
    struct tune_options tune;
    bool wait, here, dry_run;
    enum output_format format;
};

static const struct option_spec options[] = {
    OPTION_OUTPUT(struct tune_config, tune.directory, "DIR",
                  "a new directory that all nodes share; by default tune-1, tune-2 and so on"),
    { .name = "budget",
      .value_name = "TIME",
      .parse = option_duration,
      .offset = offsetof(struct tune_config, tune.budget_s),
      .fallback = "5m",
      .help = "for trying settings, after the script's run" },
    OPTION_VALUE(struct tune_config, tune.profiler.sample_s, "sample", "TIME", option_duration,
                 "stop the program, and the script, after so long"),
    OPTION_VALUE(struct tune_config, tune.runs, "runs", "N", option_count,
                 "measure the gain: run the script and each variant N more times, 3 or more"),
    OPTION_VALUE(struct tune_config, tune.reset, "reset", "SHELL", option_text,
                 "run before each of those runs"),
    OPTION_VALUE(struct tune_config, tune.check, "check", "SHELL", option_text,
                 "run after each; it must fail if the results are wrong"),
    OPTION_FLAG(struct tune_config, wait, "wait", "on a login node, wait for the job and print its report"),
    OPTION_FLAG(struct tune_config, here, "here",
                "run the script on this machine even if it is a login node"),
    OPTION_DRY_RUN(struct tune_config, "print what would be run or submitted, and its cost"),
    OPTION_VALUE(struct tune_config, tune.profiler.program, "program", "FILE", option_text,
                 "the program or library that links MPI, if it is not found"),
    OPTION_VALUE(struct tune_config, tune.profiler.mpicc, "mpicc", "PROGRAM", option_text,
                 "the compiler of your program's MPI library, if none is found"),
    OPTION_FORMAT(struct tune_config),
    { 0 },
};

static int options_check(const struct tune_options *tune, struct error *err)
{
    if (tune->runs && tune->runs < LEAST_TESTED_VALUES)
        return fail_input(err, "--runs: fewer than %d runs cannot tell a gain from noise",
                          LEAST_TESTED_VALUES);
    if (!tune->runs && (tune->reset || tune->check))
        return fail_input(err, "--%s is for the further runs that --runs N asks for",
                          tune->reset ? "reset" : "check");
    if (tune->runs && tune->profiler.sample_s > 0)
        return fail_input(err, "--runs times whole runs, and --sample cuts them short; use a shorter input");
    return 0;
}

static int report_print(const struct tune_config *config, const struct ticket *ticket, FILE *out,
                        struct error *err)
{
    char *path = ticket_file(ticket, config->format == OUTPUT_JSON ? JSON_REPORT_NAME : TEXT_REPORT_NAME),
         *report = file_read(path, MOST_REPORT_BYTES, NULL, err);
    const int rc = report ? 0 : -1;

    if (report)
        fprintf(out, "%s%s", config->format == OUTPUT_JSON ? "" : "\n", report);
    free(report);
    free(path);
    return rc;
}

static int submit(const struct tune_config *config, const struct ticket *ticket,
                  const struct scheduler *scheduler, struct error *err)
{
    struct job_request request = { 0 };
    FILE *out = config->wait || config->format == OUTPUT_JSON ? stderr : stdout;
    char *directory = shell_quote(ticket->directory);
    long id = 0;
    int status = job_prepare_for(ticket, scheduler, &request, out, err);

    fflush(out);
    if (!status && !config->dry_run && !(status = job_send(&request, &id, out, err)))
        fprintf(out, "Submitted job %ld.\n", id);
    if (!status && id && !config->wait)
        fprintf(out, "Next, once it has ended: cat %s/" TEXT_REPORT_NAME "\n", directory);
    else if (!status && id && (status = job_await(ticket, &request, id, err)) >= 0 &&
             report_print(config, ticket, stdout, err))
        status = -1;
    if (!id)
        ticket_withdraw(ticket);
    job_request_clear(&request);
    free(directory);
    return status;
}

/* Whatever goes wrong with us once the script has run, its exit status stands. */
static int tune(struct ticket *ticket, struct error *err)
{
    if (ticket_run(ticket, err))
        return -1;
    /* A job that meets its time limit later on still has this much. */
    int rc = ticket_store(ticket, err);
    if (ticket_is_submitted(ticket) && ticket_may_go_on(ticket) && job_forbid_restart(ticket, err))
        strlist_addf(&ticket->notes, "the job stayed open to requeueing, which runs the script again: %s",
                     err->text);
    if (!rc && ticket_may_go_on(ticket))
        ticket_race(ticket);
    if (!rc && ticket->options->runs && ticket_may_go_on(ticket) && !(rc = ticket_store(ticket, err)))
        ticket_rerun(ticket);
    if (!ticket->options->runs && ticket_may_go_on(ticket))
        ticket_note_ideas(ticket);
    if (rc || ticket_store(ticket, err))
        fprintf(stderr, "mpituner: %s\n", err->text);
    return ticket->status;
}

/* Standard output is the script's, unless a reader of JSON is waiting there. */
static int tune_here(const struct tune_config *config, struct ticket *ticket, struct error *err)
{
    const int kept = config->format == OUTPUT_JSON ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;

    if (kept >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    ticket->progress = progress_create(stderr);
    const int status = tune(ticket, err);
    if (kept >= 0) {
        dup2(kept, STDOUT_FILENO);
        close(kept);
    }
    if (status < 0)
        ticket_withdraw(ticket);
    else
        report_print(config, ticket, kept >= 0 ? stdout : stderr, err);
    return status;
}

static int script_run_plainly(const struct ticket *ticket, struct error *err)
{
    struct strlist environment = { 0 };

    environment_inherit(&environment);
    const int status = foreground_run(&ticket->command, &environment, err);
    strlist_clear(&environment);
    return status;
}

/* The job's output is the script's alone. It has waited in the queue, so the script runs in any case. */
static int tune_as_job(struct ticket *ticket, struct error *err)
{
    if (job_is_further_task())
        return script_run_plainly(ticket, err);
    char *log_path = ticket_file(ticket, LOG_NAME), *status_path = ticket_file(ticket, STATUS_NAME);
    FILE *log = fopen(log_path, "ae");

    if (log) {
        path_set_readers(log_path, READERS_OWNER);
        setlinebuf(log);
        ticket->progress = progress_create(log);
    }
    if (tune(ticket, err) < 0) {
        ticket->obstacle = xstrdup(err->text);
        ticket->status = script_run_plainly(ticket, err);
        ticket_store(ticket, err);
    }
    char *status = xformat("%d\n", ticket->status);
    file_replace(status_path, status, err);
    if (log)
        fclose(log);
    free(status);
    free(status_path);
    free(log_path);
    return ticket->status;
}

static int tune_run(const void *given, const struct strlist *operands, struct error *err)
{
    const struct tune_config *config = given;
    struct ticket ticket = { 0 };
    int status = -1;

    process_catch_signals();
    if (!options_check(&config->tune, err) && !ticket_open(&config->tune, operands, &ticket, err)) {
        const struct scheduler *scheduler =
            config->here || ticket.is_from_line ? NULL : scheduler_of_login_node();

        if (scheduler)
            status = submit(config, &ticket, scheduler, err);
        else if (config->dry_run) {
            printf("It would run here once, and then be tuned for at most %s.\n",
                   duration_format(config->tune.budget_s).text);
            ticket_withdraw(&ticket);
            status = EXIT_DONE;
        } else
            status =
                ticket_is_submitted(&ticket) ? tune_as_job(&ticket, err) : tune_here(config, &ticket, err);
    }
    ticket_clear(&ticket);
    return status;
}

static int launch_handle(char *const *arguments, struct error *err)
{
    return recording_handle(arguments, inspection_make, err);
}

const struct command tune_command = {
    { .name = "mpituner tune",
      .usage = "SCRIPT [OPTIONS] [-- ITS ARGUMENTS], or [OPTIONS] -- LAUNCH LINE",
      .summary = "Run a job script once, say why it is slow, and write a faster one.",
      .example = "mpituner tune job.sh --wait",
      .options = options },
    sizeof(struct tune_config),
    1,
    SIZE_MAX,
    .run = tune_run,
    .remote = { TUNE_HANDLER, HANDLER_ARGUMENTS, launch_handle },
};
