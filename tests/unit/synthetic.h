/* Sweeps over made-up timings, with the noise of a shared two-core virtual machine. */
#ifndef TESTS_UNIT_SYNTHETIC_H
#define TESTS_UNIT_SYNTHETIC_H

#include "tuner/analysis/advice.h"
#include "tuner/search/search.h"

#define QUICKSTART_BUDGET_S 50.0
#define AMPLE_BUDGET_S 600.0

enum { MOST_PLANTS = 8 };

/* What one setting or algorithm really does. Those without a plant do nothing. A bare name stands for any
 * value of a threshold, which acts on the sizes below it. */
struct plant {
    const char *setting;     /* "bind=core", "UCX_TLS=posix", "allreduce=ring" */
    const char *with;        /* only beside this other setting; or NULL */
    const char *without;     /* likewise, only in the absence of this one */
    const char *benchmark;   /* NULL for all */
    struct size_range sizes; /* all zeroes for all */
    double speedup;          /* 0 for none */
    enum status status;
    bool only_in_search;
    bool only_in_confirmation;
    bool only_in_conformance;
    double chance; /* that a launch has the status; 0 for every one */
};

/* Lists are separated by spaces. */
struct scenario {
    const char *settings;
    const char *algorithms; /* "allreduce=ring" */
    const char *threshold;  /* the name of a row that is searched; or NULL */
    /* 13 benchmarks at every doubling from 8 B to 1 MiB. Otherwise three of them, at six sizes. */
    bool full_plan;
    int nodes;     /* of 112 ranks, whose groups take 10 s to start; 0 for two ranks on this machine */
    bool is_apart; /* jobs cannot share the nodes, so each meets a machine of its own */
    /* Beside this setting, a rule for allreduce cannot be expressed. */
    const char *forces_allreduce;
    size_t largest_bound_bytes; /* of a rule; 0 for no limit */
    bool allows_no_gaps;
    size_t least_bytes; /* from which the algorithm "late" runs */
    struct plant plants[MOST_PLANTS];
};

/* The settings and algorithms of a sweep with no plan on one MPICH node, in number if not in name. */
extern const char usual_settings[], usual_algorithms[];

struct synthetic {
    struct runner runner;
    const struct scenario *scenario;
    struct random random;
    bool slow;         /* the machine's mode */
    long groups_to_go; /* before an interrupt; negative for none */
    int allocations;
    int rivals;
    struct progress progress; /* silent */
    struct plan plan;
    struct space space;
    struct results *results;
    struct target *target;
    struct advice advice; /* after the latest sweep */
    char *advised;        /* the labels of its settings, or "default" */
};

/* Borrows the scenario. The same seed gives the same sweep. */
struct synthetic *synthetic_create(const struct scenario *scenario, uint64_t seed);
void synthetic_destroy(struct synthetic *synthetic);
/* Starts or resumes the search in a new allocation. Returns what search_run() did. */
int synthetic_sweep(struct synthetic *synthetic, double budget_s);
/* The seconds that a dry run expects the search to take. Its launches stay in the results. */
double synthetic_dry_run(struct synthetic *synthetic, double budget_s);
/* NULL if the advice does not list it. */
const struct rejection *synthetic_rejection(const struct synthetic *synthetic, const char *setting);
const struct tradeoff *synthetic_tradeoff(const struct synthetic *synthetic, const char *setting);

typedef bool sweep_judge(const struct synthetic *synthetic);
/* Sweeps with the seeds 1 to `trials`, and prints and returns the share that `judge` accepts.
 * MPITUNER_TEST_TRIALS replaces `trials`. Fails the test if a sweep overruns its budget by 10%. */
double synthetic_rate(const char *title, const struct scenario *scenario, double budget_s, int trials,
                      sweep_judge *judge);

#endif
