/* An attempt to confirm a proposal: its launches, its seats and its cells. Attempts count from 1. */
#ifndef TUNER_JUDGE_ATTEMPT_H
#define TUNER_JUDGE_ATTEMPT_H

#include "tuner/judge/judge.h"

const struct candidate *attempt_candidate(const struct target *target, size_t attempt);
struct launch_span attempt_span(const struct target *target, size_t attempt);
/* The proposal against the default. */
struct pairs attempt_pairs(const struct results *results, const struct target *target, size_t attempt);
/* The seats that differ in one part: the proposal with and without all its rules, or else its launch-level
 * settings with and without that one. A threshold was placed for the buffers beside it and may do harm with
 * others, so those are judged without it. The caller clears both. */
void part_seats(const struct candidate *proposed, const struct setting *part, struct candidate *with,
                struct candidate *without);
/* The proposal without the rules of one collective. The caller clears it. */
struct candidate collective_seat(const struct candidate *proposed, const char *collective);
/* The seat with a part against the one without, in the latest attempt up to this one that seated them. */
struct pairs attempt_part_pairs(const struct results *results, const struct target *target, size_t attempt,
                                const struct setting *part);
/* A mask of the cells that a part is judged on: a rule's own, or those in which the race saw it gain.
 * If `part` is NULL, those of any part. `sizes` may be NULL, and gets their range. */
bool *attempt_cells(const struct results *results, const struct target *target, size_t attempt,
                    const struct setting *part, struct size_range *sizes);

#endif
