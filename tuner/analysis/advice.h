/* A verdict, with all that its reader needs to follow it. */
#ifndef TUNER_ANALYSIS_ADVICE_H
#define TUNER_ANALYSIS_ADVICE_H

#include "tuner/analysis/contradictions.h"
#include "tuner/judge/judge.h"

/* What a piece of advice rests on. Each format words these cases in its own way. */
enum grounds {
    GROUNDS_TOO_LITTLE_DATA,
    GROUNDS_NOTHING_TRIED,
    GROUNDS_NOTHING_FASTER,
    GROUNDS_LOGS, /* this and the rest are for a change */
    GROUNDS_BENCHMARKS,
    GROUNDS_PROFILE,
    GROUNDS_APPLICATION,
};

struct advice {
    const struct target *target; /* borrowed, like the recipe */
    const struct recipe *recipe;
    const struct recipe *whole_recipe; /* NULL, unless `recipe` is a part of this one, for another shape */
    const struct verdict *verdict;     /* the stored one, or else `own_verdict` */
    struct verdict *own_verdict;
    size_t candidate; /* the advised one, among the target's */
    enum grounds grounds;
    bool confirmed;
    bool may_crash_gpu_jobs;              /* by its UCX_TLS, which has met no GPU buffers */
    bool is_nearest;                      /* it stands in for a shape that was not measured */
    struct contradictions contradictions; /* left for whoever prints it to fill in */
    struct measurements *measurements;    /* NULL, except for the pages */
    struct strlist notes;
};

/* Borrows `results`. Free with advice_clear(). */
struct advice advice_derive(const struct results *results, const struct target *target);
void advice_clear(struct advice *advice);

#endif
