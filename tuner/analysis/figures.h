/* The times themselves, cell by cell, for tables and charts. Gains come from contrast.h instead. */
#ifndef TUNER_ANALYSIS_FIGURES_H
#define TUNER_ANALYSIS_FIGURES_H

#include "tuner/model/results.h"
#include "tuner/stats/statistics.h"

struct figure {
    size_t launches; /* 0 if the cell was not timed */
    /* The median over the launches and its 95% interval; with too few for one, their whole range. */
    struct interval value;
};

/* Sorts the values. */
struct figure figure_of(double *values, size_t count);
/* A figure for each cell of the results, from a candidate's usable launches under the library's own choice of
 * algorithms. NULL if those launches timed nothing. The caller frees them. */
struct figure *figures_of(const struct results *results, const struct target *target, size_t candidate);

#endif
