/* From a target's launches to its verdict. */
#ifndef TUNER_JUDGE_CONCLUSION_H
#define TUNER_JUDGE_CONCLUSION_H

#include "tuner/model/results.h"

/* For a search that has this ending. It borrows from the results. Free with verdict_destroy(). */
struct verdict *verdict_reach(const struct results *results, const struct target *target, enum ending ending);

#endif
