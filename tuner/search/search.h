/* The search for one library and shape. Every step is decided from the stored results alone, so a search that
 * was cut short goes on from where it was. */
#ifndef TUNER_SEARCH_SEARCH_H
#define TUNER_SEARCH_SEARCH_H

#include "common/random.h"
#include "tuner/model/runner.h"
#include "tuner/plan/plan.h"
#include "tuner/search/progress.h"
#include "tuner/search/space.h"
#include "tuner/store/journal.h"

/* A confirmation that has begun may overrun the budget by this much. */
#define BUDGET_TOLERANCE 1.1
#define UNREACHED_DETAIL "the budget did not reach it"

/* The pointers are borrowed. */
struct search {
    const struct plan *plan;
    const struct space *space;
    struct runner *runner;
    struct results *results;
    struct target *target; /* with its survey */
    struct journal *journal;
    struct progress *progress;
    struct candidate hint; /* what won at the next smaller shape; search_run() keeps it */
    struct random random;
    double budget_s;   /* for this target, over all its allocations */
    double reserved_s; /* taken from its share, for its rounds beside other libraries */
    int rivals;        /* the other targets of its node count, which share the sweep's budget */
    double later_s;    /* what the targets after this one are expected to take */
    double overdue_s;  /* of a group that the end of the budget stopped, so that nothing was stored */
};

/* Races, tunes algorithms and confirms, until it has an answer or the budget is spent.
 * Fails if the default does not work, on an interrupt, or if results cannot be stored. */
int search_run(struct search *search, struct error *err);
/* Stores the ending, with the verdict that the launches give. */
int search_store_verdict(struct search *search, enum ending ending, const char *note, struct error *err);
/* Makes the first launch of the default, unless there is one, so that the time can be estimated. */
int search_calibrate(struct search *search, struct error *err);
/* For an estimate that no later launch will correct: that, another, and a first round of the algorithms. */
int search_rehearse(struct search *search, struct error *err);

#endif
