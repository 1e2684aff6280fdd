/* What mpituner-bench wrote in one launch. docs/results.md describes its records. */
#ifndef TUNER_LAUNCH_BENCH_OUTPUT_H
#define TUNER_LAUNCH_BENCH_OUTPUT_H

#include "tuner/model/results.h"
#include "tuner/topology/layout.h"

/* All zeroes is a launch that wrote nothing. */
struct bench_output {
    cJSON *run;       /* the first record, or NULL */
    cJSON *variables; /* the variable records, by name */
    struct layout layout;
    struct strlist algorithms; /* "allreduce:ring" */
    bool finished;
    bool is_busy_between_turns;
    bool has_exclusive_gpus;
    int copies_that_fit; /* of this job, in the memory of its nodes */
};

/* Reads as much as was written, and adds the timings and gaps to `launch`. */
void bench_output_read(const char *path, const struct nodes *nodes, struct results *results,
                       struct bench_output *output, struct launch *launch);
void bench_output_clear(struct bench_output *output);

#endif
