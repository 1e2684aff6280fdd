/* How far a sweep has come at one node count. */
#ifndef TUNER_ANALYSIS_COMPLETION_H
#define TUNER_ANALYSIS_COMPLETION_H

#include "tuner/model/results.h"
#include "tuner/plan/plan.h"

struct completion {
    size_t searches; /* one for each library and shape */
    size_t finished;
    size_t starved;         /* searches that need a larger budget to launch anything more */
    double wanted_budget_s; /* the most that they ask for */
    size_t launches;
    double seconds;
    double left_s;             /* as the searches last estimated it; NAN if none has */
    double budget_s;           /* of the latest run that had a search to do, or else the plan's */
    struct strlist failures;   /* "UCX_TLS=sm: failed: ...", once for each candidate */
    struct strlist shortfalls; /* why searches ended without an answer */
};

/* Free with completion_clear(). */
struct completion completion_at(const struct results *results, const struct plan *plan, int nodes);
void completion_clear(struct completion *completion);

#endif
