/* A ticket as a batch job, under its script's own directives. */
#ifndef TUNER_TUNE_JOB_H
#define TUNER_TUNE_JOB_H

#include "tuner/batch/scheduler.h"
#include "tuner/tune/ticket.h"

/* Within the ticket's directory. The job writes the first last. */
#define STATUS_NAME "status"
#define LOG_NAME "log.txt"

bool job_has_directives(const struct scheduler *scheduler, const char *script);
/* For further work in the job that we are in, which must end before its limit. INFINITY if there is none. */
double job_seconds_left(void);
/* Once the script has ended, its job must not begin it again. One that requeues itself is left alone. */
int job_forbid_restart(const struct ticket *ticket, struct error *err);

/* Writes the job's script, and prints what it may cost. Free with job_request_clear() in any case. */
int job_prepare_for(const struct ticket *ticket, const struct scheduler *scheduler,
                    struct job_request *request, FILE *out, struct error *err);
/* Under the script's own time limit, if the longer one is refused. */
int job_send(struct job_request *request, long *id, FILE *out, struct error *err);
/* Returns the exit status of the user's script, or -1. */
int job_await(const struct ticket *ticket, const struct job_request *request, long id, struct error *err);

#endif
