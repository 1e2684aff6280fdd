/* Which library to use at one shape, each under its own advice. */
#ifndef TUNER_ANALYSIS_LIBRARY_CHOICE_H
#define TUNER_ANALYSIS_LIBRARY_CHOICE_H

#include "tuner/analysis/advice.h"

/* Against the leader. */
struct rival {
    const char *mpi; /* borrowed */
    struct estimate estimate;
    bool is_behind; /* clearly, over all cells; otherwise it ties */
    struct effects faster;
    struct effects slower;
};

struct library_choice {
    struct shape shape;
    const char *leader;            /* borrowed; NULL if too few rounds were made */
    ARRAY_OF(struct rival) rivals; /* fastest first */
};

/* From the advice for several libraries at one shape. Free with library_choice_clear(). */
struct library_choice library_choice_make(const struct results *results, const struct advice *advice,
                                          size_t count);
void library_choice_clear(struct library_choice *choice);

#endif
