/* A sweep's libraries take turns until their difference is known. */
#ifndef TUNER_SWEEP_GATE_H
#define TUNER_SWEEP_GATE_H

#include "tuner/sweep/sweep.h"

/* Looks at one shape's rounds so far, and returns whether they are enough. If not, it may add the benchmarks
 * that need more to `open`. */
typedef bool gate_judge(const struct results *results, const struct shape *shape, bool is_first_look,
                        struct strlist *open, void *context);

/* In place of sweep_run(). It ends when the judge is content, a library stops working or the budget is spent.
 * Fails if a library does not start. */
int gate_run(struct sweep *sweep, gate_judge *is_decided, void *context, struct error *err);

#endif
