/* The steps of comparison_make(). */
#ifndef TUNER_TOOLS_COMPARE_COMPARISON_STEPS_H
#define TUNER_TOOLS_COMPARE_COMPARISON_STEPS_H

#include "tuner/tools/compare/comparison.h"

/* A side's samples are pairs over the comparison's cells. Each row is independent of the others, and holds
 * gains over a reference or, for an allocation, the logarithms of speeds. */

/* Whether it ran the default settings on the plan's own cells. */
bool launch_is_baseline(const struct launch *launch);
/* Each adds rows. `cells` already holds the sweeps' cells. A round gives `other`'s gain over `base`. */
void samples_add_rounds(struct pairs *samples, struct cells *cells, const struct results *results,
                        const struct target *base, const struct target *other);
void samples_add_allocations(struct pairs *samples, struct cells *cells, const struct contender *contender);

/* Allocations need not hold the same cells: a log is often of one benchmark, at sizes of its own. Counts the
 * most rows that a shared cell has on each side, and says whether any cell has LEAST_ALLOCATIONS on both. If
 * so, it empties the other cells, and makes each relative to its old mean, so that rows of unlike cells
 * compare. */
bool samples_align(struct pairs samples[SIDE_COUNT], size_t repeats[SIDE_COUNT]);

/* Adds failures, and doubts about cells that one side lacks. Returns the other cells in sorted order, for the
 * caller to free, and sets `cell_count`. */
uint32_t *matchup_check_coverage(struct matchup *matchup, struct cells *cells);
/* Finds the changes in those cells, or doubts. Interleaved rounds are all in the new side's samples. */
void matchup_find_changes(struct matchup *matchup, const struct comparison *comparison,
                          const uint32_t *shared, const struct pairs samples[SIDE_COUNT]);
/* Instead, for too few logs: a doubt for each benchmark, with the ratio that they show. */
void matchup_doubt_logs(struct matchup *matchup, const struct cells *cells, const uint32_t *shared,
                        const struct pairs samples[SIDE_COUNT]);

/* Adds a line for each difference in the library, its variables and its setup. */
void libraries_contrast(const struct target *before, const struct target *now, struct strlist *differences);
void matchup_describe_stack(struct matchup *matchup);
void matchup_judge_old_advice(struct matchup *matchup);

#endif
