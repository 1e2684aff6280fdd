/* The times themselves, cell by cell, for tables and charts. Gains come from contrast.h instead. */
#ifndef TUNER_ANALYSIS_FIGURES_H
#define TUNER_ANALYSIS_FIGURES_H

#include "tuner/model/results.h"
#include "tuner/stats/statistics.h"

struct figure {
    size_t launches;
    /* The median over the launches and its 95% interval; with too few for one, their whole range. */
    struct interval value;
    uint32_t cell;
};

/* Of the cells that were timed, by ascending index. The owner frees `items`. */
struct figures {
    struct figure *items;
    size_t count;
};

/* Sorts the values. */
struct figure figure_of(double *values, size_t count);
/* From a candidate's usable launches, under the library's own choice of algorithms. */
struct figures figures_of(const struct results *results, const struct target *target, size_t candidate);
/* NULL if the cell was not timed. */
const struct figure *figures_find(const struct figures *figures, uint32_t cell);

#endif
