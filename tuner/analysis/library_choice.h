/* Which library to use at one shape, or which layout of the same cores, each under its own advice. */
#ifndef TUNER_ANALYSIS_LIBRARY_CHOICE_H
#define TUNER_ANALYSIS_LIBRARY_CHOICE_H

#include "tuner/analysis/advice.h"
#include "tuner/analysis/contrast.h"

/* Against the leader. */
struct rival {
    const struct target *target;
    struct contrast contrast;
    bool is_behind; /* clearly, over all cells; otherwise it ties */
};

/* It borrows the advice and the targets. */
struct library_choice {
    ARRAY_OF(const struct advice) advice;
    const struct target *leader;   /* NULL if too few rounds were made */
    bool is_tied;                  /* with any rival */
    ARRAY_OF(struct rival) rivals; /* fastest first */
};

/* From the advice for several targets that took turns. Free with library_choice_clear(). */
struct library_choice library_choice_make(const struct results *results, const struct advice *advice,
                                          size_t count);
void library_choice_clear(struct library_choice *choice);

#endif
