/* The plan's common keys, as options of a command. */
#ifndef TUNER_PLAN_PLAN_OPTIONS_H
#define TUNER_PLAN_PLAN_OPTIONS_H

#include "common/json.h"
#include "common/options.h"
#include "tuner/plan/plan.h"

/* Each has a name, which no other has. */
struct library_entries {
    struct library_entry *items;
    size_t count;
};

/* All zeroes leaves every key to the plan. What it holds lasts as long as the process. */
struct plan_options {
    struct library_entries libraries;
    struct counts nodes, ranks_per_node;
    struct strlist benchmarks;
    struct sizes sizes;
    const char *profile, *partition, *account;
    const char *scheduler; /* whose those two are, unless the plan names one; plan_open() finds it */
    double budget_s;
    bool varies_nothing;
    const struct strlist *command; /* of an application; or NULL */
};

/* struct library_entries; repeating either adds to it. Their text may begin with NAME=. */
option_parser option_mpi, option_module;
option_parser option_counts; /* struct counts, from a list with commas */

bool plan_options_are_given(const struct plan_options *options);
/* Puts their keys into a plan's JSON, in place of its own. */
void plan_options_apply(const struct plan_options *options, cJSON *plan);
/* As plan_load(), with the options applied. Without a `path`, they are all that the plan holds. */
struct plan *plan_with_options(const char *path, const struct plan_options *options, struct error *err);

#endif
