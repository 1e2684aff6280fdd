/* A sweep that runs as batch jobs: what each node count has done, and what it waits for. */
#ifndef TUNER_SWEEP_CAMPAIGN_H
#define TUNER_SWEEP_CAMPAIGN_H

#include "tuner/analysis/completion.h"
#include "tuner/batch/scheduler.h"

struct campaign_part {
    int nodes;
    struct completion completion;
    struct job_report job;
    bool is_locked; /* by a running sweep, which need not be a job; left for `status` to find out */
};

struct campaign {
    struct results *results;
    ARRAY_OF(struct campaign_part) parts;
    const struct scheduler *scheduler; /* NULL if none was found */
    char *scheduler_failure;           /* why the jobs' states are unknown, or NULL */
    bool has_several_schedulers;       /* which is that failure */
};

/* `directory` is absolute, and need not exist. Free with campaign_clear(), also after a failure. */
int campaign_survey(const char *directory, const struct plan *plan, struct campaign *campaign,
                    struct error *err);
void campaign_clear(struct campaign *campaign);

bool campaign_part_is_finished(const struct campaign_part *part);
bool campaign_is_finished(const struct campaign *campaign);
/* Whether a job is queued or running. */
bool campaign_is_active(const struct campaign *campaign);

#endif
