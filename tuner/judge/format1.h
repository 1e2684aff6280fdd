/* Sweeps of format 1 stored no verdict, and no launches without each part. */
#ifndef TUNER_JUDGE_FORMAT1_H
#define TUNER_JUDGE_FORMAT1_H

#include "tuner/judge/attempt.h"

/* The latest of their attempts that was faster and harmless as a whole; or 0. */
size_t format1_safe_attempt(const struct results *results, const struct target *target);
/* With the interval that format 1 gave: its two attempts shared the error rate. */
struct estimate format1_gain(const struct pairs *pairs, const bool *cells);

#endif
