/* The advice that a user asked for, out of all that a sweep holds. */
#ifndef TUNER_ANALYSIS_SELECTION_H
#define TUNER_ANALYSIS_SELECTION_H

#include "tuner/analysis/advice.h"
#include "tuner/analysis/library_choice.h"
#include "tuner/plan/application.h"

/* NULL and ANY_COUNT match anything. */
enum { ANY_COUNT = -1 };
struct wanted {
    const char *mpi;
    struct shape shape;
};
#define WANT_ALL ((struct wanted){ NULL, { ANY_COUNT, ANY_COUNT, ANY_COUNT, ANY_COUNT } })

struct selection {
    const struct results *results;         /* borrowed */
    const struct application *application; /* borrowed; NULL unless the plan names one */
    ARRAY_OF(struct advice) advice;
    ARRAY_OF(struct library_choice) choices; /* for each shape with several libraries */
    char *tuning_directory;
    bool for_one_shape;   /* a modulefile may hold what suits this shape only */
    struct strlist notes; /* on the sweep as a whole */
};

/* A shape that was not measured gets the nearest that was. Fails for an unknown library.
 * Free with selection_clear(), also after a failure. */
int selection_make(const struct results *results, const struct wanted *wanted, struct selection *selection,
                   struct error *err);
void selection_clear(struct selection *selection);
/* Fails, naming the options that would help, unless there is exactly one piece of advice. */
int selection_check_single(const struct selection *selection, struct error *err);

#endif
