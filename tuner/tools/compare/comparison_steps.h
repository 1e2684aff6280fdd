/* The steps of comparison_make(). */
#ifndef TUNER_TOOLS_COMPARE_COMPARISON_STEPS_H
#define TUNER_TOOLS_COMPARE_COMPARISON_STEPS_H

#include "tuner/tools/compare/comparison.h"

/* What the steps for one matchup share. */
struct workings {
    struct matchup *matchup;
    struct comparison *comparison;
    /* Over the comparison's cells. Each row is independent of the others, and holds gains over a reference
     * or, for an allocation, the logarithms of speeds. Interleaved rounds are all on the new side. */
    struct pairs samples[SIDE_COUNT];
    uint32_t *shared;                 /* the cells timed on both sides, in sorted order */
    ARRAY_OF(struct band) benchmarks; /* the same, by benchmark */
};

/* Whether it ran the default settings on the plan's own cells. */
bool launch_is_baseline(const struct launch *launch);
/* Takes the strongest basis that the data allow, and its samples. Fails if the reference has changed. */
int samples_gather(struct workings *workings, struct error *err);
/* Finds the shared cells. Adds failures, and doubts about cells that one side lacks. */
void coverage_check(struct workings *workings);
/* Finds the changes in the shared cells, or doubts. */
void changes_find(const struct workings *workings);
/* Instead, for too few logs: a doubt for each benchmark, with the ratio that they show. */
void changes_doubt_logs(const struct workings *workings);
void application_measure(const struct workings *workings);

/* Fails, naming `what` and the first difference in the library, its variables or its setup, if there is one.
 */
int sameness_check(const char *what, const struct side_target *a, const struct side_target *b,
                   struct error *err);
void matchup_describe_stack(struct matchup *matchup);
void matchup_judge_old_advice(struct matchup *matchup);
/* The caller frees each. The second names one library of a sweep that has several, if there is one. */
char *remedy_make(const struct comparison_request *request);
char *example_side_make(const struct comparison_request *request);

#endif
