/* The advice that a user asked for, out of all that a sweep holds. */
#ifndef TUNER_ANALYSIS_SELECTION_H
#define TUNER_ANALYSIS_SELECTION_H

#include "tuner/analysis/library_choice.h"
#include "tuner/analysis/measurements.h"
#include "tuner/plan/plan.h"

enum dimension { DIMENSION_NODES, DIMENSION_RANKS, DIMENSION_THREADS, DIMENSION_GPUS, DIMENSION_COUNT };

/* All zeroes asks for everything. */
struct wanted {
    const char *mpi;
    struct wanted_count {
        bool is_given;
        int count;
    } counts[DIMENSION_COUNT], buffers; /* the latter holds an enum buffers */
};

struct selection {
    const struct results *results;         /* borrowed */
    struct plan *plan;                     /* NULL if there is none that can be read */
    const struct application *application; /* NULL unless the plan names one */
    ARRAY_OF(struct advice) advice;
    ARRAY_OF(struct library_choice) choices; /* for each shape with several libraries */
    ARRAY_OF(struct library_choice)
    layouts;                   /* for the same cores under several shapes; each owns its array of advice */
    struct series_list series; /* empty until selection_measure() */
    char *tuning_directory;
    bool for_one_shape;   /* a modulefile may hold what suits this shape only */
    struct strlist notes; /* on the sweep as a whole */
};

/* Adds the options that would ask for the same again. */
void wanted_options(const struct wanted *wanted, struct strlist *words);

/* Takes over `plan`, which may be NULL. A shape that was not measured gets the nearest that was. Fails for an
 * unknown library. Free with selection_clear(), also after a failure. */
int selection_make(const struct results *results, struct plan *plan, const struct wanted *wanted,
                   struct selection *selection, struct error *err);
/* Adds what the pages show: the series, and the measurements of each piece of advice. */
void selection_measure(struct selection *selection);
/* The selected advice of the same library and job, for host buffers if these are a GPU's, and the other way
 * round. NULL if there is none. */
const struct advice *selection_counterpart(const struct selection *selection, const struct advice *advice);
void selection_clear(struct selection *selection);
/* Fails, naming the options that would help, unless there is exactly one piece of advice. */
int selection_check_single(const struct selection *selection, struct error *err);

#endif
