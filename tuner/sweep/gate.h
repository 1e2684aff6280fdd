/* A sweep's libraries take turns until their difference is known. */
#ifndef TUNER_SWEEP_GATE_H
#define TUNER_SWEEP_GATE_H

#include "tuner/sweep/sweep.h"

/* Whether the rounds so far are enough. */
typedef bool gate_judge(const struct results *results, void *context);

/* In place of sweep_run(). It ends when the judge is content, or with the budget. Fails if a library does. */
int gate_run(struct sweep *sweep, gate_judge *is_decided, void *context, struct error *err);

#endif
