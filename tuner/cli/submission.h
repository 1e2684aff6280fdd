/* Submitting what a sweep still lacks. */
#ifndef TUNER_CLI_SUBMISSION_H
#define TUNER_CLI_SUBMISSION_H

#include "tuner/store/sweep_lock.h"
#include "tuner/sweep/campaign.h"

struct submitted_job {
    struct job_request request;
    char *start; /* as the scheduler expects it, or NULL */
    long id;     /* once submitted */
};

struct submission {
    const struct plan *plan; /* borrowed */
    char *directory;         /* absolute */
    bool made_directory;
    struct sweep_lock lock;
    struct campaign before;
    ARRAY_OF(struct submitted_job) jobs;
    double node_hours; /* if each job runs to its limit */
};

/* Works out the jobs, and has the scheduler check them all. Only with `for_real` does it create and lock the
 * directory. Free with submission_clear(), also after a failure. */
int submission_prepare(const struct plan *plan, const char *directory, bool for_real,
                       struct submission *submission, struct error *err);
/* Stores the plan and the scripts, and submits them. */
int submission_send(struct submission *submission, struct error *err);
void submission_clear(struct submission *submission);

/* The caller frees it. */
char *submission_script(const struct job_request *request);

#endif
