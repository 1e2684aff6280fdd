/* A sweep's batch jobs: one for each node count. The scheduler knows them by a name that the directory gives
 * them, so no record of ours can go stale. */
#ifndef TUNER_BATCH_JOBS_H
#define TUNER_BATCH_JOBS_H

#include "tuner/batch/job_end.h"
#include "tuner/plan/plan.h"

/* A job that is yet to be submitted. */
struct job_request {
    const struct scheduler *scheduler;
    int nodes; /* 0 if it is no job of a sweep */
    int minutes;
    char *name;
    char *jobs_directory; /* which holds the scripts and the logs */
    char *script_path;
    struct strlist options;
    struct strlist command;
};

/* The latest job of one node count. All zeroes if there has been none. */
struct job_report {
    long id;
    char *state;     /* the scheduler's word; NULL once that has forgotten the job */
    char *detail;    /* why it waits, or how long it has run */
    bool is_active;  /* it may still measure */
    bool is_waiting; /* it is active, and has not started */
    bool has_failed; /* by its exit status */
    bool is_ending;  /* it measures no more, but its processes are not gone yet */
    char *log_path;
    enum job_end end;
    char *end_reason; /* the error that ended it, or NULL */
};

/* The plan's node counts, or else one node. It borrows from the plan. */
struct counts job_node_counts(const struct plan *plan);
/* The greatest budget, in whole minutes and at least one, whose job fits a time limit. */
double job_budget_within(double limit_s);

/* A job's id, with all the digits that a double would lose; null for 0. */
cJSON *job_id_to_json(long id);
/* The caller frees it. */
char *job_log_path(const char *directory, int nodes, long id);

/* `directory` is absolute. Fails if the scheduler could not carry it. Free with job_request_clear() in any
 * case. */
int job_request_make(const struct scheduler *scheduler, const struct plan *plan, const char *directory,
                     int nodes, struct job_request *request, struct error *err);
void job_request_clear(struct job_request *request);
/* Asks whether the scheduler would take it, if that can tell. `start` gets the time that it expects, or NULL;
 * the caller frees it.
 */
int job_test(const struct job_request *request, char **start, struct error *err);
/* The script must be in its place. */
int job_submit(const struct job_request *request, long *id, struct error *err);

/* Fails if the scheduler does not answer, and then still tells what the logs say. Free with
 * job_report_clear(). */
int job_report_make(const struct scheduler *scheduler, const char *directory, int nodes,
                    struct job_report *report, struct error *err);
/* Takes over `listed`, and keeps it if it is the later. An active job outranks a later one that has ended. */
void job_report_offer(struct job_report *report, struct job_report *listed);
void job_report_clear(struct job_report *report);

#endif
